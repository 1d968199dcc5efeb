/* The 8-wide kernels for spheres, capsules and boxes, against the general search for the distance,
 * and against closed forms for the normal and the points. */
#include "geometry/collide.h"
#include "geometry/specimen.h"
#include "geometry/wide_manifold.h"

enum { GROUPS = 100 };

typedef void (*kernel)(const scree_wide_shapes *shapes, scree_wide_manifold *manifold);

typedef struct couple {
    specimen a, b; /* A's frame is the world */
    float distance, slop, reach;
} couple;

static scree_gap gap_of(const couple *c)
{
    scree_manifold_hint hint = {0};
    return SCREE_WIDE(scree_piece_gap)(&c->b.piece, &c->a.piece, c->b.pose, SCREE_HUGE, &hint);
}

/* From just overlapping to just apart, turned at random or square to each other. */
static void draw_couple(couple *c, test_random *random, scree_piece_kind a, scree_piece_kind b)
{
    static const float sizes[] = {1, 0.001F, 10};
    float size = sizes[random_index(random, 3)];
    c->slop = 0.001F * size;
    c->reach = 0.05F * size;
    specimen_make(&c->a, random, a, size);
    specimen_make(&c->b, random, b, size);
    c->a.pose = transform_identity();
    if (random_index(random, 4) == 0)
        c->b.pose.rotation =
            quat_from_turn(vec3((float)random_index(random, 2) * SCREE_PI / 2, 0, 0));
    c->b.pose.position = vec3_scale(random_unit_vector(random), 3 * size);
    scree_gap gap = gap_of(c);
    float wanted = random_uniform(random, -0.01F, 0.01F) * size;
    c->b.pose.position = vec3_add_scaled(c->b.pose.position, gap.normal, gap.distance - wanted);
    c->distance = gap_of(c).distance;
}

static void set_lane(scree_wide_shapes *shapes, uint32_t lane, const couple *c)
{
    wide3_set_lane(&shapes->core_a, lane, c->a.piece.core);
    wide3_set_lane(&shapes->core_b, lane, c->b.piece.core);
    shapes->rounding_a[lane] = c->a.piece.radius;
    shapes->rounding_b[lane] = c->b.piece.radius;
    wide3_set_lane(&shapes->b_in_a.position, lane, c->b.pose.position);
    scree_wide4 *rotation = &shapes->b_in_a.rotation;
    rotation->x[lane] = c->b.pose.rotation.x;
    rotation->y[lane] = c->b.pose.rotation.y;
    rotation->z[lane] = c->b.pose.rotation.z;
    rotation->w[lane] = c->b.pose.rotation.w;
    shapes->slop[lane] = c->slop;
    shapes->reach[lane] = c->reach;
}

typedef struct answer {
    float distance;
    scree_vec3 normal;
    int count;
    float separations[SCREE_MAX_POINTS];
    float level_a[SCREE_MAX_POINTS], level_b[SCREE_MAX_POINTS]; /* of each point's two ends */
} answer;

static answer read_lane(const couple *c, const scree_wide_manifold *manifold, uint32_t lane)
{
    answer got = {.distance = manifold->distance[lane],
                  .normal = wide3_lane(&manifold->normal, lane)};
    for (int k = 0; k < manifold->most_points && !manifold->inactive_edge[lane]; k++) {
        float separation = manifold->separations[k][lane];
        if (separation < SCREE_UNUSED) {
            assert_that(got.count++ == k);
            scree_vec3 point = vec3_add(c->b.pose.position, wide3_lane(&manifold->arms[k], lane));
            got.separations[k] = separation;
            got.level_a[k] = specimen_level(&c->a, vec3_add_scaled(point, got.normal, -separation));
            got.level_b[k] = specimen_level(&c->b, point);
        }
    }
    assert_near(vec3_length(got.normal), 1, 1e-5);
    return got;
}

