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
    return scree_check_world(world) == SCREE_OK && bodies_contain(&world->bodies, body) &&
           !bodies_is_ghost(&world->bodies, handle_slot(body));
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

/* A mass that was given keeps its bits. */
static scree_mass_properties mass_properties_of(const scree_bodies *bodies, uint32_t row)
{
    if (bodies->rows.tag[row].flags & SCREE_IS_ANCHORED) {
        return (scree_mass_properties){.axes = quat_identity()};
    }
    const scree_form_mass *own = &bodies_form(bodies, row)->mass;
    scree_mass_properties result = {.mass = 1 / bodies->rows.velocity[row].inverse_mass,
                                    .centre = body_centre(bodies, row)};
    if (bodies->rows.tag[row].shape & SCREE_IN_TRAITS &&
        bodies_traits(bodies, row)->mass_properties.mass > 0) {
        result = bodies_traits(bodies, row)->mass_properties;
    }
    if (vec3_is_zero(result.inertia)) {
        float scale = bodies_slot_of(bodies, row)->scale;
        result.inertia = vec3_scale(vec3_scale(own->inertia, scale * scale), result.mass);
    }
    result.axes = own->principal;
    return result;
}

scree_mass_properties scree_body_mass_properties(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? (scree_mass_properties){0} : mass_properties_of(&world->bodies, row);
}

float scree_body_mass(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    uint32_t row = checked_row(world, body);
    return row == SCREE_NONE ? 0 : mass_properties_of(&world->bodies, row).mass;
}

uint64_t scree_body_user_data(const scree_world *world, scree_body body)
{
    SCREE_ENTER();
    return scree_check_body_or_ghost(world, "body", body) == SCREE_OK
               ? world->bodies.slots.items[handle_slot(body)].user_data
               : 0;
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
            out->shapes[i] = shape_store_handle(job->store->shapes, bodies_shape(job->store, row));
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

/* The candidates are cut into this many parts at most, so that their counts fit on the stack. */
enum { LIST_PARTS = 256 };

typedef struct listing {
    const scree_bodies *store;
    bool moved; /* the candidates are the rows that may have moved, and not the slots */
    scree_body *out;
    size_t capacity; /* 0 while counting */
    size_t part_size;
    size_t places[LIST_PARTS];
} listing;

/* SCREE_NONE if the candidate is not listed. */
static uint32_t listed_slot(const listing *job, uint32_t i)
{
    const scree_bodies *store = job->store;
    if (!job->moved) {
        return bodies_slot_lives(store, i) ? i : SCREE_NONE;
    }
    uint32_t first_resting = store->rows.first_resting + store->first_moved;
    const scree_tag *tag =
        &store->rows.tag[i < store->awake_count ? i : first_resting + (i - store->awake_count)];
    return tag->flags & SCREE_HAS_MOVED ? tag->slot : SCREE_NONE;
}

static void list_part(void *context, scree_range candidates)
{
    listing *job = context;
    size_t place = job->places[candidates.first / job->part_size];
    for (uint32_t i = candidates.first; i < candidates.end; i++) {
        uint32_t slot = listed_slot(job, i);
        if (slot != SCREE_NONE && !bodies_is_ghost(job->store, slot) && place++ < job->capacity) {
            job->out[place - 1] = bodies_handle(job->store, slot);
        }
    }
    job->places[candidates.first / job->part_size] = place;
}

static size_t list_bodies(const scree_world *world, bool moved, scree_body *out, size_t capacity)
{
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    const scree_bodies *store = &world->bodies;
    if (!moved && capacity == 0) {
        return bodies_own_count(store);
    }
    size_t count = moved ? bodies_count(store) - store->first_moved : store->slots.count;
    scree_team team = scree_world_team(world);
    listing job = {store, moved, out,
                   .part_size =
                       size_max(8 * (size_t)SCREE_ITEMS_PER_JOB, divide_up(count, LIST_PARTS))};
    scree_parallel_ranges(&team, count, job.part_size, list_part, &job);
    size_t sum = 0;
    for (size_t part = 0; part < LIST_PARTS; part++) {
        sum += job.places[part];
        job.places[part] = sum - job.places[part];
    }
    job.capacity = capacity;
    scree_parallel_ranges(&team, capacity > 0 ? count : 0, job.part_size, list_part, &job);
    return sum;
}

size_t scree_world_list_bodies(const scree_world *world, scree_body *out, size_t capacity)
{
    SCREE_ENTER();
    return list_bodies(world, false, out, capacity);
}

size_t scree_world_list_moved_bodies(const scree_world *world, scree_body *out, size_t capacity)
{
    SCREE_ENTER();
    return list_bodies(world, true, out, capacity);
}
