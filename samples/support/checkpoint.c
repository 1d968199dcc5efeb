/* The file is a header, the state and then the snapshot, which has a checksum of its own. */
#include "support/checkpoint.h"

#include "support/basics.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "Scree checkpoint"

enum { MOST_LINKS = 40 }; /* in a chain, as Linux allows */

typedef struct header {
    char magic[24];
    uint64_t state_size, state_checksum;
} header;

/* FNV-1a. */
static uint64_t checksum(const void *data, size_t size)
{
    uint64_t sum = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) {
        sum = (sum ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    }
    return sum;
}

/* The name at the end of a chain of symbolic links, which no file need have yet. */
static char *follow_links(const char *path)
{
    char *target = format_text("%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        char next[PATH_MAX] = {0};
        if (readlink(target, next, sizeof next - 1) < 0) {
            return target;
        }
        char *link = target;
        target =
            next[0] == '/' ? format_text("%s", next) : format_text("%s/%s", dirname(link), next);
        free(link);
    }
    fail("cannot write %s: %s", path, strerror(ELOOP));
}

void checkpoint_save(const char *path, const scree_world *world, const void *state, size_t size)
{
    size_t snapshot_size = scree_world_save(world, NULL, 0);
    check_last_call();
    void *snapshot = allocate(snapshot_size, 1);
    scree_world_save(world, snapshot, snapshot_size);
    check_last_call();

    const header head = {MAGIC, size, checksum(state, size)};
    char *target = follow_links(path);
    struct stat old;
    bool exists = stat(target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        fail("cannot write %s: it is not a regular file", path);
    }
    char *draft = format_text("%s.part", target);
    unlink(draft); /* a killed run's may be read-only */
    FILE *file = fopen(draft, "wbx");
    if (!file) {
        fail("cannot create %s: %s", draft, strerror(errno));
    }
    if (exists) {
        /* Only root gives a file away, and others choose among their groups. */
        (void)(fchown(fileno(file), old.st_uid, old.st_gid) == 0 ||
               fchown(fileno(file), (uid_t)-1, old.st_gid) == 0);
        fchmod(fileno(file), old.st_mode & 0777);
    }
    if (fwrite(&head, sizeof head, 1, file) != 1 || fwrite(state, size, 1, file) != 1 ||
        fwrite(snapshot, snapshot_size, 1, file) != 1 || fflush(file) != 0 ||
        fsync(fileno(file)) != 0 || fclose(file) != 0 || rename(draft, target) != 0) {
        int cause = errno;
        unlink(draft);
        fail("cannot write %s: %s", path, strerror(cause));
    }
    free(draft);
    free(target);
    free(snapshot);
}

scree_world *checkpoint_load(const char *path, int threads, void *state, size_t size)
{
    size_t file_size = 0;
    char *bytes = read_file(path, &file_size);
    header head = {0};
    memcpy(&head, bytes, file_size < sizeof head ? file_size : sizeof head);
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || head.state_size != size) {
        fail("%s is not a checkpoint of this program", path);
    }
    size_t start = sizeof head + size;
    if (file_size < start || checksum(bytes + sizeof head, size) != head.state_checksum) {
        fail("%s is truncated or damaged", path);
    }
    memcpy(state, bytes + sizeof head, size);
    scree_world *world =
        scree_world_load(bytes + start, file_size - start, &(scree_runtime){.threads = threads});
    if (!world) {
        fail("cannot resume from %s: %s", path, scree_last_error().message);
    }
    free(bytes);
    return world;
}
