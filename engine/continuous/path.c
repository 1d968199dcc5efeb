#include "continuous/path.h"

#include "bodies/state.h"
#include "shapes/precise.h"

scree_vec3 scree_path_shift(const scree_path *path, scree_vec3 point)
{
    scree_vec3 arm = vec3_sub(point, path->hub);
    return vec3_add(path->travel, vec3_sub(quat_rotate(quat_from_turn(path->turn), arm), arm));
}

scree_path scree_path_rest(const scree_path *path, float time)
{
    if (time == 0) {
        return *path;
    }
    scree_quat turned = quat_from_turn(vec3_scale(path->turn, time));
    scree_vec3 hub = quat_rotate(turned, path->hub);
    scree_vec3 shift = vec3_add_scaled(vec3_sub(path->hub, hub), path->travel, time);
    return (scree_path){path->row,
                        point_add(path->start, shift),
                        quat_normalise(quat_mul(turned, path->rotation)),
                        vec3_scale(path->travel, 1 - time),
                        vec3_scale(path->turn, 1 - time),
                        hub};
}

scree_path scree_path_riding(const scree_path *path, const scree_path *carrier)
{
    scree_vec3 hub =
        vec3_is_zero(carrier->turn) ? vec3_splat(0) : point_sub(carrier->start, path->start);
    return (scree_path){path->row,       path->start,   path->rotation,
                        carrier->travel, carrier->turn, hub};
}

scree_vec3 scree_turn_between(scree_quat from, scree_quat to, scree_vec3 like)
{
    scree_quat change = quat_mul(to, quat_conjugate(from));
    float sine = vec3_length(quat_axis_part(change));
    /* The tangent of a quarter of the angle, and then of a sixteenth, for which a series does. */
    float t = sine / (1 + fabsf(change.w));
    t /= 1 + sqrtf(1 + t * t);
    t /= 1 + sqrtf(1 + t * t);
    float square = t * t;
    float angle =
        16 * t * (1 - square * (1.0F / 3 - square * (0.2F - square * (1.0F / 7 - square / 9))));
    scree_vec3 axis = vec3_unit_or(vec3_scale(quat_axis_part(change), copysignf(1, change.w)),
                                   vec3_unit_or(like, vec3_splat(0)));
    float revolutions = floorf((vec3_dot(like, axis) - angle) / (2 * SCREE_PI) + 0.5F);
    return vec3_scale(axis, angle + 2 * SCREE_PI * revolutions);
}

scree_motion scree_path_motion(const scree_bodies *bodies, const scree_path *path,
                               scree_point origin)
{
    scree_vec3 centre = body_centre(bodies, path->row);
    scree_vec3 position =
        vec3_sub(point_sub(path->start, origin), quat_rotate(path->rotation, centre));
    scree_vec3 pivot = vec3_add(centre, quat_unrotate(path->rotation, path->hub));
    return (scree_motion){{position, path->rotation}, pivot, path->travel, path->turn};
}

typedef struct imaging {
    const scree_path *obstacle;
    scree_path_visitor visit;
    void *context;
} imaging;

static float visit_image(void *context, scree_point shift)
{
    const imaging *job = context;
    scree_path image = *job->obstacle;
    image.start = precise_sub(image.start, shift);
    return job->visit(job->context, &image);
}

/* How far a turn can move a point at this distance from its pivot, along each axis. */
static scree_precise swing_along_axes(scree_vec3 turn, float distance)
{
    scree_vec3 size = vec3_abs(turn);
    scree_vec3 across = vec3(size.y + size.z, size.z + size.x, size.x + size.y);
    return precise_scale(precise(vec3_min(across, vec3_splat(2))), distance);
}

void scree_path_visit_images(const scree_bodies *bodies, const scree_path *mover,
                             const scree_path *obstacle, scree_path_visitor visit, void *context)
{
    const scree_rows *rows = &bodies->rows;
    if (flags_kind(rows->tag[obstacle->row].flags) == SCREE_FORM_PLANE) {
        scree_path image = path_beside(bodies, *obstacle, mover);
        visit(context, &image);
        return;
    }
    scree_precise reach = precise_add(precise(vec3_splat(rows->velocity[mover->row].radius)),
                                      swing_along_axes(mover->turn, vec3_length(mover->hub)));
    scree_aabb box = {precise_sub(mover->start, reach), precise_add(mover->start, reach)};

    /* The window is that of the obstacle's present pose, which is at one end of its turn. */
    scree_aabb window = scree_cell_window(rows, obstacle->row);
    scree_precise back = precise_sub(obstacle->start, rows->position[obstacle->row]);
    scree_precise swing = swing_along_axes(obstacle->turn, rows->velocity[obstacle->row].radius);
    window = (scree_aabb){precise_add(window.lower, precise_sub(back, swing)),
                          precise_add(window.upper, precise_add(back, swing))};
    imaging job = {obstacle, visit, context};
    scree_cell_visit_shifts(rows->cell, box, vec3_sub(mover->travel, obstacle->travel), window,
                            visit_image, &job);
}
