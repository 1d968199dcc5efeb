/* A sub-step's direct solve of the overloaded trees; see trees.h. */
#include "solver/joints/branch.h"

/* Its bodies begin without the impulses of the limits that are released. */
static void take_back_released(const scree_branch *branch)
{
    for (uint32_t i = branch->joint.lock_count; i < branch->joint.count; i++) {
        const scree_lock_row *row = &branch->joint.rows[i];
        for (uint32_t side = 0; row->released && side < 2; side++) {
            scree_six push = push_on(row, side);
            scree_six motion = response_to(branch->bodies[side], &push);
            six_add_scaled(&branch->bodies[side]->gain, &motion, -(double)row->impulse);
        }
    }
}

/* Returns whether any more of its limits would have to pull. */
static bool release_pulling(scree_tree_joint *joint)
{
    bool any = false;
    for (uint32_t i = joint->lock_count; i < joint->count; i++) {
        scree_lock_row *row = &joint->rows[i];
        float sum = row->impulse + row->change;
        if (row->released) {
            row->change = -row->impulse;
        } else if (row->impulse > 0 ? sum < 0 : sum > 0) {
            row->released = any = true;
        }
    }
    return any;
}

/* Each round but the last releases a limit. */
static void stop_locks(const scree_joint_tree *tree)
{
    scree_branch *end = tree->branches + tree->count;
    for (bool again = true; again;) {
        for (uint32_t number = 0, side; number <= tree->count; number++) {
            const scree_branch *branch = branch_of_body(tree, number, &side);
            scree_open_tree_body(branch, side);
        }
        for (scree_branch *branch = tree->branches; branch < end; branch++) {
            take_back_released(branch);
            for (uint32_t i = 0; i < branch->joint.count; i++) {
                branch->rows[i].speed = (double)branch->joint.rows[i].speed;
            }
        }
        scree_solve_tree(tree);
        again = false;
        for (scree_branch *branch = tree->branches; branch < end; branch++) {
            again |= release_pulling(&branch->joint);
        }
    }
}

void scree_solve_joint_trees(const scree_joint_trees *trees, const scree_pass *pass,
                             const scree_schedule *interior)
{
    const scree_joint_tree *first = trees->items;
    const scree_joint_tree *end = first + trees->count;
    while (first < end && !first->is_overloaded) {
        first++;
    }
    if (first == end) {
        return;
    }
    for (uint32_t i = 0; i < interior->run_count; i++) {
        interior->runs[i].has_overload = true;
    }
    (void)SCREE_WIDE(scree_schedule_run)(interior, pass, SCREE_PASS_READ_LOCKS);
    for (const scree_joint_tree *tree = first; tree < end; tree++) {
        if (tree->is_overloaded) {
            stop_locks(tree);
        }
    }
    (void)SCREE_WIDE(scree_schedule_run)(interior, pass, SCREE_PASS_PUSH_LOCKS);
}

void scree_close_joint_trees(const scree_joint_trees *trees, const scree_pass *pass)
{
    if (pass->parity % SCREE_SUBSTEPS_PER_CLOSING != SCREE_SUBSTEPS_PER_CLOSING - 1) {
        return;
    }
    for (uint32_t i = 0; i < trees->count; i++) {
        if (trees->items[i].is_overloaded) {
            scree_close_tree_gaps(&trees->items[i], pass);
        }
    }
}
