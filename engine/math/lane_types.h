/* The lane types that every kernel is written over. There are eight lanes, or with AVX-512 sixteen.
 * Arithmetic uses the compiler's vector operators. */
#ifndef SCREE_MATH_LANE_TYPES_H
#define SCREE_MATH_LANE_TYPES_H

#include "core/basics.h"
#include "core/simd.h"
#include "math/vec3.h"

#include <string.h>

/* SCREE_EACH_LANE(OF) lists OF(0), OF(1), and so on. */
#define SCREE_EIGHT_LANES(OF) OF(0), OF(1), OF(2), OF(3), OF(4), OF(5), OF(6), OF(7)
#if defined(SCREE_WIDE_AVX512)
enum { SCREE_LANES = 16 };
#define SCREE_EACH_LANE(OF)                                                                        \
    SCREE_EIGHT_LANES(OF), OF(8), OF(9), OF(10), OF(11), OF(12), OF(13), OF(14), OF(15)
#else
enum { SCREE_LANES = 8 };
#define SCREE_EACH_LANE(OF) SCREE_EIGHT_LANES(OF)
#endif

enum { SCREE_FEWEST_LANES = 8, SCREE_MOST_LANES = 16, SCREE_ALL_LANES = (1 << SCREE_LANES) - 1 };

typedef float scree_lanes __attribute__((vector_size(4 * SCREE_LANES), aligned(4 * SCREE_LANES)));
typedef int32_t scree_ints __attribute__((vector_size(4 * SCREE_LANES), aligned(4 * SCREE_LANES)));
typedef scree_ints scree_mask; /* each lane all ones or all zeros; combine with & | ~ */

/* A row of four floats, or a quaternion, in each lane. */
typedef struct scree_wide4 {
    scree_lanes x, y, z, w;
} scree_wide4;

SCREE_INLINE scree_lanes lanes_splat(float value)
{
#define SAME(lane) value
    return (scree_lanes){SCREE_EACH_LANE(SAME)};
#undef SAME
}

SCREE_INLINE scree_ints ints_splat(uint32_t value)
{
#define SAME(lane) (int32_t) value
    return (scree_ints){SCREE_EACH_LANE(SAME)};
#undef SAME
}

/* first, first + 1, ... */
SCREE_INLINE scree_ints ints_from(uint32_t first)
{
#define NUMBER(lane) lane
    return ints_splat(first) + (scree_ints){SCREE_EACH_LANE(NUMBER)};
#undef NUMBER
}

typedef float scree_loose_lanes
    __attribute__((vector_size(4 * SCREE_LANES), aligned(4), may_alias));
typedef int32_t scree_loose_ints
    __attribute__((vector_size(4 * SCREE_LANES), aligned(4), may_alias));

/* Eight floats on every path. */
typedef float scree_eight __attribute__((vector_size(32), aligned(4), may_alias));

/* Adds the lanes to `sums` eight at a time, which rounds the same however many they are. */
SCREE_INLINE void lanes_add_to_eight(scree_eight *sums, scree_lanes value)
{
    SCREE_UNROLL
    for (size_t first = 0; first < sizeof value; first += sizeof *sums) {
        *sums += *(const scree_eight *)((const char *)&value + first);
    }
}

/* Loads and stores need no alignment. */
SCREE_INLINE scree_lanes lanes_load(const void *from)
{
    return *(const scree_loose_lanes *)from;
}

SCREE_INLINE void lanes_store(void *to, scree_lanes value)
{
    *(scree_loose_lanes *)to = value;
}

SCREE_INLINE scree_ints ints_load(const void *from)
{
    return *(const scree_loose_ints *)from;
}

SCREE_INLINE void ints_store(void *to, scree_ints value)
{
    *(scree_loose_ints *)to = value;
}

/* For each 8-bit set, the numbers of its members in rising order, one a byte. */
extern const uint64_t scree_packing_orders[256];

#endif
