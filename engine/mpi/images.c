#include "mpi/images.h"

#include "snapshot/format.h"
#include "world/checks.h"

typedef struct table_entry {
    uint64_t identity; /* 0 if no step has seen its body. A free slot has that of its last. */
    int32_t owner;
    uint32_t marks;
} table_entry;

static table_entry *table_of(const scree_image *image)
{
    return (void *)(image->bytes + round_up(image->head.snapshot_size, SCREE_SNAPSHOT_WORD));
}

static uint64_t table_checksum(const scree_image *image)
{
    return checksum_share((const uint8_t *)table_of(image),
                          image->head.slot_count * sizeof(table_entry), 0);
}

uint64_t scree_image_size(scree_image_head head)
{
    return round_up(head.snapshot_size, SCREE_SNAPSHOT_WORD) +
           head.slot_count * sizeof(table_entry);
}

scree_status scree_image_allocate(scree_image *image)
{
    image->bytes = scree_allocate_zeroed(image->memory, scree_image_size(image->head));
    return scree_explain(image->memory, image->bytes ? SCREE_OK : SCREE_OUT_OF_MEMORY);
}

void scree_image_free(scree_image *image)
{
    scree_release(image->memory, image->bytes, scree_image_size(image->head));
    image->bytes = NULL;
}

/* ---- Taking ---------------------------------------------------------------------------------- */

typedef struct tabling {
    scree_domain *domain;
    table_entry *table;
    atomic_size_t ghost_count;
    atomic_bool is_unsound;
} tabling;

static void write_entries(void *context, scree_range slots)
{
    const tabling *job = context;
    const scree_domain *domain = job->domain;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (bodies_slot_lives(&domain->world->bodies, slot) && domain_has_named(domain, slot)) {
            job->table[slot] =
                (table_entry){domain->part.identities.items[slot],
                              domain->residents.items[slot].owner, domain->part.marks.items[slot]};
        } else if (!bodies_slot_lives(&domain->world->bodies, slot) &&
                   slot < domain->part.identities.count) {
            /* It orders the bodies of an END that is still owed. */
            job->table[slot] = (table_entry){.identity = domain->part.identities.items[slot]};
        }
    }
}

scree_status scree_image_take(scree_image *image, const scree_domain *domain)
{
    scree_world *world = domain->world;
    size_t size = 0;
    SCREE_TRY(scree_save_to_memory(world, NULL, 0, &size));
    image->head = (scree_image_head){size, world->bodies.slots.count, 0};
    SCREE_TRY(scree_image_allocate(image));
    SCREE_TRY(scree_save_to_memory(world, image->bytes, size, &size));
    tabling job = {(scree_domain *)domain, .table = table_of(image)};
    scree_team team = scree_domain_team(domain);
    scree_parallel_ranges(&team, image->head.slot_count, SCREE_ITEMS_PER_JOB, write_entries, &job);
    image->head.table_checksum = table_checksum(image);
    return SCREE_OK;
}

/* ---- Opening --------------------------------------------------------------------------------- */

static bool suits(const scree_bodies *bodies, uint32_t slot, table_entry entry)
{
    if (!bodies_slot_lives(bodies, slot) || entry.marks & ~(uint32_t)SCREE_LASTING_MARKS) {
        return false;
    }
    bool is_dynamic = !(bodies->rows.tag[bodies_row(bodies, slot)].flags & SCREE_IS_ANCHORED);
    return entry.marks & SCREE_IS_GHOST
               ? is_dynamic && entry.owner >= 0 && !(entry.marks & SCREE_IS_SCENERY)
               : !(entry.marks & SCREE_IS_CLAIMED);
}

static void read_entries(void *context, scree_range slots)
{
    tabling *job = context;
    scree_domain *domain = job->domain;
    const scree_bodies *bodies = &domain->world->bodies;
    size_t ghost_count = 0;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        table_entry entry = job->table[slot];
        if (entry.marks == 0 && !bodies_slot_lives(bodies, slot)) {
            domain->part.identities.items[slot] = entry.identity;
        } else if (entry.identity != 0 && !suits(bodies, slot, entry)) {
            job->is_unsound = true;
        } else if (entry.identity != 0) {
            domain->part.identities.items[slot] = entry.identity;
            domain->part.marks.items[slot] = (uint8_t)entry.marks;
            domain->residents.items[slot] = (scree_resident){bodies->slots.items[slot].generation,
                                                             entry.owner, .load = SCREE_NONE};
            ghost_count += entry.marks & SCREE_IS_GHOST;
        }
    }
    job->ghost_count += ghost_count;
}

static scree_status read_table(const scree_image *image, scree_domain *domain)
{
    tabling job = {domain, .table = table_of(image)};
    job.is_unsound = image->head.slot_count != domain->world->bodies.slots.count ||
                     image->head.table_checksum != table_checksum(image);
    SCREE_TRY(scree_explain(&domain->world->memory, scree_domain_open_work(domain)));
    scree_parallel_ranges(&domain->team, job.is_unsound ? 0 : image->head.slot_count,
                          SCREE_ITEMS_PER_JOB, read_entries, &job);
    domain->part.ghost_count = job.ghost_count;
    return job.is_unsound ? scree_fail(SCREE_BAD_DATA,
                                       "the checkpoint is damaged, in a rank's table of bodies")
                          : SCREE_OK;
}

scree_status scree_image_open(const scree_image *image, const scree_runtime *runtime,
                              const scree_post *post, scree_domain **out)
{
    scree_world *world = scree_world_load(image->bytes, image->head.snapshot_size, runtime);
    SCREE_TRY(world ? scree_domain_wrap(out, world, post) : scree_last_error().status);
    return read_table(image, *out);
}
