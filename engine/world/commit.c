/* A step works on copies: the other buffer of rows, and a second store of links. It ends either by
 * making them the world, which cannot fail, or by going back to what it left untouched. */
#include "world/edits.h"
#include "world/stepping.h"

/* For so many steps after a body was last stepped again, the memory for that waits for the next. */
enum { SLICE_SPACE_KEPT = 256 };

static scree_status list_frozen(scree_stepping *run)
{
    scree_world *world = run->world;
    const scree_tree *tree = &world->broadphase.tree;
    const scree_tag *tags = world->bodies.rows.tag;
    world->frozen.count = 0;
    for (size_t i = 0; run->total.outcome.flags & SCREE_IS_FROZEN && i < tree->blocks.count; i++) {
        scree_range block = tree->blocks.items[i].items;
        for (uint32_t row = block.first;
             run->reports[i].outcome.flags & SCREE_IS_FROZEN && row < block.end; row++) {
            if (tags[row].flags & SCREE_IS_FROZEN) {
                SCREE_TRY(SCREE_RESERVE_MORE(&world->memory, &world->frozen, 1));
                world->frozen.items[world->frozen.count++] = tags[row].slot;
            }
        }
    }
    return SCREE_OK;
}

scree_status scree_reserve_commit(scree_stepping *run)
{
    scree_world *world = run->world;
    size_t sleepers = world->sleep.sleeper_count;
    SCREE_TRY(list_frozen(run));
    SCREE_TRY(scree_report_frozen(world));
    SCREE_TRY(scree_forest_reserve(&world->broadphase.sleepers, &world->memory, sleepers));
    SCREE_TRY(
        scree_forest_reserve(&world->broadphase.statics, &world->memory, world->frozen.count));
    /* Growing the rows drops the other buffer, so nothing may fail after it. */
    return scree_bodies_reserve_rows(&world->bodies, run->step.team, &world->memory, 0,
                                     sleepers + world->frozen.count);
}

void scree_commit(scree_stepping *run)
{
    scree_world *world = run->world;
    scree_arenas links = world->links[0];
    world->links[0] = world->links[1];
    world->links[1] = links;
    run->stats.awake_count = run->total.outcome.moving_count - world->sleep.sleeper_count;

    /* Bodies that fall asleep leave gaps in the rows. */
    scree_epoch_commit(&world->epoch,
                       world->sleep.sleeper_count > 0 ? SCREE_NO_EPOCH : run->epoch_part,
                       &world->memory);
    if (world->bodies.rows.cell) {
        scree_cell_admit_rows(&world->bodies.rows, world->bodies.awake_count, run->step.team);
    }
    scree_forest_clear(&world->broadphase.edited, &world->bodies, run->step.team, &world->memory);
    world->broadphase.tree_is_partial = false;
    scree_bodies_forget_moves(&world->bodies, run->step.team);
    scree_sleep_commit(&world->sleep, &world->bodies, &world->broadphase.sleepers, &run->step);
    scree_commit_joints(run);
    scree_events_commit(&world->events);
    for (size_t i = 0; i < world->frozen.count; i++) {
        scree_retype_body(world, world->frozen.items[i], SCREE_STATIC);
    }
    for (int depth = 0; depth < SCREE_SLICE_DEPTH; depth++) {
        if (++world->slices[depth].idle_steps == SLICE_SPACE_KEPT) {
            scree_slice_space_free(&world->slices[depth], &world->memory);
        }
    }
    scree_bodies_end_step(&world->bodies);
    world->time += (double)run->step.dt;
    world->pace = pace_after(world->pace, run->step.dt);
}

void scree_roll_back(scree_stepping *run)
{
    scree_world *world = run->world;
    if (run->permuted) {
        scree_bodies_swap_back(&world->bodies, run->step.team);
    }
    scree_sleep_roll_back(&world->sleep, &world->bodies, &world->memory);
    scree_events_roll_back(&world->events);
    world->broadphase.tree.item_count = 0;
    world->broadphase.tree_is_partial = true;
    world->frozen.count = 0;
    world->bodies.fall = run->last_fall;
}
