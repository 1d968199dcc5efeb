#include "support/table.h"

#include "support/basics.h"
#include "support/gnuplot.h"

#include <math.h>

static int column_count(const table *results)
{
    int count = 0;
    while (count < MOST_COLUMNS && results->headings[count]) {
        count++;
    }
    return count;
}

static void write_rows(const table *results, FILE *out)
{
    for (int row = 0; row < results->row_count; row++) {
        for (int column = 0; column < column_count(results); column++) {
            fprintf(out, "%18.3f", results->rows[row][column]);
        }
        fputc('\n', out);
    }
}

void table_print(const table *results)
{
    printf("\n%s: %s\n\n", results->title, results->y_label);
    for (int column = 0; column < column_count(results); column++) {
        printf("%18s", results->headings[column]);
    }
    putchar('\n');
    write_rows(results, stdout);
    putchar('\n');
}

void table_draw(const table *results, FILE *file, const char *path)
{
    FILE *script = tmpfile();
    if (!script) {
        fail("cannot make a temporary file for gnuplot");
    }
    fprintf(script, "set terminal %s background 'white' noenhanced\n$data << END\n",
            gnuplot_terminal(path));
    write_rows(results, script);
    fprintf(script,
            "END\nset title \"%s\"\nset xlabel \"%s\"\nset ylabel \"%s\"\n"
            "set key bottom right\nset grid\nset xrange [0:*]\nset yrange [0:*]\nplot",
            results->title, results->headings[0], results->y_label);
    for (int column = 1; column < column_count(results); column++) {
        fprintf(script, "%s $data using 1:%d with %s linecolor '%s' title \"%s\"",
                column > 1 ? "," : "", column + 1,
                column % 2 ? "points pointtype 7" : "lines linewidth 2",
                column <= 2 ? "#D8452E" : "#2E6FB0", results->headings[column]);
    }
    fputc('\n', script);
    if (!gnuplot_draw(script, file) || fclose(file) != 0) {
        fail("cannot draw %s", path);
    }
    fclose(script);
}

double table_misfit(const table *results, int column)
{
    double misses = 0;
    double size = 0;
    for (int row = 0; row < results->row_count; row++) {
        const double *pair = &results->rows[row][column];
        misses += pow(pair[0] - pair[1], 2);
        size += pow(pair[1], 2);
    }
    return sqrt(misses / size);
}
