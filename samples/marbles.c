/* Races marbles down a spiral cage of wires, past a spinning paddle. A marble moves many
 * times a wire's thickness in a step. Shows compounds, a kinematic body and a sensor. */
#include "support/sample.h"

#define MARBLE_RADIUS 0.01F /* m */
#define WIRE_RADIUS 0.001F
#define WIRE_PITCH 0.014F
#define SPIRAL_RADIUS 0.36F
#define SLOPE 0.17F
#define RACE_LENGTH 4.0F /* m, from the front row to the finish */
#define SEGMENT 0.04F    /* m: the length of a straight piece of wire */
#define ROW_LENGTH (2.6F * MARBLE_RADIUS)
#define PADDLE_SPEED 25.0F /* rad/s */

/* The cage's cross-section is a rectangle of this many pitches. */
enum { WIDE = 12, HIGH = 4, WIRES = 2 * (WIDE + HIGH), ABREAST = 6 };
#define HALF_WIDTH (WIDE * WIRE_PITCH / 2)
#define HALF_HEIGHT (HIGH * WIRE_PITCH / 2)

static const scree_material glass = {.density = 2500, .friction = 0.15F, .restitution = 0.4F};

/* The middle of the cage, `along` metres from its top: X points outwards and -Z down the track. */
static scree_pose track_at(float along)
{
    scree_quat around = turn_about(Y_AXIS, along / SPIRAL_RADIUS);
    return (scree_pose){to_point(rotate(around, vec3(SPIRAL_RADIUS, -SLOPE * along, 0))),
                        turn_then(turn_about(X_AXIS, -atanf(SLOPE)), around)};
}

/* The wires are numbered round the rectangle. */
static scree_vec3 wire_offset(int wire)
{
    int half_way = wire % (WIDE + HIGH);
    scree_vec3 offset =
        half_way < WIDE ? vec3((float)half_way, 0, 0) : vec3(WIDE, (float)(half_way - WIDE), 0);
    return scaled(subtract(offset, vec3(WIDE / 2.0F, HIGH / 2.0F, 0)),
                  wire == half_way ? WIRE_PITCH : -WIRE_PITCH);
}

static void add_cage(scree_world *world, float track_length)
{
    int segments = (int)ceilf(track_length / SEGMENT);
    scree_compound_part *parts = allocate((size_t)segments * WIRES, sizeof *parts);
    size_t count = 0;
    for (int wire = 0; wire < WIRES; wire++) {
        scree_shape piece = {0};
        for (int i = 0; i < segments; i++) {
            scree_vec3 from = transform(track_at((float)i * SEGMENT), wire_offset(wire));
            scree_vec3 to = transform(track_at((float)(i + 1) * SEGMENT), wire_offset(wire));
            scree_vec3 span = subtract(to, from);
            if (i == 0) {
                piece = scree_shape_create_capsule(world, WIRE_RADIUS, length(span) / 2);
            }
            parts[count++] = (scree_compound_part){
                piece, {to_point(mix(from, to, 0.5F)), turn_between(Y_AXIS, unit(span))}};
        }
    }
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_compound(world, parts, count);
    def.material = glass;
    def.user_data = STEEL;
    add_body(world, &def);
    free(parts);
}

/* A thin plate across the track. */
static scree_body_def plate_at(scree_world *world, float along, float half_width, uint32_t colour)
{
    scree_pose pose = track_at(along);
    scree_body_def def = static_box(world, to_vec3(pose.position),
                                    vec3(half_width, HALF_HEIGHT, WIRE_RADIUS), colour);
    def.rotation = pose.rotation;
    return def;
}

static void add_fittings(scree_world *world, float start, float finish, float end)
{
    scree_body_def plates[] = {
        plate_at(world, 0, HALF_WIDTH, SLATE), plate_at(world, end, HALF_WIDTH, SLATE),
        plate_at(world, finish, HALF_WIDTH, SLATE),
        /* Nothing stops a kinematic body, so leave room beside it for what it would crush. */
        plate_at(world, 0.6F * start + 0.4F * finish, HALF_WIDTH - 3 * MARBLE_RADIUS, RED)};
    plates[2].sensor = true;
    plates[3].type = SCREE_KINEMATIC;
    plates[3].angular_velocity = rotate(plates[3].rotation, vec3(0, PADDLE_SPEED, 0));
    scree_bodies_create(world, plates, COUNT_OF(plates), NULL);
    check_last_call();
}

