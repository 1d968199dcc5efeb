/* The 8-wide search among cylinders and boxes, against GJK and closed forms. */
#include "geometry/collide.h"
#include "geometry/cylinders.h"
#include "geometry/specimen.h"

enum { GROUPS = 1500 };

typedef struct couple {
    specimen a, b; /* A's frame is the world */
    float slop, reach, distance;
} couple;

static void make_cylinder(specimen *s, test_random *random, float size)
{
    *s = (specimen){0};
    float radius = powf(10, random_uniform(random, -1, 0));
    float half_height = powf(10, random_uniform(random, -1, 0));
    assert_that(scree_form_make_cylinder(&s->form, radius, half_height) == SCREE_OK);
    specimen_finish(s, size);
}

static scree_gap gap_of(const couple *c)
{
    return SCREE_WIDE(scree_piece_gap)(&c->b.piece, &c->a.piece, c->b.pose, SCREE_HUGE,
                                       &(scree_manifold_hint){0});
}

/* What rests is nearly parallel or square to what it rests on, so most are. */
static void make_couple(couple *c, test_random *random, bool on_box)
{
    float size = powf(10, random_uniform(random, -3, 1));
    if (on_box)
        specimen_make(&c->a, random, SCREE_PIECE_BOX, 4 * size);
    else
        make_cylinder(&c->a, random, size);
    c->a.pose = transform_identity();
    make_cylinder(&c->b, random, size);
    uint32_t lie = random_index(random, 3);
    float tilt = random_index(random, 8) == 0 ? 0 : powf(10, random_uniform(random, -7, -1));
    c->b.pose.rotation = lie == 0
                             ? random_rotation(random)
                             : quat_mul(quat_from_turn(random_in_cube(random, tilt)),
                                        quat_from_turn(vec3(lie == 1 ? 0 : SCREE_PI / 2, 0, 0)));
    float thickness = fminf(vec3_smallest(c->a.piece.core), vec3_smallest(c->b.piece.core));
    c->slop = 0.002F * thickness;
    c->reach = 0.2F * thickness;
    c->b.pose.position = vec3_scale(random_unit_vector(random), 8 * size);
    for (int step = 0; step < 8; step++) {
        scree_vec3 inward = vec3_unit_or(c->b.pose.position, vec3(0, 1, 0));
        c->b.pose.position =
            vec3_add_scaled(c->b.pose.position, inward, -0.9F * gap_of(c).distance);
    }
    scree_gap gap = gap_of(c);
    float wanted = random_index(random, 2) ? random_uniform(random, -20, 5) * c->slop
                                           : random_uniform(random, 0, 1.2F) * c->reach;
    c->b.pose.position = vec3_add_scaled(c->b.pose.position, gap.normal, gap.distance - wanted);
    c->distance = gap_of(c).distance;
}

static void set_lane(scree_wide_cylinder *wide, uint32_t lane, const specimen *s)
{
    wide3_set_lane(&wide->centre, lane, s->pose.position);
    wide3_set_lane(&wide->axis, lane, quat_rotate(s->pose.rotation, vec3(0, 1, 0)));
    wide->radius[lane] = s->piece.core.x;
    wide->half_height[lane] = s->piece.core.y;
}

/* The normal bears the distance out, GJK finds none better, and the points lie on both. */
static void check_lane(const couple *c, const scree_wide_nearest *nearest, uint32_t lane)
{
    scree_vec3 normal = wide3_lane(&nearest->normal, lane);
    scree_vec3 point = wide3_lane(&nearest->point, lane);
    float distance = nearest->distance[lane];
    assert_near(vec3_length(normal), 1, 1e-5);
    assert_near(separation_along(&c->a, &c->b, normal), distance, 0.1F * c->slop);
    if (distance <= c->reach) {
        assert_above(distance, c->distance - (c->distance > 0 ? 0.1F : 0.6F) * c->slop);
        assert_near(specimen_level(&c->b, point), 0, 0.1F * c->slop);
        assert_near(specimen_level(&c->a, vec3_add_scaled(point, normal, -distance)), 0,
                    0.1F * c->slop);
    }
}

/* Returns the share that was settled. */
static double check_groups(bool on_box)
{
    static couple couples[SCREE_LANES];
    test_random random = {on_box};
    uint32_t count = 0;
    for (int group = 0; group < GROUPS; group++) {
        scree_wide_cylinder a = {0};
        scree_wide_cylinder b = {0};
        scree_wide3 box = {0};
        scree_wide_limits limits = {0};
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            couple *c = &couples[lane];
            make_couple(c, &random, on_box);
            set_lane(&a, lane, &c->a);
            set_lane(&b, lane, &c->b);
            wide3_set_lane(&box, lane, c->a.piece.core);
            limits.slop[lane] = c->slop;
            limits.reach[lane] = c->reach;
        }
        scree_wide_nearest nearest;
        scree_mask settled =
            on_box ? SCREE_WIDE(scree_find_cylinder_over_box)(box, &b, &limits, &nearest)
                   : SCREE_WIDE(scree_find_nearest_of_cylinders)(&a, &b, &limits, ~ints_splat(0),
                                                                 &nearest);
        for (uint32_t bits = mask_bits(settled); bits != 0; bits &= bits - 1, count++) {
            test_context("group %d, lane %u", group, lowest_bit(bits));
            check_lane(&couples[lowest_bit(bits)], &nearest, lowest_bit(bits));
        }
    }
    return (double)count / (GROUPS * SCREE_LANES);
}

static void two_cylinders_are_mostly_settled_and_then_rightly(void **state)
{
    (void)state;
    assert_above(check_groups(false), 0.5);
}

static void so_is_a_cylinder_on_a_box(void **state)
{
    (void)state;
    assert_above(check_groups(true), 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_cylinders_are_mostly_settled_and_then_rightly),
        cmocka_unit_test(so_is_a_cylinder_on_a_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
