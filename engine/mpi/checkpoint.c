/* A checkpoint is a header, an entry for each rank that saved it, and their images. Each rank
 * writes and reads its own through MPI-IO. docs/ranks.md describes every byte. */
#include "mpi/images.h"
#include "mpi/survey.h"
#include "snapshot/format.h"
#include "snapshot/medium.h"
#include "world/checks.h"

#include <inttypes.h>

/* "\x89Ranks\r\n" as a little-endian number. */
#define MAGIC 0x0a0d736b6e615289ULL

enum { VERSION = 1, LARGEST_TRANSFER = 1 << 30 };

typedef struct header {
    uint64_t magic, version, part_count, next_identity, cut_time;
    uint64_t checksum; /* of those, and of the entries */
} header;

typedef struct entry {
    scree_image_head image;
    scree_region region;
} entry;

/* The start of the file. */
typedef struct contents {
    header head;
    entry entries[];
} contents;

typedef struct transfer {
    scree_post post;
    const char *path;
    scree_memory *memory;
    MPI_File file;
    contents *contents;
    size_t contents_size;
} transfer;

static uint64_t checksum_of(const transfer *job)
{
    const uint8_t *bytes = (const uint8_t *)job->contents;
    return checksum_share(bytes, offsetof(header, checksum), 0) +
           checksum_share(bytes + sizeof(header), job->contents_size - sizeof(header),
                          sizeof(header));
}

static uint64_t offset_of_image(const transfer *job, uint64_t part)
{
    uint64_t offset = job->contents_size;
    for (uint64_t i = 0; i < part; i++) {
        offset += scree_image_size(job->contents->entries[i].image);
    }
    return offset;
}

static scree_status allocate_contents(transfer *job, uint64_t part_count)
{
    job->contents_size = sizeof(contents) + part_count * sizeof(entry);
    job->contents = scree_allocate_zeroed(job->memory, job->contents_size);
    return scree_explain(job->memory, job->contents ? SCREE_OK : SCREE_OUT_OF_MEMORY);
}

static scree_status status_of(const transfer *job, int error, const char *verb)
{
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    if (error == MPI_SUCCESS) {
        return SCREE_OK;
    }
    MPI_Error_string(error, reason, &length);
    return scree_fail(SCREE_IO_ERROR, "%s: cannot %s \"%s\"", reason, verb, job->path);
}

/* Some implementations report a full disk by a short count alone. */
static scree_status move_bytes(const transfer *job, bool writes, uint64_t offset, void *bytes,
                               uint64_t size)
{
    const char *verb = writes ? "write" : "read";
    for (uint64_t done = 0; done < size; done += LARGEST_TRANSFER) {
        int wanted = (int)size_min(size - done, LARGEST_TRANSFER);
        int moved;
        MPI_Status result;
        MPI_Offset at = (MPI_Offset)offset + (MPI_Offset)done;
        char *piece = (char *)bytes + done;
        SCREE_TRY(status_of(job,
                            writes
                                ? MPI_File_write_at(job->file, at, piece, wanted, MPI_BYTE, &result)
                                : MPI_File_read_at(job->file, at, piece, wanted, MPI_BYTE, &result),
                            verb));
        MPI_Get_count(&result, MPI_BYTE, &moved);
        if (moved != wanted) {
            return scree_fail(SCREE_IO_ERROR, "Only %d of %d bytes were moved: cannot %s \"%s\"",
                              moved, wanted, verb, job->path);
        }
    }
    return SCREE_OK;
}

/* Collective. Opening a file is too, and may hang unless it works for all, so each rank first tries
 * by itself. */
static scree_status open_file(transfer *job, const char *name, int mode)
{
    scree_medium file;
    scree_status status = scree_file_open(&file, name);
    if (status == SCREE_OK) {
        scree_file_close(&file);
    }
    SCREE_TRY(scree_vote(&job->post, status, NULL));
    int error = MPI_File_open(job->post.ranks, name, mode, MPI_INFO_NULL, &job->file);
    return scree_vote(&job->post, status_of(job, error, "open"), NULL);
}

static scree_status check_path(const char *path, scree_ballot *ballot)
{
    SCREE_TRY(scree_check_pointer("path", path));
    uint64_t digest = 0;
    for (const char *letter = path; *letter; letter++) {
        digest = scramble(digest ^ (uint8_t)*letter) + 1;
    }
    ballot_claim(ballot, 0, digest);
    return SCREE_OK;
}

/* Collective. */
static scree_status agree_on_path(transfer *job, scree_status status)
{
    scree_ballot ballot = {0};
    SCREE_TRY(scree_vote(&job->post, status == SCREE_OK ? check_path(job->path, &ballot) : status,
                         &ballot));
    return ballot_is_unanimous(&ballot, 0)
               ? SCREE_OK
               : scree_fail(SCREE_INVALID_ARGUMENT,
                            "path differs between the ranks; a checkpoint is one file");
}

