/* A car laps a yard full of debris, and a character walks its own round. Shows wheel joints,
 * walking and a height field. In the window the arrow keys take over the car. */
#include "support/sample.h"

#define DT (1.0F / 60)

/* ---- The yard ---- */

#define DEBRIS_SPACING                                                                             \
    0.17F                /* m: the nth place tried is this times the root of n from the middle */
#define DECK_HEIGHT 1.0F /* m */
#define LAP_RADIUS 9.0F  /* m */

/* They rise out of the plane, beyond the car's lap. */
static void add_hills(scree_world *world, float reach)
{
    enum { SIDE = 129 };
    float spacing = 2 * reach / (SIDE - 1);
    float *heights = allocate((size_t)SIDE * SIDE, sizeof *heights);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        float x = (float)(i % SIDE) * spacing - reach;
        float z = (float)row * spacing - reach;
        float far = hypotf(x, z);
        float share = fminf(fmaxf(fminf(far - LAP_RADIUS - 3, reach - far) / 8, 0), 1);
        heights[i] = 1.5F * share * sinf(x / 4) * sinf(z / 4) - 0.05F;
    }
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_height_field(world, heights, SIDE, SIDE, spacing);
    def.position = (scree_point){-reach, 0, -reach};
    def.material.friction = 1;
    def.category = CATEGORY_GROUND;
    def.user_data = SAND;
    add_body(world, &def);
    free(heights);
}

static void add_stairs(scree_world *world)
{
    enum { STAIRS = 5 };
    for (int i = 0; i < STAIRS; i++) {
        float half = DECK_HEIGHT / STAIRS / 2;
        scree_body_def def = static_box(world, vec3(0, (float)(2 * i + 1) * half, 0),
                                        vec3(2.4F - 0.4F * (float)i, half, 0.9F), STEEL);
        add_body(world, &def);
    }
}

/* Walls of bricks stand across the car's lap, and crates in the character's way. */
static void add_targets(scree_world *world)
{
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_box(world, vec3(0.24F, 0.12F, 0.12F));
    def.material.density = 100;
    def.material.friction = 0.3F;
    for (int wall = 0; wall < 3; wall++) {
        def.rotation = turn_about(Y_AXIS, 1.1F + 1.9F * (float)wall);
        for (int row = 0; row < 6; row++) {
            for (int i = 0; i < 6 - row; i++) {
                float along = 0.5F * (float)i - 0.25F * (float)(5 - row);
                scree_vec3 place = vec3(along - LAP_RADIUS, 0.12F + 0.24F * (float)row, 0);
                def.position = to_point(rotate(def.rotation, place));
                def.user_data = palette(0.75F + 0.08F * (float)((i + row) % 3));
                add_body(world, &def);
            }
        }
    }
    def.shape = scree_shape_create_box(world, vec3(0.35F, 0.35F, 0.35F));
    def.material.density = 40;
    def.rotation = NO_TURN;
    def.user_data = palette(0.7F);
    for (int i = 0; i < 3; i++) {
        def.position = (scree_point){4.1 - 0.3 * i, 0.35, 1.6 + 0.9 * i};
        add_body(world, &def);
    }
}

/* From the middle outward, each piece is laid on the ground wherever there is room. They start
 * asleep, and cost nothing until something comes. */
static void add_debris(scree_world *world, size_t count)
{
    uint64_t seed = 1;
    scree_vec3 corners[12];
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        scree_quat turn = turn_about(Y_AXIS, 2.4F * (float)i);
        corners[i] = scaled(rotate(turn, unit(vec3(1, random_between(&seed, -1, 1), 0))), 0.11F);
    }
    const scree_shape shapes[] = {scree_shape_create_box(world, vec3(0.06F, 0.06F, 0.06F)),
                                  scree_shape_create_box(world, vec3(0.1F, 0.025F, 0.05F)),
                                  scree_shape_create_hull(world, corners, COUNT_OF(corners))};
    scree_filter ground = {.mask = CATEGORY_GROUND};
    scree_body *bodies = allocate(count, sizeof *bodies);
    for (size_t placed = 0, n = 0; placed < count; n++) {
        scree_quat turn = turn_about(Y_AXIS, random_between(&seed, 0, 2 * PI));
        scree_vec3 above = rotate(turn, vec3(DEBRIS_SPACING * sqrtf((float)n), 5, 0));
        scree_hit hit = scree_cast_ray(world, (scree_ray){to_point(above), {0, -6, 0}}, &ground);
        scree_body_def def = scree_body_def_default();
        def.shape = shapes[n % COUNT_OF(shapes)];
        def.scale = random_between(&seed, 0.6F, 1);
        turn = turn_about(Y_AXIS, random_between(&seed, 0, 2 * PI));
        scree_pose pose = {hit.point, turn_then(turn, turn_between(Y_AXIS, hit.normal))};
        pose.position.y += 0.2;
        hit = scree_cast_shape(world, def.shape, def.scale, pose, vec3(0, -0.2F, 0), NULL);
        pose.position.y -= 0.2 * hit.fraction;
        if (hit.body.id && hit.fraction > 0 && scree_body_mass(world, hit.body) == 0) {
            def.position = pose.position;
            def.rotation = pose.rotation;
            def.material.friction = 1;
            def.user_data = palette(random_between(&seed, 0, 0.55F));
            bodies[placed++] = add_body(world, &def);
        }
    }
    scree_bodies_set_awake(world, bodies, count, false);
    check_last_call();
    free(bodies);
}

