/* The state hash: a sum over bodies, so that the order of the rows has no part in it. */
#include "world/checks.h"

typedef struct hashing {
    const scree_bodies *bodies;
    _Atomic uint64_t sum;
} hashing;

static uint64_t absorb(uint64_t hash, double value)
{
    uint64_t bits = 0; /* for both zeros */
    if (value != 0) {
        memcpy(&bits, &value, sizeof bits);
    }
    return scramble(hash ^ bits) + 1;
}

static uint64_t absorb_vector(uint64_t hash, scree_vec3 v)
{
    return absorb(absorb(absorb(hash, v.x), v.y), v.z);
}

static void hash_bodies(void *context, scree_range range)
{
    hashing *job = context;
    const scree_rows *rows = &job->bodies->rows;
    uint32_t awake = job->bodies->awake_count;
    uint64_t sum = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = i < awake ? i : rows->first_resting + (i - awake);
        if (bodies_is_ghost(job->bodies, rows->tag[row].slot)) {
            continue;
        }
        scree_point position = rows->position[row];
        uint64_t hash = absorb(
            absorb(absorb(scramble(rows->tag[row].slot + 1), position.x), position.y), position.z);
        hash =
            absorb(absorb_vector(hash, quat_axis_part(rows->rotation[row])), rows->rotation[row].w);
        sum += absorb_vector(absorb_vector(hash, rows->velocity[row].linear),
                             rows->velocity[row].angular);
    }
    atomic_fetch_add_explicit(&job->sum, sum, memory_order_relaxed);
}

uint64_t scree_world_hash(const scree_world *world)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK) {
        return 0;
    }
    scree_team team = scree_world_team(world);
    hashing job = {&world->bodies, 1};
    scree_parallel_ranges(&team, bodies_count(&world->bodies), SCREE_ITEMS_PER_JOB, hash_bodies,
                          &job);
    return scramble(atomic_load(&job.sum));
}
