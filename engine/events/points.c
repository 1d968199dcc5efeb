/* A record describes the start of its step. It still serves for bodies that have hardly moved. The
 * others are collided again, and each recorded force goes to the nearest new point. */
#include "events/points.h"

#include "events/overlap.h"
#include "narrowphase/pair_frame.h"

/* A record serves until its bodies have moved this many slops against each other. Its separations
 * are then out by a tenth of a slop at most. */
#define FRESH_SLOPS 2.0F

/* Doublings of the reach, to find a body that has bounced or been put far away. */
enum { MOST_WIDENINGS = 32 };

/* In world axes. */
typedef struct spread {
    int count;
    scree_vec3 normal;
    scree_vec3 arms[SCREE_MAX_POINTS]; /* from B's position to its surface */
    float separations[SCREE_MAX_POINTS];
    float shares[SCREE_MAX_POINTS]; /* of the force */
} spread;

static void spread_of_spheres(const scree_rows *rows, scree_bond bond, spread *out)
{
    scree_vec3 offset = rows_offset(rows, bond.a, bond.b);
    float radius = rows->velocity[bond.b].radius;
    out->count = 1;
    out->normal = vec3_unit_or(offset, vec3(0, 1, 0));
    out->arms[0] = vec3_scale(out->normal, -radius);
    out->separations[0] = vec3_length(offset) - (rows->velocity[bond.a].radius + radius);
    out->shares[0] = link_load(bond.link) > 0 ? 1 : 0;
}

/* The separations mean nothing in a one-step manifold. */
static void spread_of_record(const scree_rows *rows, scree_bond bond, spread *out)
{
    const scree_cached_manifold *manifold = link_record(bond.link);
    scree_vec3 offset = rows_offset(rows, bond.a, bond.b);
    float load = link_load(bond.link);
    out->count = 0;
    out->normal = quat_rotate(rows->rotation[bond.a], manifold->normal);
    for (int k = 0; k < kind_points(code_kind(bond.link->code)); k++) {
        if (manifold->points[k].base < SCREE_UNUSED) {
            scree_vec3 arm = quat_rotate(rows->rotation[bond.b], manifold->points[k].arm);
            out->arms[out->count] = arm;
            out->separations[out->count] =
                manifold->points[k].base + vec3_dot(out->normal, vec3_add(offset, arm));
            out->shares[out->count++] = load > 0 ? manifold->mean_forces[k] / load : 0;
        }
    }
}

static scree_transform b_in_a(const scree_rows *rows, scree_bond bond)
{
    scree_quat to_a = quat_conjugate(rows->rotation[bond.a]);
    return (scree_transform){quat_rotate(to_a, rows_offset(rows, bond.a, bond.b)),
                             quat_mul(to_a, rows->rotation[bond.b])};
}

/* No point of B has moved further against A since a lasting manifold was made. */
static float drift_of(const scree_rows *rows, scree_bond bond,
                      const scree_cached_manifold *manifold)
{
    scree_transform now = b_in_a(rows, bond);
    scree_quat change = quat_mul(now.rotation, quat_conjugate(manifold->rotation));
    return vec3_length(vec3_sub(now.position, manifold->offset)) +
           2 * vec3_length(quat_axis_part(change)) * rows->velocity[bond.b].radius;
}

/* In the first lane, and in A's axes. */
static void collide_now(const scree_bodies *bodies, scree_bond bond, float reach,
                        scree_wide_manifold *manifold)
{
    const scree_rows *rows = &bodies->rows;
    scree_transform pose = b_in_a(rows, bond);
    scree_quat turn = pose.rotation;
    scree_pair_frame pair = {
        .shapes = {wide3_splat(rows->extent[bond.a].core),
                   wide3_splat(rows->extent[bond.b].core),
                   lanes_splat(rows->extent[bond.a].rounding),
                   lanes_splat(rows->extent[bond.b].rounding),
                   {wide3_splat(pose.position),
                    wide4_of(wide3_splat(quat_axis_part(turn)), lanes_splat(turn.w))},
                   lanes_splat(pair_slop(bodies, bond.a, bond.b)),
                   lanes_splat(reach)},
        .flags_a = ints_splat(rows->tag[bond.a].flags),
        .radius_b = lanes_splat(rows->velocity[bond.b].radius)};
    const scree_cached_manifold *cached = link_record(bond.link);
    scree_pieces pieces =
        bond.link->code & SCREE_LINK_PIECES ? *record_pieces(cached) : (scree_pieces){0};
    /* The kernels read every lane, in use or not. */
    scree_pieces *lanes[SCREE_LANES];
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        pair.a[lane] = bond.a;
        pair.b[lane] = bond.b;
        lanes[lane] = &pieces;
    }
    if (mask_any(pair_frame_needs_crop(&pair))) {
        scree_pair_frame_crop(&pair, 0, rows);
    }
    scree_pair_frame_cross(&pair, 0, rows, rows->cell ? pieces.image : 0);
    manifold->normal = wide3_splat(cached->normal);
    SCREE_WIDE(scree_pair_frame_collide_pieces)(&pair, bodies, lanes, 1, manifold);
}

