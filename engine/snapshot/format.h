/* The frame of a snapshot: a header, then blocks. docs/snapshots.md describes every byte. */
#ifndef SCREE_SNAPSHOT_FORMAT_H
#define SCREE_SNAPSHOT_FORMAT_H

#include "snapshot/bytes.h"

/* "\x89Scree\r\n" as a little-endian number. A transfer as text damages its first or last bytes. */
#define SCREE_SNAPSHOT_MAGIC 0x0a0d656572635389ULL

/* "\x89State\r\n" */
#define SCREE_STATE_MAGIC 0x0a0d657461745389ULL

enum {
    SCREE_SNAPSHOT_VERSION = 2,
    SCREE_SNAPSHOT_WORD = 8 /* bytes; each block is padded to whole words */
};

typedef struct scree_snapshot_header {
    uint64_t magic, version;
    uint64_t size;     /* of the whole snapshot */
    uint64_t checksum; /* of all that follows the header */
} scree_snapshot_header;

#define SCREE_HEADER_FIELDS(FIELD)                                                                 \
    FIELD(u64, magic) FIELD(u64, version) FIELD(u64, size) FIELD(u64, checksum)
SCREE_RECORD(header, scree_snapshot_header, SCREE_HEADER_FIELDS)

/* In a state this follows the header, and is followed by the level's blocks. */
typedef struct scree_level_head {
    uint64_t digest; /* those blocks' share in the checksum */
    size_t size;     /* of those blocks */
    uint32_t count, slot_end;
} scree_level_head;

#define SCREE_LEVEL_HEAD_FIELDS(FIELD)                                                             \
    FIELD(u64, digest) FIELD(count, size) FIELD(u32, count) FIELD(u32, slot_end)
SCREE_RECORD(level_head, scree_level_head, SCREE_LEVEL_HEAD_FIELDS)

enum { SCREE_LEVEL_OFFSET = SCREE_SIZE_header + SCREE_SIZE_level_head };

/* A run of one section's items, which one job writes or reads. */
typedef struct scree_snapshot_block {
    uint32_t tag, count;
    size_t size; /* of the items, without the padding */

    /* Not stored. */
    uint32_t first;  /* its first item's number in the section */
    uint64_t offset; /* of its head in the snapshot */
} scree_snapshot_block;

#define SCREE_BLOCK_HEAD_FIELDS(FIELD) FIELD(u32, tag) FIELD(u32, count) FIELD(count, size)
SCREE_RECORD(block_head, scree_snapshot_block, SCREE_BLOCK_HEAD_FIELDS)

/* Four letters, in the order in which they are stored. */
#define SCREE_TAG(a, b, c, d) ((uint32_t)((a) | (b) << 8 | (c) << 16 | (d) << 24))

/* With its head and padding. */
static inline size_t block_stored_size(const scree_snapshot_block *block)
{
    return SCREE_SIZE_block_head + round_up(block->size, SCREE_SNAPSHOT_WORD);
}

/* The share in the checksum of the whole words that lie at `offset` in the snapshot. The shares add
 * up, so they may be found in any order. scramble() is one to one, so a change within one word
 * always shows. */
static inline uint64_t checksum_share(const uint8_t *bytes, size_t size, uint64_t offset)
{
    const uint64_t spread = 0x9e3779b97f4a7c15ULL;
    uint64_t sum = 0;
    for (size_t at = 0; at + SCREE_SNAPSHOT_WORD <= size; at += SCREE_SNAPSHOT_WORD) {
        uint64_t word;
        copy_little_endian(&word, bytes + at, sizeof word);
        sum += scramble(word + (offset + at) * spread);
    }
    return sum;
}

#endif
