/* Sifts a block's pairs, and matches each with what it was in the last step. */
#include "core/error.h"
#include "narrowphase/candidates.h"
#include "narrowphase/coplanar.h"
#include "narrowphase/hidden.h"
#include "narrowphase/landings.h"
#include "narrowphase/one_way.h"

/* Bits of a sifted pair's code that no link keeps. */
enum {
    MAY_BE_JOINED = 1 << 8,
    ARE_CLUMPS = 1 << 9,
    HAS_PARTS = 1 << 10, /* either is a compound or a mesh */
    KERNEL_SHIFT = 16
};

/* The pairs that passed the sieve. Owners and others are packed in place. */
typedef struct sifted {
    uint32_t *slots; /* of the others */
    uint32_t *codes;
    size_t count;
    bool may_be_joined, may_have_clumps, may_be_one_way, may_bounce;
    scree_clump_pair *clumps; /* for each pair whose code has ARE_CLUMPS */
} sifted;

SCREE_INLINE scree_ints code_pairs(const scree_wide_tag *owner, const scree_wide_tag *other)
{
    scree_ints either = owner->flags | other->flags;
    scree_ints owner_kind = owner->flags & SCREE_KIND_BITS;
    scree_ints other_kind = other->flags & SCREE_KIND_BITS;
    scree_mask by_order = ints_less(owner_kind, other_kind) | (ints_equal(owner_kind, other_kind) &
                                                               ints_less(other->slot, owner->slot));
    scree_mask owner_is_b = ints_have(other->flags, SCREE_IS_ANCHORED) |
                            (by_order & ~ints_have(owner->flags, SCREE_IS_ANCHORED));
    scree_ints codes = (~ints_have(either, SCREE_IS_NO_PLAIN_BALL) & SCREE_CONTACT_SPHERES) |
                       (owner_is_b & SCREE_LINK_OWNER_IS_B) |
                       (ints_have(either, SCREE_HAS_ROLLING) & SCREE_LINK_ROLLING) |
                       (ints_have(owner->flags & other->flags, SCREE_HAS_JOINTS) & MAY_BE_JOINED);
    if (!mask_any(ints_have(either, SCREE_KIND_BITS))) {
        return codes;
    }
    scree_ints kind_a = ints_select(owner_is_b, other_kind, owner_kind);
    scree_ints kind_b = owner_kind ^ other_kind ^ kind_a;
    scree_ints kernels = pair_kernels_for(kind_a, kind_b);
    scree_ints hull = ints_splat(SCREE_FORM_HULL);
    return codes | kernels << KERNEL_SHIFT |
           (ints_equal(kernels, ints_splat(SCREE_KERNEL_PIECES)) & SCREE_LINK_PIECES) |
           ((ints_less(hull, kind_a) | ints_less(hull, kind_b)) & HAS_PARTS);
}

/* Keeps the pairs whose bounding spheres can meet. For two balls that is the whole test. */
static void sift(sifted *kept, const scree_colliding *scene, const scree_pairs *pairs)
{
    const scree_rows rows = scene->bodies->rows;
    uint32_t *owners = pairs->owners.items;
    uint32_t *others = pairs->others.items;
    size_t total = pairs->others.count;
    ints_store(owners + total, ints_splat(owners[0]));
    ints_store(others + total, ints_splat(others[0]));
    size_t count = 0;
    scree_mask compounds = ints_splat(0);
    scree_ints flags = ints_splat(0);
    for (size_t i = 0; i < total; i += SCREE_LANES) {
        scree_wide_tag owner = gather_tag(&rows, owners + i);
        scree_wide_tag other = gather_tag(&rows, others + i);
        scree_wide3 offset = gather_offset(&rows, owners + i, others + i);
        scree_ints other_rows = ints_load(others + i);
        scree_lanes reach = owner.reach + other.reach;
        scree_mask discrete = wide_pair_is_discrete(owner.flags, other.flags);
        if (SCREE_RARELY(mask_any(discrete))) {
            scree_lanes radii = gather_angular(rows.velocity, owners + i).w +
                                gather_angular(rows.velocity, others + i).w;
            reach = lanes_select(discrete, radii, reach);
        }
        uint32_t near = mask_bits(lanes_at_most(wide3_dot(offset, offset), reach * reach)) &
                        bits_first(total - i);
        compounds |= ints_equal((owner.flags | other.flags) & SCREE_KIND_BITS,
                                ints_splat(SCREE_FORM_COMPOUND));
        flags |= owner.flags | other.flags;
        ints_append(kept->codes + count, code_pairs(&owner, &other), near);
        ints_append(kept->slots + count, other.slot, near);
        ints_append(owners + count, ints_load(owners + i), near);
        count += ints_append(others + count, other_rows, near);
    }
    kept->count = count;
    kept->may_have_clumps = mask_any(compounds);
    kept->may_be_joined = mask_any(ints_have(flags, SCREE_HAS_JOINTS));
    kept->may_bounce = mask_any(ints_have(flags, SCREE_HAS_BOUNCE));
    kept->may_be_one_way = mask_any(ints_have(flags, SCREE_IS_ONE_WAY));
}

