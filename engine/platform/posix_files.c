/* files.h on Linux, macOS and Emscripten. */
#include "platform/files.h"

#if !defined(_WIN32)

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* in a chain, as Linux allows */
/* A folder that forbids a new file looks like a draft that was published just now, but every time.
 */
enum { MOST_REFUSALS = 1000 };

void scree_system_reason(scree_file_error error, char *text, size_t capacity)
{
    (void)snprintf(text, capacity, "%s", strerror(error));
}

static scree_file_error check_regular(const struct stat *facts)
{
    if (S_ISREG(facts->st_mode)) {
        return 0;
    }
    return S_ISDIR(facts->st_mode) ? EISDIR : SCREE_FILE_NOT_REGULAR;
}

scree_file_error scree_system_open(const char *path, scree_descriptor *file, uint64_t *size)
{
    /* Without O_NONBLOCK a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    struct stat facts = {0};
    scree_file_error error = fstat(descriptor, &facts) == 0 ? check_regular(&facts) : errno;
    if (error) {
        (void)close(descriptor);
    }
    *file = descriptor;
    *size = (uint64_t)facts.st_size;
    return error;
}

void scree_system_close(scree_descriptor file)
{
    (void)close((int)file);
}

scree_file_error scree_system_read(scree_descriptor file, uint64_t offset, uint8_t *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread((int)file, to + done, size - done, (off_t)(offset + done));
        if (count == 0) {
            return SCREE_FILE_ENDED;
        }
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

scree_file_error scree_system_write(scree_descriptor file, uint64_t offset, const uint8_t *from,
                                    size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite((int)file, from + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

/* ---- Replacing a file ------------------------------------------------------------------------ */

/* Up to and with the last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

scree_file_error scree_system_follow_links(const char *path, char target[SCREE_PATH_CAPACITY])
{
    if (path[0] == '\0') {
        return ENOENT;
    }
    if (snprintf(target, SCREE_PATH_CAPACITY, "%s", path) >= SCREE_PATH_CAPACITY) {
        return SCREE_FILE_NAME_TOO_LONG;
    }
    for (int links = 0; links <= MOST_LINKS; links++) {
        char next[SCREE_PATH_CAPACITY];
        ssize_t length = readlink(target, next, sizeof next);
        if (length <= 0) {
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        }
        size_t kept = next[0] == '/' ? 0 : folder_length(target);
        if (kept + (size_t)length >= SCREE_PATH_CAPACITY) {
            return SCREE_FILE_NAME_TOO_LONG;
        }
        memcpy(target + kept, next, (size_t)length);
        target[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

/* Waits for the lock, where the file system has locks. False if that was interrupted, or if the
 * lock's last holder has renamed or removed the file. */
static bool take_turn(int descriptor, const char *path)
{
    if (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
        return false;
    }
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) != 0 ||
           (stat(path, &named) == 0 && held.st_ino == named.st_ino);
}

/* A read-only target's draft is read-only too. Waits until it is published, or else removes it as
 * a killed process's. */
static bool clear_read_only_draft(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == ENOENT;
    }
    bool cleared = !take_turn(descriptor, path) || unlink(path) == 0;
    (void)close(descriptor);
    return cleared;
}

static scree_file_error open_alone(const char *path, int *descriptor)
{
    for (int refusals = 0;;) {
        *descriptor = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (*descriptor < 0) {
            scree_file_error error = errno;
            if (error != EACCES || ++refusals > MOST_REFUSALS || !clear_read_only_draft(path)) {
                return error;
            }
        } else if (take_turn(*descriptor, path)) {
            return 0;
        } else {
            (void)close(*descriptor);
        }
    }
}

scree_file_error scree_system_open_draft(const char *draft, const char *target,
                                         scree_descriptor *file)
{
    struct stat old;
    bool exists = stat(target, &old) == 0;
    int descriptor = -1;
    scree_file_error error = exists ? check_regular(&old) : 0;
    error = error ? error : open_alone(draft, &descriptor);
    if (error) {
        return error;
    }
    if (ftruncate(descriptor, 0) != 0) {
        error = errno;
        scree_system_close_draft(descriptor, draft);
    } else if (exists) {
        (void)fchmod(descriptor, old.st_mode & 0777);
    }
    *file = descriptor;
    return error;
}

static bool flush(int descriptor)
{
#if defined(F_FULLFSYNC)
    /* On macOS, fsync() stops at the drive's cache. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0) {
        return true;
    }
#endif
    return fsync(descriptor) == 0;
}

scree_file_error scree_system_publish_draft(scree_descriptor file, const char *draft,
                                            const char *target)
{
    if (!flush((int)file) || rename(draft, target) != 0) {
        return errno;
    }
    /* Makes the rename outlast a power cut. If it cannot, one of the two files is still whole. */
    char name[SCREE_PATH_CAPACITY];
    (void)snprintf(name, sizeof name, "%.*s.", (int)folder_length(target), target);
    int folder = open(name, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        (void)flush(folder);
        (void)close(folder);
    }
    return 0;
}

void scree_system_close_draft(scree_descriptor file, const char *unpublished)
{
    if (unpublished) {
        (void)unlink(unpublished);
    }
    /* A process that was forked meanwhile would otherwise hold the lock on. */
    (void)flock((int)file, LOCK_UN);
    scree_system_close(file);
}

#endif
