#include "geometry/cylinders.h"

#include "geometry/gjk.h"

/* Axes are parallel while the sine of their angle is below this, where rounding would aim it. */
#define PARALLEL_SINE 1e-5F
/* Keeps the multiplier of an ellipse with no width above zero. */
#define LEAST_MULTIPLIER 1e-12F
/* Along rims that run side by side, Newton's method is held to this curvature and this turn. */
#define LEAST_CURVATURE 0.002F
#define MOST_TURN 0.5F /* rad */

enum { ELLIPSE_ROUNDS = 4, RIM_ROUNDS = 3, RIM_SEEDS = 4 };

/* Zero for a vector with no direction. */
SCREE_INLINE scree_wide3 unit_of(scree_wide3 v)
{
    return wide3_scale(v, 1.0F / (wide3_length(v) + SCREE_TINY));
}

SCREE_INLINE scree_wide3 signed_like(scree_wide3 v, scree_lanes sign)
{
    return (scree_wide3){lanes_times_sign(v.x, sign), lanes_times_sign(v.y, sign),
                         lanes_times_sign(v.z, sign)};
}

/* From its centre, along a unit direction. */
SCREE_INLINE scree_lanes extent_along(const scree_wide_cylinder *c, scree_wide3 direction)
{
    return c->radius * wide3_length(wide3_across(direction, c->axis)) +
           c->half_height * lanes_abs(wide3_dot(direction, c->axis));
}

/* The middle of the cap that faces along a direction. */
SCREE_INLINE scree_wide3 cap_toward(const scree_wide_cylinder *c, scree_wide3 direction)
{
    return wide3_add_scaled(c->centre, c->axis,
                            lanes_times_sign(c->half_height, wide3_dot(direction, c->axis)));
}

/* Nearly along the axis, what is left of a direction is rounding, which need not be across it. */
SCREE_INLINE scree_wide3 support_of(const scree_wide_cylinder *c, scree_wide3 direction)
{
    scree_wide3 out = wide3_across(unit_of(wide3_across(direction, c->axis)), c->axis);
    return wide3_add_scaled(cap_toward(c, direction), out, c->radius);
}

SCREE_INLINE scree_wide3 nearest_in(const scree_wide_cylinder *c, scree_wide3 point)
{
    scree_wide3 offset = wide3_sub(point, c->centre);
    scree_lanes height = wide3_dot(offset, c->axis);
    scree_wide3 out = wide3_sub_scaled(offset, c->axis, height);
    scree_wide3 on_axis =
        wide3_add_scaled(c->centre, c->axis, lanes_clamp(height, -c->half_height, c->half_height));
    return wide3_add_scaled(on_axis, out, c->radius / lanes_max(wide3_length(out), c->radius));
}

/* ---- Candidates ------------------------------------------------------------------------------ */

/* A unit normal from one cylinder to the other, and about where it meets the other. */
typedef struct candidate {
    scree_wide3 normal, point;
} candidate;

static candidate against_cap(const scree_wide_cylinder *own, const scree_wide_cylinder *other)
{
    scree_wide3 normal =
        signed_like(own->axis, wide3_dot(wide3_sub(other->centre, own->centre), own->axis));
    return (candidate){normal, support_of(other, wide3_negate(normal))};
}

/* The point of the ellipse (cos, width sin) that is nearest to (x, y), which is outside, has the
 * normal (x / (t + 1), y / (t + width^2)). Returns that t. The inverse of the length of (cos, sin)
 * is nearly linear in it, so Newton's method rises to it quickly however thin the ellipse is. */
