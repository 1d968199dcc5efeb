/* Changing bodies' poses and velocities, and pushing them. A single call is a bulk call of one. */
#include "bodies/state.h"
#include "continuous/path.h"
#include "world/checks.h"
#include "world/edits.h"

#include <float.h>

/* A NULL array is skipped. */
typedef struct change {
    scree_world *world;
    const scree_body *bodies;
    const scree_point *positions;
    const scree_quat *rotations;
    const scree_vec3 *linear, *angular;
    const char *linear_name, *angular_name;
} change;

static scree_status check_item(const void *context, size_t i)
{
    const change *job = context;
    SCREE_TRY(job->positions ? scree_check_point("position", job->positions[i]) : SCREE_OK);
    SCREE_TRY(job->rotations ? scree_check_rotation("rotation", job->rotations[i]) : SCREE_OK);
    SCREE_TRY(job->linear ? scree_check_vector(job->linear_name, job->linear[i]) : SCREE_OK);
    return job->angular ? scree_check_vector(job->angular_name, job->angular[i]) : SCREE_OK;
}

static scree_status check_change(const change *job, size_t count)
{
    SCREE_TRY(scree_check_distinct_bodies(job->world, job->bodies, count));
    return scree_check_each(job->world, count, check_item, job);
}

static void apply_change(change *job, size_t count, scree_range_function function)
{
    scree_team team = scree_world_team(job->world);
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, function, job);
}

static uint32_t row_of(const change *job, size_t i)
{
    return bodies_row(&job->world->bodies, handle_slot(job->bodies[i]));
}

static void disturb_all(const change *job, size_t count)
{
    for (size_t i = 0; job->world->broadphase.sleepers.count > 0 && i < count; i++) {
        scree_disturb(job->world, handle_slot(job->bodies[i]));
    }
}

/* ---- Poses ----------------------------------------------------------------------------------- */

static void teleport(void *context, scree_range range)
{
    const change *job = context;
    scree_bodies *bodies = &job->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = row_of(job, i);
        scree_pose pose = body_pose(bodies, row);
        pose.position = job->positions ? job->positions[i] : pose.position;
        pose.rotation = job->rotations ? job->rotations[i] : pose.rotation;
        scree_body_place(bodies, row, pose);
        bodies->rows.history[row].still_time = 0;
    }
}

static scree_status reserve_relisting(const change *job, size_t count)
{
    scree_broadphase *broadphase = &job->world->broadphase;
    size_t fixed = 0;
    size_t asleep = 0;
    for (size_t i = 0; i < count; i++) {
        const scree_forest *forest = scree_forest_of(job->world, handle_slot(job->bodies[i]));
        fixed += forest == &broadphase->statics;
        asleep += forest == &broadphase->sleepers;
    }
    SCREE_TRY(scree_forest_reserve(&broadphase->statics, &job->world->memory, fixed));
    SCREE_TRY(scree_forest_reserve(&broadphase->sleepers, &job->world->memory, asleep));
    return scree_forest_reserve(&broadphase->edited, &job->world->memory, count - fixed - asleep);
}

static scree_status set_poses(change job, size_t count)
{
    SCREE_TRY(check_change(&job, count));
    scree_world *world = job.world;
    SCREE_TRY(scree_explain(&world->memory, reserve_relisting(&job, count)));
    disturb_all(&job, count);
    apply_change(&job, count, teleport);
    for (size_t i = 0; i < count; i++) {
        scree_relist_body(world, handle_slot(job.bodies[i]));
    }
    disturb_all(&job, count);
    return SCREE_OK;
}

scree_status scree_bodies_set_poses(scree_world *world, const scree_body *bodies, size_t count,
                                    const scree_point *positions, const scree_quat *rotations)
{
    SCREE_ENTER();
    return set_poses((change){world, bodies, .positions = positions, .rotations = rotations},
                     count);
}

