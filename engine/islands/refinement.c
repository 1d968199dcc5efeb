#include "islands/refinement.h"

#include "bodies/state.h"
#include "core/error.h"
#include "islands/levels.h"

/* Needs are summed in fixed point, so that threads may add them up in any order. A larger one than
 * this is worth four levels, and the next review finds any more. */
#define MOST_NEED 256.0F
#define NEED_UNIT 0x1p20F

/* A trend up to STRAINED counts easy reviews in a row, and one past it strained ones. */
enum { STRAINED = SCREE_EASY_REVIEWS };

_Static_assert(STRAINED + SCREE_STRAINED_REVIEWS - 1 <= SCREE_TREND_BITS >> SCREE_TREND_SHIFT,
               "a trend must count both");

enum {
    STRAIN,
    STRAIN_SQUARE,
    SWING,
    SWING_SQUARE,
    LEAN,
    STACKED,
    HEIGHT,
    HEIGHT_SQUARE,
    COUNT,
    SUMS
};

typedef struct need_sum {
    uint64_t of[SUMS];
} need_sum;

typedef struct island_sum {
    _Atomic uint64_t of[SUMS];
} island_sum;

/* A body whose state is not finite is being frozen, and needs nothing. */
static float bounded(float need)
{
    return need > 0 ? float_min(need, MOST_NEED) : 0;
}

static void add_need(need_sum *sum, scree_need need)
{
    float strain = bounded(need.strain);
    float swing = bounded(need.swing);
    sum->of[STRAIN] += (uint64_t)(int64_t)(strain * NEED_UNIT);
    sum->of[STRAIN_SQUARE] += (uint64_t)(int64_t)(strain * strain * NEED_UNIT);
    sum->of[SWING] += (uint64_t)(int64_t)(swing * NEED_UNIT);
    sum->of[SWING_SQUARE] += (uint64_t)(int64_t)(swing * swing * NEED_UNIT);
    sum->of[LEAN] += (uint64_t)(int64_t)(bounded(need.lean) * NEED_UNIT);
    sum->of[STACKED] += need.lean > 0;
    sum->of[COUNT]++;
}

/* Weighted by itself, a mean is that of the most loaded part. */
static float loaded_mean(uint64_t sum, uint64_t squares)
{
    return sum > 0 ? (float)squares / (float)sum : 0;
}

/* Lean counts only as far as the bodies are stacked: the few that lie squarely in a heap are held
 * up by the rest. And however hard they are pressed, they make no column more than `tall`. */
static scree_need need_of(const need_sum *sum, float tall, const scree_settings *settings)
{
    float strain = loaded_mean(sum->of[STRAIN], sum->of[STRAIN_SQUARE]);
    float count = (float)sum->of[COUNT];
    float stacked = (float)sum->of[STACKED] / count;
    float lean = (float)sum->of[LEAN] / (count * NEED_UNIT) * stacked * stacked * stacked;
    float of_all = strain * settings->tolerance * tall * tall * (0.5F / SCREE_MOST_LEAN);
    return (scree_need){strain, loaded_mean(sum->of[SWING], sum->of[SWING_SQUARE]),
                        float_min(lean, of_all)};
}

static float greatest(scree_need need)
{
    return float_max(need.strain, float_max(need.swing, need.lean));
}

scree_trouble scree_block_trouble(const scree_bodies *bodies, const scree_need *needs,
                                  scree_range block, const scree_step *step)
{
    scree_trouble trouble = {0};
    uint32_t top = top_level(&step->settings);
    need_sum sum = {.of[COUNT] = 1};
    uint32_t all_flags = 0;
    float most = 0;
    float lean = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        uint32_t flags = bodies->rows.tag[row].flags;
        all_flags |= flags;
        most = float_max(greatest(needs[row]), most);
        lean = float_max(needs[row].lean, lean);
        trouble.unresolved_count += (flags & SCREE_IS_UNRESOLVED) != 0;
    }
    trouble.due = all_flags & SCREE_REFINEMENT_BITS || most > 1 || lean > 0;
    for (uint32_t row = block.first; most > SCREE_URGENT_NEED && row < block.end; row++) {
        if (flags_level(bodies->rows.tag[row].flags) < top) {
            add_need(&sum, needs[row]);
        }
    }
    trouble.urgent =
        greatest(need_of(&sum, (float)sum.of[COUNT], &step->settings)) > SCREE_URGENT_NEED;
    return trouble;
}

/* ---- Reviews --------------------------------------------------------------------------------- */

