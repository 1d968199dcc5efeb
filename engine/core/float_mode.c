#include "core/float_mode.h"

#if defined(__x86_64__)

enum { ALL_TRAPS_MASKED = 0x1f80 };

scree_float_mode scree_float_mode_enter(void)
{
    scree_float_mode before = {.control = __builtin_ia32_stmxcsr()};
    __builtin_ia32_ldmxcsr(ALL_TRAPS_MASKED);
    return before;
}

void scree_float_mode_restore(const scree_float_mode *mode)
{
    __builtin_ia32_ldmxcsr((unsigned)mode->control);
}

#elif defined(__aarch64__)

scree_float_mode scree_float_mode_enter(void)
{
    scree_float_mode before;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(before.control), "=r"(before.flags));
    __asm__ volatile("msr fpcr, xzr");
    return before;
}

void scree_float_mode_restore(const scree_float_mode *mode)
{
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(mode->control), "r"(mode->flags));
}

#else

scree_float_mode scree_float_mode_enter(void)
{
    fenv_t before;
    (void)fegetenv(&before);
    (void)fesetenv(FE_DFL_ENV);
    return before;
}

void scree_float_mode_restore(const scree_float_mode *mode)
{
    (void)fesetenv(mode);
}

#endif
