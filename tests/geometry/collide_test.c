/* Distances, depths and patches of every pair of kinds. A distance is proved from both sides: the
 * normal bears it out, and the nearest points lie on the shapes. */
#include "geometry/collide.h"
#include "geometry/specimen.h"

#define ROUNDS 40

enum { KINDS = SCREE_PIECE_PLANE + 1 };

typedef struct couple {
    specimen a, b; /* B's frame is the world */
    float size, tolerance;
    scree_manifold_limits limits;
} couple;

static scree_gap gap_of(const couple *c)
{
    scree_manifold_hint hint = {0};
    return SCREE_WIDE(scree_piece_gap)(&c->a.piece, &c->b.piece, c->a.pose, SCREE_HUGE, &hint);
}

static void collide(const couple *c, scree_manifold_hint *hint, scree_manifold *manifold)
{
    SCREE_WIDE(scree_collide_pieces)
    (&c->a.piece, &c->b.piece, c->a.pose, c->limits, hint, manifold);
}

/* Calls `check` for every pair of kinds, from 1 mm to 10 m, turned at random or square to each
 * other. */
static void for_all_couples(uint64_t seed, void (*check)(couple *, test_random *))
{
    static const float sizes[] = {1, 0.001F, 10};
    static couple c;
    for (int i = 0; i < (KINDS * KINDS - 1) * ROUNDS; i++) {
        test_random random = {seed * 1000003 + (uint64_t)i};
        int round = i / (KINDS * KINDS - 1);
        int kinds = i % (KINDS * KINDS - 1);
        test_context("kinds %d and %d, round %d", kinds / KINDS, kinds % KINDS, round);
        c.size = sizes[round % 3];
        c.tolerance = 1e-4F * c.size;
        c.limits = (scree_manifold_limits){0.001F * c.size, 0.05F * c.size, 0};
        specimen_make(&c.a, &random, (scree_piece_kind)(kinds / KINDS), c.size);
        specimen_make(&c.b, &random, (scree_piece_kind)(kinds % KINDS), c.size);
        c.b.pose = transform_identity();
        if (round % 4 == 3)
            c.a.pose.rotation = quat_from_turn(vec3(round % 8 == 3 ? 0 : SCREE_PI / 2, 0, 0));
        check(&c, &random);
        specimen_free(&c.a);
        specimen_free(&c.b);
    }
}

static bool is_curved(const couple *c)
{
    return c->a.piece.kind == SCREE_PIECE_CYLINDER || c->b.piece.kind == SCREE_PIECE_CYLINDER;
}

static bool has_triangle(const couple *c)
{
    return c->a.form.mesh || c->b.form.mesh;
}

static void set_apart(couple *c, test_random *random, float distance)
{
    c->a.pose.position = vec3_scale(random_unit_vector(random), 3 * c->size);
    scree_gap gap = gap_of(c);
    c->a.pose.position = vec3_add_scaled(c->a.pose.position, gap.normal, gap.distance - distance);
}

/* The best separation that a random search over directions finds. */
static float search_directions(const couple *c, test_random *random)
{
    scree_vec3 best = vec3(0, 1, 0);
    float most = -SCREE_HUGE;
    for (int i = 0; i < 400; i++) {
        float step = i < 200 ? 100 : 0.3F * powf(0.97F, (float)(i - 200));
        scree_vec3 next =
            vec3_unit_or(vec3_add_scaled(best, random_unit_vector(random), step), best);
        float separation = separation_along(&c->a, &c->b, next);
        if (separation > most) {
            most = separation;
            best = next;
        }
    }
    return most;
}

static void check_gap(couple *c, test_random *random)
{
    float spread = random_index(random, 8) == 0 ? 0 : random_uniform(random, 0, 2.5F);
    c->a.pose.position = vec3_scale(random_unit_vector(random), spread * c->size);
    scree_gap gap = gap_of(c);
    assert_near(vec3_length(gap.normal), 1, 1e-5);
    assert_near(separation_along(&c->a, &c->b, gap.normal), gap.distance, c->tolerance);
    if (gap.distance > 0) {
        float tolerance = is_curved(c) ? 10 * c->tolerance : c->tolerance;
        assert_near(specimen_level(&c->b, gap.point), 0, tolerance);
        assert_near(specimen_level(&c->a, vec3_add_scaled(gap.point, gap.normal, -gap.distance)), 0,
                    tolerance);
    } else {
        float slack = c->tolerance - (is_curved(c) ? 0.01F * gap.distance : 0);
        assert_below(search_directions(c, random), gap.distance + slack);
    }
}

static void distance_and_depth_are_the_best_of_all_directions(void **state)
{
    (void)state;
    for_all_couples(1, check_gap);
}

