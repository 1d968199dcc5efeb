/* The first few items of a list that comes in any order. The caller's array is a heap with the last
 * of them on top, so a query needs no memory of its own however many it finds. */
#ifndef SCREE_QUERIES_SHORTLIST_H
#define SCREE_QUERIES_SHORTLIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct scree_shortlist {
    void *items;
    size_t item_size, capacity;
    bool (*precedes)(const void *a, const void *b); /* only equal items may tie */
    size_t count;                                   /* of all that were offered */
} scree_shortlist;

void scree_shortlist_offer(scree_shortlist *list, const void *item);

/* Puts the kept items in order, and returns the full count. */
size_t scree_shortlist_close(scree_shortlist *list);

#endif
