#include "narrowphase/landings.h"

#include "core/error.h"

#define LEAN_SLOPS 0.1F /* only to break ties; see scree_keep_outermost() */

/* The most that are gathered before they are cut down to a manifold's. */
enum { MOST_POINTS = 64 };

static scree_vec3 normal_of(const scree_cached_manifold *manifold)
{
    return quat_unrotate(manifold->rotation, manifold->normal);
}

/* Returns false, and adds none, unless all its points lie in the plane, and it lands with the
 * first, whose `gap` that is. A table's top would else take the place of its feet. */
static bool add_points(scree_plane_points *all, scree_pending_contact *source, float gap)
{
    const scree_cached_manifold *manifold = source->record;
    if (vec3_length(vec3_sub(normal_of(manifold), all->normal)) * all->radius > all->slop ||
        fabsf(fresh_least_gap(manifold) - gap) > 2 * all->slop) {
        return false;
    }
    int count = all->count;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        scree_cached_point point = manifold->points[k];
        if (point.base < SCREE_UNUSED) {
            if (fabsf(plane_height_at(all->normal, point) - all->height) > all->slop) {
                return false;
            }
            all->sources[count] = source;
            all->points[count++] = point;
        }
    }
    all->count = count;
    return true;
}

/* Whether it makes no difference to a blow which of two static or kinematic bodies takes it. */
static bool are_alike(const scree_bodies *bodies, uint32_t a, uint32_t b)
{
    const scree_rows *rows = &bodies->rows;
    const scree_slot *of_a = bodies_slot_of(bodies, a);
    const scree_slot *of_b = bodies_slot_of(bodies, b);
    const scree_material *one = &of_a->material;
    const scree_material *two = &of_b->material;
    return slide_as_one(rows, a, b) &&
           vec3_is_zero(vec3_sub(quat_rotate(rows->rotation[a], of_a->surface_velocity),
                                 quat_rotate(rows->rotation[b], of_b->surface_velocity))) &&
           one->friction == two->friction && one->restitution == two->restitution &&
           one->rolling_resistance == two->rolling_resistance && one->id == two->id &&
           one->youngs_modulus == two->youngs_modulus && one->poisson_ratio == two->poisson_ratio &&
           one->cohesion == two->cohesion && one->cohesion_range == two->cohesion_range;
}

static bool is_anchored(const scree_bodies *bodies, uint32_t row)
{
    return bodies->rows.tag[row].flags & SCREE_IS_ANCHORED;
}

/* Gathers the points of the first, and of those others that lie in its plane, and makes gaps of
 * them all. Returns false, and changes nothing, if there are no such others. */
static bool gather_plane(scree_plane_points *all, scree_pending_contact *first,
                         scree_pending_contact *end, const scree_bodies *bodies)
{
    const scree_cached_manifold *manifold = first->record;
    scree_vec3 normal = normal_of(manifold);
    plane_open(all, bodies, first->owner, normal, plane_height_at(normal, manifold->points[0]));
    float gap = fresh_least_gap(manifold);
    if (!add_points(all, first, gap)) {
        return false;
    }
    for (scree_pending_contact *next = first + 1; next < end; next++) {
        if (is_anchored(bodies, next->other) && pending_is_about_to_land(next) &&
            (next->other == first->other || are_alike(bodies, first->other, next->other)) &&
            add_points(all, next, gap)) {
            pending_set_kind(next, SCREE_CONTACT_GAP);
            pending_set_kind(first, SCREE_CONTACT_GAP);
        }
        if (all->count > MOST_POINTS - SCREE_MAX_POINTS) {
            scree_keep_outermost(all, LEAN_SLOPS);
        }
    }
    return code_kind(first->link.code) == SCREE_CONTACT_GAP;
}

/* Each plane that is tried costs a pass over the body's contacts, and rough ground has no end of
 * them. */
enum { MOST_PLANES = 8 };

/* Of one body. Points are lent last, so that no landing is gathered into another. */
static scree_status merge_own(scree_loans *loans, const scree_pending_contacts *contacts,
                              scree_pending_contact *first, scree_pending_contact *end,
                              const scree_bodies *bodies)
{
    const scree_tag *tags = bodies->rows.tag;
    scree_plane_points found[MOST_PLANES];
    scree_cached_point points[MOST_PLANES][MOST_POINTS];
    scree_pending_contact *sources[MOST_PLANES][MOST_POINTS];
    int count = 0;
    for (int planes = 0; first + 1 < end && planes < MOST_PLANES; first++) {
        if (!is_anchored(bodies, first->other) ||
            !((tags[first->owner].flags | tags[first->other].flags) & SCREE_HAS_BOUNCE) ||
            !pending_is_about_to_land(first)) {
            continue;
        }
        planes++;
        found[count] = (scree_plane_points){.points = points[count], .sources = sources[count]};
        count += gather_plane(&found[count], first, end, bodies);
    }
    SCREE_TRY(SCREE_EXTEND(loans->store, &loans->all, (size_t)count));
    for (int i = 0; i < count; i++) {
        scree_keep_outermost(&found[i], LEAN_SLOPS);
        loans->all.items[loans->all.count++] = scree_lend_points(&found[i], contacts->items);
    }
    return SCREE_OK;
}

scree_status scree_merge_landings(scree_loans *loans, const scree_pending_contacts *contacts,
                                  const scree_bodies *bodies)
{
    scree_pending_contact *all = contacts->items;
    for (size_t first = 0, end = 0; first < contacts->count; first = end) {
        while (end < contacts->count && all[end].owner == all[first].owner) {
            end++;
        }
        /* A sphere has one point, and nothing to gain. */
        if (flags_kind(bodies->rows.tag[all[first].owner].flags) != SCREE_FORM_SPHERE) {
            SCREE_TRY(merge_own(loans, contacts, all + first, all + end, bodies));
        }
    }
    return SCREE_OK;
}
