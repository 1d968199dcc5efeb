/* Each unsound body gathers its own neighbours, and the group is their union, so no order matters.
 *
 * Bodies that pushed each other or are joined are partners. Where a set of partners is whole, its
 * momentum and energy are kept as in any step. Bystanders, which the new paths may reach, join with
 * their partners too. A partner that does not fit is left out, and goes on pushing as it did, which
 * keeps momentum still. But a joint must stay shut, and a heavy body's push would throw a light one
 * that had slipped from under it. So a joined partner becomes a holder, and a heavy one boundary
 * unless it finds a spare place. */
#include "continuous/group.h"

#include "continuous/bends.h"
#include "core/error.h"

/* A partner is heavy from this many times a member's mass. */
#define HEAVY_RATIO 16.0F

/* Bystanders are within this share of the members' travel of a path. */
#define SWERVE_SHARE 0.5F

/* A blow leaves a body at most twice as fast as the faster of the two. */
#define BLOW_GAIN 2.0F

/* Places past the most members, for heavy partners: as boundary they would not keep momentum. */
enum { HEAVY_PLACES = 16 };

typedef struct row_set {
    uint32_t rows[SCREE_MOST_MEMBERS + HEAVY_PLACES];
    uint32_t count;
} row_set;

typedef struct gathering {
    const scree_sweeping *scene;
    scree_group *group;
    row_set queue;
    uint32_t next; /* the first in the queue whose partners are not */
    scree_box box; /* around the members' paths */
    float travel;  /* the most that any of them may have */

    uint32_t row; /* whose neighbours are being visited */
    row_set partners;
    uint32_t joined_count; /* the first of them */
} gathering;

/* Returns false if there is no room. */
static bool set_add(row_set *set, uint32_t row, uint32_t room)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->rows[i] == row) {
            return true;
        }
    }
    if (set->count >= room) {
        return false;
    }
    set->rows[set->count++] = row;
    return true;
}

static void give_role(const gathering *job, uint32_t row, uint8_t role)
{
    atomic_fetch_or_explicit(&job->group->roles[row], role, memory_order_relaxed);
}

/* A ghost whose owner would not hear of it is never a member. */
static bool is_unclaimed(const scree_bodies *bodies, uint32_t row)
{
    return part_marks(bodies->part, bodies->rows.tag[row].slot, SCREE_IS_UNCLAIMED);
}

typedef enum tie { LOOSE, JOINED, HEAVY } tie;

static void invite(gathering *job, uint32_t row, tie bond)
{
    uint32_t room = SCREE_MOST_MEMBERS + (bond == HEAVY ? HEAVY_PLACES : 0);
    if (job->scene->bodies->rows.tag[row].flags & (SCREE_IS_KINEMATIC | SCREE_IS_FROZEN)) {
        give_role(job, row, SCREE_BOUNDARY);
    } else if ((is_unclaimed(job->scene->bodies, row) || !set_add(&job->queue, row, room)) &&
               bond != LOOSE) {
        give_role(job, row, bond == JOINED ? SCREE_HOLDER : SCREE_BOUNDARY);
    }
}

/* One that is kinematic for a slice still has the links of the last step, which do not count. */
static uint32_t own_link_count(const scree_rows *rows, uint32_t row)
{
    return rows->tag[row].flags & SCREE_IS_KINEMATIC ? 0 : rows->history[row].link_count;
}

static bool has_loaded_link(const scree_rows *rows, uint32_t owner, uint32_t other)
{
    const scree_history *history = &rows->history[owner];
    for (uint32_t i = 0; i < own_link_count(rows, owner); i++) {
        const scree_link *link = &history->links[i];
        if (link->other == rows->tag[other].slot && link_bore_load(link)) {
            return true;
        }
    }
    return false;
}

static bool note_partner(void *context, uint32_t row)
{
    gathering *job = context;
    const scree_rows *rows = &job->scene->bodies->rows;
    return !(has_loaded_link(rows, row, job->row) || has_loaded_link(rows, job->row, row)) ||
           set_add(&job->partners, row, SCREE_MOST_MEMBERS);
}

