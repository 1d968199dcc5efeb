/* Closes a tree's gaps. It moves the bodies as impulses would, and changes no speed: one that
 * closed a gap would stay in a heavy load, as energy from nowhere. To save lifting that load, a
 * taut chain's light links would be turned without bound. So each body gets the ballast that keeps
 * the move linear: a multiple of the tree's mass, times the move's share of a radius. */
#include "solver/joints/branch.h"
#include "solver/turning.h"

/* A chain's zigzag needs 4, and the rest is for bodies that are thinner than the tree's largest. */
#define BALLAST 32.0F

static scree_vec3 spin_from(const scree_tree_side *side, scree_vec3 torque)
{
    const float(*m)[3] = side->inverse_inertia;
    return vec3(vec3_dot(vec3(m[0][0], m[0][1], m[0][2]), torque),
                vec3_dot(vec3(m[1][0], m[1][1], m[1][2]), torque),
                vec3_dot(vec3(m[2][0], m[2][1], m[2][2]), torque));
}

float scree_find_sags(float *sags, const scree_tree_joint *joint, const scree_pass *pass)
{
    memset(sags, 0, joint->count * sizeof *sags);
    for (int side = 0; side < 2; side++) {
        scree_vec3 force = vec3_splat(0);
        scree_vec3 torque = vec3_splat(0);
        for (const scree_lock_row *row = joint->rows; row < joint->rows + joint->count; row++) {
            force = vec3_add_scaled(force, row->linear, row->impulse);
            torque = vec3_add_scaled(torque, row->levers[side], row->impulse);
        }
        const scree_tree_side *body = &joint->sides[side];
        scree_vec3 velocity = vec3_scale(force, body->inverse_mass);
        scree_vec3 spin = spin_from(body, torque);
        for (uint32_t i = 0; i < joint->count; i++) {
            sags[i] -= body->compliance * (vec3_dot(joint->rows[i].linear, velocity) +
                                           vec3_dot(joint->rows[i].levers[side], spin));
        }
    }
    float square = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        float share = vec3_is_zero(joint->rows[i].linear) ? sags[i] : sags[i] / joint->size;
        square += share * share;
    }
    return sqrtf(square) / (2 * pass->step->settings.tolerance);
}

/* Aims each lock at its sag, so that nothing jumps when the tree is no longer solved. That ends at
 * the tolerance. Returns the furthest move, in radii. */
static float aim_at_sags(scree_branch *branch, float radius, const scree_pass *pass)
{
    const scree_tree_joint *joint = &branch->joint;
    float sags[SCREE_MAX_LOCKS];
    float need = scree_find_sags(sags, joint, pass);
    float rate = joint->closing_rate / float_max(need * need, 1);
    float furthest = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        const scree_lock_row *row = &joint->rows[i];
        float amount = (row->closing - rate * sags[i]) * SCREE_SUBSTEPS_PER_CLOSING * pass->substep;
        branch->rows[i].speed = (double)amount;
        furthest = float_max(fabsf(vec3_is_zero(row->linear) ? amount : amount / radius), furthest);
    }
    return furthest;
}

/* Makes the body heavier by `mass`, as a ring of this radius would about each axis. */
static void open_with_ballast(const scree_branch *branch, uint32_t side, double mass, double radius)
{
    scree_open_tree_body(branch, side);
    scree_six *response = branch->bodies[side]->response;
    for (int i = 0; i < 6; i++) {
        double added = i < 3 ? mass : mass * radius * radius;
        const scree_six own = response[i];
        double factor = -added / (1 + added * own.of[i]);
        for (int j = i < 3 ? i : 3; j < (i < 3 ? i + 1 : 6); j++) {
            six_add_scaled(&response[j], &own, factor * own.of[j]);
        }
    }
}

static void move(uint32_t row, scree_six by, const scree_pass *pass)
{
    scree_velocity *shift = &pass->motions.shift[row];
    scree_vec3 turn = vec3((float)by.of[3], (float)by.of[4], (float)by.of[5]);
    shift->linear =
        vec3_add(shift->linear, vec3((float)by.of[0], (float)by.of[1], (float)by.of[2]));
    shift->angular = vec3_add(shift->angular, turn);
    scree_nudge_rotation(pass, row, turn);
}

void scree_close_tree_gaps(const scree_joint_tree *tree, const scree_pass *pass)
{
    float furthest = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        furthest = float_max(aim_at_sags(&tree->branches[i], tree->radius, pass), furthest);
    }
    double ballast = (double)(BALLAST * tree->mass * furthest);
    for (uint32_t number = 0, side; number <= tree->count; number++) {
        const scree_branch *branch = branch_of_body(tree, number, &side);
        open_with_ballast(branch, side, ballast, (double)tree->radius);
    }
    scree_solve_tree(tree);
    for (uint32_t number = 0, side; number <= tree->count; number++) {
        const scree_branch *branch = branch_of_body(tree, number, &side);
        const scree_tree_body *body = branch->bodies[side];
        const scree_six impulse = body->impulse;
        if (body->row != SCREE_NONE) {
            open_with_ballast(branch, side, ballast, (double)tree->radius);
            move(body->row, response_to(body, &impulse), pass);
        }
    }
}