/* A marble's number, from 1, is in its user_data above the colour. */
static void add_marbles(scree_world *world, float start, scree_body *marbles, int count)
{
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_sphere(world, MARBLE_RADIUS);
    def.material = glass;
    for (int i = 0; i < count; i++) {
        int row = i / ABREAST;
        float aside = ((float)(i % ABREAST) - (ABREAST - 1) / 2.0F) * 2.4F * MARBLE_RADIUS;
        def.position =
            to_point(transform(track_at(start - (float)row * ROW_LENGTH), vec3(aside, 0, 0)));
        def.user_data = (uint64_t)(i + 1) << COLOUR_BITS | palette((float)i / (float)count);
        marbles[i] = add_body(world, &def);
    }
}

/* Notes when each marble first touches the finish line. */
static void watch_finish(const scree_world *world, double *times)
{
    size_t count = 0;
    scree_event *events = read_events(world, &count);
    for (const scree_event *event = events; event < events + count; event++) {
        uint64_t number = scree_body_user_data(world, event->b) >> COLOUR_BITS;
        if (event->type == SCREE_SENSOR_ENTER && number > 0 && times[number - 1] == 0) {
            times[number - 1] = scree_world_time(world);
        }
    }
    free(events);
}

static bool is_in_cage(scree_vec3 place, float track_length)
{
    float lap = 2 * PI * SPIRAL_RADIUS;
    float along = SPIRAL_RADIUS * atan2f(-place.z, place.x);
    along += lap * roundf((-place.y / SLOPE - along) / lap);
    return fabsf(hypotf(place.x, place.z) - SPIRAL_RADIUS) < HALF_WIDTH &&
           fabsf(place.y + SLOPE * along) < HALF_HEIGHT && along > 0 && along < track_length;
}

/* Returns how many marbles were lost. */
static int report(const scree_world *world, const scree_body *marbles, const double *times,
                  int count, float track_length)
{
    int lost = 0;
    int finished = 0;
    int winner = 0;
    double last = 0;
    for (int i = 0; i < count; i++) {
        lost += !is_in_cage(to_vec3(scree_body_pose(world, marbles[i]).position), track_length);
        if (times[i] > 0 && (finished++ == 0 || times[i] < times[winner])) {
            winner = i;
        }
        last = fmax(last, times[i]);
    }
    if (finished > 0) {
        printf("Marble %d won in %.2f s, and the last came in at %.2f s.\n", winner + 1,
               times[winner], last);
    }
    printf("After %.1f s, %d of %d marbles have finished, and %d are lost.\n",
           scree_world_time(world), finished, count, lost);
    return lost;
}

int main(int argc, char **argv)
{
    const sample_def def = {"Races marbles down thin rails, past a spinning paddle.", .bodies = 120,
                            1, 2000};
    sample run = sample_start(argc, argv, &def);
    scree_world *world = sample_create_world(&run, scree_world_def_default());
    int count = run.options.bodies;
    float field = ceilf((float)count / ABREAST + 1) * ROW_LENGTH; /* the starting grid's length */
    float track_length = field + RACE_LENGTH + 2 * field + 0.2F;  /* with room to queue */
    float depth = SLOPE * track_length;
    run.steps = 720 + 3 * count;
    run.camera = (camera){{0, -depth / 2, 0}, 0.5F * depth + 0.25F, .yaw = 0.6F, .pitch = 0.45F};

    scree_body *marbles = allocate((size_t)count, sizeof *marbles);
    double *times = allocate((size_t)count, sizeof *times);
    add_cage(world, track_length);
    add_fittings(world, field, field + RACE_LENGTH, track_length);
    add_marbles(world, field, marbles, count);
    while (sample_step(&run, 1.0F / 60)) {
        watch_finish(world, times);
    }

    int lost = report(world, marbles, times, count, track_length);
    free(marbles);
    free(times);
    return sample_finish(&run, lost == 0);
}