typedef struct review {
    const scree_colliding *scene;
    const uint32_t *roots;
    const scree_need *needs;
    bool regular;
    island_sum *sums; /* by an island's number */
    _Atomic uint32_t island_count;
    /* By root: its island's number, and later its new SCREE_REFINEMENT_BITS and TAKE_AGAIN. */
    uint32_t *verdicts;
    uint8_t *marks;
    atomic_bool any_marked;
} review;

enum { TAKE_AGAIN = 1 };

/* The numbers only place the sums, so the order in which jobs take them has no say. */
static void number_islands(void *context, scree_range range)
{
    review *job = context;
    uint32_t count = 0;
    for (uint32_t row = range.first; row < range.end; row++) {
        count += job->roots[row] == row;
    }
    uint32_t next = atomic_fetch_add_explicit(&job->island_count, count, memory_order_relaxed);
    for (uint32_t row = range.first; row < range.end; row++) {
        job->verdicts[row] = next;
        next += job->roots[row] == row;
    }
}

static island_sum *sum_of(const review *job, uint32_t root)
{
    return &job->sums[job->verdicts[root]];
}

static void open_sums(void *context, scree_range range)
{
    const review *job = context;
    memset((void *)&job->sums[range.first], 0, (range.end - range.first) * sizeof *job->sums);
}

/* Heights are counted in quarters of the root's thickness, from the root, and summed with wrapping.
 */
#define HEIGHT_UNIT 4.0F
#define MOST_HEIGHT 0x1p16F

static void add_height(need_sum *sum, const review *job, uint32_t row)
{
    const scree_rows *rows = &job->scene->bodies->rows;
    const scree_step *step = job->scene->step;
    uint32_t root = job->roots[row];
    float depth =
        vec3_dot(rows_offset(rows, root, row), acting_gravity(&step->settings)) / step->gravity;
    int64_t height = (int64_t)float_clamp(0.5F * HEIGHT_UNIT * depth / rows->surface[root].size,
                                          -MOST_HEIGHT, MOST_HEIGHT);
    sum->of[HEIGHT] += (uint64_t)height;
    sum->of[HEIGHT_SQUARE] += (uint64_t)(height * height);
}

/* In bodies: the height of a column whose heights are spread as the island's are. */
static float tallness(const need_sum *sum)
{
    double count = (double)sum->of[COUNT];
    double mean = (double)(int64_t)sum->of[HEIGHT] / count;
    double variance = (double)sum->of[HEIGHT_SQUARE] / count - mean * mean;
    return float_min(sqrtf(float_max(0, 12 * (float)variance)) / HEIGHT_UNIT, (float)count);
}

/* A stack that has just been built falls freely until its load has reached the top, and if it were
 * stiffened only then it would bounce. So its lean is foreseen from its height: N bodies of height
 * a have the overlap N g h^2, and a column's mean lean is a quarter of N^2 / a times that. */
static float foreseen_lean(const need_sum *sum, const review *job, uint32_t root)
{
    const scree_rows *rows = &job->scene->bodies->rows;
    const scree_step *step = job->scene->step;
    float tall = tallness(sum);
    float substep =
        step->dt / (float)level_substeps(&step->settings, flags_level(rows->tag[root].flags));
    float stacked = (float)sum->of[STACKED] / (float)sum->of[COUNT];
    float lean =
        tall * tall * tall * step->gravity * substep * substep / (8 * rows->surface[root].size);
    return SCREE_FORESEEN_LEAN / SCREE_MOST_LEAN * lean * stacked * stacked * stacked;
}

/* Neighbours are mostly of one island, so each run of them is added at once. */
static void sum_needs(void *context, scree_range range)
{
    const review *job = context;
    need_sum run = {0};
    for (uint32_t row = range.first; row < range.end; row++) {
        add_need(&run, job->needs[row]);
        add_height(&run, job, row);
        if (row + 1 == range.end || job->roots[row + 1] != job->roots[row]) {
            for (int i = 0; i < SUMS; i++) {
                atomic_fetch_add_explicit(&sum_of(job, job->roots[row])->of[i], run.of[i],
                                          memory_order_relaxed);
            }
            run = (need_sum){0};
        }
    }
}

