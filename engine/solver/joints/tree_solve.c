/* The linear solve over one tree; see trees.h. */
#include "solver/joints/branch.h"

/* A lock with less than this share of its response left by those before it repeats them. */
#define LEAST_INDEPENDENCE 1e-10

SCREE_INLINE double six_dot(const scree_six *a, const scree_six *b)
{
    return (a->of[0] * b->of[0] + a->of[2] * b->of[2] + a->of[4] * b->of[4]) +
           (a->of[1] * b->of[1] + a->of[3] * b->of[3] + a->of[5] * b->of[5]);
}

SCREE_INLINE double pair_dot(const scree_six a[2], const scree_six b[2])
{
    return six_dot(&a[0], &b[0]) + six_dot(&a[1], &b[1]);
}

void scree_open_tree_body(const scree_branch *branch, uint32_t side)
{
    const scree_tree_side *own = &branch->joint.sides[side];
    scree_tree_body *body = branch->bodies[side];
    for (int i = 0; i < 3; i++) {
        const float *row = own->inverse_inertia[i];
        body->response[i] = (scree_six){0};
        body->response[i].of[i] = (double)own->inverse_mass;
        body->response[3 + i] = six_of(vec3_splat(0), vec3(row[0], row[1], row[2]));
    }
    body->gain = body->impulse = (scree_six){0};
}

/* Takes the earlier locks out of one, by Gram and Schmidt. */
static void free_row(scree_branch *branch, uint32_t index)
{
    const scree_lock_row *lock = &branch->joint.rows[index];
    scree_free_row *row = &branch->rows[index];
    for (uint32_t side = 0; side < 2; side++) {
        row->on[side] = push_on(lock, side);
        row->response[side] = response_to(branch->bodies[side], &row->on[side]);
        row->speed += six_dot(&row->on[side], &branch->bodies[side]->gain);
    }
    double whole = pair_dot(row->on, row->response);
    for (uint32_t j = 0; j < index; j++) {
        const scree_free_row *earlier = &branch->rows[j];
        double share = row->shares[j] = earlier->mass * pair_dot(row->on, earlier->response);
        row->speed -= share * earlier->speed;
        for (int side = 0; side < 2; side++) {
            six_add_scaled(&row->on[side], &earlier->on[side], -share);
            six_add_scaled(&row->response[side], &earlier->response[side], -share);
        }
    }
    double left = pair_dot(row->on, row->response);
    row->mass = !lock->released && left > LEAST_INDEPENDENCE * fabs(whole) ? 1 / left : 0;
}

/* The parent then moves, and answers an impulse, as it does with the child locked to it. */
static void fold(scree_branch *branch)
{
    for (uint32_t i = 0; i < branch->joint.count; i++) {
        free_row(branch, i);
    }
    scree_tree_body *parent = branch->bodies[branch->parent];
    for (uint32_t i = 0; i < branch->joint.count; i++) {
        const scree_free_row *row = &branch->rows[i];
        const scree_six *response = &row->response[branch->parent];
        six_add_scaled(&parent->gain, response, -row->mass * row->speed);
        for (int j = 0; j < 6; j++) {
            six_add_scaled(&parent->response[j], response, -row->mass * response->of[j]);
        }
    }
}

/* Finds the changes, once all that the parent gets from above is known. */
static void unfold(scree_branch *branch)
{
    const scree_six from_above = branch->bodies[branch->parent]->impulse;
    double changes[SCREE_MAX_LOCKS] = {0};
    for (uint32_t left = branch->joint.count; left > 0; left--) {
        uint32_t i = left - 1;
        const scree_free_row *row = &branch->rows[i];
        double change =
            -row->mass * (row->speed + six_dot(&row->response[branch->parent], &from_above));
        for (int side = 0; side < 2; side++) {
            six_add_scaled(&branch->bodies[side]->impulse, &row->on[side], change);
        }
        changes[i] += change;
        for (uint32_t j = 0; j < i; j++) {
            changes[j] -= row->shares[j] * changes[i];
        }
        branch->joint.rows[i].change = (float)changes[i];
    }
}

void scree_solve_tree(const scree_joint_tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++) {
        fold(&tree->branches[i]);
    }
    for (uint32_t left = tree->count; left > 0; left--) {
        unfold(&tree->branches[left - 1]);
    }
}