/* ---- The car, which faces its own +Z and has +X on its left ---- */

#define WHEEL_RADIUS 0.5F /* m */
#define WHEELBASE 2.6F
#define TRACK 1.9F
#define LAP_SPEED 6.0F /* m/s */

typedef struct car {
    scree_body chassis;
    scree_joint wheels[4]; /* the front ones first */
    float bend;            /* 1/m, to the left */
    bool is_taken_over;
} car;

static scree_vec3 wheel_place(int wheel)
{
    return vec3(wheel % 2 ? -TRACK / 2 : TRACK / 2, -0.3F,
                wheel < 2 ? WHEELBASE / 2 : -WHEELBASE / 2);
}

static car add_car(scree_world *world, scree_vec3 place)
{
    const scree_compound_part parts[] = {
        {scree_shape_create_box(world, vec3(0.78F, 0.25F, 1.9F)), {{0, 0, 0}, NO_TURN}},
        {scree_shape_create_box(world, vec3(0.68F, 0.25F, 0.8F)), {{0, 0.5, -0.3}, NO_TURN}}};
    scree_body_def def = scree_body_def_default();
    def.shape = scree_shape_create_compound(world, parts, COUNT_OF(parts));
    def.position = to_point(place);
    def.mass_properties = (scree_mass_properties){.mass = 1000, .centre = {0, -0.25F, 0}};
    def.user_data = RED;
    car made = {add_body(world, &def), .bend = 0};

    def = scree_body_def_default();
    def.shape = scree_shape_create_cylinder(world, WHEEL_RADIUS, 0.15F);
    def.rotation = turn_between(Y_AXIS, X_AXIS);
    def.mass_properties.mass = 50;
    def.material.friction = 1.5F;
    def.user_data = 0x30343A;
    for (int i = 0; i < 4; i++) {
        def.position = to_point(add(place, wheel_place(i)));
        scree_joint_def joint = scree_joint_def_default();
        joint.type = SCREE_JOINT_WHEEL;
        joint.a = made.chassis;
        joint.b = add_body(world, &def);
        joint.frame_a.position = to_point(wheel_place(i));
        joint.frame_b.rotation = turn_between(X_AXIS, Y_AXIS);
        joint.spring = (scree_joint_spring){.hertz = 4, .damping_ratio = 1, .target = -0.08F};
        joint.limit = (scree_joint_limit){true, -0.2F, 0.2F};
        made.wheels[i] = scree_joint_create(world, &joint);
        check_last_call();
    }
    return made;
}

/* Each wheel rolls round the same centre, which lies on the line of the rear axle. */
static void drive(scree_world *world, const car *self, float speed)
{
    for (int i = 0; i < 4; i++) {
        float ahead = 1 - self->bend * wheel_place(i).x;
        float aside = i < 2 ? self->bend * WHEELBASE : 0;
        scree_joint_def def = scree_joint_read_def(world, self->wheels[i]);
        def.steering = atan2f(aside, ahead);
        def.motor = (scree_joint_motor){true, speed * hypotf(aside, ahead) / WHEEL_RADIUS, 1000};
        scree_joint_update(world, self->wheels[i], &def);
        check_last_call();
    }
}

/* By itself it steers for a point of the lap, a little way ahead. */
static void steer(sample *run, car *self)
{
    scree_vec3 arrows = sample_arrows(run);
    self->is_taken_over |= length(arrows) > 0;
    scree_pose pose = scree_body_pose(run->world, self->chassis);
    scree_vec3 outward = unit(vec3((float)pose.position.x, 0, (float)pose.position.z));
    scree_vec3 aim = subtract(scaled(rotate(turn_about(Y_AXIS, 0.6F), outward), LAP_RADIUS),
                              to_vec3(pose.position));
    float bend = 2 * dot(aim, rotate(pose.rotation, X_AXIS)) / dot(aim, aim);
    bend = self->is_taken_over ? -0.15F * arrows.x : fminf(fmaxf(bend, -0.25F), 0.25F);
    self->bend += 0.1F * (bend - self->bend);
    drive(run->world, self, self->is_taken_over ? 2 * LAP_SPEED * arrows.y : LAP_SPEED);
    if (self->is_taken_over) {
        sample_follow(run, scaled(subtract(to_vec3(pose.position), run->camera.target), 0.05F));
    }
}

