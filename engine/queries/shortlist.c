#include "queries/shortlist.h"

#include "core/assertion.h"
#include "core/basics.h"

#include <scree/contact.h>

#include <string.h>

static void *item_at(const scree_shortlist *list, size_t index)
{
    return (char *)list->items + index * list->item_size;
}

static void put(const scree_shortlist *list, size_t index, const void *item)
{
    memcpy(item_at(list, index), item, list->item_size);
}

static void add(const scree_shortlist *list, const void *item)
{
    size_t at = list->count;
    for (; at > 0 && list->precedes(item_at(list, (at - 1) / 2), item); at = (at - 1) / 2) {
        put(list, at, item_at(list, (at - 1) / 2));
    }
    put(list, at, item);
}

static void replace_top(const scree_shortlist *list, size_t count, const void *item)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child +=
            child + 1 < count && list->precedes(item_at(list, child), item_at(list, child + 1));
        if (list->precedes(item_at(list, child), item)) {
            break;
        }
        put(list, at, item_at(list, child));
        at = child;
    }
    put(list, at, item);
}

void scree_shortlist_offer(scree_shortlist *list, const void *item)
{
    if (list->count < list->capacity) {
        add(list, item);
    } else if (list->capacity > 0 && list->precedes(item, list->items)) {
        replace_top(list, list->capacity, item);
    }
    list->count++;
}

size_t scree_shortlist_close(scree_shortlist *list)
{
    scree_contact last; /* the largest kind of item */
    SCREE_ASSERT(list->item_size <= sizeof last);
    for (size_t count = size_min(list->count, list->capacity); count > 1; count--) {
        memcpy(&last, item_at(list, count - 1), list->item_size);
        put(list, count - 1, list->items);
        replace_top(list, count - 1, &last);
    }
    return list->count;
}
