/* Colours and runs: the order in which one job solves its constraints. */
#ifndef SCREE_SOLVER_SCHEDULE_H
#define SCREE_SOLVER_SCHEDULE_H

#include "solver/batch.h"

/* Within a colour, constraints are sorted into bins: contacts by kind and by whether they resist
 * rolling, then joints by kind. */
enum {
    SCREE_CONTACT_KINDS = SCREE_FIRST_JOINT_KIND - 1,
    SCREE_CONTACT_BINS = 2 * SCREE_CONTACT_KINDS,
    SCREE_BINS = SCREE_CONTACT_BINS + SCREE_KIND_ROUND_PIN + 1,
    SCREE_MASK_COLOURS = 32 /* those that a body's mask tracks */
};

static inline uint32_t constraint_bin(const scree_constraint *constraint)
{
    bool rolls = constraint->flags & SCREE_CONSTRAINT_ROLLS;
    uint32_t kind = constraint->kind - 1U;
    return constraint->colour * SCREE_BINS + kind + index_min(kind, SCREE_CONTACT_KINDS) + rolls;
}

/* The lowest colour that neither body has, which both then have. SCREE_MASK_COLOURS: none is left.
 */
static inline uint32_t take_colour(uint32_t *mask_a, uint32_t *mask_b)
{
    uint32_t a = *mask_a;
    uint32_t b = *mask_b;
    uint64_t used = a | b;
    uint64_t colour = ~used & (used + 1);
    *mask_a = a | (uint32_t)colour;
    *mask_b = b | (uint32_t)colour;
    return lowest_bit(colour);
}

/* The same without a limit, from counters: the colour after both bodies' last. */
static inline uint32_t take_next_colour(uint32_t *next_a, uint32_t *next_b)
{
    uint32_t colour = index_max(*next_a, *next_b);
    *next_a = *next_b = colour + 1;
    return colour;
}

typedef struct scree_schedule {
    scree_run *runs;
    uint32_t run_count;
    uint32_t flags;          /* of all its constraints, which tell what its batches need room for */
    size_t bytes;            /* of its batches */
    scree_overlaps overlaps; /* of its runs, once summed */
} scree_schedule;

static inline void schedule_sum_overlaps(scree_schedule *schedule)
{
    for (uint32_t i = 0; i < schedule->run_count; i++) {
        overlaps_add(&schedule->overlaps, schedule->runs[i].overlaps);
    }
}

/* A run for `count` constraints of one bin, with no memory yet. */
scree_run SCREE_WIDE(scree_run_of)(const scree_constraint **constraints, uint32_t count,
                                   uint32_t bin, scree_simd simd);
/* Gives every run its memory. */
scree_status SCREE_WIDE(scree_schedule_allocate)(scree_schedule *schedule, scree_arena *store);

/* Sorts coloured constraints into runs, and allocates them. The runs point into `scratch` until
 * they are prepared. */
scree_status SCREE_WIDE(scree_schedule_build)(scree_schedule *schedule,
                                              scree_constraint *constraints, size_t count,
                                              uint32_t colour_count, scree_simd simd,
                                              scree_arena *store, scree_arena *scratch);

/* The sorting alone, for constraints that lie anywhere. Each run keeps them in this order. */
scree_status SCREE_WIDE(scree_schedule_sort)(scree_schedule *schedule,
                                             scree_constraint *const *constraints, size_t count,
                                             uint32_t colour_count, scree_simd simd,
                                             scree_arena *store, scree_arena *scratch);

/* Before it is allocated: adds the kept runs of one level, ahead of its own anchored ones. */
scree_status SCREE_WIDE(scree_schedule_add_kept)(scree_schedule *schedule,
                                                 const scree_kept_contacts *kept, uint32_t level,
                                                 scree_simd simd, scree_arena *store);

/* A turning body has its whole batch weighed again in each sub-step. So the manifolds that have one
 * go to the end of their runs, which changes no result. */
scree_status SCREE_WIDE(scree_schedule_group_turning)(const scree_schedule *schedule,
                                                      const uint8_t *turning, size_t count,
                                                      scree_arena *scratch);

/* See scree_solver.lane_offset. */
void SCREE_WIDE(scree_schedule_repack)(const scree_schedule *schedule, uint32_t offset);

/* An impact pass returns how many contacts it has changed, and any other what its kernels do. */
uint32_t SCREE_WIDE(scree_schedule_run)(const scree_schedule *schedule, const scree_pass *pass,
                                        scree_pass_kind kind);

/* The same for a block's relaxing pass, which takes the colours of faces backward. In one order
 * alone, Gauss-Seidel makes a body's neighbours answer each other unequally, and heavy stacks on a
 * light pallet flutter. Other contacts keep their order, which is what damps a deep bed. */
uint32_t SCREE_WIDE(scree_schedule_relax)(const scree_schedule *schedule, const scree_pass *pass);

#endif
