#include "broadphase/pairs.h"

#include "bodies/state.h"
#include "broadphase/course_search.h"
#include "broadphase/crowds.h"
#include "broadphase/images.h"
#include "broadphase/resting_search.h"
#include "core/error.h"

enum {
    EXPECTED_PAIRS_PER_BODY = 10,
    /* A leaf whose box meets more leaves than this is in the way of a crowd. */
    MANY_LEAVES = 64,
    /* The leaves of a subtree with no more bodies than this, a twig, share one walk of the tree,
     * unless that meets too many leaves for each of them to go through. */
    TWIG_ITEMS = 128,
    TWIG_LEAVES = 256,
    SELECTIVE = SCREE_HAS_FILTER | SCREE_IS_SENSOR
};

/* The later awake bodies that meet a leaf's box, packed for each of its bodies to test. */
typedef struct neighbours {
    float *columns[6];
    uint32_t *rows;
    uint32_t count, capacity;
} neighbours;

typedef struct search {
    scree_pairs *pairs;
    const scree_broadphase *broadphase;
    const scree_bodies *bodies;
    const scree_step *step;
    scree_arena *scratch;
    bool is_crowd;

    scree_indices nodes, leaves;
    neighbours near;
    neighbours twig; /* the leaves that the present twig meets, as its `rows`; or none */
    scree_course_search by_course;
    scree_resting_search resting;
    bool is_in_the_open; /* the present twig meets no resting body */

    /* In a periodic cell. */
    scree_box awake_bounds;
    neighbours across; /* as `near`, for the leaf's other images; their boxes are moved to it */
} search;

/* ---- Awake partners -------------------------------------------------------------------------- */

/* Only those with a body after `first` count. */
SCREE_INLINE uint32_t children_met(const scree_node *node, const scree_wide_box *query,
                                   uint32_t first)
{
    return mask_bits(wide_box_overlaps(&node->boxes, query) &
                     ints_less(ints_splat(first + 1), node->ends));
}

/* Walks breadth first, so that the loads of one level overlap. One walk serves a whole leaf. */
SCREE_INLINE scree_status find_leaves(search *job, const scree_wide_box *query, uint32_t first)
{
    const scree_tree *tree = &job->broadphase->tree;
    scree_indices *nodes = &job->nodes;
    scree_indices *leaves = &job->leaves;
    size_t node_count = 1;
    size_t leaf_count = 0;
    nodes->items[0] = tree->root;
    for (size_t next = 0; next < node_count; next++) {
        if (SCREE_RARELY(node_count + leaf_count + SCREE_TREE_ARITY > leaves->capacity)) {
            nodes->count = node_count;
            leaves->count = leaf_count;
            SCREE_TRY(SCREE_EXTEND(job->scratch, nodes, 2 * leaves->capacity - node_count));
            SCREE_TRY(SCREE_EXTEND(job->scratch, leaves, 2 * leaves->capacity - leaf_count));
        }
        const scree_node *node = &tree->nodes.items[nodes->items[next]];
        uint32_t met = children_met(node, query, first);
        uint32_t leaf_bits = met & mask_bits(node->children);
        leaf_count += ints_append(leaves->items + leaf_count, node->children, leaf_bits);
        node_count += ints_append(nodes->items + node_count, node->children, met ^ leaf_bits);
    }
    leaves->count = leaf_count;
    return SCREE_OK;
}

static scree_status reserve_neighbours(search *job, neighbours *near, size_t count)
{
    near->capacity = (uint32_t)(2 * count);
    for (int i = 0; i < 6; i++) {
        SCREE_TAKE(job->scratch, near->columns[i], near->capacity);
    }
    SCREE_TAKE(job->scratch, near->rows, near->capacity);
    return SCREE_OK;
}

SCREE_INLINE uint32_t append_boxes(const neighbours *near, uint32_t count,
                                   const scree_wide_box *boxes, scree_ints rows, uint32_t bits)
{
    ints_append(near->columns[0] + count, (scree_ints)boxes->lower.x, bits);
    ints_append(near->columns[1] + count, (scree_ints)boxes->lower.y, bits);
    ints_append(near->columns[2] + count, (scree_ints)boxes->lower.z, bits);
    ints_append(near->columns[3] + count, (scree_ints)boxes->upper.x, bits);
    ints_append(near->columns[4] + count, (scree_ints)boxes->upper.y, bits);
    ints_append(near->columns[5] + count, (scree_ints)boxes->upper.z, bits);
    return count + ints_append(near->rows + count, rows, bits);
}

