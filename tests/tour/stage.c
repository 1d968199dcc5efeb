/* The tour's world. Each exhibit has its own stretch of X, about the plane z = 0. */
#include "stage.h"

/* A whole number from 0 to count - 1. */
static int draw(tour_stage *stage, uint32_t count)
{
    stage->random = stage->random * 6364136223846793005u + 1442695040888963407u;
    return (int)((uint32_t)(stage->random >> 33) % count);
}

/* Eighths from -1 to 1. */
static scree_vec3 draw_vector(tour_stage *stage)
{
    float x = (float)(draw(stage, 17) - 8) / 8;
    float y = (float)(draw(stage, 17) - 8) / 8;
    float z = (float)(draw(stage, 17) - 8) / 8;
    return (scree_vec3){x, y, z};
}

scree_body_def tour_body(const tour_stage *stage, int solid, scree_point position)
{
    scree_body_def def = scree_body_def_default();
    def.shape = stage->solids[solid];
    def.position = position;
    return def;
}

scree_body tour_add(tour_stage *stage, scree_body_def def)
{
    scree_body body;
    TOUR_CALL(stage, body = scree_body_create(stage->world, &def));
    return body;
}

static scree_body_def fixture(scree_shape shape, scree_body_type type, scree_point position)
{
    scree_body_def def = scree_body_def_default();
    def.shape = shape;
    def.type = type;
    def.position = position;
    return def;
}

/* Each is about a metre across. */
static void make_solids(tour_stage *stage)
{
    scree_world *world = stage->world;
    scree_shape *solids = stage->solids;
    TOUR_CALL(stage, solids[BALL] = scree_shape_create_sphere(world, 0.5f));
    TOUR_CALL(stage,
              solids[BOX] = scree_shape_create_box(world, (scree_vec3){0.5f, 0.25f, 0.375f}));
    TOUR_CALL(stage, solids[CAPSULE] = scree_shape_create_capsule(world, 0.25f, 0.25f));
    TOUR_CALL(stage, solids[CYLINDER] = scree_shape_create_cylinder(world, 0.375f, 0.375f));
    scree_vec3 points[24];
    for (int i = 0; i < 24; i++) {
        scree_vec3 point = draw_vector(stage);
        points[i] = (scree_vec3){point.x / 2, point.y / 2, point.z / 2};
    }
    TOUR_CALL(stage, solids[HULL] = scree_shape_create_hull(world, points, 24));
    const scree_compound_part parts[] = {{solids[CAPSULE], {{0.25, 0, 0}, {1, 0, 0, 1}}},
                                         {solids[HULL], {{-0.125, 0, 0}, {0, 0, 0, 1}}}};
    TOUR_CALL(stage, solids[COMPOUND] = scree_shape_create_compound(world, parts, 2));
}

/* A plane, and under the heap bumpy terrain and a turning pyramid of triangles. */
static void add_ground(tour_stage *stage)
{
    scree_world *world = stage->world;
    scree_shape shape;
    TOUR_CALL(stage, shape = scree_shape_create_plane(world));
    stage->ground = tour_add(stage, fixture(shape, SCREE_STATIC, (scree_point){0, 0, 0}));

    float heights[6 * 6];
    for (int i = 0; i < 6 * 6; i++)
        heights[i] = (float)draw(stage, 8) / 32;
    heights[4 * 6 + 4] = SCREE_HOLE;
    TOUR_CALL(stage, shape = scree_shape_create_height_field(world, heights, 6, 6, 1));
    tour_add(stage, fixture(shape, SCREE_STATIC, (scree_point){1, 0, -2}));

    const scree_vec3 vertices[] = {{0, 0.5f, 0}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 4, 3, 0, 4, 1};
    TOUR_CALL(stage, shape = scree_shape_create_mesh(world, vertices, 5, indices, 4));
    scree_body_def pyramid = fixture(shape, SCREE_KINEMATIC, (scree_point){0, 0, 0});
    pyramid.angular_velocity.y = 2;
    tour_add(stage, pyramid);
    TOUR_CALL(stage, scree_shape_destroy(world, shape));
}

