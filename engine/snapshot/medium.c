#include "snapshot/medium.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* One name for each target, so that what a killed process leaves is used up by the next save. */
#define PARTIAL_SUFFIX ".scree-partial"

/* The reason comes first, as a long path is cut short. */
static scree_status fail_because(const char *reason, const char *verb, const char *path)
{
    return scree_fail(SCREE_IO_ERROR, "%s: cannot %s \"%s\"", reason, verb, path);
}

static scree_status fail_with_errno(const char *verb, const char *path)
{
    return fail_because(strerror(errno), verb, path);
}

static scree_status check_regular(const struct stat *facts, const char *verb, const char *path)
{
    if (S_ISREG(facts->st_mode)) {
        return SCREE_OK;
    }
    return fail_because(S_ISDIR(facts->st_mode) ? strerror(EISDIR) : "Not a regular file", verb,
                        path);
}

scree_status scree_file_open(scree_medium *file, const char *path)
{
    /* Without O_NONBLOCK a named pipe would wait for a writer. */
    *file = (scree_medium){path, .descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (file->descriptor < 0) {
        return fail_with_errno("read", path);
    }
    struct stat facts = {0};
    scree_status status = fstat(file->descriptor, &facts) == 0 ? check_regular(&facts, "read", path)
                                                               : fail_with_errno("read", path);
    file->size = (size_t)facts.st_size;
    if (status != SCREE_OK) {
        scree_file_close(file);
    }
    return status;
}

void scree_file_close(const scree_medium *file)
{
    (void)close(file->descriptor);
}

scree_status scree_file_read(const scree_medium *file, uint64_t offset, uint8_t *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, to + done, size - done, (off_t)(offset + done));
        if (count == 0) {
            return fail_because("The file is shrinking", "read", file->path);
        }
        if (count < 0 && errno != EINTR) {
            return fail_with_errno("read", file->path);
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return SCREE_OK;
}

scree_status scree_file_write(const scree_medium *file, uint64_t offset, const uint8_t *from,
                              size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, from + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) {
            return fail_with_errno("write", file->path);
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return SCREE_OK;
}

/* ---- Replacing a file ------------------------------------------------------------------------ */

/* A symbolic link stays, and the file that it names is replaced. */
static scree_status choose_names(scree_replacement *replacement, const char *path)
{
    if (!realpath(path, replacement->target)) {
        if (errno != ENOENT || path[0] == '\0') {
            return fail_with_errno("write", path);
        }
        (void)snprintf(replacement->target, PATH_MAX, "%s", path);
    }
    size_t length = strlen(replacement->target);
    if (length + sizeof PARTIAL_SUFFIX > PATH_MAX) {
        return fail_because(strerror(ENAMETOOLONG), "write", path);
    }
    memcpy(replacement->partial, replacement->target, length);
    memcpy(replacement->partial + length, PARTIAL_SUFFIX, sizeof PARTIAL_SUFFIX);
    return SCREE_OK;
}

/* Whether the save that held the lock before has since renamed or removed the file. */
static bool was_taken_away(int descriptor, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) == 0 &&
           (stat(path, &named) != 0 || held.st_ino != named.st_ino);
}

/* Saves to one target take turns, where the file system has locks. Returns -1 as open() does. */
static int open_alone(const char *path)
{
    for (;;) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            return descriptor;
        }
        bool interrupted = flock(descriptor, LOCK_EX) != 0 && errno == EINTR;
        if (!interrupted && !was_taken_away(descriptor, path)) {
            return descriptor;
        }
        (void)close(descriptor);
    }
}

scree_status scree_replacement_begin(scree_replacement *replacement, const char *path)
{
    SCREE_TRY(choose_names(replacement, path));
    struct stat old;
    bool exists = stat(replacement->target, &old) == 0;
    SCREE_TRY(exists ? check_regular(&old, "write", path) : SCREE_OK);
    int descriptor = open_alone(replacement->partial);
    if (descriptor < 0) {
        return fail_with_errno("write", path);
    }
    replacement->file = (scree_medium){path, descriptor, NULL, SIZE_MAX};
    if (exists) {
        (void)fchmod(descriptor, (old.st_mode & 0777) | S_IWUSR);
    }
    return ftruncate(descriptor, 0) == 0
               ? SCREE_OK
               : scree_replacement_end(replacement, fail_with_errno("write", path));
}

/* Makes a rename outlast a power cut. If it cannot, the old file or the new one is still whole. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        (void)close(descriptor);
    }
}

scree_status scree_replacement_end(scree_replacement *replacement, scree_status written)
{
    const scree_medium *file = &replacement->file;
    if (written == SCREE_OK &&
        (fsync(file->descriptor) != 0 || rename(replacement->partial, replacement->target) != 0)) {
        written = fail_with_errno("write", file->path);
    }
    if (written == SCREE_OK) {
        sync_folder(dirname(replacement->target));
    } else {
        (void)unlink(replacement->partial);
    }
    /* A process that was forked meanwhile would otherwise hold the lock on. */
    (void)flock(file->descriptor, LOCK_UN);
    scree_file_close(file);
    return written;
}
