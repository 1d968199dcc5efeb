/* Bodies are placed in batches, and a batch in rounds. In a round each waiting body looks, by
 * itself and with random numbers of its own, for a place that is clear of those that have settled.
 * Where two of a round then overlap, the later one waits for the next. So threads cannot matter. */
#include "filling/places.h"

#include "core/error.h"
#include "filling/grid.h"
#include "queries/images.h"
#include "queries/posed_shape.h"

enum {
    /* Plain tries keep a thin filling uniform. Alone they would all but stall at a third by volume,
     * so later ones are nudged away from what they overlap, into any gap nearby. */
    PLAIN_TRIES = 16,
    MOST_TRIES = 4096,
    MOST_NUDGES = 8,
    /* A batch adds one body for this many that are placed, so that few of it meet each other. */
    PLACED_PER_NEWCOMER = 8,
    CELLS_PER_BODY = 2,
    BODIES_PER_JOB = 64
};

/* A nudge goes past the touch, or it would never leave the wedge between two bodies. */
#define NUDGE_PER_DEPTH 1.5

/* The share of its radius that a body keeps from the region's faces, and a sphere from another. */
#define CLEARANCE 1e-4

typedef enum progress { WAITING, PROPOSED, SETTLED } progress;

typedef struct spot {
    scree_point centre; /* of the form's bounding sphere */
    float radius;
    bool is_sphere, has_lost;
    uint8_t progress;
    uint32_t tries;
    scree_vec3 half; /* of a box about the centre */
    scree_quat rotation;
} spot;

typedef struct placing {
    const scree_filling *filling;
    scree_grid grid;
    SCREE_ARRAY(spot) spots;
    uint32_t first;       /* of the batch */
    _Atomic uint32_t end; /* of the batch, or else its first body that found no room */
    atomic_size_t entry_count, loser_count; /* of the round */
    scree_body_def *out;
} placing;

static const scree_form *form_of(const scree_filling *filling, uint32_t index)
{
    const scree_shape_store *shapes = filling->search.bodies->shapes;
    return shape_store_form(shapes, shape_store_lookup(shapes, filling->defs[index].shape, false));
}

static scree_pose pose_at(const scree_filling *filling, uint32_t index, const spot *at)
{
    scree_frame frame = frame_of(at->rotation);
    scree_precise centroid = precise(form_of(filling, index)->mass.centroid);
    return (scree_pose){precise_add_scaled(at->centre, frame_apply(&frame, centroid),
                                           -(double)filling->defs[index].scale),
                        at->rotation};
}

static scree_posed_shape shape_at(const scree_filling *filling, uint32_t index, const spot *at)
{
    return scree_posed_shape_of_form(form_of(filling, index), filling->defs[index].scale,
                                     pose_at(filling, index, at));
}

static scree_aabb box_of(const spot *at)
{
    return aabb_pad((scree_aabb){at->centre, at->centre}, precise(at->half));
}

/* ---- What is in the way ---------------------------------------------------------------------- */

typedef struct probe {
    const placing *job;
    uint32_t index;
    const spot *own;
    progress among;
    bool nudges; /* else the first overlap ends the search */

    /* The deepest overlap. The lower number wins a tie. */
    double depth;
    uint32_t number;
    scree_precise away;
} probe;

static bool note_overlap(probe *look, double depth, uint32_t number, scree_precise away)
{
    if (depth > look->depth || (depth == look->depth && number < look->number)) {
        look->depth = depth;
        look->number = number;
        look->away = away;
    }
    return look->nudges;
}

/* A guess, which need only be of the right size. */
static double depth_of_shapes(const probe *look)
{
    const scree_filling *filling = look->job->filling;
    return 0.5 * form_of(filling, look->index)->inner_radius * filling->defs[look->index].scale;
}

SCREE_INLINE bool probe_spot(void *context, uint32_t index)
{
    probe *look = context;
    const spot *own = look->own;
    const spot *other = &look->job->spots.items[index];
    /* Those of this batch are being written, unless they have settled. */
    if (other->progress != look->among || (look->among == PROPOSED && index >= look->index)) {
        return true;
    }
    scree_precise away = precise_sub(own->centre, other->centre);
    double radii = (double)own->radius + other->radius;
    double square = precise_dot(away, away);
    if (square >= radii * radii) {
        return true;
    }
    if (own->is_sphere && other->is_sphere) {
        return note_overlap(look, radii - sqrt(square), index, away);
    }
    const scree_filling *filling = look->job->filling;
    scree_precise halves = precise_add(precise(own->half), precise(other->half));
    if (precise_largest(precise_sub(precise_abs(away), halves)) > 0 ||
        !scree_posed_shapes_overlap(shape_at(filling, look->index, own),
                                    shape_at(filling, index, other))) {
        return true;
    }
    return note_overlap(look, double_min(radii - sqrt(square), depth_of_shapes(look)), index, away);
}

