/* Saving a world's stores and filling them again. sections.h lists what is stored. */
#ifndef SCREE_SNAPSHOT_SNAPSHOT_H
#define SCREE_SNAPSHOT_SNAPSHOT_H

#include "epochs/epoch.h"
#include "events/events.h"
#include "sleep/sleep.h"
#include "snapshot/medium.h"
#include "step/pace.h"

/* All that lasts from step to step, and the means to work on it. A save changes none of it. */
typedef struct scree_contents {
    scree_settings *settings;
    double *time;
    scree_pace *pace;
    scree_stats *stats;
    scree_shape_store *shapes;
    scree_bodies *bodies;
    scree_broadphase *broadphase;
    scree_arenas *links; /* where the awake bodies' links live */
    scree_sleep *sleep;
    scree_joints *joints;
    scree_events *events;
    scree_epoch *epoch;

    /* A state has no shapes, and keeps the first resting rows apart, as its level; see level.c. */
    bool is_state;
    uint32_t level_count;

    scree_memory *memory;
    scree_team team;

    /* What is loaded must pass the checks of what a caller gives. */
    const scree_world *world;
    scree_status (*check_pair)(const scree_pair_material *pair);
    scree_status (*check_settings)(const scree_settings *settings);
    scree_status (*check_cell)(const bool periodic[3], scree_aabb cell);
    scree_status (*check_body)(const scree_world *world, const scree_body_def *def);
    scree_status (*check_joint)(const scree_world *world, const scree_joint_def *def);
} scree_contents;

/* These record their errors, but for SCREE_OUT_OF_MEMORY. */

/* Finds the snapshot's size, and writes it if the medium has room. */
scree_status scree_snapshot_save(const scree_contents *contents, const scree_medium *medium,
                                 size_t *size);

/* The contents must be empty. After a failure they are fit only to be freed. */
scree_status scree_snapshot_load(const scree_contents *contents, const scree_medium *medium);

/* Replaces the contents by a state's, or changes nothing. `links` must be spare ones, which then
 * become the awake bodies'. */
scree_status scree_snapshot_restore(const scree_contents *contents, const scree_medium *medium);

#endif
