/* Beds of 4 mm glass beads under load, against statics and Hertz's law. */
#include "grains/grains.h"

#define RADIUS 0.002
#define HALF_WIDTH (5.3 * RADIUS)
#define AREA (4 * HALF_WIDTH * HALF_WIDTH)
#define GLASS_MODULUS 6.3e10F
#define GLASS_RATIO 0.24F
#define DT 0.001F

enum { COUNT = 200, SETTLING_STEPS = 250, FLOOR = 4 };

static scree_load loads[COUNT];

typedef struct bin {
    scree_world *world;
    scree_body walls[FLOOR + 1]; /* at -x, +x, -z and +z, and then the floor */
} bin;

static void take_steps(scree_world *world, int count)
{
    for (int step = 0; step < count; step++)
        assert_ok(scree_world_step(world, DT));
}

/* The beads have the id 1. */
static bin fill_bin(scree_world_def settings, float friction, float wall_friction, float modulus)
{
    bin bed = {.world = scene_create_from(settings)};
    scree_body_def wall = scene_body(scree_shape_create_plane(bed.world));
    wall.material.friction = wall_friction;
    for (int i = 0; i <= FLOOR; i++) {
        double side = i == FLOOR ? 0 : i % 2 ? 1 : -1;
        wall.rotation =
            rotation_about(i < 2 ? (vector){0, 0, 1} : (vector){-1, 0, 0}, side * M_PI / 2);
        vector out = i < 2 ? (vector){side, 0, 0} : (vector){0, 0, side};
        bed.walls[i] = scene_add_static(bed.world, wall, vector_scale(out, HALF_WIDTH));
    }
    scree_body_def bead = scene_ball(bed.world, RADIUS);
    bead.material = (scree_material){.density = 2500,
                                     .friction = friction,
                                     .id = 1,
                                     .youngs_modulus = modulus,
                                     .poisson_ratio = GLASS_RATIO};
    double height = COUNT * ball_volume(RADIUS) / (0.25 * AREA);
    scree_aabb region = {{-HALF_WIDTH, 0, -HALF_WIDTH}, {HALF_WIDTH, height, HALF_WIDTH}};
    assert_near(fill_with(bed.world, bead, COUNT, region), COUNT, 0);
    return bed;
}

/* A steel lid that can only rise and sink, just above the beads. */
static scree_body add_piston(scree_world *world, double half_height)
{
    double top = 0;
    for (size_t i = 0; i < COUNT; i++)
        top = fmax(top, scene_read(world, grains[i]).position.y + RADIUS);
    scree_body_def lid =
        scene_box(world, (vector){0.99 * HALF_WIDTH, half_height, 0.99 * HALF_WIDTH});
    lid.material.density = 7800;
    lid.locks =
        SCREE_LOCK_X | SCREE_LOCK_Z | SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y | SCREE_LOCK_TURN_Z;
    return scene_add(world, lid, (vector){0, top + half_height, 0});
}

static void press(scree_world *world, scree_body piston, double pressure)
{
    scree_vec3 push = {0, (float)(-pressure * AREA), 0};
    assert_ok(scree_bodies_apply_forces(world, &piston, 1, &push, NULL));
    take_steps(world, 1);
}

/* Of the diameter, if each of a bead's five contacts bore the same share of the pressure. */
static double hertz_overlap(double pressure)
{
    const double fraction = 0.6, contacts = 5;
    double modulus = GLASS_MODULUS / (2 * (1 - GLASS_RATIO * GLASS_RATIO));
    return pow(1.5 * M_PI * pressure / (fraction * contacts * modulus), 2.0 / 3);
}

