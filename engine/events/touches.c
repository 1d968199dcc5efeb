/* Contact events. A touch begins when two bodies push each other or their gap closes, and lasts
 * while they push or stay within a slop. Between the two limits nothing flickers. */
#include "core/error.h"
#include "events/events.h"
#include "events/hit.h"
#include "events/overlap.h"

/* A gap under this many slops is closed: bodies placed side by side are apart by rounding alone. */
#define CLOSED_SLOPS 0.1F

typedef struct search {
    const scree_sweeping *scene;
    scree_review review;
} search;

/* What all the links of one pair say. */
typedef struct evidence {
    scree_bond bond; /* that bore most load, or else has the nearest point */
    float load;
    scree_contact nearest; /* if there is no load */
} evidence;

static evidence weigh_links(const scree_bodies *bodies, uint32_t owner, const scree_link *first,
                            const scree_link *end)
{
    evidence found = {.nearest.separation = SCREE_HUGE};
    for (const scree_link *link = first; link != end; link++) {
        if (code_kind(link->code) != SCREE_CONTACT_GAP && link_load(link) > found.load) {
            found.bond = bond_of(bodies, owner, link);
            found.load = link_load(link);
        }
    }
    for (const scree_link *link = first; link != end && found.load == 0; link++) {
        if (code_kind(link->code) == SCREE_CONTACT_GAP) {
            continue;
        }
        scree_contact points[SCREE_MAX_POINTS];
        scree_bond bond = bond_of(bodies, owner, link);
        for (int k = scree_bond_points(bodies, bond, points) - 1; k >= 0; k--) {
            if (points[k].separation < found.nearest.separation) {
                found.bond = bond;
                found.nearest = points[k];
            }
        }
    }
    return found;
}

static scree_status note_pair(const search *job, size_t block, const evidence *found)
{
    const scree_bodies *bodies = job->scene->bodies;
    scree_bond bond = found->bond;
    uint32_t a = bodies->rows.tag[bond.a].slot;
    uint32_t b = bodies->rows.tag[bond.b].slot;
    scree_body_pair body_pair = {bodies_handle(bodies, index_min(a, b)),
                                 bodies_handle(bodies, index_max(a, b))};
    uint8_t *fate = scree_review_find(&job->review, body_pair);
    if (fate) {
        *fate = SCREE_ACTIVE;
        return SCREE_OK;
    }
    if (found->load == 0 &&
        found->nearest.separation > CLOSED_SLOPS * pair_slop(bodies, bond.a, bond.b)) {
        return SCREE_OK;
    }
    scree_hit hit = found->load > 0 ? scree_hit_of(job->scene, bond)
                                    : scree_hit_at(job->scene, bond, &found->nearest);
    scree_event event = {.type = SCREE_CONTACT_BEGIN,
                         .a = body_pair.a,
                         .b = body_pair.b,
                         .point = hit.point,
                         .normal = a < b ? hit.normal : vec3_negate(hit.normal),
                         .approach_speed = hit.speed};
    return scree_review_add(&job->review, block, (scree_arrival){event, false});
}

static scree_status search_block(void *context, size_t index, int worker)
{
    (void)worker;
    const search *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    const scree_tag *tags = bodies->rows.tag;
    scree_range block = job->scene->broadphase->tree.blocks.items[index].items;
    for (uint32_t row = block.first; row < block.end; row++) {
        const scree_history *history = &bodies->rows.history[row];
        for (uint32_t first = 0, end = 0; first < history->link_count; first = end) {
            uint32_t other = history->links[first].other;
            while (end < history->link_count && history->links[end].other == other) {
                end++;
            }
            if (tags[row].flags & SCREE_HAS_EVENTS ||
                tags[bodies_row(bodies, other)].flags & SCREE_HAS_EVENTS) {
                evidence found =
                    weigh_links(bodies, row, history->links + first, history->links + end);
                SCREE_TRY(found.bond.link ? note_pair(job, index, &found) : SCREE_OK);
            }
        }
    }
    return SCREE_OK;
}

static bool is_awake_and_dynamic(const scree_rows *rows, uint32_t row)
{
    return row < rows->first_resting && !(rows->tag[row].flags & SCREE_IS_ANCHORED);
}

static scree_fate judge(const void *context, scree_body_pair body_pair)
{
    const scree_bodies *bodies = context;
    const scree_rows *rows = &bodies->rows;
    if (!bodies_contain(bodies, body_pair.a) || !bodies_contain(bodies, body_pair.b)) {
        return SCREE_ENDED;
    }
    uint32_t a = bodies_row(bodies, handle_slot(body_pair.a));
    uint32_t b = bodies_row(bodies, handle_slot(body_pair.b));
    if (!is_awake_and_dynamic(rows, a) && !is_awake_and_dynamic(rows, b)) {
        return row_sleeps(rows, a) || row_sleeps(rows, b) ? SCREE_DORMANT : SCREE_ENDED;
    }
    /* A discrete pair has no contact across the smallest gap. */
    bool discrete = pair_is_discrete(rows->tag[a].flags, rows->tag[b].flags);
    return discrete && scree_bodies_within(bodies, a, b, pair_slop(bodies, a, b)) ? SCREE_ACTIVE
                                                                                  : SCREE_ENDED;
}

scree_status scree_events_find_touches(scree_events *events, const scree_aftermath *scene)
{
    const scree_sweeping *paths = &scene->paths;
    bool asked = events->static_body_asks || scene->awake_flags & SCREE_HAS_EVENTS;
    size_t job_count = asked ? broadphase_dynamic_blocks(paths->broadphase) : 0;
    search job = {paths,
                  {&events->touches, paths->step, job_count, judge, .context = paths->bodies}};
    SCREE_TRY(scree_review_open(&job.review, scene->stirred));
    SCREE_TRY(scree_parallel_for(paths->step->team, job_count, search_block, &job));
    return scree_review_close(&job.review, SCREE_CONTACT_END, &events->pending);
}
