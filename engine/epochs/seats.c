#include "epochs/seats.h"

#include "core/error.h"
#include "epochs/leashes.h"

/* ---- Dealing --------------------------------------------------------------------------------- */

/* A pair with a compound has links only within the margin of its thinnest part. */
void scree_loosen_near_compounds(const scree_epoch *epoch, const scree_colliding *scene,
                                 const scree_pairs *pairs)
{
    uint32_t first_anchored = broadphase_dynamic_rows(scene->broadphase);
    for (size_t i = 0; i < pairs->others.count; i++) {
        uint32_t other = pairs->others.items[i];
        if (other >= first_anchored &&
            flags_kind(scene->bodies->rows.tag[other].flags) == SCREE_FORM_COMPOUND) {
            leash_let_loose(&epoch_leashes(epoch)[pairs->owners.items[i]]);
        }
    }
}

typedef struct dealing {
    scree_epoch_block *block;
    const scree_leash *leashes;
    const scree_bodies *bodies;
    const char *links;
} dealing;

/* In an ordinary step a pair is owned by its earlier row. */
SCREE_INLINE void deal(const dealing *job, const scree_constraint *constraint)
{
    uint32_t owner = index_min(constraint->a, constraint->b);
    if (job->leashes[owner].is_kept && constraint->kind < SCREE_FIRST_JOINT_KIND) {
        job->block->seats[job->block->seat_count++] =
            seat_of(constraint, owner, job->bodies, job->links);
    }
}

static void deal_interior(const dealing *job, const scree_schedule *interior)
{
    scree_epoch_block *block = job->block;
    for (const scree_run *run = interior->runs; run < interior->runs + interior->run_count; run++) {
        uint32_t first = block->seat_count;
        for (uint32_t i = 0; i < run->count; i++) {
            deal(job, run->constraints[i]);
        }
        block->run_ends[block->run_count] = block->seat_count;
        block->run_count += block->seat_count > first;
    }
}

scree_status scree_deal_seats(scree_epoch *epoch, const scree_solver *solver, uint32_t block,
                              const scree_pending_contacts *contacts, size_t link_bytes)
{
    const scree_bodies *bodies = solver->tiers->pass.bodies;
    const scree_tier *end = solver->tiers + solver->tier_count;
    scree_range rows = solver->rows_of_blocks[block].items;
    scree_leash *leashes = epoch_leashes(epoch);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        leashes[row].is_kept = !leashes[row].is_loose;
    }
    for (size_t i = 0; i < contacts->count; i++) {
        if (!lasts_while_calm(&contacts->items[i], bodies)) {
            leashes[contacts->items[i].owner].is_kept = false;
        }
    }
    size_t kept_links = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        kept_links += leashes[row].is_kept ? bodies->rows.history[row].link_count : 0;
    }
    size_t run_count = 0;
    for (const scree_tier *tier = solver->tiers; tier < end; tier++) {
        run_count += tier->blocks[block].interior.run_count;
    }

    scree_epoch_block *own = &epoch->blocks.items[block];
    scree_arena *store = arenas_for_block(&epoch->seating, block, epoch->blocks.count);
    SCREE_TAKE(store, own->seats, kept_links);
    SCREE_TAKE(store, own->run_ends, run_count + 1);
    own->links[epoch->side ^ 1] = (char *)bodies->rows.history[rows.first].links;
    own->link_bytes = kept_links > 0 ? link_bytes : 0;
    dealing job = {own, leashes, bodies, own->links[epoch->side ^ 1]};
    for (const scree_tier *tier = solver->tiers; tier < end; tier++) {
        deal_interior(&job, &tier->blocks[block].interior);
    }
    for (const scree_tier *tier = solver->tiers; tier < end; tier++) {
        for (uint32_t i = 0; i < block_crossing_count(&tier->blocks[block]); i++) {
            deal(&job, &tier->blocks[block].crossings[i]);
        }
    }
    return SCREE_OK;
}

/* ---- Taking them again ----------------------------------------------------------------------- */