/* ---- Saving ---------------------------------------------------------------------------------- */

static scree_status write_draft(transfer *job, const char *draft, const scree_image *image)
{
    SCREE_TRY(open_file(job, draft, MPI_MODE_WRONLY));
    scree_status status = move_bytes(job, true, offset_of_image(job, (uint64_t)job->post.rank),
                                     image->bytes, scree_image_size(image->head));
    if (status == SCREE_OK && job->post.rank == 0) {
        status = move_bytes(job, true, 0, job->contents, job->contents_size);
    }
    int flushed = MPI_File_sync(job->file);
    int closed = MPI_File_close(&job->file);
    SCREE_TRY(scree_vote(&job->post, status, NULL));
    return scree_vote(&job->post, status_of(job, flushed ? flushed : closed, "write"), NULL);
}

/* The first rank makes the draft and renames it, as one machine does. */
static scree_status save(transfer *job, const scree_domain *domain, scree_image *image)
{
    scree_post *post = &job->post;
    scree_status status = allocate_contents(job, (uint64_t)post->size);
    SCREE_TRY(agree_on_path(job, status == SCREE_OK ? scree_image_take(image, domain) : status));
    entry own = {image->head, domain->regions[post->rank]};
    MPI_Allgather(&own, sizeof own, MPI_BYTE, job->contents->entries, sizeof own, MPI_BYTE,
                  post->ranks);
    job->contents->head =
        (header){MAGIC, VERSION, (uint64_t)post->size, domain->next_identity, domain->cut_time, 0};
    job->contents->head.checksum = checksum_of(job);

    scree_replacement replacement = {0};
    SCREE_TRY(scree_vote(
        post, post->rank == 0 ? scree_replacement_begin(&replacement, job->path) : SCREE_OK, NULL));
    MPI_Bcast(replacement.partial, sizeof replacement.partial, MPI_CHAR, 0, post->ranks);
    status = write_draft(job, replacement.partial, image);
    return scree_vote(post, post->rank == 0 ? scree_replacement_end(&replacement, status) : status,
                      NULL);
}

scree_status scree_domain_save_file(const scree_domain *domain, const char *path)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_pointer("domain", domain));
    transfer job = {scree_post_begin(&domain->post), path, .memory = &domain->world->memory};
    scree_image image = {.memory = job.memory};
    scree_status status = save(&job, domain, &image);
    scree_image_free(&image);
    scree_release(job.memory, job.contents, job.contents_size);
    return status;
}

/* ---- Loading --------------------------------------------------------------------------------- */

static scree_status damaged(const char *where)
{
    return scree_fail(SCREE_BAD_DATA, "the checkpoint is truncated or damaged, %s", where);
}

/* Anything but a checkpoint is left without contents, for the loader of snapshots to judge. */
static scree_status read_contents(transfer *job)
{
    MPI_Offset end;
    header head = {0};
    SCREE_TRY(status_of(job, MPI_File_get_size(job->file, &end), "read"));
    uint64_t size = (uint64_t)end;
    SCREE_TRY(move_bytes(job, false, 0, &head, size_min(size, sizeof head)));
    if (head.magic != MAGIC) {
        return SCREE_OK;
    }
    if (head.version > VERSION) {
        return scree_fail(SCREE_BAD_DATA,
                          "the checkpoint has the format %" PRIu64 "; this release reads up to %d",
                          head.version, VERSION);
    }
    if (size < sizeof head || head.part_count == 0 ||
        head.part_count > (size - sizeof head) / sizeof(entry)) {
        return damaged("in its header");
    }
    SCREE_TRY(allocate_contents(job, head.part_count));
    SCREE_TRY(move_bytes(job, false, 0, job->contents, job->contents_size));
    bool is_sound = checksum_of(job) == head.checksum;
    for (uint64_t i = 0; i < head.part_count; i++) {
        scree_image_head image = job->contents->entries[i].image;
        is_sound &= image.snapshot_size < size && image.slot_count < size;
    }
    return is_sound && offset_of_image(job, head.part_count) == size
               ? SCREE_OK
               : damaged("in its size or its list of ranks");
}

static uint64_t part_count_of(const transfer *job)
{
    return job->contents ? job->contents->head.part_count : 1;
}

static scree_status open_part(transfer *job, uint64_t part, scree_domain **out)
{
    const scree_runtime *runtime = &job->memory->runtime;
    if (!job->contents) {
        scree_world *world = scree_world_load_file(job->path, runtime);
        return world ? scree_domain_wrap(out, world, &job->post) : scree_last_error().status;
    }
    scree_image image = {job->contents->entries[part].image, .memory = job->memory};
    SCREE_TRY(scree_image_allocate(&image));
    scree_status status = move_bytes(job, false, offset_of_image(job, part), image.bytes,
                                     scree_image_size(image.head));
    status = status == SCREE_OK ? scree_image_open(&image, runtime, &job->post, out) : status;
    scree_image_free(&image);
    return status;
}

