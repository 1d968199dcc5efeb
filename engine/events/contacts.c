#include "events/contacts.h"

#include "core/error.h"
#include "events/loads.h"
#include "events/points.h"

enum {
    MOST_JOBS = 1024, /* so that their counts fit on the stack */
    LEAST_OWNERS_PER_JOB = 512,
    PASSES_BEFORE_INDEX = 8 /* which costs about as much as this many */
};

/* ---- Lists of unknown length ----------------------------------------------------------------- */

/* Each job first counts its items, and then writes them at its place. */
typedef struct shares {
    size_t owners_per_job;
    size_t places[MOST_JOBS + 1];
} shares;

static size_t *share_of(shares *split, scree_range owners)
{
    return &split->places[owners.first / split->owners_per_job];
}

/* `count` writes each job's count to share_of(). Returns their sum. */
static size_t count_shares(shares *split, scree_team *team, size_t owner_count,
                           scree_range_function count, void *context)
{
    split->owners_per_job = size_max(LEAST_OWNERS_PER_JOB, divide_up(owner_count, MOST_JOBS));
    scree_parallel_ranges(team, owner_count, split->owners_per_job, count, context);
    size_t job_count = divide_up(owner_count, split->owners_per_job);
    size_t total = 0;
    for (size_t i = 0; i < job_count; i++) {
        size_t here = split->places[i];
        split->places[i] = total;
        total += here;
    }
    split->places[job_count] = total;
    return total;
}

static scree_history history_of(const scree_bodies *bodies, uint32_t slot)
{
    return bodies_slot_lives(bodies, slot) ? bodies->rows.history[bodies_row(bodies, slot)]
                                           : (scree_history){0};
}

/* ---- Contacts -------------------------------------------------------------------------------- */

typedef struct listing {
    scree_contact_request request;
    uint32_t subject;              /* a slot, or SCREE_NONE for every body */
    const scree_sort_item *owners; /* NULL: every slot */
    shares *split;
} listing;

static scree_contact reversed(scree_contact contact)
{
    return (scree_contact){.a = contact.b,
                           .b = contact.a,
                           .point = contact.point,
                           .normal = vec3_negate(contact.normal),
                           .separation = contact.separation,
                           .force = vec3_negate(contact.force),
                           .part_a = contact.part_b,
                           .part_b = contact.part_a};
}

/* Writes the owner's points from `place` on, as far as `end`. Returns the place after them all. */
static size_t list_owner(const listing *job, uint32_t owner, size_t place, size_t end)
{
    const scree_bodies *bodies = job->request.bodies;
    scree_history history = history_of(bodies, owner);
    bool all = job->subject == SCREE_NONE || job->subject == owner;
    for (uint32_t i = 0; i < history.link_count; i++) {
        const scree_link *link = &history.links[i];
        scree_bond bond;
        if (!(all || link->other == job->subject) ||
            !scree_bond_find(bodies, bodies_row(bodies, owner), link, &bond)) {
            continue;
        }
        scree_contact points[SCREE_MAX_POINTS];
        int count = scree_bond_points(bodies, bond, points);
        for (int k = 0; k < count; k++, place++) {
            if (place < end) {
                bool is_first = handle_slot(points[k].a) == job->subject;
                job->request.out[place] = is_first ? reversed(points[k]) : points[k];
            }
        }
    }
    return place;
}

static uint32_t owner_at(const listing *job, uint32_t i)
{
    return job->owners ? job->owners[i].value : i;
}

static void count_contacts(void *context, scree_range owners)
{
    const listing *job = context;
    size_t count = 0;
    for (uint32_t i = owners.first; i < owners.end; i++) {
        count = list_owner(job, owner_at(job, i), count, 0);
    }
    *share_of(job->split, owners) = count;
}

static void write_contacts(void *context, scree_range owners)
{
    const listing *job = context;
    const size_t *share = share_of(job->split, owners);
    size_t end = size_min(share[1], job->request.capacity);
    size_t place = share[0];
    for (uint32_t i = owners.first; place < end; i++) {
        place = list_owner(job, owner_at(job, i), place, end);
    }
}

static size_t list_contacts(listing job, size_t owner_count)
{
    shares split;
    job.split = &split;
    size_t total = count_shares(&split, job.request.team, owner_count, count_contacts, &job);
    if (total > 0 && job.request.capacity > 0) {
        scree_parallel_ranges(job.request.team, owner_count, split.owners_per_job, write_contacts,
                              &job);
    }
    return total;
}

