/* Each kind of joint as a list of axes. */
#include "solver/joints/aim.h"

/* In a planar world, a unit direction with a smaller square that can act is taken to have none. */
#define LEAST_PLANAR_SQUARE 0.01F

/* ---- Angles ---------------------------------------------------------------------------------- */

/* 2 atan(sine / cosine), for cosine >= 0. Halved twice, the angle is small enough for a series. */
SCREE_INLINE scree_lanes angle_from_half(scree_lanes sine, scree_lanes cosine)
{
    cosine += lanes_sqrt(sine * sine + cosine * cosine);
    cosine += lanes_sqrt(sine * sine + cosine * cosine);
    scree_lanes tangent = sine / (cosine + SCREE_TINY);
    scree_lanes series = lanes_zero();
    SCREE_UNROLL
    for (int power = 15; power > 0; power -= 2) {
        series = 1.0F / (float)power - tangent * tangent * series;
    }
    return 8 * tangent * series;
}

/* The angle, plus the whole turns that bring it nearest to `last`. */
SCREE_INLINE scree_lanes unwrap(scree_lanes angle, scree_lanes last)
{
    scree_lanes turns =
        lanes_clamp((last - angle) * (0.5F / SCREE_PI), lanes_splat(-1e9F), lanes_splat(1e9F));
    scree_ints whole = lanes_truncate(turns + lanes_times_sign(lanes_splat(0.5F), turns));
    return angle + 2 * SCREE_PI * __builtin_convertvector(whole, scree_lanes);
}

/* Frame b is frame a, twisted about X and then swung about an axis across both their X axes. */
typedef struct bearing {
    scree_wide3 x_a, x_b, swing_axis;
    scree_lanes swing, twist;
} bearing;

/* Two unit vectors across `along` and each other. In a planar world the first lies in the plane. */
static void find_across(const scree_stance *now, const scree_wide4 frames[2], scree_wide3 along,
                        scree_wide3 across[2])
{
    if (now->planar) {
        scree_wide3 side = {-along.y, along.x, lanes_zero()};
        across[0] = wide3_unit_or(side, wide3_length(side), wide3_splat(vec3(1, 0, 0)));
    } else {
        across[0] = wide_rotate(frames[0], wide3_splat(vec3(0, 1, 0)));
    }
    across[1] = wide3_cross(along, across[0]);
}

static bearing bearing_of(const scree_wide4 frames[2])
{
    scree_wide4 q = wide_quat_mul(wide_quat_conjugate(frames[0]), frames[1]);
    bearing result = {.x_a = wide_axes_of(frames[0]).x,
                      .x_b = wide_axes_of(frames[1]).x,
                      .swing = angle_from_half(lanes_sqrt(q.y * q.y + q.z * q.z),
                                               lanes_sqrt(q.x * q.x + q.w * q.w)),
                      .twist = angle_from_half(lanes_times_sign(q.x, q.w), lanes_abs(q.w))};
    /* Made in a's axes, it is across X however small the swing is. */
    scree_wide3 local = {lanes_zero(), q.w * q.y - q.x * q.z, q.w * q.z + q.x * q.y};
    result.swing_axis = wide_rotate(
        frames[0], wide3_unit_or(local, wide3_length(local), wide3_splat(vec3(0, 0, 1))));
    return result;
}

/* ---- The kinds ------------------------------------------------------------------------------- */

/* The gap along a unit direction. */
static void aim_linear(scree_axis *axis, const scree_stance *now, scree_wide3 direction,
                       scree_wide3 drift)
{
    axis->position = wide3_dot(now->gap, direction);
    axis->drift = wide3_dot(drift, direction);
    if (now->planar) {
        direction.z = lanes_zero();
        direction = wide3_keep(
            lanes_greater(wide3_dot(direction, direction), lanes_splat(LEAST_PLANAR_SQUARE)),
            direction);
    }
    axis->linear = direction;
    axis->lever_a = wide3_cross(now->arm_a, direction);
    axis->lever_b = wide3_cross(now->arm_b, direction);
}

/* An angle, which grows at the relative spin . direction. */
static void aim_angular(scree_axis *axis, const scree_stance *now, scree_wide3 direction,
                        scree_lanes angle)
{
    if (now->planar) {
        scree_mask acts =
            lanes_greater(direction.z * direction.z, lanes_splat(LEAST_PLANAR_SQUARE));
        direction = (scree_wide3){.z = lanes_keep(acts, direction.z)};
    }
    axis->position = angle;
    axis->drift = lanes_zero();
    axis->linear = wide3_zero();
    axis->lever_a = axis->lever_b = direction;
}

SCREE_INLINE scree_wide3 world_axis(int index)
{
    return wide3_splat(vec3(index == 0 ? 1 : 0, index == 1 ? 1 : 0, index == 2 ? 1 : 0));
}

static void lock_origins(scree_axis axes[3], const scree_stance *now)
{
    scree_wide3 drift = gap_drift(now);
    for (int i = 0; i < 3; i++) {
        aim_linear(&axes[i], now, world_axis(i), drift);
    }
}

static void lock_rotation(scree_axis axes[3], const scree_stance *now, const scree_wide4 frames[2])
{
    scree_wide4 q = wide_quat_mul(frames[1], wide_quat_conjugate(frames[0]));
    scree_wide3 error = wide3_scale(wide3_of(q), lanes_times_sign(lanes_splat(2), q.w));
    scree_wide3 drift = spin_drift(now);
    for (int i = 0; i < 3; i++) {
        aim_angular(&axes[i], now, world_axis(i), wide3_dot(error, world_axis(i)));
        axes[i].drift = wide3_dot(drift, world_axis(i));
    }
}

