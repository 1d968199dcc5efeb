/* Snapshots in memory, and the comparison of two worlds. */
#ifndef SCREE_TESTS_SNAPSHOT_IMAGE_H
#define SCREE_TESTS_SNAPSHOT_IMAGE_H

#include <stdio.h>
#include <string.h>

#include "snapshot/format.h"
#include "support/scene.h"

/* Whether two structs have the same bits in a field. */
#define SAME_FIELD(a, b, field) (memcmp(&(a).field, &(b).field, sizeof(a).field) == 0)

typedef struct image {
    uint8_t *bytes; /* to be freed */
    size_t size;
} image;

static inline image image_of(const scree_world *world)
{
    size_t size = scree_world_save(world, NULL, 0);
    assert_that(size > 0);
    image saved = {malloc(size), size};
    assert_that(scree_world_save(world, saved.bytes, size) == size);
    return saved;
}

/* A fixture. */
static inline image image_read(const char *path)
{
    enum { MOST_BYTES = 1 << 16 };
    test_context("%s", path);
    FILE *file = fopen(path, "rb");
    assert_that(file != NULL);
    image saved = {.bytes = malloc(MOST_BYTES)};
    saved.size = fread(saved.bytes, 1, MOST_BYTES, file);
    assert_that(fclose(file) == 0);
    return saved;
}

static inline scree_world *image_load(image saved, int threads)
{
    scree_world *world =
        scree_world_load(saved.bytes, saved.size, &(scree_runtime){.threads = threads});
    assert_ok(scree_last_error().status);
    assert_that(world != NULL);
    return world;
}

static inline scree_world *twin_of(const scree_world *world, int threads)
{
    image saved = image_of(world);
    scree_world *twin = image_load(saved, threads);
    free(saved.bytes);
    return twin;
}

/* Where the head of a section's first block starts. */
static inline size_t offset_of_section(image data, const char *tag)
{
    scree_reader in = {data.bytes, data.size, SCREE_SIZE_header};
    while (memcmp(data.bytes + in.position, tag, 4) != 0) {
        scree_snapshot_block block = get_block_head(&in);
        in.position += block_stored_size(&block) - SCREE_SIZE_block_head;
        assert_that(in.position < in.size);
    }
    return in.position;
}

static inline void assert_same_image(const scree_world *world, const scree_world *twin)
{
    image one = image_of(world);
    image other = image_of(twin);
    assert_that(one.size == other.size && memcmp(one.bytes, other.bytes, one.size) == 0);
    free(one.bytes);
    free(other.bytes);
}

#endif
