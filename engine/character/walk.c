/* A walk has three legs: with the ground and out of the way of what moves, across, and up or down.
 * It keeps nothing from call to call, so snapshots and rollback need know nothing of it. */
#include "character/walk.h"

#include "bodies/state.h"
#include "character/barriers.h"
#include "core/error.h"

/* ---- The ground ------------------------------------------------------------------------------ */

typedef struct support {
    uint32_t row;      /* SCREE_NONE: there is none */
    scree_vec3 normal; /* of the surface */
    scree_vec3 point;
} support;

static const support no_support = {.row = SCREE_NONE};

/* At an edge the contact's normal is not the surface's. That is found from just above and beyond
 * the contact. Returns zero if the body leaves no room there. */
static scree_vec3 tread_normal(const scree_walker *self, uint32_t row, scree_approach touch)
{
    const scree_surroundings *around = &self->around;
    scree_vec3 beyond = vec3_unit_or(walker_flatten(self, touch.normal), vec3_splat(0));
    scree_vec3 probe = vec3_add_scaled(vec3_add_scaled(touch.point, self->def.up, 4 * around->skin),
                                       beyond, -around->skin);
    scree_approach nearest = {.gap = SCREE_HUGE};
    for (size_t i = 0; i < around->obstacles.count; i++) {
        if (around->obstacles.items[i].row == row) {
            scree_approach seen = scree_obstacle_probe(&around->obstacles.items[i], probe);
            nearest = seen.gap < nearest.gap ? seen : nearest;
        }
    }
    return nearest.gap > around->skin ? nearest.normal : vec3_splat(0);
}

/* A loose body that sinks may land at any moment, so a character follows it down a step late. */
static scree_vec3 sinking_of(const scree_walker *self, uint32_t row, scree_vec3 place)
{
    if (self->around.search.bodies->rows.tag[row].flags & SCREE_IS_ANCHORED) {
        return vec3_splat(0);
    }
    float rise = walker_height(self, scree_surroundings_shift(&self->around, row, place));
    return vec3_scale(self->def.up, float_clamp(rise, -self->def.step_height, 0));
}

/* Of what it could stand on, that which is most squarely under it. */
static support find_support(const scree_walker *self, scree_vec3 place, bool before_step)
{
    const scree_surroundings *around = &self->around;
    support best = no_support;
    float best_rise = SCREE_LEAST_LEDGE_RISE;
    for (size_t i = 0; i < around->obstacles.count; i++) {
        const scree_obstacle *obstacle = &around->obstacles.items[i];
        scree_vec3 shift = vec3_splat(0);
        if (before_step) {
            shift = vec3_add(obstacle->shift, sinking_of(self, obstacle->row, place));
        }
        if (!obstacle_is_near(obstacle, vec3_add(place, shift))) {
            continue;
        }
        scree_approach touch = scree_obstacle_approach(obstacle, vec3_add(place, shift));
        float rise = walker_height(self, touch.normal);
        if (touch.gap > SCREE_STANDING_SKINS * around->skin || rise <= best_rise ||
            scree_obstacle_is_seam(obstacle, touch.normal)) {
            continue;
        }
        scree_vec3 normal =
            rise >= self->level ? touch.normal : tread_normal(self, obstacle->row, touch);
        if (!vec3_is_zero(normal) && walker_height(self, normal) >= self->level) {
            best = (support){obstacle->row, normal, vec3_sub(touch.point, shift)};
            best_rise = rise;
        }
    }
    return best;
}

static scree_vec3 carry_of(const scree_walker *self, support ground, scree_vec3 place)
{
    if (ground.row == SCREE_NONE || !walker_may_ride(self, ground.row)) {
        return vec3_splat(0);
    }
    /* The point under its origin, which a turntable takes round a true circle. */
    float drop = walker_height(self, vec3_sub(ground.point, place));
    return scree_surroundings_shift(&self->around, ground.row,
                                    vec3_add_scaled(place, self->def.up, drop));
}

/* ---- Sliding --------------------------------------------------------------------------------- */

typedef enum gait {
    GAIT_FREE,    /* any surface turns it aside */
    GAIT_FLYING,  /* steep ones do not lift it */
    GAIT_WALKING, /* nor do gentle ones turn it aside */
    GAIT_FALLING  /* it ends on the first that it can stand on */
} gait;

