/* For the slices, the group borrows the first rows of both buffers, as if it were all that is
 * awake. So every stage runs as it is, with the world's own slots, joints and resting bodies. */
#include "bodies/state.h"
#include "continuous/splice.h"
#include "world/stepping.h"

enum { PLACES_PER_JOB = 256 };

typedef struct restepping {
    scree_stepping *whole;
    scree_sweeping scene; /* of the whole step */
    scree_group group;
    bool has_edge;       /* some partner of a member may have been left out */
    scree_bodies bodies; /* the world's, with only the group awake */
    scree_stepping slice;
    uint32_t number; /* of the slice */

    /* By place in the group. */
    scree_row *starts, *ends;
    scree_row (*lent)[2]; /* what the borrowed rows held */
    scree_vec3 *turns;
    scree_push *pushes; /* with that from outside; swapped with the world's for the slices */
    bool *is_stand_in, *was_put_back;
    scree_excerpts *excerpts;
    scree_joint_tallies *joints;

    _Atomic uint32_t put_back_count;
    uint32_t *places; /* by the slice's row */
} restepping;

static bool is_member(const restepping *job, uint32_t place)
{
    return group_has_member(&job->group, job->scene.bodies, job->group.rows[place]);
}

static scree_status for_each_place(restepping *job, scree_job_function function)
{
    return scree_parallel_for(job->whole->step.team, divide_up(job->group.count, PLACES_PER_JOB),
                              function, job);
}

static scree_range places_of(const restepping *job, size_t index)
{
    return chunk_range(index, PLACES_PER_JOB, job->group.count);
}

/* For what lasts until the whole step ends. */
static scree_arena *arena_of(const restepping *job, const scree_arenas *arenas, size_t index)
{
    return arenas_for_block(arenas, index, divide_up(job->group.count, PLACES_PER_JOB));
}

/* ---- Before the slices ----------------------------------------------------------------------- */

/* A kinematic body that goes from where a dynamic one began the step to where it has ended. */
static scree_row stand_in_for(const scree_sweeping *scene, uint32_t row, const scree_row *start)
{
    const scree_bodies *bodies = scene->bodies;
    scree_body_def def = scree_body_to_def(bodies, row);
    scree_pose end = body_pose(bodies, row);
    scree_vec3 turn =
        scree_turn_between(start->rotation, end.rotation, scree_sweep_path_of(scene, row).turn);
    def.type = SCREE_KINEMATIC;
    def.rotation = start->rotation;
    def.position = point_add(start->position,
                             vec3_negate(quat_rotate(start->rotation, body_centre(bodies, row))));
    def.linear_velocity = vec3_scale(point_sub(end.position, def.position), 1 / scene->step->dt);
    def.angular_velocity = vec3_scale(turn, 1 / scene->step->dt);
    scree_row result =
        scree_row_from_def(&bodies->materials, &def, start->tag.slot, start->tag.shape,
                           bodies_form(bodies, row), scene->step->settings.planar);
    result.tag.flags |= start->tag.flags & SCREE_HAS_JOINTS;
    result.history = start->history;
    return result;
}

static scree_status note_starts(void *context, size_t index, int worker)
{
    (void)worker;
    const restepping *job = context;
    const scree_bodies *bodies = job->scene.bodies;
    scree_range places = places_of(job, index);
    for (uint32_t place = places.first; place < places.end; place++) {
        uint32_t row = job->group.rows[place];
        uint32_t flags = bodies->rows.tag[row].flags;
        scree_row start = rows_read(&bodies->other, job->scene.broadphase->order.sorted[row].value);
        start.tag.flags = flags | (start.tag.flags & SCREE_HAS_FORCE);
        start.velocity = flags & SCREE_IS_KINEMATIC ? bodies->rows.velocity[row] : start.velocity;
        start.tag.flags &= ~(uint32_t)SCREE_IS_FROZEN;
        job->pushes[place] = start.tag.flags & SCREE_HAS_FORCE
                                 ? bodies->pushes.items[start.tag.slot]
                                 : (scree_push){0};
        if (job->has_edge && is_member(job, place) &&
            scree_push_from_outside(&job->group, &job->scene, row, &job->pushes[place])) {
            start.tag.flags |= SCREE_HAS_FORCE;
        }
        job->is_stand_in[place] = !is_member(job, place) && !(flags & SCREE_IS_KINEMATIC);
        job->starts[place] =
            job->is_stand_in[place] ? stand_in_for(&job->scene, row, &start) : start;
        /* A holder keeps its joints, and as a sensor has no contacts. */
        if (job->is_stand_in[place] && !(job->group.roles[row] & SCREE_BOUNDARY)) {
            job->starts[place].tag.flags |= SCREE_IS_SENSOR;
        }
        job->lent[place][0] = rows_read(&bodies->rows, place);
        job->lent[place][1] = rows_read(&bodies->other, place);
        job->turns[place] = vec3_splat(0);
        job->was_put_back[place] = false;
        atomic_init(&job->excerpts[place], NULL);
        job->joints[place] = (scree_joint_tallies){0};
        if (is_member(job, place) && flags & SCREE_HAS_JOINTS) {
            SCREE_TRY(scree_open_joint_tallies(&job->joints[place], job->whole, &job->group, row,
                                               arena_of(job, job->whole->step.arenas, index)));
        }
    }
    return SCREE_OK;
}

