/* Whatever is done to a world in an epoch has the effect that it has outside one. */
#include "support/scene.h"
#include "world/world.h"

enum { COLUMNS = 24, HIGH = 4, COUNT = COLUMNS * HIGH, STEPS = 20 };

/* Columns of cubes or of balls, too many for a few loose bodies to end the epoch. The first stands
 * on a kinematic plinth, and the last two are frictionless. */
typedef struct yard {
    scree_world *world;
    scree_body ground, plinth, bodies[COUNT]; /* column by column, upward */
    float dt;
} yard;

static yard create_yard(scene_form form)
{
    yard own = {scene_create(), .dt = (float)TIME_STEP};
    own.ground = scene_add_ground(own.world);
    scree_body_def def = scene_ball_or_cube(own.world, form, 0.5);
    for (int i = 0; i < COUNT; i++) {
        int column = i / HIGH;
        def.material.friction = column < COLUMNS - 2 ? 0.5f : 0;
        own.bodies[i] =
            scene_add(own.world, def, (vector){3 * column - 36, i % HIGH + (column == 0) + 0.5, 0});
    }
    def = scene_cube(own.world, 0.5);
    def.type = SCREE_KINEMATIC;
    own.plinth = scene_add(own.world, def, (vector){-36, 0.5, 0});
    scene_step(own.world, 60);
    for (int waited = 0;
         scree_world_stats(own.world).kept_contact_count == 0 || own.world->epoch.age == 0;
         waited++) {
        assert_below(waited, SCREE_LONGEST_EPOCH);
        scene_step(own.world, 1);
    }
    return own;
}

static scree_body_def def_of(const yard *own, scree_body body)
{
    scree_body_def def;
    assert_ok(scree_bodies_read_defs(own->world, &body, 1, &def));
    return def;
}

static void destroy_a_support(yard *own)
{
    assert_ok(scree_body_destroy(own->world, own->bodies[HIGH + 1]));
    own->bodies[HIGH + 1] = own->bodies[0];
}

static void lower_the_ground(yard *own)
{
    scree_pose pose = scree_body_pose(own->world, own->ground);
    pose.position.y -= 0.2;
    assert_ok(scree_body_set_pose(own->world, own->ground, pose));
}

static void build_into_a_column(yard *own)
{
    scene_add_static(own->world, scene_cube(own->world, 0.5), (vector){-32.1, 3.5, 0});
}

static void mask_a_support(yard *own)
{
    scree_body_def def = def_of(own, own->bodies[HIGH + 2]);
    def.mask = 0;
    assert_ok(scree_bodies_update(own->world, &own->bodies[HIGH + 2], 1, &def));
}

static void join_two_that_touch(yard *own)
{
    scree_joint_def def = scree_joint_def_default();
    def.type = SCREE_JOINT_DISTANCE;
    def.a = own->bodies[HIGH + 2];
    def.b = own->bodies[HIGH + 3];
    def.limit = (scree_joint_limit){true, 0, 2};
    assert_that(scree_joint_create(own->world, &def).id);
}

static void raise_the_plinth(yard *own)
{
    assert_ok(scree_body_set_velocity(own->world, own->plinth, (scree_vec3){0, 0.5f, 0},
                                      (scree_vec3){0}));
}

/* One blow between two bodies. With friction it would drag the column, by an amount that depends on
 * the order of the contacts.
 */
static void shoot_at_the_last_column(yard *own)
{
    assert_ok(scree_body_set_velocity(own->world, own->bodies[COUNT - HIGH - 1],
                                      (scree_vec3){30, 0.5f, 0}, (scree_vec3){0}));
}

static void knock_a_support_out(yard *own)
{
    assert_ok(scree_body_set_velocity(own->world, own->bodies[HIGH + 2], (scree_vec3){0, 0, 90},
                                      (scree_vec3){0}));
}

static void turn_gravity(yard *own)
{
    assert_ok(scree_world_set_gravity(own->world, (scree_vec3){0, (float)GRAVITY, 0}));
}

static void make_all_cohere(yard *own)
{
    const scree_pair_material sticky = {.friction = 0.5f, .cohesion = 1e5f};
    assert_ok(scree_world_set_pair_material(own->world, 0, 0, &sticky));
    assert_ok(scree_body_set_velocity(own->world, own->bodies[2 * HIGH - 1], (scree_vec3){0, 1, 0},
                                      (scree_vec3){0}));
}

static void put_one_to_sleep(yard *own)
{
    assert_ok(scree_bodies_set_awake(own->world, &own->bodies[HIGH], 1, false));
}

static void ask_for_accuracy(yard *own)
{
    assert_ok(scree_world_set_accuracy(own->world, 2, 64, 1e-4f));
}

static void lengthen_the_step(yard *own)
{
    own->dt *= 2;
}

/* The control's epochs are ended before each step. Both are within tolerance of the truth. */
static void changes_act_as_outside_an_epoch(void **state)
{
    (void)state;
#define CHANGE(name)                                                                               \
    {                                                                                              \
#name, name                                                                                \
    }
    const struct {
        const char *name;
        void (*make)(yard *own);
    } changes[] = {
        CHANGE(destroy_a_support),   CHANGE(lower_the_ground),         CHANGE(build_into_a_column),
        CHANGE(mask_a_support),      CHANGE(join_two_that_touch),      CHANGE(raise_the_plinth),
        CHANGE(knock_a_support_out), CHANGE(shoot_at_the_last_column), CHANGE(turn_gravity),
        CHANGE(make_all_cohere),     CHANGE(put_one_to_sleep),         CHANGE(ask_for_accuracy),
        CHANGE(lengthen_the_step)};
    for (size_t trial = 0; trial < SCENE_FORM_COUNT * sizeof changes / sizeof *changes; trial++) {
        scene_form form = (scene_form)(trial % SCENE_FORM_COUNT);
        yard yards[2] = {create_yard(form), create_yard(form)};
        for (int i = 0; i < 2; i++) {
            changes[trial / SCENE_FORM_COUNT].make(&yards[i]);
            for (int step = 0; step < STEPS; step++) {
                if (i == 1)
                    epoch_end(&yards[i].world->epoch);
                assert_ok(scree_world_step(yards[i].world, yards[i].dt));
            }
        }
        for (int i = 0; i < COUNT; i++) {
            test_context("%s, %s, body %d", changes[trial / SCENE_FORM_COUNT].name,
                         scene_form_name(form), i);
            assert_below(vector_distance(scene_read(yards[0].world, yards[0].bodies[i]).position,
                                         scene_read(yards[1].world, yards[1].bodies[i]).position),
                         2 * TOLERANCE);
        }
        scree_world_destroy(yards[0].world);
        scree_world_destroy(yards[1].world);
    }
}

static void kept_contacts_report_the_weight_on_them(void **state)
{
    (void)state;
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        yard own = create_yard(form);
        double weight = GRAVITY * scree_body_mass_properties(own.world, own.bodies[0]).mass;
        for (int i = 0; i < COUNT; i++) {
            test_context("%s, body %d", scene_form_name(form), i);
            scree_load load;
            assert_ok(scree_bodies_read_loads(own.world, &own.bodies[i], 1, &load));
            assert_near(load.force.y, weight, 0.01 * weight);
            assert_that(load.contact_count == (i % HIGH == HIGH - 1 ? 1 : 2));
        }
        scree_world_destroy(own.world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_act_as_outside_an_epoch),
        cmocka_unit_test(kept_contacts_report_the_weight_on_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
