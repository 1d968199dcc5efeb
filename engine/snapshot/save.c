/* Cuts the sections into blocks, measures them, and then writes each in its place, in parallel. */
#include "snapshot/fault.h"
#include "snapshot/sections.h"

typedef struct planned_block {
    const scree_section *section;
    scree_snapshot_block block;
} planned_block;

typedef struct writing {
    scree_saving save;
    const scree_medium *medium;
    SCREE_ARRAY(planned_block) plan;
    size_t size;
    scree_arenas buffers; /* for blocks on their way to a file */
    _Atomic uint64_t checksum, level_digest;
    scree_fault fault;
} writing;

static scree_status plan_section(writing *job, const scree_section *section)
{
    size_t count = 1;
    SCREE_TRY(section->count ? section->count(&job->save, &count) : SCREE_OK);
    size_t block_count = divide_up(count, section->items_per_block);
    SCREE_TRY(SCREE_EXTEND(&job->save.work, &job->plan, block_count));
    for (size_t i = 0; i < block_count; i++) {
        scree_range items = chunk_range(i, section->items_per_block, count);
        job->plan.items[job->plan.count++] =
            (planned_block){section, {section->tag, items.end - items.first, .first = items.first}};
    }
    return SCREE_OK;
}

static void write_items(const writing *job, const planned_block *planned, scree_writer *out)
{
    scree_range items = {planned->block.first, planned->block.first + planned->block.count};
    planned->section->write(&job->save, items, out);
}

static void measure_block(void *context, scree_range blocks)
{
    const writing *job = context;
    scree_writer counter = {0};
    write_items(job, &job->plan.items[blocks.first], &counter);
    job->plan.items[blocks.first].block.size = counter.size;
}

static scree_status make_plan(writing *job)
{
    bool is_state = job->save.world.is_state;
    SCREE_TRY(is_state ? plan_section(job, &scree_level_section) : SCREE_OK);
    size_t level_blocks = job->plan.count;
    for (const scree_section *const *section = sections_of(&job->save.world); *section; section++) {
        SCREE_TRY(plan_section(job, *section));
    }
    scree_parallel_ranges(&job->save.team, job->plan.count, 1, measure_block, job);
    job->size = is_state ? SCREE_LEVEL_OFFSET : SCREE_SIZE_header;
    for (size_t i = 0; i < job->plan.count; i++) {
        job->plan.items[i].block.offset = job->size;
        job->size += block_stored_size(&job->plan.items[i].block);
        job->save.level.size =
            i < level_blocks ? job->size - SCREE_LEVEL_OFFSET : job->save.level.size;
    }
    return SCREE_OK;
}

static scree_status write_block(writing *job, const planned_block *planned, int worker)
{
    const scree_medium *medium = job->medium;
    uint64_t offset = planned->block.offset;
    size_t size = block_stored_size(&planned->block);
    scree_writer out = {0};
    if (medium->path) {
        SCREE_TAKE(scree_arenas_scratch(&job->buffers, worker), out.bytes, size);
    } else {
        out.bytes = medium->bytes + offset;
    }
    put_block_head(&out, planned->block);
    write_items(job, planned, &out);
    while (out.size < size) {
        put_u8(&out, 0);
    }
    uint64_t share = checksum_share(out.bytes, size, offset);
    atomic_fetch_add(&job->checksum, share);
    atomic_fetch_add(&job->level_digest, planned->section == &scree_level_section ? share : 0);
    return medium->path ? scree_file_write(medium, offset, out.bytes, size) : SCREE_OK;
}

static scree_status run_block(void *context, size_t index, int worker)
{
    writing *job = context;
    return fault_note(&job->fault, write_block(job, &job->plan.items[index], worker));
}

/* A state is always in memory. */
static void write_level_head(writing *job)
{
    scree_level_head head = job->save.level;
    head.digest = atomic_load(&job->level_digest);
    scree_writer out = {job->medium->bytes + SCREE_SIZE_header, 0};
    put_level_head(&out, head);
    atomic_fetch_add(&job->checksum, checksum_share(out.bytes, out.size, SCREE_SIZE_header));
    scree_bodies *bodies = job->save.world.bodies;
    lock_acquire(&bodies->level_lock);
    bodies->level = (scree_level){head.digest, head.count, head.slot_end};
    lock_release(&bodies->level_lock);
}

static scree_status write_header(writing *job)
{
    uint64_t magic = job->save.world.is_state ? SCREE_STATE_MAGIC : SCREE_SNAPSHOT_MAGIC;
    uint8_t bytes[SCREE_SIZE_header];
    scree_writer out = {job->medium->path ? bytes : job->medium->bytes, 0};
    put_header(&out, (scree_snapshot_header){magic, SCREE_SNAPSHOT_VERSION, job->size,
                                             atomic_load(&job->checksum)});
    return job->medium->path ? scree_file_write(job->medium, 0, bytes, sizeof bytes) : SCREE_OK;
}

static scree_status write_all(writing *job)
{
    SCREE_TRY(make_plan(job));
    if (job->size > job->medium->size) {
        return SCREE_OK;
    }
    if (job->medium->path) {
        SCREE_TRY(scree_arenas_open_scratch(&job->buffers, job->save.world.memory,
                                            job->save.team.threads));
    }
    (void)scree_parallel_for(&job->save.team, job->plan.count, run_block, job);
    SCREE_TRY(fault_raise(&job->fault));
    if (job->save.world.is_state) {
        write_level_head(job);
    }
    return write_header(job);
}

scree_status scree_snapshot_save(const scree_contents *contents, const scree_medium *medium,
                                 size_t *size)
{
    /* A small world, as for rollback, never enters OpenMP. */
    size_t useful_threads = 1 + bodies_count(contents->bodies) / SCREE_LARGE_ITEMS_PER_BLOCK;
    writing job = {.save = {.world = *contents, .work.memory = contents->memory}, .medium = medium};
    job.save.team = team_of_at_most(contents->team, useful_threads);
    scree_status status = write_all(&job);
    scree_arenas_free(&job.buffers, contents->memory);
    scree_arena_free(&job.save.work);
    *size = job.size;
    return status;
}
