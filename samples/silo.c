/* Drains grains from four mesh silos, and compares the flow rates with Beverloo's law. Shows small
 * bodies, an emitter, a sink, wall loads and checkpoints.
 *
 * The grains settle on shut gates. The gates open, and emitters keep the level up until the flow is
 * under way. Then the level falls, and the flow is weighed over two equal spans. */
#include "support/beverloo.h"
#include "support/checkpoint.h"
#include "support/sample.h"
#include "support/vessel.h"

#include <inttypes.h>

#define GRAIN 0.004F /* m: the mean diameter */
#define SMALLEST_GRAIN 0.003F
#define LARGEST_GRAIN 0.005F
#define DENSITY 2500.0F /* kg/m^3, of glass */
#define GRAVITY 9.81F
#define DT 0.002F /* s: a grain that leaves moves half its width in a step */

#define SINK_DEPTH (15 * GRAIN) /* below the outlet */
#define POUR_SPEED 0.7F         /* m/s */

/* The steps at which things happen. */
enum { SETTLED = 150, GATES_OPEN = 190, FEED_STOPS = 270, HALF_WAY = 420, WEIGHING_ENDS = 570 };

/* A bed that is refined after it has landed swells, and then its walls press it down instead of
 * holding it up. So the sub-steps are fixed until the loads have been read. */
enum { SETTLING_SUBSTEPS = 8 };

enum { MOST_SILOS = 4, STEPS_PER_CHECKPOINT = 100, TRIES_PER_GRAIN = 4 };

typedef struct silo {
    vessel walls;
    scree_body gate;
    float outlet;                              /* m; 0 for a user's mesh */
    float emitter_height;                      /* m above the foot */
    int owed;                                  /* grains that left, and are yet to be replaced */
    double filled, poured, drained;            /* kg so far */
    double drained_at[3];                      /* kg, at FEED_STOPS, HALF_WAY and WEIGHING_ENDS */
    double held;                               /* kg, at FEED_STOPS */
    double wall_load, floor_load, wall_thrust; /* N, at rest: downwards, downwards and outwards */
} silo;

/* All that a checkpoint needs beside the world. */
typedef struct experiment {
    silo silos[MOST_SILOS];
    int silo_count, step;
    scree_shape ball; /* the largest grain */
    uint64_t seed;
    double bulk_density; /* kg/m^3 */
    camera camera;
} experiment;

/* Each silo's inside. It follows from the walls, so a checkpoint leaves it out. */
static interior *insides[MOST_SILOS];

/* ---- Setting up ------------------------------------------------------------------------------ */

static interior *find_inside(const scree_world *world, const experiment *lab, const vessel *walls)
{
    return vessel_find_inside(world, walls, lab->ball, SMALLEST_GRAIN / LARGEST_GRAIN);
}

static const interior *inside_of(const scree_world *world, const experiment *lab, const silo *bin)
{
    interior **inside = &insides[bin - lab->silos];
    *inside = *inside ? *inside : find_inside(world, lab, &bin->walls);
    return *inside;
}

static scree_body_def grain_at(experiment *lab, scree_vec3 place, uint32_t colour)
{
    scree_body_def def = scree_body_def_default();
    def.shape = lab->ball;
    def.scale = random_between(&lab->seed, SMALLEST_GRAIN, LARGEST_GRAIN) / LARGEST_GRAIN;
    def.position = to_point(place);
    def.material.density = DENSITY;
    def.user_data = colour;
    return def;
}

static void fill(scree_world *world, experiment *lab, silo *bin, size_t wanted)
{
    scree_vec3 *places = allocate(wanted, sizeof *places);
    size_t count = vessel_list_places(world, &bin->walls, inside_of(world, lab, bin), lab->ball,
                                      LARGEST_GRAIN, places, wanted);
    for (size_t i = 0; i < count; i++) {
        float stratum = fabsf(1 - fmodf(4 * (float)i / (float)count + 1, 2));
        scree_body_def def = grain_at(lab, places[i], palette(stratum));
        def.linear_velocity = vec3(random_between(&lab->seed, -0.05F, 0.05F), 0,
                                   random_between(&lab->seed, -0.05F, 0.05F));
        bin->filled += scree_body_mass(world, add_body(world, &def));
        bin->emitter_height = places[i].y - bin->walls.foot.y;
    }
    free(places);
}

