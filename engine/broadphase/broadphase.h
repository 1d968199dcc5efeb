/* Where the bodies are: a tree of the awake ones, rebuilt at every step, and forests of the rest.
 */
#ifndef SCREE_BROADPHASE_BROADPHASE_H
#define SCREE_BROADPHASE_BROADPHASE_H

#include "broadphase/convoys.h"
#include "broadphase/courses.h"
#include "broadphase/forest.h"

/* Awake bodies sort by class. A pair is found by its earlier body, so the many pairs of a large or
 * kinematic body are found by the small ones around it, in parallel. */
enum { SCREE_CLASS_ORDINARY, SCREE_CLASS_OUTSIZED, SCREE_CLASS_KINEMATIC };

typedef struct scree_broadphase {
    /* Item i of the tree is awake row i, which was row order.sorted[i].value of the other buffer.
     * Its box is relative to order.centre, and holds the body all through the step. */
    scree_morton order;
    scree_tree tree;
    scree_convoys convoys;
    scree_courses courses;
    uint32_t awake_flags; /* every flag that any of its bodies has */

    /* Rows move when bodies are destroyed or fall asleep. These are the slots of the tree's items.
     */
    scree_indices tree_slots;
    bool tree_is_partial; /* a step has failed, and left the unedited awake bodies in no tree */
    /* Every body is in one of these, unless it is awake and unedited since the tree was built. */
    scree_forest statics, sleepers, edited;
} scree_broadphase;

/* What keeps a block as it is; see scree_morton_sort_within(). */
static inline scree_sort_item cut_of(uint32_t block, uint32_t end, bool is_kinematic)
{
    uint32_t group = is_kinematic ? SCREE_CLASS_KINEMATIC : SCREE_CLASS_ORDINARY;
    return (scree_sort_item){end, group << SCREE_CLASS_SHIFT | block};
}

/* Sorts the awake bodies, and unless `cuts` is NULL, leaves each in its block. The step's first
 * stage: it changes none of them. */
SCREE_WIDE_ENTRY(scree_status, scree_broadphase_sort,
                 (scree_broadphase * broadphase, const scree_bodies *bodies, const scree_step *step,
                  const scree_sort_items *cuts));

/* Permutes them into that order, in the store's other buffer, and builds their tree. They are
 * permuted even if it fails. */
SCREE_WIDE_ENTRY(scree_status, scree_broadphase_rebuild,
                 (scree_broadphase * broadphase, scree_bodies *bodies, const scree_step *step));

void SCREE_WIDE(scree_broadphase_free)(scree_broadphase *broadphase, scree_memory *memory);

/* The blocks of dynamic bodies, which come first. */
static inline uint32_t broadphase_dynamic_blocks(const scree_broadphase *broadphase)
{
    return broadphase->tree.item_count > 0 ? broadphase->tree.class_ends[SCREE_CLASS_OUTSIZED] : 0;
}

static inline uint32_t broadphase_dynamic_rows(const scree_broadphase *broadphase)
{
    uint32_t blocks = broadphase_dynamic_blocks(broadphase);
    return blocks > 0 ? broadphase->tree.blocks.items[blocks - 1].items.end : 0;
}

#endif