/* Returns false if there are too many. */
static bool find_partners(gathering *job, uint32_t row)
{
    const scree_bodies *bodies = job->scene->bodies;
    const scree_joints *joints = job->scene->joints;
    job->row = row;
    job->partners = (row_set){{row}, 1};
    uint32_t end = bodies->rows.tag[row].flags & SCREE_HAS_JOINTS
                       ? bodies_slot_of(bodies, row)->first_joint
                       : SCREE_NONE;
    for (; end != SCREE_NONE; end = joints_next_end(joints, end)) {
        uint32_t slot = joints_partner(joints, end);
        uint32_t other = slot == SCREE_NONE ? SCREE_NONE : bodies_row(bodies, slot);
        if (other < bodies->awake_count && !set_add(&job->partners, other, SCREE_MOST_MEMBERS)) {
            return false;
        }
    }
    job->joined_count = job->partners.count;
    const scree_tree *tree = &job->scene->broadphase->tree;
    return scree_sweep_visit(job->scene, tree_item_box(tree, row), note_partner, job);
}

/* Once its partners are found. */
static void make_member(gathering *job, uint32_t row)
{
    give_role(job, row, SCREE_MEMBER);
    const scree_rows *rows = &job->scene->bodies->rows;
    for (uint32_t i = 0; i < job->partners.count; i++) {
        uint32_t other = job->partners.rows[i];
        bool is_heavy =
            HEAVY_RATIO * rows->velocity[other].inverse_mass < rows->velocity[row].inverse_mass;
        invite(job, other, i < job->joined_count ? JOINED : is_heavy ? HEAVY : LOOSE);
    }
    float last = vec3_length(rows->velocity[row].linear) * job->scene->step->dt;
    float taken = vec3_length(job->scene->shifts[row].linear);
    job->travel =
        float_max(float_max(job->travel, rows->surface[row].travel), float_max(last, taken));
    job->box = box_union(job->box, scree_sweep_reach_box(job->scene, row));
}

/* Returns false if the body has too many partners to be a member. Those of one that was too coarse
 * all were, and are members by themselves. As boundary it would crush them on their stiffer
 * springs.
 */
static bool admit(gathering *job, uint32_t row)
{
    if (!find_partners(job, row) && !(job->scene->watched[row] & SCREE_WAS_TOO_COARSE)) {
        return false;
    }
    make_member(job, row);
    return true;
}

static void admit_queue(gathering *job)
{
    for (; job->next < job->queue.count; job->next++) {
        if (!admit(job, job->queue.rows[job->next])) {
            give_role(job, job->queue.rows[job->next], SCREE_BOUNDARY);
        }
    }
}

static bool note_bystander(void *context, uint32_t row)
{
    gathering *job = context;
    if (scree_sweep_may_meet(job->scene, job->row, row)) {
        invite(job, row, LOOSE);
    }
    return job->queue.count < SCREE_MOST_MEMBERS;
}

/* One that the unsound body has run into will be knocked off its own path. */
static bool note_victim(void *context, uint32_t row)
{
    const gathering *job = context;
    const scree_rows *rows = &job->scene->bodies->rows;
    return vec3_length(rows_offset(rows, job->row, row)) >
               rows->velocity[job->row].radius + rows->velocity[row].radius ||
           note_bystander(context, row);
}

static bool note_kinematic(void *context, uint32_t row)
{
    give_role(context, row, SCREE_BOUNDARY);
    return true;
}

/* Around the first in the queue, whose partners have been admitted. */
static void admit_bystanders(gathering *job)
{
    const scree_sweeping *scene = job->scene;
    job->row = job->queue.rows[0];
    scree_sweep_visit(scene, scree_sweep_reach_box(scene, job->row), note_victim, job);
    admit_queue(job);
    for (uint32_t i = 0, core = job->queue.count; i < core && job->queue.count < SCREE_MOST_MEMBERS;
         i++) {
        job->row = job->queue.rows[i];
        scree_box box = box_pad(scree_sweep_reach_box(scene, job->row), SWERVE_SHARE * job->travel);
        scree_sweep_visit(scene, box, note_bystander, job);
    }
    admit_queue(job);
}

static void close_gathering(gathering *job)
{
    const scree_sweeping *scene = job->scene;
    scree_sweep_visit_kinematic(scene, box_pad(job->box, BLOW_GAIN * job->travel), note_kinematic,
                                job);
    bool has_room = scene->bodies->part && job->queue.count < SCREE_MOST_MEMBERS;
    for (uint32_t i = 0; has_room && i < job->queue.count; i++) {
        give_role(job, job->queue.rows[i], SCREE_HAS_ROOM);
    }
}