static void add_gate_and_sink(scree_world *world, const experiment *lab, silo *bin)
{
    scree_vec3 half = vec3(bin->walls.size.x / 2, GRAIN / 2, bin->walls.size.z / 2);
    scree_body_def gate =
        static_box(world, add_scaled(bin->walls.foot, Y_AXIS, -0.51F * GRAIN), half, SLATE);
    bin->gate = add_body(world, &gate);

    half = vec3(half.x + 2 * GRAIN, SINK_DEPTH, half.z + 2 * GRAIN);
    scree_body_def sink =
        static_box(world, add_scaled(bin->walls.foot, Y_AXIS, -2 * SINK_DEPTH), half, SLATE);
    sink.sensor = true;
    sink.user_data = (uint64_t)(bin - lab->silos);
    add_body(world, &sink);
}

/* Each silo is just wide enough for its walls not to steer the flow, and all have one shape. */
static void build_row(scree_world *world, experiment *lab, int grains)
{
    static const float outlets[MOST_SILOS] = {8, 12, 16, 20}; /* grains */
    float widths[MOST_SILOS];
    float cubes = 0;
    for (int i = 0; i < MOST_SILOS; i++) {
        widths[i] = (1.5F * outlets[i] + 10) * GRAIN;
        cubes += powf(widths[i], 3);
    }
    float loose_volume = (float)grains * 0.71F * powf(LARGEST_GRAIN, 3); /* on the lattice */
    float slenderness = loose_volume / (PI / 4 * cubes);
    float edge = 0;
    for (int i = 0; i < MOST_SILOS; i++) {
        silo *bin = &lab->silos[lab->silo_count++];
        bin->outlet = outlets[i] * GRAIN;
        bin->walls = vessel_add_cylinder(world, vec3(edge + widths[i] / 2, 0, 0), widths[i],
                                         1.2F * slenderness * widths[i] + 3 * GRAIN, bin->outlet);
        add_gate_and_sink(world, lab, bin);
        fill(world, lab, bin, (size_t)ceilf((float)grains * powf(widths[i], 3) / cubes));
        edge += widths[i] + 6 * GRAIN;
    }
    float top = lab->silos[MOST_SILOS - 1].walls.size.y;
    lab->camera = (camera){{edge / 2, (top - SINK_DEPTH) / 2, 0},
                           fmaxf(0.33F * edge, 0.62F * (top + SINK_DEPTH)),
                           .pitch = 0.3F};
}

static void build_one(scree_world *world, experiment *lab, vessel walls, int grains)
{
    printf("The mesh is %g by %g mm, and %g mm high.\n", 1e3 * walls.size.x, 1e3 * walls.size.z,
           1e3 * walls.size.y);
    /* Legs or a skirt may reach below the outlet, where the gate goes. */
    interior *inside = find_inside(world, lab, &walls);
    walls.foot.y += interior_clearance(inside);
    walls.size.y -= interior_clearance(inside);
    free(inside);

    silo *bin = &lab->silos[lab->silo_count++];
    bin->walls = walls;
    add_gate_and_sink(world, lab, bin);
    fill(world, lab, bin, (size_t)grains);
    if (bin->filled == 0) {
        fail("no grain fits in the mesh. It must be hollow, upright and walled all round: check "
             "--up (CAD files mostly need z) and --scale");
    }
    lab->camera = (camera){{0, walls.foot.y + (walls.size.y - SINK_DEPTH) / 2, 0},
                           0.6F * (length(walls.size) + SINK_DEPTH),
                           .pitch = 0.3F};
}

