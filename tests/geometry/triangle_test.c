/* A body near a mesh is held by it, and only along normals that the surface has. */
#include "geometry/collide.h"
#include "geometry/soup.h"
#include "geometry/specimen.h"
#include "geometry/wide_triangle.h"

#define ROUNDS 300

static const scree_manifold_limits limits = {0.0005F, 0.02F, 0};
static scree_memory memory;
static soup triangles;

typedef struct pushes {
    float distance;        /* the true one, to the whole mesh */
    float deepest;         /* of the points that push */
    scree_box normal_span; /* of the patches that push, in the mesh's frame */
} pushes;

static bool uses_lanes;
static int settled_in_lanes;

/* Returns false where the narrowphase would fall back on the scalar routine. */
static bool collide_in_lanes(const scree_triangle *triangle, const specimen *body,
                             scree_manifold *manifold)
{
    const void *rows[SCREE_LANES];
    for (int lane = 0; lane < SCREE_LANES; lane++)
        rows[lane] = triangle;
    scree_wide_triangle t =
        wide_triangle_read(rows, lanes_splat(1), wide3_splat(body->pose.position));
    scree_quat q = body->pose.rotation;
    for (int k = 0; k < 3; k++)
        t.corners[k] = wide3_splat(quat_unrotate(q, wide3_lane(&t.corners[k], 0)));
    t.normal = wide3_splat(quat_unrotate(q, triangle->normal));
    scree_wide_limits all = {lanes_splat(limits.slop), lanes_splat(limits.reach), false};
    scree_wide3 core = wide3_splat(body->piece.core);
    scree_wide_manifold wide;
    scree_mask settled = body->piece.kind == SCREE_PIECE_BOX
                             ? SCREE_WIDE(scree_collide_triangle_box)(&t, &core, &all, &wide)
                             : SCREE_WIDE(scree_collide_triangle_round)(
                                   &t, core.y, lanes_splat(body->piece.radius), &all, &wide);
    if (!mask_any(settled))
        return false;
    *manifold = (scree_manifold){.distance = wide.distance[0],
                                 .normal = wide3_lane(&wide.normal, 0),
                                 .inactive_edge = wide.inactive_edge[0]};
    for (int k = 0; k < wide.most_points && wide.separations[k][0] < SCREE_UNUSED; k++) {
        manifold->points[k] = wide3_lane(&wide.arms[k], 0);
        manifold->separations[manifold->count++] = wide.separations[k][0];
        scree_vec3 point = transform_apply(body->pose, manifold->points[k]);
        assert_below(specimen_level(body, point), 1e-4);
    }
    settled_in_lanes++;
    return true;
}

static pushes pushes_on(const scree_form *mesh, const specimen *body)
{
    pushes result = {SCREE_HUGE, SCREE_HUGE, box_empty()};
    scree_transform in_body = transform_invert(body->pose);
    scree_box near = box_pad(scree_piece_bounds(&body->piece, body->pose), 0.5F);
    for (uint32_t i = 0; i < scree_form_piece_count(mesh); i++) {
        scree_piece piece = scree_form_piece(mesh, 1, i);
        if (!box_overlaps(near, triangle_bounds(piece.triangle.corners)))
            continue;
        scree_manifold_hint hints[2] = {0};
        scree_gap gap =
            SCREE_WIDE(scree_piece_gap)(&piece, &body->piece, in_body, SCREE_HUGE, &hints[0]);
        result.distance = fminf(result.distance, gap.distance);
        scree_manifold manifold = {0};
        if (!uses_lanes || !collide_in_lanes(&piece.triangle, body, &manifold)) {
            SCREE_WIDE(scree_collide_pieces)
            (&piece, &body->piece, in_body, limits, &hints[1], &manifold);
        }
        assert_below(manifold.distance, gap.distance + 1e-4);
        if (manifold.distance > limits.reach || manifold.inactive_edge)
            continue;
        for (int k = 0; k < manifold.count; k++)
            result.deepest = fminf(result.deepest, manifold.separations[k]);
        result.normal_span =
            box_include(result.normal_span, quat_rotate(body->pose.rotation, manifold.normal));
    }
    return result;
}

/* Every solid kind in turn, often square to the axes and exactly over a vertex or an edge. */
static void make_body(specimen *body, test_random *random, int round)
{
    int kind = round % 5 % (uses_lanes ? SCREE_PIECE_CYLINDER : SCREE_PIECE_TRIANGLE);
    kind = uses_lanes ? SCREE_PIECE_BOX - kind : kind;
    test_context("kind %d, round %d", kind, round);
    specimen_make(body, random, (scree_piece_kind)kind, round % 7 ? 0.5F : 0.1F);
    scree_vec3 p = random_in_cube(random, 1);
    body->pose.position = round % 2 ? p : vec3(roundf(4 * p.x) / 4, 0, roundf(4 * p.z) / 4);
    if (round % 3 == 0)
        body->pose.rotation = quat_from_turn(vec3(round % 9 ? 0 : SCREE_PI / 2, 0, 0));
}

/* Puts the body `gap` above the plane through the origin with this normal. */
static void set_above(specimen *body, scree_vec3 normal, float gap)
{
    float lowest = -specimen_extent(body, vec3_negate(normal));
    body->pose.position = vec3_add_scaled(body->pose.position, normal, gap - lowest);
}

