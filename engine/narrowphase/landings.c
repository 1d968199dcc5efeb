#include "narrowphase/landings.h"

#include "core/error.h"

/* The most that are gathered before they are cut down to a manifold's. */
enum { MOST_POINTS = 64 };

/* In B's axes. */
typedef struct landing {
    scree_vec3 normal;
    float height; /* of B's position above the plane */
    float gap;    /* of the point that lands first */
    float slop, radius;
    scree_cached_point points[MOST_POINTS];
    scree_pending_contact *sources[MOST_POINTS];
    int count;
} landing;

static scree_vec3 normal_of(const scree_cached_manifold *manifold)
{
    return quat_unrotate(manifold->rotation, manifold->normal);
}

static float height_at(const landing *all, scree_cached_point point)
{
    return point.base - vec3_dot(all->normal, point.arm);
}

/* Returns false, and adds none, unless all its points lie in the plane, and it lands with the rest.
 * A table's top would else take the place of its feet. */
static bool add_points(landing *all, scree_pending_contact *source)
{
    const scree_cached_manifold *manifold = source->record;
    if (vec3_length(vec3_sub(normal_of(manifold), all->normal)) * all->radius > all->slop ||
        fabsf(fresh_least_gap(manifold) - all->gap) > 2 * all->slop) {
        return false;
    }
    int count = all->count;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        scree_cached_point point = manifold->points[k];
        if (point.base < SCREE_UNUSED) {
            if (fabsf(height_at(all, point) - all->height) > all->slop) {
                return false;
            }
            all->sources[count] = source;
            all->points[count++] = point;
        }
    }
    all->count = count;
    return true;
}

/* Moves the point that is furthest along `direction`, less `depth` times its separation, to the
 * place `kept`. Returns how far it is past the first. */
static float keep_furthest(landing *all, int kept, scree_vec3 direction, float depth)
{
    int best = kept;
    float most = -SCREE_HUGE;
    for (int i = kept; i < all->count; i++) {
        float score = vec3_dot(vec3_sub(all->points[i].arm, all->points[0].arm), direction) -
                      depth * all->points[i].base;
        best = score > most ? i : best;
        most = float_max(score, most);
    }
    scree_cached_point chosen = all->points[best];
    all->points[best] = all->points[kept];
    all->points[kept] = chosen;
    scree_pending_contact *source = all->sources[best];
    all->sources[best] = all->sources[kept];
    all->sources[kept] = source;
    return most;
}

static scree_vec3 to_furthest_from(const landing *all, scree_vec3 from)
{
    scree_vec3 longest = vec3_splat(0);
    for (int i = 0; i < all->count; i++) {
        scree_vec3 span = vec3_sub(all->points[i].arm, from);
        longest = vec3_dot(span, span) > vec3_dot(longest, longest) ? span : longest;
    }
    return vec3_unit_or(longest, vec3_splat(0));
}

