/* What the last sub-step leaves of each constraint's error, for refinement and the statistics. */
#ifndef SCREE_SOLVER_STRAIN_H
#define SCREE_SOLVER_STRAIN_H

#include "solver/batch.h"

/* Each pair's thinner dynamic body, its inner radius, and the inverse of its thickness. */
typedef struct scree_thinner {
    scree_ints rows;
    scree_lanes size, per_thickness;
} scree_thinner;

SCREE_INLINE scree_thinner thinner_of(const uint32_t *a, const uint32_t *b, scree_lanes size_a,
                                      scree_lanes size_b, bool anchored)
{
    scree_mask is_a = anchored ? ints_splat(0) : lanes_less(size_a, size_b);
    scree_lanes size = lanes_select(is_a, size_a, size_b);
    return (scree_thinner){ints_select(is_a, ints_load(a), ints_load(b)), size, 0.5F / size};
}

SCREE_INLINE scree_thinner gather_thinner(const scree_pass *pass, const uint32_t *a,
                                          const uint32_t *b, bool anchored)
{
    const scree_rows *rows = &pass->bodies->rows;
    return thinner_of(a, b, gather_surface(rows, a).size, gather_surface(rows, b).size, anchored);
}

/* A length's need. */
SCREE_INLINE scree_lanes need_of(const scree_pass *pass, const scree_thinner *thinner,
                                 scree_lanes error)
{
    return error * thinner->per_thickness * (1 / pass->step->settings.tolerance);
}

SCREE_INLINE void note_strain(const scree_pass *pass, const scree_thinner *thinner,
                              scree_lanes need)
{
    SCREE_UNROLL
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        float *strain = &pass->motions.needs[thinner->rows[lane]].strain;
        *strain = float_max(need[lane], *strain);
    }
}

typedef struct scree_wide_overlaps {
    scree_lanes most;
    scree_eight sums;
    uint32_t count;
} scree_wide_overlaps;

SCREE_INLINE void note_overlaps(scree_wide_overlaps *overlaps, const scree_thinner *thinner,
                                scree_lanes separation, scree_lanes impulse, uint32_t live)
{
    scree_mask loaded = lanes_positive(impulse);
    if (SCREE_RARELY(live != SCREE_ALL_LANES)) {
        loaded &= mask_from_bits(live);
    }
    scree_lanes share =
        lanes_keep(loaded, lanes_max(-separation, lanes_zero()) * thinner->per_thickness);
    lanes_add_to_eight(&overlaps->sums, share);
    overlaps->most = lanes_max(share, overlaps->most);
    overlaps->count += count_bits(mask_bits(loaded));
}

/* `sag` is the overlap that a contact's load would settle at, and only what both show is lasting: a
 * blow has a force and no overlap yet, and bodies made inside each other the reverse. Returns that.
 */
SCREE_INLINE scree_lanes note_sag(const scree_pass *pass, const scree_thinner *thinner,
                                  scree_lanes separation, scree_lanes sag)
{
    scree_lanes lasting = lanes_max(lanes_min(sag, -separation), lanes_zero());
    note_strain(pass, thinner, need_of(pass, thinner, lasting));
    return lasting;
}

SCREE_INLINE void note_swing(const scree_pass *pass, const scree_thinner *thinner, scree_lanes need)
{
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        float *swing = &pass->motions.needs[thinner->rows[lane]].swing;
        *swing = float_max(need[lane], *swing);
    }
}

/* For two dynamic bodies. */
SCREE_INLINE scree_mask are_uneven(scree_lanes inverse_mass_a, scree_lanes inverse_mass_b)
{
    return lanes_greater(lanes_max(inverse_mass_a, inverse_mass_b),
                         SCREE_UNEVEN_MASSES * lanes_min(inverse_mass_a, inverse_mass_b));
}

/* A heavy body takes many steps to sink into a light one, and a contact that is stiffened only then
 * throws it back up. So while it is still gaining speed, the load that would stop that is foreseen.
 * The light one also sags into whatever bears it. `speed` is what the contact's present load gives,
 * and `lasting` its overlap. */
SCREE_INLINE void foresee_load(const scree_pass *pass, const scree_contact_head *head,
                               const scree_thinner *thinner, scree_wide3 normal, scree_lanes speed,
                               scree_lanes lasting, float compliance)
{
    const scree_motions *motions = &pass->motions;
    scree_wide4 a = gather_linear(motions->velocity, head->a);
    scree_wide4 b = gather_linear(motions->velocity, head->b);
    scree_lanes least = lanes_splat(SCREE_SQUEEZING_WEIGHTS * pass->step->gravity * pass->substep);
    scree_mask squeezed = are_uneven(a.w, b.w) & lanes_greater(speed, least);
    if (!mask_any(squeezed)) {
        return;
    }
    scree_wide3 gain_a =
        wide3_sub(wide3_of(a), wide3_of(gather_linear(motions->previous, head->a)));
    scree_wide3 gain_b =
        wide3_sub(wide3_of(b), wide3_of(gather_linear(motions->previous, head->b)));
    scree_lanes coming = lanes_select(lanes_less(a.w, b.w), wide3_dot(gain_a, normal) * (b.w / a.w),
                                      -wide3_dot(gain_b, normal) * (a.w / b.w));
    scree_lanes sag = lanes_keep(squeezed & lanes_positive(coming), speed + coming) * compliance;
    sag = lanes_max(sag, lanes_keep(squeezed, 2 * lasting));
    note_swing(pass, thinner, need_of(pass, thinner, sag));
}

/* Whether contacts with these overlaps are measured in this step. */
static inline bool is_measured(const scree_pass *pass, scree_overlaps overlaps)
{
    float suspect =
        2 * overlaps.face_count > overlaps.count ? SCREE_SUSPECT_STACKED_NEED : SCREE_URGENT_NEED;
    return pass->bodies->steps % SCREE_STEPS_PER_REVIEW == 0 || overlaps.uneven ||
           overlaps.most > suspect * pass->step->settings.tolerance;
}

SCREE_INLINE void sum_overlaps(scree_overlaps *total, const scree_wide_overlaps *overlaps)
{
    total->most = lanes_largest(overlaps->most);
    total->count = overlaps->count;
    for (int i = 0; i < SCREE_FEWEST_LANES; i++) {
        total->sum += overlaps->sums[i];
    }
}

#endif
