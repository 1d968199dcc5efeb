/* Tours that must run to their end. */
#ifndef SCREE_TESTS_FAULTS_DIGEST_H
#define SCREE_TESTS_FAULTS_DIGEST_H

#include "support/test.h"
#include "tour/tour.h"

static inline uint64_t digest_of(tour_result result)
{
    if (result.message[0])
        test_fail(__FILE__, __LINE__, "%s", result.message);
    return result.digest;
}

static inline tour_plan small_tour(scree_runtime runtime)
{
    return (tour_plan){.side = 2, .runtime = runtime};
}

/* Enough bodies for a step to use three threads. */
static inline tour_plan threaded_tour(scree_runtime runtime)
{
    return (tour_plan){.side = 6, .dust = 900, .runtime = runtime};
}

#endif
