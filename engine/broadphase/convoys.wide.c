#include "broadphase/convoys.h"

#include "broadphase/planes.h"
#include "core/error.h"

#include <float.h>

/* The share of a travel that is not counted as shared, to cover rounding. */
#define ROUNDING (16 * FLT_EPSILON)

typedef struct finding {
    scree_convoys *convoys;
    const scree_tree *tree;
    scree_obstructions around;
    const scree_bodies *bodies;
    const scree_step *step;
} finding;

static const scree_node *root_of(const scree_tree *tree, uint32_t limb)
{
    return &tree->nodes.items[tree->blocks.items[limb / SCREE_TREE_ARITY].nodes.first];
}

/* Empty for a lane that the root does not use. */
static scree_range rows_of(const scree_tree *tree, uint32_t limb)
{
    const scree_node *root = root_of(tree, limb);
    uint32_t lane = limb % SCREE_TREE_ARITY;
    uint32_t first = lane > 0 ? (uint32_t)root->ends[lane - 1]
                              : tree->blocks.items[limb / SCREE_TREE_ARITY].items.first;
    return (scree_range){first, index_max(first, (uint32_t)root->ends[lane])};
}

static scree_box box_of(const scree_tree *tree, uint32_t limb)
{
    const scree_wide_box *boxes = &root_of(tree, limb)->boxes;
    return (scree_box){wide3_lane(&boxes->lower, limb % SCREE_TREE_ARITY),
                       wide3_lane(&boxes->upper, limb % SCREE_TREE_ARITY)};
}

static bool shares_travel(scree_box travels)
{
    return !vec3_is_zero(shared_travel(travels));
}

/* ---- Each limb ------------------------------------------------------------------------------- */

typedef struct lookout {
    const scree_bodies *bodies;
    scree_box box; /* in the world */
} lookout;

static bool is_out_of_the_way(void *context, uint32_t slot, scree_box box)
{
    const lookout *own = context;
    scree_wide_box boxes = wide_box_splat(own->box);
    return box_is_of_plane(box) &&
           !mask_any(boxes_reach_plane(&boxes, &own->bodies->rows, bodies_row(own->bodies, slot)));
}

/* `margin` is the most by which a body's search for resting ones goes past its box. */
static bool has_clear_way(const finding *job, scree_box box, float margin)
{
    scree_vec3 origin = point_sub(job->around.origin, (scree_point){0, 0, 0});
    box = box_pad(box, margin + ROUNDING * vec3_largest(vec3_abs(origin)));
    lookout own = {job->bodies, {vec3_add(box.lower, origin), vec3_add(box.upper, origin)}};
    return SCREE_WIDE(scree_forest_visit)(job->around.statics, job->bodies, own.box,
                                          is_out_of_the_way, &own) &&
           SCREE_WIDE(scree_forest_visit)(job->around.sleepers, job->bodies, own.box,
                                          is_out_of_the_way, &own);
}

/* A limb that may be held back counts as having a body at rest. */
static scree_box travels_of(const finding *job, uint32_t limb)
{
    const scree_box held = {vec3_splat(0), vec3_splat(0)};
    const scree_rows *rows = &job->bodies->rows;
    scree_range own = rows_of(job->tree, limb);
    scree_wide_box travels = wide_box_splat(box_empty());
    scree_lanes margin = lanes_zero();
    for (uint32_t first = own.first; first < own.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, own.end);
        if (mask_any(
                ints_have(gather_tag(rows, at).flags, SCREE_IS_KINEMATIC | SCREE_HAS_JOINTS))) {
            return held;
        }
        scree_wide_surface surface = gather_surface(rows, at);
        scree_wide3 coast =
            wide3_scale(wide3_of(gather_linear(rows->velocity, at)), lanes_splat(job->step->dt));
        scree_lanes fall = lanes_max(surface.travel - wide3_length(coast), lanes_zero()) +
                           ROUNDING * surface.travel;
        travels.lower = wide3_min(travels.lower, wide3_sub(coast, (scree_wide3){fall, fall, fall}));
        travels.upper = wide3_max(travels.upper, wide3_add(coast, (scree_wide3){fall, fall, fall}));
        margin = lanes_max(margin, wide_margin_for(surface.size));
    }
    scree_box all = wide_box_union(&travels, SCREE_LANES);
    bool is_free = own.first < own.end && shares_travel(all) &&
                   has_clear_way(job, box_of(job->tree, limb), lanes_largest(margin));
    return is_free ? all : held;
}

