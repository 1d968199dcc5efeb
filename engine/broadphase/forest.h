/* An index of bodies that seldom change. It is a few trees of growing size: an edit waits in a
 * short list, and merging it rebuilds only the small trees, so moving one body never rebuilds them
 * all. Boxes are relative to the world's origin. No result may depend on the order of a visit. */
#ifndef SCREE_BROADPHASE_FOREST_H
#define SCREE_BROADPHASE_FOREST_H

#include "bodies/bodies.h"
#include "broadphase/tree.h"

enum { SCREE_FOREST_LEVELS = 9 };

typedef struct scree_grove {
    scree_tree tree;
    scree_indices slots; /* of each item; SCREE_NONE, with an empty box, once it is removed */
    uint32_t live_count;
} scree_grove;

/* All zero is empty. A body is in one forest at most, at the place in its slot's `listing`. */
typedef struct scree_forest {
    scree_grove levels[SCREE_FOREST_LEVELS];
    scree_indices waiting; /* slots that are in no tree yet */
    size_t count;

    /* What a merge works in. */
    scree_morton order;
    scree_indices merged;
    SCREE_ARRAY(scree_point) centres;
} scree_forest;

/* Room for `count` more bodies. */
scree_status scree_forest_reserve(scree_forest *forest, scree_memory *memory, size_t count);
void scree_forest_add(scree_forest *forest, scree_bodies *bodies, uint32_t slot);
void scree_forest_remove(scree_forest *forest, scree_bodies *bodies, uint32_t slot);
/* Adding in parallel: claim `count` places, which returns the first, and then fill each. */
size_t scree_forest_claim(scree_forest *forest, size_t count);
void scree_forest_fill(scree_forest *forest, scree_bodies *bodies, size_t place, uint32_t slot);

/* Moves the waiting bodies into a tree. After a failure they still wait. */
scree_status scree_forest_merge(scree_forest *forest, const scree_bodies *bodies, scree_team *team,
                                scree_memory *memory);
/* Fits the trees to bodies that have moved, but not far from their neighbours. */
void scree_forest_refit(scree_forest *forest, const scree_bodies *bodies, scree_team *team);

/* Removes every body, and frees what a large forest holds. */
void scree_forest_clear(scree_forest *forest, scree_bodies *bodies, scree_team *team,
                        scree_memory *memory);
void scree_forest_free(scree_forest *forest, scree_memory *memory);

/* Returns false to stop the walk. */
typedef bool (*scree_slot_visitor)(void *context, uint32_t slot, scree_box box);

/* Visits the bodies whose boxes meet `box`, waiting ones too. Returns false if it was stopped. */
bool SCREE_WIDE(scree_forest_visit)(const scree_forest *forest, const scree_bodies *bodies,
                                    scree_box box, scree_slot_visitor visit, void *context);

#endif