SCREE_INLINE scree_lanes ellipse_multiplier(scree_lanes x, scree_lanes y, scree_lanes width)
{
    scree_lanes least = lanes_splat(LEAST_MULTIPLIER);
    scree_lanes t = lanes_max(lanes_max(x - 1, width * (y - width)), least);
    for (int round = 0; round < ELLIPSE_ROUNDS; round++) {
        scree_lanes per_major = 1.0F / (t + 1);
        scree_lanes per_minor = 1.0F / (t + width * width);
        scree_lanes cosine = x * per_major;
        scree_lanes sine = width * y * per_minor;
        scree_lanes square = cosine * cosine + sine * sine;
        scree_lanes slope = cosine * cosine * per_major + sine * sine * per_minor;
        t = lanes_max(t + (lanes_sqrt(square) - 1) * square / (slope + SCREE_TINY), least);
    }
    return t;
}

/* Seen along its own axis a cylinder is a circle, and the other an ellipse that is drawn out along
 * its minor axis. */
static candidate against_side(const scree_wide_cylinder *own, const scree_wide_cylinder *other)
{
    scree_wide3 major = wide3_across(wide3_cross(own->axis, other->axis), own->axis);
    major = wide3_select(lanes_less(wide3_length(major), lanes_splat(PARALLEL_SINE)),
                         wide3_perpendicular(own->axis), unit_of(major));
    scree_wide3 minor = wide3_cross(major, own->axis);
    scree_lanes width = wide3_dot(other->axis, own->axis);
    scree_lanes slant = lanes_max(wide3_dot(other->axis, minor), lanes_splat(LEAST_MULTIPLIER));
    scree_wide3 offset = wide3_sub(own->centre, other->centre);
    scree_lanes height =
        lanes_clamp(wide3_dot(offset, minor) / slant, -other->half_height, other->half_height);
    scree_lanes x = wide3_dot(offset, major) / other->radius;
    scree_lanes y = (wide3_dot(offset, minor) - height * slant) / other->radius;
    scree_lanes t = ellipse_multiplier(lanes_abs(x), lanes_abs(y), lanes_abs(width));
    x /= t + 1;
    y /= t + width * width;
    scree_wide3 inward = wide3_add_scaled(wide3_scale(major, -x), minor, -y);
    scree_wide3 out =
        wide3_add_scaled(wide3_scale(major, x), wide3_cross(major, other->axis), width * y);
    return (candidate){
        wide3_unit_or(inward, wide3_length(inward), major),
        wide3_add_scaled(wide3_add_scaled(other->centre, other->axis, height), out, other->radius)};
}

/* One rim of each cylinder. A place on A's is a unit vector from its middle. */
typedef struct rims {
    const scree_wide_cylinder *a, *b;
    scree_wide3 middle_a, middle_b;
} rims;

/* The two places p with p . gradient = level, or twice the one that comes nearest. */
SCREE_INLINE void find_places(scree_wide3 places[2], scree_wide3 axis, scree_wide3 gradient,
                              scree_lanes level)
{
    gradient = wide3_across(gradient, axis);
    scree_lanes cosine =
        lanes_clamp(level / (wide3_length(gradient) + SCREE_TINY), lanes_splat(-1), lanes_splat(1));
    gradient = unit_of(gradient);
    scree_wide3 aside = wide3_scale(wide3_cross(axis, gradient), lanes_sqrt(1 - cosine * cosine));
    places[0] = wide3_add_scaled(aside, gradient, cosine);
    places[1] = wide3_add_scaled(wide3_negate(aside), gradient, cosine);
}

/* B's rim is where a plane cuts a sphere, so A's passes it near where it crosses either. */
SCREE_INLINE void seed_places(scree_wide3 places[RIM_SEEDS], const rims *two)
{
    scree_lanes radius = two->a->radius;
    scree_wide3 between = wide3_scale(wide3_sub(two->middle_b, two->middle_a), 1.0F / radius);
    scree_lanes ratio = two->b->radius / radius;
    find_places(places, two->a->axis, two->b->axis, wide3_dot(between, two->b->axis));
    find_places(places + 2, two->a->axis, between,
                0.5F * (wide3_dot(between, between) + 1 - ratio * ratio));
}

