/* A ring of capsules is threaded on a static bar, and thrown at up to 30 m/s with a spin. It stays
 * on, and its energy never rises by 1% of what it was thrown with and of a fall through its width.
 */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

#define DURATION 1.5 /* s */

/* Along Y. */
static scree_shape draw_bar(trial *scene, float radius, float half_length)
{
    static const char *const names[] = {"capsule", "cylinder", "box"};
    int kind = draw_integer(scene, 0, 2);
    verdict_describe(scene->result, "on a %s %.2g m thick", names[kind], 2 * radius);
    if (kind == 2)
        return scree_shape_create_box(scene->world, (scree_vec3){radius, half_length, radius});
    return kind == 0 ? scree_shape_create_capsule(scene->world, radius, half_length)
                     : scree_shape_create_cylinder(scene->world, radius, half_length);
}

void ring_run(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    double radius = draw_magnitude(scene, 0.05, 1);
    double wire = radius * draw_magnitude(scene, 0.125, 0.4);
    int links = draw_integer(scene, 6, SOLID_MAX_PARTS);
    double speed = draw_magnitude(scene, 1, 30);
    verdict_describe(scene->result, "ring of %d, %.2g x %.2g m, at up to %.2g m/s", links,
                     2 * radius, wire, speed);

    /* Both lie along Z. The bar is longer than the ring can slide. */
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.rotation = rotation_about(X_AXIS, M_PI / 2);
    float thickness = (float)(radius * draw_magnitude(scene, 0.03, 0.3));
    def.shape = draw_bar(scene, thickness, (float)(4 * radius + 2 * speed * DURATION));
    trial_add(scene, def);

    solid form = solid_ring(scene, radius, wire, links);
    scree_quat threaded = def.rotation;
    def = draw_body(scene);
    def.rotation = threaded;
    def.material.friction = (float)draw_uniform(scene, 0, 0.9);
    def.material.restitution = draw_chance(scene, 0.4) ? 0 : (float)draw_uniform(scene, 0, 0.8);
    verdict_describe(scene->result, "e %.2f", def.material.restitution);
    draw_motion(scene, &form, speed, &def);
    trial_add_solid(scene, &form, (vector){0}, def);

    double fall = form.volume * def.material.density * GRAVITY * 2 * radius;
    energy_watch watch = energy_watch_start(scene, measure_energy(scene) + fall);
    while (!trial_is_asleep(scene) && trial_step(scene, DURATION)) {
        energy_watch_observe(&watch, scene, 0.01);
        /* The bar's axis goes through the ring's plane within its circle. */
        body_state ring = trial_state(scene, 0);
        vector normal = vector_rotate(ring.rotation, Y_AXIS);
        vector piercing = {0, 0, vector_dot(ring.centre, normal) / normal.z};
        trial_observe(scene, "off-bar", vector_distance(piercing, ring.centre) / radius, 1);
    }
}