SCREE_INLINE void move_pair(const sifted *kept, const scree_pairs *pairs, size_t to, size_t from)
{
    kept->codes[to] = kept->codes[from];
    kept->slots[to] = kept->slots[from];
    pairs->owners.items[to] = pairs->owners.items[from];
    pairs->others.items[to] = pairs->others.items[from];
}

/* In a part of a larger world: drops the pairs that are another part's, and chooses each one's A as
 * every part would, so that its record can move. */
static void keep_own_pairs(sifted *kept, const scree_bodies *bodies, const scree_pairs *pairs)
{
    const scree_part *part = bodies->part;
    const uint8_t *marks = part->marks.items;
    const uint64_t *identities = part->identities.items;
    const scree_tag *tags = bodies->rows.tag;
    size_t count = 0;
    for (size_t i = 0; i < kept->count; i++) {
        scree_tag owner = tags[pairs->owners.items[i]];
        scree_tag other = tags[pairs->others.items[i]];
        if ((marks[owner.slot] | marks[other.slot]) & SCREE_IS_FOREIGN &&
            !part->keeps(part, owner.slot, other.slot)) {
            continue;
        }
        if (!((owner.flags ^ other.flags) & (SCREE_KIND_BITS | SCREE_IS_ANCHORED))) {
            kept->codes[i] &= ~(uint32_t)SCREE_LINK_OWNER_IS_B;
            kept->codes[i] |=
                identities[other.slot] < identities[owner.slot] ? SCREE_LINK_OWNER_IS_B : 0U;
        }
        move_pair(kept, pairs, count++, i);
    }
    kept->count = count;
}

static void drop_joined_pairs(sifted *kept, const scree_colliding *scene, const scree_pairs *pairs)
{
    size_t count = 0;
    for (size_t i = 0; i < kept->count; i++) {
        move_pair(kept, pairs, count, i);
        count += !(kept->codes[i] & MAY_BE_JOINED &&
                   scree_joints_part(scene->joints, scene->bodies, pairs->owners.items[i],
                                     pairs->others.items[i]));
    }
    kept->count = count;
}

/* Finds the pairs of clumps, and which of their spheres may meet. */
static scree_status pair_clumps(sifted *kept, const scree_colliding *scene,
                                const scree_pairs *pairs, scree_arena *scratch)
{
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t *places;
    SCREE_TAKE(scratch, places, kept->count + SCREE_LANES);
    SCREE_TAKE(scratch, kept->clumps, kept->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < kept->count; i++) {
        uint32_t kinds = 1U << flags_kind(rows->tag[pairs->owners.items[i]].flags) |
                         1U << flags_kind(rows->tag[pairs->others.items[i]].flags);
        places[count] = i;
        count += (kinds & ~(1U << SCREE_FORM_SPHERE)) == 1U << SCREE_FORM_COMPOUND;
    }
    for (uint32_t first = 0; first < count; first += SCREE_LANES) {
        uint32_t a[SCREE_LANES];
        uint32_t b[SCREE_LANES];
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            uint32_t i = places[index_min(first + lane, count - 1)];
            uint32_t owner = pairs->owners.items[i];
            uint32_t other = pairs->others.items[i];
            a[lane] = kept->codes[i] & SCREE_LINK_OWNER_IS_B ? other : owner;
            b[lane] = owner ^ other ^ a[lane];
        }
        scree_clump_pair found[SCREE_LANES];
        SCREE_WIDE(scree_pair_clumps)(found, scene, a, b);
        for (uint32_t lane = 0; lane < index_min(SCREE_LANES, count - first); lane++) {
            kept->clumps[places[first + lane]] = found[lane];
            kept->codes[places[first + lane]] |= found[lane].count_b > 0 ? ARE_CLUMPS : 0;
        }
    }
    return SCREE_OK;
}

