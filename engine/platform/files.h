/* The operating system's files. posix_files.c and windows_files.c answer. Paths are UTF-8 on
 * Windows. */
#ifndef SCREE_PLATFORM_FILES_H
#define SCREE_PLATFORM_FILES_H

#include <stddef.h>
#include <stdint.h>

enum { SCREE_PATH_CAPACITY = 4096 }; /* bytes */

typedef intptr_t scree_descriptor;

/* 0 for success, the system's own code, or one of those below. */
typedef int scree_file_error;
enum { SCREE_FILE_NOT_REGULAR = -1, SCREE_FILE_ENDED = -2, SCREE_FILE_NAME_TOO_LONG = -3 };

/* Words one of the system's own codes. */
void scree_system_reason(scree_file_error error, char *text, size_t capacity);

/* Opens a regular file for reading. */
scree_file_error scree_system_open(const char *path, scree_descriptor *file, uint64_t *size);
void scree_system_close(scree_descriptor file);

/* These move all of the bytes, and many threads may call them at once. */
scree_file_error scree_system_read(scree_descriptor file, uint64_t offset, uint8_t *to,
                                   size_t size);
scree_file_error scree_system_write(scree_descriptor file, uint64_t offset, const uint8_t *from,
                                    size_t size);

/* The name at the end of a chain of symbolic links, whether or not a file has it yet. */
scree_file_error scree_system_follow_links(const char *path, char target[SCREE_PATH_CAPACITY]);

/* Succeeds if the path names a regular file, or nothing. */
scree_file_error scree_system_check_replaceable(const char *path);

/* Opens `draft` empty, to take the place, the owner and the permissions of `target`. It waits while
 * another thread or process has that draft open. Any error is about the draft. */
scree_file_error scree_system_open_draft(const char *draft, const char *target,
                                         scree_descriptor *file);
/* Flushes the draft to the disk, and renames it in one step. */
scree_file_error scree_system_publish_draft(scree_descriptor file, const char *draft,
                                            const char *target);
/* Closes the draft, and first removes it if `unpublished`, its name, is not NULL. */
void scree_system_close_draft(scree_descriptor file, const char *unpublished);

#endif