static void survey_limbs(void *context, scree_range limbs)
{
    const finding *job = context;
    for (uint32_t limb = limbs.first; limb < limbs.end; limb++) {
        job->convoys->limbs.items[limb] = (scree_limb){travels_of(job, limb), false};
    }
}

static void shorten_reaches(void *context, scree_range limbs)
{
    const finding *job = context;
    const scree_rows *rows = &job->bodies->rows;
    for (uint32_t limb = limbs.first; limb < limbs.end; limb++) {
        scree_vec3 shared = shared_travel(job->convoys->limbs.items[limb].travels);
        scree_range own = vec3_is_zero(shared) ? (scree_range){0, 0} : rows_of(job->tree, limb);
        for (uint32_t row = own.first; row < own.end; row++) {
            scree_vec3 coast = vec3_scale(rows->velocity[row].linear, job->step->dt);
            rows->tag[row].reach -= vec3_length(coast) - vec3_length(vec3_sub(coast, shared));
        }
    }
}

/* ---- Joining them ---------------------------------------------------------------------------- */

/* Queues the limbs below a node that meet the box, and adds their travels. The depth is that of the
 * top tree. */
static void join_limbs(const finding *job, uint32_t index, const scree_wide_box *box,
                       scree_box *travels)
{
    const scree_node *node = &job->tree->nodes.items[index];
    scree_convoys *convoys = job->convoys;
    uint32_t met =
        mask_bits(wide_box_overlaps(&node->boxes, box) & ints_less(ints_splat(0), node->ends));
    for (; met != 0; met &= met - 1) {
        if (index >= job->tree->top_nodes.first) {
            join_limbs(job, (uint32_t)node->children[lowest_bit(met)], box, travels);
            continue;
        }
        uint32_t limb = limb_of(job->tree, (uint32_t)node->ends[lowest_bit(met)] - 1);
        scree_limb *other = &convoys->limbs.items[limb];
        *travels = box_union(*travels, other->travels);
        if (!other->is_listed) {
            other->is_listed = true;
            convoys->queue.items[convoys->queue.count++] = limb;
        }
    }
}

/* It gives up once no travel is shared. Those that it has not reached then learn that from those
 * that it has, so each limb is looked around once at most. */
static void gather_convoy(const finding *job, uint32_t seed)
{
    scree_limb *limbs = job->convoys->limbs.items;
    scree_indices *queue = &job->convoys->queue;
    scree_box travels = limbs[seed].travels;
    limbs[seed].is_listed = true;
    queue->items[0] = seed;
    queue->count = 1;
    for (size_t next = 0; next < queue->count && shares_travel(travels); next++) {
        scree_wide_box box = wide_box_splat(box_of(job->tree, queue->items[next]));
        join_limbs(job, job->tree->root, &box, &travels);
    }
    for (size_t i = 0; i < queue->count; i++) {
        limbs[queue->items[i]].travels = travels;
    }
}

scree_status SCREE_WIDE(scree_convoys_find)(scree_convoys *convoys, const scree_tree *tree,
                                            scree_obstructions around, const scree_bodies *bodies,
                                            const scree_step *step)
{
    uint32_t count = (uint32_t)tree->blocks.count * SCREE_TREE_ARITY;
    SCREE_TRY(SCREE_RENEW(step->memory, &convoys->limbs, count));
    SCREE_TRY(SCREE_RENEW(step->memory, &convoys->queue, count));
    finding job = {convoys, tree, around, bodies, step};
    scree_parallel_ranges(step->team, count, SCREE_TREE_ARITY, survey_limbs, &job);
    for (uint32_t limb = 0; limb < count; limb++) {
        if (!convoys->limbs.items[limb].is_listed) {
            gather_convoy(&job, limb);
            convoys->are_found |= shares_travel(convoys->limbs.items[limb].travels);
        }
    }
    if (convoys->are_found) {
        scree_parallel_ranges(step->team, count, SCREE_TREE_ARITY, shorten_reaches, &job);
    }
    return SCREE_OK;
}

void SCREE_WIDE(scree_convoys_free)(scree_convoys *convoys, scree_memory *memory)
{
    SCREE_FREE(memory, &convoys->limbs);
    SCREE_FREE(memory, &convoys->queue);
    convoys->are_found = false;
}
