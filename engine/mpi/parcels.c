#include "mpi/parcels.h"

#include "bodies/state.h"

enum { ITEMS_PER_JOB = 4096, PARCELS_PER_JOB = 512 };

/* ---- Taking notes ---------------------------------------------------------------------------- */

typedef struct noting {
    scree_domain *domain;
    size_t count;
    scree_note_taker take;
    const void *context;
    scree_notes *parts; /* by job */
} noting;

static scree_status take_part(void *context, size_t index, int worker)
{
    (void)worker;
    const noting *job = context;
    scree_notes part = {0};
    SCREE_TRY(
        job->take(job->domain, job->context, chunk_range(index, ITEMS_PER_JOB, job->count), &part));
    job->parts[index] = part;
    return SCREE_OK;
}

scree_status scree_take_notes(scree_domain *domain, size_t count, scree_note_taker take,
                              const void *context, scree_notes *notes)
{
    noting job = {domain, count, take, context, NULL};
    size_t job_count = divide_up(count, ITEMS_PER_JOB);
    SCREE_TAKE(domain_store(domain), job.parts, job_count);
    SCREE_TRY(scree_parallel_for(&domain->team, job_count, take_part, &job));
    size_t total = 0;
    for (size_t i = 0; i < job_count; i++) {
        total += job.parts[i].count;
    }
    SCREE_TRY(SCREE_EXTEND(domain_store(domain), notes, total));
    for (size_t i = 0; i < job_count; i++) {
        for (size_t k = 0; k < job.parts[i].count; k++) {
            notes->items[notes->count++] = job.parts[i].items[k];
        }
    }
    return SCREE_OK;
}

static scree_status note_marked(scree_domain *domain, const void *context, scree_range slots,
                                scree_notes *notes)
{
    const uint32_t mask = ((const uint32_t *)context)[0];
    const uint32_t wanted = ((const uint32_t *)context)[1];
    const uint8_t *marks = domain->part.marks.items;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if ((marks[slot] & mask) == wanted && bodies_slot_lives(&domain->world->bodies, slot)) {
            SCREE_TRY(notes_add(notes, (scree_note){.a = slot}, domain_store(domain)));
        }
    }
    return SCREE_OK;
}

scree_status scree_note_marked(scree_domain *domain, uint32_t mask, uint32_t wanted,
                               scree_notes *notes)
{
    return scree_take_notes(domain, domain->world->bodies.slots.count, note_marked,
                            (uint32_t[]){mask, wanted}, notes);
}

/* ---- Packing --------------------------------------------------------------------------------- */

static size_t parcel_size(const scree_note *note)
{
    switch (note->kind) {
    case SCREE_PARCEL_BODY:
        return sizeof(scree_body_parcel);
    case SCREE_PARCEL_CONTACT:
        return sizeof(scree_contact_parcel) + code_size(((const scree_link *)note->data)->code);
    case SCREE_PARCEL_JOINT:
        return sizeof(scree_joint_parcel);
    default:
        return note->data ? sizeof(scree_load_parcel) : sizeof(scree_parcel);
    }
}

static void pack_body(const scree_domain *domain, uint32_t slot, scree_body_parcel *parcel)
{
    const scree_bodies *bodies = &domain->world->bodies;
    uint32_t row = bodies_row(bodies, slot);
    parcel->def = scree_body_to_def(bodies, row);
    parcel->position = bodies->rows.position[row];
    parcel->flags = bodies->rows.tag[row].flags;
    parcel->push = parcel->flags & SCREE_HAS_FORCE ? bodies->pushes.items[slot] : (scree_push){0};
    parcel->rank = domain->residents.items[slot].rank;
    parcel->span = domain->residents.items[slot].span;
}

static void pack_contact(const scree_link *link, scree_contact_parcel *parcel)
{
    parcel->code = link->code & SCREE_LINK_FLAG_BITS;
    memcpy(parcel->contents, (const char *)link_record(link) - code_prefix_size(link->code),
           code_size(link->code));
}