SCREE_INLINE scree_wide_box boxes_at(const neighbours *near, uint32_t first)
{
#define COLUMN(c) lanes_load(near->columns[c] + first)
    return (scree_wide_box){{COLUMN(0), COLUMN(1), COLUMN(2)}, {COLUMN(3), COLUMN(4), COLUMN(5)}};
#undef COLUMN
}

/* The box and the items of the twig that holds an item. */
static scree_box twig_of(const scree_tree *tree, uint32_t item, scree_range *items)
{
    *items = (scree_range){0};
    for (const scree_node *node = &tree->nodes.items[tree->root];;) {
        uint32_t lane = lowest_bit(mask_bits(ints_less(ints_splat(item), node->ends)));
        items->first = lane > 0 ? (uint32_t)node->ends[lane - 1] : items->first;
        items->end = (uint32_t)node->ends[lane];
        if (items->end - items->first <= TWIG_ITEMS) {
            return (scree_box){wide3_lane(&node->boxes.lower, lane),
                               wide3_lane(&node->boxes.upper, lane)};
        }
        node = &tree->nodes.items[node->children[lane]];
    }
}

/* The same walk for a twig. Any leaf of it would meet some of these leaves, in this order. */
static void walk_for_twig(search *job, scree_box box, uint32_t first)
{
    const scree_node *nodes = job->broadphase->tree.nodes.items;
    const neighbours twig = job->twig;
    scree_wide_box query = wide_box_splat(box);
    uint32_t queue[TWIG_LEAVES + SCREE_TREE_ARITY] = {job->broadphase->tree.root};
    uint32_t queued = 1;
    uint32_t count = 0;
    for (uint32_t next = 0; next < queued; next++) {
        if (SCREE_RARELY(queued + count > TWIG_LEAVES)) {
            count = 0;
            break;
        }
        const scree_node *node = &nodes[queue[next]];
        uint32_t met = children_met(node, &query, first);
        uint32_t leaf_bits = met & mask_bits(node->children);
        queued += ints_append(queue + queued, node->children, met ^ leaf_bits);
        count = append_boxes(&twig, count, &node->boxes, node->children, leaf_bits);
    }
    /* The padding ends too soon to be met. */
    ints_store(twig.rows + count, ints_splat(0));
    job->twig.count = count;
}

/* find_leaves() for a leaf of the present twig. */
SCREE_INLINE void find_leaves_of_twig(search *job, const scree_wide_box *query, uint32_t first)
{
    const neighbours twig = job->twig;
    uint32_t *found = job->leaves.items;
    size_t count = 0;
    for (uint32_t i = 0; i < twig.count; i += SCREE_LANES) {
        scree_wide_box boxes = boxes_at(&twig, i);
        scree_ints leaves = ints_load(twig.rows + i);
        scree_ints lasts = ((leaves & ints_splat(~SCREE_LEAF)) >> SCREE_TREE_ARITY_BITS) +
                           (leaves & (SCREE_TREE_ARITY - 1));
        scree_mask met = wide_box_overlaps(&boxes, query) & ints_less(ints_splat(first), lasts);
        count += ints_append(found + count, leaves, mask_bits(met));
    }
    job->leaves.count = count;
}

SCREE_INLINE scree_status pack_neighbours(search *job, const scree_wide_box *query)
{
    size_t room = (job->leaves.count + 1) * SCREE_TREE_ARITY;
    if (SCREE_RARELY(room > job->near.capacity)) {
        SCREE_TRY(reserve_neighbours(job, &job->near, room));
    }
    const scree_tree tree = job->broadphase->tree;
    const neighbours near = job->near;
    const uint32_t *leaves = job->leaves.items;
    uint32_t count = 0;
    for (size_t i = 0, end = job->leaves.count; i < end; i++) {
        uint32_t leaf = leaves[i];
        scree_wide_box boxes = tree_item_boxes(&tree, leaf_first(leaf), SCREE_TREE_ARITY);
        uint32_t met =
            mask_bits(wide_box_overlaps(&boxes, query)) & ((2U << leaf % SCREE_TREE_ARITY) - 1);
        count = append_boxes(&near, count, &boxes, ints_from(leaf_first(leaf)), met);
    }
    /* Row 0 is later than no body, so the padding pairs with none. */
    ints_store(near.rows + count, ints_splat(0));
    job->near.count = count;
    return SCREE_OK;
}

