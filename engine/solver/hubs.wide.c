#include "solver/hubs.h"

#include "core/error.h"
#include "core/sort.h"

enum {
    CONTACTS_PER_JOB = 16 * SCREE_LANES, /* at least */
    JOBS_PER_HUB = 256,                  /* at most */
    FIRST_PARTNER = SCREE_LANES          /* in a job's rows */
};

/* A copy has at least this many times a partner's mass, or the contact would be much softer than
 * one with the whole hub. A bounce is given once, so it falls short by about the inverse. */
#define RESTING_HEFT 1.0F
#define BOUNCING_HEFT 32.0F
/* A hub is split for partners this many times as heavy as its mean one. */
#define PARTNER_SPREAD 2.0

typedef struct scree_hub_job {
    _Alignas(SCREE_CACHE_LINE) uint32_t hub; /* its row */
    uint32_t place, job_count;               /* among the hub's jobs */
    const scree_sort_item *spokes;           /* all the hub's; value: an index of a constraint */
    uint32_t spoke_count;

    uint32_t *partners; /* the world's rows for the job's */
    uint32_t row_count;
    scree_rows rows;
    scree_motions motions;
    scree_schedule schedule;

    /* What the last pass did. */
    scree_velocity gain, previous_gain, shift_gain;
    uint32_t result;
} hub_job;

typedef struct round_work {
    scree_hub_round *round;
    const scree_pass *pass;
    const scree_constraint *constraints;
    scree_pass_kind kind;
} round_work;

static uint32_t partner_of(const scree_constraint *contact, uint32_t hub)
{
    return contact->a == hub ? contact->b : contact->a;
}

static float copy_count(const hub_job *job)
{
    return (float)(job->job_count * SCREE_LANES);
}

/* ---- Finding hubs ---------------------------------------------------------------------------- */

/* A spoke is a contact between a hub, which is its key, and a partner that has no other spoke. */
static uint32_t list_spokes(scree_sort_item *spokes, const scree_constraints *constraints,
                            uint32_t *tallies)
{
    const scree_constraint *all = constraints->items;
    for (size_t i = 0; i < constraints->count; i++) {
        tallies[all[i].a] = tallies[all[i].b] = 0;
    }
    for (size_t i = 0; i < constraints->count; i++) {
        tallies[all[i].a]++;
        tallies[all[i].b]++;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < constraints->count; i++) {
        uint32_t hub = tallies[all[i].a] > tallies[all[i].b] ? all[i].a : all[i].b;
        uint32_t *partner_tally = &tallies[partner_of(&all[i], hub)];
        if (all[i].kind < SCREE_FIRST_JOINT_KIND && tallies[hub] >= CONTACTS_PER_JOB &&
            *partner_tally > 0 && *partner_tally < CONTACTS_PER_JOB) {
            spokes[count++] = (scree_sort_item){.value = i, .key = hub};
            *partner_tally = 0;
        }
    }
    return count;
}

/* The share of the hub's mass that a spoke's copy must have. */
static float share_needed(const round_work *work, scree_sort_item spoke)
{
    const scree_velocity *velocities = work->pass->bodies->rows.velocity;
    const scree_constraint *contact = &work->constraints[spoke.value];
    float heft = contact->flags & SCREE_CONSTRAINT_BOUNCES ? BOUNCING_HEFT : RESTING_HEFT;
    return heft * velocities[spoke.key].inverse_mass /
           velocities[partner_of(contact, spoke.key)].inverse_mass;
}

/* Adds the jobs for one hub's spokes, unless it is too light to split. A partner that is too heavy
 * for a copy is left to meet the whole hub. */
