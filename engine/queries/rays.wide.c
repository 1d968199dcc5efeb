/* Spheres, capsules, boxes and planes are met straight from their rows, in double precision. Other
 * forms get the stretch of the ray that lies within their bounds. */
#include "queries/rays.h"

#include "bodies/state.h"
#include "geometry/cast.h"
#include "queries/images.h"
#include "queries/nearest.h"
#include "queries/shortlist.h"

/* A form's stretch begins this share of its reach outside its bounds: well clear of rounding. */
#define RUN_UP 1e-3

typedef struct line {
    scree_precise origin, travel;
} line;

/* Where a line enters a body: at 0 or below if it starts inside, and at HUGE_VAL if it never does.
 */
typedef struct entry {
    double fraction;
    scree_precise normal; /* of any length */
    uint32_t part;
} entry;

static const entry no_entry = {.fraction = HUGE_VAL};

/* A ball about the origin. Measuring from the closest approach keeps a far ball's digits. */
SCREE_INLINE entry enter_ball(line ray, double radius)
{
    if (precise_dot(ray.origin, ray.origin) <= radius * radius) {
        return (entry){.normal = ray.origin, .fraction = -1};
    }
    double closing = -precise_dot(ray.origin, ray.travel);
    if (closing <= 0) {
        return no_entry;
    }
    double inverse_square = 1 / precise_dot(ray.travel, ray.travel);
    double middle = closing * inverse_square;
    scree_precise closest = precise_add_scaled(ray.origin, ray.travel, middle);
    double chord = radius * radius - precise_dot(closest, closest);
    if (chord < 0) {
        return no_entry;
    }
    double half = sqrt(chord * inverse_square);
    return (entry){middle - half, precise_add_scaled(closest, ray.travel, -half), 0};
}

/* The endless tube about `axis`, and then the cap on the side where the line enters that. */
SCREE_INLINE entry enter_capsule(line ray, scree_precise axis, double half_height, double radius)
{
    double height = precise_dot(ray.origin, axis);
    double rise = precise_dot(ray.travel, axis);
    entry tube = enter_ball((line){precise_add_scaled(ray.origin, axis, -height),
                                   precise_add_scaled(ray.travel, axis, -rise)},
                            radius);
    height += double_max(tube.fraction, 0) * rise;
    if (tube.fraction > 1 || fabs(height) <= half_height) {
        return tube;
    }
    ray.origin = precise_add_scaled(ray.origin, axis, -copysign(half_height, height));
    return enter_ball(ray, radius);
}

SCREE_INLINE entry enter_box(line ray, const scree_frame *frame, scree_precise half)
{
    scree_precise origin = frame_unapply(frame, ray.origin);
    scree_precise travel = frame_unapply(frame, ray.travel);
    scree_span x = span_in_slab(origin.x, travel.x, half.x);
    scree_span y = span_in_slab(origin.y, travel.y, half.y);
    scree_span all = span_common(span_common(x, y), span_in_slab(origin.z, travel.z, half.z));
    if (double_max(all.enter, 0) > all.leave) {
        return no_entry;
    }
    const scree_precise against[3] = {precise_scale(frame->x, -travel.x),
                                      precise_scale(frame->y, -travel.y),
                                      precise_scale(frame->z, -travel.z)};
    int face = (all.enter != x.enter) * (1 + (all.enter != y.enter));
    return (entry){all.enter, against[face], 0};
}

static entry enter_plane(line ray, scree_precise normal)
{
    double height = precise_dot(ray.origin, normal);
    double rise = precise_dot(ray.travel, normal);
    if (rise < 0) {
        return (entry){height / -rise, normal, 0};
    }
    return height <= 0 ? (entry){.fraction = -1} : no_entry;
}

