/* The AVX-512 path of lanes.h. */
#ifndef SCREE_MATH_LANES_AVX512_H
#define SCREE_MATH_LANES_AVX512_H

#include "math/lane_types.h"

#include <immintrin.h>

SCREE_INLINE scree_mask mask_from_bits(uint32_t bits)
{
    return (scree_mask)_mm512_movm_epi32((__mmask16)bits);
}

SCREE_INLINE scree_mask lanes_less(scree_lanes a, scree_lanes b)
{
    return a < b;
}

SCREE_INLINE scree_mask lanes_at_most(scree_lanes a, scree_lanes b)
{
    return a <= b;
}

SCREE_INLINE scree_mask ints_less(scree_ints a, scree_ints b)
{
    return a < b;
}

SCREE_INLINE scree_mask ints_equal(scree_ints a, scree_ints b)
{
    return a == b;
}

SCREE_INLINE scree_lanes lanes_min(scree_lanes a, scree_lanes b)
{
    return _mm512_min_ps(a, b);
}

SCREE_INLINE scree_lanes lanes_max(scree_lanes a, scree_lanes b)
{
    return _mm512_max_ps(a, b);
}

SCREE_INLINE scree_lanes lanes_sqrt(scree_lanes value)
{
    return _mm512_sqrt_ps(value);
}

SCREE_INLINE scree_lanes lanes_select(scree_mask mask, scree_lanes yes, scree_lanes no)
{
    return (scree_lanes)((mask & (scree_ints)yes) | (~mask & (scree_ints)no));
}

SCREE_INLINE uint32_t mask_bits(scree_mask mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

SCREE_INLINE scree_ints ints_pack(scree_ints value, uint32_t bits)
{
    return (scree_ints)_mm512_mask_compress_epi32((__m512i)ints_splat((uint32_t)value[0]),
                                                  (__mmask16)bits, (__m512i)value);
}

SCREE_INLINE scree_ints ints_gather(const uint32_t *array, const uint32_t *at)
{
    /* With no optimiser, GCC's own macro for this converts a sign. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
    __m512i items = _mm512_i32gather_epi32((__m512i)ints_load(at), array, sizeof *array);
#pragma GCC diagnostic pop
    return (scree_ints)items;
}

SCREE_INLINE float lanes_smallest(scree_lanes value)
{
    __m256 eight = _mm256_min_ps(_mm512_castps512_ps256(value), _mm512_extractf32x8_ps(value, 1));
    __m128 four = _mm_min_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)));
}

SCREE_INLINE scree_wide4 transpose_groups(scree_wide4 rows)
{
    __m512 low01 = _mm512_shuffle_ps(rows.x, rows.y, 0x44);
    __m512 high01 = _mm512_shuffle_ps(rows.x, rows.y, 0xee);
    __m512 low23 = _mm512_shuffle_ps(rows.z, rows.w, 0x44);
    __m512 high23 = _mm512_shuffle_ps(rows.z, rows.w, 0xee);
    return (scree_wide4){
        _mm512_shuffle_ps(low01, low23, 0x88), _mm512_shuffle_ps(low01, low23, 0xdd),
        _mm512_shuffle_ps(high01, high23, 0x88), _mm512_shuffle_ps(high01, high23, 0xdd)};
}

SCREE_INLINE scree_lanes load_groups(const void *const *rows, size_t offset)
{
#define GROUP(g) _mm_loadu_ps((const void *)((const char *)rows[4 * (g)] + offset))
    __m512 two = _mm512_insertf32x4(_mm512_castps128_ps512(GROUP(0)), GROUP(1), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, GROUP(2), 2), GROUP(3), 3);
#undef GROUP
}

SCREE_INLINE void store_groups(void *const *rows, size_t offset, scree_lanes value)
{
    _mm_storeu_ps((void *)((char *)rows[0] + offset), _mm512_castps512_ps128(value));
    _mm_storeu_ps((void *)((char *)rows[4] + offset), _mm512_extractf32x4_ps(value, 1));
    _mm_storeu_ps((void *)((char *)rows[8] + offset), _mm512_extractf32x4_ps(value, 2));
    _mm_storeu_ps((void *)((char *)rows[12] + offset), _mm512_extractf32x4_ps(value, 3));
}

SCREE_INLINE __m512 load_two_rows(const void *low, const void *high)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(low)), _mm256_loadu_ps(high),
                              1);
}

SCREE_INLINE void store_two_rows(void *low, void *high, __m512 value)
{
    _mm256_storeu_ps(low, _mm512_castps512_ps256(value));
    _mm256_storeu_ps(high, _mm512_extractf32x8_ps(value, 1));
}

SCREE_INLINE void load_double_groups(const void *const *rows, scree_lanes *first,
                                     scree_lanes *second)
{
    __m512 low = load_two_rows(rows[0], rows[4]);
    __m512 high = load_two_rows(rows[8], rows[12]);
    *first = _mm512_shuffle_f32x4(low, high, 0x88);
    *second = _mm512_shuffle_f32x4(low, high, 0xdd);
}

SCREE_INLINE void store_double_groups(void *const *rows, scree_lanes first, scree_lanes second)
{
    scree_ints low = {0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23};
    store_two_rows(rows[0], rows[4], _mm512_permutex2var_ps(first, (__m512i)low, second));
    store_two_rows(rows[8], rows[12], _mm512_permutex2var_ps(first, (__m512i)(low + 8), second));
}

SCREE_INLINE __m256 subtract_two_points(const scree_point *to, const uint32_t *a,
                                        const scree_point *from, const uint32_t *b)
{
    __m256d low = _mm256_loadu_pd(&to[a[0]].x) - _mm256_loadu_pd(&from[b[0]].x);
    __m256d high = _mm256_loadu_pd(&to[a[4]].x) - _mm256_loadu_pd(&from[b[4]].x);
    return _mm512_cvtpd_ps(_mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1));
}

SCREE_INLINE scree_lanes subtract_point_groups(const scree_point *to, const uint32_t *a,
                                               const scree_point *from, const uint32_t *b)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(subtract_two_points(to, a, from, b)),
                              subtract_two_points(to, a + 8, from, b + 8), 1);
}

#endif
