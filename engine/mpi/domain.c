/* Making a domain, and reading what is summed over its ranks. */
#include "mpi/domain.h"

#include "bodies/state.h"
#include "mpi/digests.h"
#include "world/checks.h"

enum { BODIES_PER_THREAD = 4096 }; /* for the light passes between steps */

/* ---- What the engine asks -------------------------------------------------------------------- */

static bool keeps(const scree_part *part, uint32_t a, uint32_t b)
{
    const scree_domain *domain = (const scree_domain *)part;
    return domain_keeper(domain, a, b) == domain->post.rank;
}

static void add_loads(const scree_part *part, const scree_body *bodies, size_t count,
                      scree_load *loads)
{
    const scree_domain *domain = (const scree_domain *)part;
    for (size_t i = 0; domain->loads.count > 0 && i < count; i++) {
        uint32_t slot = handle_slot(bodies[i]);
        uint32_t place =
            domain_has_named(domain, slot) ? domain->residents.items[slot].load : SCREE_NONE;
        if (place < domain->loads.count && domain->loads.items[place].slot == slot) {
            load_add(&loads[i], &domain->loads.items[place].load);
        }
    }
}

/* ---- Making and freeing ---------------------------------------------------------------------- */

static size_t domain_size(const scree_post *post)
{
    return sizeof(scree_domain) + (size_t)post->size * (sizeof(scree_region) + sizeof(uint8_t));
}

scree_status scree_domain_wrap(scree_domain **out, scree_world *world, const scree_post *post)
{
    scree_domain *domain = scree_allocate_zeroed(&world->memory, domain_size(post));
    if (domain) {
        *domain = (scree_domain){.part = {.keeps = keeps, .add_loads = add_loads},
                                 .world = world,
                                 .post = *post,
                                 .regions = (scree_region *)(domain + 1),
                                 .next_identity = 1,
                                 .scenery_store.memory = &world->memory};
        domain->turns = (uint8_t *)(domain->regions + post->size);
        scree_regions_reset(domain->regions, post->size);
        world->bodies.part = &domain->part;
    }
    if (domain && scree_post_equip(&domain->post, &world->memory) == SCREE_OK) {
        *out = domain;
        return SCREE_OK;
    }
    scree_status status = scree_explain(&world->memory, SCREE_OUT_OF_MEMORY);
    scree_release(&world->memory, domain, domain_size(post));
    scree_world_free(world);
    return status;
}

void scree_domain_free(scree_domain *domain)
{
    if (!domain) {
        return;
    }
    scree_world *world = domain->world;
    scree_memory *memory = &world->memory;
    SCREE_FREE(memory, &domain->part.marks);
    SCREE_FREE(memory, &domain->part.identities);
    SCREE_FREE(memory, &domain->residents);
    SCREE_FREE(memory, &domain->claims);
    SCREE_FREE(memory, &domain->loads);
    scree_arena_free(&domain->scenery_store);
    scree_arenas_free(&domain->work, memory);
    scree_post_unequip(&domain->post);
    scree_release(memory, domain, domain_size(&domain->post));
    scree_world_free(world);
}

scree_team scree_domain_team(const scree_domain *domain)
{
    const scree_world *world = domain->world;
    return team_of_at_most(scree_world_team(world),
                           bodies_count(&world->bodies) / BODIES_PER_THREAD);
}

scree_status scree_domain_reserve(scree_domain *domain, size_t count)
{
    scree_memory *memory = &domain->world->memory;
    scree_part *part = &domain->part;
    size_t old = domain->residents.count;
    size_t wanted = domain->world->bodies.slots.count + count;
    if (wanted <= old) {
        return SCREE_OK;
    }
    SCREE_TRY(SCREE_RESERVE(memory, &part->marks, wanted));
    SCREE_TRY(SCREE_RESERVE(memory, &part->identities, wanted));
    SCREE_TRY(SCREE_RESERVE(memory, &domain->residents, wanted));
    memset(part->marks.items + old, 0, wanted - old);
    memset(part->identities.items + old, 0, (wanted - old) * sizeof *part->identities.items);
    memset(domain->residents.items + old, 0, (wanted - old) * sizeof *domain->residents.items);
    part->marks.count = part->identities.count = domain->residents.count = wanted;
    return SCREE_OK;
}

scree_status scree_domain_open_work(scree_domain *domain)
{
    domain->team = scree_domain_team(domain);
    domain->index = (scree_index){0};
    SCREE_TRY(scree_arenas_open_step(&domain->work, &domain->world->memory, 1, 1));
    return scree_domain_reserve(domain, 0);
}