typedef struct seating {
    const scree_epoch *epoch;
    const scree_bodies *bodies;
    char *links;
    scree_constraint *contacts;
    bool has_released; /* a body, whose earlier seats are listed already */
} seating;

static void list_seats(seating *job, scree_kept_contacts *kept, const scree_seat *seat,
                       const scree_seat *end)
{
    const uint32_t *rows = job->epoch->rows.items;
    scree_leash *leashes = epoch_leashes(job->epoch);
    uint32_t awake_count = job->bodies->awake_count;
    scree_constraint *next = job->contacts + kept->count;
    const scree_constraint **listed = kept->items + kept->count;
    char *links = job->links;
    uint32_t flags = 0;
    for (; seat < end; seat++) {
        uint32_t owner = rows[seat->owner];
        if (SCREE_RARELY(!leashes[owner].is_kept)) {
            continue;
        }
        uint32_t other = seat->flags & SCREE_CONSTRAINT_ANCHORED
                             ? bodies_row(job->bodies, seat->other)
                             : rows[seat->other];
        if (SCREE_RARELY(other < awake_count && leashes[other].is_loose)) {
            leashes[owner].is_kept = false;
            job->has_released = true;
        }
        uint32_t a = owner ^ ((owner ^ other) & (0U - seat->owner_is_b));
        *next = (scree_constraint){a,           owner ^ other ^ a, 0, seat->kind,
                                   seat->flags, seat->level,       0, links + seat->record};
        *listed++ = next++;
        flags |= seat->flags;
    }
    kept->count = (uint32_t)(next - job->contacts);
    kept->flags |= flags;
}

static void list_block(seating *job, scree_kept_contacts *kept, const scree_epoch_block *block)
{
    kept->count = kept->run_count = kept->flags = 0;
    uint32_t first = 0;
    for (uint32_t run = 0; run < block->run_count; first = block->run_ends[run++]) {
        uint32_t before = kept->count;
        list_seats(job, kept, block->seats + first, block->seats + block->run_ends[run]);
        kept->run_ends[kept->run_count] = kept->count;
        kept->run_count += kept->count > before;
    }
    list_seats(job, kept, block->seats + first, block->seats + block->seat_count);
}

scree_status scree_take_seats(scree_kept_contacts *kept, scree_epoch *epoch,
                              const scree_colliding *scene, uint32_t block, scree_arena *store,
                              scree_arena *scratch)
{
    scree_epoch_block *own = &epoch->blocks.items[block];
    *kept = (scree_kept_contacts){0};
    if (own->link_bytes == 0) {
        return SCREE_OK;
    }
    seating job = {.epoch = epoch, .bodies = scene->bodies};
    SCREE_TAKE(store, job.links, own->link_bytes + SCREE_CACHE_PADDING);
    SCREE_TAKE(scratch, job.contacts, own->seat_count);
    SCREE_TAKE(scratch, kept->items, own->seat_count);
    SCREE_TAKE(scratch, kept->run_ends, own->run_count);
    memcpy(job.links, own->links[epoch->side], own->link_bytes + SCREE_CACHE_PADDING);
    own->links[epoch->side ^ 1] = job.links;
    do {
        job.has_released = false;
        list_block(&job, kept, own);
    } while (job.has_released);
    return SCREE_OK;
}

void scree_hand_out_kept_links(const scree_epoch *epoch, const scree_colliding *scene,
                               uint32_t block)
{
    const scree_epoch_block *own = &epoch->blocks.items[block];
    const scree_leash *leashes = epoch_leashes(epoch);
    scree_range rows = scene->broadphase->tree.blocks.items[block].items;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        const scree_history *old = old_history(scene, row);
        if (leashes[row].is_kept && old->link_count > 0) {
            scree_history *history = &scene->bodies->rows.history[row];
            history->links = (void *)(own->links[epoch->side ^ 1] +
                                      ((const char *)old->links - own->links[epoch->side]));
            history->link_count = old->link_count;
        }
    }
}
