#include "mpi/survey.h"

#include "bodies/state.h"
#include "mpi/digests.h"
#include "mpi/parcels.h"
#include "world/checks.h"

#include <inttypes.h>

/* A reach is usual up to this many times the geometric mean. */
#define USUAL_REACH_RATIO 2.0F
/* The engine finds the same reach, with other rounding. */
#define REACH_ROUNDING 1.001F

enum { TOTAL, REACH_BITS };                                                /* of a ballot's sums */
enum { DT = 0, SETTINGS = 2, SHAPES = 4, SCENERY = 6, SCENERY_COUNT = 8 }; /* its claims */
enum { BUSIEST = 10, LONGEST, BULLET, SLOTS, HAS_NEW, HAS_FAST }; /* and its other `most` */

typedef struct tally {
    _Alignas(SCREE_CACHE_LINE) scree_region bounds;
    uint64_t count, reach_bits, scenery_digest, scenery_count;
    float longest_reach, bullet_reach;
    uint32_t still_count; /* of awake bodies that might fall asleep */
    uint32_t misfit;      /* the first row that cannot be in a domain */
    bool has_new_body, has_new_scenery, has_fast_body;
} tally;

typedef struct surveying {
    scree_domain *domain;
    float dt;
    tally *tallies; /* by job */
} surveying;

/* Positive floats order as their bits do, and the mean of those is about that of the logarithms. */
static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

/* What the broadphase will give as scree_tag.reach. A body too fast for that is refused later. */
static float reach_of(const scree_world *world, uint32_t row, float gravity, float dt)
{
    const scree_bodies *bodies = &world->bodies;
    const scree_velocity *velocity = &bodies->rows.velocity[row];
    uint32_t flags = bodies->rows.tag[row].flags;
    float pull = flags & (SCREE_IS_DAMPED | SCREE_HAS_FORCE)
                     ? vec3_length(scree_body_acceleration(bodies, row, &world->settings).linear)
                     : gravity;
    float speed = vec3_length(velocity->linear) + pull * dt;
    float range =
        flags & SCREE_HAS_MATERIAL ? bodies_slot_of(bodies, row)->material.cohesion_range : 0;
    float size = velocity->radius + 0.5F * margin_for(velocity->radius) + range;
    return REACH_ROUNDING * (size + (speed <= 2 * SCREE_MAX_SPEED ? speed * dt : 0));
}

static bool is_faster(const scree_velocity *velocity, float speed)
{
    return vec3_length(velocity->linear) + vec3_length(velocity->angular) * velocity->radius >
           speed;
}

SCREE_INLINE void add_bounds(scree_region *bounds, scree_point lower, scree_point upper)
{
    SCREE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double least = point_along(lower, axis);
        double most = point_along(upper, axis);
        bounds->lower[axis] = least < bounds->lower[axis] ? least : bounds->lower[axis];
        bounds->upper[axis] = most > bounds->upper[axis] ? most : bounds->upper[axis];
    }
}

static bool has_changed_type(const scree_domain *domain, scree_tag tag)
{
    return domain_has_named(domain, tag.slot) &&
           !(tag.flags & SCREE_IS_ANCHORED) !=
               !(domain->part.marks.items[tag.slot] & SCREE_IS_SCENERY);
}

static void survey_rows(void *context, scree_range range)
{
    const surveying *job = context;
    const scree_domain *domain = job->domain;
    const scree_world *world = domain->world;
    const scree_bodies *bodies = &world->bodies;
    float gravity = vec3_length(acting_gravity(&world->settings));
    /* Two such bodies, head on, close at the speed of an impact. */
    float fast = 0.5F * SCREE_IMPACT_SPEED * unit_gravity(&world->settings) * job->dt;
    tally sum = {.bounds = region_empty(), .misfit = SCREE_NONE};
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies_nth_row(bodies, i);
        scree_tag tag = bodies->rows.tag[row];
        if (bodies_is_ghost(bodies, tag.slot)) {
            continue;
        }
        sum.has_fast_body = sum.has_fast_body || is_faster(&bodies->rows.velocity[row], fast);
        /* An awake body that is new or of a new type is an edited one. That spares its slot. */
        bool may_be_new = i >= bodies->awake_count || world->broadphase.edited.count > 0;
        bool is_new = may_be_new && !domain_has_named(domain, tag.slot);
        bool is_scenery = tag.flags & SCREE_IS_ANCHORED;
        if ((may_be_new && has_changed_type(domain, tag)) ||
            (!is_scenery && world->shapes.slots.items[tagged_shape(bodies, tag.shape)].destroyed)) {
            sum.misfit = index_min(sum.misfit, row);
        } else if (is_scenery) {
            sum.scenery_digest += scree_body_digest(bodies, row);
            sum.scenery_count++;
            sum.has_new_scenery |= is_new;
        } else {
            float reach = reach_of(world, row, gravity, job->dt);
            domain->residents.items[tag.slot].span = reach;
            add_bounds(&sum.bounds, bodies->rows.position[row], bodies->rows.position[row]);
            sum.count++;
            sum.reach_bits += bits_of(reach);
            sum.longest_reach = float_max(sum.longest_reach, reach);
            sum.bullet_reach = float_max(sum.bullet_reach, tag.flags & SCREE_IS_BULLET ? reach : 0);
            sum.still_count += i < bodies->awake_count && bodies->rows.history[row].still_time > 0;
            sum.has_new_body |= is_new;
        }
    }
    job->tallies[range.first / SCREE_ITEMS_PER_JOB] = sum;
}

