#include "events/pair_set.h"

#include "core/error.h"
#include "core/sort.h"

enum {
    PAIRS_PER_JOB = 2048,
    /* Sleeping pairs stay active until they are one for this many dormant ones, or until they are
     * half of the active ones, so that a few do not cause a rewrite of a great many. */
    DORMANT_PER_NEWCOMER = 16
};

void scree_pair_set_free(scree_pair_set *pair_set, scree_memory *memory)
{
    SCREE_FREE(memory, &pair_set->active);
    SCREE_FREE(memory, &pair_set->dormant);
    SCREE_FREE(memory, &pair_set->next_active);
    SCREE_FREE(memory, &pair_set->next_dormant);
}

static void swap_if(bool wanted, scree_body_pairs *one, scree_body_pairs *other)
{
    if (wanted) {
        scree_body_pairs kept = *one;
        *one = *other;
        *other = kept;
    }
}

void scree_pair_set_commit(scree_pair_set *pair_set)
{
    swap_if(pair_set->active_changed, &pair_set->active, &pair_set->next_active);
    swap_if(pair_set->dormant_changed, &pair_set->dormant, &pair_set->next_dormant);
    scree_pair_set_roll_back(pair_set);
}

void scree_pair_set_roll_back(scree_pair_set *pair_set)
{
    pair_set->active_changed = pair_set->dormant_changed = false;
}

static scree_arena *store_of(const scree_review *review)
{
    return review->step->arenas->all.items;
}

/* ---- Merging --------------------------------------------------------------------------------- */

typedef struct merging {
    scree_body_pairs one, other;
    scree_body_pair *out;
} merging;

static bool one_is_next(const merging *job, size_t i, size_t j)
{
    return j == job->other.count || (i < job->one.count && body_pair_key(job->one.items[i]) <
                                                               body_pair_key(job->other.items[j]));
}

/* A search finds how many of the items before this range come from each list. */
static void merge_range(void *context, scree_range range)
{
    const merging *job = context;
    size_t i = range.first - size_min(range.first, job->other.count);
    for (size_t end = size_min(range.first, job->one.count); i < end;) {
        size_t middle = (i + end) / 2;
        if (one_is_next(job, middle, range.first - middle - 1)) {
            i = middle + 1;
        } else {
            end = middle;
        }
    }
    for (size_t j = range.first - i; i + j < range.end;) {
        scree_body_pair *out = &job->out[i + j];
        *out = one_is_next(job, i, j) ? job->one.items[i++] : job->other.items[j++];
    }
}

static void merge_into(const scree_review *review, scree_body_pairs one, scree_body_pairs other,
                       scree_body_pairs *out)
{
    merging job = {one, other, out->items};
    out->count = one.count + other.count;
    scree_parallel_ranges(review->step->team, out->count, PAIRS_PER_JOB, merge_range, &job);
}

/* `out` lasts for the step. */
static scree_status merge_for_now(const scree_review *review, scree_body_pairs one,
                                  scree_body_pairs other, scree_body_pairs *out)
{
    SCREE_TAKE(store_of(review), out->items, one.count + other.count);
    merge_into(review, one, other, out);
    return SCREE_OK;
}

static scree_status merge_to_keep(const scree_review *review, scree_body_pairs one,
                                  scree_body_pairs other, scree_body_pairs *out)
{
    SCREE_TRY(SCREE_RENEW(review->step->memory, out, one.count + other.count));
    merge_into(review, one, other, out);
    return SCREE_OK;
}

/* ---- Saving ---------------------------------------------------------------------------------- */

void scree_pair_set_list(const scree_pair_set *pair_set, scree_team *team, scree_body_pair *out)
{
    merging job = {pair_set->active, pair_set->dormant, out};
    scree_parallel_ranges(team, pair_set_count(pair_set), PAIRS_PER_JOB, merge_range, &job);
}

scree_status scree_pair_set_restore(scree_pair_set *pair_set, scree_memory *memory,
                                    const scree_body_pair *pairs, size_t count)
{
    SCREE_TRY(SCREE_RENEW(memory, &pair_set->active, count));
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && body_pair_key(pairs[i]) <= body_pair_key(pairs[i - 1])) {
            return SCREE_BAD_DATA;
        }
        pair_set->active.items[i] = pairs[i];
    }
    pair_set->active.count = count;
    return SCREE_OK;
}

/* ---- Parting pairs by their fates ------------------------------------------------------------ */

typedef struct parting {
    const scree_review *review; /* if it is set, it judges those that are marked as ended */
    scree_body_pairs pairs;
    uint8_t *fates;
    uint32_t (*places)[SCREE_FATE_COUNT]; /* by job */
    scree_body_pairs parts[SCREE_FATE_COUNT];
} parting;

