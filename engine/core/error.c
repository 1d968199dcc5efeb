#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local scree_call_state last;

scree_call_state *scree_this_call(void)
{
    return &last;
}

scree_float_mode scree_call_begin(const char *name)
{
    last.status = SCREE_OK;
    last.call = name;
    return scree_float_mode_enter();
}

scree_status scree_fail(scree_status status, const char *format, ...)
{
    int written =
        snprintf(last.message, SCREE_MESSAGE_CAPACITY, "%s: ", last.call ? last.call : "scree");
    size_t prefix = written > 0 ? (size_t)written : 0;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(last.message + prefix, SCREE_MESSAGE_CAPACITY - prefix, format, values);
    va_end(values);
    last.status = status;
    return status;
}

void scree_note_item(size_t index)
{
    size_t length = strlen(last.message);
    (void)snprintf(last.message + length, SCREE_MESSAGE_CAPACITY - length, " (item %zu)", index);
}

scree_error scree_last_error(void)
{
    return (scree_error){last.status, last.status == SCREE_OK ? "" : last.message};
}
