/* Where a snapshot's bytes are: the caller's memory, or a file. A file is read and written a block
 * at a time, so a world need not fit in memory twice. */
#ifndef SCREE_SNAPSHOT_MEDIUM_H
#define SCREE_SNAPSHOT_MEDIUM_H

#include "core/basics.h"
#include "platform/files.h"

#include <scree/types.h>

typedef struct scree_medium {
    const char *path; /* NULL: memory */
    scree_descriptor descriptor;
    uint8_t *bytes;
    size_t size; /* what there is to read, or the room to write in */
} scree_medium;

/* Each function here that fails gives SCREE_IO_ERROR, with the path and the system's reason. */

scree_status scree_file_open(scree_medium *file, const char *path);
void scree_file_close(const scree_medium *file);

/* Any job may call these. */
scree_status scree_file_read(const scree_medium *file, uint64_t offset, uint8_t *to, size_t size);
scree_status scree_file_write(const scree_medium *file, uint64_t offset, const uint8_t *from,
                              size_t size);

/* A file that is written beside its target, and takes its place only when it is whole. */
typedef struct scree_replacement {
    scree_medium file;
    char target[SCREE_PATH_CAPACITY], partial[SCREE_PATH_CAPACITY];
} scree_replacement;

scree_status scree_replacement_begin(scree_replacement *replacement, const char *path);
/* Replaces the target if `written` is SCREE_OK. Else it leaves no trace, and returns `written`. */
scree_status scree_replacement_end(scree_replacement *replacement, scree_status written);

#endif
