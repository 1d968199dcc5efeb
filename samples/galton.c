/* A Galton board: balls rattle through rows of pegs into bins, whose counts follow a normal curve.
 * Shows a planar world, an emitter and sensors. */
#include "support/sample.h"

#define BALL_RADIUS 0.01F /* m */
#define PEG_RADIUS 0.028F
#define PITCH 0.1F /* m, between pegs and between bins */
#define ROW_HEIGHT 0.08F
#define HALF_DEPTH 0.015F
#define DT (1.0F / 60)

enum { BINS = 27, ROWS = 14, STEPS_PER_BALL = 2, SETTLING_STEPS = 600, BAR_WIDTH = 50 };
#define HALF_WIDTH (BINS * PITCH / 2)

static const scree_material steel = {.density = 7800, .friction = 0.2F, .restitution = 0.5F};

static void add_slat(scree_world *world, float x, float y, float half_width, float half_height)
{
    scree_body_def def =
        static_box(world, vec3(x, y, 0), vec3(half_width, half_height, HALF_DEPTH), SLATE);
    def.material = steel;
    add_body(world, &def);
}

/* A bin's sensor fills it, and holds the bin's index in its user_data. */
static void add_bins(scree_world *world, float bin_height, float board_height)
{
    add_slat(world, 0, -0.02F, HALF_WIDTH, 0.02F);
    for (int i = 0; i <= BINS; i++) {
        float height = i == 0 || i == BINS ? board_height : bin_height;
        add_slat(world, (float)i * PITCH - HALF_WIDTH, height / 2, 0.002F, height / 2);
    }
    scree_body_def sensor =
        static_box(world, vec3(0, bin_height / 2 - 2 * BALL_RADIUS, 0),
                   vec3(PITCH / 2 - BALL_RADIUS / 2, bin_height / 2, HALF_DEPTH), 0);
    sensor.sensor = true;
    for (int i = 0; i < BINS; i++) {
        sensor.position.x = ((float)i + 0.5F) * PITCH - HALF_WIDTH;
        sensor.user_data = (uint64_t)i;
        add_body(world, &sensor);
    }
}

/* Every other row has a gap at its ends, where a peg would trap balls against the wall. */
static void add_pegs(scree_world *world, float lowest)
{
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_sphere(world, PEG_RADIUS);
    def.material = steel;
    def.user_data = STEEL;
    for (int row = 0; row < ROWS; row++) {
        int pegs = row % 2 ? BINS - 2 : BINS + 1;
        for (int i = 0; i < pegs; i++) {
            def.position.x = ((float)i - (float)(pegs - 1) / 2) * PITCH;
            def.position.y = lowest + (float)row * ROW_HEIGHT;
            add_body(world, &def);
        }
    }
}

/* Returns false if the spout is blocked. */
static bool drop_ball(scree_world *world, scree_shape ball, float height, uint32_t colour,
                      uint64_t *seed)
{
    scree_body_def def = scree_body_def_default();
    def.shape = ball;
    def.position = (scree_point){random_between(seed, -PEG_RADIUS, PEG_RADIUS), height, 0};
    def.material = steel;
    def.user_data = colour;
    if (scree_overlap_shape(world, ball, 1, (scree_pose){def.position, NO_TURN}, NULL, NULL, 0) >
        0) {
        return false;
    }
    add_body(world, &def);
    return true;
}

/* A ball can bounce out of a bin again, so exits count too. */
static void count_balls(const scree_world *world, int *counts)
{
    size_t count = 0;
    scree_event *events = read_events(world, &count);
    for (const scree_event *event = events; event < events + count; event++) {
        if (event->type == SCREE_SENSOR_ENTER || event->type == SCREE_SENSOR_EXIT) {
            counts[scree_body_user_data(world, event->a)] +=
                event->type == SCREE_SENSOR_ENTER ? 1 : -1;
        }
    }
    free(events);
}

static double normal_share_below(double x, double mean, double deviation)
{
    return erfc((mean - x) / (deviation * sqrt(2))) / 2;
}

static void print_histogram(const int *counts, int total)
{
    double mean = 0;
    double mean_square = 0;
    double peak = 0;
    for (int i = 0; i < BINS; i++) {
        mean += (double)counts[i] * i / total;
        mean_square += (double)counts[i] * i * i / total;
        peak = fmax(peak, counts[i]);
    }
    double deviation = sqrt(fmax(mean_square - mean * mean, 1e-6));

    printf("\n  bin  balls  normal  # measured, | fitted\n");
    double share = 0;
    double widest_gap = 0;
    for (int i = 0; i < BINS; i++) {
        double below = normal_share_below(i + 0.5, mean, deviation);
        double expected = total * (below - normal_share_below(i - 0.5, mean, deviation));
        long bar = lround(BAR_WIDTH * counts[i] / peak);
        long mark = lround(BAR_WIDTH * expected / peak);
        printf("  %3d  %5d  %6.1f  ", i - BINS / 2, counts[i], expected);
        for (long x = 0; x < bar || x <= mark; x++) {
            putchar(x == mark ? '|' : " #"[x < bar]);
        }
        putchar('\n');
        share += (double)counts[i] / total;
        widest_gap = fmax(widest_gap, fabs(share - below));
    }
    printf("\nThe normal curve has a mean of %.2f and a deviation of %.2f bins.\n",
           mean - (BINS - 1) / 2.0, deviation);
    printf("Its cumulative share is within %.1f%% of the histogram's.\n", 100 * widest_gap);
}

int main(int argc, char **argv)
{
    const sample_def def = {"Drops balls through a Galton board, and fits a normal curve.",
                            .bodies = 1000, 1, 20000};
    sample run = sample_start(argc, argv, &def);
    scree_world_def settings = scree_world_def_default();
    settings.planar = true;
    /* Balls that roll off the pegs, rather than bounce, all follow the same two diagonals. */
    settings.restitution_threshold = 0.1F;
    scree_world *world = sample_create_world(&run, settings);
    int balls = run.options.bodies;
    float bin_height = 0.25F + (float)balls * 0.0006F; /* room for a sixth of them */
    float spout = bin_height + (ROWS + 1) * ROW_HEIGHT;
    run.steps = STEPS_PER_BALL * balls + SETTLING_STEPS;
    run.camera = (camera){{0, spout / 2, 0}, .radius = fmaxf(0.56F * spout, 0.62F * HALF_WIDTH)};

    add_bins(world, bin_height, spout);
    add_pegs(world, bin_height + ROW_HEIGHT);
    scree_shape ball = scree_shape_create_sphere(world, BALL_RADIUS);
    int counts[BINS] = {0};
    int dropped = 0;
    uint64_t seed = 1;
    while (sample_step(&run, DT)) {
        count_balls(world, counts);
        if (dropped < balls && run.steps_taken % STEPS_PER_BALL == 0) {
            bool fell =
                drop_ball(world, ball, spout, palette((float)dropped / (float)balls), &seed);
            dropped += fell;
            run.steps += fell ? 0 : STEPS_PER_BALL; /* the run waits for a blocked spout */
        }
    }

    int total = 0;
    for (int i = 0; i < BINS; i++) {
        total += counts[i];
    }
    printf("The bins' sensors hold %d of the %d balls that were dropped.\n", total, dropped);
    if (total > 0) {
        print_histogram(counts, total);
    }
    return sample_finish(&run, true);
}