static void plan_hub(const round_work *work, scree_sort_item *spokes, uint32_t count)
{
    double shares = 0;
    for (uint32_t i = 0; i < count; i++) {
        shares += (double)share_needed(work, spokes[i]);
    }
    double affordable = count / (PARTNER_SPREAD * SCREE_LANES * shares);
    uint32_t job_count = index_min(count / CONTACTS_PER_JOB, JOBS_PER_HUB);
    job_count = affordable < job_count ? (uint32_t)affordable : job_count;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (share_needed(work, spokes[i]) * (float)(job_count * SCREE_LANES) <= 1) {
            spokes[kept++] = spokes[i];
        }
    }
    for (uint32_t place = 0; kept > 0 && place < job_count; place++) {
        work->round->jobs[work->round->job_count++] = (hub_job){.hub = spokes->key,
                                                                .place = place,
                                                                .job_count = job_count,
                                                                .spokes = spokes,
                                                                .spoke_count = kept};
    }
}

/* ---- A job's own world ----------------------------------------------------------------------- */

static scree_status allocate_rows(hub_job *job, size_t count, scree_arena *store)
{
#define FIELD(type, name) SCREE_TAKE(store, job->rows.name, count);
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
    job->motions.previous = job->rows.velocity;
    SCREE_TAKE(store, job->motions.velocity, count);
    SCREE_TAKE(store, job->motions.shift, count);
    SCREE_TAKE(store, job->motions.turning, count);
    SCREE_TAKE(store, job->motions.rotation, count);
    SCREE_TAKE(store, job->motions.shaken, count);
    SCREE_TAKE(store, job->motions.needs, count);
    memset(job->motions.needs, 0, count * sizeof *job->motions.needs);
    SCREE_TAKE(store, job->partners, count);
    return SCREE_OK;
}

/* Spokes are dealt out a batch at a time, so that each copy is loaded all over as the hub is. They
 * have one colour, and so those of a bin keep their order: each batch gets the eight copies. So
 * the batches are never wider, whatever the world's path. */
static scree_status build_job(void *context, size_t index, int worker)
{
    (void)worker;
    const round_work *work = context;
    const scree_rows *rows = &work->pass->bodies->rows;
    hub_job *job = &work->round->jobs[index];
    scree_arena *store = arenas_for_block(work->pass->step->arenas, index, work->round->job_count);
    uint32_t stride = job->job_count * SCREE_LANES;
    size_t most = divide_up(job->spoke_count, stride) * SCREE_LANES;
    scree_constraint *contacts;
    SCREE_TAKE(store, contacts, most);
    SCREE_TRY(allocate_rows(job, FIRST_PARTNER + most, store));
    for (; job->row_count < FIRST_PARTNER; job->row_count++) {
        rows_copy(&job->rows, job->row_count, rows, job->hub);
        job->partners[job->row_count] = job->hub;
    }
    uint32_t bin_sizes[SCREE_BINS] = {0};
    for (uint32_t first = job->place * SCREE_LANES; first < job->spoke_count; first += stride) {
        for (uint32_t i = first; i < index_min(first + SCREE_LANES, job->spoke_count); i++) {
            uint32_t row = job->row_count++;
            scree_constraint contact = work->constraints[job->spokes[i].value];
            job->partners[row] = partner_of(&contact, job->hub);
            rows_copy(&job->rows, row, rows, job->partners[row]);
            contact.colour = 0;
            uint32_t copy = bin_sizes[constraint_bin(&contact)]++ % SCREE_LANES;
            contact.a = contact.a == job->hub ? copy : row;
            contact.b = contact.b == job->hub ? copy : row;
            contacts[row - FIRST_PARTNER] = contact;
        }
    }
    return SCREE_WIDE(scree_schedule_build)(&job->schedule, contacts,
                                            job->row_count - FIRST_PARTNER, 1, SCREE_SIMD_BASELINE,
                                            store, store);
}

