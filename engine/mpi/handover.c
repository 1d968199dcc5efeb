#include "mpi/handover.h"

#include <stdlib.h>

static scree_pair_set *pair_set_of(const scree_domain *domain, uint32_t kind)
{
    scree_events *events = &domain->world->events;
    return kind == SCREE_PARCEL_TOUCH ? &events->touches : &events->overlaps;
}

/* Not a ghost that is about to be dropped. The world, SCREE_NONE, is always there. */
static bool is_present(const scree_domain *domain, uint32_t slot)
{
    return slot == SCREE_NONE || (bodies_slot_lives(&domain->world->bodies, slot) &&
                                  (domain->part.marks.items[slot] &
                                   (SCREE_IS_GHOST | SCREE_IS_SHARED)) != SCREE_IS_GHOST);
}

static bool departs(const scree_domain *domain, uint32_t a, uint32_t b)
{
    const uint8_t *marks = domain->part.marks.items;
    return ((a == SCREE_NONE ? 0 : marks[a]) | marks[b]) & SCREE_IS_FOREIGN &&
           is_present(domain, a) && is_present(domain, b) &&
           domain_keeper(domain, a, b) != domain->post.rank;
}

static bool pair_departs(const scree_domain *domain, scree_body_pair pair)
{
    const scree_bodies *bodies = &domain->world->bodies;
    return bodies_contain(bodies, pair.a) && bodies_contain(bodies, pair.b) &&
           departs(domain, handle_slot(pair.a), handle_slot(pair.b));
}

/* ---- Sending --------------------------------------------------------------------------------- */

static scree_status note_contacts(scree_domain *domain, const void *context, scree_range range,
                                  scree_notes *notes)
{
    const scree_bodies *bodies = context;
    const uint8_t *marks = domain->part.marks.items;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies_nth_row(bodies, i);
        uint32_t slot = bodies->rows.tag[row].slot;
        scree_history history = bodies->rows.history[row];
        uint32_t any = marks[slot];
        for (uint32_t k = 0; k < history.link_count; k++) {
            any |= marks[history.links[k].other];
        }
        for (uint32_t k = 0; any & SCREE_IS_FOREIGN && k < history.link_count; k++) {
            const scree_link *link = &history.links[k];
            uint32_t a = link->code & SCREE_LINK_OWNER_IS_B ? link->other : slot;
            uint32_t b = slot ^ link->other ^ a;
            if (code_kind(link->code) != SCREE_CONTACT_GAP && departs(domain, a, b)) {
                scree_note note = {domain_keeper(domain, a, b), SCREE_PARCEL_CONTACT, a, b, link};
                SCREE_TRY(notes_add(notes, note, domain_store(domain)));
            }
        }
    }
    return SCREE_OK;
}

/* Its bodies may be any distance apart, so its new keeper may not have both. */
static scree_status note_with_bodies(scree_domain *domain, scree_note pair, scree_notes *notes)
{
    pair.rank = domain_keeper(domain, pair.a, pair.b);
    const uint32_t slots[] = {pair.a, pair.b};
    for (int side = 0; side < 2; side++) {
        uint32_t slot = slots[side];
        if (slot != SCREE_NONE && !(domain->part.marks.items[slot] & SCREE_IS_SCENERY)) {
            scree_note body = {pair.rank, SCREE_PARCEL_BODY, slot, .b = true};
            SCREE_TRY(notes_add(notes, body, domain_store(domain)));
        }
    }
    return notes_add(notes, pair, domain_store(domain));
}

static scree_status note_joints(scree_domain *domain, const void *context, scree_range slots,
                                scree_notes *notes)
{
    const scree_joints *joints = context;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        const scree_joint_slot *joint = &joints->slots.items[slot];
        const uint32_t *bodies = joints->ties.items[slot].bodies;
        if (joint_slot_lives(joint) && departs(domain, bodies[0], bodies[1])) {
            scree_note note = {0, SCREE_PARCEL_JOINT, bodies[0], bodies[1], joint};
            SCREE_TRY(note_with_bodies(domain, note, notes));
        }
    }
    return SCREE_OK;
}

