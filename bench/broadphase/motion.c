#include "broadphase/motion.h"

#include <math.h>
#include <stdlib.h>

/* Centres lie on a lattice and half widths a quarter of its spacing off it, so a gap is never
 * smaller than half the spacing and no method's rounding can decide a pair. */
#define LATTICE (1.0 / 64) /* m */

#define ROOM_PER_BOX 3.0    /* m^3: a 1 m cube then overlaps between two and three others */
#define FASTEST_TRAVEL 0.05 /* m a frame along each axis: 3 m/s at 60 Hz */
#define WORLD_REACH 5000.0  /* m from the origin to the farthest cluster */
#define COLUMN_WIDTH 2.0    /* m */
#define LARGEST_WIDTH 100.0 /* in widths of the smallest cube */

enum { CLUSTERS = 16, MOTION_SEED = 1 };

/* It bounces to and fro within `reach` of `home`. */
typedef struct mover {
    double home[3], reach[3], offset[3], travel[3];
    double half_width;
} mover;

const char *motion_name(motion_kind kind)
{
    static const char *const names[MOTION_COUNT] = {"uniform", "clustered", "column",
                                                    "mixed sizes"};
    return names[kind];
}

static double snapped(double length)
{
    return round(length / LATTICE) * LATTICE;
}

static void place_boxes(bench_motion *motion)
{
    for (uint32_t i = 0; i < motion->count; i++) {
        const mover *cube = &motion->movers[i];
        const double half = snapped(cube->half_width) + LATTICE / 4;
        for (int axis = 0; axis < 3; axis++) {
            const double centre = snapped(cube->home[axis] + cube->offset[axis]);
            motion->boxes[i].lower[axis] = (float)(centre - half);
            motion->boxes[i].upper[axis] = (float)(centre + half);
        }
    }
}

static mover describe_mover(motion_kind kind, uint32_t index, uint32_t count)
{
    const double room = ROOM_PER_BOX * count;
    mover cube = {.half_width = 0.5};
    bench_generator cluster = {index % CLUSTERS};
    for (int axis = 0; axis < 3; axis++) {
        if (kind == MOTION_CLUSTERED) {
            cube.home[axis] = random_between(&cluster, -WORLD_REACH, WORLD_REACH);
            cube.reach[axis] = cbrt(room / CLUSTERS) / 2;
        } else if (kind == MOTION_COLUMN) {
            cube.reach[axis] = (axis == 1 ? room / pow(COLUMN_WIDTH, 2) : COLUMN_WIDTH) / 2;
        } else {
            cube.reach[axis] = cbrt(room) / 2;
        }
    }
    if (kind == MOTION_MIXED_SIZES) {
        /* As in crushed rock, the number wider than w falls as 1/w^2. */
        const double smallest = 0.25;
        const double share_wider = count > 1 ? (double)index / (count - 1) : 1;
        const double least_share = 1 / (LARGEST_WIDTH * LARGEST_WIDTH);
        cube.half_width = smallest / sqrt(least_share + (1 - least_share) * share_wider);
    }
    return cube;
}

bench_motion motion_create(motion_kind kind, uint32_t count)
{
    bench_generator random = {MOTION_SEED};
    bench_motion created = {count, allocate(count, sizeof(bench_box)),
                            allocate(count, sizeof(mover))};
    for (uint32_t i = 0; i < count; i++) {
        mover cube = describe_mover(kind, i, count);
        for (int axis = 0; axis < 3; axis++) {
            cube.offset[axis] = random_between(&random, -cube.reach[axis], cube.reach[axis]);
            cube.travel[axis] = random_between(&random, -FASTEST_TRAVEL, FASTEST_TRAVEL);
        }
        const size_t place = random_below(&random, i + 1);
        created.movers[i] = created.movers[place];
        created.movers[place] = cube;
    }
    place_boxes(&created);
    return created;
}

void motion_advance(bench_motion *motion)
{
    for (uint32_t i = 0; i < motion->count; i++) {
        mover *cube = &motion->movers[i];
        for (int axis = 0; axis < 3; axis++) {
            if (fabs(cube->offset[axis] + cube->travel[axis]) > cube->reach[axis]) {
                cube->travel[axis] = -cube->travel[axis];
            }
            cube->offset[axis] += cube->travel[axis];
        }
    }
    place_boxes(motion);
}

void motion_destroy(bench_motion *motion)
{
    free(motion->boxes);
    free(motion->movers);
}
