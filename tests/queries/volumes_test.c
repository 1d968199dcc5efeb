/* Shape casts and overlaps against asking the geometry about every body, and against theory. */
#include "geometry/cast.h"
#include "queries/yard.h"
#include "world/world.h"

static const scree_form *form_of(const yard *self, yard_form form)
{
    const scree_shape_store *store = &self->world->shapes;
    return shape_store_form(store, shape_store_lookup(store, self->shapes[form], false));
}

static scree_transform seen_by(const scree_body_def *def, scree_pose pose)
{
    return (scree_transform){quat_unrotate(def->rotation, point_sub(pose.position, def->position)),
                             quat_mul(quat_conjugate(def->rotation), pose.rotation)};
}

static int by_slot(const void *a, const void *b)
{
    uint32_t first = handle_slot(*(const scree_body *)a);
    uint32_t second = handle_slot(*(const scree_body *)b);
    return (first > second) - (first < second);
}

static size_t overlaps_seen, casts_met;

/* YARD_FORM_COUNT stands for an axis-aligned box. */
typedef struct probe {
    yard_form form;
    float scale;
    scree_pose pose;
    scree_vec3 half;
    scree_filter filter;
} probe;

static probe draw_probe(yard *self, uint32_t form_count)
{
    probe drawn = {.form = (yard_form)random_index(&self->random, form_count)};
    drawn.scale = random_uniform(&self->random, 0.2f, 3);
    drawn.pose = yard_pose(self);
    drawn.half = vec3_abs(random_in_cube(&self->random, 5));
    drawn.filter = yard_filter(self);
    return drawn;
}

static bool touches(const yard *self, const probe *asked, uint32_t i)
{
    const scree_body_def *def = &self->defs[i];
    const scree_form *own = form_of(self, self->forms[i]);
    if (asked->form == YARD_FORM_COUNT) {
        scree_pose pose = {asked->pose.position, quat_identity()};
        return scree_form_overlaps_box(own, def->scale, asked->half, seen_by(def, pose));
    }
    scree_posed_form other = {form_of(self, asked->form), asked->scale, seen_by(def, asked->pose)};
    if (asked->form != YARD_PLANE) {
        return scree_form_overlaps_form(own, def->scale, &other);
    }
    /* Two planes that are not parallel always meet. */
    scree_posed_form body = {own, def->scale, transform_invert(other.pose)};
    return self->forms[i] == YARD_PLANE || scree_form_overlaps_form(other.form, 1, &body);
}

static size_t ask(const yard *self, const probe *asked, scree_body *out, size_t capacity)
{
    if (asked->form == YARD_FORM_COUNT) {
        scree_aabb box = {point_add(asked->pose.position, vec3_negate(asked->half)),
                          point_add(asked->pose.position, asked->half)};
        return scree_overlap_aabb(self->world, box, &asked->filter, out, capacity);
    }
    return scree_overlap_shape(self->world, self->shapes[asked->form], asked->scale, asked->pose,
                               &asked->filter, out, capacity);
}

static void check_overlaps(yard *self, int queries)
{
    for (int query = 0; query < queries; query++) {
        probe asked = draw_probe(self, YARD_FORM_COUNT + 1);
        scree_body expected[YARD_CAPACITY];
        size_t count = 0;
        for (uint32_t i = 0; i < self->count; i++) {
            expected[count] = self->bodies[i];
            count += yard_admits(self, i, &asked.filter) && touches(self, &asked, i);
        }
        qsort(expected, count, sizeof *expected, by_slot);
        const size_t capacities[3] = {0, count / 2, count + 1};
        for (int k = 0; k < 3; k++) {
            scree_body found[YARD_CAPACITY] = {0};
            size_t written = size_min(count, capacities[k]);
            assert_near(ask(self, &asked, k == 0 ? NULL : found, capacities[k]), count, 0);
            assert_that(memcmp(found, expected, written * sizeof *found) == 0);
            assert_that(found[written].id == 0);
        }
        overlaps_seen += count;
    }
}

static void overlaps_agree_with_brute_force_through_steps_sleep_and_edits(void **state)
{
    (void)state;
    yard_live(check_overlaps, 40);
    assert_above(overlaps_seen, 5000);
}

