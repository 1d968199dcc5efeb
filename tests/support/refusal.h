/* Checks how the thread's latest call was refused. */
#ifndef SCREE_TESTS_SUPPORT_REFUSAL_H
#define SCREE_TESTS_SUPPORT_REFUSAL_H

#include <string.h>

#include <scree/types.h>

#include "support/test.h"

static inline void test_refusal(scree_status status, const char *words, const char *file, int line)
{
    scree_error error = scree_last_error();
    if (error.status != status || !strstr(error.message, words))
        test_fail(file, line, "expected status %d and a message with \"%s\", but got %d: \"%s\"",
                  (int)status, words, (int)error.status, error.message);
}

/* The last error has this status, and its message holds these words. */
#define assert_last_error(status, words) test_refusal(status, words, __FILE__, __LINE__)

/* The same for a call that returns a status. */
#define assert_refused(call, status, words)                                                        \
    (assert_that((call) == (status)), assert_last_error(status, words))

#endif