static scree_status note_pairs(scree_domain *domain, const void *context, scree_range range,
                               scree_notes *notes)
{
    uint32_t kind = *(const uint32_t *)context;
    const scree_pair_set *set = pair_set_of(domain, kind);
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_body_pair pair = i < set->active.count ? set->active.items[i]
                                                     : set->dormant.items[i - set->active.count];
        if (pair_departs(domain, pair)) {
            scree_note note = {0, kind, handle_slot(pair.a), handle_slot(pair.b), NULL};
            SCREE_TRY(note_with_bodies(domain, note, notes));
        }
    }
    return SCREE_OK;
}

scree_status scree_note_departures(scree_handover *handover, scree_domain *domain)
{
    const scree_bodies *bodies = &domain->world->bodies;
    const scree_joints *joints = &domain->world->joints;
    scree_notes *notes = &handover->notes;
    if (domain->index.count == 0) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_take_notes(domain, joints->slots.count, note_joints, joints, notes));
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->items[i].kind == SCREE_PARCEL_JOINT) {
            const scree_joint_slot *joint = notes->items[i].data;
            SCREE_TRY(SCREE_EXTEND(domain_store(domain), &handover->sent_joints, 1));
            handover->sent_joints.items[handover->sent_joints.count++] =
                joints_handle(joints, (uint32_t)(joint - joints->slots.items));
        }
    }
    for (uint32_t kind = SCREE_PARCEL_TOUCH; kind <= SCREE_PARCEL_OVERLAP; kind++) {
        size_t count = pair_set_count(pair_set_of(domain, kind));
        SCREE_TRY(scree_take_notes(domain, count, note_pairs, &kind, notes));
    }
    return scree_take_notes(domain, bodies_count(bodies), note_contacts, bodies, notes);
}

/* ---- Receiving ------------------------------------------------------------------------------- */

/* SCREE_NONE if the body is not here. */
static uint32_t slot_of(const scree_domain *domain, uint64_t identity)
{
    uint32_t slot = scree_index_find(&domain->index, identity);
    slot = slot == SCREE_NONE ? scree_index_find(&domain->scenery, identity) : slot;
    bool counts = slot != SCREE_NONE && is_present(domain, slot) &&
                  domain->part.identities.items[slot] == identity;
    return counts ? slot : SCREE_NONE;
}

/* Notes of the mail's parcels of one kind, whose `data` they are. A contact whose bodies are not
 * both here has been left behind by one of them. */
static scree_status open_parcels(scree_domain *domain, const scree_mail *mail, uint32_t kind,
                                 scree_notes *notes)
{
    size_t place = 0;
    for (const scree_parcel *parcel; (parcel = mail_next(mail, &place));) {
        if (parcel->kind != kind) {
            continue;
        }
        scree_note note = {0, kind, slot_of(domain, parcel->a), slot_of(domain, parcel->b), parcel};
        if ((note.a != SCREE_NONE || parcel->a == 0) && note.b != SCREE_NONE) {
            SCREE_TRY(notes_add(notes, note, domain_store(domain)));
        } else if (kind == SCREE_PARCEL_JOINT) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "a joint has come whose static or kinematic body was not made here; "
                              "every rank must make and destroy the same");
        }
    }
    return SCREE_OK;
}

typedef struct link_writer {
    scree_link *links;
    uint32_t count;
    char *next; /* where the next record goes */
} link_writer;

static void write_link(link_writer *out, uint32_t other, uint32_t code, const void *contents)
{
    scree_link *link = &out->links[out->count++];
    memcpy(out->next, contents, code_size(code));
    link->other = other;
    link_point_to(link, code, out->next + code_prefix_size(code));
    out->next += code_size(code);
}

