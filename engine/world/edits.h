/* What every change to a body must keep in step: its row, its place in the forests, and sleep. */
#ifndef SCREE_WORLD_EDITS_H
#define SCREE_WORLD_EDITS_H

#include "world/world.h"

/* Room for this many more bodies of each sort, in the rows and in the forests. */
scree_status scree_reserve_bodies(scree_world *world, scree_team *team, size_t moving,
                                  size_t fixed);

/* Readies the shapes of checked definitions, and room for the `trait_count` that have traits. */
scree_status scree_reserve_traits(scree_world *world, const scree_body_def *defs, size_t count,
                                  size_t trait_count);
/* After that: a row's `shape` for one of them, of which it counts one more user. */
uint32_t scree_take_shape(scree_world *world, const scree_body_def *def);

/* The forest that a body is in, or would be if it were edited now. */
scree_forest *scree_forest_of(scree_world *world, uint32_t slot);

/* Wakes the body, and whatever sleeps on it, in it or joined to it. */
void scree_disturb(scree_world *world, uint32_t slot);

/* A checked velocity, and a force on the centre of mass, for which pushes must be reserved. */
void scree_launch_body(scree_world *world, uint32_t slot, scree_vec3 linear);
void scree_push_body(scree_world *world, uint32_t slot, scree_vec3 force);

/* The body is about to be changed or removed. */
void scree_note_edit(scree_world *world, uint32_t slot);

/* The first half of unplacing a body: it leaves the row for scree_bodies_fill_row(). */
void scree_withdraw_body(scree_world *world, uint32_t slot);

/* Takes a body's row out of the world, and puts one in, for which there must be room. */
void scree_unplace_body(scree_world *world, uint32_t slot);
void scree_place_body(scree_world *world, const scree_row *row);

/* After a change of a body's place or size. There must be room in its forest. */
void scree_relist_body(scree_world *world, uint32_t slot);

/* There must be room for one more body of the new sort. */
void scree_retype_body(scree_world *world, uint32_t slot, scree_body_type type);

/* scree_bodies_create(), inside another public call. */
scree_status scree_create_bodies(scree_world *world, const scree_body_def *defs, size_t count,
                                 scree_body *out);
/* The same for scree_bodies_destroy(), and for scree_bodies_update() with checked handles. */
scree_status scree_destroy_bodies(scree_world *world, const scree_body *bodies, size_t count);
scree_status scree_update_bodies(scree_world *world, const scree_body *bodies, size_t count,
                                 const scree_body_def *defs);

#endif
