/* A weightless cloud of bodies that nearly touch, in several blocks. Most creep, at speeds that
 * span two decades, so that they use up their leashes, meet and part at all stages of an epoch. */
#ifndef SCREE_TESTS_EPOCHS_CLOUD_H
#define SCREE_TESTS_EPOCHS_CLOUD_H

#include "support/random.h"
#include "support/scene.h"

enum { CLOUD_SIDE = 11, CLOUD_COUNT = CLOUD_SIDE * CLOUD_SIDE * CLOUD_SIDE };

#define CLOUD_HALF 0.5                   /* a body's inner radius */
#define CLOUD_MARGIN (0.04 * CLOUD_HALF) /* see docs/collision.md */

typedef struct cloud {
    scree_world *world;
    scree_shape shape;
    scree_body bodies[CLOUD_COUNT];
    test_random random;
} cloud;

static inline void cloud_create(cloud *own, scene_form form, uint64_t seed)
{
    own->world = scene_create_weightless();
    own->random = (test_random){seed};
    scree_body_def def = scene_ball_or_cube(own->world, form, CLOUD_HALF);
    own->shape = def.shape;
    double spacing = 2 * CLOUD_HALF + CLOUD_MARGIN;
    for (int i = 0; i < CLOUD_COUNT; i++) {
        const int cell[3] = {i % CLOUD_SIDE, i / CLOUD_SIDE % CLOUD_SIDE,
                             i / (CLOUD_SIDE * CLOUD_SIDE)};
        vector place = vector_scale((vector){cell[0] - 5, cell[1] - 5, cell[2] - 5}, spacing);
        vector jitter = vector_from(random_in_cube(&own->random, (float)(0.5 * CLOUD_MARGIN)));
        float speed =
            (form == SCENE_BALL ? 0.01f : 0.002f) * powf(0.01f, random_uniform(&own->random, 0, 1));
        def.linear_velocity = random_in_cube(&own->random, i % 64 == 0 ? 0.05f : speed);
        def.angular_velocity = random_in_cube(&own->random, speed);
        def.material.rolling_resistance = i % 9 == 0 ? 0.1f : 0;
        def.material.restitution = i % 7 == 0 ? 0.5f : 0;
        own->bodies[i] = scene_add(own->world, def, vector_add(place, jitter));
    }
    scene_add_room(own->world, 5.5 * spacing, 1);
}

/* Now and then one body is kicked, or pushed. Every world that has the cloud's bodies may be. */
static inline void cloud_meddle(scree_world *world, const cloud *own, uint64_t step)
{
    test_random random = {own->random.state + step};
    scree_body body = own->bodies[random_index(&random, CLOUD_COUNT)];
    scree_vec3 kick = random_in_cube(&random, 0.1f);
    if (step % 8 == 3)
        assert_ok(scree_body_set_velocity(world, body, kick, kick));
    kick = vector_round(vector_scale(vector_from(kick), 2e4));
    if (step % 8 == 7)
        assert_ok(scree_bodies_apply_forces(world, &body, 1, &kick, NULL));
}

#endif
