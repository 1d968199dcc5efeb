/* From manifold records to batches. */
#include "bodies/inertia.h"
#include "bodies/state.h"
#include "solver/dents.h"
#include "solver/strain.h"
#include "solver/turning.h"

typedef struct layout {
    scree_wide3 arms[SCREE_MAX_POINTS];
    scree_lanes weights[SCREE_MAX_POINTS]; /* they add up to 1 */
    scree_wide3 offset;                    /* from A to B, where the points meet */
    scree_lanes slop;
} layout;

SCREE_INLINE scree_wide4 read_row(const scree_manifold_batch *batch, size_t offset)
{
    return wide4_read((const void *const *)batch->records, offset);
}

SCREE_INLINE void place_points(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                               const scree_wide4 rotations[2], layout *out)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_wide4 head = read_row(batch, offsetof(scree_cached_manifold, offset));
    scree_mask one_step = lanes_at_most(head.w, lanes_splat(SCREE_ONE_STEP));
    scree_wide3 normal = wide_rotate(
        rotations[0], wide3_of(read_row(batch, offsetof(scree_cached_manifold, normal))));
    scree_wide3 offset = gather_offset(rows, batch->head.a, batch->head.b);
    scree_wide_axes axes_b = wide_axes_of(rotations[1]);
    batch->normal = normal;
    scree_mask useless = ints_splat(0);
    scree_lanes stretch =
        pass->step->settings.planar ? flatten_normal(&batch->normal, &useless) : lanes_splat(1);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_wide4 point = read_row(batch, offsetof(scree_cached_manifold, points) +
                                                k * sizeof(scree_cached_point));
        scree_mask used = point_in_use(point.w) & ~useless;
        out->arms[k] = axes_apply(&axes_b, wide3_of(point));
        scree_lanes separation =
            point.w + lanes_keep(~one_step, wide3_dot(normal, wide3_add(offset, out->arms[k])));
        batch->points[k].start =
            lanes_select(used, separation * stretch, lanes_splat(SCREE_UNUSED));
        out->arms[k] = k == 0 ? out->arms[k] : wide3_select(used, out->arms[k], out->arms[0]);
    }
    out->offset = offset;
    if (mask_any(one_step)) {
        out->offset =
            wide3_add(offset, wide3_keep(one_step, wide_rotate(rotations[0], wide3_of(head))));
    }
}

/* How far the middle of an off-centre body's shape swings about its position in half a step. */
static scree_vec3 swing_of(const scree_pass *pass, uint32_t row)
{
    const scree_bodies *bodies = pass->bodies;
    if (!(bodies->rows.tag[row].flags & SCREE_IS_OFF_CENTRE)) {
        return vec3_splat(0);
    }
    scree_vec3 middle = shape_store_form(bodies->shapes, bodies_shape(bodies, row))->mass.centroid;
    middle =
        vec3_sub(vec3_scale(middle, bodies_slot_of(bodies, row)->scale), body_centre(bodies, row));
    middle = quat_rotate(bodies->rows.rotation[row], middle);
    scree_vec3 turn = vec3_scale(bodies->rows.velocity[row].angular, 0.5F * pass->step->dt);
    return vec3_sub(quat_rotate(quat_from_turn(turn), middle), middle);
}

/* The lever of a weighted ball's contact changes as it rocks. Held as the step began it would lag,
 * and rock the ball ever higher. So it is taken at the middle of the step. */
static void lead_levers(const scree_pass *pass, const scree_manifold_batch *batch, size_t points,
                        layout *shape)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_ints flags =
        gather_tag(rows, batch->head.a).flags | gather_tag(rows, batch->head.b).flags;
    for (uint32_t bits = mask_bits(ints_have(flags, SCREE_IS_OFF_CENTRE)); bits != 0;
         bits &= bits - 1) {
        uint32_t lane = lowest_bit(bits);
        if (!manifold_lasts(batch->records[lane])) {
            continue; /* it was found further along the path already */
        }
        scree_vec3 of_b = swing_of(pass, batch->head.b[lane]);
        scree_vec3 between = vec3_sub(swing_of(pass, batch->head.a[lane]), of_b);
        wide3_set_lane(&shape->offset, lane, vec3_add(wide3_lane(&shape->offset, lane), between));
        for (size_t k = 0; k < points; k++) {
            wide3_set_lane(&shape->arms[k], lane,
                           vec3_add(wide3_lane(&shape->arms[k], lane), of_b));
        }
    }
}

