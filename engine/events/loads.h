/* What one pair's contacts did to one of its bodies in the last step. */
#ifndef SCREE_EVENTS_LOADS_H
#define SCREE_EVENTS_LOADS_H

#include "bodies/bodies.h"

#include <scree/contact.h>

/* A scree_load, in doubles: a wall sums a million contacts whose torques mostly cancel. */
typedef struct scree_load_sum {
    double terms[12]; /* force, torque and virial */
    uint32_t contact_count;
} scree_load_sum;

/* Adds the load on the body in slot `subject` from the links of the one in slot `owner`, which may
 * be the same. `dt` is that of the last step. */
void scree_add_loads(scree_load_sum *sum, const scree_bodies *bodies, uint32_t subject,
                     uint32_t owner, float dt);

static inline void load_sum_add(scree_load_sum *sum, const scree_load_sum *more)
{
    for (size_t i = 0; i < sizeof sum->terms / sizeof *sum->terms; i++) {
        sum->terms[i] += more->terms[i];
    }
    sum->contact_count += more->contact_count;
}

static inline scree_load load_of_sum(const scree_load_sum *sum)
{
    const double *terms = sum->terms;
    return (scree_load){{(float)terms[0], (float)terms[1], (float)terms[2]},
                        {(float)terms[3], (float)terms[4], (float)terms[5]},
                        {(float)terms[6], (float)terms[7], (float)terms[8], (float)terms[9],
                         (float)terms[10], (float)terms[11]},
                        sum->contact_count};
}

#endif