scree_status scree_body_set_pose(scree_world *world, scree_body body, scree_pose pose)
{
    SCREE_ENTER();
    return set_poses(
        (change){world, &body, .positions = &pose.position, .rotations = &pose.rotation}, 1);
}

/* ---- Velocities ------------------------------------------------------------------------------ */

static void launch(void *context, scree_range range)
{
    const change *job = context;
    scree_world *world = job->world;
    const scree_rows *rows = &world->bodies.rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = row_of(job, i);
        scree_velocity *velocity = &rows->velocity[row];
        scree_body_launch(velocity, rows->tag[row].flags, bodies_locks(&world->bodies, row),
                          job->linear ? job->linear[i] : velocity->linear,
                          job->angular ? job->angular[i] : velocity->angular,
                          world->settings.planar);
        rows->history[row].still_time = 0;
        scree_request_wake(&world->sleep, &world->bodies, rows->tag[row].slot);
        if (rows->tag[row].flags & SCREE_IS_KINEMATIC && !velocity_is_zero(velocity) &&
            world->broadphase.sleepers.count > 0) {
            scree_request_wake_joined(&world->sleep, &world->joints, &world->bodies,
                                      rows->tag[row].slot);
        }
    }
}

void scree_launch_body(scree_world *world, uint32_t slot, scree_vec3 linear)
{
    scree_body body = bodies_handle(&world->bodies, slot);
    launch(&(change){world, &body, .linear = &linear}, (scree_range){.end = 1});
}

static scree_status set_velocities(scree_world *world, const scree_body *bodies, size_t count,
                                   const scree_vec3 *linear, const scree_vec3 *angular)
{
    change job = {
        world, bodies, NULL, NULL, linear, angular, "linear velocity", "angular velocity"};
    SCREE_TRY(check_change(&job, count));
    apply_change(&job, count, launch);
    return SCREE_OK;
}

scree_status scree_bodies_set_velocities(scree_world *world, const scree_body *bodies, size_t count,
                                         const scree_vec3 *linear, const scree_vec3 *angular)
{
    SCREE_ENTER();
    return set_velocities(world, bodies, count, linear, angular);
}

scree_status scree_body_set_velocity(scree_world *world, scree_body body, scree_vec3 linear,
                                     scree_vec3 angular)
{
    SCREE_ENTER();
    return set_velocities(world, &body, 1, &linear, &angular);
}

scree_status scree_body_move_to(scree_world *world, scree_body body, scree_pose pose, float dt)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_body(world, "body", body));
    SCREE_TRY(scree_check_point("pose.position", pose.position));
    SCREE_TRY(scree_check_rotation("pose.rotation", pose.rotation));
    SCREE_TRY(scree_check_range("dt", dt, SCREE_MIN_DT, SCREE_MAX_DT));
    const scree_rows *rows = &world->bodies.rows;
    uint32_t row = bodies_row(&world->bodies, handle_slot(body));
    if (!(rows->tag[row].flags & SCREE_IS_KINEMATIC)) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "body is %s; it must be kinematic",
                          rows->tag[row].flags & SCREE_IS_STATIC ? "static" : "dynamic");
    }
    scree_vec3 travel = cell_between(rows->cell, rows->position[row], pose.position);
    scree_vec3 turn =
        scree_turn_between(rows->rotation[row], scree_unit_rotation(pose.rotation), vec3_splat(0));
    scree_vec3 linear = vec3_scale(travel, 1 / dt);
    SCREE_TRY(scree_check_range("the speed that the move takes", vec3_length(linear), 0,
                                SCREE_MAX_SPEED));
    /* A rotation is never met to the last bit, and what stands on the body must be able to sleep.
     */
    scree_vec3 angular = vec3_scale(turn, vec3_length(turn) > 4 * FLT_EPSILON ? 1 / dt : 0);
    return set_velocities(world, &body, 1, &linear, &angular);
}

/* ---- Forces and impulses --------------------------------------------------------------------- */