/* A point that can move neither body would only grow a force, and its friction with it. */
static void drop_locked_points(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                               const layout *shape)
{
    scree_two_bodies two = gather_two(pass, pass->bodies->rows.velocity, batch, true);
    uint32_t planar = pass->step->settings.planar ? SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y : 0;
    scree_ints of_a = side_locks(&batch->locks, 0) | ints_splat(planar);
    scree_ints of_b = side_locks(&batch->locks, 1) | ints_splat(planar);
    for (size_t k = 0; k < points; k++) {
        scree_lanes freedom =
            freedom_at(&two.a, of_a, wide3_add(shape->arms[k], shape->offset), batch->normal) +
            freedom_at(&two.b, of_b, shape->arms[k], batch->normal);
        batch->points[k].start = lanes_select(lanes_less(freedom, lanes_splat(SCREE_LEAST_FREEDOM)),
                                              lanes_splat(SCREE_UNUSED), batch->points[k].start);
    }
}

/* Returns the least separation. */
SCREE_INLINE scree_lanes place_centre(scree_manifold_batch *batch, size_t points, layout *shape)
{
    scree_lanes least = batch->points[0].start;
    scree_wide3 centre = shape->arms[0];
    scree_lanes separation = least;
    if (points > 1) {
        SCREE_UNROLL
        for (size_t k = 1; k < points; k++) {
            least = lanes_min(least, batch->points[k].start);
        }
        scree_lanes per_length = 1.0F / (SCREE_CENTRE_SLOPS * shape->slop);
        scree_lanes sum = lanes_zero();
        SCREE_UNROLL
        for (size_t k = 0; k < points; k++) {
            shape->weights[k] = lanes_clamp(2 - (batch->points[k].start - least) * per_length,
                                            lanes_zero(), lanes_splat(1));
            sum += shape->weights[k];
        }
        scree_lanes share = 1.0F / sum;
        centre = wide3_zero();
        separation = lanes_zero();
        SCREE_UNROLL
        for (size_t k = 0; k < points; k++) {
            shape->weights[k] *= share;
            centre = wide3_add_scaled(centre, shape->arms[k], shape->weights[k]);
            separation += batch->points[k].start * shape->weights[k];
        }
    }
    batch->arm_b = centre;
    batch->arm_a = wide3_sub_scaled(wide3_add(centre, shape->offset), batch->normal,
                                    lanes_keep(point_in_use(least), separation));
    return least;
}

/* Returns the loaded lanes. */
SCREE_INLINE scree_mask load_impulses(const scree_pass *pass, scree_manifold_batch *batch,
                                      size_t points)
{
    scree_wide4 row = read_row(batch, offsetof(scree_cached_manifold, forces));
    const scree_lanes forces[SCREE_MAX_POINTS] = {row.x, row.y, row.z, row.w};
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_batch_point *point = &batch->points[k];
        point->impulse = lanes_keep(point_in_use(point->start), forces[k]) * pass->warm_time;
        point->separation = point->start;
        point->total = lanes_zero();
    }
    return lanes_positive(total_impulse(batch, points));
}

/* What an impulse along one direction at the centre does to the spins. */
typedef struct leverage {
    scree_wide3 lever_a, lever_b, spin_a, spin_b;
} leverage;

SCREE_INLINE leverage leverage_along(const scree_manifold_batch *batch, scree_wide3 direction)
{
    scree_wide3 a = wide3_cross(batch->arm_a, direction);
    scree_wide3 b = wide3_cross(batch->arm_b, direction);
    return (leverage){a, b, spin_from(batch, 0, a), spin_from(batch, 1, b)};
}

SCREE_INLINE scree_lanes coupling(const leverage *one, const leverage *other)
{
    return wide3_dot(one->lever_a, other->spin_a) + wide3_dot(one->lever_b, other->spin_b);
}

