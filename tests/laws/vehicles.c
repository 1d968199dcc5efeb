/* A cart on four hinged wheels coasts over a rolling height field, from up to 30 m/s. Its energy
 * never rises by 2% of a fall through its length, beside 1% of what it began with. No axle opens by
 * 3% of a wheel, and no body's centre gets under the ground. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

enum { COLUMNS = 160, ROWS = 48, WAVES = 3 };

typedef struct terrain {
    double spacing;
    float heights[ROWS][COLUMNS];
} terrain;

/* Waves of at least six cells, whose slopes add up to `slope` at most. They fade in past the first
 * `level` metres. */
static void draw_terrain(trial *scene, terrain *ground, double slope, double level)
{
    for (int wave = 0; wave < WAVES; wave++) {
        double number = 2 * M_PI / draw_magnitude(scene, 6, 60); /* rad a cell */
        double heading = draw_uniform(scene, -M_PI, M_PI);
        double height = slope / WAVES / number * ground->spacing;
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                double fade = fmin(1, fmax(0, (column - level / ground->spacing) / 10));
                double phase = number * (column * cos(heading) + row * sin(heading));
                ground->heights[row][column] += (float)(fade * height * sin(phase));
            }
        }
    }
}

/* Of the lowest corner of the cell under a point. NAN near the edge. */
static double floor_under(const terrain *ground, vector point)
{
    int column = (int)floor(point.x / ground->spacing), row = (int)floor(point.z / ground->spacing);
    if (column < 0 || column >= COLUMNS - 1 || row < 0 || row >= ROWS - 1)
        return NAN;
    const float *near = &ground->heights[row][column], *far = &ground->heights[row + 1][column];
    return fminf(fminf(near[0], near[1]), fminf(far[0], far[1]));
}

static void add_cart(trial *scene, vector place, double diameter, double length, double speed)
{
    scree_body_def def = scree_body_def_default();
    def.linear_velocity.x = (float)speed;
    def.material.friction = (float)draw_uniform(scene, 0.4, 1);
    bool round = draw_chance(scene, 0.3);
    double tread = round ? diameter : diameter * draw_uniform(scene, 0.1, 0.6);
    solid wheel =
        round ? solid_sphere(scene, diameter) : solid_draw(scene, SOLID_DISC, diameter, tread);
    solid deck = solid_brick(scene, (vector){length, diameter / 2, length / 2}, false);
    double mass_ratio = draw_magnitude(scene, 2, 10);
    def.material.density = (float)(1000 * mass_ratio * wheel.volume / deck.volume);
    scree_joint_def axle = scree_joint_def_default();
    axle.type = SCREE_JOINT_HINGE;
    axle.a = trial_add_solid(scene, &deck, place, def);

    def.material.density = 1000;
    def.rotation = rotation_about(X_AXIS, M_PI / 2);
    def.angular_velocity.z = (float)(-2 * speed / diameter);
    for (int i = 0; i < 4; i++) {
        vector offset = {(i & 1 ? 0.5 : -0.5) * length, 0,
                         (i & 2 ? 0.5 : -0.5) * (length / 2 + tread)};
        scree_pose hub = {vector_add(place, offset), rotation_about(Y_AXIS, M_PI / 2)};
        axle.b = trial_add_solid(scene, &wheel, hub.position, def);
        axle.frame_a = pose_within(trial_pose(scene, axle.a), hub);
        axle.frame_b = pose_within(trial_pose(scene, axle.b), hub);
        trial_add_joint(scene, axle);
    }
    verdict_describe(scene->result,
                     "%s wheels %.2g x %.2g m, deck %.2g m and %.1f wheels' mass, %.2g m/s",
                     wheel.name, diameter, tread, length, mass_ratio, speed);
}

/* Returns false once the cart has come to the edge of the ground. */
static bool observe_cart(trial *scene, const terrain *ground, double diameter)
{
    for (int i = 0; i < scene->body_count; i++) {
        vector centre = trial_state(scene, i).centre;
        double height = centre.y - floor_under(ground, centre);
        if (isnan(height))
            return false;
        trial_observe(scene, "underground", -height / diameter, 0);
    }
    for (const scree_joint_def *axle = scene->joints; axle < scene->joints + scene->joint_count;
         axle++) {
        vector on_deck = pose_apply(trial_pose(scene, axle->a), axle->frame_a.position);
        vector on_wheel = pose_apply(trial_pose(scene, axle->b), axle->frame_b.position);
        trial_observe(scene, "axle-gap", vector_distance(on_deck, on_wheel) / diameter, 0.03);
    }
    return true;
}

void vehicle_run(trial *scene)
{
    scene->planar = false;
    trial_open(scene, GRAVITY, 1);
    double diameter = draw_magnitude(scene, 0.2, 1.2);
    double length = diameter * draw_uniform(scene, 2, 5);
    terrain ground = {.spacing = diameter * draw_magnitude(scene, 0.5, 4)};
    double slope = draw_chance(scene, 0.2) ? 0 : draw_magnitude(scene, 0.03, 0.4);
    verdict_describe(scene->result, "cells of %.2g m, slopes to %.2f", ground.spacing, slope);
    draw_terrain(scene, &ground, slope, 3 * length);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_height_field(scene->world, (const float *)ground.heights,
                                                COLUMNS, ROWS, (float)ground.spacing);
    trial_add(scene, def);
    vector place = {1.5 * length, diameter / 2, ROWS * ground.spacing / 2};
    add_cart(scene, place, diameter, length, draw_magnitude(scene, 2, 30));

    double mass = 0;
    for (int i = 0; i < scene->body_count; i++)
        mass += scene->bodies[i].solid.volume * scene->bodies[i].density;
    double allowed = 0.02 * mass * GRAVITY * length + 0.01 * measure_energy(scene);
    energy_watch watch = energy_watch_start(scene, allowed);
    while (trial_step(scene, 5) && observe_cart(scene, &ground, diameter))
        energy_watch_observe(&watch, scene, 1);
}