/* ---- The character ---- */

#define HALF_HEIGHT 0.9F /* m */
#define WALK_SPEED 2.0F  /* m/s */

static const scree_vec3 round_trip[] = {{-4, 0, 0}, {4, 0, 0}, {3.5F, 0, 4}, {-3.5F, 0, 4}};

typedef struct character {
    scree_body body;
    float rise; /* m/s */
    size_t legs_walked;
} character;

static character add_character(scree_world *world)
{
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_KINEMATIC;
    def.shape = scree_shape_create_capsule(world, 0.3F, HALF_HEIGHT - 0.3F);
    def.position = to_point(add_scaled(round_trip[0], Y_AXIS, HALF_HEIGHT));
    def.user_data = 0xF2A541;
    return (character){add_body(world, &def), .rise = 0};
}

static void walk(scree_world *world, character *self)
{
    scree_vec3 goal = round_trip[(self->legs_walked + 1) % COUNT_OF(round_trip)];
    scree_vec3 way = subtract(goal, to_vec3(scree_body_pose(world, self->body).position));
    way.y = 0;
    self->legs_walked += length(way) < 0.5F;
    self->rise -= 9.81F * DT;
    scree_vec3 velocity = add_scaled(scaled(unit(way), WALK_SPEED), Y_AXIS, self->rise);
    if (scree_body_walk(world, self->body, velocity, DT, NULL).ground.id) {
        self->rise = 0;
    }
    check_last_call();
}

/* ---- The run ---- */

typedef struct record {
    float driven, walked; /* m */
    float highest_feet;   /* m */
    float least_upright;  /* the cosine of the car's tilt */
} record;

static void keep_record(const scree_world *world, const car *vehicle, const character *walker,
                        record *so_far)
{
    scree_vec3 walking = scree_body_linear_velocity(world, walker->body);
    scree_quat turn = scree_body_pose(world, vehicle->chassis).rotation;
    so_far->driven += length(scree_body_linear_velocity(world, vehicle->chassis)) * DT;
    so_far->walked += hypotf(walking.x, walking.z) * DT;
    so_far->highest_feet = fmaxf(
        so_far->highest_feet, (float)scree_body_pose(world, walker->body).position.y - HALF_HEIGHT);
    so_far->least_upright = fminf(so_far->least_upright, rotate(turn, Y_AXIS).y);
}

/* Returns whether the ground held every body. */
static bool report(const scree_world *world, record whole)
{
    scree_stats stats = scree_world_stats(world);
    const scree_aabb below = {{-1e6, -1e6, -1e6}, {1e6, -0.5, 1e6}};
    size_t sunk = scree_overlap_aabb(world, below, &(scree_filter){.mask = 1}, NULL, 0);
    printf("After %.1f s the car has driven %.1f m, and tilted by at most %.0f degrees.\n",
           scree_world_time(world), (double)whole.driven,
           (double)(acosf(whole.least_upright) * 180 / PI));
    printf("The character has walked %.1f m, and climbed to %.2f m.\n", (double)whole.walked,
           (double)whole.highest_feet);
    printf("Of %zu bodies %zu are awake, and %zu are lost.\n", stats.body_count, stats.awake_count,
           sunk);
    return sunk == 0;
}

int main(int argc, char **argv)
{
    const sample_def def = {"Drives a car and walks a character through a yard of debris. In the "
                            "window the arrow keys drive.",
                            .bodies = 30000, 1, 1000000, .steps = 600};
    sample run = sample_start(argc, argv, &def);
    scree_world_def settings = scree_world_def_default();
    settings.max_substeps = 16; /* a game bounds its step, and lets a pebble dent a tyre */
    scree_world *world = sample_create_world(&run, settings);
    size_t count = (size_t)run.options.bodies;
    run.camera = (camera){{0, 0, 1}, 6, .yaw = 0.35F, .pitch = 0.42F};

    add_ground(world, (scree_material){.density = 1, .friction = 1});
    add_hills(world, LAP_RADIUS + 20 + 1.2F * DEBRIS_SPACING * sqrtf((float)count));
    add_stairs(world);
    add_targets(world);
    car vehicle = add_car(world, vec3(-LAP_RADIUS, WHEEL_RADIUS + 0.3F, 0));
    character walker = add_character(world);
    add_debris(world, count);

    record so_far = {.least_upright = 1};
    for (;;) {
        steer(&run, &vehicle);
        walk(world, &walker);
        if (!sample_step(&run, DT)) {
            break;
        }
        keep_record(world, &vehicle, &walker, &so_far);
    }

    bool held = report(world, so_far);
    sample_print_phases(&run);
    return sample_finish(&run, held);
}