SCREE_INLINE scree_wide_symmetric both_inertias(const scree_manifold_batch *batch)
{
    if (!batch->tensors) {
        scree_lanes rate = batch->turn_rates[0] + batch->turn_rates[1];
        scree_lanes tilt_rate = rate * batch->tilts;
        return (scree_wide_symmetric){tilt_rate, lanes_zero(), lanes_zero(),
                                      tilt_rate, lanes_zero(), rate};
    }
    const scree_wide_symmetric *a = &batch->tensors->of[0];
    const scree_wide_symmetric *b = &batch->tensors->of[1];
    return (scree_wide_symmetric){a->xx + b->xx, a->xy + b->xy, a->xz + b->xz,
                                  a->yy + b->yy, a->yz + b->yz, a->zz + b->zz};
}

SCREE_INLINE void find_levers(scree_manifold_batch *batch, size_t points, const layout *shape,
                              bool planar)
{
    scree_batch_spread *spread = batch_spread(batch, points);
    scree_wide3 second = second_tangent(batch);
    spread->twist_arm = lanes_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        scree_wide3 offset = wide3_sub(shape->arms[k], batch->arm_b);
        scree_lanes *levers = spread->levers[k];
        levers[0] = planar ? lanes_zero() : wide3_dot(offset, second);
        levers[1] = -wide3_dot(offset, batch->tangent);
        spread->twist_arm +=
            shape->weights[k] * lanes_sqrt(levers[0] * levers[0] + levers[1] * levers[1]);
    }
}

/* The least eigenvalue of the friction mass. */
SCREE_INLINE scree_lanes sliding_mass(const scree_lanes mass[3])
{
    scree_lanes mean = 0.5F * (mass[0] + mass[2]);
    scree_lanes per_mean = 1.0F / mean;
    scree_lanes half_difference = 0.5F * (mass[0] - mass[2]) * per_mean;
    scree_lanes mixed = mass[1] * per_mean;
    return mean * (1 - lanes_sqrt(half_difference * half_difference + mixed * mixed));
}

/* The centres' part in the response, with the normal for X and the tangents for Y and Z. */
static scree_wide_symmetric locked_response(const scree_manifold_batch *batch, scree_lanes of_a,
                                            scree_lanes of_b)
{
    scree_wide3 each = centres_response(&batch->locks, of_a, of_b);
    scree_wide3 second = second_tangent(batch);
    scree_wide3 by_normal = wide3_mul(each, batch->normal);
    scree_wide3 by_first = wide3_mul(each, batch->tangent);
    scree_mask locked = locked_lanes(&batch->locks);
    return (scree_wide_symmetric){
        lanes_select(locked, wide3_dot(by_normal, batch->normal), of_a + of_b),
        lanes_keep(locked, wide3_dot(by_normal, batch->tangent)),
        lanes_keep(locked, wide3_dot(by_normal, second)),
        lanes_select(locked, wide3_dot(by_first, batch->tangent), of_a + of_b),
        lanes_keep(locked, wide3_dot(by_first, second)),
        lanes_select(locked, wide3_dot(wide3_mul(each, second), second), of_a + of_b)};
}

