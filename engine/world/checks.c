#include "world/checks.h"

#include "bodies/state.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

/* Beyond these, products of masses and lengths leave the range of a float. */
#define MAX_COEFFICIENT 1e6F
#define MAX_COHESION 1e12F /* J/m^2 */
#define MIN_MASS 1e-15F    /* kg */
#define MAX_MASS 1e15F
#define MAX_RADII 1e4F
/* A thin plate's largest moment is the sum of the others, and may be rounded up by this share. */
#define MOMENT_ROUNDING 1e-3F

scree_status scree_check_pointer(const char *field, const void *pointer)
{
    return pointer ? SCREE_OK
                   : scree_fail(SCREE_INVALID_ARGUMENT, "%s is NULL; it must not be", field);
}

scree_status scree_check_world(const scree_world *world)
{
    return scree_check_pointer("world", world);
}

scree_status scree_check_array(const char *field, const void *array, size_t count)
{
    return count == 0 ? SCREE_OK : scree_check_pointer(field, array);
}

scree_status scree_check_range(const char *field, float value, float lower, float upper)
{
    if (value >= lower && value <= upper) {
        return SCREE_OK;
    }
    if (upper == FLT_MAX) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "%s is %g; it must be finite and at least %g",
                          field, (double)value, (double)lower);
    }
    return scree_fail(SCREE_INVALID_ARGUMENT, "%s is %g; it must be from %g to %g", field,
                      (double)value, (double)lower, (double)upper);
}

scree_status scree_check_vector(const char *field, scree_vec3 vector)
{
    if (vec3_is_finite(vector)) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT, "%s is (%g, %g, %g); it must be finite", field,
                      (double)vector.x, (double)vector.y, (double)vector.z);
}

scree_status scree_check_point(const char *field, scree_point point)
{
    if (fabs(point.x) <= SCREE_MAX_COORDINATE && fabs(point.y) <= SCREE_MAX_COORDINATE &&
        fabs(point.z) <= SCREE_MAX_COORDINATE) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "%s is (%g, %g, %g); each coordinate must be within %g m of 0", field,
                      point.x, point.y, point.z, SCREE_MAX_COORDINATE);
}

static bool is_span(double lower, double upper)
{
    return lower >= -SCREE_MAX_COORDINATE && lower <= upper && upper <= SCREE_MAX_COORDINATE;
}

scree_status scree_check_box(const char *field, scree_aabb box)
{
    if (is_span(box.lower.x, box.upper.x) && is_span(box.lower.y, box.upper.y) &&
        is_span(box.lower.z, box.upper.z)) {
        return SCREE_OK;
    }
    char corner[32];
    (void)snprintf(corner, sizeof corner, "%s.lower", field);
    SCREE_TRY(scree_check_point(corner, box.lower));
    (void)snprintf(corner, sizeof corner, "%s.upper", field);
    SCREE_TRY(scree_check_point(corner, box.upper));
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "%s.lower is (%g, %g, %g) and %s.upper is (%g, %g, %g); no coordinate of "
                      "lower may be above that of upper",
                      field, box.lower.x, box.lower.y, box.lower.z, field, box.upper.x, box.upper.y,
                      box.upper.z);
}

scree_status scree_check_rotation(const char *field, scree_quat rotation)
{
    if (vec3_is_finite(quat_axis_part(rotation)) && isfinite(rotation.w) &&
        !(vec3_is_zero(quat_axis_part(rotation)) && rotation.w == 0)) {
        return SCREE_OK;
    }
    return scree_fail(
        SCREE_INVALID_ARGUMENT, "%s is (%g, %g, %g, %g); it must be finite and not zero", field,
        (double)rotation.x, (double)rotation.y, (double)rotation.z, (double)rotation.w);
}

scree_status scree_check_body_type(const char *field, scree_body_type type)
{
    if ((unsigned)type <= SCREE_STATIC) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "%s is %d; it must be SCREE_DYNAMIC, SCREE_KINEMATIC or SCREE_STATIC", field,
                      (int)type);
}

