#include "continuous/splice.h"

#include "core/error.h"
#include "core/sort.h"

/* They are sorted by these, of which the last counts most. */
enum { BY_SLICE, BY_PIECE_B, BY_PIECE_A, BY_OTHER, KEY_COUNT };

struct scree_excerpt {
    scree_excerpt *next;
    uint32_t keys[KEY_COUNT];
    scree_link link; /* to `contents` */
    /* Room for the largest, which lies in them as in a link's store. */
    _Alignas(scree_link) char contents[sizeof(scree_pieces) + sizeof(scree_cached_manifold) +
                                       sizeof(scree_rolling)];
};

/* ---- After each slice ------------------------------------------------------------------------ */

/* From where the body began the step to where it began the slice. */
static scree_path path_to_slice(const scree_slice *slice, uint32_t row, scree_quat *rotation)
{
    scree_path path = scree_sweep_path_of(&slice->scene, row);
    *rotation = path.rotation;
    path.travel = vec3_splat(0);
    if (row < slice->scene.bodies->awake_count) {
        const scree_row *start = &slice->starts[slice->places[row]];
        path.travel = point_sub(path.start, start->position);
        path.rotation = start->rotation;
    }
    return path;
}

/* Of a point of the body, as the slice began. */
static scree_vec3 velocity_before(const scree_slice *slice, uint32_t row, scree_vec3 arm)
{
    const scree_bodies *bodies = slice->scene.bodies;
    if (row >= bodies->awake_count) {
        return vec3_splat(0);
    }
    const scree_velocity *velocity =
        &bodies->other.velocity[slice->scene.broadphase->order.sorted[row].value];
    return vec3_add(velocity->linear, vec3_cross(velocity->angular, arm));
}

/* A one-step manifold is told from the start of its step, which must now be the whole one's. The
 * velocities then do not say how fast the bodies met, so it keeps that. */
static void wind_back(const scree_link *link, const scree_slice *slice, uint32_t row_a,
                      uint32_t row_b)
{
    scree_cached_manifold *manifold = link_record(link);
    int points = kind_points(code_kind(link->code));
    scree_quat then_a;
    scree_quat then_b;
    scree_path a = path_to_slice(slice, row_a, &then_a);
    scree_path b = path_to_slice(slice, row_b, &then_b);
    a = path_beside(slice->scene.bodies, a, &b);
    scree_vec3 lead = vec3_sub(b.travel, a.travel);
    scree_vec3 normal = quat_rotate(then_a, manifold->normal);
    if (manifold->approach == 0 && link_bore_load(link)) {
        scree_vec3 arm = quat_rotate(then_b, link_load_arm(link));
        scree_vec3 arm_a = vec3_add(vec3_add(arm, point_sub(b.start, a.start)),
                                    quat_rotate(then_a, manifold->offset));
        scree_vec3 velocity =
            vec3_sub(velocity_before(slice, row_a, arm_a), velocity_before(slice, row_b, arm));
        manifold->approach = float_max(0, vec3_dot(velocity, normal));
    }
    manifold->normal = quat_unrotate(a.rotation, normal);
    manifold->offset =
        quat_unrotate(a.rotation, vec3_add(lead, quat_rotate(then_a, manifold->offset)));
    for (scree_cached_point *point = manifold->points; point < manifold->points + points; point++) {
        point->arm = quat_unrotate(b.rotation, quat_rotate(then_b, point->arm));
        point->base -= point->base < SCREE_UNUSED ? vec3_dot(normal, lead) : 0;
    }
}

static bool counts(const scree_slice *slice, const scree_link *link)
{
    const scree_bodies *bodies = slice->scene.bodies;
    if (!link_bore_load(link) &&
        (slice->number + 1 < SCREE_SLICES || code_kind(link->code) == SCREE_CONTACT_GAP)) {
        return false;
    }
    uint32_t other = bodies_row(bodies, link->other);
    return other >= bodies->awake_count || !slice->is_stand_in[slice->places[other]];
}

