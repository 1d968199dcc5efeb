/* A pair's links are a cache of the pieces that are near each other. While it hardly moves, they
 * serve in place of a search. */
#ifndef SCREE_NARROWPHASE_KEPT_PIECES_H
#define SCREE_NARROWPHASE_KEPT_PIECES_H

#include "bodies/state.h"
#include "narrowphase/narrowphase.h"

/* The first record among these links that tells where the pair was, and was within the margin.
 * One that is further apart may be much older. */
SCREE_INLINE const scree_cached_manifold *first_near(const scree_link *link, const scree_link *end,
                                                     float margin)
{
    for (; link != end; link++) {
        const scree_cached_manifold *record = link_record(link);
        if (manifold_lasts(record) && record->distance <= margin) {
            return record;
        }
    }
    return NULL;
}

/* A search reaches a margin and a step's fall beyond B. It was made within SCREE_REUSE_SLOPS of
 * where such a record was, and a pair that stays within this leash of that moves at most twice as
 * far in a step. So the rest lasts until the next search. */
SCREE_INLINE float leash_for(const scree_colliding *scene, float size, float fall)
{
    float reach = margin_for(size) + fall - SCREE_REUSE_SLOPS * slop_for(size, scene->bodies->fall);
    return reach * (0.5F / SCREE_STEPS_PER_SEARCH);
}

/* How far any point of B's core is about to move against A. `between` is B's offset. */
SCREE_INLINE float coming_travel(const scree_velocity *a, const scree_velocity *b,
                                 scree_vec3 between, float lever, float dt)
{
    scree_vec3 velocity = vec3_sub(vec3_sub(b->linear, a->linear), vec3_cross(a->angular, between));
    return (vec3_length(velocity) + vec3_length(vec3_sub(b->angular, a->angular)) * lever) * dt;
}

/* The pair's links are those from `old` to `old_end`. */
SCREE_INLINE bool may_keep_pieces(const scree_colliding *scene, uint32_t a, uint32_t b,
                                  const scree_link *old, const scree_link *old_end)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_step *step = scene->step;
    if (scene->bodies->steps % SCREE_STEPS_PER_SEARCH == SCREE_STEPS_PER_SEARCH / 2 ||
        step->is_slice || rows->cell) {
        return false;
    }
    float size = float_min(rows->surface[a].size, rows->surface[b].size);
    float fall = scene->bodies->fall;
    /* Either may be stopped, so their own travels count too. */
    if (rows->surface[a].travel + rows->surface[b].travel >
        leash_for(scene, size, fall) + 2 * fall) {
        return false;
    }
    const scree_cached_manifold *then = first_near(old, old_end, margin_for(size));
    if (!then) {
        return false;
    }
    float lever = rows->velocity[b].radius - rows->extent[b].rounding;
    scree_vec3 between = rows_offset(rows, a, b);
    scree_quat to_a = quat_conjugate(rows->rotation[a]);
    scree_quat change = quat_mul(quat_mul(to_a, rows->rotation[b]), quat_conjugate(then->rotation));
    float moved = vec3_length(vec3_sub(quat_rotate(to_a, between), then->offset)) +
                  2 * vec3_length(quat_axis_part(change)) * lever;
    fall =
        float_min(fall, rows->surface[b].travel - vec3_length(rows->velocity[b].linear) * step->dt);
    return moved + coming_travel(&rows->velocity[a], &rows->velocity[b], between, lever, step->dt) <
           leash_for(scene, size, fall);
}

#endif
