/* Beds of grains come to rest without sinking into themselves, and a gas of them stays apart. */
#include "support/random.h"
#include "support/scene.h"

enum { MOST_GRAINS = 4096 };

/* Grains in a square bin whose floor is y = 0, with a corner at the origin. */
typedef struct bed {
    scree_world *world;
    scree_body floor;
    scree_body_def grain; /* of the next one; its shape is 1 m across */
    test_random random;
    double width, dt;
    int count;
    scree_body bodies[MOST_GRAINS];
    double sizes[MOST_GRAINS];
    scree_point positions[MOST_GRAINS]; /* as of the last step */
    scree_vec3 velocities[MOST_GRAINS];
} bed;

static scree_body add_wall(scree_world *world, vector normal, vector point, float friction)
{
    scree_body_def def = scene_body(scree_shape_create_plane(world));
    if (normal.y < 1)
        def.rotation = normal.y < 0
                           ? rotation_about((vector){1, 0, 0}, M_PI)
                           : rotation_about(vector_cross((vector){0, 1, 0}, normal), M_PI / 2);
    def.material.friction = friction;
    return scene_add_static(world, def, point);
}

static bed *bed_create(scree_world_def settings, scene_form form, double width, float wall_friction)
{
    bed *made = calloc(1, sizeof *made);
    assert_that(made);
    scree_world *world = made->world = scene_create_from(settings);
    made->grain = scene_ball_or_cube(world, form, 0.5);
    made->random = (test_random){1};
    made->width = width;
    made->dt = TIME_STEP;
    made->floor = add_wall(world, (vector){0, 1, 0}, (vector){0, 0, 0}, 0.5f);
    add_wall(world, (vector){1, 0, 0}, (vector){0, 0, 0}, wall_friction);
    add_wall(world, (vector){0, 0, 1}, (vector){0, 0, 0}, wall_friction);
    add_wall(world, (vector){-1, 0, 0}, (vector){width, 0, 0}, wall_friction);
    add_wall(world, (vector){0, 0, -1}, (vector){0, 0, width}, wall_friction);
    return made;
}

static void bed_destroy(bed *scene)
{
    scree_world_destroy(scene->world);
    free(scene);
}

static void bed_add(bed *scene, double size, vector place)
{
    assert_that(scene->count < MOST_GRAINS);
    scene->grain.scale = (float)size;
    scene->sizes[scene->count] = size;
    scene->positions[scene->count] = place;
    scene->bodies[scene->count++] = scene_add(scene->world, scene->grain, place);
}

/* Layers of side x side grains, each within `spread` of `size` as a share, on a jittered lattice
 * that fills the bin's width. */
static void bed_pour(bed *scene, int side, int layers, double size, double spread)
{
    double pitch = scene->width / side;
    double largest = size * (1 + spread);
    for (int i = 0; i < side * side * layers; i++) {
        int row = i / side;
        int layer = row / side;
        vector draw = vector_from(random_in_cube(&scene->random, 1));
        double play = (pitch - largest) / 2;
        bed_add(scene, size * (1 + spread * draw.y),
                (vector){(i % side + 0.5) * pitch + play * draw.x, (layer + 0.5) * 1.01 * largest,
                         (row % side + 0.5) * pitch + play * draw.z});
    }
}

/* Lowers a ball at a random place until it would touch another, or the floor. */
static void bed_deposit(bed *scene, double size)
{
    vector draw = vector_from(random_in_cube(&scene->random, 0.5f));
    double room = scene->width - size;
    vector place = {scene->width / 2 + room * draw.x, size / 2, scene->width / 2 + room * draw.z};
    for (int i = 0; i < scene->count; i++) {
        vector other = scene->positions[i];
        double reach = (size + scene->sizes[i]) / 2;
        double aside = hypot(place.x - other.x, place.z - other.z);
        if (aside < reach)
            place.y = fmax(place.y, other.y + sqrt(reach * reach - aside * aside));
    }
    bed_add(scene, size, place);
}

static void bed_run_to(bed *scene, double time)
{
    while (scree_world_time(scene->world) < time - scene->dt / 2)
        assert_ok(scree_world_step(scene->world, (float)scene->dt));
    scree_body_arrays arrays = {.positions = scene->positions,
                                .linear_velocities = scene->velocities};
    assert_ok(scree_bodies_read(scene->world, scene->bodies, (size_t)scene->count, &arrays));
}

/* Twice the mean height, which is the depth of an even bed. */
static double depth_of(const bed *scene)
{
    double sum = 0;
    for (int i = 0; i < scene->count; i++)
        sum += scene->positions[i].y;
    return 2 * sum / scene->count;
}