/* From a place on A's rim to the nearest on B's. */
typedef struct passing {
    scree_wide3 out_b, on_b, gap, tangent_a, tangent_b;
    scree_lanes from_axis; /* of B, to the place */
} passing;

SCREE_INLINE passing passing_at(const rims *two, scree_wide3 place)
{
    scree_wide3 on_a = wide3_add_scaled(two->middle_a, place, two->a->radius);
    scree_wide3 out = wide3_across(wide3_sub(on_a, two->middle_b), two->b->axis);
    passing at = {.from_axis = wide3_length(out) + SCREE_TINY};
    at.out_b = wide3_scale(out, 1.0F / at.from_axis);
    at.on_b = wide3_add_scaled(two->middle_b, at.out_b, two->b->radius);
    at.gap = wide3_sub(at.on_b, on_a);
    at.tangent_a = wide3_cross(two->a->axis, place);
    at.tangent_b = wide3_cross(two->b->axis, at.out_b);
    return at;
}

/* One step of Newton's method on the square of the gap, which is smooth where the rims cross. */
SCREE_INLINE scree_wide3 slide_nearer(const rims *two, scree_wide3 place)
{
    passing at = passing_at(two, place);
    scree_lanes radius = two->a->radius;
    scree_lanes cosine = wide3_dot(at.tangent_a, at.tangent_b);
    scree_lanes curvature = radius + wide3_dot(at.gap, place) -
                            radius * cosine * cosine * two->b->radius / at.from_axis;
    scree_lanes turn =
        wide3_dot(at.gap, at.tangent_a) / lanes_max(curvature, LEAST_CURVATURE * radius);
    turn = lanes_clamp(turn, lanes_splat(-MOST_TURN), lanes_splat(MOST_TURN));
    return unit_of(wide3_add_scaled(place, at.tangent_a, turn));
}

SCREE_INLINE candidate across_rims(const rims *two, scree_wide3 place)
{
    passing at = passing_at(two, place);
    scree_wide3 normal = wide3_cross(at.tangent_a, at.tangent_b);
    normal = wide3_unit_or(normal, wide3_length(normal), two->a->axis);
    return (candidate){
        signed_like(normal, wide3_dot(normal, wide3_sub(two->b->centre, two->a->centre))), at.on_b};
}

/* ---- Choosing and proving -------------------------------------------------------------------- */

typedef struct contest {
    const scree_wide_cylinder *a, *b;
    scree_lanes tolerance;
    scree_wide_nearest best;   /* of all; its point is a guess */
    scree_wide_nearest proved; /* of those with a proof, of which the earlier win a tie */
} contest;

/* Points of A and B that are the separation apart, along its normal, are the furthest each way. */
static void enter(contest *job, candidate own, bool is_from_b, scree_mask lanes)
{
    scree_wide3 normal = is_from_b ? wide3_negate(own.normal) : own.normal;
    scree_lanes distance = wide3_dot(wide3_sub(job->b->centre, job->a->centre), normal) -
                           extent_along(job->a, normal) - extent_along(job->b, normal);
    scree_wide3 gap = wide3_scale(normal, distance);
    scree_wide_nearest found = {normal, distance,
                                is_from_b ? wide3_add(own.point, gap) : own.point};
    job->best =
        nearest_select(lanes & lanes_greater(distance, job->best.distance), &found, &job->best);
    scree_wide3 aim = wide3_add(nearest_in(job->a, wide3_sub(found.point, gap)), gap);
    found.point = nearest_in(job->b, aim);
    scree_wide3 miss = wide3_sub(found.point, aim);
    scree_mask wins = lanes & lanes_greater(distance, job->proved.distance + job->tolerance) &
                      lanes_at_most(wide3_dot(miss, miss), job->tolerance * job->tolerance);
    job->proved = nearest_select(wins, &found, &job->proved);
}

