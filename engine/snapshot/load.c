/* Checks a snapshot's header and checksum, with no allocation, and then reads its sections. */
#include "snapshot/fault.h"
#include "snapshot/sections.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    BYTES_PER_THREAD = 1 << 16, /* so that a small world never enters OpenMP */
    SUMMED_PER_JOB = 1 << 20,   /* bytes */
    SUMMED_PER_READ = 1 << 15,  /* bytes, on the stack */
    SMALL_LEVEL = 1 << 16,      /* bytes; it is summed even if it is not read */
    MOST_ITEMS = INT32_MAX      /* in a section */
};

typedef struct reading {
    scree_loading *load;
    const scree_medium *medium;
    size_t first_summed; /* an offset */
    _Atomic uint64_t checksum;
    scree_fault fault;

    uint64_t next; /* the offset of the first block that no section has taken */
    const scree_section *section;
    SCREE_ARRAY(scree_snapshot_block) blocks; /* of that section */
} reading;

/* Points a reader at a part of the snapshot. A file's bytes are copied to `buffer`. */
static scree_status view(const scree_medium *medium, uint64_t offset, size_t size, uint8_t *buffer,
                         scree_reader *in)
{
    *in = (scree_reader){medium->path ? buffer : medium->bytes + offset, size, 0};
    return medium->path ? scree_file_read(medium, offset, buffer, size) : SCREE_OK;
}

/* ---- The frame ------------------------------------------------------------------------------- */

static scree_status check_header(const scree_medium *medium, bool is_state, uint64_t *version,
                                 uint64_t *checksum)
{
    size_t size = medium->size;
    SCREE_EXPECT(size >= SCREE_SIZE_header,
                 "the snapshot is truncated: it has %zu bytes, and its header alone needs %d", size,
                 SCREE_SIZE_header);
    uint8_t buffer[SCREE_SIZE_header];
    scree_reader in;
    SCREE_TRY(view(medium, 0, sizeof buffer, buffer, &in));
    scree_snapshot_header header = get_header(&in);
    SCREE_EXPECT(header.magic != (is_state ? SCREE_SNAPSHOT_MAGIC : SCREE_STATE_MAGIC),
                 "the data is a %s",
                 is_state ? "whole snapshot, not a state; scree_world_load() reads it"
                          : "state, not a whole snapshot; scree_world_restore_state() reads it");
    SCREE_EXPECT(header.magic == SCREE_SNAPSHOT_MAGIC || header.magic == SCREE_STATE_MAGIC,
                 "the data is not a snapshot, or is damaged: it lacks the magic number");
    SCREE_EXPECT(header.version <= SCREE_SNAPSHOT_VERSION,
                 "the snapshot is of a newer format, version %" PRIu64
                 "; this release reads up to version %d",
                 header.version, SCREE_SNAPSHOT_VERSION);
    SCREE_EXPECT(header.version > 0, "the snapshot is damaged: its version is 0");
    SCREE_EXPECT(size >= header.size,
                 "the snapshot is truncated: it has %zu of its %" PRIu64 " bytes", size,
                 header.size);
    SCREE_EXPECT(size == header.size,
                 "the snapshot is damaged: it has %zu bytes, and its header says %" PRIu64, size,
                 header.size);
    *version = header.version;
    *checksum = header.checksum;
    return SCREE_OK;
}

static scree_status sum_part(void *context, size_t index, int worker)
{
    (void)worker;
    reading *job = context;
    size_t first = job->first_summed + index * SUMMED_PER_JOB;
    size_t end = size_min(first + SUMMED_PER_JOB, job->medium->size);
    uint8_t buffer[SUMMED_PER_READ];
    uint64_t sum = 0;
    for (size_t offset = first; offset < end; offset += sizeof buffer) {
        scree_reader in;
        size_t size = size_min(sizeof buffer, end - offset);
        SCREE_TRY(fault_note(&job->fault, view(job->medium, offset, size, buffer, &in)));
        sum += checksum_share(in.bytes, size, offset);
    }
    atomic_fetch_add(&job->checksum, sum);
    return SCREE_OK;
}

