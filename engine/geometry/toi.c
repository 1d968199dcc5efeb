/* Conservative advancement: along a separating direction the gap can close no faster than the
 * pieces move that way, so time may safely run on until it could have. */
#include "geometry/toi.h"

#include "geometry/collide.h"

enum { MOST_ADVANCES = 256 };

/* What bounds the motion that a piece's turning gives its surface. */
typedef struct swing {
    scree_vec3 turn;
    float radius; /* of the core, about the pivot */
    /* A piece that is round about an axis also obeys a second bound: its centre swings at `arm`,
     * and its ends by `wobble` besides. That keeps a rolling wheel cheap. */
    float arm, wobble;
} swing;

static swing swing_of(const scree_piece *piece, const scree_motion *motion)
{
    swing s = {.turn = motion->turn, .wobble = SCREE_HUGE};
    if (vec3_is_zero(motion->turn) || piece->kind == SCREE_PIECE_PLANE) {
        return s;
    }
    s.radius = scree_piece_outer_radius(piece, motion->pivot);
    if (piece->kind <= SCREE_PIECE_CAPSULE) {
        s.radius = float_max(s.radius - piece->radius, 0);
    }
    if (piece->kind == SCREE_PIECE_CAPSULE || piece->kind == SCREE_PIECE_CYLINDER) {
        scree_quat rotation = quat_mul(motion->start.rotation, piece->transform.rotation);
        scree_vec3 axis = quat_rotate(rotation, vec3(0, 1, 0));
        s.arm = vec3_length(vec3_sub(piece->transform.position, motion->pivot));
        s.wobble = vec3_length(vec3_cross(motion->turn, axis)) *
                   vec3_length(vec3(piece->core.x, piece->core.y, 0));
    }
    return s;
}

static float swing_speed(const swing *s, scree_vec3 normal)
{
    float rate = vec3_length(vec3_cross(s->turn, normal));
    return float_min(rate * s->radius, rate * s->arm + s->wobble);
}

/* A plane that turns takes its normal along, so no fixed direction separates. Its surface moves no
 * faster, anywhere the other piece can be, than this. */
static float plane_speed(const scree_piece *plane, const scree_motion *motion,
                         const scree_piece *other, const scree_motion *other_motion)
{
    if (plane->kind != SCREE_PIECE_PLANE || other->kind == SCREE_PIECE_PLANE) {
        return 0;
    }
    scree_vec3 apart = vec3_sub(transform_apply(other_motion->start, other_motion->pivot),
                                transform_apply(motion->start, motion->pivot));
    float travel = vec3_length(vec3_sub(other_motion->travel, motion->travel));
    float radius = scree_piece_outer_radius(other, other_motion->pivot);
    float turning = radius * (1 + vec3_length(other_motion->turn));
    return vec3_length(motion->turn) * (vec3_length(apart) + 2 * travel + turning);
}

static scree_toi look_at(const scree_piece *a, const scree_motion *motion_a, const scree_piece *b,
                         const scree_motion *motion_b, float time, scree_manifold_hint *hint)
{
    scree_transform pose_a = scree_motion_at(motion_a, time);
    scree_transform pose_b = scree_motion_at(motion_b, time);
    scree_transform a_in_b = {transform_unapply(pose_b, pose_a.position),
                              quat_mul(quat_conjugate(pose_b.rotation), pose_a.rotation)};
    scree_gap gap = SCREE_WIDE(scree_piece_gap)(a, b, a_in_b, SCREE_HUGE, hint);
    return (scree_toi){time, gap.distance, quat_rotate(pose_b.rotation, gap.normal),
                       transform_apply(pose_b, gap.point)};
}

bool scree_time_of_impact(const scree_piece *a, const scree_motion *motion_a, const scree_piece *b,
                          const scree_motion *motion_b, scree_toi_limits limits, scree_toi *impact)
{
    swing swing_a = swing_of(a, motion_a);
    swing swing_b = swing_of(b, motion_b);
    float planes = plane_speed(a, motion_a, b, motion_b) + plane_speed(b, motion_b, a, motion_a);
    scree_vec3 travel = vec3_sub(motion_a->travel, motion_b->travel);
    scree_manifold_hint hint = {0};
    float time = 0;
    for (int advance = 0; advance < MOST_ADVANCES; advance++) {
        *impact = look_at(a, motion_a, b, motion_b, time, &hint);
        float room = impact->distance - limits.target;
        if (room <= limits.tolerance) {
            return true;
        }
        float speed = vec3_dot(travel, impact->normal) + swing_speed(&swing_a, impact->normal) +
                      swing_speed(&swing_b, impact->normal) + planes;
        if (!(speed * (limits.latest - time) >= room)) {
            return false;
        }
        /* Aiming a little short keeps rounding from carrying it past the target. */
        float next = time + (room - 0.25F * limits.tolerance) / speed;
        if (next == time) {
            return true;
        }
        time = next;
    }
    return true;
}
