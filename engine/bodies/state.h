/* One body between the caller's terms and its row's: definitions, poses, inertia and bounds. */
#ifndef SCREE_BODIES_STATE_H
#define SCREE_BODIES_STATE_H

#include "bodies/bodies.h"

/* The row and the slot's settings for a checked definition. Neither is placed in the store. `shape`
 * is as in the row, and `form` is what it names. */
scree_row scree_row_from_def(const scree_materials *materials, const scree_body_def *def,
                             uint32_t slot, uint32_t shape, const scree_form *form, bool planar);
void scree_slot_from_def(scree_slot *slot, const scree_body_def *def);
scree_body_def scree_body_to_def(const scree_bodies *bodies, uint32_t row);

/* kg, if the body is dynamic. */
static inline float def_mass(const scree_body_def *def, const scree_form *form)
{
    float scale = def->scale;
    return def->mass_properties.mass > 0
               ? def->mass_properties.mass
               : def->material.density * (form->mass.volume * scale * scale * scale);
}

/* From the shape's origin to the row's position, in the body's axes. */
static inline scree_vec3 body_centre(const scree_bodies *bodies, uint32_t row)
{
    uint32_t flags = bodies->rows.tag[row].flags;
    if (flags_kind(flags) <= SCREE_FORM_BOX || flags & SCREE_IS_ANCHORED) {
        return vec3_splat(0);
    }
    return vec3_scale(bodies_form(bodies, row)->mass.centroid, bodies_slot_of(bodies, row)->scale);
}

/* Of the shape's origin. */
static inline scree_pose body_pose(const scree_bodies *bodies, uint32_t row)
{
    scree_quat rotation = bodies->rows.rotation[row];
    scree_vec3 centre = quat_rotate(rotation, body_centre(bodies, row));
    return (scree_pose){point_add(bodies->rows.position[row], vec3_negate(centre)), rotation};
}

void scree_body_place(scree_bodies *bodies, uint32_t row, scree_pose pose);
void scree_body_launch(scree_velocity *velocity, uint32_t flags, uint32_t locks, scree_vec3 linear,
                       scree_vec3 angular, bool planar);

/* Of any finite, non-zero length. One that is already of unit length keeps its bits. */
scree_quat scree_unit_rotation(scree_quat rotation);

/* The change of angular velocity that an angular impulse gives a dynamic body. */
scree_vec3 scree_body_spin_from(const scree_bodies *bodies, uint32_t row, scree_vec3 impulse,
                                bool planar);

typedef struct scree_acceleration {
    scree_vec3 linear, angular;
} scree_acceleration;

/* From gravity and the pending push. */
scree_acceleration scree_body_acceleration(const scree_bodies *bodies, uint32_t row,
                                           const scree_settings *settings);

/* Gravity as it acts on a plain dynamic body. */
static inline scree_vec3 acting_gravity(const scree_settings *settings)
{
    return vec3(settings->gravity.x, settings->gravity.y,
                settings->planar ? 0 : settings->gravity.z);
}

/* Around the body as it is now, relative to `origin` and rounded outward. */
scree_box scree_body_bounds(const scree_bodies *bodies, uint32_t row, scree_point origin);

/* The box moved by `offset`, and grown by what rounding may have lost. */
scree_box scree_box_shift(scree_box box, scree_vec3 offset);

/* Makes a row that of a body that does not move. */
static inline void row_set_resting_reach(scree_tag *tag, scree_surface *surface, float radius)
{
    surface->travel = 0;
    tag->reach = radius + 0.5F * margin_for(surface->size);
}

static inline bool velocity_is_zero(const scree_velocity *velocity)
{
    return vec3_is_zero(velocity->linear) && vec3_is_zero(velocity->angular);
}

#endif
