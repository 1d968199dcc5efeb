/* Puts a pair of pieces in order and in one frame, picks its routine, and carries the answer back.
 */
#include "geometry/collide.h"

#include "geometry/triangle.h"

/* A box is cut down to this many of the other piece's outer radii around that piece. */
#define CROP_RADII 4.0F

/* The work is done in the second piece's own frame. */
typedef struct pair {
    const scree_piece *first, *second;
    scree_transform first_pose; /* in the working frame */
    scree_transform frame;      /* in B's form frame */
    bool swapped;               /* the first piece is B */
    bool moved;                 /* false: `frame` is the identity */
} pair;

/* Surfaces come first, as their routines expect. A box comes second, the larger of two, since it
 * may be the ground and can be cropped in its own frame. */
SCREE_INLINE bool must_swap(const scree_piece *a, const scree_piece *b)
{
    if (a->kind >= SCREE_PIECE_TRIANGLE || b->kind >= SCREE_PIECE_TRIANGLE) {
        return b->kind > a->kind;
    }
    return a->kind == SCREE_PIECE_BOX &&
           (b->kind != SCREE_PIECE_BOX || vec3_largest(a->core) > vec3_largest(b->core));
}

SCREE_INLINE pair pair_of(const scree_piece *a, const scree_piece *b, scree_transform a_in_b)
{
    scree_transform pose_a = a->placed ? transform_mul(a_in_b, a->transform) : a_in_b;
    pair p = {a, b, pose_a, b->transform, false, b->placed};
    if (must_swap(a, b)) {
        p = (pair){b, a, b->transform, pose_a, true, true};
    }
    if (p.moved) {
        p.first_pose =
            (scree_transform){transform_unapply(p.frame, p.first_pose.position),
                              quat_mul(quat_conjugate(p.frame.rotation), p.first_pose.rotation)};
    }
    return p;
}

/* Keeps the part of a large box that the other piece can be nearest to: corners kilometres away
 * would round the contact off. The cut sides are too far off to be a way out of an overlap. */
SCREE_INLINE void crop_box(scree_convex *box, const scree_convex *other)
{
    float radius = other->kind == SCREE_PIECE_HULL ? other->hull->outer_radius * other->scale
                                                   : vec3_length(other->core) + other->radius;
    if (vec3_largest(box->core) <= CROP_RADII * radius) {
        return;
    }
    scree_vec3 centre = convex_centre(other);
    float inside = float_max(vec3_smallest(vec3_sub(box->core, vec3_abs(centre))), 0);
    scree_vec3 lower = vec3_negate(box->core);
    scree_box window = box_around(vec3_max(vec3_min(centre, box->core), lower),
                                  vec3_splat(CROP_RADII * radius + 2 * inside));
    window = (scree_box){vec3_max(window.lower, lower), vec3_min(window.upper, box->core)};
    box->position = box_centre(window);
    box->core = box_half_extents(window);
    box->thickness = vec3_smallest(box->core);
}

SCREE_INLINE void make_convexes(const pair *p, scree_convex *a, scree_convex *b)
{
    convex_at(a, p->first, p->first_pose);
    convex_at_origin(b, p->second);
    if (b->kind == SCREE_PIECE_BOX && a->kind < SCREE_PIECE_TRIANGLE) {
        crop_box(b, a);
    }
}

static scree_gjk_result nearest_to_half_space(const scree_convex *plane, const scree_convex *b)
{
    scree_vec3 normal = plane->basis.y;
    if (b->kind == SCREE_PIECE_PLANE) {
        /* Two half-spaces overlap without end, unless they face each other squarely. */
        bool facing = normal.y < 0 && fabsf(normal.x) + fabsf(normal.z) < 1e-6F;
        return (scree_gjk_result){.normal = normal,
                                  .distance = facing ? plane->position.y : -SCREE_MAX_SIZE};
    }
    scree_corner lowest = convex_support(b, vec3_negate(normal));
    float distance = vec3_dot(vec3_sub(lowest.point, plane->position), normal) - b->radius;
    return (scree_gjk_result){normal, distance, lowest.point, {0, 0}, touch_at(lowest)};
}

SCREE_INLINE scree_gjk_result nearest_of(const scree_convex *a, const scree_convex *b,
                                         scree_vec3 guess, scree_manifold_limits limits,
                                         scree_manifold_hint *hint)
{
    if (a->kind == SCREE_PIECE_PLANE) {
        return nearest_to_half_space(a, b);
    }
    scree_gjk_result nearest = {.normal = guess};
    SCREE_WIDE(scree_gjk)(a, b, limits, hint, &nearest);
    return nearest;
}

