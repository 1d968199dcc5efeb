/* A pair with a mesh or a compound becomes one pair for each two pieces that may meet. */
#include "bodies/state.h"
#include "core/error.h"
#include "geometry/passage.h"
#include "geometry/wide_triangle.h"
#include "narrowphase/candidates.h"
#include "narrowphase/coplanar.h"
#include "narrowphase/kept_pieces.h"
#include "shapes/find.h"

typedef struct expansion {
    scree_pending_work *work;
    scree_pending_contact pending;
    scree_candidate candidate;
    const scree_link *old, *old_end; /* last step's links that no piece has passed yet */
    uint32_t piece_a, piece_b;       /* as in a candidate */
    uint32_t image;
    scree_status status;

    const scree_form *form_a, *form_b;
    float scale_a, scale_b;
    scree_transform a_in_b; /* of the forms */
    scree_vec3 travel_of_a; /* in B's frame */
    float padding;

    /* B's row in A's frame, and the triangles found near it that are still to be sifted. */
    scree_transform b_in_a;
    scree_vec3 travel;
    uint32_t found[SCREE_LANES], found_count;
} expansion;

static uint64_t piece_order(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

enum { PREFETCH_AHEAD = 2048 }; /* bytes */

/* Asks the cache for the records of the links to the same body as `old`, and returns their end.
 * Later pairs mostly come in last step's order, so what lies behind is asked for too. */
SCREE_INLINE const scree_link *fetch_old_records(const scree_link *old, const scree_link *end)
{
    const scree_link *link = old;
    for (; link != end && link->other == old->other; link++) {
        const char *record = (const char *)record_pieces(link_record(link));
        __builtin_prefetch(record);
        prefetch_bytes(record + PREFETCH_AHEAD, 3 * SCREE_CACHE_LINE);
    }
    return link;
}

/* Pieces come in rising order at every step, so one pass over the old links matches them all. */
static const scree_link *recall_pieces(expansion *job)
{
    uint64_t wanted = piece_order(job->piece_a, job->piece_b);
    for (; job->old != job->old_end; job->old++) {
        const scree_pieces *pieces = record_pieces(link_record(job->old));
        uint64_t order = piece_order(pieces_key(pieces), pieces->b);
        if (order >= wanted) {
            return order == wanted ? job->old : NULL;
        }
    }
    return NULL;
}

static scree_status add_pair(expansion *job, const scree_link *old)
{
    scree_pending_work *work = job->work;
    if (work->contacts.count >= work->limit) {
        return SCREE_TOO_MANY_PIECES;
    }
    SCREE_TRY(SCREE_EXTEND(work->scratch, &work->contacts, 1));
    SCREE_TRY(SCREE_EXTEND(work->scratch, &work->candidates, 1));
    scree_pending_contact *pending = &work->contacts.items[work->contacts.count];
    *pending = job->pending;
    pending->old = old;
    pending->record = old ? link_record(old) : &scree_blank_manifold;
    scree_candidate *candidate = &work->candidates.items[work->candidates.count++];
    *candidate = job->candidate;
    candidate->pending = (uint32_t)work->contacts.count++;
    candidate->piece_a = job->piece_a;
    candidate->piece_b = job->piece_b;
    return SCREE_OK;
}

static float visit_piece_of_b(void *context, uint32_t piece)
{
    expansion *job = context;
    job->piece_b = piece;
    job->status = add_pair(job, recall_pieces(job));
    return job->status == SCREE_OK ? 1 : -1;
}

static float visit_piece_of_a(void *context, uint32_t piece)
{
    expansion *job = context;
    job->piece_a = job->image << SCREE_PIECE_BITS | piece;
    if (job->form_b->kind != SCREE_FORM_COMPOUND) {
        return visit_piece_of_b(job, 0);
    }
    scree_piece a = scree_form_piece(job->form_a, job->scale_a, piece);
    scree_box box = a.kind == SCREE_PIECE_PLANE
                        ? box_around(vec3_splat(0), vec3_splat(SCREE_MAX_SIZE))
                        : box_pad(scree_piece_bounds(&a, job->a_in_b), job->padding);
    SCREE_WIDE(scree_form_sweep_pieces)
    (job->form_b, job->scale_b, box, job->travel_of_a, visit_piece_of_b, job);
    return job->status == SCREE_OK ? 1 : -1;
}

/* The lanes in which B's box, all along its path, stays behind `level` along the direction. */
SCREE_INLINE scree_mask stays_behind(const expansion *job, const scree_wide_axes *axes,
                                     const scree_extent *extent, scree_wide3 direction,
                                     scree_lanes level)
{
    scree_lanes reach =
        wide3_dot(wide3_abs(axes_unapply(axes, direction)), wide3_splat(extent->core)) +
        lanes_max(wide3_dot(direction, wide3_splat(job->travel)), lanes_zero());
    scree_lanes clearance = level - reach;
    float padding = job->padding + extent->rounding;
    return lanes_greater(clearance * lanes_abs(clearance),
                         padding * padding * wide3_dot(direction, direction));
}

/* Under half of the triangles whose bounds B meets are near it. Each is tried along its normal, and
 * along the lines from B's centre to its edges. */
SCREE_INLINE uint32_t sift_triangles(const expansion *job)
{
    const void *rows[SCREE_LANES];
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        rows[lane] = &job->form_a->mesh->triangles[job->found[lane < job->found_count ? lane : 0]];
    }
    scree_wide_triangle t =
        wide_triangle_read(rows, lanes_splat(job->scale_a), wide3_splat(job->b_in_a.position));
    scree_basis basis = basis_of(job->b_in_a.rotation);
    scree_wide_axes axes = {wide3_splat(basis.x), wide3_splat(basis.y), wide3_splat(basis.z)};
    const scree_extent *extent = &job->work->scene->bodies->rows.extent[job->candidate.b];
    scree_wide3 down = wide3_negate(wide_facing_normal(&t));
    scree_mask apart = stays_behind(job, &axes, extent, down, wide3_dot(down, t.corners[0]));
    SCREE_UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        scree_wide3 edge = wide_edge_of(&t, k);
        scree_lanes share = -wide3_dot(t.corners[k], edge) / (wide3_dot(edge, edge) + SCREE_TINY);
        scree_wide3 line =
            wide3_add_scaled(t.corners[k], edge, lanes_clamp(share, lanes_zero(), lanes_splat(1)));
        scree_lanes level =
            lanes_min(wide3_dot(line, t.corners[0]),
                      lanes_min(wide3_dot(line, t.corners[1]), wide3_dot(line, t.corners[2])));
        apart |= stays_behind(job, &axes, extent, line, level);
    }
    return bits_first(job->found_count) & ~mask_bits(apart);
}