/* Keeps the ends of a long diagonal, one of which lands first, and the furthest to each side. */
static void reduce(landing *all)
{
    scree_vec3 outward = to_furthest_from(all, all->points[0].arm);
    (void)keep_furthest(all, 0, vec3_scale(outward, 0.1F * all->slop / all->radius), 1);
    scree_vec3 along = to_furthest_from(all, all->points[0].arm);
    scree_vec3 across = vec3_cross(all->normal, along);
    const scree_vec3 directions[] = {along, across, vec3_negate(across)};
    int kept = 1;
    for (int i = 0; i < 3 && kept < all->count; i++) {
        kept += keep_furthest(all, kept, directions[i], 0) > all->slop;
    }
    all->count = kept;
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
static bool gather_plane(landing *all, scree_pending_contact *first, scree_pending_contact *end,
                         const scree_bodies *bodies)
{
    const scree_cached_manifold *manifold = first->record;
    all->normal = normal_of(manifold);
    all->height = height_at(all, manifold->points[0]);
    all->gap = fresh_least_gap(manifold);
    all->slop = slop_for(bodies->rows.surface[first->owner].size, bodies->fall);
    all->radius = bodies->rows.velocity[first->owner].radius;
    all->count = 0;
    if (!add_points(all, first)) {
        return false;
    }
    for (scree_pending_contact *next = first + 1; next < end; next++) {
        if (is_anchored(bodies, next->other) && pending_is_about_to_land(next) &&
            (next->other == first->other || are_alike(bodies, first->other, next->other)) &&
            add_points(all, next)) {
            pending_set_kind(next, SCREE_CONTACT_GAP);
            pending_set_kind(first, SCREE_CONTACT_GAP);
        }
        if (all->count > MOST_POINTS - SCREE_MAX_POINTS) {
            reduce(all);
        }
    }
    return code_kind(first->link.code) == SCREE_CONTACT_GAP;
}

/* A lender stays a contact, so as to have room for its points, but has none in use meanwhile. */
static scree_landing lend_points(const landing *all, const scree_pending_contact *contacts)
{
    scree_landing lent;
    for (int k = SCREE_MAX_POINTS - 1; k >= 0; k--) {
        scree_pending_contact *source = all->sources[k < all->count ? k : 0];
        scree_cached_manifold *manifold = (void *)source->record;
        for (int j = 0; j < SCREE_MAX_POINTS; j++) {
            manifold->points[j] = all->points[j < all->count ? j : 0];
            if (k > 0 || j >= all->count) {
                manifold->points[j].base = SCREE_UNUSED;
            }
        }
        pending_set_kind(source, SCREE_CONTACT_SPHERES + index_min((uint32_t)all->count, 3));
        lent.links[k] = (uint32_t)(source - contacts);
    }
    return lent;
}

/* Each plane that is tried costs a pass over the body's contacts, and rough ground has no end of
 * them. */
enum { MOST_PLANES = 8 };

/* Of one body. Points are lent last, so that no landing is gathered into another. */
static scree_status merge_own(scree_landings *landings, const scree_pending_contacts *contacts,
                              scree_pending_contact *first, scree_pending_contact *end,
                              const scree_bodies *bodies)
{
    const scree_tag *tags = bodies->rows.tag;
    landing found[MOST_PLANES];
    int count = 0;
    for (int planes = 0; first + 1 < end && planes < MOST_PLANES; first++) {
        if (!is_anchored(bodies, first->other) ||
            !((tags[first->owner].flags | tags[first->other].flags) & SCREE_HAS_BOUNCE) ||
            !pending_is_about_to_land(first)) {
            continue;
        }
        planes++;
        count += gather_plane(&found[count], first, end, bodies);
    }
    SCREE_TRY(SCREE_EXTEND(landings->store, &landings->all, (size_t)count));
    for (int i = 0; i < count; i++) {
        reduce(&found[i]);
        landings->all.items[landings->all.count++] = lend_points(&found[i], contacts->items);
    }
    return SCREE_OK;
}

scree_status scree_merge_landings(scree_landings *landings, const scree_pending_contacts *contacts,
                                  const scree_bodies *bodies)
{
    scree_pending_contact *all = contacts->items;
    for (size_t first = 0, end = 0; first < contacts->count; first = end) {
        while (end < contacts->count && all[end].owner == all[first].owner) {
            end++;
        }
        /* A sphere has one point, and nothing to gain. */
        if (flags_kind(bodies->rows.tag[all[first].owner].flags) != SCREE_FORM_SPHERE) {
            SCREE_TRY(merge_own(landings, contacts, all + first, all + end, bodies));
        }
    }
    return SCREE_OK;
}

/* ---- After the solve ------------------------------------------------------------------------- */

static void move_share(scree_vec3 *to, scree_vec3 *from, float part, float whole)
{
    scree_vec3 moved = vec3_scale(*from, part > 0 ? part / whole : 0);
    *to = vec3_add(*to, moved);
    *from = vec3_sub(*from, moved);
}

static void return_point(scree_cached_manifold *to, scree_cached_manifold *from, int k)
{
    move_share(&to->friction, &from->friction, from->forces[k], total_force(from->forces));
    move_share(&to->mean_force, &from->mean_force, from->mean_forces[k],
               total_force(from->mean_forces));
    to->points[k] = from->points[k];
    to->forces[k] = from->forces[k];
    to->mean_forces[k] = from->mean_forces[k];
    from->points[k].base = SCREE_UNUSED;
    from->forces[k] = from->mean_forces[k] = 0;
}

void scree_part_landings(const scree_landings *landings, const scree_link *links)
{
    for (size_t i = 0; i < landings->all.count; i++) {
        const uint32_t *sources = landings->all.items[i].links;
        for (int k = 1; k < SCREE_MAX_POINTS; k++) {
            if (sources[k] != sources[0]) {
                return_point(link_record(&links[sources[k]]), link_record(&links[sources[0]]), k);
            }
        }
    }
}
