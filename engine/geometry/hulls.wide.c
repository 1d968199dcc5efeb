#include "geometry/hulls.h"

#include "geometry/clip.h"

/* A hinted triangle is too thin for floats if its height is below about this share of its length.
 */
#define LEAST_PLUMPNESS 0.02F

static const float nothing[4] = {0};

/* The face that each lane's hull turns to the other. */
typedef struct faces {
    const void *planes[SCREE_LANES], *x[SCREE_LANES], *y[SCREE_LANES], *z[SCREE_LANES];
    uint32_t most_corners;
} faces;

typedef struct body_pair {
    scree_convex a, b;
} body_pair;

/* ---- Hints ---- */

/* Last time's face of the difference A - B. Lanes that have none hold one point three times. */
typedef struct hinted_face {
    scree_wide3 on_b[3], corners[3];
} hinted_face;

SCREE_INLINE void read_hints(hinted_face *face, const scree_hull_pairs *pairs)
{
    const void *on_a[3][SCREE_LANES];
    const void *on_b[3][SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        on_a[0][lane] = on_a[1][lane] = on_a[2][lane] = nothing;
        on_b[0][lane] = on_b[1][lane] = on_b[2][lane] = nothing;
        if (pairs->bits >> lane & 1) {
            const scree_manifold_hint *hint = pairs->hints[lane];
            const scree_hull *a = pairs->a.hulls[lane];
            const scree_hull *b = pairs->b.hulls[lane];
            uint32_t used = -(uint32_t)(hint->count == 3);
            SCREE_UNROLL
            for (int k = 0; k < 3; k++) {
                on_a[k][lane] = &a->vertices[index_min(hint->a[k] & used, a->vertex_count - 1)];
                on_b[k][lane] = &b->vertices[index_min(hint->b[k] & used, b->vertex_count - 1)];
            }
        }
    }
    for (int k = 0; k < 3; k++) {
        scree_wide3 local = wide3_scale(wide3_of(wide4_read(on_a[k], 0)), pairs->a.scale);
        face->on_b[k] = wide3_scale(wide3_of(wide4_read(on_b[k], 0)), pairs->b.scale);
        face->corners[k] =
            wide3_sub(wide3_add(axes_apply(&pairs->axes, local), pairs->position), face->on_b[k]);
    }
}

/* How far each hull reaches along its own direction, and its inner radius. */
SCREE_INLINE scree_lanes reach_along(const scree_wide_hull *wide, scree_wide3 directions,
                                     uint32_t bits, scree_lanes *thickness)
{
    float reaches[SCREE_LANES] = {0};
    float radii[SCREE_LANES] = {0};
    for (; bits != 0; bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        const scree_hull *hull = wide->hulls[lane];
        scree_wide3 along = wide3_splat(wide3_lane(&directions, lane));
        scree_lanes heights = wide3_dot(hull->groups[0], along);
        for (uint32_t group = 1; group < hull->group_count; group++) {
            heights = lanes_max(wide3_dot(hull->groups[group], along), heights);
        }
        reaches[lane] = lanes_largest(heights);
        radii[lane] = hull->inner_radius;
    }
    *thickness = lanes_load(radii) * wide->scale;
    return lanes_load(reaches) * wide->scale;
}

/* As origin_is_over_face in nearest.wide.c. It also sets the nearest point. */
SCREE_INLINE scree_mask origin_is_over_face(const hinted_face *face, scree_wide3 area,
                                            scree_lanes slop, scree_wide_nearest *nearest)
{
    scree_lanes square = wide3_dot(area, area);
    scree_mask deep = lanes_less(nearest->distance, -(float)SCREE_HARMLESS_DEPTH * slop);
    scree_lanes margin = lanes_keep(deep, -1.42F * nearest->distance);
    scree_mask over = lanes_greater(square, lanes_splat(SCREE_TINY));
    scree_lanes length = lanes_sqrt(square);
    nearest->point = wide3_zero();
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 side = wide3_sub(face->corners[next_corner(k)], face->corners[k]);
        scree_lanes side_square = wide3_dot(side, side);
        scree_lanes weight = wide3_dot(wide3_cross(face->corners[k], side), nearest->normal);
        over &= lanes_at_most(margin * lanes_sqrt(side_square), weight) &
                lanes_at_most(LEAST_PLUMPNESS * side_square, length);
        scree_wide3 opposite = wide3_sub(face->on_b[next_corner(next_corner(k))], face->on_b[0]);
        nearest->point = wide3_add_scaled(nearest->point, opposite, weight);
    }
    nearest->point = wide3_add_scaled(face->on_b[0], nearest->point, 1 / (length + SCREE_TINY));
    return over;
}

