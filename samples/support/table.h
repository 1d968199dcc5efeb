/* A sample's results beside theory, as text or as a plot. */
#ifndef SAMPLES_TABLE_H
#define SAMPLES_TABLE_H

#include <stdio.h>

enum { MOST_COLUMNS = 5, MOST_ROWS = 32 };

/* The first column is x. The others are pairs: what was measured, and what theory gives. */
typedef struct table {
    const char *title, *y_label;
    const char *headings[MOST_COLUMNS]; /* NULL past the last */
    int row_count;
    double rows[MOST_ROWS][MOST_COLUMNS];
} table;

void table_print(const table *results);

/* With gnuplot, in the format that `path` asks for. It closes the file. */
void table_draw(const table *results, FILE *file, const char *path);

/* The root mean square of a measured column less its theory, over that of the theory. */
double table_misfit(const table *results, int column);

#endif
