/* The sweep after the solve. Contacts were made for each body's predicted path, so one that was
 * knocked off it may have gone through something that it had no contact with. Such a body takes the
 * step again in slices. As a last resort it is put back where it met the obstacle, keeps its
 * velocity, and has its impact in the next step. */
#ifndef SCREE_CONTINUOUS_SWEEP_H
#define SCREE_CONTINUOUS_SWEEP_H

#include "continuous/marks.h"
#include "continuous/meeting.h"
#include "joints/store.h"

typedef struct scree_sweeping {
    scree_bodies *bodies; /* `rows` as the solver left them, and `other` as the step began */
    scree_broadphase *broadphase;
    const scree_step *step;
    uint8_t *watched;       /* by row: bits of scree_sweep_mark */
    scree_velocity *shifts; /* by row: how far each dynamic body moved and turned */
    const scree_joints *joints;
    uint32_t depth; /* how often the step has been sliced */
} scree_sweeping;

/* Grows the awake tree's boxes to hold the paths that the bodies have taken. */
void scree_sweep_bound_paths(const scree_sweeping *scene);

/* The unsound bodies of one block, against static and kinematic ones. Returns how many it put back.
 */
uint32_t scree_put_back_block(const scree_sweeping *scene, scree_range block);

/* Then every bullet against the dynamic bodies. It adds those that are put back only now to
 * `put_back_count`. */
scree_status scree_sweep_bullets(const scree_sweeping *scene, size_t *put_back_count);

/* For the rest of this folder, and for events. */

scree_path scree_sweep_path_of(const scree_sweeping *scene, uint32_t row);
/* Relative to `origin`. */
scree_box scree_sweep_path_box(const scree_sweeping *scene, const scree_path *path,
                               scree_point origin);
/* In the tree's frame: around the path that was predicted and the one that was taken. */
scree_box scree_sweep_reach_box(const scree_sweeping *scene, uint32_t row);
/* The awake bodies, or the kinematic ones, that a box in the tree's frame meets in any image. */
bool scree_sweep_visit(const scree_sweeping *scene, scree_box box, scree_item_visitor visit,
                       void *context);
void scree_sweep_visit_kinematic(const scree_sweeping *scene, scree_box box,
                                 scree_item_visitor visit, void *context);
/* The static bodies that a box in the world's frame meets. Returns false if it was stopped. */
bool scree_sweep_visit_static(const scree_sweeping *scene, scree_box box, scree_item_visitor visit,
                              void *context);
bool scree_sweep_nears_static(const scree_sweeping *scene, scree_box box);
/* The path of a dynamic body, made to end as one that tumbles does. */
scree_path scree_sweep_settle_path(const scree_sweeping *scene, uint32_t row);
/* Whether the contacts that were made for it can have failed it. */
bool scree_sweep_has_strayed(const scree_sweeping *scene, const scree_path *path);
/* How far its turn moves its surface. */
float scree_sweep_swing(const scree_sweeping *scene, const scree_path *path);
bool scree_sweep_meets_anchored(const scree_sweeping *scene, const scree_path *path,
                                scree_strictness rule);
/* A dynamic body. */
bool scree_bullet_meets(const scree_sweeping *scene, uint32_t row);
bool scree_sweep_may_meet(const scree_sweeping *scene, uint32_t a, uint32_t b);
/* Makes `path` end where `last_leg` does. */
void scree_sweep_end_with(scree_path *path, const scree_path *last_leg, scree_vec3 turn_so_far);
/* Keeps the path out of static and kinematic bodies. Returns whether that changed it. */
bool scree_sweep_anchored(const scree_sweeping *scene, scree_path *path, bool whole);
/* Moves the body to the path's end. Returns whether it had not been put back before. */
bool scree_sweep_adopt(const scree_sweeping *scene, const scree_path *path);

#endif