static void remove_taken(scree_constraints *constraints, const scree_hub_round *round)
{
    for (const hub_job *job = round->jobs; job < round->jobs + round->job_count;
         job += job->job_count) {
        for (uint32_t i = 0; i < job->spoke_count; i++) {
            constraints->items[job->spokes[i].value].record = NULL;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < constraints->count; i++) {
        if (constraints->items[i].record) {
            constraints->items[kept++] = constraints->items[i];
        }
    }
    constraints->count = kept;
}

static scree_status take_round(scree_hub_round *round, scree_constraints *constraints,
                               const scree_pass *pass, uint32_t *tallies)
{
    scree_arena *store = pass->step->arenas->all.items;
    scree_sort_item *spokes;
    *round = (scree_hub_round){0};
    SCREE_TAKE(store, spokes, 2 * constraints->count);
    SCREE_TAKE(store, round->jobs, constraints->count / CONTACTS_PER_JOB);
    uint32_t count = list_spokes(spokes, constraints, tallies);
    scree_sort_here(spokes, spokes + count, count);
    round_work work = {.round = round, .pass = pass, .constraints = constraints->items};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spokes[end].key == spokes[first].key) {
            end++;
        }
        plan_hub(&work, spokes + first, end - first);
    }
    SCREE_TRY(scree_parallel_for(pass->step->team, round->job_count, build_job, &work));
    remove_taken(constraints, round);
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_hubs_take)(scree_hubs *hubs, scree_constraints *constraints,
                                         const scree_pass *pass)
{
    uint32_t *tallies;
    SCREE_TAKE(pass->step->arenas->all.items, tallies, pass->bodies->awake_count);
    while (hubs->round_count < SCREE_HUB_ROUNDS && constraints->count >= CONTACTS_PER_JOB) {
        scree_hub_round *round = &hubs->rounds[hubs->round_count];
        SCREE_TRY(take_round(round, constraints, pass, tallies));
        if (round->job_count == 0) {
            break;
        }
        hubs->round_count++;
    }
    return SCREE_OK;
}

/* ---- The passes ------------------------------------------------------------------------------ */

static void copy_in(const hub_job *job, scree_velocity *own, const scree_velocity *shared)
{
    for (uint32_t row = 0; row < FIRST_PARTNER; row++) {
        own[row] = shared[job->hub];
        own[row].inverse_mass *= copy_count(job);
    }
    for (uint32_t row = FIRST_PARTNER; row < job->row_count; row++) {
        own[row] = shared[job->partners[row]];
    }
}

static void add_motion(scree_velocity *sum, const scree_velocity *part, float factor)
{
    sum->linear = vec3_add_scaled(sum->linear, part->linear, factor);
    sum->angular = vec3_add_scaled(sum->angular, part->angular, factor);
}

/* Returns the sum of what the copies gained. Other jobs are still reading the hub. */
static scree_velocity copy_out(const hub_job *job, scree_velocity *own, scree_velocity *shared)
{
    scree_velocity gain = {0};
    for (uint32_t row = 0; row < FIRST_PARTNER; row++) {
        add_motion(&own[row], &shared[job->hub], -1);
        add_motion(&gain, &own[row], 1);
    }
    for (uint32_t row = FIRST_PARTNER; row < job->row_count; row++) {
        shared[job->partners[row]] = own[row];
    }
    return gain;
}

static void copy_marks_in(const hub_job *job, const scree_motions *shared)
{
    const scree_motions *own = &job->motions;
    for (uint32_t row = 0; row < job->row_count; row++) {
        uint32_t from = job->partners[row];
        own->shaken[row] = shared->shaken[from];
        own->turning[row] = shared->turning[from];
        if (own->turning[row]) {
            own->rotation[row] = shared->rotation[from];
        }
    }
}

/* A hub is larger than its partners, so the needs of its contacts are theirs. */
static void copy_marks_out(const hub_job *job, const scree_pass *pass)
{
    for (uint32_t row = FIRST_PARTNER; row < job->row_count; row++) {
        scree_need *need = &pass->motions.needs[job->partners[row]];
        need->strain = float_max(job->motions.needs[row].strain, need->strain);
        need->swing = float_max(job->motions.needs[row].swing, need->swing);
        if (job->motions.shaken[row] > pass->motions.shaken[job->partners[row]]) {
            pass_shake(pass, job->partners[row]);
        }
    }
}

