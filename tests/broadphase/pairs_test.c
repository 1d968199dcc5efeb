/* The pairs of a step's tree, and the forests, against testing every box. */
#include "bodies/state.h"
#include "broadphase/pairs.h"
#include "support/random.h"
#include "support/scene.h"
#include "world/world.h"

enum { MOST_BODIES = 1500 };

typedef enum layout { UNIFORM, CLUSTERED, COLUMN, MIXED_SIZES, ONE_POINT, LAYOUTS } layout;

static scree_body_def draw_body(test_random *random, scree_shape shape, layout kind)
{
    scree_body_def def = scene_body(shape);
    def.rotation = random_rotation(random);
    def.linear_velocity = random_in_cube(random, 10);
    def.position = vector_from(random_in_cube(random, 10));
    if (kind == CLUSTERED) {
        test_random cluster = {random_index(random, 6)};
        def.position = vector_add(vector_scale(def.position, 0.4),
                                  vector_from(random_in_cube(&cluster, 1e5F)));
    } else if (kind == COLUMN) {
        def.position = (vector){0, 30 * def.position.y, 0};
    } else if (kind == MIXED_SIZES) {
        def.scale = 0.02F * powf(1000, powf(random_uniform(random, 0, 1), 8));
    } else if (kind == ONE_POINT) {
        def.position = (vector){1, 2, 3};
    }
    uint32_t type = random_index(random, 10);
    def.type = type == 0 ? SCREE_STATIC : type == 1 ? SCREE_KINEMATIC : SCREE_DYNAMIC;
    return def;
}

static scree_world *make_scene(layout kind, uint32_t count)
{
    scree_world *world = scene_create_weightless();
    const scree_shape shapes[2] = {scene_ball(world, 0.5).shape, scene_cube(world, 0.4).shape};
    test_random random = {count + kind};
    for (uint32_t i = 0; i < count; i++) {
        scree_body_def def = draw_body(&random, shapes[i % 2], kind);
        scene_add(world, def, def.position);
    }
    return world;
}

/* How often each two slots were found, the lower one first. */
static uint8_t found[MOST_BODIES][MOST_BODIES];

static void find_pairs(scree_world *world, scree_simd simd)
{
    scree_team team = {.threads = 3};
    scree_step step = {.dt = (float)TIME_STEP, .team = &team, .memory = &world->memory};
    scree_broadphase *broadphase = &world->broadphase;
    scree_bodies *bodies = &world->bodies;
    assert_ok(scree_forest_merge(&broadphase->statics, bodies, &team, &world->memory));
    assert_ok(SCREE_PICK(simd, scree_broadphase_sort)(broadphase, bodies, &step, NULL));
    assert_ok(SCREE_PICK(simd, scree_broadphase_rebuild)(broadphase, bodies, &step));
    memset(found, 0, sizeof found);
    scree_arena scratch = {.memory = &world->memory};
    for (uint32_t block = 0; block < broadphase_dynamic_blocks(broadphase); block++) {
        scree_pairs pairs;
        assert_ok(SCREE_PICK(simd, scree_find_pairs)(&pairs, broadphase, bodies, &step,
                                                     broadphase->tree.blocks.items[block].items,
                                                     SCREE_AWAKE_AND_STATIC, &scratch));
        for (size_t i = 0; i < pairs.others.count; i++) {
            const scree_tag *tags = bodies->rows.tag;
            uint32_t a = tags[pairs.owners.items[i]].slot;
            uint32_t b = tags[pairs.others.items[i]].slot;
            found[index_min(a, b)][index_max(a, b)]++;
        }
    }
    scree_arena_free(&scratch);
}

/* In the awake tree's frame. An awake body's must hold it at both ends of the step. */
static scree_box box_of(const scree_world *world, uint32_t slot)
{
    const scree_bodies *bodies = &world->bodies;
    uint32_t row = bodies_row(bodies, slot);
    scree_box now = scree_body_bounds(bodies, row, world->broadphase.order.centre);
    scree_box path =
        box_sweep(now, vec3_scale(bodies->rows.velocity[row].linear, (float)TIME_STEP));
    if (row >= bodies->awake_count)
        return path;
    scree_box box = tree_item_box(&world->broadphase.tree, row);
    float rounding =
        1e-6F * (1 + vec3_largest(vec3_abs(now.lower)) + vec3_largest(box_half_extents(now)));
    assert_below(vec3_largest(vec3_sub(box.lower, path.lower)), rounding);
    assert_below(vec3_largest(vec3_sub(path.upper, box.upper)), rounding);
    return box;
}

