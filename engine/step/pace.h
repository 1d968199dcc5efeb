/* Keeps a change of dt from shaking what is at rest.
 *
 * Stiffness goes by the sub-step. A step that is suddenly short would meet the old overlaps with
 * far stiffer springs, and its forces would then warm-start a long step with a huge impulse. So
 * springs stiffen only gradually, and a warm start's growth is capped. A steady dt meets neither.
 */
#ifndef SCREE_STEP_PACE_H
#define SCREE_STEP_PACE_H

#include "step/step.h"

/* In seconds, and zero before the first step. */
typedef struct scree_pace {
    float last_dt;
    float long_dt; /* the longest of late */
} scree_pace;

static inline scree_pace pace_after(scree_pace pace, float dt)
{
    float long_dt = float_max(dt, pace.long_dt - SCREE_PACE_DECAY * dt);
    return (scree_pace){dt, float_min(long_dt, SCREE_LONGEST_PACE)};
}

/* The factor, up to 1, on the frequency of contacts and joints. */
static inline float pace_firmness(scree_pace pace, float dt)
{
    return dt < pace.long_dt ? dt / pace.long_dt : 1;
}

/* The share of the last step's forces that this one starts with. */
static inline float pace_warmth(scree_pace pace, float dt)
{
    float allowed = SCREE_MOST_WARM_GROWTH * pace.last_dt;
    return allowed < dt ? allowed / dt : 1;
}

#endif
