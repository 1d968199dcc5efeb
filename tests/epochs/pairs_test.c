/* An epoch loses no pair, and has none twice. */
#include "cloud.h"
#include "world/world.h"

enum { STEPS = 70, MOST_NEAR = 128 };

typedef struct near_pair {
    uint32_t a, b; /* slots */
} near_pair;

static const scree_link *link_from(const scree_bodies *bodies, uint32_t owner, uint32_t other)
{
    const scree_history *history = &bodies->rows.history[bodies_row(bodies, owner)];
    const scree_link *found = NULL;
    for (uint32_t i = 0; i < history->link_count; i++) {
        if (history->links[i].other == other) {
            assert_that(!found);
            found = &history->links[i];
        }
    }
    return found;
}

/* Two leashes come to half a margin, so bodies that are nearer than the other half need a contact.
 * They are found by a query, which knows nothing of epochs. */
static size_t list_near_pairs(near_pair *pairs, const cloud *own)
{
    size_t count = 0;
    for (int i = 0; i < CLOUD_COUNT; i++) {
        scree_contact near[MOST_NEAR];
        size_t found = scree_collide_shape(own->world, own->shape, 1,
                                           scree_body_pose(own->world, own->bodies[i]),
                                           (float)(0.49 * CLOUD_MARGIN), NULL, near, MOST_NEAR);
        assert_below(found, MOST_NEAR);
        for (size_t k = 0; k < found; k++) {
            if (near[k].a.id > own->bodies[i].id && (k == 0 || near[k].a.id != near[k - 1].a.id))
                pairs[count++] = (near_pair){handle_slot(near[k].a), handle_slot(own->bodies[i])};
        }
    }
    return count;
}

/* Cubes whose faces miss each other have a gap, however near their edges are. */
static bool are_face_to_face(near_pair pair)
{
    uint32_t apart = pair.a - pair.b;
    return apart == 1 || apart == CLOUD_SIDE || apart == CLOUD_SIDE * CLOUD_SIDE;
}

static void assert_one_link_a_pair(const scree_bodies *bodies)
{
    for (uint32_t row = 0; row < bodies->awake_count; row++) {
        const scree_history *history = &bodies->rows.history[row];
        for (uint32_t i = 0; i < history->link_count; i++)
            assert_that(!link_from(bodies, history->links[i].other, bodies->rows.tag[row].slot));
    }
}

static size_t count_contacts(const scree_bodies *bodies)
{
    size_t count = 0;
    for (uint32_t row = 0; row < bodies->awake_count; row++) {
        for (uint32_t i = 0; i < bodies->rows.history[row].link_count; i++)
            count += code_kind(bodies->rows.history[row].links[i].code) != SCREE_CONTACT_GAP;
    }
    return count;
}

static void bodies_that_are_near_have_one_contact_and_it_is_solved(void **state)
{
    (void)state;
    static cloud own;
    static near_pair pairs[32 * CLOUD_COUNT];
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        cloud_create(&own, form, 1 + form);
        const scree_bodies *bodies = &own.world->bodies;
        int kept_steps = 0;
        for (uint64_t step = 0; step < STEPS; step++) {
            test_context("%s, step %d", scene_form_name(form), (int)step);
            cloud_meddle(own.world, &own, step);
            size_t count = list_near_pairs(pairs, &own);
            assert_above(count, 100);
            scene_step(own.world, 1);
            for (const near_pair *pair = pairs; pair < pairs + count; pair++) {
                const scree_link *link = link_from(bodies, pair->a, pair->b);
                link = link ? link : link_from(bodies, pair->b, pair->a);
                assert_that(link);
                assert_that(code_kind(link->code) != SCREE_CONTACT_GAP || !are_face_to_face(*pair));
            }
            assert_one_link_a_pair(bodies);
            scree_stats stats = scree_world_stats(own.world);
            assert_that(stats.contact_count == count_contacts(bodies));
            assert_above(stats.block_count, 2);
            kept_steps += stats.kept_contact_count > 0 && own.world->epoch.loose_count > 0;
        }
        assert_above(kept_steps, STEPS / 2.0);
        scree_world_destroy(own.world);
    }
}

/* The pair's margin and slop go by the peg, and are far shorter than the cube's leash. */
static void a_large_cube_that_creeps_stops_at_a_small_peg(void **state)
{
    (void)state;
    const double half = 10, peg = 0.005;
    for (int trial = 0; trial < 12; trial++) {
        double speed = 0.004 * (1 << trial % 4);
        double gap = speed * (0.5 + 0.1 * trial);
        test_context("%g m/s, from %g m away", speed, gap);
        scree_world *world = scene_create_weightless();
        scene_add_static(world, scene_cube(world, peg), (vector){peg, 0, 0});
        scree_body_def def = scene_cube(world, half);
        def.linear_velocity.x = (float)speed;
        scree_body cube = scene_add(world, def, (vector){-half - gap, 0, 0});
        for (int step = 0; step < 2 * STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            assert_below(scene_read(world, cube).position.x + half, 0.05 * peg);
        }
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_cube_that_creeps_stops_at_a_small_peg),
        cmocka_unit_test(bodies_that_are_near_have_one_contact_and_it_is_solved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