static void swap_push(const restepping *job, uint32_t place)
{
    const scree_tag *tag = &job->starts[place].tag;
    if (tag->flags & SCREE_HAS_FORCE) {
        scree_push push = job->bodies.pushes.items[tag->slot];
        job->bodies.pushes.items[tag->slot] = job->pushes[place];
        job->pushes[place] = push;
    }
}

static void borrow_rows(void *context, scree_range places)
{
    const restepping *job = context;
    for (uint32_t place = places.first; place < places.end; place++) {
        rows_write(&job->bodies.rows, place, &job->starts[place]);
        job->bodies.locations.items[job->starts[place].tag.slot] = place;
        swap_push(job, place);
    }
}

/* ---- Each slice ------------------------------------------------------------------------------ */

static void locate_places(void *context, scree_range places)
{
    const restepping *job = context;
    for (uint32_t place = places.first; place < places.end; place++) {
        job->places[bodies_row(&job->bodies, job->starts[place].tag.slot)] = place;
    }
}

static scree_status note_slice(void *context, size_t index, int worker)
{
    (void)worker;
    restepping *job = context;
    scree_slice slice = {sweeping_of(&job->slice), job->number,  job->places, job->starts,
                         job->is_stand_in,         job->excerpts};
    scree_range places = places_of(job, index);
    for (uint32_t place = places.first; place < places.end; place++) {
        if (!is_member(job, place)) {
            continue;
        }
        uint32_t row = bodies_row(&job->bodies, job->starts[place].tag.slot);
        SCREE_TRY(scree_take_excerpts(&slice, row, arena_of(job, job->whole->step.arenas, index)));
        scree_tally_joints(&job->joints[place], &job->slice);
        job->turns[place] = vec3_add(job->turns[place], slice.scene.shifts[row].angular);
        job->was_put_back[place] |= slice.scene.watched[row] & SCREE_IS_PUT_BACK;
        job->ends[place] = rows_read(&job->bodies.rows, row);
    }
    return SCREE_OK;
}

/* A force lasts for the whole step. */
static void renew_forces(void *context, scree_range rows)
{
    const restepping *job = context;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        job->bodies.rows.tag[row].flags |=
            job->starts[job->places[row]].tag.flags & SCREE_HAS_FORCE;
    }
}

/* A slice's springs are no stiffer than the whole step's, which would throw what rests on them. */
static scree_stepping slice_of(restepping *job, scree_slice_space *space)
{
    const scree_stepping *whole = job->whole;
    scree_stepping slice = {.world = whole->world,
                            .step = whole->step,
                            .part = job->group.is_shared ? whole->part : NULL,
                            .depth = whole->depth + 1,
                            .bodies = &job->bodies,
                            .broadphase = &space->broadphase,
                            .solver = &space->solver,
                            .links = whole->step.arenas};
    slice.step.dt /= SCREE_SLICES;
    slice.step.is_slice = true;
    slice.step.arenas = &space->arenas;
    slice.pace = (scree_pace){job->number == 0 ? whole->pace.last_dt / SCREE_SLICES : slice.step.dt,
                              float_max(whole->pace.long_dt, whole->step.dt)};
    return slice;
}

/* `sound` ends false if a body has left the range of floats, which the whole step must judge. */
static scree_status take_slices(restepping *job, scree_slice_space *space, bool *sound)
{
    scree_team *team = job->whole->step.team;
    for (job->number = 0; job->number < SCREE_SLICES && *sound; job->number++) {
        scree_stepping *slice = &job->slice;
        *slice = slice_of(job, space);
        slice->scene =
            (scree_colliding){slice->bodies, slice->broadphase, &slice->step, job->scene.joints};
        SCREE_TRY(scree_take_slice(slice));
        *sound = !(slice->total.outcome.flags & SCREE_IS_FROZEN);
        scree_parallel_ranges(team, job->group.count, PLACES_PER_JOB, locate_places, job);
        SCREE_TRY(for_each_place(job, note_slice));
        scree_parallel_ranges(team, job->group.count, PLACES_PER_JOB, renew_forces, job);
    }
    return SCREE_OK;
}

/* ---- After them ------------------------------------------------------------------------------ */

static void return_rows(void *context, scree_range places)
{
    const restepping *job = context;
    const scree_bodies *bodies = job->scene.bodies;
    for (uint32_t place = places.first; place < places.end; place++) {
        rows_write(&bodies->rows, place, &job->lent[place][0]);
        rows_write(&bodies->other, place, &job->lent[place][1]);
        bodies->locations.items[job->starts[place].tag.slot] = job->group.rows[place];
        swap_push(job, place);
        scree_restore_joints(&job->joints[place]);
    }
}

