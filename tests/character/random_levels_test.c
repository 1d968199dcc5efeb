/* Characters in random levels. SCREE_SEED picks one. */
#include "character/walker.h"
#include "support/random.h"

#define ROOM 5.0

static scree_shape random_solid(scree_world *world, test_random *random)
{
    scree_vec3 points[10];
    for (int i = 0; i < 10; i++)
        points[i] = random_in_cube(random, 1);
    scree_vec3 size = {fabsf(points[0].x) + 0.01f, fabsf(points[0].y) + 0.01f,
                       fabsf(points[0].z) + 0.1f};
    switch (random_index(random, 6)) {
    case 0:
        return scree_shape_create_sphere(world, size.z);
    case 1:
        return scree_shape_create_capsule(world, size.z / 2, size.x);
    case 2:
        return scree_shape_create_cylinder(world, size.z, size.x);
    case 3:
        return scree_shape_create_hull(world, points, 10);
    default:
        return scree_shape_create_box(world, size);
    }
}

/* A closed room with rough ground, solids and stray triangles at all angles, and loose bodies. The
 * character drops in from above them. */
static void add_level(scree_world *world, test_random *random)
{
    scene_add_room(world, ROOM, 0.01);
    float heights[15 * 15];
    float roughness = random_uniform(random, 0, 1);
    for (int i = 0; i < 15 * 15; i++)
        heights[i] = random_index(random, 60) ? random_uniform(random, 0, roughness) : SCREE_HOLE;
    scene_add_static(world,
                     scene_body(scree_shape_create_height_field(world, heights, 15, 15, 0.75f)),
                     (vector){-5.25, -ROOM, -5.25});
    for (int i = 0; i < 50; i++) {
        const uint32_t indices[] = {0, 1, 2, 1, 2, 3};
        scree_vec3 corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] = random_in_cube(random, 1);
        scree_body_def def =
            scene_body(i < 6 ? scree_shape_create_mesh(world, corners, 4, indices, 2)
                             : random_solid(world, random));
        vector place = vector_from(random_in_cube(random, 4.5f));
        def.type = i < 40 ? SCREE_STATIC : SCREE_DYNAMIC;
        def.scale = i < 40 ? 1 : 0.4f;
        def.material.density = 100;
        def.rotation = i % 4 ? random_rotation(random) : def.rotation;
        place.y = i < 40 ? place.y / 3 - 4 : place.y / 9 - 1;
        scene_add(world, def, place);
    }
}

static double roam(uint64_t seed)
{
    test_random random = {seed};
    scree_world *world = scene_create_from(scree_world_def_default());
    add_level(world, &random);
    walker self = walker_add(world, (build)(seed % BUILD_COUNT), (vector){0, 2, 0});
    self.def.max_slope = random_uniform(&random, 0.3f, 1.3f);
    self.def.step_height = random_uniform(&random, 0, 0.6f);
    double covered = 0;
    for (int leg = 0; leg < 30; leg++) {
        test_context("SCREE_SEED=%d, leg %d", (int)seed, leg);
        scree_vec3 velocity = random_in_cube(&random, random_index(&random, 5) ? 6 : 60);
        self.rise += self.footing.ground.id && random_index(&random, 3) == 0 ? 6 : 0;
        vector start = self.feet;
        walker_go(&self, velocity.x, velocity.z, 15);
        covered += hypot(self.feet.x - start.x, self.feet.z - start.z);
        assert_that(fabs(self.feet.x) < ROOM && fabs(self.feet.y) < ROOM &&
                    fabs(self.feet.z) < ROOM);
    }
    scree_world_destroy(world);
    return covered;
}

static void it_never_ends_inside_anything_in_random_levels(void **state)
{
    (void)state;
    enum { LEVELS = 16 };
    const char *chosen = getenv("SCREE_SEED");
    if (chosen) {
        roam(strtoull(chosen, NULL, 10));
        return;
    }
    double covered = 0;
    for (uint64_t seed = 0; seed < LEVELS; seed++)
        covered += roam(seed);
    /* One that stood still would pass too. */
    assert_above(covered / LEVELS, 2 * ROOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_never_ends_inside_anything_in_random_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