static entry enter_form(line ray, const scree_bodies *bodies, uint32_t row, double limit)
{
    const scree_form *form = bodies_form(bodies, row);
    float scale = bodies_slot_of(bodies, row)->scale;
    scree_frame frame = frame_of(bodies->rows.rotation[row]);
    scree_precise origin =
        precise_add(frame_unapply(&frame, ray.origin), precise(body_centre(bodies, row)));
    scree_precise travel = frame_unapply(&frame, ray.travel);

    scree_precise centre = precise_scale(precise(box_centre(form->bounds)), scale);
    scree_precise half = precise_scale(precise(box_half_extents(form->bounds)), scale);
    double run_up = RUN_UP * precise_largest(precise_add(precise_abs(centre), half));
    scree_span span = span_common(
        span_in_box(precise_sub(origin, centre), travel, precise_add(half, precise_splat(run_up))),
        (scree_span){0, 1});
    if (span.enter >= span.leave || span.enter > limit) {
        return no_entry;
    }
    double length = span.leave - span.enter;
    scree_form_hit hit;
    if (!scree_form_cast_ray(form, scale,
                             precise_round(precise_add_scaled(origin, travel, span.enter)),
                             precise_round(precise_scale(travel, length)),
                             limit_above((limit - span.enter) / length + RUN_UP), &hit)) {
        return no_entry;
    }
    return (entry){span.enter + length * (double)hit.fraction,
                   frame_apply(&frame, precise(hit.normal)), hit.part};
}

/* `ray` is relative to the row's position. */
SCREE_INLINE entry enter_body(line ray, const scree_bodies *bodies, uint32_t row, double limit)
{
    const scree_rows *rows = &bodies->rows;
    const scree_extent *extent = &rows->extent[row];
    switch (flags_kind(rows->tag[row].flags)) {
    case SCREE_FORM_SPHERE:
        return enter_ball(ray, extent->rounding);
    case SCREE_FORM_CAPSULE:
        return enter_capsule(ray, frame_of(rows->rotation[row]).y, extent->core.y,
                             extent->rounding);
    case SCREE_FORM_BOX: {
        scree_frame frame = frame_of(rows->rotation[row]);
        return enter_box(ray, &frame, precise(extent->core));
    }
    case SCREE_FORM_PLANE:
        return enter_plane(ray, frame_of(rows->rotation[row]).y);
    default:
        return enter_form(ray, bodies, row, limit);
    }
}

typedef struct ray_search {
    const scree_bodies *bodies;
    line ray;
    scree_nearest_hit best;
    float limit;
} ray_search;

static float meet_body(void *context, uint32_t row)
{
    ray_search *job = context;
    const scree_rows *rows = &job->bodies->rows;
    line ray = {precise_sub(job->ray.origin, rows->position[row]), job->ray.travel};
    entry met = enter_body(ray, job->bodies, row, job->best.fraction);
    double fraction = double_max(met.fraction, 0);
    if (nearest_hit_yields(&job->best, fraction, rows->tag[row].slot)) {
        job->best.fraction = fraction;
        job->best.slot = rows->tag[row].slot;
        __builtin_prefetch(&job->bodies->slots.items[job->best.slot]); /* for its handle */
        job->best.part = met.part;
        job->best.normal = met.fraction < 0 ? precise_scale(ray.travel, -1) : met.normal;
        job->limit = limit_above(fraction);
    }
    return job->limit;
}

/* A search of the one body, by the ray moved to another image of a periodic cell. */
static scree_nearest_hit hit_in_image(const scree_bodies *bodies, line ray, uint32_t row,
                                      scree_point shift)
{
    ray_search alone = {
        bodies, {precise_add(ray.origin, shift), ray.travel}, nearest_hit_none(), 1};
    meet_body(&alone, row);
    scree_point point = precise_add_scaled(alone.ray.origin, ray.travel, alone.best.fraction);
    return alone.best.slot != SCREE_NONE && scree_image_holds(bodies, row, point)
               ? alone.best
               : nearest_hit_none();
}

static float meet_image(void *context, uint32_t row, scree_point shift)
{
    ray_search *job = context;
    scree_nearest_hit hit = hit_in_image(job->bodies, job->ray, row, shift);
    if (nearest_hit_yields(&job->best, hit.fraction, hit.slot)) {
        job->best = hit;
    }
    return limit_above(job->best.fraction);
}

