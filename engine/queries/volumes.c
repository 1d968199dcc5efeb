#include "queries/volumes.h"

#include "queries/shortlist.h"

typedef struct cast_search {
    const scree_bodies *bodies;
    const scree_posed_shape *moving;
    scree_precise travel;
    scree_nearest_hit best;
} cast_search;

static float cast_at_body(void *context, uint32_t row)
{
    cast_search *job = context;
    uint32_t slot = job->bodies->rows.tag[row].slot;
    scree_nearest_hit hit;
    if (scree_posed_shape_cast(*job->moving, job->travel,
                               scree_posed_shape_of_body(job->bodies, row), job->best.fraction,
                               &hit) &&
        nearest_hit_yields(&job->best, hit.fraction, slot)) {
        job->best = hit;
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
    SCREE_PICK(search->simd, scree_search_along)(search, &start, travel, cast_at_body, &job);
    return nearest_hit_report(&job.best, search->bodies, share);
}

typedef struct overlap_search {
    const scree_bodies *bodies;
    const scree_posed_shape *posed_shape;
    scree_shortlist list;
} overlap_search;

static bool body_precedes(const void *a, const void *b)
{
    return handle_slot(*(const scree_body *)a) < handle_slot(*(const scree_body *)b);
}

static float note_overlap(void *context, uint32_t row)
{
    overlap_search *job = context;
    if (scree_posed_shapes_overlap(*job->posed_shape,
                                   scree_posed_shape_of_body(job->bodies, row))) {
        scree_body body = bodies_handle(job->bodies, job->bodies->rows.tag[row].slot);
        scree_shortlist_offer(&job->list, &body);
    }
    return 1;
}

size_t scree_search_overlaps(const scree_search *search, const scree_posed_shape *posed_shape,
                             scree_body *out, size_t capacity)
{
    overlap_search job = {
        search->bodies, posed_shape, {out, sizeof *out, capacity, body_precedes, 0}};
    search_within(search, scree_posed_shape_bounds(posed_shape), note_overlap, &job);
    return scree_shortlist_close(&job.list);
}
