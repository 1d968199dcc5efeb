/* Carries an error's message from the thread of a job to the thread of the call. */
#ifndef SCREE_SNAPSHOT_FAULT_H
#define SCREE_SNAPSHOT_FAULT_H

#include "core/error.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* All zero is none. */
typedef struct scree_fault {
    atomic_bool taken;
    scree_status status;
    char cause[400];
} scree_fault;

/* Passes a job's status through, and keeps the first failure. */
static inline scree_status fault_note(scree_fault *fault, scree_status status)
{
    if (status != SCREE_OK && !atomic_exchange(&fault->taken, true)) {
        const char *after_call = strstr(scree_last_error().message, ": ");
        fault->status = status;
        (void)snprintf(fault->cause, sizeof fault->cause, "%s", after_call ? after_call + 2 : "");
    }
    return status;
}

/* Records what was kept as this thread's error. */
static inline scree_status fault_raise(const scree_fault *fault)
{
    bool has_cause = fault->status != SCREE_OK && fault->status != SCREE_OUT_OF_MEMORY;
    return has_cause ? scree_fail(fault->status, "%s", fault->cause) : fault->status;
}

#endif
