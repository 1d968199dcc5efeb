/* The answers do not depend on the state of the trees, on threads or on memory. */
#include "queries/yard.h"
#include "support/refusal.h"
#include "world/world.h"

#include <pthread.h>

enum { QUERIES = 600, LISTED = 8, ASKERS = 4 };

typedef struct survey {
    const yard *place;
    scree_ray rays[QUERIES];
    scree_hit ray_hits[QUERIES], bulk_hits[QUERIES], shape_hits[QUERIES];
    scree_body lists[QUERIES][LISTED];
    size_t counts[QUERIES];
} survey;

static void *take_survey(void *context)
{
    survey *self = context;
    const yard *place = self->place;
    test_random random = {7};
    memset(self->lists, 0, sizeof self->lists);
    for (int i = 0; i < QUERIES; i++) {
        scree_ray *ray = &self->rays[i];
        ray->origin = vector_from(random_in_cube(&random, YARD_REACH));
        ray->translation = random_in_cube(&random, YARD_REACH);
        scree_shape shape = place->shapes[i % YARD_PLANE];
        scree_pose pose = {ray->origin, random_rotation(&random)};
        self->ray_hits[i] = scree_cast_ray(place->world, *ray, NULL);
        if (i % 7 == 0) {
            self->shape_hits[i] =
                scree_cast_shape(place->world, shape, 0.5f, pose, ray->translation, NULL);
            self->counts[i] =
                scree_overlap_shape(place->world, shape, 5, pose, NULL, self->lists[i], LISTED);
        }
    }
    scree_cast_rays(place->world, self->rays, QUERIES, NULL, self->bulk_hits);
    return NULL;
}

static bool same_hits(const scree_hit *a, const scree_hit *b)
{
    size_t found = 0;
    for (int i = 0; i < QUERIES; i++, a++, b++) {
        found += a->body.id != 0;
        if (a->body.id != b->body.id || a->fraction != b->fraction || a->part != b->part ||
            vector_distance(a->point, b->point) != 0 ||
            !vec3_is_zero(vec3_sub(a->normal, b->normal))) {
            return false;
        }
    }
    return found > QUERIES / 20;
}

static void assert_same(const survey *a, const survey *b)
{
    assert_that(same_hits(a->ray_hits, b->ray_hits));
    assert_that(same_hits(a->ray_hits, b->bulk_hits));
    assert_that(same_hits(a->shape_hits, b->shape_hits));
    assert_that(memcmp(a->lists, b->lists, sizeof a->lists) == 0);
    assert_that(memcmp(a->counts, b->counts, sizeof a->counts) == 0);
}

/* Two yards with one history. The first is asked all the time, so its trees grow differently. */
static yard twins[2];
static survey surveys[1 + ASKERS];

static void change_twins(int steps, int edits)
{
    for (int twin = 0; twin < 2; twin++) {
        scene_step(twins[twin].world, steps);
        for (int edit = 0; edit < edits; edit++) {
            yard_edit(&twins[twin]);
            (void)scree_cast_ray(twins[0].world, (scree_ray){.translation = {1, 2, 3}}, NULL);
        }
    }
}

static int open_twins(void **state)
{
    (void)state;
    for (int twin = 0; twin < 2; twin++) {
        yard_open(&twins[twin], 3, (vector){0, 0, 0}, 700);
    }
    for (int i = 0; i <= ASKERS; i++) {
        surveys[i].place = &twins[i > 0];
    }
    return 0;
}

static int close_twins(void **state)
{
    (void)state;
    scree_world_destroy(twins[0].world);
    scree_world_destroy(twins[1].world);
    return 0;
}

static void compare_twins(void)
{
    take_survey(&surveys[0]);
    take_survey(&surveys[1]);
    assert_same(&surveys[0], &surveys[1]);
}

static void many_threads_at_once_get_the_answers_of_one(void **state)
{
    (void)state;
    assert_ok(scree_world_set_threads(twins[0].world, 1));
    assert_ok(scree_world_set_threads(twins[1].world, 2));
    twins[0].world->simd = SCREE_SIMD_BASELINE;
    for (int round = 0; round < 4; round++) {
        change_twins(round, 50);
        take_survey(&surveys[0]);
        pthread_t threads[ASKERS];
        for (int i = 0; i < ASKERS; i++) {
            assert_that(pthread_create(&threads[i], NULL, take_survey, &surveys[1 + i]) == 0);
        }
        for (int i = 0; i < ASKERS; i++) {
            assert_that(pthread_join(threads[i], NULL) == 0);
        }
        for (int i = 0; i < ASKERS; i++) {
            assert_same(&surveys[0], &surveys[1 + i]);
        }
    }
}

static void asking_does_not_change_the_simulation(void **state)
{
    (void)state;
    for (int round = 0; round < 8; round++) {
        change_twins(6, 10);
    }
    assert_that(scree_world_hash(twins[0].world) == scree_world_hash(twins[1].world));
    assert_that(!query_index_is_ready(&twins[1].world->query_index));
}

