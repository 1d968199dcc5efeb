/* Eight pairs as the narrowphase sees them: B's pose and motion in A's frame. */
#ifndef SCREE_NARROWPHASE_PAIR_FRAME_H
#define SCREE_NARROWPHASE_PAIR_FRAME_H

#include "geometry/facets.h"
#include "narrowphase/candidates.h"

/* In slops: how deep a ball is looked ahead in a slice. At a whole slop it would be past a narrow
 * piece of a bend, and at much less it would trip on a seam that it has sagged below. */
#define SCREE_BALL_BITE 0.25F

typedef struct scree_pair_frame {
    uint32_t a[SCREE_LANES], b[SCREE_LANES];
    scree_wide_shapes shapes;
    scree_ints flags_a;
    bool ahead; /* it has been moved on along its path */
    scree_mask discrete;
    scree_mask curved; /* either shape may be */
    /* A's frame was moved up to B, so the pose says nothing of how they have moved. */
    scree_mask cropped;
    scree_lanes margin, radius_b;
    scree_lanes inverse_mass; /* of both together */
    scree_lanes press;        /* for pieces alone: see scree_manifold_load */
    const void *const *old;   /* the cached manifolds of the lanes that are pressed */

    scree_wide3 velocity; /* of B's position relative to A's, not counting A's spin */
    scree_wide3 spin_a, spin_b;
    scree_lanes speed;     /* no point of B's core nears A's faster */
    scree_lanes bite;      /* how deep a look ahead goes */
    scree_lanes creep;     /* a point that closes slower is not looked ahead for */
    scree_lanes turn_rate; /* of what is not a sphere, in rad/s */
} scree_pair_frame;

SCREE_INLINE scree_mask may_be_curved(scree_ints flags)
{
    scree_ints kind = flags & SCREE_KIND_BITS;
    return ints_less(kind, ints_splat(SCREE_FORM_BOX)) |
           ints_equal(kind, ints_splat(SCREE_FORM_CYLINDER)) |
           ints_equal(kind, ints_splat(SCREE_FORM_COMPOUND));
}

/* Leaves the motion in world axes; `rotation_a` takes A's axes there. */
SCREE_INLINE void pair_frame_gather(scree_pair_frame *pair, const scree_colliding *scene,
                                    scree_wide4 *rotation_a)
{
    const scree_rows *rows = &scene->bodies->rows;
    float dt = scene->step->dt;
    *rotation_a = SCREE_GATHER(rows->rotation, pair->a);
    scree_wide4 to_a = wide_quat_conjugate(*rotation_a);
    scree_wide3 offset = gather_offset(rows, pair->a, pair->b);
    scree_wide_extent extent_a = gather_extent(rows, pair->a);
    scree_wide_extent extent_b = gather_extent(rows, pair->b);
    scree_wide_surface surface_a = gather_surface(rows, pair->a);
    scree_wide_surface surface_b = gather_surface(rows, pair->b);
    scree_wide_velocity velocity_a = gather_velocity(rows->velocity, pair->a);
    scree_wide_velocity velocity_b = gather_velocity(rows->velocity, pair->b);
    pair->flags_a = gather_tag(rows, pair->a).flags;
    scree_ints flags_b = gather_tag(rows, pair->b).flags;
    pair->discrete = wide_pair_is_discrete(pair->flags_a, flags_b);
    pair->curved = may_be_curved(pair->flags_a) | may_be_curved(flags_b);
    pair->ahead = false;
    pair->cropped = ints_splat(0);
    pair->radius_b = velocity_b.radius;
    pair->inverse_mass = velocity_a.inverse_mass + velocity_b.inverse_mass;

    pair->velocity = wide3_sub(velocity_b.linear, velocity_a.linear);
    pair->spin_a = velocity_a.angular;
    pair->spin_b = velocity_b.angular;
    scree_lanes arm_a =
        lanes_min(velocity_a.radius - extent_a.rounding, wide3_length(offset) + velocity_b.radius);
    scree_lanes arm_b = velocity_b.radius - extent_b.rounding;
    scree_lanes rate_a = lanes_keep(lanes_positive(arm_a), wide3_length(pair->spin_a));
    scree_lanes rate_b = lanes_keep(lanes_positive(arm_b), wide3_length(pair->spin_b));
    pair->turn_rate = rate_a + rate_b;
    scree_lanes turning = rate_a * arm_a + rate_b * arm_b;
    pair->speed = wide3_length(pair->velocity) + turning;

    /* Each body's own travel counts, not their relative one: either may be stopped at any time. */
    scree_lanes size = lanes_min(surface_a.size, surface_b.size);
    pair->margin = wide_margin_for(size);
    scree_lanes slop = wide_slop_for(size, scene->bodies->fall);
    pair->bite = slop;
    if (scene->step->is_slice) {
        pair->bite =
            lanes_select(ints_have(flags_b, SCREE_KIND_BITS), slop, SCREE_BALL_BITE * slop);
    }
    pair->creep = slop * (SCREE_CREEP_SLOPS / dt);
    scree_lanes travel =
        surface_a.travel + surface_b.travel + lanes_min(turning * dt, 2 * (arm_a + arm_b));
    pair->shapes = (scree_wide_shapes){
        extent_a.core,
        extent_b.core,
        extent_a.rounding,
        extent_b.rounding,
        {wide_rotate(to_a, offset), wide_quat_mul(to_a, SCREE_GATHER(rows->rotation, pair->b))},
        slop,
        pair->margin + lanes_keep(~pair->discrete, travel)};
}

