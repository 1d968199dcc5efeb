#include "continuous/sweep.h"

#include "bodies/state.h"
#include "broadphase/images.h"
#include "broadphase/planes.h"

static uint32_t old_row(const scree_sweeping *scene, uint32_t row)
{
    return scene->broadphase->order.sorted[row].value;
}

scree_path scree_sweep_path_of(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    if (row >= rows->first_resting) {
        return (scree_path){row, .start = rows->position[row], .rotation = rows->rotation[row]};
    }
    const scree_rows *before = &scene->bodies->other;
    scree_path path = {.row = row,
                       .start = before->position[old_row(scene, row)],
                       .rotation = before->rotation[old_row(scene, row)]};
    if (rows->tag[row].flags & SCREE_IS_KINEMATIC) {
        path.travel = vec3_scale(rows->velocity[row].linear, scene->step->dt);
        path.turn = vec3_scale(rows->velocity[row].angular, scene->step->dt);
    } else if (!(rows->tag[row].flags & SCREE_IS_FROZEN)) {
        path.travel = scene->shifts[row].linear;
        path.turn = scene->shifts[row].angular;
    }
    return path;
}

scree_box scree_sweep_path_box(const scree_sweeping *scene, const scree_path *path,
                               scree_point origin)
{
    float swing = float_min(vec3_length(path->turn), 2) * vec3_length(path->hub);
    scree_box box = box_around(vec3_splat(0),
                               vec3_splat(scene->bodies->rows.velocity[path->row].radius + swing));
    return scree_box_shift(box_sweep(box, path->travel), point_sub(path->start, origin));
}

scree_box scree_sweep_reach_box(const scree_sweeping *scene, uint32_t row)
{
    scree_path path = scree_sweep_path_of(scene, row);
    return box_union(tree_item_box(&scene->broadphase->tree, row),
                     scree_sweep_path_box(scene, &path, scene->broadphase->order.centre));
}

static void bound_paths(void *context, scree_tree *tree, scree_range items)
{
    const scree_sweeping *scene = context;
    /* Kinematic bodies keep their predicted boxes, which are true. */
    for (uint32_t row = items.first;
         row < items.end && !(scene->bodies->rows.tag[row].flags & SCREE_IS_KINEMATIC); row++) {
        tree_set_item_box(tree, row, scree_sweep_reach_box(scene, row));
    }
}

void scree_sweep_bound_paths(const scree_sweeping *scene)
{
    SCREE_WIDE(scree_tree_refit)
    (&scene->broadphase->tree, scene->step->team, bound_paths, (void *)scene);
}

bool scree_sweep_visit(const scree_sweeping *scene, scree_box box, scree_item_visitor visit,
                       void *context)
{
    return SCREE_PICK(scene->step->simd, scree_tree_visit_around)(
        &scene->broadphase->tree, scene->bodies->rows.cell, scene->broadphase->order.centre, box,
        visit, context);
}

void scree_sweep_visit_kinematic(const scree_sweeping *scene, scree_box box,
                                 scree_item_visitor visit, void *context)
{
    scree_tree subtree = scene->broadphase->tree;
    for (size_t i = broadphase_dynamic_blocks(scene->broadphase); i < subtree.blocks.count; i++) {
        subtree.root = subtree.blocks.items[i].nodes.first;
        SCREE_WIDE(scree_tree_visit_around)
        (&subtree, scene->bodies->rows.cell, scene->broadphase->order.centre, box, visit, context);
    }
}

typedef struct static_visit {
    const scree_bodies *bodies;
    scree_box box;
    scree_item_visitor visit;
    void *context;
} static_visit;

static bool visit_static(void *context, uint32_t slot, scree_box box)
{
    const static_visit *job = context;
    uint32_t row = bodies_row(job->bodies, slot);
    if (box_is_of_plane(box)) {
        scree_wide_box own = wide_box_splat(job->box);
        if (!mask_any(boxes_reach_plane(&own, &job->bodies->rows, row))) {
            return true;
        }
    }
    return job->visit(job->context, row);
}

bool scree_sweep_visit_static(const scree_sweeping *scene, scree_box box, scree_item_visitor visit,
                              void *context)
{
    static_visit job = {scene->bodies, box, visit, context};
    return SCREE_PICK(scene->step->simd, scree_forest_visit_around)(
        &scene->broadphase->statics, scene->bodies, box, visit_static, &job);
}

static bool stop_at_any(void *context, uint32_t row)
{
    (void)context;
    (void)row;
    return false;
}

bool scree_sweep_nears_static(const scree_sweeping *scene, scree_box box)
{
    return !scree_sweep_visit_static(scene, box, stop_at_any, NULL);
}

bool scree_sweep_may_meet(const scree_sweeping *scene, uint32_t a, uint32_t b)
{
    const scree_bodies *bodies = scene->bodies;
    uint32_t either = bodies->rows.tag[a].flags | bodies->rows.tag[b].flags;
    return a != b && bodies_may_pair(bodies, a, b) &&
           !(either & SCREE_HAS_JOINTS && scree_joints_part(scene->joints, bodies, a, b));
}

