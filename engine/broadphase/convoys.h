/* A convoy is a set of bodies that travel together, with nothing else in their way. Nothing can
 * stop one of them but another, so their pairs are found as they see each other, and are as few as
 * at rest. Convoys are made of limbs, the children of each block's root. They are looked for only
 * in a step that would otherwise have a crowd. */
#ifndef SCREE_BROADPHASE_CONVOYS_H
#define SCREE_BROADPHASE_CONVOYS_H

#include "broadphase/forest.h"

typedef struct scree_limb {
    scree_box travels; /* around those of its bodies in the step, and later of its whole convoy */
    bool is_listed;
} scree_limb;

typedef struct scree_convoys {
    bool are_found;                /* for the present tree */
    SCREE_ARRAY(scree_limb) limbs; /* SCREE_TREE_ARITY for each block */
    scree_indices queue;
} scree_convoys;

/* What may be in a convoy's way. The tree's boxes are relative to `origin`. */
typedef struct scree_obstructions {
    const scree_forest *statics, *sleepers;
    scree_point origin;
} scree_obstructions;

/* It also takes each convoy's travel out of its bodies' reach. */
scree_status SCREE_WIDE(scree_convoys_find)(scree_convoys *convoys, const scree_tree *tree,
                                            scree_obstructions around, const scree_bodies *bodies,
                                            const scree_step *step);
void SCREE_WIDE(scree_convoys_free)(scree_convoys *convoys, scree_memory *memory);

static inline uint32_t limb_of(const scree_tree *tree, uint32_t item)
{
    const scree_block *blocks = tree->blocks.items;
    uint32_t block = 0;
    for (uint32_t left = (uint32_t)tree->blocks.count; left > 1; left -= left / 2) {
        block += blocks[block + left / 2].items.first <= item ? left / 2 : 0;
    }
    scree_ints ends = tree->nodes.items[blocks[block].nodes.first].ends;
    return block * SCREE_TREE_ARITY + lowest_bit(mask_bits(ints_less(ints_splat(item), ends)));
}

/* The part that all these travels have in common, along each axis. */
static inline scree_vec3 shared_travel(scree_box travels)
{
    return vec3_add(vec3_max(travels.lower, vec3_splat(0)), vec3_min(travels.upper, vec3_splat(0)));
}

/* Zero for an item that is in no convoy. Any two whose boxes meet have the same. */
static inline scree_vec3 convoy_travel(const scree_convoys *convoys, const scree_tree *tree,
                                       uint32_t item)
{
    return convoys->are_found ? shared_travel(convoys->limbs.items[limb_of(tree, item)].travels)
                              : vec3_splat(0);
}

/* Each box of a convoy is drawn out by its travel. Two would meet without that if one meets the
 * other once both its ends are drawn in, even past each other. */
static inline scree_box convoy_query(scree_box box, scree_vec3 travel)
{
    return (scree_box){vec3_add(box.lower, vec3_abs(travel)),
                       vec3_sub(box.upper, vec3_abs(travel))};
}

#endif
