/* Trees of 2 to 10 bodies, with masses within 1:10, swing for 20 s. Their energy never rises by 2%
 * of the whole linkage's fall through one link, and no joint opens by 3% of a link.
 *
 * There are no springs: one that rings at the same rate in every posture has no fixed stiffness,
 * and so no energy to account for. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

static const char *const joint_names[] = {"ball", "hinge", "slider", "distance", "weld"};

typedef struct linkage {
    size_range sizes;
    double link;                        /* m */
    double lightest;                    /* kg */
    double mass_ratio;                  /* the most */
    int joint_type;                     /* of every joint, or -1 for a mixture */
    double branching, limited, rubbing; /* chances, for each joint */
    bool collides;
    scree_material material;
    vector tips[TRIAL_MAX_JOINTS]; /* the free end of each body */
} linkage;

static scree_joint_limit draw_limit(trial *scene, double least, double most)
{
    float lower = (float)-draw_uniform(scene, least, most);
    return (scree_joint_limit){true, lower, (float)draw_uniform(scene, least, most)};
}

/* Draws all but the bodies. The frames are in the world, and the coordinate starts in its range. */
static scree_joint_def draw_joint(trial *scene, const linkage *plan, vector anchor, double mass)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = (scree_joint_type)(plan->joint_type < 0 ? draw_integer(scene, 0, SCREE_JOINT_WELD)
                                                       : plan->joint_type);
    def.frame_a = (scree_pose){anchor, random_rotation(&scene->random)};
    if (scene->planar) {
        scree_quat turn = rotation_about(Z_AXIS, draw_uniform(scene, -M_PI, M_PI));
        double tilt = def.type == SCREE_JOINT_HINGE ? M_PI / 2 : 0;
        def.frame_a.rotation = rotation_after(turn, rotation_about(Y_AXIS, tilt));
    }
    def.frame_b = def.frame_a;
    bool limited = draw_chance(scene, plan->limited);
    if (def.type == SCREE_JOINT_BALL && limited) {
        def.limit = (scree_joint_limit){true, 0, (float)draw_uniform(scene, 0.3, 2)};
        if (draw_chance(scene, 0.5))
            def.twist = draw_limit(scene, 0.2, 1.5);
    } else if (def.type == SCREE_JOINT_HINGE && limited) {
        def.limit = draw_limit(scene, 0.2, 2.5);
    } else if (def.type == SCREE_JOINT_SLIDER && !limited && scene->body_count == 0) {
        /* Only a level rail can do without stops. Down any other, the linkage falls for ever. */
        def.frame_a.rotation = def.frame_b.rotation = (scree_quat){0, 0, 0, 1};
    } else if (def.type == SCREE_JOINT_SLIDER) {
        def.limit = draw_limit(scene, 0.1 * plan->link, 0.5 * plan->link);
    } else if (def.type == SCREE_JOINT_DISTANCE) {
        double length = draw_uniform(scene, 0.3, 1) * plan->link;
        def.frame_b.position = vector_add(anchor, vector_scale(draw_direction(scene), length));
        /* A rod has no limit, but its range is kept here for the judge. */
        def.limit = (scree_joint_limit){false, (float)length, (float)length};
        if (limited)
            def.limit = (scree_joint_limit){true, 0, (float)(length * draw_uniform(scene, 1, 1.3))};
    }
    bool slides = def.type == SCREE_JOINT_SLIDER;
    if ((slides || def.type == SCREE_JOINT_HINGE) && draw_chance(scene, plan->rubbing)) {
        double friction = draw_uniform(scene, 0, 0.1) * mass * GRAVITY * (slides ? 1 : plan->link);
        def.motor = (scree_joint_motor){true, 0, (float)friction};
    }
    return def;
}