scree_status scree_check_runtime(const scree_runtime *runtime)
{
    int level;
    MPI_Query_thread(&level);
    if (runtime && runtime->run_workers && level < MPI_THREAD_SERIALIZED) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "runtime.run_workers is given, so any of its threads may call MPI; start "
                          "MPI with MPI_THREAD_SERIALIZED or more");
    }
    return runtime ? scree_check_allocator(runtime) : SCREE_OK;
}

static scree_status make_domain(scree_domain **out, const scree_world_def *def,
                                const scree_post *post, scree_ballot *ballot)
{
    scree_world *world;
    SCREE_TRY(scree_check_runtime(def ? &def->runtime : NULL));
    SCREE_TRY(scree_world_make(def, &world));
    ballot_claim(ballot, 0, scree_settings_digest(world));
    return scree_domain_wrap(out, world, post);
}

scree_domain *scree_domain_create(const scree_world_def *def, MPI_Comm ranks)
{
    SCREE_ENTER();
    scree_post post;
    if (scree_post_open(&post, ranks) != SCREE_OK) {
        return NULL;
    }
    scree_domain *domain = NULL;
    scree_ballot ballot = {0};
    scree_status status = scree_vote(&post, make_domain(&domain, def, &post, &ballot), &ballot);
    if (status == SCREE_OK && !ballot_is_unanimous(&ballot, 0)) {
        status = scree_fail(SCREE_INVALID_ARGUMENT,
                            "def differs between the ranks; only its runtime may");
    }
    if (status == SCREE_OK) {
        return domain;
    }
    scree_domain_free(domain);
    scree_post_close(&post);
    return NULL;
}

void scree_domain_destroy(scree_domain *domain)
{
    SCREE_ENTER();
    if (domain) {
        scree_post_close(&domain->post);
        scree_domain_free(domain);
    }
}

scree_world *scree_domain_world(scree_domain *domain)
{
    SCREE_ENTER();
    return scree_check_pointer("domain", domain) == SCREE_OK ? domain->world : NULL;
}

/* ---- Sums over the ranks --------------------------------------------------------------------- */

typedef struct counting {
    const scree_bodies *bodies;
    atomic_size_t all, moving;
} counting;

static void count_rows(void *context, scree_range range)
{
    counting *job = context;
    const scree_rows *rows = &job->bodies->rows;
    size_t all = 0;
    size_t moving = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies_nth_row(job->bodies, i);
        all += (rows->tag[row].flags & SCREE_IS_ANCHORED) != 0;
        moving +=
            rows->tag[row].flags & SCREE_IS_KINEMATIC && !velocity_is_zero(&rows->velocity[row]);
    }
    job->all += all;
    job->moving += moving;
}

static void count_scenery(counting *job, const scree_domain *domain)
{
    scree_team team = scree_domain_team(domain);
    job->bodies = &domain->world->bodies;
    scree_parallel_ranges(&team, bodies_count(job->bodies), SCREE_ITEMS_PER_JOB, count_rows, job);
}

#define SUMMED_STATS(FIELD)                                                                        \
    FIELD(threads)                                                                                 \
    FIELD(body_count)                                                                              \
    FIELD(awake_count)                                                                             \
    FIELD(pair_count)                                                                              \
    FIELD(contact_count)                                                                           \
    FIELD(memory_bytes)                                                                            \
    FIELD(block_count)                                                                             \
    FIELD(cross_contact_count)                                                                     \
    FIELD(bytes_moved)                                                                             \
    FIELD(peak_memory_bytes)                                                                       \
    FIELD(refined_count) FIELD(unresolved_count) FIELD(put_back_count) FIELD(restepped_count)
#define GREATEST_STATS(FIELD)                                                                      \
    FIELD(step_ms)                                                                                 \
    FIELD(broadphase_ms)                                                                           \
    FIELD(narrowphase_ms)                                                                          \
    FIELD(solver_ms)                                                                               \
    FIELD(continuous_ms)                                                                           \
    FIELD(serial_ms)                                                                               \
    FIELD(sync_points)                                                                             \
    FIELD(sort_ms)                                                                                 \
    FIELD(tree_ms)                                                                                 \
    FIELD(pair_ms) FIELD(sleep_ms) FIELD(event_ms) FIELD(most_substeps) FIELD(max_overlap)
