/* Writes one table of a report as a gnuplot script, and has gnuplot draw it. */
#include "report/report.h"

#include "samples/support/gnuplot.h"
#include "support/support.h"

#include <errno.h>
#include <string.h>

enum { MOST_LABELS = 64, MOST_LEVEL_LABELS = 6 };

typedef struct labels {
    const char *texts[MOST_LABELS];
    size_t count;
} labels;

static bool is_drawn(const bench_plot *plot, const bench_row *row)
{
    return strcmp(row->table, plot->table) == 0 && text_of(row, plot->y)[0] != '\0' &&
           (!plot->only_column || strcmp(text_of(row, plot->only_column), plot->only_text) == 0);
}

static labels distinct_texts(const bench_report *report, const bench_plot *plot, const char *column)
{
    labels found = {0};
    for (const bench_row *at = report->rows; at < report->rows + report->row_count; at++) {
        size_t index = 0;
        while (index < found.count && strcmp(found.texts[index], text_of(at, column)) != 0) {
            index++;
        }
        if (is_drawn(plot, at) && index == found.count && index < MOST_LABELS) {
            found.texts[found.count++] = text_of(at, column);
        }
    }
    return found;
}

static const char *value_at(const bench_report *report, const bench_plot *plot, const char *x,
                            const char *series)
{
    for (const bench_row *at = report->rows; at < report->rows + report->row_count; at++) {
        if (is_drawn(plot, at) && strcmp(text_of(at, plot->x), x) == 0 &&
            strcmp(text_of(at, plot->series), series) == 0) {
            return text_of(at, plot->y);
        }
    }
    return "NaN";
}

/* A line for each x, and a column for each series. */
static void write_data(const bench_report *report, const bench_plot *plot, const labels *series,
                       FILE *script)
{
    const labels xs = distinct_texts(report, plot, plot->x);
    fprintf(script, "$data << END\n\"%s\"", plot->x);
    for (size_t i = 0; i < series->count; i++) {
        fprintf(script, " \"%s\"", series->texts[i]);
    }
    for (size_t x = 0; x < xs.count; x++) {
        fprintf(script, plot->bars ? "\n\"%s\"" : "\n%s", xs.texts[x]);
        for (size_t i = 0; i < series->count; i++) {
            fprintf(script, " %s", value_at(report, plot, xs.texts[x], series->texts[i]));
        }
    }
    fputs("\nEND\n", script);
}

static void write_script(const bench_report *report, const bench_plot *plot, const labels *series,
                         FILE *script)
{
    write_data(report, plot, series, script);
    fprintf(script,
            "set title '%s (%s, commit %s)'\nset xlabel '%s'\nset ylabel '%s'\n"
            "set key outside right top\nset grid ytics\n%s\n",
            plot->table, text_of(&report->facts, "cpu"), text_of(&report->facts, "commit"), plot->x,
            plot->y, plot->logarithmic_y ? "set logscale y" : "set yrange [0:*]");
    if (plot->bars) {
        fprintf(script,
                "set style fill solid\nset xtics rotate by %d\n"
                "plot for [i=2:%zu] $data using i:xtic(1) with histograms title columnhead\n",
                distinct_texts(report, plot, plot->x).count > MOST_LEVEL_LABELS ? -45 : 0,
                series->count + 1);
    } else {
        fprintf(script,
                "set logscale x\nset autoscale xfix\nset offsets graph 0.03, graph 0.03\nset xtics "
                "font ',10'\n"
                "plot for [i=2:%zu] $data using 1:i:xtic(1) with linespoints linewidth 2 "
                "title columnhead\n",
                series->count + 1);
    }
}

bool draw_plot(const bench_report *report, const bench_plot *plot, const char *path)
{
    const labels series = distinct_texts(report, plot, plot->series);
    if (series.count == 0) {
        fputs("bench: there are no results to plot\n", stderr);
        return false;
    }
    FILE *script = tmpfile();
    FILE *picture = script ? fopen(path, "w") : NULL;
    if (!picture) {
        die("cannot write the plot '%s': %s", path, strerror(errno));
    }
    fprintf(script, "set terminal %s background 'white' noenhanced\n", gnuplot_terminal(path));
    write_script(report, plot, &series, script);
    const bool drawn = gnuplot_draw(script, picture);
    fclose(script);
    fclose(picture);
    return drawn;
}
