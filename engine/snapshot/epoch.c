/* The sections of an epoch that is under way: its blocks, and each one's leashes and seats. They
 * only make the next steps those that the saved world would take. So an epoch that does not fit the
 * contacts, as after a release that forgets some, is ended. */
#include "epochs/seats.h"
#include "snapshot/sections.h"

enum { CALM, KEPT, LOOSE };            /* a stored leash's state */
enum { IN_RUN, STARTS_RUN, CROSSING }; /* a stored seat's */

typedef struct stored_leash {
    float slack;
    uint8_t level, state;
} stored_leash;

typedef struct stored_seat {
    uint32_t owner, link; /* a row, and which of its links */
    uint8_t place;
} stored_seat;

#define LEASH_FIELDS(FIELD) FIELD(f32, slack) FIELD(u8, level) FIELD(u8, state)
#define SEAT_FIELDS(FIELD) FIELD(u32, owner) FIELD(u32, link) FIELD(u8, place)
SCREE_RECORD(leash, stored_leash, LEASH_FIELDS)
SCREE_RECORD(seat, stored_seat, SEAT_FIELDS)

static scree_leash *leashes_of(const scree_contents *world)
{
    return world->epoch->leashes[world->epoch->side].items;
}

static bool is_kinematic(const scree_bodies *bodies, uint32_t row)
{
    return bodies->rows.tag[row].flags & SCREE_IS_KINEMATIC;
}

/* ---- The epoch ------------------------------------------------------------------------------- */

static scree_status count_epoch(scree_saving *save, size_t *count)
{
    *count = save->world.epoch->age > 0;
    return SCREE_OK;
}

static void write_epoch(const scree_saving *save, scree_range items, scree_writer *out)
{
    (void)items;
    const scree_epoch *epoch = save->world.epoch;
    put_u32(out, epoch->age);
    put_f32(out, epoch->fall);
    put_u32(out, (uint32_t)epoch->cuts.count);
    for (size_t i = 0; i < epoch->cuts.count; i++) {
        put_u32(out, epoch->cuts.items[i].value);
    }
}

static scree_status open_epoch(scree_loading *load, uint32_t count)
{
    (void)load;
    SCREE_EXPECT(count <= 1, "there are %u epochs; a world has one at most", count);
    return SCREE_OK;
}

static scree_status read_epoch(scree_loading *load, scree_portion *portion)
{
    scree_epoch *epoch = load->world.epoch;
    const scree_bodies *bodies = load->world.bodies;
    epoch->age = get_u32(&portion->in);
    epoch->fall = get_f32(&portion->in);
    uint32_t count = get_u32(&portion->in);
    SCREE_EXPECT(epoch->age > 0 && count > 0 && count <= tree_most_blocks(bodies->awake_count),
                 "an epoch of %u steps cuts %u bodies into %u blocks", epoch->age,
                 bodies->awake_count, count);
    SCREE_TRY(scree_epoch_reserve(epoch, load->world.memory, load->team.threads,
                                  bodies->awake_count, count));
    for (uint32_t i = 0, first = 0; i < count; first = epoch->cuts.items[i++].value) {
        uint32_t end = get_u32(&portion->in);
        SCREE_EXPECT(first < end && end <= bodies->awake_count &&
                         (i + 1 < count || end == bodies->awake_count),
                     "block %u of %u runs from body %u to %u", i, count, first, end);
        epoch->cuts.items[i] = cut_of(i, end, is_kinematic(bodies, first));
        SCREE_EXPECT(i == 0 || epoch->cuts.items[i].key > epoch->cuts.items[i - 1].key,
                     "block %u is dynamic, and follows a kinematic one", i);
    }
    return SCREE_OK;
}

const scree_section scree_epoch_section = {.tag = SCREE_TAG('E', 'P', 'O', 'C'),
                                           .items_per_block = 1,
                                           .least_item_size = 4 * SCREE_SIZE_u32,
                                           .count = count_epoch,
                                           .write = write_epoch,
                                           .open = open_epoch,
                                           .read = read_epoch};

/* ---- Writing its blocks ---------------------------------------------------------------------- */

static size_t block_count(const scree_epoch *epoch)
{
    return epoch->age > 0 ? epoch->cuts.count : 0;
}

static void note_homes(void *context, scree_range rows)
{
    const scree_saving *save = context;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        save->rows_by_home[leashes_of(&save->world)[row].home] = row;
    }
}

static scree_status count_seats(scree_saving *save, size_t *count)
{
    *count = block_count(save->world.epoch);
    if (*count > 0) {
        uint32_t row_count = save->world.bodies->awake_count;
        SCREE_TAKE(&save->work, save->rows_by_home, row_count);
        scree_parallel_ranges(&save->team, row_count, SCREE_SMALL_ITEMS_PER_BLOCK, note_homes,
                              save);
    }
    return SCREE_OK;
}

