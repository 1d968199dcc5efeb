/* Rays against forms. A solid is met where the ray has entered all the sets that it is the
 * intersection of; a round one is measured from the ray's closest approach, which keeps the digits
 * of a small target far away. */
#include "geometry/cast.h"

#include "shapes/find.h"
#include "shapes/precise.h"

typedef struct ray {
    scree_vec3 origin, travel;
} ray;

/* The stretch of a ray that is inside a solid. It starts inside if `enter` stays negative. */
typedef struct passage {
    float enter, leave;
    scree_vec3 normal; /* where it enters, at any length */
} passage;

static const passage whole_ray = {-SCREE_HUGE, SCREE_HUGE, {0, 0, 0}};
static const passage no_passage = {SCREE_HUGE, -SCREE_HUGE, {0, 0, 0}};

static void narrow(passage *p, float enter, float leave, scree_vec3 normal)
{
    if (enter > p->enter) {
        p->enter = enter;
        p->normal = normal;
    }
    p->leave = float_min(leave, p->leave);
}

/* The origin is `height` above the plane, and the ray climbs by `rise`. */
static void cut_by_plane(passage *p, scree_vec3 normal, float height, float rise)
{
    if (rise < 0) {
        narrow(p, -height / rise, SCREE_HUGE, normal);
    } else if (rise > 0) {
        p->leave = float_min(-height / rise, p->leave);
    } else if (height > 0) {
        *p = no_passage;
    }
}

static void cut_by_slab(passage *p, scree_vec3 axis, float half, float origin, float travel)
{
    if (travel == 0) {
        *p = fabsf(origin) > half ? no_passage : *p;
        return;
    }
    float sign = copysignf(1, travel);
    narrow(p, (-sign * half - origin) / travel, (sign * half - origin) / travel,
           vec3_scale(axis, -sign));
}

/* A ball about the origin; with the ray's y left out, an endless cylinder. */
static passage through_ball(ray r, float radius)
{
    float square = vec3_dot(r.travel, r.travel);
    if (square < SCREE_TINY) {
        return vec3_dot(r.origin, r.origin) <= radius * radius ? whole_ray : no_passage;
    }
    float middle = -vec3_dot(r.origin, r.travel) / square;
    scree_vec3 closest = vec3_add_scaled(r.origin, r.travel, middle);
    float chord = radius * radius - vec3_dot(closest, closest);
    if (chord < 0) {
        return no_passage;
    }
    float half = sqrtf(chord / square);
    return (passage){middle - half, middle + half, vec3_add_scaled(closest, r.travel, -half)};
}

static passage through_tube(ray r, float radius)
{
    r.origin.y = r.travel.y = 0;
    return through_ball(r, radius);
}

static passage through_capsule(ray r, float radius, float half_height)
{
    passage tube = through_tube(r, radius);
    if (tube.enter > tube.leave || tube.leave < 0) {
        return no_passage;
    }
    float y = r.origin.y + float_max(tube.enter, 0) * r.travel.y;
    if (fabsf(y) <= half_height) {
        return tube;
    }
    r.origin.y -= copysignf(half_height, y);
    return through_ball(r, radius);
}

static passage through_hull(ray r, const scree_hull *hull, float scale)
{
    passage p = whole_ray;
    for (uint32_t f = 0; f < hull->face_count && p.enter <= p.leave; f++) {
        const scree_hull_face *face = &hull->faces[f];
        cut_by_plane(&p, face->normal, vec3_dot(face->normal, r.origin) - face->offset * scale,
                     vec3_dot(face->normal, r.travel));
    }
    return p;
}

static passage through_solid(const scree_form *form, float scale, ray r)
{
    scree_vec3 core = vec3_scale(form->core, scale);
    passage p = whole_ray;
    switch (form->kind) {
    case SCREE_FORM_SPHERE:
        return through_ball(r, form->radius * scale);
    case SCREE_FORM_CAPSULE:
        return through_capsule(r, form->radius * scale, core.y);
    case SCREE_FORM_BOX:
        cut_by_slab(&p, vec3(1, 0, 0), core.x, r.origin.x, r.travel.x);
        cut_by_slab(&p, vec3(0, 1, 0), core.y, r.origin.y, r.travel.y);
        cut_by_slab(&p, vec3(0, 0, 1), core.z, r.origin.z, r.travel.z);
        return p;
    case SCREE_FORM_CYLINDER:
        p = through_tube(r, core.x);
        cut_by_slab(&p, vec3(0, 1, 0), core.y, r.origin.y, r.travel.y);
        return p;
    case SCREE_FORM_HULL:
        return through_hull(r, form->hull, scale);
    default:
        cut_by_plane(&p, vec3(0, 1, 0), r.origin.y, r.travel.y);
        return p;
    }
}

