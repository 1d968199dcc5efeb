/* The one driver of every pair kernel. A pair that has hardly moved keeps its record. The others
 * are sorted by kernel and collided eight at a time, round after round while they look ahead. */
#include "core/error.h"
#include "narrowphase/coplanar.h"
#include "narrowphase/look_ahead.h"

/* An old manifold hands its forces on if its normal is within 25 degrees of the new one. */
#define SAME_NORMAL_COSINE 0.9F
/* A kept point turns with its body. Under a curved one it would trail behind and drive it along, so
 * there almost any turn asks for a new manifold. */
#define CURVED_TURN_WEIGHT 1000.0F

/* A candidate that goes to a kernel. */
typedef struct task {
    uint32_t a, b, pending;
    uint32_t piece_a, piece_b;
    bool shares_load;
    const scree_cached_manifold *old; /* blank unless the pair had points */
    scree_fresh_record *fresh;
    scree_toi_search search;
} task;

/* ---- Keeping old records --------------------------------------------------------------------- */

/* Last step's record if it had points, and else the blank one. This way there is no branch. */
SCREE_INLINE const scree_cached_manifold *old_manifold_of(const scree_pending_contact *pending)
{
    static const scree_link no_link = {.code = SCREE_CONTACT_GAP};
    const scree_link *links[2] = {&no_link, pending->old};
    const scree_cached_manifold *records[2] = {&scree_blank_manifold, pending->record};
    return records[code_kind(links[pending->old != NULL]->code) != SCREE_CONTACT_GAP];
}

SCREE_INLINE scree_mask has_force(const void *const *manifolds)
{
    scree_wide4 forces = wide4_read(manifolds, offsetof(scree_cached_manifold, forces));
    return lanes_positive(forces.x + forces.y + forces.z + forces.w);
}

/* A load borne by a manifold from further along the path does not show that the bodies touch here.
 */
SCREE_INLINE scree_mask bore_load(const void *const *manifolds)
{
    scree_lanes distance = wide4_read(manifolds, offsetof(scree_cached_manifold, offset)).w;
    return has_force(manifolds) & lanes_greater(distance, lanes_splat(SCREE_ONE_STEP));
}

/* Three points that bear a load lie on flat faces, whatever else the shapes have. */
SCREE_INLINE scree_mask lay_flat(const void *const *manifolds)
{
    scree_wide4 forces = wide4_read(manifolds, offsetof(scree_cached_manifold, forces));
    scree_ints idle = ints_splat(SCREE_MAX_POINTS) + lanes_positive(forces.x) +
                      lanes_positive(forces.y) + lanes_positive(forces.z) +
                      lanes_positive(forces.w);
    return ints_less(idle, ints_splat(2));
}

/* A's position is its centre of mass only while it is dynamic, so a record's offset means nothing
 * after a change of type. A rotation and its negative are the same, which leaves the sign of its w
 * free to tell whether A was anchored. These are the lanes in which that sign is wrong. */
SCREE_INLINE scree_mask is_of_other_type(const scree_pair_frame *pair, scree_wide4 rotation)
{
    return ints_have((scree_ints)rotation.w, 1U << 31) ^
           ints_have(pair->flags_a, SCREE_IS_ANCHORED);
}

SCREE_INLINE scree_wide4 marked_with_type(const scree_pair_frame *pair, scree_wide4 rotation)
{
    scree_lanes sign =
        lanes_select(is_of_other_type(pair, rotation), lanes_splat(-1), lanes_splat(1));
    return wide4_of(wide3_scale(wide3_of(rotation), sign), rotation.w * sign);
}

typedef struct verdict {
    uint32_t apart, unchanged; /* a bit for each lane */
} verdict;

