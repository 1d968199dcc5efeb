/* Finer bounds, for where the tree's boxes say too little. A box holds all that a body may cover in
 * a step, so in a dense stream, an explosion, a bundle of slanted rods or a heap that ignores
 * itself each box meets thousands of bodies that its own never will. Such a block is a crowd. A
 * course says when a body is where, which way it lies and what it may meet. Courses hang on the
 * step's tree, and are made only in a step that has a crowd. */
#ifndef SCREE_BROADPHASE_COURSES_H
#define SCREE_BROADPHASE_COURSES_H

#include "bodies/bodies.h"
#include "broadphase/tree.h"

/* At a share t of the step the body is within `thickness` of the segment
 * centre + t drift + s lag +- spine, for some s from 0 to 1. Drift and lag add up to its travel.
 * The lag is there because it may be stopped: a falling stack needs its contacts before its foot
 * lands.
 */
typedef struct scree_course {
    _Alignas(16) scree_vec3 centre;
    float thickness;
    scree_vec3 drift;
    uint32_t flags;
    scree_vec3 lag;
    uint32_t row;
    scree_vec3 spine; /* zero unless it is slender */
    float unused;
    scree_vec3 lower; /* its box in the tree */
    float unused_too;
    scree_vec3 upper;
    float unused_also;
    uint32_t filter[4]; /* the halves of its category, and of its mask */
} scree_course;

/* Around eight sets of courses. The boxes leave out the spines, and move evenly through the step.
 */
typedef struct scree_course_bounds {
    scree_wide_box start, end, spines;
    scree_ints filter[4]; /* every bit that any of them has */
} scree_course_bounds;

typedef struct scree_courses {
    bool are_made;        /* for the present tree */
    uint32_t idle_builds; /* of the tree, since they last were */
    SCREE_ARRAY(scree_course) items;
    SCREE_ARRAY(scree_course_bounds) nodes; /* as the tree's */
} scree_courses;

/* Each of two bodies brings half of their margin. A mesh's inner radius is boundless, so
 * its outer one stands in. */
SCREE_INLINE scree_lanes wide_half_margin(scree_lanes size, scree_lanes radius)
{
    return 0.5F * wide_margin_for(lanes_min(size, radius));
}

/* The tree's boxes are relative to `origin`. */
scree_status SCREE_WIDE(scree_courses_make)(scree_courses *courses, const scree_tree *tree,
                                            scree_point origin, const scree_bodies *bodies,
                                            const scree_step *step);
void SCREE_WIDE(scree_courses_free)(scree_courses *courses, scree_memory *memory);

#endif
