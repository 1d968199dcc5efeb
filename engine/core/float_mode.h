/* The one floating-point mode that the engine computes in, whatever the caller has set: round to
 * nearest, no traps, and denormals kept. WebAssembly cannot flush them, and x86 and AArch64 flush
 * different results, so only the standard's arithmetic gives the same bits everywhere. */
#ifndef SCREE_CORE_FLOAT_MODE_H
#define SCREE_CORE_FLOAT_MODE_H

#include <fenv.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__aarch64__)
typedef struct scree_float_mode {
    uint64_t control, flags;
} scree_float_mode;
#else
typedef fenv_t scree_float_mode;
#endif

/* Returns the mode that was in force. */
scree_float_mode scree_float_mode_enter(void);
void scree_float_mode_restore(const scree_float_mode *mode);

#endif
