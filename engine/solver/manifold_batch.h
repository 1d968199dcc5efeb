/* A batch of manifolds of 1, 2 or 4 points.
 *
 * With tangents t1 and t2, all that a manifold's normal impulses feel or change of its bodies'
 * motion is x = (normal speed at the centre, relative spin . t1, relative spin . t2). A point at e
 * from the centre has the speed (1, e . t2, -e . t1) . x. So the bodies are gathered once, the
 * points are solved on x with one symmetric 3 x 3 response matrix, and their sum is applied once.
 * Friction is one 2 x 2 solve at the centre, and a twist.
 *
 * `points` is a constant wherever these are inlined, so each count gets its own code. */
#ifndef SCREE_SOLVER_MANIFOLD_BATCH_H
#define SCREE_SOLVER_MANIFOLD_BATCH_H

#include "solver/contact_law.h"
#include "solver/locks.h"

typedef struct scree_batch_point {
    scree_lanes separation, mass, impulse;
    scree_lanes start; /* the separation at the start of the step */
    scree_lanes total; /* of its impulses in the step */
} scree_batch_point;

/* Only manifolds of several points have this. It follows their points. */
typedef struct scree_batch_spread {
    scree_wide_symmetric response;
    scree_lanes twist, total_twist, twist_mass, twist_arm;
    /* For solving the points as a block; see manifold_steps.h. */
    scree_wide_symmetric block_mass;
    scree_mask has_block;
    scree_lanes levers[][2];
} scree_batch_spread;

/* Inverse inertias, in world axes. */
typedef struct scree_tensors {
    scree_wide_symmetric of[2];
} scree_tensors;

typedef struct scree_manifold_batch {
    scree_contact_head head;
    scree_tensors *tensors; /* NULL: `turn_rates` serve instead */
    float tilts;            /* 0 in a planar world, where bodies turn about Z alone, and else 1 */
    /* No lane has had an impulse in this step. Such a batch only watches its gaps, and its inertias
     * and masses are not found until it wakes. */
    bool idle;
    bool factored; /* `block_mass` is found when it is first of use */
    bool turns;    /* any lane has an anisotropic body whose rotation is followed */
    bool still;    /* every lane's A is anchored and has no velocity, so it need not be read */
    scree_pair_locks locks;
    scree_lanes push_out;
    /* Of a whole contact's stiffness. Manifolds that lie side by side share one between them, or
     * together they would be stiffer than two passes can hold. */
    scree_lanes share;
    scree_wide3 normal, tangent;
    scree_wide3 arm_a, arm_b;  /* to the centre */
    scree_lanes turn_rates[2]; /* the inverse inertias of A and B about any axis */

    scree_lanes friction_coefficient;
    scree_lanes friction_mass[3]; /* 11, 12 and 22 */
    scree_lanes sliding_mass;
    scree_lanes friction[2], total_friction[2];
    void *records[SCREE_LANES];
    scree_batch_point points[];
} scree_manifold_batch;

_Static_assert(sizeof(scree_manifold_batch) <= 32 * sizeof(scree_lanes), "a pile streams these");

#define SCREE_MANIFOLD_BATCH_SIZE(points)                                                          \
    (sizeof(scree_manifold_batch) + (points) * sizeof(scree_batch_point) +                         \
     ((points) > 1 ? sizeof(scree_batch_spread) + 2 * sizeof(scree_lanes) * (points) : 0))

SCREE_INLINE scree_manifold_batch *manifold_batch(const scree_run *run, uint32_t index,
                                                  size_t points)
{
    return (void *)((char *)run->batches + index * SCREE_MANIFOLD_BATCH_SIZE(points));
}

SCREE_INLINE scree_batch_spread *batch_spread(const scree_manifold_batch *batch, size_t points)
{
    return (void *)(batch->points + points);
}

typedef struct scree_two_bodies {
    scree_wide_velocity a, b;
} scree_two_bodies;

/* An anchored A is shared by many batches at once: it is read from where nothing writes. A still
 * one is given no radius. */
SCREE_INLINE scree_two_bodies gather_two(const scree_pass *pass, const scree_velocity *from,
                                         const scree_manifold_batch *batch, bool anchored)
{
    const scree_wide_velocity rest = {wide3_zero(), lanes_zero(), wide3_zero(), lanes_zero()};
    return (scree_two_bodies){
        batch->still
            ? rest
            : gather_velocity(anchored ? pass->bodies->rows.velocity : from, batch->head.a),
        gather_velocity(from, batch->head.b)};
}