SCREE_INLINE void find_masses(scree_manifold_batch *batch, size_t points, scree_lanes of_a,
                              scree_lanes of_b)
{
    scree_wide_symmetric centres = {of_a + of_b, lanes_zero(), lanes_zero(),
                                    of_a + of_b, lanes_zero(), of_a + of_b};
    if (SCREE_RARELY(batch->locks.any)) {
        centres = locked_response(batch, of_a, of_b);
    }
    scree_wide3 first = batch->tangent;
    scree_wide3 second = second_tangent(batch);
    leverage one = leverage_along(batch, first);
    leverage two = leverage_along(batch, second);
    scree_lanes k11 = centres.yy + coupling(&one, &one);
    scree_lanes k22 = centres.zz + coupling(&two, &two);
    /* As ratios, since the product of two inverse masses can leave the range of a float. */
    scree_lanes k12 = centres.yz + coupling(&one, &two);
    scree_lanes by_first = k12 / k11;
    scree_lanes by_second = k12 / k22;
    scree_lanes independence = lanes_max(1 - by_first * by_second, lanes_splat(1e-4F));
    batch->friction_mass[0] = 1.0F / (k11 * independence);
    batch->friction_mass[1] = -by_second * batch->friction_mass[0];
    batch->friction_mass[2] = 1.0F / (k22 * independence);
    batch->sliding_mass = sliding_mass(batch->friction_mass);

    leverage normal = leverage_along(batch, batch->normal);
    scree_lanes direct = centres.xx + coupling(&normal, &normal);
    if (points == 1) {
        batch->points[0].mass = 1.0F / direct;
        return;
    }
    scree_batch_spread *spread = batch_spread(batch, points);
    scree_wide_symmetric inertia = both_inertias(batch);
    scree_wide3 spin = wide3_add(normal.spin_a, normal.spin_b);
    scree_wide3 about_first = symmetric_apply(&inertia, first);

    spread->response = (scree_wide_symmetric){direct,
                                              wide3_dot(spin, first),
                                              wide3_dot(spin, second),
                                              wide3_dot(about_first, first),
                                              wide3_dot(about_first, second),
                                              wide3_dot(symmetric_apply(&inertia, second), second)};
    scree_lanes twisting = wide3_dot(symmetric_apply(&inertia, batch->normal), batch->normal);
    spread->twist_mass = lanes_keep(lanes_positive(twisting), 1.0F / (twisting + SCREE_TINY));
    for (size_t k = 0; k < points; k++) {
        scree_wide3 row = {lanes_splat(1), spread->levers[k][0], spread->levers[k][1]};
        batch->points[k].mass = 1.0F / wide3_dot(row, symmetric_apply(&spread->response, row));
    }
}

SCREE_INLINE void find_inertia(const scree_pass *pass, scree_manifold_batch *batch, int side,
                               const scree_wide_velocity *velocity)
{
    const scree_bodies *bodies = pass->bodies;
    const uint32_t *at = side == 0 ? batch->head.a : batch->head.b;
    scree_wide_principal principal = gather_principal(bodies, at);
    if (batch->tensors) {
        batch->tensors->of[side] =
            gather_inverse_inertia(bodies, at, &principal, gather_rotations(pass, at, batch->turns),
                                   velocity, pass->step->settings.planar);
    } else {
        batch->turn_rates[side] =
            inverse_inertia_factor(&principal, velocity) / principal.moments.x;
    }
}

void SCREE_WIDE(scree_weigh_manifolds)(const scree_pass *pass, scree_manifold_batch *batch,
                                       size_t points, bool anchored)
{
    bool planar = pass->step->settings.planar;
    scree_two_bodies two = gather_two(pass, pass->bodies->rows.velocity, batch, anchored);
    batch->tilts = planar ? 0 : 1;
    if (!anchored) {
        find_inertia(pass, batch, 0, &two.a);
    } else if (batch->tensors) {
        batch->tensors->of[0] = (scree_wide_symmetric){lanes_zero(), lanes_zero(), lanes_zero(),
                                                       lanes_zero(), lanes_zero(), lanes_zero()};
    } else {
        batch->turn_rates[0] = lanes_zero();
    }
    find_inertia(pass, batch, 1, &two.b);
    find_masses(batch, points, two.a.inverse_mass, two.b.inverse_mass);
    if (planar) {
        batch->friction_mass[1] = batch->friction_mass[2] = lanes_zero();
        batch->sliding_mass = batch->friction_mass[0];
    }
    batch->idle = batch->factored = false;
}

/* Returns the lanes in which every pivot is at least SCREE_LEAST_BLOCK_RESPONSE of its `scale`. */
static scree_mask invert(scree_wide_symmetric *inverse, const scree_wide_symmetric *m,
                         scree_lanes scale)
{
    /* By L D L^T, whose factors are ratios and so stay within the range of a float. */
    scree_lanes least = SCREE_LEAST_BLOCK_RESPONSE * scale;
    scree_lanes d1 = 1.0F / m->xx;
    scree_lanes l21 = m->xy * d1;
    scree_lanes l31 = m->xz * d1;
    scree_lanes second = m->yy - l21 * m->xy;
    scree_lanes d2 = 1.0F / lanes_max(second, least);
    scree_lanes mixed = m->yz - l21 * m->xz;
    scree_lanes l32 = mixed * d2;
    scree_lanes third = m->zz - l31 * m->xz - l32 * mixed;
    scree_lanes d3 = 1.0F / lanes_max(third, least);
    scree_lanes corner = l21 * l32 - l31;
    *inverse = (scree_wide_symmetric){d1 + l21 * l21 * d2 + corner * corner * d3,
                                      -l21 * d2 - corner * l32 * d3,
                                      corner * d3,
                                      d2 + l32 * l32 * d3,
                                      -l32 * d3,
                                      d3};
    return lanes_greater(second, least) & lanes_greater(third, least);
}

