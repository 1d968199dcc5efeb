/* The baseline path of lanes.h. */
#ifndef SCREE_MATH_LANES_BASELINE_H
#define SCREE_MATH_LANES_BASELINE_H

#include "math/lane_types.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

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
