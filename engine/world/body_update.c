/* Making bodies what new definitions say, in place. All that may fail comes first. */
#include "bodies/state.h"
#include "narrowphase/recast.h"
#include "shapes/piece.h"
#include "world/checks.h"
#include "world/edits.h"

/* What an update does to one body. */
typedef struct change {
    scree_recast_body future;
    uint32_t shape; /* as in its row: the new one, and once that is written the old */
    bool retypes, relists, recasts;
} change;

typedef struct update {
    scree_world *world;
    const scree_body *bodies;
    const scree_body_def *defs;
    size_t count;
    scree_team team;
    scree_arena work;
    atomic_size_t trait_count;
    change *changes;
    scree_history *histories; /* NULL, or as in scree_recasting */
} update;

static uint32_t row_of(const update *job, size_t i)
{
    return bodies_row(&job->world->bodies, handle_slot(job->bodies[i]));
}

static scree_status check_def(const void *context, size_t i)
{
    update *job = (update *)context;
    const scree_world *world = job->world;
    const scree_body_def *def = &job->defs[i];
    SCREE_TRY(scree_check_body_def(world, def));
    if (def_has_traits(def)) {
        atomic_fetch_add_explicit(&job->trait_count, 1, memory_order_relaxed);
    }
    uint32_t shape = shape_store_lookup(&world->shapes, def->shape, false);
    bool is_new = shape != bodies_shape(&world->bodies, row_of(job, i));
    return scree_shape_store_find(&world->shapes, def->shape, is_new, "shape", &shape);
}

/* ---- Planning -------------------------------------------------------------------------------- */

static bool keeps_pose(const scree_bodies *bodies, uint32_t row, const scree_body_def *def)
{
    scree_pose pose = body_pose(bodies, row);
    return pose.position.x == def->position.x && pose.position.y == def->position.y &&
           pose.position.z == def->position.z && pose.rotation.w == def->rotation.w &&
           vec3_is_zero(vec3_sub(quat_axis_part(pose.rotation), quat_axis_part(def->rotation)));
}

static change plan_change(scree_world *world, uint32_t row, const scree_body_def *def)
{
    const scree_bodies *bodies = &world->bodies;
    const scree_tag *tag = &bodies->rows.tag[row];
    uint32_t shape = shape_store_lookup(&world->shapes, def->shape, false);
    const scree_form *form = shape_store_form(&world->shapes, shape);
    scree_traits traits;
    if (def_has_traits(def)) {
        (void)scree_traits_from_def(&traits, def, &world->shapes, &world->memory);
        form = &traits.form;
    }
    uint32_t flags =
        scree_row_from_def(&bodies->materials, def, tag->slot, shape, form, false).tag.flags;
    scree_vec3 centre =
        vec3_scale(form->mass.centroid, def->type == SCREE_DYNAMIC ? def->scale : 0);
    bool same_shape = shape == bodies_shape(bodies, row);
    bool convex =
        scree_form_piece_count(form) == 1 && scree_form_piece_count(bodies_form(bodies, row)) == 1;

    change plan = {.future = {tag->slot, flags, vec3_sub(centre, body_centre(bodies, row)),
                              same_shape || convex}};
    plan.retypes = (flags ^ tag->flags) & SCREE_IS_ANCHORED;
    plan.recasts = !same_shape || def->scale != bodies_slot_of(bodies, row)->scale ||
                   !vec3_is_zero(plan.future.shift) || flags_need_recast(tag->flags, flags);
    plan.relists =
        plan.recasts ||
        def->material.cohesion_range != bodies_slot_of(bodies, row)->material.cohesion_range ||
        !keeps_pose(bodies, row, def);
    return plan;
}

static void plan_changes(void *context, scree_range range)
{
    const update *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->changes[i] = plan_change(job->world, row_of(job, i), &job->defs[i]);
    }
}

static scree_status reserve_places(update *job)
{
    scree_world *world = job->world;
    scree_broadphase *broadphase = &world->broadphase;
    size_t retyped[2] = {0};  /* moving, and static */
    size_t relisted[3] = {0}; /* the same, and asleep */
    for (const change *plan = job->changes; plan < job->changes + job->count; plan++) {
        if (plan->retypes) {
            retyped[(plan->future.flags & SCREE_IS_STATIC) != 0]++;
        } else if (plan->relists) {
            const scree_forest *forest = scree_forest_of(world, plan->future.slot);
            relisted[forest == &broadphase->sleepers ? 2 : forest == &broadphase->statics]++;
        }
    }
    SCREE_TRY(scree_forest_reserve(&broadphase->edited, &world->memory, retyped[0] + relisted[0]));
    SCREE_TRY(scree_forest_reserve(&broadphase->statics, &world->memory, retyped[1] + relisted[1]));
    SCREE_TRY(scree_forest_reserve(&broadphase->sleepers, &world->memory, relisted[2]));
    return scree_reserve_bodies(world, &job->team, retyped[0], retyped[1]);
}

static scree_status recast_contacts(update *job)
{
    scree_world *world = job->world;
    SCREE_ARRAY(scree_recast_body) changed = {0};
    /* Before its first step a world has no links. */
    for (size_t i = 0; world->links[0].in_use > 0 && i < job->count; i++) {
        if (job->changes[i].recasts) {
            SCREE_TRY(SCREE_EXTEND(&job->work, &changed, 1));
            changed.items[changed.count++] = job->changes[i].future;
        }
    }
    scree_recasting recasting = {&world->bodies, changed.items, (uint32_t)changed.count,
                                 &job->team,     &job->work,    .links = &world->links[0]};
    SCREE_TRY(changed.count > 0 ? scree_recast_contacts(&recasting) : SCREE_OK);
    job->histories = recasting.histories;
    return SCREE_OK;
}