static void take_triangles(expansion *job)
{
    for (uint32_t near = sift_triangles(job); near != 0 && job->status == SCREE_OK;
         near &= near - 1) {
        visit_piece_of_a(job, job->found[lowest_bit(near)]);
    }
    job->found_count = 0;
}

static float note_triangle(void *context, uint32_t triangle)
{
    expansion *job = context;
    const scree_triangle *own = &job->form_a->mesh->triangles[triangle];
    __builtin_prefetch(own);
    __builtin_prefetch(&own->normal.z);
    job->found[job->found_count++] = triangle;
    if (job->found_count == SCREE_LANES) {
        take_triangles(job);
    }
    return job->status == SCREE_OK ? 1 : -1;
}

/* B's path as A sees it, in world axes, with straying enough for every point of B. */
static scree_passage passage_of(const scree_colliding *scene, uint32_t a, uint32_t b,
                                scree_vec3 offset)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_velocity *of_a = &rows->velocity[a];
    const scree_velocity *of_b = &rows->velocity[b];
    float dt = scene->step->dt;
    scree_vec3 travel = vec3_scale(vec3_sub(of_b->linear, of_a->linear), dt);
    scree_passage way = passage_of_point(offset, travel, vec3_scale(of_a->angular, dt));
    float turn = (vec3_length(of_a->angular) + vec3_length(of_b->angular)) * dt;
    float coast_a = vec3_length(of_a->linear) * dt;
    float coast_b = vec3_length(of_b->linear) * dt;
    float fall = rows->surface[a].travel + rows->surface[b].travel - coast_a - coast_b;
    /* Either may be stopped, which undoes what they travel together. Covering all of that would
     * pair a rider with the whole of its carrier, so the sweep sees to the rest. */
    float carried = coast_a + vec3_length(vec3_cross(of_a->angular, offset)) * dt;
    float together = coast_b + carried - vec3_length(way.chord);
    float size = float_min(rows->surface[a].size, rows->surface[b].size);
    way.straying += margin_for(size) + float_max(fall, 0) + float_clamp(together, 0, size) +
                    float_min(turn, 2) * (of_b->radius - rows->extent[b].rounding);
    return way;
}

