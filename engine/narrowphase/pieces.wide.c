/* Hulls, cylinders, triangles and compound parts. The common pairs among them have 8-wide kernels,
 * and the rest go through the scalar one, lane by lane. */
#include "bodies/state.h"
#include "geometry/hulls.h"
#include "geometry/wide_triangle.h"
#include "narrowphase/pair_frame.h"

/* Relative to the body's position, of which the form's origin is `centre` short. */
typedef struct placed_piece {
    scree_piece piece;
    scree_vec3 centre;
} placed_piece;

SCREE_INLINE void read_piece(const scree_bodies *bodies, uint32_t row, uint32_t piece,
                             scree_vec3 core, float rounding, placed_piece *placed)
{
    static const scree_piece_kind of_form[] = {SCREE_PIECE_SPHERE, SCREE_PIECE_CAPSULE,
                                               SCREE_PIECE_BOX, SCREE_PIECE_BOX,
                                               SCREE_PIECE_CYLINDER};
    scree_form_kind kind = flags_kind(bodies->rows.tag[row].flags);
    if (kind <= SCREE_FORM_CYLINDER) {
        scree_piece_set_core(&placed->piece, of_form[kind], core, rounding);
        placed->centre = vec3_splat(0);
        return;
    }
    float scale = bodies_slot_of(bodies, row)->scale;
    scree_form_read_piece(bodies_form(bodies, row), scale, piece, &placed->piece);
    placed->centre = body_centre(bodies, row);
}

/* Only a rim has points enough to need this. */
static scree_manifold_load load_of(const scree_cached_manifold *old, float press, scree_vec3 centre)
{
    scree_manifold_load load = {.press = press};
    const float *forces = old->forces;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        int rank = 0;
        for (int j = 0; j < SCREE_MAX_POINTS; j++) {
            rank += j < k ? forces[j] >= forces[k] : forces[j] > forces[k];
        }
        if (forces[k] > 0) {
            load.points[rank] = vec3_add(old->points[k].arm, centre);
            load.count++;
        }
    }
    return load;
}

/* The manifold comes back in B's axes, with its points measured from B's position. `gap` is NULL
 * unless it is known. */
static void collide_lane(const scree_pair_frame *pair, const scree_wide_transform *a_in_b,
                         const scree_bodies *bodies, uint32_t lane, scree_pieces *pieces,
                         const scree_gap *gap, scree_wide_manifold *wide)
{
    const scree_wide_shapes *shapes = &pair->shapes;
    placed_piece a;
    read_piece(bodies, pair->a[lane], pieces->a, wide3_lane(&shapes->core_a, lane),
               shapes->rounding_a[lane], &a);
    placed_piece b;
    read_piece(bodies, pair->b[lane], pieces->b, wide3_lane(&shapes->core_b, lane),
               shapes->rounding_b[lane], &b);
    scree_transform pose = {b.centre, wide_quat_lane(&a_in_b->rotation, lane)};
    if (a.piece.kind == SCREE_PIECE_TRIANGLE) {
        /* A mesh's origin may be far away: subtracting before turning keeps the digits. */
        scree_vec3 origin = wide3_lane(&shapes->b_in_a.position, lane);
        for (int k = 0; k < 3; k++) {
            a.piece.triangle.corners[k] = vec3_sub(a.piece.triangle.corners[k], origin);
        }
    } else {
        pose.position = vec3_add(pose.position, wide3_lane(&a_in_b->position, lane));
        pose.position = transform_apply(pose, vec3_negate(a.centre));
    }

    scree_manifold manifold;
    manifold.normal = wide3_lane(&wide->normal, lane);
    scree_manifold_limits limits = {shapes->slop[lane], shapes->reach[lane], NULL};
    scree_manifold_load load;
    if (pair->press[lane] > 0 &&
        (a.piece.kind == SCREE_PIECE_CYLINDER || b.piece.kind == SCREE_PIECE_CYLINDER)) {
        load = load_of(pair->old[lane], pair->press[lane], b.centre);
        limits.load = &load;
    }
    if (gap) {
        SCREE_WIDE(scree_clip_pieces)(&a.piece, &b.piece, pose, limits, gap, &manifold);
    } else {
        SCREE_WIDE(scree_collide_pieces)
        (&a.piece, &b.piece, pose, limits, &pieces->hint, &manifold);
    }
    wide->distance[lane] = manifold.distance;
    wide3_set_lane(&wide->normal, lane, manifold.normal);
    if (manifold.distance <= limits.reach && manifold.count > 0) {
        for (int k = 0; k < manifold.count; k++) {
            wide3_set_lane(&wide->arms[k], lane, vec3_sub(manifold.points[k], b.centre));
            wide->separations[k][lane] = manifold.separations[k];
        }
        wide->inactive_edge[lane] = manifold.inactive_edge ? -1 : 0;
        wide->most_points = manifold.count > wide->most_points ? manifold.count : wide->most_points;
    }
}

