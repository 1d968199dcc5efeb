/* Linkages that swing freely gain no energy, and stay whole. */
#include "joints/rig.h"

enum { MOST_LINKS = 20 };

/* Bars of one size, let go level from a joint at the origin. */
typedef struct chain {
    scree_joint_type type;
    int count;
    double length, thickness; /* m, of a link */
} chain;

/* The worst of each over a whole run. Energies are heights of the chain's centre of mass, in links.
 */
typedef struct swing {
    double gain, loss;
    double gap;   /* in links */
    double speed; /* m/s */
} swing;

/* A distance joint spans this much between the ends of two links. */
static double rod_length(chain plan)
{
    return plan.type == SCREE_JOINT_DISTANCE ? plan.length / 10 : 0;
}

static void add_chain(scree_world *world, chain plan, float last_mass, scree_body *links,
                      scree_joint *joints)
{
    scree_body_def bar =
        scene_box(world, (vector){plan.length / 2, plan.thickness / 2, plan.thickness / 2});
    double rod = rod_length(plan);
    float play = (float)plan.length / 10;
    for (int i = 0; i < plan.count; i++) {
        double start = i * (rod + plan.length);
        bar.material.density *= i + 1 == plan.count ? last_mass : 1;
        links[i] = scene_add(world, bar, (vector){start + rod + plan.length / 2, 0, 0});
        scree_joint_def def =
            rig_def(world, plan.type, i > 0 ? links[i - 1] : THE_WORLD, links[i],
                    (vector){start, 0, 0}, plan.type == SCREE_JOINT_SLIDER ? X_TO_Y : X_TO_Z);
        def.frame_b.position.x += rod;
        def.limit = (scree_joint_limit){plan.type == SCREE_JOINT_SLIDER, -play, play};
        joints[i] = rig_add(world, def);
    }
}

static double opening(const scree_world *world, chain plan, scree_joint joint)
{
    rig_reading now = rig_read(world, joint);
    return plan.type == SCREE_JOINT_SLIDER ? hypot(now.offset.y, now.offset.z)
                                           : fabs(now.gap - rod_length(plan));
}

typedef struct manner {
    int rate;        /* steps a second */
    float spin;      /* rad/s: of each link about its length, and the opposite of the next */
    float last_mass; /* in those of the other links */
} manner;

static swing let_go_in(chain plan, int seconds, manner how)
{
    test_context("%d links of %g m on joints of type %d, for %d s", plan.count, plan.length,
                 (int)plan.type, seconds);
    scree_world *world = scene_create_from(scree_world_def_default());
    scree_body links[MOST_LINKS];
    scree_joint joints[MOST_LINKS];
    add_chain(world, plan, how.last_mass, links, joints);
    vector moments =
        box_moments_per_mass((vector){plan.length / 2, plan.thickness / 2, plan.thickness / 2});
    for (int i = 0; i < plan.count; i++) {
        scree_vec3 own = {i % 2 ? -how.spin : how.spin, 0, 0};
        assert_ok(scree_body_set_velocity(world, links[i], (scree_vec3){0}, own));
    }
    double mass = plan.count - 1.0 + how.last_mass;
    double start = mass * moments.x * how.spin * how.spin / (2 * GRAVITY);
    swing worst = {0};
    for (int step = 0; step < seconds * how.rate; step++) {
        assert_ok(scree_world_step(world, 1.0f / (float)how.rate));
        double energy = -start;
        for (int i = 0; i < plan.count; i++) {
            body_state link = scene_read(world, links[i]);
            double turning = vector_dot(link.spin, state_spin_momentum(link, moments));
            energy += (i + 1 == plan.count ? how.last_mass : 1) *
                      (link.position.y + (link.speed * link.speed + turning) / (2 * GRAVITY));
            worst.speed = fmax(worst.speed, link.speed);
            worst.gap = fmax(worst.gap, opening(world, plan, joints[i]) / plan.length);
        }
        energy /= mass * plan.length;
        worst.gain = fmax(worst.gain, energy);
        worst.loss = fmax(worst.loss, -energy);
    }
    scree_world_destroy(world);
    return worst;
}

static swing let_go(chain plan, int seconds)
{
    return let_go_in(plan, seconds, (manner){STEPS_PER_SECOND, 0, 1});
}