/* A blank record has no rotation, and so has always moved too far. */
SCREE_INLINE verdict compare_with_old(const scree_pair_frame *pair, const void *const *heads,
                                      const void *const *manifolds, float dt)
{
    scree_wide4 place = wide4_read(heads, offsetof(scree_cached_manifold, offset));
    scree_wide4 rotation = wide4_read(heads, offsetof(scree_cached_manifold, rotation));
    const scree_wide_transform *now = &pair->shapes.b_in_a;
    scree_wide4 change = wide_quat_mul(now->rotation, wide_quat_conjugate(rotation));
    scree_lanes turn = 2 * wide3_length(wide3_of(change));
    scree_lanes shift = wide3_length(wide3_sub(now->position, wide3_of(place)));
    scree_lanes distance = place.w - shift - turn * (pair->radius_b - pair->shapes.rounding_b);
    scree_mask known = lanes_greater(place.w, lanes_splat(SCREE_ONE_STEP)) &
                       lanes_positive(lanes_abs(change.w) + turn) & ~pair_frame_needs_crop(pair) &
                       ~is_of_other_type(pair, rotation);

    scree_mask apart = known & lanes_greater(distance, pair->shapes.reach);
    scree_lanes travel = pair->speed * dt;
    scree_lanes tolerance = SCREE_REUSE_SLOPS * pair->shapes.slop;
    scree_lanes swing = turn * pair->radius_b;
    swing = lanes_select(pair->curved & ~lay_flat(manifolds), CURVED_TURN_WEIGHT * swing, swing);
    scree_mask still = lanes_less(shift + swing + travel, tolerance);
    /* One that is about to touch needs a look ahead, however slow it is. */
    scree_mask settled = bore_load(manifolds) |
                         lanes_greater(distance, SCREE_LOOK_AHEAD_STEPS * travel) |
                         lanes_less(pair->speed, pair->creep);
    return (verdict){mask_bits(apart),
                     mask_bits(known & ~apart & still & settled & ~pair->discrete)};
}

SCREE_INLINE void prefetch_records(const scree_pending_work *work, uint32_t first)
{
    size_t end = size_min(first + SCREE_LANES, work->candidates.count);
    for (size_t i = first; i < end; i++) {
        prefetch_bytes(work->contacts.items[work->candidates.items[i].pending].record,
                       sizeof(scree_cached_manifold));
    }
}

/* Lists the candidates that need a kernel. */
static size_t keep_old_records(const scree_pending_work *work, uint32_t *changed)
{
    const scree_candidate *candidates = work->candidates.items;
    uint32_t total = (uint32_t)work->candidates.count;
    size_t changed_count = 0;
    for (uint32_t first = 0; first < total; first += SCREE_LANES) {
        prefetch_records(work, first + 2 * SCREE_LANES);
        scree_pair_frame pair;
        scree_pending_contact *contacts[SCREE_LANES];
        const void *heads[SCREE_LANES];
        const void *manifolds[SCREE_LANES];
        for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
            const scree_candidate *candidate = &candidates[index_min(first + lane, total - 1)];
            pair.a[lane] = candidate->a;
            pair.b[lane] = candidate->b;
            contacts[lane] = &work->contacts.items[candidate->pending];
            heads[lane] = contacts[lane]->record;
            manifolds[lane] = old_manifold_of(contacts[lane]);
        }
        scree_wide4 rotation_a;
        pair_frame_gather(&pair, work->scene, &rotation_a);
        verdict kept = compare_with_old(&pair, heads, manifolds, work->scene->step->dt);
        uint32_t live = bits_first(total - first);
        for (uint32_t bits = kept.unchanged & live; bits != 0; bits &= bits - 1) {
            scree_pending_contact *pending = contacts[lowest_bit(bits)];
            pending->link.code |= code_kind(pending->old->code);
        }
        changed_count += ints_append(changed + changed_count, ints_from(first),
                                     live & ~(kept.apart | kept.unchanged));
    }
    return changed_count;
}

/* ---- Writing fresh ones ---------------------------------------------------------------------- */