/* The walls are smooth, so the floor bears it all. The piston is seated at 1 kPa. */
static void a_piston_at_100_kilopascals_loads_the_floor_steadily(void **state)
{
    (void)state;
    const double pressure = 1e5, half_height = 0.005;
    for (int trial = 0; trial < 3; trial++) {
        bool elastic = trial == 2;
        int ramp = trial == 0 ? 50 : 1;
        /* A sudden load is refined at once, and a slow one by up to 64 steps a level. */
        int wait = trial == 0 ? 150 : 20;
        test_context("elastic %d, loaded in %d steps", elastic, ramp);
        scree_world_def settings = scene_def();
        settings.max_substeps = elastic ? 256 : settings.max_substeps;
        bin bed = fill_bin(settings, 0.3F, 0, elastic ? GLASS_MODULUS : 0);
        take_steps(bed.world, SETTLING_STEPS);
        scree_body piston = add_piston(bed.world, half_height);
        double weight = GRAVITY * (scree_body_mass(bed.world, piston) +
                                   COUNT * scree_body_mass(bed.world, grains[0]));
        for (int step = 0; step < 100; step++)
            press(bed.world, piston, 0.01 * pressure);
        double height = scene_read(bed.world, piston).position.y - half_height;
        for (int step = 1; step <= ramp + wait + 30; step++) {
            press(bed.world, piston, pressure * fmin(1, 0.01 + (double)step / ramp));
            if (step > ramp + wait) {
                double borne = -load_on(bed.world, bed.walls[FLOOR]).force.y;
                assert_near(borne / (pressure * AREA + weight), 1, 0.01);
                assert_near((scene_read(bed.world, piston).position.y - half_height) / height, 1,
                            0.03);
            }
        }
        scree_stats stats = scree_world_stats(bed.world);
        assert_near(stats.unresolved_count, 0, 0);
        if (elastic)
            assert_between(stats.mean_overlap / hertz_overlap(pressure), 0.5, 1.5);
        scree_world_destroy(bed.world);
    }
}

/* The sum of the changes of each bead's virial, over the sum of what they were. */
static double change_since(const scree_world *world, const scree_load *before)
{
    assert_ok(scree_bodies_read_loads(world, grains, COUNT, loads));
    double change = 0;
    double size = 0;
    for (size_t i = 0; i < COUNT; i++) {
        for (int k = 0; k < 6; k++) {
            change += fabsf(loads[i].virial[k] - before[i].virial[k]);
            size += fabsf(before[i].virial[k]);
        }
    }
    return change / size;
}

static void set_friction(scree_world *world, float friction, bool by_table)
{
    if (by_table) {
        assert_ok(scree_world_set_pair_material(world, 1, 1,
                                                &(scree_pair_material){.friction = friction}));
        return;
    }
    assert_ok(scree_bodies_read_defs(world, grains, COUNT, defs));
    for (size_t i = 0; i < COUNT; i++)
        defs[i].material.friction = friction;
    assert_ok(scree_bodies_update(world, grains, COUNT, defs));
}

/* Forces that were within the old cones are within wider ones. With no friction they are not. */
static void more_friction_leaves_the_stress_of_a_resting_bed(void **state)
{
    (void)state;
    static scree_load before[COUNT];
    for (int trial = 0; trial < 4; trial++) {
        bool by_table = trial % 2, asleep = trial / 2;
        test_context("by the table %d, asleep %d", by_table, asleep);
        bin bed = fill_bin(scene_def(), 0.2F, 0.5F, 0);
        take_steps(bed.world, 2 * SETTLING_STEPS);
        assert_ok(scree_bodies_set_awake(bed.world, grains, COUNT, !asleep));
        assert_ok(scree_bodies_read_loads(bed.world, grains, COUNT, before));
        set_friction(bed.world, 0.8F, by_table);
        for (int step = 0; step < 50; step++) {
            take_steps(bed.world, 1);
            assert_near(scree_world_stats(bed.world).awake_count, COUNT, 0);
            assert_below(change_since(bed.world, before), 0.01);
        }
        set_friction(bed.world, 0, by_table);
        take_steps(bed.world, 50);
        assert_above(change_since(bed.world, before), 0.1);
        scree_world_destroy(bed.world);
    }
}

/* Janssen: walls hold up a bed that has settled between them. At this step it is refined as it
 * lands. */
static void walls_bear_a_share_of_a_bed_that_is_refined(void **state)
{
    (void)state;
    test_open_fault("a bed swells as it is refined, which reverses the friction on its walls");
    bin bed = fill_bin(scene_def(), 0.5F, 0.5F, 0);
    for (int step = 0; step < 2 * SETTLING_STEPS; step++)
        assert_ok(scree_world_step(bed.world, 4 * DT));
    double weight = COUNT * GRAVITY * scree_body_mass(bed.world, grains[0]);
    double on_walls = 0;
    for (int i = 0; i < FLOOR; i++)
        on_walls -= load_on(bed.world, bed.walls[i]).force.y / weight;
    assert_between(on_walls, 0, 1);
    assert_near(on_walls - load_on(bed.world, bed.walls[FLOOR]).force.y / weight, 1, 0.01);
    scree_world_destroy(bed.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_piston_at_100_kilopascals_loads_the_floor_steadily),
        cmocka_unit_test(more_friction_leaves_the_stress_of_a_resting_bed),
        cmocka_unit_test(walls_bear_a_share_of_a_bed_that_is_refined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
