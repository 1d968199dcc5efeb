#include "geometry/triangle.h"

#include "geometry/outline.h"

SCREE_INLINE scree_vec3 edge_of(const scree_triangle *t, uint32_t k)
{
    return vec3_sub(t->corners[next_corner(k)], t->corners[k]);
}

/* It is judged at the edge which faces the normal most: the surface beyond must not rise along it.
 */
bool SCREE_WIDE(scree_triangle_may_push)(const scree_triangle *t, scree_vec3 normal)
{
    float second = vec3_dot(edge_of(t, 0), normal);
    float third = -vec3_dot(edge_of(t, 2), normal);
    uint32_t top = third > float_max(second, 0) ? 2 : second > 0;
    uint32_t before = next_corner(next_corner(top));
    scree_vec3 leaving = vec3_unit_or(edge_of(t, top), vec3_splat(0));
    scree_vec3 arriving = vec3_unit_or(edge_of(t, before), vec3_splat(0));
    scree_vec3 sideways = vec3_cross(t->normal, normal); /* dotted with an edge: outward of it */
    bool first = vec3_dot(leaving, sideways) >= vec3_dot(arriving, sideways);
    scree_vec3 along = first ? leaving : arriving;
    if (t->straight >> top & 1 && fabsf(vec3_dot(along, normal)) > SCREE_WEDGE_TOLERANCE) {
        return false;
    }
    float bend = (float)t->bends[first ? top : before] * (1.0F / SCREE_BEND_RIGHT);
    float ahead = 1 - fabsf(bend);
    float rise = copysignf(1 - fabsf(ahead), bend);
    float climb = ahead * vec3_dot(along, sideways) + rise * vec3_dot(t->normal, normal);
    /* Where the surface is flat or hollow, the tolerance must open no wedge. */
    bool ridge = rise * vec3_dot(t->normal, normal) < 0 || ahead < 0;
    return climb <= (ridge ? 0.7F * SCREE_WEDGE_TOLERANCE : 0);
}

/* Whether the point lies over the triangle, at least `margin` inside its edges. */
SCREE_INLINE bool is_over(const scree_triangle *t, scree_vec3 point, float margin)
{
    bool over = true;
    SCREE_UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        scree_vec3 edge = edge_of(t, k);
        float inside = vec3_dot(vec3_cross(t->normal, edge), vec3_sub(point, t->corners[k]));
        over &= inside * fabsf(inside) >= margin * margin * vec3_dot(edge, edge);
    }
    return over;
}

/* From the nearest point of the triangle's edges to `point`. */
SCREE_INLINE scree_vec3 offset_from_rim(const scree_triangle *t, scree_vec3 point)
{
    scree_vec3 offsets[3];
    float squares[3];
    SCREE_UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        scree_vec3 edge = edge_of(t, k);
        scree_vec3 offset = vec3_sub(point, t->corners[k]);
        float share = vec3_dot(offset, edge) / (vec3_dot(edge, edge) + SCREE_TINY);
        offsets[k] = vec3_add_scaled(offset, edge, -float_clamp(share, 0, 1));
        squares[k] = vec3_dot(offsets[k], offsets[k]);
    }
    uint32_t nearest = squares[1] < squares[0];
    return offsets[squares[2] < float_min(squares[0], squares[1]) ? 2 : nearest];
}

void SCREE_WIDE(scree_collide_triangle_sphere)(const scree_triangle *triangle, scree_transform pose,
                                               float radius, float reach, scree_manifold *manifold)
{
    scree_basis basis = basis_of(pose.rotation);
    scree_vec3 centre = basis_unapply(&basis, vec3_negate(pose.position));
    float height = vec3_dot(vec3_sub(centre, triangle->corners[0]), triangle->normal);
    scree_vec3 normal = vec3_scale(triangle->normal, copysignf(1, height));
    float distance = fabsf(height) - radius;
    if (distance <= reach && !is_over(triangle, centre, 0)) {
        scree_vec3 offset = offset_from_rim(triangle, centre);
        float length = vec3_length(offset);
        if (fabsf(height) < SCREE_FACE_COSINE * length) {
            distance = length - radius;
            normal = vec3_scale(offset, 1 / length);
            manifold->inactive_edge =
                distance <= reach && !SCREE_WIDE(scree_triangle_may_push)(triangle, normal);
        }
    }
    manifold->distance = manifold->separations[0] = distance;
    manifold->normal = basis_apply(&basis, normal);
    manifold->points[0] = vec3_scale(manifold->normal, -radius);
    manifold->count = distance <= reach;
}