/* Above 1 for a miss. */
static float cast_at(const yard *self, const probe *asked, scree_vec3 travel, uint32_t i)
{
    const scree_body_def *def = &self->defs[i];
    const scree_form *own = form_of(self, self->forms[i]);
    scree_posed_form other = {form_of(self, asked->form), asked->scale, seen_by(def, asked->pose)};
    scree_form_hit hit = {.fraction = 2};
    scree_form_cast_form(own, def->scale, &other, quat_unrotate(def->rotation, travel), 1, &hit);
    return hit.fraction;
}

static bool lies_near(const yard *self, uint32_t i, vector point)
{
    probe dot = {YARD_SPHERE, 0.01f, .pose = {point, quat_identity()}};
    return touches(self, &dot, i);
}

static void check_casts(yard *self, int queries)
{
    for (int query = 0; query < queries; query++) {
        probe asked = draw_probe(self, YARD_PLANE);
        asked.scale /= 3;
        scree_vec3 travel = yard_translation(self);
        scree_hit hit = scree_cast_shape(self->world, self->shapes[asked.form], asked.scale,
                                         asked.pose, travel, &asked.filter);
        float tolerance = 2e-3f / vec3_length(travel);
        for (uint32_t i = 0; i < self->count; i++) {
            bool admitted = yard_admits(self, i, &asked.filter);
            float fraction = admitted ? cast_at(self, &asked, travel, i) : 2;
            if (hit.body.id != self->bodies[i].id) {
                assert_above(fraction, hit.body.id ? hit.fraction - tolerance : 2);
                continue;
            }
            assert_near(hit.fraction, fraction, tolerance);
            assert_near(vec3_length(hit.normal), 1, 1e-5);
            assert_that(hit.fraction == 0 || vec3_dot(hit.normal, travel) <= 1e-5f);
            assert_that(hit.fraction == 0 || lies_near(self, i, hit.point));
            casts_met += hit.fraction > 0;
        }
    }
}

static void casts_agree_with_brute_force_through_steps_sleep_and_edits(void **state)
{
    (void)state;
    yard_live(check_casts, 30);
    assert_above(casts_met, 200);
}

/* How far each solid reaches below its origin. */
static const double depths[] = {YARD_RADIUS,      0.25, YARD_RADIUS + YARD_HALF_HEIGHT,
                                YARD_HALF_HEIGHT, 0.25, YARD_RADIUS};

static void check_landing(const yard *self, scree_body ground, yard_form form, double drop)
{
    const float scale = 0.01f;
    double resting = depths[form] * (double)scale;
    scree_pose pose = {{1e6 + 0.123, resting + drop, -7e5}, quat_identity()};
    scree_hit hit = scree_cast_shape(self->world, self->shapes[form], scale, pose,
                                     (scree_vec3){(float)drop, (float)(-2 * drop), 0}, NULL);
    assert_that(hit.body.id == ground.id);
    assert_near(hit.fraction, 0.5, 1e-6 / drop + 1e-7);
    assert_near(hit.point.y, 0, 1e-6);
    assert_near(hit.point.x, pose.position.x + drop / 2, 1.5 * (double)scale);
    assert_near(hit.normal.y, 1, 1e-5);
    for (int side = -1; side <= 1; side += 2) {
        pose.position.y = resting + side * 1e-6;
        size_t count =
            scree_overlap_shape(self->world, self->shapes[form], scale, pose, NULL, NULL, 0);
        assert_near(count, side < 0, 0);
    }
}

static void small_shapes_land_exactly_on_planes_and_huge_boxes_far_away(void **state)
{
    (void)state;
    static yard self;
    for (int is_plane = 0; is_plane < 2; is_plane++) {
        self = (yard){.world = scene_create()};
        yard_make_shapes(&self);
        scree_body_def def = is_plane ? scene_body(self.shapes[YARD_PLANE])
                                      : scene_box(self.world, (vector){4e6, 1e5, 4e6});
        scree_body ground = scene_add_static(self.world, def, (vector){0, is_plane ? 0 : -1e5, 0});
        for (yard_form form = 0; form <= YARD_COMPOUND; form++) {
            test_context("plane %d, form %d", is_plane, form);
            check_landing(&self, ground, form, 1);
            check_landing(&self, ground, form, 65536);
        }
        for (int side = -1; side <= 1; side++) {
            scree_aabb sky = {{-1e9, side * 1e-4, -1e9}, {1e9, 1e9, 1e9}};
            assert_near(scree_overlap_aabb(self.world, sky, NULL, NULL, 0), side <= 0, 0);
        }
        scree_world_destroy(self.world);
    }
}

