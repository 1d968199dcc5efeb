/* Look-ahead. A manifold made where the bodies are now is a plane that a fast body may cross
 * without ever touching: it would deflect a near miss, and trip a body at a seam. So a pair whose
 * plane is about to be crossed is moved along its predicted path, by Newton's method on its points'
 * closing speeds, until it overlaps by a slop or the plane is no longer crossed. The manifold is
 * made there, and its separations are wound back to the start of the step. */
#ifndef SCREE_NARROWPHASE_LOOK_AHEAD_H
#define SCREE_NARROWPHASE_LOOK_AHEAD_H

#include "narrowphase/pair_frame.h"

/* A slow body on something fixed looks a margin ahead, but no more steps than this. It then sees
 * that a seam's rising edge levels off, which two steps of its travel would not show. */
#define SCREE_SLOW_LOOK_STEPS 16.0F
/* A spinning pair is tried at least this often along its path. */
#define SCREE_SPIN_PIECES 24.0F

/* One pair's progress: two rows, in seconds and metres. */
typedef struct scree_toi_search {
    float time;
    float safe, late; /* the answer lies between; a negative `late` asks for one last look */
    float target;     /* the distance that is a hit */
    float best_time, best_distance;
    float unused[2];
} scree_toi_search;

typedef struct scree_wide_toi_search {
    scree_lanes time, safe, late, target, best_time, best_distance;
} scree_wide_toi_search;

/* Moves the pair on to `time`. Returns the turn that takes A's axes then to A's axes now. */
SCREE_INLINE scree_wide4 pair_frame_advance(scree_pair_frame *pair, scree_lanes time)
{
    scree_wide4 turn_a = wide_quat_from_turn(wide3_scale(pair->spin_a, time));
    scree_wide4 turn_b = wide_quat_from_turn(wide3_scale(pair->spin_b, time));
    scree_wide_transform *pose = &pair->shapes.b_in_a;
    pose->position = wide_unrotate(turn_a, wide3_add_scaled(pose->position, pair->velocity, time));
    pose->rotation = wide_quat_normalise(
        wide_quat_mul(wide_quat_conjugate(turn_a), wide_quat_mul(turn_b, pose->rotation)));
    pair->velocity = wide_unrotate(turn_a, pair->velocity);
    pair->spin_b = wide_unrotate(turn_a, pair->spin_b);
    pair->ahead = true;
    return turn_a;
}

SCREE_INLINE void find_closing_speeds(const scree_pair_frame *pair,
                                      const scree_wide_manifold *manifold,
                                      scree_lanes closing[SCREE_MAX_POINTS])
{
    scree_wide3 drift =
        wide3_sub(pair->velocity, wide3_cross(pair->spin_a, pair->shapes.b_in_a.position));
    scree_lanes common = wide3_dot(drift, manifold->normal);
    scree_wide3 lever = wide3_cross(manifold->normal, wide3_sub(pair->spin_b, pair->spin_a));
    for (int k = 0; k < manifold->most_points; k++) {
        closing[k] = -common - wide3_dot(lever, manifold->arms[k]);
    }
}

/* How soon any point's separation falls to `level`. */
SCREE_INLINE scree_lanes time_to_level(const scree_pair_frame *pair,
                                       const scree_wide_manifold *manifold,
                                       const scree_lanes *closing, scree_lanes level)
{
    scree_lanes creep = pair->creep;
    scree_lanes soonest = lanes_splat(SCREE_HUGE);
    for (int k = 0; k < manifold->most_points; k++) {
        scree_lanes time = (manifold->separations[k] - level) / lanes_max(closing[k], creep);
        scree_mask closes =
            lanes_greater(closing[k], creep) & point_in_use(manifold->separations[k]);
        soonest = lanes_select(closes, lanes_min(time, soonest), soonest);
    }
    return soonest;
}

SCREE_INLINE scree_mask is_spinning(const scree_pair_frame *pair, float dt)
{
    return lanes_greater(pair->turn_rate * dt, lanes_splat(SCREE_LINEAR_TURN));
}

SCREE_INLINE scree_lanes horizon_of(const scree_pair_frame *pair, float dt)
{
    scree_lanes slow = lanes_min(pair->margin / (pair->speed + SCREE_TINY),
                                 lanes_splat(SCREE_SLOW_LOOK_STEPS * dt));
    scree_mask on_fixed = ints_have(pair->flags_a, SCREE_IS_ANCHORED) & ~is_spinning(pair, dt);
    return lanes_max(lanes_splat(SCREE_LOOK_AHEAD_STEPS * dt), lanes_keep(on_fixed, slow));
}

