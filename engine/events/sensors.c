/* Sensor events. The sensors are in trees of their own, which the other bodies search block by
 * block. So one huge sensor is parallel work, and an idle one that nothing nears costs nothing. */
#include "bodies/state.h"
#include "broadphase/images.h"
#include "core/error.h"
#include "events/events.h"
#include "events/hit.h"
#include "events/overlap.h"

#include <float.h>

/* A body that is in stays in until it is this many slops out, and one that passes must go as deep,
 * so that rounding gives no events. */
#define BORDER_SLOPS 0.2F
/* That border is at least this share of the distance between the two bodies' positions. */
#define BORDER_ROUNDING (4 * FLT_EPSILON)

static const scree_point world_origin = {0, 0, 0};

/* ---- The sensors' trees ---------------------------------------------------------------------- */

typedef struct planting {
    scree_sensor_set *set;
    const scree_sweeping *scene;
} planting;

static void find_centres(void *context, scree_range range)
{
    const planting *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->set->centres.items[i] =
            bodies->rows.position[bodies_row(bodies, job->set->slots.items[i])];
    }
}

static void keep_one_class(const void *context, scree_range range, scree_sort_item *items)
{
    (void)context;
    (void)range;
    (void)items;
}

static uint32_t sensor_row(const scree_sensor_set *set, const scree_bodies *bodies, uint32_t item)
{
    return bodies_row(bodies, set->slots.items[set->order.sorted[item].value]);
}

static void bound_sensors(void *context, scree_tree *tree, scree_range items)
{
    const planting *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    for (uint32_t item = items.first; item < items.end; item++) {
        uint32_t row = sensor_row(job->set, bodies, item);
        scree_path path = scree_sweep_path_of(job->scene, row);
        float swing = float_min(vec3_length(path.turn), 2) * bodies->rows.velocity[row].radius;
        float border = BORDER_SLOPS * pair_slop(bodies, row, row);
        scree_box box = box_pad(scree_body_bounds(bodies, row, world_origin), swing + border);
        box = box_sweep(box, vec3_negate(path.travel));
        tree_set_item_box(tree, item, scree_box_shift(box, vec3_splat(0)));
    }
}

static scree_status plant(scree_sensor_set *set, const scree_sweeping *scene)
{
    enum { SENSORS_PER_JOB = 4096 };
    const scree_step *step = scene->step;
    uint32_t count = (uint32_t)set->slots.count;
    set->tree.item_count = 0;
    if (count == 0) {
        return SCREE_OK;
    }
    planting job = {set, scene};
    SCREE_TRY(SCREE_WIDE(scree_tree_reserve)(&set->tree, step->memory, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &set->centres, (size_t)count + 1));
    set->centres.items[count] = world_origin;
    scree_parallel_ranges(step->team, count, SENSORS_PER_JOB, find_centres, &job);
    SCREE_TRY(SCREE_WIDE(scree_morton_sort)(&set->order, step->team, step->memory,
                                            set->centres.items, count, keep_one_class, NULL));
    SCREE_WIDE(scree_tree_build)(&set->tree, step->team, &set->order, bound_sensors, &job);
    return SCREE_OK;
}

/* ---- One body -------------------------------------------------------------------------------- */

typedef struct survey {
    const scree_events *events;
    const scree_sweeping *scene;
    scree_review review;
} survey;

/* One job's search of one set. */
typedef struct visit {
    const survey *survey;
    size_t job;
    const scree_sensor_set *set;
    uint32_t row;
    scree_status status;
} visit;

static bool passed_through(const scree_sweeping *scene, uint32_t sensor, uint32_t row, float border)
{
    scree_path zone = scree_sweep_path_of(scene, sensor);
    scree_route route = scree_route_of(scene, row);
    float rounding = BORDER_ROUNDING * vec3_length(point_sub(route.chord.start, zone.start));
    float depth = float_max(border, rounding);
    if (route.share == 0) {
        return scree_paths_overlap(scene->bodies, &zone, &route.chord, depth);
    }
    scree_path zone_legs[2];
    scree_path legs[2];
    scree_path_split(&zone, route.share, vec3_scale(zone.travel, route.share), zone_legs);
    scree_path_split(&route.chord, route.share, route.corner, legs);
    return scree_paths_overlap(scene->bodies, &zone_legs[0], &legs[0], depth) ||
           scree_paths_overlap(scene->bodies, &zone_legs[1], &legs[1], depth);
}