/* Whether two bodies that keep their velocities overlap at any of many times. Each is taken as the
 * largest sphere or capsule that fits it. */
static bool surely_meet(const scree_rows *rows, uint32_t a, uint32_t b, float gap)
{
    enum { TIMES = 48, ROUNDS = 12 };
    const uint32_t both[2] = {a, b};
    scree_vec3 spines[2];
    for (int i = 0; i < 2; i++) {
        scree_vec3 core = rows->extent[both[i]].core;
        spines[i] = quat_rotate(rows->rotation[both[i]], vec3(0, core.y - core.x, 0));
    }
    scree_vec3 travel =
        vec3_scale(vec3_sub(rows->velocity[b].linear, rows->velocity[a].linear), (float)TIME_STEP);
    for (int time = 0; time <= TIMES; time++) {
        scree_vec3 line = vec3_add_scaled(point_sub(rows->position[b], rows->position[a]), travel,
                                          (float)time / TIMES);
        if (vec3_length(line) > rows->velocity[a].radius + rows->velocity[b].radius + gap)
            continue;
        float places[2] = {0, 0};
        for (int i = 0; i < 2 * ROUNDS; i++) {
            scree_vec3 spine = spines[i % 2];
            float best = places[i % 2] - vec3_dot(line, spine) / (vec3_dot(spine, spine) + 1e-20F);
            line = vec3_add_scaled(line, spine, float_clamp(best, -1, 1) - places[i % 2]);
            places[i % 2] = float_clamp(best, -1, 1);
        }
        if (vec3_length(line) < rows->surface[a].size + rows->surface[b].size + gap)
            return true;
    }
    return false;
}

static bool looks_past_boxes(const scree_world *world)
{
    return world->broadphase.courses.are_made || world->broadphase.convoys.are_found;
}

/* A crowd or a convoy may leave out a pair whose boxes meet, and so may a body among very many
 * static ones, but not if the bodies come within their margin. Returns the number of pairs. */
static size_t compare_pairs(const scree_world *world, uint32_t count)
{
    static scree_box boxes[MOST_BODIES];
    static uint32_t rows[MOST_BODIES];
    const scree_bodies *bodies = &world->bodies;
    for (uint32_t slot = 0; slot < count; slot++) {
        boxes[slot] = box_of(world, slot);
        rows[slot] = bodies_row(bodies, slot);
    }
    size_t total = 0;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            uint32_t flags_a = bodies->rows.tag[rows[a]].flags;
            uint32_t flags_b = bodies->rows.tag[rows[b]].flags;
            bool wanted = !(flags_a & SCREE_IS_ANCHORED && flags_b & SCREE_IS_ANCHORED) &&
                          slots_meet(&bodies->slots.items[a], &bodies->slots.items[b]);
            bool fixed = (flags_a | flags_b) & SCREE_IS_STATIC;
            bool by_boxes =
                !fixed && (!looks_past_boxes(world) || (flags_a | flags_b) & SCREE_IS_KINEMATIC);
            /* The forests have a frame of their own, with its own rounding. */
            float padding =
                1e-6F * (20 + vec3_largest(vec3_abs(boxes[a].lower))) +
                0.5F * margin_for(bodies->rows.surface[index_min(rows[a], rows[b])].size);
            bool may = wanted && box_overlaps(box_pad(boxes[a], fixed ? padding : 0), boxes[b]);
            float margin = margin_for(
                float_min(bodies->rows.surface[rows[a]].size, bodies->rows.surface[rows[b]].size));
            bool near = wanted && box_overlaps(box_pad(boxes[a], margin), boxes[b]);
            bool must = by_boxes ? may
                                 : near && !found[a][b] &&
                                       surely_meet(&bodies->rows, rows[a], rows[b], 0.99F * margin);
            assert_between(found[a][b], must, may);
            total += found[a][b];
        }
    }
    return total;
}

