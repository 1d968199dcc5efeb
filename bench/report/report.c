#include "report/report.h"

#include "support/support.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 96 };

typedef struct table_column {
    const char *name;
    int width;
    bool numeric;
} table_column;

typedef struct table_layout {
    table_column columns[MOST_COLUMNS];
    size_t count;
} table_layout;

bench_row *add_row(bench_report *report, const char *table)
{
    report->rows =
        reserve(report->rows, &report->row_capacity, report->row_count + 1, sizeof(bench_row));
    bench_row *added = &report->rows[report->row_count++];
    *added = (bench_row){.table = table};
    return added;
}

static size_t find_cell(const bench_row *row, const char *column)
{
    size_t index = 0;
    while (index < row->cell_count && strcmp(row->cells[index].column, column) != 0) {
        index++;
    }
    return index;
}

static bench_cell *reset_cell(bench_row *row, const char *column, bool numeric)
{
    const size_t index = find_cell(row, column);
    if (index == MOST_CELLS) {
        die("a row has no room for the column '%s'", column);
    }
    row->cell_count += index == row->cell_count;
    row->cells[index] = (bench_cell){.column = column, .numeric = numeric};
    return &row->cells[index];
}

void set_text(bench_row *row, const char *column, const char *text)
{
    if (text) {
        snprintf(reset_cell(row, column, false)->text, CELL_SIZE, "%s", text);
    }
}

void set_number(bench_row *row, const char *column, double value, int decimals)
{
    bench_cell *number = reset_cell(row, column, true);
    if (isfinite(value)) {
        snprintf(number->text, CELL_SIZE, "%.*f", decimals, value);
    }
}

const char *text_of(const bench_row *row, const char *column)
{
    const size_t index = find_cell(row, column);
    return index < row->cell_count ? row->cells[index].text : "";
}

bool opens_table(const bench_report *report, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(report->rows[i].table, report->rows[index].table) == 0) {
            return false;
        }
    }
    return true;
}

/* A new column goes after the one that precedes it in the row. Empty cells make no column. */
static void widen_layout(table_layout *layout, const bench_row *row)
{
    size_t next = layout->count;
    for (const bench_cell *at = row->cells; at < row->cells + row->cell_count; at++) {
        size_t index = 0;
        while (index < layout->count && strcmp(layout->columns[index].name, at->column) != 0) {
            index++;
        }
        if (index == layout->count) {
            if (at->text[0] == '\0') {
                continue;
            }
            if (layout->count == MOST_COLUMNS) {
                die("the report has no room for the column '%s'", at->column);
            }
            index = next;
            memmove(&layout->columns[index + 1], &layout->columns[index],
                    (layout->count++ - index) * sizeof(table_column));
            layout->columns[index] =
                (table_column){at->column, (int)strlen(at->column), at->numeric};
        }
        const int width = (int)strlen(at->text);
        table_column *found = &layout->columns[index];
        found->width = width > found->width ? width : found->width;
        next = index + 1;
    }
}

/* A NULL row is the heading. */
static void print_aligned(const table_layout *layout, const bench_row *row, FILE *out)
{
    for (size_t i = 0; i < layout->count; i++) {
        const table_column *at = &layout->columns[i];
        const int text_width = i + 1 < layout->count ? -at->width : 0;
        fprintf(out, "  %*s", at->numeric ? at->width : text_width,
                row ? text_of(row, at->name) : at->name);
    }
    fputc('\n', out);
}

static void print_table(const bench_report *report, const char *table, FILE *out)
{
    table_layout layout = {0};
    for (size_t i = 0; i < report->row_count; i++) {
        if (strcmp(report->rows[i].table, table) == 0) {
            widen_layout(&layout, &report->rows[i]);
        }
    }
    fprintf(out, "\n%s\n", table);
    print_aligned(&layout, NULL, out);
    for (size_t i = 0; i < report->row_count; i++) {
        if (strcmp(report->rows[i].table, table) == 0) {
            print_aligned(&layout, &report->rows[i], out);
        }
    }
}

static void print_tables(const bench_report *report, FILE *out)
{
    for (size_t i = 0; i < report->facts.cell_count; i++) {
        const bench_cell *fact = &report->facts.cells[i];
        fprintf(out, "%s: %s%s", fact->column, fact->text,
                i + 1 < report->facts.cell_count ? ", " : "\n");
    }
    for (size_t i = 0; i < report->row_count; i++) {
        if (opens_table(report, i)) {
            print_table(report, report->rows[i].table, out);
        }
    }
}

static void print_field(const char *text, char end, FILE *out)
{
    const char *quote = strpbrk(text, ",\"\n") ? "\"" : "";
    fputs(quote, out);
    for (; *text; text++) {
        if (*text == '"') {
            fputc('"', out);
        }
        fputc(*text, out);
    }
    fprintf(out, "%s%c", quote, end);
}

/* A NULL row is the heading. */
static void print_record(const bench_report *report, const table_layout *layout,
                         const bench_row *row, FILE *out)
{
    print_field(row ? row->table : "table", ',', out);
    for (size_t i = 0; i < layout->count; i++) {
        const char *name = layout->columns[i].name;
        print_field(row ? text_of(row, name) : name, ',', out);
    }
    for (size_t i = 0; i < report->facts.cell_count; i++) {
        const bench_cell *fact = &report->facts.cells[i];
        print_field(row ? fact->text : fact->column, i + 1 < report->facts.cell_count ? ',' : '\n',
                    out);
    }
}

/* One rectangle with the columns of all tables, and the facts on every line. */
static void print_csv(const bench_report *report, FILE *out)
{
    table_layout layout = {0};
    for (size_t i = 0; i < report->row_count; i++) {
        widen_layout(&layout, &report->rows[i]);
    }
    print_record(report, &layout, NULL, out);
    for (size_t i = 0; i < report->row_count; i++) {
        print_record(report, &layout, &report->rows[i], out);
    }
}

void print_report(const bench_report *report, report_format format, FILE *out)
{
    if (format == FORMAT_JSON) {
        print_json(report, out);
    } else if (format == FORMAT_CSV) {
        print_csv(report, out);
    } else {
        print_tables(report, out);
    }
}