/* Those whose owners are still kept. Returns their count. */
static uint32_t put_seats(scree_writer *out, const scree_saving *save,
                          const scree_epoch_block *block, scree_range seats, uint8_t place)
{
    uint32_t count = 0;
    for (uint32_t i = seats.first; i < seats.end; i++) {
        uint32_t owner = save->rows_by_home[block->seats[i].owner];
        if (leashes_of(&save->world)[owner].is_kept) {
            put_seat(out, (stored_seat){owner, block->seats[i].link,
                                        count++ > 0 && place == STARTS_RUN ? IN_RUN : place});
        }
    }
    return count;
}

static void write_seats(const scree_saving *save, scree_range items, scree_writer *out)
{
    const scree_epoch_block *block = &save->world.epoch->blocks.items[items.first];
    scree_range rows = cut_range(&save->world.epoch->cuts, items.first);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        scree_leash leash = leashes_of(&save->world)[row];
        uint8_t state = leash.is_kept ? KEPT : CALM;
        put_leash(out, (stored_leash){leash.slack, leash.level, leash.is_loose ? LOOSE : state});
    }
    scree_writer head = *out;
    out->size += SCREE_SIZE_u32;
    uint32_t count = 0;
    uint32_t first = 0;
    for (uint32_t run = 0; run < block->run_count; first = block->run_ends[run++]) {
        count +=
            put_seats(out, save, block, (scree_range){first, block->run_ends[run]}, STARTS_RUN);
    }
    count += put_seats(out, save, block, (scree_range){first, block->seat_count}, CROSSING);
    put_u32(&head, count);
}

/* ---- Reading them ---------------------------------------------------------------------------- */

typedef struct block_reading {
    const scree_bodies *bodies;
    scree_leash *leashes;
    scree_epoch_block *block;
    uint32_t side;
    scree_range rows;
    uint32_t *last_runs; /* by row, from the block's first: the last that it is in, from 1 */
} block_reading;

static scree_status open_seats(scree_loading *load, uint32_t count)
{
    SCREE_EXPECT(count == block_count(load->world.epoch), "there are seats for %u blocks of %zu",
                 count, block_count(load->world.epoch));
    return SCREE_OK;
}

/* Whether an epoch's step could have made it. */
static bool link_fits(const block_reading *job, uint32_t row, const scree_link *link)
{
    const scree_rows *rows = &job->bodies->rows;
    uint32_t other = bodies_row(job->bodies, link->other);
    uint32_t either = rows->tag[row].flags | rows->tag[other].flags;
    bool is_anchored = either & SCREE_IS_ANCHORED;
    return other >= job->rows.first && (other < job->bodies->awake_count || is_anchored) &&
           (!is_anchored || link->code & SCREE_LINK_OWNER_IS_B) &&
           (code_kind(link->code) != SCREE_CONTACT_SPHERES || !(either & SCREE_IS_NO_PLAIN_BALL)) &&
           !(link->code & SCREE_LINK_ROLLING) == !(either & SCREE_HAS_ROLLING);
}

static bool read_leashes(const block_reading *job, scree_reader *in)
{
    bool fits = true;
    for (uint32_t row = job->rows.first; row < job->rows.end; row++) {
        const scree_history *history = &job->bodies->rows.history[row];
        stored_leash stored = get_leash(in);
        job->leashes[row] = (scree_leash){stored.slack, row, stored.level, stored.state >= LOOSE,
                                          stored.state == KEPT};
        fits &= is_kinematic(job->bodies, row) == is_kinematic(job->bodies, job->rows.first);
        job->block->link_bytes[job->side] += stored.state == KEPT ? history_bytes(history) : 0;
        fits &= stored.state != KEPT || history->link_count <= SCREE_MOST_KEPT_LINKS;
        for (uint32_t i = 0; stored.state < LOOSE && i < history->link_count; i++) {
            fits &= link_fits(job, row, &history->links[i]);
        }
    }
    return fits;
}

static bool names_kept_contact(const block_reading *job, stored_seat seat)
{
    const scree_history *histories = job->bodies->rows.history;
    return seat.owner >= job->rows.first && seat.owner < job->rows.end &&
           job->leashes[seat.owner].is_kept && seat.link < histories[seat.owner].link_count &&
           code_kind(histories[seat.owner].links[seat.link].code) != SCREE_CONTACT_GAP;
}

/* Whether the body was not in the present run yet. */
static bool enter_run(const block_reading *job, uint32_t row)
{
    uint32_t *last = &job->last_runs[row - job->rows.first];
    bool is_new = *last != job->block->run_count;
    *last = job->block->run_count;
    return is_new;
}

/* Runs come before crossings, are of one sort, and have no dynamic body twice. `contact` follows
 * that of the last seat. */