static void count_range(void *context, scree_range range)
{
    const parting *job = context;
    uint32_t counts[SCREE_FATE_COUNT] = {0};
    for (uint32_t i = range.first; i < range.end; i++) {
        if (job->review && job->fates[i] == SCREE_ENDED) {
            job->fates[i] = (uint8_t)job->review->judge(job->review->context, job->pairs.items[i]);
        }
        counts[job->fates[i]]++;
    }
    memcpy(job->places[range.first / PAIRS_PER_JOB], counts, sizeof counts);
}

/* Sets the count of each part. */
static scree_status count_parts(const scree_review *review, parting *job)
{
    size_t job_count = divide_up(job->pairs.count, PAIRS_PER_JOB);
    SCREE_TAKE(store_of(review), job->places, job_count);
    scree_parallel_ranges(review->step->team, job->pairs.count, PAIRS_PER_JOB, count_range, job);
    for (size_t i = 0; i < job_count; i++) {
        for (int fate = 0; fate < SCREE_FATE_COUNT; fate++) {
            uint32_t here = job->places[i][fate];
            job->places[i][fate] = (uint32_t)job->parts[fate].count;
            job->parts[fate].count += here;
        }
    }
    return SCREE_OK;
}

static void fill_range(void *context, scree_range range)
{
    const parting *job = context;
    uint32_t places[SCREE_FATE_COUNT];
    memcpy(places, job->places[range.first / PAIRS_PER_JOB], sizeof places);
    for (uint32_t i = range.first; i < range.end; i++) {
        job->parts[job->fates[i]].items[places[job->fates[i]]++] = job->pairs.items[i];
    }
}

static scree_status fill_parts(const scree_review *review, parting *job)
{
    for (int fate = 0; fate < SCREE_FATE_COUNT; fate++) {
        SCREE_TAKE(store_of(review), job->parts[fate].items, job->parts[fate].count);
    }
    scree_parallel_ranges(review->step->team, job->pairs.count, PAIRS_PER_JOB, fill_range, job);
    return SCREE_OK;
}

static scree_status take_fates(const scree_review *review, size_t count, uint8_t **fates)
{
    SCREE_TAKE(store_of(review), *fates, count);
    memset(*fates, SCREE_ENDED, count);
    return SCREE_OK;
}

/* ---- A review -------------------------------------------------------------------------------- */

static scree_status revive(scree_review *review)
{
    parting old = {review, .pairs = review->unwatched};
    SCREE_TRY(take_fates(review, old.pairs.count, &old.fates));
    SCREE_TRY(count_parts(review, &old));
    if (old.parts[SCREE_DORMANT].count == old.pairs.count) {
        return SCREE_OK;
    }
    scree_body_pairs revived;
    SCREE_TRY(fill_parts(review, &old));
    SCREE_TRY(merge_for_now(review, old.parts[SCREE_ENDED], old.parts[SCREE_ACTIVE], &revived));
    review->unwatched = old.parts[SCREE_DORMANT];
    return merge_for_now(review, review->watched, revived, &review->watched);
}

scree_status scree_review_open(scree_review *review, bool stirred)
{
    review->watched = review->pair_set->active;
    review->unwatched = review->pair_set->dormant;
    if (stirred) {
        SCREE_TRY(revive(review));
    }
    SCREE_TAKE(store_of(review), review->arrivals, review->job_count);
    memset(review->arrivals, 0, review->job_count * sizeof *review->arrivals);
    return take_fates(review, review->watched.count, &review->fates);
}

uint8_t *scree_review_find(const scree_review *review, scree_body_pair body_pair)
{
    uint64_t key = body_pair_key(body_pair);
    const scree_body_pair *first = review->watched.items;
    size_t count = review->watched.count;
    for (; count > 1; count -= count / 2) {
        first += body_pair_key(first[count / 2]) <= key ? count / 2 : 0;
    }
    return count > 0 && body_pair_key(*first) == key ? &review->fates[first - review->watched.items]
                                                     : NULL;
}

scree_status scree_review_add(const scree_review *review, size_t job, scree_arrival arrival)
{
    scree_arrivals *list = &review->arrivals[job];
    SCREE_TRY(
        SCREE_EXTEND(arenas_for_block(review->step->arenas, job, review->job_count), list, 1));
    list->items[list->count++] = arrival;
    return SCREE_OK;
}

typedef struct gathering {
    const scree_review *review;
    size_t *firsts; /* by job */
    const scree_arrival **arrivals;
    scree_sort_item *order;
    scree_event *events;
    parting *pairs;
} gathering;

static void gather_arrivals(void *context, scree_range jobs)
{
    const gathering *job = context;
    for (uint32_t index = jobs.first; index < jobs.end; index++) {
        const scree_arrivals *list = &job->review->arrivals[index];
        for (size_t i = 0, at = job->firsts[index]; i < list->count; i++, at++) {
            job->arrivals[at] = &list->items[i];
            job->order[at] = (scree_sort_item){(uint32_t)at, handle_slot(list->items[i].event.b)};
        }
    }
}

