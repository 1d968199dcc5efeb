/* What the tests of bodies share. */
#ifndef SCREE_TESTS_BODIES_DEFS_H
#define SCREE_TESTS_BODIES_DEFS_H

#include "support/scene.h"

enum { ALL_TURNS = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y | SCREE_LOCK_TURN_Z };

static inline scree_body_def def_of(const scree_world *world, scree_body body)
{
    scree_body_def def;
    assert_ok(scree_bodies_read_defs(world, &body, 1, &def));
    return def;
}

#endif
