/* The joints at the end of a step. */
#include "world/joints.h"
#include "world/stepping.h"

static scree_status find_broken(void *context, size_t index, int worker)
{
    (void)worker;
    const scree_stepping *run = context;
    scree_world *world = run->world;
    scree_block_report *report = &run->reports[index];
    return scree_block_joints_find_broken(
        &report->block_joints, &world->joints, &report->broken,
        arenas_for_block(&world->arenas, index, world->solver.block_count));
}

scree_status scree_report_breaks(scree_stepping *run)
{
    scree_world *world = run->world;
    uint32_t block_count = world->joints.count > 0 ? world->solver.block_count : 0;
    size_t breakable = 0;
    for (uint32_t i = 0; i < block_count; i++) {
        run->reports[i].broken.count = 0;
        breakable += run->reports[i].block_joints.breakable_count;
    }
    if (breakable == 0) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_parallel_for(run->step.team, block_count, find_broken, run));
    for (uint32_t i = 0; i < block_count; i++) {
        const scree_indices *broken = &run->reports[i].broken;
        for (size_t k = 0; k < broken->count; k++) {
            const scree_joint_def *def = &world->joints.slots.items[broken->items[k]].def;
            scree_event event = {SCREE_JOINT_BREAK, def->a, def->b,
                                 .joint = joints_handle(&world->joints, broken->items[k])};
            SCREE_TRY(scree_events_add(&world->events, &world->memory, event));
        }
    }
    return SCREE_OK;
}

static void commit_block(void *context, scree_range blocks)
{
    const scree_stepping *run = context;
    scree_block_joints_commit(&run->reports[blocks.first].block_joints);
}

void scree_commit_joints(scree_stepping *run)
{
    scree_world *world = run->world;
    if (world->joints.count == 0) {
        return;
    }
    scree_parallel_ranges(run->step.team, world->solver.block_count, 1, commit_block, run);
    for (uint32_t i = 0; i < world->solver.block_count; i++) {
        const scree_indices *broken = &run->reports[i].broken;
        for (size_t k = 0; k < broken->count; k++) {
            scree_destroy_joint(world, broken->items[k]);
        }
    }
}
