#include "epochs/seats.h"

#include "core/error.h"
#include "epochs/leashes.h"

enum { PREFETCH_AHEAD = 2048 }; /* bytes; the rows are mostly in the last step's order */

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
} dealing;

/* In an ordinary step a pair is owned by its earlier row. */
SCREE_INLINE void deal(const dealing *job, const scree_constraint *constraint)
{
    uint32_t owner = index_min(constraint->a, constraint->b);
    if (job->leashes[owner].is_kept && constraint->kind < SCREE_FIRST_JOINT_KIND) {
        const scree_link *links = job->bodies->rows.history[owner].links;
        uint32_t link = 0;
        while (link_record(&links[link]) != constraint->record) {
            link++;
        }
        job->block->seats[job->block->seat_count++] = seat_of(constraint, owner, link, job->bodies);
    }
}

static void deal_interior(const dealing *job, const scree_schedule *interior)
{
    scree_epoch_block *block = job->block;
    for (uint32_t index = 0; index < interior->run_count; index++) {
        const scree_run *run = &interior->runs[index];
        uint32_t first = block->seat_count;
        for (uint32_t i = 0; i < run->count; i++) {
            deal(job, run->constraints[i]);
        }
        block->run_ends[block->run_count] = block->seat_count;
        block->run_count += block->seat_count > first;
    }
}

scree_status scree_deal_seats(scree_epoch *epoch, const scree_solver *solver, uint32_t block,
                              const scree_pending_contacts *contacts)
{
    const scree_bodies *bodies = solver->tiers->pass.bodies;
    const scree_tier *end = solver->tiers + solver->tier_count;
    scree_range rows = solver->rows_of_blocks[block].items;
    scree_leash *leashes = epoch_leashes(epoch);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        leashes[row].is_kept =
            !leashes[row].is_loose && bodies->rows.history[row].link_count <= SCREE_MOST_KEPT_LINKS;
    }
    for (size_t i = 0; i < contacts->count; i++) {
        if (!lasts_while_calm(&contacts->items[i], bodies)) {
            leashes[contacts->items[i].owner].is_kept = false;
        }
    }
    size_t kept_links = 0;
    size_t link_bytes = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (leashes[row].is_kept) {
            kept_links += bodies->rows.history[row].link_count;
            link_bytes += history_bytes(&bodies->rows.history[row]);
        }
    }
    size_t run_count = 0;
    for (const scree_tier *tier = solver->tiers; tier < end; tier++) {
        run_count += tier->blocks[block].interior.run_count;
    }

    scree_epoch_block *own = &epoch->blocks.items[block];
    scree_arena *store = arenas_for_block(&epoch->seating, block, epoch->blocks.count);
    SCREE_TAKE(store, own->seats, kept_links);
    SCREE_TAKE(store, own->run_ends, run_count + 1);
    own->link_bytes[epoch->side ^ 1] = link_bytes;
    dealing job = {own, leashes, bodies};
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

/* Returns the end of the copy, which it may write a little past. */
SCREE_INLINE char *copy_links(scree_link *to, const scree_history *from)
{
    char *records = (char *)(to + from->link_count);
    const char *old = history_records(from);
    size_t size = history_record_bytes(from);
    for (uint32_t i = 0; i < from->link_count; i++) {
        const scree_link *link = &from->links[i];
        to[i].other = link->other;
        link_point_to(&to[i], link->code, records + ((const char *)link_record(link) - old));
    }
    prefetch_bytes(old + PREFETCH_AHEAD, size + from->link_count * sizeof *to);
    copy_records(records, old, size);
    return records + size;
}

static void copy_kept_links(scree_kept_block *kept, char *store, const scree_leash *leashes,
                            const scree_history *histories, scree_range rows)
{
    char *next = store;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        kept->links[row - rows.first] = (void *)next;
        if (leashes[row].is_kept && histories[row].link_count > 0) {
            next = copy_links((void *)next, &histories[row]);
        }
    }
    memset(next, 0, SCREE_CACHE_PADDING);
    kept->link_bytes = (size_t)(next - store);
}

