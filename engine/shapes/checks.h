/* Checks of a caller's input that several makers of forms share. */
#ifndef SCREE_SHAPES_CHECKS_H
#define SCREE_SHAPES_CHECKS_H

#include "core/error.h"
#include "shapes/form.h"

static inline scree_status check_size(const char *field, float size)
{
    if (size >= SCREE_MIN_SIZE && size <= SCREE_MAX_SIZE) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT, "%s is %g; it must be from %g to %g m", field,
                      (double)size, (double)SCREE_MIN_SIZE, (double)SCREE_MAX_SIZE);
}

static inline scree_status check_item_count(const char *field, size_t count, size_t least,
                                            size_t most)
{
    if (count >= least && count <= most) {
        return SCREE_OK;
    }
    return scree_fail(count < least ? SCREE_INVALID_ARGUMENT : SCREE_LIMIT_EXCEEDED,
                      "%s is %zu; it must be from %zu to %zu", field, count, least, most);
}

static inline scree_status check_items(const char *field, const void *items)
{
    if (!items) {
        scree_fail(SCREE_INVALID_ARGUMENT, "%s is NULL; it must be an array", field);
        return SCREE_INVALID_ARGUMENT;
    }
    return SCREE_OK;
}

static inline bool is_local_point(scree_vec3 point)
{
    return vec3_is_finite(point) && vec3_largest(vec3_abs(point)) <= SCREE_MAX_SIZE;
}

static inline scree_status check_local_points(const char *field, const scree_vec3 *points,
                                              size_t count)
{
    SCREE_TRY(check_items(field, points));
    for (size_t i = 0; i < count; i++) {
        if (!is_local_point(points[i])) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "%s[%zu] is (%g, %g, %g); it must be finite and within %g m of the "
                              "origin",
                              field, i, (double)points[i].x, (double)points[i].y,
                              (double)points[i].z, (double)SCREE_MAX_SIZE);
        }
    }
    return SCREE_OK;
}

#endif
