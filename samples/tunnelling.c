/* Fires shots at a thin wall in each scree_ccd mode, and counts those that pass.
 *
 * A discrete shot is stopped only if some step finds it overlapping the near half of the wall. That
 * zone is r + w/2 deep and a step is v dt long, so a share of 1 - (r + w/2) / (v dt) passes. */
#include "support/sample.h"

#define DT (1.0F / 60)
#define RADIUS 0.15F   /* m */
#define THICKNESS 0.1F /* m */
#define SPACING 0.4F   /* m between the shots' paths */
#define BACKSTOP 9.0F  /* m behind the wall, to the face of a block that catches what passes */

enum { MODES = 4, SPEEDS = 4, GROUPS = MODES * SPEEDS, ARRIVAL_STEPS = 60 };

static const scree_ccd modes[MODES] = {SCREE_CCD_DISCRETE, SCREE_CCD_SPECULATIVE,
                                       SCREE_CCD_CONTINUOUS, SCREE_CCD_BULLET};
static const float speeds[SPEEDS] = {15, 30, 60, 120}; /* m/s */

/* Shots fly along -Z. Each group has a square patch of the wall, `patch` metres wide: a column of
 * patches for each mode, and a row for each speed. */
static void add_group(scree_world *world, scree_shape ball, int group, float patch,
                      scree_body *shots, int count)
{
    int mode = group % MODES;
    int row = group / MODES;
    int side = (int)ceilf(sqrtf((float)count));
    scree_body_def def = scree_body_def_default();
    def.shape = ball;
    def.ccd = modes[mode];
    def.linear_velocity.z = -speeds[row];
    def.user_data = palette(1 - (float)mode / (MODES - 1));
    for (int i = 0; i < count; i++) {
        /* The moments of arrival are spread evenly over the length of a step. */
        float steps_away = (float)(1 + i * 7 % ARRIVAL_STEPS) + ((float)i + 0.5F) / (float)count;
        int line = i / side;
        def.position.x = (float)mode * patch + (float)(1 + i % side) * SPACING;
        def.position.y = (float)row * patch + (float)(1 + line) * SPACING;
        def.position.z = RADIUS + THICKNESS / 2 + steps_away * speeds[row] * DT;
        shots[i] = add_body(world, &def);
    }
}

static void add_range(scree_world *world, float half_width)
{
    scree_vec3 centre = vec3(half_width, half_width, 0);
    scree_body_def wall =
        static_box(world, centre, vec3(half_width, half_width, THICKNESS / 2), SLATE);
    wall.category = CATEGORY_GLASS;
    add_body(world, &wall);
    centre.z = -BACKSTOP - 3;
    scree_body_def backstop = static_box(world, centre, vec3(half_width, half_width, 3), STEEL);
    add_body(world, &backstop);
    add_ground(world, wall.material);
}

static int count_passed(const scree_world *world, const scree_body *shots, int count)
{
    int passed = 0;
    for (int i = 0; i < count; i++) {
        passed += scree_body_pose(world, shots[i]).position.z < 0;
    }
    return passed;
}

/* Returns how many shots passed in the modes that should stop them all. */
static int report(const scree_world *world, const scree_body *shots, int count)
{
    printf("The share of %d shots of radius %g m that pass a wall %g m thick:\n\n", count,
           (double)RADIUS, (double)THICKNESS);
    printf("    speed   formula  discrete  speculative  continuous  bullet\n");
    static const int widths[MODES] = {8, 11, 10, 6};
    int leaks = 0;
    for (int row = 0; row < SPEEDS; row++) {
        double formula = 1 - (RADIUS + THICKNESS / 2) / (speeds[row] * DT);
        printf("  %3.0f m/s  %8.2f", (double)speeds[row], formula);
        for (int mode = 0; mode < MODES; mode++, shots += count) {
            int passed = count_passed(world, shots, count);
            leaks += modes[mode] == SCREE_CCD_DISCRETE ? 0 : passed;
            printf("  %*.2f", widths[mode], (double)passed / count);
        }
        printf("\n");
    }
    printf("\nThe formula is 1 - (r + w/2)/(v dt), for discrete shots. Of the others, %d passed.\n",
           leaks);
    return leaks;
}

int main(int argc, char **argv)
{
    const sample_def def = {"Fires shots at a thin wall in each continuous collision mode.",
                            .bodies = 200 * GROUPS, GROUPS, 1000000, .steps = ARRIVAL_STEPS + 40};
    sample run = sample_start(argc, argv, &def);
    scree_world_def settings = scree_world_def_default();
    settings.gravity = vec3(0, 0, 0);
    scree_world *world = sample_create_world(&run, settings);

    int count = run.options.bodies / GROUPS;
    float patch = (ceilf(sqrtf((float)count)) + 1) * SPACING;
    float half_width = patch * MODES / 2;
    run.camera =
        (camera){{half_width, half_width, -BACKSTOP / 2}, 1.3F * half_width + 2, -0.9F, 0.2F};
    add_range(world, half_width);
    scree_shape ball = scree_shape_create_sphere(world, RADIUS);
    scree_body *shots = allocate((size_t)count * GROUPS, sizeof *shots);
    for (int group = 0; group < GROUPS; group++) {
        add_group(world, ball, group, patch, &shots[group * count], count);
    }
    while (sample_step(&run, DT)) {
    }

    int leaks = report(world, shots, count);
    if (run.steps_taken < run.steps) {
        printf("Some shots are still on their way: all have landed after %d steps.\n", run.steps);
    }
    free(shots);
    return sample_finish(&run, leaks == 0);
}
