#include "continuous/sweep.h"

#include "bodies/state.h"

static uint32_t old_row(const scree_sweeping *scene, uint32_t row)
{
    return scene->broadphase->order.sorted[row].value;
}

scree_path scree_sweep_path_of(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    if (row >= rows->first_resting) {
        return (scree_path){row, rows->position[row], rows->rotation[row], vec3_splat(0),
                            vec3_splat(0)};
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
    scree_box box =
        box_around(vec3_splat(0), vec3_splat(scene->bodies->rows.velocity[path->row].radius));
    return scree_box_shift(box_sweep(box, path->travel), point_sub(path->start, origin));
}

bool scree_sweep_may_meet(const scree_sweeping *scene, uint32_t a, uint32_t b)
{
    const scree_bodies *bodies = scene->bodies;
    uint32_t either = bodies->rows.tag[a].flags | bodies->rows.tag[b].flags;
    return a != b && !(either & SCREE_IS_SENSOR) &&
           (!(either & SCREE_HAS_FILTER) ||
            slots_meet(bodies_slot_of(bodies, a), bodies_slot_of(bodies, b))) &&
           !(either & SCREE_HAS_JOINTS && scree_joints_part(scene->joints, bodies, a, b));
}

void scree_sweep_cut(scree_path *path, float time, const scree_path *carrier)
{
    path->travel = vec3_scale(path->travel, time);
    path->turn = vec3_scale(path->turn, time);
    if (carrier) {
        scree_vec3 arm = vec3_add_scaled(
            vec3_add(point_sub(path->start, carrier->start), path->travel), carrier->travel, -time);
        scree_vec3 turn = vec3_scale(carrier->turn, 1 - time);
        scree_vec3 swing = vec3_sub(quat_rotate(quat_from_turn(turn), arm), arm);
        path->travel = vec3_add(vec3_add_scaled(path->travel, carrier->travel, 1 - time), swing);
        path->turn = vec3_add(path->turn, turn);
    }
}

/* The first obstacle on a path. The lower slot wins a tie, whatever order they are found in. */
typedef struct search {
    const scree_sweeping *scene;
    const scree_path *path;
    bool whole;
    float time;
    uint32_t slot;
} search;

static bool try_slot(void *context, uint32_t slot, scree_box box)
{
    (void)box;
    search *job = context;
    const scree_bodies *bodies = job->scene->bodies;
    uint32_t row = bodies_row(bodies, slot);
    if (scree_sweep_may_meet(job->scene, job->path->row, row)) {
        scree_path obstacle = scree_sweep_path_of(job->scene, row);
        float time = scree_path_meets(bodies, job->path, &obstacle, job->whole);
        if (time < job->time || (time == job->time && slot < job->slot)) {
            job->time = time;
            job->slot = slot;
        }
    }
    return true;
}

static bool try_row(void *context, uint32_t row)
{
    const search *job = context;
    return try_slot(context, job->scene->bodies->rows.tag[row].slot, box_empty());
}

static void search_kinematic(search *job)
{
    const scree_broadphase *broadphase = job->scene->broadphase;
    scree_box box = scree_sweep_path_box(job->scene, job->path, broadphase->order.centre);
    scree_tree subtree = broadphase->tree;
    for (size_t i = broadphase_dynamic_blocks(broadphase); i < subtree.blocks.count; i++) {
        subtree.root = subtree.blocks.items[i].nodes.first;
        SCREE_WIDE(scree_tree_visit)(&subtree, box, try_row, job);
    }
}

/* What moves carries the body along, or it would pass through the stopped body itself. Static
 * bodies come second, and so have the last word. */
bool scree_sweep_anchored(const scree_sweeping *scene, scree_path *path, bool whole)
{
    search moving = {scene, path, whole, SCREE_NEVER, 0};
    search_kinematic(&moving);
    if (moving.time < 1) {
        scree_path carrier = scree_sweep_path_of(scene, bodies_row(scene->bodies, moving.slot));
        scree_sweep_cut(path, moving.time, &carrier);
    }
    search fixed = {scene, path, whole || moving.time < 1, SCREE_NEVER, 0};
    SCREE_WIDE(scree_forest_visit)
    (&scene->broadphase->statics, scene->bodies,
     scree_sweep_path_box(scene, path, (scree_point){0, 0, 0}), try_slot, &fixed);
    if (fixed.time < 1) {
        scree_sweep_cut(path, fixed.time, NULL);
    }
    return moving.time < 1 || fixed.time < 1;
}

/* The body keeps its spin in its own axes, and gives up the speed of a fall that it has not made,
 * so being stopped gains it no energy. */
void scree_sweep_adopt(const scree_sweeping *scene, const scree_path *path)
{
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t row = path->row;
    scree_velocity *velocity = &rows->velocity[row];
    scree_vec3 travel = path->travel;
    scree_vec3 turn = path->turn;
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
    float square = vec3_dot(velocity->linear, velocity->linear);
    if (unearned > 0 && square > 0) {
        velocity->linear = vec3_scale(velocity->linear, sqrtf(float_max(0, 1 - unearned / square)));
    }
    rows->position[row] = point_add(path->start, travel);
    rows->rotation[row] = rotation;
    scene->shifts[row].linear = travel;
    scene->shifts[row].angular = turn;
}

/* Whether the contacts that were made for it can have failed it. */
static bool has_strayed(const scree_sweeping *scene, const scree_path *path)
{
    const scree_rows *rows = &scene->bodies->rows;
    const scree_velocity *before = &scene->bodies->other.velocity[old_row(scene, path->row)];
    float dt = scene->step->dt;
    float arm = before->radius - rows->extent[path->row].rounding;
    float off_course = vec3_length(vec3_add_scaled(path->travel, before->linear, -dt)) +
                       vec3_length(vec3_add_scaled(path->turn, before->angular, -dt)) * arm;
    bool spins = arm > 0 && vec3_length(path->turn) > SCREE_LINEAR_TURN;
    return spins || off_course > margin_for(rows->surface[path->row].size);
}

void scree_sweep_block(const scree_sweeping *scene, scree_range block)
{
    for (uint32_t row = block.first; row < block.end; row++) {
        if (scene->watched[row]) {
            scree_path path = scree_sweep_path_of(scene, row);
            if (scree_sweep_anchored(scene, &path, has_strayed(scene, &path))) {
                scree_sweep_adopt(scene, &path);
            }
        }
    }
}
