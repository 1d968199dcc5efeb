/* An epoch is a run of steps that keep the blocks, contacts, colours and batches of its first,
 * which is an ordinary one. Bodies are still sorted, each block by itself, and their tree is built
 * anew.
 *
 * Every body has a leash, shorter than its half of a margin. One that has used that up is *loose*,
 * and searches the tree in each step. The others are *calm*: two of those cannot have met unless
 * they have a link already. A calm body is *kept* while its links need no narrowphase and nothing
 * loose is near. Its contacts then stay in their *seats*; see seats.h. Those of any other body
 * are collided and coloured as usual, beside them. Within an epoch no body goes back. */
#ifndef SCREE_EPOCHS_EPOCH_H
#define SCREE_EPOCHS_EPOCH_H

#include "solver/solver.h"

typedef struct scree_leash {
    float slack;   /* m that it may still move */
    uint32_t home; /* its row as the epoch began, by which seats name it */
    uint8_t level; /* of refinement, then */
    bool is_loose, is_kept;
} scree_leash;

typedef struct scree_epoch_block {
    _Alignas(SCREE_CACHE_LINE) struct scree_seat *seats; /* run by run, and then the crossings */
    uint32_t *run_ends;
    uint32_t seat_count, run_count;
    size_t link_bytes[2]; /* at most, of the bodies that each of `leashes` keeps */

    uint32_t loose_count; /* in this step */
} scree_epoch_block;

/* All zero: there is none. */
typedef struct scree_epoch {
    uint32_t age;          /* the steps that it has had; 0: there is none */
    float fall;            /* m: how far gravity took a body from rest in its first step */
    scree_sort_items cuts; /* of the blocks; see scree_morton_sort_within() */
    SCREE_ARRAY(scree_epoch_block) blocks;
    scree_arenas seating;
    /* By row. A step reads the one of `side`, and writes the other. */
    SCREE_ARRAY(scree_leash) leashes[2];
    uint32_t side;
    uint32_t idle_steps; /* since there was one */

    /* Within a step. */
    scree_indices rows;  /* by home */
    scree_indices loose; /* each block's loose rows, from its first row on */
    size_t loose_count;
} scree_epoch;

/* What a step is to its world's epoch. */
typedef enum scree_epoch_part {
    SCREE_NO_EPOCH,
    SCREE_OPENS_EPOCH,
    SCREE_CONTINUES_EPOCH
} scree_epoch_part;

/* For any change between steps but to velocities, forces and joints, which leashes answer. */
static inline void epoch_end(scree_epoch *epoch)
{
    epoch->age = 0;
}

/* Those of the step in progress. */
static inline scree_leash *epoch_leashes(const scree_epoch *epoch)
{
    return epoch->leashes[epoch->side ^ 1].items;
}

/* For any row, resting ones too. */
static inline bool epoch_is_loose(const scree_epoch *epoch, const scree_bodies *bodies,
                                  uint32_t row)
{
    return row < bodies->awake_count && epoch_leashes(epoch)[row].is_loose;
}

static inline void leash_let_loose(scree_leash *leash)
{
    leash->is_loose = true;
    leash->is_kept = false;
}

/* Room for an epoch of so many bodies and blocks. It forgets the last. */
scree_status scree_epoch_reserve(scree_epoch *epoch, scree_memory *memory, int threads,
                                 size_t row_count, size_t block_count);
void scree_epoch_free(scree_epoch *epoch, scree_memory *memory);

/* Once the tree is built: settles the step's `part`, and unless that is none, readies the leashes.
 * It must come as SCREE_CONTINUES_EPOCH if the bodies were sorted within the epoch's cuts. */
scree_status scree_epoch_begin_step(scree_epoch *epoch, const scree_colliding *scene,
                                    scree_epoch_part *part);

/* It cannot fail. A step that does has changed nothing that lasts. */
void scree_epoch_commit(scree_epoch *epoch, scree_epoch_part part, scree_memory *memory);

#endif