/* A large level that the world has already is never looked at: its digest stands for it. */
static scree_status check_level_head(reading *job)
{
    scree_loading *load = job->load;
    size_t size = job->medium->size;
    scree_reader in = {job->medium->bytes, size, SCREE_SIZE_header};
    scree_level_head head = get_level_head(&in);
    SCREE_EXPECT(size >= SCREE_LEVEL_OFFSET && head.size <= size - SCREE_LEVEL_OFFSET &&
                     head.size % SCREE_SNAPSHOT_WORD == 0 &&
                     head.slot_end <= size / SCREE_SNAPSHOT_WORD,
                 "the snapshot is damaged: its level does not fit in it");
    scree_level known = load->world.bodies->level;
    load->level = head;
    load->world.level_count = head.count;
    load->keeps_level =
        head.count == known.count &&
        (head.count == 0 || (head.digest == known.digest && head.slot_end == known.slot_end));
    if (load->keeps_level && head.size > SMALL_LEVEL) {
        job->first_summed = SCREE_LEVEL_OFFSET + head.size;
        job->checksum = head.digest + checksum_share(job->medium->bytes + SCREE_SIZE_header,
                                                     SCREE_SIZE_level_head, SCREE_SIZE_header);
    }
    return SCREE_OK;
}

static scree_status check_frame(reading *job)
{
    scree_loading *load = job->load;
    uint64_t stored = 0;
    SCREE_TRY(check_header(job->medium, load->world.is_state, &load->version, &stored));
    SCREE_TRY(load->world.is_state ? check_level_head(job) : SCREE_OK);
    size_t size = job->medium->size - job->first_summed;
    load->team = team_of_at_most(load->world.team, 1 + size / BYTES_PER_THREAD);
    size_t part_count = divide_up(size, SUMMED_PER_JOB);
    (void)scree_parallel_for(&job->load->team, part_count, sum_part, job);
    SCREE_TRY(fault_raise(&job->fault));
    uint64_t found = atomic_load(&job->checksum);
    SCREE_EXPECT(found == stored,
                 "the snapshot is damaged: its checksum is %016" PRIx64
                 ", and its header says %016" PRIx64,
                 found, stored);
    return SCREE_OK;
}

scree_status scree_load_frame(scree_loading *load, const scree_medium *medium)
{
    return check_frame(&(reading){load, medium, .first_summed = SCREE_SIZE_header});
}

/* ---- Finding blocks -------------------------------------------------------------------------- */

typedef struct tag_name {
    char text[5];
} tag_name;

static tag_name name_of(uint32_t tag)
{
    tag_name name = {""};
    for (int i = 0; i < 4; i++) {
        uint8_t letter = (uint8_t)(tag >> 8 * i);
        name.text[i] = (char)(isgraph(letter) ? letter : '?');
    }
    return name;
}

/* A later release may add sections that a world can do without. */
static bool is_optional(uint32_t tag)
{
    return (uint8_t)tag >= 'a' && (uint8_t)tag <= 'z';
}

/* The next block that is not optional. At the end of the snapshot, its offset is that end. */
static scree_status peek_block(reading *job, scree_snapshot_block *block)
{
    for (; job->next < job->medium->size; job->next += block_stored_size(block)) {
        size_t room = job->medium->size - (size_t)job->next;
        uint8_t buffer[SCREE_SIZE_block_head];
        scree_reader in;
        SCREE_TRY(view(job->medium, job->next, size_min(sizeof buffer, room), buffer, &in));
        *block = get_block_head(&in);
        block->offset = job->next;
        SCREE_EXPECT(block->size <= room && block_stored_size(block) <= room,
                     "the snapshot is damaged: the block at byte %" PRIu64 " runs past the end",
                     job->next);
        if (!is_optional(block->tag)) {
            return SCREE_OK;
        }
    }
    *block = (scree_snapshot_block){.offset = job->next};
    return SCREE_OK;
}

static scree_status list_blocks(reading *job, uint32_t *item_count)
{
    const scree_section *section = job->section;
    job->blocks.count = 0;
    for (;;) {
        scree_snapshot_block block;
        SCREE_TRY(peek_block(job, &block));
        if (block.tag != section->tag) {
            return SCREE_OK;
        }
        SCREE_EXPECT(block.count > 0 && block.count <= block.size / section->least_item_size &&
                         block.count <= MOST_ITEMS - *item_count,
                     "the snapshot is damaged: section %s claims %u items in %zu bytes",
                     name_of(block.tag).text, block.count, block.size);
        SCREE_TRY(SCREE_EXTEND(loading_arena(job->load), &job->blocks, 1));
        block.first = *item_count;
        job->blocks.items[job->blocks.count++] = block;
        job->next += block_stored_size(&block);
        *item_count += block.count;
    }
}