/* Sets the hit's fraction and normal. */
static bool hit_solid(const scree_form *form, float scale, ray r, float limit, scree_form_hit *hit)
{
    passage p = through_solid(form, scale, r);
    if (!(float_max(p.enter, 0) <= float_min(p.leave, limit))) {
        return false;
    }
    hit->fraction = float_max(p.enter, 0);
    hit->normal = vec3_unit_or(p.enter < 0 ? vec3_negate(r.travel) : p.normal, vec3(0, 1, 0));
    return true;
}

/* The ray passes each edge on one side, and the triangle across that edge computes the same number,
 * so no ray slips between them. The triangle is also taken as wider by its rounding, which closes
 * T-junctions and the cracks of dropped slivers. */
static bool hit_triangle(const scree_triangle *t, float scale, ray r, float limit,
                         scree_form_hit *hit)
{
    scree_precise travel = precise(r.travel);
    scree_precise corners[3];
    for (int k = 0; k < 3; k++) {
        corners[k] =
            precise_sub(precise_scale(precise(t->corners[k]), (double)scale), precise(r.origin));
    }
    scree_precise area =
        precise_cross(precise_sub(corners[1], corners[0]), precise_sub(corners[2], corners[0]));
    double rise = precise_dot(area, travel);
    double fraction = precise_dot(area, corners[0]) / rise;
    if (!(fraction >= 0 && (float)fraction <= limit)) {
        return false;
    }
    double rounding = (double)(triangle_rounding(t->corners) * scale);
    double allowance = rounding * rounding * rise * rise / precise_dot(area, area);
    for (uint32_t k = 0; k < 3; k++) {
        scree_precise edge = precise_sub(corners[next_corner(k)], corners[k]);
        double side = precise_dot(precise_cross(corners[k], corners[next_corner(k)]), travel);
        if (side * rise < 0 && side * side > allowance * precise_dot(edge, edge)) {
            return false;
        }
    }
    hit->fraction = (float)fraction + 0; /* never -0 */
    hit->normal = rise > 0 ? vec3_negate(t->normal) : t->normal;
    return true;
}

typedef struct ray_search {
    const scree_form *form;
    float scale;
    ray ray;
    scree_form_hit best; /* its fraction is the limit */
    bool found;
} ray_search;

static float visit_piece(void *context, uint32_t piece)
{
    ray_search *s = context;
    scree_form_hit hit = {.part = scree_form_part(s->form, piece)};
    bool met;
    if (s->form->mesh) {
        met = hit_triangle(&s->form->mesh->triangles[piece], s->scale, s->ray, s->best.fraction,
                           &hit);
    } else {
        const scree_compound_piece *part = compound_piece(s->form->compound, piece);
        scree_transform place = {vec3_scale(part->transform.position, s->scale),
                                 part->transform.rotation};
        ray local = {transform_unapply(place, s->ray.origin),
                     quat_unrotate(place.rotation, s->ray.travel)};
        met = hit_solid(&part->form, s->scale, local, s->best.fraction, &hit);
        hit.normal = quat_rotate(place.rotation, hit.normal);
    }
    if (met && (!s->found || hit.fraction < s->best.fraction || hit.part < s->best.part)) {
        s->best = hit;
        s->found = true;
    }
    return s->best.fraction;
}

bool scree_form_cast_ray(const scree_form *form, float scale, scree_vec3 origin,
                         scree_vec3 translation, float limit, scree_form_hit *hit)
{
    ray r = {origin, translation};
    if (form->kind < SCREE_FORM_COMPOUND) {
        if (!hit_solid(form, scale, r, limit, hit)) {
            return false;
        }
        hit->part = 0;
    } else {
        ray_search s = {form, scale, r, {.fraction = limit}, false};
        SCREE_WIDE(scree_form_sweep_nearest)
        (form, scale, (scree_box){origin, origin}, translation, visit_piece, &s);
        if (!s.found) {
            return false;
        }
        *hit = s.best;
    }
    hit->point = vec3_add_scaled(origin, translation, hit->fraction);
    return true;
}