SCREE_INLINE size_t add_awake_pairs(const neighbours *near, const scree_pairs *pairs, size_t count,
                                    uint32_t row, scree_box box)
{
    scree_wide_box own = wide_box_splat(box);
    scree_ints owner = ints_splat(row);
    uint32_t *owners = pairs->owners.items;
    uint32_t *others = pairs->others.items;
    for (uint32_t i = 0; i < near->count; i += SCREE_LANES) {
        scree_wide_box boxes = boxes_at(near, i);
        scree_ints rows = ints_load(near->rows + i);
        uint32_t met = mask_bits(wide_box_overlaps(&boxes, &own) & ints_less(owner, rows));
        ints_store(owners + count, owner);
        count += ints_append(others + count, rows, met);
    }
    return count;
}

/* ---- Awake partners across a periodic cell's edges ------------------------------------------- */

/* Moves the neighbours of the leaf's image to `across`. */
static scree_status keep_across(search *job, scree_box shift)
{
    const neighbours *near = &job->near;
    neighbours old = job->across;
    neighbours *across = &job->across;
    if (old.count + near->count + SCREE_LANES > old.capacity) {
        SCREE_TRY(reserve_neighbours(job, across, old.count + near->count + SCREE_LANES));
        for (uint32_t i = 0; i < old.count; i++) {
            across->rows[i] = old.rows[i];
            for (int c = 0; c < 6; c++) {
                across->columns[c][i] = old.columns[c][i];
            }
        }
    }
    const float back[6] = {shift.upper.x, shift.upper.y, shift.upper.z,
                           shift.lower.x, shift.lower.y, shift.lower.z};
    for (uint32_t i = 0; i < near->count; i++, across->count++) {
        across->rows[across->count] = near->rows[i];
        for (int c = 0; c < 6; c++) {
            across->columns[c][across->count] = near->columns[c][i] - back[c];
        }
    }
    ints_store(across->rows + across->count, ints_splat(0));
    return SCREE_OK;
}

static __attribute__((noinline)) scree_status find_across(search *job, scree_box leaf_box,
                                                          uint32_t first)
{
    scree_images images;
    SCREE_WIDE(scree_list_images)
    (&images, job->bodies->rows.cell, job->broadphase->order.centre, leaf_box, job->awake_bounds);
    job->across.count = 0;
    for (uint32_t i = 1; i < images.count; i++) {
        scree_wide_box query = wide_box_splat(box_image(leaf_box, images.shifts[i]));
        SCREE_TRY(find_leaves(job, &query, first));
        SCREE_TRY(pack_neighbours(job, &query));
        SCREE_TRY(keep_across(job, images.shifts[i]));
    }
    return SCREE_OK;
}

/* The row's pairs so far are those from `first` to `count`. Long boxes may meet in two images. */
static __attribute__((noinline)) size_t add_pairs_across(const search *job, size_t first,
                                                         size_t count, uint32_t row)
{
    uint32_t *others = job->pairs->others.items;
    size_t end = add_awake_pairs(&job->across, job->pairs, count, row,
                                 tree_item_box(&job->broadphase->tree, row));
    for (size_t i = count; i < end; i++) {
        size_t same = first;
        while (same < count && others[same] != others[i]) {
            same++;
        }
        others[count] = others[i];
        count += same == count;
    }
    return count;
}

/* ---- One block ------------------------------------------------------------------------------- */

static size_t add_pairs_by_course(search *job, size_t count, uint32_t row)
{
    size_t end = count + SCREE_WIDE(scree_courses_near_row)(&job->by_course, row,
                                                            job->pairs->others.items + count);
    for (; count < end; count += SCREE_LANES) {
        ints_store(job->pairs->owners.items + count, ints_splat(row));
    }
    return end;
}

/* Drops those from `first` on that have a sensor, or that masks part. */
static void apply_masks(scree_pairs *pairs, const scree_bodies *bodies, size_t first)
{
    size_t count = first;
    for (size_t i = first; i < pairs->others.count; i++) {
        uint32_t owner = pairs->owners.items[count] = pairs->owners.items[i];
        uint32_t other = pairs->others.items[count] = pairs->others.items[i];
        count += bodies_may_pair(bodies, owner, other);
    }
    pairs->owners.count = pairs->others.count = count;
}

