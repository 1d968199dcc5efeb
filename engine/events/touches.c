/* Contact events. A touch begins when two bodies push each other or their gap closes, and lasts
 * while they push or stay within a slop. Between the two limits nothing flickers. */
#include "core/error.h"
#include "events/events.h"
#include "events/overlap.h"
#include "events/points.h"

/* A gap under this many slops is closed: bodies placed side by side are apart by rounding alone. */
#define CLOSED_SLOPS 0.1F

/* ---- How a touch began ----------------------------------------------------------------------- */

typedef struct body_motion {
    scree_point position;
    scree_quat rotation;
    scree_velocity velocity;
} body_motion;

static body_motion motion_in(const scree_rows *rows, uint32_t row)
{
    return (body_motion){rows->position[row], rows->rotation[row], rows->velocity[row]};
}

static body_motion motion_before(const scree_sweeping *scene, uint32_t row)
{
    const scree_bodies *bodies = scene->bodies;
    if (row >= bodies->rows.first_resting) {
        return motion_in(&bodies->rows, row);
    }
    body_motion before = motion_in(&bodies->other, scene->broadphase->order.sorted[row].value);
    if (bodies->rows.tag[row].flags & SCREE_IS_FROZEN) {
        before.velocity = bodies->rows.velocity[row];
    }
    return before;
}

static float closing_speed(const body_motion *a, const body_motion *b, scree_vec3 arm_a,
                           scree_vec3 arm_b, scree_vec3 normal)
{
    scree_vec3 at_a = vec3_add(a->velocity.linear, vec3_cross(a->velocity.angular, arm_a));
    scree_vec3 at_b = vec3_add(b->velocity.linear, vec3_cross(b->velocity.angular, arm_b));
    return float_max(0, vec3_dot(vec3_sub(at_a, at_b), normal));
}

/* Where the balls' straight paths first touch, or else come nearest. */
static scree_event strike_of_balls(const body_motion *a, const body_motion *b, float dt)
{
    scree_vec3 offset = point_sub(b->position, a->position);
    scree_vec3 velocity = vec3_sub(b->velocity.linear, a->velocity.linear);
    float square = vec3_dot(velocity, velocity);
    float time = 0;
    if (square > 0) {
        float nearest = -vec3_dot(offset, velocity) / square;
        scree_vec3 miss = vec3_add_scaled(offset, velocity, nearest);
        float radii = a->velocity.radius + b->velocity.radius;
        float early = sqrtf(float_max(0, radii * radii - vec3_dot(miss, miss)) / square);
        time = nearest > early ? float_min(nearest - early, dt) : 0;
    }
    scree_vec3 normal = vec3_unit_or(vec3_add_scaled(offset, velocity, time), vec3(0, 1, 0));
    scree_vec3 arm =
        vec3_add_scaled(vec3_scale(a->velocity.linear, time), normal, a->velocity.radius);
    return (scree_event){.point = point_add(a->position, arm),
                         .normal = normal,
                         .approach_speed = float_max(0, -vec3_dot(velocity, normal))};
}

/* The centre of the load, carried on to when its gap closes. */
static scree_event strike_of_manifold(const body_motion *a, const body_motion *b,
                                      const scree_link *link, float dt)
{
    const scree_manifold *manifold = link_record(link);
    scree_vec3 arm = vec3_splat(0);
    float gap = 0;
    for (int k = 0; k < kind_points(code_kind(link->code)); k++) {
        float share = manifold->mean_forces[k] / link_load(link);
        if (share > 0) {
            arm = vec3_add_scaled(arm, manifold->points[k].arm, share);
            gap += share * manifold->points[k].base;
        }
    }
    arm = quat_rotate(b->rotation, arm);
    scree_vec3 normal = quat_rotate(a->rotation, manifold->normal);
    scree_vec3 arm_a = vec3_add(point_sub(b->position, a->position), arm);
    if (manifold->distance > SCREE_ONE_STEP) {
        gap += vec3_dot(normal, arm_a);
    } else {
        arm_a = vec3_add(arm_a, quat_rotate(a->rotation, manifold->offset));
    }
    float speed = closing_speed(a, b, arm_a, arm, normal);
    float time = speed > 0 ? float_clamp(gap / speed, 0, dt) : 0;
    arm =
        vec3_add_scaled(vec3_add_scaled(arm, b->velocity.linear, time), normal, speed * time - gap);
    return (scree_event){
        .point = point_add(b->position, arm), .normal = normal, .approach_speed = speed};
}

