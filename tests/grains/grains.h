/* Many grains, poured into a region. */
#ifndef SCREE_TESTS_GRAINS_GRAINS_H
#define SCREE_TESTS_GRAINS_GRAINS_H

#include "support/random.h"
#include "support/refusal.h"
#include "support/specimens.h"

static const specimen *const kinds[] = {&sphere_specimen,   &box_specimen,  &capsule_specimen,
                                        &cylinder_specimen, &hull_specimen, &compound_specimen};
enum { KIND_COUNT = 6, MOST_GRAINS = 6000 };
static scree_body_def defs[MOST_GRAINS];
static scree_body grains[MOST_GRAINS];

static inline scree_aabb box_about_origin(double x, double y, double z)
{
    return (scree_aabb){{-x, -y, -z}, {x, y, z}};
}

static inline double ball_volume(double radius)
{
    return 4 * M_PI / 3 * radius * radius * radius;
}

static inline scree_load load_on(const scree_world *world, scree_body body)
{
    scree_load load;
    assert_ok(scree_bodies_read_loads(world, &body, 1, &load));
    return load;
}

/* Leaves their handles in `grains`. */
static inline size_t fill_with(scree_world *world, scree_body_def def, size_t count,
                               scree_aabb region)
{
    for (size_t i = 0; i < count; i++)
        defs[i] = def;
    size_t added = scree_bodies_fill(world, defs, count, region, 1, grains);
    assert_ok(scree_last_error().status);
    return added;
}

/* Every kind of shape in turn, from `size` down to half of that. */
static inline void define_mixture(scree_world *world, size_t count, double size)
{
    for (size_t i = 0; i < count; i++) {
        defs[i] = i < KIND_COUNT ? scene_body(kinds[i]->create(world)) : defs[i - KIND_COUNT];
        defs[i].scale = (float)(size * (1 - 0.5 * (double)i / (double)count));
    }
}

#endif
