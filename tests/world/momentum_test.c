/* Collisions between free bodies keep the total momentum, linear and angular. */
#include "support/random.h"
#include "support/specimens.h"

enum { SIDE = 6, COUNT = SIDE * SIDE * SIDE };

typedef struct totals {
    vector linear, angular;
    double linear_scale, angular_scale; /* sums of magnitudes, against which errors are judged */
    double energy;
} totals;

static totals sum_up(const scree_world *world, const specimen_body *bodies)
{
    totals sum = {0};
    for (int i = 0; i < COUNT; i++) {
        body_state now = scene_read(world, bodies[i].body);
        vector linear = vector_scale(now.velocity, scree_body_mass(world, bodies[i].body));
        vector angular = vector_add(vector_cross(now.position, linear),
                                    specimen_spin_momentum(world, bodies[i]));
        sum.linear = vector_add(sum.linear, linear);
        sum.angular = vector_add(sum.angular, angular);
        sum.linear_scale += vector_length(linear);
        sum.angular_scale += vector_length(angular);
        sum.energy += specimen_kinetic_energy(world, bodies[i]);
    }
    return sum;
}

/* A cloud of mixed bodies that whirls about Y as it falls in on itself. */
static void add_cloud(scree_world *world, specimen_body *bodies, double speed, float restitution)
{
    const specimen *const kinds[] = {&sphere_specimen, &box_specimen, &capsule_specimen};
    test_random random = {1};
    for (int i = 0; i < COUNT; i++) {
        int row = i / SIDE;
        int layer = row / SIDE;
        vector place = {i % SIDE - 2.5, row % SIDE - 2.5, layer - 2.5};
        vector whirl = vector_cross((vector){0, 0.3, 0}, place);
        vector heading = vector_add(vector_add(whirl, vector_scale(place, -1)),
                                    vector_from(random_in_cube(&random, 1)));
        const specimen *kind = kinds[random_index(&random, 3)];
        scree_body_def def = scene_body(kind->create(world));
        def.scale = random_uniform(&random, 0.5f, 0.95f);
        def.material.density = random_uniform(&random, 500, 3000);
        def.material.restitution = restitution;
        def.rotation = random_rotation(&random);
        def.linear_velocity = vector_round(vector_scale(heading, speed / 3));
        def.angular_velocity = random_in_cube(&random, 3);
        bodies[i] = (specimen_body){kind, def.scale, scene_add(world, def, place)};
    }
}

static void collapse_cloud(double speed, float restitution)
{
    test_context("%g m/s, restitution %g", speed, (double)restitution);
    scree_world *world = scene_create_weightless();
    specimen_body bodies[COUNT];
    add_cloud(world, bodies, speed, restitution);
    totals before = sum_up(world, bodies);
    scene_step(world, (int)(3 * STEPS_PER_SECOND / speed));
    totals after = sum_up(world, bodies);

    assert_between(after.energy / before.energy, 0.01, 0.9); /* They did collide. */
    assert_below(vector_distance(after.linear, before.linear) / before.linear_scale, 1e-5);
    /* An impulse acts where the contact was found, and the bodies move on within the step. */
    assert_below(vector_distance(after.angular, before.angular) / before.angular_scale, 0.01);
    scree_world_destroy(world);
}

static void slow_contacts_conserve_momentum(void **state)
{
    (void)state;
    collapse_cloud(1, 0);
}

static void impacts_conserve_momentum(void **state)
{
    (void)state;
    collapse_cloud(6, 0);
    collapse_cloud(6, 0.5f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_contacts_conserve_momentum),
        cmocka_unit_test(impacts_conserve_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