static float probe_body(void *context, uint32_t row, scree_point shift)
{
    probe *look = context;
    const scree_filling *filling = look->job->filling;
    const scree_rows *rows = &filling->search.bodies->rows;
    scree_precise away = precise_sub(precise_add(look->own->centre, shift), rows->position[row]);
    double depth = (double)look->own->radius + rows->velocity[row].radius - precise_length(away);
    if (depth <= 0) {
        return 1;
    }
    if (!look->own->is_sphere || flags_kind(rows->tag[row].flags) != SCREE_FORM_SPHERE) {
        if (!scree_posed_shapes_overlap(
                posed_shape_moved(shape_at(filling, look->index, look->own), shift),
                scree_posed_shape_of_body(filling->search.bodies, row))) {
            return 1;
        }
        depth = double_min(depth, depth_of_shapes(look));
    }
    return note_overlap(look, depth, rows->tag[row].slot, away) ? 1 : -1;
}

static void probe_spots(probe *look)
{
    const scree_grid *grid = &look->job->grid;
    grid_visit(grid, scree_grid_span_of(grid, box_of(look->own)), probe_spot, look);
}

/* ---- One body's search ----------------------------------------------------------------------- */

/* From -1 to 1. */
static double draw(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15ULL;
    return (double)(scramble(*state) >> 11) * 0x1p-52 - 1;
}

/* A point of the unit ball gives a uniform direction. */
static scree_quat draw_rotation(uint64_t *state, bool planar)
{
    for (;;) {
        double q[4] = {0};
        double square = 0;
        for (int i = planar ? 2 : 0; i < 4; i++) {
            q[i] = draw(state);
            square += q[i] * q[i];
        }
        if (square <= 1 && square > 1e-3) {
            double length = sqrt(square);
            return (scree_quat){(float)(q[0] / length), (float)(q[1] / length),
                                (float)(q[2] / length), (float)(q[3] / length)};
        }
    }
}

static void turn_at_random(const scree_filling *filling, uint32_t index, spot *own, uint64_t *state)
{
    own->rotation = draw_rotation(state, filling->planar);
    own->half = vec3_splat(own->radius);
    if (!own->is_sphere) {
        const scree_form *form = form_of(filling, index);
        bool is_rounded_box = form->kind <= SCREE_FORM_BOX;
        scree_vec3 core = is_rounded_box
                              ? form->core
                              : vec3_max(vec3_sub(form->bounds.upper, form->mass.centroid),
                                         vec3_sub(form->mass.centroid, form->bounds.lower));
        scree_vec3 half = vec3_add(rotated_half_extents(own->rotation, core),
                                   vec3_splat(is_rounded_box ? form->radius : 0));
        half = vec3_scale(half, filling->defs[index].scale * (float)(1 + CLEARANCE));
        own->half = vec3_min(own->half, half);
    }
}

static double within(double value, double room)
{
    return double_min(double_max(value, -room), room);
}

static bool try_place(const placing *job, uint32_t index, spot *own)
{
    const scree_filling *filling = job->filling;
    uint64_t state = scramble(filling->seed) + scramble((uint64_t)index << 32 | own->tries);
    scree_precise half =
        precise_scale(precise_sub(filling->region.upper, filling->region.lower), 0.5);
    scree_point middle = precise_add(filling->region.lower, half);
    turn_at_random(filling, index, own, &state);
    scree_precise room = precise_sub(half, precise(own->half));
    room.z = filling->planar ? 0 : room.z;
    if (room.x < 0 || room.y < 0 || room.z < 0) {
        return false;
    }
    scree_precise place;
    place.x = draw(&state) * room.x;
    place.y = draw(&state) * room.y;
    place.z = draw(&state) * room.z;
    for (int nudges = own->tries > PLAIN_TRIES ? MOST_NUDGES : 0;; nudges--) {
        own->centre = precise_add(middle, place);
        probe look = {job, index, own, SETTLED, .nudges = nudges > 0, .number = SCREE_NONE};
        probe_spots(&look);
        if (look.number == SCREE_NONE) {
            scree_search_images(&filling->search, box_of(own), vec3_splat(0), probe_body, &look);
        }
        if (look.number == SCREE_NONE || nudges == 0 || look.depth > own->radius) {
            return look.number == SCREE_NONE;
        }
        place = precise_add_scaled(place, precise_unit(look.away), NUDGE_PER_DEPTH * look.depth);
        place = (scree_precise){within(place.x, room.x), within(place.y, room.y),
                                within(place.z, room.z)};
    }
}

/* ---- Rounds ---------------------------------------------------------------------------------- */

static void end_batch_at(placing *job, uint32_t index)
{
    uint32_t end = atomic_load(&job->end);
    while (index < end && !atomic_compare_exchange_weak(&job->end, &end, index)) {
    }
}

/* Those after one that found no room are dropped, so it does not matter how far they got. */
static void propose(void *context, scree_range range)
{
    placing *job = context;
    size_t entry_count = 0;
    for (uint32_t index = job->first + range.first; index < job->first + range.end; index++) {
        spot *own = &job->spots.items[index];
        bool found = own->progress == SETTLED;
        while (!found && index < atomic_load_explicit(&job->end, memory_order_relaxed)) {
            if (own->tries++ == MOST_TRIES) {
                end_batch_at(job, index);
            } else if (try_place(job, index, own)) {
                found = true;
                entry_count += grid_span_size(scree_grid_span_of(&job->grid, box_of(own)));
            }
        }
    }
    atomic_fetch_add(&job->entry_count, entry_count);
}