static bool try_sensor(void *context, uint32_t item)
{
    visit *own = context;
    const scree_sweeping *scene = own->survey->scene;
    const scree_bodies *bodies = scene->bodies;
    const scree_rows *rows = &bodies->rows;
    uint32_t sensor = sensor_row(own->set, bodies, item);
    uint32_t row = own->row;
    if ((rows->tag[sensor].flags | rows->tag[row].flags) & SCREE_HAS_FILTER &&
        !slots_meet(bodies_slot_of(bodies, sensor), bodies_slot_of(bodies, row))) {
        return true;
    }
    if (bodies->part &&
        !bodies->part->keeps(bodies->part, rows->tag[sensor].slot, rows->tag[row].slot)) {
        return true;
    }
    scree_body_pair body_pair = {bodies_handle(bodies, rows->tag[sensor].slot),
                                 bodies_handle(bodies, rows->tag[row].slot)};
    float border = BORDER_SLOPS * pair_slop(bodies, sensor, row);
    uint8_t *fate = scree_review_find(&own->survey->review, body_pair);
    if (fate) {
        *fate = scree_bodies_within(bodies, sensor, row, border) ? SCREE_ACTIVE : SCREE_ENDED;
        return true;
    }
    bool passing = !scree_bodies_within(bodies, sensor, row, 0);
    if (passing && !passed_through(scene, sensor, row, border)) {
        return true;
    }
    scree_arrival arrival = {{SCREE_SENSOR_ENTER, .a = body_pair.a, .b = body_pair.b}, passing};
    own->status = scree_review_add(&own->survey->review, own->job, arrival);
    return own->status == SCREE_OK;
}

