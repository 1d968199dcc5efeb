/* Tumbles ragdolls in a turning drum. Shows ball joints and hinges, with limits and friction. */
#include "support/sample.h"

#define DRUM_WALL 0.05F                       /* m: half its thickness */
#define CELL ((scree_vec3){0.8F, 1.9F, 0.4F}) /* m: the room that a doll starts in */

enum { STAVES = 24, STAVES_PER_LIFTER = 4, SKIN = 0xF2DFA7, NO_PARENT = -1 };

/* A capsule from its joint to its tip, for a doll that stands at the origin and faces +Z. */
typedef struct limb {
    int parent;
    scree_vec3 joint, tip; /* m */
    float radius;          /* m */
    scree_joint_type type;
    float lower, upper; /* rad: a hinge's range about X, or that of a ball joint's swing */
} limb;

enum { HIPS, CHEST, HEAD, LEFT_ARM, RIGHT_ARM = 5, LEFT_THIGH = 7, RIGHT_THIGH = 9, LIMBS = 11 };

static const limb limbs[LIMBS] = {
    {NO_PARENT, {0, 0.92F, 0}, {0, 1.15F, 0}, .radius = 0.13F},
    {HIPS, {0, 1.15F, 0}, {0, 1.47F, 0}, 0.145F, SCREE_JOINT_BALL, 0, 0.5F},
    {CHEST, {0, 1.52F, 0}, {0, 1.78F, 0}, 0.105F, SCREE_JOINT_BALL, 0, 0.6F},
    {CHEST, {0.2F, 1.45F, 0}, {0.26F, 1.14F, 0}, 0.055F, SCREE_JOINT_BALL, 0, 2},
    {LEFT_ARM, {0.26F, 1.14F, 0}, {0.3F, 0.8F, 0}, 0.045F, SCREE_JOINT_HINGE, -2.4F, 0},
    {CHEST, {-0.2F, 1.45F, 0}, {-0.26F, 1.14F, 0}, 0.055F, SCREE_JOINT_BALL, 0, 2},
    {RIGHT_ARM, {-0.26F, 1.14F, 0}, {-0.3F, 0.8F, 0}, 0.045F, SCREE_JOINT_HINGE, -2.4F, 0},
    {HIPS, {0.09F, 0.92F, 0}, {0.11F, 0.5F, 0}, 0.08F, SCREE_JOINT_BALL, 0, 1.2F},
    {LEFT_THIGH, {0.11F, 0.5F, 0}, {0.11F, 0.04F, 0}, 0.06F, SCREE_JOINT_HINGE, 0, 2.4F},
    {HIPS, {-0.09F, 0.92F, 0}, {-0.11F, 0.5F, 0}, 0.08F, SCREE_JOINT_BALL, 0, 1.2F},
    {RIGHT_THIGH, {-0.11F, 0.5F, 0}, {-0.11F, 0.04F, 0}, 0.06F, SCREE_JOINT_HINGE, 0, 2.4F}};

typedef struct doll {
    scree_body bodies[LIMBS];
    scree_joint joints[LIMBS]; /* to each limb's parent */
} doll;

static scree_vec3 centre_of(const limb *part)
{
    return mix(part->joint, part->tip, 0.5F);
}

/* Turns a capsule's Y axis along the limb. */
static scree_quat rotation_of(const limb *part)
{
    scree_vec3 along = unit(subtract(part->tip, part->joint));
    return turn_between(Y_AXIS, scaled(along, along.y < 0 ? -1 : 1));
}

/* The joint of `part`, as the body of `owner` sees it. A hinge turns about its frame's X axis, and
 * a ball joint swings away from it, so that must lie along the limb. */
static scree_pose joint_frame(const limb *part, const limb *owner)
{
    scree_quat to_owner = rotation_of(owner);
    to_owner.w = -to_owner.w;
    scree_quat axes = part->type == SCREE_JOINT_HINGE
                          ? NO_TURN
                          : turn_between(X_AXIS, unit(subtract(part->tip, part->joint)));
    return (scree_pose){to_point(rotate(to_owner, subtract(part->joint, centre_of(owner)))),
                        turn_then(axes, to_owner)};
}

static scree_joint join(scree_world *world, const limb *part, scree_body parent, scree_body child)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = part->type;
    def.a = parent;
    def.b = child;
    def.frame_a = joint_frame(part, &limbs[part->parent]);
    def.frame_b = joint_frame(part, part);
    def.limit = (scree_joint_limit){true, part->lower, part->upper};
    if (part->type == SCREE_JOINT_BALL) {
        def.twist = (scree_joint_limit){true, -0.5F, 0.5F};
    } else {
        def.motor = (scree_joint_motor){true, .speed = 0, .max_force = 0.5F}; /* friction */
    }
    scree_joint joint = scree_joint_create(world, &def);
    check_last_call();
    return joint;
}

static doll add_doll(scree_world *world, const scree_shape *shapes, scree_vec3 feet, uint32_t shirt)
{
    doll made = {0};
    for (int i = 0; i < LIMBS; i++) {
        scree_body_def def = scree_body_def_default();
        def.shape = shapes[i];
        def.position = to_point(add(feet, centre_of(&limbs[i])));
        def.rotation = rotation_of(&limbs[i]);
        def.user_data = i == HEAD ? SKIN : shirt;
        made.bodies[i] = add_body(world, &def);
        if (limbs[i].parent != NO_PARENT) {
            made.joints[i] = join(world, &limbs[i], made.bodies[limbs[i].parent], made.bodies[i]);
        }
    }
    return made;
}

