#include "narrowphase/landings.h"

/* The most that are gathered before they are cut down to a manifold's. */
enum { MOST_POINTS = 64 };

/* In B's axes. */
typedef struct landing {
    scree_vec3 normal;
    float height; /* of B's position above the plane */
    float gap;    /* of the point that lands first */
    float slop, radius;
    scree_cached_point points[MOST_POINTS];
    int count;
} landing;

/* A one-step record is always fresh, and has room for every point. */
static scree_cached_manifold *about_to_land(const scree_pending_contact *pending)
{
    scree_cached_manifold *manifold = (void *)pending->record;
    const float *forces = manifold->forces;
    return code_kind(pending->link.code) != SCREE_CONTACT_GAP &&
                   manifold->distance <= SCREE_ONE_STEP &&
                   (forces[0] + forces[1]) + (forces[2] + forces[3]) <= 0
               ? manifold
               : NULL;
}

static scree_vec3 normal_of(const scree_cached_manifold *manifold)
{
    return quat_unrotate(manifold->rotation, manifold->normal);
}

static float height_at(const landing *all, scree_cached_point point)
{
    return point.base - vec3_dot(all->normal, point.arm);
}

static float least_gap(const scree_cached_manifold *manifold)
{
    const scree_cached_point *points = manifold->points;
    return float_min(float_min(points[0].base, points[1].base),
                     float_min(points[2].base, points[3].base));
}

/* Returns false, and adds none, unless all its points lie in the plane, and it lands with the rest.
 * A table's top would else take the place of its feet. */
static bool add_points(landing *all, const scree_cached_manifold *manifold)
{
    if (vec3_length(vec3_sub(normal_of(manifold), all->normal)) * all->radius > all->slop ||
        fabsf(least_gap(manifold) - all->gap) > 2 * all->slop) {
        return false;
    }
    int count = all->count;
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        scree_cached_point point = manifold->points[k];
        if (point.base < SCREE_UNUSED) {
            if (fabsf(height_at(all, point) - all->height) > all->slop) {
                return false;
            }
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

/* Merges into the first those of the others that lie in its plane. */
static void merge_plane(scree_pending_contact *first, scree_pending_contact *end,
                        const scree_bodies *bodies)
{
    scree_cached_manifold *manifold = about_to_land(first);
    landing all = {.normal = normal_of(manifold),
                   .gap = least_gap(manifold),
                   .slop = slop_for(bodies->rows.surface[first->owner].size, bodies->fall),
                   .radius = bodies->rows.velocity[first->owner].radius};
    all.height = height_at(&all, manifold->points[0]);
    if (!add_points(&all, manifold)) {
        return;
    }
    bool merged = false;
    for (scree_pending_contact *other = first + 1; other < end; other++) {
        if (about_to_land(other) && add_points(&all, other->record)) {
            other->link.code &= ~(uint32_t)SCREE_LINK_KIND_BITS;
            merged = true;
        }
        if (all.count > MOST_POINTS - SCREE_MAX_POINTS) {
            reduce(&all);
        }
    }
    if (!merged) {
        return;
    }
    reduce(&all);
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        manifold->points[k] =
            k < all.count ? all.points[k] : (scree_cached_point){.base = SCREE_UNUSED};
    }
    first->link.code &= ~(uint32_t)SCREE_LINK_KIND_BITS;
    first->link.code |= SCREE_CONTACT_SPHERES + index_min((uint32_t)all.count, 3);
}

/* Each plane that is tried costs a pass over the pair's pieces, and rough ground has no end of
 * them.
 */
enum { MOST_PLANES = 8 };

/* Of one pair. A sphere has one point, and nothing to gain. */
static void merge_pair(scree_pending_contact *first, scree_pending_contact *end,
                       const scree_bodies *bodies)
{
    uint32_t own = bodies->rows.tag[first->owner].flags;
    uint32_t other = bodies->rows.tag[first->other].flags;
    if (!(other & SCREE_IS_ANCHORED) || !((own | other) & SCREE_HAS_BOUNCE) ||
        flags_kind(own) == SCREE_FORM_SPHERE) {
        return;
    }
    for (int planes = 0; first + 1 < end && planes < MOST_PLANES; first++) {
        if (about_to_land(first)) {
            merge_plane(first, end, bodies);
            planes++;
        }
    }
}

void scree_merge_landings(const scree_pending_contacts *contacts, const scree_bodies *bodies)
{
    scree_pending_contact *all = contacts->items;
    for (size_t first = 0, end = 1; end < contacts->count; first = end++) {
        if (all[first].link.code & SCREE_LINK_PIECES) {
            while (end < contacts->count && all[end].other == all[first].other &&
                   all[end].owner == all[first].owner) {
                end++;
            }
            merge_pair(all + first, all + end, bodies);
        }
    }
}
