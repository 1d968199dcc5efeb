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

scree_file_error scree_system_check_replaceable(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? check_regular(&facts) : 0;
}

/* Waits until another save's draft is published, or else removes it as a killed process's. What is
 * not a regular file is no draft, and stays. */
static scree_file_error clear_draft(const char *path)
{
    struct stat facts;
    scree_file_error error = lstat(path, &facts) == 0 ? check_regular(&facts) : errno;
    if (error) {
        return error;
    }
    /* NFS locks only what is open for writing, but a read-only target's draft is read-only too. */
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int descriptor = open(path, O_WRONLY | flags);
    descriptor = descriptor < 0 ? open(path, O_RDONLY | flags) : descriptor;
    if (descriptor < 0) {
        return errno;
    }
    error = take_turn(descriptor, path) && unlink(path) != 0 ? errno : 0;
    scree_system_close_draft(descriptor, NULL);
    return error;
}

/* The file is always a new one: an old one may have other names, and has a mode of its own. */
static scree_file_error create_alone(const char *path, mode_t mode, int *descriptor)
{
    for (;;) {
        *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (*descriptor >= 0) {
            if (take_turn(*descriptor, path)) {
                return 0;
            }
            scree_system_close_draft(*descriptor, NULL);
        } else if (errno != EEXIST) {
            return errno;
        } else {
            scree_file_error error = clear_draft(path);
            if (error && error != ENOENT) {
                return error;
            }
        }
    }
}

/* As far as the process may: only root gives a file away, and others choose among their groups. */
static void inherit_access(int descriptor, const struct stat *old)
{
    (void)(fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
           fchown(descriptor, (uid_t)-1, old->st_gid) == 0);
    (void)fchmod(descriptor, old->st_mode & 0777);
}

scree_file_error scree_system_open_draft(const char *draft, const char *target,
                                         scree_descriptor *file)
{
    struct stat old;
    bool exists = stat(target, &old) == 0;
    int descriptor = -1;
    scree_file_error error = create_alone(draft, exists ? old.st_mode & 0777 : 0666, &descriptor);
    if (!error && exists) {
        inherit_access(descriptor, &old);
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