void SCREE_WIDE(scree_factor_manifolds)(scree_manifold_batch *batch, size_t points)
{
    scree_batch_spread *spread = batch_spread(batch, points);
    scree_wide3 rows[SCREE_MAX_POINTS];
    for (size_t k = 0; k < points; k++) {
        rows[k] =
            wide3_keep(point_in_use(batch->points[k].start),
                       (scree_wide3){lanes_splat(1), spread->levers[k][0], spread->levers[k][1]});
    }
    batch->factored = true;
    if (points == 2) {
        scree_lanes first = 1.0F / batch->points[0].mass;
        scree_wide_symmetric own = {
            .xx = first,
            .xy = wide3_dot(rows[0], symmetric_apply(&spread->response, rows[1])),
            .yy = 1.0F / batch->points[1].mass,
            .zz = first};
        spread->has_block = invert(&spread->block_mass, &own, 10 * own.yy);
        return;
    }
    scree_wide3 x = wide3_zero();
    scree_wide3 y = wide3_zero();
    scree_wide3 z = wide3_zero();
    for (size_t k = 0; k < points; k++) {
        x = wide3_add(x, rows[k]);
        y = wide3_add_scaled(y, rows[k], rows[k].y);
        z = wide3_add_scaled(z, rows[k], rows[k].z);
    }
    scree_wide3 by_x = symmetric_apply(&spread->response, x);
    scree_wide3 by_y = symmetric_apply(&spread->response, y);
    scree_wide_symmetric whole = {
        wide3_dot(by_x, x), wide3_dot(by_x, y),
        wide3_dot(by_x, z), wide3_dot(by_y, y),
        wide3_dot(by_y, z), wide3_dot(symmetric_apply(&spread->response, z), z)};
    scree_lanes scale = whole.xx * (y.y + z.z) * (1.0F / SCREE_MAX_POINTS);
    /* In a planar world no lever lies along Z. */
    whole.yy = batch->tilts > 0 ? whole.yy : scale;
    spread->has_block = invert(&spread->block_mass, &whole, scale);
}

/* A body that is pressed deep into something fixed, or met by something fast, may be forced through
 * it while hardly moving itself. What spins fast may have passed it between two looks ahead. */
SCREE_INLINE void watch_squeezed(const scree_pass *pass, const scree_manifold_batch *batch,
                                 scree_lanes least, scree_lanes size)
{
    scree_wide_velocity a = gather_velocity(pass->bodies->rows.velocity, batch->head.a);
    scree_lanes speed = wide3_length(wide3_add(a.linear, wide3_cross(a.angular, batch->arm_a)));
    scree_lanes turn = wide3_dot(a.angular, a.angular) * (pass->step->dt * pass->step->dt);
    scree_mask squeezed = lanes_less(least - speed * pass->step->dt, -0.25F * size) |
                          lanes_greater(turn, lanes_splat(SCREE_LINEAR_TURN * SCREE_LINEAR_TURN));
    for (uint32_t bits = mask_bits(squeezed); bits != 0; bits &= bits - 1) {
        pass->watched[batch->head.b[lowest_bit(bits)]] = 1;
    }
}

