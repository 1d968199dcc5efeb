/* Drops a column of balls and blocks, which slumps into a heap. Shows bulk creation and reading. */
#include "support/sample.h"

#define SPACING 0.6F /* m between bodies, which are up to 0.5 m across */

static scree_body_def stone(scree_shape ball, scree_shape block, uint64_t *seed)
{
    scree_body_def def = scree_body_def_default();
    def.shape = random_between(seed, 0, 1) < 0.9F ? ball : block;
    def.scale = random_between(seed, 0.75F, 1);
    def.rotation = (scree_quat){random_between(seed, -1, 1), random_between(seed, -1, 1),
                                random_between(seed, -1, 1), 1};
    def.material.friction = 0.7F;
    def.material.rolling_resistance = 0.3F; /* without it, balls roll away and never heap */
    return def;
}

/* Fills a cylinder, layer by layer. */
static void add_column(scree_world *world, float radius, scree_body *bodies, size_t count)
{
    scree_shape ball = scree_shape_create_sphere(world, 0.25F);
    scree_shape block = scree_shape_create_box(world, vec3(0.18F, 0.13F, 0.15F));
    scree_body_def *defs = allocate(count, sizeof *defs);
    uint64_t seed = 1;
    int side = 2 * (int)(radius / SPACING) + 1;
    size_t placed = 0;
    for (int cell = 0; placed < count; cell++) {
        int column = cell % side - side / 2;
        int row = cell / side % side - side / 2;
        int layer = cell / (side * side);
        float shift = layer % 2 ? 0.25F : -0.25F;
        scree_vec3 at = vec3((float)column + shift, (float)layer + 1, (float)row + shift);
        if (hypotf((float)column, (float)row) * SPACING <= radius) {
            scree_body_def def = stone(ball, block, &seed);
            at.x += random_between(&seed, -0.06F, 0.06F);
            at.z += random_between(&seed, -0.06F, 0.06F);
            def.position = to_point(scaled(at, SPACING));
            def.user_data =
                palette(0.5F + (float)column / (float)side + random_between(&seed, -0.15F, 0.15F));
            defs[placed++] = def;
        }
    }
    scree_bodies_create(world, defs, count, bodies);
    check_last_call();
    free(defs);
}

/* Returns whether the ground held every body. */
static bool report(const scree_world *world, const scree_body *bodies, size_t count)
{
    scree_point *positions = allocate(count, sizeof *positions);
    scree_vec3 *velocities = allocate(count, sizeof *velocities);
    scree_bodies_read(
        world, bodies, count,
        &(scree_body_arrays){.positions = positions, .linear_velocities = velocities});
    double height = 0;
    double speed = 0;
    size_t sunk = 0;
    for (size_t i = 0; i < count; i++) {
        height = fmax(height, positions[i].y);
        speed += length(velocities[i]) / (double)count;
        sunk += positions[i].y < 0;
    }
    free(positions);
    free(velocities);
    printf("After %.1f s the pile is %.1f m high, with a mean speed of %.3f m/s.\n",
           scree_world_time(world), height, speed);
    printf("%zu of %zu bodies lie above the ground, and %zu are awake.\n", count - sunk, count,
           scree_world_stats(world).awake_count);
    return sunk == 0;
}

int main(int argc, char **argv)
{
    const sample_def def = {"Drops a column of balls and blocks, and times each phase of the step.",
                            .bodies = 100000, 1, 100000000, .steps = 300};
    sample run = sample_start(argc, argv, &def);
    scree_world *world = sample_create_world(&run, scree_world_def_default());
    size_t count = (size_t)run.options.bodies;
    float radius = SPACING * cbrtf((float)count / (3 * PI)); /* for a column three radii high */
    run.camera = (camera){{0, 0.05F * radius, 0}, 1.45F * radius + 1, .pitch = 0.3F};

    printf("Dropping %zu bodies.\n", count);
    scree_body *bodies = allocate(count, sizeof *bodies);
    add_ground(world, (scree_material){.density = 1, .friction = 1});
    add_column(world, radius, bodies, count);
    while (sample_step(&run, 1.0F / 60)) {
    }

    bool held = report(world, bodies, count);
    free(bodies);
    sample_print_phases(&run);
    return sample_finish(&run, held);
}