static void gather_around(const scree_sweeping *scene, scree_group *group, uint32_t row)
{
    gathering job = {scene, group, .queue = {{row}, 1}, .next = 1, .box = box_empty()};
    if (is_unclaimed(scene->bodies, row) || !admit(&job, row)) {
        return;
    }
    give_role(&job, row, SCREE_HAS_ROOM);
    admit_queue(&job);
    admit_bystanders(&job);
    close_gathering(&job);
}

/* It must be a member however many partners it has here, and then none of them fits. */
void scree_extend_group(scree_group *group, const scree_sweeping *scene, uint32_t row,
                        scree_growth growth)
{
    gathering job = {scene, group, .queue = {{row}, 1}, .next = 1, .box = box_empty()};
    bool grows = find_partners(&job, row) && growth != SCREE_BY_NONE;
    for (; !grows && job.queue.count < SCREE_MOST_MEMBERS; job.next++) {
        job.queue.rows[job.queue.count++] = row;
    }
    make_member(&job, row);
    for (uint32_t end = bodies_slot_of(scene->bodies, row)->first_joint;
         !grows && end != SCREE_NONE; end = joints_next_end(scene->joints, end)) {
        uint32_t slot = joints_partner(scene->joints, end);
        if (slot != SCREE_NONE && bodies_row(scene->bodies, slot) < scene->bodies->awake_count) {
            give_role(&job, bodies_row(scene->bodies, slot), SCREE_BOUNDARY);
        }
    }
    admit_queue(&job);
    if (grows && growth == SCREE_BY_BYSTANDERS) {
        admit_bystanders(&job);
    }
    close_gathering(&job);
}

/* ---- What is left out ------------------------------------------------------------------------ */

typedef struct pushing {
    const scree_sweeping *scene;
    const scree_group *group;
    uint32_t row;
    scree_push sum;
    bool any;
} pushing;

/* From B's position to where the load is, as the step began. */
static scree_vec3 arm_of_load(const scree_bodies *bodies, const scree_link *link,
                              const scree_path *a, const scree_path *b)
{
    if (code_kind(link->code) == SCREE_CONTACT_SPHERES) {
        return vec3_scale(vec3_unit_or(point_sub(a->start, b->start), vec3_splat(0)),
                          bodies->rows.velocity[b->row].radius);
    }
    return quat_rotate(b->rotation, link_load_arm(link));
}

static void add_push(pushing *job, const scree_link *link, uint32_t row_a, uint32_t row_b)
{
    scree_path a = scree_sweep_path_of(job->scene, row_a);
    scree_path b = scree_sweep_path_of(job->scene, row_b);
    a = path_beside(job->scene->bodies, a, &b);
    scree_vec3 force = *link_mean_force(link);
    scree_vec3 arm = arm_of_load(job->scene->bodies, link, &a, &b);
    if (job->row == row_a) {
        const scree_cached_manifold *manifold = link_record(link);
        force = vec3_negate(force);
        arm = vec3_add(arm, point_sub(b.start, a.start));
        if (code_kind(link->code) == SCREE_CONTACT_SPHERES) {
            arm =
                vec3_scale(vec3_unit_or(arm, arm), job->scene->bodies->rows.velocity[row_a].radius);
        } else if (!manifold_lasts(manifold)) {
            arm = vec3_add(arm, quat_rotate(a.rotation, manifold->offset));
        }
    }
    job->sum.force = vec3_add(job->sum.force, force);
    job->sum.torque = vec3_add(job->sum.torque, vec3_cross(arm, force));
    job->any = true;
}

static void add_pushes_between(pushing *job, uint32_t owner, uint32_t other)
{
    const scree_rows *rows = &job->scene->bodies->rows;
    for (uint32_t i = 0; i < own_link_count(rows, owner); i++) {
        const scree_link *link = &rows->history[owner].links[i];
        if (link->other == rows->tag[other].slot && link_bore_load(link)) {
            uint32_t a = link->code & SCREE_LINK_OWNER_IS_B ? other : owner;
            add_push(job, link, a, owner ^ other ^ a);
        }
    }
}

