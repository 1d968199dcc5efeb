/* The closed-room property, for spheres, boxes and capsules in a room of boxes. */
#include "support/closed_room.h"

static const specimen *const kinds[] = {&sphere_specimen, &box_specimen, &capsule_specimen, NULL};

static void lone_body_stays_in_and_gains_no_energy(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_boxes, kinds, ROOM_ONE_BODY, 600});
}

static void crowd_stays_in_and_gains_no_energy(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_boxes, kinds, ROOM_LIKE_SIZES, 20});
}

static void crowd_of_all_sizes_stays_in_and_gains_no_energy(void **state)
{
    (void)state;
    assert_room_holds((room_trials){room_of_boxes, kinds, ROOM_ALL_SIZES, 10});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lone_body_stays_in_and_gains_no_energy),
        cmocka_unit_test(crowd_stays_in_and_gains_no_energy),
        cmocka_unit_test(crowd_of_all_sizes_stays_in_and_gains_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
