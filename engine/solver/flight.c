#include "solver/flight.h"

#include "bodies/state.h"

static scree_vec3 gain_of(const scree_pass *pass)
{
    return vec3_scale(acting_gravity(&pass->step->settings), pass->substep);
}

static bool flies_free(const scree_pass *pass, uint32_t row, scree_vec3 gain)
{
    scree_vec3 own =
        vec3_sub(pass->motions.velocity[row].linear, pass->motions.previous[row].linear);
    scree_vec3 other = vec3_scale(vec3_sub(own, gain), 1 / SCREE_FREE_FLIGHT_SHARE);
    return vec3_dot(other, other) < vec3_dot(gain, gain);
}

/* It is not repeated. */
static void add_once(const scree_pass *pass, uint32_t row, scree_vec3 gain, float share)
{
    scree_vec3 *velocity = &pass->motions.velocity[row].linear;
    scree_vec3 *previous = &pass->motions.previous[row].linear;
    *velocity = vec3_add_scaled(*velocity, gain, share);
    *previous = vec3_add_scaled(*previous, gain, share);
}

void scree_time_free_flight(const scree_pass *pass, scree_solver_block *block)
{
    scree_vec3 gain = gain_of(pass);
    for (uint32_t i = 0; pass->first && i < block->member_count; i++) {
        uint32_t row = block->members[i];
        uint32_t flags = pass->bodies->rows.tag[row].flags;
        if ((flags & (SCREE_HAS_BOUNCE | SCREE_HAS_JOINTS | SCREE_HAS_LOCKS)) == SCREE_HAS_BOUNCE &&
            flies_free(pass, row, gain)) {
            add_once(pass, row, gain, -0.5F);
            block->fliers[block->flier_count++] = row;
        }
    }
    /* One that has come to bear on something gets its half while that can still take it. */
    for (uint32_t i = 0; pass->last && i < block->flier_count;) {
        if (flies_free(pass, block->fliers[i], gain)) {
            i++;
        } else {
            add_once(pass, block->fliers[i], gain, 0.5F);
            block->fliers[i] = block->fliers[--block->flier_count];
        }
    }
}

void scree_end_free_flight(const scree_solver *solver, uint32_t block)
{
    for (const scree_tier *tier = solver->tiers; tier < solver->tiers + solver->tier_count;
         tier++) {
        for (uint32_t i = 0; i < tier->blocks[block].flier_count; i++) {
            add_once(&tier->pass, tier->blocks[block].fliers[i], gain_of(&tier->pass), 0.5F);
        }
    }
}