static void add_pushes(void *context, scree_range range)
{
    const change *job = context;
    scree_bodies *bodies = &job->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_tag *tag = &bodies->rows.tag[row_of(job, i)];
        scree_push added = {job->linear ? job->linear[i] : vec3_splat(0),
                            job->angular ? job->angular[i] : vec3_splat(0)};
        if (tag->flags & SCREE_IS_ANCHORED ||
            (vec3_is_zero(added.force) && vec3_is_zero(added.torque))) {
            continue;
        }
        scree_push *push = &bodies->pushes.items[tag->slot];
        *push = tag->flags & SCREE_HAS_FORCE ? (scree_push){vec3_add(push->force, added.force),
                                                            vec3_add(push->torque, added.torque)}
                                             : added;
        tag->flags |= SCREE_HAS_FORCE;
        scree_request_wake(&job->world->sleep, bodies, tag->slot);
    }
}

void scree_push_body(scree_world *world, uint32_t slot, scree_vec3 force)
{
    scree_body body = bodies_handle(&world->bodies, slot);
    add_pushes(&(change){world, &body, .linear = &force}, (scree_range){.end = 1});
}

static scree_status apply_pushes(change *job, size_t count)
{
    scree_world *world = job->world;
    SCREE_TRY(
        scree_explain(&world->memory, scree_bodies_reserve_pushes(&world->bodies, &world->memory)));
    apply_change(job, count, add_pushes);
    return SCREE_OK;
}

scree_status scree_bodies_apply_forces(scree_world *world, const scree_body *bodies, size_t count,
                                       const scree_vec3 *forces, const scree_vec3 *torques)
{
    SCREE_ENTER();
    change job = {world, bodies, NULL, NULL, forces, torques, "force", "torque"};
    SCREE_TRY(check_change(&job, count));
    return apply_pushes(&job, count);
}

/* The moment of `vector` at `point` about the body's centre of mass. */
static scree_status find_moment(const scree_world *world, scree_body body, const char *field,
                                scree_vec3 vector, scree_point point, scree_vec3 *moment)
{
    SCREE_TRY(scree_check_body(world, "body", body));
    SCREE_TRY(scree_check_vector(field, vector));
    SCREE_TRY(scree_check_point("point", point));
    scree_point centre = world->bodies.rows.position[bodies_row(&world->bodies, handle_slot(body))];
    *moment = vec3_cross(cell_between(world->bodies.rows.cell, centre, point), vector);
    return SCREE_OK;
}

scree_status scree_body_apply_force(scree_world *world, scree_body body, scree_vec3 force,
                                    scree_point point)
{
    SCREE_ENTER();
    scree_vec3 torque;
    SCREE_TRY(find_moment(world, body, "force", force, point, &torque));
    change job = {world, &body, .linear = &force, .angular = &torque};
    return apply_pushes(&job, 1);
}

scree_status scree_body_apply_impulse(scree_world *world, scree_body body, scree_vec3 impulse,
                                      scree_point point)
{
    SCREE_ENTER();
    scree_vec3 moment;
    SCREE_TRY(find_moment(world, body, "impulse", impulse, point, &moment));
    uint32_t row = bodies_row(&world->bodies, handle_slot(body));
    if (world->bodies.rows.tag[row].flags & SCREE_IS_ANCHORED) {
        return SCREE_OK;
    }
    const scree_velocity *velocity = &world->bodies.rows.velocity[row];
    scree_vec3 linear = vec3_add_scaled(velocity->linear, impulse, velocity->inverse_mass);
    scree_vec3 angular =
        vec3_add(velocity->angular,
                 scree_body_spin_from(&world->bodies, row, moment, world->settings.planar));
    change job = {world,
                  &body,
                  NULL,
                  NULL,
                  &linear,
                  &angular,
                  "the linear velocity after impulse",
                  "the angular velocity after impulse"};
    SCREE_TRY(check_item(&job, 0));
    apply_change(&job, 1, launch);
    return SCREE_OK;
}
