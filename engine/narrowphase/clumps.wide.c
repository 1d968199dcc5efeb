/* The parts of a clump: a sphere against a sphere, a capsule or a box, of which at least one
 * belongs to a compound. Each of the three is a rounded box, so one kernel serves them all. */
#include "bodies/state.h"
#include "narrowphase/pair_frame.h"

/* Relative to the body's position, in its axes. */
typedef struct wide_part {
    scree_wide_transform place;
    scree_wide3 core;
    scree_lanes rounding;
    scree_mask is_sphere, is_rounded_box;
} wide_part;

_Static_assert(offsetof(scree_form, radius) == offsetof(scree_form, core) + sizeof(scree_vec3),
               "A form's core and radius are read as one row.");

/* `part` comes in as the whole body. */
SCREE_INLINE void read_parts(wide_part *part, const scree_bodies *bodies, const uint32_t *rows,
                             const uint32_t *pieces)
{
    static const scree_compound_piece whole = {.transform.rotation.w = 1};
    scree_ints flags = gather_tag(&bodies->rows, rows).flags;
    scree_ints kinds = flags & SCREE_KIND_BITS;
    scree_mask compound = ints_equal(kinds, ints_splat(SCREE_FORM_COMPOUND));
    const void *parts[SCREE_LANES];
    const void *forms[SCREE_LANES];
    float scales[SCREE_LANES];
    uint32_t part_kinds[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_form *form = &whole.form;
        const scree_compound_piece *own = &whole;
        scales[lane] = 1;
        if (compound[lane]) {
            form = bodies_form(bodies, rows[lane]);
            own = compound_piece(form->compound, pieces[lane]);
            scales[lane] = bodies_slot_of(bodies, rows[lane])->scale;
        }
        forms[lane] = form;
        parts[lane] = own;
        part_kinds[lane] = own->form.kind;
    }
    scree_lanes scale = lanes_load(scales);
    scree_wide3 centre =
        wide3_keep(~ints_have(flags, SCREE_IS_ANCHORED),
                   wide3_of(wide4_read(forms, offsetof(scree_form, mass.centroid))));
    scree_wide3 position =
        wide3_of(wide4_read(parts, offsetof(scree_compound_piece, transform.position)));
    scree_wide4 extent = wide4_read(parts, offsetof(scree_compound_piece, form.core));
    part->place.position = wide3_scale(wide3_sub(position, centre), scale);
    part->place.rotation = wide4_read(parts, offsetof(scree_compound_piece, transform.rotation));
    part->core = wide3_select(compound, wide3_scale(wide3_of(extent), scale), part->core);
    part->rounding = lanes_select(compound, extent.w * scale, part->rounding);
    kinds = ints_select(compound, ints_load(part_kinds), kinds);
    part->is_sphere = ints_equal(kinds, ints_splat(SCREE_FORM_SPHERE));
    part->is_rounded_box = ints_less(kinds, ints_splat(SCREE_FORM_PLANE + 1));
}

scree_mask SCREE_WIDE(scree_pair_frame_collide_clumps)(const scree_pair_frame *pair,
                                                       const scree_wide_transform *a_in_b,
                                                       const scree_bodies *bodies,
                                                       scree_pieces *const *pieces,
                                                       scree_wide_manifold *found)
{
    uint32_t numbers[2][SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        numbers[0][lane] = pieces[lane]->a;
        numbers[1][lane] = pieces[lane]->b;
    }
    wide_part a;
    a.core = pair->shapes.core_a;
    a.rounding = pair->shapes.rounding_a;
    read_parts(&a, bodies, pair->a, numbers[0]);
    wide_part b;
    b.core = pair->shapes.core_b;
    b.rounding = pair->shapes.rounding_b;
    read_parts(&b, bodies, pair->b, numbers[1]);
    scree_wide3 place_a =
        wide3_add(a_in_b->position, wide_rotate(a_in_b->rotation, a.place.position));
    scree_wide3 a_to_b = wide3_sub(b.place.position, place_a);

    /* In the frame of the box, which is A's part unless only that is a sphere. */
    scree_mask box_is_a = b.is_sphere;
    scree_wide_axes axes = wide_axes_of(wide4_select(
        box_is_a, wide_quat_mul(a_in_b->rotation, a.place.rotation), b.place.rotation));
    scree_wide_shapes shapes;
    shapes.core_a = wide3_select(box_is_a, a.core, b.core);
    shapes.rounding_a = lanes_select(box_is_a, a.rounding, b.rounding);
    shapes.rounding_b = lanes_select(box_is_a, b.rounding, a.rounding);
    shapes.b_in_a.position =
        axes_unapply(&axes, wide3_select(box_is_a, a_to_b, wide3_negate(a_to_b)));
    SCREE_WIDE(scree_collide_box_sphere)(&shapes, found);

    scree_wide3 outward = axes_apply(&axes, found->normal);
    found->normal = wide3_select(box_is_a, outward, wide3_negate(outward));
    found->arms[0] =
        wide3_select(box_is_a, wide3_sub_scaled(b.place.position, found->normal, b.rounding),
                     wide3_add_scaled(place_a, found->normal, a.rounding + found->distance));
    return (a.is_sphere & b.is_rounded_box) | (b.is_sphere & a.is_rounded_box);
}