/* ---- Running --------------------------------------------------------------------------------- */

/* The sink: a sensor, whose events name the grains to weigh and destroy. */
static void drain(scree_world *world, experiment *lab)
{
    size_t count = 0;
    scree_event *events = read_events(world, &count);
    for (const scree_event *event = events; event < events + count; event++) {
        /* A grain can enter two sinks in one step. */
        if (event->type == SCREE_SENSOR_ENTER && scree_body_exists(world, event->b)) {
            silo *bin = &lab->silos[scree_body_user_data(world, event->a)];
            bin->drained += scree_body_mass(world, event->b);
            bin->owed++;
            scree_body_destroy(world, event->b);
        }
    }
    free(events);
}

/* The emitter: it replaces the grains that left, at random places that a query finds free. */
static void pour(scree_world *world, experiment *lab, silo *bin)
{
    for (int tries = TRIES_PER_GRAIN * bin->owed; tries > 0 && bin->owed > 0; tries--) {
        scree_vec3 place = bin->walls.foot;
        place.x += bin->walls.size.x * random_between(&lab->seed, -0.5F, 0.5F);
        place.z += bin->walls.size.z * random_between(&lab->seed, -0.5F, 0.5F);
        place.y += bin->emitter_height * random_between(&lab->seed, 0.8F, 1);
        if (vessel_has_room(world, inside_of(world, lab, bin), lab->ball, place)) {
            scree_body_def def = grain_at(lab, place, SAND);
            def.linear_velocity.y = -POUR_SPEED;
            bin->poured += scree_body_mass(world, add_body(world, &def));
            bin->owed--;
        }
    }
}

/* Adds this step's part of the mean loads on a body. */
static void add_loads(const scree_world *world, silo *bin, scree_body body)
{
    size_t count = scree_body_read_contacts(world, body, NULL, 0);
    scree_contact *contacts = allocate(count, sizeof *contacts);
    scree_body_read_contacts(world, body, contacts, count);
    for (const scree_contact *contact = contacts; contact < contacts + count; contact++) {
        scree_vec3 force = scaled(contact->force, 1.0F / (GATES_OPEN - SETTLED));
        bool on_floor = contact->normal.y < -0.99F;
        *(on_floor ? &bin->floor_load : &bin->wall_load) -= force.y;
        bin->wall_thrust += on_floor ? 0 : dot(force, contact->normal);
    }
    free(contacts);
}

/* Weighs the grains whose centres lie in a box, which is well inside the packing. */
static double measure_bulk_density(const scree_world *world, const silo *bin)
{
    scree_vec3 half =
        vec3(0.3F * bin->walls.size.x, 0.2F * bin->emitter_height, 0.3F * bin->walls.size.z);
    scree_vec3 centre = add_scaled(bin->walls.foot, Y_AXIS, 0.3F * bin->emitter_height);
    scree_aabb box = {to_point(subtract(centre, half)), to_point(add(centre, half))};
    size_t count = scree_overlap_aabb(world, box, NULL, NULL, 0);
    scree_body *grains = allocate(count, sizeof *grains);
    scree_overlap_aabb(world, box, NULL, grains, count);
    double mass = 0;
    for (size_t i = 0; i < count; i++) {
        scree_vec3 offset = subtract(to_vec3(scree_body_pose(world, grains[i]).position), centre);
        if (fabsf(offset.x) < half.x && fabsf(offset.y) < half.y && fabsf(offset.z) < half.z) {
            mass += scree_body_mass(world, grains[i]);
        }
    }
    free(grains);
    return mass / (8 * half.x * half.y * half.z);
}

