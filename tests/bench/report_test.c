/* Reports keep every cell under its column, whatever the other rows hold. */
#include "support/test.h"

#include "report/report.h"

static void expect_printed(report_format format, const char *expected)
{
    bench_report report = {0};
    set_text(&report.facts, "cpu", "A \"B\", C");
    set_number(add_row(&report, "times"), "ms", 1.25, 2);
    set_text(add_row(&report, "gates"), "verdict", "holds");
    bench_row *row = add_row(&report, "times");
    set_number(row, "ms", 10, 2);
    set_number(row, "spread", NAN, 1);
    set_text(row, "note", "slow");

    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    print_report(&report, format, out);
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
    free(report.rows);
}

static void tables_gather_and_align_their_rows(void **state)
{
    (void)state;
    expect_printed(FORMAT_TABLE, "cpu: A \"B\", C\n"
                                 "\ntimes\n     ms  note\n   1.25  \n  10.00  slow\n"
                                 "\ngates\n  verdict\n  holds\n");
}

static void csv_is_one_quoted_rectangle(void **state)
{
    (void)state;
    expect_printed(FORMAT_CSV, "table,ms,note,verdict,cpu\n"
                               "times,1.25,,,\"A \"\"B\"\", C\"\n"
                               "gates,,,holds,\"A \"\"B\"\", C\"\n"
                               "times,10.00,slow,,\"A \"\"B\"\", C\"\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_gather_and_align_their_rows),
        cmocka_unit_test(csv_is_one_quoted_rectangle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
