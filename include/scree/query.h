/** @file
 * Rays, shape casts, overlaps and the contacts of a shape.
 *
 * Queries see the world as it is now, edits since the last step included, and may run from many
 * threads at once. A NULL filter is the default one. A failed cast looks like a miss, and a failed
 * overlap finds nothing: scree_last_error() tells them apart.
 *
 * In a periodic cell a query meets every image of a body, and gives points beside itself, which may
 * be outside the cell. A cast is followed for 1024 lengths of the cell. */
#ifndef SCREE_QUERY_H
#define SCREE_QUERY_H

#include <scree/contact.h>
#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The segment from `origin` to `origin + translation`. */
typedef struct scree_ray {
    scree_point origin;     /**< Where it starts. */
    scree_vec3 translation; /**< Its direction times its length, in metres. */
} scree_ray;

/** Which bodies a query finds. Start from scree_filter_default(). */
typedef struct scree_filter {
    uint64_t mask;     /**< The categories to find. Default all bits. */
    scree_body ignore; /**< A body to leave out, such as the caster's own. Default null. */
    bool sensors;      /**< Whether to find sensors too. Default false. */
} scree_filter;

/** The filter that finds every body but sensors. */
scree_filter scree_filter_default(void);

/** What a cast met first. */
typedef struct scree_hit {
    scree_body body;   /**< Null: a miss. */
    scree_point point; /**< In the world. */
    scree_vec3 normal; /**< The unit normal of the body's surface, pointing out of it. */
    float fraction;    /**< Of the translation, from 0 to 1; 0 if the cast starts inside. */
    uint32_t part;     /**< The caller's index of the triangle or compound part. */
} scree_hit;

/** Finds the nearest hit of a ray. */
scree_hit scree_cast_ray(const scree_world *world, scree_ray ray, const scree_filter *filter);

/** Lists every body on a ray, each once at its nearest hit and the nearest first, and returns their
 * full count. A short array gets the nearest. */
size_t scree_cast_ray_all(const scree_world *world, scree_ray ray, const scree_filter *filter,
                          scree_hit *out, size_t capacity);

/** Casts `count` rays in parallel, and writes the nearest hit of `rays[i]` to `hits[i]`. */
scree_status scree_cast_rays(const scree_world *world, const scree_ray *rays, size_t count,
                             const scree_filter *filter, scree_hit *hits);

/** Finds the nearest hit of a shape, scaled by `scale` (above 0), as it moves from `pose` by
 * `translation` metres without turning. If it starts in touch with a body, the normal is the
 * shortest way out of that body, whichever way it moves. */
scree_hit scree_cast_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, scree_vec3 translation, const scree_filter *filter);

/** Lists the bodies that overlap a box, each once, and returns their full count. A box whose lower
 * corner lies above its upper one is refused. */
size_t scree_overlap_aabb(const scree_world *world, scree_aabb box, const scree_filter *filter,
                          scree_body *out, size_t capacity);

/** Lists the bodies that overlap a shape, scaled by `scale` (above 0) and placed at `pose`, each
 * once, and returns their full count. */
size_t scree_overlap_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, const scree_filter *filter, scree_body *out,
                           size_t capacity);

/** Lists the points at which bodies are within `margin` metres (at least 0) of a shape, scaled by
 * `scale` (above 0) and placed at `pose`, and returns their full count.
 *
 * Each body is `a`, so a normal points out of it, and is the way to move the shape clear. `b` is
 * null, `part_b` is the shape's part, and the force is zero. Each pair of parts or triangles gives
 * up to four points, and a body's points come together. */
size_t scree_collide_shape(const scree_world *world, scree_shape shape, float scale,
                           scree_pose pose, float margin, const scree_filter *filter,
                           scree_contact *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