static void a_flat_mesh_pushes_only_along_its_normal_from_either_side(void **state)
{
    (void)state;
    /* Two sheets of different cells meet in T-junctions, and a third hangs from their seam. */
    triangles.count = 0;
    soup_add_sheet(&triangles, vec3(0, 0, -3), vec3(3, 0, 0), vec3(0, 0, 6), 12);
    soup_add_sheet(&triangles, vec3(0, 0, -3), vec3(-3, 0, 0), vec3(0, 0, 6), 5);
    soup_add_sheet(&triangles, vec3(0, 0, -3), vec3(0, -1, 0), vec3(0, 0, 6), 3);
    test_random random = {1};
    scree_quat tilt = random_rotation(&random);
    scree_form meshes[3];
    assert_that(soup_make(&triangles, &meshes[0], &memory) == SCREE_OK);
    triangles.count -= 3 * 18;
    assert_that(soup_make(&triangles, &meshes[1], &memory) == SCREE_OK);
    for (uint32_t i = 0; i < triangles.count; i++)
        triangles.corners[i] = quat_rotate(tilt, triangles.corners[i]);
    assert_that(soup_make(&triangles, &meshes[2], &memory) == SCREE_OK);
    static specimen body;
    for (int round = 0; round < ROUNDS; round++) {
        make_body(&body, &random, round);
        int variant = round % 11 / 4; /* with the hanging sheet, without it, and tilted */
        scree_vec3 normal = variant == 2 ? quat_rotate(tilt, vec3(0, -1, 0)) : vec3(0, 1, 0);
        float gap = random_uniform(&random, variant == 0 ? 1e-4F : -0.004F, 0.004F);
        set_above(&body, normal, gap);
        pushes p = pushes_on(&meshes[variant], &body);
        assert_near(p.deepest, gap, 1e-4);
        assert_below(vec3_length(vec3_sub(p.normal_span.lower, normal)), 1e-4);
        assert_below(vec3_length(vec3_sub(p.normal_span.upper, normal)), 1e-4);
        specimen_free(&body);
    }
    for (int k = 0; k < 3; k++)
        scree_form_release(&meshes[k], &memory);
}

/* Lowers the body from above until it is about `gap` from the mesh. */
static pushes lower_onto(const scree_form *mesh, specimen *body, float gap)
{
    body->pose.position.y = 1.2F;
    pushes p = pushes_on(mesh, body);
    for (int step = 0; step < 40 && p.distance > gap + 2e-4F; step++) {
        body->pose.position.y -= fminf(p.distance, 0.4F) - gap;
        p = pushes_on(mesh, body);
    }
    return p;
}

static void a_straight_ridge_never_pushes_along_itself(void **state)
{
    (void)state;
    triangles.count = 0;
    soup_add_sheet(&triangles, vec3(0, 0, -2), vec3(2, -1.5F, 0), vec3(0, 0, 4), 4);
    soup_add_sheet(&triangles, vec3(0, 0, -2), vec3(-2, -0.5F, 0), vec3(0, 0, 4), 4);
    scree_form mesh;
    assert_that(soup_make(&triangles, &mesh, &memory) == SCREE_OK);
    test_random random = {2};
    static specimen body;
    for (int round = 0; round < ROUNDS; round++) {
        make_body(&body, &random, round);
        body.pose.position.x *= 0.2F;
        pushes p = lower_onto(&mesh, &body, -0.001F);
        assert_near(p.deepest, p.distance, limits.slop);
        assert_near(p.normal_span.lower.z, 0, 0.006);
        assert_near(p.normal_span.upper.z, 0, 0.006);
        assert_above(p.normal_span.lower.y, 0.79);
        specimen_free(&body);
    }
    scree_form_release(&mesh, &memory);
}

static void rough_ground_holds_a_body_wherever_it_touches(void **state)
{
    (void)state;
    enum { SIDE = 12 };
    test_random random = {3};
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = random_uniform(&random, -0.3F, 0.3F) * (i < SIDE * SIDE / 2 ? 1 : 0.01F);
    scree_form mesh;
    assert_that(scree_form_make_height_field(&mesh, &memory, &(scree_team){.threads = 1}, heights,
                                             SIDE, SIDE, 0.375F) == SCREE_OK);
    static specimen body;
    for (int round = 0; round < ROUNDS; round++) {
        make_body(&body, &random, round);
        body.pose.position = vec3_add(body.pose.position, vec3(2, 0, 2));
        pushes p = lower_onto(&mesh, &body, round % 4 ? -0.002F : 0.002F);
        assert_near(p.deepest, p.distance, 2 * limits.slop);
        specimen_free(&body);
    }
    scree_form_release(&mesh, &memory);
}

static void the_same_holds_of_the_8_wide_kernels(void **state)
{
    uses_lanes = true;
    a_flat_mesh_pushes_only_along_its_normal_from_either_side(state);
    a_straight_ridge_never_pushes_along_itself(state);
    rough_ground_holds_a_body_wherever_it_touches(state);
    assert_above(settled_in_lanes, 10 * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_mesh_pushes_only_along_its_normal_from_either_side),
        cmocka_unit_test(a_straight_ridge_never_pushes_along_itself),
        cmocka_unit_test(rough_ground_holds_a_body_wherever_it_touches),
        cmocka_unit_test(the_same_holds_of_the_8_wide_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
