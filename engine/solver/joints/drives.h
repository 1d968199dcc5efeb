/* A spring, a motor and a limit on one coordinate of eight joints. */
#ifndef SCREE_SOLVER_JOINTS_DRIVES_H
#define SCREE_SOLVER_JOINTS_DRIVES_H

#include "solver/joints/joint_batch.h"

/* How a pass treats joints. The biased one closes errors softly, and the relaxing one takes the
 * speed of that away again. */
typedef struct scree_manner {
    const scree_wide_softness *locks, *limits;
    float landing_rate; /* 1/s: from the gap to a limit, to the speed at which it may close */
    bool biased;
    float overshoot; /* the factor on what the relaxing pass gives a lock */
} scree_manner;

/* Each part is harmless when it is switched off, so that no lane needs a mask. */
typedef struct scree_drive {
    scree_lanes spring, motor, limit; /* impulses */
    scree_lanes spring_scale, spring_rate, target;
    scree_lanes motor_speed, motor_most;
    scree_lanes lower, upper;
} scree_drive;

/* The drive on which a joint's motor acts. */
static inline uint32_t motor_drive_of(const scree_joint_def *def)
{
    return def->type == SCREE_JOINT_WHEEL;
}

static inline scree_joint_limit drive_limit_of(const scree_joint_def *def, uint32_t drive)
{
    if (drive == 0) {
        return def->limit;
    }
    return def->type == SCREE_JOINT_BALL ? def->twist : (scree_joint_limit){0};
}

/* Drive `index` of the batch's joints. Returns the angles that they last had. */
scree_lanes SCREE_WIDE(scree_load_drive)(scree_drive *drive, const scree_joint_batch *batch,
                                         uint32_t index, const scree_pass *pass);

/* Then its springs. `heft` is the true mass on the axis, over the share that the solver works with.
 */
void SCREE_WIDE(scree_load_springs)(scree_drive *drive, const scree_joint_batch *batch,
                                    const scree_lanes *heft, float substep);

/* A limit is landed on within the time of a coarse sub-step, however fine the real ones are. A
 * sharper blow would come back out of the joints behind it, which cannot settle as fast. */
static inline float landing_rate(const scree_pass *pass)
{
    return pass->inverse_substep * pass->firmness / pass->damping;
}

typedef struct scree_coordinate {
    scree_lanes position, speed;
    scree_lanes response, mass; /* the speed that a unit impulse gives, and its inverse or zero */
} scree_coordinate;

/* The push of one end of a range. `halt` would stop the coordinate dead. An open end lets its gap
 * close at the landing rate and no faster. */
SCREE_INLINE scree_lanes stop_impulse(scree_lanes halt, scree_lanes mass, scree_lanes gap,
                                      scree_mask has_play, const scree_manner *how)
{
    scree_lanes open = halt - mass * gap * how->landing_rate;
    scree_lanes closed =
        how->biased ? how->limits->mass_scale * (halt - mass * gap * how->limits->bias_rate) : halt;
    return lanes_max(lanes_select(lanes_positive(gap) & has_play, open, closed), lanes_zero());
}

/* The fastest that one end of a range may be approached. */
SCREE_INLINE scree_lanes allowed_speed(scree_lanes gap, const scree_manner *how)
{
    scree_lanes closed = how->biased ? gap * how->limits->bias_rate : lanes_zero();
    return lanes_select(lanes_positive(gap), gap * how->landing_rate, closed);
}

/* Returns the drive's whole impulse. The limit comes last, so that it wins. A spring is a force,
 * and so is not relaxed. */
SCREE_INLINE scree_lanes solve_drive(scree_drive *drive, scree_coordinate now,
                                     const scree_manner *how)
{
    scree_mask acts = lanes_positive(now.mass);
    if (how->biased) {
        scree_lanes spring =
            lanes_keep(acts, drive->spring_scale * (drive->spring - now.mass * now.speed) -
                                 drive->spring_rate * now.mass * (now.position - drive->target));
        now.speed += (spring - drive->spring) * now.response;
        drive->spring = spring;
    }
    /* A motor asks for no speed that the limit would refuse, so the two never fight. */
    scree_lanes speed =
        lanes_clamp(drive->motor_speed, -allowed_speed(now.position - drive->lower, how),
                    allowed_speed(drive->upper - now.position, how));
    scree_lanes motor = lanes_keep(acts, lanes_clamp(drive->motor - now.mass * (now.speed - speed),
                                                     -drive->motor_most, drive->motor_most));
    now.speed += (motor - drive->motor) * now.response;
    drive->motor = motor;

    scree_lanes halt = drive->limit - now.mass * now.speed;
    scree_mask has_play = lanes_less(drive->lower, drive->upper);
    scree_lanes up = stop_impulse(halt, now.mass, now.position - drive->lower, has_play, how);
    scree_lanes down = stop_impulse(-halt, now.mass, drive->upper - now.position, has_play, how);
    drive->limit = lanes_keep(acts, up - down);
    return drive->spring + drive->motor + drive->limit;
}

#endif
