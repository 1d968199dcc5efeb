/* Hulls, cylinders, triangles and compound parts go through the scalar kernel, lane by lane. */
#include "bodies/state.h"
#include "narrowphase/encounter.h"

/* Relative to the body's position, of which the form's origin is `centre` short. */
typedef struct placed_piece {
    scree_piece piece;
    scree_vec3 centre;
} placed_piece;

SCREE_INLINE void read_piece(const scree_bodies *bodies, uint32_t row, uint32_t piece,
                             scree_vec3 core, float rounding, placed_piece *placed)
{
    scree_form_kind kind = flags_kind(bodies->rows.tag[row].flags);
    if (kind <= SCREE_FORM_PLANE) {
        scree_piece_kind as = kind == SCREE_FORM_SPHERE    ? SCREE_PIECE_SPHERE
                              : kind == SCREE_FORM_CAPSULE ? SCREE_PIECE_CAPSULE
                                                           : SCREE_PIECE_BOX;
        scree_piece_set_core(&placed->piece, as, core, rounding);
        placed->centre = vec3_splat(0);
        return;
    }
    float scale = bodies_slot_of(bodies, row)->scale;
    scree_form_read_piece(bodies_form(bodies, row), scale, piece, &placed->piece);
    placed->centre = body_centre(bodies, row);
}

/* The patch comes back in B's axes, with its points measured from B's position. */
static void collide_lane(const scree_encounter *pair, const scree_wide_transform *a_in_b,
                         const scree_bodies *bodies, uint32_t lane, scree_pieces *pieces,
                         scree_wide_patch *wide)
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

    scree_patch patch;
    patch.normal = wide3_lane(&wide->normal, lane);
    scree_patch_limits limits = {shapes->slop[lane], shapes->reach[lane]};
    SCREE_WIDE(scree_collide_pieces)(&a.piece, &b.piece, pose, limits, &pieces->hint, &patch);
    wide->distance[lane] = patch.distance;
    wide3_set_lane(&wide->normal, lane, patch.normal);
    if (patch.distance <= limits.reach && patch.count > 0) {
        for (int k = 0; k < patch.count; k++) {
            wide3_set_lane(&wide->arms[k], lane, vec3_sub(patch.points[k], b.centre));
            wide->separations[k][lane] = patch.separations[k];
        }
        wide->ghost[lane] = patch.ghost ? -1 : 0;
        wide->most_points = patch.count > wide->most_points ? patch.count : wide->most_points;
    }
}

void SCREE_WIDE(scree_encounter_collide_pieces)(const scree_encounter *pair,
                                                const scree_bodies *bodies,
                                                scree_pieces *const *pieces, uint32_t count,
                                                scree_wide_patch *patch)
{
    scree_wide_transform a_in_b = wide_transform_invert(pair->shapes.b_in_a);
    scree_wide_axes axes = wide_axes_of(pair->shapes.b_in_a.rotation);
    patch->normal = axes_unapply(&axes, patch->normal);
    patch->distance = lanes_splat(SCREE_UNUSED);
    patch->ghost = ~ints_splat(0);
    patch->most_points = 1;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        patch->arms[k] = wide3_zero();
        patch->separations[k] = lanes_splat(SCREE_UNUSED);
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        collide_lane(pair, &a_in_b, bodies, lane, pieces[lane], patch);
    }
    patch->normal = axes_apply(&axes, patch->normal);
    for (int k = 0; k < patch->most_points; k++) {
        patch->arms[k] = axes_apply(&axes, patch->arms[k]);
    }
}
