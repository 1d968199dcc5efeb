#include "laws/calm.h"

#include "laws/draw.h"

static void add_ground(trial *scene, scree_body_def like)
{
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_plane(scene->world);
    def.rotation = like.rotation;
    def.material = like.material;
    trial_add(scene, def);
}

/* A ball bounces, or a brick lands flat. A bouncing brick would tumble, which is chaotic. */
static void build_drop(trial *scene, double size)
{
    bool ball = draw_chance(scene, 0.6);
    solid form = ball ? solid_sphere(scene, size)
                      : solid_brick(scene, (vector){2 * size, size, 1.5 * size}, false);
    scree_body_def def = scree_body_def_default();
    def.material.restitution = ball ? (float)draw_uniform(scene, 0, 0.8) : 0;
    double height = size * draw_magnitude(scene, 1, 20);
    add_ground(scene, def);
    trial_add_solid(scene, &form, (vector){0, height, 0}, def);
    verdict_describe(scene->result, "%s dropped from %.2g m, e %.2f", form.name, height,
                     def.material.restitution);
}

static void build_stack(trial *scene, double size)
{
    solid form = solid_brick(scene, (vector){2 * size, size, 2 * size}, draw_chance(scene, 0.3));
    scree_body_def def = scree_body_def_default();
    add_ground(scene, def);
    int count = draw_integer(scene, 2, 6);
    for (int i = 0; i < count; i++) {
        vector centre = {draw_uniform(scene, -0.2, 0.2) * size, (i + 0.5) * size, 0};
        trial_add_solid(scene, &form, centre, def);
    }
    verdict_describe(scene->result, "stack of %d, each a %s", count, form.name);
}

/* A brick slides, or a ball skids and rolls, down a slope too gentle to keep it going. */
static void build_slide(trial *scene, double size)
{
    bool ball = draw_chance(scene, 0.4);
    solid form = ball ? solid_sphere(scene, size)
                      : solid_brick(scene, (vector){3 * size, size, 2 * size}, false);
    scree_body_def def = scree_body_def_default();
    def.material.friction = (float)draw_uniform(scene, 0.3, 0.9);
    def.material.rolling_resistance = ball ? 0.2f : 0;
    def.rotation = rotation_about(Z_AXIS, -draw_uniform(scene, 0, 0.1));
    double speed = draw_uniform(scene, 0.5, 3) * sqrt(GRAVITY * size);
    def.linear_velocity = vector_round(vector_rotate(def.rotation, (vector){speed, 0, 0}));
    add_ground(scene, def);
    trial_add_solid(scene, &form, vector_rotate(def.rotation, (vector){0, size / 2, 0}), def);
    verdict_describe(scene->result, "%s sliding at %.2g m/s", form.name, speed);
}

/* One hinge leaves one degree of freedom, and the swing starts well below the top. */
static void build_pendulum(trial *scene, double size)
{
    solid form = draw_solid(scene, (size_range){size, size, 16});
    scree_body_def def = draw_body(scene);
    if (draw_chance(scene, 0.5))
        def.linear_damping = def.angular_damping = (float)(0.2 * sqrt(GRAVITY / size));
    double angle = draw_uniform(scene, 0.2, M_PI / 2);
    scree_joint_def joint = scree_joint_def_default();
    joint.type = SCREE_JOINT_HINGE;
    joint.b =
        trial_add_solid(scene, &form, (vector){size * sin(angle), -size * cos(angle), 0}, def);
    joint.frame_a.rotation = rotation_about(Y_AXIS, M_PI / 2);
    joint.frame_b = pose_within(trial_pose(scene, joint.b), joint.frame_a);
    trial_add_joint(scene, joint);
    verdict_describe(scene->result, "%s swinging from %.2f rad", form.name, angle);
}

void calm_build(trial *scene)
{
    static void (*const builders[])(trial *, double) = {build_drop, build_stack, build_slide,
                                                        build_pendulum};
    trial_open(scene, GRAVITY, 1);
    double size = draw_magnitude(scene, 0.06, 0.6);
    verdict_describe(scene->result, "size %.2g m", size);
    builders[draw_integer(scene, 0, 3)](scene, size);
}