/* B's lowest point over the triangle's plane, on the side of `normal`. */
SCREE_INLINE scree_gjk_result nearest_to_plane(const scree_triangle *t, const scree_convex *b,
                                               scree_vec3 normal)
{
    scree_corner lowest = convex_support(b, vec3_negate(normal));
    float distance = vec3_dot(vec3_sub(lowest.point, t->corners[0]), normal) - b->radius;
    return (scree_gjk_result){normal, distance, lowest.point, {0, 0}, touch_at(lowest)};
}

/* Whether the line from B's centre to a point at this depth goes through the triangle. */
SCREE_INLINE bool reaches_through(const scree_triangle *t, const scree_convex *b, scree_vec3 normal,
                                  scree_vec3 point, float depth)
{
    scree_vec3 inward = vec3_sub(convex_centre(b), point);
    return is_over(t, vec3_add_scaled(point, inward, depth / vec3_dot(inward, normal)), 0);
}

/* Whether the face is what B is nearest to, or must leave by. A point below the plane must be well
 * inside, and B must reach it through the face, not round the rim. */
SCREE_INLINE bool rests_on_face(const scree_triangle *t, const scree_convex *b,
                                const scree_gjk_result *face, float slop)
{
    float depth = -(face->distance + b->radius);
    if (!is_over(t, face->point, depth > SCREE_RESTING_DEPTH * slop ? depth : 0)) {
        return false;
    }
    return depth <= 0 || reaches_through(t, b, face->normal, face->point, depth);
}

/* The true normal must not push. The points of B over the face do instead, unless they are much
 * deeper than the pieces overlap: then B hangs over the edge, and is not resting on this face. But
 * a thin B that has gone through the face would leave soonest over the edge, however deep it is. */
static void push_by_face(const scree_convex *a, const scree_convex *b, const scree_gjk_result *face,
                         const scree_gjk_result *nearest, scree_manifold_limits limits,
                         scree_manifold *manifold)
{
    SCREE_WIDE(scree_clip_faces)(a, b, face, false, limits, manifold);
    float deepest = SCREE_HUGE;
    scree_vec3 point = face->point;
    for (int k = 0; k < manifold->count; k++) {
        point = manifold->separations[k] < deepest ? manifold->points[k] : point;
        deepest = float_min(manifold->separations[k], deepest);
    }
    if (manifold->count > 0 && (deepest >= 2 * float_min(nearest->distance, 0) - limits.slop ||
                                reaches_through(&a->triangle, b, face->normal, point, -deepest))) {
        manifold->distance = float_min(nearest->distance, deepest);
        return;
    }
    manifold_of_point(nearest, b->radius, manifold);
    manifold->inactive_edge = true;
}

/* The nearest points of a capsule's axis and the triangle's edges, a lane for each edge. Returns
 * false if the axis passes through the triangle or all but touches it. */