/* Sets it field by field: clearing it whole takes a slow string instruction. */
SCREE_INLINE void open_expansion(expansion *job, scree_pending_work *work,
                                 const scree_whole_pair *whole)
{
    job->work = work;
    job->pending = whole->pending;
    job->candidate = whole->candidate;
    job->status = SCREE_OK;
    job->found_count = 0;
    job->old = job->pending.old;
    job->old_end = fetch_old_records(job->old, whole->old_end);
}

scree_status SCREE_WIDE(scree_expand_clumps)(scree_pending_work *work,
                                             const scree_whole_pair *whole, scree_clump_pair clumps)
{
    expansion job;
    open_expansion(&job, work, whole);
    for (uint64_t near = clumps.near; near != 0; near &= near - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(near);
        job.piece_a = bit / clumps.count_b;
        job.piece_b = bit % clumps.count_b;
        SCREE_TRY(add_pair(&job, recall_pieces(&job)));
    }
    return SCREE_OK;
}

/* B is `between` from A. Returns the box around its path, about A's position and in world axes. */
static scree_box expand_image(expansion *job, scree_vec3 between)
{
    const scree_bodies *bodies = job->work->scene->bodies;
    const scree_rows *rows = &bodies->rows;
    uint32_t a = job->candidate.a;
    uint32_t b = job->candidate.b;
    job->scale_a = bodies_slot_of(bodies, a)->scale;

    scree_quat from_world = quat_conjugate(rows->rotation[a]);
    scree_vec3 offset = quat_rotate(from_world, between);
    scree_transform b_in_a = {vec3_add(offset, body_centre(bodies, a)),
                              quat_mul(from_world, rows->rotation[b])};
    scree_passage way = passage_of(job->work->scene, a, b, between);
    scree_vec3 travel = quat_rotate(from_world, way.chord);
    job->b_in_a = b_in_a;
    job->travel = travel;
    job->padding = way.straying;

    scree_vec3 half = vec3_add(rotated_half_extents(b_in_a.rotation, rows->extent[b].core),
                               vec3_splat(rows->extent[b].rounding + job->padding));
    half = vec3_min(half, vec3_splat(rows->velocity[b].radius + job->padding));
    scree_box box = box_around(b_in_a.position, half);

    if (job->form_b->kind == SCREE_FORM_COMPOUND) {
        job->scale_b = bodies_slot_of(bodies, b)->scale;
        b_in_a.position = transform_apply(b_in_a, vec3_negate(body_centre(bodies, b)));
        job->a_in_b = transform_invert(b_in_a);
        job->travel_of_a = quat_rotate(job->a_in_b.rotation, vec3_negate(travel));
    }
    if (job->form_a->kind == SCREE_FORM_MESH) {
        SCREE_WIDE(scree_form_sweep_pieces)
        (job->form_a, job->scale_a, box, travel, note_triangle, job);
        if (job->found_count > 0) {
            take_triangles(job);
        }
    } else if (job->form_a->kind == SCREE_FORM_COMPOUND) {
        SCREE_WIDE(scree_form_sweep_pieces)
        (job->form_a, job->scale_a, box, travel, visit_piece_of_a, job);
    } else {
        visit_piece_of_a(job, 0);
    }
    return box_sweep(box_around(between, vec3_splat(rows->velocity[b].radius + job->padding)),
                     way.chord);
}

