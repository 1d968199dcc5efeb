/* Most bodies keep their inertia as the step began, and are turned once, at its end. That is too
 * coarse for a body that spins fast about an uneven inertia, and for any with a joint, whose levers
 * must stay true. Those are turning bodies: their rotation is followed in each sub-step. */
#ifndef SCREE_SOLVER_TURNING_H
#define SCREE_SOLVER_TURNING_H

#include "solver/batch.h"

static inline bool body_turns(const scree_pass *pass, uint32_t row)
{
    const scree_rows *rows = &pass->bodies->rows;
    uint32_t flags = rows->tag[row].flags;
    if (flags & SCREE_HAS_JOINTS) {
        return true;
    }
    scree_vec3 turn = vec3_scale(rows->velocity[row].angular, pass->step->dt);
    return flags & SCREE_IS_ANISOTROPIC && !pass->step->settings.planar &&
           vec3_dot(turn, turn) > SCREE_FAST_TURN * SCREE_FAST_TURN;
}

/* Of eight dynamic bodies. */
SCREE_INLINE uint32_t turning_lanes(const scree_pass *pass, const uint32_t *at)
{
    uint32_t bits = 0;
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        bits |= (uint32_t)pass->motions.turning[at[lane]] << lane;
    }
    return bits;
}

/* Their rotations as the solver now has them. Without `any`, none is a turning body. */
SCREE_INLINE scree_wide4 gather_rotations(const scree_pass *pass, const uint32_t *at, bool any)
{
    if (!any) {
        return SCREE_GATHER(pass->bodies->rows.rotation, at);
    }
    const void *rotations[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        uint32_t row = at[lane];
        rotations[lane] = pass->motions.turning[row] ? &pass->motions.rotation[row]
                                                     : &pass->bodies->rows.rotation[row];
    }
    return wide4_read(rotations, 0);
}

/* Turns these bodies through one sub-step. */
void SCREE_WIDE(scree_turn_bodies)(const scree_pass *pass, const uint32_t *rows, uint32_t count);

/* Turns one such body at once. Its spin turns with it, which keeps its energy. */
void scree_nudge_rotation(const scree_pass *pass, uint32_t row, scree_vec3 turn);

#endif