/* Onto a flat mesh from above, and from a start that is a little way into it or into a box. */
static void casts_give_the_normal_of_the_surface(void **state)
{
    (void)state;
    enum { SIDE = 21 };
    static const float flat[SIDE * SIDE];
    scree_world *world = scene_create();
    scene_add_static(world,
                     scene_body(scree_shape_create_height_field(world, flat, SIDE, SIDE, 0.5f)),
                     (vector){-5, 0, -5});
    scene_add_static(world, scene_box(world, (vector){5, 1, 5}), (vector){20, -1, 0});
    scree_shape cube = scree_shape_create_box(world, vec3(0.25f, 0.25f, 0.25f));
    test_random random = {7};
    for (int trial = 0; trial < 30000; trial++) {
        test_context("trial %d", trial);
        scree_vec3 place = random_in_cube(&random, 2);
        scree_pose pose = {{place.x, 1, place.z}, rotation_about((vector){0, 1, 0}, place.y)};
        scree_vec3 travel = random_in_cube(&random, 1);
        if (trial % 10 < 2) {
            pose.position = (scree_point){place.x + 20.0 * (trial % 10), 0.249, place.z};
        } else {
            travel.y = -2;
            pose.rotation = trial % 2 ? random_rotation(&random) : pose.rotation;
        }
        scree_hit hit = scree_cast_shape(world, cube, 1, pose, travel, NULL);
        assert_that(hit.body.id != 0);
        assert_near(hit.normal.y, 1, 1e-5);
    }
    scree_world_destroy(world);
}

static void a_plane_can_be_cast(void **state)
{
    (void)state;
    static yard self;
    yard_open(&self, 1, (vector){0, -100, 0}, 1);
    scree_body ball = scene_add(self.world, scene_ball(self.world, 1), (vector){1e6, 5, 3});
    scree_filter filter = scree_filter_default();
    filter.ignore = self.bodies[0];
    scree_pose pose = {{0, 0, 0}, quat_identity()};
    scree_hit hit =
        scree_cast_shape(self.world, self.shapes[YARD_PLANE], 1, pose, vec3(0, 8, 0), &filter);
    assert_that(hit.body.id == ball.id);
    assert_near(hit.fraction, 0.5, 1e-5);
    assert_below(vector_distance(hit.point, (vector){1e6, 4, 3}), 1e-3);
    hit = scree_cast_shape(self.world, self.shapes[YARD_PLANE], 1, pose, vec3(0, 8, 0), NULL);
    assert_that(hit.body.id == self.bodies[0].id && hit.fraction == 0);
    scree_world_destroy(self.world);
}

static void a_box_finds_the_shape_and_not_its_bounds(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add(world, scene_ball(world, 1), (vector){0, 0, 0});
    const struct {
        scree_aabb box;
        size_t count;
    } cases[] = {{{{0.6, 0.6, 0.6}, {2, 2, 2}}, 0},
                 {{{0.55, 0.55, 0.55}, {2, 2, 2}}, 1},
                 {{{1, -1, -1}, {2, 1, 1}}, 1},
                 {{{0.5, 0, 0}, {0.5, 0, 0}}, 1},
                 {{{0.8, 0.8, 0}, {0.8, 0.8, 0}}, 0},
                 {{{-9, 0.99, -9}, {9, 0.99, 9}}, 1},
                 {{{0.71, 0.71, -1e9}, {1e9, 1e9, 1e9}}, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_context("case %zu", i);
        assert_near(scree_overlap_aabb(world, cases[i].box, NULL, NULL, 0), cases[i].count, 0);
    }
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlaps_agree_with_brute_force_through_steps_sleep_and_edits),
        cmocka_unit_test(casts_agree_with_brute_force_through_steps_sleep_and_edits),
        cmocka_unit_test(small_shapes_land_exactly_on_planes_and_huge_boxes_far_away),
        cmocka_unit_test(casts_give_the_normal_of_the_surface),
        cmocka_unit_test(a_plane_can_be_cast),
        cmocka_unit_test(a_box_finds_the_shape_and_not_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
