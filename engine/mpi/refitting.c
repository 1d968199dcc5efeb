/* Fits saved parts to the ranks that have opened them. */
#include "mpi/frontier.h"
#include "mpi/ghosts.h"
#include "mpi/handover.h"
#include "mpi/images.h"
#include "world/edits.h"

static scree_status note_dynamic(scree_domain *domain, const void *context, scree_range range,
                                 scree_notes *notes)
{
    const scree_bodies *bodies = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_tag tag = bodies->rows.tag[bodies_nth_row(bodies, i)];
        if (!(tag.flags & SCREE_IS_ANCHORED)) {
            scree_note note = {0, SCREE_PARCEL_BODY, .a = tag.slot};
            SCREE_TRY(notes_add(notes, note, domain_store(domain)));
        }
    }
    return SCREE_OK;
}

static scree_status list_dynamic(scree_domain *domain, scree_notes *notes)
{
    const scree_bodies *bodies = &domain->world->bodies;
    return scree_take_notes(domain, bodies_count(bodies), note_dynamic, bodies, notes);
}

static scree_status handles_of(scree_domain *domain, const scree_notes *notes, scree_body **handles)
{
    SCREE_TAKE(domain_store(domain), *handles, notes->count);
    for (size_t i = 0; i < notes->count; i++) {
        (*handles)[i] = bodies_handle(&domain->world->bodies, notes->items[i].a);
    }
    return SCREE_OK;
}

/* ---- For more ranks -------------------------------------------------------------------------- */

/* Or each rank would have a slot for every body that this one had. */
static void drop_free_slots(scree_bodies *bodies)
{
    size_t count = bodies->slots.count;
    while (count > 0 && !bodies_slot_lives(bodies, (uint32_t)count - 1)) {
        count--;
    }
    bodies->slots.count = bodies->locations.count = count;
    bodies->pushes.count = size_min(bodies->pushes.count, count);
    bodies->first_free = bodies->first_retired = SCREE_NONE;
    for (uint32_t slot = (uint32_t)count; slot-- > 0;) {
        if (!bodies_slot_lives(bodies, slot) && bodies->slots.items[slot].generation != 0) {
            bodies->slots.items[slot].listing = bodies->first_free;
            bodies->first_free = slot;
        }
    }
}

scree_status scree_strip_part(scree_domain *domain)
{
    scree_world *world = domain->world;
    scree_notes dynamic = {0};
    scree_body *handles;
    SCREE_TRY(scree_domain_open_work(domain));
    SCREE_TRY(list_dynamic(domain, &dynamic));
    SCREE_TRY(handles_of(domain, &dynamic, &handles));
    for (size_t i = 0; i < dynamic.count; i++) {
        domain->part.marks.items[dynamic.items[i].a] = 0;
    }
    domain->part.ghost_count = 0;
    SCREE_TRY(scree_destroy_bodies(world, handles, dynamic.count));
    drop_free_slots(&world->bodies);
    scree_pair_set_free(&world->events.touches, &world->memory);
    scree_pair_set_free(&world->events.overlaps, &world->memory);
    world->events.listed.count = 0;
    world->stats = (scree_stats){0};
    return SCREE_OK;
}

/* ---- For fewer ------------------------------------------------------------------------------- */

/* As if every body were leaving for one rank, and so taking all its pairs along. */
static scree_status pack_everything(scree_domain *other, int rank, scree_mail *mail)
{
    scree_handover handover = {0};
    scree_notes dynamic = {0};
    SCREE_TRY(scree_name_scenery(other));
    SCREE_TRY(list_dynamic(other, &dynamic));
    for (size_t i = 0; i < dynamic.count; i++) {
        uint8_t *marks = &other->part.marks.items[dynamic.items[i].a];
        scree_resident *resident = &other->residents.items[dynamic.items[i].a];
        resident->rank = *marks & SCREE_IS_GHOST ? resident->owner : rank;
        if (*marks != SCREE_IS_GHOST) {
            *marks |= SCREE_IS_FOREIGN;
            SCREE_TRY(notes_add(&handover.notes, dynamic.items[i], domain_store(other)));
        }
    }
    other->post.rank = -1;
    SCREE_TRY(scree_share_bodies(other, &handover.notes));
    SCREE_TRY(scree_note_departures(&handover, other));
    for (size_t i = 0; i < handover.notes.count; i++) {
        handover.notes.items[i].rank = 0;
    }
    return scree_pack(other, &handover.notes, mail);
}

/* A ghost gives way to its body, but an own body never to a ghost of it. */
static scree_status index_bodies(scree_domain *domain, scree_notes *dynamic)
{
    SCREE_TRY(list_dynamic(domain, dynamic));
    SCREE_TRY(scree_index_reserve(&domain->index, dynamic->count, domain_store(domain)));
    for (size_t i = 0; i < dynamic->count; i++) {
        uint32_t slot = dynamic->items[i].a;
        uint8_t *marks = &domain->part.marks.items[slot];
        scree_index_set(&domain->index, domain->part.identities.items[slot], slot);
        *marks |= *marks & SCREE_IS_GHOST ? 0 : SCREE_IS_SHARED;
    }
    return SCREE_OK;
}