/* Step 1 of nearest.wide.c. Returns the lanes that last time's face or normal settles. */
static scree_mask try_hints(const scree_hull_pairs *pairs, const scree_wide_limits *limits,
                            scree_wide3 guess, scree_wide_nearest *nearest)
{
    hinted_face face;
    read_hints(&face, pairs);
    scree_wide3 area = wide3_cross(wide3_sub(face.corners[1], face.corners[0]),
                                   wide3_sub(face.corners[2], face.corners[0]));
    guess = wide3_unit_or(guess, wide3_length(guess), wide3_splat(vec3(0, 1, 0)));
    scree_wide3 normal = wide3_unit_or(area, wide3_length(area), guess);
    scree_lanes thickness_a;
    scree_lanes thickness_b;
    scree_lanes reach_a =
        reach_along(&pairs->a, axes_unapply(&pairs->axes, normal), pairs->bits, &thickness_a);
    scree_lanes reach_b = reach_along(&pairs->b, wide3_negate(normal), pairs->bits, &thickness_b);
    nearest->normal = normal;
    nearest->distance = -(reach_a + wide3_dot(pairs->position, normal) + reach_b);
    scree_lanes rise = -wide3_dot(face.corners[0], normal) - nearest->distance;
    scree_mask holds =
        origin_is_over_face(&face, area, limits->slop, nearest) &
        lanes_at_most(rise, (float)SCREE_FACE_TOLERANCE * limits->slop) &
        lanes_at_most(-nearest->distance, (float)SCREE_SHALLOW_SHARE * (thickness_a + thickness_b));
    return holds | lanes_greater(nearest->distance, limits->reach);
}

/* Two of a hint's vertices on one hull, which differ if any do. */
SCREE_INLINE scree_touch touch_of(const uint8_t vertices[3], uint32_t count, const scree_hull *hull)
{
    uint8_t second = vertices[count > 1];
    uint8_t last = count > 2 ? vertices[2] : second;
    uint32_t most = hull->vertex_count - 1;
    return (scree_touch){(uint8_t)index_min(vertices[0], most),
                         (uint8_t)index_min(last == vertices[0] ? second : last, most)};
}

/* ---- One lane ---- */

SCREE_INLINE void read_hull(scree_convex *c, const scree_wide_hull *wide, uint32_t lane)
{
    c->kind = SCREE_PIECE_HULL;
    c->radius = 0;
    c->hull = wide->hulls[lane];
    c->scale = wide->scale[lane];
    c->thickness = c->hull->inner_radius * c->scale;
}

SCREE_INLINE void read_body_pair(body_pair *own, const scree_hull_pairs *pairs, uint32_t lane)
{
    read_hull(&own->a, &pairs->a, lane);
    own->a.turned = true;
    own->a.position = wide3_lane(&pairs->position, lane);
    own->a.basis = (scree_basis){wide3_lane(&pairs->axes.x, lane), wide3_lane(&pairs->axes.y, lane),
                                 wide3_lane(&pairs->axes.z, lane)};
    read_hull(&own->b, &pairs->b, lane);
    own->b.turned = false;
    own->b.position = vec3_splat(0);
}

/* Lanes that are not in `bits` repeat one that is. */
static scree_wide_nearest search_alone(const scree_hull_pairs *pairs,
                                       const scree_wide_limits *limits, scree_wide3 guess,
                                       uint32_t bits)
{
    body_pair body_pairs[SCREE_LANES];
    scree_gjk_result found[SCREE_LANES];
    for (uint32_t left = bits; left != 0; left &= left - 1) {
        uint32_t lane = lowest_bit(left);
        read_body_pair(&body_pairs[lane], pairs, lane);
        found[lane] = (scree_gjk_result){.normal = wide3_lane(&guess, lane)};
    }
    const void *answers[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        answers[lane] = &found[lowest_bit(bits)];
    }
    for (; bits != 0; bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        scree_manifold_limits own = {limits->slop[lane], limits->reach[lane], NULL};
        SCREE_WIDE(scree_gjk)
        (&body_pairs[lane].a, &body_pairs[lane].b, own, pairs->hints[lane], &found[lane]);
        answers[lane] = &found[lane];
    }
    scree_wide4 head = wide4_read(answers, offsetof(scree_gjk_result, normal));
    return (scree_wide_nearest){wide3_of(head), head.w,
                                wide3_of(wide4_read(answers, offsetof(scree_gjk_result, point)))};
}

static void clip_alone(const scree_hull_pairs *pairs, const scree_wide_limits *limits,
                       const scree_wide_nearest *found, uint32_t lane, scree_wide_manifold *wide)
{
    body_pair own;
    read_body_pair(&own, pairs, lane);
    const scree_manifold_hint *hint = pairs->hints[lane];
    scree_gjk_result nearest = {wide3_lane(&found->normal, lane), found->distance[lane],
                                wide3_lane(&found->point, lane),
                                touch_of(hint->a, hint->count, pairs->a.hulls[lane]),
                                touch_of(hint->b, hint->count, pairs->b.hulls[lane])};
    scree_manifold manifold;
    SCREE_WIDE(scree_clip_faces)
    (&own.a, &own.b, &nearest, true,
     (scree_manifold_limits){limits->slop[lane], limits->reach[lane], NULL}, &manifold);
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        wide3_set_lane(&wide->arms[k], lane, manifold.points[k]);
        wide->separations[k][lane] = k < manifold.count ? manifold.separations[k] : SCREE_UNUSED;
    }
}

