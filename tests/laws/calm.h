/* Scenes that are not chaotic, so that a rounding error stays one. */
#ifndef SCREE_TESTS_LAWS_CALM_H
#define SCREE_TESTS_LAWS_CALM_H

#include "laws/trial.h"

/* Builds a drop, a stack, a slide or a pendulum. */
void calm_build(trial *scene);

#endif
