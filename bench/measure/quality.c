#include "measure/quality.h"

#include "broadphase/method.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MM_PER_METRE 1000.0

const char *quantity_name(bench_quantity quantity)
{
    static const char *const names[QUANTITY_COUNT] = {
        [ESCAPED] = "bodies escaped",
        [MEAN_OVERLAP] = "mean overlap, mm",
        [WORST_OVERLAP] = "worst overlap, mm",
        [MEAN_SPEED] = "mean speed, m/s",
        [MEAN_HEIGHT] = "mean height, m",
        [PACKING] = "packing fraction",
        [WORST_DISPLACEMENT] = "worst displacement, mm",
        [ENERGY_CHANGE] = "kinetic energy change, %",
        [MEAN_JOINT_GAP] = "mean joint gap, mm",
        [WORST_JOINT_GAP] = "worst joint gap, mm",
        [AWAKE_ERROR] = "awake count off by, %",
        [MEMORY_GROWTH] = "memory growth, %",
        [MEMORY_KEPT] = "memory after / before",
        [MEAN_RAY_LENGTH] = "mean ray length, m",
    };
    return names[quantity];
}

static double length_squared(scree_vec3 v)
{
    return (double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z;
}

static double distance(scree_point a, scree_point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

/* In mm. An engine that keeps positions in floats does not move a body by rounding them. */
static double displacement(scree_point from, scree_point to)
{
    const double moved = distance(from, to);
    return moved <= FLT_EPSILON * distance(from, (scree_point){0, 0, 0}) ? 0 : MM_PER_METRE * moved;
}

static bool is_judged(const scene_body *body)
{
    return body->role == ROLE_ACTIVE || body->role == ROLE_SLEEPER;
}

static bool has_escaped(const bench_scene *scene, const body_state *state)
{
    const scree_point p = state->position;
    const scree_point lower = scene->bounds.lower;
    const scree_point upper = scene->bounds.upper;
    const bool finite = isfinite(p.x + p.y + p.z + length_squared(state->linear_velocity) +
                                 length_squared(state->angular_velocity));
    const bool inside = p.x >= lower.x && p.y >= lower.y && p.z >= lower.z && p.x <= upper.x &&
                        p.y <= upper.y && p.z <= upper.z;
    return !finite || !inside || (scene->ground && p.y < scene->ground(p.x, p.z));
}

/* Sleepers lie outside the bounds, on a floor of their own: they escape by falling through it. */
static bool sleeper_has_escaped(const body_state *state)
{
    return !(state->position.y >= 0);
}

static void measure_motion(const bench_scene *scene, const body_state *states, double *values)
{
    double count = 0;
    double first_energy = 0;
    double energy = 0;
    double volume = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        const scene_body *body = &scene->bodies[i];
        const body_state *state = &states[i];
        if (!is_judged(body)) {
            continue;
        }
        const double radius = scene->shapes[body->shape].radius;
        const double moved = displacement(body->position, state->position);
        values[ESCAPED] +=
            body->role == ROLE_SLEEPER ? sleeper_has_escaped(state) : has_escaped(scene, state);
        values[MEAN_SPEED] += sqrt(length_squared(state->linear_velocity));
        values[MEAN_HEIGHT] += state->position.y;
        values[WORST_DISPLACEMENT] = fmax(values[WORST_DISPLACEMENT], moved);
        first_energy += length_squared(body->velocity);
        energy += length_squared(state->linear_velocity) +
                  0.4 * radius * radius * length_squared(state->angular_velocity);
        volume += 4 * M_PI / 3 * radius * radius * radius;
        count++;
    }
    values[MEAN_SPEED] /= count;
    values[MEAN_HEIGHT] /= count;
    const scree_aabb bin = scene->bounds;
    values[PACKING] = volume / ((bin.upper.x - bin.lower.x) * (bin.upper.z - bin.lower.z) * 2 *
                                (values[MEAN_HEIGHT] - bin.lower.y));
    values[ENERGY_CHANGE] = energy == first_energy ? 0 : 100 * fabs(energy / first_energy - 1);
}

static bench_box bounding_box(scree_point centre, double radius)
{
    return (bench_box){
        {(float)(centre.x - radius), (float)(centre.y - radius), (float)(centre.z - radius)},
        {(float)(centre.x + radius), (float)(centre.y + radius), (float)(centre.z + radius)}};
}

/* The pairs of active spheres whose boxes meet, by their places in the scene. */
static pair_list find_close_spheres(const bench_scene *scene, const body_state *states)
{
    bench_box *boxes = allocate(scene->body_count, sizeof *boxes);
    uint32_t *owners = allocate(scene->body_count, sizeof *owners);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const scene_shape *shape = &scene->shapes[scene->bodies[i].shape];
        if (scene->bodies[i].role == ROLE_ACTIVE && shape->kind == SHAPE_SPHERE) {
            boxes[count] = bounding_box(states[i].position, shape->radius);
            owners[count++] = i;
        }
    }
    pair_list close = {0};
    if (count > 0) {
        void *grid = grid_method.create(boxes, count);
        grid_method.find_pairs(grid, boxes, count, &close);
        grid_method.destroy(grid);
    }
    for (size_t i = 0; i < close.count; i++) {
        close.pairs[i] = (box_pair){owners[close.pairs[i].a], owners[close.pairs[i].b]};
    }
    free(owners);
    free(boxes);
    return close;
}