static void answers_are_right_without_memory_for_a_tree(void **state)
{
    (void)state;
    twins[1].world->memory.runtime.memory_limit = 1;
    compare_twins();
    assert_ok(scree_last_error().status);
    assert_above(twins[1].world->broadphase.edited.waiting.count, 100);
}

static void answers_are_right_after_a_failed_step(void **state)
{
    (void)state;
    scree_world *world = twins[1].world;
    assert_ok(scree_world_set_threads(world, 1));
    change_twins(1, 300);
    for (int i = 0; i < 2000; i++) {
        for (int twin = 0; twin < 2; twin++) {
            scene_add(twins[twin].world, scene_body(twins[twin].shapes[YARD_SPHERE]),
                      (vector){100 + i, 100, 0});
        }
    }
    /* Each try gets a little further, until one fails after it has given up the old tree. */
    for (size_t limit = world->memory.used; !world->broadphase.tree_is_partial; limit += 50000) {
        world->memory.runtime.memory_limit = limit;
        assert_that(scree_world_step(world, (float)TIME_STEP) == SCREE_OUT_OF_MEMORY);
    }
    world->memory.runtime.memory_limit = 0;
    compare_twins();
    change_twins(1, 0);
    compare_twins();
}

/* Counts the bodies put into trees, which a rebuild for each query would make quadratic. */
static void an_emitter_rebuilds_a_bounded_number_of_bodies_for_each_query(void **state)
{
    (void)state;
    enum { EMITTED = 4096 };
    scree_world *world = scene_create_weightless();
    scree_body_def ball = scene_ball(world, 0.4);
    const scree_forest *edited = &world->broadphase.edited;
    size_t rebuilt = 0;
    for (int i = 0; i < EMITTED; i++) {
        scree_pose pose = {{i % 16, i >> 8, (i >> 4) % 16}, quat_identity()};
        assert_near(scree_overlap_shape(world, ball.shape, 1, pose, NULL, NULL, 0), 0, 0);
        scene_add(world, ball, pose.position);
        assert_that(i == 0 || world->query_index.tree_is_fitted);
        assert_near(scree_overlap_shape(world, ball.shape, 1, pose, NULL, NULL, 0), 1, 0);
        assert_near(edited->waiting.count, 0, 0);
        rebuilt += edited->merged.count;
    }
    assert_between(rebuilt, EMITTED, 40 * EMITTED);
    scree_world_destroy(world);
}

static void bad_input_is_refused_and_finds_nothing(void **state)
{
    (void)state;
    const scree_world *world = twins[0].world;
    scree_shape ball = twins[0].shapes[YARD_SPHERE];
    scree_pose pose = {{0, -50, 0}, quat_identity()};
    scree_ray rays[2] = {{pose.position, {0, 1, 0}}, {pose.position, {NAN, 0, 0}}};
    scree_hit hits[2] = {{.body = {1}}, {.body = {1}}};
    assert_that(!scree_cast_ray(NULL, rays[0], NULL).body.id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "world");
    assert_refused(scree_cast_rays(world, rays, 2, NULL, hits), SCREE_INVALID_ARGUMENT,
                   "translation");
    assert_that(!hits[0].body.id && !hits[1].body.id);
    assert_refused(scree_cast_rays(world, rays, 1, NULL, NULL), SCREE_INVALID_ARGUMENT, "hits");
    assert_ok(scree_cast_rays(world, NULL, 0, NULL, NULL));
    assert_that(!scree_cast_shape(world, ball, 0, pose, vec3(0, 1, 0), NULL).body.id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "scale");
    assert_that(!scree_cast_shape(world, ball, 1, pose, vec3(0, INFINITY, 0), NULL).body.id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "translation");
    scree_pose unturned = {pose.position, {0, 0, 0, 0}};
    assert_that(!scree_cast_shape(world, ball, 1, unturned, vec3(0, 1, 0), NULL).body.id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "pose.rotation");
    assert_that(!scree_cast_ray(world, (scree_ray){{NAN, 0, 0}, {0, 1, 0}}, NULL).body.id);
    assert_last_error(SCREE_INVALID_ARGUMENT, "ray.origin");
    assert_that(scree_overlap_shape(world, (scree_shape){0}, 1, pose, NULL, NULL, 0) == 0);
    assert_last_error(SCREE_INVALID_HANDLE, "shape");
    assert_that(scree_overlap_shape(world, ball, 1, pose, NULL, NULL, 1) == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out");
    assert_that(scree_overlap_aabb(world, (scree_aabb){{0, 1, 0}, {1, 0, 1}}, NULL, NULL, 0) == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "box.lower");
}

int main(void)
{
#define WITH_TWINS(test) cmocka_unit_test_setup_teardown(test, open_twins, close_twins)
    const struct CMUnitTest tests[] = {
        WITH_TWINS(many_threads_at_once_get_the_answers_of_one),
        WITH_TWINS(asking_does_not_change_the_simulation),
        WITH_TWINS(answers_are_right_without_memory_for_a_tree),
        WITH_TWINS(answers_are_right_after_a_failed_step),
        cmocka_unit_test(an_emitter_rebuilds_a_bounded_number_of_bodies_for_each_query),
        WITH_TWINS(bad_input_is_refused_and_finds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