/* ---- Faces ---- */

SCREE_INLINE void clear_faces(faces *all)
{
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        all->planes[lane] = all->x[lane] = all->y[lane] = all->z[lane] = nothing;
    }
    all->most_corners = 3;
}

/* Returns whether it is small enough to be a facet. */
SCREE_INLINE bool find_face(faces *all, uint32_t lane, const scree_hull *hull, scree_vec3 toward,
                            scree_touch touch)
{
    const scree_hull_face *face = hull_facing(hull, toward, touch.first, touch.second);
    const float *x = &hull->outlines[face->first];
    all->planes[lane] = face;
    all->x[lane] = x;
    all->y[lane] = x + face->count + 1;
    all->z[lane] = x + 2 * (face->count + 1);
    all->most_corners = index_max(all->most_corners, face->count);
    return face->count <= SCREE_FACET_CORNERS;
}

SCREE_INLINE void read_facet(scree_wide_facet *facet, const faces *all, scree_lanes scale)
{
    scree_wide4 x = wide4_read(all->x, 0);
    scree_wide4 y = wide4_read(all->y, 0);
    scree_wide4 z = wide4_read(all->z, 0);
    facet->corners[0] = wide3_scale((scree_wide3){x.x, y.x, z.x}, scale);
    facet->corners[1] = wide3_scale((scree_wide3){x.y, y.y, z.y}, scale);
    facet->corners[2] = wide3_scale((scree_wide3){x.z, y.z, z.z}, scale);
    facet->corners[3] = wide3_scale((scree_wide3){x.w, y.w, z.w}, scale);
    facet->normal = wide3_of(wide4_read(all->planes, offsetof(scree_hull_face, normal)));
    facet->count = (int)index_min(all->most_corners, SCREE_FACET_CORNERS);
}

/* Returns the lanes that are left for the scalar routine. */
static uint32_t clip_together(const scree_hull_pairs *pairs, uint32_t near,
                              const scree_wide_nearest *nearest, const scree_wide_limits *limits,
                              scree_wide_manifold *manifold)
{
    faces of_a;
    faces of_b;
    clear_faces(&of_a);
    clear_faces(&of_b);
    scree_wide3 toward_a = axes_unapply(&pairs->axes, nearest->normal);
    uint32_t small = 0;
    for (uint32_t bits = near; bits != 0; bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        const scree_manifold_hint *hint = pairs->hints[lane];
        bool a = find_face(&of_a, lane, pairs->a.hulls[lane], wide3_lane(&toward_a, lane),
                           touch_of(hint->a, hint->count, pairs->a.hulls[lane]));
        bool b = find_face(&of_b, lane, pairs->b.hulls[lane],
                           vec3_negate(wide3_lane(&nearest->normal, lane)),
                           touch_of(hint->b, hint->count, pairs->b.hulls[lane]));
        small |= (uint32_t)(a & b) << lane;
    }
    scree_wide_facet a;
    scree_wide_facet b;
    read_facet(&a, &of_a, pairs->a.scale);
    read_facet(&b, &of_b, pairs->b.scale);
    for (int k = 0; k < a.count; k++) {
        a.corners[k] = wide3_add(axes_apply(&pairs->axes, a.corners[k]), pairs->position);
    }
    a.normal = axes_apply(&pairs->axes, a.normal);
    scree_mask settled =
        SCREE_WIDE(scree_clip_facets)(&a, &b, nearest, mask_from_bits(near), limits, manifold);
    return near & ~(small & mask_bits(settled));
}

void SCREE_WIDE(scree_collide_hulls)(const scree_hull_pairs *pairs, const scree_wide_limits *limits,
                                     scree_wide_manifold *manifold)
{
    scree_wide_nearest nearest;
    scree_mask settled = try_hints(pairs, limits, manifold->normal, &nearest);
    uint32_t unsettled = pairs->bits & ~mask_bits(settled);
    if (unsettled != 0) {
        scree_wide_nearest found = search_alone(pairs, limits, manifold->normal, unsettled);
        nearest = nearest_select(settled, &nearest, &found);
    }
    manifold->distance = nearest.distance;
    manifold->inactive_edge = ints_splat(0);
    uint32_t near = pairs->bits & mask_bits(lanes_at_most(nearest.distance, limits->reach));
    for (uint32_t left = clip_together(pairs, near, &nearest, limits, manifold); left != 0;
         left &= left - 1) {
        clip_alone(pairs, limits, &nearest, lowest_bit(left), manifold);
    }
}
