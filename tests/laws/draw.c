#include "laws/draw.h"

bool draw_chance(trial *scene, double probability)
{
    return draw_uniform(scene, 0, 1) < probability;
}

int draw_integer(trial *scene, int lower, int upper)
{
    return lower + (int)random_index(&scene->random, (uint32_t)(upper - lower + 1));
}

double draw_uniform(trial *scene, double lower, double upper)
{
    return lower + (upper - lower) * random_uniform(&scene->random, 0, 1);
}

double draw_magnitude(trial *scene, double lower, double upper)
{
    return lower * pow(upper / lower, draw_uniform(scene, 0, 1));
}

vector draw_direction(trial *scene)
{
    if (!scene->planar)
        return vector_from(random_unit_vector(&scene->random));
    double angle = draw_uniform(scene, -M_PI, M_PI);
    return (vector){cos(angle), sin(angle), 0};
}

vector draw_axis(trial *scene)
{
    if (!scene->planar)
        return vector_from(random_unit_vector(&scene->random));
    return vector_scale(Z_AXIS, draw_chance(scene, 0.5) ? 1 : -1);
}

scree_quat draw_rotation(trial *scene)
{
    if (!scene->planar)
        return random_rotation(&scene->random);
    scree_quat upright =
        rotation_about((vector){1, 1, 1}, draw_integer(scene, 0, 2) * 120 * DEGREE);
    return rotation_after(rotation_about(Z_AXIS, draw_uniform(scene, -M_PI, M_PI)), upright);
}

size_range draw_size_range(trial *scene, double spread)
{
    double ratio = draw_magnitude(scene, 1, spread);
    double shortest = draw_magnitude(scene, 0.06, 2 / ratio);
    double slenderness = draw_chance(scene, 0.5) ? 16 : draw_magnitude(scene, 2, 16);
    verdict_describe(scene->result, "%.2g to %.2g m long, up to %.0f:1", shortest, shortest * ratio,
                     slenderness);
    return (size_range){shortest, shortest * ratio, slenderness};
}

solid draw_solid(trial *scene, size_range sizes)
{
    solid_kind kind = (solid_kind)draw_integer(scene, 0, SOLID_KIND_COUNT - 1);
    double length = draw_magnitude(scene, sizes.shortest, sizes.longest);
    double slenderness = draw_magnitude(scene, 1, sizes.slenderness);
    return solid_draw(scene, kind, length, length / slenderness);
}

scree_body_def draw_body(trial *scene)
{
    scree_body_def def = scree_body_def_default();
    def.rotation = draw_rotation(scene);
    def.material.density = (float)draw_magnitude(scene, 600, 3000);
    if (draw_chance(scene, 0.05))
        def.ccd = SCREE_CCD_BULLET;
    return def;
}

void draw_motion(trial *scene, const solid *form, double speed, scree_body_def *def)
{
    vector direction = draw_direction(scene);
    def->linear_velocity =
        vector_round(vector_scale(direction, draw_uniform(scene, 0.2, 1) * speed));
    vector axis = draw_axis(scene);
    def->angular_velocity =
        vector_round(vector_scale(axis, draw_uniform(scene, 0, speed / form->reach)));
}
