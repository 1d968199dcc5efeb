/* The messages after the solve: where the bodies have ended, and what loads their ghosts bore. */
#include "mpi/frontier.h"
#include "mpi/motions.h"

/* Where a body has ended, and its path there. */
typedef struct ending {
    scree_point position;
    scree_quat rotation;
    float velocity[MOTION_FLOATS], shift[MOTION_FLOATS];
    float inverse_mass;
    bool is_stopped; /* on its way back: the ghost has been put back */
} ending;

_Static_assert(sizeof(ending) <= SCREE_LARGEST_SHARED_ITEM &&
                   sizeof(scree_load) <= SCREE_LARGEST_SHARED_ITEM,
               "these fit their room");

static void pack_endings(void *context, scree_range range)
{
    const scree_frontier *frontier = context;
    const scree_rows *rows = &frontier->run->bodies->rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = frontier->claimed.rows[i];
        ending *to = (ending *)frontier->claimed.out + i;
        *to = (ending){rows->position[row], rows->rotation[row],
                       .inverse_mass = rows->velocity[row].inverse_mass};
        put_motion(to->velocity, &rows->velocity[row]);
        put_motion(to->shift, &frontier->run->solver->shifts.items[row]);
    }
}

static void unpack_endings(void *context, scree_range range)
{
    const scree_frontier *frontier = context;
    const scree_rows *rows = &frontier->run->bodies->rows;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = frontier->held.rows[i];
        const ending *from = (const ending *)frontier->held.in + i;
        rows->position[row] = from->position;
        rows->rotation[row] = from->rotation;
        rows->velocity[row].inverse_mass = from->inverse_mass;
        get_motion(&rows->velocity[row], from->velocity);
        get_motion(&frontier->run->solver->shifts.items[row], from->shift);
        frontier->run->solver->watched.items[row] = 0;
    }
}

void scree_send_endings(scree_frontier *frontier)
{
    scree_team *team = frontier->run->step.team;
    const scree_shared_rows *claimed = &frontier->claimed;
    const scree_shared_rows *held = &frontier->held;
    scree_parallel_ranges(team, peers_total(&claimed->peers), BODIES_PER_JOB, pack_endings,
                          frontier);
    scree_swap(&frontier->domain->post, sizeof(ending), &claimed->peers, claimed->out, &held->peers,
               held->in);
    scree_parallel_ranges(team, peers_total(&held->peers), BODIES_PER_JOB, unpack_endings,
                          frontier);
}

/* Since the `i`th of these bodies had its ending packed or unpacked. */
static bool has_moved(const scree_frontier *frontier, const scree_shared_rows *list, size_t i)
{
    scree_velocity sent;
    get_motion(&sent, ((const ending *)list->in)[i].shift);
    return !vec3_is_zero(
        vec3_sub(sent.linear, frontier->run->solver->shifts.items[list->rows[i]].linear));
}

bool scree_has_stale_endings(const scree_frontier *frontier)
{
    const scree_shared_rows *lists[] = {&frontier->held, &frontier->claimed};
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < peers_total(&lists[k]->peers); i++) {
            if (has_moved(frontier, lists[k], i) &&
                (frontier->has_bullets ||
                 frontier_resident(frontier, lists[k]->rows[i])->user_count > 0)) {
                return true;
            }
        }
    }
    return false;
}

/* The endings go back, with the shifts that the ghosts now have. The shortest wins. */
void scree_return_stops(scree_frontier *frontier)
{
    scree_sweeping scene = sweeping_of(frontier->run);
    const scree_shared_rows *claimed = &frontier->claimed;
    const scree_shared_rows *held = &frontier->held;
    for (size_t i = 0; i < peers_total(&held->peers); i++) {
        ending *to = (ending *)held->out + i;
        to->is_stopped = has_moved(frontier, held, i);
        put_motion(to->shift, &scene.shifts[held->rows[i]]);
    }
    scree_swap(&frontier->domain->post, sizeof(ending), &held->peers, held->out, &claimed->peers,
               claimed->in);
    for (size_t i = 0; i < peers_total(&claimed->peers); i++) {
        const ending *from = (const ending *)claimed->in + i;
        scree_velocity shift;
        get_motion(&shift, from->shift);
        if (from->is_stopped &&
            vec3_length(shift.linear) < vec3_length(scene.shifts[claimed->rows[i]].linear)) {
            scree_path path = scree_sweep_path_of(&scene, claimed->rows[i]);
            path.travel = shift.linear;
            path.turn = shift.angular;
            frontier->run->stats.put_back_count += scree_sweep_adopt(&scene, &path);
        }
    }
}

void scree_accept_endings(const scree_frontier *frontier)
{
    const scree_shared_rows *lists[] = {&frontier->held, &frontier->claimed};
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < peers_total(&lists[k]->peers); i++) {
            put_motion(((ending *)lists[k]->in)[i].shift,
                       &frontier->run->solver->shifts.items[lists[k]->rows[i]]);
        }
    }
}

/* ---- Loads ----------------------------------------------------------------------------------- */

static scree_load load_from(const scree_frontier *frontier, uint32_t ghost, uint32_t holder)
{
    scree_load_sum sum = {0};
    scree_add_loads(&sum, frontier->run->bodies, ghost, holder, frontier->run->step.dt);
    return load_of_sum(&sum);
}

static void pack_loads(void *context, scree_range range)
{
    const scree_frontier *frontier = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t slot = frontier->run->bodies->rows.tag[frontier->borrowed.rows[i]].slot;
        ((scree_load *)frontier->borrowed.out)[i] = load_from(frontier, slot, slot);
        frontier->domain->residents.items[slot].borrowing = i;
    }
}

/* A pair's links hang from either body, and are adjacent. */
static void add_hung_loads(const scree_frontier *frontier, uint32_t slot)
{
    const scree_bodies *bodies = frontier->run->bodies;
    scree_history history = bodies->rows.history[bodies_row(bodies, slot)];
    for (uint32_t i = 0; i < history.link_count; i++) {
        uint32_t other = history.links[i].other;
        if ((i == 0 || history.links[i - 1].other != other) &&
            part_marks(bodies->part, other, SCREE_IS_FOREIGN) &&
            frontier->domain->residents.items[other].use != 0) {
            scree_load load = load_from(frontier, other, slot);
            load_add((scree_load *)frontier->borrowed.out +
                         frontier->domain->residents.items[other].borrowing,
                     &load);
        }
    }
}

void scree_return_loads(scree_frontier *frontier)
{
    const scree_shared_rows *borrowed = &frontier->borrowed;
    scree_load *loads = borrowed->out;
    scree_parallel_ranges(frontier->run->step.team, peers_total(&borrowed->peers), BODIES_PER_JOB,
                          pack_loads, frontier);
    for (size_t i = 0; i < frontier->bordering.count; i++) {
        uint32_t slot = frontier->bordering.items[i].a;
        if (!part_marks(&frontier->domain->part, slot, SCREE_IS_FOREIGN)) {
            add_hung_loads(frontier, slot);
        }
    }
    scree_swap(&frontier->domain->post, sizeof *loads, &borrowed->peers, loads,
               &frontier->lent.peers, frontier->lent.in);
}
