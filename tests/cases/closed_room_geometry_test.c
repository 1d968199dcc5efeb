/* The closed-room property, for cylinders, hulls and compounds, and for a room that is a mesh. */
#include "support/closed_room.h"

static const specimen *const complex_kinds[] = {&cylinder_specimen, &hull_specimen,
                                                &compound_specimen, NULL};
static const specimen *const all_kinds[] = {
    &sphere_specimen,   &box_specimen, &capsule_specimen, &cylinder_specimen, &hull_specimen,
    &compound_specimen, NULL};

static void room_of_triangles(scree_world *world, double half_extent)
{
    static const uint32_t indices[] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                       2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
    scree_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        vector side = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        corners[i] = vector_round(vector_scale(side, half_extent));
    }
    scree_shape mesh = scree_shape_create_mesh(world, corners, 8, indices, 12);
    scene_add_static(world, scene_body(mesh), (vector){0, 0, 0});
}

static void lone_body_stays_in_a_room_of_boxes(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_boxes, complex_kinds, ROOM_ONE_BODY, 300});
}

static void crowd_stays_in_a_room_of_boxes(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_boxes, all_kinds, ROOM_LIKE_SIZES, 8});
    assert_room_holds((room_trials){room_of_boxes, all_kinds, ROOM_ALL_SIZES, 4});
}

static void lone_body_stays_in_a_mesh(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_triangles, all_kinds, ROOM_ONE_BODY, 300});
}

static void crowd_stays_in_a_mesh(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_triangles, all_kinds, ROOM_LIKE_SIZES, 8});
    assert_room_holds((room_trials){room_of_triangles, all_kinds, ROOM_ALL_SIZES, 4});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lone_body_stays_in_a_room_of_boxes),
        cmocka_unit_test(crowd_stays_in_a_room_of_boxes),
        cmocka_unit_test(lone_body_stays_in_a_mesh),
        cmocka_unit_test(crowd_stays_in_a_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
