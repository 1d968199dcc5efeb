/* Seeded random numbers, the same on every platform: `test_random random = {seed};`.
 *
 * C leaves the order of a call's arguments and of an initialiser's items open, so draw once a
 * statement. */
#ifndef SCREE_TESTS_SUPPORT_RANDOM_H
#define SCREE_TESTS_SUPPORT_RANDOM_H

#include <math.h>

#include <scree/types.h>

typedef struct test_random {
    uint64_t state;
} test_random;

/* SplitMix64: every seed is a good one. */
static inline uint64_t random_bits(test_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* From 0 to count - 1. */
static inline uint32_t random_index(test_random *random, uint32_t count)
{
    return (uint32_t)(random_bits(random) % count);
}

static inline float random_uniform(test_random *random, float lower, float upper)
{
    return lower + (upper - lower) * (float)(random_bits(random) >> 40) * 0x1p-24f;
}

/* Uniform in the cube of this half extent about the origin. */
static inline scree_vec3 random_in_cube(test_random *random, float half_extent)
{
    float x = random_uniform(random, -half_extent, half_extent);
    float y = random_uniform(random, -half_extent, half_extent);
    float z = random_uniform(random, -half_extent, half_extent);
    return (scree_vec3){x, y, z};
}

/* Uniform on the unit sphere. */
static inline scree_vec3 random_unit_vector(test_random *random)
{
    for (;;) {
        scree_vec3 v = random_in_cube(random, 1);
        float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
        if (length > 0.1f && length <= 1)
            return (scree_vec3){v.x / length, v.y / length, v.z / length};
    }
}

/* Uniform over all rotations. */
static inline scree_quat random_rotation(test_random *random)
{
    for (;;) {
        scree_vec3 v = random_in_cube(random, 1);
        float w = random_uniform(random, -1, 1);
        float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + w * w);
        if (length > 0.1f && length <= 1)
            return (scree_quat){v.x / length, v.y / length, v.z / length, w / length};
    }
}

#endif
