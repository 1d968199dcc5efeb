/* Packs elastic grains at 100 kPa between smooth platens, and squeezes them along one axis while
 * the others keep that pressure. Sets the stress beside Rowe's law. Shows a modulus, stress from
 * loads, and bodies that are changed as they run. */
#include "support/sample.h"

#define GRAIN 0.004F /* m: the mean diameter */
#define PRESSURE 1e5F
#define FRICTION 0.5F
#define DT 1e-4F
#define STRAIN_PER_STEP 1e-4F /* an inertial number of 0.0006, so that the test is quasi-static */
#define CLOSING_SPEED 30      /* of the platens with nothing in their way, in sides a second */

enum { PACKING_STEPS = 500, ROWS = 15, STEPS_PER_ROW = 100 };

typedef struct rig {
    scree_world *world;
    scree_body platens[3], *grains;
    scree_load *loads;
    size_t count;
} rig;

/* Along each axis a fixed platen has its face at 0, and a free one at `side`. */
static void add_platens(rig *test, float side, float mass)
{
    static const scree_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const scree_vec3 half = {side / 2, side / 2, side / 2};
    for (uint32_t k = 0; k < 3; k++) {
        scree_vec3 middle = add_scaled(half, axes[k], -side / 2 - GRAIN / 2);
        scree_body_def def =
            static_box(test->world, middle, add_scaled(half, axes[k], (GRAIN - side) / 2), STEEL);
        def.material.friction = 0;
        def.group = 1;
        add_body(test->world, &def);
        def.type = SCREE_DYNAMIC;
        def.position = to_point(add_scaled(middle, axes[k], side + GRAIN));
        def.category = CATEGORY_GLASS;
        def.mass_properties.mass = mass;
        def.linear_damping = PRESSURE * side / (2 * CLOSING_SPEED * mass);
        def.locks = (2 * SCREE_LOCK_TURN_Z - 1) & ~((uint32_t)SCREE_LOCK_X << k);
        test->platens[k] = add_body(test->world, &def);
    }
}

static scree_vec3 specimen_size(const rig *test)
{
    scree_point at[3];
    scree_bodies_read(test->world, test->platens, 3, &(scree_body_arrays){.positions = at});
    return vec3((float)at[0].x - GRAIN / 2, (float)at[1].y - GRAIN / 2, (float)at[2].z - GRAIN / 2);
}

/* Once the top platen is kinematic, it takes no force. */
static void confine(const rig *test, bool top_too)
{
    scree_vec3 size = specimen_size(test);
    const scree_vec3 forces[3] = {{-PRESSURE * size.y * size.z, 0, 0},
                                  {0, -PRESSURE * size.z * size.x, 0},
                                  {0, 0, -PRESSURE * size.x * size.y}};
    for (int k = 0; k < 3; k += top_too ? 1 : 2) {
        scree_bodies_apply_forces(test->world, &test->platens[k], 1, &forces[k], NULL);
    }
}

/* The grains were slippery, so as to pack densely. More friction leaves their stress as it is. */
static void start_shearing(const rig *test)
{
    scree_world_set_pair_material(test->world, 1, 1, &(scree_pair_material){.friction = FRICTION});
    scree_body_def defs[3];
    scree_bodies_read_defs(test->world, test->platens, 3, defs);
    defs[0].linear_damping = defs[2].linear_damping = 0;
    defs[1].type = SCREE_KINEMATIC;
    defs[1].linear_velocity.y = -STRAIN_PER_STEP / DT * specimen_size(test).y;
    scree_bodies_update(test->world, test->platens, 3, defs);
    check_last_call();
}

/* Pa, with compression positive: the sum of the grains' virials over the volume. */
static scree_vec3 read_stress(const rig *test)
{
    scree_bodies_read_loads(test->world, test->grains, test->count, test->loads);
    scree_vec3 sum = {0};
    for (const scree_load *load = test->loads; load < test->loads + test->count; load++) {
        sum = subtract(sum, vec3(load->virial[0], load->virial[1], load->virial[2]));
    }
    scree_vec3 size = specimen_size(test);
    return scaled(sum, 1 / (size.x * size.y * size.z));
}

/* Rowe: the axial stress over the lateral one is K times the gain of area over the loss of height.
 * The theory's column lacks K until that is fitted. */
