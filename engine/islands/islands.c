#include "islands/islands.h"

#include "bodies/state.h"
#include "core/error.h"

typedef struct finding {
    const scree_bodies *bodies;
    const scree_joints *joints;
    _Atomic uint32_t *parents;
    uint32_t *roots;
    bool *driven;
    bool edited;
} finding;

static uint32_t find_root(_Atomic uint32_t *parents, uint32_t row)
{
    for (uint32_t parent;
         (parent = atomic_load_explicit(&parents[row], memory_order_relaxed)) != row;) {
        uint32_t above = atomic_load_explicit(&parents[parent], memory_order_relaxed);
        if (above != parent) {
            atomic_store_explicit(&parents[row], above, memory_order_relaxed);
        }
        row = above;
    }
    return row;
}

static void unite(_Atomic uint32_t *parents, uint32_t a, uint32_t b)
{
    while ((a = find_root(parents, a)) != (b = find_root(parents, b))) {
        uint32_t larger = index_max(a, b);
        if (atomic_compare_exchange_strong(&parents[larger], &larger, index_min(a, b))) {
            return;
        }
    }
}

static void start_sets(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        atomic_init(&job->parents[row], row);
        job->driven[row] = false;
    }
}

static bool conveys(const scree_bodies *bodies, uint32_t row)
{
    return bodies->rows.tag[row].flags & SCREE_HAS_MATERIAL &&
           !vec3_is_zero(bodies_slot_of(bodies, row)->surface_velocity);
}

/* Returns the other's row, or `row` if it is gone. */
static uint32_t connect(const finding *job, uint32_t row, uint32_t other_slot)
{
    const scree_rows *rows = &job->bodies->rows;
    if (job->edited && !bodies_slot_lives(job->bodies, other_slot)) {
        return row;
    }
    uint32_t other = bodies_row(job->bodies, other_slot);
    if (rows->tag[other].flags & SCREE_IS_ANCHORED) {
        job->driven[row] |= !velocity_is_zero(&rows->velocity[other]);
    } else if (!job->edited || other < job->bodies->awake_count) {
        SCREE_ASSERT(other < job->bodies->awake_count);
        unite(job->parents, row, other);
    }
    return other;
}

/* A pin has no motor, which spares a net the reading of its joints' slots. */
static bool is_driven(const scree_joints *joints, uint32_t end)
{
    const scree_joint_motor *motor = &joints_at_end(joints, end)->def.motor;
    return joints_tie(joints, end)->kind != SCREE_KIND_PIN && motor->enabled && motor->speed != 0 &&
           motor->max_force > 0;
}

static void connect_joints(const finding *job, uint32_t row)
{
    for (uint32_t end = bodies_slot_of(job->bodies, row)->first_joint; end != SCREE_NONE;
         end = joints_next_end(job->joints, end)) {
        job->driven[row] |= is_driven(job->joints, end);
        if (joints_partner(job->joints, end) != SCREE_NONE) {
            (void)connect(job, row, joints_partner(job->joints, end));
        }
    }
}

/* Only a dynamic body's links are renewed. One that is kinematic for a slice keeps those of the
 * last step, to warm-start its contacts, and they may name bodies that have no row in the slice. */
static void join_sets(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        uint32_t flags = job->bodies->rows.tag[row].flags;
        if (flags & SCREE_IS_ANCHORED) {
            continue;
        }
        const scree_history *history = &job->bodies->rows.history[row];
        for (uint32_t i = 0; i < history->link_count; i++) {
            if (code_kind(history->links[i].code) != SCREE_CONTACT_GAP) {
                uint32_t other = connect(job, row, history->links[i].other);
                job->driven[row] |= conveys(job->bodies, row) || conveys(job->bodies, other);
            }
        }
        if (flags & SCREE_HAS_JOINTS) {
            connect_joints(job, row);
        }
    }
}

static void label(void *context, scree_range range)
{
    const finding *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        job->roots[row] = find_root(job->parents, row);
    }
}

static scree_status find_islands(scree_islands *islands, const scree_colliding *scene, bool edited)
{
    if (islands->roots) {
        return SCREE_OK;
    }
    scree_arena *store = scene->step->arenas->all.items;
    scree_team *team = scene->step->team;
    uint32_t total = scene->bodies->awake_count;
    finding job = {.bodies = scene->bodies, .joints = scene->joints, .edited = edited};
    SCREE_TAKE(store, job.parents, total);
    SCREE_TAKE(store, job.roots, total);
    SCREE_TAKE(store, job.driven, total);
    scree_parallel_ranges(team, total, SCREE_ISLAND_ROWS_PER_JOB, start_sets, &job);
    scree_parallel_ranges(team, total, SCREE_ISLAND_ROWS_PER_JOB, join_sets, &job);
    scree_parallel_ranges(team, total, SCREE_ISLAND_ROWS_PER_JOB, label, &job);
    *islands = (scree_islands){job.roots, job.driven};
    return SCREE_OK;
}

scree_status scree_find_islands(scree_islands *islands, const scree_colliding *scene)
{
    return find_islands(islands, scene, false);
}

scree_status scree_find_edited_islands(scree_islands *islands, const scree_colliding *scene)
{
    return find_islands(islands, scene, true);
}
