/* Every scene's describer. docs/benchmarks.md gives their dimensions. */
#ifndef BENCH_SCENES_H
#define BENCH_SCENES_H

#include "scenes/scene.h"

/* piles.c: bodies dropped from a lattice */
scene_describer describe_spheres, describe_boxes, describe_mixed, describe_rocks, describe_terrain;
scene_describer describe_ray_target, describe_stray, describe_tower, describe_loose_tray,
    describe_fixed_tray;
scene_describer describe_sleepers, describe_no_sleepers, describe_statics;
scene_describer describe_planks, describe_barrels, describe_clumps, describe_unclumped;
scene_describer describe_deep, describe_ordered;

/* clouds.c: spheres without gravity */
scene_describer describe_gas, describe_discs, describe_stream, describe_still_cloud;
scene_describer describe_parting_clouds, describe_still_clouds;

/* structures.c: bodies placed where they belong */
scene_describer describe_pyramids, describe_stacks, describe_nets;
scene_describer describe_wall, describe_ragdolls, describe_tiles;

/* crowds.c: bodies whose boxes hold many others that they never meet, each with its control */
scene_describer describe_explosion, describe_unexploded, describe_turning_drum, describe_still_drum;
scene_describer describe_heaped_debris, describe_spread_debris;
scene_describer describe_slanted_rods, describe_upright_rods;

#endif