static void key_by_first_body(void *context, scree_range range)
{
    const gathering *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->order[i].key = handle_slot(job->arrivals[job->order[i].value]->event.a);
    }
}

static void write_arrivals(void *context, scree_range range)
{
    const gathering *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        const scree_arrival *arrival = job->arrivals[job->order[i].value];
        job->events[i] = arrival->event;
        job->pairs->pairs.items[i] = (scree_body_pair){arrival->event.a, arrival->event.b};
        job->pairs->fates[i] = arrival->passing ? SCREE_ENDED : SCREE_ACTIVE;
    }
}

/* Appends the arrivals' events, and parts their pairs into those that stay and those that pass. */
static scree_status admit(const scree_review *review, scree_event_list *events, parting *pairs)
{
    enum { LISTS_PER_JOB = 8 };
    scree_team *team = review->step->team;
    gathering job = {.review = review, .pairs = pairs};
    SCREE_TAKE(store_of(review), job.firsts, review->job_count);
    size_t count = 0;
    for (size_t i = 0; i < review->job_count; i++) {
        job.firsts[i] = count;
        count += review->arrivals[i].count;
    }
    if (count == 0) {
        return SCREE_OK;
    }
    scree_sort_item *buffers;
    uint32_t *counters;
    SCREE_TAKE(store_of(review), buffers, 2 * count);
    SCREE_TAKE(store_of(review), counters, scree_sort_counter_count(count));
    SCREE_TAKE(store_of(review), job.arrivals, count);
    SCREE_TAKE(store_of(review), pairs->pairs.items, count);
    SCREE_TAKE(store_of(review), pairs->fates, count);
    SCREE_TRY(SCREE_RESERVE_MORE(review->step->memory, events, count));

    job.order = buffers;
    scree_parallel_ranges(team, review->job_count, LISTS_PER_JOB, gather_arrivals, &job);
    job.order = scree_sort(team, buffers, buffers + count, count, counters);
    scree_parallel_ranges(team, count, PAIRS_PER_JOB, key_by_first_body, &job);
    job.order = scree_sort(team, job.order, job.order == buffers ? buffers + count : buffers, count,
                           counters);
    job.events = events->items + events->count;
    scree_parallel_ranges(team, count, PAIRS_PER_JOB, write_arrivals, &job);
    events->count += count;
    pairs->pairs.count = count;
    SCREE_TRY(count_parts(review, pairs));
    return fill_parts(review, pairs);
}

typedef struct ending {
    const scree_body_pair *pairs;
    scree_event_type type;
    scree_event *events;
} ending;

static void write_ends(void *context, scree_range range)
{
    const ending *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        job->events[i] = (scree_event){job->type, .a = job->pairs[i].a, .b = job->pairs[i].b};
    }
}

static scree_status add_ends(const scree_review *review, scree_body_pairs pairs,
                             scree_event_type type, scree_event_list *events)
{
    if (pairs.count > 0) {
        SCREE_TRY(SCREE_RESERVE_MORE(review->step->memory, events, pairs.count));
        ending job = {pairs.items, type, events->items + events->count};
        scree_parallel_ranges(review->step->team, pairs.count, PAIRS_PER_JOB, write_ends, &job);
        events->count += pairs.count;
    }
    return SCREE_OK;
}

scree_status scree_review_close(scree_review *review, scree_event_type end,
                                scree_event_list *events)
{
    scree_pair_set *pair_set = review->pair_set;
    parting old = {review, .pairs = review->watched, .fates = review->fates};
    SCREE_TRY(count_parts(review, &old));
    size_t asleep = old.parts[SCREE_DORMANT].count;
    pair_set->dormant_changed = review->unwatched.count != pair_set->dormant.count ||
                                asleep * DORMANT_PER_NEWCOMER > pair_set->dormant.count ||
                                2 * asleep > old.pairs.count;
    bool parted = pair_set->dormant_changed || old.parts[SCREE_ENDED].count > 0;
    scree_body_pairs staying = review->watched;
    if (parted) {
        SCREE_TRY(fill_parts(review, &old));
        SCREE_TRY(add_ends(review, old.parts[SCREE_ENDED], end, events));
        staying = old.parts[SCREE_ACTIVE];
        SCREE_TRY(pair_set->dormant_changed
                      ? merge_to_keep(review, review->unwatched, old.parts[SCREE_DORMANT],
                                      &pair_set->next_dormant)
                      : merge_for_now(review, staying, old.parts[SCREE_DORMANT], &staying));
    }
    parting fresh = {0};
    SCREE_TRY(admit(review, events, &fresh));
    SCREE_TRY(add_ends(review, fresh.parts[SCREE_ENDED], end, events));
    pair_set->active_changed = parted || fresh.parts[SCREE_ACTIVE].count > 0;
    return pair_set->active_changed
               ? merge_to_keep(review, staying, fresh.parts[SCREE_ACTIVE], &pair_set->next_active)
               : SCREE_OK;
}