typedef struct slide_result {
    scree_vec3 place;
    bool is_clear;     /* it found a free way, and was not just cut short */
    uint32_t wall_row; /* the last body in its way that is too steep to stand on, or SCREE_NONE */
} slide_result;

/* Each obstacle in the way adds the plane that parts it from the character, and the move is aimed
 * anew at the nearest place that the planes leave. It is at most `longest`. */
static slide_result slide(const scree_walker *self, scree_move move, gait manner, float longest)
{
    const scree_surroundings *around = &self->around;
    scree_barriers barriers = {.goal = move.to,
                               .easy = manner == GAIT_WALKING ? self->def.up : vec3_splat(0),
                               .tolerance = 1e-3F * SCREE_SKIN_GIVE * around->skin};
    slide_result result = {.wall_row = SCREE_NONE};
    for (;;) {
        scree_stop stop = scree_surroundings_cast(around, move);
        result.is_clear = !stop.obstacle;
        result.place = vec3_add_scaled(move.from, vec3_sub(move.to, move.from), stop.fraction);
        if (result.is_clear ||
            (manner == GAIT_FALLING && find_support(self, result.place, false).row != SCREE_NONE)) {
            return result;
        }
        scree_vec3 normal = stop.normal;
        float rise = walker_height(self, normal);
        if (rise < self->level) {
            result.wall_row = stop.obstacle->row;
            if (rise > -SCREE_LEAST_LEDGE_RISE &&
                (manner == GAIT_FLYING || manner == GAIT_WALKING)) {
                /* Made upright, the plane must still leave the start free. */
                normal = vec3_unit_or(walker_flatten(self, normal), normal);
                float short_by = vec3_dot(vec3_sub(stop.limit, move.from), normal);
                stop.limit = vec3_add_scaled(stop.limit, normal, -float_max(short_by, 0));
            }
        }
        normal.z = self->planar ? 0 : normal.z;
        if (!scree_barriers_add(&barriers, normal, stop.limit, &move.to)) {
            return result;
        }
        scree_vec3 travel = vec3_sub(move.to, move.from);
        float length = vec3_length(travel);
        if (length > longest) {
            move.to = vec3_add_scaled(move.from, travel, longest / length);
        }
    }
}

/* Straight up or down, as far as it can. */
static scree_vec3 lift(const scree_walker *self, scree_vec3 from, float height)
{
    scree_move move = {.from = from, .to = vec3_add_scaled(from, self->def.up, height)};
    float fraction = scree_surroundings_cast(&self->around, move).fraction;
    return vec3_add_scaled(from, self->def.up, height * fraction);
}

/* From now on it asks for no more than the gaps that it has, to the bodies that have none of these
 * flags. */
static void accept_gaps(scree_walker *self, bool before_step, uint32_t except)
{
    scree_surroundings *around = &self->around;
    for (size_t i = 0; i < around->obstacles.count; i++) {
        scree_obstacle *obstacle = &around->obstacles.items[i];
        scree_vec3 place = before_step ? vec3_add(self->place, obstacle->shift) : self->place;
        if (!(obstacle->flags & except) && obstacle_is_near(obstacle, place)) {
            float gap = scree_obstacle_approach(obstacle, place).gap;
            obstacle->clearance = float_min(gap, obstacle->clearance);
        }
    }
}

/* ---- The legs -------------------------------------------------------------------------------- */

/* Goes with the ground, and out of anything that it is in or that comes at it. Loose bodies are the
 * solver's to part from it. In a squeeze it gives up first on those, then on most of its skin, and
 * then on kinematic bodies, so that nothing presses it through a static one. */
static void give_way(scree_walker *self)
{
    scree_surroundings *around = &self->around;
    static const uint32_t kinds[] = {0, SCREE_IS_ANCHORED, SCREE_IS_ANCHORED, SCREE_IS_STATIC};
    accept_gaps(self, true, SCREE_IS_ANCHORED);
    for (int attempt = 0; attempt < 4; attempt++) {
        for (size_t i = 0; attempt == 2 && i < around->obstacles.count; i++) {
            around->obstacles.items[i].clearance = SCREE_SKIN_GIVE * around->skin;
        }
        scree_move move = {vec3_splat(0), around->carry, kinds[attempt], true};
        slide_result way = slide(self, move, GAIT_FREE, vec3_length(around->carry) + around->yield);
        if (way.is_clear) {
            self->place = way.place;
            return;
        }
    }
}

