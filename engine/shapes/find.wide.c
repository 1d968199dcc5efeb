#include "shapes/find.h"

#include "core/error.h"

/* Boxes grow by this share of their coordinates, which covers the rounding of scaling them and of
 * the slab test. */
#define ROUNDING 4e-7F

/* A travel shorter than this is taken as this long, so that its inverse stays finite. */
#define LEAST_TRAVEL 1e-20F

static const scree_piece_tree *form_tree(const scree_form *form)
{
    if (form->mesh) {
        return &form->mesh->tree;
    }
    return form->compound ? &form->compound->tree : NULL;
}

SCREE_INLINE scree_box unscale_box(scree_box box, float scale)
{
    if (scale == 1) {
        return box;
    }
    scree_vec3 lower = vec3_scale(box.lower, 1 / scale);
    scree_vec3 upper = vec3_scale(box.upper, 1 / scale);
    return (scree_box){vec3_add_scaled(lower, vec3_abs(lower), -ROUNDING),
                       vec3_add_scaled(upper, vec3_abs(upper), ROUNDING)};
}

/* Keeps the tree's empty lanes out of a box without end. */
SCREE_INLINE scree_piece_node splat_box(scree_box box)
{
    return (scree_piece_node){wide3_splat(vec3_max(box.lower, vec3_splat(-0.5F * SCREE_HUGE))),
                              wide3_splat(vec3_min(box.upper, vec3_splat(0.5F * SCREE_HUGE)))};
}

SCREE_INLINE uint32_t lanes_met(const scree_piece_node *node, const scree_piece_node *box)
{
    return mask_bits(
        lanes_at_most(node->lower.x, box->upper.x) & lanes_at_most(box->lower.x, node->upper.x) &
        lanes_at_most(node->lower.y, box->upper.y) & lanes_at_most(box->lower.y, node->upper.y) &
        lanes_at_most(node->lower.z, box->upper.z) & lanes_at_most(box->lower.z, node->upper.z));
}

/* ---- Boxes ---- */

/* Level by level, with the list's tail as the queue: it has few branches to mispredict. */
scree_status SCREE_WIDE(scree_form_list_pieces)(const scree_form *form, float scale, scree_box box,
                                                scree_memory *memory, scree_indices *list)
{
    const scree_piece_tree *tree = form_tree(form);
    box = unscale_box(box, scale);
    SCREE_TRY(SCREE_RESERVE_MORE(memory, list, 1));
    size_t start = list->count;
    list->items[list->count++] = 0;
    if (!tree) {
        list->count = start + box_overlaps(form->bounds, box);
        return SCREE_OK;
    }
    scree_piece_node wide = splat_box(box);
    size_t first = start;
    for (uint32_t level = 0; level < tree->level_count; level++) {
        size_t end = list->count;
        if (SCREE_RESERVE_MORE(memory, list, SCREE_LANES * (end - first)) != SCREE_OK) {
            list->count = start;
            return SCREE_OUT_OF_MEMORY;
        }
        const scree_piece_node *nodes = &tree->nodes[tree->level_starts[level]];
        uint32_t *items = list->items;
        size_t count = end;
        for (; first < end; first++) {
            uint32_t node = items[first];
            count += ints_append(&items[count], ints_from(node * SCREE_LANES),
                                 lanes_met(&nodes[node], &wide));
        }
        list->count = count;
    }
    memmove(&list->items[start], &list->items[first], (list->count - first) * sizeof(uint32_t));
    list->count -= first - start;
    return SCREE_OK;
}

typedef struct box_search {
    scree_piece_node box;
    const scree_piece_tree *tree;
    scree_piece_visitor visit;
    void *context;
} box_search;

static bool visit_node(const box_search *search, uint32_t level, uint32_t node)
{
    const scree_piece_tree *tree = search->tree;
    uint32_t bits = lanes_met(&tree->nodes[tree->level_starts[level] + node], &search->box);
    for (; bits; bits &= bits - 1) {
        uint32_t child = node * SCREE_LANES + lowest_bit(bits);
        if (!(level + 1 == tree->level_count ? search->visit(search->context, child)
                                             : visit_node(search, level + 1, child))) {
            return false;
        }
    }
    return true;
}

bool SCREE_WIDE(scree_form_visit_pieces)(const scree_form *form, float scale, scree_box box,
                                         scree_piece_visitor visit, void *context)
{
    box = unscale_box(box, scale);
    box_search search = {splat_box(box), form_tree(form), visit, context};
    if (!search.tree) {
        return !box_overlaps(form->bounds, box) || visit(context, 0);
    }
    return visit_node(&search, 0, 0);
}

/* ---- Moving boxes ---- */

typedef struct sweep {
    scree_piece_node box;
    scree_wide3 inverse_travel;
    const scree_piece_tree *tree;
    scree_sweep_visitor visit;
    void *context;
    float limit;
    bool near_first;
} sweep;

static float safe_inverse(float travel)
{
    return 1 / (fabsf(travel) < LEAST_TRAVEL ? LEAST_TRAVEL : travel);
}