/* With the gate still shut. A few grains may sit in corners that the inside's survey missed. */
static void check_grains_stayed(const scree_world *world, const experiment *lab, const silo *bin)
{
    size_t count = scree_world_list_bodies(world, NULL, 0);
    scree_body *bodies = allocate(count, sizeof *bodies);
    scree_world_list_bodies(world, bodies, count);
    double held = 0;
    for (size_t i = 0; i < count; i++) {
        scree_vec3 place = to_vec3(scree_body_pose(world, bodies[i]).position);
        if (interior_holds(inside_of(world, lab, bin), world, place)) {
            held += scree_body_mass(world, bodies[i]);
        }
    }
    free(bodies);
    if (held < 0.9 * bin->filled) {
        fail("%.0f%% of the grains left the mesh while its outlet was shut. It has a hole in its "
             "side, or is not upright: check --up",
             100 * (1 - held / bin->filled));
    }
}

static void follow_schedule(scree_world *world, experiment *lab, silo *bin)
{
    if (lab->step >= SETTLED && lab->step < GATES_OPEN) {
        add_loads(world, bin, bin->walls.body);
        add_loads(world, bin, bin->gate);
    } else if (lab->step == GATES_OPEN) {
        lab->bulk_density = measure_bulk_density(world, bin); /* the last silo is the largest */
        if (lab->silo_count == 1) {
            check_grains_stayed(world, lab, bin);
        }
        scree_body_destroy(world, bin->gate);
    } else if (lab->step < FEED_STOPS) {
        pour(world, lab, bin);
    } else if (lab->step == FEED_STOPS) {
        bin->drained_at[0] = bin->drained;
        bin->held = bin->filled + bin->poured - bin->drained;
    } else if (lab->step == HALF_WAY) {
        bin->drained_at[1] = bin->drained;
    } else if (lab->step == WEIGHING_ENDS) {
        bin->drained_at[2] = bin->drained;
    }
}

/* ---- Reporting ------------------------------------------------------------------------------- */

static void report_loads(const experiment *lab)
{
    printf("\nAt rest, before the gates opened:\n\n");
    printf("  silo  weight N  on the floor  on the wall  carried  against the wall N\n");
    for (int i = 0; i < lab->silo_count; i++) {
        const silo *bin = &lab->silos[i];
        double weight = bin->filled * GRAVITY;
        printf("  %4d  %8.2f  %11.1f%%  %10.1f%%  %6.1f%%  %18.2f\n", i + 1, weight,
               100 * bin->floor_load / weight, 100 * bin->wall_load / weight,
               100 * (bin->floor_load + bin->wall_load) / weight, bin->wall_thrust);
    }
}

static discharge discharge_of(const silo *bin)
{
    const double span = (HALF_WAY - FEED_STOPS) * DT;
    const double *drained = bin->drained_at;
    return (discharge){bin->outlet, (drained[1] - drained[0]) / span,
                       (drained[2] - drained[1]) / span, (drained[2] - drained[0]) / bin->held};
}

/* For a user's mesh. */
static void report_flow(const silo *bin)
{
    discharge flow = discharge_of(bin);
    if (bin->drained == 0) {
        fail("nothing flowed. The mesh needs an outlet below, several grains wide: check --up and "
             "--scale");
    }
    /* One with a flat floor runs empty with a heap left round its outlet. */
    bool mostly_gone = bin->drained_at[2] > (bin->filled + bin->poured) / 2;
    if (flow.level_fall > 0.9 || (mostly_gone && flow.late_rate <= 0.75 * flow.early_rate)) {
        fail("the mesh ran empty before its flow could be weighed. It needs more --bodies or a "
             "narrower outlet, or is not upright: check --up (CAD files mostly need z)");
    }
    if (flow.late_rate <= flow.early_rate / 2) {
        fail("the flow stopped after %.1f g. Grains jam in an outlet under about 20 mm wide: check "
             "--scale and --up",
             1e3 * bin->drained);
    }
    printf("\nThe flow was %.1f g/s early and %.1f g/s late, as the level fell by %.0f%%.\n",
           1e3 * flow.early_rate, 1e3 * flow.late_rate, 100 * flow.level_fall);
}

