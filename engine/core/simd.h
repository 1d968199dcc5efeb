/* One source, several instruction sets. A file named *.wide.c is compiled once for the baseline
 * and, on x86-64, again for AVX2. The solver's kernels and that for two boxes get a third copy, of
 * 16 lanes, for AVX-512, which only solver/schedule.wide.c and narrowphase/manifolds.wide.c reach.
 * All give the same bits; a world picks when it is created. */
#ifndef SCREE_CORE_SIMD_H
#define SCREE_CORE_SIMD_H

typedef enum scree_simd { SCREE_SIMD_BASELINE, SCREE_SIMD_AVX2, SCREE_SIMD_AVX512 } scree_simd;

/* The name of a wide function in the copy being compiled. Other files get the baseline copy. */
#if defined(SCREE_WIDE_AVX512)
#define SCREE_WIDE(name) name##_avx512
#elif defined(SCREE_WIDE_AVX2)
#define SCREE_WIDE(name) name##_avx2
#else
#define SCREE_WIDE(name) name##_baseline
#endif

/* Declares both copies, for a function that ordinary files call through SCREE_PICK. */
#define SCREE_WIDE_ENTRY(result, name, parameters)                                                 \
    result name##_baseline parameters;                                                             \
    result name##_avx2 parameters

#if defined(SCREE_HAS_AVX2)
#define SCREE_PICK(simd, name) ((simd) >= SCREE_SIMD_AVX2 ? name##_avx2 : name##_baseline)
#else
#define SCREE_PICK(simd, name) ((void)(simd), name##_baseline)
#endif

#endif
