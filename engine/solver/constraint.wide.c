#include "solver/constraint.h"

#include "core/error.h"

enum { LOADED, IDLE, ARRIVING, STATES };

/* Contacts with most points go first, so that they take few colours and leave few batches short.
 * Within a kind, the idle fill whole batches, which the solver can pass by, and so do those that
 * are on their way to an impact. A manifold's rare load on its fourth point alone goes unseen. */
SCREE_INLINE uint32_t rank_of(const void *record, scree_contact_kind kind)
{
    const scree_cached_manifold *manifold = record;
    bool spheres = kind == SCREE_CONTACT_SPHERES;
    const float *forces = spheres ? record : manifold->forces;
    bool loaded = fabsf(forces[0]) + fabsf(forces[1]) + fabsf(forces[2]) > 0;
    bool arriving = !spheres && manifold->distance <= SCREE_ONE_STEP;
    uint32_t state = (uint32_t)(!loaded * (arriving ? ARRIVING : IDLE));
    return 1 + STATES * (SCREE_CONTACT_FOUR_POINTS - kind) + state;
}

/* Returns whether it is a contact. It is written in
 * place: a copy would wait for the stores to its small members. */
SCREE_INLINE bool list_link(scree_constraint *contact, const scree_tag *tags,
                            const scree_link *link, uint32_t owner, uint32_t other)
{
    uint32_t code = link->code;
    uint32_t a = code & SCREE_LINK_OWNER_IS_B ? other : owner;
    void *record = link_record(link);
    uint32_t rank = rank_of(record, code_kind(code));
    constraint_join(contact, tags, a, owner ^ other ^ a,
                    code & SCREE_LINK_ROLLING ? SCREE_CONSTRAINT_ROLLS : 0U);
    contact->record = record;
    contact->colour = rank;
    contact->kind = (uint8_t)code_kind(code);
    return code_kind(code) != SCREE_CONTACT_GAP;
}

SCREE_INLINE bool is_broad_and_loaded(const scree_constraint *contact)
{
    return contact->kind > SCREE_CONTACT_ONE_POINT && (contact->colour - 1) % STATES == LOADED &&
           !(contact->flags & SCREE_CONSTRAINT_ANCHORED);
}

/* Those of one pair are adjacent. */
static void count_siblings(scree_constraint *contacts, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t loaded = 0;
        for (; end < count && contacts[end].a == contacts[first].a &&
               contacts[end].b == contacts[first].b;
             end++) {
            loaded += is_broad_and_loaded(&contacts[end]);
        }
        for (size_t i = first; loaded > 1 && i < end; i++) {
            contacts[i].siblings = (uint8_t)size_min(loaded - 1, UINT8_MAX);
        }
    }
}

scree_status SCREE_WIDE(scree_list_constraints)(scree_constraints *constraints,
                                                const scree_bodies *bodies, scree_range block,
                                                const scree_pending_contacts *pending,
                                                scree_arena *scratch)
{
    const scree_history *histories = bodies->rows.history;
    const scree_tag *tags = bodies->rows.tag;
    /* A block's links are contiguous, and in order of owner. */
    const scree_link *links = histories[block.first].links;
    const scree_history *last = &histories[block.end - 1];
    size_t count = (size_t)(last->links + last->link_count - links);
    SCREE_ASSERT(!pending || pending->count == count);
    scree_constraint *listed;
    SCREE_TAKE(scratch, listed, count + 1);
    scree_constraint *next = listed;
    uint32_t codes = 0;
    for (size_t i = 0; pending && i < count; i++) {
        next += list_link(next, tags, &links[i], pending->items[i].owner, pending->items[i].other);
        codes |= links[i].code;
    }
    for (uint32_t row = block.first; !pending && row < block.end; row++) {
        for (uint32_t i = 0; i < histories[row].link_count; i++) {
            const scree_link *link = &histories[row].links[i];
            next += list_link(next, tags, link, row, bodies_row(bodies, link->other));
            codes |= link->code;
        }
    }
    if (codes & SCREE_LINK_PIECES) {
        count_siblings(listed, (size_t)(next - listed));
    }
    *constraints = (scree_constraints){listed, (size_t)(next - listed), count + 1};
    return SCREE_OK;
}
