/* Rays, casts, overlaps and times of impact, against marching in small steps. */
#include "geometry/cast.h"
#include "geometry/collide.h"
#include "geometry/soup.h"
#include "geometry/specimen.h"
#include "geometry/toi.h"

#define ROUNDS 360

enum { STEPS = 100 };

static const float sizes[] = {1, 0.001F, 10};
static specimen a, b;

static void a_ray_stops_where_it_first_enters_a_solid(void **state)
{
    (void)state;
    int hits = 0;
    for (int round = 0; round < 4 * ROUNDS; round++) {
        test_context("kind %d, round %d", round % 7, round);
        test_random random = {(uint64_t)round};
        float size = sizes[round % 3];
        specimen_make(&b, &random, (scree_piece_kind)(round % 7), size);
        b.pose = transform_identity();
        scree_vec3 origin = random_in_cube(&random, 1.5F * size);
        scree_vec3 travel =
            vec3_scale(vec3_sub(random_in_cube(&random, 0.6F * size), origin), 1.5F);
        travel = round % 5 ? travel : vec3(0, travel.y, 0);
        scree_form_hit hit = {.fraction = 1};
        if (scree_form_cast_ray(&b.form, size, origin, travel, 1, &hit)) {
            hits++;
            assert_below(specimen_level(&b, hit.point), 1e-5F * size);
            if (hit.fraction > 0) {
                assert_near(specimen_extent(&b, hit.normal), vec3_dot(hit.point, hit.normal),
                            1e-4F * size);
                assert_below(vec3_dot(hit.normal, travel), 0);
            }
        }
        for (int step = 0; step < STEPS && hit.fraction > 0; step++) {
            scree_vec3 p = vec3_add_scaled(origin, travel, hit.fraction * (float)step / STEPS);
            assert_above(specimen_level(&b, p), -1e-5F * size);
        }
        specimen_free(&b);
    }
    assert_above(hits, ROUNDS);
}

static void no_ray_slips_out_of_a_closed_mesh(void **state)
{
    (void)state;
    static soup room;
    const scree_vec3 axes[3] = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}};
    for (int k = 0; k < 6; k++) {
        scree_vec3 corner = vec3_add_scaled(vec3_splat(-1), axes[k % 3], k < 3 ? 0 : 1);
        soup_add_sheet(&room, corner, axes[(k + 1) % 3], axes[(k + 2) % 3], 3 + k);
    }
    test_random random = {1};
    scree_quat rotation = random_rotation(&random);
    for (uint32_t i = 0; i < room.count; i++)
        room.corners[i] = quat_rotate(rotation, room.corners[i]);
    scree_memory memory = {0};
    scree_form form;
    assert_that(soup_make(&room, &form, &memory) == SCREE_OK);
    for (int round = 0; round < 50 * ROUNDS; round++) {
        test_context("round %d", round);
        const scree_vec3 *c = &room.corners[3 * random_index(&random, room.count / 3)];
        float share = round % 2 ? 0 : random_uniform(&random, 0, 1);
        scree_vec3 target = vec3_scale(vec3_add_scaled(c[0], vec3_sub(c[1], c[0]), share), 3);
        scree_vec3 origin = random_in_cube(&random, 1.5F);
        scree_form_hit hit = {0};
        assert_that(scree_form_cast_ray(&form, 3, origin, vec3_scale(vec3_sub(target, origin), 2),
                                        1, &hit));
        assert_near(hit.fraction, 0.5, 1e-5);
        scree_box box = box_pad(triangle_bounds(&room.corners[3 * hit.part]), 1e-5F);
        scree_vec3 point = vec3_scale(hit.point, 1.0F / 3);
        assert_that(box_overlaps(box, (scree_box){point, point}));
    }
    scree_form_release(&form, &memory);
}

static float distance_at(const scree_motion *motion_a, const scree_motion *motion_b, float time)
{
    a.pose = scree_motion_at(motion_a, time);
    b.pose = scree_motion_at(motion_b, time);
    scree_manifold_hint hint = {0};
    return SCREE_WIDE(scree_piece_gap)(&a.piece, &b.piece, pose_in(&a, &b), SCREE_HUGE, &hint)
        .distance;
}