/* Bodies that no step had seen need identities now, if they are to be merged. */
static void name_part(const transfer *job, scree_domain *domain, uint64_t part)
{
    scree_name_bodies(domain, job->contents->head.next_identity + (part << 32));
}

/* This rank's own, and those that no rank has. */
static scree_status open_parts(transfer *job, scree_domain **out)
{
    uint64_t rank = (uint64_t)job->post.rank;
    uint64_t size = (uint64_t)job->post.size;
    SCREE_TRY(open_part(job, rank, out));
    for (uint64_t part = rank + size; part < part_count_of(job); part += size) {
        scree_domain *other = NULL;
        scree_status status = open_part(job, part, &other);
        if (status == SCREE_OK) {
            name_part(job, *out, rank);
            name_part(job, other, part);
            status = scree_merge_part(*out, other, (int)part);
        }
        scree_domain_free(other);
        SCREE_TRY(status);
    }
    return SCREE_OK;
}

static scree_status take_scenery(transfer *job, scree_image *image)
{
    scree_domain *first = NULL;
    scree_status status = open_part(job, 0, &first);
    if (status == SCREE_OK && first) {
        status = scree_explain(&first->world->memory, scree_strip_part(first));
    }
    status = status == SCREE_OK ? scree_image_take(image, first) : status;
    scree_domain_free(first);
    return status;
}

/* Collective, for the ranks that have no part to open. */
static scree_status share_scenery(transfer *job, scree_image *image)
{
    scree_post *post = &job->post;
    SCREE_TRY(scree_vote(post, post->rank == 0 ? take_scenery(job, image) : SCREE_OK, NULL));
    MPI_Bcast(&image->head, sizeof image->head, MPI_BYTE, 0, post->ranks);
    SCREE_TRY(scree_vote(post, post->rank == 0 ? SCREE_OK : scree_image_allocate(image), NULL));
    uint64_t size = scree_image_size(image->head);
    for (uint64_t done = 0; done < size; done += LARGEST_TRANSFER) {
        MPI_Bcast(image->bytes + done, (int)size_min(size - done, LARGEST_TRANSFER), MPI_BYTE, 0,
                  post->ranks);
    }
    return SCREE_OK;
}

/* The regions are of use only to as many ranks as saved them. */
static void resume(scree_domain *domain, const contents *saved)
{
    domain->next_identity = saved->head.next_identity;
    if (saved->head.part_count != (uint64_t)domain->post.size) {
        domain->next_identity += saved->head.part_count << 32;
        return;
    }
    domain->cut_time = saved->head.cut_time;
    for (int rank = 0; rank < domain->post.size; rank++) {
        domain->regions[rank] = saved->entries[rank].region;
    }
}

static scree_status load(transfer *job, scree_image *scenery, scree_domain **out)
{
    scree_post *post = &job->post;
    SCREE_TRY(scree_vote(post, read_contents(job), NULL));
    uint64_t part_count = part_count_of(job);
    SCREE_TRY(part_count < (uint64_t)post->size ? share_scenery(job, scenery) : SCREE_OK);
    SCREE_TRY(scree_vote(post,
                         (uint64_t)post->rank < part_count
                             ? open_parts(job, out)
                             : scree_image_open(scenery, &job->memory->runtime, post, out),
                         NULL));
    if (job->contents && *out) {
        resume(*out, job->contents);
    }
    return scree_renew_claims(*out);
}

scree_domain *scree_domain_load_file(const char *path, const scree_runtime *runtime, MPI_Comm ranks)
{
    SCREE_ENTER();
    scree_memory memory = {.runtime = runtime ? *runtime : (scree_runtime){0}};
    transfer job = {.path = path, .memory = &memory};
    if (scree_post_open(&job.post, ranks) != SCREE_OK) {
        return NULL;
    }
    scree_domain *domain = NULL;
    scree_status status = agree_on_path(&job, scree_check_runtime(runtime));
    status = status == SCREE_OK ? open_file(&job, path, MPI_MODE_RDONLY) : status;
    if (status == SCREE_OK) {
        scree_image scenery = {.memory = &memory};
        status = load(&job, &scenery, &domain);
        scree_image_free(&scenery);
        MPI_File_close(&job.file);
    }
    scree_release(&memory, job.contents, job.contents_size);
    if (status == SCREE_OK) {
        return domain;
    }
    scree_domain_free(domain);
    scree_post_close(&job.post);
    return NULL;
}