static void pairs_equal_brute_force(void **state)
{
    (void)state;
    const uint32_t counts[] = {2, 9, 65, MOST_BODIES};
    for (int trial = 0; trial < 4 * LAYOUTS; trial++) {
        layout kind = (layout)(trial / 4);
        uint32_t count = index_min(counts[trial % 4], kind == ONE_POINT ? 700 : MOST_BODIES);
        test_context("layout %d, %u bodies", kind, count);
        scree_world *world = make_scene(kind, count);
        for (int pass = 0; pass < 2; pass++) {
            find_pairs(world, pass == 0 ? SCREE_SIMD_BASELINE : world->simd);
            assert_above(compare_pairs(world, count), count > 100 ? count / 2 : 0);
        }
        scree_world_destroy(world);
    }
}

typedef enum crowd { STREAMS, BURST, BUNDLE, HAYSTACK, DEBRIS, CROWDS } crowd;
enum { SIDE = 9, CROWD_SIZE = SIDE * SIDE * SIDE };

/* Body i of a crowd, none of which overlap at the start but in the haystack and the debris. */
static scree_body_def draw_member(test_random *random, const scree_shape *shapes, crowd kind, int i)
{
    scree_body_def def = scene_body(shapes[kind == BUNDLE || kind == HAYSTACK]);
    const int layer = i / (SIDE * SIDE);
    scree_vec3 place = vec3((float)(i % SIDE), (float)(i / SIDE % SIDE), (float)layer);
    if (kind == STREAMS) {
        place.z += layer > SIDE / 2 ? 100 : 0;
        def.linear_velocity = layer > SIDE / 2 ? vec3(900, -900, 900) : vec3(0, 0, -500);
    } else if (kind == BURST) {
        def.linear_velocity = vec3_scale(place, 100);
    } else if (kind == BUNDLE) {
        def.rotation = quat_from_turn(vec3(0.7F, 0, -0.7F));
        place = quat_rotate(def.rotation, vec3(place.x + 9 * (float)(layer % 3), 0,
                                               place.y + 3 * (float)(layer - layer % 3)));
    } else if (kind == HAYSTACK) {
        def.rotation = random_rotation(random);
        def.linear_velocity = random_in_cube(random, 300);
        place = random_in_cube(random, 30);
    } else {
        place = random_in_cube(random, 1);
        def.category = (uint64_t)1 << (i == 0 ? 0 : 20 + 20 * (i % 3));
        def.mask = i == 0 ? UINT64_MAX : 1;
    }
    def.position = vector_from(vec3_scale(place, 0.11F));
    def.linear_velocity = vec3_scale(def.linear_velocity, 0.11F);
    return def;
}

/* A body of a lattice has 26 neighbours, and so 13 pairs. With `mixed`, some bodies are static or
 * kinematic and all are stirred, so that there is much to miss. */
static void a_crowd_has_few_pairs_and_misses_none(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * CROWDS; trial++) {
        crowd kind = (crowd)(trial / 2);
        bool mixed = trial % 2;
        test_context("crowd %d, mixed %d", kind, mixed);
        scree_world *world = scene_create_weightless();
        const scree_shape shapes[2] = {scene_ball(world, 0.05).shape,
                                       scree_shape_create_capsule(world, 0.05F, 2)};
        test_random random = {(uint64_t)trial};
        for (int i = 0; i < CROWD_SIZE; i++) {
            scree_body_def def = draw_member(&random, shapes, kind, i);
            if (mixed) {
                def.linear_velocity = vec3_add(def.linear_velocity, random_in_cube(&random, 8));
                def.type = i % 16 == 1 ? SCREE_KINEMATIC : i % 4 == 2 ? SCREE_STATIC : def.type;
            }
            scene_add(world, def, def.position);
        }
        find_pairs(world, world->simd);
        assert_that(looks_past_boxes(world));
        size_t pairs = compare_pairs(world, CROWD_SIZE);
        if (!mixed && kind != HAYSTACK)
            assert_between(pairs, kind == DEBRIS, kind == DEBRIS ? CROWD_SIZE : 13 * CROWD_SIZE);
        scree_world_destroy(world);
    }
}

