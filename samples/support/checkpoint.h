/* A program's own state and a snapshot of its world, in one file, so that the two always match. */
#ifndef SAMPLES_CHECKPOINT_H
#define SAMPLES_CHECKPOINT_H

#include <scree/scree.h>

/* Replaces the file atomically, through any symbolic link, and keeps its permissions. The state may
 * hold handles but no pointer. It is stored as it lies in memory, so only the same build is sure to
 * read it. */
void checkpoint_save(const char *path, const scree_world *world, const void *state, size_t size);

/* Fills `state` and returns the world, or ends the program with the cause. */
scree_world *checkpoint_load(const char *path, int threads, void *state, size_t size);

#endif
