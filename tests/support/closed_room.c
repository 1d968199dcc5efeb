#include "support/closed_room.h"

#include "support/random.h"

enum { CROWD_SIDE = 3, CROWD_COUNT = CROWD_SIDE * CROWD_SIDE * CROWD_SIDE, STEPS = 30 };
enum { PRINTED_FAILURES = 8 };

static const double smallest_size = 1e-3; /* m */
static const double largest_size = 10;    /* m */
static const double top_speed = 2000;     /* m/s */
static const float top_spin = 50;         /* rad/s */

typedef struct room {
    scree_world *world;
    double half_extent;
    scree_material material;
    int count;
    specimen_body bodies[CROWD_COUNT];
    body_state starts[CROWD_COUNT];
} room;

typedef struct outcome {
    int culprit; /* the body that got out, else 0 */
    int step;
    bool escaped;
    double energy_ratio;
} outcome;

void room_of_boxes(scree_world *world, double half_extent)
{
    scene_add_room(world, half_extent, 0.02);
}

/* Even on a logarithmic scale, except that each end comes up one time in eight. */
static double random_magnitude(test_random *random, double lower, double upper)
{
    double share = fmin(fmax(random_uniform(random, -1.0f / 6, 7.0f / 6), 0), 1);
    return lower * pow(upper / lower, share);
}

static scree_material random_material(test_random *random)
{
    static const float restitutions[] = {0, 0.5f, 0.9f, 1};
    scree_material material = scree_body_def_default().material;
    material.friction = random_index(random, 2) ? 0.5f : 0;
    material.restitution = restitutions[random_index(random, 4)];
    return material;
}

static void fire(room *scene, test_random *random, const specimen *kind, double size, vector from)
{
    scree_body_def def = scene_body(kind->create(scene->world));
    def.scale = (float)size;
    def.material = scene->material;
    def.rotation = random_rotation(random);
    double speed = random_magnitude(random, 5, top_speed);
    def.linear_velocity =
        vector_round(vector_scale(vector_from(random_unit_vector(random)), speed));
    double spin = random_uniform(random, 0, top_spin);
    def.angular_velocity =
        vector_round(vector_scale(vector_from(random_unit_vector(random)), spin));
    scree_body body = scene_add(scene->world, def, from);
    scene->starts[scene->count] = scene_read(scene->world, body);
    scene->bodies[scene->count++] = (specimen_body){kind, size, body};
}

static void furnish(room *scene, room_trials trials, unsigned seed)
{
    test_random random = {seed};
    size_t kind_count = 1;
    while (trials.kinds[kind_count])
        kind_count++;

    double largest = trials.crowd == ROOM_ALL_SIZES
                         ? largest_size
                         : random_magnitude(&random, smallest_size, largest_size);
    double smallest = trials.crowd == ROOM_ALL_SIZES    ? smallest_size
                      : trials.crowd == ROOM_LIKE_SIZES ? fmax(largest / 3, smallest_size)
                                                        : largest;
    /* Crowds are kept close, so that they meet. A lone body also gets rooms far larger than it. */
    double spacing = largest * random_uniform(&random, 1.2f, 3);
    scene->half_extent = spacing * CROWD_SIDE / 2;
    if (trials.crowd == ROOM_ONE_BODY)
        scene->half_extent += random_magnitude(&random, 0.01, 10);
    scene->material = random_material(&random);
    scene->world = scene_create_weightless();
    trials.add_room(scene->world, scene->half_extent);

    int count = trials.crowd == ROOM_ONE_BODY ? 1 : CROWD_COUNT;
    for (int i = 0; i < count; i++) {
        int row = i / CROWD_SIDE;
        int layer = row / CROWD_SIDE;
        vector cell = {i % CROWD_SIDE - 1, row % CROWD_SIDE - 1, layer - 1};
        double size = random_magnitude(&random, smallest, largest);
        fire(scene, &random, trials.kinds[(seed + (unsigned)i) % kind_count], size,
             vector_scale(cell, spacing));
    }
}

static double total_energy(const room *scene)
{
    double energy = 0;
    for (int i = 0; i < scene->count; i++)
        energy += specimen_kinetic_energy(scene->world, scene->bodies[i]);
    return energy;
}

/* Steps until the property fails, or the time is up. */
static outcome watch(const room *scene)
{
    double start_energy = total_energy(scene);
    assert_that(start_energy > 0);
    double moved = 0;
    outcome result = {0};
    for (result.step = 1; result.step <= STEPS; result.step++) {
        scene_step(scene->world, 1);
        result.energy_ratio = total_energy(scene) / start_energy;
        for (int i = 0; i < scene->count; i++) {
            vector at = scene_read(scene->world, scene->bodies[i].body).position;
            moved = fmax(moved, vector_distance(at, scene->starts[i].position));
            if (fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))) > scene->half_extent) {
                result.escaped = true;
                result.culprit = i;
            }
        }
        if (result.escaped || result.energy_ratio > 1.01)
            return result;
    }
    /* Every body starts with a free path of over a tenth of its size, and is fast enough for 1 m.
     */
    assert_above(moved, 0.1 * scene->bodies[0].size);
    return result;
}

static void describe(const room *scene, unsigned seed, outcome result)
{
    specimen_body body = scene->bodies[result.culprit];
    body_state start = scene->starts[result.culprit];
    print_error("seed %u, step %d: %s, energy x %.4g; room half extent %.4g m, friction %g, "
                "restitution %g; body %d is a %s of %.4g m fired at %.4g m/s and %.3g rad/s\n",
                seed, result.step, result.escaped ? "a body got out" : "all inside",
                result.energy_ratio, scene->half_extent, (double)scene->material.friction,
                (double)scene->material.restitution, result.culprit, body.kind->name, body.size,
                start.speed, vector_length(start.spin));
}

void assert_room_holds(room_trials trials)
{
    const char *chosen = getenv("SCREE_SEED");
    unsigned first = chosen ? (unsigned)strtoul(chosen, NULL, 10) : 1;
    unsigned count = chosen ? 1 : trials.count;
    int escapes = 0;
    int gains = 0;
    for (unsigned seed = first; seed < first + count; seed++) {
        test_context("seed %u", seed);
        room scene = {0};
        furnish(&scene, trials, seed);
        outcome result = watch(&scene);
        if (result.step <= STEPS) {
            if (escapes + gains < PRINTED_FAILURES)
                describe(&scene, seed, result);
            escapes += result.escaped;
            gains += !result.escaped;
        }
        scree_world_destroy(scene.world);
    }
    test_context("%u trials: %d lost a body, %d gained energy", count, escapes, gains);
    assert_that(escapes + gains == 0);
}
