/* From two bodies' materials to their contact's. */
#include "solver/materials.h"

/* 1/Pa. A rigid body adds nothing. */
static float compliance_of(const scree_material *material)
{
    float ratio = material->poisson_ratio;
    return material->youngs_modulus > 0 ? (1 - ratio * ratio) / material->youngs_modulus : 0;
}

/* The ratio at which Tsuji's damper gives this restitution, if the contact never pulls. The
 * polynomial is within 1% of the ratios that integrating the collision gives. */
SCREE_INLINE scree_lanes damping_for(scree_lanes restitution)
{
    scree_lanes root = lanes_sqrt(lanes_max(restitution, lanes_splat(SCREE_LEAST_HERTZ_BOUNCE)));
    return (1 - restitution) * (0.464F + root * (0.052F * root - 0.225F)) / root;
}

/* What is read one lane at a time. */
typedef struct mixture {
    scree_lanes restitution, rolling_resistance, cohesion, range, compliance;
    scree_wide3 surface_velocities[2];
} mixture;

static void mix_lane(mixture *mix, scree_lanes *friction, uint32_t lane, const scree_bodies *bodies,
                     const scree_contact_head *head)
{
    const scree_slot *slots[2] = {bodies_slot_of(bodies, head->a[lane]),
                                  bodies_slot_of(bodies, head->b[lane])};
    const scree_material *a = &slots[0]->material;
    const scree_material *b = &slots[1]->material;
    const scree_pair_material *listed = materials_find(&bodies->materials, a->id, b->id);
    scree_pair_material pair =
        listed ? *listed
               : (scree_pair_material){(*friction)[lane], float_max(a->restitution, b->restitution),
                                       float_max(a->rolling_resistance, b->rolling_resistance),
                                       sqrtf(a->cohesion) * sqrtf(b->cohesion)};
    (*friction)[lane] = pair.friction;
    mix->restitution[lane] = pair.restitution;
    mix->rolling_resistance[lane] = pair.rolling_resistance;
    mix->cohesion[lane] = pair.cohesion;
    mix->range[lane] = float_max(a->cohesion_range, b->cohesion_range);
    mix->compliance[lane] = compliance_of(a) + compliance_of(b);
    for (int side = 0; side < 2; side++) {
        wide3_set_lane(&mix->surface_velocities[side], lane, slots[side]->surface_velocity);
    }
}

/* Hertz's radius. An anchored body is flat, unless it is a sphere. */
static scree_lanes curvature_radius(const scree_pass *pass, const scree_run *run,
                                    const scree_contact_head *head)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_lanes both = pair_radius(rows, head, false);
    if (!run->anchored) {
        return both;
    }
    scree_mask flat = ints_have(gather_tag(rows, head->a).flags, SCREE_KIND_BITS);
    return lanes_select(flat, pair_radius(rows, head, true), both);
}

static void load_surfaces(scree_wide_material *material, const mixture *mix, const scree_rows *rows,
                          const scree_contact_head *head)
{
    const scree_wide3 *own = mix->surface_velocities;
    material->conveys =
        mask_any(lanes_positive(wide3_dot(own[0], own[0]) + wide3_dot(own[1], own[1])));
    if (material->conveys) {
        material->surface_velocity =
            wide3_sub(wide_rotate(SCREE_GATHER(rows->rotation, head->b), own[1]),
                      wide_rotate(SCREE_GATHER(rows->rotation, head->a), own[0]));
    }
}

void SCREE_WIDE(scree_load_material)(const scree_pass *pass, const scree_run *run, uint32_t index,
                                     const scree_contact_head *head, void *const *records,
                                     scree_lanes *friction)
{
    const scree_rows *rows = &pass->bodies->rows;
    scree_wide_material *material = &run->materials[index];
    mixture mix = {0};
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        mix_lane(&mix, friction, lane, pass->bodies, head);
    }
    scree_lanes radius = pair_radius(rows, head, run->anchored);
    run->rolling[index].arm = mix.rolling_resistance * radius;
    material->restitution = mix.restitution;
    run->states[index].bouncy = (uint16_t)mask_bits(lanes_positive(mix.restitution));

    scree_mask elastic = lanes_positive(mix.compliance);
    material->elastic = mask_any(elastic);
    if (material->elastic) {
        scree_lanes root = lanes_sqrt(curvature_radius(pass, run, head));
        material->stiffness = lanes_keep(elastic, 4.0F / 3 * root / mix.compliance);
        material->push_out = push_out_for(pass, radius);
        material->damping_ratio = damping_for(mix.restitution);
    }

    material->pull = 1.5F * SCREE_PI * pass->substep * mix.cohesion * radius;
    material->coheres = mask_any(lanes_positive(material->pull));
    material->bonded = ints_splat(0);
    if (material->coheres) {
        scree_lanes size =
            lanes_min(gather_surface(rows, head->a).size, gather_surface(rows, head->b).size);
        material->pull /= 1 + stored_sharers(run, records);
        material->range = mix.range + SCREE_LEAST_SLOP_PER_SIZE * size;
        material->bonded = stored_bonds(run, records) & lanes_positive(material->pull);
    }
    load_surfaces(material, &mix, rows, head);
}