static scree_event strike_of(const scree_sweeping *scene, scree_bond bond)
{
    body_motion a = motion_before(scene, bond.a);
    body_motion b = motion_before(scene, bond.b);
    return code_kind(bond.link->code) == SCREE_RECORD_BALL
               ? strike_of_balls(&a, &b, scene->step->dt)
               : strike_of_manifold(&a, &b, bond.link, scene->step->dt);
}

/* Bodies that have met without a push are about to strike, or were stopped by something else. */
static scree_event meeting_at(const scree_sweeping *scene, scree_bond bond,
                              const scree_contact *contact)
{
    const scree_rows *rows = &scene->bodies->rows;
    const body_motion a[2] = {motion_before(scene, bond.a), motion_in(rows, bond.a)};
    const body_motion b[2] = {motion_before(scene, bond.b), motion_in(rows, bond.b)};
    scree_vec3 arm_a = point_sub(contact->point, a[1].position);
    scree_vec3 arm_b = point_sub(contact->point, b[1].position);
    float speed = float_max(closing_speed(&a[0], &b[0], arm_a, arm_b, contact->normal),
                            closing_speed(&a[1], &b[1], arm_a, arm_b, contact->normal));
    return (scree_event){
        .point = contact->point, .normal = contact->normal, .approach_speed = speed};
}

/* ---- Finding touches ------------------------------------------------------------------------- */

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
        if (code_kind(link->code) != SCREE_RECORD_GAP && link_load(link) > found.load) {
            found.bond = bond_of(bodies, owner, link);
            found.load = link_load(link);
        }
    }
    for (const scree_link *link = first; link != end && found.load == 0; link++) {
        if (code_kind(link->code) == SCREE_RECORD_GAP) {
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
    scree_couple couple = {bodies_handle(bodies, index_min(a, b)),
                           bodies_handle(bodies, index_max(a, b))};
    uint8_t *fate = scree_review_find(&job->review, couple);
    if (fate) {
        *fate = SCREE_ACTIVE;
        return SCREE_OK;
    }
    if (found->load == 0 &&
        found->nearest.separation > CLOSED_SLOPS * pair_slop(&bodies->rows, bond.a, bond.b)) {
        return SCREE_OK;
    }
    scree_event event = found->load > 0 ? strike_of(job->scene, bond)
                                        : meeting_at(job->scene, bond, &found->nearest);
    event.type = SCREE_CONTACT_BEGIN;
    event.a = couple.a;
    event.b = couple.b;
    event.normal = a < b ? event.normal : vec3_negate(event.normal);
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

static scree_fate judge(const void *context, scree_couple couple)
{
    const scree_bodies *bodies = context;
    const scree_rows *rows = &bodies->rows;
    if (!bodies_contain(bodies, couple.a) || !bodies_contain(bodies, couple.b)) {
        return SCREE_ENDED;
    }
    uint32_t a = bodies_row(bodies, handle_slot(couple.a));
    uint32_t b = bodies_row(bodies, handle_slot(couple.b));
    if (!is_awake_and_dynamic(rows, a) && !is_awake_and_dynamic(rows, b)) {
        return row_sleeps(rows, a) || row_sleeps(rows, b) ? SCREE_DORMANT : SCREE_ENDED;
    }
    /* A discrete body has no contact across the smallest gap. */
    bool discrete = (rows->tag[a].flags | rows->tag[b].flags) & SCREE_IS_DISCRETE;
    return discrete && scree_bodies_within(bodies, a, b, pair_slop(rows, a, b)) ? SCREE_ACTIVE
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