static void check_round(const couple *c, const answer *got)
{
    float rounding = 0.1F * c->slop;
    assert_between(got->count, 1, 2);
    assert_near(got->distance, c->distance, rounding);
    assert_near(separation_along(&c->a, &c->b, got->normal), c->distance, rounding);
    assert_near(got->separations[0], c->distance, rounding);
    assert_near(got->level_a[0], 0, rounding);
    assert_near(got->level_b[0], 0, rounding);
    if (got->count == 2) {
        /* The second point shares the first one's normal, which is within 18 degrees of its own. */
        float askew = 0.32F * (c->a.piece.radius + c->b.piece.radius + c->reach);
        assert_between(got->separations[1], c->distance - rounding, c->reach);
        assert_near(got->level_a[1], 0, askew);
        assert_near(got->level_b[1], 0, askew);
    }
}

/* A face within 6 degrees of the best axis is preferred to it, so that boxes lie flat. */
static void check_boxes(const couple *c, const answer *got)
{
    float rounding = 0.1F * c->slop;
    float depth = -c->distance;
    assert_between(separation_along(&c->a, &c->b, got->normal), got->distance - 0.1F * c->a.size,
                   c->distance + rounding);
    if (depth < c->slop) {
        /* Between boxes that are apart, the best axis gives only a lower bound. */
        assert_between(got->distance, fminf(c->distance, 0) - rounding, c->distance + rounding);
        return;
    }
    assert_near(got->distance, c->distance, rounding);
    float deepest = SCREE_HUGE;
    for (int k = 0; k < got->count; k++) {
        assert_between(got->level_a[k], -depth - rounding, rounding);
        assert_between(got->level_b[k], -depth - rounding, rounding);
        deepest = fminf(deepest, got->separations[k]);
    }
    assert_between(deepest, -2 * depth - 2 * c->slop, -depth + 2 * c->slop);
}

static void check_kernel(kernel collide, scree_piece_kind a, scree_piece_kind b, int most_points)
{
    static couple couples[SCREE_LANES];
    test_random random = {3 * a + b};
    int most = 0;
    for (int group = 0; group < GROUPS; group++) {
        scree_wide_shapes shapes = {0};
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            draw_couple(&couples[lane], &random, a, b);
            set_lane(&shapes, lane, &couples[lane]);
        }
        scree_wide_manifold manifold;
        collide(&shapes, &manifold);
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            test_context("kinds %d and %d, group %d, lane %u", a, b, group, lane);
            answer got = read_lane(&couples[lane], &manifold, lane);
            (a == SCREE_PIECE_BOX && b == a ? check_boxes : check_round)(&couples[lane], &got);
            most = got.count > most ? got.count : most;
        }
    }
    assert_above(most, most_points);
}

static void spheres_and_capsules_agree_with_the_reference(void **state)
{
    (void)state;
    kernel rounds = SCREE_WIDE(scree_collide_rounds);
    check_kernel(rounds, SCREE_PIECE_SPHERE, SCREE_PIECE_SPHERE, 1);
    check_kernel(rounds, SCREE_PIECE_SPHERE, SCREE_PIECE_CAPSULE, 1);
    check_kernel(rounds, SCREE_PIECE_CAPSULE, SCREE_PIECE_SPHERE, 1);
    check_kernel(rounds, SCREE_PIECE_CAPSULE, SCREE_PIECE_CAPSULE, 2);
}

static void a_box_and_a_round_shape_agree_with_the_reference(void **state)
{
    (void)state;
    check_kernel(SCREE_WIDE(scree_collide_box_sphere), SCREE_PIECE_BOX, SCREE_PIECE_SPHERE, 1);
    check_kernel(SCREE_WIDE(scree_collide_box_capsule), SCREE_PIECE_BOX, SCREE_PIECE_CAPSULE, 2);
    check_kernel(SCREE_WIDE(scree_collide_round_box), SCREE_PIECE_SPHERE, SCREE_PIECE_BOX, 1);
    check_kernel(SCREE_WIDE(scree_collide_round_box), SCREE_PIECE_CAPSULE, SCREE_PIECE_BOX, 2);
}

static void two_boxes_agree_with_the_reference(void **state)
{
    (void)state;
    check_kernel(SCREE_WIDE(scree_collide_boxes), SCREE_PIECE_BOX, SCREE_PIECE_BOX, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spheres_and_capsules_agree_with_the_reference),
        cmocka_unit_test(a_box_and_a_round_shape_agree_with_the_reference),
        cmocka_unit_test(two_boxes_agree_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