static void add_row(table *curve, scree_vec3 stress, scree_vec3 before, scree_vec3 size)
{
    double dilatancy = logf(size.x * size.z / (before.x * before.z)) / logf(before.y / size.y);
    double *row = curve->rows[curve->row_count];
    row[0] = 100 * STRAIN_PER_STEP * STEPS_PER_ROW * (curve->row_count++ + 0.5);
    row[1] = stress.y / 1e3;
    row[2] = dilatancy * PRESSURE / 1e3;
}

/* In degrees, by Mohr and Coulomb. */
static double angle_of_friction(double stress_ratio)
{
    return asin((stress_ratio - 1) / (stress_ratio + 1)) * 180 / PI;
}

static void report(sample *run, table *curve, double lateral)
{
    double measured = 0, unscaled = 0, peak = 0;
    for (int i = 0; i < curve->row_count; i++) {
        measured += curve->rows[i][1];
        unscaled += curve->rows[i][2];
        peak = fmax(peak, 1e3 * curve->rows[i][1]);
    }
    for (int i = 0; i < curve->row_count; i++) {
        curve->rows[i][2] *= measured / unscaled;
    }
    sample_show_table(run, curve);
    printf("The lateral stress was %.1f kPa, and the peak angle of friction %.1f degrees.\n",
           lateral / 1e3, angle_of_friction(peak / PRESSURE));
    printf(
        "The stress follows Rowe within %.1f%%, for an angle at constant volume of %.1f degrees.\n",
        100 * table_misfit(curve, 1), angle_of_friction(measured / unscaled));
}

static void paint_by_axial_load(const rig *test)
{
    float *shares = allocate(test->count, sizeof *shares);
    scree_bodies_read_loads(test->world, test->grains, test->count, test->loads);
    for (size_t i = 0; i < test->count; i++) {
        shares[i] = -test->loads[i].virial[1] / (5 * PRESSURE * powf(GRAIN, 3));
    }
    paint(test->world, test->grains, test->count, shares);
    free(shares);
}

int main(int argc, char **argv)
{
    const sample_def def = {"A triaxial test of dense grains at 100 kPa, beside Rowe's law.",
                            .bodies = 3000,
                            200,
                            10000000,
                            PACKING_STEPS + ROWS * STEPS_PER_ROW,
                            .plots = true};
    sample run = sample_start(argc, argv, &def);
    scree_world_def settings = scree_world_def_default();
    settings.gravity = vec3(0, 0, 0);
    settings.sleeping = false;
    rig test = {sample_create_world(&run, settings), .count = (size_t)run.options.bodies};
    float side = GRAIN * (1 + cbrtf((float)test.count * PI / (6 * 0.28F)));
    run.camera = (camera){{0.4F * side, 0.35F * side, 0.4F * side}, 0.9F * side, 0.6F, 0.35F};

    scree_body_def grain = scree_body_def_default();
    grain.shape = scree_shape_create_sphere(test.world, GRAIN / 2);
    grain.material = (scree_material){.density = 2500,
                                      .friction = 0.02F,
                                      .id = 1,
                                      .youngs_modulus = 1e9F,
                                      .poisson_ratio = 0.25F};
    grain.user_data = SAND;
    test.grains =
        add_grains(test.world, grain, 0.2F, test.count, (scree_aabb){.upper = {side, side, side}});
    test.loads = allocate(test.count, sizeof *test.loads);
    add_platens(&test, side,
                0.1F * (float)test.count * scree_body_mass(test.world, test.grains[0]));

    table curve = {"A triaxial test at 100 kPa", "axial stress, kPa",
                   .headings = {"axial strain, %", "measured", "Rowe"}};
    scree_vec3 before = {0}, stress = {0};
    double lateral = 0;
    while (curve.row_count < ROWS && sample_step(&run, DT)) {
        int step = run.steps_taken - PACKING_STEPS;
        if (step == 0) {
            start_shearing(&test);
        } else if (step > 0) {
            stress = add_scaled(stress, read_stress(&test), 1.0F / STEPS_PER_ROW);
        }
        if (step > 0 && step % STEPS_PER_ROW == 0) {
            add_row(&curve, stress, before, specimen_size(&test));
            lateral += (stress.x + stress.z) / 2;
            stress = vec3(0, 0, 0);
        }
        before = step % STEPS_PER_ROW == 0 ? specimen_size(&test) : before;
        confine(&test, step < 0);
    }
    if (curve.row_count > 0) {
        report(&run, &curve, lateral / curve.row_count);
    } else {
        printf("The first stress is in at step %d.\n", PACKING_STEPS + STEPS_PER_ROW);
    }
    paint_by_axial_load(&test);
    free(test.loads);
    free(test.grains);
    return sample_finish(&run, true);
}