/* ---- Carrying out ---------------------------------------------------------------------------- */

/* The new links last only through the next step, so their owners must take part in it. */
static void adopt_histories(void *context, scree_range slots)
{
    const update *job = context;
    scree_bodies *bodies = &job->world->bodies;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (job->histories[slot].links) {
            scree_history *history = &bodies->rows.history[bodies_row(bodies, slot)];
            history->links = job->histories[slot].links;
            history->link_count = job->histories[slot].link_count;
            scree_request_wake(&job->world->sleep, bodies, slot);
        }
    }
}

/* The new row, with what the old one knew that no definition says. */
static scree_row rewrite(const update *job, size_t i)
{
    const scree_bodies *bodies = &job->world->bodies;
    const scree_rows *rows = &bodies->rows;
    const scree_body_def *def = &job->defs[i];
    change *plan = &job->changes[i];
    uint32_t old = row_of(job, i);
    scree_row row =
        scree_row_from_def(&bodies->materials, def, plan->future.slot, plan->shape,
                           tagged_form(bodies, plan->shape), job->world->settings.planar);
    uint32_t kept = SCREE_HAS_JOINTS | SCREE_HAS_MOVED;
    if (def->type == SCREE_DYNAMIC) {
        kept |= SCREE_HAS_FORCE | SCREE_REFINEMENT_BITS;
        row.history = (scree_history){rows->history[old].links, rows->history[old].link_count, 0};
    }
    row.tag.flags |= rows->tag[old].flags & kept;
    /* Going through the shape's origin would round the position. */
    if (vec3_is_zero(plan->future.shift) && keeps_pose(bodies, old, def)) {
        row.position = rows->position[old];
        row.rotation = rows->rotation[old];
    }
    plan->shape = rows->tag[old].shape;
    return row;
}

static void rewrite_in_place(void *context, scree_range range)
{
    const update *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (!job->changes[i].retypes) {
            scree_row row = rewrite(job, i);
            rows_write(&job->world->bodies.rows, row_of(job, i), &row);
            scree_slot_from_def(bodies_slot_of(&job->world->bodies, row_of(job, i)), &job->defs[i]);
            if (job->changes[i].relists) {
                rows_admit(&job->world->bodies.rows, row_of(job, i));
            }
        }
    }
}

static void leave(update *job, size_t i)
{
    scree_world *world = job->world;
    change *plan = &job->changes[i];
    plan->shape = scree_take_shape(world, &job->defs[i]);
    scree_disturb(world, plan->future.slot);
    scree_note_edit(world, plan->future.slot);
    events_note_body(&world->events, world->bodies.rows.tag[row_of(job, i)].flags);
}

static void arrive(update *job, size_t i)
{
    scree_world *world = job->world;
    const change *plan = &job->changes[i];
    uint32_t slot = plan->future.slot;
    if (plan->retypes) {
        scree_row row = rewrite(job, i);
        scree_unplace_body(world, slot);
        scree_slot_from_def(&world->bodies.slots.items[slot], &job->defs[i]);
        scree_place_body(world, &row);
    } else if (plan->relists) {
        scree_relist_body(world, slot);
    }
    events_note_body(&world->events, plan->future.flags);
}

static void carry_out(update *job)
{
    scree_world *world = job->world;
    if (job->histories) {
        scree_parallel_ranges(&job->team, world->bodies.slots.count, SCREE_ITEMS_PER_JOB,
                              adopt_histories, job);
        owner_index_note_step(&world->events.owners);
    }
    for (size_t i = 0; i < job->count; i++) {
        leave(job, i);
    }
    scree_parallel_ranges(&job->team, job->count, SCREE_ITEMS_PER_JOB, rewrite_in_place, job);
    for (size_t i = 0; i < job->count; i++) {
        arrive(job, i);
    }
    for (const change *plan = job->changes; plan < job->changes + job->count; plan++) {
        scree_disturb(world, plan->future.slot);
        scree_bodies_give_shape_back(&world->bodies, &world->shapes, &world->memory, plan->shape);
    }
}

static scree_status update_bodies(update *job)
{
    if (job->count > 1) {
        SCREE_TAKE(&job->work, job->changes, job->count);
    }
    SCREE_TRY(
        scree_reserve_traits(job->world, job->defs, job->count, atomic_load(&job->trait_count)));
    scree_parallel_ranges(&job->team, job->count, SCREE_ITEMS_PER_JOB, plan_changes, job);
    SCREE_TRY(reserve_places(job));
    SCREE_TRY(recast_contacts(job));
    carry_out(job);
    return SCREE_OK;
}

scree_status scree_update_bodies(scree_world *world, const scree_body *bodies, size_t count,
                                 const scree_body_def *defs)
{
    change only; /* so that the commonest call allocates nothing */
    update job = {world,
                  bodies,
                  defs,
                  count,
                  scree_world_team(world),
                  .work.memory = &world->memory,
                  .changes = &only};
    SCREE_TRY(scree_check_each(world, count, check_def, &job));
    scree_status status = update_bodies(&job);
    scree_arena_free(&job.work);
    return status;
}

scree_status scree_bodies_update(scree_world *world, const scree_body *bodies, size_t count,
                                 const scree_body_def *defs)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_distinct_bodies(world, bodies, count));
    SCREE_TRY(scree_check_array("defs", defs, count));
    return scree_explain(&world->memory, scree_update_bodies(world, bodies, count, defs));
}
