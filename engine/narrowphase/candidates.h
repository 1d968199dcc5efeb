/* Inside the narrowphase: pairs of convex pieces that may need a manifold. */
#ifndef SCREE_NARROWPHASE_CANDIDATES_H
#define SCREE_NARROWPHASE_CANDIDATES_H

#include "narrowphase/narrowphase.h"

typedef struct scree_candidate {
    uint32_t a, b; /* rows */
    uint32_t pending;
    uint16_t kernel;           /* a scree_kernel */
    bool shares_load;          /* it is of a flat patch that bore one; see coplanar.h */
    uint32_t piece_a, piece_b; /* the first with its image, as pieces_key() gives it */
} scree_candidate;

typedef SCREE_ARRAY(scree_candidate) scree_candidates;

typedef enum scree_kernel {
    SCREE_KERNEL_ROUNDS,
    SCREE_KERNEL_BOX_SPHERE,
    SCREE_KERNEL_BOX_CAPSULE,
    SCREE_KERNEL_BOXES,
    SCREE_KERNEL_ROUND_BOX,
    SCREE_KERNEL_PIECES,
    /* These are pieces too, kept apart so that the lanes of a group do the same work. */
    SCREE_KERNEL_TRIANGLE_SPHERE,
    SCREE_KERNEL_TRIANGLE_CAPSULE,
    SCREE_KERNEL_TRIANGLE_BOX,
    SCREE_KERNEL_COUNT
} scree_kernel;

/* From the kinds of A and B. A plane is collided as a box, cut to fit. */
SCREE_INLINE scree_ints pair_kernels_for(scree_ints a, scree_ints b)
{
    scree_ints box = ints_splat(SCREE_FORM_BOX);
    scree_mask pieces = ints_less(ints_splat(SCREE_FORM_PLANE), a) | ints_less(box, b);
    scree_ints of_round = ints_equal(b, box) & SCREE_KERNEL_ROUND_BOX;
    return ints_select(pieces, ints_splat(SCREE_KERNEL_PIECES),
                       ints_select(ints_less(a, box), of_round, SCREE_KERNEL_BOX_SPHERE + b));
}

static inline bool needs_pieces(scree_form_kind a, scree_form_kind b)
{
    return pair_kernels_for(ints_splat(a), ints_splat(b))[0] == SCREE_KERNEL_PIECES;
}

static inline scree_kernel triangle_kernel_for(scree_form_kind b)
{
    return b <= SCREE_FORM_BOX ? (scree_kernel)(SCREE_KERNEL_TRIANGLE_SPHERE + b)
                               : SCREE_KERNEL_PIECES;
}

/* All zero: what a pair with no past reads instead. */
extern const scree_cached_manifold scree_blank_manifold;

typedef struct scree_pending_work {
    const scree_colliding *scene;
    scree_arena *scratch;
    scree_pending_contacts contacts;
    scree_candidates candidates;
    size_t limit;                     /* of pending contacts */
    SCREE_ARRAY(scree_range) patches; /* of candidates; see coplanar.h */
} scree_pending_work;

typedef struct scree_clump_pair {
    uint64_t near;    /* bit piece_a x count_b + piece_b is set if those spheres may meet */
    uint32_t count_b; /* 0 unless both bodies are a few spheres and nothing else */
} scree_clump_pair;

/* For eight pairs of bodies, each a sphere or a compound. */
void SCREE_WIDE(scree_pair_clumps)(scree_clump_pair *pairs, const scree_colliding *scene,
                                   const uint32_t *rows_a, const uint32_t *rows_b);

/* A pair with a mesh or a compound. `old_end` ends the links that its old one is among. */
typedef struct scree_whole_pair {
    scree_pending_contact pending;
    scree_candidate candidate;
    const scree_link *old_end;
} scree_whole_pair;

/* Adds a pending contact and a candidate for each pair of its pieces that may meet. */
scree_status SCREE_WIDE(scree_expand_pieces)(scree_pending_work *work,
                                             const scree_whole_pair *whole);

/* The same for a pair of clumps. */
scree_status SCREE_WIDE(scree_expand_clumps)(scree_pending_work *work,
                                             const scree_whole_pair *whole,
                                             scree_clump_pair clumps);

/* Settles the kind and the record of every candidate's pending contact. */
scree_status SCREE_WIDE(scree_make_manifolds)(const scree_pending_work *work);

#endif
