/* The lane types that every kernel is written over, and the only file with intrinsics. There are
 * eight lanes, or with AVX-512 sixteen. Arithmetic uses the compiler's vector operators. Each
 * function gives the same bits on every instruction set. */
#ifndef SCREE_MATH_LANES_H
#define SCREE_MATH_LANES_H

#include "core/basics.h"
#include "core/simd.h"
#include "math/vec3.h"

#include <string.h>

#if defined(SCREE_WIDE_AVX512) || defined(SCREE_WIDE_AVX2)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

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

/* Each path also moves rows of 16 bytes to and from a vector's groups of four lanes. Group g has
 * the row that is named at place 4 g of a list. */

#if defined(SCREE_WIDE_AVX512)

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

#elif defined(SCREE_WIDE_AVX2)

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

#else

/* The baseline works on two halves of four lanes, which SSE2, NEON and WebAssembly all have. */
typedef float scree_half __attribute__((vector_size(16)));
typedef int32_t scree_half_ints __attribute__((vector_size(16)));

typedef union scree_halves {
    scree_lanes whole;
    scree_ints whole_ints;
    scree_half half[2];
    scree_half_ints half_ints[2];
} scree_halves;

SCREE_INLINE scree_mask lanes_less(scree_lanes a, scree_lanes b)
{
    scree_halves x = {a};
    scree_halves y = {b};
    return (scree_halves){.half_ints = {x.half[0] < y.half[0], x.half[1] < y.half[1]}}.whole_ints;
}

SCREE_INLINE scree_mask lanes_at_most(scree_lanes a, scree_lanes b)
{
    scree_halves x = {a};
    scree_halves y = {b};
    return (scree_halves){.half_ints = {x.half[0] <= y.half[0], x.half[1] <= y.half[1]}}.whole_ints;
}

SCREE_INLINE scree_mask ints_less(scree_ints a, scree_ints b)
{
    scree_halves x = {.whole_ints = a};
    scree_halves y = {.whole_ints = b};
    x.half_ints[0] = x.half_ints[0] < y.half_ints[0];
    x.half_ints[1] = x.half_ints[1] < y.half_ints[1];
    return x.whole_ints;
}

SCREE_INLINE scree_mask ints_equal(scree_ints a, scree_ints b)
{
    scree_halves x = {.whole_ints = a};
    scree_halves y = {.whole_ints = b};
    x.half_ints[0] = x.half_ints[0] == y.half_ints[0];
    x.half_ints[1] = x.half_ints[1] == y.half_ints[1];
    return x.whole_ints;
}

SCREE_INLINE scree_lanes lanes_select(scree_mask mask, scree_lanes yes, scree_lanes no)
{
    return (scree_lanes)((mask & (scree_ints)yes) | (~mask & (scree_ints)no));
}

SCREE_INLINE scree_lanes lanes_min(scree_lanes a, scree_lanes b)
{
#if defined(__x86_64__)
    scree_halves x = {a};
    scree_halves y = {b};
    return (scree_halves){
        .half = {_mm_min_ps(x.half[0], y.half[0]), _mm_min_ps(x.half[1], y.half[1])}}
        .whole;
#else
    return lanes_select(lanes_less(a, b), a, b);
#endif
}

SCREE_INLINE scree_lanes lanes_max(scree_lanes a, scree_lanes b)
{
#if defined(__x86_64__)
    scree_halves x = {a};
    scree_halves y = {b};
    return (scree_halves){
        .half = {_mm_max_ps(x.half[0], y.half[0]), _mm_max_ps(x.half[1], y.half[1])}}
        .whole;
#else
    return lanes_select(lanes_less(b, a), a, b);
#endif
}