/* Hangs the contacts, which have the same B, from that body, before the links that it has. */
static scree_status hang_contacts(scree_handover *handover, scree_domain *domain,
                                  const scree_notes *notes, const scree_sort_item *chosen,
                                  uint32_t count)
{
    scree_world *world = domain->world;
    scree_history *history = &world->bodies.rows.history[bodies_row(&world->bodies, chosen->key)];
    size_t size = (count + history->link_count) * sizeof(scree_link) + SCREE_CACHE_PADDING;
    for (uint32_t i = 0; i < count; i++) {
        const scree_parcel *parcel = notes->items[chosen[i].value].data;
        size += parcel->size - sizeof(scree_contact_parcel);
    }
    for (uint32_t i = 0; i < history->link_count; i++) {
        size += code_size(history->links[i].code);
    }
    char *bytes;
    SCREE_TAKE(world->links[0].all.items, bytes, size);
    SCREE_TRY(SCREE_EXTEND(domain_store(domain), &handover->old_links, 1));
    link_writer out = {(void *)bytes, 0,
                       bytes + (count + history->link_count) * sizeof(scree_link)};
    for (uint32_t i = 0; i < count; i++) {
        const scree_note *note = &notes->items[chosen[i].value];
        const scree_contact_parcel *parcel = note->data;
        write_link(&out, note->a, (uint32_t)parcel->code | SCREE_LINK_OWNER_IS_B, parcel->contents);
    }
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        write_link(&out, link->other, link->code,
                   (const char *)link_record(link) - code_prefix_size(link->code));
    }
    memset(out.next, 0, SCREE_CACHE_PADDING);
    handover->old_links.items[handover->old_links.count++] =
        (scree_old_links){chosen->key, history->link_count, history->links};
    history->links = out.links;
    history->link_count = out.count;
    return SCREE_OK;
}

static scree_status receive_contacts(scree_handover *handover, scree_domain *domain,
                                     const scree_mail *mail)
{
    scree_world *world = domain->world;
    scree_notes notes = {0};
    SCREE_TRY(open_parcels(domain, mail, SCREE_PARCEL_CONTACT, &notes));
    if (notes.count == 0) {
        return SCREE_OK;
    }
    if (world->links[0].in_use == 0) {
        SCREE_TRY(scree_arenas_open_step(&world->links[0], &world->memory, 1, 1));
    }
    scree_sort_item *items;
    SCREE_TAKE(domain_store(domain), items, 2 * notes.count);
    for (uint32_t i = 0; i < notes.count; i++) {
        items[i] = (scree_sort_item){i, notes.items[i].b};
    }
    scree_sort_here(items, items + notes.count, notes.count);
    for (uint32_t first = 0, end = 0; first < notes.count; first = end) {
        while (end < notes.count && items[end].key == items[first].key) {
            end++;
        }
        SCREE_TRY(hang_contacts(handover, domain, &notes, items + first, end - first));
    }
    return SCREE_OK;
}

static scree_status receive_joints(scree_handover *handover, scree_domain *domain,
                                   const scree_mail *mail)
{
    scree_world *world = domain->world;
    scree_notes notes = {0};
    SCREE_TRY(open_parcels(domain, mail, SCREE_PARCEL_JOINT, &notes));
    SCREE_TRY(SCREE_EXTEND(domain_store(domain), &handover->received_joints, notes.count));
    for (size_t i = 0; i < notes.count; i++) {
        const scree_note *note = &notes.items[i];
        scree_joint_slot sent = ((const scree_joint_parcel *)note->data)->joint;
        sent.def.a =
            note->a == SCREE_NONE ? (scree_body){0} : bodies_handle(&world->bodies, note->a);
        sent.def.b = bodies_handle(&world->bodies, note->b);
        uint32_t slot;
        SCREE_TRY(
            scree_joints_add(&world->joints, &world->bodies, &world->memory, &sent.def, &slot));
        world->joints.slots.items[slot].length = sent.length;
        world->joints.slots.items[slot].state = sent.state;
        handover->received_joints.items[handover->received_joints.count++] =
            joints_handle(&world->joints, slot);
    }
    return SCREE_OK;
}

static int by_key(const void *a, const void *b)
{
    uint64_t first = body_pair_key(*(const scree_body_pair *)a);
    uint64_t second = body_pair_key(*(const scree_body_pair *)b);
    return (first > second) - (first < second);
}

