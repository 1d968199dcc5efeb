#include "solver/joints/drives.h"

/* A limit that is never met, yet finite when divided by any sub-step. */
#define NO_LIMIT 1e12F

/* A spring of a higher frequency is no stiffer. In radians a sub-step. */
#define MOST_SPRING_PHASE 1e4F

/* With p = 2 pi f h, the impulse is -mass (p^2 x / h + g v), where v is the speed that it leaves.
 * Damping alone gives g = 2 zeta p, and then an undamped spring rings on. What p^2 has above
 * SCREE_EXPLICIT_SPRING joins g, as in an implicit step, so that no spring is too stiff. */
void SCREE_WIDE(scree_load_springs)(scree_drive *drive, const scree_joint_batch *batch,
                                    const scree_lanes *heft, float substep)
{
    scree_lanes hertz = lanes_zero();
    scree_lanes damping_ratio = lanes_zero();
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_joint_spring spring = batch->records[lane]->joint->def.spring;
        hertz[lane] = spring.hertz;
        damping_ratio[lane] = spring.damping_ratio;
        drive->target[lane] = spring.target;
    }
    scree_lanes phase = lanes_min(hertz * substep * 2 * SCREE_PI, lanes_splat(MOST_SPRING_PHASE));
    scree_lanes stiffness = *heft * phase * phase;
    scree_lanes gain = *heft * 2 * damping_ratio * phase +
                       lanes_max(stiffness - SCREE_EXPLICIT_SPRING, lanes_zero());
    drive->spring_scale = gain / (1 + gain);
    drive->spring_rate = stiffness / ((1 + gain) * substep);
}

/* A distance or a swing cannot be negative, so a lower limit of zero must not stop it there. */
static scree_joint_limit limit_of(const scree_joint_def *def, uint32_t drive)
{
    scree_joint_limit limit = drive_limit_of(def, drive);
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
                                         uint32_t index, const scree_pass *pass)
{
    scree_lanes angles = lanes_zero();
    *drive = (scree_drive){0};
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_joint_slot *joint = batch->records[lane]->joint;
        const scree_drive_state *state = &joint->state.drives[index];
        scree_joint_limit limit = limit_of(&joint->def, index);
        drive->lower[lane] = limit.lower;
        drive->upper[lane] = limit.upper;
        drive->limit[lane] = state->limit * pass->warm_time;
        /* Outside its range, an angle is counted from the nearer end. */
        angles[lane] = float_clamp(state->angle, limit.lower, limit.upper);
        drive->spring[lane] = state->spring * pass->warm_time;
        if (index == motor_drive_of(&joint->def) && joint->def.motor.enabled) {
            drive->motor_speed[lane] = joint->def.motor.speed;
            drive->motor_most[lane] = joint->def.motor.max_force * pass->substep;
            drive->motor[lane] = state->motor * pass->warm_time;
        }
    }
    return angles;
}