size_t scree_list_contacts(scree_contact_request request)
{
    return list_contacts((listing){request, .subject = SCREE_NONE}, request.bodies->slots.count);
}

/* ---- The index of owners --------------------------------------------------------------------- */

typedef struct indexing {
    const scree_bodies *bodies;
    shares *split;
    scree_sort_item *items; /* NULL while they are counted */
} indexing;

/* An owner has an entry under each body that it may touch, and one under itself. */
static void enter_owners(void *context, scree_range owners)
{
    const indexing *job = context;
    size_t *share = share_of(job->split, owners);
    size_t place = job->items ? *share : 0;
    for (uint32_t owner = owners.first; owner < owners.end; owner++) {
        scree_history history = history_of(job->bodies, owner);
        uint32_t last = SCREE_NONE;
        for (uint32_t i = 0; i <= history.link_count; i++) {
            bool is_own = i == history.link_count;
            uint32_t slot = is_own ? owner : history.links[i].other;
            if (is_own ? last == SCREE_NONE
                       : slot == last || code_kind(history.links[i].code) == SCREE_CONTACT_GAP) {
                continue;
            }
            if (job->items) {
                job->items[place] = (scree_sort_item){owner, slot};
            }
            place++;
            last = slot;
        }
    }
    *share = place;
}

static scree_status build_index(scree_owner_index *index, const scree_bodies *bodies,
                                scree_team *team, scree_memory *memory)
{
    shares split;
    indexing job = {bodies, &split, NULL};
    size_t count = count_shares(&split, team, bodies->slots.count, enter_owners, &job);
    if (count >= UINT32_MAX) {
        return SCREE_LIMIT_EXCEEDED;
    }
    SCREE_TRY(SCREE_RENEW(memory, &index->buffers[0], count + 1));
    SCREE_TRY(SCREE_RENEW(memory, &index->buffers[1], count + 1));
    SCREE_TRY(SCREE_RENEW(memory, &index->counters, scree_sort_counter_count(count)));
    job.items = index->buffers[0].items;
    scree_parallel_ranges(team, bodies->slots.count, split.owners_per_job, enter_owners, &job);
    index->sorted =
        scree_sort(team, job.items, index->buffers[1].items, count, index->counters.items);
    index->count = (uint32_t)count;
    return SCREE_OK;
}

/* One thread builds it, once a step at most, and those that come meanwhile wait. */
static bool index_serves(scree_owner_index *index, const scree_contact_request *request,
                         size_t body_count, scree_memory *memory)
{
    if (!atomic_load_explicit(&index->is_ready, memory_order_acquire)) {
        lock_acquire(&index->lock);
        /* After a failure it is tried again only for a request that is worth it alone. */
        bool is_due = index->request_count <= PASSES_BEFORE_INDEX &&
                      index->request_count + body_count > PASSES_BEFORE_INDEX;
        index->request_count += body_count;
        if ((is_due || body_count > PASSES_BEFORE_INDEX) && !atomic_load(&index->is_ready) &&
            build_index(index, request->bodies, request->team, memory) == SCREE_OK) {
            atomic_store_explicit(&index->is_ready, true, memory_order_release);
        }
        lock_release(&index->lock);
    }
    return atomic_load_explicit(&index->is_ready, memory_order_acquire);
}

size_t scree_list_contacts_of(scree_contact_request request, uint32_t slot,
                              scree_owner_index *index, scree_memory *memory)
{
    if (!index_serves(index, &request, 1, memory)) {
        return list_contacts((listing){request, .subject = slot}, request.bodies->slots.count);
    }
    uint32_t first = first_with_key(index->sorted, 0, index->count, slot);
    uint32_t end = first_with_key(index->sorted, first, index->count, (uint64_t)slot + 1);
    return list_contacts((listing){request, slot, .owners = index->sorted + first}, end - first);
}

/* ---- Loads ----------------------------------------------------------------------------------- */

/* The slots are cut into runs, a body's load is summed over the owners of each, and those sums are
 * added in order. So it has the same bits with the index or without, by one job or by many. */
enum { MOST_RUNS = 128, BODIES_PER_JOB = 512, MOST_OWNERS_PER_BODY = 2048 };

typedef struct weighing {
    scree_load_request request;
    const scree_owner_index *index; /* NULL: any slot may be an owner */
    size_t run_length;
    atomic_bool has_crowded; /* some body has too many owners for one job */

    uint32_t subject;     /* of a loop over runs */
    scree_load_sum *sums; /* by run */
} weighing;