typedef struct seating {
    const scree_epoch *epoch;
    const scree_bodies *bodies;
    scree_link *const *links;
    uint32_t first_row;
    scree_constraint *contacts;
    bool has_released; /* a body, whose earlier seats are listed already */
} seating;

static void list_seats(seating *job, scree_kept_contacts *kept, const scree_seat *seat,
                       const scree_seat *end)
{
    const seating own = *job;
    const uint32_t *rows = own.epoch->rows.items;
    scree_leash *leashes = epoch_leashes(own.epoch);
    uint32_t awake_count = own.bodies->awake_count;
    scree_constraint *next = own.contacts + kept->count;
    const scree_constraint **listed = kept->items + kept->count;
    uint32_t flags = 0;
    for (; seat < end; seat++) {
        uint32_t owner = rows[seat->owner];
        if (SCREE_RARELY(!leashes[owner].is_kept)) {
            continue;
        }
        uint32_t other = seat->flags & SCREE_CONSTRAINT_ANCHORED
                             ? bodies_row(own.bodies, seat->other)
                             : rows[seat->other];
        if (SCREE_RARELY(other < awake_count && leashes[other].is_loose)) {
            leashes[owner].is_kept = false;
            job->has_released = true;
        }
        const scree_link *link = own.links[owner - own.first_row] + seat->link;
        uint32_t swap = (owner ^ other) & (0U - !!(link->code & SCREE_LINK_OWNER_IS_B));
        *next = (scree_constraint){.a = owner ^ swap,
                                   .b = other ^ swap,
                                   .kind = (uint8_t)code_kind(link->code),
                                   .flags = seat->flags,
                                   .level = seat->level,
                                   .record = link_record(link)};
        *listed++ = next++;
        flags |= seat->flags;
    }
    kept->count = (uint32_t)(next - own.contacts);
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

scree_status scree_take_seats(scree_kept_block *kept, const scree_epoch *epoch,
                              const scree_colliding *scene, uint32_t block, scree_arena *store,
                              scree_arena *scratch)
{
    scree_epoch_block *own = &epoch->blocks.items[block];
    scree_range rows = scene->broadphase->tree.blocks.items[block].items;
    *kept = (scree_kept_block){0};
    char *bytes;
    SCREE_TAKE(store, bytes, own->link_bytes[epoch->side] + SCREE_CACHE_PADDING);
    SCREE_TAKE(scratch, kept->links, rows.end - rows.first);
    copy_kept_links(kept, bytes, epoch_leashes(epoch), scene->bodies->rows.history, rows);
    own->link_bytes[epoch->side ^ 1] = kept->link_bytes;
    if (own->seat_count == 0) {
        return SCREE_OK;
    }
    seating job = {epoch, scene->bodies, kept->links, .first_row = rows.first};
    SCREE_TAKE(scratch, job.contacts, own->seat_count);
    SCREE_TAKE(scratch, kept->contacts.items, own->seat_count);
    SCREE_TAKE(scratch, kept->contacts.run_ends, own->run_count);
    do {
        job.has_released = false;
        list_block(&job, &kept->contacts, own);
    } while (job.has_released);
    return SCREE_OK;
}

void scree_hand_out_kept_links(const scree_kept_block *kept, const scree_epoch *epoch,
                               const scree_colliding *scene, uint32_t block)
{
    const scree_leash *leashes = epoch_leashes(epoch);
    scree_range rows = scene->broadphase->tree.blocks.items[block].items;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (leashes[row].is_kept) {
            scree_history *history = &scene->bodies->rows.history[row];
            history->links = kept->links[row - rows.first];
            history->link_count = old_history(scene, row)->link_count;
        }
    }
}