/* Where the manifold was found, seen from the start of the step. */
typedef struct vantage {
    scree_wide_transform start; /* B in A */
    scree_wide3 start_velocity;
    scree_wide4 turn_a;
    scree_lanes time;
    scree_mask looked, missed;
} vantage;

typedef struct group {
    task *tasks[SCREE_LANES];
    const void *old[SCREE_LANES];
    void *fresh[SCREE_LANES];
    uint32_t count;
    uint32_t sharing_load; /* a bit for each lane */
    scree_pair_frame pair;
    vantage from;
    scree_wide_toi_search search;
    scree_cached_manifold spare; /* see collide_pieces() */
    scree_wide_manifold manifold;
    scree_lanes closing[SCREE_MAX_POINTS];
} group;

/* Each old point's force goes to the nearest new point. */
SCREE_INLINE scree_wide4 inherit_forces(const group *lanes, const scree_wide4 *points,
                                        scree_mask same)
{
    scree_wide4 old = wide4_read(lanes->old, offsetof(scree_cached_manifold, forces));
    const scree_lanes old_forces[SCREE_MAX_POINTS] = {old.x, old.y, old.z, old.w};
    scree_lanes forces[SCREE_MAX_POINTS] = {lanes_zero(), lanes_zero(), lanes_zero(), lanes_zero()};
    for (size_t j = 0; j < SCREE_MAX_POINTS; j++) {
        scree_lanes force = lanes_keep(same, old_forces[j]);
        if (lanes->manifold.most_points == 1) {
            forces[0] += force;
        } else if (mask_any(lanes_positive(force))) {
            size_t offset =
                offsetof(scree_cached_manifold, points) + j * sizeof(scree_cached_point);
            scree_wide3 arm = wide3_of(wide4_read(lanes->old, offset));
            scree_lanes least = lanes_splat(SCREE_HUGE);
            scree_ints nearest = ints_splat(0);
            for (int k = 0; k < lanes->manifold.most_points; k++) {
                scree_wide3 between = wide3_sub(wide3_of(points[k]), arm);
                scree_lanes square = wide3_dot(between, between);
                scree_mask nearer = lanes_less(square, least) & point_in_use(points[k].w);
                least = lanes_select(nearer, square, least);
                nearest = ints_select(nearer, ints_splat((uint32_t)k), nearest);
            }
            for (int k = 0; k < lanes->manifold.most_points; k++) {
                forces[k] += lanes_keep(ints_equal(nearest, ints_splat((uint32_t)k)), force);
            }
        }
    }
    return (scree_wide4){forces[0], forces[1], forces[2], forces[3]};
}

