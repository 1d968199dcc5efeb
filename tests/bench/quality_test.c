/* Scenes start as described, and the gates see each fault that is planted in them. */
#include "support/test.h"

#include "measure/quality.h"
#include "scenes/scenes.h"

typedef struct fixture {
    bench_scene scene;
    body_state *states;
    double values[QUANTITY_COUNT];
} fixture;

static fixture start(scene_describer *describe, size_t bodies)
{
    fixture made = {.scene = describe_scene(describe, bodies)};
    made.states = allocate(made.scene.body_count, sizeof *made.states);
    for (size_t i = 0; i < made.scene.body_count; i++) {
        const scene_body *body = &made.scene.bodies[i];
        made.states[i] = (body_state){body->position, body->rotation, body->velocity, {0, 0, 0}};
    }
    return made;
}

static void finish(fixture *self)
{
    measure_quality(&self->scene, self->states, self->values);
    free(self->states);
    discard_scene(&self->scene);
}

static body_state *active_body(const fixture *self, size_t skipped)
{
    size_t index = 0;
    while (self->scene.bodies[index].role != ROLE_ACTIVE || skipped-- > 0) {
        index++;
    }
    return &self->states[index];
}

static void scenes_start_whole_inside_and_apart(void **state)
{
    (void)state;
    const struct {
        scene_describer *describe;
        size_t dynamic; /* of 2,000 asked for */
    } cases[] = {
        {describe_spheres, 10 * 10 * 20}, {describe_boxes, 10 * 10 * 20},
        {describe_mixed, 10 * 10 * 20},   {describe_rocks, 10 * 10 * 20},
        {describe_terrain, 22 * 22 * 4},  {describe_pyramids, 2 * 1240},
        {describe_gas, 13 * 13 * 13},     {describe_discs, 45 * 45},
        {describe_nets, 44 * 45},         {describe_stream, 13 * 13 * 13},
        {describe_stray, 2000 + 1},       {describe_loose_tray, 20 * 20 * 5 + 1},
        {describe_stacks, 32 * 32 * 2},   {describe_sleepers, 45 * 45 + 20},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        fixture self = start(cases[i].describe, 2000);
        assert_near(scene_count_dynamic(&self.scene), cases[i].dynamic, 0);
        finish(&self);
        assert_near(self.values[ESCAPED], 0, 0);
        assert_near(self.values[WORST_OVERLAP], 0, 0);
        assert_near(self.values[WORST_JOINT_GAP], 0, 1e-3);
    }
}

static void bodies_are_shuffled_alike_each_time(void **state)
{
    (void)state;
    bench_scene first = describe_scene(describe_spheres, 2000);
    bench_scene second = describe_scene(describe_spheres, 2000);
    int descents = 0;
    for (size_t i = 1; i < first.body_count; i++) {
        assert_that(first.bodies[i].position.x == second.bodies[i].position.x);
        descents += first.bodies[i].position.y < first.bodies[i - 1].position.y;
    }
    assert_between(descents, 850, 1050);
    discard_scene(&first);
    discard_scene(&second);
}

static void escapes_are_counted(void **state)
{
    (void)state;
    fixture self = start(describe_terrain, 100);
    active_body(&self, 0)->position.y = -2.1;
    active_body(&self, 1)->position.x = 100;
    active_body(&self, 2)->position.z = NAN;
    active_body(&self, 3)->angular_velocity.x = INFINITY;
    finish(&self);
    assert_near(self.values[ESCAPED], 4, 0);
}

static void overlap_is_that_of_touching_pairs(void **state)
{
    (void)state;
    fixture self = start(describe_spheres, 500);
    active_body(&self, 0)->position = (scree_point){0, 30, 0};
    active_body(&self, 1)->position = (scree_point){0.99, 30, 0};
    active_body(&self, 2)->position = (scree_point){0, 30.97, 0};
    finish(&self);
    assert_near(self.values[MEAN_OVERLAP], 20, 1e-6);
    assert_near(self.values[WORST_OVERLAP], 30, 1e-6);
}

