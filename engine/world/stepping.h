/* One step in progress, and its accounts. step.c has the stages. */
#ifndef SCREE_WORLD_STEPPING_H
#define SCREE_WORLD_STEPPING_H

#include "narrowphase/loans.h"
#include "solver/finish.h"
#include "solver/joints/block_joints.h"
#include "world/joint_tallies.h"
#include "world/world.h"

typedef struct scree_block_report {
    _Alignas(SCREE_CACHE_LINE) scree_outcome outcome;
    scree_trouble trouble;
    uint32_t drowsy_count;  /* bodies that have been still for long enough to sleep */
    uint32_t watched_count; /* bodies that the sweep must check */
    uint32_t unsound_count; /* those of them that it must see to */
    scree_loans loans;
    scree_block_joints block_joints;
    scree_constraints border; /* in a part of a larger world: those set aside for that */
    size_t foreign_count;     /* those, and the joints that other parts solve */
    scree_indices broken;     /* slots of the block joints's joints */
    size_t pair_count, kept_count, record_bytes, put_back_count;
    double pair_ms, collide_ms, prepare_ms; /* the parts of its collision job */
} scree_block_report;

struct scree_stepping;

/* What a part of a larger world adds to the stages. Most wait for the other parts. */
typedef struct scree_part_stages {
    /* In a block's job: takes out the constraints that have a foreign body. */
    scree_status (*set_aside)(struct scree_stepping *run, size_t block,
                              scree_constraints *constraints);
    /* Gives the solver its border. */
    scree_status (*meet)(struct scree_stepping *run);
    /* Once the bodies have moved: brings the ghosts to where their owners have them. */
    scree_status (*settle)(struct scree_stepping *run);
    /* Gathers and lists the group that takes the step again, which may be shared. */
    scree_status (*gather)(struct scree_stepping *run, scree_group *group);
    /* Once a shared group has taken the step again. It waits for none. */
    void (*rejoin)(struct scree_stepping *run, const scree_group *group);
    /* Before the commit, or as a slice ends. It fails if another part has. */
    scree_status (*agree)(struct scree_stepping *run);
} scree_part_stages;

typedef struct scree_stepping {
    scree_world *world;
    scree_step step;
    scree_colliding scene;
    const scree_part_stages *part; /* NULL in a whole world, and in an unshared slice */
    /* The world's own, or those of a group that is stepped again; see restep.h. */
    uint32_t depth; /* 0, or how often the step has been sliced */
    scree_bodies *bodies;
    scree_broadphase *broadphase;
    scree_solver *solver;
    scree_arenas *links;
    scree_pace pace;
    scree_epoch_part epoch_part;
    bool permuted; /* the bodies' buffers are swapped */

    scree_block_report *reports; /* for each block of the tree */
    bool *untaken;               /* the same: the solver has yet to take it */
    scree_block_report total;    /* of their outcomes, troubles and counts of bodies */
    bool was_too_coarse;         /* some island must take the step again */
    scree_islands islands;
    float last_fall; /* of the bodies, before the step */
    scree_stats stats;
    double lap_start;
} scree_stepping;

/* The copy of a wide function for the instruction set of `run`'s world. */
#define WIDE(name) SCREE_PICK(run->world->simd, name)

static inline scree_sweeping sweeping_of(scree_stepping *run)
{
    return (scree_sweeping){run->bodies,
                            run->broadphase,
                            &run->step,
                            run->solver->watched.items,
                            run->solver->shifts.items,
                            run->scene.joints,
                            run->depth};
}

/* One step, inside a public call, which must explain its status. */
scree_status scree_run_step(scree_world *world, float dt, const scree_part_stages *part);

/* From pairs to warm-started batches. */
scree_status scree_collide_blocks(scree_stepping *run);

/* Hands the solver the blocks that are `untaken` again. */
scree_status scree_retake_blocks(scree_stepping *run);

/* The stages that move the bodies, for a step at a depth. */
scree_status scree_take_slice(scree_stepping *run);

/* Steps the unsound bodies again with their neighbours, and marks all those as such. */
scree_status scree_restep(scree_stepping *run);

/* Adds the time since the last lap to `account`, and names the phase of the loops that follow. */
void scree_lap(scree_stepping *run, double *account, scree_phase next);

/* The collision loop does three phases' work in each job. This shares its time out among them. */
void scree_lap_collision(scree_stepping *run);

/* Sums the blocks' reports into `total` and the statistics. */
void scree_sum_reports(scree_stepping *run);

/* Add the step's contact and sensor events, and one for each body in world->frozen. */
scree_status scree_report_meetings(scree_stepping *run);
scree_status scree_report_frozen(scree_world *world);

/* Lists the joints that the solve has broken, and adds an event for each. */
scree_status scree_report_breaks(scree_stepping *run);
/* Gives the joints their new state, and destroys the broken ones. */
void scree_commit_joints(scree_stepping *run);

/* The last thing that may fail: room for the bodies that this step sends to rest. */
scree_status scree_reserve_commit(scree_stepping *run);
void scree_commit(scree_stepping *run);
void scree_roll_back(scree_stepping *run);

#endif
