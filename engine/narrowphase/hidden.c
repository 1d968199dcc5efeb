#include "narrowphase/hidden.h"

#include "bodies/state.h"
#include "geometry/convex.h"
#include "narrowphase/landings.h"

#include <float.h>

/* Of one body. Each is tried against every other, and only rough ground has more. */
enum { MOST_ARRIVALS = 16 };

/* In slops. Each piece of a smooth bend rises above the last by less than one, and is not hidden.
 */
#define FLUSH_SLOPS 0.01F

typedef struct arrival {
    scree_pending_contact *pending;
    scree_vec3 normal; /* in world axes */
    float time;
} arrival;

/* Its time is zero if its plane holds the body from the start, and SCREE_HUGE if the bodies'
 * centres do not close along the normal. */
static arrival arrival_of(scree_pending_contact *pending, const scree_rows *rows)
{
    const scree_cached_manifold *manifold = pending->record;
    arrival own = {pending, quat_rotate(rows->rotation[pending->other], manifold->normal), 0};
    if (pending_is_about_to_land(pending) && fresh_least_gap(manifold) > 0) {
        float closing = vec3_dot(
            vec3_sub(rows->velocity[pending->other].linear, rows->velocity[pending->owner].linear),
            own.normal);
        own.time = closing > 0 ? fresh_least_gap(manifold) / closing : SCREE_HUGE;
    }
    return own;
}

static scree_pieces pieces_in(const scree_pending_contact *pending)
{
    return pending->link.code & SCREE_LINK_PIECES ? *record_pieces(pending->record)
                                                  : (scree_pieces){0};
}

/* How far a contact's piece reaches along a direction, from the dynamic body's position. A plane is
 * only asked about its own normal. */
static float top_of(const scree_pending_contact *pending, const scree_bodies *bodies,
                    scree_vec3 direction)
{
    uint32_t row = pending->other;
    scree_pieces pieces = pieces_in(pending);
    scree_vec3 offset = rows_offset(&bodies->rows, pending->owner, row);
    if (pieces.image != 0) {
        offset = vec3_sub(offset, cell_image_shift(bodies->rows.cell, pieces.image));
    }
    scree_piece piece =
        scree_form_piece(bodies_form(bodies, row), bodies_slot_of(bodies, row)->scale, pieces.a);
    if (piece.kind == SCREE_PIECE_PLANE) {
        return vec3_dot(offset, direction);
    }
    scree_convex convex;
    convex_at(&convex, &piece, piece.transform);
    scree_vec3 own = quat_unrotate(bodies->rows.rotation[row], direction);
    return vec3_dot(offset, direction) + vec3_dot(convex_support(&convex, own).point, own) +
           convex.radius;
}

/* A surface keeps only the part that has landed on it in front. Within one mesh its inactive edges
 * see to this. */
static bool hides(const arrival *first, const arrival *later, const scree_bodies *bodies)
{
    const scree_rows *rows = &bodies->rows;
    uint32_t own = later->pending->owner;
    uint32_t other = later->pending->other;
    scree_form_kind kind = flags_kind(rows->tag[other].flags);
    float slop = slop_for(rows->surface[own].size, bodies->fall);
    if (first->time > later->time || first->time == SCREE_HUGE ||
        code_kind(first->pending->link.code) == SCREE_CONTACT_GAP || kind == SCREE_FORM_PLANE ||
        pieces_in(first->pending).b != pieces_in(later->pending).b ||
        (kind == SCREE_FORM_MESH && first->pending->other == other) ||
        vec3_length(vec3_sub(first->normal, later->normal)) * rows->velocity[own].radius <= slop ||
        !slide_as_one(rows, first->pending->other, other)) {
        return false;
    }
    float rounding = 4 * FLT_EPSILON *
                     (vec3_length(rows_offset(rows, own, other)) +
                      vec3_length(rows_offset(rows, own, first->pending->other)));
    float rise = top_of(later->pending, bodies, first->normal) -
                 top_of(first->pending, bodies, first->normal);
    /* A body may tip over the edge of what it rests on, and on to something lower. */
    return (first->time > 0 ? rise : fabsf(rise)) <= FLUSH_SLOPS * slop + rounding;
}

static void drop_among(scree_pending_contact *const *own, size_t count, const scree_bodies *bodies)
{
    bool of_one_mesh = flags_kind(bodies->rows.tag[own[0]->other].flags) == SCREE_FORM_MESH &&
                       own[0]->other == own[count - 1]->other;
    if (count < 2 || of_one_mesh) {
        return;
    }
    arrival all[MOST_ARRIVALS];
    for (size_t i = 0; i < count; i++) {
        all[i] = arrival_of(own[i], &bodies->rows);
    }
    for (const arrival *later = all; later < all + count; later++) {
        for (const arrival *first = all; first < all + count; first++) {
            if (hides(first, later, bodies)) {
                pending_set_kind(later->pending, SCREE_CONTACT_GAP);
                break;
            }
        }
    }
}

void scree_drop_hidden(const scree_pending_contacts *contacts, const scree_colliding *scene)
{
    uint32_t first_anchored = broadphase_dynamic_rows(scene->broadphase);
    scree_pending_contact *own[MOST_ARRIVALS];
    size_t count = 0;
    for (size_t i = 0; i < contacts->count; i++) {
        scree_pending_contact *next = &contacts->items[i];
        if (next->other < first_anchored || code_kind(next->link.code) == SCREE_CONTACT_GAP) {
            continue;
        }
        if (count > 0 && next->owner != own[0]->owner) {
            drop_among(own, count, scene->bodies);
            count = 0;
        }
        if (count < MOST_ARRIVALS) {
            own[count++] = next;
        }
    }
    if (count > 0) {
        drop_among(own, count, scene->bodies);
    }
}
