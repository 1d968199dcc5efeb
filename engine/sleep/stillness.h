/* Whether a body has been still for long enough to sleep. It must be slow, and its motion must not
 * be changing: a ball at the top of its roll up a slope is slow too. */
#ifndef SCREE_SLEEP_STILLNESS_H
#define SCREE_SLEEP_STILLNESS_H

#include "bodies/bodies.h"

/* One vector for both: a body that rolls has them at right angles. */
static inline scree_vec3 motion_of(const scree_velocity *velocity)
{
    return vec3_add_scaled(velocity->linear, velocity->angular, velocity->radius);
}

/* m/s, since it became still. A world's own `sleep_speed` is the whole test, so there it is 0. */
static inline float motion_change(const scree_bodies *bodies, uint32_t row, const scree_step *step)
{
    if (step->settings.sleep_speed > 0) {
        return 0;
    }
    return vec3_length(vec3_sub(motion_of(&bodies->rows.velocity[row]),
                                bodies_slot_of(bodies, row)->still_motion));
}

static inline bool has_waited(const scree_rows *rows, uint32_t row, const scree_step *step)
{
    float time = rows->history[row].still_time;
    return time >= SCREE_STEPS_PER_REVIEW * step->dt &&
           time * time * step->gravity >=
               SCREE_TIME_TO_SLEEP * SCREE_TIME_TO_SLEEP * rows->velocity[row].radius;
}

static inline bool body_is_drowsy(const scree_bodies *bodies, uint32_t row, const scree_step *step)
{
    return has_waited(&bodies->rows, row, step) &&
           motion_change(bodies, row, step) <=
               SCREE_STILL_ACCELERATION * step->gravity * bodies->rows.history[row].still_time;
}

/* Times one block of dynamic bodies, once they have moved by `shifts`.
 * With `check`, returns how many are drowsy; and otherwise zero. */
SCREE_WIDE_ENTRY(uint32_t, scree_time_stillness,
                 (const scree_bodies *bodies, const scree_velocity *shifts, scree_range block,
                  const scree_step *step, bool check));

#endif