static scree_status try_body(visit *own, uint32_t row, scree_box box)
{
    if (!(own->survey->scene->bodies->rows.tag[row].flags & SCREE_IS_SENSOR)) {
        own->row = row;
        SCREE_WIDE(scree_tree_visit_around)
        (&own->set->tree, own->survey->scene->bodies->rows.cell, world_origin, box, try_sensor,
         own);
    }
    return own->status;
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

static bool stop_at_once(void *context, uint32_t item)
{
    (void)context;
    (void)item;
    return false;
}

static bool set_meets(const visit *own, scree_box box)
{
    const scree_tree *tree = &own->set->tree;
    return tree->item_count > 0 &&
           !SCREE_WIDE(scree_tree_visit_around)(tree, own->survey->scene->bodies->rows.cell,
                                                world_origin, box, stop_at_once, NULL);
}

static scree_box box_of_route(const scree_sweeping *scene, uint32_t row)
{
    scree_route route = scree_route_of(scene, row);
    scree_box box = scree_sweep_path_box(scene, &route.chord, world_origin);
    if (route.share > 0) {
        route.chord.travel = route.corner;
        box = box_union(box, scree_sweep_path_box(scene, &route.chord, world_origin));
    }
    return box;
}

static scree_status search_awake(const survey *job, size_t index, scree_arena *scratch)
{
    scree_range block = job->scene->broadphase->tree.blocks.items[index].items;
    scree_box *boxes;
    SCREE_TAKE(scratch, boxes, block.end - block.first);
    scree_box all = box_empty();
    for (uint32_t row = block.first; row < block.end; row++) {
        boxes[row - block.first] = box_of_route(job->scene, row);
        all = box_union(all, boxes[row - block.first]);
    }
    const scree_sensor_set *sets[2] = {&job->events->static_sensors, &job->events->moving_sensors};
    for (int i = 0; i < 2; i++) {
        visit own = {job, index, .set = sets[i]};
        uint32_t end = set_meets(&own, all) ? block.end : block.first;
        for (uint32_t row = block.first; row < end; row++) {
            SCREE_TRY(try_body(&own, row, boxes[row - block.first]));
        }
    }
    return SCREE_OK;
}

/* The step began by merging the sleepers' forest, so none of them waits outside its trees. */
static scree_status search_sleepers(visit own, const scree_grove *grove, const scree_block *block)
{
    const scree_bodies *bodies = own.survey->scene->bodies;
    const scree_node *root = &grove->tree.nodes.items[block->nodes.first];
    if (!set_meets(&own, wide_box_union(&root->boxes, SCREE_LANES))) {
        return SCREE_OK;
    }
    for (uint32_t item = block->items.first; item < block->items.end; item++) {
        uint32_t slot = grove->slots.items[item];
        if (slot != SCREE_NONE && bodies->locations.items[slot] & SCREE_RESTING) {
            SCREE_TRY(try_body(&own, bodies_row(bodies, slot), tree_item_box(&grove->tree, item)));
        }
    }
    return SCREE_OK;
}

static size_t grove_block_count(const scree_grove *grove)
{
    return grove->live_count > 0 ? grove->tree.blocks.count : 0;
}

static size_t awake_block_count(const scree_broadphase *broadphase)
{
    return broadphase->tree.item_count > 0 ? broadphase->tree.blocks.count : 0;
}

/* The jobs are the awake blocks, and then those of each tree of sleepers. */
static scree_status search_block(void *context, size_t index, int worker)
{
    const survey *job = context;
    const scree_broadphase *broadphase = job->scene->broadphase;
    if (index < awake_block_count(broadphase)) {
        return search_awake(job, index, scree_arenas_scratch(job->scene->step->scratch, worker));
    }
    size_t rest = index - awake_block_count(broadphase);
    const scree_grove *grove = broadphase->sleepers.levels;
    for (; rest >= grove_block_count(grove); grove++) {
        rest -= grove_block_count(grove);
    }
    const scree_block *block = &grove->tree.blocks.items[rest];
    const scree_events *events = job->events;
    if (!events->surveyed) {
        SCREE_TRY(
            search_sleepers((visit){job, index, .set = &events->static_sensors}, grove, block));
    }
    return search_sleepers((visit){job, index, .set = &events->moving_sensors}, grove, block);
}

/* Only a sleeper in a static sensor goes unseen while it is there. */
static scree_fate judge(const void *context, scree_body_pair body_pair)
{
    const survey *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    if (!job->events->surveyed || !bodies_contain(bodies, body_pair.a) ||
        !bodies_contain(bodies, body_pair.b)) {
        return SCREE_ENDED;
    }
    uint32_t sensor = bodies_row(bodies, handle_slot(body_pair.a));
    bool unseen = bodies->rows.tag[sensor].flags & SCREE_IS_STATIC &&
                  row_sleeps(&bodies->rows, bodies_row(bodies, handle_slot(body_pair.b)));
    return unseen ? SCREE_DORMANT : SCREE_ENDED;
}

scree_status scree_events_find_overlaps(scree_events *events, const scree_aftermath *scene)
{
    const scree_sweeping *paths = &scene->paths;
    if (!events->planted) {
        SCREE_TRY(plant(&events->static_sensors, paths));
        events->planted = true;
    }
    SCREE_TRY(plant(&events->moving_sensors, paths));

    size_t job_count = awake_block_count(paths->broadphase);
    if (!events->surveyed || events->moving_sensors.slots.count > 0) {
        for (int level = 0; level < SCREE_FOREST_LEVELS; level++) {
            job_count += grove_block_count(&paths->broadphase->sleepers.levels[level]);
        }
    }
    survey job = {events, paths,
                  .review = {&events->overlaps, paths->step, job_count, .judge = judge}};
    job.review.context = &job;
    SCREE_TRY(scree_review_open(&job.review, scene->stirred || !events->surveyed));
    SCREE_TRY(scree_parallel_for(paths->step->team, job_count, search_block, &job));
    return scree_review_close(&job.review, SCREE_SENSOR_EXIT, &events->pending);
}
