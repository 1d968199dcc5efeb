/* The sweep after the solve. Contacts were made for each body's predicted path, so one that was
 * knocked off it may have gone through something that it had no contact with. Such a body is put
 * back where it met the obstacle, keeps its velocity, and has its impact in the next step. */
#ifndef SCREE_CONTINUOUS_SWEEP_H
#define SCREE_CONTINUOUS_SWEEP_H

#include "continuous/meeting.h"
#include "joints/store.h"

/* The solver marks the bodies to sweep with the first of these, and the sweep raises the mark. */
enum scree_sweep_mark {
    SCREE_WATCHED = 1,
    SCREE_PUT_BACK,
    SCREE_HELD /* a bullet that has given up its step */
};

typedef struct scree_sweeping {
    scree_bodies *bodies; /* `rows` as the solver left them, and `other` as the step began */
    scree_broadphase *broadphase;
    const scree_step *step;
    uint8_t *watched;       /* by row: 0 or a scree_sweep_mark */
    scree_velocity *shifts; /* by row: how far each dynamic body moved and turned */
    const scree_joints *joints;
} scree_sweeping;

/* The watched bodies of one block, against static and kinematic ones. Returns how many it put back.
 */
uint32_t scree_sweep_block(const scree_sweeping *scene, scree_range block);

/* Then every bullet against the dynamic bodies. It refits the awake tree to their paths, and
 * adds the bullets that are put back only now to `put_back_count`. */
scree_status scree_sweep_bullets(const scree_sweeping *scene, size_t *put_back_count);

/* For the rest of this folder, and for events. */

scree_path scree_sweep_path_of(const scree_sweeping *scene, uint32_t row);
/* Relative to `origin`. */
scree_box scree_sweep_path_box(const scree_sweeping *scene, const scree_path *path,
                               scree_point origin);
bool scree_sweep_may_meet(const scree_sweeping *scene, uint32_t a, uint32_t b);
/* Makes `path` end where `last_leg` does. */
void scree_sweep_end_with(scree_path *path, const scree_path *last_leg, scree_vec3 turn_so_far);
/* Keeps the path out of static and kinematic bodies. Returns whether that changed it. */
bool scree_sweep_anchored(const scree_sweeping *scene, scree_path *path, bool whole);
/* Moves the body to the path's end. Returns whether it had not been put back before. */
bool scree_sweep_adopt(const scree_sweeping *scene, const scree_path *path);

#endif
