#include "events/hit.h"

typedef struct body_motion {
    scree_point position;
    scree_quat rotation;
    scree_velocity velocity;
} body_motion;

static body_motion motion_in(const scree_rows *rows, uint32_t row)
{
    return (body_motion){rows->position[row], rows->rotation[row], rows->velocity[row]};
}

static body_motion motion_before(const scree_sweeping *scene, uint32_t row)
{
    const scree_bodies *bodies = scene->bodies;
    if (row >= bodies->rows.first_resting) {
        return motion_in(&bodies->rows, row);
    }
    body_motion before = motion_in(&bodies->other, scene->broadphase->order.sorted[row].value);
    if (bodies->rows.tag[row].flags & SCREE_IS_FROZEN) {
        before.velocity = bodies->rows.velocity[row];
    }
    return before;
}

static float closing_speed(const body_motion *a, const body_motion *b, scree_vec3 arm_a,
                           scree_vec3 arm_b, scree_vec3 normal)
{
    scree_vec3 at_a = vec3_add(a->velocity.linear, vec3_cross(a->velocity.angular, arm_a));
    scree_vec3 at_b = vec3_add(b->velocity.linear, vec3_cross(b->velocity.angular, arm_b));
    return float_max(0, vec3_dot(vec3_sub(at_a, at_b), normal));
}

/* Where the balls' straight paths first touch, or else come nearest. */
static scree_hit hit_of_spheres(const body_motion *a, const body_motion *b, float dt)
{
    scree_vec3 offset = point_sub(b->position, a->position);
    scree_vec3 velocity = vec3_sub(b->velocity.linear, a->velocity.linear);
    float square = vec3_dot(velocity, velocity);
    float time = 0;
    if (square > 0) {
        float nearest = -vec3_dot(offset, velocity) / square;
        scree_vec3 miss = vec3_add_scaled(offset, velocity, nearest);
        float radii = a->velocity.radius + b->velocity.radius;
        float early = sqrtf(float_max(0, radii * radii - vec3_dot(miss, miss)) / square);
        time = nearest > early ? float_min(nearest - early, dt) : 0;
    }
    scree_vec3 normal = vec3_unit_or(vec3_add_scaled(offset, velocity, time), vec3(0, 1, 0));
    scree_vec3 arm =
        vec3_add_scaled(vec3_scale(a->velocity.linear, time), normal, a->velocity.radius);
    return (scree_hit){.point = point_add(a->position, arm),
                       .normal = normal,
                       .speed = float_max(0, -vec3_dot(velocity, normal)),
                       .time = time};
}

/* The centre of the load, carried on to when its gap closes. */
static scree_hit hit_of_manifold(const body_motion *a, const body_motion *b, const scree_link *link,
                                 float dt)
{
    const scree_cached_manifold *manifold = link_record(link);
    scree_vec3 arm = vec3_splat(0);
    float gap = 0;
    for (int k = 0; k < kind_points(code_kind(link->code)); k++) {
        float share = manifold->mean_forces[k] / link_load(link);
        if (share > 0) {
            arm = vec3_add_scaled(arm, manifold->points[k].arm, share);
            gap += share * manifold->points[k].base;
        }
    }
    arm = quat_rotate(b->rotation, arm);
    scree_vec3 normal = quat_rotate(a->rotation, manifold->normal);
    scree_vec3 arm_a = vec3_add(point_sub(b->position, a->position), arm);
    if (manifold_lasts(manifold)) {
        gap += vec3_dot(normal, arm_a);
    } else {
        arm_a = vec3_add(arm_a, quat_rotate(a->rotation, manifold->offset));
    }
    float speed = closing_speed(a, b, arm_a, arm, normal);
    float time = speed > 0 ? float_clamp(gap / speed, 0, dt) : 0;
    arm =
        vec3_add_scaled(vec3_add_scaled(arm, b->velocity.linear, time), normal, speed * time - gap);
    speed = manifold->approach > 0 ? manifold->approach : speed;
    return (scree_hit){
        .point = point_add(b->position, arm), .normal = normal, .speed = speed, .time = time};
}

scree_hit scree_hit_of(const scree_sweeping *scene, scree_bond bond)
{
    body_motion a = motion_before(scene, bond.a);
    body_motion b = motion_before(scene, bond.b);
    a.position = rows_beside(&scene->bodies->rows, bond.b, b.position, bond.a, a.position);
    return code_kind(bond.link->code) == SCREE_CONTACT_SPHERES
               ? hit_of_spheres(&a, &b, scene->step->dt)
               : hit_of_manifold(&a, &b, bond.link, scene->step->dt);
}

scree_hit scree_hit_at(const scree_sweeping *scene, scree_bond bond, const scree_contact *contact)
{
    const scree_rows *rows = &scene->bodies->rows;
    const body_motion a[2] = {motion_before(scene, bond.a), motion_in(rows, bond.a)};
    const body_motion b[2] = {motion_before(scene, bond.b), motion_in(rows, bond.b)};
    scree_vec3 arm_a =
        point_sub(contact->point, rows_beside(rows, bond.b, b[1].position, bond.a, a[1].position));
    scree_vec3 arm_b = point_sub(contact->point, b[1].position);
    float speed = float_max(closing_speed(&a[0], &b[0], arm_a, arm_b, contact->normal),
                            closing_speed(&a[1], &b[1], arm_a, arm_b, contact->normal));
    return (scree_hit){.point = contact->point,
                       .normal = contact->normal,
                       .speed = speed,
                       .time = scene->step->dt};
}

/* Links to static and kinematic bodies are always the dynamic body's own. */
static float first_blow(const scree_sweeping *scene, uint32_t row)
{
    const scree_bodies *bodies = scene->bodies;
    const scree_history *history = &bodies->rows.history[row];
    float first = scene->step->dt;
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        if (code_kind(link->code) <= SCREE_CONTACT_SPHERES || link_load(link) <= 0) {
            continue;
        }
        scree_bond bond = bond_of(bodies, row, link);
        if (bodies->rows.tag[bond.a].flags & SCREE_IS_ANCHORED) {
            scree_hit hit = scree_hit_of(scene, bond);
            first = hit.speed > SCREE_IMPACT_SPEED * scene->step->gravity * scene->step->dt
                        ? float_min(first, hit.time)
                        : first;
        }
    }
    return first;
}

scree_route scree_route_of(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    scree_route route = {.chord = scree_sweep_path_of(scene, row)};
    if (row >= rows->first_resting) {
        return route;
    }
    float dt = scene->step->dt;
    scree_vec3 velocity = motion_before(scene, row).velocity.linear;
    float off_course = vec3_length(vec3_add_scaled(route.chord.travel, velocity, -dt));
    float time = off_course > margin_for(rows->surface[row].size) ? first_blow(scene, row) : dt;
    if (time < dt) {
        route.share = time / dt;
        route.corner = vec3_scale(velocity, time);
    }
    return route;
}

void scree_path_split(const scree_path *path, float share, scree_vec3 corner, scree_path legs[2])
{
    legs[0] = legs[1] = *path;
    legs[0].travel = corner;
    legs[0].turn = vec3_scale(path->turn, share);
    legs[1].start = point_add(path->start, corner);
    legs[1].rotation = quat_normalise(quat_mul(quat_from_turn(legs[0].turn), path->rotation));
    legs[1].travel = vec3_sub(path->travel, corner);
    legs[1].turn = vec3_sub(path->turn, legs[0].turn);
}
