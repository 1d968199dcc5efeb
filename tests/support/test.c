#include "support/test.h"

#include <stdio.h>

static char context[256];

/* Runs before main, so that no test program has to ask for the filter. */
__attribute__((constructor)) static void pick_tests(void)
{
    const char *pattern = getenv("SCREE_TEST");
    if (pattern && *pattern)
        cmocka_set_test_filter(pattern);
}

void test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    if (context[0])
        print_error("    with %s\n", context);
    context[0] = '\0';
    _fail(file, line);
    abort(); /* Not reached: cmocka jumps back to its runner. */
}

void test_open_fault(const char *reason)
{
    if (getenv("SCREE_OPEN_FAULTS"))
        return;
    print_message("Open fault: %s.\n", reason);
    skip();
}

void test_near(double actual, double expected, double tolerance, const char *text, const char *file,
               int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        test_fail(file, line, "%s is %.9g, which is %.3g from %.9g; the tolerance is %.3g", text,
                  actual, actual - expected, expected, tolerance);
}

void test_between(double actual, double lower, double upper, const char *text, const char *file,
                  int line)
{
    if (!(actual >= lower && actual <= upper))
        test_fail(file, line, "%s is %.9g, outside [%.9g, %.9g]", text, actual, lower, upper);
}
