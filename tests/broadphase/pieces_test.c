/* Which pieces of meshes and clumps are paired. */
#include "support/random.h"
#include "support/scene.h"

enum { PARTS = 5, CLUMPS = 60 };

typedef struct sphere {
    vector centre;
    double radius;
} sphere;

/* Clumps of one to five spheres at several scales, a few of them static. */
static void clumps_have_the_contacts_of_their_spheres(void **state)
{
    (void)state;
    static sphere spheres[CLUMPS][PARTS];
    test_random random = {3};
    scree_world *world = scene_create_weightless();
    for (int i = 0; i < CLUMPS; i++) {
        scree_compound_part parts[PARTS];
        scree_body_def def = scree_body_def_default();
        def.position = vector_from(random_in_cube(&random, 3));
        def.rotation = random_rotation(&random);
        def.scale = random_uniform(&random, 0.5F, 2);
        def.type = i % 7 == 6 ? SCREE_STATIC : SCREE_DYNAMIC;
        def.ccd = SCREE_CCD_DISCRETE; /* so that only what overlaps is a contact */
        for (int k = 0; k <= i % PARTS; k++) {
            float radius = random_uniform(&random, 0.2F, 0.4F);
            vector place = vector_from(random_in_cube(&random, 0.5F));
            parts[k] =
                (scree_compound_part){scene_ball(world, radius).shape, {place, {0, 0, 0, 1}}};
            vector arm = vector_rotate(def.rotation, vector_scale(place, def.scale));
            spheres[i][k] = (sphere){vector_add(def.position, arm), radius * def.scale};
        }
        def.shape = scree_shape_create_compound(world, parts, (size_t)(i % PARTS) + 1);
        scene_add(world, def, def.position);
    }
    size_t overlaps = 0;
    for (int a = 0; a < CLUMPS * PARTS; a++) {
        for (int b = a - a % PARTS + PARTS; b < CLUMPS * PARTS; b++) {
            sphere one = spheres[a / PARTS][a % PARTS];
            sphere other = spheres[b / PARTS][b % PARTS];
            overlaps += one.radius > 0 && other.radius > 0 &&
                        !(a / PARTS % 7 == 6 && b / PARTS % 7 == 6) &&
                        vector_distance(one.centre, other.centre) < one.radius + other.radius;
        }
    }
    scene_step(world, 1);
    assert_above(overlaps, CLUMPS);
    assert_near(scree_world_stats(world).contact_count, overlaps, 0);
    scree_world_destroy(world);
}

/* A ball two radii above a fine mesh, which turns about an axis in its own plane, 50 radii away. */
static size_t count_contacts_over_paddle(float spin, bool rides)
{
    enum { SIDE = 64 };
    static const float heights[SIDE * SIDE];
    scree_world *world = scene_create_weightless();
    scree_body_def paddle =
        scene_body(scree_shape_create_height_field(world, heights, SIDE, SIDE, 0.05F));
    paddle.type = SCREE_KINEMATIC;
    paddle.angular_velocity.z = spin;
    scene_add(world, paddle, (vector){0, 0, 0});
    scree_body_def ball = scene_ball(world, 0.02);
    ball.linear_velocity = (scree_vec3){rides ? -0.06F * spin : 0, rides ? spin : 0, 0};
    scene_add(world, ball, (vector){1, 0.06, 1});
    scene_step(world, 1);
    size_t count = scree_world_stats(world).contact_count;
    scree_world_destroy(world);
    return count;
}

/* The mesh moves five radii under the ball in the step. */
static void a_rider_has_no_contact_with_a_carrier_that_it_does_not_near(void **state)
{
    (void)state;
    assert_near(count_contacts_over_paddle(6, true), 0, 0);
    assert_above(count_contacts_over_paddle(6, false), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clumps_have_the_contacts_of_their_spheres),
        cmocka_unit_test(a_rider_has_no_contact_with_a_carrier_that_it_does_not_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
