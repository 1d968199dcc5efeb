/** @file
 * Characters: kinematic bodies that walk. */
#ifndef SCREE_CHARACTER_H
#define SCREE_CHARACTER_H

#include <scree/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a character walks. Start from scree_walk_def_default(). */
typedef struct scree_walk_def {
    /** Not zero; normalised for the caller. Default +Y. */
    scree_vec3 up;
    /** rad, from 0 to pi / 2: steeper ground is a wall. Default 0.8. */
    float max_slope;
    /** m, at least 0: the highest step that it takes, up or down. Default 0.3. */
    float step_height;
    /** N, at least 0, on all the dynamic bodies in the way together. Default 500. */
    float max_push;
} scree_walk_def;

/** The default way of walking, which suits a person. */
scree_walk_def scree_walk_def_default(void);

/** What a character stands on. */
typedef struct scree_footing {
    scree_body ground;   /**< Null: in the air, or on too steep a slope. The rest is then zero. */
    scree_vec3 normal;   /**< The ground's unit normal. On a step's edge, that of its tread. */
    scree_vec3 velocity; /**< m/s, of the ground under it. */
} scree_footing;

/** Gives a kinematic body the linear velocity, for a next step of `dt` seconds, that walks it as
 * near to `velocity` as it can: sliding along walls, up steps, down stairs, and with the ground
 * that carries it. It applies forces to the dynamic bodies in its way. Call it once before each
 * step, after setting the velocities of platforms.
 *
 * `velocity` is in m/s, against the ground while there is one. Gravity is the caller's to add. Any
 * upward part is a jump, which leaves the ground. A NULL `def` is the default one.
 * @return What it will stand on after the step. All zero, with ::SCREE_INVALID_ARGUMENT, for a body
 * that is not kinematic or has a plane, mesh or height field, a `dt` that a step would refuse, or a
 * bad field. */
scree_footing scree_body_walk(scree_world *world, scree_body body, scree_vec3 velocity, float dt,
                              const scree_walk_def *def);

#ifdef __cplusplus
}
#endif
#endif
