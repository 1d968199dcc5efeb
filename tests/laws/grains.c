/* Bodies of three materials, each of which may be elastic or cohesive and may have rows in the
 * table of pairs, fall on the floor of a periodic cell. That may be a belt. As the floor sees them,
 * they gain no more energy than 1% and what cohesion can give, and none gets under it. In 30 s they
 * are asleep, or on a belt they are awake and within 2% of its speed. Then the floor bears them
 * all. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

enum { COUNT = 24, MATERIALS = 3, DEADLINE = 30 /* s */, MOST_NEIGHBOURS = 12 };

#define DENSITY 2000.0
#define MOST_BOND_NUMBER 3.0 /* the pull over the weight of a ball as long as the shortest body */
#define MOST_RANGE 0.02      /* of the shortest body's length */

static float draw_cohesion(trial *scene, size_range sizes)
{
    double radius = sizes.shortest / 2;
    double weight = GRAVITY * DENSITY * 4 * M_PI / 3 * radius * radius * radius;
    bool coheres = draw_chance(scene, 0.5);
    double number = draw_magnitude(scene, 0.03, MOST_BOND_NUMBER);
    return coheres ? (float)(number * weight / (1.5 * M_PI * radius)) : 0;
}

/* The modulus is drawn by the share of its radius that a ball sinks under its own weight. */
static scree_material draw_material(trial *scene, size_range sizes, uint32_t id)
{
    scree_material material = {.density = (float)DENSITY, .rolling_resistance = 0.1F, .id = id};
    material.friction = (float)draw_uniform(scene, 0.2, 0.9);
    material.restitution = (float)draw_uniform(scene, 0, 0.6);
    if (draw_chance(scene, 0.6)) {
        double sinking = draw_magnitude(scene, 1e-4, 3e-3);
        material.youngs_modulus =
            (float)(M_PI * DENSITY * GRAVITY * sizes.longest / pow(sinking, 1.5));
        material.poisson_ratio = (float)draw_uniform(scene, 0, 0.5);
    }
    material.cohesion = draw_cohesion(scene, sizes);
    if (draw_chance(scene, 0.5))
        material.cohesion_range = (float)(draw_uniform(scene, 0, MOST_RANGE) * sizes.shortest);
    verdict_describe(scene->result, "E %.2g, cohesion %.2g over %.2g m",
                     (double)material.youngs_modulus, (double)material.cohesion,
                     (double)material.cohesion_range);
    return material;
}

/* Returns the greatest cohesion in the table. */
static double list_pairs(trial *scene, size_range sizes)
{
    double most = 0;
    for (int rows = draw_integer(scene, 0, MATERIALS); rows > 0; rows--) {
        scree_pair_material pair = {.rolling_resistance = 0.2F};
        pair.friction = (float)draw_uniform(scene, 0.2, 0.9);
        pair.restitution = (float)draw_uniform(scene, 0, 0.6);
        pair.cohesion = draw_cohesion(scene, sizes);
        uint32_t id_a = (uint32_t)draw_integer(scene, 0, MATERIALS - 1);
        uint32_t id_b = (uint32_t)draw_integer(scene, 0, MATERIALS - 1);
        trial_observe(scene, "refused",
                      scree_world_set_pair_material(scene->world, id_a, id_b, &pair), 0);
        most = fmax(most, pair.cohesion);
    }
    return most;
}

/* One above the other, four abreast, or two in a planar world. */
static void add_grains(trial *scene, size_range sizes, const scree_material *materials, vector belt)
{
    int abreast = scene->planar ? 2 : 4;
    double pitch = scene->half_cell;
    for (int i = 0; i < COUNT; i++) {
        solid form = draw_solid(scene, sizes);
        scree_body_def def = draw_body(scene);
        def.material = materials[draw_integer(scene, 0, MATERIALS - 1)];
        draw_motion(scene, &form, 0.5 * sqrt(GRAVITY * sizes.shortest), &def);
        def.linear_velocity.x += (float)(belt.x / 2);
        int column = i % abreast, layer = i / abreast;
        vector centre = {(column % 2 - 0.5) * pitch, (layer + 0.5) * pitch,
                         scene->planar ? 0 : (column < 2 ? -0.5 : 0.5) * pitch};
        trial_add_solid(scene, &form, centre, def);
    }
}

typedef struct bulk {
    double mass;
    vector momentum;
} bulk;

static bulk measure_bulk(const trial *scene)
{
    bulk all = {0};
    for (int i = 0; i < scene->body_count; i++) {
        double mass = DENSITY * scene->bodies[i].solid.volume;
        all.mass += mass;
        all.momentum = vector_add(all.momentum, vector_scale(trial_state(scene, i).velocity, mass));
    }
    return all;
}

static double energy_on(const trial *scene, vector belt)
{
    bulk all = measure_bulk(scene);
    return measure_energy(scene) - vector_dot(all.momentum, belt) +
           all.mass * vector_dot(belt, belt) / 2;
}

void grain_run(trial *scene)
{
    size_range sizes = draw_size_range(scene, 2);
    sizes.slenderness = fmin(sizes.slenderness, 3);
    scene->half_cell = 1.8 * sizes.longest;
    trial_open(scene, GRAVITY, 1);
    scree_material materials[MATERIALS];
    double cohesion = list_pairs(scene, sizes);
    for (uint32_t id = 0; id < MATERIALS; id++) {
        materials[id] = draw_material(scene, sizes, id);
        cohesion = fmax(cohesion, materials[id].cohesion);
    }
    bool conveys = draw_chance(scene, 0.3);
    vector belt = {conveys ? sqrt(GRAVITY * sizes.shortest) : 0, 0, 0};
    verdict_describe(scene->result, "belt at %.2g m/s", belt.x);
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_plane(scene->world);
    def.material = materials[0];
    def.surface_velocity = vector_round(belt);
    scree_body floor = trial_add(scene, def);
    add_grains(scene, sizes, materials, belt);

    /* A bond that is made at a touch pulls for no further than its bodies sink. */
    double pull = 1.5 * M_PI * cohesion * sizes.longest;
    double bonds = COUNT * MOST_NEIGHBOURS * pull * 0.01 * sizes.shortest;
    double start = energy_on(scene, belt);
    while (!trial_is_asleep(scene) && trial_step(scene, DEADLINE)) {
        trial_observe(scene, "energy-gain", (energy_on(scene, belt) - start - bonds) / start, 0.01);
        for (int i = 0; i < COUNT; i++)
            trial_observe(scene, "escaped", trial_state(scene, i).centre.y < 0, 0);
    }
    bulk all = measure_bulk(scene);
    if (conveys) {
        trial_observe(scene, "asleep", trial_is_asleep(scene), 0);
        trial_observe(scene, "lag", fabs(all.momentum.x / (all.mass * belt.x) - 1), 0.02);
    } else {
        observe_sleep(scene, DEADLINE);
    }
    scree_load load = trial_load_on(scene, floor);
    trial_observe(scene, "floor-load", fabs(load.force.y / (GRAVITY * all.mass) + 1), 0.02);
}
