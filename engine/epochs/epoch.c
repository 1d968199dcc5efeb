/* When an epoch begins and ends. */
#include "bodies/state.h"
#include "core/error.h"
#include "epochs/leashes.h"

/* For so many steps after an epoch has ended, its memory waits for the next. */
enum { MEMORY_KEPT = 256 };

scree_status scree_epoch_reserve(scree_epoch *epoch, scree_memory *memory, int threads,
                                 size_t row_count, size_t block_count)
{
    SCREE_TRY(SCREE_RENEW(memory, &epoch->leashes[0], row_count));
    SCREE_TRY(SCREE_RENEW(memory, &epoch->leashes[1], row_count));
    SCREE_TRY(SCREE_RENEW(memory, &epoch->rows, row_count));
    SCREE_TRY(SCREE_RENEW(memory, &epoch->loose, row_count));
    SCREE_TRY(SCREE_RENEW(memory, &epoch->cuts, block_count));
    SCREE_TRY(SCREE_RENEW(memory, &epoch->blocks, block_count));
    epoch->rows.count = row_count;
    epoch->cuts.count = epoch->blocks.count = block_count;
    return scree_arenas_open_step(&epoch->seating, memory, threads, block_count);
}

void scree_epoch_free(scree_epoch *epoch, scree_memory *memory)
{
    SCREE_FREE(memory, &epoch->leashes[0]);
    SCREE_FREE(memory, &epoch->leashes[1]);
    SCREE_FREE(memory, &epoch->rows);
    SCREE_FREE(memory, &epoch->loose);
    SCREE_FREE(memory, &epoch->cuts);
    SCREE_FREE(memory, &epoch->blocks);
    scree_arenas_free(&epoch->seating, memory);
    *epoch = (scree_epoch){0};
}

static scree_status open_epoch(scree_epoch *epoch, const scree_colliding *scene)
{
    const scree_step *step = scene->step;
    const scree_tree *tree = &scene->broadphase->tree;
    SCREE_TRY(scree_epoch_reserve(epoch, step->memory, step->team->threads, tree->item_count,
                                  tree->blocks.count));
    epoch->fall = vec3_length(acting_gravity(&step->settings)) * step->dt * step->dt;
    for (uint32_t i = 0; i < tree->blocks.count; i++) {
        epoch->cuts.items[i] = cut_of(i, tree->blocks.items[i].items.end,
                                      i >= broadphase_dynamic_blocks(scene->broadphase));
        epoch->blocks.items[i] = (scree_epoch_block){0};
    }
    return SCREE_OK;
}

typedef struct tying {
    scree_epoch *epoch;
    const scree_colliding *scene;
    scree_epoch_part part;
} tying;

static void tie_block(void *context, scree_range blocks)
{
    const tying *job = context;
    scree_tie_leashes(job->epoch, job->scene, blocks.first, job->part);
}

/* A pair has no lasting owner among ranks, and a crowd's and a cell's have searches of their own.
 */
static bool suits_epochs(const scree_colliding *scene)
{
    const scree_broadphase *broadphase = scene->broadphase;
    return !scene->bodies->part && !scene->bodies->rows.cell && !broadphase->courses.are_made &&
           !broadphase->convoys.are_found;
}

static bool is_worth_going_on(const scree_epoch *epoch, size_t leniency)
{
    return epoch->loose_count * SCREE_BODIES_PER_LOOSE <= leniency * epoch->rows.count;
}

scree_status scree_epoch_begin_step(scree_epoch *epoch, const scree_colliding *scene,
                                    scree_epoch_part *part)
{
    /* One that this step has cut short is not replaced yet, since the step may fail. */
    if (!suits_epochs(scene)) {
        *part = SCREE_NO_EPOCH;
    } else if (epoch->age == 0 && scree_epoch_seems_worthwhile(scene->bodies, scene->step->dt)) {
        *part = SCREE_OPENS_EPOCH;
        SCREE_TRY(open_epoch(epoch, scene));
    }
    if (*part == SCREE_NO_EPOCH) {
        return SCREE_OK;
    }
    tying job = {epoch, scene, *part};
    scree_parallel_ranges(scene->step->team, epoch->blocks.count, 1, tie_block, &job);
    epoch->loose_count = 0;
    for (size_t i = 0; i < epoch->blocks.count; i++) {
        epoch->loose_count += epoch->blocks.items[i].loose_count;
    }
    /* It is too late to sort afresh, so one that is under way is given up only after a jolt. */
    if (!is_worth_going_on(epoch, *part == SCREE_OPENS_EPOCH ? 1 : SCREE_JOLT_RATIO)) {
        *part = SCREE_NO_EPOCH;
    }
    return SCREE_OK;
}

void scree_epoch_commit(scree_epoch *epoch, scree_epoch_part part, scree_memory *memory)
{
    bool goes_on = part != SCREE_NO_EPOCH && epoch->age + 1 < SCREE_LONGEST_EPOCH &&
                   is_worth_going_on(epoch, 1);
    epoch->age = goes_on ? epoch->age + 1 : 0;
    epoch->side ^= 1;
    epoch->idle_steps = goes_on ? 0 : epoch->idle_steps + 1;
    if (epoch->idle_steps == MEMORY_KEPT) {
        scree_epoch_free(epoch, memory);
    }
}
