#include "broadphase/overload.h"

#include "core/error.h"

enum { SAMPLES = 101 };

/* Of two equal spheres whose boxes meet, half overlap. Of those that only speed brings together,
 * next to none do. */
scree_status scree_overload_of(const scree_rows *rows, const uint32_t *owners,
                               const uint32_t *others, size_t count)
{
    size_t overlapping = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        uint32_t a = owners[i * count / SAMPLES];
        uint32_t b = others[i * count / SAMPLES];
        overlapping += vec3_length(rows_offset(rows, b, a)) <
                       rows->velocity[a].radius + rows->velocity[b].radius;
    }
    return 4 * overlapping > SAMPLES ? SCREE_TOO_DENSE : SCREE_TOO_FAST;
}

scree_status scree_explain_overload(scree_status status)
{
    const char *cause = "too many bodies overlap in one place";
    const char *cure = "create them further apart, or part them by masks";
    if (status == SCREE_TOO_FAST) {
        cause = "too many bodies may cross each other's paths in one step";
        cure = "use a shorter dt";
    } else if (status == SCREE_TOO_MANY_PIECES) {
        cause = "too many triangles or compound parts are within reach in one step";
        cure = "use coarser shapes or a shorter dt";
    } else if (status != SCREE_TOO_DENSE) {
        return status;
    }
    return scree_fail(SCREE_LIMIT_EXCEEDED,
                      "%s: a block of neighbours is over the limit of %d pairs a body plus %d; %s",
                      cause, SCREE_MAX_PAIRS_PER_BODY, SCREE_SPARE_PAIRS_PER_BLOCK, cure);
}