/* Takes a kernel's answers for the `settled` lanes. Returns their bits. */
SCREE_INLINE uint32_t adopt(scree_wide_manifold *manifold, const scree_wide_manifold *found,
                            scree_mask settled, scree_lanes reach)
{
    scree_mask near = settled & lanes_at_most(found->distance, reach);
    manifold->distance = lanes_select(settled, found->distance, manifold->distance);
    manifold->normal = wide3_select(settled, found->normal, manifold->normal);
    manifold->inactive_edge = ints_select(near, found->inactive_edge, manifold->inactive_edge);
    for (int k = 0; k < found->most_points; k++) {
        manifold->arms[k] = wide3_select(near, found->arms[k], manifold->arms[k]);
        manifold->separations[k] =
            lanes_select(near, found->separations[k], manifold->separations[k]);
    }
    manifold->most_points =
        found->most_points > manifold->most_points ? found->most_points : manifold->most_points;
    return mask_bits(settled);
}

/* In B's frame. Lanes that are not in `bits` repeat one that is. */
SCREE_INLINE scree_wide_triangle read_triangles(const scree_pair_frame *pair,
                                                const scree_wide_axes *axes,
                                                const scree_bodies *bodies,
                                                scree_pieces *const *pieces, uint32_t bits)
{
    const void *triangles[SCREE_LANES];
    float scales[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        uint32_t own = bits >> lane & 1 ? lane : lowest_bit(bits);
        triangles[lane] = &bodies_form(bodies, pair->a[own])->mesh->triangles[pieces[own]->a];
        scales[lane] = bodies_slot_of(bodies, pair->a[own])->scale;
    }
    scree_wide_triangle t =
        wide_triangle_read(triangles, lanes_load(scales), pair->shapes.b_in_a.position);
    SCREE_UNROLL
    for (int k = 0; k < 3; k++) {
        t.corners[k] = axes_unapply(axes, t.corners[k]);
    }
    t.normal = axes_unapply(axes, t.normal);
    return t;
}

/* Returns the lanes that it has settled. */
static uint32_t collide_triangles(const scree_pair_frame *pair, const scree_wide_axes *axes,
                                  const scree_bodies *bodies, scree_pieces *const *pieces,
                                  scree_ints kind_b, scree_wide_manifold *manifold)
{
    const scree_wide_shapes *shapes = &pair->shapes;
    scree_mask on_mesh = ints_equal(pair->flags_a & SCREE_KIND_BITS, ints_splat(SCREE_FORM_MESH));
    scree_mask rounds = on_mesh & ints_less(kind_b, ints_splat(SCREE_FORM_BOX));
    scree_mask boxes = on_mesh & ints_equal(kind_b, ints_splat(SCREE_FORM_BOX));
    if (!mask_any(rounds | boxes)) {
        return 0;
    }
    scree_wide_triangle triangles =
        read_triangles(pair, axes, bodies, pieces, mask_bits(rounds | boxes));
    scree_wide_limits limits = {shapes->slop, shapes->reach, pair->ahead};
    scree_wide_manifold found;
    uint32_t settled = 0;
    if (mask_any(rounds)) {
        rounds &= SCREE_WIDE(scree_collide_triangle_round)(&triangles, shapes->core_b.y,
                                                           shapes->rounding_b, &limits, &found);
        settled |= adopt(manifold, &found, rounds, limits.reach);
    }
    if (mask_any(boxes)) {
        boxes &=
            SCREE_WIDE(scree_collide_triangle_box)(&triangles, &shapes->core_b, &limits, &found);
        settled |= adopt(manifold, &found, boxes, limits.reach);
    }
    return settled;
}

/* Returns where each body's position is in its form. */
SCREE_INLINE scree_wide3 read_hulls(scree_wide_hull *wide, const scree_bodies *bodies,
                                    const uint32_t *rows)
{
    const void *centroids[SCREE_LANES];
    float scales[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_form *form = bodies_form(bodies, rows[lane]);
        wide->hulls[lane] = form->hull;
        centroids[lane] = &form->mass.centroid;
        scales[lane] = bodies_slot_of(bodies, rows[lane])->scale;
    }
    wide->scale = lanes_load(scales);
    scree_mask anchored = ints_have(gather_tag(&bodies->rows, rows).flags, SCREE_IS_ANCHORED);
    return wide3_keep(~anchored, wide3_scale(wide3_of(wide4_read(centroids, 0)), wide->scale));
}