static bool add_seat(const block_reading *job, const scree_constraint *contact, stored_seat stored)
{
    const uint32_t sort = SCREE_CONSTRAINT_ANCHORED | SCREE_CONSTRAINT_ROLLS;
    scree_epoch_block *block = job->block;
    scree_seat *seat = &block->seats[block->seat_count];
    *seat = seat_of(contact, stored.owner, stored.link, job->bodies);
    seat->flags &= (uint8_t)~SCREE_CONSTRAINT_UNEVEN;
    seat->level = job->leashes[stored.owner].level;
    bool is_anchored = seat->flags & SCREE_CONSTRAINT_ANCHORED;
    bool crosses = !is_anchored && seat->other >= job->rows.end;
    uint32_t in_runs = block->run_count > 0 ? block->run_ends[block->run_count - 1] : 0;
    bool follows_runs = block->seat_count++ == in_runs;
    if (crosses || stored.place >= CROSSING) {
        return crosses && stored.place == CROSSING;
    }
    bool is_alike = block->run_count > 0 && contact->kind == contact[-1].kind &&
                    seat->level == seat[-1].level && !((seat->flags ^ seat[-1].flags) & sort);
    if (!follows_runs || (stored.place == IN_RUN && !is_alike)) {
        return false;
    }
    block->run_count += stored.place == STARTS_RUN;
    block->run_ends[block->run_count - 1] = block->seat_count;
    return enter_run(job, seat->owner) && (is_anchored || enter_run(job, seat->other));
}

/* `fits` stays true unless one does not. */
static scree_status take_seats(block_reading *job, const stored_seat *stored, uint32_t count,
                               scree_arena *scratch, bool *fits)
{
    scree_pending_contacts pending = {.count = count};
    SCREE_TAKE(scratch, pending.items, count);
    for (uint32_t i = 0; i < count && *fits; i++) {
        *fits = names_kept_contact(job, stored[i]);
        if (*fits) {
            const scree_link *links = job->bodies->rows.history[stored[i].owner].links;
            pending.items[i] =
                link_as_pending(job->bodies, stored[i].owner, links + stored[i].link);
        }
    }
    if (!*fits) {
        return SCREE_OK;
    }
    scree_constraints contacts;
    SCREE_TRY(SCREE_WIDE(scree_list_constraints)(&contacts, job->bodies, &pending, 0, scratch));
    SCREE_TAKE(scratch, job->last_runs, job->rows.end - job->rows.first);
    memset(job->last_runs, 0, (job->rows.end - job->rows.first) * sizeof *job->last_runs);
    for (uint32_t i = 0; i < count && *fits; i++) {
        *fits = add_seat(job, &contacts.items[i], stored[i]);
    }
    return SCREE_OK;
}

static scree_status read_block(scree_loading *load, uint32_t index, scree_portion *portion)
{
    scree_epoch *epoch = load->world.epoch;
    block_reading job = {load->world.bodies, leashes_of(&load->world), &epoch->blocks.items[index],
                         epoch->side, .rows = cut_range(&epoch->cuts, index)};
    *job.block = (scree_epoch_block){0};
    bool fits = read_leashes(&job, &portion->in);
    uint32_t count = get_u32(&portion->in);
    SCREE_EXPECT(count <= reader_remaining(&portion->in) / SCREE_SIZE_seat,
                 "a block claims %u seats, which do not fit", count);
    stored_seat *stored;
    SCREE_TAKE(portion->scratch, stored, count);
    size_t run_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        stored[i] = get_seat(&portion->in);
        run_count += stored[i].place == STARTS_RUN;
    }
    if (fits) {
        scree_arena *seating = arenas_for_block(&epoch->seating, index, epoch->blocks.count);
        SCREE_TAKE(seating, job.block->seats, count);
        SCREE_TAKE(seating, job.block->run_ends, run_count);
        SCREE_TRY(take_seats(&job, stored, count, portion->scratch, &fits));
    }
    if (!fits) {
        atomic_store(&load->has_unfit_epoch, true);
    }
    return SCREE_OK;
}

static scree_status read_seats(scree_loading *load, scree_portion *portion)
{
    for (uint32_t index = portion->items.first; index < portion->items.end; index++) {
        SCREE_TRY(read_block(load, index, portion));
    }
    return SCREE_OK;
}

/* Two bodies in contact were on one level as the epoch began. */
static void check_levels(void *context, scree_range blocks)
{
    scree_loading *load = context;
    const scree_epoch_block *block = &load->world.epoch->blocks.items[blocks.first];
    for (uint32_t i = 0; i < block->seat_count; i++) {
        const scree_seat *seat = &block->seats[i];
        if (!(seat->flags & SCREE_CONSTRAINT_ANCHORED) &&
            leashes_of(&load->world)[seat->other].level != seat->level) {
            atomic_store(&load->has_unfit_epoch, true);
        }
    }
}

static scree_status close_seats(scree_loading *load)
{
    scree_parallel_ranges(&load->team, block_count(load->world.epoch), 1, check_levels, load);
    if (atomic_load(&load->has_unfit_epoch)) {
        epoch_end(load->world.epoch);
    }
    return SCREE_OK;
}

const scree_section scree_seats_section = {.tag = SCREE_TAG('S', 'E', 'A', 'T'),
                                           .items_per_block = 1,
                                           .least_item_size = SCREE_SIZE_leash + SCREE_SIZE_u32,
                                           .count = count_seats,
                                           .write = write_seats,
                                           .open = open_seats,
                                           .read = read_seats,
                                           .close = close_seats};