/* The rims are those beside the best point so far. */
static void enter_rims(contest *job, scree_mask lanes)
{
    scree_wide3 on_b = job->best.point;
    scree_wide3 on_a = wide3_sub_scaled(on_b, job->best.normal, job->best.distance);
    const rims two = {job->a, job->b, cap_toward(job->a, wide3_sub(on_a, job->a->centre)),
                      cap_toward(job->b, wide3_sub(on_b, job->b->centre))};
    scree_wide3 places[RIM_SEEDS];
    seed_places(places, &two);
    for (int round = 0; round < RIM_ROUNDS; round++) {
        for (int seed = 0; seed < RIM_SEEDS; seed++) {
            places[seed] = slide_nearer(&two, places[seed]);
        }
    }
    for (int seed = 0; seed < RIM_SEEDS; seed++) {
        enter(job, across_rims(&two, places[seed]), false, lanes);
    }
}

/* A proof shows that no normal near its own is better. Only in an overlap can a far one be. */
scree_mask SCREE_WIDE(scree_find_nearest_of_cylinders)(const scree_wide_cylinder *a,
                                                       const scree_wide_cylinder *b,
                                                       const scree_wide_limits *limits,
                                                       scree_mask wanted,
                                                       scree_wide_nearest *nearest)
{
    const scree_wide_nearest none = {a->axis, lanes_splat(-SCREE_HUGE), b->centre};
    contest job = {a, b, (float)SCREE_FACE_TOLERANCE * limits->slop, none, none};
    enter(&job, against_cap(a, b), false, wanted);
    enter(&job, against_cap(b, a), true, wanted);
    enter(&job, against_side(a, b), false, wanted);
    enter(&job, against_side(b, a), true, wanted);
    scree_mask open = wanted & lanes_at_most(job.best.distance, limits->reach) &
                      lanes_less(job.proved.distance, -(float)SCREE_HARMLESS_DEPTH * limits->slop);
    if (mask_any(open)) {
        enter_rims(&job, open);
    }
    scree_mask beyond = lanes_greater(job.best.distance, limits->reach);
    scree_lanes thickness =
        lanes_min(a->radius, a->half_height) + lanes_min(b->radius, b->half_height);
    scree_mask holds = lanes_at_most(job.best.distance, job.proved.distance + job.tolerance) &
                       lanes_at_most(-job.proved.distance, (float)SCREE_SHALLOW_SHARE * thickness);
    *nearest = nearest_select(beyond, &job.best, &job.proved);
    return wanted & (beyond | holds);
}

/* ---- A box ----------------------------------------------------------------------------------- */

/* The overlap is the least if the deepest point is further than that from the face's edges. */
scree_mask SCREE_WIDE(scree_find_cylinder_over_box)(scree_wide3 half_extents,
                                                    const scree_wide_cylinder *b,
                                                    const scree_wide_limits *limits,
                                                    scree_wide_nearest *nearest)
{
    const scree_lanes halves[3] = {half_extents.x, half_extents.y, half_extents.z};
    *nearest = (scree_wide_nearest){b->axis, lanes_splat(-SCREE_HUGE), b->centre};
    for (int axis = 0; axis < 3; axis++) {
        scree_wide3 normal = wide3_splat(unit_axis(axis));
        scree_lanes height = wide3_dot(b->centre, normal);
        scree_wide_nearest face = {signed_like(normal, height),
                                   lanes_abs(height) - halves[axis] - extent_along(b, normal),
                                   b->centre};
        *nearest = nearest_select(lanes_greater(face.distance, nearest->distance), &face, nearest);
    }
    nearest->point = support_of(b, wide3_negate(nearest->normal));
    scree_wide3 room = wide3_sub(half_extents, wide3_abs(nearest->point));
    room = wide3_add_scaled(room, wide3_abs(nearest->normal), lanes_splat(SCREE_HUGE));
    scree_lanes depth = lanes_max(-nearest->distance, lanes_zero());
    return lanes_greater(nearest->distance, limits->reach) |
           lanes_at_most(depth, lanes_min(room.x, lanes_min(room.y, room.z)));
}