static bool add_pushes_of(void *context, uint32_t row)
{
    pushing *job = context;
    if (!(atomic_load_explicit(&job->group->roles[row], memory_order_relaxed) &
          (SCREE_MEMBER | SCREE_BOUNDARY))) {
        add_pushes_between(job, row, job->row);
        add_pushes_between(job, job->row, row);
    }
    return true;
}

bool scree_push_from_outside(const scree_group *group, const scree_sweeping *scene, uint32_t row,
                             scree_push *push)
{
    pushing job = {scene, group, row, *push, false};
    const scree_tree *tree = &scene->broadphase->tree;
    if (atomic_load_explicit(&group->roles[row], memory_order_relaxed) & SCREE_IS_PUSHED) {
        job.sum.force = vec3_add(job.sum.force, group->foreign_pushes[row].force);
        job.sum.torque = vec3_add(job.sum.torque, group->foreign_pushes[row].torque);
        job.any = true;
    }
    scree_sweep_visit(scene, tree_item_box(tree, row), add_pushes_of, &job);
    *push = job.sum;
    return job.any;
}

/* ---- All of them ----------------------------------------------------------------------------- */

typedef struct block_share {
    uint32_t place, member_count;
} block_share;

typedef struct listing {
    const scree_sweeping *scene;
    scree_group *group;
    block_share *shares;
} listing;

static scree_range rows_of(const listing *job, scree_range blocks)
{
    return job->scene->broadphase->tree.blocks.items[blocks.first].items;
}

static void clear_block(void *context, scree_range blocks)
{
    const listing *job = context;
    scree_range rows = rows_of(job, blocks);
    memset((void *)(job->group->roles + rows.first), 0, rows.end - rows.first);
}

/* The last cut costs three times all the others. It is for the finer points of a contact, which are
 * lost on a body that still moves its own outer radius in a slice, unless that is round a bend. */
static bool is_worth_slicing(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    return scene->depth + 1 < SCREE_SLICE_DEPTH ||
           rows->surface[row].travel < rows->velocity[row].radius || scree_met_a_bend(scene, row);
}

static void gather_block(void *context, scree_range blocks)
{
    const listing *job = context;
    scree_range rows = rows_of(job, blocks);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (job->scene->watched[row] & SCREE_IS_UNSOUND && is_worth_slicing(job->scene, row)) {
            gather_around(job->scene, job->group, row);
        }
    }
}

/* Counts them, and once there is room writes them too. */
static void list_block(void *context, scree_range blocks)
{
    const listing *job = context;
    scree_range rows = rows_of(job, blocks);
    block_share share = {job->group->rows ? job->shares[blocks.first].place : 0, 0};
    for (uint32_t row = rows.first; row < rows.end; row++) {
        uint8_t role = atomic_load_explicit(&job->group->roles[row], memory_order_relaxed);
        if (role != 0 && job->group->rows) {
            job->group->rows[share.place] = row;
        }
        share.place += role != 0;
        share.member_count += role & SCREE_MEMBER;
    }
    job->shares[blocks.first] = share;
}

scree_status scree_gather_group(scree_group *group, const scree_sweeping *scene)
{
    scree_team *team = scene->step->team;
    listing job = {scene, group, NULL};
    *group = (scree_group){0};
    SCREE_TAKE(scene->step->arenas->all.items, group->roles, scene->bodies->awake_count);
    scree_parallel_ranges(team, scene->broadphase->tree.blocks.count, 1, clear_block, &job);
    scree_parallel_ranges(team, broadphase_dynamic_blocks(scene->broadphase), 1, gather_block,
                          &job);
    return SCREE_OK;
}

scree_status scree_list_group(scree_group *group, const scree_sweeping *scene)
{
    scree_team *team = scene->step->team;
    scree_arena *store = scene->step->arenas->all.items;
    size_t block_count = scene->broadphase->tree.blocks.count;
    listing job = {scene, group, NULL};
    SCREE_TAKE(store, job.shares, block_count);
    scree_parallel_ranges(team, block_count, 1, list_block, &job);
    for (size_t i = 0; i < block_count; i++) {
        uint32_t count = job.shares[i].place;
        job.shares[i].place = group->count;
        group->count += count;
        group->member_count += job.shares[i].member_count;
    }
    SCREE_TAKE(store, group->rows, group->count);
    scree_parallel_ranges(team, block_count, 1, list_block, &job);
    return SCREE_OK;
}