static scree_body_def heap_body(tour_stage *stage, int index)
{
    int side = stage->plan.side;
    int row = index / side;
    int layer = row / side;
    scree_point place = {index % side, 1 + layer, row % side};
    scree_body_def def = tour_body(stage, index < SOLID_COUNT ? index : draw(stage, 6), place);
    def.scale = 0.75f + (float)draw(stage, 5) / 16;
    scree_vec3 axis = draw_vector(stage);
    def.rotation = (scree_quat){axis.x, axis.y, axis.z, 0.5f};
    def.linear_velocity = draw_vector(stage);
    def.angular_velocity = draw_vector(stage);
    def.material.restitution = index % 7 == 0 ? 0.75f : 0;
    def.material.rolling_resistance = index % 5 == 0 ? 0.125f : 0;
    def.material.id = index % 13 == 2;
    def.material.youngs_modulus = index % 17 == 3 ? 1e8f : 0;
    def.material.cohesion = index % 6 == 4 ? 64 : 0;
    def.material.cohesion_range = index % 12 == 4 ? 0.0625f : 0;
    def.surface_velocity.x = index % 19 == 5 ? 0.5f : 0;
    def.linear_damping = def.angular_damping = index % 3 == 0 ? 0.25f : 0;
    def.category = index % 11 == 10 ? 2 : 1;
    def.mask = index % 11 == 10 ? 1 : 3;
    def.contact_events = index % 4 == 0;
    def.user_data = (uint64_t)index;
    def.group = index % 9 == 1 ? 7 : 0;
    def.locks = index % 13 == 5 ? SCREE_LOCK_Z | SCREE_LOCK_TURN_X : 0;
    if (index % 12 == 6)
        def.mass_properties =
            (scree_mass_properties){200, {0, -0.125f, 0}, {16, 20, 24}, {1, 0, 0, 2}};
    return def;
}

static void add_heap_and_dust(tour_stage *stage)
{
    for (size_t i = 0; i < stage->heap_count; i++)
        stage->defs[i] = heap_body(stage, (int)i);
    TOUR_CALL(stage,
              scree_bodies_create(stage->world, stage->defs, stage->heap_count, stage->heap));
    for (int i = 0; i < stage->plan.dust; i++) {
        int row = i / 64;
        stage->defs[i] = tour_body(stage, BALL, (scree_point){2 * (i % 64), 50 + 2 * row, 0});
        stage->defs[i].gravity_scale = 0.5f;
    }
    TOUR_CALL(stage,
              scree_bodies_create(stage->world, stage->defs, (size_t)stage->plan.dust, NULL));
}

/* Stacks of two boxes, which fall asleep. */
static void add_sleepers(tour_stage *stage)
{
    for (int i = 0; i < stage->plan.side * stage->plan.side; i++) {
        int stack = i / 2;
        scree_body_def def =
            tour_body(stage, BOX, (scree_point){-10 - 2 * stack, i % 2 ? 0.75 : 0.25, 0});
        def.contact_events = true;
        scree_body body = tour_add(stage, def);
        stage->sleeper = i == 0 ? body : stage->sleeper;
    }
}

/* A shot in each mode crosses a sensor, toward a loose box before a thin wall. */
static void add_firing_range(tour_stage *stage)
{
    scree_shape sheet;
    TOUR_CALL(stage, sheet = scree_shape_create_box(stage->world, (scree_vec3){0.0625f, 8, 4}));
    stage->wall = tour_add(stage, fixture(sheet, SCREE_STATIC, (scree_point){80, 8, 0}));
    scree_body_def sensor = fixture(sheet, SCREE_STATIC, (scree_point){70, 8, 0});
    sensor.sensor = true;
    tour_add(stage, sensor);
    for (int mode = SCREE_CCD_CONTINUOUS; mode <= SCREE_CCD_DISCRETE; mode++) {
        tour_add(stage, tour_body(stage, BOX, (scree_point){78, 4 + 3 * mode, 0}));
        scree_body_def shot = tour_body(stage, mode, (scree_point){60, 4 + 3 * mode, 0});
        shot.ccd = (scree_ccd)mode;
        shot.linear_velocity.x = 200;
        shot.angular_velocity.z = 30;
        shot.material.restitution = 0.25f;
        tour_add(stage, shot);
    }
}