static void take_excerpt(scree_excerpt *excerpt, const scree_slice *slice, uint32_t row,
                         const scree_link *link)
{
    const scree_bodies *bodies = slice->scene.bodies;
    uint32_t other = bodies_row(bodies, link->other);
    link_copy(&excerpt->link, excerpt->contents, link);
    scree_cached_manifold *record = link_record(&excerpt->link);
    if (code_kind(link->code) != SCREE_CONTACT_SPHERES && !manifold_lasts(record)) {
        uint32_t a = link->code & SCREE_LINK_OWNER_IS_B ? other : row;
        wind_back(&excerpt->link, slice, a, row ^ other ^ a);
    }
    uint32_t owner = slice->places[row];
    if (other < bodies->awake_count && slice->places[other] < owner) {
        owner = slice->places[other];
        excerpt->link.other = bodies->rows.tag[row].slot;
        excerpt->link.code ^= SCREE_LINK_OWNER_IS_B;
    }
    bool has_pieces = link->code & SCREE_LINK_PIECES;
    excerpt->keys[BY_SLICE] = slice->number;
    excerpt->keys[BY_PIECE_B] = has_pieces ? record_pieces(record)->b : 0;
    excerpt->keys[BY_PIECE_A] = has_pieces ? pieces_key(record_pieces(record)) : 0;
    excerpt->keys[BY_OTHER] = excerpt->link.other;
    excerpt->next = atomic_exchange(&slice->excerpts[owner], excerpt);
}

scree_status scree_take_excerpts(const scree_slice *slice, uint32_t row, scree_arena *store)
{
    const scree_history *history = &slice->scene.bodies->rows.history[row];
    size_t count = 0;
    for (uint32_t i = 0; i < history->link_count; i++) {
        count += counts(slice, &history->links[i]);
    }
    if (count == 0) {
        return SCREE_OK;
    }
    scree_excerpt *next;
    SCREE_TAKE(store, next, count);
    for (uint32_t i = 0; i < history->link_count; i++) {
        if (counts(slice, &history->links[i])) {
            take_excerpt(next++, slice, row, &history->links[i]);
        }
    }
    return SCREE_OK;
}

/* ---- After the last -------------------------------------------------------------------------- */

/* Scales the next step's warm start. */
static void cool(const scree_link *link, float share)
{
    void *record = link_record(link);
    if (code_kind(link->code) == SCREE_CONTACT_SPHERES) {
        scree_cached_spheres *spheres = record;
        spheres->force = vec3_scale(spheres->force, share);
    } else {
        scree_cached_manifold *manifold = record;
        for (int k = 0; k < SCREE_MAX_POINTS; k++) {
            manifold->forces[k] *= share;
        }
        manifold->friction = vec3_scale(manifold->friction, share);
        manifold->twist *= share;
    }
    if (code_suffix_size(link->code) > 0) {
        link_rolling(link)->torque = vec3_scale(link_rolling(link)->torque, share);
    }
}

/* Of one pair of pieces, in order of slice. Returns the link that now stands for them all. */
static const scree_link *merge(scree_excerpt *const *all, const scree_sort_item *items,
                               uint32_t count)
{
    const scree_excerpt *kept = all[items[0].value];
    scree_vec3 force = vec3_splat(0);
    scree_vec3 torque = vec3_splat(0);
    float twist = 0;
    float load = 0;
    float timed_load = 0;
    for (uint32_t i = 0; i < count; i++) {
        const scree_excerpt *one = all[items[i].value];
        if (code_suffix_size(one->link.code) > 0) {
            torque =
                vec3_add_scaled(torque, link_rolling(&one->link)->mean_torque, 1.0F / SCREE_SLICES);
        }
        if (link_bore_load(&one->link)) {
            kept = one;
            force = vec3_add_scaled(force, *link_mean_force(&one->link), 1.0F / SCREE_SLICES);
            twist += link_mean_twist(&one->link) / SCREE_SLICES;
            float own = link_load(&one->link) / SCREE_SLICES;
            load += own;
            timed_load +=
                own * ((float)one->keys[BY_SLICE] + link_delay(&one->link)) / SCREE_SLICES;
        }
    }
    if (code_kind(kept->link.code) != SCREE_CONTACT_SPHERES && load > 0) {
        scree_cached_manifold *manifold = link_record(&kept->link);
        float own = link_load(&kept->link);
        manifold->mean_twist = twist;
        manifold->approach = manifold_lasts(manifold) ? -timed_load / load : manifold->approach;
        for (int k = 0; k < SCREE_MAX_POINTS; k++) {
            manifold->mean_forces[k] = manifold->mean_forces[k] / own * load;
        }
    }
    *link_mean_force(&kept->link) = force;
    if (code_suffix_size(kept->link.code) > 0) {
        link_rolling(&kept->link)->mean_torque = torque;
    }
    /* A contact that has let go gives no warm start. One that has only just landed bears the rest
     * of a blow, which the whole step's longer sub-steps would multiply. */
    if (kept->keys[BY_SLICE] + 1 < SCREE_SLICES) {
        cool(&kept->link, 0);
    } else if (link_lay_ahead(&kept->link)) {
        cool(&kept->link, 1.0F / SCREE_SLICES);
    }
    return &kept->link;
}