static void check_points(const couple *c, const scree_manifold *manifold)
{
    assert_between(manifold->count, 1, SCREE_MAX_POINTS);
    float deepest = SCREE_HUGE;
    for (int k = 0; k < manifold->count; k++) {
        scree_vec3 on_a =
            vec3_add_scaled(manifold->points[k], manifold->normal, -manifold->separations[k]);
        /* Round sides that lie together are a little askew at their ends. */
        float tolerance = manifold->count == 2 || is_curved(c) ? 0.1F * c->size : c->limits.slop;
        if (has_triangle(c)) /* a normal very near the face's is snapped to it */
            tolerance += 0.005F * c->size;
        assert_below(specimen_level(&c->b, manifold->points[k]), tolerance);
        assert_below(specimen_level(&c->a, on_a), tolerance);
        assert_between(manifold->separations[k], manifold->distance,
                       c->limits.reach + c->tolerance);
        deepest = fminf(deepest, manifold->separations[k]);
    }
    assert_below(deepest, manifold->distance + 0.25F * c->limits.slop);
}

/* A wanders in and out of contact with its hint carried along, as in a pile. */
static void check_walk(couple *c, test_random *random)
{
    if (c->a.form.mesh && c->b.form.mesh)
        return; /* neither has an inside to be pushed out of, and no step pairs them */
    set_apart(c, random, 0);
    scree_manifold_hint hint = {0};
    scree_manifold manifold = {0};
    for (int step = 0; step < 12; step++) {
        scree_quat turn = quat_from_turn(random_in_cube(random, step % 4 == 1 ? 0.1F : 0.001F));
        c->a.pose.rotation = quat_normalise(quat_mul(turn, c->a.pose.rotation));
        scree_gap gap = gap_of(c);
        float wanted = random_uniform(random, -4, step == 6 ? 200 : 2) * c->limits.slop;
        wanted *= step % 3 == 2 ? 0.002F : 1; /* touching, but for rounding */
        c->a.pose.position = vec3_add_scaled(c->a.pose.position, gap.normal, gap.distance - wanted);
        gap = gap_of(c);
        collide(c, &hint, &manifold);
        assert_that(!manifold.inactive_edge);
        assert_below(manifold.distance, gap.distance + c->tolerance);
        if (manifold.distance > c->limits.reach) {
            assert_above(separation_along(&c->a, &c->b, manifold.normal),
                         manifold.distance - c->tolerance);
            continue;
        }
        /* In contact a cylinder may keep its normal for a few slops more than a polyhedron. */
        float lag = gap.distance > c->tolerance ? 0.1F : is_curved(c) || has_triangle(c) ? 8 : 0.6F;
        assert_above(manifold.distance, gap.distance - lag * c->limits.slop);
        check_points(c, &manifold);
    }
}

static void warm_patches_agree_with_cold_distances(void **state)
{
    (void)state;
    for_all_couples(2, check_walk);
}

static void check_any_hint(couple *c, test_random *random)
{
    set_apart(c, random, 0.02F * c->size);
    uint64_t bits = random_bits(random);
    scree_manifold_hint hint;
    memcpy(&hint, &bits, sizeof hint);
    scree_manifold manifold = {.normal = random_unit_vector(random)};
    collide(c, &hint, &manifold);
    assert_near(manifold.distance, gap_of(c).distance, c->limits.slop);
}

static void a_wrong_hint_costs_only_time(void **state)
{
    (void)state;
    for_all_couples(3, check_any_hint);
}

static void check_paths(couple *c, test_random *random)
{
    set_apart(c, random, random_uniform(random, -0.05F, 0.02F) * c->size);
    scree_manifold_hint hints[2] = {0};
    scree_manifold patches[2] = {0};
    collide(c, &hints[0], &patches[0]);
    SCREE_PICK(SCREE_SIMD_AVX2, scree_collide_pieces)
    (&c->a.piece, &c->b.piece, c->a.pose, c->limits, &hints[1], &patches[1]);
    assert_memory_equal(&hints[0], &hints[1], sizeof *hints);
    assert_memory_equal(&patches[0], &patches[1], offsetof(scree_manifold, inactive_edge));
}

static void both_instruction_sets_give_the_same_bits(void **state)
{
    (void)state;
#if defined(SCREE_HAS_AVX2)
    if (!__builtin_cpu_supports("avx2"))
        skip();
#endif
    for_all_couples(4, check_paths);
}

/* The patch of `form`, turned by `turn` and sunk a little into the top of a box of this width. */
static scree_manifold rest_on_ground(const scree_form *form, scree_vec3 turn, float half_width)
{
    scree_piece piece = scree_form_piece(form, 1, 0);
    scree_piece ground = scree_piece_of_core(SCREE_PIECE_BOX, vec3(half_width, 1, half_width), 0);
    scree_transform pose = {vec3_splat(0), quat_from_turn(turn)};
    pose.position = vec3(3, 0.9998F - scree_piece_bounds(&piece, pose).lower.y, -2);
    scree_manifold manifold = {0};
    SCREE_WIDE(scree_collide_pieces)
    (&piece, &ground, pose, (scree_manifold_limits){0.0005F, 0.02F, 0}, &(scree_manifold_hint){0},
     &manifold);
    assert_near(manifold.distance, -0.0002, 1e-5);
    assert_near(hypotf(manifold.normal.x, manifold.normal.z), 0, 1e-5);
    return manifold;
}