static void write_records(const group *lanes, float dt)
{
    const vantage *from = &lanes->from;
    const scree_wide_manifold *manifold = &lanes->manifold;
    const scree_pair_frame *pair = &lanes->pair;
    bool looked = mask_any(from->looked);
    scree_mask far = lanes_greater(wide3_length(from->start.position),
                                   2 * SCREE_PRECISE_SLOPS * pair->shapes.slop);
    scree_mask one_step = from->looked | pair->cropped | far;
    scree_wide3 normal = looked ? wide_rotate(from->turn_a, manifold->normal) : manifold->normal;
    scree_wide4 to_b = wide_quat_conjugate(from->start.rotation);
    scree_wide_axes axes = wide_axes_of(looked ? wide_quat_mul(to_b, from->turn_a) : to_b);

    scree_wide4 points[SCREE_MAX_POINTS];
    scree_lanes rewound = lanes_zero();
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        points[k] = wide4_of(wide3_zero(), lanes_splat(SCREE_UNUSED));
        if (k < manifold->most_points) {
            scree_lanes found = manifold->separations[k];
            scree_lanes start =
                looked ? rewind_separation(found, lanes->closing[k], from->time, from->missed, dt)
                       : found;
            scree_lanes base =
                found - wide3_dot(normal, wide3_add(from->start.position, manifold->arms[k]));
            base = lanes_select(one_step, start, base);
            points[k] = wide4_of(axes_apply(&axes, manifold->arms[k]),
                                 lanes_select(point_in_use(found), base, points[k].w));
            rewound = k == 0 ? start - found : rewound;
        }
        wide4_write(lanes->fresh,
                    offsetof(scree_cached_manifold, points) +
                        (size_t)k * sizeof(scree_cached_point),
                    points[k]);
    }

    scree_wide3 lead =
        wide3_add_scaled(wide3_scale(from->start_velocity, from->time), normal, rewound);
    scree_wide4 head = wide4_select(one_step, wide4_of(lead, lanes_splat(SCREE_ONE_STEP)),
                                    wide4_of(from->start.position, manifold->distance));
    scree_wide4 old_normal = wide4_read(lanes->old, offsetof(scree_cached_manifold, normal));
    scree_mask same =
        lanes_greater(wide3_dot(wide3_of(old_normal), normal), lanes_splat(SAME_NORMAL_COSINE));
    scree_wide4 friction = wide4_read(lanes->old, offsetof(scree_cached_manifold, friction));
    wide4_write(lanes->fresh, offsetof(scree_cached_manifold, offset), head);
    wide4_write(lanes->fresh, offsetof(scree_cached_manifold, rotation),
                marked_with_type(pair, from->start.rotation));
    wide4_write(lanes->fresh, offsetof(scree_cached_manifold, normal),
                wide4_of(normal, lanes_keep(same, old_normal.w)));
    wide4_write(lanes->fresh, offsetof(scree_cached_manifold, friction),
                wide4_of(wide3_keep(same, wide3_of(friction)), lanes_keep(same, friction.w)));
    wide4_write(lanes->fresh, offsetof(scree_cached_manifold, forces),
                inherit_forces(lanes, points, same));
}

static void finish_pending(const group *lanes, scree_pending_contact *contacts, uint32_t finished)
{
    const scree_wide_manifold *manifold = &lanes->manifold;
    scree_lanes reach = lanes_keep(~lanes->pair.discrete, lanes->pair.shapes.reach);
    scree_ints kind = ints_splat(SCREE_CONTACT_ONE_POINT);
    for (int k = 1; k < manifold->most_points && k < 3; k++) {
        kind -= point_in_use(manifold->separations[k]);
    }
    kind &= lanes_at_most(manifold->distance, reach) & ~manifold->inactive_edge;
    for (; finished != 0; finished &= finished - 1) {
        uint32_t lane = lowest_bit(finished);
        scree_pending_contact *pending = &contacts[lanes->tasks[lane]->pending];
        pending->link.code |= (uint32_t)kind[lane];
        pending->record = lanes->fresh[lane];
    }
}

/* ---- Rounds ---------------------------------------------------------------------------------- */

static void meet(group *lanes, const scree_colliding *scene)
{
    scree_pair_frame *pair = &lanes->pair;
    scree_wide4 rotation_a;
    pair_frame_gather(pair, scene, &rotation_a);
    scree_wide_axes axes = wide_axes_of(rotation_a);
    pair->velocity = axes_unapply(&axes, pair->velocity);
    pair->spin_a = axes_unapply(&axes, pair->spin_a);
    pair->spin_b = axes_unapply(&axes, pair->spin_b);
    for (uint32_t bits = mask_bits(pair_frame_needs_crop(pair)); bits != 0; bits &= bits - 1) {
        scree_pair_frame_crop(pair, lowest_bit(bits), &scene->bodies->rows);
    }
}

