/* Lists the sensors, and finds whether a static body asks for contact events. It runs only after
 * such a body has come or gone, which spares the edits any bookkeeping that could fail. */
#include "core/error.h"
#include "events/events.h"

enum { BODIES_PER_JOB = 8192 };

typedef struct tally {
    uint32_t sensors[2]; /* moving, static */
    bool static_body_asks;
} tally;

typedef struct sensor_scan {
    const scree_bodies *bodies;
    tally *tallies; /* by job */
    uint32_t *slots[2];
    bool listing; /* the tallies are where each job writes */
} sensor_scan;

static void count_range(void *context, scree_range range)
{
    const sensor_scan *job = context;
    const scree_bodies *bodies = job->bodies;
    tally own = job->listing ? job->tallies[range.first / BODIES_PER_JOB] : (tally){0};
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row =
            i < bodies->awake_count ? i : bodies->rows.first_resting + (i - bodies->awake_count);
        const scree_tag *tag = &bodies->rows.tag[row];
        bool fixed = tag->flags & SCREE_IS_STATIC;
        own.static_body_asks |= fixed && tag->flags & SCREE_HAS_EVENTS;
        /* A body that this step woke still has its resting row too. */
        if (tag->flags & SCREE_IS_SENSOR && bodies_row(bodies, tag->slot) == row) {
            if (job->listing) {
                job->slots[fixed][own.sensors[fixed]] = tag->slot;
            }
            own.sensors[fixed]++;
        }
    }
    job->tallies[range.first / BODIES_PER_JOB] = own;
}

scree_status scree_events_scan_sensors(scree_events *events, const scree_aftermath *scene)
{
    const scree_step *step = scene->paths.step;
    sensor_scan job = {.bodies = scene->paths.bodies};
    size_t count = bodies_count(job.bodies);
    size_t job_count = divide_up(count, BODIES_PER_JOB);
    SCREE_TAKE(step->arenas->all.items, job.tallies, job_count);
    scree_parallel_ranges(step->team, count, BODIES_PER_JOB, count_range, &job);

    tally total = {0};
    for (size_t i = 0; i < job_count; i++) {
        tally here = job.tallies[i];
        job.tallies[i] = total;
        total.sensors[0] += here.sensors[0];
        total.sensors[1] += here.sensors[1];
        total.static_body_asks |= here.static_body_asks;
    }
    scree_indices *lists[2] = {&events->moving_sensors.slots, &events->static_sensors.slots};
    for (int i = 0; i < 2; i++) {
        SCREE_TRY(SCREE_RENEW(step->memory, lists[i], total.sensors[i]));
        lists[i]->count = total.sensors[i];
        job.slots[i] = lists[i]->items;
        job.listing |= total.sensors[i] > 0;
    }
    if (job.listing) {
        scree_parallel_ranges(step->team, count, BODIES_PER_JOB, count_range, &job);
    }
    events->static_body_asks = total.static_body_asks;
    events->counted = true;
    return SCREE_OK;
}
