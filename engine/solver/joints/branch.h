/* What the files of trees.h share. Doubles keep a ratio of inertias that floats would lose. */
#ifndef SCREE_SOLVER_JOINTS_BRANCH_H
#define SCREE_SOLVER_JOINTS_BRANCH_H

#include "solver/joints/trees.h"

/* A motion or an impulse of one body: three linear parts, and then three angular ones. */
typedef struct scree_six {
    double of[6];
} scree_six;

SCREE_INLINE scree_six six_of(scree_vec3 linear, scree_vec3 angular)
{
    return (scree_six){{(double)linear.x, (double)linear.y, (double)linear.z, (double)angular.x,
                        (double)angular.y, (double)angular.z}};
}

SCREE_INLINE void six_add_scaled(scree_six *restrict sum, const scree_six *restrict part,
                                 double factor)
{
    SCREE_UNROLL
    for (int i = 0; i < 6; i++) {
        sum->of[i] += part->of[i] * factor;
    }
}

/* A body, with all the branches that have been folded into it. */
typedef struct scree_tree_body {
    scree_six response[6]; /* to a unit of each part of an impulse */
    scree_six gain;        /* of motion, from those branches' locks */
    scree_six impulse;     /* on the way down: from the branches that were folded later, and at last
                              from all */
    uint32_t row;          /* SCREE_NONE: it is anchored, and has no response */
} scree_tree_body;

/* A lock that has been freed of those before it. */
typedef struct scree_free_row {
    scree_six on[2], response[2]; /* by side */
    double shares[SCREE_MAX_LOCKS];
    double speed, mass;
} scree_free_row;

typedef struct scree_branch {
    scree_tree_joint joint;
    scree_tree_body *bodies[2]; /* by side */
    uint32_t parent;            /* a side */
    scree_free_row rows[SCREE_MAX_LOCKS];
} scree_branch;

/* What a unit impulse of the lock gives one side. */
SCREE_INLINE scree_six push_on(const scree_lock_row *row, uint32_t side)
{
    return side == 0 ? six_of(vec3_negate(row->linear), vec3_negate(row->levers[0]))
                     : six_of(row->linear, row->levers[1]);
}

SCREE_INLINE scree_six response_to(const scree_tree_body *body, const scree_six *impulse)
{
    scree_six motion = {0};
    SCREE_UNROLL
    for (int i = 0; i < 6; i++) {
        six_add_scaled(&motion, &body->response[i], impulse->of[i]);
    }
    return motion;
}

/* A tree has one body more than it has branches: each branch's child, and last the root. */
static inline const scree_branch *branch_of_body(const scree_joint_tree *tree, uint32_t number,
                                                 uint32_t *side)
{
    const scree_branch *branch = &tree->branches[index_min(number, tree->count - 1)];
    *side = number < tree->count ? 1 - branch->parent : branch->parent;
    return branch;
}

/* The errors that its load would hold open, if it were solved by itself. Returns their need, in
 * which an angle counts as far as it moves the surface. */
float scree_find_sags(float *sags, const scree_tree_joint *joint, const scree_pass *pass);

/* Gives it its own response, and no gain or impulse. */
void scree_open_tree_body(const scree_branch *branch, uint32_t side);

/* With every body open, finds the changes that cancel the `speed` of every free row. */
void scree_solve_tree(const scree_joint_tree *tree);

enum { SCREE_SUBSTEPS_PER_CLOSING = 4 }; /* which takes a solve of its own */

void scree_close_tree_gaps(const scree_joint_tree *tree, const scree_pass *pass);

#endif