static void an_impact_is_found_and_never_late(void **state)
{
    (void)state;
    int impacts = 0;
    for (int round = 0; round < ROUNDS; round++) {
        test_context("kinds %d and %d, round %d", round % 5, round % 7, round);
        test_random random = {(uint64_t)round};
        float size = sizes[round % 3];
        specimen_make(&a, &random, (scree_piece_kind)(round % 5), size);
        specimen_make(&b, &random, (scree_piece_kind)(round % 7), round % 4 ? size : 1);
        float length = round % 2 ? 30 + 4 * size : 4 * fmaxf(size, b.size);
        scree_vec3 start = vec3_scale(random_unit_vector(&random), length / 2);
        scree_motion moving = {.start = {start, a.pose.rotation}, .travel = vec3_scale(start, -2)};
        moving.travel = vec3_add(moving.travel, random_in_cube(&random, 2 * b.size));
        moving.pivot = random_in_cube(&random, 0.2F * size);
        moving.turn = random_in_cube(&random, 2);
        scree_motion turning = {.start = b.pose, .turn = random_in_cube(&random, 0.3F)};
        float rounding = 4e-7F * length;
        scree_toi_limits limits = {round % 11 < 4 ? -0.01F * size : 0, 0.002F * size + rounding, 1};
        scree_toi impact;
        bool met = scree_time_of_impact(&a.piece, &moving, &b.piece, &turning, limits, &impact);
        float end = met ? impact.time : 1;
        impacts += met && end > 0;
        if (met && b.piece.kind != SCREE_PIECE_PLANE) /* a turning plane may stop a grain early */
            assert_below(distance_at(&moving, &turning, end), limits.target + 2 * limits.tolerance);
        for (int step = 0; step <= STEPS && end > 0; step++) {
            float back = powf((float)step / STEPS, met ? 3 : 1);
            assert_above(distance_at(&moving, &turning, end * (1 - back)),
                         limits.target - limits.tolerance);
        }
        specimen_free(&a);
        specimen_free(&b);
    }
    assert_between(impacts, ROUNDS / 3.0, ROUNDS - 20);
}

static float distance_between(const scree_form *form, float scale, const scree_posed_form *other)
{
    float least = SCREE_HUGE;
    for (uint32_t i = 0; i < scree_form_piece_count(other->form); i++) {
        for (uint32_t j = 0; j < scree_form_piece_count(form); j++) {
            scree_piece p = scree_form_piece(other->form, other->scale, i);
            scree_piece q = scree_form_piece(form, scale, j);
            scree_manifold_hint hint = {0};
            least = fminf(
                least,
                SCREE_WIDE(scree_piece_gap)(&p, &q, other->pose, fmaxf(least, 0), &hint).distance);
        }
    }
    return least;
}

/* Kinds 0 to 6 are pieces' own, 7 is a compound of the first four, and 8 a height field. */
static void make_form(specimen *s, test_random *random, int kind)
{
    static specimen parts[4];
    if (kind < 7) {
        specimen_make(s, random, (scree_piece_kind)kind, 1);
        return;
    }
    *s = (specimen){.pose.rotation = random_rotation(random)};
    if (kind == 8) {
        float heights[16];
        for (int i = 0; i < 16; i++)
            heights[i] = random_uniform(random, -0.4F, 0.4F);
        assert_that(scree_form_make_height_field(&s->form, &s->memory, &(scree_team){.threads = 1},
                                                 heights, 4, 4, 0.5F) == SCREE_OK);
        return;
    }
    scree_placement places[4];
    for (uint32_t i = 0; i < 4; i++) {
        specimen_make(&parts[i], random, (scree_piece_kind)i, 1);
        places[i] = (scree_placement){
            &parts[i].form, {random_in_cube(random, 1), parts[i].pose.rotation}, i};
    }
    assert_that(scree_form_make_compound(&s->form, &s->memory, places, 4) == SCREE_OK);
}

static void a_cast_stops_where_the_forms_first_overlap(void **state)
{
    (void)state;
    int hits = 0;
    for (int round = 0; round < ROUNDS; round++) {
        test_context("kinds %d and %d, round %d", round % 9, round / 9 % 9, round);
        test_random random = {(uint64_t)round};
        float size = sizes[round / 81 % 3];
        make_form(&a, &random, round % 9);
        make_form(&b, &random, round / 9 % 9);
        scree_vec3 start = vec3_scale(random_unit_vector(&random), 4 * size);
        scree_vec3 travel = vec3_add_scaled(random_in_cube(&random, 2 * size), start, -1.5F);
        scree_posed_form moving = {&a.form, 0.7F * size, {start, a.pose.rotation}};
        scree_form_hit hit = {.fraction = 1};
        bool met = scree_form_cast_form(&b.form, size, &moving, travel, 1, &hit);
        hits += met && hit.fraction > 0;
        for (int step = 0; step <= 12; step++) {
            moving.pose.position = vec3_add_scaled(start, travel, hit.fraction * (float)step / 10);
            float distance = distance_between(&b.form, size, &moving);
            if (step <= 10 && hit.fraction > 0)
                assert_above(distance, -1e-4F * size);
            if (step == 10 && met)
                assert_below(distance, 1e-4F * size);
            if (fabsf(distance) > 1e-4F * size)
                assert_that(scree_form_overlaps_form(&b.form, size, &moving) == (distance < 0));
        }
        if (met && hit.fraction > 0) {
            scree_transform at_point = {hit.point, quat_identity()};
            assert_below(vec3_dot(hit.normal, travel), 0);
            assert_that(scree_form_overlaps_box(&b.form, size, vec3_splat(2e-3F * size), at_point));
        }
        specimen_free(&a);
        specimen_free(&b);
    }
    assert_between(hits, ROUNDS / 3.0, ROUNDS - 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_stops_where_it_first_enters_a_solid),
        cmocka_unit_test(no_ray_slips_out_of_a_closed_mesh),
        cmocka_unit_test(an_impact_is_found_and_never_late),
        cmocka_unit_test(a_cast_stops_where_the_forms_first_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
