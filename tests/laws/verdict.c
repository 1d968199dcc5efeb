#include "laws/verdict.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void verdict_describe(verdict *result, const char *format, ...)
{
    char phrase[VERDICT_TEXT_SIZE / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    size_t used = strlen(result->scene);
    snprintf(result->scene + used, sizeof result->scene - used, "%s%s", used ? ", " : "", phrase);
}

void verdict_observe(verdict *result, const char *name, double figure, double bound, double time)
{
    law *found = result->laws;
    while (found < result->laws + result->law_count && strcmp(found->name, name) != 0)
        found++;
    if (found == result->laws + result->law_count) {
        assert(result->law_count < VERDICT_MAX_LAWS);
        result->law_count++;
        *found = (law){.name = name, .bound = bound, .worst = -INFINITY};
    }
    found->latest = isnan(figure) ? INFINITY : figure;
    if (found->latest > found->worst) {
        found->worst = found->latest;
        found->time = time;
    }
}

double verdict_severity(const verdict *result)
{
    double severity = result->error[0] ? INFINITY : 0;
    for (const law *each = result->laws; each < result->laws + result->law_count; each++)
        if (each->worst > 0)
            severity = fmax(severity, each->worst / each->bound);
    return severity;
}

void verdict_print(const verdict *result, FILE *out)
{
    if (result->error[0])
        fprintf(out, "%s; ", result->error);
    for (const law *each = result->laws; each < result->laws + result->law_count; each++)
        if (each->worst > each->bound)
            fprintf(out, "%s %.3g > %.3g at %.2f s; ", each->name, each->worst, each->bound,
                    each->time);
    fprintf(out, "[%s]", result->scene);
}