/* Along an axis the boxes grow least, so a stream is hardest to tell there. Each ball has a contact
 * with its neighbours on the three axes, and at most with the four others that are half behind it.
 */
static void a_stream_has_as_few_contacts_at_any_speed(void **state)
{
    (void)state;
    for (int radii = 2; radii < 200; radii += 1 + radii / 2) {
        test_context("%d radii a step", radii);
        scree_world *world = scene_create_weightless();
        scree_body_def ball = scene_ball(world, 0.05);
        ball.linear_velocity.x = (float)(radii * 0.05 / TIME_STEP);
        for (int i = 0; i < CROWD_SIZE; i++) {
            const int row = i / SIDE % SIDE;
            const int layer = i / (SIDE * SIDE);
            scene_add(world, ball, vector_scale((vector){i % SIDE, row, layer}, 0.101));
        }
        scene_step(world, 1);
        assert_between(scree_world_stats(world).contact_count, 3 * (CROWD_SIZE - SIDE * SIDE),
                       7 * CROWD_SIZE);
        scree_world_destroy(world);
    }
}

/* Two clouds fly apart, their balls stirred a little. With none in its way a cloud is paired as at
 * rest, where a lattice this loose has few pairs or none. One static ball ahead ends that for the
 * whole of that cloud, since a stop may be passed back through it. */
static void a_convoy_is_paired_as_at_rest_and_misses_none(void **state)
{
    (void)state;
    enum { COUNT = 2 * CROWD_SIZE };
    for (int trial = 0; trial < 6; trial++) {
        bool blocked = trial % 2;
        float stir = 0.7F * (float)(trial - blocked);
        test_context("stirred at %g m/s, blocked %d", stir, blocked);
        scree_world *world = scene_create_weightless();
        scree_body_def ball = scene_ball(world, 0.05);
        test_random random = {(uint64_t)trial};
        for (int i = 0; i < COUNT; i++) {
            const int row = i / SIDE % SIDE;
            const int layer = i / (SIDE * SIDE);
            scree_vec3 course = i < CROWD_SIZE ? vec3(60, -50, -70) : vec3(-90, 40, 80);
            ball.linear_velocity = vec3_add(course, random_in_cube(&random, stir));
            vector place = {i % SIDE, row, layer < SIDE ? layer : layer + 100};
            scene_add(world, ball, vector_scale(place, 0.115));
        }
        scene_add_static(world, scene_ball(world, 0.05), (vector){1.5, -0.5, blocked ? -0.7 : -5});
        find_pairs(world, world->simd);
        size_t pairs = compare_pairs(world, COUNT + 1);
        assert_that(world->broadphase.convoys.are_found);
        assert_that(!blocked || world->broadphase.courses.are_made);
        if (stir == 0)
            assert_between(pairs, blocked ? CROWD_SIZE : 0, blocked ? 13 * CROWD_SIZE : 0);
        scree_world_destroy(world);
    }
}

/* Each ball travels 20 radii in the step, and is four fifths of one above the next. */
static void a_fast_stack_has_its_contacts_before_its_foot_lands(void **state)
{
    (void)state;
    enum { HEIGHT = 4, COUNT = SIDE * SIDE * HEIGHT };
    scree_world *world = scene_create_weightless();
    scree_body_def ball = scene_ball(world, 0.05);
    ball.linear_velocity.y = -60;
    for (int i = 0; i < COUNT; i++) {
        const int column = i / HEIGHT;
        const int row = column / SIDE;
        scene_add(world, ball,
                  (vector){0.12 * (column % SIDE), 0.55 + 0.14 * (i % HEIGHT), 0.12 * row});
    }
    scene_add_static(world, scene_body(scree_shape_create_plane(world)), (vector){0, 0, 0});
    scene_step(world, 1);
    assert_that(world->broadphase.courses.are_made);
    /* Each has one with the floor, and all but the feet one with the ball below. */
    assert_near(scree_world_stats(world).contact_count, 2 * COUNT - SIDE * SIDE, 0);
    scree_world_destroy(world);
}

