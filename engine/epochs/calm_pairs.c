#include "core/error.h"
#include "epochs/pairs.h"

static scree_status add_linked(scree_pairs *pairs, const scree_epoch *epoch,
                               const scree_colliding *scene, uint32_t row, scree_arena *scratch)
{
    const scree_history *history = old_history(scene, row);
    for (uint32_t i = 0; i < history->link_count; i++) {
        uint32_t other = bodies_row(scene->bodies, history->links[i].other);
        bool is_repeat = i > 0 && history->links[i].other == history->links[i - 1].other;
        if (!is_repeat && !epoch_is_loose(epoch, scene->bodies, other)) {
            SCREE_TRY(pairs_add(pairs, row, other, scratch));
        }
    }
    return SCREE_OK;
}

static scree_status sort_by_owner(scree_pairs *pairs, scree_range block, scree_arena *scratch)
{
    size_t count = pairs->others.count;
    scree_pairs sorted = {{NULL, count, count + SCREE_LANES}, {NULL, count, count + SCREE_LANES}};
    uint32_t *places;
    SCREE_TAKE(scratch, sorted.owners.items, sorted.owners.capacity);
    SCREE_TAKE(scratch, sorted.others.items, sorted.others.capacity);
    SCREE_TAKE(scratch, places, block.end - block.first + 1);
    memset(places, 0, (block.end - block.first + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[pairs->owners.items[i] - block.first + 1]++;
    }
    for (uint32_t i = 1; i < block.end - block.first; i++) {
        places[i] += places[i - 1];
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = places[pairs->owners.items[i] - block.first]++;
        sorted.owners.items[place] = pairs->owners.items[i];
        sorted.others.items[place] = pairs->others.items[i];
    }
    *pairs = sorted;
    return SCREE_OK;
}

scree_status scree_add_calm_pairs(scree_pairs *pairs, const scree_epoch *epoch,
                                  const scree_colliding *scene, scree_range block,
                                  scree_arena *scratch)
{
    const scree_leash *leashes = epoch_leashes(epoch);
    bool is_in_order = pairs->others.count == 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        if (!leashes[row].is_kept && !leashes[row].is_loose) {
            SCREE_TRY(add_linked(pairs, epoch, scene, row, scratch));
        }
    }
    return is_in_order ? SCREE_OK : sort_by_owner(pairs, block, scratch);
}
