/* Values as little-endian bytes, and the field lists that lay records out. */
#ifndef SCREE_SNAPSHOT_BYTES_H
#define SCREE_SNAPSHOT_BYTES_H

#include "core/basics.h"

#include <scree/types.h>

#include <string.h>

typedef struct scree_writer {
    uint8_t *bytes; /* NULL: it only counts */
    size_t size;
} scree_writer;

/* Past its end it reads zeros, so a record needs no check for each field. */
typedef struct scree_reader {
    const uint8_t *bytes;
    size_t size, position; /* the position goes on counting past the end */
} scree_reader;

static inline size_t reader_remaining(const scree_reader *in)
{
    return in->size - size_min(in->size, in->position);
}

SCREE_INLINE void copy_little_endian(void *to, const void *from, size_t size)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(to, from, size);
#else
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[size - 1 - i];
    }
#endif
}

/* A field list is a macro that gives FIELD(stored type, member) for each field, in stored order.
 * These turn one into code that writes `*from` to `out`, reads `*to` from `in`, or adds up bytes.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SCREE_PUT_FIELD(stored, member) put_##stored(out, from->member);
#define SCREE_GET_FIELD(stored, member) to->member = get_##stored(in);
#define SCREE_ADD_FIELD(stored, member) +SCREE_SIZE_##stored
#define SCREE_STORED_SIZE(FIELDS) (0 FIELDS(SCREE_ADD_FIELD))

/* Defines put_NAME() and get_NAME() for a number. */
#define SCREE_NUMBER(name, type)                                                                   \
    enum { SCREE_SIZE_##name = sizeof(type) };                                                     \
    SCREE_INLINE void put_##name(scree_writer *out, type value)                                    \
    {                                                                                              \
        size_t at = out->size;                                                                     \
        out->size = at + sizeof value;                                                             \
        if (out->bytes) {                                                                          \
            copy_little_endian(out->bytes + at, &value, sizeof value);                             \
        }                                                                                          \
    }                                                                                              \
    SCREE_INLINE type get_##name(scree_reader *in)                                                 \
    {                                                                                              \
        type value = 0;                                                                            \
        in->position += sizeof value;                                                              \
        if (in->position <= in->size) {                                                            \
            copy_little_endian(&value, in->bytes + (in->position - sizeof value), sizeof value);   \
        }                                                                                          \
        return value;                                                                              \
    }

/* The same for a struct, which may then be a field of others. Unlisted members are read as zero. */
#define SCREE_RECORD(name, type, FIELDS)                                                           \
    enum { SCREE_SIZE_##name = SCREE_STORED_SIZE(FIELDS) };                                        \
    SCREE_INLINE void put_##name(scree_writer *out, type value)                                    \
    {                                                                                              \
        const type *from = &value;                                                                 \
        FIELDS(SCREE_PUT_FIELD)                                                                    \
    }                                                                                              \
    SCREE_INLINE type get_##name(scree_reader *in)                                                 \
    {                                                                                              \
        type value = {0};                                                                          \
        type *to = &value;                                                                         \
        FIELDS(SCREE_GET_FIELD)                                                                    \
        return value;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

SCREE_NUMBER(u8, uint8_t)
SCREE_NUMBER(u32, uint32_t)
SCREE_NUMBER(i32, int32_t)
SCREE_NUMBER(u64, uint64_t)
SCREE_NUMBER(f32, float)
SCREE_NUMBER(f64, double)

/* A value of an enumeration, in one byte. */
enum { SCREE_SIZE_choice = SCREE_SIZE_u8 };
#define put_choice(out, value) put_u8(out, (uint8_t)(value))
#define get_choice(in) get_u8(in)

/* A size_t, in eight bytes on any machine. One that a 32-bit machine cannot hold is its largest. */
enum { SCREE_SIZE_count = SCREE_SIZE_u64 };
#define put_count(out, value) put_u64(out, value)
SCREE_INLINE size_t get_count(scree_reader *in)
{
    uint64_t value = get_u64(in);
    return value < SIZE_MAX ? (size_t)value : SIZE_MAX;
}

#define SCREE_VEC3_FIELDS(FIELD) FIELD(f32, x) FIELD(f32, y) FIELD(f32, z)
#define SCREE_QUAT_FIELDS(FIELD) SCREE_VEC3_FIELDS(FIELD) FIELD(f32, w)
#define SCREE_POINT_FIELDS(FIELD) FIELD(f64, x) FIELD(f64, y) FIELD(f64, z)
SCREE_RECORD(vec3, scree_vec3, SCREE_VEC3_FIELDS)
SCREE_RECORD(quat, scree_quat, SCREE_QUAT_FIELDS)
SCREE_RECORD(point, scree_point, SCREE_POINT_FIELDS)

#endif