static void hand_on_shares(const spread *old, spread *out)
{
    for (int j = 0; j < old->count; j++) {
        int nearest = 0;
        float least = SCREE_HUGE;
        for (int k = 0; k < out->count; k++) {
            float distance = vec3_length(vec3_sub(out->arms[k], old->arms[j]));
            nearest = distance < least ? k : nearest;
            least = float_min(distance, least);
        }
        out->shares[nearest] += old->shares[j];
    }
}

static void renew_spread(const scree_bodies *bodies, scree_bond bond, spread *points)
{
    const scree_rows *rows = &bodies->rows;
    bool pushed = link_load(bond.link) > 0;
    float reach = margin_for(float_min(rows->surface[bond.a].size, rows->surface[bond.b].size));
    scree_wide_manifold manifold;
    collide_now(bodies, bond, reach, &manifold);
    for (int i = 0; pushed && manifold.distance[0] > reach && i < MOST_WIDENINGS; i++) {
        reach = 2 * manifold.distance[0];
        collide_now(bodies, bond, reach, &manifold);
    }
    scree_quat rotation = rows->rotation[bond.a];
    spread fresh = {.normal = quat_rotate(rotation, wide3_lane(&manifold.normal, 0))};
    for (int k = 0; k < manifold.most_points && (pushed || !manifold.inactive_edge[0]); k++) {
        if (manifold.separations[k][0] < SCREE_UNUSED) {
            fresh.arms[fresh.count] = quat_rotate(rotation, wide3_lane(&manifold.arms[k], 0));
            fresh.separations[fresh.count++] = manifold.separations[k][0];
        }
    }
    hand_on_shares(points, &fresh);
    *points = fresh;
}

static void spread_of_manifold(const scree_bodies *bodies, scree_bond bond, float slop, spread *out)
{
    const scree_cached_manifold *manifold = link_record(bond.link);
    bool lasting = manifold_lasts(manifold);
    float drift = lasting ? drift_of(&bodies->rows, bond, manifold) : SCREE_HUGE;
    if (lasting && manifold->distance - drift > slop && link_load(bond.link) <= 0) {
        out->count = 0;
        return;
    }
    spread_of_record(&bodies->rows, bond, out);
    if (drift > FRESH_SLOPS * slop) {
        renew_spread(bodies, bond, out);
    }
}

bool scree_bond_find(const scree_bodies *bodies, uint32_t owner, const scree_link *link,
                     scree_bond *bond)
{
    if (code_kind(link->code) == SCREE_CONTACT_GAP || !bodies_slot_lives(bodies, link->other)) {
        return false;
    }
    *bond = bond_of(bodies, owner, link);
    if (!(link->code & SCREE_LINK_PIECES)) {
        return true;
    }
    /* A sleeper keeps an open link to a body that was destroyed too far away to wake it. */
    const scree_pieces *pieces = record_pieces(link_record(link));
    return pieces->a < scree_form_piece_count(bodies_form(bodies, bond->a)) &&
           pieces->b < scree_form_piece_count(bodies_form(bodies, bond->b));
}

int scree_bond_points(const scree_bodies *bodies, scree_bond bond,
                      scree_contact out[SCREE_MAX_POINTS])
{
    const scree_rows *rows = &bodies->rows;
    float slop = pair_slop(bodies, bond.a, bond.b);
    spread points;
    if (code_kind(bond.link->code) == SCREE_CONTACT_SPHERES) {
        spread_of_spheres(rows, bond, &points);
    } else {
        spread_of_manifold(bodies, bond, slop, &points);
    }
    int count = 0;
    for (int k = 0; k < points.count; k++) {
        float separation = points.separations[k];
        if (points.shares[k] <= 0 && separation > slop) {
            continue;
        }
        scree_vec3 arm = vec3_add_scaled(points.arms[k], points.normal,
                                         -float_max(separation, 0.5F * separation));
        scree_contact *contact = &out[count++];
        *contact =
            (scree_contact){.a = bodies_handle(bodies, rows->tag[bond.a].slot),
                            .b = bodies_handle(bodies, rows->tag[bond.b].slot),
                            .point = point_add(rows->position[bond.b], arm),
                            .normal = points.normal,
                            .separation = separation,
                            .force = vec3_scale(*link_mean_force(bond.link), points.shares[k])};
        if (bond.link->code & SCREE_LINK_PIECES) {
            const scree_pieces *pieces = record_pieces(link_record(bond.link));
            contact->part_a = scree_form_part(bodies_form(bodies, bond.a), pieces->a);
            contact->part_b = scree_form_part(bodies_form(bodies, bond.b), pieces->b);
        }
    }
    return count;
}
