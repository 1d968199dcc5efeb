/* Which spheres of two small clumps may meet, for eight pairs of bodies at a time. Trying every
 * sphere against every other is quicker than one walk of a compound's tree. */
#include "bodies/state.h"
#include "narrowphase/candidates.h"

enum { MOST_SPHERE_PAIRS = 64 }; /* the bits of scree_clump_pair.near */

/* A lone sphere is a clump of one. */
typedef struct wide_clump {
    const scree_compound *compounds[SCREE_LANES];
    uint32_t counts[SCREE_LANES];
    scree_wide3 centre; /* the body's position, in its form */
    scree_lanes scale, turn;
    scree_wide_axes axes;
    scree_wide_velocity velocity;
    scree_wide_surface surface;
} wide_clump;

SCREE_INLINE void read_clumps(wide_clump *clump, const scree_colliding *scene, const uint32_t *at)
{
    const scree_bodies *bodies = scene->bodies;
    const void *forms[SCREE_LANES];
    float sizes[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_form *form = bodies_form(bodies, at[lane]);
        forms[lane] = form;
        sizes[lane] = form->inner_radius;
        clump->compounds[lane] = form->compound;
        clump->counts[lane] = form->compound ? form->compound->count : 1;
    }
    scree_mask anchored = ints_have(gather_tag(&bodies->rows, at).flags, SCREE_IS_ANCHORED);
    clump->centre =
        wide3_keep(~anchored, wide3_of(wide4_read(forms, offsetof(scree_form, mass.centroid))));
    clump->axes = wide_axes_of(SCREE_GATHER(bodies->rows.rotation, at));
    clump->velocity = gather_velocity(bodies->rows.velocity, at);
    clump->surface = gather_surface(&bodies->rows, at);
    /* The slots have it exactly, but are not in cache, and the margin covers the rounding. */
    clump->scale = clump->surface.size / lanes_load(sizes);
    clump->turn =
        lanes_min(wide3_length(clump->velocity.angular) * scene->step->dt, lanes_splat(2));
}

/* The centre from the body's position, in world axes, and a radius that holds the sphere however
 * the body turns in the step. A lane with fewer parts repeats its last. One whose part is no sphere
 * is taken out of `clumps`. */
SCREE_INLINE scree_wide4 read_spheres(const wide_clump *clump, uint32_t piece, uint32_t *clumps)
{
    static const scree_compound_piece whole = {0};
    const void *parts[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_compound *compound = clump->compounds[lane];
        const scree_compound_piece *part =
            compound ? compound_piece(compound, index_min(piece, compound->count - 1)) : &whole;
        *clumps &= ~((uint32_t)(part->form.kind != SCREE_FORM_SPHERE) << lane);
        parts[lane] = part;
    }
    scree_wide3 place =
        wide3_of(wide4_read(parts, offsetof(scree_compound_piece, transform.position)));
    place = wide3_scale(wide3_sub(place, clump->centre), clump->scale);
    scree_lanes radius = wide4_read(parts, offsetof(scree_compound_piece, form.core)).w;
    radius = lanes_select(lanes_positive(radius), radius * clump->scale, clump->velocity.radius);
    return wide4_of(axes_apply(&clump->axes, place), radius + clump->turn * wide3_length(place));
}

/* What passage_of() in expand.wide.c allows for the margin, for gravity and for a stop. */
SCREE_INLINE scree_lanes straying_of(const wide_clump *a, const wide_clump *b, scree_wide3 travel,
                                     float dt)
{
    scree_lanes coasts = (wide3_length(a->velocity.linear) + wide3_length(b->velocity.linear)) * dt;
    scree_lanes size = lanes_min(a->surface.size, b->surface.size);
    return wide_margin_for(size) +
           lanes_max(a->surface.travel + b->surface.travel - coasts, lanes_zero()) +
           lanes_clamp(coasts - wide3_length(travel), lanes_zero(), size);
}

void SCREE_WIDE(scree_pair_clumps)(scree_clump_pair *pairs, const scree_colliding *scene,
                                   const uint32_t *rows_a, const uint32_t *rows_b)
{
    wide_clump a;
    wide_clump b;
    read_clumps(&a, scene, rows_a);
    read_clumps(&b, scene, rows_b);
    uint32_t clumps = 0;
    uint32_t most_a = 0;
    uint32_t most_b = 0;
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        pairs[lane] = (scree_clump_pair){0, b.counts[lane]};
        if ((uint64_t)a.counts[lane] * b.counts[lane] <= MOST_SPHERE_PAIRS) {
            clumps |= 1U << lane;
            most_a = index_max(most_a, a.counts[lane]);
            most_b = index_max(most_b, b.counts[lane]);
        }
    }
    scree_wide3 offset = gather_offset(&scene->bodies->rows, rows_a, rows_b);
    scree_wide3 travel =
        wide3_scale(wide3_sub(b.velocity.linear, a.velocity.linear), lanes_splat(scene->step->dt));
    scree_lanes straying = straying_of(&a, &b, travel, scene->step->dt);
    scree_lanes per_square = -1.0F / (wide3_dot(travel, travel) + SCREE_TINY);

    scree_wide4 spheres_b[MOST_SPHERE_PAIRS];
    for (uint32_t j = 0; j < most_b && clumps != 0; j++) {
        spheres_b[j] = read_spheres(&b, j, &clumps);
    }
    for (uint32_t i = 0; i < most_a && clumps != 0; i++) {
        scree_wide4 sphere_a = read_spheres(&a, i, &clumps);
        scree_wide3 from_a = wide3_sub(offset, wide3_of(sphere_a));
        scree_mask has_a = ints_less(ints_splat(i), ints_load(a.counts));
        for (uint32_t j = 0; j < most_b; j++) {
            scree_wide3 line = wide3_add(from_a, wide3_of(spheres_b[j]));
            scree_lanes time = wide3_dot(line, travel) * per_square;
            line = wide3_add_scaled(line, travel, lanes_clamp(time, lanes_zero(), lanes_splat(1)));
            scree_lanes reach = sphere_a.w + spheres_b[j].w + straying;
            scree_mask near = lanes_at_most(wide3_dot(line, line), reach * reach) & has_a &
                              ints_less(ints_splat(j), ints_load(b.counts));
            for (uint32_t bits = mask_bits(near) & clumps; bits != 0; bits &= bits - 1) {
                scree_clump_pair *pair = &pairs[lowest_bit(bits)];
                pair->near |= (uint64_t)1 << (i * pair->count_b + j);
            }
        }
    }
    for (uint32_t others = ~clumps & bits_first(SCREE_LANES); others != 0; others &= others - 1) {
        pairs[lowest_bit(others)].count_b = 0;
    }
}
