/* A scene with lengths times s and times times sqrt(s), for s from 1/1,000 to 100, has the same
 * outcome. The two are stepped side by side.
 *
 * A power of 4 changes only the exponents of all numbers, so an engine with no absolute threshold
 * repeats even a chaotic scene exactly. Any other s rounds differently, and takes a calm scene. */
#include "laws/calm.h"
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

enum { LINKAGE, HEAP, MASONRY, TUMBLER, ELASTIC_ROOM, CALM };

static void build(trial *scene, int kind)
{
    switch (kind) {
    case LINKAGE:
        linkage_build(scene);
        break;
    case HEAP:
        heap_build(scene);
        break;
    case MASONRY:
        masonry_build(scene);
        break;
    case TUMBLER:
        tumbler_build(scene);
        break;
    case ELASTIC_ROOM:
        elastic_room_build(scene);
        break;
    default:
        calm_build(scene);
    }
}

/* m: between the two places of any body's centre, or of the end of its axis. */
static double deviation(const trial *scene, const trial *twin)
{
    double most = scene->body_count == twin->body_count ? 0 : INFINITY;
    for (int i = 0; i < scene->body_count && i < twin->body_count; i++) {
        const solid *form = &scene->bodies[i].solid;
        body_state a = trial_state(scene, i), b = trial_state(twin, i);
        vector arm = vector_scale(form->axis, form->length / 2);
        vector end_a = pose_apply((scree_pose){a.centre, a.rotation}, arm);
        vector end_b = pose_apply((scree_pose){b.centre, b.rotation}, arm);
        most = fmax(most, fmax(vector_distance(a.centre, b.centre), vector_distance(end_a, end_b)));
    }
    return most;
}

static void compare(trial *scene, trial *twin, bool exact)
{
    double thinnest = measure_thinnest(scene), duration = exact ? 3 : 6;
    double fastest = 0;
    int awake_steps[2] = {1, 1};
    while (!(trial_is_asleep(scene) && trial_is_asleep(twin)) && trial_step(scene, duration) &&
           trial_step(twin, INFINITY)) {
        /* Rounding can move an impact, or the end of a slide, into the next step. That shifts what
         * follows by at most a step's travel. Beyond it, 1% of a body is the same place. */
        if (!exact)
            fastest = fmax(fastest, vector_length(trial_state(scene, 0).velocity));
        trial_observe(scene, "deviation", (deviation(scene, twin) - fastest * scene->dt) / thinnest,
                      0.01);
        awake_steps[0] += !trial_is_asleep(scene);
        awake_steps[1] += !trial_is_asleep(twin);
    }
    /* Rounding can also put sleep off by one swing of a dying motion, which is less time than that
     * motion has already had. */
    double ratio = (double)awake_steps[0] / awake_steps[1];
    trial_observe(scene, "time-awake-ratio", fmax(ratio, 1 / ratio), 2);
}

void scale_run(trial *scene)
{
    bool exact = draw_chance(scene, 0.5);
    int kind = exact ? draw_integer(scene, LINKAGE, CALM) : CALM;
    int power = draw_integer(scene, -4, 2);
    double factor = exact ? ldexp(1, 2 * (power + (power >= 0))) : draw_magnitude(scene, 1e-3, 100);
    verdict_describe(scene->result, "s %.4g%s", factor, exact ? " exactly" : "");

    verdict twin_result = {0};
    trial *twin = trial_create(0, scene->options, &twin_result);
    *twin = *scene;
    twin->result = &twin_result;
    twin->options.scale *= factor;
    twin->options.trace = NULL;
    build(scene, kind);
    build(twin, kind);
    compare(scene, twin, exact);
    if (twin_result.error[0])
        snprintf(scene->result->error, sizeof scene->result->error, "%s", twin_result.error);
    trial_destroy(twin);
}
