#include "narrowphase/one_way.h"

/* A normal must be within 84 degrees of the solid side, so that rounding never makes a flank solid.
 */
#define LEAST_FACING_COSINE 0.1F

static bool side_faces(const scree_bodies *bodies, uint32_t row, scree_vec3 outward)
{
    if (!(bodies->rows.tag[row].flags & SCREE_IS_ONE_WAY)) {
        return true;
    }
    scree_vec3 side = bodies_traits(bodies, row)->one_way;
    float largest = vec3_largest(vec3_abs(side));
    side = vec3(side.x / largest, side.y / largest, side.z / largest);
    return vec3_dot(quat_rotate(bodies->rows.rotation[row], side), outward) >
           LEAST_FACING_COSINE * vec3_length(side);
}

bool scree_sides_face(const scree_bodies *bodies, uint32_t a, uint32_t b, scree_vec3 normal)
{
    return side_faces(bodies, a, normal) && side_faces(bodies, b, vec3_negate(normal));
}

/* At the start of the step. */
static float separation_of(const scree_cached_manifold *manifold, scree_contact_kind kind)
{
    if (manifold_lasts(manifold)) {
        return manifold->distance;
    }
    float least = SCREE_HUGE;
    for (int k = 0; k < kind_points(kind); k++) {
        least = float_min(least, manifold->points[k].base);
    }
    return least;
}

/* A discrete pair, or one that was knocked together, is first seen as deep as a step has taken it.
 */
static float deepest_landing(const scree_colliding *scene, uint32_t a, uint32_t b,
                             scree_vec3 normal)
{
    const scree_rows *rows = &scene->bodies->rows;
    float closing = vec3_dot(vec3_sub(rows->velocity[a].linear, rows->velocity[b].linear), normal);
    return margin_for(float_min(rows->surface[a].size, rows->surface[b].size)) +
           float_max(closing, 0) * scene->step->dt;
}

static bool is_solid(const scree_pending_contact *pending, const scree_colliding *scene)
{
    const scree_cached_manifold *manifold = pending->record;
    uint32_t a = pending->link.code & SCREE_LINK_OWNER_IS_B ? pending->other : pending->owner;
    uint32_t b = pending->owner ^ pending->other ^ a;
    scree_vec3 normal = quat_rotate(scene->bodies->rows.rotation[a], manifold->normal);
    bool was_solid = pending->old && code_kind(pending->old->code) != SCREE_CONTACT_GAP;
    return scree_sides_face(scene->bodies, a, b, normal) &&
           (was_solid || separation_of(manifold, code_kind(pending->link.code)) >=
                             -deepest_landing(scene, a, b, normal));
}

void scree_let_through(const scree_pending_contacts *contacts, const scree_colliding *scene)
{
    const scree_tag *tags = scene->bodies->rows.tag;
    for (size_t i = 0; i < contacts->count; i++) {
        scree_pending_contact *pending = &contacts->items[i];
        if ((tags[pending->owner].flags | tags[pending->other].flags) & SCREE_IS_ONE_WAY &&
            code_kind(pending->link.code) != SCREE_CONTACT_GAP && !is_solid(pending, scene)) {
            pending->link.code &= ~(uint32_t)SCREE_LINK_KIND_BITS;
        }
    }
}

/* A gap with no room in it is a contact that was let through. */
static void weigh_links(const scree_history *history, uint32_t other, bool *held, bool *let_through)
{
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        if (link->other == other) {
            const scree_cached_manifold *head = link_record(link);
            *held |= code_kind(link->code) != SCREE_CONTACT_GAP;
            *let_through |= code_kind(link->code) == SCREE_CONTACT_GAP && head->distance <= 0;
        }
    }
}

bool scree_passes_through(const scree_bodies *bodies, uint32_t a, uint32_t b)
{
    const scree_rows *rows = &bodies->rows;
    bool held = false;
    bool let_through = false;
    weigh_links(&rows->history[a], rows->tag[b].slot, &held, &let_through);
    weigh_links(&rows->history[b], rows->tag[a].slot, &held, &let_through);
    return let_through && !held;
}