void scree_sweep_end_with(scree_path *path, const scree_path *last_leg, scree_vec3 turn_so_far)
{
    scree_path end = scree_path_rest(last_leg, 1);
    path->travel = point_sub(end.start, path->start);
    path->turn =
        scree_turn_between(path->rotation, end.rotation, vec3_add(turn_so_far, last_leg->turn));
}

/* Twice the energy of its spin, for each unit of its mass. */
static float spin_square(const scree_bodies *bodies, uint32_t row, scree_quat rotation)
{
    const scree_form *form = bodies_form(bodies, row);
    scree_vec3 spin =
        vec3_scale(bodies->rows.velocity[row].angular, bodies_slot_of(bodies, row)->scale);
    spin = quat_unrotate(quat_mul(rotation, form->mass.principal), spin);
    return vec3_dot(vec3_mul(spin, spin), form->mass.inertia);
}

/* The body keeps its spin in its own axes, and gives up the speed of a fall that it has not made,
 * so being stopped gains it no energy. One that bounces must lose none either: it also gets back
 * the speed of a rise, and its spin shares in both. */
bool scree_sweep_adopt(const scree_sweeping *scene, const scree_path *path)
{
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t row = path->row;
    scree_velocity *velocity = &rows->velocity[row];
    scree_vec3 travel = vec3_unlocked(path->travel, bodies_locks(scene->bodies, row));
    scree_vec3 turn = spin_unlocked(path->turn, bodies_locks(scene->bodies, row));
    if (scene->step->settings.planar) {
        travel.z = turn.x = turn.y = 0;
    }
    scree_quat rotation = quat_normalise(quat_mul(quat_from_turn(turn), path->rotation));
    if (rows->tag[row].flags & SCREE_IS_ANISOTROPIC && !scene->step->settings.planar) {
        velocity->angular =
            quat_rotate(rotation, quat_unrotate(rows->rotation[row], velocity->angular));
    }
    scree_vec3 pull = scree_body_acceleration(scene->bodies, row, &scene->step->settings).linear;
    float unearned = 2 * vec3_dot(pull, vec3_sub(scene->shifts[row].linear, travel));
    bool bounces = rows->tag[row].flags & SCREE_HAS_BOUNCE;
    float square = vec3_dot(velocity->linear, velocity->linear) +
                   (bounces ? spin_square(scene->bodies, row, rotation) : 0);
    if ((unearned > 0 || bounces) && square > SCREE_TINY) {
        float factor = sqrtf(float_max(0, 1 - unearned / square));
        velocity->linear = vec3_scale(velocity->linear, factor);
        velocity->angular = vec3_scale(velocity->angular, bounces ? factor : 1);
    }
    rows->position[row] = point_add(path->start, travel);
    rows->rotation[row] = rotation;
    scene->shifts[row].linear = travel;
    scene->shifts[row].angular = turn;
    bool first = !(scene->watched[row] & SCREE_IS_PUT_BACK);
    scene->watched[row] &= (uint8_t)~SCREE_IS_RESTEPPED;
    scene->watched[row] |= SCREE_IS_PUT_BACK;
    return first;
}

/* The part of a turn that moves the body's surface, which a wheel's about its axle does not. */
static float felt_turn(const scree_rows *rows, const scree_path *path, scree_vec3 turn)
{
    scree_form_kind kind = flags_kind(rows->tag[path->row].flags);
    if (kind == SCREE_FORM_CAPSULE || kind == SCREE_FORM_CYLINDER) {
        turn = vec3_cross(turn, quat_rotate(path->rotation, vec3(0, 1, 0)));
    }
    return kind == SCREE_FORM_SPHERE ? 0 : vec3_length(turn);
}

float scree_sweep_swing(const scree_sweeping *scene, const scree_path *path)
{
    const scree_rows *rows = &scene->bodies->rows;
    return felt_turn(rows, path, path->turn) *
           (rows->velocity[path->row].radius - rows->extent[path->row].rounding);
}

bool scree_sweep_has_strayed(const scree_sweeping *scene, const scree_path *path)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_velocity *before = &scene->bodies->other.velocity[old_row(scene, path->row)];
    float dt = scene->step->dt;
    float arm = before->radius - rows->extent[path->row].rounding;
    float off_course =
        vec3_length(vec3_add_scaled(path->travel, before->linear, -dt)) +
        felt_turn(rows, path, vec3_add_scaled(path->turn, before->angular, -dt)) * arm;
    return felt_turn(rows, path, path->turn) > SCREE_LINEAR_TURN ||
           off_course > margin_for(rows->surface[path->row].size);
}

scree_path scree_sweep_settle_path(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    scree_path path = scree_sweep_path_of(scene, row);
    if (rows->tag[row].flags & SCREE_IS_ANISOTROPIC) {
        path.turn = scree_turn_between(path.rotation, rows->rotation[row], path.turn);
    }
    return path;
}

uint32_t scree_put_back_block(const scree_sweeping *scene, scree_range block)
{
    uint32_t put_back_count = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        if (!(scene->watched[row] & SCREE_IS_UNSOUND)) {
            continue;
        }
        scree_path path = scree_sweep_settle_path(scene, row);
        if (scree_sweep_anchored(scene, &path, scree_sweep_has_strayed(scene, &path))) {
            put_back_count += scree_sweep_adopt(scene, &path);
        }
    }
    return put_back_count;
}
