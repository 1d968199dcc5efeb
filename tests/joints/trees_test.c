/* Trees of joints hold loads that sub-steps alone would not. */
#include "joints/rig.h"

/* A joint is taken in hand at the latest when it is this many tolerances open. */
#define URGENT (4 * TOLERANCE)

enum { RODS = 3 };
static const double rod_length = 0.3, rod_thickness = 0.01, ball_radius = 0.1;

/* Thin rods, welded end to end along X from the origin, with a ball at each end of the last rod's
 * crossbar. The first rod is not joined to anything. */
typedef struct shaft {
    scree_world *world;
    scree_body bodies[RODS + 2];
    scree_joint welds[RODS + 1];
} shaft;

static scree_joint weld(scree_world *world, scree_body a, scree_body b, vector point)
{
    return rig_add(world, rig_def(world, SCREE_JOINT_WELD, a, b, point, UNTURNED));
}

static shaft build_shaft(scree_world_def def, vector first_ball, vector second_ball)
{
    shaft made = {.world = scene_create_from(def)};
    scree_body_def rod =
        scene_box(made.world, (vector){rod_length / 2, rod_thickness / 2, rod_thickness / 2});
    for (int i = 0; i < RODS; i++) {
        made.bodies[i] = scene_add(made.world, rod, (vector){(i + 0.5) * rod_length, 0, 0});
        if (i > 0)
            made.welds[i - 1] = weld(made.world, made.bodies[i - 1], made.bodies[i],
                                     (vector){i * rod_length, 0, 0});
    }
    vector end = {RODS * rod_length, 0, 0};
    for (int i = 0; i < 2; i++) {
        made.bodies[RODS + i] = scene_add(made.world, scene_ball(made.world, ball_radius),
                                          vector_add(end, i == 0 ? first_ball : second_ball));
        made.welds[RODS - 1 + i] =
            weld(made.world, made.bodies[RODS - 1], made.bodies[RODS + i], end);
    }
    return made;
}

/* An angle counts as far as it moves the rod's surface. */
static void assert_welds_hold(const shaft *made)
{
    for (int i = 0; i < RODS + 1; i++) {
        rig_reading now = rig_read(made->world, made->welds[i]);
        assert_below(now.gap, URGENT * rod_thickness);
        assert_below(hypot(now.twist, now.swing) * rod_thickness / 2, URGENT * rod_thickness);
    }
}

/* The balls' torque would spin a rod at ten million rad/s^2. */
static void thin_shaft_bears_a_torque(void **state)
{
    (void)state;
    shaft made = build_shaft(scree_world_def_default(), (vector){0, 0, 0.2}, (vector){0, 0, 0.45});
    scree_joint root = weld(made.world, THE_WORLD, made.bodies[0], (vector){0, 0, 0});
    for (int step = 0; step < 5 * STEPS_PER_SECOND; step++) {
        scene_step(made.world, 1);
        assert_welds_hold(&made);
    }
    double weight = 0;
    for (int i = 0; i < RODS + 2; i++)
        weight += rig_weight(made.world, made.bodies[i]);
    assert_near(rig_force(made.world, root).y, weight, 1e-3 * weight);
    assert_that(!scree_body_is_awake(made.world, made.bodies[0]));
    scree_world_destroy(made.world);
}

/* A weld in the middle of the shaft is twisted by the balls' whole weight as they pass the level.
 */
static void thin_shaft_turns_as_a_rigid_pendulum(void **state)
{
    (void)state;
    const double arms[2] = {0.2, 0.45};
    shaft made = build_shaft(scene_def(), (vector){0, 0, arms[0]}, (vector){0, 0, arms[1]});
    rig_add(made.world, rig_def(made.world, SCREE_JOINT_HINGE, THE_WORLD, made.bodies[0],
                                (vector){0, 0, 0}, UNTURNED));
    double inertia = arms[0] * arms[0] + arms[1] * arms[1] + 0.8 * ball_radius * ball_radius;
    double fastest = sqrt(2 * GRAVITY * (arms[0] + arms[1]) / inertia);
    double found = 0;
    for (int step = 0; step < 5 * STEPS_PER_SECOND; step++) {
        scene_step(made.world, 1);
        assert_welds_hold(&made);
        found = fmax(found, fabs(scene_read(made.world, made.bodies[RODS]).spin.x));
    }
    assert_near(found, fastest, LINKAGE_GAIN / 2 * fastest);
    scree_world_destroy(made.world);
}

static void free_tree_keeps_its_momentum(void **state)
{
    (void)state;
    shaft made = build_shaft(scene_weightless_def(), (vector){0, 0.3, 0}, (vector){0, 0, 0.45});
    const scree_vec3 blow = {3, -4, 5};
    assert_ok(scree_body_set_velocity(made.world, made.bodies[RODS], blow, (scree_vec3){0}));
    vector expected =
        vector_scale(vector_from(blow), scree_body_mass(made.world, made.bodies[RODS]));
    scene_step(made.world, 2 * STEPS_PER_SECOND);
    assert_welds_hold(&made);
    vector momentum = {0};
    for (int i = 0; i < RODS + 2; i++)
        momentum =
            vector_add(momentum, vector_scale(scene_read(made.world, made.bodies[i]).velocity,
                                              scree_body_mass(made.world, made.bodies[i])));
    assert_below(vector_distance(momentum, expected), 1e-3 * vector_length(expected));
    scree_world_destroy(made.world);
}

