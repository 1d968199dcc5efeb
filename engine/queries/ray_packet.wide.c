/* A lone walk spends its time on cache misses and mispredicted branches. Here many take turns, one
 * step each: what a step needs is fetched while the others work, and steps of a kind run together.
 */
#include "queries/walk.h"

/* Few walks ever have more than a dozen places waiting. */
enum { AGENDA_SIZE = 40 };

/* A place is a node's index, a leaf, an item with this bit, or nowhere. */
#define ITEM 0x40000000U
#define NOWHERE (ITEM - 1)

/* The places that a walk has still to visit, above eight that it never reaches. */
typedef struct agenda {
    float times[SCREE_LANES + AGENDA_SIZE + SCREE_LANES];
    uint32_t places[SCREE_LANES + AGENDA_SIZE + SCREE_LANES];
    uint32_t count;
} agenda;

typedef struct queue {
    uint32_t walks[SCREE_RAY_PACKET_SIZE + SCREE_LANES],
        places[SCREE_RAY_PACKET_SIZE + SCREE_LANES];
    uint32_t count;
} queue;

typedef struct flying {
    scree_walk *walks;
    const scree_tree *tree;
    const scree_grove *grove;
    scree_item_sides sides;
    agenda agendas[SCREE_RAY_PACKET_SIZE];
    queue going;                /* the walks that have not ended, and where each is to go next */
    queue nodes, leaves, items; /* the same, sorted */
    uint32_t overflowed;
} flying;

SCREE_INLINE void add_places(flying *job, uint32_t walk, scree_ints places, scree_lanes times,
                             uint32_t met)
{
    agenda *own = &job->agendas[walk];
    uint32_t count = own->count;
    ints_append(&own->times[SCREE_LANES + count], (scree_ints)times, met);
    count += ints_append(&own->places[SCREE_LANES + count], places, met);
    if (SCREE_RARELY(count > AGENDA_SIZE)) {
        job->overflowed |= 1U << walk;
        count = 0;
    }
    own->count = count;
}

/* Each walk takes the earliest of its latest eight places, or drops them if that is too late. It is
 * two loops, as a store whose address comes late would hold up the next walk's loads. */
SCREE_INLINE void choose_places(flying *job)
{
    queue *going = &job->going;
    uint32_t choices[SCREE_RAY_PACKET_SIZE];
    for (uint32_t i = 0; i < going->count; i++) {
        const agenda *own = &job->agendas[going->walks[i]];
        scree_lanes times = lanes_load(&own->times[own->count]);
        float earliest = float_min(lanes_smallest(times), job->walks[going->walks[i]].limit);
        choices[i] = mask_bits(lanes_at_most(times, lanes_splat(earliest)));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < going->count; i++) {
        agenda *own = &job->agendas[going->walks[i]];
        uint32_t count = own->count;
        uint32_t wanted = choices[i] != 0;
        uint32_t last = count + SCREE_LANES - 1;
        uint32_t chosen = count + lowest_bit(choices[i] | 1U << (SCREE_LANES - 1));
        going->walks[kept] = going->walks[i];
        going->places[kept] = (own->places[chosen] & -wanted) | (NOWHERE & (wanted - 1));
        own->times[chosen] = own->times[last];
        own->places[chosen] = own->places[last];
        own->count = count - SCREE_LANES + wanted * (SCREE_LANES - 1);
        kept += wanted | (count > SCREE_LANES);
    }
    going->count = kept;
}

SCREE_INLINE void enqueue(queue *to, scree_ints walks, scree_ints places, uint32_t bits)
{
    ints_append(&to->walks[to->count], walks, bits);
    to->count += ints_append(&to->places[to->count], places, bits);
}

