/* Small things that every folder needs. */
#ifndef SCREE_CORE_BASICS_H
#define SCREE_CORE_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the steps of a kernel: their vectors must stay in registers, and their constant arguments
 * must fold. With no optimiser, or with a sanitizer, that only makes huge functions, which take
 * minutes to compile. */
#if defined(__OPTIMIZE__) && !defined(SCREE_SANITIZED)
#define SCREE_INLINE static inline __attribute__((always_inline))
#define SCREE_UNROLL _Pragma("GCC unroll 16")
#else
#define SCREE_INLINE static inline
#define SCREE_UNROLL
#endif
#define SCREE_RARELY(condition) __builtin_expect(!!(condition), 0)

enum { SCREE_CACHE_LINE = 64 };

/* No index. */
#define SCREE_NONE UINT32_MAX

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline uint32_t index_min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t index_max(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit;
}

static inline size_t round_up(size_t value, size_t unit)
{
    return divide_up(value, unit) * unit;
}

static inline uint32_t count_bits(uint32_t bits)
{
    return (uint32_t)__builtin_popcount(bits);
}

/* `bits` must not be zero, here and below. */
static inline uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

static inline uint32_t highest_bit(uint64_t bits)
{
    return 63U - (uint32_t)__builtin_clzll(bits);
}

SCREE_INLINE void prefetch_bytes(const void *from, size_t size)
{
    SCREE_UNROLL
    for (size_t done = 0; done < size; done += SCREE_CACHE_LINE) {
        __builtin_prefetch((const char *)from + done);
    }
}

/* Spreads every input bit over the output. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
    return value ^ (value >> 31);
}

#endif
