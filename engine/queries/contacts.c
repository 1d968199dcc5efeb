#include "queries/contacts.h"

#include "geometry/collide.h"
#include "queries/images.h"
#include "queries/shortlist.h"

typedef struct contact_search {
    const scree_bodies *bodies;
    const scree_posed_shape *posed_shape;
    float margin;
    scree_body body; /* the present one */
    uint32_t row;
    scree_point shift; /* of the shape, to meet it */
    scree_shortlist list;
} contact_search;

enum { KEY_LENGTH = 10 };

static void key_of(const scree_contact *contact, double key[KEY_LENGTH])
{
    const double values[KEY_LENGTH] = {
        handle_slot(contact->a), contact->part_a,  contact->part_b,  contact->separation,
        contact->point.x,        contact->point.y, contact->point.z, contact->normal.x,
        contact->normal.y,       contact->normal.z};
    memcpy(key, values, sizeof values);
}

static bool contact_precedes(const void *a, const void *b)
{
    double first[KEY_LENGTH];
    double second[KEY_LENGTH];
    key_of(a, first);
    key_of(b, second);
    int k = 0;
    while (k + 1 < KEY_LENGTH && first[k] == second[k]) {
        k++;
    }
    return first[k] < second[k];
}

/* A piece with no inside goes by its width. */
static float size_of(const scree_piece *piece)
{
    return piece->kind == SCREE_PIECE_TRIANGLE
               ? scree_piece_outer_radius(piece, scree_piece_centre(piece))
               : scree_piece_inner_radius(piece);
}

static void collide_pair(void *context, const scree_piece_pair *pair)
{
    contact_search *job = context;
    float size = float_min(size_of(&pair->query), size_of(&pair->body));
    scree_manifold_limits limits = {.slop = slop_for(size, 0), .reach = job->margin};
    scree_manifold_hint hint = {0};
    scree_manifold manifold = {0};
    SCREE_WIDE(scree_collide_pieces)
    (&pair->query, &pair->body, pair->pose, limits, &hint, &manifold);
    scree_frame frame = frame_of(pair->frame.rotation);
    for (int k = 0; k < manifold.count && !manifold.inactive_edge; k++) {
        float separation = manifold.separations[k];
        /* As for a step's contacts: on the body, or midway in an overlap. */
        scree_vec3 point =
            vec3_add_scaled(manifold.points[k], manifold.normal, -0.5F * float_min(separation, 0));
        scree_contact contact = {
            .a = job->body,
            .point = precise_add(pair->frame.position, frame_apply(&frame, precise(point))),
            .normal = precise_round(frame_apply(&frame, precise(vec3_negate(manifold.normal)))),
            .separation = separation,
            .part_a = pair->body_part,
            .part_b = pair->query_part};
        if (separation <= job->margin && scree_image_holds(job->bodies, job->row, contact.point)) {
            contact.point = precise_sub(contact.point, job->shift);
            scree_shortlist_offer(&job->list, &contact);
        }
    }
}

static float collide_body(void *context, uint32_t row, scree_point shift)
{
    contact_search *job = context;
    job->row = row;
    job->shift = shift;
    job->body = bodies_handle(job->bodies, job->bodies->rows.tag[row].slot);
    scree_posed_shapes_pair_up(posed_shape_moved(*job->posed_shape, shift),
                               scree_posed_shape_of_body(job->bodies, row), job->margin,
                               collide_pair, job);
    return 1;
}

size_t scree_search_contacts(const scree_search *search, const scree_posed_shape *posed_shape,
                             float margin, scree_contact *out, size_t capacity)
{
    contact_search job = {search->bodies, posed_shape, margin,
                          .list = {out, sizeof *out, capacity, contact_precedes, 0}};
    scree_search_images(search,
                        aabb_pad(scree_posed_shape_bounds(posed_shape), precise_splat(margin)),
                        vec3_splat(0), collide_body, &job);
    return scree_shortlist_close(&job.list);
}