scree_status scree_check_body_or_ghost(const scree_world *world, const char *field, scree_body body)
{
    SCREE_TRY(scree_check_world(world));
    if (bodies_contain(&world->bodies, body)) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_HANDLE,
                      "%s has the id %#" PRIx64 ", which %s; it must be a live body of this world",
                      field, body.id, body.id == 0 ? "is null" : "was destroyed or never made");
}

scree_status scree_check_body(const scree_world *world, const char *field, scree_body body)
{
    SCREE_TRY(scree_check_body_or_ghost(world, field, body));
    if (!bodies_is_ghost(&world->bodies, handle_slot(body))) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_HANDLE,
                      "%s has the id %#" PRIx64
                      ", whose body another rank owns; only its user_data can be read here",
                      field, body.id);
}

scree_status scree_check_whole(const scree_world *world, const char *instead)
{
    SCREE_TRY(scree_check_world(world));
    if (!world->bodies.part) {
        return SCREE_OK;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "world is one rank's part of a domain; all its ranks must call %s instead",
                      instead);
}

scree_status scree_check_pair_material(const scree_pair_material *pair)
{
    SCREE_TRY(scree_check_range("pair.friction", pair->friction, 0, MAX_COEFFICIENT));
    SCREE_TRY(scree_check_range("pair.restitution", pair->restitution, 0, MAX_COEFFICIENT));
    SCREE_TRY(
        scree_check_range("pair.rolling_resistance", pair->rolling_resistance, 0, MAX_COEFFICIENT));
    return scree_check_range("pair.cohesion", pair->cohesion, 0, MAX_COHESION);
}

static scree_status check_material(const scree_material *material)
{
    SCREE_TRY(scree_check_range("material.density", material->density, FLT_MIN, FLT_MAX));
    SCREE_TRY(scree_check_range("material.friction", material->friction, 0, MAX_COEFFICIENT));
    SCREE_TRY(scree_check_range("material.restitution", material->restitution, 0, MAX_COEFFICIENT));
    SCREE_TRY(scree_check_range("material.id", (float)material->id, 0, SCREE_MATERIAL_IDS - 1));
    SCREE_TRY(material->youngs_modulus == 0
                  ? SCREE_OK
                  : scree_check_range("material.youngs_modulus, unless 0,",
                                      material->youngs_modulus, 1e-3F, 1e15F));
    SCREE_TRY(scree_check_range("material.poisson_ratio", material->poisson_ratio, 0, 0.5F));
    SCREE_TRY(scree_check_range("material.cohesion", material->cohesion, 0, MAX_COHESION));
    SCREE_TRY(
        scree_check_range("material.cohesion_range", material->cohesion_range, 0, SCREE_MAX_SIZE));
    return scree_check_range("material.rolling_resistance", material->rolling_resistance, 0,
                             MAX_COEFFICIENT);
}

scree_status scree_check_scale(const scree_form *form, float scale)
{
    if (form->kind == SCREE_FORM_PLANE) {
        return scree_check_range("scale", scale, FLT_MIN, FLT_MAX);
    }
    float smallest = form->kind == SCREE_FORM_MESH ? form->outer_radius : form->inner_radius;
    return scree_check_range("scale", scale, float_min(1, SCREE_MIN_SIZE / smallest),
                             float_max(1, SCREE_MAX_SIZE / form->outer_radius));
}