SCREE_INLINE void fill_batch(const scree_pass *pass, scree_manifold_batch *batch, size_t points,
                             bool anchored)
{
    const scree_rows *rows = &pass->bodies->rows;
    const scree_wide4 rotations[2] = {SCREE_GATHER(rows->rotation, batch->head.a),
                                      SCREE_GATHER(rows->rotation, batch->head.b)};
    scree_wide_surface surface_a = gather_surface(rows, batch->head.a);
    scree_wide_surface surface_b = gather_surface(rows, batch->head.b);

    batch->friction_coefficient = surface_a.friction_root * surface_b.friction_root;

    layout shape;
    scree_lanes size = lanes_min(surface_a.size, surface_b.size);
    shape.slop = wide_slop_for(size, pass->bodies->fall);
    place_points(pass, batch, points, rotations, &shape);
    batch->locks.any = false;
    if (batch->tensors) {
        load_pair_locks(&batch->locks, pass->bodies, batch->head.a, batch->head.b);
        lead_levers(pass, batch, points, &shape);
    }
    if (SCREE_RARELY(batch->locks.any)) {
        drop_locked_points(pass, batch, points, &shape);
    }
    batch->tangent = wide3_perpendicular(batch->normal);
    scree_lanes least = place_centre(batch, points, &shape);
    if (anchored) {
        watch_squeezed(pass, batch, least, surface_b.size);
    }
    loosen_dents(batch, least, anchored ? surface_b.size : size, anchored);
    if (pass->step->settings.planar) {
        /* Nothing may slip along Z, and a kinematic body must not drag anything that way. */
        batch->arm_a.z = batch->arm_b.z = lanes_zero();
    }
    if (points > 1) {
        find_levers(batch, points, &shape, pass->step->settings.planar);
    }
    scree_mask loaded = load_impulses(pass, batch, points);
    batch->idle = !mask_any(loaded);

    scree_wide4 friction = read_row(batch, offsetof(scree_cached_manifold, friction));
    scree_lanes length = lanes_keep(loaded, lanes_splat(pass->warm_time));
    scree_wide3 impulse = wide3_scale(wide3_of(friction), length);
    batch->friction[0] = wide3_dot(impulse, batch->tangent);
    batch->friction[1] = wide3_dot(impulse, second_tangent(batch));
    batch->total_friction[0] = batch->total_friction[1] = lanes_zero();
    if (points > 1) {
        batch_spread(batch, points)->twist = friction.w * length;
        batch_spread(batch, points)->total_twist = lanes_zero();
    }
}

/* One scalar, safely above the response about every axis, and exact for spheres. */
SCREE_INLINE scree_lanes rolling_response(const scree_manifold_batch *batch)
{
    scree_wide_symmetric m = both_inertias(batch);
    scree_lanes x = m.xx + lanes_abs(m.xy) + lanes_abs(m.xz);
    scree_lanes y = m.yy + lanes_abs(m.xy) + lanes_abs(m.yz);
    scree_lanes z = m.zz + lanes_abs(m.xz) + lanes_abs(m.yz);
    return lanes_max(x, lanes_max(y, z));
}

SCREE_INLINE void warm_start(const scree_pass *pass, const scree_run *run, uint32_t index,
                             size_t points)
{
    const scree_manifold_batch *batch = manifold_batch(run, index, points);
    scree_wide3 sum = wide3_zero();
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        sum = add_point_impulse(sum, batch, points, k, batch->points[k].impulse);
    }
    scree_two_bodies two = gather_two(pass, pass->motions.velocity, batch, run->anchored);
    push_all(&two, batch, points, sum, batch->friction,
             points > 1 ? batch_spread(batch, points)->twist : lanes_zero());
    if (run->rolling) {
        scree_wide_rolling *rolling = &run->rolling[index];
        load_rolling(rolling, pass, run, &batch->head, batch->records, rolling_response(batch));
        turn_two(&two, batch, rolling->impulse);
    }
    scatter_two(pass->motions.velocity, batch, &two, run->anchored);
}

/* To the bit, so that to take it for zero changes no sign. */
SCREE_INLINE bool is_still(const scree_wide_velocity *body)
{
    scree_ints bits = (scree_ints)body->linear.x | (scree_ints)body->linear.y |
                      (scree_ints)body->linear.z | (scree_ints)body->angular.x |
                      (scree_ints)body->angular.y | (scree_ints)body->angular.z;
    return !mask_any(ints_have(bits, UINT32_MAX));
}

