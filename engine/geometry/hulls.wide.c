#include "geometry/hulls.h"

#include "geometry/clip.h"

/* The face that each lane's hull turns to the other. */
typedef struct faces {
    const void *planes[SCREE_LANES], *x[SCREE_LANES], *y[SCREE_LANES], *z[SCREE_LANES];
    uint32_t most_corners;
} faces;

typedef struct couple {
    scree_convex a, b;
    scree_nearest nearest;
} couple;

SCREE_INLINE void read_hull(scree_convex *c, const scree_wide_hull *wide, uint32_t lane)
{
    c->kind = SCREE_PIECE_HULL;
    c->radius = 0;
    c->hull = wide->hulls[lane];
    c->scale = wide->scale[lane];
    c->thickness = c->hull->inner_radius * c->scale;
}

SCREE_INLINE void read_couple(couple *own, const scree_hull_pairs *pairs, uint32_t lane)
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

SCREE_INLINE void clear_faces(faces *all)
{
    static const float nothing[4] = {0};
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
static uint32_t clip_together(const scree_hull_pairs *pairs, const couple *couples, uint32_t near,
                              const scree_wide_nearest *nearest, const scree_wide_limits *limits,
                              scree_wide_patch *patch)
{
    faces of_a;
    faces of_b;
    clear_faces(&of_a);
    clear_faces(&of_b);
    scree_wide3 toward_a = axes_unapply(&pairs->axes, nearest->normal);
    uint32_t small = 0;
    for (uint32_t bits = near; bits != 0; bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        const couple *own = &couples[lane];
        bool a =
            find_face(&of_a, lane, own->a.hull, wide3_lane(&toward_a, lane), own->nearest.touch_a);
        bool b = find_face(&of_b, lane, own->b.hull, vec3_negate(own->nearest.normal),
                           own->nearest.touch_b);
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
        SCREE_WIDE(scree_clip_facets)(&a, &b, nearest, mask_from_bits(near), limits, patch);
    return near & ~(small & mask_bits(settled));
}

static void clip_alone(const couple *own, scree_patch_limits limits, uint32_t lane,
                       scree_wide_patch *wide)
{
    scree_patch patch;
    SCREE_WIDE(scree_clip_faces)(&own->a, &own->b, &own->nearest, true, limits, &patch);
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        wide3_set_lane(&wide->arms[k], lane, patch.points[k]);
        wide->separations[k][lane] = k < patch.count ? patch.separations[k] : SCREE_UNUSED;
    }
}

void SCREE_WIDE(scree_collide_hulls)(const scree_hull_pairs *pairs, const scree_wide_limits *limits,
                                     scree_wide_patch *patch)
{
    couple couples[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        couples[lane].nearest = (scree_nearest){
            wide3_lane(&patch->normal, lane), SCREE_UNUSED, {0, 0, 0}, {0, 0}, {0, 0}};
    }
    for (uint32_t bits = pairs->bits; bits != 0; bits &= bits - 1) {
        read_couple(&couples[lowest_bit(bits)], pairs, lowest_bit(bits));
    }
    const void *answers[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        couple *own = &couples[lane];
        answers[lane] = &own->nearest;
        if (pairs->bits >> lane & 1) {
            scree_patch_limits own_limits = {limits->slop[lane], limits->reach[lane]};
            SCREE_WIDE(scree_find_nearest)
            (&own->a, &own->b, own_limits, pairs->hints[lane], &own->nearest);
        }
    }
    scree_wide4 head = wide4_read(answers, offsetof(scree_nearest, normal));
    scree_wide_nearest nearest = {wide3_of(head), head.w,
                                  wide3_of(wide4_read(answers, offsetof(scree_nearest, point)))};
    patch->distance = nearest.distance;
    patch->ghost = ints_splat(0);
    uint32_t near = pairs->bits & mask_bits(lanes_at_most(nearest.distance, limits->reach));
    for (uint32_t left = clip_together(pairs, couples, near, &nearest, limits, patch); left != 0;
         left &= left - 1) {
        uint32_t lane = lowest_bit(left);
        clip_alone(&couples[lane], (scree_patch_limits){limits->slop[lane], limits->reach[lane]},
                   lane, patch);
    }
}
