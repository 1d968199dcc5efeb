/* The specimens whose shapes are primitives. */
#include "support/specimens.h"

static scree_shape create_sphere(scree_world *world)
{
    return scree_shape_create_sphere(world, 0.5f);
}

static vector sphere_moments(void)
{
    return (vector){0.1, 0.1, 0.1};
}

static double sphere_reach(vector direction)
{
    return 0.5 * vector_length(direction);
}

const specimen sphere_specimen = {"sphere", create_sphere, sphere_moments, sphere_reach};

static const vector box_half_extents = {0.25, 0.15, 0.4};

static scree_shape create_box(scree_world *world)
{
    return scree_shape_create_box(world, vector_round(box_half_extents));
}

static vector box_moments(void)
{
    return box_moments_per_mass(box_half_extents);
}

static double box_reach(vector direction)
{
    vector outward = {fabs(direction.x), fabs(direction.y), fabs(direction.z)};
    return vector_dot(outward, box_half_extents);
}

const specimen box_specimen = {"box", create_box, box_moments, box_reach};

static const double capsule_radius = 0.15;
static const double capsule_half_height = 0.35;

static scree_shape create_capsule(scree_world *world)
{
    return scree_shape_create_capsule(world, (float)capsule_radius, (float)capsule_half_height);
}

/* A cylinder of radius r and half height h, and two half balls whose centres of mass lie 3r/8 past
 * its ends. */
static vector capsule_moments(void)
{
    double r = capsule_radius;
    double h = capsule_half_height;
    double shaft = 2 * h / (2 * h + 4 * r / 3);
    double caps = 1 - shaft;
    double along = shaft * r * r / 2 + caps * 0.4 * r * r;
    double across = shaft * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
    return (vector){across, along, across};
}

static double capsule_reach(vector direction)
{
    return capsule_radius + capsule_half_height * fabs(direction.y);
}

const specimen capsule_specimen = {"capsule", create_capsule, capsule_moments, capsule_reach};

vector specimen_spin_momentum(const scree_world *world, specimen_body body)
{
    double factor = scree_body_mass(world, body.body) * body.size * body.size;
    vector moments = vector_scale(body.kind->moments_per_mass(), factor);
    return state_spin_momentum(scene_read(world, body.body), moments);
}

double specimen_kinetic_energy(const scree_world *world, specimen_body body)
{
    body_state state = scene_read(world, body.body);
    double turning = vector_dot(state.spin, specimen_spin_momentum(world, body));
    return (scree_body_mass(world, body.body) * state.speed * state.speed + turning) / 2;
}