static void energy_goes_with_the_square_of_speed(void **state)
{
    (void)state;
    fixture self = start(describe_gas, 1000);
    for (size_t i = 0; i < self.scene.body_count; i++) {
        const scree_vec3 v = self.states[i].linear_velocity;
        self.states[i].linear_velocity = (scree_vec3){0.9F * v.y, 0.9F * v.z, 0.9F * v.x};
    }
    finish(&self);
    assert_near(self.values[ENERGY_CHANGE], 19, 1e-3);
    assert_near(self.values[MEAN_SPEED], 0.9 * 7.5, 0.15);
}

static void a_turned_ball_opens_its_joints(void **state)
{
    (void)state;
    fixture self = start(describe_nets, 1);
    active_body(&self, 0)->rotation = (scree_quat){0, 1, 0, 0};
    finish(&self);
    assert_near(self.values[WORST_JOINT_GAP], 500, 1e-3);
}

static void gates_compare_with_their_limit_or_with_jolt(void **state)
{
    (void)state;
    const double low[QUANTITY_COUNT] = {[MEAN_HEIGHT] = 4, [MEAN_SPEED] = NAN};
    const double high[QUANTITY_COUNT] = {[MEAN_HEIGHT] = 5};
    const struct {
        const double *values, *jolts;
        bench_gate gate;
        bench_verdict expected;
    } cases[] = {
        {low, NULL, {MEAN_HEIGHT, AT_MOST, 4}, VERDICT_HOLDS},
        {high, NULL, {MEAN_HEIGHT, AT_MOST, 4}, VERDICT_FAILS},
        {low, NULL, {MEAN_SPEED, AT_MOST, 4}, VERDICT_FAILS},
        {high, NULL, {MEAN_HEIGHT, AT_LEAST_JOLTS, 0}, VERDICT_NEEDS_JOLT},
        {high, low, {MEAN_HEIGHT, AT_LEAST_JOLTS, 0}, VERDICT_HOLDS},
        {low, high, {MEAN_HEIGHT, AT_LEAST_JOLTS, 0}, VERDICT_FAILS},
        {low, high, {MEAN_HEIGHT, AT_MOST_JOLTS, 0}, VERDICT_HOLDS},
        {high, low, {MEAN_HEIGHT, AT_MOST_JOLTS, 0}, VERDICT_FAILS},
        {low, high, {MEAN_HEIGHT, NEAR_JOLTS, 0.3}, VERDICT_HOLDS},
        {low, high, {MEAN_HEIGHT, NEAR_JOLTS, 0.1}, VERDICT_FAILS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        assert_that(judge_gate(cases[i].gate, cases[i].values, cases[i].jolts, 0) ==
                    cases[i].expected);
    }
}

static void an_engines_slop_excuses_that_much_overlap_and_nothing_else(void **state)
{
    (void)state;
    const double values[QUANTITY_COUNT] = {
        [MEAN_OVERLAP] = 18, [WORST_OVERLAP] = 41, [MEAN_SPEED] = 2};
    const bench_gate mean = {MEAN_OVERLAP, AT_MOST, 1.5};
    assert_that(judge_gate(mean, values, NULL, 20) == VERDICT_HOLDS);
    assert_that(judge_gate(mean, values, NULL, 5) == VERDICT_FAILS);
    assert_that(judge_gate((bench_gate){WORST_OVERLAP, AT_MOST, 20}, values, NULL, 20) ==
                VERDICT_FAILS);
    assert_that(judge_gate((bench_gate){MEAN_SPEED, AT_MOST, 1}, values, NULL, 20) ==
                VERDICT_FAILS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_start_whole_inside_and_apart),
        cmocka_unit_test(bodies_are_shuffled_alike_each_time),
        cmocka_unit_test(escapes_are_counted),
        cmocka_unit_test(overlap_is_that_of_touching_pairs),
        cmocka_unit_test(energy_goes_with_the_square_of_speed),
        cmocka_unit_test(a_turned_ball_opens_its_joints),
        cmocka_unit_test(gates_compare_with_their_limit_or_with_jolt),
        cmocka_unit_test(an_engines_slop_excuses_that_much_overlap_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
