#include "broadphase/resting_search.h"

#include "bodies/state.h"
#include "broadphase/course_search.h"
#include "broadphase/images.h"
#include "broadphase/planes.h"

/* A leaf with more resting bodies than this in its box is sparse: its bodies ask one by one. */
enum { MANY_RESTING = 32 };

static bool note_resting(void *context, uint32_t slot, scree_box box)
{
    scree_resting_search *job = context;
    if (!(job->bodies->locations.items[slot] & SCREE_RESTING)) {
        return true; /* it has woken in this step */
    }
    scree_wide_box boxes = wide_box_splat(box);
    scree_mask met = wide_box_overlaps(&job->askers, &boxes);
    if (box_is_of_plane(box)) {
        if (job->is_across) {
            return true; /* it is the same in every image */
        }
        met = boxes_reach_plane(&job->askers, &job->bodies->rows, bodies_row(job->bodies, slot));
    }
    job->status = SCREE_EXTEND(job->scratch, &job->found, 1);
    if (job->status != SCREE_OK || job->limit-- == 0) {
        return false;
    }
    job->flags |= job->bodies->rows.tag[bodies_row(job->bodies, slot)].flags;
    uint32_t askers = mask_bits(met) & job->asker_bits;
    job->found.items[job->found.count] = (scree_sort_item){askers, slot};
    job->found.count += askers != 0;
    return true;
}

/* From the awake tree's frame to the forests'. A resting body's box has no margin, which for a huge
 * one would be huge, so the askers bring the other half too. */
SCREE_INLINE scree_wide_box to_world(const scree_resting_search *job, const scree_wide_box *boxes,
                                     scree_lanes half_margin)
{
    scree_wide3 origin = wide3_splat(job->origin);
    scree_wide3 padding = wide3_add((scree_wide3){half_margin, half_margin, half_margin},
                                    wide3_splat(vec3_scale(vec3_abs(job->origin), 4e-7F)));
    return (scree_wide_box){wide3_add(wide3_sub(boxes->lower, padding), origin),
                            wide3_add(wide3_add(boxes->upper, padding), origin)};
}

SCREE_INLINE scree_lanes half_margins(const scree_rows *rows, scree_range leaf)
{
    uint32_t at[SCREE_LANES];
    lane_indices(at, leaf.first, leaf.end);
    return wide_half_margin(gather_surface(rows, at).size, gather_angular(rows->velocity, at).w);
}

static bool stop_at_any(void *context, uint32_t slot, scree_box box)
{
    (void)context;
    (void)slot;
    (void)box;
    return false;
}

bool SCREE_WIDE(scree_are_in_the_open)(const scree_resting_search *job, scree_box box,
                                       scree_range items)
{
    const scree_rows *rows = &job->bodies->rows;
    if (job->forest->count == 0 || rows->cell) {
        return job->forest->count == 0;
    }
    float size = 0;
    for (uint32_t row = items.first; row < items.end; row++) {
        size = float_max(size, rows->surface[row].size);
    }
    scree_wide_box boxes = wide_box_splat(box);
    boxes = to_world(job, &boxes, wide_half_margin(lanes_splat(size), lanes_splat(size)));
    box = (scree_box){wide3_lane(&boxes.lower, 0), wide3_lane(&boxes.upper, 0)};
    return SCREE_WIDE(scree_forest_visit)(job->forest, job->bodies, box, stop_at_any, NULL);
}

/* Asks from the box's other images. A body may then be noted more than once. */
static __attribute__((noinline)) bool visit_across(scree_resting_search *job, scree_box box)
{
    scree_images images;
    SCREE_WIDE(scree_list_images)
    (&images, job->bodies->rows.cell, (scree_point){0, 0, 0}, box, job->bounds);
    scree_wide_box askers = job->askers;
    bool complete = true;
    job->is_across = true;
    for (uint32_t i = 1; complete && i < images.count; i++) {
        job->askers = wide_box_image(&askers, images.shifts[i]);
        complete = SCREE_WIDE(scree_forest_visit)(
            job->forest, job->bodies, box_image(box, images.shifts[i]), note_resting, job);
    }
    job->is_across = false;
    job->askers = askers;
    return complete;
}

static void merge_repeats(scree_sort_items *found)
{
    size_t last = 0;
    for (size_t i = 1; i < found->count; i++) {
        if (found->items[i].key == found->items[last].key) {
            found->items[last].value |= found->items[i].value;
        } else {
            found->items[++last] = found->items[i];
        }
    }
    found->count = last + 1;
}

/* Sorted by slot, so that the shape of the forest has no say. `complete` is false past `limit`. */
static scree_status find_resting(scree_resting_search *job, scree_box box, uint32_t asker_bits,
                                 size_t limit, bool *complete)
{
    job->found.count = 0;
    job->asker_bits = asker_bits;
    job->limit = limit;
    *complete = SCREE_WIDE(scree_forest_visit)(job->forest, job->bodies, box, note_resting, job);
    if (job->bodies->rows.cell) {
        *complete = *complete && visit_across(job, box);
    }
    SCREE_TRY(job->status);
    size_t count = job->found.count;
    if (*complete && count > 1) {
        SCREE_TRY(SCREE_EXTEND(job->scratch, &job->found, count));
        scree_sort_here(job->found.items, job->found.items + count, count);
        if (job->bodies->rows.cell) {
            merge_repeats(&job->found);
        }
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_resting_near_leaf)(scree_resting_search *job,
                                                 const scree_wide_box *boxes, scree_range leaf)
{
    uint32_t size = leaf.end - leaf.first;
    job->askers = to_world(job, boxes, half_margins(&job->bodies->rows, leaf));
    return find_resting(job, wide_box_union(&job->askers, size), bits_first(size), MANY_RESTING,
                        &job->is_shared);
}

scree_status SCREE_WIDE(scree_add_resting_pairs)(scree_resting_search *job, scree_pairs *pairs,
                                                 uint32_t row, uint32_t lane)
{
    if (!job->is_shared) {
        scree_box own = {wide3_lane(&job->askers.lower, lane),
                         wide3_lane(&job->askers.upper, lane)};
        bool complete;
        SCREE_TRY(find_resting(job, own, 1U << lane, SIZE_MAX, &complete));
    }
    size_t first = pairs->others.count;
    size_t count = first;
    SCREE_TRY(pairs_make_room(pairs, first, job->found.count, job->scratch));
    for (size_t i = 0; i < job->found.count; i++) {
        pairs->owners.items[count] = row;
        pairs->others.items[count] = bodies_row(job->bodies, job->found.items[i].key);
        count += job->found.items[i].value >> lane & 1;
    }
    if (SCREE_RARELY(count - first > MANY_RESTING) && !job->bodies->rows.cell) {
        count = first + SCREE_WIDE(scree_courses_sift_resting)(job->bodies, job->step, row,
                                                               pairs->others.items + first,
                                                               count - first);
    }
    pairs->owners.count = pairs->others.count = count;
    return SCREE_OK;
}
