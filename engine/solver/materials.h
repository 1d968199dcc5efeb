/* What a contact's materials add to contact_law.h: a pair's own coefficients, Hertz's spring, the
 * pull of cohesion, and surfaces that move. Each is harmless in a lane that lacks it. */
#ifndef SCREE_SOLVER_MATERIALS_H
#define SCREE_SOLVER_MATERIALS_H

#include "solver/rolling.h"

typedef struct scree_wide_material {
    bool elastic, coheres, conveys; /* in any lane */
    scree_lanes restitution;
    scree_lanes stiffness; /* N/m^1.5: the force over the overlap to the power 1.5. 0: rigid */
    scree_lanes damping_ratio;
    scree_lanes push_out; /* a rigid contact's, before any easing */
    scree_lanes pull;     /* the impulse of cohesion in a sub-step, while it is `bonded` */
    scree_lanes range;    /* m: the gap at which the bond breaks */
    scree_mask bonded;
    scree_wide3 surface_velocity; /* B's less A's, in world axes */
} scree_wide_material;

/* NULL unless the batch has a lane that needs it. */
SCREE_INLINE scree_wide_material *run_material(const scree_run *run, uint32_t index)
{
    return SCREE_RARELY(run->materials) && run->states[index].has_material ? &run->materials[index]
                                                                           : NULL;
}

/* For a batch that has one, after list_contacts() and load_rolling(). It also replaces what the
 * mixing rules gave: the `friction`, the rolling arm, and which lanes are bouncy. */
void SCREE_WIDE(scree_load_material)(const scree_pass *pass, const scree_run *run, uint32_t index,
                                     const scree_contact_head *head, void *const *records,
                                     scree_lanes *friction);

SCREE_INLINE scree_lanes restitution_of(const scree_pass *pass, const scree_contact_head *head,
                                        const scree_wide_material *material)
{
    const scree_rows *rows = &pass->bodies->rows;
    return material ? material->restitution
                    : lanes_max(gather_surface(rows, head->a).restitution,
                                gather_surface(rows, head->b).restitution);
}

/* ---- Hertz's law ----------------------------------------------------------------------------- */

SCREE_INLINE scree_mask elastic_lanes(const scree_wide_material *material)
{
    return material && material->elastic ? lanes_positive(material->stiffness) : ints_splat(0);
}

/* The square of the radians that the spring swings through in a sub-step, at this separation. */
SCREE_INLINE scree_lanes phase_square(const scree_pass *pass, const scree_wide_material *material,
                                      scree_lanes separation, scree_lanes mass)
{
    return 1.5F * pass->substep * (material->stiffness / mass) * pass->substep *
           lanes_sqrt(lanes_max(-separation, lanes_zero()));
}

/* The lanes whose spring is slow enough for the sub-steps to follow, even at the depth that its
 * energy can take it to. They have no impacts. Any other blow is over too soon, and is given at
 * once. The depth at which the phase is SCREE_YIELDING_PHASE is the unit of length here. */
SCREE_INLINE scree_mask yields(const scree_pass *pass, const scree_wide_material *material,
                               scree_lanes separation, scree_lanes speed, scree_lanes mass)
{
    if (!material || !material->elastic) {
        return ints_splat(0);
    }
    const float limit = SCREE_YIELDING_PHASE * SCREE_YIELDING_PHASE;
    scree_lanes root_per_length = phase_square(pass, material, lanes_splat(-1), mass) / limit;
    scree_lanes root = root_per_length * lanes_sqrt(lanes_max(-separation, lanes_zero()));
    scree_lanes travel = speed * pass->substep * root_per_length * root_per_length;
    scree_lanes energy = root * root * root * root * root + 1.875F / limit * travel * travel;
    return elastic_lanes(material) & lanes_less(energy, lanes_splat(1));
}

/* Hertz's force and a damper in proportion to the root of its stiffness (Tsuji's, whose restitution
 * is the same at any speed). As in a joint's spring, the force is explicit while that is stable, so
 * that it loses nothing. A spring that the sub-step cannot carry is softened, and asks for more.
 * One too quick to follow opens no faster than a rigid contact, or an overlap that no force has
 * made would explode. `load` is the speed that its impulse gives. */
SCREE_INLINE void hertz_spring(scree_contact_spring *spring, const scree_pass *pass,
                               const scree_wide_material *material, scree_lanes separation,
                               scree_lanes speed, scree_lanes mass, scree_lanes load)
{
    scree_mask elastic = elastic_lanes(material);
    scree_mask slow = yields(pass, material, separation, speed, mass);
    float most = SCREE_MOST_HERTZ_PHASE * pass->firmness;
    scree_lanes square =
        lanes_min(phase_square(pass, material, separation, mass), lanes_splat(most * most));
    scree_lanes least = lanes_select(slow, lanes_splat(SCREE_LEAST_HERTZ_DAMPING), lanes_splat(1));
    scree_lanes ratio = lanes_max(material->damping_ratio, least);
    scree_lanes gain = 2 * ratio * lanes_sqrt(square) +
                       lanes_max(square - SCREE_EXPLICIT_SPRING, lanes_splat(SCREE_LEAST_GAIN));
    spring->bias_rate =
        lanes_select(elastic, square / (1.5F * pass->substep * gain), spring->bias_rate);
    spring->mass_scale = lanes_select(elastic, gain / (1 + gain), spring->mass_scale);
    scree_lanes push_out =
        lanes_select(slow, lanes_splat(-SCREE_HUGE), material->push_out - load / gain);
    spring->push_out =
        lanes_select(elastic & ~lanes_positive(spring->push_out), push_out, spring->push_out);
    spring->seating = lanes_select(slow, lanes_splat(SCREE_UNUSED), spring->seating);
}

/* The need of a spring that is too stiff for its sub-step. It has been softened, so its true phase
 * is less than its overlap says: the need is the power 2/3 of what that gives, here 21/32. */
SCREE_INLINE scree_lanes hertz_need(const scree_pass *pass, const scree_wide_material *material,
                                    scree_lanes separation, scree_lanes mass)
{
    scree_lanes half =
        lanes_sqrt(phase_square(pass, material, separation, mass)) * (1 / SCREE_MOST_HERTZ_PHASE);
    scree_lanes eighth = lanes_sqrt(lanes_sqrt(half));
    return half * eighth * lanes_sqrt(lanes_sqrt(eighth));
}

/* ---- Cohesion -------------------------------------------------------------------------------- */

/* The pull is a force beside the contact's own, which only pushes. So friction and rolling
 * resistance see it, as in the theory of Derjaguin, Muller and Toporov. */
SCREE_INLINE scree_lanes pull_of(const scree_wide_material *material)
{
    return lanes_keep(material->bonded, material->pull);
}

/* As the step begins. Bodies that were made in touch have had no sub-step to bond in. */
SCREE_INLINE void bond_touching(scree_wide_material *material, scree_lanes separation)
{
    material->bonded |= ~lanes_positive(separation) & lanes_positive(material->pull);
}

/* After a sub-step: a touch makes a bond, and a gap past the range breaks it. Returns the change of
 * the pull. */
SCREE_INLINE scree_lanes update_bonds(scree_wide_material *material, scree_lanes separation,
                                      scree_lanes blow)
{
    scree_lanes before = pull_of(material);
    material->bonded = (material->bonded | ~lanes_positive(separation) | lanes_positive(blow)) &
                       lanes_at_most(separation, material->range) & lanes_positive(material->pull);
    return pull_of(material) - before;
}

SCREE_INLINE scree_mask bonds_of(const scree_wide_material *material)
{
    return material ? material->bonded : ints_splat(0);
}

#endif