/* ---- Reading them ---------------------------------------------------------------------------- */

static scree_status read_block(reading *job, const scree_snapshot_block *block, int worker)
{
    scree_portion portion = {.items = {block->first, block->first + block->count},
                             .scratch = scree_arenas_scratch(&job->load->scratch, worker)};
    uint8_t *buffer = NULL;
    if (job->medium->path) {
        SCREE_TAKE(portion.scratch, buffer, block->size);
    }
    SCREE_TRY(
        view(job->medium, block->offset + SCREE_SIZE_block_head, block->size, buffer, &portion.in));
    SCREE_TRY(job->section->read(job->load, &portion));
    SCREE_EXPECT(portion.in.position == portion.in.size,
                 "a block has %zu bytes, and its items take %zu", portion.in.size,
                 portion.in.position);
    return SCREE_OK;
}

static scree_status run_block(void *context, size_t index, int worker)
{
    reading *job = context;
    return fault_note(&job->fault, read_block(job, &job->blocks.items[index], worker));
}

static scree_status read_items(reading *job, uint32_t count)
{
    const scree_section *section = job->section;
    scree_team alone = {.threads = 1};
    SCREE_EXPECT(section->count || count == 1, "there are %u items; there must be one", count);
    SCREE_TRY(section->open ? section->open(job->load, count) : SCREE_OK);
    SCREE_TRY(scree_parallel_for(section->is_serial ? &alone : &job->load->team, job->blocks.count,
                                 run_block, job));
    return section->close ? section->close(job->load) : SCREE_OK;
}

static scree_status read_section(reading *job, const scree_section *section)
{
    uint32_t count = 0;
    job->section = section;
    SCREE_TRY(list_blocks(job, &count));
    (void)fault_note(&job->fault, read_items(job, count));
    scree_status status = job->fault.status;
    SCREE_EXPECT(status == SCREE_OK || status == SCREE_OUT_OF_MEMORY || status == SCREE_IO_ERROR ||
                     atomic_load(&job->load->has_other_shapes),
                 "the snapshot is damaged: in section %s, %s", name_of(section->tag).text,
                 job->fault.cause);
    return fault_raise(&job->fault);
}

/* Once nothing can fail. */
static void count_users(const scree_loading *load)
{
    const scree_bodies *bodies = load->world.bodies;
    scree_contents loaded = load->world;
    loaded.level_count = load->keeps_level ? loaded.level_count : 0;
    for (uint32_t i = 0; i < numbered_count(&loaded); i++) {
        scree_shape_store_retain(loaded.shapes, bodies_shape(bodies, numbered_row(&loaded, i)), 1);
    }
}

scree_status scree_load_sections(scree_loading *load, const scree_medium *medium)
{
    reading job = {load, medium,
                   .next = load->world.is_state ? SCREE_LEVEL_OFFSET : SCREE_SIZE_header};
    SCREE_TRY(scree_arenas_open_scratch(&load->work, load->world.memory, 1));
    SCREE_TRY(scree_arenas_open_scratch(&load->scratch, load->world.memory, load->team.threads));
    if (load->keeps_level) {
        job.next += load->level.size;
    } else if (load->world.is_state) {
        SCREE_TRY(read_section(&job, &scree_level_section));
    }
    for (const scree_section *const *section = sections_of(&load->world); *section; section++) {
        SCREE_TRY(read_section(&job, *section));
    }
    scree_snapshot_block block;
    SCREE_TRY(peek_block(&job, &block));
    SCREE_EXPECT(
        block.offset == medium->size,
        "the snapshot is of a newer format, or damaged: section %s is unknown or misplaced",
        name_of(block.tag).text);
    count_users(load);
    return SCREE_OK;
}

void scree_load_end(scree_loading *load)
{
    for (uint32_t i = 0; i < load->hull_count; i++) {
        scree_form_release(&load->hulls[i], load->world.memory);
    }
    scree_arenas_free(&load->scratch, load->world.memory);
    scree_arenas_free(&load->work, load->world.memory);
}

scree_status scree_snapshot_load(const scree_contents *contents, const scree_medium *medium)
{
    scree_loading load = {.world = *contents};
    SCREE_TRY(scree_load_frame(&load, medium));
    scree_status status = scree_load_sections(&load, medium);
    scree_load_end(&load);
    return status;
}