static void add_tally(tally *sum, const tally *part)
{
    add_bounds(&sum->bounds, point_of(part->bounds.lower), point_of(part->bounds.upper));
    sum->count += part->count;
    sum->reach_bits += part->reach_bits;
    sum->scenery_digest += part->scenery_digest;
    sum->scenery_count += part->scenery_count;
    sum->longest_reach = float_max(sum->longest_reach, part->longest_reach);
    sum->bullet_reach = float_max(sum->bullet_reach, part->bullet_reach);
    sum->still_count += part->still_count;
    sum->misfit = index_min(sum->misfit, part->misfit);
    sum->has_fast_body |= part->has_fast_body;
    sum->has_new_body |= part->has_new_body;
    sum->has_new_scenery |= part->has_new_scenery;
}

static scree_status refuse_misfit(const scree_domain *domain, uint32_t row)
{
    const scree_bodies *bodies = &domain->world->bodies;
    return scree_fail(SCREE_INVALID_ARGUMENT, "the body with the user_data %" PRIu64 " %s",
                      bodies_slot_of(bodies, row)->user_data,
                      has_changed_type(domain, bodies->rows.tag[row])
                          ? "has changed to or from being dynamic, but a dynamic body is on one "
                            "rank and any other on all; destroy it and make a new one"
                          : "has a shape that was destroyed, so no other rank could take it; keep "
                            "a shape while dynamic bodies have it");
}

static scree_status tally_bodies(tally *sum, scree_domain *domain, float dt)
{
    scree_world *world = domain->world;
    SCREE_TRY(scree_check_range("dt", dt, SCREE_MIN_DT, SCREE_MAX_DT));
    SCREE_TRY(scree_domain_open_work(domain));
    surveying job = {domain, dt, NULL};
    size_t count = bodies_count(&world->bodies);
    size_t job_count = divide_up(count, SCREE_ITEMS_PER_JOB);
    SCREE_TAKE(domain_store(domain), job.tallies, job_count);
    scree_parallel_ranges(&domain->team, count, SCREE_ITEMS_PER_JOB, survey_rows, &job);
    for (size_t i = 0; i < job_count; i++) {
        add_tally(sum, &job.tallies[i]);
    }
    SCREE_TRY(sum->misfit == SCREE_NONE ? SCREE_OK : refuse_misfit(domain, sum->misfit));
    /* The engine would make this room last of all, and then could not go back. */
    return scree_bodies_reserve_rows(&world->bodies, &domain->team, &world->memory, 0,
                                     sum->still_count);
}

/* Every rank has the same ballot, and so the same error. */
static scree_status check_agreement(const scree_ballot *ballot)
{
    if (!ballot_is_unanimous(ballot, DT)) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "dt is %g on one rank and %g on another; it must be the same on all",
                          (double)float_of(~ballot->most[DT + 1]),
                          (double)float_of(ballot->most[DT]));
    }
    if (!ballot_is_unanimous(ballot, SCENERY_COUNT)) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "the ranks' scenery differs: one has %" PRIu64
                          " static and kinematic bodies and another %" PRIu64
                          "; every rank must make the same",
                          ~ballot->most[SCENERY_COUNT + 1], ballot->most[SCENERY_COUNT]);
    }
    const char *what = !ballot_is_unanimous(ballot, SETTINGS)
                           ? "settings, periodic cell or pair materials"
                       : !ballot_is_unanimous(ballot, SHAPES)  ? "shapes, or their order"
                       : !ballot_is_unanimous(ballot, SCENERY) ? "static or kinematic bodies"
                                                               : NULL;
    return what ? scree_fail(SCREE_INVALID_ARGUMENT,
                             "the ranks' scenery differs in its %s; every rank must make the same, "
                             "and change it alike",
                             what)
                : SCREE_OK;
}

