/* The needs of manifolds; see strain.h. */
#include "bodies/state.h"
#include "solver/manifold_steps.h"
#include "solver/strain.h"

/* The load between upright faces tells how tall a column may stand on it. So does
 * that on faces which lie squarely on each other, as in an arch. See SCREE_MOST_LEAN. Its bodies
 * have a lean above zero even without one, which tells that they are stacked. */
SCREE_INLINE void note_lean(const scree_pass *pass, const scree_manifold_batch *batch,
                            const scree_thinner *thinner, scree_lanes overlap, scree_lanes impulse)
{
    float gravity = pass->step->gravity;
    scree_vec3 down = vec3_scale(acting_gravity(&pass->step->settings), 1 / gravity);
    scree_lanes cosine = wide3_dot(batch->normal, wide3_splat(down));
    scree_mask upright = lanes_greater(cosine * cosine, lanes_splat(SCREE_UPRIGHT_SQUARE));
    scree_wide3 offset = wide3_sub(batch->arm_a, batch->arm_b);
    scree_lanes height = lanes_abs(wide3_dot(offset, batch->normal));
    upright |= lanes_greater(height * height, SCREE_UPRIGHT_SQUARE * wide3_dot(offset, offset));
    if (!mask_any(upright)) {
        return;
    }
    scree_lanes inverse_mass = lanes_min(gather_linear(pass->motions.velocity, batch->head.a).w,
                                         gather_linear(pass->motions.velocity, batch->head.b).w);
    scree_lanes count = lanes_min(impulse * inverse_mass * (pass->inverse_substep / gravity),
                                  lanes_splat(SCREE_TALLEST_COLUMN));
    scree_lanes slenderness = count * thinner->per_thickness;
    scree_lanes need = lanes_keep(
        upright, lanes_max(overlap * slenderness * slenderness * height * (1 / SCREE_MOST_LEAN),
                           lanes_splat(SCREE_TINY)));
    for (int lane = 0; lane < SCREE_LANES; lane++) {
        scree_need *a = &pass->motions.needs[batch->head.a[lane]];
        scree_need *b = &pass->motions.needs[batch->head.b[lane]];
        a->lean = float_max(need[lane], a->lean);
        b->lean = float_max(need[lane], b->lean);
    }
}

SCREE_INLINE void measure(const scree_pass *pass, const scree_manifold_batch *batch,
                          const scree_wide_material *material, size_t points, bool anchored)
{
    float compliance = contact_softness(pass, points, anchored).compliance;
    scree_lanes speed = load_speed(batch, points);
    scree_thinner thinner = gather_thinner(pass, batch->head.a, batch->head.b, anchored);
    if (material && material->elastic) {
        note_strain(pass, &thinner,
                    hertz_need(pass, material, least_separation(batch, points),
                               centre_mass(batch, points)));
        speed = lanes_keep(~elastic_lanes(material), speed);
    }
    scree_lanes overlap = note_sag(pass, &thinner, least_separation(batch, points),
                                   speed / batch->share * compliance);
    if (!anchored) {
        foresee_load(pass, &batch->head, &thinner, batch->normal, speed, overlap, compliance);
    }
    if (!anchored && are_faces(pass, points)) {
        note_lean(pass, batch, &thinner, overlap, total_impulse(batch, points));
    }
}

uint32_t SCREE_WIDE(scree_measure_manifolds)(const scree_pass *pass, scree_run *run)
{
    size_t points = (size_t)kind_points(run->kind);
    for (uint32_t index = 0; index < run_batch_count(run); index++) {
        const scree_manifold_batch *batch = manifold_batch(run, index, points);
        if (!batch->idle) {
            measure(pass, batch, run_material(run, index), points, run->anchored);
        } else if (!run->anchored && are_faces(pass, points)) {
            scree_thinner thinner = gather_thinner(pass, batch->head.a, batch->head.b, false);
            note_lean(pass, batch, &thinner, lanes_zero(), lanes_zero());
        }
    }
    return 0;
}
