/* Reading bodies. */
#include "bodies/state.h"
#include "world/checks.h"

/* SCREE_NONE after an error. */
static uint32_t checked_row(const scree_world *world, scree_body body)
{
    return scree_check_body(world, "body", body) == SCREE_OK
               ? bodies_row(&world->bodies, handle_slot(body))
               : SCREE_NONE;
}

bool scree_body_exists(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    return scree_check_world(world) == SCREE_OK && bodies_contain(&world->bodies, body);
}

bool scree_body_is_awake(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    if (row == SCREE_NONE) {
        return false;
    }
    const scree_rows *rows = &world->bodies.rows;
    return rows->tag[row].flags & SCREE_IS_ANCHORED
               ? !velocity_is_zero(&rows->velocity[row])
               : !sleep_holds(&world->sleep, bodies_slot_of(&world->bodies, row));
}

float scree_body_mass(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    float inverse = row == SCREE_NONE ? 0 : world->bodies.rows.velocity[row].inverse_mass;
    return inverse > 0 ? 1 / inverse : 0;
}

uint64_t scree_body_user_data(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? 0 : bodies_slot_of(&world->bodies, row)->user_data;
}

scree_pose scree_body_pose(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? (scree_pose){0} : body_pose(&world->bodies, row);
}

scree_vec3 scree_body_linear_velocity(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? vec3_splat(0) : world->bodies.rows.velocity[row].linear;
}

scree_vec3 scree_body_angular_velocity(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? vec3_splat(0) : world->bodies.rows.velocity[row].angular;
}

typedef struct reading {
    const scree_bodies *store;
    const scree_body *bodies;
    scree_body_arrays arrays;
    scree_body_def *defs;
} reading;

static void read_items(void *context, scree_range range)
{
    const reading *job = context;
    const scree_rows *rows = &job->store->rows;
    const scree_body_arrays *out = &job->arrays;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies_row(job->store, handle_slot(job->bodies[i]));
        if (out->positions) {
            out->positions[i] = body_pose(job->store, row).position;
        }
        if (out->rotations) {
            out->rotations[i] = rows->rotation[row];
        }
        if (out->linear_velocities) {
            out->linear_velocities[i] = rows->velocity[row].linear;
        }
        if (out->angular_velocities) {
            out->angular_velocities[i] = rows->velocity[row].angular;
        }
        if (out->shapes) {
            out->shapes[i] = shape_store_handle(job->store->shapes, rows->tag[row].shape);
        }
        if (out->scales) {
            out->scales[i] = bodies_slot_of(job->store, row)->scale;
        }
        if (job->defs) {
            job->defs[i] = scree_body_to_def(job->store, row);
        }
    }
}

static scree_status read_bodies(const scree_world *world, reading job, size_t count)
{
    SCREE_TRY(scree_check_bodies(world, job.bodies, count));
    job.store = &world->bodies;
    scree_team team = scree_world_team(world);
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, read_items, &job);
    return SCREE_OK;
}

scree_status scree_bodies_read(const scree_world *world, const scree_body *bodies, size_t count,
                               const scree_body_arrays *out)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_pointer("out", out));
    return read_bodies(world, (reading){.bodies = bodies, .arrays = *out}, count);
}

scree_status scree_bodies_read_defs(const scree_world *world, const scree_body *bodies,
                                    size_t count, scree_body_def *out)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_array("out", out, count));
    return read_bodies(world, (reading){.bodies = bodies, .defs = out}, count);
}

/* The slots are cut into this many parts at most, so that their counts fit on the stack. */
enum { LIST_PARTS = 256 };

typedef struct listing {
    const scree_bodies *store;
    size_t part_size;
    size_t places[LIST_PARTS];
    scree_body *out;
    size_t capacity; /* 0 while counting */
} listing;

static void list_part(void *context, scree_range slots)
{
    listing *job = context;
    size_t place = job->places[slots.first / job->part_size];
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (bodies_slot_lives(job->store, slot) && place++ < job->capacity) {
            job->out[place - 1] = bodies_handle(job->store, slot);
        }
    }
    job->places[slots.first / job->part_size] = place;
}

size_t scree_world_list_bodies(const scree_world *world, scree_body *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    if (capacity > 0) {
        size_t slots = world->bodies.slots.count;
        scree_team team = scree_world_team(world);
        listing job = {&world->bodies,
                       size_max(8 * (size_t)SCREE_ITEMS_PER_JOB, divide_up(slots, LIST_PARTS)),
                       .out = out};
        scree_parallel_ranges(&team, slots, job.part_size, list_part, &job);
        for (size_t part = 0, sum = 0; part < LIST_PARTS; part++) {
            sum += job.places[part];
            job.places[part] = sum - job.places[part];
        }
        job.capacity = capacity;
        scree_parallel_ranges(&team, slots, job.part_size, list_part, &job);
    }
    return bodies_count(&world->bodies);
}