static void report(const scree_world *world, const experiment *lab)
{
    discharge flows[MOST_SILOS] = {0};
    double drained = 0;
    bool ran_low = false;
    for (int i = 0; i < lab->silo_count; i++) {
        flows[i] = discharge_of(&lab->silos[i]);
        drained += lab->silos[i].drained;
        ran_low |= flows[i].level_fall > 0.75 || flows[i].late_rate < flows[i].early_rate / 2 ||
                   flows[i].late_rate == 0;
    }
    printf("At step %d, %.1f g have drained. The world's hash is %016" PRIx64 ".\n", lab->step,
           1e3 * drained, scree_world_hash(world));
    if (lab->step >= GATES_OPEN) {
        report_loads(lab);
    }
    if (lab->step < WEIGHING_ENDS) {
        printf("\nThe flow rates are in at step %d.\n", WEIGHING_ENDS);
    } else if (lab->silo_count > 1 && ran_low) {
        printf("\nA silo ran too low for a steady flow. Beverloo's law needs more --bodies.\n");
    } else if (lab->silo_count > 1) {
        beverloo_report(flows, (size_t)lab->silo_count, (bulk){GRAIN, lab->bulk_density, GRAVITY});
    } else {
        report_flow(&lab->silos[0]);
    }
}

int main(int argc, char **argv)
{
    const char *mesh = NULL;
    const char *up = "y";
    const char *checkpoint = NULL;
    const char *resume = NULL;
    float scale = 1;
    const sample_option options[] = {
        {"mesh", "FILE", "Drain your own hopper, from an STL, OBJ, PLY, glTF or 3MF file",
         .text = &mesh},
        {"scale", "S", "Metres in its unit: 0.001 for millimetres (default: 1)",
         .positive = &scale},
        {"up", "AXIS", "Its upward axis: x, y or z (default: y)", .text = &up},
        {"checkpoint", "FILE", "Save the run every 100 steps, and when it ends",
         .text = &checkpoint},
        {"resume", "FILE", "Go on from a checkpoint", .text = &resume},
        {0}};
    const sample_def def = {"Drains grains of 3 to 5 mm from silos, beside Beverloo's law.",
                            .bodies = 100000, MOST_SILOS, 100000000, .options = options};
    sample run = sample_start(argc, argv, &def);
    experiment lab = {0};
    if (resume) {
        run.world = checkpoint_load(resume, run.options.threads, &lab, sizeof lab);
    } else {
        scree_world_def settings = scree_world_def_default();
        settings.substeps = settings.max_substeps = SETTLING_SUBSTEPS;
        sample_create_world(&run, settings);
        lab.ball = scree_shape_create_sphere(run.world, LARGEST_GRAIN / 2);
        if (mesh) {
            build_one(run.world, &lab, vessel_add_file(run.world, mesh, scale, up),
                      run.options.bodies);
        } else {
            build_row(run.world, &lab, run.options.bodies);
        }
    }
    run.camera = lab.camera;
    run.steps = lab.step < WEIGHING_ENDS ? WEIGHING_ENDS - lab.step : 0;

    while (sample_step(&run, DT)) {
        lab.step++;
        if (lab.step == GATES_OPEN) {
            scree_world_def usual = scree_world_def_default();
            scree_world_set_accuracy(run.world, usual.substeps, usual.max_substeps,
                                     usual.tolerance);
        }
        drain(run.world, &lab);
        for (int i = 0; i < lab.silo_count; i++) {
            follow_schedule(run.world, &lab, &lab.silos[i]);
        }
        if (checkpoint && lab.step % STEPS_PER_CHECKPOINT == 0) {
            checkpoint_save(checkpoint, run.world, &lab, sizeof lab);
        }
    }
    if (checkpoint) {
        checkpoint_save(checkpoint, run.world, &lab, sizeof lab);
    }
    report(run.world, &lab);
    return sample_finish(&run, true);
}
