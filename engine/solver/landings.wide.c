#include "solver/landings.h"

#include "solver/manifold_steps.h"

/* A struck body's mark starts at STRUCK and counts its supports, so it takes two to reach a round.
 */
enum { STRUCK = 1, FIRST_ROUND = STRUCK + 2, END_ROUND = FIRST_ROUND + SCREE_IMPACT_SWEEPS };

typedef struct landing {
    const scree_schedule *schedule;
    const scree_pass *pass;
    uint32_t *marks; /* by row: the last round in which the body takes part */
    bool moved;
} landing;

static bool is_support(const scree_run *run)
{
    return run->anchored && run->kind < SCREE_FIRST_JOINT_KIND;
}

static const scree_contact_head *head_of(const scree_run *run, uint32_t index)
{
    return &manifold_batch(run, index, (size_t)kind_points(run->kind))->head;
}

static void mark_lanes(const landing *job, const scree_contact_head *head, uint32_t lanes,
                       uint32_t round)
{
    for (; lanes != 0; lanes &= lanes - 1) {
        job->marks[head->b[lowest_bit(lanes)]] = round;
    }
}

/* A blow that is to bounce is taken back, so there is nothing to level. */
static uint32_t stopped_lanes(const scree_run *run, uint32_t index)
{
    const scree_manifold_extras *extras =
        manifold_extras(run, index, (size_t)kind_points(run->kind));
    scree_mask struck = in_impact(head_of(run, index)->ceiling);
    return mask_bits(extras ? struck & ~lanes_positive(extras->contact.restitution) : struck);
}

/* Returns whether any body is struck. If none is, the marks are not set. */
static bool mark_struck(const landing *job, scree_range rows)
{
    bool any = false;
    for (uint32_t i = 0; i < job->schedule->run_count; i++) {
        const scree_run *run = &job->schedule->runs[i];
        for (uint32_t index = 0; is_support(run) && index < run_batch_count(run); index++) {
            uint32_t lanes = stopped_lanes(run, index);
            if (lanes != 0 && !any) {
                memset(job->marks + rows.first, 0, (rows.end - rows.first) * sizeof *job->marks);
                any = true;
            }
            mark_lanes(job, head_of(run, index), lanes, STRUCK);
        }
    }
    return any;
}

/* Returns whether any struck body has several supports. */
static bool count_supports(const landing *job)
{
    uint32_t several = 0;
    for (uint32_t i = 0; i < job->schedule->run_count; i++) {
        const scree_run *run = &job->schedule->runs[i];
        for (uint32_t index = 0; is_support(run) && index < run_batch_count(run); index++) {
            const scree_contact_head *head = head_of(run, index);
            scree_ints marks = ints_gather(job->marks, head->b);
            uint32_t second = mask_bits(ints_equal(marks, ints_splat(STRUCK + 1)));
            mark_lanes(job, head, mask_bits(ints_equal(marks, ints_splat(STRUCK))), STRUCK + 1);
            mark_lanes(job, head, second, FIRST_ROUND);
            several |= second;
        }
    }
    return several != 0;
}

/* Returns whether any body needs another round. */
static bool run_round(const landing *job, uint32_t round)
{
    uint32_t changed = 0;
    for (uint32_t i = 0; i < job->schedule->run_count; i++) {
        const scree_run *run = &job->schedule->runs[i];
        for (uint32_t index = 0; is_support(run) && index < run_batch_count(run); index++) {
            const scree_contact_head *head = head_of(run, index);
            scree_mask due = ints_less(ints_splat(round - 1), ints_gather(job->marks, head->b));
            if (mask_any(due)) {
                uint32_t lanes =
                    job->moved
                        ? SCREE_WIDE(scree_absorb_in_manifolds)(job->pass, run, index, due)
                        : SCREE_WIDE(scree_solve_manifolds_again)(job->pass, run, index, due);
                mark_lanes(job, head, lanes, round + 1);
                changed |= lanes;
            }
        }
    }
    return changed != 0;
}

void SCREE_WIDE(scree_level_landings)(const scree_schedule *interior, const scree_pass *pass,
                                      scree_range rows, uint32_t *marks, bool moved)
{
    landing job = {.schedule = interior, .pass = pass, .moved = moved};
    job.marks = marks;
    bool unsettled = mark_struck(&job, rows) && count_supports(&job);
    for (uint32_t round = FIRST_ROUND; unsettled && round < END_ROUND; round++) {
        unsettled = run_round(&job, round);
    }
}
