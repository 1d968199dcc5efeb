/* The tour: one run that uses every feature of the public API, and sums all that it sees into a
 * digest. The fault tests disturb it in many ways, and expect the same digest.
 *
 * It needs the library alone, and its own arithmetic is exact, so any compiler and flags may build
 * it. */
#ifndef SCREE_TESTS_TOUR_TOUR_H
#define SCREE_TESTS_TOUR_TOUR_H

#include <scree/scree.h>

typedef struct tour_plan {
    int side; /* the heap has side^3 bodies, and there are side^2 sleepers and chains */
    int dust; /* balls that touch nothing: a cheap way to a large world */
    bool planar;
    scree_runtime runtime;
    /* If set, it is called with `runtime.context` when a call has run out of memory. The call must
     * have changed nothing, and is tried again. */
    void (*before_retry)(void *context);
} tour_plan;

typedef struct tour_result {
    uint64_t digest;
    /* Of the call that ended the tour early. If it went wrong in another way, the status is
     * SCREE_OK and there is a message all the same. */
    scree_status status;
    char message[512];
} tour_result;

tour_result tour_run(tour_plan plan);

#endif
