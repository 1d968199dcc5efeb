#include "bodies/state.h"

#include "bodies/inertia.h"

#include <float.h>

/* A plane's extent: past every coordinate, yet its square is finite. */
#define BOUNDLESS 1e12F /* m */

scree_quat scree_unit_rotation(scree_quat rotation)
{
    double x = rotation.x;
    double y = rotation.y;
    double z = rotation.z;
    double w = rotation.w;
    double length = sqrt(x * x + y * y + z * z + w * w);
    if (fabs(length - 1) <= 2 * (double)FLT_EPSILON) {
        return rotation;
    }
    return (scree_quat){(float)(x / length), (float)(y / length), (float)(z / length),
                        (float)(w / length)};
}

static uint32_t mode_flags(const scree_body_def *def)
{
    static const uint32_t of_type[] = {
        [SCREE_KINEMATIC] = SCREE_IS_KINEMATIC, [SCREE_STATIC] = SCREE_IS_STATIC};
    static const uint32_t of_ccd[] = {[SCREE_CCD_BULLET] = SCREE_IS_BULLET,
                                      [SCREE_CCD_SPECULATIVE] = SCREE_IS_UNSWEPT,
                                      [SCREE_CCD_DISCRETE] = SCREE_IS_UNSWEPT | SCREE_IS_DISCRETE};
    return of_type[def->type] | of_ccd[def->ccd] | (def->sensor ? SCREE_IS_SENSOR : 0U);
}

static uint32_t feature_flags(const scree_body_def *def)
{
    bool damped = def->linear_damping != 0 || def->angular_damping != 0 || def->gravity_scale != 1;
    bool filters = def->category != 1 || def->mask != UINT64_MAX || def->group != 0;
    return (def->contact_events ? SCREE_HAS_EVENTS : 0U) | (filters ? SCREE_HAS_FILTER : 0U) |
           (damped ? SCREE_IS_DAMPED : 0U) | (vec3_is_zero(def->one_way) ? 0U : SCREE_IS_ONE_WAY);
}

static bool is_anisotropic(const scree_form *form)
{
    float largest = vec3_largest(form->mass.inertia);
    return largest - vec3_smallest(form->mass.inertia) > 1e-5F * largest;
}

/* A body with a locked turn does not tumble, as that would take a torque about the locked axis. */
static uint32_t dynamic_flags(const scree_body_def *def, const scree_form *form)
{
    bool has_inertia = def->mass_properties.mass > 0 && !vec3_is_zero(def->mass_properties.inertia);
    bool off_centre = def->mass_properties.mass > 0 && !vec3_is_zero(def->mass_properties.centre);
    bool tumbles = is_anisotropic(form) && !(def->locks & SCREE_LOCKS_ABOUT);
    return (has_inertia ? SCREE_HAS_INERTIA : 0U) | (tumbles ? SCREE_IS_ANISOTROPIC : 0U) |
           (off_centre ? SCREE_IS_OFF_CENTRE : 0U) | (def->locks != 0 ? SCREE_HAS_LOCKS : 0U) |
           (def->locks & SCREE_LOCKS_ALONG ? SCREE_IS_DAMPED : 0U);
}

/* The extent and the outer radius about `centre`, at scale 1. */
static scree_extent extent_about(const scree_form *form, scree_vec3 centre, float *radius)
{
    if (form->kind == SCREE_FORM_PLANE) {
        *radius = BOUNDLESS;
        return (scree_extent){vec3_splat(BOUNDLESS), 0};
    }
    *radius = form->outer_radius + vec3_length(vec3_sub(form->mass.centroid, centre));
    if (form->kind <= SCREE_FORM_BOX) {
        return (scree_extent){form->core, form->radius};
    }
    return (scree_extent){
        vec3_max(vec3_sub(form->bounds.upper, centre), vec3_sub(centre, form->bounds.lower)), 0};
}

void scree_body_launch(scree_velocity *velocity, uint32_t flags, uint32_t locks, scree_vec3 linear,
                       scree_vec3 angular, bool planar)
{
    if (flags & SCREE_IS_STATIC) {
        linear = angular = vec3_splat(0);
    } else if (planar && !(flags & SCREE_IS_KINEMATIC)) {
        linear.z = angular.x = angular.y = 0;
    }
    velocity->linear = vec3_unlocked(linear, locks);
    velocity->angular = spin_unlocked(angular, locks);
}