/* Spare lanes get no answer from the scalar kernel, so they write to `spare`. */
static void collide_pieces(group *lanes, const scree_colliding *scene)
{
    scree_wide4 forces = wide4_read(lanes->old, offsetof(scree_cached_manifold, forces));
    lanes->pair.press = (forces.x + forces.y + forces.z + forces.w) * lanes->pair.inverse_mass *
                        (scene->step->dt * scene->step->dt);
    lanes->pair.old = lanes->old;
    scree_pieces *pieces[SCREE_LANES];
    lanes->manifold.normal = wide3_of(
        wide4_read((const void *const *)lanes->fresh, offsetof(scree_cached_manifold, normal)));
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        pieces[lane] = &lanes->tasks[lane]->fresh->pieces;
        lanes->fresh[lane] = lane < lanes->count ? lanes->fresh[lane] : &lanes->spare;
    }
    SCREE_WIDE(scree_pair_frame_collide_pieces)
    (&lanes->pair, scene->bodies, pieces, lanes->count, &lanes->manifold);
    for (uint32_t lane = 0; SCREE_RARELY(scene->bodies->rows.cell) && lane < lanes->count; lane++) {
        if (scree_pair_frame_meets_seam(&lanes->pair, lane, scene->bodies, pieces[lane]->a,
                                        &lanes->manifold)) {
            lanes->manifold.inactive_edge[lane] = -1;
        }
    }
}

static scree_wide_toi_search read_searches(const group *lanes)
{
    const void *const *tasks = (const void *const *)lanes->tasks;
    scree_wide4 first = wide4_read(tasks, offsetof(task, search.time));
    scree_wide4 second = wide4_read(tasks, offsetof(task, search.best_time));
    return (scree_wide_toi_search){first.x, first.y, first.z, first.w, second.x, second.y};
}

static void write_searches(const group *lanes, uint32_t going)
{
    const scree_wide_toi_search *search = &lanes->search;
    for (; going != 0; going &= going - 1) {
        uint32_t lane = lowest_bit(going);
        lanes->tasks[lane]->search = (scree_toi_search){search->time[lane],
                                                        search->safe[lane],
                                                        search->late[lane],
                                                        search->target[lane],
                                                        search->best_time[lane],
                                                        search->best_distance[lane],
                                                        {0}};
    }
}

/* The lanes that touch under a load. If that came from further along the path, they must be
 * touching here and hardly closing, or a spinning top would be looked ahead for ever. So must
 * they be if it lay on the other triangles of a flat patch. */
SCREE_INLINE scree_mask is_bearing(const group *lanes, float dt)
{
    scree_lanes slop = lanes->pair.shapes.slop;
    scree_mask beside_load =
        mask_from_bits(lanes->sharing_load) &
        lanes_less(lanes->manifold.distance, SCREE_REUSE_SLOPS * slop) &
        lanes_less(lanes_abs(lanes->closing[0]) * dt, SCREE_REUSE_SLOPS * slop);
    return bore_load(lanes->old) | beside_load |
           (has_force(lanes->old) & lanes_less(lanes->manifold.distance, slop) &
            lanes_less(lanes_abs(lanes->closing[0]) * dt, slop));
}

/* A search among pieces starts from where the last one ended. */
SCREE_INLINE void open_pieces(const task *own, const scree_pending_contact *pending)
{
    static const scree_pieces none;
    own->fresh->pieces = *(pending->old ? record_pieces(pending->record) : &none);
    pieces_name(&own->fresh->pieces, own->piece_a, own->piece_b);
    own->fresh->manifold.normal = ((const scree_cached_manifold *)pending->record)->normal;
}

typedef struct kernel_round {
    const scree_pending_work *work;
    scree_kernel kernel;
    int round;
    task *tasks;
    uint32_t count;
} kernel_round;

SCREE_INLINE void prefetch_task(const kernel_round *job, uint32_t index)
{
    const task *own = &job->tasks[index_min(index, job->count - 1)];
    prefetch_bytes(own->fresh, sizeof *own->fresh);
    prefetch_bytes(job->work->contacts.items[own->pending].record,
                   offsetof(scree_cached_manifold, points[1]));
    if (job->kernel == SCREE_KERNEL_PIECES) {
        __builtin_prefetch(&bodies_slot_of(job->work->scene->bodies, own->a)->scale);
        __builtin_prefetch(&bodies_slot_of(job->work->scene->bodies, own->b)->scale);
    }
}

