#include "solver/turning.h"

/* The torque that the next sub-step repeats stays as it is in world axes. */
void scree_nudge_rotation(const scree_pass *pass, uint32_t row, scree_vec3 turn)
{
    const scree_motions *motions = &pass->motions;
    scree_vec3 *spin = &motions->velocity[row].angular;
    scree_vec3 gain = vec3_sub(*spin, motions->previous[row].angular);
    scree_quat by = quat_from_turn(turn);
    if (pass->bodies->rows.tag[row].flags & SCREE_IS_ANISOTROPIC && !pass->step->settings.planar) {
        const scree_form *form = bodies_form(pass->bodies, row);
        scree_vec3 moments = form->mass.inertia;
        scree_quat from = quat_mul(motions->rotation[row], form->mass.principal);
        scree_quat to = quat_mul(by, from);
        scree_vec3 torque = quat_rotate(from, vec3_mul(quat_unrotate(from, gain), moments));
        torque = quat_unrotate(to, torque);
        gain =
            quat_rotate(to, vec3(torque.x / moments.x, torque.y / moments.y, torque.z / moments.z));
    }
    motions->rotation[row] = quat_mul(by, motions->rotation[row]);
    *spin = quat_rotate(by, *spin);
    motions->previous[row].angular = vec3_sub(*spin, gain);
}
