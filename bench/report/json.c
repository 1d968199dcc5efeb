/* The report as one JSON object: the facts, then an array of rows for each table. */
#include "report/report.h"

#include "support/support.h"

#ifdef BENCH_HAS_JANSSON

#include <jansson.h>

static json_t *object_of(const bench_row *row)
{
    json_t *object = json_object();
    for (const bench_cell *at = row->cells; at < row->cells + row->cell_count; at++) {
        json_t *value =
            at->numeric ? json_loads(at->text, JSON_DECODE_ANY, NULL) : json_string(at->text);
        json_object_set_new(object, at->column, value ? value : json_null());
    }
    return object;
}

void print_json(const bench_report *report, FILE *out)
{
    json_t *root = object_of(&report->facts);
    for (size_t i = 0; i < report->row_count; i++) {
        const bench_row *row = &report->rows[i];
        if (opens_table(report, i)) {
            json_object_set_new(root, row->table, json_array());
        }
        json_array_append_new(json_object_get(root, row->table), object_of(row));
    }
    if (json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) != 0) {
        die("cannot write the report");
    }
    fputc('\n', out);
    json_decref(root);
}

const char *format_missing(report_format format)
{
    (void)format;
    return NULL;
}

#else

void print_json(const bench_report *report, FILE *out)
{
    (void)report;
    (void)out;
    die("JSON was not built: %s", format_missing(FORMAT_JSON));
}

const char *format_missing(report_format format)
{
    return format == FORMAT_JSON ? "it needs Jansson (Debian: libjansson-dev)" : NULL;
}

#endif