static scree_status adopt_ends(void *context, size_t index, int worker)
{
    restepping *job = context;
    const scree_rows *rows = &job->scene.bodies->rows;
    scree_range places = places_of(job, index);
    for (uint32_t place = places.first; place < places.end; place++) {
        if (!is_member(job, place)) {
            continue;
        }
        uint32_t row = job->group.rows[place];
        const scree_row *start = &job->starts[place];
        const scree_row *end = &job->ends[place];
        SCREE_TRY(scree_splice_links(job->scene.bodies, &job->group, row, job->excerpts[place],
                                     arena_of(job, job->whole->links, index),
                                     scree_arenas_scratch(job->scene.step->scratch, worker)));
        scree_adopt_joints(&job->joints[place]);
        rows->position[row] = end->position;
        rows->rotation[row] = end->rotation;
        rows->velocity[row] = end->velocity;
        rows->history[row].still_time = 0;
        rows->tag[row].flags |= SCREE_HAS_MOVED;
        job->scene.shifts[row].linear = point_sub(end->position, start->position);
        job->scene.shifts[row].angular =
            scree_turn_between(start->rotation, end->rotation, job->turns[place]);
        job->scene.watched[row] =
            SCREE_IS_RESTEPPED | (job->was_put_back[place] ? SCREE_IS_PUT_BACK : 0);
        if (job->whole->epoch_part != SCREE_NO_EPOCH) {
            leash_let_loose(&epoch_leashes(&job->whole->world->epoch)[row]);
        }
        if (job->was_put_back[place]) {
            job->put_back_count++;
        }
    }
    return SCREE_OK;
}

static scree_status reserve_places(restepping *job)
{
    scree_arena *store = job->whole->step.arenas->all.items;
    size_t count = job->group.count;
    SCREE_TAKE(store, job->starts, count);
    SCREE_TAKE(store, job->ends, count);
    SCREE_TAKE(store, job->lent, count);
    SCREE_TAKE(store, job->turns, count);
    SCREE_TAKE(store, job->pushes, count);
    SCREE_TAKE(store, job->is_stand_in, count);
    SCREE_TAKE(store, job->was_put_back, count);
    SCREE_TAKE(store, job->excerpts, count);
    SCREE_TAKE(store, job->joints, count);
    SCREE_TAKE(store, job->places, count);
    return SCREE_OK;
}

static scree_status gather(scree_stepping *run, scree_group *group)
{
    scree_sweeping scene = sweeping_of(run);
    SCREE_TRY(scree_gather_group(group, &scene));
    return scree_list_group(group, &scene);
}

scree_status scree_restep(scree_stepping *run)
{
    restepping job = {.whole = run, .scene = sweeping_of(run)};
    SCREE_TRY((run->part ? run->part->gather : gather)(run, &job.group));
    if (job.group.member_count == 0 && !job.group.is_shared) {
        return SCREE_OK;
    }
    job.has_edge = job.group.count >= SCREE_MOST_MEMBERS || run->bodies->part;
    if (job.has_edge && run->depth == 0) {
        SCREE_TRY(scree_bodies_reserve_pushes(run->bodies, run->step.memory));
    }
    job.bodies = *run->bodies;
    SCREE_TRY(reserve_places(&job));
    SCREE_TRY(for_each_place(&job, note_starts));

    scree_slice_space *space = &run->world->slices[run->depth];
    space->idle_steps = 0;
    space->broadphase.statics = run->broadphase->statics;
    space->broadphase.sleepers = run->broadphase->sleepers;
    space->solver.lane_offset = run->solver->lane_offset;
    space->solver.border = NULL;
    job.bodies.awake_count = job.group.count;
    scree_parallel_ranges(run->step.team, job.group.count, PLACES_PER_JOB, borrow_rows, &job);
    bool sound = true;
    scree_status status = take_slices(&job, space, &sound);
    scree_parallel_ranges(run->step.team, job.group.count, PLACES_PER_JOB, return_rows, &job);
    space->broadphase.statics = space->broadphase.sleepers = (scree_forest){0};
    if (status != SCREE_OK || !sound) {
        return status;
    }
    run->islands = (scree_islands){0};
    run->stats.restepped_count = job.group.member_count;
    SCREE_TRY(for_each_place(&job, adopt_ends));
    run->stats.put_back_count += job.put_back_count;
    if (job.group.is_shared) {
        run->part->rejoin(run, &job.group);
    }
    return SCREE_OK;
}

void scree_slice_space_free(scree_slice_space *space, scree_memory *memory)
{
    SCREE_WIDE(scree_broadphase_free)(&space->broadphase, memory);
    scree_solver_free(&space->solver, memory);
    scree_arenas_free(&space->arenas, memory);
    *space = (scree_slice_space){0};
}
