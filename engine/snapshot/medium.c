#include "snapshot/medium.h"

#include "core/error.h"

#include <stdio.h>

/* One name for each target, so that what a killed process leaves is removed by the next save. */
#define PARTIAL_SUFFIX ".scree-partial"

enum { REASON_CAPACITY = 256 };

static const char *reason_for(scree_file_error error, char text[REASON_CAPACITY])
{
    switch (error) {
    case SCREE_FILE_NOT_REGULAR:
        return "Not a regular file";
    case SCREE_FILE_ENDED:
        return "The file is shrinking";
    case SCREE_FILE_NAME_TOO_LONG:
        return "File name too long";
    default:
        scree_system_reason(error, text, REASON_CAPACITY);
        return text;
    }
}

/* The reason comes first, as a long path is cut short. */
static scree_status status_of(scree_file_error error, const char *verb, const char *path)
{
    char text[REASON_CAPACITY];
    return error ? scree_fail(SCREE_IO_ERROR, "%s: cannot %s \"%s\"", reason_for(error, text), verb,
                              path)
                 : SCREE_OK;
}

scree_status scree_file_open(scree_medium *file, const char *path)
{
    *file = (scree_medium){.path = path};
    uint64_t size = 0;
    scree_file_error error = scree_system_open(path, &file->descriptor, &size);
    file->size = size < SIZE_MAX ? (size_t)size : SIZE_MAX;
    return status_of(error, "read", path);
}

void scree_file_close(const scree_medium *file)
{
    scree_system_close(file->descriptor);
}

scree_status scree_file_read(const scree_medium *file, uint64_t offset, uint8_t *to, size_t size)
{
    return status_of(scree_system_read(file->descriptor, offset, to, size), "read", file->path);
}

scree_status scree_file_write(const scree_medium *file, uint64_t offset, const uint8_t *from,
                              size_t size)
{
    return status_of(scree_system_write(file->descriptor, offset, from, size), "write", file->path);
}

/* A symbolic link stays, and the file that it names is replaced. */
scree_status scree_replacement_begin(scree_replacement *replacement, const char *path)
{
    replacement->file = (scree_medium){.path = path, .size = SIZE_MAX};
    SCREE_TRY(status_of(scree_system_follow_links(path, replacement->target), "write", path));
    SCREE_TRY(status_of(scree_system_check_replaceable(replacement->target), "write", path));
    if (snprintf(replacement->partial, SCREE_PATH_CAPACITY, "%s" PARTIAL_SUFFIX,
                 replacement->target) >= SCREE_PATH_CAPACITY) {
        return status_of(SCREE_FILE_NAME_TOO_LONG, "write", path);
    }
    return status_of(scree_system_open_draft(replacement->partial, replacement->target,
                                             &replacement->file.descriptor),
                     "create", replacement->partial);
}

scree_status scree_replacement_end(scree_replacement *replacement, scree_status written)
{
    const scree_medium *file = &replacement->file;
    if (written == SCREE_OK) {
        written = status_of(
            scree_system_publish_draft(file->descriptor, replacement->partial, replacement->target),
            "write", file->path);
    }
    scree_system_close_draft(file->descriptor, written == SCREE_OK ? NULL : replacement->partial);
    return written;
}