enum { MOST_LINKS = 30 };
static const double link_radius = 0.1, link_spacing = 0.25;

typedef struct chain_plan {
    int count;
    double load; /* the last link's mass, in those of the others */
} chain_plan;

typedef struct chain {
    scree_world *world;
    scree_body links[MOST_LINKS], load;
    scree_joint joints[MOST_LINKS];
} chain;

static chain build_chain(chain_plan plan, scene_form form, vector direction)
{
    chain made = {.world = scene_create()};
    scree_body_def link = scene_ball_or_cube(made.world, form, link_radius);
    for (int i = 0; i < plan.count; i++) {
        link.material.density *= i + 1 == plan.count ? (float)plan.load : 1;
        scree_body next =
            scene_add(made.world, link, vector_scale(direction, (i + 0.5) * link_spacing));
        made.joints[i] =
            rig_pin(made.world, made.load, next, vector_scale(direction, i * link_spacing));
        made.links[i] = made.load = next;
    }
    return made;
}

static void chain_bears_a_million_times_its_weight(void **state)
{
    (void)state;
    const chain_plan plan = {10, 1e6};
    for (scene_form form = 0; form < SCENE_FORM_COUNT; form++) {
        test_context("of %s", scene_form_name(form));
        chain made = build_chain(plan, form, (vector){0, -1, 0});
        scene_step(made.world, STEPS_PER_SECOND);
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            scene_step(made.world, 1);
            for (int i = 0; i < plan.count; i++)
                assert_below(rig_read(made.world, made.joints[i]).gap, TOLERANCE * 2 * link_radius);
        }
        double weight = rig_weight(made.world, made.load);
        assert_near(rig_force(made.world, made.joints[0]).y, weight, 1e-3 * weight);
        scree_world_destroy(made.world);
    }
}

/* It has stretched by the time that it is refined, and must not then throw its load up. */
static void swung_chain_gives_a_heavy_load_no_energy(void **state)
{
    (void)state;
    const chain_plan plans[] = {{30, 300}, {10, 10000}};
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
        test_context("%d links, and a load of %g", plans[i].count, plans[i].load);
        chain made = build_chain(plans[i], SCENE_BALL, (vector){1, 0, 0});
        for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
            scene_step(made.world, 1);
            double height = 0; /* that its energy would lift it by */
            for (int k = 0; k < plans[i].count; k++) {
                body_state link = scene_read(made.world, made.links[k]);
                height += (k + 1 == plans[i].count ? plans[i].load : 1) *
                          (link.position.y + link.speed * link.speed / (2 * GRAVITY));
            }
            assert_below(height / (plans[i].count - 1 + plans[i].load),
                         LINKAGE_GAIN * link_spacing);
        }
        scree_world_destroy(made.world);
    }
}

typedef enum holder { BRAKES, BREAKABLE_WELD, CONTACT, HOLDER_COUNT } holder;

/* A level arm of light links holds a heavy load, by something that the direct solve leaves out. */
static void arm_that_is_no_plain_tree_gains_no_energy(void **state)
{
    (void)state;
    enum { LINKS = 3 };
    const double length = 0.4, heft = 300;
    for (holder by = 0; by < HOLDER_COUNT; by++) {
        test_context("holder %d", (int)by);
        scree_world *world = scene_create();
        scree_body_def def = scene_box(world, (vector){length / 2, 0.05, 0.1});
        scree_body last = THE_WORLD;
        vector start = {0};
        for (int i = 0; i <= LINKS; i++) {
            bool rests = i == LINKS && by == CONTACT;
            def.mass_properties.mass = i < LINKS ? 1 : (float)heft;
            start = (vector){(i + (rests ? -0.5 : 0.5)) * length, rests ? 0.1 : 0, 0};
            scree_body next = scene_add(world, def, start);
            scree_joint_def joint =
                rig_def(world, by == BRAKES ? SCREE_JOINT_HINGE : SCREE_JOINT_WELD, last, next,
                        (vector){i * length, 0, 0}, X_TO_Z);
            joint.motor = (scree_joint_motor){by == BRAKES, 0, 1e5f};
            joint.break_force = i == LINKS && by == BREAKABLE_WELD ? 1e12f : 0;
            if (!rests)
                rig_add(world, joint);
            last = next;
        }
        for (int step = 0; step < 3 * STEPS_PER_SECOND; step++) {
            scene_step(world, 1);
            body_state load = scene_read(world, last);
            assert_below(load.position.y - start.y + load.speed * load.speed / (2 * GRAVITY),
                         LINKAGE_GAIN * length);
        }
        scree_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thin_shaft_bears_a_torque),
        cmocka_unit_test(thin_shaft_turns_as_a_rigid_pendulum),
        cmocka_unit_test(free_tree_keeps_its_momentum),
        cmocka_unit_test(chain_bears_a_million_times_its_weight),
        cmocka_unit_test(swung_chain_gives_a_heavy_load_no_energy),
        cmocka_unit_test(arm_that_is_no_plain_tree_gains_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
