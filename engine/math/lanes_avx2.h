/* The AVX2 path of lanes.h. */
#ifndef SCREE_MATH_LANES_AVX2_H
#define SCREE_MATH_LANES_AVX2_H

#include "math/lane_types.h"

#include <immintrin.h>

SCREE_INLINE scree_mask lanes_less(scree_lanes a, scree_lanes b)
{
    return (scree_mask)_mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

SCREE_INLINE scree_mask lanes_at_most(scree_lanes a, scree_lanes b)
{
    return (scree_mask)_mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

SCREE_INLINE scree_mask ints_less(scree_ints a, scree_ints b)
{
    return a < b;
}

SCREE_INLINE scree_mask ints_equal(scree_ints a, scree_ints b)
{
    return a == b;
}

/* `b` on a tie or a NaN. */
SCREE_INLINE scree_lanes lanes_min(scree_lanes a, scree_lanes b)
{
    return _mm256_min_ps(a, b);
}

SCREE_INLINE scree_lanes lanes_max(scree_lanes a, scree_lanes b)
{
    return _mm256_max_ps(a, b);
}

SCREE_INLINE scree_lanes lanes_sqrt(scree_lanes value)
{
    return _mm256_sqrt_ps(value);
}

SCREE_INLINE scree_lanes lanes_select(scree_mask mask, scree_lanes yes, scree_lanes no)
{
    return _mm256_blendv_ps(no, yes, (__m256)mask);
}

/* Bit i is lane i's top bit. */
SCREE_INLINE uint32_t mask_bits(scree_mask mask)
{
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

/* The lanes in `bits`, moved to the front in order. The rest are copies of lane 0. */
SCREE_INLINE scree_ints ints_pack(scree_ints value, uint32_t bits)
{
    __m256i order =
        _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&scree_packing_orders[bits]));
    return (scree_ints)_mm256_permutevar8x32_epi32((__m256i)value, order);
}

SCREE_INLINE float lanes_smallest(scree_lanes value)
{
    __m128 four = _mm_min_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
    __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)));
}

/* Transposes each group of four lanes. */
SCREE_INLINE scree_wide4 transpose_groups(scree_wide4 rows)
{
    __m256 low01 = _mm256_shuffle_ps(rows.x, rows.y, 0x44);
    __m256 high01 = _mm256_shuffle_ps(rows.x, rows.y, 0xee);
    __m256 low23 = _mm256_shuffle_ps(rows.z, rows.w, 0x44);
    __m256 high23 = _mm256_shuffle_ps(rows.z, rows.w, 0xee);
    return (scree_wide4){
        _mm256_shuffle_ps(low01, low23, 0x88), _mm256_shuffle_ps(low01, low23, 0xdd),
        _mm256_shuffle_ps(high01, high23, 0x88), _mm256_shuffle_ps(high01, high23, 0xdd)};
}

SCREE_INLINE scree_lanes load_groups(const void *const *rows, size_t offset)
{
    return _mm256_loadu2_m128((const void *)((const char *)rows[4] + offset),
                              (const void *)((const char *)rows[0] + offset));
}

SCREE_INLINE void store_groups(void *const *rows, size_t offset, scree_lanes value)
{
    _mm256_storeu2_m128((void *)((char *)rows[4] + offset), (void *)((char *)rows[0] + offset),
                        value);
}

/* to[a] - from[b], as floats. It reads eight bytes past each point. */
SCREE_INLINE scree_lanes subtract_point_groups(const scree_point *to, const uint32_t *a,
                                               const scree_point *from, const uint32_t *b)
{
    __m128 low = _mm256_cvtpd_ps(_mm256_loadu_pd(&to[a[0]].x) - _mm256_loadu_pd(&from[b[0]].x));
    __m128 high = _mm256_cvtpd_ps(_mm256_loadu_pd(&to[a[4]].x) - _mm256_loadu_pd(&from[b[4]].x));
    return _mm256_set_m128(high, low);
}

#endif