/* Fills either `near` or, if it sets `by_course`, the search of that name. */
SCREE_INLINE scree_status find_neighbours(search *job, scree_box leaf_box, scree_range leaf,
                                          bool *by_course)
{
    if (!job->is_crowd) {
        scree_wide_box query = wide_box_splat(leaf_box);
        if (job->twig.count > 0) {
            find_leaves_of_twig(job, &query, leaf.first);
        } else {
            SCREE_TRY(find_leaves(job, &query, leaf.first));
        }
        if (job->leaves.count <= MANY_LEAVES || !job->broadphase->courses.are_made) {
            return pack_neighbours(job, &query);
        }
    }
    *by_course = true;
    return SCREE_WIDE(scree_courses_near_leaf)(&job->by_course, leaf);
}

/* Most leaves have no partners but those in `near`. */
static scree_status add_plain_leaf(search *job, scree_range leaf)
{
    const neighbours near = job->near;
    size_t count = job->pairs->others.count;
    SCREE_TRY(pairs_make_room(job->pairs, count, (size_t)near.count * (leaf.end - leaf.first),
                              job->scratch));
    const scree_pairs pairs = *job->pairs;
    for (uint32_t row = leaf.first; row < leaf.end; row++) {
        count =
            add_awake_pairs(&near, &pairs, count, row, tree_item_box(&job->broadphase->tree, row));
    }
    job->pairs->owners.count = job->pairs->others.count = count;
    return SCREE_OK;
}

/* The search leaves memory idle. So it asks for the rows that the narrowphase is about to read. */
SCREE_INLINE void prefetch_leaf(const search *job, uint32_t first)
{
    const scree_rows *rows = &job->bodies->rows;
#define FETCH(field) prefetch_bytes(field, SCREE_TREE_ARITY * sizeof *(field))
    FETCH(rows->tag + first);
    FETCH(rows->position + first);
    FETCH(rows->velocity + first);
    FETCH(rows->surface + first);
    FETCH(job->bodies->other.history + job->broadphase->order.sorted[first].value);
    if (job->broadphase->awake_flags & SCREE_KIND_BITS) {
        FETCH(rows->rotation + first);
        FETCH(rows->extent + first);
    }
#undef FETCH
}

static scree_status search_leaf(search *job, uint32_t first, uint32_t size, scree_partners partners)
{
    const scree_tree *tree = &job->broadphase->tree;
    scree_range leaf = {first, first + size};
    scree_wide_box boxes = tree_item_boxes(tree, first, SCREE_LANES);
    scree_vec3 shared = convoy_travel(&job->broadphase->convoys, tree, first);
    bool by_course = false;
    if (partners == SCREE_AWAKE_AND_STATIC) {
        prefetch_leaf(job, first);
        if (SCREE_RARELY(job->bodies->rows.cell)) {
            SCREE_TRY(find_across(job, wide_box_union(&boxes, size), first));
        }
        SCREE_TRY(find_neighbours(job, convoy_query(wide_box_union(&boxes, size), shared), leaf,
                                  &by_course));
    }
    bool any_resting = false;
    if (!job->is_in_the_open) {
        SCREE_TRY(SCREE_WIDE(scree_resting_near_leaf)(&job->resting, &boxes, leaf));
        any_resting = !job->resting.is_shared || job->resting.found.count > 0;
    }
    const neighbours near = job->near;
    if (!any_resting && !by_course && job->across.count == 0 && vec3_is_zero(shared)) {
        return add_plain_leaf(job, leaf);
    }
    size_t count = job->pairs->others.count;
    for (uint32_t lane = 0; lane < size; lane++) {
        size_t before = count;
        if (SCREE_RARELY(by_course)) {
            SCREE_TRY(pairs_make_room(job->pairs, count, job->by_course.rows.count, job->scratch));
            count = add_pairs_by_course(job, count, first + lane);
        } else {
            SCREE_TRY(pairs_make_room(job->pairs, count, near.count, job->scratch));
            count = add_awake_pairs(&near, job->pairs, count, first + lane,
                                    convoy_query(tree_item_box(tree, first + lane), shared));
        }
        if (SCREE_RARELY(job->across.count > 0)) {
            SCREE_TRY(pairs_make_room(job->pairs, count, job->across.count, job->scratch));
            count = add_pairs_across(job, before, count, first + lane);
        }
        if (any_resting) {
            job->pairs->others.count = count;
            SCREE_TRY(
                SCREE_WIDE(scree_add_resting_pairs)(&job->resting, job->pairs, first + lane, lane));
            count = job->pairs->others.count;
        }
    }
    job->pairs->owners.count = job->pairs->others.count = count;
    return SCREE_OK;
}