enum { RECALL_AHEAD = 48 }; /* links; the rows are mostly in last step's order */

/* The first of a body's links to `slot`, or NULL. It compares eight links at a time. */
SCREE_INLINE const scree_link *find_link(const scree_history *history, uint32_t slot)
{
    scree_ints wanted = ints_splat(slot);
    for (size_t first = 0; first < history->link_count; first += SCREE_LANES) {
        const scree_link *links = history->links + first;
        uint32_t matches = mask_bits(ints_equal(ints_load(links), wanted)) |
                           mask_bits(ints_equal(ints_load(links + 4), wanted)) << SCREE_LANES;
        if ((matches & 0x5555U) != 0) {
            size_t found = first + lowest_bit(matches & 0x5555U) / 2;
            __builtin_prefetch(links + RECALL_AHEAD);
            return found < history->link_count ? history->links + found : NULL;
        }
    }
    return NULL;
}

/* A link counts only if A was A then too, and the pair was two balls just if it is now. */
SCREE_INLINE const scree_link *if_alike(const scree_link *old, uint32_t code)
{
    uint32_t then =
        (old->code & SCREE_LINK_OWNER_IS_B) | (code_kind(old->code) == SCREE_CONTACT_SPHERES);
    return then == (code & (SCREE_LINK_OWNER_IS_B | SCREE_CONTACT_SPHERES)) ? old : NULL;
}

/* The pair was mostly found by the same body last time, whose history `among` starts as. */
SCREE_INLINE const scree_link *recall(const scree_colliding *scene,
                                      const scree_pending_contact *pending,
                                      const scree_history **among)
{
    const scree_link *old = find_link(*among, pending->link.other);
    if (!SCREE_RARELY(!old)) {
        return if_alike(old, pending->link.code);
    }
    *among = old_history(scene, pending->other);
    old = find_link(*among, scene->bodies->rows.tag[pending->owner].slot);
    return old ? if_alike(old, pending->link.code ^ SCREE_LINK_OWNER_IS_B) : NULL;
}

SCREE_INLINE scree_candidate candidate_of(const scree_pending_contact *pending, size_t index,
                                          uint32_t code)
{
    uint32_t a = code & SCREE_LINK_OWNER_IS_B ? pending->other : pending->owner;
    return (scree_candidate){.a = a,
                             .b = pending->owner ^ pending->other ^ a,
                             .pending = (uint32_t)index,
                             .kernel = (uint16_t)(code >> KERNEL_SHIFT)};
}

/* Lists the pairs from `first` up to one that has parts, and returns where that is. An owner is
 * awake, and so has its old history in the other buffer. */
static size_t list_whole_pairs(scree_pending_work *work, const sifted *kept,
                               const scree_pairs *pairs, size_t first)
{
    const scree_colliding *scene = work->scene;
    const scree_history *histories = scene->bodies->other.history;
    const scree_sort_item *order = scene->broadphase->order.sorted;
    const uint32_t *owners = pairs->owners.items;
    const uint32_t *others = pairs->others.items;
    const uint32_t *codes = kept->codes;
    const uint32_t *slots = kept->slots;
    scree_pending_contact *next = work->contacts.items + work->contacts.count;
    size_t end = first;
    for (; !(codes[end] & HAS_PARTS); end++) {
        scree_pending_contact pending = {
            owners[end], others[end], {slots[end], codes[end] & SCREE_LINK_FLAG_BITS}, NULL, NULL};
        const scree_history *among = &histories[order[pending.owner].value];
        pending.old = recall(scene, &pending, &among);
        pending.record = pending.old ? link_record(pending.old) : &scree_blank_manifold;
        *next++ = pending;
    }
    return end;
}

