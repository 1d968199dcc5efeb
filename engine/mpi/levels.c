/* Ranks that share a body must take the same sub-steps. So all the islands that lie on any border
 * count as one, and get the level that one would. */
#include "islands/levels.h"
#include "mpi/frontier.h"

/* A ballot sums the bodies on each level, and has in `most` whether any of them has joints. After
 * those come the truths that hold if they do on any border. */
enum { JOINTS = SCREE_LEVELS, CONTESTS, BOUNCES, LONE };

_Static_assert((int)LONE < (int)SCREE_BALLOT_SIZE, "a ballot counts each level");

static void count_body(scree_ballot *ballot, uint32_t flags)
{
    ballot->sums[flags_level(flags)]++;
    ballot->most[flags_level(flags)] |= (flags & SCREE_HAS_JOINTS) != 0;
}

typedef struct levelling {
    scree_stepping *run;
    bool *borders;         /* by root */
    scree_ballot *ballots; /* by block */
    uint32_t level;
} levelling;

static void count_block(void *context, scree_range blocks)
{
    const levelling *job = context;
    const scree_stepping *run = job->run;
    scree_range rows = run->solver->rows_of_blocks[blocks.first].items;
    scree_ballot ballot = {0};
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (job->borders[run->islands.roots[row]]) {
            count_body(&ballot, run->bodies->rows.tag[row].flags);
        }
    }
    job->ballots[blocks.first] = ballot;
}

static scree_status count_islands(levelling *job, const scree_frontier *frontier,
                                  scree_ballot *ballot)
{
    scree_stepping *run = job->run;
    scree_arena *store = domain_store(frontier->domain);
    uint32_t block_count = run->solver->block_count;
    SCREE_TRY(scree_find_islands(&run->islands, &run->scene));
    SCREE_TAKE(store, job->borders, run->bodies->awake_count);
    SCREE_TAKE(store, job->ballots, block_count);
    memset(job->borders, 0, run->bodies->awake_count * sizeof *job->borders);
    for (size_t i = 0; i < frontier->bordering.count; i++) {
        job->borders[run->islands.roots[bodies_row(run->bodies, frontier->bordering.items[i].a)]] =
            true;
    }
    scree_parallel_ranges(run->step.team, block_count, 1, count_block, job);
    for (uint32_t block = 0; block < block_count; block++) {
        for (int level = 0; level < SCREE_LEVELS; level++) {
            ballot->sums[level] += job->ballots[block].sums[level];
            ballot->most[level] |= job->ballots[block].most[level];
        }
    }
    return SCREE_OK;
}

/* Each rank reviews its own share. One that is raised for the others' sake asks to come down at
 * every easy review, or they would never all ask at once. */
static void level_block(void *context, scree_range blocks)
{
    const levelling *job = context;
    const scree_stepping *run = job->run;
    scree_range rows = run->solver->rows_of_blocks[blocks.first].items;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        uint32_t *flags = &run->bodies->rows.tag[row].flags;
        if (job->borders[run->islands.roots[row]] && flags_level(*flags) != job->level) {
            uint32_t trend = flags_level(*flags) < job->level ? SCREE_EASY_REVIEWS - 1 : 0;
            set_refinement(flags, job->level << SCREE_LEVEL_SHIFT | trend << SCREE_TREND_SHIFT);
            run->untaken[blocks.first] = true;
        }
    }
}

static scree_status even_out(scree_frontier *frontier)
{
    scree_stepping *run = frontier->run;
    scree_post *post = &frontier->domain->post;
    levelling job = {.run = run};
    scree_ballot ballot = {0};
    SCREE_TRY(scree_vote(post, count_islands(&job, frontier, &ballot), &ballot));
    uint32_t jointed = 0;
    for (uint32_t level = 0; level < SCREE_LEVELS; level++) {
        jointed |= (uint32_t)ballot.most[level] << level;
    }
    frontier->border.level = job.level = scree_level_of_mixture(ballot.sums, jointed);
    scree_parallel_ranges(run->step.team, run->solver->block_count, 1, level_block, &job);
    return scree_vote(post, scree_retake_blocks(run), NULL);
}

scree_status scree_agree_on_level(scree_frontier *frontier, scree_status status)
{
    const scree_bodies *bodies = frontier->run->bodies;
    scree_ballot ballot = {.most = {[JOINTS] = frontier->has_joints,
                                    [CONTESTS] = frontier->has_contests,
                                    [BOUNCES] = frontier->border.bounces,
                                    [LONE] = frontier->border.may_be_lone}};
    for (size_t i = 0; i < frontier->bordering.count; i++) {
        count_body(&ballot,
                   bodies->rows.tag[bodies_row(bodies, frontier->bordering.items[i].a)].flags);
    }
    SCREE_TRY(scree_vote(&frontier->domain->post, status, &ballot));
    frontier->border.bounces = ballot.most[BOUNCES];
    frontier->border.may_be_lone = ballot.most[LONE];
    frontier->has_joints = ballot.most[JOINTS];
    frontier->has_contests = ballot.most[CONTESTS];
    uint32_t level_count = 0;
    for (uint32_t level = 0; level < SCREE_LEVELS; level++) {
        level_count += ballot.sums[level] > 0;
        frontier->border.level = ballot.sums[level] > 0 ? level : frontier->border.level;
    }
    return level_count > 1 ? even_out(frontier) : SCREE_OK;
}