SCREE_INLINE void scatter_two(scree_velocity *to, const scree_manifold_batch *batch,
                              const scree_two_bodies *two, bool anchored)
{
    if (!anchored) {
        scatter_velocity(to, batch->head.a, &two->a);
    }
    scatter_velocity(to, batch->head.b, &two->b);
}

/* The spin that an angular impulse gives A (side 0) or B (side 1). */
SCREE_INLINE scree_wide3 spin_from(const scree_manifold_batch *batch, int side, scree_wide3 impulse)
{
    if (batch->tensors) {
        return symmetric_apply(&batch->tensors->of[side], impulse);
    }
    scree_lanes rate = batch->turn_rates[side];
    scree_lanes tilt_rate = rate * batch->tilts;
    return (scree_wide3){impulse.x * tilt_rate, impulse.y * tilt_rate, impulse.z * rate};
}

/* B gets `impulse` at the centre and, if `turning`, `torque` too. A gets the opposite. */
SCREE_INLINE void push_two(scree_two_bodies *two, const scree_manifold_batch *batch,
                           scree_wide3 impulse, scree_wide3 torque, bool turning)
{
    push_centres(&two->a, &two->b, &batch->locks, impulse);
    if (!batch->still) {
        scree_wide3 on_a = wide3_cross(batch->arm_a, impulse);
        on_a = turning ? wide3_add(on_a, torque) : on_a;
        two->a.angular = wide3_sub(two->a.angular, spin_from(batch, 0, on_a));
    }
    scree_wide3 on_b = wide3_cross(batch->arm_b, impulse);
    on_b = turning ? wide3_add(on_b, torque) : on_b;
    two->b.angular = wide3_add(two->b.angular, spin_from(batch, 1, on_b));
}

SCREE_INLINE void turn_two(scree_two_bodies *two, const scree_manifold_batch *batch,
                           scree_wide3 torque)
{
    if (!batch->still) {
        two->a.angular = wide3_sub(two->a.angular, spin_from(batch, 0, torque));
    }
    two->b.angular = wide3_add(two->b.angular, spin_from(batch, 1, torque));
}

SCREE_INLINE scree_wide3 second_tangent(const scree_manifold_batch *batch)
{
    return wide3_cross(batch->normal, batch->tangent);
}

SCREE_INLINE scree_wide3 in_tangent_plane(const scree_manifold_batch *batch, scree_lanes first,
                                          scree_lanes second)
{
    return wide3_add_scaled(wide3_scale(batch->tangent, first), second_tangent(batch), second);
}

/* `sum` with one more point's impulse, in the terms of x. */
SCREE_INLINE scree_wide3 add_point_impulse(scree_wide3 sum, const scree_manifold_batch *batch,
                                           size_t points, size_t k, scree_lanes impulse)
{
    sum.x += impulse;
    if (points > 1) {
        sum.y += impulse * batch_spread(batch, points)->levers[k][0];
        sum.z += impulse * batch_spread(batch, points)->levers[k][1];
    }
    return sum;
}

/* Applies a sum of point impulses, with friction and twist. */
SCREE_INLINE void push_all(scree_two_bodies *two, const scree_manifold_batch *batch, size_t points,
                           scree_wide3 sum, const scree_lanes friction[2], scree_lanes twist)
{
    scree_wide3 impulse =
        wide3_add_scaled(in_tangent_plane(batch, friction[0], friction[1]), batch->normal, sum.x);
    push_two(two, batch, impulse,
             wide3_add_scaled(in_tangent_plane(batch, sum.y, sum.z), batch->normal, twist),
             points > 1);
}

uint32_t SCREE_WIDE(scree_prepare_manifolds)(const scree_pass *pass, scree_run *run);

/* Finds a batch's inertias and masses, which ends its idleness. */
void SCREE_WIDE(scree_weigh_manifolds)(const scree_pass *pass, scree_manifold_batch *batch,
                                       size_t points, bool anchored);

/* For a batch that `turns`, once its bodies have made these `shifts`. */
void SCREE_WIDE(scree_turn_manifolds)(const scree_pass *pass, scree_manifold_batch *batch,
                                      size_t points, bool anchored, const scree_two_bodies *shifts);

/* Finds `block_mass` and `has_block`. */
void SCREE_WIDE(scree_factor_manifolds)(scree_manifold_batch *batch, size_t points);

#endif