static bool are_of_one_pair(const scree_excerpt *a, const scree_excerpt *b)
{
    return a->keys[BY_OTHER] == b->keys[BY_OTHER] && a->keys[BY_PIECE_A] == b->keys[BY_PIECE_A] &&
           a->keys[BY_PIECE_B] == b->keys[BY_PIECE_B];
}

typedef struct link_list {
    const scree_link **items;
    uint32_t count;
} link_list;

/* Adds one link for each pair of pieces in a chain of `count`. */
static scree_status merge_chain(link_list *links, scree_excerpt *chain, uint32_t count,
                                scree_arena *scratch)
{
    scree_excerpt **all;
    scree_sort_item *items;
    SCREE_TAKE(scratch, all, count);
    SCREE_TAKE(scratch, items, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++, chain = chain->next) {
        all[i] = chain;
        items[i].value = i;
    }
    for (int key = 0; key < KEY_COUNT; key++) {
        for (uint32_t i = 0; i < count; i++) {
            items[i].key = all[items[i].value]->keys[key];
        }
        scree_sort_here(items, items + count, count);
    }
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && are_of_one_pair(all[items[first].value], all[items[end].value])) {
            end++;
        }
        links->items[links->count++] = merge(all, items + first, end - first);
    }
    return SCREE_OK;
}

scree_status scree_splice_links(const scree_bodies *bodies, const scree_group *group, uint32_t row,
                                scree_excerpt *chain, scree_arena *store, scree_arena *scratch)
{
    scree_history *history = &bodies->rows.history[row];
    uint32_t count = 0;
    for (const scree_excerpt *one = chain; one; one = one->next) {
        count++;
    }
    link_list links = {0};
    SCREE_TAKE(scratch, links.items, history->link_count + count);
    for (uint32_t i = 0; i < history->link_count; i++) {
        uint32_t other = bodies_row(bodies, history->links[i].other);
        links.items[links.count] = &history->links[i];
        links.count += !(bodies->rows.tag[other].flags & SCREE_IS_ANCHORED) &&
                       !group_has_member(group, bodies, other);
    }
    SCREE_TRY(count > 0 ? merge_chain(&links, chain, count, scratch) : SCREE_OK);

    size_t size = 0;
    for (uint32_t i = 0; i < links.count; i++) {
        size += sizeof(scree_link) + code_size(links.items[i]->code);
    }
    if (size >= SCREE_MOST_LINK_BYTES) {
        return SCREE_TOO_DENSE;
    }
    char *next;
    SCREE_TAKE(store, next, size + SCREE_CACHE_PADDING);
    history->links = (void *)next;
    history->link_count = links.count;
    next += links.count * sizeof(scree_link);
    for (uint32_t i = 0; i < links.count; i++) {
        next = link_copy(&history->links[i], next, links.items[i]);
    }
    memset(next, 0, SCREE_CACHE_PADDING);
    return SCREE_OK;
}
