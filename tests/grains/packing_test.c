/* Gases, beds and packings in periodic cells, against what is known of them. */
#include "grains/cell.h"
#include "support/sheet.h"

static scree_load loads[MOST_GRAINS];

static scree_aabb cube_for(size_t count, double radius, double fraction)
{
    double half = cbrt((double)count * ball_volume(radius) / fraction) / 2;
    return box_about_origin(half, half, half);
}

static double twice_kinetic_energy(const scree_world *world, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(scene_read(world, grains[i]).speed, 2) * scree_body_mass(world, grains[i]);
    return sum;
}

/* Minus the trace of the virial: three times the contacts' pressure, times the volume. */
static double compression(const scree_world *world, size_t count)
{
    assert_ok(scree_bodies_read_loads(world, grains, count, loads));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum -= (double)loads[i].virial[0] + loads[i].virial[1] + loads[i].virial[2];
    return sum;
}

static void a_hard_sphere_gas_follows_carnahan_and_starling(void **state)
{
    (void)state;
    enum { COUNT = 400, STEPS = 600 };
    scree_world_def settings = with_cell(scene_weightless_def(), "xyz", cube_for(COUNT, 0.5, 0.1));
    settings.restitution_threshold = 0;
    scree_world *world = scene_create_from(settings);
    scree_body_def def = scene_ball(world, 0.5);
    def.material.friction = 0;
    def.material.restitution = 1;
    test_random random = {5};
    for (size_t i = 0; i < COUNT; i++) {
        defs[i] = def;
        defs[i].linear_velocity = random_in_cube(&random, 1);
        if (i % 2 == 1)
            defs[i].linear_velocity =
                vector_round(vector_scale(vector_from(defs[i - 1].linear_velocity), -1));
    }
    assert_near(scree_bodies_fill(world, defs, COUNT, settings.cell, 1, grains), COUNT, 0);
    const double fractions[] = {0.1, 0.2, 0.3, 0.38};
    for (int k = 0; k < 4; k++) {
        double phi = fractions[k];
        test_context("fraction %g", phi);
        for (int step = 1; step <= 150; step++) {
            double from = fractions[k > 0 ? k - 1 : 0];
            assert_ok(scree_world_set_cell(
                world, cube_for(COUNT, 0.5, from + (phi - from) * fmin(step / 100.0, 1))));
            scene_step(world, 1);
        }
        double first = twice_kinetic_energy(world, COUNT);
        double virial = 0;
        for (int step = 0; step < STEPS; step++) {
            scene_step(world, 1);
            virial += compression(world, COUNT) / STEPS;
        }
        double last = twice_kinetic_energy(world, COUNT);
        assert_near(last / first, 1, 0.02);
        double theory = (1 + phi + phi * phi - phi * phi * phi) / pow(1 - phi, 3);
        assert_near((1 + 2 * virial / (first + last)) / theory, 1, 0.03);
    }
    scree_world_destroy(world);
}

/* The cell shrinks until the contacts push back, and is then held at a small pressure. Frictionless
 * spheres jam with six contacts each, less a few rattlers. */
static void frictionless_spheres_jam_at_random_close_packing(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    double phi = 0.25;
    scree_world *world =
        scene_create_from(with_cell(scene_weightless_def(), "xyz", cube_for(COUNT, 0.5, phi)));
    scree_body_def def = scene_ball(world, 0.5);
    def.material.friction = 0;
    def.linear_damping = 1;
    assert_near(fill_with(world, def, COUNT, cube_for(COUNT, 0.5, phi)), COUNT, 0);
    double overlap = 0;
    for (int step = 0; step < 1500; step++) {
        const double wanted = 0.004;
        phi += 0.25 * (wanted - overlap);
        assert_ok(scree_world_set_cell(world, cube_for(COUNT, 0.5, phi)));
        scene_step(world, 1);
        overlap = scree_world_stats(world).mean_overlap;
    }
    assert_above(compression(world, COUNT), 0);
    double contacts = 0;
    for (size_t i = 0; i < COUNT; i++)
        contacts += loads[i].contact_count;
    assert_above(contacts / COUNT, 5.5);
    assert_near(phi * pow(1 - overlap, 3), 0.64, 0.01);
    scree_world_destroy(world);
}

typedef struct bed {
    double height, floor_load;
} bed;

/* The same bodies on the same floor, which is just as wide as the cell. */
static bed pour_bed(int floor_kind, double edge)
{
    enum { COUNT = 240 };
    scree_world_def settings = with_cell(
        scene_def(), "xz", (scree_aabb){{edge - 1, 0, -1 - edge}, {edge + 1, 0, 1 - edge}});
    scree_world *world = scene_create_from(settings);
    scree_body_def ground = floor_kind == 0   ? scene_body(scree_shape_create_plane(world))
                            : floor_kind == 1 ? scene_box(world, (vector){1, 0.25, 1})
                                              : scene_body(sheet_create(world, 1, 1, 2));
    scree_body floor = scene_add_static(world, ground, (vector){0, floor_kind == 1 ? -0.25 : 0, 0});
    define_mixture(world, COUNT, 0.45);
    for (size_t i = 0; i < COUNT; i++)
        defs[i].linear_velocity = (scree_vec3){2, 0, 1};
    assert_near(
        scree_bodies_fill(world, defs, COUNT, (scree_aabb){{-1, 0, -1}, {1, 2.5, 1}}, 3, grains),
        COUNT, 0);
    scene_step(world, 150);
    bed result = {0};
    double mass = 0;
    for (size_t i = 0; i < COUNT; i++) {
        vector at = scene_read(world, grains[i]).position;
        assert_above(at.y, 0);
        assert_between(at.x, edge - 1.01, edge + 1.01);
        mass += scree_body_mass(world, grains[i]);
        result.height += scree_body_mass(world, grains[i]) * at.y;
    }
    assert_ok(scree_bodies_read_loads(world, &floor, 1, loads));
    result = (bed){result.height / mass, -loads[0].force.y / (mass * GRAVITY)};
    scree_world_destroy(world);
    return result;
}

static void a_bed_is_the_same_wherever_the_edge_lies(void **state)
{
    (void)state;
    double height = 0;
    for (int trial = 0; trial < 6; trial++) {
        test_context("floor %d, edge %d", trial / 2, trial % 2);
        bed result = pour_bed(trial / 2, trial % 2 ? 0.7 : 0);
        height = trial == 0 ? result.height : height;
        assert_near(result.height / height, 1, 0.05);
        assert_near(result.floor_load, 1, 0.02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hard_sphere_gas_follows_carnahan_and_starling),
        cmocka_unit_test(frictionless_spheres_jam_at_random_close_packing),
        cmocka_unit_test(a_bed_is_the_same_wherever_the_edge_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
