/* Every box against every other: the reference for the rest. */
#include "broadphase/method.h"

#include <stdlib.h>

static void *create(const bench_box *boxes, uint32_t count)
{
    (void)boxes;
    (void)count;
    return NULL;
}

static void find_pairs(void *state, const bench_box *boxes, uint32_t count, pair_list *pairs)
{
    (void)state;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            if (boxes_overlap(&boxes[a], &boxes[b])) {
                add_pair(pairs, a, b);
            }
        }
    }
}

const bench_method all_pairs_method = {"all pairs", create, find_pairs, free};
