/* Denormals are not flushed, so a number can be above zero and yet have no finite inverse. Inputs
 * that are that small, or whose squares are, must act as zero does. */
#include "support/scene.h"

static bool is_unit(scree_vec3 v)
{
    return fabs(vector_distance(vector_from(v), (vector){0, 0, 0}) - 1) < 1e-3;
}

static scree_shape create_shape(scree_world *world, int kind)
{
    if (kind == 0)
        return scree_shape_create_sphere(world, 0.5f);
    if (kind == 1)
        return scree_shape_create_box(world, (scree_vec3){0.5f, 0.5f, 0.25f});
    return kind == 2 ? scree_shape_create_capsule(world, 0.25f, 0.25f)
                     : scree_shape_create_cylinder(world, 0.5f, 0.5f);
}

static void check_casts(const scree_world *world, scree_shape shape, float tiny)
{
    scree_hit hit = scree_cast_ray(world, (scree_ray){{tiny, 5, 0}, {tiny, -10, -tiny}}, NULL);
    assert_that(hit.body.id && is_unit(hit.normal) && hit.fraction > 0 && hit.fraction < 0.5f);
    scree_vec3 nowhere = {tiny, -tiny, 0};
    assert_that(!scree_cast_ray(world, (scree_ray){{0, 5, 0}, nowhere}, NULL).body.id);
    scree_pose pose = {{0, 5, 0}, {tiny, 0, 0, 1}};
    assert_that(!scree_cast_shape(world, shape, 1, pose, nowhere, NULL).body.id);
    pose.position.y = 0.5;
    hit = scree_cast_shape(world, shape, 1, pose, nowhere, NULL);
    assert_that(hit.body.id && hit.fraction == 0 && isfinite(hit.normal.x + hit.normal.y));
}

/* One body rests on the ground, and two start all but in one place. */
static void check_world(int kind, float tiny)
{
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_body_def def = scene_body(create_shape(world, kind));
    def.rotation = (scree_quat){tiny, 0, -tiny, 1};
    def.linear_velocity = def.angular_velocity = (scree_vec3){tiny, 0, tiny};
    def.material.rolling_resistance = 0.1f;
    scree_body bodies[] = {scene_add(world, def, (vector){0, 0.5, 0}),
                           scene_add(world, def, (vector){0, 5, 20}),
                           scene_add(world, def, (vector){tiny, 5, 20})};
    check_casts(world, def.shape, tiny);
    scene_step(world, 5);
    for (int i = 0; i < 3; i++)
        assert_that(scree_body_is_awake(world, bodies[i])); /* and so not frozen */
    assert_near(scree_body_pose(world, bodies[0]).position.y, 0.5, 0.01);
    scree_world_destroy(world);
}

static void tiny_offsets_speeds_and_turns_do_no_harm(void **state)
{
    (void)state;
    for (int kind = 0; kind < 4; kind++) {
        for (int exponent = -40; exponent >= -149; exponent--) {
            test_context("shape %d, 2^%d", kind, exponent);
            check_world(kind, ldexpf(1, exponent));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiny_offsets_speeds_and_turns_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