/* When the box enters each lane, and SCREE_HUGE where it never does. */
SCREE_INLINE scree_lanes entry_times(const sweep *s, const scree_piece_node *node)
{
    scree_wide3 low = wide3_mul(wide3_sub(node->lower, s->box.upper), s->inverse_travel);
    scree_wide3 high = wide3_mul(wide3_sub(node->upper, s->box.lower), s->inverse_travel);
    scree_wide3 in = wide3_min(low, high);
    scree_wide3 out = wide3_max(low, high);
    scree_lanes enter = lanes_max(lanes_max(in.x, in.y), lanes_max(in.z, lanes_zero()));
    scree_lanes leave = lanes_min(lanes_min(out.x, out.y), out.z);
    enter *= 1 - ROUNDING;
    scree_mask met = lanes_at_most(enter, leave) & lanes_at_most(node->lower.x, node->upper.x);
    return lanes_select(met, enter, lanes_splat(SCREE_HUGE));
}

static void sweep_node(sweep *s, uint32_t level, uint32_t node)
{
    scree_lanes times = entry_times(s, &s->tree->nodes[s->tree->level_starts[level] + node]);
    for (uint32_t bits; (bits = mask_bits(lanes_at_most(times, lanes_splat(s->limit)))) != 0;) {
        if (s->near_first) {
            bits = mask_bits(lanes_at_most(times, lanes_splat(lanes_smallest(times))));
        }
        uint32_t lane = lowest_bit(bits);
        times = lanes_select(ints_equal(ints_from(0), ints_splat(lane)), lanes_splat(SCREE_HUGE),
                             times);
        uint32_t child = node * SCREE_LANES + lane;
        if (level + 1 == s->tree->level_count) {
            s->limit = float_min(s->visit(s->context, child), s->limit);
        } else {
            sweep_node(s, level + 1, child);
        }
    }
}

enum { SHORT_SWEEP_NODES = 32 };

/* A short sweep takes whatever the swept box meets, which needs no division. It goes level by
 * level, so that the loads of each overlap. Returns false, with nothing visited, if a level is too
 * wide. */
static bool sweep_short(sweep *s, scree_box box)
{
    const scree_piece_tree *tree = s->tree;
    scree_piece_node wide = splat_box(box);
    uint32_t lists[2][SHORT_SWEEP_NODES * SCREE_LANES];
    uint32_t *met = lists[0];
    met[0] = 0;
    uint32_t count = 1;
    for (uint32_t level = 0; level < tree->level_count; level++) {
        if (count > SHORT_SWEEP_NODES) {
            return false;
        }
        const scree_piece_node *nodes = &tree->nodes[tree->level_starts[level]];
        const uint32_t *parents = met;
        uint32_t parent_count = count;
        met = lists[~level & 1];
        count = 0;
        for (uint32_t i = 0; i < parent_count; i++) {
            count += ints_append(&met[count], ints_from(parents[i] * SCREE_LANES),
                                 lanes_met(&nodes[parents[i]], &wide));
        }
    }
    for (uint32_t i = 0; i < count && s->visit(s->context, met[i]) >= 0; i++) {
    }
    return true;
}

SCREE_INLINE void run_sweep(const scree_form *form, float scale, scree_box box, scree_vec3 travel,
                            scree_sweep_visitor visit, void *context, bool near_first)
{
    sweep search;
    sweep *s = &search;
    s->visit = visit;
    s->context = context;
    s->near_first = near_first;
    box = unscale_box(box, scale);
    travel = scale == 1 ? travel : vec3_scale(travel, 1 / scale);
    s->tree = form_tree(form);
    if (!s->tree) {
        if (box_overlaps(form->bounds, box_sweep(box, travel))) {
            s->visit(s->context, 0);
        }
        return;
    }
    if (!s->near_first && vec3_largest(vec3_abs(travel)) <= vec3_smallest(box_half_extents(box)) &&
        sweep_short(s, box_sweep(box, travel))) {
        return;
    }
    scree_vec3 far = vec3_max(vec3_abs(form->bounds.lower), vec3_abs(form->bounds.upper));
    s->box = splat_box(box_pad(box, 2 * ROUNDING * vec3_largest(far)));
    s->inverse_travel =
        wide3_splat(vec3(safe_inverse(travel.x), safe_inverse(travel.y), safe_inverse(travel.z)));
    s->limit = 1;
    sweep_node(s, 0, 0);
}

void SCREE_WIDE(scree_form_sweep_pieces)(const scree_form *form, float scale, scree_box box,
                                         scree_vec3 travel, scree_sweep_visitor visit,
                                         void *context)
{
    run_sweep(form, scale, box, travel, visit, context, false);
}

void SCREE_WIDE(scree_form_sweep_nearest)(const scree_form *form, float scale, scree_box box,
                                          scree_vec3 travel, scree_sweep_visitor visit,
                                          void *context)
{
    run_sweep(form, scale, box, travel, visit, context, true);
}
