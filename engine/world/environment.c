#include "world/environment.h"

#include "core/error.h"
#include "core/parallel.h"
#include "platform/openmp.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\r\v\f"

/* A variable's value without the blanks around it. Unset is empty. */
typedef struct setting {
    const char *text;
    size_t length;
} setting;

static setting read_setting(const char *name)
{
    const char *text = getenv(name);
    text = text ? text + strspn(text, BLANKS) : "";
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1])) {
        length--;
    }
    return (setting){text, length};
}

/* In either case. Not by tolower(), which in a Turkish locale has another idea of "I". */
static bool setting_is(setting value, const char *word)
{
    bool same = value.length == strlen(word);
    for (size_t i = 0; same && i < value.length; i++) {
        char letter = value.text[i];
        same = (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) == word[i];
    }
    return same;
}

static scree_status default_threads(int *threads)
{
    setting value = read_setting("SCREE_THREADS");
    if (value.length == 0) {
        int usual = scree_default_thread_count();
        *threads = usual < SCREE_MAX_THREADS ? usual : SCREE_MAX_THREADS;
        return SCREE_OK;
    }
    char *end;
    long count = strtol(value.text, &end, 10);
    if (end != value.text + value.length || count < 1 || count > SCREE_MAX_THREADS) {
        return scree_fail(
            SCREE_INVALID_ARGUMENT,
            "SCREE_THREADS is \"%.64s\"; it must be a whole number from 1 to %d, or empty",
            value.text, SCREE_MAX_THREADS);
    }
    *threads = (int)count;
    return SCREE_OK;
}

scree_status scree_choose_threads(const scree_runtime *runtime, const char *field, int asked,
                                  int *threads)
{
    if (asked < 0 || asked > SCREE_MAX_THREADS) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "%s is %d; it must be from 1 to %d, or 0 for the default", field, asked,
                          SCREE_MAX_THREADS);
    }
    if (asked == 0) {
        SCREE_TRY(default_threads(&asked));
    }
    *threads = runtime->run_workers || scree_has_openmp() ? asked : 1;
    return SCREE_OK;
}

scree_simd scree_widest_simd(void)
{
#if defined(SCREE_HAS_AVX512)
    if (scree_cpu_has_avx512()) {
        return SCREE_SIMD_AVX512;
    }
#endif
#if defined(SCREE_HAS_AVX2)
    if (scree_cpu_has_avx2()) {
        return SCREE_SIMD_AVX2;
    }
#endif
    return SCREE_SIMD_BASELINE;
}

static scree_simd fastest_simd(void)
{
    scree_simd widest = scree_widest_simd();
#if defined(SCREE_HAS_AVX512)
    if (widest == SCREE_SIMD_AVX512 && scree_cpu_slows_for_avx512()) {
        return SCREE_SIMD_AVX2;
    }
#endif
    return widest;
}

scree_status scree_choose_simd(scree_simd *simd)
{
    static const char *const choices[] = {"baseline", "baseline, avx2", "baseline, avx2, avx512"};
    setting value = read_setting("SCREE_SIMD");
    if (value.length == 0) {
        *simd = fastest_simd();
        return SCREE_OK;
    }
    scree_simd widest = scree_widest_simd();
    for (int path = 0; path <= (int)widest; path++) {
        if (setting_is(value, scree_simd_name((scree_simd)path))) {
            *simd = (scree_simd)path;
            return SCREE_OK;
        }
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "SCREE_SIMD is \"%.64s\"; on this CPU it must be %s or empty", value.text,
                      choices[widest]);
}

const char *scree_simd_name(scree_simd simd)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[simd];
}