/* A moment's radius of gyration, and the centre's offset, are bounded in radii of the body. */
static scree_status check_mass_properties(const scree_mass_properties *given, float radius)
{
    SCREE_TRY(scree_check_vector("mass_properties.centre", given->centre));
    SCREE_TRY(scree_check_vector("mass_properties.inertia", given->inertia));
    if (given->mass == 0) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_check_range("mass_properties.mass", given->mass, MIN_MASS, MAX_MASS));
    SCREE_TRY(scree_check_range("the length of mass_properties.centre", vec3_length(given->centre),
                                0, float_min(MAX_RADII * radius, SCREE_MAX_SIZE)));
    if (!vec3_is_zero(quat_axis_part(given->axes)) || given->axes.w != 0) {
        SCREE_TRY(scree_check_rotation("mass_properties.axes", given->axes));
    }
    scree_vec3 moments = given->inertia;
    if (vec3_is_zero(moments)) {
        return SCREE_OK;
    }
    float largest = vec3_largest(moments);
    if (vec3_smallest(moments) <= 0 ||
        largest * (2 - MOMENT_ROUNDING) > moments.x + moments.y + moments.z) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "mass_properties.inertia is (%g, %g, %g), which no body has; each moment "
                          "must be above 0, and at most the sum of the other two",
                          (double)moments.x, (double)moments.y, (double)moments.z);
    }
    float unit = given->mass * radius * radius;
    const float range = MAX_RADII * MAX_RADII;
    const char *field = "a moment of mass_properties.inertia";
    SCREE_TRY(scree_check_range(field, vec3_smallest(moments), unit / range, unit * range));
    return scree_check_range(field, largest, unit / range, unit * range);
}

static scree_status check_form(const scree_form *form, const scree_body_def *def)
{
    bool solid = form->kind != SCREE_FORM_PLANE && form->kind != SCREE_FORM_MESH;
    if (def->type == SCREE_DYNAMIC && !solid) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "shape is a %s, which has no mass; type must be SCREE_STATIC or "
                          "SCREE_KINEMATIC, not SCREE_DYNAMIC",
                          form->kind == SCREE_FORM_PLANE ? "plane" : "mesh or height field");
    }
    SCREE_TRY(scree_check_scale(form, def->scale));
    SCREE_TRY(
        check_mass_properties(&def->mass_properties, solid ? form->outer_radius * def->scale : 1));
    float mass = def_mass(def, form);
    if (def->type == SCREE_DYNAMIC && !(mass >= MIN_MASS && mass <= MAX_MASS)) {
        return scree_fail(
            SCREE_INVALID_ARGUMENT,
            "material.density %g and scale %g give a mass of %g kg; it must be from %g to %g kg",
            (double)def->material.density, (double)def->scale, (double)mass, (double)MIN_MASS,
            (double)MAX_MASS);
    }
    return SCREE_OK;
}

scree_status scree_check_body_def(const scree_world *world, const scree_body_def *def)
{
    SCREE_TRY(scree_check_body_type("type", def->type));
    if ((unsigned)def->ccd > SCREE_CCD_DISCRETE) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "ccd is %d; it must be one of the four SCREE_CCD_ modes", (int)def->ccd);
    }
    SCREE_TRY(scree_check_range("scale", def->scale, FLT_MIN, FLT_MAX));
    SCREE_TRY(scree_check_point("position", def->position));
    SCREE_TRY(scree_check_rotation("rotation", def->rotation));
    SCREE_TRY(scree_check_vector("linear_velocity", def->linear_velocity));
    SCREE_TRY(scree_check_vector("angular_velocity", def->angular_velocity));
    SCREE_TRY(check_material(&def->material));
    SCREE_TRY(scree_check_range("the length of surface_velocity",
                                vec3_length(def->surface_velocity), 0, SCREE_MAX_SPEED));
    SCREE_TRY(scree_check_range("linear_damping", def->linear_damping, 0, FLT_MAX));
    SCREE_TRY(scree_check_range("angular_damping", def->angular_damping, 0, FLT_MAX));
    SCREE_TRY(scree_check_range("gravity_scale", def->gravity_scale, -FLT_MAX, FLT_MAX));
    if (def->locks > (SCREE_LOCKS_ALONG | SCREE_LOCKS_ABOUT)) {
        return scree_fail(SCREE_INVALID_ARGUMENT,
                          "locks is %" PRIu32 "; it must be a sum of the six SCREE_LOCK_ bits",
                          def->locks);
    }
    SCREE_TRY(scree_check_vector("one_way", def->one_way));
    uint32_t shape;
    SCREE_TRY(scree_shape_store_find(&world->shapes, def->shape, false, "shape", &shape));
    const scree_form *form = shape_store_form(&world->shapes, shape);
    SCREE_TRY(check_form(form, def));
    if (!world->bodies.rows.cell || def->type != SCREE_DYNAMIC) {
        return SCREE_OK;
    }
    float radius = form->outer_radius * def->scale;
    if (def->mass_properties.mass > 0) {
        radius += vec3_length(
            vec3_add_scaled(def->mass_properties.centre, form->mass.centroid, -def->scale));
    }
    return scree_check_fit(&world->bodies.cell, radius);
}