/* Makes candidates of those that were just listed from `first` to `end`, but for pairs of balls. */
static void nominate(scree_pending_work *work, const uint32_t *codes, size_t first, size_t end)
{
    scree_candidate *next = work->candidates.items + work->candidates.count;
    size_t shift = work->contacts.count - first;
    for (size_t i = first; i < end; i += SCREE_LANES) {
        uint32_t bits = bits_first(end - i) &
                        ~mask_bits(ints_have(ints_load(codes + i), SCREE_CONTACT_SPHERES));
        for (; bits != 0; bits &= bits - 1) {
            size_t pair = i + lowest_bit(bits);
            *next++ = candidate_of(&work->contacts.items[pair + shift], pair + shift, codes[pair]);
        }
    }
    work->candidates.count = (size_t)(next - work->candidates.items);
    work->contacts.count = end + shift;
}

static scree_status list_parts(scree_pending_work *work, const sifted *kept,
                               const scree_pairs *pairs, size_t i)
{
    const scree_clump_pair *clumps =
        kept->codes[i] & ARE_CLUMPS && kept->clumps ? &kept->clumps[i] : NULL;
    if (clumps && clumps->near == 0) {
        return SCREE_OK;
    }
    scree_pending_contact pending = {
        .owner = pairs->owners.items[i],
        .other = pairs->others.items[i],
        .link = {kept->slots[i], kept->codes[i] & SCREE_LINK_FLAG_BITS}};
    const scree_history *among = old_history(work->scene, pending.owner);
    pending.old = recall(work->scene, &pending, &among);
    const scree_whole_pair whole = {pending, candidate_of(&pending, 0, kept->codes[i]),
                                    pending.old ? among->links + among->link_count : NULL};
    SCREE_TRY(clumps ? SCREE_WIDE(scree_expand_clumps)(work, &whole, *clumps)
                     : SCREE_WIDE(scree_expand_pieces)(work, &whole));
    /* Each pair that is still to come is promised room. */
    SCREE_TRY(SCREE_EXTEND(work->scratch, &work->contacts, kept->count - i));
    return SCREE_EXTEND(work->scratch, &work->candidates, kept->count - i);
}

static scree_status list_pending(scree_pending_work *work, const sifted *kept,
                                 const scree_pairs *pairs)
{
    kept->codes[kept->count] = HAS_PARTS;
    for (size_t first = 0;; first++) {
        if (!(kept->codes[first] & HAS_PARTS)) {
            size_t end = list_whole_pairs(work, kept, pairs, first);
            nominate(work, kept->codes, first, end);
            first = end;
        }
        if (first == kept->count) {
            return SCREE_OK;
        }
        SCREE_TRY(list_parts(work, kept, pairs, first));
    }
}

scree_status SCREE_WIDE(scree_collide_pairs)(scree_pending_contacts *contacts,
                                             const scree_colliding *scene, scree_pairs *pairs,
                                             scree_range block, scree_arena *scratch,
                                             scree_loans *loans)
{
    *contacts = (scree_pending_contacts){0};
    if (pairs->others.count == 0) {
        return SCREE_OK;
    }
    sifted kept = {0};
    SCREE_TAKE(scratch, kept.slots, pairs->others.count + SCREE_LANES);
    SCREE_TAKE(scratch, kept.codes, pairs->others.count + SCREE_LANES);
    sift(&kept, scene, pairs);
    if (scene->bodies->part) {
        keep_own_pairs(&kept, scene->bodies, pairs);
    }
    if (kept.may_be_joined) {
        drop_joined_pairs(&kept, scene, pairs);
    }
    if (kept.may_have_clumps) {
        SCREE_TRY(pair_clumps(&kept, scene, pairs, scratch));
    }

    scree_pending_work work = {.scene = scene, .scratch = scratch, .limit = pair_limit(block)};
    SCREE_TRY(SCREE_EXTEND(scratch, &work.contacts, kept.count));
    SCREE_TRY(SCREE_EXTEND(scratch, &work.candidates, kept.count));
    SCREE_TRY(list_pending(&work, &kept, pairs));
    *contacts = work.contacts;
    SCREE_TRY(SCREE_WIDE(scree_make_manifolds)(&work));
    if (kept.may_be_one_way) {
        scree_let_through(contacts, scene);
    }
    if (!loans || work.candidates.count < 2) {
        return SCREE_OK;
    }
    scree_drop_hidden(contacts, scene);
    for (size_t i = 0; i < work.patches.count; i++) {
        SCREE_TRY(scree_merge_coplanar(loans, &work, work.patches.items[i]));
    }
    return kept.may_bounce ? scree_merge_landings(loans, contacts, scene->bodies) : SCREE_OK;
}