/* The root of the mean square. */
static double speed_of(const bed *scene)
{
    double sum = 0;
    for (int i = 0; i < scene->count; i++)
        sum += pow(vector_length(vector_from(scene->velocities[i])), 2);
    return sqrt(sum / scene->count);
}

/* The worst of a ball with another or with the floor, by brute force. */
static double overlap_of(const bed *scene)
{
    double worst = 0;
    for (int i = 0; i < scene->count; i++) {
        worst = fmax(worst, scene->sizes[i] / 2 - scene->positions[i].y);
        for (int j = 0; j < i; j++) {
            double reach = (scene->sizes[i] + scene->sizes[j]) / 2;
            if (fabs(scene->positions[i].y - scene->positions[j].y) < reach)
                worst =
                    fmax(worst, reach - vector_distance(scene->positions[i], scene->positions[j]));
        }
    }
    return worst;
}

/* What the floor carries, as a share of the bed's weight. */
static double floor_load_of(const bed *scene)
{
    enum { CAPACITY = 256 };
    scree_contact contacts[CAPACITY];
    size_t count = scree_body_read_contacts(scene->world, scene->floor, contacts, CAPACITY);
    assert_below(count, CAPACITY);
    double load = 0;
    for (size_t i = 0; i < count; i++)
        load -= contacts[i].force.y;
    double mass = 0;
    for (int i = 0; i < scene->count; i++)
        mass += scree_body_mass(scene->world, scene->bodies[i]);
    return load / (GRAVITY * mass);
}

typedef struct extent {
    double least, most;
} extent;

/* Runs to `start`, and then takes a measure at every step until `end`, or until all sleep. */
static extent bed_watch(bed *scene, double (*measure)(const bed *), double start, double end)
{
    extent seen = {INFINITY, -INFINITY};
    for (int step = 0; step <= (end - start) / scene->dt; step++) {
        bed_run_to(scene, start + step * scene->dt);
        double value = measure(scene);
        assert_that(isfinite(value));
        seen = (extent){fmin(seen.least, value), fmax(seen.most, value)};
        if (step > 0 && scree_world_stats(scene->world).awake_count == 0)
            break;
    }
    return seen;
}

/* About 30 deep. Times are in sqrt(size / g), in which the top grain falls for 8. */
static extent settle(double size, double dt, float threshold, float restitution)
{
    test_context("grains of %g m, threshold %g m/s, restitution %g", size, (double)threshold,
                 (double)restitution);
    double unit = sqrt(size / GRAVITY);
    scree_world_def settings = scree_world_def_default();
    settings.restitution_threshold = threshold;
    bed *scene = bed_create(settings, SCENE_BALL, 3.9 * size, 0);
    scene->dt = dt;
    scene->grain.material.restitution = restitution;
    bed_pour(scene, 3, 50, size, 0.1);
    extent depth = bed_watch(scene, depth_of, 75 * unit, 80 * unit);
    assert_below(bed_watch(scene, speed_of, 80 * unit, 85 * unit).most / (size / unit), 0.01);
    bed_destroy(scene);
    return depth;
}

/* Each bed may overlap by the tolerance, and two pours of so few grains differ by 2% more. */
static void restitution_does_not_change_a_bed_at_rest(void **state)
{
    (void)state;
    const struct {
        double size, dt;
        float threshold;
    } trials[] = {{0.004, 1.0 / 500, 0.01f}, {1, TIME_STEP, 1}, {0.1, TIME_STEP, 0}};
    for (int i = 0; i < 3; i++) {
        extent dead = settle(trials[i].size, trials[i].dt, trials[i].threshold, 0);
        extent lively = settle(trials[i].size, trials[i].dt, trials[i].threshold, 0.5f);
        assert_near(lively.least / dead.most, 1, 2 * TOLERANCE + 0.02);
        assert_near(lively.most / dead.least, 1, 2 * TOLERANCE + 0.02);
    }
}

static void bin_of_bouncy_balls_comes_to_rest(void **state)
{
    (void)state;
    test_context("2,052 balls of 10 cm, restitution 0.8");
    bed *scene = bed_create(scree_world_def_default(), SCENE_BALL, 1, 0.5f);
    scene->grain.material.restitution = 0.8f;
    bed_pour(scene, 6, 57, 0.1, 0);
    assert_below(bed_watch(scene, speed_of, 20, 20.5).most, 0.005);
    bed_destroy(scene);
}

