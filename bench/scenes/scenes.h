/* Every scene's describer. docs/benchmarks.md gives their dimensions. */
#ifndef BENCH_SCENES_H
#define BENCH_SCENES_H

#include "scenes/scene.h"

/* piles.c: bodies dropped from a lattice */
scene_describer describe_spheres, describe_boxes, describe_mixed, describe_rocks, describe_terrain;
scene_describer describe_ray_target, describe_stray, describe_loose_tray, describe_fixed_tray;
scene_describer describe_sleepers, describe_no_sleepers, describe_statics;

/* clouds.c: spheres without gravity */
scene_describer describe_gas, describe_discs, describe_stream, describe_still_cloud;

/* structures.c: bodies placed where they belong */
scene_describer describe_pyramids, describe_stacks, describe_nets;

#endif
