#include "queries/volumes.h"

#include "queries/images.h"
#include "queries/shortlist.h"

typedef struct cast_search {
    const scree_bodies *bodies;
    const scree_posed_shape *moving;
    scree_precise travel;
    scree_nearest_hit best;
} cast_search;

static float cast_at_body(void *context, uint32_t row, scree_point shift)
{
    cast_search *job = context;
    uint32_t slot = job->bodies->rows.tag[row].slot;
    scree_nearest_hit hit;
    if (scree_posed_shape_cast(posed_shape_moved(*job->moving, shift), job->travel,
                               scree_posed_shape_of_body(job->bodies, row), job->best.fraction,
                               &hit) &&
        nearest_hit_yields(&job->best, hit.fraction, slot) &&
        (hit.fraction == 0 || scree_image_holds(job->bodies, row, hit.point))) {
        job->best = hit;
        job->best.point = precise_sub(hit.point, shift);
        job->best.slot = slot;
    }
    return limit_above(job->best.fraction);
}

scree_hit scree_search_cast(const scree_search *search, const scree_posed_shape *moving,
                            scree_vec3 translation)
{
    float share = searched_share(translation);
    scree_vec3 travel = vec3_scale(translation, share);
    cast_search job = {search->bodies, moving, precise(travel), nearest_hit_none()};
    scree_aabb start = scree_posed_shape_bounds(moving);
    scree_search_images(search, start, travel, cast_at_body, &job);
    return nearest_hit_report(&job.best, search->bodies, share);
}

typedef struct overlap_search {
    const scree_bodies *bodies;
    const scree_posed_shape *posed_shape;
    scree_aabb bounds;
    scree_shortlist list;
} overlap_search;

static bool body_precedes(const void *a, const void *b)
{
    return handle_slot(*(const scree_body *)a) < handle_slot(*(const scree_body *)b);
}

static double test_overlap(void *context, uint32_t row, scree_point shift)
{
    const overlap_search *job = context;
    return scree_posed_shapes_overlap(posed_shape_moved(*job->posed_shape, shift),
                                      scree_posed_shape_of_body(job->bodies, row))
               ? 0
               : HUGE_VAL;
}

static float note_overlap(void *context, uint32_t row, scree_point shift)
{
    overlap_search *job = context;
    if (test_overlap(job, row, shift) == 0 &&
        scree_image_is_first(job->bodies, row, job->bounds, vec3_splat(0), shift, 0, test_overlap,
                             job)) {
        scree_body body = bodies_handle(job->bodies, job->bodies->rows.tag[row].slot);
        scree_shortlist_offer(&job->list, &body);
    }
    return 1;
}

size_t scree_search_overlaps(const scree_search *search, const scree_posed_shape *posed_shape,
                             scree_body *out, size_t capacity)
{
    overlap_search job = {search->bodies,
                          posed_shape,
                          scree_posed_shape_bounds(posed_shape),
                          {out, sizeof *out, capacity, body_precedes, 0}};
    scree_search_images(search, job.bounds, vec3_splat(0), note_overlap, &job);
    return scree_shortlist_close(&job.list);
}