typedef struct checking {
    scree_item_check check;
    const void *context;
    atomic_size_t first_bad;
} checking;

static void check_items(void *context, scree_range range)
{
    checking *job = context;
    for (size_t i = range.first; i < range.end; i++) {
        if (job->check(job->context, i) != SCREE_OK) {
            size_t known = atomic_load(&job->first_bad);
            while (i < known && !atomic_compare_exchange_weak(&job->first_bad, &known, i)) {
            }
            return;
        }
    }
}

scree_status scree_check_each(const scree_world *world, size_t count, scree_item_check check,
                              const void *context)
{
    if (count > INT32_MAX) {
        return scree_fail(SCREE_LIMIT_EXCEEDED, "count is %zu; it must be at most %d", count,
                          INT32_MAX);
    }
    scree_team team = scree_world_team(world);
    checking job = {check, context, count};
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, check_items, &job);
    size_t bad = atomic_load(&job.first_bad);
    if (bad == count) {
        return SCREE_OK;
    }
    /* The message may be on another thread, so the check is run again here. */
    scree_status status = check(context, bad);
    if (count > 1) {
        scree_note_item(bad);
    }
    return status;
}

typedef struct handle_list {
    const scree_world *world;
    const scree_body *bodies;
    atomic_bool repeats;
} handle_list;

static scree_status check_handle(const void *context, size_t index)
{
    const handle_list *list = context;
    return scree_check_body(list->world, "body", list->bodies[index]);
}

scree_status scree_check_bodies(const scree_world *world, const scree_body *bodies, size_t count)
{
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_array("bodies", bodies, count));
    handle_list list = {.world = world, .bodies = bodies};
    return scree_check_each(world, count, check_handle, &list);
}

/* Returns whether this call has named it before. */
static bool stamp(const scree_bodies *bodies, scree_body body)
{
    _Atomic uint32_t *own = &bodies->slots.items[handle_slot(body)].stamp;
    return atomic_exchange_explicit(own, bodies->stamp, memory_order_relaxed) == bodies->stamp;
}

static void stamp_items(void *context, scree_range range)
{
    handle_list *list = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (stamp(&list->world->bodies, list->bodies[i])) {
            atomic_store(&list->repeats, true);
        }
    }
}

static void next_stamp(scree_bodies *bodies)
{
    if (++bodies->stamp == 0) {
        for (size_t slot = 0; slot < bodies->slots.count; slot++) {
            atomic_store(&bodies->slots.items[slot].stamp, 0);
        }
        bodies->stamp = 1;
    }
}

scree_status scree_check_distinct_bodies(scree_world *world, const scree_body *bodies, size_t count)
{
    SCREE_TRY(scree_check_bodies(world, bodies, count));
    if (count < 2) {
        return SCREE_OK;
    }
    scree_team team = scree_world_team(world);
    handle_list list = {.world = world, .bodies = bodies};
    next_stamp(&world->bodies);
    scree_parallel_ranges(&team, count, SCREE_ITEMS_PER_JOB, stamp_items, &list);
    if (!atomic_load(&list.repeats)) {
        return SCREE_OK;
    }
    next_stamp(&world->bodies);
    size_t index = 0;
    while (!stamp(&world->bodies, bodies[index])) {
        index++;
    }
    return scree_fail(SCREE_INVALID_ARGUMENT,
                      "bodies[%zu] has the id %#" PRIx64
                      " of an earlier item; each body may be given once",
                      index, bodies[index].id);
}