static scree_joint_def link_joint(int link)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = (scree_joint_type)(link % (SCREE_JOINT_WHEEL + 1));
    def.frame_a.position.x = 0.625;
    def.frame_b.position.x = def.type == SCREE_JOINT_DISTANCE ? 0 : -0.625;
    def.collide_connected = link % 2;
    if (def.type == SCREE_JOINT_BALL)
        def.twist = (scree_joint_limit){true, -0.25f, 0.25f};
    if (def.type == SCREE_JOINT_BALL || def.type == SCREE_JOINT_SLIDER)
        def.limit = (scree_joint_limit){true, 0, 0.5f};
    if (def.type == SCREE_JOINT_HINGE)
        def.motor = (scree_joint_motor){true, 2, 500};
    def.friction = 64;
    def.steering = 0.125f;
    if (def.type == SCREE_JOINT_DISTANCE || def.type == SCREE_JOINT_WHEEL)
        def.spring = (scree_joint_spring){2, 0.5f, 0.75f};
    return def;
}

/* Each has a joint of every type, and a seventh that breaks. */
static void add_chains(tour_stage *stage)
{
    for (int chain = 0; chain < stage->plan.side * stage->plan.side; chain += 4) {
        scree_point hook = {100 + 4 * chain, 12, 0};
        scree_body last = {0};
        for (int link = 0; link < 7; link++) {
            scree_joint_def def = link_joint(link);
            scree_point place = {hook.x + 0.625 + 1.25 * link, hook.y, 0};
            def.a = last;
            def.b = last = tour_add(stage, tour_body(stage, link % 3, place));
            def.frame_a.position = link == 0 ? hook : def.frame_a.position;
            def.break_force = link == 6 ? 1000 : 0;
            def.break_torque = link == 4 ? 1 << 20 : 0;
            scree_joint joint;
            TOUR_CALL(stage, joint = scree_joint_create(stage->world, &def));
            stage->motor = def.motor.enabled ? joint : stage->motor;
        }
    }
}

/* A heavy box on a light one must be refined. A ball then lands on it, and takes on its level. */
static void add_press(tour_stage *stage)
{
    tour_add(stage, tour_body(stage, BOX, (scree_point){40, 0.25, 0}));
    scree_body_def weight = tour_body(stage, BOX, (scree_point){40, 0.75, 0});
    weight.material.density *= 128;
    tour_add(stage, weight);
    tour_add(stage, tour_body(stage, BALL, (scree_point){40, 4, 0}));
}

/* A ball jumps through a shelf, and lands on it. */
static void add_shelf(tour_stage *stage)
{
    scree_body_def def = fixture(stage->solids[BOX], SCREE_STATIC, (scree_point){50, 1.5, 0});
    def.one_way.y = 1;
    tour_add(stage, def);
    def = tour_body(stage, BALL, (scree_point){50, 0.5, 0});
    def.linear_velocity.y = 6.5f;
    stage->jumper = tour_add(stage, def);
}

static void add_runaway(tour_stage *stage)
{
    scree_body_def def = tour_body(stage, BALL, (scree_point){0, 1e9 - 4096, 0});
    def.linear_velocity.y = 32768;
    tour_add(stage, def);
}

void tour_build(tour_stage *stage)
{
    scree_world_def def = scree_world_def_default();
    def.planar = stage->plan.planar;
    def.runtime = stage->plan.runtime;
    TOUR_CALL(stage, stage->world = scree_world_create(&def));
    make_solids(stage);
    add_ground(stage);
    add_heap_and_dust(stage);
    add_sleepers(stage);
    add_firing_range(stage);
    add_chains(stage);
    add_press(stage);
    add_shelf(stage);
    add_runaway(stage);
}
