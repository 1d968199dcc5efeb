/* The messages of the solver's passes. An owner lends a body's motions to the ranks that touch it,
 * each in its turn (turns.h), and adds the changes that they return. */
#include "mpi/frontier.h"
#include "mpi/motions.h"

enum {
    ALL_MOTIONS = 3, /* velocity, previous and shift: a pass sends the first so many */
    /* After all three: a loan's rotation, and its inverse mass or in the impact stage whether it
       has been shaken; or whether a return has. */
    LOAN_TAIL = 5,
    RETURN_TAIL = 1
};

_Static_assert((ALL_MOTIONS * MOTION_FLOATS + LOAN_TAIL) * sizeof(float) <=
                   SCREE_LARGEST_SHARED_ITEM,
               "a loan fits its room");

typedef struct lending {
    const scree_frontier *frontier;
    const scree_turn *turn;
    const scree_pass *pass;
    scree_pass_kind kind;
    scree_velocity *motions[ALL_MOTIONS];
    size_t lent_count, returned_count; /* of motions */
    size_t loan_size, return_size;     /* in floats */
    size_t first;                      /* of the peer whose returns are being added */
} lending;

/* What contacts read and write in each pass. Joints may use anything. */
static lending lending_of(const scree_frontier *frontier, int turn, scree_pass_kind kind)
{
    const scree_pass *pass = &frontier->border.tiers->pass;
    lending job = {
        frontier, &frontier->turns[turn], pass, kind,
        .motions = {pass->motions.velocity, pass->motions.previous, pass->motions.shift}};
    bool all = frontier->has_joints || kind == SCREE_PASS_IMPACT;
    job.lent_count = all || kind != SCREE_PASS_SOLVE ? ALL_MOTIONS : 1;
    job.returned_count = all ? ALL_MOTIONS : kind == SCREE_PASS_RELAX ? 2 : 1;
    job.loan_size =
        job.lent_count * MOTION_FLOATS + (job.lent_count == ALL_MOTIONS ? LOAN_TAIL : 0);
    job.return_size = job.returned_count * MOTION_FLOATS + (all ? RETURN_TAIL : 0);
    return job;
}

static void add_motion(scree_velocity *motion, const float *change, float share)
{
    motion->linear = vec3_add_scaled(motion->linear, vec3(change[0], change[1], change[2]), share);
    motion->angular =
        vec3_add_scaled(motion->angular, vec3(change[3], change[4], change[5]), share);
}

static void set_inverse_mass(const lending *job, uint32_t row, float inverse_mass)
{
    job->pass->motions.velocity[row].inverse_mass = inverse_mass;
    job->pass->motions.previous[row].inverse_mass = inverse_mass;
}

static float share_of(const lending *job, size_t loan)
{
    return job->turn->shares ? job->turn->shares[loan] : 1;
}

/* ---- Lending --------------------------------------------------------------------------------- */

/* A rotation of zero says that the body is not a turning one. */
static void pack_loans(void *context, scree_range range)
{
    const lending *job = context;
    const scree_shared_rows *lent = &job->turn->lent;
    const scree_motions *motions = &job->pass->motions;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = lent->rows[i];
        float *to = (float *)lent->out + i * job->loan_size;
        for (size_t k = 0; k < job->lent_count; k++, to += MOTION_FLOATS) {
            put_motion(to, &job->motions[k][row]);
        }
        if (job->lent_count == ALL_MOTIONS) {
            scree_quat rotation = motions->turning[row] ? motions->rotation[row] : (scree_quat){0};
            memcpy(to, &rotation, sizeof rotation);
            to[4] = job->kind == SCREE_PASS_IMPACT
                        ? (float)(motions->shaken[row] >= job->pass->sweep.since)
                        : motions->velocity[row].inverse_mass / share_of(job, i);
        }
    }
}

/* A ghost keeps the mass of its first loan for the whole step. */
static void unpack_loans(void *context, scree_range range)
{
    const lending *job = context;
    const scree_shared_rows *borrowed = &job->turn->borrowed;
    const scree_motions *motions = &job->pass->motions;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = borrowed->rows[i];
        const float *from = (const float *)borrowed->in + i * job->loan_size;
        for (size_t k = 0; k < job->lent_count; k++, from += MOTION_FLOATS) {
            get_motion(&job->motions[k][row], from);
        }
        if (job->lent_count == ALL_MOTIONS) {
            motions->turning[row] = from[0] != 0 || from[1] != 0 || from[2] != 0 || from[3] != 0;
            if (motions->turning[row]) {
                memcpy(&motions->rotation[row], from, sizeof *motions->rotation);
            }
            motions->shaken[row] =
                job->kind == SCREE_PASS_IMPACT && from[4] != 0 ? job->pass->sweep.since : 0;
        }
        if (job->kind == SCREE_PASS_PREPARE) {
            set_inverse_mass(job, row, from[4]);
        }
    }
}