static void double_pendulum_gains_no_energy(void **state)
{
    (void)state;
    const scree_joint_type types[] = {SCREE_JOINT_HINGE, SCREE_JOINT_BALL, SCREE_JOINT_DISTANCE};
    const double sizes[][2] = {{0.2, 0.02}, {0.5, 0.02}, {1, 0.05}};
    for (int i = 0; i < 9; i++) {
        swing worst = let_go((chain){types[i / 3], 2, sizes[i % 3][0], sizes[i % 3][1]}, 30);
        assert_below(worst.gain, LINKAGE_GAIN);
        assert_below(worst.gap, LINKAGE_GAP);
    }
}

/* Its centre of mass can fall by one link, so that is all its energy. */
static void double_pendulum_keeps_swinging(void **state)
{
    (void)state;
    assert_below(let_go((chain){SCREE_JOINT_HINGE, 2, 1, 0.05}, 10).loss, 0.2);
    assert_below(let_go((chain){SCREE_JOINT_BALL, 2, 1, 0.05}, 10).loss, 0.2);
}

/* All the energy of the fall, 2 m for twenty links, would bring one link to 28 m/s. */
static void whipping_chain_gains_no_energy(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++) {
        swing worst = let_go((chain){type, MOST_LINKS, 0.2, 0.01}, 10);
        assert_below(worst.speed, 40);
        assert_below(worst.gain, LINKAGE_GAIN);
    }
}

/* Such a link turns its lever far more slowly than it spins. */
static void links_that_spin_about_their_length_gain_no_energy(void **state)
{
    (void)state;
    for (int count = 2; count <= 5; count += 3) {
        chain plan = {SCREE_JOINT_BALL, count, 0.2, 0.015};
        swing worst = let_go_in(plan, 10, (manner){STEPS_PER_SECOND, 300, 1});
        assert_below(worst.gain, LINKAGE_GAIN);
        assert_below(worst.gap, LINKAGE_GAP);
    }
}

/* A linkage is refined in each whip, when its joints are already open. */
static void refinement_gives_a_linkage_no_energy(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        chain plan = {i % 2 ? SCREE_JOINT_DISTANCE : SCREE_JOINT_BALL, 2 + i / 2, 0.8, 0.15};
        assert_below(let_go_in(plan, 20, (manner){240, 0, 10}).gain, LINKAGE_GAIN);
    }
}

static void small_links_stay_shut_in_their_first_long_steps(void **state)
{
    (void)state;
    for (scree_joint_type type = SCREE_JOINT_BALL; type <= SCREE_JOINT_WELD; type++)
        assert_below(let_go_in((chain){type, 3, 0.06, 0.01}, 1, (manner){30, 0, 1}).gap,
                     LINKAGE_GAP);
}

/* A short one swings hundreds of times in two minutes. */
static void pendulum_never_swings_higher(void **state)
{
    (void)state;
    const scree_joint_type types[] = {SCREE_JOINT_HINGE, SCREE_JOINT_BALL, SCREE_JOINT_DISTANCE};
    for (int i = 0; i < 3; i++)
        assert_below(let_go((chain){types[i], 1, 0.2, 0.1}, 120).gain, LINKAGE_GAIN);
}

/* Each sub-step's rounding must not add up. 1e-7 in each, all one way, would be 3% here. */
static void free_wheel_keeps_its_spin_in_many_substeps(void **state)
{
    (void)state;
    test_context("512 sub-steps");
    scree_world_def world_def = scene_weightless_def();
    world_def.substeps = 512;
    scree_world *world = scene_create_from(world_def);
    scree_body_def def = scene_body(scree_shape_create_cylinder(world, 0.3f, 0.02f));
    def.rotation = X_TO_Y;
    def.angular_velocity.x = 30;
    scree_body wheel = scene_add(world, def, (vector){0, 0, 0});
    scene_step(world, 10 * STEPS_PER_SECOND);
    assert_near(vector_length(scene_read(world, wheel).spin), 30, 30 * 1e-3);
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_pendulum_gains_no_energy),
        cmocka_unit_test(double_pendulum_keeps_swinging),
        cmocka_unit_test(whipping_chain_gains_no_energy),
        cmocka_unit_test(links_that_spin_about_their_length_gain_no_energy),
        cmocka_unit_test(refinement_gives_a_linkage_no_energy),
        cmocka_unit_test(free_wheel_keeps_its_spin_in_many_substeps),
        cmocka_unit_test(pendulum_never_swings_higher),
        cmocka_unit_test(small_links_stay_shut_in_their_first_long_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
