/* The operations on lanes. Each gives the same bits on every instruction set, whose files are the
 * only ones with intrinsics.
 *
 * Each path also moves rows of 16 bytes to and from a vector's groups of four lanes. Group g has
 * the row that is named at place 4 g of a list. */
#ifndef SCREE_MATH_LANES_H
#define SCREE_MATH_LANES_H

#if defined(SCREE_WIDE_AVX512)
#include "math/lanes_avx512.h"
#elif defined(SCREE_WIDE_AVX2)
#include "math/lanes_avx2.h"
#else
#include "math/lanes_baseline.h"
#endif

SCREE_INLINE scree_lanes lanes_zero(void)
{
    return lanes_splat(0);
}

SCREE_INLINE scree_mask lanes_greater(scree_lanes a, scree_lanes b)
{
    return lanes_less(b, a);
}

SCREE_INLINE scree_mask lanes_positive(scree_lanes value)
{
    return lanes_less(lanes_zero(), value);
}

SCREE_INLINE bool mask_any(scree_mask mask)
{
    return mask_bits(mask) != 0;
}

/* The first `count` lanes. */
SCREE_INLINE scree_mask mask_first(uint32_t count)
{
    return ints_less(ints_from(0), ints_splat(count));
}

SCREE_INLINE uint32_t bits_first(size_t count)
{
    return count >= SCREE_LANES ? SCREE_ALL_LANES : (1U << count) - 1;
}

/* The lanes that have any of `bits` set. */
SCREE_INLINE scree_mask ints_have(scree_ints value, uint32_t bits)
{
    return ~ints_equal(value & ints_splat(bits), ints_splat(0));
}

#if !defined(SCREE_WIDE_AVX512)
SCREE_INLINE scree_mask mask_from_bits(uint32_t bits)
{
    return ints_have(ints_splat(bits) & (scree_ints){1, 2, 4, 8, 16, 32, 64, 128}, SCREE_ALL_LANES);
}

SCREE_INLINE scree_ints ints_gather(const uint32_t *array, const uint32_t *at)
{
#define ITEM(lane) (int32_t) array[at[lane]]
    return (scree_ints){SCREE_EACH_LANE(ITEM)};
#undef ITEM
}

/* For rows of 32 bytes: their first halves, and their second. */
SCREE_INLINE void load_double_groups(const void *const *rows, scree_lanes *first,
                                     scree_lanes *second)
{
    *first = load_groups(rows, 0);
    *second = load_groups(rows, 4 * sizeof(float));
}

SCREE_INLINE void store_double_groups(void *const *rows, scree_lanes first, scree_lanes second)
{
    store_groups(rows, 0, first);
    store_groups(rows, 4 * sizeof(float), second);
}
#endif

SCREE_INLINE scree_ints ints_select(scree_mask mask, scree_ints yes, scree_ints no)
{
    return (scree_ints)lanes_select(mask, (scree_lanes)yes, (scree_lanes)no);
}

/* `value` where the mask is set, and zero elsewhere. */
SCREE_INLINE scree_lanes lanes_keep(scree_mask mask, scree_lanes value)
{
    return (scree_lanes)(mask & (scree_ints)value);
}

SCREE_INLINE scree_lanes lanes_abs(scree_lanes value)
{
    return lanes_keep(ints_splat(0x7fffffffU), value);
}

/* `value`, negated where `sign` has its sign bit. */
SCREE_INLINE scree_lanes lanes_times_sign(scree_lanes value, scree_lanes sign)
{
    return (scree_lanes)((scree_ints)value ^ ((scree_ints)sign & ints_splat(0x80000000U)));
}

SCREE_INLINE scree_lanes lanes_clamp(scree_lanes value, scree_lanes lower, scree_lanes upper)
{
    return lanes_min(lanes_max(value, lower), upper);
}

SCREE_INLINE float lanes_largest(scree_lanes value)
{
    return -lanes_smallest(-value);
}

/* Toward zero. The value must fit. */
SCREE_INLINE scree_ints lanes_truncate(scree_lanes value)
{
    return __builtin_convertvector(value, scree_ints);
}

/* Touch only the first `count` floats, where those after them belong to another job. */
SCREE_INLINE scree_lanes lanes_load_first(const float *from, size_t count)
{
    if (SCREE_RARELY(count < SCREE_LANES)) {
        float padded[SCREE_LANES] = {0};
        return lanes_load(memcpy(padded, from, count * sizeof(float)));
    }
    return lanes_load(from);
}

SCREE_INLINE void lanes_store_first(float *to, scree_lanes value, size_t count)
{
    if (SCREE_RARELY(count < SCREE_LANES)) {
        float all[SCREE_LANES];
        lanes_store(all, value);
        memcpy(to, all, count * sizeof(float));
    } else {
        lanes_store(to, value);
    }
}

/* Writes the lanes in `bits` to a list with room for every lane, and returns how many they are. */
SCREE_INLINE uint32_t ints_append(void *to, scree_ints value, uint32_t bits)
{
    ints_store(to, ints_pack(value, bits));
    return count_bits(bits);
}

#endif