/* The walls are smooth, so the floor carries it all. */
static void deep_bed_stops_ringing(void **state)
{
    (void)state;
    test_context("4 mm beads, 200 deep");
    const double size = 0.004;
    bed *scene = bed_create(scree_world_def_default(), SCENE_BALL, 2.6 * size, 0);
    scene->dt = 1.0 / 500;
    bed_pour(scene, 2, 330, size, 0.1);
    extent load = bed_watch(scene, floor_load_of, 3, 3.5);
    assert_near(load.least, 1, 0.025);
    assert_near(load.most, 1, 0.025);
    assert_above(depth_of(scene) / size, 180);
    bed_destroy(scene);
}

static extent pour_deep(scene_form form, int substeps)
{
    const double size = 0.1;
    scree_world_def settings = scree_world_def_default();
    settings.substeps = substeps;
    bed *scene = bed_create(settings, form, 3.9 * size, 0);
    bed_pour(scene, 3, form == SCENE_BALL ? 175 : 100, size, 0.1);
    extent depth = bed_watch(scene, depth_of, 4, 4.5);
    bed_destroy(scene);
    return depth;
}

static void deep_bed_packs_as_with_many_substeps(void **state)
{
    (void)state;
    for (scene_form form = SCENE_BALL; form < SCENE_FORM_COUNT; form++) {
        test_context("%ss of 10 cm, 100 deep", scene_form_name(form));
        extent stiff = pour_deep(form, 64);
        extent depth = pour_deep(form, scree_world_def_default().substeps);
        assert_near(stiff.most / depth.least, 1, 0.02);
        assert_near(stiff.least / depth.most, 1, 0.02);
    }
}

static void fines_are_not_crushed(void **state)
{
    (void)state;
    test_context("sizes from 5 to 50 cm, 35 mean sizes deep");
    const double smallest = 0.05;
    bed *scene = bed_create(scree_world_def_default(), SCENE_BALL, 20 * smallest, 0);
    for (int i = 0; i < 280; i++)
        bed_deposit(scene, smallest * pow(10, random_uniform(&scene->random, 0, 1)));
    assert_below(bed_watch(scene, overlap_of, 6, 7).most / smallest, 0.05);
    bed_destroy(scene);
}

static void boulder_rests_on_a_bed(void **state)
{
    (void)state;
    test_context("a ball of 1 m, dropped 0.5 m on balls of 10 cm");
    bed *scene = bed_create(scree_world_def_default(), SCENE_BALL, 1.05, 0.5f);
    bed_pour(scene, 8, 9, 0.1, 0.1);
    bed_run_to(scene, 1);
    bed_add(scene, 1, (vector){scene->width / 2, depth_of(scene) + 1, scene->width / 2});
    assert_below(bed_watch(scene, overlap_of, 4, 5).most, 0.01);
    bed_destroy(scene);
}

/* The benchmark's `discs`: 31% of the plane is covered, and they move a sixth of a width a step. */
static void dense_gas_hardly_overlaps(void **state)
{
    (void)state;
    enum { SIDE = 40 };
    test_context("%d elastic discs", SIDE * SIDE);
    const double pitch = 1.6;
    scree_world_def settings = scene_weightless_def();
    settings.planar = true;
    settings.restitution_threshold = 0;
    bed *scene = bed_create(settings, SCENE_BALL, SIDE * pitch, 0);
    add_wall(scene->world, (vector){0, -1, 0}, (vector){0, scene->width, 0}, 0);
    scene->grain.material.friction = 0;
    scene->grain.material.restitution = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        double speed = random_uniform(&scene->random, 5, 10);
        double heading = random_uniform(&scene->random, 0, 360) * DEGREE;
        scene->grain.linear_velocity =
            vector_round((vector){speed * cos(heading), speed * sin(heading), 0});
        bed_add(scene, 1, (vector){(i % SIDE + 0.5) * pitch, (row + 0.5) * pitch, 1});
    }
    bed_run_to(scene, 0);
    double speed = speed_of(scene);
    assert_below(bed_watch(scene, overlap_of, 0, 3).most, 0.05);
    assert_near(pow(speed_of(scene) / speed, 2), 1, 0.01);
    bed_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restitution_does_not_change_a_bed_at_rest),
        cmocka_unit_test(bin_of_bouncy_balls_comes_to_rest),
        cmocka_unit_test(deep_bed_stops_ringing),
        cmocka_unit_test(deep_bed_packs_as_with_many_substeps),
        cmocka_unit_test(fines_are_not_crushed),
        cmocka_unit_test(boulder_rests_on_a_bed),
        cmocka_unit_test(dense_gas_hardly_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
