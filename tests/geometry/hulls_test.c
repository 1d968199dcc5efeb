/* The 8-wide kernel for hulls against a fresh search and closed forms, as pairs wander in and out
 * of contact. */
#include "geometry/hulls.h"
#include "geometry/specimen.h"
#include "shapes/basis.h"

enum { GROUPS = 30, MOVES = 12 };

static const scree_manifold_limits limits = {0.0005F, 0.03F, 0};

typedef struct couple {
    specimen a, b; /* B's frame is the world */
    scree_manifold_hint hint;
    scree_vec3 normal;
} couple;

/* Prisms have faces of four corners, and of more than a facet holds. */
static void make_hull(specimen *s, test_random *random)
{
    uint32_t sides = random_index(random, 10);
    if (sides < 4) {
        specimen_make(s, random, SCREE_PIECE_HULL, 0.5F);
        return;
    }
    scree_vec3 points[SPECIMEN_POINTS];
    for (uint32_t i = 0; i < 2 * sides; i++) {
        float angle = 2 * SCREE_PI * (float)(i % sides) / (float)sides;
        points[i] = vec3(cosf(angle), i < sides ? -0.7F : 0.7F, sinf(angle));
    }
    *s = (specimen){0};
    assert_that(scree_form_make_hull(&s->form, &s->memory, points, 2 * sides) == SCREE_OK);
    specimen_finish(s, 0.5F);
    s->pose.rotation = sides % 2 ? random_rotation(random) : quat_identity();
}

/* Returns their distance. Most moves are small enough to leave the hint good. */
static float move_couple(couple *c, test_random *random, int move)
{
    scree_transform *pose = &c->a.pose;
    if (move == 0)
        pose->position = vec3_scale(random_unit_vector(random), 2);
    if (move > 1)
        pose->rotation = quat_mul(quat_from_turn(random_in_cube(random, move % 4 ? 0.01F : 0.3F)),
                                  pose->rotation);
    scree_gap gap = {0};
    for (int pass = 0; pass < 2; pass++) {
        scree_manifold_hint none = {0};
        gap = SCREE_WIDE(scree_piece_gap)(&c->a.piece, &c->b.piece, *pose, SCREE_HUGE, &none);
        float wanted = move % 3 ? random_uniform(random, -0.003F, 0.003F)
                                : random_uniform(random, -0.05F, 0.06F);
        pose->position =
            vec3_add_scaled(pose->position, gap.normal, pass == 0 ? gap.distance - wanted : 0);
    }
    return gap.distance;
}

static void set_lane(scree_hull_pairs *pairs, uint32_t lane, couple *c)
{
    scree_basis basis = basis_of(c->a.pose.rotation);
    pairs->a.hulls[lane] = c->a.piece.hull;
    pairs->b.hulls[lane] = c->b.piece.hull;
    pairs->a.scale[lane] = c->a.piece.scale;
    pairs->b.scale[lane] = c->b.piece.scale;
    wide3_set_lane(&pairs->axes.x, lane, basis.x);
    wide3_set_lane(&pairs->axes.y, lane, basis.y);
    wide3_set_lane(&pairs->axes.z, lane, basis.z);
    wide3_set_lane(&pairs->position, lane, c->a.pose.position);
    pairs->hints[lane] = &c->hint;
}

/* Returns the number of points. */
static int check_lane(couple *c, float distance, const scree_wide_manifold *manifold, uint32_t lane)
{
    c->normal = wide3_lane(&manifold->normal, lane);
    assert_near(separation_along(&c->a, &c->b, c->normal), manifold->distance[lane], 1e-5);
    assert_between(manifold->distance[lane], fminf(distance, limits.reach) - limits.slop,
                   distance + 1e-5F);
    if (manifold->distance[lane] > limits.reach)
        return 0;
    float deepest = SCREE_HUGE;
    int count = 0;
    for (; count < SCREE_MAX_POINTS && manifold->separations[count][lane] < SCREE_UNUSED; count++) {
        scree_vec3 point = wide3_lane(&manifold->arms[count], lane);
        float separation = manifold->separations[count][lane];
        assert_between(separation, manifold->distance[lane], limits.reach);
        assert_near(specimen_level(&c->b, point), 0, limits.slop);
        assert_near(specimen_level(&c->a, vec3_add_scaled(point, c->normal, -separation)), 0,
                    limits.slop);
        deepest = fminf(deepest, separation);
    }
    assert_near(deepest, distance, limits.slop);
    return count;
}

static void hulls_in_lanes_agree_with_the_reference(void **state)
{
    (void)state;
    static couple couples[SCREE_LANES];
    test_random random = {1};
    int seen[SCREE_MAX_POINTS + 1] = {0};
    const scree_wide_limits all = {lanes_splat(limits.slop), lanes_splat(limits.reach), false};
    for (int round = 0; round < GROUPS * MOVES; round++) {
        scree_hull_pairs pairs = {.bits = round % 5 ? SCREE_ALL_LANES : 0x5a};
        scree_wide_manifold manifold = {0};
        float distances[SCREE_LANES];
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            couple *c = &couples[lane];
            if (round % MOVES == 0) {
                *c = (couple){0};
                make_hull(&c->a, &random);
                make_hull(&c->b, &random);
                c->b.pose = transform_identity();
            }
            distances[lane] = move_couple(c, &random, round % MOVES);
            set_lane(&pairs, lane, c);
            wide3_set_lane(&manifold.normal, lane, c->normal);
        }
        SCREE_WIDE(scree_collide_hulls)(&pairs, &all, &manifold);
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            test_context("round %d, lane %u", round, lane);
            if (pairs.bits >> lane & 1)
                seen[check_lane(&couples[lane], distances[lane], &manifold, lane)]++;
            if (round % MOVES == MOVES - 1) {
                specimen_free(&couples[lane].a);
                specimen_free(&couples[lane].b);
            }
        }
    }
    for (int count = 0; count <= SCREE_MAX_POINTS; count++)
        assert_above(seen[count], 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hulls_in_lanes_agree_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
