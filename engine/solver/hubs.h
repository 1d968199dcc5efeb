/* A hub is a dynamic body with too many contacts to colour, such as a tray or a drum. Its mass is
 * split among copies of it. Each copy meets a part of the contacts, and after every pass the hub
 * takes the mean of their velocities: that keeps momentum, and cannot add energy.
 *
 * A job has eight copies, one for each lane. They and the bodies that touch them, its partners, are
 * rows of a little world of the job's own, on which the usual kernels run. */
#ifndef SCREE_SOLVER_HUBS_H
#define SCREE_SOLVER_HUBS_H

#include "solver/schedule.h"

/* The hubs of one round share no partner, so their jobs are one loop. A body that touches hubs in
 * more places than there are rounds has the rest solved in turn. */
enum { SCREE_HUB_ROUNDS = 4 };

typedef struct scree_hub_round {
    struct scree_hub_job *jobs; /* a hub's are together */
    uint32_t job_count;
} scree_hub_round;

typedef struct scree_hubs {
    scree_hub_round rounds[SCREE_HUB_ROUNDS];
    uint32_t round_count;
} scree_hubs;

/* Takes the contacts of hubs out of `constraints`, and batches them. */
scree_status SCREE_WIDE(scree_hubs_take)(scree_hubs *hubs, scree_constraints *constraints,
                                         const scree_pass *pass);

/* As scree_schedule_run. */
uint32_t SCREE_WIDE(scree_hubs_run)(const scree_hubs *hubs, const scree_pass *pass,
                                    scree_pass_kind kind);

scree_overlaps SCREE_WIDE(scree_hubs_overlaps)(const scree_hubs *hubs);

#endif
