/* A shape's contacts against theory and brute force, and holes in height fields. */
#include "queries/yard.h"
#include "support/refusal.h"

enum { MOST = 2048 };

static const scree_quat upright = {0, 0, 0, 1};

static size_t points_seen;

/* A ball's contacts must be with just the bodies that a larger ball overlaps, and the nearest of
 * each is where a growing ball first touches it. */
static void check_ball(yard *self, scree_pose pose, const scree_filter *filter)
{
    const float margin = 0.75f;
    scree_shape ball = self->shapes[YARD_SPHERE];
    static scree_contact contacts[MOST];
    size_t count = scree_collide_shape(self->world, ball, 1, pose, margin, filter, contacts, MOST);
    scree_body near[YARD_CAPACITY];
    size_t near_count = scree_overlap_shape(self->world, ball, 1 + margin / (float)YARD_RADIUS,
                                            pose, filter, near, YARD_CAPACITY);
    size_t at = 0;
    for (size_t i = 0; i < near_count; i++) {
        double least = INFINITY;
        for (; at < count && contacts[at].a.id == near[i].id; at++) {
            const scree_contact *contact = &contacts[at];
            double reach = YARD_RADIUS + fmaxf(contact->separation, contact->separation / 2);
            vector centre =
                vector_add(contact->point, vector_scale(vector_from(contact->normal), reach));
            assert_below(vector_distance(centre, pose.position), 5e-3);
            assert_that(contact->b.id == 0 && contact->separation <= margin);
            least = fmin(least, contact->separation);
        }
        assert_below(least, margin);
        for (int side = -1; side <= 1 && least > 0.01 - YARD_RADIUS; side += 2) {
            scree_body found[YARD_CAPACITY];
            float scale = (float)(1 + (least + side * 1e-3) / YARD_RADIUS);
            size_t left =
                scree_overlap_shape(self->world, ball, scale, pose, filter, found, YARD_CAPACITY);
            while (left > 0 && found[left - 1].id != near[i].id)
                left--;
            assert_that((left > 0) == (side > 0));
        }
    }
    assert_near(at, count, 0);
    points_seen += count;
}

/* Any shape overlaps the bodies with which it has a point at no margin, and a short list is the
 * start of the whole one. Meshes are left out: their flat edges give no points. */
static void check_solid(yard *self, scree_pose pose, const scree_filter *filter)
{
    scree_shape shape = self->shapes[random_index(&self->random, YARD_MESH)];
    static scree_contact contacts[MOST];
    static scree_contact few[MOST];
    size_t count = scree_collide_shape(self->world, shape, 2, pose, 0, filter, contacts, MOST);
    assert_near(scree_collide_shape(self->world, shape, 2, pose, 0, filter, few, count / 2), count,
                0);
    const size_t unpadded = offsetof(scree_contact, part_b) + sizeof few->part_b;
    for (size_t i = 0; i < count / 2; i++)
        assert_memory_equal(&few[i], &contacts[i], unpadded);
    scree_body near[YARD_CAPACITY];
    size_t near_count =
        scree_overlap_shape(self->world, shape, 2, pose, filter, near, YARD_CAPACITY);
    size_t at = 0;
    for (size_t i = 0; i < near_count; i++) {
        size_t first = at;
        while (at < count && contacts[at].a.id == near[i].id)
            at++;
        assert_above(at, first + 1);
    }
    assert_near(at, count, 0);
}

static void check_contacts(yard *self, int queries)
{
    for (int query = 0; query < queries; query++) {
        scree_filter filter = yard_filter(self);
        check_ball(self, yard_pose(self), &filter);
        check_solid(self, yard_pose(self), &filter);
    }
}

static void contacts_agree_with_overlaps_through_steps_sleep_and_edits(void **state)
{
    (void)state;
    yard_live(check_contacts, 30);
    assert_above(points_seen, 500);
}