SCREE_INLINE void sort_places(flying *job)
{
    job->nodes.count = job->leaves.count = job->items.count = 0;
    for (uint32_t first = 0; first < job->going.count; first += SCREE_LANES) {
        scree_ints walks = ints_load(&job->going.walks[first]);
        scree_ints places = ints_load(&job->going.places[first]);
        uint32_t live = bits_first(job->going.count - first);
        uint32_t others = live & ~mask_bits(places);
        enqueue(&job->leaves, walks, places, live & ~others);
        enqueue(&job->nodes, walks, places,
                others & mask_bits(ints_less(places, ints_splat(NOWHERE))));
        enqueue(&job->items, walks, places ^ ints_splat(ITEM),
                others & mask_bits(ints_have(places, ITEM)));
    }
}

SCREE_INLINE void fetch_places(const flying *job)
{
    const scree_tree *tree = job->tree;
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        prefetch_bytes(&tree->nodes.items[job->nodes.places[i]], offsetof(scree_node, ends));
    }
    for (uint32_t i = 0; i < job->leaves.count; i++) {
        SCREE_UNROLL
        for (int side = 0; side < 6; side++) {
            __builtin_prefetch(job->sides.sides[side] + leaf_first(job->leaves.places[i]));
        }
    }
    const scree_search *search = job->walks->search;
    const scree_rows *rows = &search->bodies->rows;
    for (uint32_t i = 0; i < job->items.count; i++) {
        /* An item of the awake tree is nearly always its own row. */
        uint32_t row = job->items.places[i];
        if (job->grove) {
            row = search_item_row(search, job->grove, row);
        } else {
            __builtin_prefetch(&search->broadphase->tree_slots.items[row]);
        }
        __builtin_prefetch(&rows->tag[row]);
        __builtin_prefetch(&rows->position[row]);
        __builtin_prefetch(&rows->rotation[row]);
        __builtin_prefetch(&rows->extent[row]);
    }
}

/* Short loops, as the processor overlaps more turns of those. */
SCREE_INLINE void visit_nodes(flying *job)
{
    const queue *nodes = &job->nodes;
    const scree_node *all = job->tree->nodes.items;
    scree_lanes times[SCREE_RAY_PACKET_SIZE];
    uint32_t met[SCREE_RAY_PACKET_SIZE];
    for (uint32_t i = 0; i < nodes->count; i++) {
        met[i] = mask_bits(
            walk_meet_boxes(&job->walks[nodes->walks[i]], &all[nodes->places[i]].boxes, &times[i]));
    }
    for (uint32_t i = 0; i < nodes->count; i++) {
        add_places(job, nodes->walks[i], all[nodes->places[i]].children, times[i], met[i]);
    }
}

SCREE_INLINE void visit_leaves(flying *job)
{
    const queue *leaves = &job->leaves;
    for (uint32_t i = 0; i < leaves->count; i++) {
        uint32_t leaf = leaves->places[i];
        scree_lanes times;
        scree_mask met = walk_meet_leaf(&job->walks[leaves->walks[i]], &job->sides, leaf, &times);
        add_places(job, leaves->walks[i], ints_from(leaf_first(leaf) | ITEM), times,
                   mask_bits(met));
    }
}

SCREE_INLINE void visit_items(flying *job)
{
    const queue *items = &job->items;
    for (uint32_t i = 0; i < items->count; i++) {
        walk_offer_item(&job->walks[items->walks[i]], job->grove, items->places[i]);
    }
}

uint32_t SCREE_WIDE(scree_fly_through)(scree_walk *walks, uint32_t count, const scree_tree *tree,
                                       const scree_grove *grove)
{
    flying job;
    job.walks = walks;
    job.tree = tree;
    job.grove = grove;
    job.sides = item_sides_of(tree);
    job.overflowed = 0;
    job.going = (queue){.count = count};
    for (uint32_t walk = 0; walk < count; walk++) {
        lanes_store(job.agendas[walk].times, lanes_splat(SCREE_HUGE));
        ints_store(job.agendas[walk].places, ints_splat(NOWHERE));
        job.agendas[walk].count = 0;
        job.going.walks[walk] = walk;
        job.going.places[walk] = tree->root;
    }
    while (job.going.count > 0) {
        sort_places(&job);
        fetch_places(&job);
        visit_nodes(&job);
        visit_leaves(&job);
        visit_items(&job);
        choose_places(&job);
    }
    return job.overflowed;
}
