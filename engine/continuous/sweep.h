/* The sweep after the solve. Contacts were made for each body's predicted path, so one that was
 * knocked off it may have gone through something that it had no contact with. Such a body is put
 * back where it met the obstacle, keeps its velocity, and has its impact in the next step. */
#ifndef SCREE_CONTINUOUS_SWEEP_H
#define SCREE_CONTINUOUS_SWEEP_H

#include "continuous/path.h"
#include "joints/store.h"

typedef struct scree_sweeping {
    scree_bodies *bodies; /* `rows` as the solver left them, and `other` as the step began */
    scree_broadphase *broadphase;
    const scree_step *step;
    const uint8_t *watched; /* by row */
    scree_velocity *shifts; /* by row: how far each dynamic body moved and turned */
    const scree_joints *joints;
} scree_sweeping;

/* The watched bodies of one block, against static and kinematic ones. */
void scree_sweep_block(const scree_sweeping *scene, scree_range block);

/* Then every bullet against the dynamic bodies. It refits the awake tree to their paths. */
scree_status scree_sweep_bullets(const scree_sweeping *scene);

/* For bullets.c. */

scree_path scree_sweep_path_of(const scree_sweeping *scene, uint32_t row);
/* Relative to `origin`. */
scree_box scree_sweep_path_box(const scree_sweeping *scene, const scree_path *path,
                               scree_point origin);
bool scree_sweep_may_meet(const scree_sweeping *scene, uint32_t a, uint32_t b);
/* Ends `path` at `time`. From there it goes along with `carrier`, if there is one. */
void scree_sweep_cut(scree_path *path, float time, const scree_path *carrier);
/* Cuts the path at static and kinematic bodies. Returns whether it did. */
bool scree_sweep_anchored(const scree_sweeping *scene, scree_path *path, bool whole);
/* Moves the body to the path's end. */
void scree_sweep_adopt(const scree_sweeping *scene, const scree_path *path);

#endif