#define TRAFFIC(FIELD)                                                                             \
    FIELD(owned_count)                                                                             \
    FIELD(ghost_count)                                                                             \
    FIELD(neighbour_count)                                                                         \
    FIELD(message_count)                                                                           \
    FIELD(byte_count) FIELD(round_count) FIELD(collective_count) FIELD(memory_bytes)

/* Combines these fields of `result` over the ranks, as doubles, which hold every count exactly. */
#define PUT(name) (double)result.name,
#define GET(name) result.name = (__typeof__(result.name))*next++;
#define REDUCE(FIELDS, operation)                                                                  \
    do {                                                                                           \
        double values[] = {FIELDS(PUT)};                                                           \
        MPI_Allreduce(MPI_IN_PLACE, values, sizeof values / sizeof *values, MPI_DOUBLE, operation, \
                      domain->post.ranks);                                                         \
        const double *next = values;                                                               \
        FIELDS(GET)                                                                                \
    } while (0)

scree_stats scree_domain_stats(const scree_domain *domain)
{
    SCREE_ENTER();
    if (scree_check_pointer("domain", domain) != SCREE_OK) {
        return (scree_stats){0};
    }
    scree_stats result = scree_world_stats(domain->world);
    counting scenery = {0};
    if (domain->post.rank > 0) {
        count_scenery(&scenery, domain);
    }
    result.body_count -= scenery.all;
    result.awake_count -= size_min(result.awake_count, scenery.moving);
    double overlaps[] = {(double)result.mean_overlap * domain->loaded_count, domain->loaded_count};
    MPI_Allreduce(MPI_IN_PLACE, overlaps, 2, MPI_DOUBLE, MPI_SUM, domain->post.ranks);
    result.mean_overlap = overlaps[1] > 0 ? (float)(overlaps[0] / overlaps[1]) : 0;
    REDUCE(SUMMED_STATS, MPI_SUM);
    REDUCE(GREATEST_STATS, MPI_MAX);
    return result;
}

scree_traffic scree_domain_traffic(const scree_domain *domain)
{
    SCREE_ENTER();
    if (scree_check_pointer("domain", domain) != SCREE_OK) {
        return (scree_traffic){0};
    }
    scree_stats stats = scree_world_stats(domain->world);
    counting scenery = {0};
    count_scenery(&scenery, domain);
    scree_traffic result = domain->traffic;
    result.owned_count = stats.body_count - scenery.all;
    result.ghost_count = domain->part.ghost_count;
    result.memory_bytes = stats.memory_bytes;
    REDUCE(TRAFFIC, MPI_MAX);
    return result;
}

static scree_status read_own_load(const scree_world *world, scree_body body, scree_load *load,
                                  scree_ballot *ballot)
{
    SCREE_TRY(scree_check_body(world, "body", body));
    uint32_t row = bodies_row(&world->bodies, handle_slot(body));
    if (!(world->bodies.rows.tag[row].flags & SCREE_IS_ANCHORED)) {
        return scree_fail(
            SCREE_INVALID_ARGUMENT,
            "body is dynamic; its owner reads its load with scree_bodies_read_loads()");
    }
    ballot_claim(ballot, 0, scree_body_digest(&world->bodies, row));
    return scree_bodies_read_loads(world, &body, 1, load);
}

#define LOAD(FIELD)                                                                                \
    FIELD(force.x)                                                                                 \
    FIELD(force.y)                                                                                 \
    FIELD(force.z)                                                                                 \
    FIELD(torque.x)                                                                                \
    FIELD(torque.y)                                                                                \
    FIELD(torque.z)                                                                                \
    FIELD(virial[0])                                                                               \
    FIELD(virial[1])                                                                               \
    FIELD(virial[2]) FIELD(virial[3]) FIELD(virial[4]) FIELD(virial[5]) FIELD(contact_count)

scree_load scree_domain_load_on(const scree_domain *domain, scree_body body)
{
    SCREE_ENTER();
    if (scree_check_pointer("domain", domain) != SCREE_OK) {
        return (scree_load){0};
    }
    scree_post post = scree_post_begin(&domain->post);
    scree_load result = {0};
    scree_ballot ballot = {0};
    if (scree_vote(&post, read_own_load(domain->world, body, &result, &ballot), &ballot) !=
        SCREE_OK) {
        return (scree_load){0};
    }
    if (!ballot_is_unanimous(&ballot, 0)) {
        (void)scree_fail(SCREE_INVALID_ARGUMENT,
                         "body differs between the ranks; each must give its handle of the same");
        return (scree_load){0};
    }
    REDUCE(LOAD, MPI_SUM);
    return result;
}