/* Lowers it onto ground that is no further than `reach` above or below the height `feet`. */
static bool settle(const scree_walker *self, scree_vec3 *place, float drop, float feet, float reach)
{
    scree_vec3 lowered = lift(self, *place, -drop);
    support ground = find_support(self, lowered, false);
    if (ground.row == SCREE_NONE || fabsf(walker_height(self, ground.point) - feet) > reach) {
        return false;
    }
    *place = lowered;
    return true;
}

static slide_result slide_along(const scree_walker *self, scree_vec3 from, scree_vec3 travel)
{
    return slide(self, (scree_move){.from = from, .to = vec3_add(from, travel)}, GAIT_WALKING,
                 SCREE_SLOPE_STRETCH * vec3_length(travel));
}

/* A wall may be a step, so it also tries the way over. `feet` is the height of its ground. */
static void stride(scree_walker *self, scree_vec3 travel, float feet)
{
    float step = self->def.step_height + SCREE_SKIN_GIVE * self->around.skin;
    scree_vec3 start = self->place;
    slide_result low = slide_along(self, start, travel);
    self->place = low.place;
    if (low.wall_row != SCREE_NONE) {
        scree_vec3 high = slide_along(self, lift(self, start, step), travel).place;
        float drop = walker_height(self, vec3_sub(high, start));
        if (vec3_dot(vec3_sub(high, low.place), travel) > 0.01F * vec3_dot(travel, travel) &&
            settle(self, &high, drop, feet, step)) {
            self->place = high;
        }
    }
}

/* Where a wall is in the way it goes in short strides, so as to take stairs one at a time. */
static void cross(scree_walker *self, scree_vec3 travel, float feet)
{
    slide_result low = slide_along(self, self->place, travel);
    if (low.wall_row == SCREE_NONE || self->def.step_height == 0) {
        self->place = low.place;
        return;
    }
    float size = self->around.search.bodies->rows.surface[self->around.row].size;
    float strides = vec3_length(travel) / (SCREE_STRIDE_PER_SIZE * size);
    int count = 1 + (int)float_min(strides, SCREE_MOST_STRIDES - 1);
    for (int left = count; left > 0; left--) {
        stride(self, vec3_scale(travel, 1 / (float)count), feet);
        support ground = left > 1 ? find_support(self, self->place, false) : no_support;
        feet = ground.row != SCREE_NONE ? walker_height(self, ground.point) : feet;
    }
}

/* Returns the body that it has come to rest on, wedged between slopes too steep to stand on. */
static support rise_or_fall(scree_walker *self, float height)
{
    scree_vec3 start = self->place;
    scree_move move = {.from = start, .to = vec3_add_scaled(start, self->def.up, height)};
    slide_result way = slide(self, move, height > 0 ? GAIT_FREE : GAIT_FALLING, fabsf(height));
    self->place = way.place;
    bool is_wedged = height < 0 && way.wall_row != SCREE_NONE &&
                     walker_height(self, vec3_sub(way.place, start)) > 0.01F * height;
    return is_wedged ? (support){way.wall_row, self->def.up, way.place} : no_support;
}

/* The last two legs. It follows its ground down by up to `reach`. Returns what it is wedged on. */
static support cross_and_drop(scree_walker *self, support ground, scree_vec3 travel, float height,
                              float reach)
{
    if (ground.row != SCREE_NONE && height <= 0) {
        float feet = walker_height(self, vec3_add(ground.point, self->place));
        cross(self, travel, feet);
        if (settle(self, &self->place, reach, feet, reach)) {
            return no_support;
        }
    } else {
        scree_move move = {.from = self->place, .to = vec3_add(self->place, travel)};
        self->place =
            slide(self, move, GAIT_FLYING, SCREE_SLOPE_STRETCH * vec3_length(travel)).place;
    }
    return rise_or_fall(self, height);
}

/* ---- The whole walk -------------------------------------------------------------------------- */

