/* Bullets against dynamic bodies. A bullet is carried by a body that it meets, and two bullets stop
 * each other. In each round all read the paths of the round before, so threads cannot matter. */
#include "broadphase/images.h"
#include "continuous/sweep.h"
#include "core/error.h"

/* Stopping one bullet can put it in the way of another. After this many rounds, one that still
 * meets another is held where it began the step. Each further round holds one more at least, and
 * two that are held cannot meet, so the rounds end with no bullet through another. */
enum { ROUNDS = 8 };

/* A path that was cut ends at its obstacle, which the next round must not take for a new meeting.
 */
#define ALREADY_THERE 0.999F

typedef struct block_cuts {
    SCREE_ARRAY(scree_path) paths; /* in this round */
    uint32_t put_back_count;       /* in all */
} block_cuts;

typedef struct bullet_round {
    const scree_sweeping *scene;
    block_cuts *cuts; /* for each block */
    bool holding;
} bullet_round;

typedef struct search {
    const scree_sweeping *scene;
    const scree_path *path;
    float size_limit; /* only bodies with a smaller inner radius count */
    uint32_t wanted;  /* and only those whose flags, under `mask`, are these */
    uint32_t mask;
    float time;
    uint32_t slot;
} search;

static float surface_travel(const scree_rows *rows, const scree_path *path)
{
    return vec3_length(path->turn) *
           (rows->velocity[path->row].radius - rows->extent[path->row].rounding);
}

/* Then their slices have swept them against each other, along truer paths. The bullet is asked
 * first: before any slice, other jobs are still marking their rows. */
static bool are_restepped(const scree_sweeping *scene, uint32_t bullet, uint32_t other)
{
    return scene->watched[bullet] & SCREE_IS_RESTEPPED && other < scene->bodies->awake_count &&
           scene->watched[other] & SCREE_IS_RESTEPPED;
}

/* The smaller body is swept against the larger, so two bullets agree on when they meet. */
static bool try_row(void *context, uint32_t row)
{
    search *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    const scree_rows *rows = &bodies->rows;
    const scree_path *own = job->path;
    if ((rows->tag[row].flags & job->mask) != job->wanted ||
        rows->surface[row].size >= job->size_limit ||
        !scree_sweep_may_meet(job->scene, own->row, row) ||
        are_restepped(job->scene, own->row, row)) {
        return true;
    }
    scree_path other = scree_sweep_path_of(job->scene, row);
    float own_size = rows->surface[own->row].size;
    float other_size = rows->surface[row].size;
    float travel = vec3_length(vec3_sub(own->travel, other.travel)) +
                   (surface_travel(rows, own) + surface_travel(rows, &other));
    if (travel <= 0.5F * float_min(own_size, other_size)) {
        return true;
    }
    const scree_strictness rule = {.whole = true};
    uint32_t slot = rows->tag[row].slot;
    bool smaller =
        own_size < other_size || (own_size == other_size && rows->tag[own->row].slot < slot);
    float time = smaller ? scree_paths_meet(bodies, own, &other, rule).time
                         : scree_paths_meet(bodies, &other, own, rule).time;
    if (time < job->time || (time == job->time && slot < job->slot)) {
        job->time = time;
        job->slot = slot;
    }
    return true;
}

static bool try_sleeper(void *context, uint32_t slot, scree_box box)
{
    (void)box;
    const search *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    /* One that has woken in this step is in the tree. */
    return !(bodies->locations.items[slot] & SCREE_RESTING) ||
           try_row(context, bodies_row(bodies, slot));
}

typedef enum obstacles { ALL_DYNAMIC, ONLY_BULLETS, NO_BULLETS } obstacles;

/* Returns the row of the first obstacle, or SCREE_NONE. */
static uint32_t cut_at_first(const scree_sweeping *scene, scree_path *path, obstacles among,
                             float size_limit)
{
    const scree_broadphase *broadphase = scene->broadphase;
    search job = {scene,
                  path,
                  size_limit,
                  .wanted = among == ONLY_BULLETS ? SCREE_IS_BULLET : 0U,
                  .mask = SCREE_IS_ANCHORED | (among == ALL_DYNAMIC ? 0U : SCREE_IS_BULLET),
                  .time = SCREE_NEVER};
    scree_sweep_visit(scene, scree_sweep_path_box(scene, path, broadphase->order.centre), try_row,
                      &job);
    SCREE_WIDE(scree_forest_visit_around)
    (&broadphase->sleepers, scene->bodies,
     scree_sweep_path_box(scene, path, (scree_point){0, 0, 0}), try_sleeper, &job);
    if (job.time >= ALREADY_THERE) {
        return SCREE_NONE;
    }
    scree_path other = scree_sweep_path_of(scene, bodies_row(scene->bodies, job.slot));
    other = scree_path_rest(&other, job.time);
    if (scene->bodies->rows.tag[other.row].flags & SCREE_IS_BULLET) {
        other.travel = other.turn = vec3_splat(0);
    }
    scree_path rest = scree_path_rest(path, job.time);
    other = path_beside(scene->bodies, other, &rest);
    rest = scree_path_riding(&rest, &other);
    scree_sweep_end_with(path, &rest, vec3_scale(path->turn, job.time));
    return other.row;
}

