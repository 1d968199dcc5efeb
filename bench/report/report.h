/* Results as named tables of rows, which can be printed in any format or plotted. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { CELL_SIZE = 96, MOST_CELLS = 16 };

typedef struct bench_cell {
    const char *column;
    char text[CELL_SIZE]; /* empty for a number that is not finite */
    bool numeric;
} bench_cell;

/* Names of tables and columns are not copied. */
typedef struct bench_row {
    const char *table;
    bench_cell cells[MOST_CELLS];
    size_t cell_count;
} bench_row;

typedef struct bench_report {
    bench_row facts; /* about the whole run: the machine and the build */
    bench_row *rows;
    size_t row_count, row_capacity;
} bench_report;

typedef enum report_format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_COUNT } report_format;

/* The pointer holds until the next row is added. */
bench_row *add_row(bench_report *report, const char *table);

/* Setting a column again replaces its cell. A NULL text sets nothing. */
void set_text(bench_row *row, const char *column, const char *text);
void set_number(bench_row *row, const char *column, double value, int decimals);

/* Empty if the row lacks the column. */
const char *text_of(const bench_row *row, const char *column);

/* Whether the row is the first of its table. */
bool opens_table(const bench_report *report, size_t index);

/* NULL if the format was built, else what to install. */
const char *format_missing(report_format format);
void print_report(const bench_report *report, report_format format, FILE *out);
void print_json(const bench_report *report, FILE *out);

/* One curve or set of bars for each value of `series`. Curves have logarithmic x. */
typedef struct bench_plot {
    const char *table, *x, *y, *series;
    const char *only_column, *only_text; /* if not NULL, leaves out rows that differ */
    bool bars, logarithmic_y;
} bench_plot;

/* The name must have a gnuplot_terminal(). False if that fails, having said why. */
bool draw_plot(const bench_report *report, const bench_plot *plot, const char *path);

#endif
