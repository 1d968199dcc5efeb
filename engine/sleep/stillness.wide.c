#include "sleep/stillness.h"

/* Pushing out moves a body without leaving it a velocity, so the shift counts too. */
SCREE_INLINE uint32_t slow_lanes(const scree_rows *rows, const scree_velocity *shifts,
                                 const uint32_t *at, const scree_step *step)
{
    scree_wide_velocity velocity = gather_velocity(rows->velocity, at);
    scree_wide_velocity shift = gather_velocity(shifts, at);
    scree_lanes radius = velocity.radius;
    scree_lanes speed = wide3_length(velocity.linear) + wide3_length(velocity.angular) * radius;
    scree_lanes travel = wide3_length(shift.linear) + wide3_length(shift.angular) * radius;
    scree_lanes limit = lanes_min(SCREE_STILL_SPEED * lanes_sqrt(step->gravity * radius),
                                  SCREE_STILL_RADII / step->dt * radius);
    limit = step->settings.sleep_speed > 0 ? lanes_splat(step->settings.sleep_speed) : limit;
    return mask_bits(lanes_less(speed, limit) & lanes_less(travel, limit * step->dt));
}

/* A slot's `still_motion` is written only while it means nothing, so a step that fails need not put
 * it back. */
uint32_t SCREE_WIDE(scree_time_stillness)(const scree_bodies *bodies, const scree_velocity *shifts,
                                          scree_range block, const scree_step *step, bool check)
{
    const scree_rows *rows = &bodies->rows;
    uint32_t drowsy = 0;
    for (uint32_t first = block.first; first < block.end; first += SCREE_LANES) {
        uint32_t at[SCREE_LANES];
        lane_indices(at, first, block.end);
        uint32_t slow = slow_lanes(rows, shifts, at, step);
        for (uint32_t row = first; row < index_min(first + SCREE_LANES, block.end);
             row++, slow >>= 1) {
            float *time = &rows->history[row].still_time;
            bool still = slow & 1;
            if (still && *time == 0) {
                bodies_slot_of(bodies, row)->still_motion = motion_of(&rows->velocity[row]);
            }
            *time = still ? *time + step->dt : 0;
            if (check && has_waited(rows, row, step)) {
                float restart =
                    SCREE_RESTARTING_CHANGE * sqrtf(step->gravity * rows->velocity[row].radius);
                *time = motion_change(bodies, row, step) > restart ? 0 : *time;
                drowsy += body_is_drowsy(bodies, row, step);
            }
        }
    }
    return drowsy;
}