static uint32_t judge(const review *job, uint32_t flags, scree_need needs)
{
    float need = greatest(needs);
    uint32_t level = flags_level(flags);
    uint32_t trend = (flags & SCREE_TREND_BITS) >> SCREE_TREND_SHIFT;
    uint32_t top = top_level(&job->scene->step->settings);
    bool unresolved = (needs.strain > 1 || needs.lean > 1) && level == top;
    uint32_t odd = job->scene->bodies->steps / SCREE_STEPS_PER_REVIEW % 2;
    uint32_t strained =
        index_max(trend, STRAINED) - STRAINED + (need > 0.5F * SCREE_URGENT_NEED ? 2 : odd);
    if (need > SCREE_URGENT_NEED ||
        (job->regular && need > 1 && strained >= SCREE_STRAINED_REVIEWS)) {
        level = level_for(level, need, top);
        trend = 0;
    } else if (!job->regular) {
        return flags & SCREE_REFINEMENT_BITS;
    } else if (need > 1) {
        trend = level < top ? STRAINED + index_max(strained, 1) : 0;
    } else if (need < SCREE_EASY_NEED && level > 0) {
        trend = (trend > STRAINED ? 1 : trend + 1) % SCREE_EASY_REVIEWS;
        level -= trend == 0;
    } else {
        trend = 0;
    }
    return level << SCREE_LEVEL_SHIFT | trend << SCREE_TREND_SHIFT |
           (unresolved ? SCREE_IS_UNRESOLVED : 0U);
}

static void judge_islands(void *context, scree_range range)
{
    const review *job = context;
    for (uint32_t row = range.first; row < range.end; row++) {
        if (job->roots[row] == row) {
            need_sum sum;
            for (int i = 0; i < SUMS; i++) {
                sum.of[i] = atomic_load_explicit(&sum_of(job, row)->of[i], memory_order_relaxed);
            }
            scree_need need = need_of(&sum, tallness(&sum), &job->scene->step->settings);
            float foreseen = foreseen_lean(&sum, job, row);
            need.swing = float_max(need.swing, foreseen);
            uint32_t flags = job->scene->bodies->rows.tag[row].flags;
            uint32_t verdict = judge(job, flags, need);
            bool again = flags_level(verdict) > flags_level(flags) &&
                         greatest(need) > SCREE_URGENT_NEED &&
                         sum.of[COUNT] <= SCREE_LARGEST_RETAKEN &&
                         (need.strain > 1 || need.lean > 1 || foreseen > 1);
            job->verdicts[row] = verdict | (again ? TAKE_AGAIN : 0U);
        }
    }
}

/* An island that is too soft for its load must not sleep so. */
static void hand_down(void *context, scree_range range)
{
    review *job = context;
    const scree_rows *rows = &job->scene->bodies->rows;
    for (uint32_t row = range.first; row < range.end; row++) {
        uint32_t verdict = job->verdicts[job->roots[row]];
        if (flags_level(verdict) > flags_level(rows->tag[row].flags) ||
            (verdict & SCREE_TREND_BITS) >> SCREE_TREND_SHIFT > STRAINED) {
            rows->history[row].still_time = 0;
        }
        set_refinement(&rows->tag[row].flags, verdict & SCREE_REFINEMENT_BITS);
        if (verdict & TAKE_AGAIN) {
            job->marks[row] |= SCREE_WAS_TOO_COARSE;
            atomic_store_explicit(&job->any_marked, true, memory_order_relaxed);
        }
    }
}

scree_status scree_review_levels(const scree_islands *islands, const scree_colliding *scene,
                                 const scree_need *needs, bool regular, uint8_t *marks,
                                 bool *any_marked)
{
    static const scree_range_function phases[] = {sum_needs, judge_islands, hand_down};
    uint32_t count = broadphase_dynamic_rows(scene->broadphase);
    review job = {.scene = scene, .roots = islands->roots, .needs = needs, .regular = regular};
    job.marks = marks;
    scree_team *team = scene->step->team;
    SCREE_TAKE(scene->step->arenas->all.items, job.verdicts, count);
    scree_parallel_ranges(team, count, SCREE_ISLAND_ROWS_PER_JOB, number_islands, &job);
    uint32_t island_count = atomic_load_explicit(&job.island_count, memory_order_relaxed);
    SCREE_TAKE(scene->step->arenas->all.items, job.sums, island_count);
    scree_parallel_ranges(team, island_count, SCREE_ISLAND_ROWS_PER_JOB, open_sums, &job);
    for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
        scree_parallel_ranges(team, count, SCREE_ISLAND_ROWS_PER_JOB, phases[i], &job);
    }
    *any_marked = atomic_load_explicit(&job.any_marked, memory_order_relaxed);
    return SCREE_OK;
}