static void add_link(trial *scene, linkage *plan)
{
    int index = scene->body_count, parent = index - 1;
    if (index > 0 && draw_chance(scene, plan->branching))
        parent = draw_integer(scene, 0, index - 1);
    scree_body holder = parent < 0 ? (scree_body){0} : scene->bodies[parent].handle;
    solid form = draw_solid(scene, plan->sizes);
    double mass = plan->lightest * draw_magnitude(scene, 1, plan->mass_ratio);
    scree_joint_def joint =
        draw_joint(scene, plan, parent < 0 ? (vector){0} : plan->tips[parent], mass);

    scree_body_def def = draw_body(scene);
    def.material = plan->material;
    def.material.density = (float)(mass / form.volume);
    /* A link that finds no free place meets nothing. */
    def.mask = 0;
    vector half, centre;
    int attempts = plan->collides ? 20 : 0;
    do {
        def.rotation = draw_rotation(scene);
        half = vector_rotate(def.rotation, vector_scale(form.axis, form.length / 2));
        centre = vector_add(joint.frame_b.position, half);
        if (plan->collides && !trial_overlaps(scene, &form, centre, def.rotation, holder))
            def.mask = UINT64_MAX;
    } while (!def.mask && attempts-- > 0);
    plan->tips[index] = vector_add(centre, half);

    joint.a = holder;
    joint.b = trial_add_solid(scene, &form, centre, def);
    joint.frame_a = pose_within(trial_pose(scene, joint.a), joint.frame_a);
    joint.frame_b = pose_within(trial_pose(scene, joint.b), joint.frame_b);
    trial_add_joint(scene, joint);
    verdict_describe(scene->result, "%d:%s-%s%s%s%s", parent, joint_names[joint.type],
                     joint.limit.enabled ? "limit-" : "", joint.twist.enabled ? "twist-" : "",
                     joint.motor.enabled ? "friction-" : "", form.name);
}

void linkage_build(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    linkage plan = {.material = scree_body_def_default().material};
    plan.sizes = draw_size_range(scene, 2);
    plan.link = (plan.sizes.shortest + plan.sizes.longest) / 2;
    plan.lightest = pow(plan.link, 3) * draw_magnitude(scene, 10, 300);
    plan.mass_ratio = draw_chance(scene, 0.7) ? 10 : 1;
    plan.joint_type = draw_chance(scene, 0.7) ? -1 : draw_integer(scene, 0, SCREE_JOINT_DISTANCE);
    plan.branching = draw_chance(scene, 0.5) ? 0.5 : 0;
    plan.limited = draw_chance(scene, 0.5) ? 0.5 : 0;
    plan.rubbing = draw_chance(scene, 0.2) ? 0.5 : 0;
    plan.collides = draw_chance(scene, 0.4);
    plan.material.friction = (float)draw_uniform(scene, 0, 0.9);
    if (draw_chance(scene, 0.3))
        plan.material.restitution = (float)draw_uniform(scene, 0, 0.8);
    if (plan.collides)
        verdict_describe(scene->result, "colliding with e %.2f", plan.material.restitution);
    for (int count = draw_integer(scene, 2, TRIAL_MAX_JOINTS); count > 0; count--)
        add_link(scene, &plan);
}

static double beyond(scree_joint_limit limit, double coordinate)
{
    return fmax(0, fmax(limit.lower - coordinate, coordinate - limit.upper));
}

/* How far b's anchor is from anywhere that the joint allows. */
static double joint_gap(const trial *scene, const scree_joint_def *joint)
{
    vector anchor = pose_apply(trial_pose(scene, joint->b), joint->frame_b.position);
    vector offset = pose_unapply(joint->frame_a, pose_unapply(trial_pose(scene, joint->a), anchor));
    if (joint->type == SCREE_JOINT_DISTANCE)
        return beyond(joint->limit, vector_length(offset));
    if (joint->type == SCREE_JOINT_SLIDER)
        offset.x = joint->limit.enabled ? beyond(joint->limit, offset.x) : 0;
    return vector_length(offset);
}

void linkage_run(trial *scene)
{
    linkage_build(scene);
    double link = 0, mass = 0;
    for (int i = 0; i < scene->body_count; i++) {
        link += scene->bodies[i].solid.length / scene->body_count;
        mass += scene->bodies[i].solid.volume * scene->bodies[i].density;
    }
    energy_watch watch = energy_watch_start(scene, mass * GRAVITY * link);
    do {
        energy_watch_observe(&watch, scene, 0.02);
        double widest = 0;
        for (int i = 0; i < scene->joint_count; i++)
            widest = fmax(widest, joint_gap(scene, &scene->joints[i]));
        trial_observe(scene, "joint-gap", widest / link, 0.03);
    } while (!trial_is_asleep(scene) && trial_step(scene, 20));
}
