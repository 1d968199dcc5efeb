#ifndef SCREE_QUERY_H
#define SCREE_QUERY_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scree_ray {
    scree_point origin;
    scree_vec3 translation;
} scree_ray;

typedef struct scree_filter {
    uint64_t mask;     /* all bits: the categories to find */
    scree_body ignore; /* null */
    bool sensors;      /* false */
} scree_filter;
scree_filter scree_filter_default(void);

typedef struct scree_hit {
    scree_body body; /* null: a miss */
    scree_point point;
    scree_vec3 normal;
    float fraction; /* of the translation; 0 if the cast starts inside */
    uint32_t part;  /* the caller's triangle or compound part */
} scree_hit;

/* A NULL filter is the default one. Casts give the nearest hit. */
scree_hit scree_cast_ray(const scree_world *world, scree_ray ray, const scree_filter *filter);
scree_status scree_cast_rays(const scree_world *world, const scree_ray *rays, size_t count,
                             const scree_filter *filter, scree_hit *hits);
scree_hit scree_cast_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, scree_vec3 translation, const scree_filter *filter);
size_t scree_overlap_aabb(const scree_world *world, scree_aabb box, const scree_filter *filter,
                          scree_body *out, size_t capacity);
size_t scree_overlap_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, const scree_filter *filter, scree_body *out,
                           size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
