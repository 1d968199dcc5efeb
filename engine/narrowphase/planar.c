/* The shortest way out of a deep overlap may be along Z, where the bodies of a planar world cannot
 * go. Such a pair is collided again with B moved out within the plane. */
#include "bodies/state.h"
#include "narrowphase/pair_frame.h"

/* A normal within 30 degrees of Z is no way out. */
#define STEEP_COSINE 0.866F
#define QUARTER_TURN 1.5707964F /* rad */

enum { HEADING_COUNT = 8 }; /* in a quarter turn */

typedef struct outline {
    scree_piece piece;
    scree_transform pose; /* of its form, from A's position, in world axes */
} outline;

static outline outline_of(const scree_bodies *bodies, uint32_t row, uint32_t piece, scree_vec3 core,
                          scree_transform pose)
{
    outline made = {
        scree_form_piece(bodies_form(bodies, row), bodies_slot_of(bodies, row)->scale, piece),
        pose};
    if (flags_kind(bodies->rows.tag[row].flags) == SCREE_FORM_BOX) {
        made.piece.core = core; /* it may be cropped */
    }
    made.pose.position = transform_apply(pose, vec3_negate(body_centre(bodies, row)));
    return made;
}

/* The turn about Z that lays one of a body's axes along X, as seen from above. */
static scree_quat squaring_turn(scree_quat rotation)
{
    scree_vec3 axis = quat_rotate(rotation, vec3(1, 0, 0));
    axis = fabsf(axis.z) < STEEP_COSINE ? axis : quat_rotate(rotation, vec3(0, 1, 0));
    axis = axis.x < 0 ? vec3_negate(axis) : axis;
    float length = sqrtf(axis.x * axis.x + axis.y * axis.y);
    return quat_normalise((scree_quat){0, 0, -axis.y, length + axis.x});
}

/* The shortest of a fan of moves that take B's shadow off A's, in world axes. */
static scree_vec3 find_escape(const outline *a, const outline *b)
{
    scree_quat first = squaring_turn(a->pose.rotation);
    scree_vec3 best = vec3_splat(0);
    float least = SCREE_HUGE;
    for (int i = 0; i < HEADING_COUNT; i++) {
        scree_quat turn = quat_from_turn(vec3(0, 0, QUARTER_TURN * (float)i / HEADING_COUNT));
        scree_transform view = {vec3_splat(0), quat_mul(turn, first)};
        scree_box box_a = scree_piece_bounds(&a->piece, transform_mul(view, a->pose));
        scree_box box_b = scree_piece_bounds(&b->piece, transform_mul(view, b->pose));
        scree_vec3 forth = vec3_sub(box_a.upper, box_b.lower);
        scree_vec3 back = vec3_sub(box_a.lower, box_b.upper);
        const scree_vec3 moves[] = {
            {0, forth.y, 0}, {0, back.y, 0}, {forth.x, 0, 0}, {back.x, 0, 0}};
        for (int k = 0; k < 4; k++) {
            if (vec3_length(moves[k]) < least) {
                least = vec3_length(moves[k]);
                best = quat_unrotate(view.rotation, moves[k]);
            }
        }
    }
    return best;
}

/* `found` is in its first lane, and was made with B moved by `escape`. */
static void adopt(scree_wide_manifold *manifold, uint32_t lane, const scree_wide_manifold *found,
                  scree_vec3 escape)
{
    for (; manifold->most_points < found->most_points; manifold->most_points++) {
        manifold->arms[manifold->most_points] = wide3_zero();
        manifold->separations[manifold->most_points] = lanes_splat(SCREE_UNUSED);
    }
    scree_vec3 normal = wide3_lane(&found->normal, 0);
    float depth = vec3_dot(normal, escape);
    wide3_set_lane(&manifold->normal, lane, normal);
    manifold->distance[lane] = found->distance[0] - depth;
    for (int k = 0; k < manifold->most_points; k++) {
        float separation = found->separations[k][0];
        wide3_set_lane(&manifold->arms[k], lane, wide3_lane(&found->arms[k], 0));
        manifold->separations[k][lane] =
            separation < SCREE_UNUSED ? separation - depth : separation;
    }
}

static void flatten_lane(const scree_pair_frame *pair, const scree_bodies *bodies, uint32_t lane,
                         scree_pieces pieces, scree_wide_manifold *manifold)
{
    const scree_wide_shapes *shapes = &pair->shapes;
    scree_transform world = {vec3_splat(0), bodies->rows.rotation[pair->a[lane]]};
    scree_transform pose = {wide3_lane(&shapes->b_in_a.position, lane),
                            wide_quat_lane(&shapes->b_in_a.rotation, lane)};
    scree_vec3 core_a = wide3_lane(&shapes->core_a, lane);
    scree_vec3 core_b = wide3_lane(&shapes->core_b, lane);
    outline a = outline_of(bodies, pair->a[lane], pieces.a, core_a, world);
    outline b = outline_of(bodies, pair->b[lane], pieces.b, core_b, transform_mul(world, pose));
    scree_vec3 escape = quat_unrotate(world.rotation, find_escape(&a, &b));

    scree_pair_frame apart = {.shapes = {wide3_splat(core_a),
                                         wide3_splat(core_b),
                                         lanes_splat(shapes->rounding_a[lane]),
                                         lanes_splat(shapes->rounding_b[lane]),
                                         {wide3_splat(vec3_add(pose.position, escape)),
                                          wide4_of(wide3_splat(quat_axis_part(pose.rotation)),
                                                   lanes_splat(pose.rotation.w))},
                                         lanes_splat(shapes->slop[lane]),
                                         lanes_splat(shapes->reach[lane] + vec3_length(escape))}};
    scree_wide_manifold found = {.normal = wide3_splat(vec3_unit_or(escape, vec3(0, 1, 0)))};
    scree_pieces *lanes[SCREE_LANES];
    for (int i = 0; i < SCREE_LANES; i++) {
        apart.a[i] = pair->a[lane];
        apart.b[i] = pair->b[lane];
        lanes[i] = &pieces;
    }
    SCREE_WIDE(scree_pair_frame_collide_pieces)(&apart, bodies, lanes, 1, &found);
    if (!found.inactive_edge[0]) {
        adopt(manifold, lane, &found, escape);
    }
}

/* A shallow overlap along Z is a body that lies against a backboard, and is left alone. */
void scree_pair_frame_flatten(const scree_pair_frame *pair, const scree_bodies *bodies,
                              void *const *records, scree_wide_manifold *manifold)
{
    const scree_rows *rows = &bodies->rows;
    uint32_t deep = mask_bits(lanes_less(manifold->distance, -pair->shapes.slop));
    for (; deep != 0; deep &= deep - 1) {
        uint32_t lane = lowest_bit(deep);
        uint32_t a = pair->a[lane];
        scree_form_kind kind = flags_kind(rows->tag[a].flags);
        float size = float_min(rows->surface[a].size, rows->surface[pair->b[lane]].size);
        scree_vec3 normal = quat_rotate(rows->rotation[a], wide3_lane(&manifold->normal, lane));
        if (manifold->distance[lane] < -size && fabsf(normal.z) > STEEP_COSINE &&
            kind != SCREE_FORM_PLANE && kind != SCREE_FORM_MESH) {
            flatten_lane(pair, bodies, lane,
                         records ? *record_pieces(records[lane]) : (scree_pieces){0}, manifold);
        }
    }
}
