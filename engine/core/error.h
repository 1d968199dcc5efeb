/* The calling thread's last error, and the guard that opens every public call. */
#ifndef SCREE_CORE_ERROR_H
#define SCREE_CORE_ERROR_H

#include "core/float_mode.h"

#include <scree/types.h>

/* Returns from the enclosing function with the status of `call`, unless that is SCREE_OK. */
#define SCREE_TRY(call)                                                                            \
    do {                                                                                           \
        scree_status tried_ = (call);                                                              \
        if (tried_ != SCREE_OK) {                                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* The first statement of a public call. It clears the last error, names the call for messages, and
 * holds the engine's floating-point mode until the call returns. */
#define SCREE_ENTER()                                                                              \
    __attribute__((cleanup(scree_float_mode_restore), unused)) scree_float_mode callers_mode_ =    \
        scree_call_begin(__func__)

scree_float_mode scree_call_begin(const char *name);

enum { SCREE_MESSAGE_CAPACITY = 512 };

typedef struct scree_call_state {
    scree_status status;
    const char *call;
    char message[SCREE_MESSAGE_CAPACITY];
} scree_call_state;

/* The calling thread's, to be set aside while the host's code may make calls of its own. */
scree_call_state *scree_this_call(void);

/* To MinGW, plain "printf" is Microsoft's old one, which the build does not use. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SCREE_PRINTF(text, values) __attribute__((format(gnu_printf, text, values)))
#else
#define SCREE_PRINTF(text, values) __attribute__((format(printf, text, values)))
#endif

/* Records "<call>: <message>" and returns `status`. Jobs of a parallel loop may run on another
 * thread, so they return a bare status and leave the message to the loop's caller. */
SCREE_PRINTF(2, 3)
__attribute__((cold)) scree_status scree_fail(scree_status status, const char *format, ...);

/* Adds to the last error which item of a bulk call it is about. */
void scree_note_item(size_t index);

#endif