/* Takes the tasks from `first` on, and poses their pairs for this round. */
static void open_group(group *lanes, const kernel_round *job, uint32_t first)
{
    scree_pair_frame *pair = &lanes->pair;
    bool has_pieces = job->kernel >= SCREE_KERNEL_PIECES;
    lanes->count = index_min(SCREE_LANES, job->count - first);
    lanes->sharing_load = 0;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        task *own = &job->tasks[first + index_min(lane, lanes->count - 1)];
        lanes->tasks[lane] = own;
        lanes->old[lane] = own->old;
        lanes->fresh[lane] = &own->fresh->manifold;
        pair->a[lane] = own->a;
        pair->b[lane] = own->b;
        prefetch_task(job, first + SCREE_LANES + lane);
        if (has_pieces && job->round == 0) {
            open_pieces(own, &job->work->contacts.items[own->pending]);
            lanes->sharing_load |= (uint32_t)own->shares_load << lane;
        }
    }
    meet(lanes, job->work->scene);
    const scree_rows *rows = &job->work->scene->bodies->rows;
    for (uint32_t lane = 0; SCREE_RARELY(rows->cell && has_pieces) && lane < SCREE_LANES; lane++) {
        scree_pair_frame_cross(pair, lane, rows, lanes->tasks[lane]->fresh->pieces.image);
    }
    vantage *from = &lanes->from; /* set field by field: clearing it whole is slow */
    from->start = pair->shapes.b_in_a;
    from->start_velocity = pair->velocity;
    from->turn_a = wide4_of(wide3_zero(), lanes_splat(1));
    from->time = lanes_zero();
    from->looked = from->missed = ints_splat(0);
    if (job->round > 0) {
        lanes->search = read_searches(lanes);
        from->time = lanes->search.time;
        from->looked = ~ints_splat(0);
        from->missed = lanes_less(lanes->search.late, lanes_zero());
        from->turn_a = pair_frame_advance(pair, from->time);
    }
}

/* Opens and collides the next group, or two. Returns how many. */
static uint32_t collide_groups(group lanes[2], const kernel_round *job, uint32_t first)
{
    static void (*const kernels[])(const scree_wide_shapes *, scree_wide_manifold *) = {
        SCREE_WIDE(scree_collide_rounds), SCREE_WIDE(scree_collide_box_sphere),
        SCREE_WIDE(scree_collide_box_capsule), SCREE_WIDE(scree_collide_boxes),
        SCREE_WIDE(scree_collide_round_box)};
    open_group(lanes, job, first);
#if defined(SCREE_HAS_AVX512)
    if (job->kernel == SCREE_KERNEL_BOXES && job->work->scene->step->simd == SCREE_SIMD_AVX512 &&
        first + SCREE_LANES < job->count) {
        open_group(lanes + 1, job, first + SCREE_LANES);
        scree_collide_sixteen_boxes(&lanes[0].pair.shapes, &lanes[1].pair.shapes,
                                    &lanes[0].manifold, &lanes[1].manifold);
        lanes[0].manifold.most_points = lanes[1].manifold.most_points = SCREE_MAX_POINTS;
        return 2;
    }
#endif
    if (job->kernel >= SCREE_KERNEL_PIECES) {
        collide_pieces(lanes, job->work->scene);
    } else {
        kernels[job->kernel](&lanes->pair.shapes, &lanes->manifold);
    }
    return 1;
}

