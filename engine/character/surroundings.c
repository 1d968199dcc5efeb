#include "character/surroundings.h"

#include "bodies/state.h"
#include "character/tuning.h"
#include "core/error.h"
#include "geometry/triangle.h"
#include "narrowphase/one_way.h"
#include "queries/shortlist.h"

/* ---- Gaps ------------------------------------------------------------------------------------ */

static scree_approach approach_of(const scree_obstacle *obstacle, const scree_piece *own,
                                  scree_transform pose, scree_vec3 place)
{
    pose.position = vec3_add(pose.position, quat_unrotate(obstacle->rotation, place));
    scree_manifold_hint hint = {0};
    scree_gap gap = SCREE_WIDE(scree_piece_gap)(own, &obstacle->piece, pose, SCREE_HUGE, &hint);
    return (scree_approach){gap.distance, quat_rotate(obstacle->rotation, vec3_negate(gap.normal)),
                            quat_rotate(obstacle->rotation, vec3_sub(gap.point, obstacle->origin))};
}

scree_approach scree_obstacle_approach(const scree_obstacle *obstacle, scree_vec3 place)
{
    return approach_of(obstacle, &obstacle->own, obstacle->pose, place);
}

scree_approach scree_obstacle_probe(const scree_obstacle *obstacle, scree_vec3 point)
{
    scree_piece dot = scree_piece_of_core(SCREE_PIECE_SPHERE, vec3_splat(0), 0);
    return approach_of(obstacle, &dot, (scree_transform){obstacle->origin, quat_identity()}, point);
}

bool scree_obstacle_is_seam(const scree_obstacle *obstacle, scree_vec3 normal)
{
    const scree_triangle *triangle = &obstacle->piece.triangle;
    normal = quat_unrotate(obstacle->rotation, normal);
    return obstacle->piece.kind == SCREE_PIECE_TRIANGLE &&
           fabsf(vec3_dot(normal, triangle->normal)) < SCREE_FACE_COSINE &&
           !SCREE_WIDE(scree_triangle_may_push)(triangle, normal);
}

/* ---- Gathering ------------------------------------------------------------------------------- */

scree_vec3 scree_surroundings_shift(const scree_surroundings *around, uint32_t row,
                                    scree_vec3 place)
{
    const scree_rows *rows = &around->search.bodies->rows;
    const scree_velocity *velocity = &rows->velocity[row];
    scree_vec3 arm =
        vec3_add(place, point_sub(around->shape.pose.position,
                                  rows_beside(rows, around->row, around->shape.pose.position, row,
                                              rows->position[row])));
    scree_vec3 turned = quat_rotate(quat_from_turn(vec3_scale(velocity->angular, around->dt)), arm);
    return vec3_add_scaled(vec3_sub(turned, arm), velocity->linear, around->dt);
}

void scree_surroundings_search(const scree_surroundings *around, scree_point origin, scree_box box,
                               scree_image_visitor visit, void *context)
{
    box = box_pad(box, 0.01F * vec3_largest(box_half_extents(box)));
    scree_aabb sought = {point_add(origin, box.lower), point_add(origin, box.upper)};
    scree_search_images(&around->search, sought, vec3_splat(0), visit, context);
}

typedef struct gathering {
    scree_surroundings *around;
    scree_box places[2]; /* for dynamic bodies, and for anchored ones */
    scree_box sought[2]; /* the same for the bounds of the bodies as they are now */
    scree_status status;
    /* Of the present body: */
    uint32_t row, flags;
    scree_vec3 drift; /* if it is dynamic */
} gathering;

static bool may_meet(const scree_surroundings *around, uint32_t row)
{
    const scree_bodies *bodies = around->search.bodies;
    return slots_meet(bodies_slot_of(bodies, around->row), bodies_slot_of(bodies, row)) &&
           !(bodies->rows.tag[around->row].flags & bodies->rows.tag[row].flags & SCREE_HAS_JOINTS &&
             scree_joints_part(around->joints, bodies, around->row, row));
}

static float note_body(void *context, uint32_t row, scree_point shift)
{
    gathering *job = context;
    scree_surroundings *around = job->around;
    const scree_rows *rows = &around->search.bodies->rows;
    scree_box bounds = scree_body_bounds(around->search.bodies, row,
                                         precise_add(around->shape.pose.position, shift));
    if (box_overlaps(bounds, job->sought[(rows->tag[row].flags & SCREE_IS_ANCHORED) != 0]) &&
        may_meet(around, row)) {
        job->status = SCREE_RESERVE_MORE(around->memory, &around->slots, 1);
        if (job->status != SCREE_OK) {
            return -1;
        }
        around->slots.items[around->slots.count++] = rows->tag[row].slot;
    }
    return 1;
}