/* A loser's entries stay, and do no harm: a probe looks at where the body is now. */
static void enter(void *context, scree_range range)
{
    placing *job = context;
    for (uint32_t index = job->first + range.first; index < job->first + range.end; index++) {
        spot *own = &job->spots.items[index];
        if (own->progress == WAITING) {
            own->progress = PROPOSED;
            scree_grid_add(&job->grid, scree_grid_span_of(&job->grid, box_of(own)), index);
        }
    }
}

static void contest(void *context, scree_range range)
{
    const placing *job = context;
    for (uint32_t index = job->first + range.first; index < job->first + range.end; index++) {
        spot *own = &job->spots.items[index];
        if (own->progress == PROPOSED) {
            probe look = {job, index, own, PROPOSED, .number = SCREE_NONE};
            probe_spots(&look);
            own->has_lost = look.number != SCREE_NONE;
        }
    }
}

static void settle(void *context, scree_range range)
{
    placing *job = context;
    size_t loser_count = 0;
    for (uint32_t index = job->first + range.first; index < job->first + range.end; index++) {
        spot *own = &job->spots.items[index];
        own->progress = own->has_lost ? WAITING : SETTLED;
        loser_count += own->has_lost;
    }
    atomic_fetch_add(&job->loser_count, loser_count);
}

static void open_spots(void *context, scree_range range)
{
    const placing *job = context;
    for (uint32_t index = job->first + range.first; index < job->first + range.end; index++) {
        const scree_form *form = form_of(job->filling, index);
        float radius = form->outer_radius * job->filling->defs[index].scale;
        job->spots.items[index] = (spot){.radius = radius * (float)(1 + CLEARANCE),
                                         .is_sphere = form->kind == SCREE_FORM_SPHERE};
    }
}

static void for_batch(placing *job, scree_range_function function)
{
    scree_parallel_ranges(job->filling->team, atomic_load(&job->end) - job->first, BODIES_PER_JOB,
                          function, job);
}

static scree_status place_batch(placing *job)
{
    scree_memory *memory = job->filling->memory;
    job->spots.count = job->first;
    SCREE_TRY(SCREE_RESERVE(memory, &job->spots, atomic_load(&job->end)));
    for_batch(job, open_spots);
    do {
        for_batch(job, propose);
        SCREE_TRY(scree_grid_reserve(&job->grid, atomic_exchange(&job->entry_count, 0), memory));
        for_batch(job, enter);
        for_batch(job, contest);
        for_batch(job, settle);
    } while (atomic_exchange(&job->loser_count, 0) > 0);
    return SCREE_OK;
}

/* ---- All of them ----------------------------------------------------------------------------- */

/* Cells suit the smaller bodies, or many of those would share one. */
static double small_diameter(const scree_filling *filling)
{
    uint32_t size = sample_size(filling->count);
    double radii[SCREE_SAMPLE_COUNT] = {0};
    for (uint32_t i = 0; i < size; i++) {
        uint32_t index = sample_index(i, size, filling->count);
        radii[i] = form_of(filling, index)->outer_radius * filling->defs[index].scale;
    }
    sort_sample(radii, size);
    return 2 * radii[size / 4];
}

static void write_defs(void *context, scree_range range)
{
    const placing *job = context;
    for (uint32_t index = range.first; index < range.end; index++) {
        scree_pose pose = pose_at(job->filling, index, &job->spots.items[index]);
        job->out[index] = job->filling->defs[index];
        job->out[index].position = pose.position;
        job->out[index].rotation = pose.rotation;
    }
}

static scree_status place_all(placing *job)
{
    const scree_filling *filling = job->filling;
    SCREE_TRY(scree_grid_make(&job->grid, filling->region, small_diameter(filling),
                              (size_t)CELLS_PER_BODY * filling->count, filling->team,
                              filling->memory));
    for (uint32_t end = 0; job->first == end && end < filling->count;) {
        end = index_min(end + 1 + end / PLACED_PER_NEWCOMER, filling->count);
        atomic_store(&job->end, end);
        SCREE_TRY(place_batch(job));
        job->first = atomic_load(&job->end);
    }
    return SCREE_OK;
}

scree_status scree_find_places(const scree_filling *filling, scree_body_defs *placed)
{
    enum { DEFS_PER_JOB = 2048 };
    placing job = {.filling = filling};
    scree_status status = place_all(&job);
    scree_grid_free(&job.grid, filling->memory);
    if (status == SCREE_OK) {
        status = SCREE_RENEW(filling->memory, placed, job.first);
    }
    if (status == SCREE_OK) {
        job.out = placed->items;
        placed->count = job.first;
        scree_parallel_ranges(filling->team, job.first, DEFS_PER_JOB, write_defs, &job);
    }
    SCREE_FREE(filling->memory, &job.spots);
    return status;
}
