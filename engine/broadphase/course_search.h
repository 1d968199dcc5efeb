/* Finds the bodies whose courses meet. */
#ifndef SCREE_BROADPHASE_COURSE_SEARCH_H
#define SCREE_BROADPHASE_COURSE_SEARCH_H

#include "broadphase/courses.h"

/* One job's search. Set the first three fields, and the rest to zero. */
typedef struct scree_course_search {
    const scree_courses *courses;
    const scree_tree *tree;
    scree_arena *scratch;

    scree_indices queue, rows;
    SCREE_ARRAY(struct scree_wide_course) near; /* those rows' courses */
} scree_course_search;

/* Lists in `rows` the bodies from the leaf on that any of the leaf's may meet. */
scree_status SCREE_WIDE(scree_courses_near_leaf)(scree_course_search *search, scree_range leaf);

/* Writes those of them that come after `row` and may meet it, and returns how many. `others` has
 * room for all, and for eight more. */
size_t SCREE_WIDE(scree_courses_near_row)(const scree_course_search *search, uint32_t row,
                                          uint32_t *others);

/* Keeps those of the resting rows that an awake one may meet, and returns how many. `others` has
 * room for eight more. It needs no courses to have been made. */
size_t SCREE_WIDE(scree_courses_sift_resting)(const scree_bodies *bodies, const scree_step *step,
                                              uint32_t row, uint32_t *others, size_t count);

#endif