/* The twist grows at spin . (x_a + x_b) / (1 + x_a . x_b), and has no meaning at a half-turn swing.
 */
static void aim_ball_drives(scree_axis axes[2], const scree_stance *now,
                            const scree_wide4 frames[2], uint32_t count)
{
    bearing turn = bearing_of(frames);
    aim_angular(&axes[0], now, turn.swing_axis, turn.swing);
    if (count > 1) {
        scree_lanes spread = lanes_max(1 + wide3_dot(turn.x_a, turn.x_b), lanes_splat(0.01F));
        aim_angular(&axes[1], now, wide3_scale(wide3_add(turn.x_a, turn.x_b), 1.0F / spread),
                    unwrap(turn.twist, axes[1].position));
    }
}

/* `axes` are its two locks, and `drive` its angle. */
static void aim_hinge(scree_axis axes[2], scree_axis *drive, const scree_stance *now,
                      const scree_wide4 frames[2])
{
    bearing turn = bearing_of(frames);
    scree_wide3 across[2];
    find_across(now, frames, turn.x_a, across);
    scree_wide3 drift = spin_drift(now);
    /* A hinge that has tilted must still let the faster body spin about its own axis. Made to spin
     * about the other's, a wheel would whirl ever wider. */
    scree_lanes of_a = wide3_dot(now->velocities->a.angular, now->velocities->a.angular);
    scree_lanes of_b = wide3_dot(now->velocities->b.angular, now->velocities->b.angular);
    scree_lanes lean = of_b / (of_a + of_b + SCREE_TINY);
    for (int i = 0; i < 2; i++) {
        scree_wide3 direction =
            wide3_sub_scaled(across[i], turn.x_b, lean * wide3_dot(turn.x_b, across[i]));
        aim_angular(&axes[i], now, direction, turn.swing * wide3_dot(turn.swing_axis, across[i]));
        axes[i].drift = wide3_dot(drift, across[i]);
    }
    aim_angular(drive, now, turn.x_a, unwrap(turn.twist, drive->position));
}

/* A rail turns with a, which is pushed where b's origin is. The third direction is along it. */
static void aim_rail(scree_axis axes[3], scree_stance now, const scree_wide3 directions[3])
{
    now.arm_a = wide3_add(now.arm_a, now.gap);
    scree_wide3 coriolis =
        wide3_cross(gap_velocity(now.velocities, now.arm_a, now.arm_b), now.velocities->a.angular);
    scree_wide3 drift = wide3_add_scaled(gap_drift(&now), coriolis, 2 * now.half_substep);
    for (int i = 0; i < 3; i++) {
        aim_linear(&axes[i], &now, directions[i], drift);
    }
}

static void aim_slider(scree_axis axes[6], const scree_stance *now, const scree_wide4 frames[2])
{
    scree_wide3 directions[3];
    directions[2] = wide_axes_of(frames[0]).x;
    find_across(now, frames, directions[2], directions);
    lock_rotation(axes, now, frames);
    aim_rail(axes + 3, *now, directions);
}

/* A hinge's two locks, a rail's two and its drive, and last the hinge's drive. */
static void aim_wheel(scree_axis axes[6], const scree_stance *now, const scree_wide4 frames[2])
{
    aim_hinge(axes, axes + 5, now, frames);
    scree_wide_axes strut = wide_axes_of(frames[0]);
    aim_rail(axes + 2, *now, (const scree_wide3[3]){strut.x, strut.z, strut.y});
}

/* Moving sideways lengthens the gap too. */
static void aim_distance(scree_axis *axis, const scree_stance *now)
{
    scree_lanes length = wide3_length(now->gap);
    scree_wide3 direction = wide3_unit_or(now->gap, length, world_axis(0));
    aim_linear(axis, now, direction, gap_drift(now));
    scree_lanes sideways = wide3_length(
        wide3_across(gap_velocity(now->velocities, now->arm_a, now->arm_b), direction));
    scree_lanes half_travel = sideways * now->half_substep;
    axis->drift += sideways * half_travel / (length + half_travel + SCREE_TINY);
}

void SCREE_WIDE(scree_aim_axes)(scree_axis *axes, scree_joint_kind kind, uint32_t drive_count,
                                const scree_stance *now, const scree_wide4 frames[2],
                                const scree_lanes *lengths)
{
    if (kind == SCREE_KIND_ROD || kind == SCREE_KIND_TETHER) {
        aim_distance(axes, now);
        axes->position -= *lengths;
        return;
    }
    if (kind == SCREE_KIND_PIN) {
        lock_origins(axes, now);
        return;
    }
    const scree_wide4 turned[2] = {wide_quat_mul(now->rotation_a, frames[0]),
                                   wide_quat_mul(now->rotation_b, frames[1])};
    if (kind == SCREE_KIND_SLIDER) {
        aim_slider(axes, now, turned);
        return;
    }
    if (kind == SCREE_KIND_WHEEL) {
        aim_wheel(axes, now, turned);
        return;
    }
    lock_origins(axes, now);
    if (kind == SCREE_KIND_BALL) {
        aim_ball_drives(axes + 3, now, turned, drive_count);
    } else if (kind == SCREE_KIND_HINGE) {
        aim_hinge(axes + 3, axes + 5, now, turned);
    } else {
        lock_rotation(axes + 3, now, turned);
    }
}