static scree_status go_with_ground(scree_walker *self, support *ground)
{
    scree_surroundings *around = &self->around;
    scree_box places = box_around(vec3_splat(0), vec3_splat(0));
    scree_box below = box_sweep(places, vec3_scale(self->def.up, -self->def.step_height));
    SCREE_TRY(scree_surroundings_gather(around, below, around->yield));
    *ground = find_support(self, vec3_splat(0), true);
    around->carry = carry_of(self, *ground, vec3_splat(0));
    float rise = walker_height(self, around->carry);
    if (rise < 0 && !(around->search.bodies->rows.tag[ground->row].flags & SCREE_IS_ANCHORED)) {
        around->carry = walker_flatten(self, around->carry);
    }
    around->carry.z = self->planar ? 0 : around->carry.z;
    if (!vec3_is_zero(around->carry)) {
        SCREE_TRY(
            scree_surroundings_gather(around, box_sweep(places, around->carry), around->yield));
    }
    give_way(self);
    return SCREE_OK;
}

scree_status scree_walker_plan(scree_walker *self, scree_vec3 velocity)
{
    scree_surroundings *around = &self->around;
    support ground;
    SCREE_TRY(go_with_ground(self, &ground));

    scree_vec3 across = walker_flatten(self, velocity);
    scree_vec3 travel = vec3_scale(across, around->dt);
    float height = walker_height(self, velocity) * around->dt;
    /* A velocity that was meant to lie across a slanted `up` is no jump. */
    height = fabsf(height) > 1e-5F * vec3_length(travel) ? height : 0;
    float longest = SCREE_SLOPE_STRETCH * vec3_length(travel);
    float reach = self->def.step_height + longest + around->skin;
    scree_vec3 extents =
        vec3_add_scaled(vec3_splat(longest + fabsf(height)), vec3_abs(self->def.up), reach);
    SCREE_TRY(scree_surroundings_gather(around, box_around(self->place, extents), longest));
    accept_gaps(self, false, 0);
    SCREE_TRY(scree_walker_shove(self, across, ground.row));

    support wedge = no_support;
    scree_vec3 start = self->place;
    for (int attempt = 0; attempt < SCREE_MOST_HALVINGS; attempt++) {
        self->place = start;
        wedge = cross_and_drop(self, ground, travel, height, reach);
        if (!scree_surroundings_ram(around, self->place)) {
            break;
        }
        travel = vec3_scale(travel, 0.5F);
        height *= 0.5F;
    }

    ground = height > 0 ? no_support : find_support(self, self->place, false);
    ground = ground.row == SCREE_NONE ? wedge : ground;
    if (ground.row != SCREE_NONE) {
        const scree_bodies *bodies = around->search.bodies;
        ground.point = vec3_sub(ground.point, around->carry);
        scree_vec3 carry = carry_of(self, ground, vec3_sub(self->place, around->carry));
        self->footing = (scree_footing){bodies_handle(bodies, bodies->rows.tag[ground.row].slot),
                                        ground.normal, vec3_scale(carry, 1 / around->dt)};
    }
    return SCREE_OK;
}

scree_walker scree_walker_make(scree_search search, const scree_joints *joints,
                               scree_memory *memory, uint32_t row, scree_walk_def def, float dt,
                               bool planar)
{
    const scree_bodies *bodies = search.bodies;
    scree_pose pose = body_pose(bodies, row);
    pose.rotation = rotation_after(pose.rotation, bodies->rows.velocity[row].angular, dt);
    scree_posed_shape shape = scree_posed_shape_of_form(bodies_form(bodies, row),
                                                        bodies_slot_of(bodies, row)->scale, pose);
    /* Rounding must not make a slope of just the limit too steep, nor a wall gentle enough. */
    float cosine = quat_from_turn(vec3(2 * def.max_slope, 0, 0)).w;
    float size = bodies->rows.surface[row].size;
    return (scree_walker){.around = {search, joints, memory, row, shape, dt,
                                     .skin = SCREE_SKIN_PER_SIZE * size,
                                     .yield = SCREE_YIELD_PER_SIZE * size},
                          .def = def,
                          .level = float_max(cosine - 1e-5F, SCREE_LEAST_LEDGE_RISE),
                          .planar = planar};
}

void scree_walker_free(scree_walker *self)
{
    SCREE_FREE(self->around.memory, &self->shoves);
    scree_surroundings_free(&self->around);
}