scree_status scree_take_survey(scree_survey *survey, scree_domain *domain, float dt)
{
    const scree_world *world = domain->world;
    tally own = {.bounds = region_empty(), .misfit = SCREE_NONE};
    scree_status status = tally_bodies(&own, domain, dt);
    scree_ballot ballot = {.sums = {[TOTAL] = own.count, [REACH_BITS] = own.reach_bits},
                           .most = {[BUSIEST] = own.count,
                                    [LONGEST] = bits_of(own.longest_reach),
                                    [BULLET] = bits_of(own.bullet_reach),
                                    [SLOTS] = world->bodies.slots.count,
                                    [HAS_NEW] = own.has_new_body,
                                    [HAS_FAST] = own.has_fast_body}};
    ballot_claim(&ballot, DT, bits_of(dt));
    ballot_claim(&ballot, SETTINGS, scree_settings_digest(world));
    ballot_claim(&ballot, SHAPES, scree_shapes_digest(&world->shapes));
    ballot_claim(&ballot, SCENERY, own.scenery_digest);
    ballot_claim(&ballot, SCENERY_COUNT, own.scenery_count);
    SCREE_TRY(scree_vote(&domain->post, status, &ballot));
    SCREE_TRY(check_agreement(&ballot));

    uint64_t total = ballot.sums[TOTAL];
    float mean_reach = total > 0 ? float_of(ballot.sums[REACH_BITS] / total) : 0;
    *survey = (scree_survey){
        .bounds = own.bounds,
        .longest_reach = own.longest_reach,
        .has_new_scenery = own.has_new_scenery || own.scenery_count > domain->scenery.count,
        .total = total,
        .busiest = ballot.most[BUSIEST],
        .usual_reach = float_min(USUAL_REACH_RATIO * mean_reach, float_of(ballot.most[LONGEST])),
        .bullet_reach = float_of(ballot.most[BULLET]),
        .identity_stride = ballot.most[HAS_NEW] ? ballot.most[SLOTS] : 0,
        .has_fast_body = ballot.most[HAS_FAST]};
    return SCREE_OK;
}

/* ---- Identities ------------------------------------------------------------------------------ */

static void name(scree_domain *domain, uint32_t slot, uint64_t identity, uint8_t marks)
{
    scree_resident *resident = &domain->residents.items[slot];
    resident->generation = domain->world->bodies.slots.items[slot].generation;
    resident->load = SCREE_NONE;
    domain->part.identities.items[slot] = identity;
    domain->part.marks.items[slot] = marks;
}

typedef struct naming {
    scree_domain *domain;
    uint64_t first;
} naming;

static void name_rows(void *context, scree_range range)
{
    const naming *job = context;
    const scree_bodies *bodies = &job->domain->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_tag tag = bodies->rows.tag[bodies_nth_row(bodies, i)];
        if (!(tag.flags & SCREE_IS_ANCHORED) && !domain_has_named(job->domain, tag.slot)) {
            name(job->domain, tag.slot, job->first + tag.slot, 0);
        }
    }
}

void scree_name_bodies(scree_domain *domain, uint64_t first)
{
    naming job = {domain, first};
    scree_parallel_ranges(&domain->team, bodies_count(&domain->world->bodies), SCREE_ITEMS_PER_JOB,
                          name_rows, &job);
}

static scree_status note_scenery(scree_domain *domain, const void *context, scree_range slots,
                                 scree_notes *notes)
{
    const scree_bodies *bodies = context;
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (bodies_slot_lives(bodies, slot) &&
            bodies->rows.tag[bodies_row(bodies, slot)].flags & SCREE_IS_ANCHORED) {
            SCREE_TRY(notes_add(notes, (scree_note){.a = slot}, domain_store(domain)));
        }
    }
    return SCREE_OK;
}

/* A body's slot differs between ranks, so it is known by what it was when a step first saw it. */
scree_status scree_name_scenery(scree_domain *domain)
{
    const scree_bodies *bodies = &domain->world->bodies;
    scree_index *index = &domain->scenery;
    scree_notes all = {0};
    *index = (scree_index){0};
    scree_arena_reset(&domain->scenery_store);
    SCREE_TRY(scree_take_notes(domain, bodies->slots.count, note_scenery, bodies, &all));
    SCREE_TRY(scree_index_reserve(index, all.count, &domain->scenery_store));
    for (size_t i = 0; i < all.count; i++) {
        uint32_t slot = all.items[i].a;
        if (domain_has_named(domain, slot)) {
            scree_index_set(index, domain->part.identities.items[slot], slot);
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        uint32_t slot = all.items[i].a;
        if (!domain_has_named(domain, slot)) {
            uint64_t identity = scree_body_digest(bodies, bodies_row(bodies, slot)) + bodies->steps;
            do {
                identity = scramble(identity) | SCREE_SCENERY_BIT;
            } while (scree_index_find(index, identity) != SCREE_NONE);
            name(domain, slot, identity, SCREE_IS_SCENERY);
            scree_index_set(index, identity, slot);
        }
    }
    return SCREE_OK;
}
