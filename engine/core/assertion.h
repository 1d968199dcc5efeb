/* Invariants. They are checked only in a build with SCREE_CHECKED, which the project's own Debug
 * and sanitizer builds are: no library that is built for users can stop their program. */
#ifndef SCREE_CORE_ASSERTION_H
#define SCREE_CORE_ASSERTION_H

#if defined(SCREE_CHECKED)
#define SCREE_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define SCREE_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