/* Where B sticks out past the end of a long A, it may meet the start of A's next image. */
static void expand_across_edges(expansion *job, scree_vec3 between, scree_box path)
{
    const scree_rows *rows = &job->work->scene->bodies->rows;
    scree_aabb bounds = scree_cell_bounds(rows, job->candidate.a);
    scree_box own = {point_sub(bounds.lower, rows->position[job->candidate.a]),
                     point_sub(bounds.upper, rows->position[job->candidate.a])};
    uint32_t ways = 0;
    for (int axis = 0; axis < 3; axis++) {
        float length = (float)rows->cell->length[axis];
        float lower = vec3_component(path.lower, axis);
        float upper = vec3_component(path.upper, axis);
        float first = vec3_component(own.lower, axis);
        float last = vec3_component(own.upper, axis);
        ways |= (uint32_t)(length > 0 && lower < first && lower + length <= last) << 2 * axis;
        ways |= (uint32_t)(length > 0 && upper > last && upper - length >= first) << (2 * axis + 1);
    }
    for (job->image = 1; job->image <= ways && job->status == SCREE_OK; job->image++) {
        bool goes_both_ways = job->image & job->image >> 1 & 0x15U;
        if ((job->image & ~ways) == 0 && !goes_both_ways) {
            expand_image(job, vec3_add(between, cell_image_shift(rows->cell, job->image)));
        }
    }
}

static void search_pieces(expansion *job)
{
    const scree_bodies *bodies = job->work->scene->bodies;
    const scree_rows *rows = &bodies->rows;
    job->form_a = bodies_form(bodies, job->candidate.a);
    job->form_b = bodies_form(bodies, job->candidate.b);
    job->image = 0;
    scree_vec3 between = rows_offset(rows, job->candidate.a, job->candidate.b);
    scree_box path = expand_image(job, between);
    if (SCREE_RARELY(rows->cell) && rows->tag[job->candidate.a].flags & SCREE_IS_ANCHORED &&
        job->form_a->kind >= SCREE_FORM_COMPOUND) {
        expand_across_edges(job, between, path);
    }
}

static void keep_pieces(expansion *job)
{
    for (const scree_link *old = job->old; old != job->old_end && job->status == SCREE_OK; old++) {
        const scree_pieces *pieces = record_pieces(link_record(old));
        job->piece_a = pieces_key(pieces);
        job->piece_b = pieces->b;
        job->status = add_pair(job, old);
    }
}

scree_status SCREE_WIDE(scree_expand_pieces)(scree_pending_work *work,
                                             const scree_whole_pair *whole)
{
    const scree_rows *rows = &work->scene->bodies->rows;
    expansion job;
    open_expansion(&job, work, whole);
    scree_form_kind kind_b = flags_kind(rows->tag[job.candidate.b].flags);
    bool on_mesh = flags_kind(rows->tag[job.candidate.a].flags) == SCREE_FORM_MESH;
    job.candidate.kernel = on_mesh ? (uint16_t)triangle_kernel_for(kind_b) : job.candidate.kernel;
    size_t first = work->candidates.count;
    if (may_keep_pieces(work->scene, job.candidate.a, job.candidate.b, job.old, job.old_end)) {
        keep_pieces(&job);
    } else {
        search_pieces(&job);
    }
    scree_range patch = {(uint32_t)first, (uint32_t)work->candidates.count};
    if (on_mesh && (kind_b == SCREE_FORM_BOX || kind_b == SCREE_FORM_HULL) &&
        scree_is_flat_patch(work, patch)) {
        SCREE_TRY(SCREE_EXTEND(work->scratch, &work->patches, 1));
        work->patches.items[work->patches.count++] = patch;
    }
    return job.status;
}
