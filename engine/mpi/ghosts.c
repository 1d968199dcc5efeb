#include "mpi/ghosts.h"

#include "bodies/state.h"
#include "mpi/digests.h"
#include "world/checks.h"
#include "world/edits.h"

enum {
    GHOSTS_PER_JOB = 512,
    /* What a body's row knows that its definition does not. */
    CARRIED_FLAGS = SCREE_HAS_FORCE | SCREE_REFINEMENT_BITS
};

/* In the index: the body's ghost is about to be made. */
#define ON_ITS_WAY (SCREE_NONE - 1)

scree_status scree_index_ghosts(scree_domain *domain)
{
    scree_notes ghosts = {0};
    SCREE_TRY(scree_note_marked(domain, SCREE_IS_GHOST, SCREE_IS_GHOST, &ghosts));
    SCREE_TRY(scree_index_reserve(&domain->index, ghosts.count, domain_store(domain)));
    for (size_t i = 0; i < ghosts.count; i++) {
        uint32_t slot = ghosts.items[i].a;
        scree_index_set(&domain->index, domain->part.identities.items[slot], slot);
    }
    return SCREE_OK;
}

scree_status scree_share_bodies(scree_domain *domain, const scree_notes *notes)
{
    scree_world *world = domain->world;
    SCREE_TRY(scree_index_reserve(&domain->index, notes->count, domain_store(domain)));
    for (size_t i = 0; i < notes->count; i++) {
        uint32_t slot = notes->items[i].a;
        if (notes->items[i].kind == SCREE_PARCEL_BODY &&
            !(domain->part.marks.items[slot] & SCREE_IS_SHARED)) {
            scree_index_set(&domain->index, domain->part.identities.items[slot], slot);
            domain->part.marks.items[slot] |= SCREE_IS_SHARED;
            scree_request_wake(&world->sleep, &world->bodies, slot);
        }
    }
    return SCREE_OK;
}

/* ---- Receiving ------------------------------------------------------------------------------- */

typedef struct arrival {
    const scree_body_parcel *parcel;
    uint32_t slot;
    bool has_changed; /* in more than its pose and velocities */
} arrival;

typedef SCREE_ARRAY(arrival) arrivals;

typedef struct receiving {
    scree_domain *domain;
    arrivals known, unknown;
    const arrivals *list; /* of the loop in progress */
    scree_body_def *defs; /* these two are those of the unknown */
    scree_body *handles;
    uint32_t flags; /* that any of them has */
} receiving;

static scree_status sort_arrivals(receiving *job, const scree_mail *mail)
{
    scree_domain *domain = job->domain;
    uint8_t *marks = domain->part.marks.items;
    size_t place = 0;
    size_t most = peers_total(&mail->peers) / sizeof(scree_body_parcel);
    SCREE_TRY(scree_index_reserve(&domain->index, most, domain_store(domain)));
    for (const scree_parcel *parcel; (parcel = mail_next(mail, &place));) {
        if (parcel->kind != SCREE_PARCEL_BODY) {
            continue;
        }
        uint32_t slot = scree_index_find(&domain->index, parcel->a);
        if (slot == SCREE_NONE) {
            scree_index_set(&domain->index, parcel->a, ON_ITS_WAY);
        } else if (slot != ON_ITS_WAY && !(marks[slot] & SCREE_IS_SHARED)) {
            marks[slot] |= SCREE_IS_SHARED;
        } else {
            continue;
        }
        arrivals *list = slot == SCREE_NONE ? &job->unknown : &job->known;
        SCREE_TRY(SCREE_EXTEND(domain_store(domain), list, 1));
        list->items[list->count++] = (arrival){(const scree_body_parcel *)parcel, slot, false};
        job->flags |= ((const scree_body_parcel *)parcel)->flags;
    }
    return SCREE_OK;
}

static void find_changes(void *context, scree_range range)
{
    const receiving *job = context;
    const scree_bodies *bodies = &job->domain->world->bodies;
    for (arrival *one = job->known.items + range.first; one < job->known.items + range.end; one++) {
        scree_body_def def = scree_body_to_def(bodies, bodies_row(bodies, one->slot));
        one->has_changed = !scree_same_make(&def, &one->parcel->def);
    }
}

/* Does to the ghosts what the caller has done to their bodies. */
static scree_status update_changed(receiving *job)
{
    scree_domain *domain = job->domain;
    SCREE_ARRAY(scree_body) handles = {0};
    SCREE_ARRAY(scree_body_def) defs = {0};
    scree_parallel_ranges(&domain->team, job->known.count, GHOSTS_PER_JOB, find_changes, job);
    for (size_t i = 0; i < job->known.count; i++) {
        const arrival *one = &job->known.items[i];
        if (one->has_changed) {
            SCREE_TRY(SCREE_EXTEND(domain_store(domain), &handles, 1));
            SCREE_TRY(SCREE_EXTEND(domain_store(domain), &defs, 1));
            handles.items[handles.count++] = bodies_handle(&domain->world->bodies, one->slot);
            defs.items[defs.count++] = one->parcel->def;
        }
    }
    return handles.count > 0
               ? scree_update_bodies(domain->world, handles.items, handles.count, defs.items)
               : SCREE_OK;
}

static void copy_defs(void *context, scree_range range)
{
    const receiving *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->defs[i] = job->unknown.items[i].parcel->def;
    }
}

