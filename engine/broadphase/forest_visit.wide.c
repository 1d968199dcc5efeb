#include "bodies/state.h"
#include "broadphase/forest.h"

typedef struct grove_visit {
    const scree_grove *grove;
    scree_slot_visitor visit;
    void *context;
} grove_visit;

static bool visit_item(void *context, uint32_t item)
{
    const grove_visit *walk = context;
    uint32_t slot = walk->grove->slots.items[item];
    return slot == SCREE_NONE ||
           walk->visit(walk->context, slot, tree_item_box(&walk->grove->tree, item));
}

bool SCREE_WIDE(scree_forest_visit)(const scree_forest *forest, const scree_bodies *bodies,
                                    scree_box box, scree_slot_visitor visit, void *context)
{
    size_t unvisited = forest->count - forest->waiting.count;
    for (const scree_grove *grove = forest->levels; unvisited > 0; grove++) {
        grove_visit walk = {grove, visit, context};
        if (grove->live_count > 0 &&
            !SCREE_WIDE(scree_tree_visit)(&grove->tree, box, visit_item, &walk)) {
            return false;
        }
        unvisited -= grove->live_count;
    }
    for (size_t i = 0; i < forest->waiting.count; i++) {
        uint32_t slot = forest->waiting.items[i];
        scree_box own = scree_body_bounds(bodies, bodies_row(bodies, slot), (scree_point){0, 0, 0});
        if (box_overlaps(own, box) && !visit(context, slot, own)) {
            return false;
        }
    }
    return true;
}