static bool count_visit(void *context, uint32_t slot, scree_box box)
{
    (void)box;
    ((uint8_t *)context)[slot]++;
    return true;
}

static size_t compare_visits(const scree_world *world, const scree_forest *forest,
                             const scree_body *members, uint32_t count, scree_box box)
{
    static uint8_t visits[2 * MOST_BODIES];
    SCREE_WIDE(scree_forest_visit)(forest, &world->bodies, box, count_visit, visits);
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = handle_slot(members[i]);
        scree_box own =
            scree_body_bounds(&world->bodies, bodies_row(&world->bodies, slot), (vector){0, 0, 0});
        assert_that(visits[slot] == box_overlaps(own, box));
        total += visits[slot];
        visits[slot] = 0;
    }
    assert_that(!memchr(visits, 1, sizeof visits));
    return total;
}

/* It grows through three levels and shrinks again, with merges in between and bodies waiting. */
static void a_forest_equals_brute_force_under_random_edits(void **state)
{
    (void)state;
    static scree_body members[2 * MOST_BODIES];
    scree_world *world = scene_create_weightless();
    scree_forest *forest = &world->broadphase.statics;
    scree_shape cube = scene_cube(world, 0.4).shape;
    test_random random = {5};
    uint32_t count = 0;
    size_t visited = 0;
    for (int edit = 0; edit < 2 * MOST_BODIES; edit++) {
        test_context("edit %d", edit);
        scree_body_def def = draw_body(&random, cube, edit % 2 ? UNIFORM : MIXED_SIZES);
        def.linear_velocity = vec3_splat(0);
        uint32_t action = random_index(&random, 10);
        uint32_t chosen = random_index(&random, index_max(count, 1));
        if (count == 0 || action < (edit < MOST_BODIES ? 6U : 1U)) {
            members[count++] = scene_add_static(world, def, def.position);
        } else if (action < 7) {
            assert_ok(scree_body_destroy(world, members[chosen]));
            members[chosen] = members[--count];
        } else {
            assert_ok(scree_body_set_pose(world, members[chosen],
                                          (scree_pose){def.position, def.rotation}));
        }
        if (random_index(&random, 8) == 0)
            assert_ok(scree_forest_merge(forest, &world->bodies, &(scree_team){.threads = 1},
                                         &world->memory));
        if (edit % 5 == 0)
            visited += compare_visits(world, forest, members, count,
                                      box_around(random_in_cube(&random, 10), vec3_splat(4)));
        assert_that(forest->count == count);
    }
    assert_above(visited, 5000);
    scree_world_destroy(world);
}

static bool count_item(void *context, uint32_t item)
{
    ((uint8_t *)context)[item]++;
    return true;
}

/* The larger boxes meet more nodes than its lists hold. */
static void a_walk_by_level_visits_each_box_that_it_meets_once(void **state)
{
    (void)state;
    scree_world *world = make_scene(UNIFORM, MOST_BODIES);
    find_pairs(world, world->simd);
    const scree_tree *tree = &world->broadphase.tree;
    for (uint32_t trial = 0; trial < 100; trial++) {
        test_context("trial %u", trial);
        scree_box box = box_pad(tree_item_box(tree, 7 * trial), 0.1F * (float)trial);
        uint8_t visits[MOST_BODIES] = {0};
        assert_that(SCREE_WIDE(scree_tree_visit_by_level)(tree, box, count_item, visits));
        for (uint32_t item = 0; item < tree->item_count; item++)
            assert_that(visits[item] == box_overlaps(box, tree_item_box(tree, item)));
    }
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_by_level_visits_each_box_that_it_meets_once),
        cmocka_unit_test(pairs_equal_brute_force),
        cmocka_unit_test(a_crowd_has_few_pairs_and_misses_none),
        cmocka_unit_test(a_stream_has_as_few_contacts_at_any_speed),
        cmocka_unit_test(a_convoy_is_paired_as_at_rest_and_misses_none),
        cmocka_unit_test(a_fast_stack_has_its_contacts_before_its_foot_lands),
        cmocka_unit_test(a_forest_equals_brute_force_under_random_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