SCREE_INLINE scree_half half_sqrt(scree_half value)
{
#if defined(__x86_64__)
    return _mm_sqrt_ps(value);
#elif defined(__aarch64__)
    return vsqrtq_f32(value);
#elif defined(__wasm_simd128__)
    return (scree_half)wasm_f32x4_sqrt((v128_t)value);
#else
    return (scree_half){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

SCREE_INLINE scree_lanes lanes_sqrt(scree_lanes value)
{
    scree_halves x = {value};
    return (scree_halves){.half = {half_sqrt(x.half[0]), half_sqrt(x.half[1])}}.whole;
}

SCREE_INLINE uint32_t mask_bits(scree_mask mask)
{
    scree_halves x = {.whole_ints = mask};
#if defined(__x86_64__)
    return (uint32_t)(_mm_movemask_ps(x.half[0]) | _mm_movemask_ps(x.half[1]) << 4);
#elif defined(__wasm_simd128__)
    return (uint32_t)(wasm_i32x4_bitmask(x.half_ints[0]) | wasm_i32x4_bitmask(x.half_ints[1]) << 4);
#else
    scree_half_ints bits = ((x.half_ints[0] >> 31) & (scree_half_ints){1, 2, 4, 8}) |
                           ((x.half_ints[1] >> 31) & (scree_half_ints){16, 32, 64, 128});
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

SCREE_INLINE scree_ints ints_pack(scree_ints value, uint32_t bits)
{
    uint64_t order = scree_packing_orders[bits];
    int32_t from[SCREE_LANES];
    memcpy(from, &value, sizeof from);
    return (scree_ints){from[order & 7],       from[order >> 8 & 7],  from[order >> 16 & 7],
                        from[order >> 24 & 7], from[order >> 32 & 7], from[order >> 40 & 7],
                        from[order >> 48 & 7], from[order >> 56 & 7]};
}

SCREE_INLINE float lanes_smallest(scree_lanes v)
{
    for (int width = SCREE_LANES / 2; width > 0; width /= 2) {
        for (int i = 0; i < width; i++) {
            v[i] = v[i] < v[i + width] ? v[i] : v[i + width];
        }
    }
    return v[0];
}

#if defined(__clang__)
#define SCREE_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SCREE_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (scree_half_ints){__VA_ARGS__})
#endif

SCREE_INLINE scree_wide4 transpose_groups(scree_wide4 rows)
{
    scree_halves r[4] = {{rows.x}, {rows.y}, {rows.z}, {rows.w}};
    SCREE_UNROLL
    for (int h = 0; h < 2; h++) {
        scree_half low01 = SCREE_SHUFFLE(r[0].half[h], r[1].half[h], 0, 1, 4, 5);
        scree_half high01 = SCREE_SHUFFLE(r[0].half[h], r[1].half[h], 2, 3, 6, 7);
        scree_half low23 = SCREE_SHUFFLE(r[2].half[h], r[3].half[h], 0, 1, 4, 5);
        scree_half high23 = SCREE_SHUFFLE(r[2].half[h], r[3].half[h], 2, 3, 6, 7);
        r[0].half[h] = SCREE_SHUFFLE(low01, low23, 0, 2, 4, 6);
        r[1].half[h] = SCREE_SHUFFLE(low01, low23, 1, 3, 5, 7);
        r[2].half[h] = SCREE_SHUFFLE(high01, high23, 0, 2, 4, 6);
        r[3].half[h] = SCREE_SHUFFLE(high01, high23, 1, 3, 5, 7);
    }
    return (scree_wide4){r[0].whole, r[1].whole, r[2].whole, r[3].whole};
}

SCREE_INLINE scree_lanes load_groups(const void *const *rows, size_t offset)
{
    scree_halves x;
    memcpy(&x.half[0], (const char *)rows[0] + offset, sizeof(scree_half));
    memcpy(&x.half[1], (const char *)rows[4] + offset, sizeof(scree_half));
    return x.whole;
}

SCREE_INLINE void store_groups(void *const *rows, size_t offset, scree_lanes value)
{
    scree_halves x = {value};
    memcpy((char *)rows[0] + offset, &x.half[0], sizeof(scree_half));
    memcpy((char *)rows[4] + offset, &x.half[1], sizeof(scree_half));
}

SCREE_INLINE scree_lanes subtract_point_groups(const scree_point *to, const uint32_t *a,
                                               const scree_point *from, const uint32_t *b)
{
    scree_vec3 low = point_sub(to[a[0]], from[b[0]]);
    scree_vec3 high = point_sub(to[a[4]], from[b[4]]);
    return (scree_lanes){low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
}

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