/* Floats resolve about a hundredth of a slop at this many slops from A's centre. */
#define SCREE_PRECISE_SLOPS 131072.0F

/* The lanes whose A is a plane, or a box too large for floats to place B on. */
SCREE_INLINE scree_mask pair_frame_needs_crop(const scree_pair_frame *pair)
{
    scree_ints kind = pair->flags_a & SCREE_KIND_BITS;
    scree_wide3 core = pair->shapes.core_a;
    return (ints_equal(kind, ints_splat(SCREE_FORM_BOX)) |
            ints_equal(kind, ints_splat(SCREE_FORM_PLANE))) &
           lanes_greater(lanes_max(core.x, lanes_max(core.y, core.z)),
                         SCREE_PRECISE_SLOPS * pair->shapes.slop);
}

/* Replaces one lane's A by the part of it around B, found in double precision. */
void scree_pair_frame_crop(scree_pair_frame *pair, uint32_t lane, const scree_rows *rows);

/* Moves one lane's B to another image of a periodic cell. */
void scree_pair_frame_cross(scree_pair_frame *pair, uint32_t lane, const scree_rows *rows,
                            uint32_t image);

/* Whether a lane's triangle pushes outward from an end of a mesh that spans a periodic cell. The
 * next image goes on from there, so that is no edge. */
bool scree_pair_frame_meets_seam(const scree_pair_frame *pair, uint32_t lane,
                                 const scree_bodies *bodies, uint32_t triangle,
                                 const scree_wide_manifold *manifold);

/* The scalar kernel on each of the first `count` lanes. `pieces` holds their hints, and
 * manifold->normal their last normals. */
void SCREE_WIDE(scree_pair_frame_collide_pieces)(const scree_pair_frame *pair,
                                                 const scree_bodies *bodies,
                                                 scree_pieces *const *pieces, uint32_t count,
                                                 scree_wide_manifold *manifold);

/* Returns the lanes in which one piece is a sphere and the other a sphere, a capsule or a box.
 * Their manifolds are in B's axes. */
scree_mask SCREE_WIDE(scree_pair_frame_collide_clumps)(const scree_pair_frame *pair,
                                                       const scree_wide_transform *a_in_b,
                                                       const scree_bodies *bodies,
                                                       scree_pieces *const *pieces,
                                                       scree_wide_manifold *found);

/* Returns the lanes of two cylinders, or a cylinder and a box, for which it has found where they
 * are nearest. That is in B's frame. */
scree_mask SCREE_WIDE(scree_pair_frame_near_cylinders)(const scree_pair_frame *pair,
                                                       const scree_wide_transform *a_in_b,
                                                       scree_ints flags_b,
                                                       scree_wide_nearest *nearest);

/* For a planar world: gives an in-plane manifold to each lane that overlaps deeply along Z.
 * `records` is NULL unless they have pieces. */
void scree_pair_frame_flatten(const scree_pair_frame *pair, const scree_bodies *bodies,
                              void *const *records, scree_wide_manifold *manifold);

#endif
