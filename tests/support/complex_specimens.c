/* The specimens that collide through the general convex path: cylinder, hull and compound. */
#include "support/specimens.h"

static const double cylinder_radius = 0.3;
static const double cylinder_half_height = 0.4;

static scree_shape create_cylinder(scree_world *world)
{
    return scree_shape_create_cylinder(world, (float)cylinder_radius, (float)cylinder_half_height);
}

static vector cylinder_moments(void)
{
    double along = cylinder_radius * cylinder_radius / 2;
    double across = along / 2 + cylinder_half_height * cylinder_half_height / 3;
    return (vector){across, along, across};
}

static double cylinder_reach(vector direction)
{
    return cylinder_radius * hypot(direction.x, direction.z) +
           cylinder_half_height * fabs(direction.y);
}

const specimen cylinder_specimen = {"cylinder", create_cylinder, cylinder_moments, cylinder_reach};

/* The hull is an octahedron with its corners on the axes, this far out. */
static const vector hull_tips = {0.5, 0.3, 0.4};

static scree_shape create_hull(scree_world *world)
{
    scree_vec3 tip = vector_round(hull_tips);
    const scree_vec3 points[] = {{tip.x, 0, 0},  {-tip.x, 0, 0}, {0, tip.y, 0},
                                 {0, -tip.y, 0}, {0, 0, tip.z},  {0, 0, -tip.z}};
    return scree_shape_create_hull(world, points, 6);
}

/* The mean of x^2 is a^2/10 in an octahedron, against a^2/3 in the box around it. */
static vector hull_moments(void)
{
    return vector_scale(box_moments_per_mass(hull_tips), 0.3);
}

static double hull_reach(vector direction)
{
    return fmax(fabs(direction.x) * hull_tips.x,
                fmax(fabs(direction.y) * hull_tips.y, fabs(direction.z) * hull_tips.z));
}

const specimen hull_specimen = {"hull", create_hull, hull_moments, hull_reach};

/* The compound is a dumbbell along X: a bar, and a ball that touches each of its ends. */
static const vector bar_half_extents = {0.18, 0.06, 0.08};
static const double bell_radius = 0.16;
static const double bell_offset = 0.34;

static scree_shape create_compound(scree_world *world)
{
    scree_shape bar = scree_shape_create_box(world, vector_round(bar_half_extents));
    scree_shape bell = scree_shape_create_sphere(world, (float)bell_radius);
    const scree_compound_part parts[] = {
        {bar, {{0, 0, 0}, {0, 0, 0, 1}}},
        {bell, {{bell_offset, 0, 0}, {0, 0, 0, 1}}},
        {bell, {{-bell_offset, 0, 0}, {0, 0, 0, 1}}},
    };
    return scree_shape_create_compound(world, parts, 3);
}

static vector compound_moments(void)
{
    double bar = 8 * bar_half_extents.x * bar_half_extents.y * bar_half_extents.z;
    double bells = 2 * 4 * M_PI / 3 * bell_radius * bell_radius * bell_radius;
    double along = 0.4 * bell_radius * bell_radius;
    double across = along + bell_offset * bell_offset;
    vector sum = vector_add(vector_scale(box_moments_per_mass(bar_half_extents), bar),
                            vector_scale((vector){along, across, across}, bells));
    return vector_scale(sum, 1 / (bar + bells));
}

/* The bar lies inside the convex hull of the balls. */
static double compound_reach(vector direction)
{
    return bell_radius + bell_offset * fabs(direction.x);
}

const specimen compound_specimen = {"compound", create_compound, compound_moments, compound_reach};