/* The next time to try, from a pose that is short of the target. */
SCREE_INLINE scree_lanes next_time(const scree_pair_frame *pair,
                                   const scree_wide_manifold *manifold, const scree_lanes *closing,
                                   const scree_wide_toi_search *search, float dt)
{
    scree_lanes horizon = horizon_of(pair, dt);
    /* A spinning body brings other corners round, but none can arrive sooner than `sure`. */
    scree_lanes sure = manifold->distance / (pair->speed + SCREE_TINY);
    scree_lanes piece = lanes_max(SCREE_LINEAR_TURN / (pair->turn_rate + SCREE_TINY),
                                  lanes_max(horizon / SCREE_SPIN_PIECES, sure));
    scree_lanes ahead =
        lanes_max(time_to_level(pair, manifold, closing, search->target), lanes_zero());
    ahead = lanes_select(is_spinning(pair, dt), lanes_min(ahead, piece), ahead);
    scree_lanes time = lanes_min(search->time + ahead, horizon);
    return lanes_select(lanes_less(time, search->late), time, 0.5F * (search->time + search->late));
}

/* After the look at time 0. Returns the lanes that must look further. A pair that bore a load in
 * the last step is touching, and needs no proof. */
SCREE_INLINE scree_mask toi_search_begin(scree_wide_toi_search *search,
                                         const scree_pair_frame *pair,
                                         const scree_wide_manifold *manifold,
                                         const scree_lanes *closing, scree_mask loaded, float dt)
{
    scree_mask crosses = lanes_less(time_to_level(pair, manifold, closing, lanes_zero()),
                                    lanes_splat(SCREE_LOOK_AHEAD_STEPS * dt));
    scree_mask may_hit = is_spinning(pair, dt) & lanes_less(manifold->distance, pair->speed * dt);
    scree_mask going = (crosses | may_hit) & ~loaded & ~pair->discrete &
                       lanes_at_most(manifold->distance, pair->shapes.reach);
    if (mask_any(going)) {
        search->time = search->safe = search->best_time = lanes_zero();
        search->late = lanes_splat(SCREE_HUGE);
        search->best_distance = manifold->distance;
        search->target = lanes_min(manifold->distance, lanes_zero()) - pair->bite;
        search->time = next_time(pair, manifold, closing, search, dt);
    }
    return going;
}

/* After each later look. */
SCREE_INLINE scree_mask toi_search_continue(scree_wide_toi_search *search,
                                            const scree_pair_frame *pair,
                                            const scree_wide_manifold *manifold,
                                            const scree_lanes *closing, float dt)
{
    scree_lanes time = search->time;
    scree_lanes horizon = horizon_of(pair, dt);
    scree_mask spinning = is_spinning(pair, dt);
    scree_mask last = lanes_less(search->late, lanes_zero());
    scree_mask beyond = lanes_greater(manifold->distance, pair->shapes.reach);
    scree_mask overshot =
        lanes_less(manifold->distance, search->target - pair->margin) | (beyond & ~spinning);
    scree_lanes nearest = manifold->separations[0];
    for (int k = 1; k < manifold->most_points; k++) {
        nearest = lanes_min(nearest, manifold->separations[k]);
    }
    scree_mask hit =
        ~overshot & ~beyond & lanes_at_most(nearest, search->target + 0.5F * pair->bite);
    scree_mask clear =
        lanes_at_most(horizon, time + time_to_level(pair, manifold, closing, lanes_zero()));
    scree_mask missed =
        ~overshot & ~hit & (lanes_at_most(horizon, time) | beyond | (clear & ~spinning));

    scree_mask nearer = lanes_less(manifold->distance, search->best_distance) & ~overshot;
    search->best_time = lanes_select(nearer, time, search->best_time);
    search->best_distance = lanes_select(nearer, manifold->distance, search->best_distance);
    /* A spinning miss ends anywhere, so it goes back to where it came nearest. */
    scree_mask returns = missed & spinning & ~nearer;

    search->safe = lanes_select(overshot, search->safe, time);
    search->late = lanes_select(overshot, time, search->late);
    scree_lanes onward = lanes_select(overshot, 0.5F * (search->safe + time),
                                      next_time(pair, manifold, closing, search, dt));
    search->time = lanes_select(returns, search->best_time, onward);
    search->late = lanes_select(returns, lanes_splat(-1), search->late);
    return ~last & (returns | ~(hit | missed));
}

/* A look may end on the far side of what it has missed, such as under the ground. The plane there
 * has the body's start behind it, and would stop a body that bounces back. */
SCREE_INLINE scree_mask is_left_behind(const scree_pair_frame *pair,
                                       const scree_wide_manifold *manifold, scree_lanes closing,
                                       scree_lanes time, float dt)
{
    scree_mask is_past = lanes_positive(manifold->distance) |
                         (lanes_less(closing, lanes_zero()) & ~lanes_positive(pair->turn_rate));
    return is_past & ~is_spinning(pair, dt) &
           lanes_less(manifold->distance + closing * time, -pair->margin);
}

/* A point's separation at the start of the step, from that at `time`. A `missed` point is set where
 * the predicted motion cannot reach it. */
SCREE_INLINE scree_lanes rewind_separation(scree_lanes separation, scree_lanes closing,
                                           scree_lanes time, scree_mask missed, float dt)
{
    scree_lanes start = lanes_max(separation + closing * time, lanes_min(separation, lanes_zero()));
    return lanes_select(missed & lanes_positive(closing),
                        lanes_max(start, closing * dt * (1 + 2 * SCREE_ARRIVAL_SHARE)), start);
}

#endif