static void a_box_has_its_four_corners_on_any_floor_at_any_depth(void **state)
{
    (void)state;
    static const double gaps[] = {0.05, 0, -0.02, -30};
    for (int trial = 0; trial < 11; trial++) {
        test_context("trial %d", trial);
        scree_world *world = scene_create();
        const float flat[4] = {0};
        int kind = trial % 3;
        scree_body_def def =
            kind == 0   ? scene_body(scree_shape_create_plane(world))
            : kind == 1 ? scene_box(world, (vector){4e6, 1e5, 4e6})
                        : scene_body(scree_shape_create_height_field(world, flat, 2, 2, 9));
        scree_body floor = scene_add_static(
            world, def, (vector){kind == 2 ? 1e6 - 2 : 0, kind == 1 ? -1e5 : 0, -2});
        double gap = gaps[trial / 3];
        scree_shape box = scree_shape_create_box(world, (scree_vec3){0.25f, 0.125f, 0.5f});
        scree_pose pose = {{1e6, 0.25 + gap, 0}, upright};
        scree_contact contacts[8];
        assert_near(scree_collide_shape(world, box, 2, pose, 0.06f, NULL, contacts, 8), 4, 0);
        for (int k = 0; k < 4; k++) {
            assert_that(contacts[k].a.id == floor.id);
            assert_near(contacts[k].separation, gap, 1e-5);
            assert_near(contacts[k].normal.y, 1, 1e-6);
            assert_near(fabs(contacts[k].point.x - 1e6), 0.5, 1e-3);
            assert_near(contacts[k].point.y, fmin(gap / 2, 0), 1e-5);
            assert_near(fabs(contacts[k].point.z), 1, 1e-3);
        }
        assert_near(scree_collide_shape(world, box, 2, pose, 0.04f, NULL, NULL, 0), gap > 0 ? 0 : 4,
                    0);
        scree_world_destroy(world);
    }
}

static void contacts_name_both_parts_and_no_seam(void **state)
{
    (void)state;
    static yard self;
    self = (yard){.world = scene_create()};
    yard_make_shapes(&self);
    scene_add_static(self.world, scene_body(self.shapes[YARD_FIELD]),
                     (vector){0, -field_height, 0});
    /* Only the compound's ball is low enough. It is over the second triangle, near the first. */
    scree_pose pose = {{1.1 + part_offset, YARD_RADIUS, 1.1}, upright};
    scree_contact contacts[8];
    assert_near(scree_collide_shape(self.world, self.shapes[YARD_COMPOUND], 1, pose, 0.1f, NULL,
                                    contacts, 8),
                1, 0);
    assert_that(contacts[0].part_a == 1 && contacts[0].part_b == 0);
    pose = (scree_pose){{0.6, 1.25, 0.5}, rotation_about((vector){0, 0, 1}, -M_PI / 2)};
    assert_near(scree_collide_shape(self.world, self.shapes[YARD_COMPOUND], 1, pose, 0.1f, NULL,
                                    contacts, 8),
                4, 0);
    assert_that(contacts[3].part_a == 0 && contacts[3].part_b == 1);
    scree_world_destroy(self.world);
}

