/* Lists the touching points of a world or of one body, and sums bodies' loads, between steps, from
 * the bodies' links. */
#ifndef SCREE_EVENTS_CONTACTS_H
#define SCREE_EVENTS_CONTACTS_H

#include "bodies/bodies.h"
#include "broadphase/morton.h"

#include <scree/contact.h>

/* A pair's link is with only one of its bodies, its owner. The first few bodies that are asked
 * about after a step find their owners by a pass over all links. Then it pays to sort the links
 * into this index. All zero is out of date. */
typedef struct scree_owner_index {
    scree_lock lock;
    size_t request_count; /* since the last step */
    atomic_bool is_ready;
    const scree_sort_item *sorted; /* key: a slot; value: an owner of its links, in rising order */
    uint32_t count;
    scree_sort_items buffers[2];
    scree_indices counters;
} scree_owner_index;

static inline void owner_index_note_step(scree_owner_index *index)
{
    index->request_count = 0;
    atomic_store_explicit(&index->is_ready, false, memory_order_relaxed);
}

void scree_owner_index_free(scree_owner_index *index, scree_memory *memory);

typedef struct scree_contact_request {
    const scree_bodies *bodies;
    scree_team *team;
    scree_contact *out;
    size_t capacity;
} scree_contact_request;

/* Both return the full count, and list in order of the owners' slots. Many threads may call them at
 * once. They cannot fail: without memory for the index, a body's request makes the pass. */
size_t scree_list_contacts(scree_contact_request request);
size_t scree_list_contacts_of(scree_contact_request request, uint32_t slot,
                              scree_owner_index *index, scree_memory *memory);

typedef struct scree_load_request {
    const scree_bodies *bodies;
    scree_team *team;
    float dt; /* of the last step */
    const scree_body *subjects;
    size_t count;
    scree_load *out;
} scree_load_request;

/* The handles are checked. More than a few need the index, and so may fail. */
scree_status scree_read_loads(scree_load_request request, scree_owner_index *index,
                              scree_memory *memory);

#endif
