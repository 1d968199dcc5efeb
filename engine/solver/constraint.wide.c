#include "solver/constraint.h"

#include "core/error.h"

_Static_assert(offsetof(scree_pending_contact, link.code) == 12,
               "a pending contact begins with a row: its two bodies, a slot and its code");

enum { LOADED, IDLE, ARRIVING, STATES };

enum { IDLE_BALLS = 1 + STATES * (SCREE_CONTACT_FOUR_POINTS - SCREE_CONTACT_SPHERES) + IDLE };

_Static_assert(IDLE_BALLS + SCREE_ARRIVAL_RANKS + 1 == SCREE_RANKS, "balls come last");

/* Contacts with most points go first, so that they take few colours and leave few batches short.
 * Within a kind, the idle fill whole batches, which the solver can pass by, and so do those that
 * are on their way to an impact. A manifold's rare load on its fourth point alone goes unseen. */
SCREE_INLINE scree_ints ranks_of(const void *const *records, scree_ints kinds)
{
    scree_mask manifolds = ~ints_equal(kinds, ints_splat(SCREE_CONTACT_SPHERES));
    scree_wide4 head = wide4_read(records, 0);
    scree_wide3 forces = wide3_of(head);
    if (mask_any(manifolds)) {
        scree_wide4 own = wide4_read(records, offsetof(scree_cached_manifold, forces));
        forces = wide3_select(manifolds, wide3_of(own), forces);
    }
    forces = wide3_abs(forces);
    scree_mask arriving = manifolds & lanes_at_most(head.w, lanes_splat(SCREE_ONE_STEP));
    scree_ints states = ints_select(arriving, ints_splat(ARRIVING), ints_splat(IDLE)) &
                        ~lanes_positive(forces.x + forces.y + forces.z);
    return 1 + STATES * (SCREE_CONTACT_FOUR_POINTS - kinds) + states;
}

/* What bouncy balls that bear nothing add to their rank: zero if they will not touch in this step,
 * and else the more the later they do. Whole batches are then struck in one sub-step, and passed by
 * in the others. */
static scree_ints arrival_ranks(const scree_rows *rows, const uint32_t *a, const uint32_t *b,
                                float dt)
{
    scree_wide_velocity of_a = gather_velocity(rows->velocity, a);
    scree_wide_velocity of_b = gather_velocity(rows->velocity, b);
    scree_wide3 offset = gather_offset(rows, a, b);
    scree_wide3 travel = wide3_scale(wide3_sub(of_b.linear, of_a.linear), lanes_splat(dt));
    scree_lanes distance = wide3_length(offset);
    scree_lanes gap = lanes_max(distance - of_a.radius - of_b.radius, lanes_zero());
    scree_lanes closing = -wide3_dot(offset, travel) / (distance + SCREE_TINY);
    scree_mask arrives = lanes_less(gap, closing);
    return (1 + lanes_truncate(lanes_min(lanes_keep(arrives, gap / closing) * SCREE_ARRIVAL_RANKS,
                                         lanes_splat(SCREE_ARRIVAL_RANKS - 1)))) &
           arrives;
}

/* From the flags of the two bodies, and the link's code. */
SCREE_INLINE scree_ints flags_of(scree_ints of_a, scree_ints of_b, scree_ints codes)
{
    scree_ints either = of_a | of_b;
    scree_ints uneven = ints_have(of_a ^ of_b, SCREE_LEVEL_BITS) & SCREE_CONSTRAINT_UNEVEN;
    return ints_select(ints_have(either, SCREE_IS_ANCHORED), ints_splat(SCREE_CONSTRAINT_ANCHORED),
                       uneven) |
           (ints_have(codes, SCREE_LINK_ROLLING) & SCREE_CONSTRAINT_ROLLS) |
           (ints_have(either, SCREE_NEEDS_TENSOR) & SCREE_CONSTRAINT_ANISOTROPIC) |
           (ints_have(either, SCREE_HAS_MATERIAL) & SCREE_CONSTRAINT_MATERIAL) |
           (ints_have(either, SCREE_HAS_BOUNCE) & SCREE_CONSTRAINT_BOUNCES);
}

/* Lists those of eight links that are contacts and are `live`, and returns the list's new end.
 * `pending` has their rows and codes. The others are written to `spare`. */
SCREE_INLINE scree_constraint *list_links(scree_constraint *next, scree_constraint *spare,
                                          const scree_rows *rows, scree_wide4 pending,
                                          const void *const *records, uint32_t live, float dt)
{
    scree_ints codes = (scree_ints)pending.w;
    scree_ints kinds = codes & SCREE_LINK_KIND_BITS;
    scree_mask owner_is_b = ints_have(codes, SCREE_LINK_OWNER_IS_B);
    scree_lanes a = lanes_select(owner_is_b, pending.y, pending.x);
    scree_lanes b = lanes_select(owner_is_b, pending.x, pending.y);
    uint32_t at[2][SCREE_LANES];
    lanes_store(at[0], a);
    lanes_store(at[1], b);
    scree_ints of_b = gather_tag(rows, at[1]).flags;
    scree_ints flags = flags_of(gather_tag(rows, at[0]).flags, of_b, codes);
    scree_ints ranks = ranks_of(records, kinds);
    scree_mask flying =
        ints_equal(ranks, ints_splat(IDLE_BALLS)) & ints_have(flags, SCREE_CONSTRAINT_BOUNCES);
    if (mask_any(flying)) {
        ranks += flying & arrival_ranks(rows, at[0], at[1], dt);
    }
    scree_ints bytes =
        kinds << SCREE_CONSTRAINT_SHIFT(kind) | flags << SCREE_CONSTRAINT_SHIFT(flags) |
        (of_b & SCREE_LEVEL_BITS) >> SCREE_LEVEL_SHIFT << SCREE_CONSTRAINT_SHIFT(level);
    scree_wide4 heads = {a, b, (scree_lanes)ranks, (scree_lanes)bytes};
    live &= ~mask_bits(ints_equal(kinds, ints_splat(SCREE_CONTACT_GAP)));
    void *places[SCREE_LANES];
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        next->record = (void *)records[lane];
        places[lane] = live >> lane & 1 ? next : spare;
        next += live >> lane & 1;
    }
    wide4_write(places, 0, heads);
    return next;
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
                                                const scree_bodies *bodies,
                                                const scree_pending_contacts *pending, float dt,
                                                scree_arena *scratch)
{
    const scree_pending_contact *all = pending->items;
    size_t count = pending->count;
    scree_constraint *listed;
    SCREE_TAKE(scratch, listed, count + 1);
    const scree_rows rows = bodies->rows;
    scree_constraint *next = listed;
    scree_ints codes = ints_splat(0);
    for (size_t first = 0; first < count; first += SCREE_LANES) {
        const void *items[SCREE_LANES];
        const void *records[SCREE_LANES];
        SCREE_UNROLL
        for (size_t lane = 0; lane < SCREE_LANES; lane++) {
            size_t i = size_min(first + lane, count - 1);
            items[lane] = &all[i];
            records[lane] = all[i].record;
        }
        scree_wide4 heads = wide4_read(items, 0);
        codes |= (scree_ints)heads.w;
        next =
            list_links(next, listed + count, &rows, heads, records, bits_first(count - first), dt);
    }
    if (mask_any(ints_have(codes, SCREE_LINK_PIECES))) {
        count_siblings(listed, (size_t)(next - listed));
    }
    *constraints = (scree_constraints){listed, (size_t)(next - listed), count + 1};
    return SCREE_OK;
}