static void lend(const scree_frontier *frontier, int turn, scree_pass_kind kind)
{
    scree_team *team = frontier->run->step.team;
    lending job = lending_of(frontier, turn, kind);
    const scree_shared_rows *lent = &job.turn->lent;
    const scree_shared_rows *borrowed = &job.turn->borrowed;
    scree_parallel_ranges(team, peers_total(&lent->peers), BODIES_PER_JOB, pack_loans, &job);
    scree_swap(&frontier->domain->post, job.loan_size * sizeof(float), &lent->peers, lent->out,
               &borrowed->peers, borrowed->in);
    scree_parallel_ranges(team, peers_total(&borrowed->peers), BODIES_PER_JOB, unpack_loans, &job);
    for (size_t i = 0; i < job.turn->split.count; i++) {
        scree_split_body *body = &job.turn->split.items[i];
        for (size_t k = 0; k < ALL_MOTIONS; k++) {
            body->before[k] = job.motions[k][body->row];
        }
        set_inverse_mass(&job, body->row, body->before[0].inverse_mass / body->share);
    }
}

/* ---- Collecting ------------------------------------------------------------------------------ */

static void pack_returns(void *context, scree_range range)
{
    const lending *job = context;
    const scree_shared_rows *borrowed = &job->turn->borrowed;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = borrowed->rows[i];
        const float *loan = (const float *)borrowed->in + i * job->loan_size;
        float *to = (float *)borrowed->out + i * job->return_size;
        for (size_t k = 0; k < job->returned_count;
             k++, to += MOTION_FLOATS, loan += MOTION_FLOATS) {
            scree_velocity change = job->motions[k][row];
            add_motion(&change, loan, -1);
            put_motion(to, &change);
        }
        if (job->returned_count == ALL_MOTIONS) {
            *to = (float)(job->pass->motions.shaken[row] > job->pass->sweep.since);
        }
    }
}

static void add_returns(void *context, scree_range range)
{
    const lending *job = context;
    const scree_shared_rows *lent = &job->turn->lent;
    for (size_t i = job->first + range.first; i < job->first + range.end; i++) {
        uint32_t row = lent->rows[i];
        const float *from = (const float *)lent->in + i * job->return_size;
        for (size_t k = 0; k < job->returned_count; k++, from += MOTION_FLOATS) {
            add_motion(&job->motions[k][row], from, share_of(job, i));
        }
        if (job->kind == SCREE_PASS_IMPACT && *from != 0) {
            pass_shake(job->pass, row);
        }
    }
}

static void rejoin(const lending *job, const scree_split_body *body)
{
    for (size_t k = 0; k < ALL_MOTIONS; k++) {
        scree_velocity *motion = &job->motions[k][body->row];
        float change[MOTION_FLOATS];
        put_motion(change, &body->before[k]);
        add_motion(motion, change, -1);
        put_motion(change, motion);
        *motion = body->before[k];
        add_motion(motion, change, body->share);
    }
}

static void collect(const scree_frontier *frontier, int turn, scree_pass_kind kind)
{
    scree_team *team = frontier->run->step.team;
    lending job = lending_of(frontier, turn, kind);
    const scree_shared_rows *lent = &job.turn->lent;
    const scree_shared_rows *borrowed = &job.turn->borrowed;
    scree_parallel_ranges(team, peers_total(&borrowed->peers), BODIES_PER_JOB, pack_returns, &job);
    scree_swap(&frontier->domain->post, job.return_size * sizeof(float), &borrowed->peers,
               borrowed->out, &lent->peers, lent->in);
    for (size_t i = 0; i < job.turn->split.count; i++) {
        rejoin(&job, &job.turn->split.items[i]);
    }
    /* In order of rank, so that each body's sum has one order. */
    for (size_t i = 0; i < lent->peers.count; i++) {
        job.first = lent->peers.items[i].first;
        scree_parallel_ranges(team, lent->peers.items[i].end - job.first, BODIES_PER_JOB,
                              add_returns, &job);
    }
}

/* ---- Taking turns ---------------------------------------------------------------------------- */

/* All ranks go through the turns in one order, and each waits only in those that have its bodies.
 */
static void serve(const scree_frontier *frontier, int first, int end, scree_pass_kind kind)
{
    for (int turn = first; turn < end; turn++) {
        if (frontier->turns[turn].lent.peers.count > 0) {
            lend(frontier, turn, kind);
            collect(frontier, turn, kind);
        }
    }
}

void scree_lend_motions(scree_border *border, scree_border_set set, scree_pass_kind kind)
{
    const scree_frontier *frontier = (const scree_frontier *)border;
    int turn = set == SCREE_CONTESTED ? frontier_own_turn(frontier) : SCREE_COMMON_TURN;
    serve(frontier, SCREE_FIRST_TURN, turn, kind);
    lend(frontier, turn, kind);
}

void scree_collect_motions(scree_border *border, scree_border_set set, scree_pass_kind kind)
{
    const scree_frontier *frontier = (const scree_frontier *)border;
    int turn = set == SCREE_CONTESTED ? frontier_own_turn(frontier) : SCREE_COMMON_TURN;
    collect(frontier, turn, kind);
    serve(frontier, turn + 1, set == SCREE_CONTESTED ? SCREE_TURNS : 0, kind);
}