static void measure_overlap(const bench_scene *scene, const body_state *states, double *values)
{
    const pair_list close = find_close_spheres(scene, states);
    double count = 0;
    for (size_t i = 0; i < close.count; i++) {
        const box_pair pair = close.pairs[i];
        const double reach = scene->shapes[scene->bodies[pair.a].shape].radius +
                             scene->shapes[scene->bodies[pair.b].shape].radius;
        const double overlap =
            MM_PER_METRE * (reach - distance(states[pair.a].position, states[pair.b].position));
        if (overlap > 0) {
            values[MEAN_OVERLAP] += overlap;
            values[WORST_OVERLAP] = fmax(values[WORST_OVERLAP], overlap);
            count++;
        }
    }
    values[MEAN_OVERLAP] /= fmax(count, 1);
    free(close.pairs);
}

/* p + side * (v + w t + q x t), with v the arm, (q, w) the rotation and t = 2 q x v */
static scree_point anchor_of(const body_state *state, scree_vec3 v, double side)
{
    const scree_quat q = state->rotation;
    const double tx = 2.0 * (q.y * v.z - q.z * v.y);
    const double ty = 2.0 * (q.z * v.x - q.x * v.z);
    const double tz = 2.0 * (q.x * v.y - q.y * v.x);
    return (scree_point){state->position.x + side * (v.x + q.w * tx + q.y * tz - q.z * ty),
                         state->position.y + side * (v.y + q.w * ty + q.z * tx - q.x * tz),
                         state->position.z + side * (v.z + q.w * tz + q.x * ty - q.y * tx)};
}

static void measure_joints(const bench_scene *scene, const body_state *states, double *values)
{
    for (size_t i = 0; i < scene->joint_count; i++) {
        const scene_joint joint = scene->joints[i];
        const scree_vec3 arm = scene_joint_arm(scene, joint);
        const double gap = MM_PER_METRE * distance(anchor_of(&states[joint.a], arm, 1),
                                                   anchor_of(&states[joint.b], arm, -1));
        values[MEAN_JOINT_GAP] += gap / (double)scene->joint_count;
        values[WORST_JOINT_GAP] = fmax(values[WORST_JOINT_GAP], gap);
    }
}

void measure_quality(const bench_scene *scene, const body_state *states,
                     double values[QUANTITY_COUNT])
{
    for (int i = 0; i < AWAKE_ERROR; i++) {
        values[i] = 0;
    }
    measure_motion(scene, states, values);
    measure_joints(scene, states, values);
    if (values[ESCAPED] == 0) {
        measure_overlap(scene, states, values);
    } else {
        values[MEAN_OVERLAP] = values[WORST_OVERLAP] = NAN;
    }
}

double slop_allowance(bench_quantity quantity, double slop)
{
    return quantity == MEAN_OVERLAP || quantity == WORST_OVERLAP ? slop : 0;
}

/* A value that is not a number fails every rule. */
bench_verdict judge_gate(bench_gate gate, const double *values, const double *jolts, double slop)
{
    const double value = values[gate.quantity] - slop_allowance(gate.quantity, slop);
    if (gate.rule == NO_RULE || gate.rule == SHOWN) {
        return VERDICT_HOLDS;
    }
    if (gate.rule == AT_MOST) {
        return value <= gate.limit ? VERDICT_HOLDS : VERDICT_FAILS;
    }
    if (!jolts) {
        return VERDICT_NEEDS_JOLT;
    }
    const double excess = value - jolts[gate.quantity];
    const bool holds = (gate.rule == AT_MOST_JOLTS && excess <= 0) ||
                       (gate.rule == AT_LEAST_JOLTS && excess >= 0) ||
                       (gate.rule == NEAR_JOLTS && fabs(excess) <= gate.limit * fabs(value));
    return holds ? VERDICT_HOLDS : VERDICT_FAILS;
}
