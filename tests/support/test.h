/* What every test includes: cmocka, and assertions on real numbers.
 *
 * SCREE_TEST=PATTERN in the environment picks tests by name, with * and ? as wildcards. */
#ifndef SCREE_TESTS_SUPPORT_TEST_H
#define SCREE_TESTS_SUPPORT_TEST_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* Names the parameters under test, as printf would. A failed assertion below prints them. */
void test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails the running test with a message and the context. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Opens a test of a right answer that the engine does not yet give. The test is skipped, with the
 * reason, unless SCREE_OPEN_FAULTS is set. */
void test_open_fault(const char *reason);

void test_near(double actual, double expected, double tolerance, const char *text, const char *file,
               int line);
void test_between(double actual, double lower, double upper, const char *text, const char *file,
                  int line);

/* Bounds are inclusive, and NaN fails every one. */
#define assert_near(actual, expected, tolerance)                                                   \
    test_near((double)(actual), (double)(expected), (double)(tolerance), #actual, __FILE__,        \
              __LINE__)
#define assert_between(actual, lower, upper)                                                       \
    test_between((double)(actual), (double)(lower), (double)(upper), #actual, __FILE__, __LINE__)
#define assert_below(actual, limit) assert_between(actual, -INFINITY, limit)
#define assert_above(actual, limit) assert_between(actual, limit, INFINITY)

/* Like assert_true, with the context. */
#define assert_that(condition)                                                                     \
    ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s is false", #condition))

#endif
