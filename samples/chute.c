/* Grains flow down an endless rough slope, and their speeds are set beside Bagnold's profile. Shows
 * a periodic cell, filling and a floor's load. Gravity is tilted, so that the cell need not be. */
#include "support/sample.h"

#define GRAIN 0.004F /* m: the mean diameter */
#define DEEPEST (20 * GRAIN)
#define SLOPE (24 * PI / 180) /* the flow is steady from about 20 to 27 degrees */
#define GRAVITY 9.81F
#define DT 0.002F

enum { LAYERS = 16, LEAST_ROWS = 5 };

/* Sums over the steps of steady flow. */
typedef struct survey {
    double top; /* m: of the highest layer */
    double counts[LAYERS], speeds[LAYERS], heights[LAYERS];
    double shear, weight; /* N, on the floor */
} survey;

/* One body: a plate with grains stuck in it, at uneven heights so that nothing slides over them. */
static scree_body add_rough_floor(scree_world *world, scree_shape ball, int columns, int rows)
{
    size_t count = (size_t)columns * (size_t)rows;
    scree_compound_part *parts = allocate(count + 1, sizeof *parts);
    uint64_t seed = 1;
    for (int i = 0; i < columns * rows; i++) {
        int row = i / columns;
        scree_vec3 at = {(float)(i % columns) + 0.5F, random_between(&seed, -0.8F, 0),
                         (float)row + 0.5F};
        parts[i] = (scree_compound_part){ball, {to_point(scaled(at, GRAIN)), NO_TURN}};
    }
    scree_vec3 half = scaled(vec3((float)columns, 1, (float)rows), GRAIN / 2);
    parts[count] = (scree_compound_part){scree_shape_create_box(world, half),
                                         {{half.x, -1.3F * GRAIN, half.z}, NO_TURN}};
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_compound(world, parts, count + 1);
    def.user_data = SLATE;
    free(parts);
    return add_body(world, &def);
}

static void add_to_survey(survey *sums, const scree_world *world, const scree_body *grains,
                          size_t count, scree_body floor)
{
    for (size_t i = 0; i < count; i++) {
        double height = scree_body_pose(world, grains[i]).position.y;
        int layer = (int)fmin(fmax(height / sums->top * LAYERS, 0), LAYERS - 1);
        sums->counts[layer]++;
        sums->heights[layer] += height;
        sums->speeds[layer] += scree_body_linear_velocity(world, grains[i]).x;
    }
    scree_load load;
    scree_bodies_read_loads(world, &floor, 1, &load);
    sums->shear += load.force.x;
    sums->weight -= load.force.y;
}

/* u = 5/3 U (1 - (1 - y/h)^1.5). The mean speed U and the depth h are measured, and none is fitted.
 */
static void report(sample *run, const survey *sums)
{
    double count = 0, speed = 0, depth = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        count += sums->counts[layer];
        speed += sums->speeds[layer];
        depth += 2 * sums->heights[layer];
    }
    speed /= count;
    depth /= count;
    table profile = {"Flow down a slope of 24 degrees", "speed, m/s",
                     .headings = {"height, mm", "measured", "Bagnold"}};
    for (int layer = 0; layer < LAYERS && sums->counts[layer] > 0; layer++) {
        double *row = profile.rows[profile.row_count++];
        double height = sums->heights[layer] / sums->counts[layer];
        row[0] = 1e3 * height;
        row[1] = sums->speeds[layer] / sums->counts[layer];
        row[2] = 5.0 / 3 * speed * (1 - pow(fmax(1 - height / depth, 0), 1.5));
    }
    sample_show_table(run, &profile);
    printf("The flow is %.1f grains deep at %.2f m/s, and follows Bagnold within %.1f%%.\n",
           depth / GRAIN, speed, 100 * table_misfit(&profile, 1));
    printf("The floor's shear over its load is %.3f, and the slope's tangent %.3f.\n",
           sums->shear / sums->weight, tanf(SLOPE));
}

static void paint_by_speed(scree_world *world, const scree_body *grains, size_t count,
                           float fastest)
{
    float *shares = allocate(count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        shares[i] = scree_body_linear_velocity(world, grains[i]).x / fastest;
    }
    paint(world, grains, count, shares);
    free(shares);
}

int main(int argc, char **argv)
{
    const sample_def def = {"Grains flow down a periodic slope, beside Bagnold's profile.",
                            .bodies = 5000, 250, 10000000, .plots = true};
    sample run = sample_start(argc, argv, &def);
    size_t count = (size_t)run.options.bodies;
    float volume = (float)count * PI / 6 * GRAIN / 0.55F; /* over a grain's width squared */
    float depth = fminf(DEEPEST, volume / (LEAST_ROWS * LEAST_ROWS));
    float area = volume / depth;
    int rows = (int)fmaxf(LEAST_ROWS, sqrtf(area / 4));
    int columns = (int)roundf(area / (float)rows);
    /* The speed and the time to reach it both go by the depth to the power 1.5. */
    float scale = powf(depth / GRAIN, 1.5F);
    int steady = (int)(2.2F * scale * sqrtf(GRAIN / GRAVITY) / DT);
    run.steps = steady + steady / 4;

    scree_world_def settings = scree_world_def_default();
    settings.gravity = vec3(GRAVITY * sinf(SLOPE), -GRAVITY * cosf(SLOPE), 0);
    settings.periodic[0] = settings.periodic[2] = true;
    settings.cell.upper = to_point(vec3((float)columns * GRAIN, 2.2F * depth, (float)rows * GRAIN));
    scree_world *world = sample_create_world(&run, settings);
    scree_vec3 size = to_vec3(settings.cell.upper);
    run.camera =
        (camera){{size.x / 2, depth / 2, size.z / 2}, 0.6F * depth + 0.2F * size.x, -0.3F, 0.2F};

    scree_body_def grain = scree_body_def_default();
    grain.shape = scree_shape_create_sphere(world, GRAIN / 2);
    grain.material.density = 2500;
    grain.user_data = SAND;
    scree_body floor = add_rough_floor(world, grain.shape, columns, rows);
    scree_body *grains = add_grains(world, grain, 0.15F, count, settings.cell);

    survey sums = {.top = depth};
    while (sample_step(&run, DT)) {
        if (run.steps_taken > steady) {
            add_to_survey(&sums, world, grains, count, floor);
        }
    }
    if (run.steps_taken > steady) {
        report(&run, &sums);
    } else {
        printf("The flow is measured from step %d on.\n", steady + 1);
    }
    paint_by_speed(world, grains, count, 0.055F * scale * sqrtf(GRAVITY * GRAIN));
    free(grains);
    return sample_finish(&run, true);
}
