/* What a scene was, and how near it came to breaking each law. */
#ifndef SCREE_TESTS_LAWS_VERDICT_H
#define SCREE_TESTS_LAWS_VERDICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { VERDICT_MAX_LAWS = 8, VERDICT_TEXT_SIZE = 1024 };

typedef struct law {
    const char *name;
    double bound;
    double latest, worst;
    double time; /* s, of the worst figure */
} law;

/* Sums over a scene's steps. */
typedef struct effort {
    double steps, seconds;
    double bodies, contacts, substeps, put_back; /* from the statistics */
} effort;

typedef struct verdict {
    char scene[VERDICT_TEXT_SIZE];
    char error[VERDICT_TEXT_SIZE]; /* the first call that the engine refused */
    law laws[VERDICT_MAX_LAWS];
    int law_count;
    effort spent; /* zero unless the trial has a clock */
} verdict;

/* Adds a phrase to the scene's description. */
void verdict_describe(verdict *result, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Notes a figure that must not pass `bound`. NaN passes every one. */
void verdict_observe(verdict *result, const char *name, double figure, double bound, double time);

/* The largest share of its bound that any figure has reached. Above 1, the scene has failed. */
double verdict_severity(const verdict *result);

/* Writes the broken laws and the scene on one line, without its end. */
void verdict_print(const verdict *result, FILE *out);

#endif