static bool changes_previous(scree_pass_kind kind)
{
    return kind == SCREE_PASS_IMPACT || kind == SCREE_PASS_RELAX;
}

static void run_job(void *context, scree_range jobs)
{
    const round_work *work = context;
    hub_job *job = &work->round->jobs[jobs.first];
    const scree_motions *shared = &work->pass->motions;
    scree_bodies bodies = *work->pass->bodies;
    scree_pass pass = *work->pass;
    bodies.rows = job->rows;
    pass.bodies = &bodies;
    pass.motions = job->motions;
    pass.sweep.regions = NULL;

    copy_in(job, pass.motions.velocity, shared->velocity);
    copy_in(job, pass.motions.previous, shared->previous);
    if (changes_previous(work->kind)) {
        copy_in(job, pass.motions.shift, shared->shift);
    }
    if (work->kind != SCREE_PASS_SOLVE) {
        copy_marks_in(job, shared);
    }
    job->result = SCREE_WIDE(scree_schedule_run)(&job->schedule, &pass, work->kind);
    job->gain = copy_out(job, pass.motions.velocity, shared->velocity);
    if (changes_previous(work->kind)) {
        job->previous_gain = copy_out(job, pass.motions.previous, shared->previous);
    }
    if (work->kind == SCREE_PASS_IMPACT || work->kind == SCREE_PASS_MEASURE) {
        copy_marks_out(job, work->pass);
    }
    if (work->kind == SCREE_PASS_IMPACT) {
        job->shift_gain = copy_out(job, pass.motions.shift, shared->shift);
    }
}

/* Gives a hub the mean of its copies, from its first job on. Returns the sum of their results. */
static uint32_t merge_copies(const hub_job *first, const scree_pass *pass, scree_pass_kind kind)
{
    scree_velocity gain = {0};
    scree_velocity previous_gain = {0};
    scree_velocity shift_gain = {0};
    uint32_t result = 0;
    for (const hub_job *job = first; job < first + first->job_count; job++) {
        add_motion(&gain, &job->gain, 1);
        add_motion(&previous_gain, &job->previous_gain, 1);
        add_motion(&shift_gain, &job->shift_gain, 1);
        result += job->result;
    }
    add_motion(&pass->motions.velocity[first->hub], &gain, 1 / copy_count(first));
    if (changes_previous(kind)) {
        add_motion(&pass->motions.previous[first->hub], &previous_gain, 1 / copy_count(first));
    }
    if (kind == SCREE_PASS_IMPACT) {
        add_motion(&pass->motions.shift[first->hub], &shift_gain, 1 / copy_count(first));
    }
    if (kind == SCREE_PASS_IMPACT && result > 0) {
        pass_shake(pass, first->hub);
    }
    return result;
}

uint32_t SCREE_WIDE(scree_hubs_run)(const scree_hubs *hubs, const scree_pass *pass,
                                    scree_pass_kind kind)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < hubs->round_count; i++) {
        scree_hub_round round = hubs->rounds[i];
        round_work work = {.round = &round, .pass = pass, .kind = kind};
        scree_parallel_ranges(pass->step->team, round.job_count, 1, run_job, &work);
        for (uint32_t first = 0; first < round.job_count; first += round.jobs[first].job_count) {
            result += merge_copies(&round.jobs[first], pass, kind);
        }
    }
    return result;
}

scree_overlaps SCREE_WIDE(scree_hubs_overlaps)(const scree_hubs *hubs)
{
    scree_overlaps total = {0};
    for (const scree_hub_round *round = hubs->rounds; round < hubs->rounds + hubs->round_count;
         round++) {
        for (const hub_job *job = round->jobs; job < round->jobs + round->job_count; job++) {
            scree_schedule schedule = job->schedule;
            schedule_sum_overlaps(&schedule);
            overlaps_add(&total, schedule.overlaps);
        }
    }
    return total;
}
