/* A kinematic body would push with any force, and crush what cannot give way. So a character never
 * moves into a dynamic body: it applies a bounded force, and follows into the room that this makes.
 */
#include "character/walk.h"

#include "bodies/state.h"
#include "character/tuning.h"
#include "core/error.h"
#include "events/points.h"

typedef struct resistance {
    const scree_bodies *bodies;
    uint32_t row;
    scree_box near;  /* about its position */
    scree_vec3 unit; /* the direction of the push, over the most force of interest */
    int64_t sum;     /* in fixed point, so that the order of the visits has no say */
} resistance;

#define RESISTANCE_STEPS 1e6F

static float add_resistance(void *context, uint32_t owner, scree_point shift)
{
    resistance *job = context;
    const scree_rows *rows = &job->bodies->rows;
    if (!box_overlaps(
            scree_body_bounds(job->bodies, owner, precise_add(rows->position[job->row], shift)),
            job->near)) {
        return 1;
    }
    for (uint32_t i = 0; i < rows->history[owner].link_count; i++) {
        const scree_link *link = &rows->history[owner].links[i];
        scree_bond bond;
        if ((owner == job->row || link->other == rows->tag[job->row].slot) &&
            scree_bond_find(job->bodies, owner, link, &bond)) {
            scree_contact points[SCREE_MAX_POINTS];
            for (int k = scree_bond_points(job->bodies, bond, points); k-- > 0;) {
                float share = float_clamp(vec3_dot(points[k].force, job->unit), -1e3F, 1e3F);
                job->sum += (int64_t)((bond.b == job->row ? -share : share) * RESISTANCE_STEPS);
            }
        }
    }
    return 1;
}

/* How hard the last step's contacts held a body back, from 0 to `most`. */
static float resistance_of(const scree_surroundings *around, uint32_t row, scree_vec3 away,
                           float most)
{
    const scree_bodies *bodies = around->search.bodies;
    scree_point origin = bodies->rows.position[row];
    scree_box near =
        box_pad(scree_body_bounds(bodies, row, origin), margin_for(bodies->rows.surface[row].size));
    resistance job = {bodies, row, near, vec3_scale(away, 1 / most), 0};
    scree_surroundings_search(around, origin, near, add_resistance, &job);
    return most * float_clamp((float)job.sum / RESISTANCE_STEPS, 0, 1);
}

static bool is_behind_wall(const scree_walker *self, scree_approach now)
{
    scree_move reach = {self->place, vec3_add_scaled(self->place, now.normal, -now.gap),
                        SCREE_IS_ANCHORED, false};
    scree_stop wall = scree_surroundings_cast(&self->around, reach);
    return wall.obstacle && walker_height(self, wall.normal) < self->level;
}

/* The force that would bring the body up to speed within the step. */
static scree_vec3 force_on(const scree_walker *self, const scree_obstacle *obstacle,
                           scree_vec3 velocity)
{
    const scree_surroundings *around = &self->around;
    scree_approach now = scree_obstacle_approach(obstacle, self->place);
    scree_vec3 away = vec3_unit_or(walker_flatten(self, vec3_negate(now.normal)), vec3_splat(0));
    float speed = vec3_dot(velocity, away);
    float lead = SCREE_PUSH_LEAD * speed;
    float room = float_max(now.gap - around->skin, 0) / around->dt;
    const scree_velocity *own = &around->search.bodies->rows.velocity[obstacle->row];
    float lacking = float_min(speed + lead - room, lead) -
                    vec3_dot(vec3_add_scaled(own->linear, around->carry, -1 / around->dt), away);
    float rise = walker_height(self, now.normal);
    bool is_ground = rise >= self->level && walker_may_ride(self, obstacle->row);
    if (speed <= 0 || room > speed + lead || is_ground ||
        fabsf(rise) > 1 - SCREE_LEAST_LEDGE_RISE || is_behind_wall(self, now)) {
        return vec3_splat(0);
    }
    float per_speed = 1 / (own->inverse_mass * around->dt);
    float force = lacking * per_speed;
    float most = float_min(SCREE_MOST_KICK * vec3_length(velocity) * per_speed, self->def.max_push);
    if (force < most && most > SCREE_TINY) {
        force += resistance_of(around, obstacle->row, away, most);
    }
    return vec3_scale(away, float_clamp(force, 0, most));
}

scree_status scree_walker_shove(scree_walker *self, scree_vec3 velocity, uint32_t ground_row)
{
    const scree_surroundings *around = &self->around;
    for (size_t i = 0; i < around->obstacles.count && !vec3_is_zero(velocity); i++) {
        const scree_obstacle *obstacle = &around->obstacles.items[i];
        if (obstacle->flags & SCREE_IS_ANCHORED || obstacle->row == ground_row) {
            continue;
        }
        scree_shove shove = {obstacle->row, force_on(self, obstacle, velocity)};
        size_t count = self->shoves.count;
        if (count > 0 && self->shoves.items[count - 1].row == shove.row) {
            scree_shove *last = &self->shoves.items[count - 1];
            *last = vec3_length(shove.force) > vec3_length(last->force) ? shove : *last;
        } else if (!vec3_is_zero(shove.force)) {
            SCREE_TRY(SCREE_RESERVE_MORE(around->memory, &self->shoves, 1));
            self->shoves.items[self->shoves.count++] = shove;
        }
    }
    double total = 0;
    for (size_t i = 0; i < self->shoves.count; i++) {
        total += precise_length(precise(self->shoves.items[i].force));
    }
    double most = self->def.max_push;
    for (size_t i = 0; i < self->shoves.count && total > most; i++) {
        self->shoves.items[i].force =
            vec3_scale(self->shoves.items[i].force, (float)(most / total));
    }
    return SCREE_OK;
}
