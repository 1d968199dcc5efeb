/* The solver holds a contact's arms as they were when the step began, or when the pair met. Both
 * bodies have moved since, so that pose is found again: from the record where it has it, and else
 * by going back along their velocities. */
#include "events/loads.h"

#include "events/overlap.h"
#include "events/points.h"
#include "shapes/precise.h"

/* One bond, as one of its bodies feels it. */
typedef struct feeling {
    scree_load_sum *sum;
    bool is_b;
} feeling;

/* `torque` and `force` are those on B. */
static void add_couple(feeling side, scree_vec3 torque)
{
    scree_precise own = precise(side.is_b ? torque : vec3_negate(torque));
    side.sum->terms[3] += own.x;
    side.sum->terms[4] += own.y;
    side.sum->terms[5] += own.z;
}

static void add_moments(feeling side, scree_vec3 own_arm, scree_vec3 force)
{
    scree_precise r = precise(own_arm);
    scree_precise f = precise(side.is_b ? force : vec3_negate(force));
    scree_precise torque = precise_cross(r, f);
    const scree_load_sum more = {.terms = {f.x, f.y, f.z, torque.x, torque.y, torque.z, r.x * f.x,
                                           r.y * f.y, r.z * f.z, 0.5 * (r.x * f.y + r.y * f.x),
                                           0.5 * (r.y * f.z + r.z * f.y),
                                           0.5 * (r.z * f.x + r.x * f.z)}};
    load_sum_add(side.sum, &more);
}

static scree_vec3 relative_velocity(const scree_rows *rows, scree_bond bond)
{
    return vec3_sub(rows->velocity[bond.b].linear, rows->velocity[bond.a].linear);
}

/* Two that have flown apart are taken back to where they touched. */
static void add_spheres(feeling side, const scree_rows *rows, scree_bond bond, float dt)
{
    scree_vec3 offset = rows_offset(rows, bond.a, bond.b);
    scree_vec3 travel = vec3_scale(relative_velocity(rows, bond), dt);
    float radius_a = rows->velocity[bond.a].radius;
    float radius_b = rows->velocity[bond.b].radius;
    float excess = vec3_dot(offset, offset) - (radius_a + radius_b) * (radius_a + radius_b);
    float parting = vec3_dot(offset, travel);
    float square = parting * parting - vec3_dot(travel, travel) * excess;
    float share = 1;
    if (excess > 0 && parting > 0) {
        share = float_min(excess / (parting + sqrtf(float_max(square, 0))), 1);
    }
    scree_vec3 normal = vec3_unit_or(vec3_add_scaled(offset, travel, -share), vec3(0, 1, 0));
    add_moments(side, vec3_scale(normal, side.is_b ? -radius_b : radius_a),
                *link_mean_force(bond.link));
}

/* A's rotation `dt` ago, by way of the body that turns less. */
static scree_quat first_rotation(const scree_rows *rows, scree_bond bond, float dt)
{
    const scree_cached_manifold *manifold = link_record(bond.link);
    scree_vec3 spin_a = rows->velocity[bond.a].angular;
    scree_vec3 spin_b = rows->velocity[bond.b].angular;
    if (rows->tag[bond.a].flags & SCREE_IS_ANCHORED ||
        vec3_dot(spin_a, spin_a) <= vec3_dot(spin_b, spin_b)) {
        return quat_mul(quat_from_turn(vec3_scale(spin_a, -dt)), rows->rotation[bond.a]);
    }
    scree_quat b = quat_mul(quat_from_turn(vec3_scale(spin_b, -dt)), rows->rotation[bond.b]);
    return quat_mul(b, quat_conjugate(manifold->rotation));
}

/* From A's position to B's, as the points met. */
static scree_vec3 offset_at_meeting(const scree_rows *rows, scree_bond bond, scree_quat rotation_a,
                                    float dt)
{
    const scree_cached_manifold *manifold = link_record(bond.link);
    if (manifold_lasts(manifold)) {
        return quat_rotate(rotation_a, manifold->offset);
    }
    scree_vec3 after = relative_velocity(rows, bond);
    float inverse_mass = rows->velocity[bond.a].inverse_mass + rows->velocity[bond.b].inverse_mass;
    float speed = vec3_length(vec3_add_scaled(after, manifold->mean_force, -dt * inverse_mass));
    float lead = vec3_length(manifold->offset);
    float wait = lead < speed * dt ? lead / speed : lead > 0 ? dt : 0;
    return vec3_add_scaled(rows_offset(rows, bond.a, bond.b), after, wait - dt);
}