bool scree_bullet_meets(const scree_sweeping *scene, uint32_t row)
{
    scree_path path = scree_sweep_settle_path(scene, row);
    return cut_at_first(scene, &path, ALL_DYNAMIC, INFINITY) != SCREE_NONE;
}

/* A bullet that is crushed between two bodies must go into one. The thinner has the last word,
 * since the thicker will push it out again on the side where it went in. */
static bool cut_bullet(const scree_sweeping *scene, scree_path *path, obstacles among)
{
    uint32_t met = cut_at_first(scene, path, among, INFINITY);
    if (met == SCREE_NONE) {
        return false;
    }
    (void)cut_at_first(scene, path, among, scene->bodies->rows.surface[met].size);
    return true;
}

/* Other bodies may still carry it off. */
static bool hold_bullet(const scree_sweeping *scene, scree_path *path)
{
    if (cut_at_first(scene, path, ONLY_BULLETS, INFINITY) == SCREE_NONE) {
        return false;
    }
    path->travel = path->turn = vec3_splat(0);
    (void)cut_bullet(scene, path, NO_BULLETS);
    return true;
}

static scree_status cut_block(void *context, size_t index, int worker)
{
    (void)worker;
    const bullet_round *job = context;
    const scree_sweeping *scene = job->scene;
    scree_range block = scene->broadphase->tree.blocks.items[index].items;
    block_cuts *cuts = &job->cuts[index];
    cuts->paths.count = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        if (scene->watched[row] && !(scene->watched[row] & SCREE_IS_HELD) &&
            (scene->bodies->rows.tag[row].flags & (SCREE_IS_BULLET | SCREE_IS_SENSOR)) ==
                SCREE_IS_BULLET) {
            scree_path path = scree_sweep_settle_path(scene, row);
            if (job->holding ? hold_bullet(scene, &path) : cut_bullet(scene, &path, ALL_DYNAMIC)) {
                scree_sweep_anchored(scene, &path, true);
                SCREE_TRY(SCREE_EXTEND(scene->step->arenas->all.items, &cuts->paths, 1));
                cuts->paths.items[cuts->paths.count++] = path;
            }
        }
    }
    return SCREE_OK;
}

static void adopt_block(void *context, scree_range blocks)
{
    const bullet_round *job = context;
    block_cuts *cuts = &job->cuts[blocks.first];
    for (size_t i = 0; i < cuts->paths.count; i++) {
        const scree_path *path = &cuts->paths.items[i];
        cuts->put_back_count += scree_sweep_adopt(job->scene, path);
        if (job->holding) {
            job->scene->watched[path->row] |= SCREE_IS_HELD;
        }
    }
}

scree_status scree_sweep_bullets(const scree_sweeping *scene, size_t *put_back_count)
{
    scree_team *team = scene->step->team;
    uint32_t block_count = broadphase_dynamic_blocks(scene->broadphase);
    bullet_round job = {.scene = scene};
    SCREE_TAKE(scene->step->arenas->all.items, job.cuts, block_count);
    memset(job.cuts, 0, block_count * sizeof *job.cuts);
    size_t cut_count = 1;
    for (int round = 0; cut_count > 0; round++) {
        job.holding = round >= ROUNDS;
        scree_sweep_bound_paths(scene);
        SCREE_TRY(scree_parallel_for(team, block_count, cut_block, &job));
        cut_count = 0;
        for (uint32_t i = 0; i < block_count; i++) {
            cut_count += job.cuts[i].paths.count;
        }
        scree_parallel_ranges(team, cut_count > 0 ? block_count : 0, 1, adopt_block, &job);
    }
    for (uint32_t i = 0; i < block_count; i++) {
        *put_back_count += job.cuts[i].put_back_count;
    }
    return SCREE_OK;
}
