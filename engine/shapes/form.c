/* The forms that a few numbers describe, and the release of any form. */
#include "shapes/checks.h"
#include "shapes/piece.h"

/* A form about its centroid, whose own axes are its principal ones. */
static scree_form symmetric_form(scree_form_kind kind, scree_vec3 core, float radius, float volume,
                                 scree_vec3 inertia)
{
    return (scree_form){
        .kind = kind,
        .core = core,
        .radius = radius,
        .bounds = box_pad(box_around(vec3_splat(0), core), radius),
        .inner_radius = vec3_smallest(core) + radius,
        .outer_radius = vec3_length(core) + radius,
        .mass = {.volume = volume, .inertia = inertia, .principal = quat_identity()}};
}

scree_status scree_form_make_sphere(scree_form *form, float radius)
{
    SCREE_TRY(check_size("radius", radius));
    float square = radius * radius;
    *form = symmetric_form(SCREE_FORM_SPHERE, vec3_splat(0), radius,
                           4 * SCREE_PI / 3 * square * radius, vec3_splat(0.4F * square));
    return SCREE_OK;
}

scree_status scree_form_make_box(scree_form *form, scree_vec3 half_extents)
{
    SCREE_TRY(check_size("half_extents.x", half_extents.x));
    SCREE_TRY(check_size("half_extents.y", half_extents.y));
    SCREE_TRY(check_size("half_extents.z", half_extents.z));
    scree_vec3 spread = vec3_scale(vec3_mul(half_extents, half_extents), 1.0F / 3);
    *form = symmetric_form(SCREE_FORM_BOX, half_extents, 0,
                           8 * half_extents.x * half_extents.y * half_extents.z,
                           vec3(spread.y + spread.z, spread.x + spread.z, spread.x + spread.y));
    return SCREE_OK;
}

scree_status scree_form_make_capsule(scree_form *form, float radius, float half_height)
{
    SCREE_TRY(check_size("radius", radius));
    if (!(half_height >= 0 && half_height <= SCREE_MAX_SIZE)) {
        return scree_fail(SCREE_INVALID_ARGUMENT, "half_height is %g; it must be from 0 to %g m",
                          (double)half_height, (double)SCREE_MAX_SIZE);
    }
    /* A cylinder, and two half balls whose centroids lie 3 r / 8 beyond its ends. */
    float r = radius;
    float h = half_height;
    float length = 2 * h + 4 * r / 3; /* of the cylinder of equal volume */
    float shaft = 2 * h / length;
    float caps = 4 * r / 3 / length;
    float along = (0.5F * shaft + 0.4F * caps) * r * r;
    float across = shaft * (r * r / 4 + h * h / 3) + caps * (0.4F * r * r + h * h + 0.75F * h * r);
    *form = symmetric_form(SCREE_FORM_CAPSULE, vec3(0, h, 0), r, SCREE_PI * r * r * length,
                           vec3(across, along, across));
    return SCREE_OK;
}

scree_status scree_form_make_cylinder(scree_form *form, float radius, float half_height)
{
    SCREE_TRY(check_size("radius", radius));
    SCREE_TRY(check_size("half_height", half_height));
    float square = radius * radius;
    float across = square / 4 + half_height * half_height / 3;
    *form = symmetric_form(SCREE_FORM_CYLINDER, vec3(radius, half_height, radius), 0,
                           2 * SCREE_PI * square * half_height, vec3(across, square / 2, across));
    form->outer_radius = sqrtf(square + half_height * half_height);
    return SCREE_OK;
}

scree_status scree_form_make_plane(scree_form *form)
{
    *form = (scree_form){.kind = SCREE_FORM_PLANE,
                         .bounds = {vec3_splat(-SCREE_HUGE), vec3(SCREE_HUGE, 0, SCREE_HUGE)},
                         .inner_radius = SCREE_HUGE,
                         .outer_radius = SCREE_HUGE,
                         .mass.principal = quat_identity()};
    return SCREE_OK;
}

void scree_form_release(scree_form *form, scree_memory *memory)
{
    if (form->hull && --form->hull->users == 0) {
        scree_release(memory, form->hull, form->hull->size);
    }
    if (form->compound) {
        scree_compound_free(form->compound, memory);
    }
    if (form->mesh) {
        scree_mesh_free(form->mesh, memory);
    }
    *form = (scree_form){0};
}
