#include "broadphase/rebuild.h"

#include "engines/engine.h"

#include <stdlib.h>

/* What Scree adds to each side of a cube's box, as a share of its half width. */
#define SCREE_PADDING 0.02F

static scree_point centre_of(const bench_box *box)
{
    return (scree_point){((double)box->lower[0] + box->upper[0]) / 2,
                         ((double)box->lower[1] + box->upper[1]) / 2,
                         ((double)box->lower[2] + box->upper[2]) / 2};
}

bench_rebuild rebuild_create(const bench_box *boxes, uint32_t count, int threads)
{
    scree_world_def world_def = scree_world_def_default();
    world_def.gravity = (scree_vec3){0, 0, 0};
    world_def.sleeping = false;
    world_def.substeps = 1;
    world_def.runtime.threads = threads;
    const bench_rebuild self = {scree_world_create(&world_def), allocate(count, sizeof(scree_body)),
                                allocate(count, sizeof(scree_point)),
                                allocate(count, sizeof(scree_vec3)), count};
    require_success();
    const scree_shape cube = scree_shape_create_box(self.world, (scree_vec3){1, 1, 1});
    require_success();

    scree_body_def *defs = allocate(count, sizeof *defs);
    for (uint32_t i = 0; i < count; i++) {
        defs[i] = scree_body_def_default();
        defs[i].shape = cube;
        defs[i].scale = (boxes[i].upper[0] - boxes[i].lower[0]) / 2 / (1 + SCREE_PADDING);
        defs[i].position = centre_of(&boxes[i]);
        defs[i].ccd = SCREE_CCD_DISCRETE;
    }
    scree_bodies_create(self.world, defs, count, self.bodies);
    require_success();
    free(defs);
    return self;
}

scree_stats rebuild_find_pairs(const bench_rebuild *self, const bench_box *boxes)
{
    scree_quat *rotations = allocate(self->count, sizeof *rotations);
    for (uint32_t i = 0; i < self->count; i++) {
        self->positions[i] = centre_of(&boxes[i]);
        rotations[i].w = 1;
    }
    scree_bodies_set_poses(self->world, self->bodies, self->count, self->positions, rotations);
    require_success();
    free(rotations);
    scree_bodies_set_velocities(self->world, self->bodies, self->count, self->zeros, self->zeros);
    require_success();
    scree_world_step(self->world, SCENE_DT);
    require_success();
    return scree_world_stats(self->world);
}

void rebuild_destroy(bench_rebuild *self)
{
    scree_world_destroy(self->world);
    free(self->bodies);
    free(self->positions);
    free(self->zeros);
}