/* The dolls stand in a block: storeys upwards, twice as many across, and rows along the axis. */
static void add_dolls(scree_world *world, doll *dolls, int count, int storeys, int rows)
{
    scree_shape shapes[LIMBS];
    for (int i = 0; i < LIMBS; i++) {
        float half_length = length(subtract(limbs[i].tip, limbs[i].joint)) / 2;
        shapes[i] = scree_shape_create_capsule(world, limbs[i].radius,
                                               half_length - 0.6F * limbs[i].radius);
    }
    int columns = 2 * storeys;
    for (int i = 0; i < count; i++) {
        int storey = i / columns % storeys;
        int row = i / (columns * storeys);
        scree_vec3 feet = vec3(CELL.x * ((float)(i % columns) - (float)(columns - 1) / 2),
                               CELL.y * ((float)storey - (float)storeys / 2),
                               CELL.z * ((float)row - (float)(rows - 1) / 2));
        dolls[i] = add_doll(world, shapes, feet, palette(fmodf(0.618F * (float)i, 1)));
    }
}

/* It turns about Z, slowly enough that what it lifts falls back. */
static void add_drum(scree_world *world, float radius, float half_length)
{
    scree_shape stave = scree_shape_create_box(
        world, vec3(DRUM_WALL, (radius + 2 * DRUM_WALL) * tanf(PI / STAVES), half_length));
    scree_shape lifter =
        scree_shape_create_box(world, vec3(0.08F * radius, DRUM_WALL, half_length));
    scree_compound_part parts[2 * STAVES];
    size_t count = 0;
    for (int i = 0; i < STAVES; i++) {
        scree_quat turn = turn_about(Z_AXIS, 2 * PI * (float)i / STAVES);
        parts[count++] = (scree_compound_part){
            stave, {to_point(rotate(turn, vec3(radius + DRUM_WALL, 0, 0))), turn}};
        if (i % STAVES_PER_LIFTER == 0) {
            parts[count++] = (scree_compound_part){
                lifter, {to_point(rotate(turn, vec3(0.92F * radius, 0, 0))), turn}};
        }
    }
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_KINEMATIC;
    def.shape = scree_shape_create_compound(world, parts, count);
    def.angular_velocity.z = 0.5F * sqrtf(9.81F / radius);
    def.user_data = SAND;
    add_body(world, &def);

    def.shape = scree_shape_create_cylinder(world, radius + DRUM_WALL, DRUM_WALL);
    def.rotation = turn_about(X_AXIS, PI / 2);
    def.position.z = -half_length - DRUM_WALL;
    add_body(world, &def);
    def.position.z = half_length + DRUM_WALL;
    def.category = CATEGORY_GLASS;
    add_body(world, &def);
}

/* How far apart the two halves of a joint are, in metres. */
static float gap_of(const scree_world *world, scree_joint joint)
{
    scree_joint_def def = scree_joint_read_def(world, joint);
    return length(
        subtract(transform(scree_body_pose(world, def.a), to_vec3(def.frame_a.position)),
                 transform(scree_body_pose(world, def.b), to_vec3(def.frame_b.position))));
}

/* Returns whether the drum held every limb. */
static bool report(const scree_world *world, const doll *dolls, int count, float radius,
                   float half_length)
{
    int inside = 0;
    double speed = 0;
    double widest_gap = 0;
    double mean_gap = 0;
    for (const doll *at = dolls; at < dolls + count; at++) {
        for (int i = 0; i < LIMBS; i++) {
            scree_point place = scree_body_pose(world, at->bodies[i]).position;
            inside += hypot(place.x, place.y) < radius && fabs(place.z) < half_length;
            speed +=
                length(scree_body_linear_velocity(world, at->bodies[i])) / (double)(count * LIMBS);
            double gap = at->joints[i].id ? gap_of(world, at->joints[i]) : 0;
            widest_gap = fmax(widest_gap, gap);
            mean_gap += gap / (count * (LIMBS - 1));
        }
    }
    printf("After %.1f s, %d of %d limbs are in the drum, at a mean speed of %.2f m/s.\n",
           scree_world_time(world), inside, count * LIMBS, speed);
    printf("The %zu joints are open by %.2f mm on average, and %.1f mm at most.\n",
           scree_world_list_joints(world, NULL, 0), 1e3 * mean_gap, 1e3 * widest_gap);
    return inside == count * LIMBS;
}

int main(int argc, char **argv)
{
    const sample_def def = {"Tumbles ragdolls, of 11 bodies each, in a turning drum.",
                            .bodies = 48 * LIMBS, 1, 1000000, .steps = 600};
    sample run = sample_start(argc, argv, &def);
    scree_world *world = sample_create_world(&run, scree_world_def_default());
    int count = (run.options.bodies + LIMBS - 1) / LIMBS;
    int storeys = (int)ceilf(cbrtf((float)count / 8));
    int rows = (count - 1) / (2 * storeys * storeys) + 1;
    float radius = 1.5F * (float)storeys;
    float half_length = (float)(rows + 1) * CELL.z / 2;
    run.camera = (camera){.radius = 1.25F * radius, .yaw = 0.25F, .pitch = 0.15F};

    doll *dolls = allocate((size_t)count, sizeof *dolls);
    add_drum(world, radius, half_length);
    add_dolls(world, dolls, count, storeys, rows);
    while (sample_step(&run, 1.0F / 60)) {
    }

    bool held = report(world, dolls, count, radius, half_length);
    free(dolls);
    return sample_finish(&run, held);
}