/* In the working frame, from the first piece to the second. */
SCREE_INLINE void collide_pair(const pair *p, scree_manifold_limits limits,
                               scree_manifold_hint *hint, scree_manifold *manifold)
{
    if (p->first->kind == SCREE_PIECE_TRIANGLE && p->second->kind == SCREE_PIECE_SPHERE) {
        SCREE_WIDE(scree_collide_triangle_sphere)
        (&p->first->triangle, p->first_pose, p->second->radius, limits.reach, manifold);
        return;
    }
    scree_convex a;
    scree_convex b;
    make_convexes(p, &a, &b);
    if (a.kind == SCREE_PIECE_TRIANGLE) {
        SCREE_WIDE(scree_collide_triangle)(&a, &b, limits, hint, manifold);
        return;
    }
    scree_gjk_result nearest = nearest_of(&a, &b, manifold->normal, limits, hint);
    manifold->distance = nearest.distance;
    manifold->normal = nearest.normal;
    if (nearest.distance > limits.reach) {
        return;
    }
    if (a.kind == SCREE_PIECE_SPHERE || b.kind == SCREE_PIECE_SPHERE ||
        b.kind == SCREE_PIECE_PLANE) {
        manifold_of_point(&nearest, b.radius, manifold);
    } else {
        SCREE_WIDE(scree_clip_faces)(&a, &b, &nearest, true, limits, manifold);
    }
}

/* From the working frame and order to the caller's. */
static void carry_back(const pair *p, scree_manifold *manifold)
{
    scree_basis basis = basis_of(p->frame.rotation);
    for (int k = 0; k < manifold->count; k++) {
        scree_vec3 point = manifold->points[k];
        if (p->swapped) {
            point = vec3_add_scaled(point, manifold->normal, -manifold->separations[k]);
        }
        manifold->points[k] = vec3_add(basis_apply(&basis, point), p->frame.position);
    }
    manifold->normal = vec3_scale(basis_apply(&basis, manifold->normal), p->swapped ? -1 : 1);
}

/* From the caller's frame and order to the working ones. */
SCREE_INLINE scree_vec3 carry_normal(const pair *p, scree_vec3 normal)
{
    return p->moved ? vec3_scale(quat_unrotate(p->frame.rotation, normal), p->swapped ? -1 : 1)
                    : normal;
}

/* The same for a load, which `spare` may get. */
SCREE_INLINE const scree_manifold_load *carry_load(const pair *p, const scree_manifold_load *load,
                                                   scree_manifold_load *spare)
{
    if (!p->moved || !load) {
        return load;
    }
    *spare = *load;
    for (int k = 0; k < load->count; k++) {
        spare->points[k] = transform_unapply(p->frame, load->points[k]);
    }
    return spare;
}

void SCREE_WIDE(scree_collide_pieces)(const scree_piece *a, const scree_piece *b,
                                      scree_transform a_in_b, scree_manifold_limits limits,
                                      scree_manifold_hint *hint, scree_manifold *manifold)
{
    pair p = pair_of(a, b, a_in_b);
    manifold->count = 0;
    manifold->inactive_edge = false;
    manifold->normal = carry_normal(&p, manifold->normal);
    scree_manifold_load load;
    limits.load = carry_load(&p, limits.load, &load);
    collide_pair(&p, limits, hint, manifold);
    if (p.moved) {
        carry_back(&p, manifold);
    }
}

void SCREE_WIDE(scree_clip_pieces)(const scree_piece *a, const scree_piece *b,
                                   scree_transform a_in_b, scree_manifold_limits limits,
                                   const scree_gap *gap, scree_manifold *manifold)
{
    pair p = pair_of(a, b, a_in_b);
    scree_convex first;
    scree_convex second;
    make_convexes(&p, &first, &second);
    scree_gjk_result nearest = {.normal = carry_normal(&p, gap->normal), .distance = gap->distance};
    nearest.point = vec3_add_scaled(gap->point, gap->normal, p.swapped ? -gap->distance : 0);
    nearest.point = p.moved ? transform_unapply(p.frame, nearest.point) : nearest.point;
    scree_manifold_load load;
    limits.load = carry_load(&p, limits.load, &load);
    manifold->distance = gap->distance;
    manifold->inactive_edge = false;
    SCREE_WIDE(scree_clip_faces)(&first, &second, &nearest, true, limits, manifold);
    if (p.moved) {
        carry_back(&p, manifold);
    }
}

scree_gap SCREE_WIDE(scree_piece_gap)(const scree_piece *a, const scree_piece *b,
                                      scree_transform a_in_b, float reach,
                                      scree_manifold_hint *hint)
{
    pair p = pair_of(a, b, a_in_b);
    scree_convex first;
    scree_convex second;
    make_convexes(&p, &first, &second);
    scree_gjk_result nearest =
        nearest_of(&first, &second, vec3_splat(0), (scree_manifold_limits){.reach = reach}, hint);
    scree_manifold manifold;
    manifold_of_point(&nearest, second.radius, &manifold);
    if (p.moved) {
        carry_back(&p, &manifold);
    }
    return (scree_gap){nearest.distance, manifold.normal, manifold.points[0]};
}
