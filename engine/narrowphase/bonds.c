#include "narrowphase/bonds.h"

/* Whether it pulls, or is likely to before the step ends. */
static bool may_bond(const scree_pending_contact *contact, float slop)
{
    scree_contact_kind kind = code_kind(contact->link.code);
    const scree_cached_manifold *manifold = contact->record;
    if (kind == SCREE_CONTACT_GAP) {
        return false;
    }
    bool touches =
        manifold_lasts(manifold) ? manifold->distance <= slop : !vec3_is_zero(manifold->offset);
    for (int k = 0; !manifold_lasts(manifold) && k < kind_points(kind); k++) {
        touches |= manifold->points[k].base <= slop;
    }
    return touches || record_rolling(manifold, kind)->bonded > 0;
}

/* Each counts for another by the square of the cosine between their normals. The sum of that is a
 * quadratic form, so the work is linear. Returns the next piece that has any, or SCREE_NONE. */
static uint32_t share_among(const scree_pending_contact *first, const scree_pending_contact *end,
                            uint32_t piece, float slop)
{
    scree_vec3 moments[3] = {{0}};
    uint32_t next = SCREE_NONE;
    for (const scree_pending_contact *one = first; one < end; one++) {
        uint32_t own = record_pieces(one->record)->b;
        next = own > piece ? index_min(own, next) : next;
        if (own == piece && may_bond(one, slop)) {
            scree_vec3 normal = ((const scree_cached_manifold *)one->record)->normal;
            for (int axis = 0; axis < 3; axis++) {
                moments[axis] =
                    vec3_add_scaled(moments[axis], normal, vec3_component(normal, axis));
            }
        }
    }
    for (const scree_pending_contact *one = first; one < end; one++) {
        scree_contact_kind kind = code_kind(one->link.code);
        if (record_pieces(one->record)->b == piece && kind != SCREE_CONTACT_GAP) {
            scree_vec3 normal = ((const scree_cached_manifold *)one->record)->normal;
            scree_vec3 image = vec3(vec3_dot(moments[0], normal), vec3_dot(moments[1], normal),
                                    vec3_dot(moments[2], normal));
            record_rolling(one->record, kind)->sharers = float_max(vec3_dot(image, normal) - 1, 0);
        }
    }
    return next;
}

void scree_share_bonds(const scree_pending_contacts *contacts, const scree_bodies *bodies)
{
    const scree_tag *tags = bodies->rows.tag;
    const scree_pending_contact *last = contacts->items + contacts->count;
    for (const scree_pending_contact *first = contacts->items, *end; first < last; first = end) {
        for (end = first + 1;
             end < last && end->owner == first->owner && end->other == first->other;) {
            end++;
        }
        uint32_t other = tags[first->other].flags;
        if (end - first < 2 || flags_kind(other) != SCREE_FORM_MESH ||
            !((tags[first->owner].flags | other) & SCREE_HAS_MATERIAL)) {
            continue;
        }
        float slop = slop_for(bodies->rows.surface[first->owner].size, bodies->fall);
        for (uint32_t piece = 0; piece != SCREE_NONE;) {
            piece = share_among(first, end, piece, slop);
        }
    }
}
