#include "solver/joints/drives.h"

/* A limit that is never met, yet finite when divided by any sub-step. */
#define NO_LIMIT 1e12F

/* A spring of a higher frequency is no stiffer. In radians a sub-step. */
#define MOST_SPRING_PHASE 1e4F

/* With p = 2 pi f h, the impulse is -mass (p^2 x / h + g v), where v is the speed that it leaves.
 * Damping alone gives g = 2 zeta p, and then an undamped spring rings on. What p^2 has above
 * SCREE_EXPLICIT_SPRING joins g, as in an implicit step, so that no spring is too stiff. */
static void set_spring(scree_drive *drive, uint32_t lane, scree_joint_spring spring, float substep)
{
    float phase = float_min(spring.hertz * substep * 2 * SCREE_PI, MOST_SPRING_PHASE);
    float gain =
        2 * spring.damping_ratio * phase + float_max(phase * phase - SCREE_EXPLICIT_SPRING, 0);
    drive->spring_scale[lane] = gain / (1 + gain);
    drive->spring_rate[lane] = phase * phase / ((1 + gain) * substep);
    drive->target[lane] = spring.target;
}

/* A distance or a swing cannot be negative, so a lower limit of zero must not stop it there. */
static scree_joint_limit limit_of(const scree_joint_def *def, uint32_t drive)
{
    scree_joint_limit limit = drive == 0 ? def->limit : def->twist;
    bool swing = def->type == SCREE_JOINT_BALL && drive == 0;
    if (!limit.enabled || (limit.lower <= 0 && (swing || def->type == SCREE_JOINT_DISTANCE))) {
        limit.lower = -NO_LIMIT;
    }
    if (!limit.enabled || (limit.upper >= SCREE_PI && swing)) {
        limit.upper = NO_LIMIT;
    }
    limit.lower = float_clamp(limit.lower, -NO_LIMIT, NO_LIMIT);
    limit.upper = float_clamp(limit.upper, -NO_LIMIT, NO_LIMIT);
    return limit;
}

scree_lanes SCREE_WIDE(scree_load_drive)(scree_drive *drive, const scree_joint_batch *batch,
                                         uint32_t index, float substep)
{
    scree_lanes angles = lanes_zero();
    *drive = (scree_drive){0};
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_joint_slot *joint = batch->records[lane]->joint;
        const scree_drive_state *state = &joint->state.drives[index];
        scree_joint_limit limit = limit_of(&joint->def, index);
        drive->lower[lane] = limit.lower;
        drive->upper[lane] = limit.upper;
        drive->limit[lane] = state->limit * substep;
        /* Outside its range, an angle is counted from the nearer end. */
        angles[lane] = float_clamp(state->angle, limit.lower, limit.upper);
        if (index == 0 && joint->def.spring.hertz > 0) {
            set_spring(drive, lane, joint->def.spring, substep);
            drive->spring[lane] = state->spring * substep;
        }
        if (index == 0 && joint->def.motor.enabled) {
            drive->motor_speed[lane] = joint->def.motor.speed;
            drive->motor_most[lane] = joint->def.motor.max_force * substep;
            drive->motor[lane] = state->motor * substep;
        }
    }
    return angles;
}