/* Each point pushes along the normal. Friction is what is left of the force, and acts where the
 * solver has it: at the centre of the points that are nearest to touching. */
static void add_manifold(feeling side, const scree_bodies *bodies, scree_bond bond, float dt)
{
    const scree_rows *rows = &bodies->rows;
    const scree_cached_manifold *manifold = link_record(bond.link);
    scree_quat rotation_a = first_rotation(rows, bond, dt * (1 - link_delay(bond.link)));
    scree_quat rotation_b = quat_mul(rotation_a, manifold->rotation);
    scree_vec3 normal = quat_rotate(rotation_a, manifold->normal);
    scree_vec3 offset = offset_at_meeting(rows, bond, rotation_a, dt);
    bool lasting = manifold_lasts(manifold);
    int count = kind_points(code_kind(bond.link->code));
    scree_vec3 arms[SCREE_MAX_POINTS];
    float gaps[SCREE_MAX_POINTS];
    float least = SCREE_HUGE;
    for (int k = 0; k < count; k++) {
        arms[k] = quat_rotate(rotation_b, manifold->points[k].arm);
        gaps[k] =
            manifold->points[k].base + (lasting ? vec3_dot(normal, vec3_add(offset, arms[k])) : 0);
        least = float_min(least, gaps[k]);
    }
    scree_vec3 to_b =
        side.is_b ? vec3_splat(0) : vec3_add_scaled(offset, normal, lasting ? -least : 0);
    float per_length = 1 / (SCREE_CENTRE_SLOPS * pair_slop(bodies, bond.a, bond.b));
    scree_vec3 friction = manifold->mean_force;
    scree_vec3 centre = vec3_splat(0);
    float weights = 0;
    for (int k = 0; k < count; k++) {
        if (manifold->points[k].base < SCREE_UNUSED) {
            scree_vec3 push = vec3_scale(normal, manifold->mean_forces[k]);
            add_moments(side, vec3_add(to_b, arms[k]), push);
            friction = vec3_sub(friction, push);
            float weight = float_clamp(2 - (gaps[k] - least) * per_length, 0, 1);
            centre = vec3_add_scaled(centre, arms[k], weight);
            weights += weight;
        }
    }
    add_moments(side, vec3_add_scaled(to_b, centre, 1 / float_max(weights, 1)), friction);
    add_couple(side, vec3_scale(normal, link_mean_twist(bond.link)));
}

static bool bond_acted(scree_bond bond)
{
    return link_load(bond.link) > 0 || !vec3_is_zero(*link_mean_force(bond.link));
}

static void add_bond(feeling side, const scree_bodies *bodies, scree_bond bond, float dt)
{
    scree_contact_kind kind = code_kind(bond.link->code);
    if (kind == SCREE_CONTACT_SPHERES) {
        add_spheres(side, &bodies->rows, bond, dt);
    } else {
        add_manifold(side, bodies, bond, dt);
    }
    if (bond.link->code & SCREE_LINK_ROLLING) {
        add_couple(side, link_rolling(bond.link)->mean_torque);
    }
}

void scree_add_loads(scree_load_sum *sum, const scree_bodies *bodies, uint32_t subject,
                     uint32_t owner, float dt)
{
    if (!bodies_slot_lives(bodies, owner)) {
        return;
    }
    uint32_t row = bodies_row(bodies, owner);
    scree_history history = bodies->rows.history[row];
    uint32_t counted = SCREE_NONE; /* links to one body are adjacent */
    for (uint32_t i = 0; i < history.link_count; i++) {
        const scree_link *link = &history.links[i];
        scree_bond bond;
        if ((owner != subject && link->other != subject) ||
            !scree_bond_find(bodies, row, link, &bond)) {
            continue;
        }
        bool acted = bond_acted(bond);
        if (acted) {
            feeling side = {sum, (bond.b == row) == (owner == subject)};
            add_bond(side, bodies, bond, dt);
        }
        scree_contact points[SCREE_MAX_POINTS];
        if (link->other != counted && (acted || scree_bond_points(bodies, bond, points) > 0)) {
            counted = link->other;
            sum->contact_count++;
        }
    }
}
