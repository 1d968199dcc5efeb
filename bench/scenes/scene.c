#include "scenes/scene.h"

#include <math.h>
#include <stdlib.h>

enum { SCENE_SEED = 1 };

/* No engine may profit from bodies that arrive in spatial order. */
static void shuffle_bodies(bench_scene *scene)
{
    const size_t count = scene->body_count;
    size_t *origins = allocate(count, sizeof *origins);
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(&scene->random, i + 1);
        const scene_body body = scene->bodies[i];
        scene->bodies[i] = scene->bodies[other];
        scene->bodies[other] = body;
        origins[i] = origins[other];
        origins[other] = i;
    }
    size_t *places = allocate(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[origins[i]] = i;
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        scene->joints[i].a = places[scene->joints[i].a];
        scene->joints[i].b = places[scene->joints[i].b];
    }
    free(places);
    free(origins);
}

bench_scene describe_scene(scene_describer *describe, size_t bodies)
{
    bench_scene described = {
        .gravity = 9.81F,
        .friction = 0.5F,
        .restitution_threshold = 1,
        .bounds = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}},
        .random = {SCENE_SEED},
    };
    describe(&described, bodies);
    if (!described.ordered) {
        shuffle_bodies(&described);
    }
    return described;
}

void discard_scene(bench_scene *scene)
{
    for (size_t i = 0; i < scene->shape_count; i++) {
        free(scene->shapes[i].points);
        free(scene->shapes[i].indices);
    }
    free(scene->shapes);
    free(scene->bodies);
    free(scene->joints);
}

size_t scene_count_role(const bench_scene *scene, body_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        count += scene->bodies[i].role == role;
    }
    return count;
}

size_t scene_count_dynamic(const bench_scene *scene)
{
    size_t count = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        count += body_is_dynamic(&scene->bodies[i]);
    }
    return count;
}