/* Sets the push-out, and returns the lanes that are due to be struck. */
SCREE_INLINE scree_mask read_motions(const scree_pass *pass, scree_run *run,
                                     scree_manifold_batch *batch, size_t points)
{
    scree_two_bodies two = gather_two(pass, pass->bodies->rows.velocity, batch, true);
    batch->still = run->anchored && is_still(&two.a);
    run->overlaps.uneven |=
        !run->anchored && mask_any(are_uneven(two.a.inverse_mass, two.b.inverse_mass));
    batch->push_out = push_out_for(pass, lanes_min(two.a.radius, two.b.radius));
    scree_wide3 x = wide3_scale(project(batch, points, &two).x, lanes_splat(pass->substep));
    scree_mask due = ints_splat(0);
    SCREE_UNROLL
    for (size_t k = 0; k < points; k++) {
        due |= falls_due(pass, batch->points[k].start, point_speed(batch, points, k, x));
    }
    return due;
}

static void take_material(const scree_pass *pass, const scree_run *run, uint32_t index,
                          size_t points)
{
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    const scree_wide_material *material = &run->materials[index];
    SCREE_WIDE(scree_load_material)
    (pass, run, index, &batch->head, batch->records, &batch->friction_coefficient);
    if (material->coheres) {
        bond_touching(&run->materials[index], least_separation(batch, points));
        push_evenly(pass, pass->motions.velocity, batch, points, run->anchored, -pull_of(material));
    }
}

static void ease(const scree_pass *pass, scree_manifold_batch *batch, size_t points, bool anchored)
{
    scree_thinner thinner = gather_thinner(pass, batch->head.a, batch->head.b, anchored);
    /* A dent keeps its haste. */
    scree_lanes least = least_separation(batch, points) * lanes_max(batch->share, lanes_splat(1));
    batch->push_out = eased_push_out(
        pass, batch->push_out, least, batch->idle ? lanes_zero() : load_speed(batch, points),
        thinner.per_thickness, contact_softness(pass, points, anchored));
}

/* A batch ahead of the rest, so that its records are on their way meanwhile. */
static void list_batch(scree_run *run, uint32_t index, size_t points)
{
    scree_manifold_batch *batch = manifold_batch(run, index, points);
    scree_ints siblings = list_contacts(run, index, &batch->head, batch->records);
    scree_ints sharers = points > 1 ? siblings + 1 : ints_splat(1);
    batch->share = 1.0F / __builtin_convertvector(sharers, scree_lanes);
    batch->tensors = run->tensors ? (scree_tensors *)run->tensors + index : NULL;
    batch->still = false;
    prefetch_records(batch->records, 0, sizeof(scree_cached_manifold));
}

SCREE_INLINE uint32_t prepare(const scree_pass *pass, scree_run *run, size_t points)
{
    uint32_t due = 0;
    list_batch(run, 0, points);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        scree_manifold_batch *batch = manifold_batch(run, index, points);
        const char *next = (const char *)manifold_batch(run, index + 1, points);
        size_t size = SCREE_MANIFOLD_BATCH_SIZE(points);
        prefetch_part(next, size, 0, 4);
        batch->turns =
            batch->tensors && (turning_lanes(pass, batch->head.b) != 0 ||
                               (!run->anchored && turning_lanes(pass, batch->head.a) != 0));
        fill_batch(pass, batch, points, run->anchored);
        prefetch_part(next, size, 1, 4);
        if (index + 1 < run_batch_count(run)) {
            list_batch(run, index + 1, points);
        }
        due |= set_due(&run->states[index], read_motions(pass, run, batch, points));
        prefetch_part(next, size, 2, 4);
        if (!batch->idle || run->rolling) {
            SCREE_WIDE(scree_weigh_manifolds)(pass, batch, points, run->anchored);
            prefetch_part(next, size, 3, 4);
            warm_start(pass, run, index, points);
        }
        if (run_material(run, index)) {
            take_material(pass, run, index, points);
        }
        if (pass->refined) {
            ease(pass, batch, points, run->anchored);
        }
    }
    return due;
}

uint32_t SCREE_WIDE(scree_prepare_manifolds)(const scree_pass *pass, scree_run *run)
{
    if (run->kind == SCREE_CONTACT_ONE_POINT) {
        return prepare(pass, run, 1);
    }
    return run->kind == SCREE_CONTACT_TWO_POINTS ? prepare(pass, run, 2) : prepare(pass, run, 4);
}