/* `job` has its first fields. It gets room for the pairs of `count` bodies. */
static scree_status open_search(search *job, scree_partners partners, size_t count)
{
    const scree_broadphase *broadphase = job->broadphase;
    *job->pairs = (scree_pairs){0};
    job->resting = (scree_resting_search){
        partners == SCREE_SLEEPERS ? &broadphase->sleepers : &broadphase->statics, job->bodies,
        job->step, job->scratch,
        .origin = point_sub(broadphase->order.centre, (scree_point){0, 0, 0})};
    if (job->bodies->rows.cell) {
        job->awake_bounds = SCREE_WIDE(scree_tree_bounds)(&broadphase->tree);
        job->resting.bounds = SCREE_WIDE(scree_forest_bounds)(job->resting.forest);
    }
    job->by_course = (scree_course_search){
        .courses = &broadphase->courses, .tree = &broadphase->tree, .scratch = job->scratch};
    SCREE_TRY(pairs_make_room(job->pairs, 0, count * EXPECTED_PAIRS_PER_BODY, job->scratch));
    SCREE_TRY(SCREE_EXTEND(job->scratch, &job->nodes, TWIG_LEAVES + 2 * SCREE_LANES));
    return SCREE_EXTEND(job->scratch, &job->leaves, TWIG_LEAVES + 2 * SCREE_LANES);
}

static scree_status add_leaf(search *job, scree_range leaf, scree_range block,
                             scree_partners partners)
{
    scree_pairs *pairs = job->pairs;
    size_t before = pairs->others.count;
    SCREE_TRY(search_leaf(job, leaf.first, leaf.end - leaf.first, partners));
    if ((job->broadphase->awake_flags | job->resting.flags) & SELECTIVE) {
        apply_masks(pairs, job->bodies, before);
    }
    return pairs->others.count > pair_limit(block)
               ? scree_overload_of(&job->bodies->rows, pairs->owners.items, pairs->others.items,
                                   pairs->others.count)
               : SCREE_OK;
}

scree_status SCREE_WIDE(scree_find_pairs)(scree_pairs *pairs, const scree_broadphase *broadphase,
                                          const scree_bodies *bodies, const scree_step *step,
                                          scree_range block, scree_partners partners,
                                          scree_arena *scratch)
{
    search job = {pairs, broadphase, bodies, step, .scratch = scratch};
    SCREE_TRY(open_search(&job, partners, block.end - block.first));
    SCREE_TRY(reserve_neighbours(&job, &job.twig, TWIG_LEAVES));
    job.is_crowd =
        broadphase->courses.are_made &&
        SCREE_WIDE(scree_is_crowd)(&broadphase->tree, &broadphase->convoys, &bodies->rows, block);

    scree_range twig = {0};
    const uint8_t *leaf_sizes = broadphase->tree.leaf_sizes.items;
    for (uint32_t first = block.first; first < block.end; first += leaf_sizes[first]) {
        if (first >= twig.end) {
            scree_box box = twig_of(&broadphase->tree, first, &twig);
            job.is_in_the_open = SCREE_WIDE(scree_are_in_the_open)(&job.resting, box, twig);
            if (partners == SCREE_AWAKE_AND_STATIC && !job.is_crowd) {
                walk_for_twig(&job, box, first);
            }
        }
        SCREE_TRY(add_leaf(&job, (scree_range){first, first + leaf_sizes[first]}, block, partners));
    }
    return SCREE_OK;
}

/* Each asks as a leaf of its own. */
scree_status SCREE_WIDE(scree_find_pairs_of)(scree_pairs *pairs, const scree_broadphase *broadphase,
                                             const scree_bodies *bodies, const scree_step *step,
                                             scree_range block, const scree_indices *rows,
                                             scree_arena *scratch)
{
    search job = {pairs, broadphase, bodies, step, .scratch = scratch};
    SCREE_TRY(open_search(&job, SCREE_AWAKE_AND_STATIC, rows->count));
    for (const uint32_t *row = rows->items; row < rows->items + rows->count; row++) {
        SCREE_TRY(add_leaf(&job, (scree_range){*row, *row + 1}, block, SCREE_AWAKE_AND_STATIC));
    }
    return SCREE_OK;
}