static void pack_note(const scree_domain *domain, const scree_note *note, void *place)
{
    const uint64_t *identities = domain->part.identities.items;
    bool is_pair = note->kind != SCREE_PARCEL_BODY && note->kind != SCREE_PARCEL_CLAIM;
    *(scree_parcel *)place = (scree_parcel){note->kind, (uint32_t)parcel_size(note),
                                            note->a == SCREE_NONE ? 0 : identities[note->a],
                                            is_pair ? identities[note->b] : note->b};
    if (note->kind == SCREE_PARCEL_BODY) {
        pack_body(domain, note->a, place);
    } else if (note->kind == SCREE_PARCEL_CONTACT) {
        pack_contact(note->data, place);
    } else if (note->kind == SCREE_PARCEL_JOINT) {
        ((scree_joint_parcel *)place)->joint = *(const scree_joint_slot *)note->data;
    } else if (note->data) {
        ((scree_load_parcel *)place)->load = *(const scree_load *)note->data;
    }
}

typedef struct packing {
    const scree_domain *domain;
    const scree_note *notes;
    size_t *starts; /* by job, in bytes */
    char *bytes;
} packing;

static void pack_notes(void *context, scree_range range)
{
    const packing *job = context;
    char *place = job->bytes + job->starts[range.first / PARCELS_PER_JOB];
    for (uint32_t i = range.first; i < range.end; i++) {
        pack_note(job->domain, &job->notes[i], place);
        place += parcel_size(&job->notes[i]);
    }
}

static scree_status sort_notes(scree_domain *domain, scree_notes *notes)
{
    scree_sort_item *items;
    uint32_t *counters;
    scree_note *sorted;
    SCREE_TAKE(domain_store(domain), items, 2 * notes->count);
    SCREE_TAKE(domain_store(domain), counters, scree_sort_counter_count(notes->count));
    SCREE_TAKE(domain_store(domain), sorted, notes->count);
    for (uint32_t i = 0; i < notes->count; i++) {
        items[i] = (scree_sort_item){i, (uint32_t)notes->items[i].rank};
    }
    items = scree_sort(&domain->team, items, items + notes->count, notes->count, counters);
    for (size_t i = 0; i < notes->count; i++) {
        sorted[i] = notes->items[items[i].value];
    }
    *notes = (scree_notes){sorted, notes->count, notes->count};
    return SCREE_OK;
}

scree_status scree_pack(scree_domain *domain, scree_notes *notes, scree_mail *mail)
{
    scree_arena *store = domain_store(domain);
    *mail = (scree_mail){0};
    if (notes->count == 0) {
        return SCREE_OK;
    }
    SCREE_TRY(sort_notes(domain, notes));
    packing job = {domain, notes->items, NULL, NULL};
    SCREE_TAKE(store, job.starts, divide_up(notes->count, PARCELS_PER_JOB));
    for (size_t i = 0; i < notes->count; i++) {
        if (i % PARCELS_PER_JOB == 0) {
            job.starts[i / PARCELS_PER_JOB] = peers_total(&mail->peers);
        }
        const scree_note *note = &notes->items[i];
        SCREE_TRY(peers_append(&mail->peers, note->rank, parcel_size(note), store));
    }
    SCREE_TAKE(store, job.bytes, peers_total(&mail->peers));
    scree_parallel_ranges(&domain->team, notes->count, PARCELS_PER_JOB, pack_notes, &job);
    mail->bytes = job.bytes;
    return SCREE_OK;
}

scree_status scree_send(scree_domain *domain, scree_status status, scree_notes *notes,
                        scree_mail *received)
{
    scree_mail mail = {0};
    status = status == SCREE_OK ? scree_pack(domain, notes, &mail) : status;
    return scree_deliver(&domain->post, status, &mail, received, domain_store(domain));
}
