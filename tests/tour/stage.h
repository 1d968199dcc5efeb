/* A tour in progress. stage.c builds its world, and tour.c plays its script. */
#ifndef SCREE_TESTS_TOUR_STAGE_H
#define SCREE_TESTS_TOUR_STAGE_H

#include <setjmp.h>

#include "tour.h"

enum { BALL, BOX, CAPSULE, CYLINDER, HULL, COMPOUND, SOLID_COUNT };

typedef struct tour_stage {
    tour_plan plan;
    tour_result result;
    jmp_buf early_end;
    uint64_t fingerprint; /* of the world, before the present call */
    uint64_t random;

    scree_world *world;
    scree_shape solids[SOLID_COUNT];
    scree_body ground, wall, sleeper, jumper;
    scree_joint motor;
    size_t heap_count;
    scree_body *heap;
    scree_body_def *defs; /* room for the heap or the dust */

    void *buffer; /* for whatever is read from the world */
    size_t buffer_size;
    scree_stats stats;    /* of the last step */
    unsigned event_types; /* a bit for each that has been seen */
} tour_stage;

/* Makes a call, again and again while it runs out of memory. Any other failure ends the tour. */
#define TOUR_CALL(stage, call)                                                                     \
    do {                                                                                           \
        tour_before_call(stage);                                                                   \
        call;                                                                                      \
    } while (tour_must_retry(stage))

void tour_before_call(tour_stage *stage);
bool tour_must_retry(tour_stage *stage);

/* Ends the tour unless the condition holds. */
void tour_expect(tour_stage *stage, bool condition, const char *complaint);

void tour_build(tour_stage *stage);
scree_body_def tour_body(const tour_stage *stage, int solid, scree_point position);
scree_body tour_add(tour_stage *stage, scree_body_def def);

#endif