/* Each has its entry in the index already. */
static void name_unknown(void *context, scree_range range)
{
    const receiving *job = context;
    scree_domain *domain = job->domain;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t slot = job->unknown.items[i].slot = handle_slot(job->handles[i]);
        uint64_t identity = job->unknown.items[i].parcel->head.a;
        scree_index_change(&domain->index, identity, slot);
        domain->part.identities.items[slot] = identity;
        domain->part.marks.items[slot] = SCREE_IS_GHOST | SCREE_IS_SHARED;
        domain->residents.items[slot] = (scree_resident){
            .generation = domain->world->bodies.slots.items[slot].generation, .load = SCREE_NONE};
    }
}

static scree_status make_unknown(receiving *job)
{
    scree_domain *domain = job->domain;
    size_t count = job->unknown.count;
    SCREE_TAKE(domain_store(domain), job->defs, count);
    SCREE_TAKE(domain_store(domain), job->handles, count);
    scree_parallel_ranges(&domain->team, count, GHOSTS_PER_JOB, copy_defs, job);
    SCREE_TRY(scree_domain_reserve(domain, count));
    SCREE_TRY(scree_create_bodies(domain->world, job->defs, count, job->handles));
    scree_parallel_ranges(&domain->team, count, GHOSTS_PER_JOB, name_unknown, job);
    domain->part.ghost_count += count;
    return SCREE_OK;
}

static void refresh(void *context, scree_range range)
{
    const receiving *job = context;
    scree_domain *domain = job->domain;
    const scree_bodies *bodies = &domain->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        const scree_body_parcel *parcel = job->list->items[i].parcel;
        uint32_t slot = job->list->items[i].slot;
        uint32_t row = bodies_row(bodies, slot);
        bodies->rows.position[row] = parcel->position;
        bodies->rows.rotation[row] = parcel->def.rotation;
        bodies->rows.velocity[row].linear = parcel->def.linear_velocity;
        bodies->rows.velocity[row].angular = parcel->def.angular_velocity;
        uint32_t *flags = &bodies->rows.tag[row].flags;
        *flags = (*flags & ~(uint32_t)CARRIED_FLAGS) | (parcel->flags & CARRIED_FLAGS);
        if (parcel->flags & SCREE_HAS_FORCE) {
            bodies->pushes.items[slot] = parcel->push;
        }
        scree_request_wake(&domain->world->sleep, bodies, slot);

        scree_resident *resident = &domain->residents.items[slot];
        resident->rank = parcel->rank;
        resident->span = parcel->span;
        resident->user_count = resident->use = 0;
        if (parcel->rank != domain->post.rank) {
            domain->part.marks.items[slot] |=
                SCREE_IS_FOREIGN | (parcel->head.b ? SCREE_IS_LEAVING : 0);
        }
    }
}

scree_status scree_receive_bodies(scree_domain *domain, const scree_mail *mail)
{
    scree_world *world = domain->world;
    receiving job = {.domain = domain};
    SCREE_TRY(sort_arrivals(&job, mail));
    SCREE_TRY(update_changed(&job));
    SCREE_TRY(job.unknown.count > 0 ? make_unknown(&job) : SCREE_OK);
    if (job.flags & SCREE_HAS_FORCE) {
        SCREE_TRY(scree_bodies_reserve_pushes(&world->bodies, &world->memory));
    }
    const arrivals *lists[] = {&job.known, &job.unknown};
    for (int i = 0; i < 2; i++) {
        job.list = lists[i];
        scree_parallel_ranges(&domain->team, job.list->count, GHOSTS_PER_JOB, refresh, &job);
    }
    return SCREE_OK;
}

/* ---- Letting go ------------------------------------------------------------------------------ */

scree_status scree_drop_stale_ghosts(scree_domain *domain)
{
    scree_notes stale = {0};
    scree_body *handles;
    SCREE_TRY(scree_note_marked(domain, SCREE_IS_GHOST | SCREE_IS_SHARED, SCREE_IS_GHOST, &stale));
    SCREE_TAKE(domain_store(domain), handles, stale.count);
    for (size_t i = 0; i < stale.count; i++) {
        handles[i] = bodies_handle(&domain->world->bodies, stale.items[i].a);
        domain->part.marks.items[stale.items[i].a] = 0;
    }
    domain->part.ghost_count -= stale.count;
    return scree_destroy_bodies(domain->world, handles, stale.count);
}

typedef struct ending {
    scree_domain *domain;
    bool has_succeeded;
    atomic_size_t ghost_count;
} ending;

static void end_slots(void *context, scree_range slots)
{
    ending *job = context;
    uint8_t *marks = job->domain->part.marks.items;
    size_t ghost_count = 0;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (job->has_succeeded && marks[slot] & SCREE_IS_FOREIGN) {
            scree_resident *resident = &job->domain->residents.items[slot];
            resident->owner = resident->rank;
            marks[slot] =
                SCREE_IS_GHOST | (marks[slot] & SCREE_IS_UNCLAIMED ? 0 : SCREE_IS_CLAIMED);
        } else {
            marks[slot] &= job->has_succeeded ? SCREE_IS_SCENERY : SCREE_LASTING_MARKS;
        }
        ghost_count += marks[slot] & SCREE_IS_GHOST;
    }
    atomic_fetch_add_explicit(&job->ghost_count, ghost_count, memory_order_relaxed);
}

void scree_end_sharing(scree_domain *domain, bool has_succeeded)
{
    ending job = {domain, has_succeeded, 0};
    scree_parallel_ranges(&domain->team, domain->part.marks.count, 8 * SCREE_ITEMS_PER_JOB,
                          end_slots, &job);
    domain->part.ghost_count = atomic_load(&job.ghost_count);
}