static void bad_lists_are_refused(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    scene_add_ground(world);
    scree_shape ball = scree_shape_create_sphere(world, 1);
    scree_pose pose = {{0, 0, 0}, upright};
    assert_near(scree_collide_shape(world, ball, 1, pose, -1, NULL, NULL, 0), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "margin is -1");
    assert_near(scree_collide_shape(world, ball, 1, pose, NAN, NULL, NULL, 0), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "margin is");
    assert_near(scree_collide_shape(world, ball, 1, pose, 0, NULL, NULL, 1), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out is NULL");
    assert_near(scree_collide_shape(world, (scree_shape){0}, 1, pose, 0, NULL, NULL, 0), 0, 0);
    assert_last_error(SCREE_INVALID_HANDLE, "shape");
    assert_near(scree_cast_ray_all(world, (scree_ray){{0, 0, 0}, {NAN, 0, 0}}, NULL, NULL, 0), 0,
                0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "ray.translation");
    assert_near(scree_cast_ray_all(world, (scree_ray){{0, 0, 0}, {1, 0, 0}}, NULL, NULL, 1), 0, 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "out is NULL");
    scree_world_destroy(world);
}

/* ---- Holes ---- */

enum { SIDE = 7 };

/* The six triangles around sample (3, 3) make a hexagon. Negative: inside it. */
static double outside_hole(double x, double z)
{
    return fmax(fmax(fabs(x - 3), fabs(z - 3)), fabs(x + z - 6)) - 1;
}

static void check_hole(scree_world *world, scree_shape field)
{
    size_t triangles = 2 * (SIDE - 1) * (SIDE - 1) - 6;
    assert_near(scree_shape_read_triangles(world, field, NULL, 0), 3 * triangles, 0);
    scree_body_def ball = scene_ball(world, 0.05);
    test_random random = {5};
    for (int trial = 0; trial < 400; trial++) {
        test_context("trial %d", trial);
        scree_vec3 offset = random_in_cube(&random, 1.5f);
        vector above = {3 + offset.x, 3, 3 + offset.z};
        double outside = outside_hole(above.x, above.z);
        const scree_vec3 down = {0, -9, 0};
        scree_hit hit = scree_cast_ray(world, (scree_ray){above, down}, NULL);
        assert_that((hit.body.id != 0) == (outside > 0));
        double cell = floor(above.z) * (SIDE - 1) + floor(above.x);
        assert_that(outside < 0 ||
                    hit.part == 2 * cell + (fmod(above.x, 1) + fmod(above.z, 1) > 1));
        hit = scree_cast_shape(world, ball.shape, 1, (scree_pose){above, upright}, down, NULL);
        assert_that(outside > 0 ? hit.body.id != 0 : outside > -0.05 * M_SQRT2 || hit.body.id == 0);
    }
    scree_body over = scene_add(world, ball, (vector){3.2, 2.5, 3.1});
    scree_body beside = scene_add(world, ball, (vector){4.1, 2.5, 3.1});
    scene_step(world, 60);
    assert_near(scene_read(world, over).velocity.y, -GRAVITY, 1e-3);
    assert_near(scene_read(world, beside).position.y, 2.05, 1e-3);
}

static void bodies_rays_and_casts_fall_through_a_hole_also_after_loading(void **state)
{
    (void)state;
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = i == 3 * SIDE + 3 ? SCREE_HOLE : 2;
    scree_world *world = scene_create();
    scree_shape field = scree_shape_create_height_field(world, heights, SIDE, SIDE, 1);
    scene_add_static(world, scene_body(field), (vector){0, 0, 0});
    static char snapshot[1 << 14];
    size_t size = scree_world_save(world, snapshot, sizeof snapshot);
    scree_world *loaded = scree_world_load(snapshot, size, NULL);
    assert_ok(scree_last_error().status);
    check_hole(world, field);
    check_hole(loaded, field);
    assert_that(scree_world_hash(world) == scree_world_hash(loaded));
    scree_world_destroy(loaded);

    const float open[4] = {0, SCREE_HOLE, 0, 0};
    assert_that(scree_shape_create_height_field(world, open, 2, 2, 1).id == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "SCREE_HOLE");
    const float sunk[4] = {-SCREE_HOLE, 0, 0, 0};
    assert_that(scree_shape_create_height_field(world, sunk, 2, 2, 1).id == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "heights[0]");
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contacts_agree_with_overlaps_through_steps_sleep_and_edits),
        cmocka_unit_test(a_box_has_its_four_corners_on_any_floor_at_any_depth),
        cmocka_unit_test(contacts_name_both_parts_and_no_seam),
        cmocka_unit_test(bad_lists_are_refused),
        cmocka_unit_test(bodies_rays_and_casts_fall_through_a_hole_also_after_loading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
