#include "support/scene.h"

scree_world_def scene_def(void)
{
    scree_world_def def = scree_world_def_default();
    def.sleeping = false;
    return def;
}

scree_world_def scene_weightless_def(void)
{
    scree_world_def def = scene_def();
    def.gravity = (scree_vec3){0, 0, 0};
    return def;
}

scree_world *scene_create_from(scree_world_def def)
{
    scree_world *world = scree_world_create(&def);
    if (!world)
        test_fail(__FILE__, __LINE__, "%s", scree_last_error().message);
    return world;
}

scree_world *scene_create(void)
{
    return scene_create_from(scene_def());
}

scree_world *scene_create_weightless(void)
{
    return scene_create_from(scene_weightless_def());
}

void scene_step(scree_world *world, int steps)
{
    for (int step = 0; step < steps; step++)
        assert_ok(scree_world_step(world, (float)TIME_STEP));
}

scree_body_def scene_body(scree_shape shape)
{
    if (!shape.id)
        test_fail(__FILE__, __LINE__, "%s", scree_last_error().message);
    scree_body_def def = scree_body_def_default();
    def.shape = shape;
    return def;
}

scree_body_def scene_ball(scree_world *world, double radius)
{
    return scene_body(scree_shape_create_sphere(world, (float)radius));
}

scree_body_def scene_box(scree_world *world, vector half_extents)
{
    return scene_body(scree_shape_create_box(world, vector_round(half_extents)));
}

scree_body_def scene_cube(scree_world *world, double half_extent)
{
    return scene_box(world, (vector){half_extent, half_extent, half_extent});
}

scree_body_def scene_capsule(scree_world *world, double radius, double half_height)
{
    return scene_body(scree_shape_create_capsule(world, (float)radius, (float)half_height));
}

scree_body_def scene_ball_or_cube(scree_world *world, scene_form form, double half_extent)
{
    return form == SCENE_BALL ? scene_ball(world, half_extent) : scene_cube(world, half_extent);
}

const char *scene_form_name(scene_form form)
{
    return form == SCENE_BALL ? "ball" : "cube";
}

scree_body scene_add(scree_world *world, scree_body_def def, vector position)
{
    def.position = position;
    scree_body body = scree_body_create(world, &def);
    if (!body.id)
        test_fail(__FILE__, __LINE__, "%s", scree_last_error().message);
    return body;
}

scree_body scene_add_static(scree_world *world, scree_body_def def, vector position)
{
    def.type = SCREE_STATIC;
    return scene_add(world, def, position);
}

scree_body scene_add_ground(scree_world *world)
{
    return scene_add_static(world, scene_box(world, (vector){50, 1, 50}), (vector){0, -1, 0});
}

void scene_add_room(scree_world *world, double half_extent, double thickness)
{
    double wide = half_extent + thickness;
    double thin = thickness / 2;
    const vector walls[] = {{thin, wide, wide}, {wide, thin, wide}, {wide, wide, thin}};
    const vector normals[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int axis = 0; axis < 3; axis++) {
        scree_body_def wall = scene_box(world, walls[axis]);
        scene_add_static(world, wall, vector_scale(normals[axis], half_extent + thin));
        scene_add_static(world, wall, vector_scale(normals[axis], -half_extent - thin));
    }
}

body_state scene_read(const scree_world *world, scree_body body)
{
    scree_pose pose = scree_body_pose(world, body);
    body_state state = {
        .position = pose.position,
        .velocity = vector_from(scree_body_linear_velocity(world, body)),
        .spin = vector_from(scree_body_angular_velocity(world, body)),
        .rotation = pose.rotation,
    };
    state.speed = vector_length(state.velocity);
    assert_that(isfinite(vector_length(state.position) + state.speed + vector_length(state.spin)));
    scree_quat q = pose.rotation;
    assert_near(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w, 1, 1e-3);
    return state;
}

vector state_spin_momentum(body_state state, vector moments)
{
    vector spin = vector_unrotate(state.rotation, state.spin);
    vector momentum = {moments.x * spin.x, moments.y * spin.y, moments.z * spin.z};
    return vector_rotate(state.rotation, momentum);
}

vector box_moments_per_mass(vector half_extents)
{
    double x = half_extents.x * half_extents.x / 3;
    double y = half_extents.y * half_extents.y / 3;
    double z = half_extents.z * half_extents.z / 3;
    return (vector){y + z, x + z, x + y};
}

double scene_phase(int index, int count)
{
    return (index + 0.5) / count;
}