static scree_status list_arrivals(scree_domain *domain, const scree_mail *mail, uint32_t kind,
                                  scree_body_pairs *pairs)
{
    const scree_bodies *bodies = &domain->world->bodies;
    scree_notes notes = {0};
    SCREE_TRY(open_parcels(domain, mail, kind, &notes));
    SCREE_TAKE(domain_store(domain), pairs->items, notes.count);
    for (; pairs->count < notes.count; pairs->count++) {
        scree_note note = notes.items[pairs->count];
        uint32_t a = kind == SCREE_PARCEL_TOUCH ? index_min(note.a, note.b) : note.a;
        pairs->items[pairs->count] =
            (scree_body_pair){bodies_handle(bodies, a), bodies_handle(bodies, note.a ^ note.b ^ a)};
    }
    qsort(pairs->items, pairs->count, sizeof *pairs->items, by_key);
    return SCREE_OK;
}

/* Replaces a set of pairs by one without those that have gone, and with those that have come. */
static scree_status renew_pair_set(scree_handover *handover, scree_domain *domain,
                                   const scree_mail *mail, uint32_t kind)
{
    scree_pair_set *set = pair_set_of(domain, kind);
    scree_body_pairs come = {0};
    SCREE_TRY(list_arrivals(domain, mail, kind, &come));
    bool changes = come.count > 0;
    for (size_t i = 0; !changes && i < handover->notes.count; i++) {
        changes = handover->notes.items[i].kind == kind;
    }
    if (!changes) {
        return SCREE_OK;
    }
    size_t total = come.count + pair_set_count(set);
    scree_body_pair *pairs;
    SCREE_TAKE(domain_store(domain), pairs, total);
    scree_pair_set_list(set, &domain->team, pairs + come.count);
    size_t count = 0;
    for (size_t old = come.count, next = 0; old < total || next < come.count;) {
        if (old == total || (next < come.count && by_key(&come.items[next], &pairs[old]) < 0)) {
            pairs[count++] = come.items[next++];
        } else {
            pairs[count] = pairs[old++];
            count += !pair_departs(domain, pairs[count]);
        }
    }
    handover->old_sets[kind - SCREE_PARCEL_TOUCH] = *set;
    handover->has_old_set[kind - SCREE_PARCEL_TOUCH] = true;
    *set = (scree_pair_set){0};
    scree_status status = scree_pair_set_restore(set, &domain->world->memory, pairs, count);
    return status == SCREE_BAD_DATA ? scree_fail(status, "two ranks report the same pair") : status;
}

scree_status scree_receive_pairs(scree_handover *handover, scree_domain *domain,
                                 const scree_mail *mail)
{
    SCREE_TRY(receive_contacts(handover, domain, mail));
    SCREE_TRY(receive_joints(handover, domain, mail));
    SCREE_TRY(renew_pair_set(handover, domain, mail, SCREE_PARCEL_TOUCH));
    return renew_pair_set(handover, domain, mail, SCREE_PARCEL_OVERLAP);
}

/* ---- The end of the step --------------------------------------------------------------------- */

void scree_end_handover(scree_handover *handover, scree_domain *domain, bool has_succeeded)
{
    scree_world *world = domain->world;
    /* Last first, which leaves the free slots in their old order. */
    const scree_joint *spare =
        has_succeeded ? handover->sent_joints.items : handover->received_joints.items;
    for (size_t i = has_succeeded ? handover->sent_joints.count : handover->received_joints.count;
         i-- > 0;) {
        scree_joints_remove(&world->joints, &world->bodies, joint_handle_slot(spare[i]));
    }
    for (size_t i = 0; !has_succeeded && i < handover->old_links.count; i++) {
        scree_old_links old = handover->old_links.items[i];
        scree_history *history = &world->bodies.rows.history[bodies_row(&world->bodies, old.slot)];
        history->links = old.links;
        history->link_count = old.count;
    }
    for (uint32_t i = 0; i < 2; i++) {
        scree_pair_set *set = pair_set_of(domain, SCREE_PARCEL_TOUCH + i);
        if (handover->has_old_set[i] && has_succeeded) {
            scree_pair_set_free(&handover->old_sets[i], &world->memory);
        } else if (handover->has_old_set[i]) {
            scree_pair_set_free(set, &world->memory);
            *set = handover->old_sets[i];
        }
    }
}