static bool slot_precedes(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

static void sort_slots(scree_indices *slots)
{
    scree_shortlist list = {slots->items, sizeof *slots->items, slots->count, slot_precedes, 0};
    for (size_t i = 0; i < slots->count; i++) {
        uint32_t slot = slots->items[i];
        scree_shortlist_offer(&list, &slot);
    }
    scree_shortlist_close(&list);
}

/* The places at which the pieces' bounds are close. */
static scree_box places_near(const scree_obstacle *obstacle, float room)
{
    scree_transform to_places = {quat_rotate(obstacle->rotation, vec3_negate(obstacle->origin)),
                                 obstacle->rotation};
    scree_box piece = scree_piece_bounds(&obstacle->piece, to_places);
    scree_box own = scree_piece_bounds(&obstacle->own, transform_mul(to_places, obstacle->pose));
    return box_pad((scree_box){vec3_sub(piece.lower, own.upper), vec3_sub(piece.upper, own.lower)},
                   room);
}

/* As for contacts, but with no memory: a character is never inside what holds it. */
static bool lets_through(const scree_surroundings *around, const scree_obstacle *obstacle)
{
    const scree_bodies *bodies = around->search.bodies;
    if (!((obstacle->flags | bodies->rows.tag[around->row].flags) & SCREE_IS_ONE_WAY)) {
        return false;
    }
    scree_approach now = scree_obstacle_approach(obstacle, obstacle->shift);
    return now.gap < -around->skin ||
           !scree_sides_face(bodies, obstacle->row, around->row, now.normal);
}

static void note_pair(void *context, const scree_piece_pair *pair)
{
    gathering *job = context;
    scree_surroundings *around = job->around;
    scree_frame frame = frame_of(pair->frame.rotation);
    scree_precise origin = precise_sub(around->shape.pose.position, pair->frame.position);
    scree_obstacle obstacle = {pair->query,
                               pair->body,
                               pair->pose,
                               pair->frame.rotation,
                               precise_round(frame_unapply(&frame, origin)),
                               .shift = job->drift,
                               .clearance = around->skin,
                               .row = job->row,
                               .flags = job->flags};
    obstacle.near = places_near(&obstacle, SCREE_STANDING_SKINS * around->skin);
    scree_box places = job->places[(job->flags & SCREE_IS_ANCHORED) != 0];
    if (job->status != SCREE_OK || !box_overlaps(obstacle.near, places)) {
        return;
    }
    if (job->flags & SCREE_IS_KINEMATIC) {
        obstacle.shift = scree_surroundings_shift(
            around, job->row, scree_obstacle_approach(&obstacle, vec3_splat(0)).point);
    }
    if (lets_through(around, &obstacle)) {
        return;
    }
    job->status = SCREE_RESERVE_MORE(around->memory, &around->obstacles, 1);
    if (job->status == SCREE_OK) {
        around->obstacles.items[around->obstacles.count++] = obstacle;
    }
}

/* Anything may stop a dynamic body, so it is not expected to make room. It only keeps up with the
 * character's ground, as far as it does now. */
static scree_vec3 drift_of(const scree_surroundings *around, const scree_velocity *velocity)
{
    float square = vec3_dot(around->carry, around->carry);
    float along = vec3_dot(velocity->linear, around->carry) * around->dt;
    return along > 0 ? vec3_scale(around->carry, along < square ? along / square : 1)
                     : vec3_splat(0);
}

static void note_pieces(gathering *job, uint32_t row)
{
    const scree_surroundings *around = job->around;
    const scree_bodies *bodies = around->search.bodies;
    const scree_velocity *velocity = &bodies->rows.velocity[row];
    job->row = row;
    job->flags = bodies->rows.tag[row].flags;
    bool is_anchored = job->flags & SCREE_IS_ANCHORED;
    job->drift = is_anchored ? vec3_splat(0) : drift_of(around, velocity);
    scree_pose pose = body_pose(bodies, row);
    scree_point centre = bodies->rows.position[row];
    scree_point image =
        rows_beside(&bodies->rows, around->row, around->shape.pose.position, row, centre);
    pose.position = precise_add(pose.position, precise_sub(image, centre));
    pose.position = point_add(pose.position, job->drift);
    if (job->flags & SCREE_IS_KINEMATIC) {
        pose.position = point_add(pose.position, vec3_scale(velocity->linear, around->dt));
        pose.rotation = rotation_after(pose.rotation, velocity->angular, around->dt);
    }
    scree_box places = job->places[is_anchored];
    float reach = vec3_length(vec3_max(vec3_abs(places.lower), vec3_abs(places.upper)));
    scree_posed_shapes_pair_up(around->shape,
                               scree_posed_shape_of_form(bodies_form(bodies, row),
                                                         bodies_slot_of(bodies, row)->scale, pose),
                               reach + SCREE_STANDING_SKINS * around->skin, note_pair, job);
}

static scree_box bounds_over(const scree_surroundings *around, scree_box places)
{
    /* A body may yet move as the ground does. */
    places =
        box_pad(box_sweep(places, vec3_negate(around->carry)), SCREE_STANDING_SKINS * around->skin);
    scree_aabb own = scree_posed_shape_bounds(&around->shape);
    scree_point origin = around->shape.pose.position;
    return (scree_box){vec3_add(point_sub(own.lower, origin), places.lower),
                       vec3_add(point_sub(own.upper, origin), places.upper)};
}

scree_status scree_surroundings_gather(scree_surroundings *around, scree_box places, float room)
{
    scree_box wide = box_pad(places, room);
    /* Whatever it gave way to is still where it came from. */
    scree_box sought =
        bounds_over(around, box_union(wide, box_around(vec3_splat(0), vec3_splat(around->yield))));
    gathering job = {
        around, {places, wide}, {bounds_over(around, places), sought}, .status = SCREE_OK};
    around->slots.count = around->obstacles.count = 0;
    scree_surroundings_search(around, around->shape.pose.position, sought, note_body, &job);
    sort_slots(&around->slots);
    for (size_t i = 0; i < around->slots.count && job.status == SCREE_OK; i++) {
        /* In a periodic cell a body may be found in several images, of which the nearest counts. */
        if (i == 0 || around->slots.items[i] != around->slots.items[i - 1]) {
            note_pieces(&job, bodies_row(around->search.bodies, around->slots.items[i]));
        }
    }
    return job.status;
}

void scree_surroundings_free(scree_surroundings *around)
{
    SCREE_FREE(around->memory, &around->slots);
    SCREE_FREE(around->memory, &around->obstacles);
}

/* ---- Casting --------------------------------------------------------------------------------- */

typedef struct first_stop {
    scree_stop stop;
    float time;  /* at which the obstacle is too near */
    float depth; /* by which it is too near from the start */
} first_stop;

/* The gap between convex pieces is convex along a line, so Newton's steps never pass the time at
 * which it is too small. It must fall a little under the clearance to count: a character that keeps
 * its clearance from one piece of a surface then never meets the rim of the next. */
static void cast_at(const scree_obstacle *obstacle, scree_vec3 from, scree_vec3 travel, float skin,
                    first_stop *first)
{
    float give = SCREE_SKIN_GIVE * float_max(obstacle->clearance, SCREE_SKIN_GIVE * skin);
    float least = obstacle->clearance - give;
    float time = 0;
    for (int advance = 0; time <= first->time; advance++) {
        scree_vec3 place = vec3_add_scaled(from, travel, time);
        scree_approach now = scree_obstacle_approach(obstacle, place);
        float closing = -vec3_dot(travel, now.normal);
        float room = now.gap - least;
        if (room >= closing * (1 - time) && (room >= 0 || closing < 0)) {
            return;
        }
        if (room > 0.25F * give && advance < SCREE_MOST_ADVANCES) {
            if (closing <= 0) {
                return;
            }
            time += room / closing;
            continue;
        }
        float depth = obstacle->clearance - now.gap;
        if (time < first->time || depth > first->depth) {
            /* Within its give from the start, it does not creep closer. */
            bool has_room = closing * time > depth + give;
            *first = (first_stop){{obstacle, has_room ? time - float_max(depth, 0) / closing : 0,
                                   now.normal, vec3_add_scaled(place, now.normal, depth)},
                                  time,
                                  depth};
        }
        return;
    }
}

scree_stop scree_surroundings_cast(const scree_surroundings *around, scree_move move)
{
    first_stop first = {.stop.fraction = 1, .time = 1, .depth = -SCREE_HUGE};
    for (size_t i = 0; i < around->obstacles.count; i++) {
        const scree_obstacle *obstacle = &around->obstacles.items[i];
        scree_vec3 from = move.is_timed ? vec3_add(move.from, obstacle->shift) : move.from;
        if ((move.kinds == 0 || obstacle->flags & move.kinds) &&
            box_overlaps(obstacle->near, box_include((scree_box){from, from}, move.to))) {
            cast_at(obstacle, from, vec3_sub(move.to, from), around->skin, &first);
        }
    }
    return first.stop;
}

bool scree_surroundings_ram(const scree_surroundings *around, scree_vec3 place)
{
    first_stop first = {.time = 1, .depth = -SCREE_HUGE};
    for (size_t i = 0; i < around->obstacles.count && !first.stop.obstacle; i++) {
        const scree_obstacle *obstacle = &around->obstacles.items[i];
        scree_vec3 from = obstacle->shift;
        if (!(obstacle->flags & SCREE_IS_ANCHORED) &&
            box_overlaps(obstacle->near, box_include((scree_box){from, from}, place))) {
            scree_obstacle soft = *obstacle;
            soft.clearance =
                float_min(scree_obstacle_approach(obstacle, from).gap, 0) - around->skin;
            cast_at(&soft, from, vec3_sub(place, from), around->skin, &first);
        }
    }
    return first.stop.obstacle != NULL;
}