/* Returns the lanes that need another round. */
static uint32_t close_group(group *lanes, const kernel_round *job)
{
    const scree_colliding *scene = job->work->scene;
    const scree_pair_frame *pair = &lanes->pair;
    scree_wide_manifold *manifold = &lanes->manifold;
    float dt = scene->step->dt;
    if (scene->step->settings.planar) {
        scree_pair_frame_flatten(pair, scene->bodies,
                                 job->kernel == SCREE_KERNEL_PIECES ? lanes->fresh : NULL,
                                 manifold);
    }
    find_closing_speeds(pair, manifold, lanes->closing);
    scree_mask going =
        job->round == 0 ? toi_search_begin(&lanes->search, pair, manifold, lanes->closing,
                                           is_bearing(lanes, dt), dt)
                        : toi_search_continue(&lanes->search, pair, manifold, lanes->closing, dt);
    if (job->round > 0) {
        manifold->inactive_edge |=
            is_left_behind(pair, manifold, lanes->closing[0], lanes->from.time, dt);
    }
    uint32_t live = bits_first(lanes->count);
    uint32_t going_bits = job->round < SCREE_LOOK_AHEAD_ROUNDS ? mask_bits(going) & live : 0;
    write_searches(lanes, going_bits);
    write_records(lanes, dt);
    finish_pending(lanes, job->work->contacts.items, live & ~going_bits);
    return going_bits;
}

static void run_kernel(kernel_round job)
{
    for (; job.count > 0; job.round++) {
        uint32_t going_count = 0;
        for (uint32_t first = 0; first < job.count;) {
            group groups[2];
            uint32_t count = collide_groups(groups, &job, first);
            for (uint32_t i = 0; i < count; i++, first += SCREE_LANES) {
                for (uint32_t bits = close_group(&groups[i], &job); bits != 0; bits &= bits - 1) {
                    job.tasks[going_count++] = job.tasks[first + lowest_bit(bits)];
                }
            }
        }
        job.count = going_count;
    }
}

static void start_task(task *own, scree_fresh_record *fresh, const scree_candidate *candidate,
                       const scree_pending_contact *pending)
{
    own->a = candidate->a;
    own->b = candidate->b;
    own->pending = candidate->pending;
    own->piece_a = candidate->piece_a;
    own->piece_b = candidate->piece_b;
    own->shares_load = candidate->shares_load;
    own->old = old_manifold_of(pending);
    own->fresh = fresh;
}

scree_status SCREE_WIDE(scree_make_manifolds)(const scree_pending_work *work)
{
    uint32_t *changed;
    SCREE_TAKE(work->scratch, changed, work->candidates.count + SCREE_LANES);
    size_t count = keep_old_records(work, changed);
    if (work->patches.count > 0) {
        const uint32_t *some = changed;
        SCREE_TAKE(work->scratch, changed, work->candidates.count);
        count = scree_widen_to_patches(work, some, count, changed);
    }
    uint32_t counts[SCREE_KERNEL_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        counts[work->candidates.items[changed[i]].kernel]++;
    }

    task *tasks;
    scree_fresh_record *fresh;
    SCREE_TAKE(work->scratch, tasks, count);
    SCREE_TAKE(work->scratch, fresh, count + 1);
    uint32_t ends[SCREE_KERNEL_COUNT] = {0};
    for (int kernel = 1; kernel < SCREE_KERNEL_COUNT; kernel++) {
        ends[kernel] = ends[kernel - 1] + counts[kernel - 1];
    }
    for (size_t i = 0; i < count; i++) {
        const scree_candidate *candidate = &work->candidates.items[changed[i]];
        start_task(&tasks[ends[candidate->kernel]++], &fresh[i], candidate,
                   &work->contacts.items[candidate->pending]);
    }
    for (int kernel = 0; kernel < SCREE_KERNEL_COUNT; kernel++) {
        run_kernel((kernel_round){work, (scree_kernel)kernel, 0,
                                  tasks + ends[kernel] - counts[kernel], counts[kernel]});
    }
    return SCREE_OK;
}