static void a_cylinder_rolls_on_two_points_below_its_axis(void **state)
{
    (void)state;
    scree_form form;
    assert_that(scree_form_make_cylinder(&form, 0.3F, 0.5F) == SCREE_OK);
    for (int i = 0; i < 50; i++) {
        /* Half a turn about a direction between X and Y lays the axis along X. */
        scree_vec3 turn = vec3_scale(vec3(1, 1, 0), SCREE_PI / sqrtf(2));
        scree_manifold manifold = rest_on_ground(&form, turn, 5 + 1000 * (float)i);
        assert_int_equal(manifold.count, 2);
        assert_near(fabsf(manifold.points[0].x - manifold.points[1].x), 1, 1e-4);
        assert_near(manifold.points[0].z, -2, 1e-5);
        assert_near(manifold.points[1].z, -2, 1e-5);
    }
}

static void a_trembling_cylinder_keeps_its_four_points(void **state)
{
    (void)state;
    test_random random = {5};
    scree_form form;
    assert_that(scree_form_make_cylinder(&form, 0.3F, 0.5F) == SCREE_OK);
    scree_manifold first = rest_on_ground(&form, vec3_splat(0), 50000);
    for (int i = 0; i < 100; i++) {
        scree_manifold manifold = rest_on_ground(&form, random_in_cube(&random, 4e-5F), 50000);
        assert_int_equal(manifold.count, 4);
        for (int k = 0; k < 4; k++)
            assert_below(vec3_length(vec3_sub(manifold.points[k], first.points[k])), 1e-3);
    }
}

static void a_hull_on_an_edge_or_face_is_held_at_all_its_corners(void **state)
{
    (void)state;
    test_random random = {6};
    static specimen s;
    for (int i = 0; i < 300; i++) {
        test_context("hull %d", i);
        specimen_make(&s, &random, SCREE_PIECE_HULL, 1);
        const scree_vec3 *c = &s.corners[3 * random_index(&random, (uint32_t)s.corner_count / 3)];
        scree_vec3 down = normal_of_corners(c);
        scree_vec3 outward = vec3_unit_or(vec3_cross(vec3_sub(c[1], c[0]), down), down);
        scree_vec3 tipped = vec3_unit_or(vec3_add_scaled(down, outward, 0.2F), down);
        bool on_edge = true;
        for (size_t k = 0; k < s.corner_count; k++)
            on_edge &= vec3_dot(vec3_sub(s.corners[k], c[0]), tipped) < 1e-6F;
        down = on_edge ? tipped : down;
        scree_vec3 axis = vec3_unit_or(vec3_cross(down, vec3(0, -1, 0)), vec3(1, 0, 0));
        float angle = atan2f(hypotf(down.x, down.z), -down.y);
        scree_manifold manifold = rest_on_ground(&s.form, vec3_scale(axis, angle), 100);
        int touching = 0;
        for (int k = 0; k < manifold.count; k++)
            touching += manifold.separations[k] < 0;
        assert_above(touching, on_edge ? 2 : 3);
        specimen_free(&s);
    }
}

/* Its lowest line is then over the very border of both faces. */
static void a_rod_along_an_edge_is_held_at_both_ends(void **state)
{
    (void)state;
    test_random random = {7};
    scree_piece block = scree_piece_of_core(SCREE_PIECE_BOX, vec3(0.3F, 0.2F, 0.3F), 0);
    scree_piece rod = scree_piece_of_core(SCREE_PIECE_CYLINDER, vec3(0.1F, 0.5F, 0.1F), 0);
    for (int i = 0; i < 200; i++) {
        test_context("trial %d", i);
        scree_vec3 out = vec3_unit_or(vec3(random_uniform(&random, 0.1F, 3), 0, 1), vec3_splat(0));
        scree_transform pose = {vec3_add_scaled(vec3(0.3F, 0, 0.3F), out, 0.099F),
                                quat_from_turn(random_in_cube(&random, 2e-3F))};
        scree_manifold manifold = {0};
        SCREE_WIDE(scree_collide_pieces)
        (&rod, &block, pose, (scree_manifold_limits){5e-4F, 4e-3F, NULL}, &(scree_manifold_hint){0},
         &manifold);
        float lowest = 0, highest = 0;
        for (int k = 0; k < manifold.count; k++) {
            lowest = fminf(lowest, manifold.points[k].y);
            highest = fmaxf(highest, manifold.points[k].y);
        }
        assert_near(highest - lowest, 0.4, 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_and_depth_are_the_best_of_all_directions),
        cmocka_unit_test(warm_patches_agree_with_cold_distances),
        cmocka_unit_test(a_wrong_hint_costs_only_time),
        cmocka_unit_test(both_instruction_sets_give_the_same_bits),
        cmocka_unit_test(a_cylinder_rolls_on_two_points_below_its_axis),
        cmocka_unit_test(a_rod_along_an_edge_is_held_at_both_ends),
        cmocka_unit_test(a_trembling_cylinder_keeps_its_four_points),
        cmocka_unit_test(a_hull_on_an_edge_or_face_is_held_at_all_its_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