scree_row scree_row_from_def(const scree_materials *materials, const scree_body_def *def,
                             uint32_t slot, uint32_t shape, const scree_form *form, bool planar)
{
    bool dynamic = def->type == SCREE_DYNAMIC;
    float scale = form->kind == SCREE_FORM_PLANE ? 1 : def->scale;
    scree_vec3 centre = dynamic ? form->mass.centroid : vec3_splat(0);

    scree_row row = {.rotation = scree_unit_rotation(def->rotation)};
    row.position = point_add(def->position, quat_rotate(row.rotation, vec3_scale(centre, scale)));
    scree_extent extent = extent_about(form, centre, &row.velocity.radius);
    row.extent = (scree_extent){vec3_scale(extent.core, scale), extent.rounding * scale};
    row.velocity.radius *= scale;
    row.surface = (scree_surface){.friction_root = sqrtf(def->material.friction),
                                  .restitution = def->material.restitution,
                                  .size = float_min(form->inner_radius, SCREE_MAX_SIZE) * scale};
    row.tag =
        (scree_tag){slot, (uint32_t)form->kind | mode_flags(def) | feature_flags(def), shape, 0};
    row.tag.flags |=
        scree_material_flags(materials, &def->material, def->surface_velocity, dynamic);
    if (dynamic) {
        row.velocity.inverse_mass = 1.0F / def_mass(def, form);
        row.tag.flags |= dynamic_flags(def, form);
    }
    scree_body_launch(&row.velocity, row.tag.flags, dynamic ? def->locks : 0, def->linear_velocity,
                      def->angular_velocity, planar);
    row_set_resting_reach(&row.tag, &row.surface, row.velocity.radius);
    if (def->type == SCREE_STATIC) {
        row.surface.travel = def->material.cohesion_range;
        row.tag.reach += row.surface.travel;
    }
    return row;
}

void scree_slot_from_def(scree_slot *slot, const scree_body_def *def)
{
    slot->scale = def->scale;
    slot->material = def->material;
    slot->surface_velocity = def->surface_velocity;
    slot->linear_damping = def->linear_damping;
    slot->angular_damping = def->angular_damping;
    slot->gravity_scale = def->gravity_scale;
    slot->group = def->group;
    slot->category = def->category;
    slot->mask = def->mask;
    slot->user_data = def->user_data;
}

static scree_ccd ccd_of(uint32_t flags)
{
    if (flags & SCREE_IS_UNSWEPT) {
        return flags & SCREE_IS_DISCRETE ? SCREE_CCD_DISCRETE : SCREE_CCD_SPECULATIVE;
    }
    return flags & SCREE_IS_BULLET ? SCREE_CCD_BULLET : SCREE_CCD_CONTINUOUS;
}

static scree_body_type type_of(uint32_t flags)
{
    if (flags & SCREE_IS_ANCHORED) {
        return flags & SCREE_IS_STATIC ? SCREE_STATIC : SCREE_KINEMATIC;
    }
    return SCREE_DYNAMIC;
}

scree_body_def scree_body_to_def(const scree_bodies *bodies, uint32_t row)
{
    const scree_tag *tag = &bodies->rows.tag[row];
    const scree_slot *slot = bodies_slot_of(bodies, row);
    scree_pose pose = body_pose(bodies, row);
    scree_body_def def = {.type = type_of(tag->flags),
                          .shape = shape_store_handle(bodies->shapes, bodies_shape(bodies, row)),
                          .scale = slot->scale,
                          .position = pose.position,
                          .rotation = pose.rotation,
                          .linear_velocity = bodies->rows.velocity[row].linear,
                          .angular_velocity = bodies->rows.velocity[row].angular,
                          .material = slot->material,
                          .linear_damping = slot->linear_damping,
                          .angular_damping = slot->angular_damping,
                          .gravity_scale = slot->gravity_scale,
                          .ccd = ccd_of(tag->flags),
                          .category = slot->category,
                          .mask = slot->mask,
                          .sensor = (tag->flags & SCREE_IS_SENSOR) != 0,
                          .contact_events = (tag->flags & SCREE_HAS_EVENTS) != 0,
                          .user_data = slot->user_data,
                          .group = slot->group,
                          .surface_velocity = slot->surface_velocity};
    const scree_traits *traits = tagged_traits(bodies, tag->shape);
    if (traits) {
        def.mass_properties = traits->mass_properties;
        def.locks = traits->locks;
        def.one_way = traits->one_way;
    }
    return def;
}

void scree_body_place(scree_bodies *bodies, uint32_t row, scree_pose pose)
{
    scree_quat rotation = scree_unit_rotation(pose.rotation);
    bodies->rows.rotation[row] = rotation;
    bodies->rows.position[row] =
        point_add(pose.position, quat_rotate(rotation, body_centre(bodies, row)));
    rows_admit(&bodies->rows, row);
}