static void cast_ray_packet(const scree_search *search, const scree_ray *rays, uint32_t count,
                            scree_hit *hits)
{
    ray_search jobs[SCREE_RAY_PACKET_SIZE];
    float shares[SCREE_RAY_PACKET_SIZE];
    scree_ray_packet ray_packet;
    ray_packet.count = count;
    for (uint32_t i = 0; i < count; i++) {
        shares[i] = searched_share(rays[i].translation);
        scree_vec3 travel = vec3_scale(rays[i].translation, shares[i]);
        jobs[i].bodies = search->bodies;
        jobs[i].ray = (line){rays[i].origin, precise(travel)};
        jobs[i].best = nearest_hit_none();
        jobs[i].limit = 1;
        ray_packet.boxes[i] = (scree_aabb){rays[i].origin, rays[i].origin};
        ray_packet.travels[i] = travel;
        ray_packet.contexts[i] = &jobs[i];
    }
    if (search->bodies->rows.cell) {
        for (uint32_t i = 0; i < count; i++) {
            scree_search_images(search, ray_packet.boxes[i], ray_packet.travels[i], meet_image,
                                &jobs[i]);
        }
    } else {
        SCREE_WIDE(scree_search_ray_packet)(search, &ray_packet, meet_body);
    }
    for (uint32_t i = 0; i < count; i++) {
        ray_search *job = &jobs[i];
        job->best.point = precise_add_scaled(job->ray.origin, job->ray.travel, job->best.fraction);
        hits[i] = nearest_hit_report(&job->best, search->bodies, shares[i]);
    }
}

void SCREE_WIDE(scree_search_rays)(const scree_search *search, const scree_ray *rays, size_t count,
                                   scree_hit *hits)
{
    for (size_t first = 0; first < count; first += SCREE_RAY_PACKET_SIZE) {
        cast_ray_packet(search, rays + first,
                        (uint32_t)size_min(count - first, SCREE_RAY_PACKET_SIZE), hits + first);
    }
}

/* ---- Every body on a ray --------------------------------------------------------------------- */

typedef struct piercing {
    const scree_bodies *bodies;
    line ray;
    float share;
    scree_shortlist list;
} piercing;

static bool hit_precedes(const void *a, const void *b)
{
    const scree_hit *first = a;
    const scree_hit *second = b;
    return first->fraction != second->fraction
               ? first->fraction < second->fraction
               : handle_slot(first->body) < handle_slot(second->body);
}

static double test_piercing(void *context, uint32_t row, scree_point shift)
{
    const piercing *job = context;
    scree_nearest_hit hit = hit_in_image(job->bodies, job->ray, row, shift);
    return hit.slot != SCREE_NONE ? hit.fraction : HUGE_VAL;
}

static float pierce_body(void *context, uint32_t row, scree_point shift)
{
    piercing *job = context;
    scree_nearest_hit best = hit_in_image(job->bodies, job->ray, row, shift);
    if (best.slot != SCREE_NONE &&
        scree_image_is_first(job->bodies, row, (scree_aabb){job->ray.origin, job->ray.origin},
                             precise_round(job->ray.travel), shift, best.fraction, test_piercing,
                             job)) {
        best.point = precise_add_scaled(job->ray.origin, job->ray.travel, best.fraction);
        scree_hit hit = nearest_hit_report(&best, job->bodies, job->share);
        scree_shortlist_offer(&job->list, &hit);
    }
    return 1;
}

size_t SCREE_WIDE(scree_search_ray_all)(const scree_search *search, scree_ray ray, scree_hit *out,
                                        size_t capacity)
{
    float share = searched_share(ray.translation);
    scree_vec3 travel = vec3_scale(ray.translation, share);
    piercing job = {search->bodies,
                    {ray.origin, precise(travel)},
                    share,
                    {out, sizeof *out, capacity, hit_precedes, 0}};
    scree_aabb start = {ray.origin, ray.origin};
    scree_search_images(search, start, travel, pierce_body, &job);
    return scree_shortlist_close(&job.list);
}