/* The items of the index that are under a slot. */
static scree_range owners_of(const scree_owner_index *index, uint32_t slot)
{
    uint32_t first = first_with_key(index->sorted, 0, index->count, slot);
    return (scree_range){first,
                         first_with_key(index->sorted, first, index->count, (uint64_t)slot + 1)};
}

static void weigh_run(void *context, scree_range slots)
{
    const weighing *job = context;
    const scree_load_request *request = &job->request;
    scree_load_sum sum = {0};
    if (job->index) {
        scree_range items = owners_of(job->index, job->subject);
        const scree_sort_item *sorted = job->index->sorted;
        for (uint32_t end = items.end; items.first < end;) {
            uint32_t middle = items.first + (end - items.first) / 2;
            bool is_before = sorted[middle].value < slots.first;
            items.first = is_before ? middle + 1 : items.first;
            end = is_before ? end : middle;
        }
        for (uint32_t i = items.first; i < items.end && sorted[i].value < slots.end; i++) {
            scree_add_loads(&sum, request->bodies, job->subject, sorted[i].value, request->dt);
        }
    } else {
        for (uint32_t owner = slots.first; owner < slots.end; owner++) {
            scree_add_loads(&sum, request->bodies, job->subject, owner, request->dt);
        }
    }
    job->sums[slots.first / job->run_length] = sum;
}

static scree_load weigh_by_runs(weighing *job, uint32_t slot)
{
    size_t slot_count = job->request.bodies->slots.count;
    scree_load_sum sums[MOST_RUNS];
    job->subject = slot;
    job->sums = sums;
    scree_parallel_ranges(job->request.team, slot_count, job->run_length, weigh_run, job);
    job->sums = NULL;
    scree_load_sum total = {0};
    for (size_t run = 0; run < divide_up(slot_count, job->run_length); run++) {
        load_sum_add(&total, &sums[run]);
    }
    return load_of_sum(&total);
}

/* A crowded body is left for later, with a count of SCREE_NONE. */
static void weigh_bodies(void *context, scree_range range)
{
    weighing *job = context;
    const scree_load_request *request = &job->request;
    const scree_sort_item *sorted = job->index->sorted;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t slot = handle_slot(request->subjects[i]);
        scree_range items = owners_of(job->index, slot);
        if (items.end - items.first > MOST_OWNERS_PER_BODY) {
            request->out[i].contact_count = SCREE_NONE;
            atomic_store_explicit(&job->has_crowded, true, memory_order_relaxed);
            continue;
        }
        scree_load_sum total = {0};
        for (uint32_t k = items.first; k < items.end;) {
            size_t end = (sorted[k].value / job->run_length + 1) * job->run_length;
            scree_load_sum sum = {0};
            for (; k < items.end && sorted[k].value < end; k++) {
                scree_add_loads(&sum, request->bodies, slot, sorted[k].value, request->dt);
            }
            load_sum_add(&total, &sum);
        }
        request->out[i] = load_of_sum(&total);
    }
}

scree_status scree_read_loads(scree_load_request request, scree_owner_index *index,
                              scree_memory *memory)
{
    weighing job = {request,
                    .run_length = size_max(LEAST_OWNERS_PER_JOB,
                                           divide_up(request.bodies->slots.count, MOST_RUNS))};
    scree_contact_request means = {.bodies = request.bodies, .team = request.team};
    if (index_serves(index, &means, request.count, memory)) {
        job.index = index;
        scree_parallel_ranges(request.team, request.count, BODIES_PER_JOB, weigh_bodies, &job);
    } else if (request.count > PASSES_BEFORE_INDEX) {
        return SCREE_OUT_OF_MEMORY;
    }
    bool any_left = !job.index || atomic_load(&job.has_crowded);
    for (size_t i = 0; any_left && i < request.count; i++) {
        if (!job.index || request.out[i].contact_count == SCREE_NONE) {
            request.out[i] = weigh_by_runs(&job, handle_slot(request.subjects[i]));
        }
    }
    return SCREE_OK;
}

void scree_owner_index_free(scree_owner_index *index, scree_memory *memory)
{
    SCREE_FREE(memory, &index->buffers[0]);
    SCREE_FREE(memory, &index->buffers[1]);
    SCREE_FREE(memory, &index->counters);
}
