/** @file
 * Saving and loading worlds.
 *
 * A loaded world goes on bit for bit like the saved one, with the same handles, on any thread
 * count. The ::scree_runtime is not saved: the loader gives one, or NULL for the default. */
#ifndef SCREE_SNAPSHOT_H
#define SCREE_SNAPSHOT_H

#include <scree/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Writes a snapshot to memory, and returns its full size in bytes, or 0 on failure. The snapshot
 * is whole only if that size is at most `capacity`. */
size_t scree_world_save(const scree_world *world, void *out, size_t capacity);

/** Makes a world from the `size` bytes of a snapshot, which it does not keep.
 * @return NULL, with ::SCREE_BAD_DATA, if the snapshot is truncated, damaged or of a newer format.
 * It can also fail as scree_world_create() does. */
scree_world *scree_world_load(const void *data, size_t size, const scree_runtime *runtime);

/** Writes a snapshot to a file. The file is replaced atomically, so an earlier one survives a full
 * disk or a killed process.
 * @return ::SCREE_IO_ERROR, with the system's reason, if it cannot be written. */
scree_status scree_world_save_file(const scree_world *world, const char *path);

/** Makes a world from a file, as scree_world_load() does.
 * @return NULL, with ::SCREE_IO_ERROR, if the file cannot be read. */
scree_world *scree_world_load_file(const char *path, const scree_runtime *runtime);

/** Writes a state, which is a snapshot without the shapes, as scree_world_save() writes a snapshot.
 * Only scree_world_restore_state() reads it. */
size_t scree_world_save_state(const scree_world *world, void *out, size_t capacity);

/** Takes a world back to a state that it saved, in place, and it then goes on bit for bit as it did
 * from there. Bodies and joints that were destroyed since are back, with their handles. Those made
 * since are gone, and their handles will be given out again. Shapes stay as they are.
 *
 * Static bodies that have not changed cost no time. Another world may restore the state too, if the
 * same handles name the same shapes there.
 * @return ::SCREE_BAD_DATA if the state is truncated or damaged, or if the shape of one of its
 * bodies is gone or is another. After any failure the world is as it was. */
scree_status scree_world_restore_state(scree_world *world, const void *data, size_t size);

#ifdef __cplusplus
}
#endif
#endif
