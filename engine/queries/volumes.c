#include "queries/volumes.h"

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

/* The caller's array is a heap with the highest slot on top, so a short one needs no more memory
 * to keep the lowest. */
typedef struct overlap_search {
    const scree_bodies *bodies;
    const scree_posed_shape *posed_shape;
    scree_body *heap;
    size_t capacity, count;
} overlap_search;

static void heap_add(scree_body *heap, size_t count, scree_body body)
{
    size_t at = count;
    for (; at > 0 && handle_slot(heap[(at - 1) / 2]) < handle_slot(body); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = body;
}

static void heap_replace_top(scree_body *heap, size_t count, scree_body body)
{
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && handle_slot(heap[child + 1]) > handle_slot(heap[child]);
        if (handle_slot(heap[child]) < handle_slot(body)) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = body;
}

static void heap_sort(scree_body *heap, size_t count)
{
    for (; count > 1; count--) {
        scree_body highest = heap[0];
        heap_replace_top(heap, count - 1, heap[count - 1]);
        heap[count - 1] = highest;
    }
}

static float note_overlap(void *context, uint32_t row)
{
    overlap_search *job = context;
    if (scree_posed_shapes_overlap(*job->posed_shape,
                                   scree_posed_shape_of_body(job->bodies, row))) {
        scree_body body = bodies_handle(job->bodies, job->bodies->rows.tag[row].slot);
        if (job->count < job->capacity) {
            heap_add(job->heap, job->count, body);
        } else if (job->capacity > 0 && handle_slot(body) < handle_slot(job->heap[0])) {
            heap_replace_top(job->heap, job->capacity, body);
        }
        job->count++;
    }
    return 1;
}

size_t scree_search_overlaps(const scree_search *search, const scree_posed_shape *posed_shape,
                             scree_body *out, size_t capacity)
{
    overlap_search job = {search->bodies, posed_shape, out, capacity, 0};
    search_within(search, scree_posed_shape_bounds(posed_shape), note_overlap, &job);
    heap_sort(out, size_min(job.count, capacity));
    return job.count;
}