SCREE_INLINE bool capsule_near_rim(const scree_triangle *t, const scree_convex *capsule,
                                   scree_gjk_result *nearest)
{
    const scree_vec3 *c = t->corners;
    float half = capsule->core.y;
    float level = vec3_dot(c[0], t->normal); /* the axis meets the plane at y = level / normal.y */
    if (fabsf(level) <= half * fabsf(t->normal.y) &&
        (t->normal.y == 0 || is_over(t, vec3(0, level / t->normal.y, 0), 0))) {
        return false;
    }
    scree_wide3 from = four_lanes(c[0], c[1], c[2], c[0]);
    scree_wide3 edge = wide3_sub(four_lanes(c[1], c[2], c[0], c[1]), from);
    scree_lanes top = lanes_splat(half);
    scree_lanes zero = lanes_zero();
    scree_lanes one = lanes_splat(1);

    /* From where the endless lines are nearest, each point in turn moves nearest to the other. */
    scree_lanes across = edge.x * edge.x + edge.z * edge.z + SCREE_TINY;
    scree_lanes toward = -(from.x * edge.x + from.z * edge.z);
    scree_lanes share = lanes_clamp(toward / across, zero, one);
    scree_lanes y = lanes_clamp(from.y + edge.y * share, -top, top);
    share = lanes_clamp((toward + (y - from.y) * edge.y) / (across + edge.y * edge.y), zero, one);
    scree_wide3 on_edge = wide3_add_scaled(from, edge, share);
    y = lanes_clamp(on_edge.y, -top, top);

    scree_wide3 offsets = {-on_edge.x, y - on_edge.y, -on_edge.z};
    scree_lanes squares =
        lanes_select(mask_first(3), wide3_dot(offsets, offsets), lanes_splat(SCREE_HUGE));
    float least = lanes_smallest(squares);
    uint32_t k = lowest_bit(mask_bits(~lanes_greater(squares, lanes_splat(least))));
    float length = sqrtf(least);
    if (!(length > SCREE_LEAST_CLEARANCE * capsule->radius)) {
        return false;
    }
    *nearest = (scree_gjk_result){.normal = vec3_scale(wide3_lane(&offsets, k), 1 / length),
                                  .distance = length - capsule->radius,
                                  .point = {0, y[k], 0}};
    return true;
}

/* B's lowest point is not safely over the face. */
static void collide_near_rim(const scree_convex *a, const scree_convex *b,
                             const scree_gjk_result *face, scree_manifold_limits limits,
                             scree_manifold_hint *hint, scree_manifold *manifold)
{
    const scree_triangle *t = &a->triangle;
    scree_gjk_result nearest = {.normal = manifold->normal};
    if (b->kind != SCREE_PIECE_CAPSULE || !capsule_near_rim(t, b, &nearest)) {
        if (hint->count == 0 && vec3_is_zero(nearest.normal)) {
            scree_vec3 centre = convex_centre(b);
            nearest.normal = is_over(t, centre, 0) ? face->normal : offset_from_rim(t, centre);
        }
        SCREE_WIDE(scree_gjk)(a, b, limits, hint, &nearest);
    }
    manifold->distance = nearest.distance;
    manifold->normal = nearest.normal;
    if (nearest.distance > limits.reach) {
        return;
    }
    if (vec3_dot(nearest.normal, face->normal) >= SCREE_FACE_COSINE) {
        nearest.normal = face->normal;
    } else if (!SCREE_WIDE(scree_triangle_may_push)(t, nearest.normal)) {
        push_by_face(a, b, face, &nearest, limits, manifold);
        return;
    }
    SCREE_WIDE(scree_clip_faces)(a, b, &nearest, true, limits, manifold);
}

void SCREE_WIDE(scree_collide_triangle)(const scree_convex *a, const scree_convex *b,
                                        scree_manifold_limits limits, scree_manifold_hint *hint,
                                        scree_manifold *manifold)
{
    const scree_triangle *t = &a->triangle;
    float height = vec3_dot(vec3_sub(convex_centre(b), t->corners[0]), t->normal);
    scree_gjk_result face = nearest_to_plane(t, b, vec3_scale(t->normal, copysignf(1, height)));
    if (face.distance > limits.reach) {
        manifold->distance = face.distance;
        manifold->normal = face.normal;
        return;
    }
    if (rests_on_face(t, b, &face, limits.slop)) {
        manifold->distance = face.distance;
        SCREE_WIDE(scree_clip_faces)(a, b, &face, true, limits, manifold);
    } else {
        collide_near_rim(a, b, &face, limits, hint, manifold);
    }
}
