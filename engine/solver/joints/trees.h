/* The direct solve of trees of joints, for loads that their sub-steps cannot hold.
 *
 * A joint that is solved by itself is only as stiff as its own two bodies are heavy, so a thin rod
 * that is welded between heavy bodies twists like rubber. Solved together, a tree's joints are
 * rigid. That takes linear time: each leaf is folded into its parent, and the impulses are then
 * found from the root down (Baraff, "Linear-time dynamics using Lagrange multipliers", 1996). It
 * only stops what the locks forbid, and so can give no energy.
 *
 * It follows the solving pass of a refined tier, for the trees that are overloaded: some joint is
 * out of tolerance, or would be under its load. It also comes before that pass, since what it has
 * stopped is in the warm start, and no contact must answer that.
 *
 * A tree must bear its load alone. Closing its gaps would throw what rests on it, and a soft
 * neighbour would be left with a part of each blow. So it has no loop or loaded contact, and no
 * joint that is driven, rubs, can break, holds a locked body or crosses between blocks. */
#ifndef SCREE_SOLVER_JOINTS_TREES_H
#define SCREE_SOLVER_JOINTS_TREES_H

#include "solver/joints/block_joints.h"
#include "solver/schedule.h"

/* A lock, or a limit that pushes; see scree_axis. Any other limit's is zero. */
typedef struct scree_lock_row {
    scree_vec3 linear, levers[2];
    float speed;   /* beyond what is allowed */
    float closing; /* the speed of the move that undoes its error and its drift, reversed */
    float impulse;
    float change;  /* the direct solve's, to that impulse */
    bool released; /* a limit that would have had to pull */
} scree_lock_row;

typedef struct scree_tree_side {
    float inverse_mass;
    float inverse_inertia[3][3];
    float compliance; /* s: from the speed that an impulse gives it to the error that bears that */
} scree_tree_side;

/* A joint, as SCREE_PASS_READ_LOCKS leaves it. Side 0 is its a. */
typedef struct scree_tree_joint {
    struct scree_joint_tree *tree;
    scree_lock_row rows[SCREE_MAX_LOCKS];
    uint32_t count, lock_count; /* the locks come first */
    float size;                 /* m: the inner radius of the thinner dynamic body */
    float closing_rate;         /* 1/s */
    scree_tree_side sides[2];
} scree_tree_joint;

typedef struct scree_joint_tree {
    struct scree_branch *branches; /* each before its parent's own */
    uint32_t count;
    float mass, radius; /* of all its dynamic bodies, and of the largest */
    bool has_contact;   /* which bore no load as the step began */
    bool is_overloaded; /* once set, it is solved for the rest of the step */
} scree_joint_tree;

/* One block's. */
typedef struct scree_joint_trees {
    scree_joint_tree *items;
    uint32_t count;
} scree_joint_trees;

/* Once the block's interior is prepared. Its `constraints` have the anchored ones last. */
scree_status scree_find_joint_trees(scree_joint_trees *trees, const scree_pass *pass,
                                    const scree_schedule *interior,
                                    scree_constraint *const *constraints, size_t count,
                                    scree_range rows, scree_arena *store, scree_arena *scratch);

/* After the solving pass. */
void scree_solve_joint_trees(const scree_joint_trees *trees, const scree_pass *pass,
                             const scree_schedule *interior);

/* Then, before the move. */
void scree_close_joint_trees(const scree_joint_trees *trees, const scree_pass *pass);

#endif
