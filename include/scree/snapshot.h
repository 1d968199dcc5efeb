#ifndef SCREE_SNAPSHOT_H
#define SCREE_SNAPSHOT_H

#include <scree/world.h>

#ifdef __cplusplus
extern "C" {
#endif

size_t scree_world_save(const scree_world *world, void *out, size_t capacity);
scree_world *scree_world_load(const void *data, size_t size, const scree_runtime *runtime);
/* The file is replaced atomically. A NULL runtime is the default one. */
scree_status scree_world_save_file(const scree_world *world, const char *path);
scree_world *scree_world_load_file(const char *path, const scree_runtime *runtime);

#ifdef __cplusplus
}
#endif
#endif