scree_vec3 scree_body_spin_from(const scree_bodies *bodies, uint32_t row, scree_vec3 impulse,
                                bool planar)
{
    if (bodies_locks(bodies, row) & SCREE_LOCKS_ABOUT) {
        const uint32_t at[SCREE_LANES] = {row, row, row, row, row, row, row, row};
        scree_wide_velocity velocity = gather_velocity(bodies->rows.velocity, at);
        scree_wide_principal principal = gather_principal(bodies, at);
        scree_wide_symmetric inverse = gather_inverse_inertia(
            bodies, at, &principal, SCREE_GATHER(bodies->rows.rotation, at), &velocity, planar);
        scree_wide3 spin = symmetric_apply(&inverse, wide3_splat(impulse));
        return wide3_lane(&spin, 0);
    }
    const scree_form_mass *mass = &bodies_form(bodies, row)->mass;
    float scale = bodies_slot_of(bodies, row)->scale;
    float factor = bodies->rows.velocity[row].inverse_mass / (scale * scale);
    scree_quat axes = quat_mul(bodies->rows.rotation[row], mass->principal);
    if (planar) {
        scree_vec3 z = quat_unrotate(axes, vec3(0, 0, 1));
        return vec3(0, 0, impulse.z * factor / vec3_dot(vec3_mul(z, z), mass->inertia));
    }
    scree_vec3 local = vec3_scale(quat_unrotate(axes, impulse), factor);
    return quat_rotate(axes, vec3(local.x / mass->inertia.x, local.y / mass->inertia.y,
                                  local.z / mass->inertia.z));
}

scree_acceleration scree_body_acceleration(const scree_bodies *bodies, uint32_t row,
                                           const scree_settings *settings)
{
    const scree_tag *tag = &bodies->rows.tag[row];
    scree_acceleration result = {vec3_splat(0), vec3_splat(0)};
    if (tag->flags & (SCREE_IS_ANCHORED | SCREE_IS_FROZEN)) {
        return result;
    }
    result.linear = acting_gravity(settings);
    if (tag->flags & SCREE_IS_DAMPED) {
        result.linear = vec3_scale(result.linear, bodies_slot_of(bodies, row)->gravity_scale);
    }
    if (tag->flags & SCREE_HAS_FORCE) {
        scree_push push = bodies->pushes.items[tag->slot];
        push.force.z = settings->planar ? 0 : push.force.z;
        result.linear =
            vec3_add_scaled(result.linear, push.force, bodies->rows.velocity[row].inverse_mass);
        result.angular = scree_body_spin_from(bodies, row, push.torque, settings->planar);
    }
    result.linear = vec3_unlocked(result.linear, bodies_locks(bodies, row));
    return result;
}

scree_box scree_box_shift(scree_box box, scree_vec3 offset)
{
    const float lost = 2 * FLT_EPSILON;
    scree_vec3 far = vec3_abs(offset);
    scree_vec3 below = vec3_scale(vec3_add(vec3_abs(box.lower), far), lost);
    scree_vec3 above = vec3_scale(vec3_add(vec3_abs(box.upper), far), lost);
    return (scree_box){vec3_sub(vec3_add(box.lower, offset), below),
                       vec3_add(vec3_add(box.upper, offset), above)};
}

scree_box scree_body_bounds(const scree_bodies *bodies, uint32_t row, scree_point origin)
{
    const scree_rows *rows = &bodies->rows;
    scree_box box;
    if (flags_kind(rows->tag[row].flags) <= SCREE_FORM_PLANE) {
        scree_vec3 core = rotated_half_extents(rows->rotation[row], rows->extent[row].core);
        box = box_pad(box_around(vec3_splat(0), core), rows->extent[row].rounding);
    } else {
        scree_box local = bodies_form(bodies, row)->bounds;
        float scale = bodies_slot_of(bodies, row)->scale;
        scree_vec3 centre = body_centre(bodies, row);
        local.lower = vec3_sub(vec3_scale(local.lower, scale), centre);
        local.upper = vec3_sub(vec3_scale(local.upper, scale), centre);
        box = box_transform((scree_transform){vec3_splat(0), rows->rotation[row]}, local);
    }
    if (rows->tag[row].flags & SCREE_IS_STATIC) {
        box = box_pad(box, rows->surface[row].travel);
    }
    return scree_box_shift(box, point_sub(rows->position[row], origin));
}
