#include "narrowphase/loans.h"

/* Moves the point that is furthest along `direction`, less `depth` times its separation, to the
 * place `kept`. Returns how far it is past the first. */
static float keep_furthest(scree_plane_points *all, int kept, scree_vec3 direction, float depth)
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

static scree_vec3 to_furthest_from(const scree_plane_points *all, scree_vec3 from)
{
    scree_vec3 longest = vec3_splat(0);
    for (int i = 0; i < all->count; i++) {
        scree_vec3 span = vec3_sub(all->points[i].arm, from);
        longest = vec3_dot(span, span) > vec3_dot(longest, longest) ? span : longest;
    }
    return vec3_unit_or(longest, vec3_splat(0));
}

void scree_keep_outermost(scree_plane_points *all, float lean)
{
    scree_vec3 outward = to_furthest_from(all, all->points[0].arm);
    (void)keep_furthest(all, 0, vec3_scale(outward, lean * all->slop / all->radius), 1);
    scree_vec3 along = to_furthest_from(all, all->points[0].arm);
    scree_vec3 across = vec3_cross(all->normal, along);
    const scree_vec3 directions[] = {along, across, vec3_negate(across)};
    int kept = 1;
    for (int i = 0; i < 3 && kept < all->count; i++) {
        kept += keep_furthest(all, kept, directions[i], 0) > all->slop;
    }
    all->count = kept;
}

scree_loan scree_lend_points(const scree_plane_points *all, const scree_pending_contact *contacts)
{
    scree_loan lent;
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

void scree_return_points(const scree_loans *loans)
{
    const scree_link *links = loans->links;
    for (size_t i = 0; i < loans->all.count; i++) {
        const uint32_t *sources = loans->all.items[i].links;
        for (int k = 1; k < SCREE_MAX_POINTS; k++) {
            if (sources[k] != sources[0]) {
                return_point(link_record(&links[sources[k]]), link_record(&links[sources[0]]), k);
            }
        }
    }
}