/* The ghosts that have come are claimed, and those of the saving rank's own are now the bodies. */
static void adopt_bodies(scree_domain *domain, int rank)
{
    for (size_t slot = 0; slot < domain->part.marks.count; slot++) {
        uint8_t *marks = &domain->part.marks.items[slot];
        scree_resident *resident = &domain->residents.items[slot];
        if (*marks & SCREE_IS_GHOST && *marks & SCREE_IS_SHARED) {
            resident->owner = resident->rank;
            *marks = resident->rank == rank ? 0 : SCREE_IS_GHOST | SCREE_IS_CLAIMED;
            domain->part.ghost_count -= resident->rank == rank;
        }
        *marks &= SCREE_LASTING_MARKS;
    }
}

scree_status scree_merge_part(scree_domain *domain, scree_domain *other, int rank)
{
    scree_mail mail;
    scree_notes dynamic = {0};
    scree_handover handover = {0};
    SCREE_TRY(scree_explain(&other->world->memory, pack_everything(other, rank, &mail)));
    scree_status status = scree_domain_open_work(domain);
    status = status == SCREE_OK ? scree_name_scenery(domain) : status;
    status = status == SCREE_OK ? index_bodies(domain, &dynamic) : status;
    status = status == SCREE_OK ? scree_receive_bodies(domain, &mail) : status;
    if (status == SCREE_OK) {
        adopt_bodies(domain, rank);
        for (size_t slot = 0; slot < domain->part.marks.count; slot++) {
            domain->part.marks.items[slot] |= SCREE_IS_SHARED;
        }
        status = scree_receive_pairs(&handover, domain, &mail);
    }
    scree_end_handover(&handover, domain, status == SCREE_OK);
    scree_end_sharing(domain, false);
    return scree_explain(&domain->world->memory, status);
}

/* ---- For any count --------------------------------------------------------------------------- */

static scree_status note_claims(scree_domain *domain, scree_notes *notes)
{
    scree_world *world = domain->world;
    scree_body *handles;
    scree_load *loads;
    SCREE_TRY(scree_domain_open_work(domain));
    SCREE_TRY(scree_note_marked(domain, SCREE_IS_CLAIMED, SCREE_IS_CLAIMED, notes));
    SCREE_TRY(handles_of(domain, notes, &handles));
    SCREE_TAKE(domain_store(domain), loads, notes->count);
    for (size_t i = 0; i < notes->count; i++) {
        uint32_t slot = notes->items[i].a;
        int32_t *owner = &domain->residents.items[slot].owner;
        *owner %= domain->post.size;
        notes->items[i] = (scree_note){*owner, SCREE_PARCEL_CLAIM, slot, 0, &loads[i]};
    }
    scree_load_request request = {&world->bodies, &domain->team, world->pace.last_dt,
                                  handles,        notes->count,  loads};
    return scree_read_loads(request, &world->events.owners, &world->memory);
}

/* A body may have been destroyed between the last step and the save. */
static scree_status keep_claims(scree_domain *domain, const scree_mail *mail)
{
    scree_memory *memory = &domain->world->memory;
    scree_notes dynamic = {0};
    scree_notes claims = {0};
    SCREE_TRY(peers_total(&mail->peers) > 0 ? list_dynamic(domain, &dynamic) : SCREE_OK);
    SCREE_TRY(scree_index_reserve(&domain->index, dynamic.count, domain_store(domain)));
    for (size_t i = 0; i < dynamic.count; i++) {
        uint32_t slot = dynamic.items[i].a;
        if (domain_has_named(domain, slot) && !bodies_is_ghost(&domain->world->bodies, slot)) {
            scree_index_set(&domain->index, domain->part.identities.items[slot], slot);
        }
    }
    SCREE_TRY(scree_read_claims(domain, mail, &claims));
    SCREE_TRY(SCREE_RENEW(memory, &domain->claims, claims.count));
    SCREE_TRY(SCREE_RENEW(memory, &domain->loads, claims.count));
    for (size_t i = 0; i < claims.count; i++) {
        scree_note claim = claims.items[i];
        if (claim.a != SCREE_NONE) {
            domain->claims.items[domain->claims.count++] = claim;
            scree_add_foreign_load(domain, claim.a, &((const scree_load_parcel *)claim.data)->load);
        }
    }
    return SCREE_OK;
}

scree_status scree_renew_claims(scree_domain *domain)
{
    scree_notes notes = {0};
    scree_mail mail;
    SCREE_TRY(scree_send(domain, note_claims(domain, &notes), &notes, &mail));
    return scree_vote(&domain->post, keep_claims(domain, &mail), NULL);
}