/* Returns `bits`, which are all settled. */
static uint32_t collide_hulls(const scree_pair_frame *pair, const scree_wide_transform *a_in_b,
                              const scree_bodies *bodies, scree_pieces *const *pieces,
                              uint32_t bits, scree_wide_manifold *manifold)
{
    scree_hull_pairs hulls;
    hulls.bits = bits;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        hulls.hints[lane] = &pieces[lane]->hint;
    }
    scree_wide3 centre_a = read_hulls(&hulls.a, bodies, pair->a);
    scree_wide3 centre_b = read_hulls(&hulls.b, bodies, pair->b);
    hulls.axes = wide_axes_of(a_in_b->rotation);
    hulls.position =
        wide3_sub(wide3_add(a_in_b->position, centre_b), axes_apply(&hulls.axes, centre_a));
    scree_wide_limits limits = {pair->shapes.slop, pair->shapes.reach, pair->ahead};
    scree_wide_manifold found;
    found.normal = manifold->normal;
    SCREE_WIDE(scree_collide_hulls)(&hulls, &limits, &found);
    for (int k = 0; k < found.most_points; k++) {
        found.arms[k] = wide3_sub(found.arms[k], centre_b);
    }
    return adopt(manifold, &found, mask_from_bits(bits), limits.reach);
}

/* Returns those of `bits` that it has settled. */
static uint32_t collide_cylinders(const scree_pair_frame *pair, const scree_wide_transform *a_in_b,
                                  const scree_bodies *bodies, scree_pieces *const *pieces,
                                  scree_ints flags_b, uint32_t bits, scree_wide_manifold *manifold)
{
    scree_wide_nearest nearest;
    scree_mask settled =
        SCREE_WIDE(scree_pair_frame_near_cylinders)(pair, a_in_b, flags_b, &nearest) &
        mask_from_bits(bits);
    manifold->distance = lanes_select(settled, nearest.distance, manifold->distance);
    manifold->normal = wide3_select(settled, nearest.normal, manifold->normal);
    uint32_t near = mask_bits(settled & lanes_at_most(nearest.distance, pair->shapes.reach));
    for (; near != 0; near &= near - 1) {
        uint32_t lane = lowest_bit(near);
        const scree_gap gap = {nearest.distance[lane], wide3_lane(&nearest.normal, lane),
                               wide3_lane(&nearest.point, lane)};
        collide_lane(pair, a_in_b, bodies, lane, pieces[lane], &gap, manifold);
    }
    return mask_bits(settled);
}

void SCREE_WIDE(scree_pair_frame_collide_pieces)(const scree_pair_frame *pair,
                                                 const scree_bodies *bodies,
                                                 scree_pieces *const *pieces, uint32_t count,
                                                 scree_wide_manifold *manifold)
{
    scree_wide_transform a_in_b = wide_transform_invert(pair->shapes.b_in_a);
    scree_wide_axes axes = wide_axes_of(pair->shapes.b_in_a.rotation);
    manifold->normal = axes_unapply(&axes, manifold->normal);
    manifold->distance = lanes_splat(SCREE_UNUSED);
    manifold->inactive_edge = ~ints_splat(0);
    manifold->most_points = 1;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->arms[k] = wide3_zero();
        manifold->separations[k] = lanes_splat(SCREE_UNUSED);
    }
    scree_ints flags_b = gather_tag(&bodies->rows, pair->b).flags;
    scree_ints kind_b = flags_b & SCREE_KIND_BITS;
    uint32_t left =
        bits_first(count) & ~collide_triangles(pair, &axes, bodies, pieces, kind_b, manifold);
    scree_ints kind_a = pair->flags_a & SCREE_KIND_BITS;
    scree_ints cylinder = ints_splat(SCREE_FORM_CYLINDER);
    if (left & mask_bits(ints_equal(kind_a, cylinder) | ints_equal(kind_b, cylinder))) {
        left &= ~collide_cylinders(pair, &a_in_b, bodies, pieces, flags_b, left, manifold);
    }
    scree_ints hull = ints_splat(SCREE_FORM_HULL);
    uint32_t hulls = left & mask_bits(ints_equal(kind_a, hull) & ints_equal(kind_b, hull));
    if (hulls != 0) {
        left &= ~collide_hulls(pair, &a_in_b, bodies, pieces, hulls, manifold);
    }
    scree_ints compound = ints_splat(SCREE_FORM_COMPOUND);
    if (left & mask_bits(ints_equal(kind_a, compound) | ints_equal(kind_b, compound))) {
        scree_wide_manifold found;
        scree_mask clumps =
            SCREE_WIDE(scree_pair_frame_collide_clumps)(pair, &a_in_b, bodies, pieces, &found);
        left &= ~adopt(manifold, &found, clumps & mask_from_bits(left), pair->shapes.reach);
    }
    for (; left != 0; left &= left - 1) {
        collide_lane(pair, &a_in_b, bodies, lowest_bit(left), pieces[lowest_bit(left)], NULL,
                     manifold);
    }
    manifold->normal = axes_apply(&axes, manifold->normal);
    for (int k = 0; k < manifold->most_points; k++) {
        manifold->arms[k] = axes_apply(&axes, manifold->arms[k]);
    }
}
