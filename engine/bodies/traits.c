#include "bodies/traits.h"

#include "bodies/state.h"
#include "core/error.h"

static scree_quat axes_of(scree_quat axes)
{
    return vec3_is_zero(quat_axis_part(axes)) ? quat_identity() : scree_unit_rotation(axes);
}

static void weigh(scree_form *form, const scree_mass_properties *given, float scale)
{
    scree_vec3 centroid = vec3_scale(given->centre, 1 / scale);
    form->outer_radius += vec3_length(vec3_sub(centroid, form->mass.centroid));
    form->mass.centroid = centroid;
    if (!vec3_is_zero(given->inertia)) {
        scree_vec3 per_mass = vec3_scale(given->inertia, 1 / given->mass);
        form->mass.inertia = vec3_scale(vec3_scale(per_mass, 1 / scale), 1 / scale);
        form->mass.principal = axes_of(given->axes);
    }
}

/* The kernels of spheres, capsules, boxes and cylinders take the shape's middle for the body's
 * position. One whose mass lies elsewhere is collided as a compound of that one part. */
scree_status scree_traits_from_def(scree_traits *traits, const scree_body_def *def,
                                   scree_shape_store *shapes, scree_memory *memory)
{
    uint32_t shape = shape_store_lookup(shapes, def->shape, false);
    const scree_form *form = shape_store_form(shapes, shape);
    const scree_mass_properties *given = &def->mass_properties;
    bool weighed = given->mass > 0 && form->mass.volume > 0;
    if (weighed && form->kind < SCREE_FORM_HULL && !vec3_is_zero(given->centre)) {
        SCREE_TRY(scree_shape_store_as_compound(shapes, memory, shape, &form));
    }
    *traits = (scree_traits){*form, shape, def->locks, .one_way = def->one_way};
    if (given->mass > 0) {
        traits->mass_properties = *given;
    }
    if (weighed) {
        weigh(&traits->form, given, def->scale);
    }
    return SCREE_OK;
}

scree_status scree_trait_pool_reserve(scree_trait_pool *pool, scree_memory *memory, size_t count)
{
    size_t wanted = pool->all.count + count - size_min(count, pool->free.count);
    SCREE_TRY(SCREE_RESERVE(memory, &pool->all, wanted));
    /* What has been taken from the list is kept too, for whoever puts the counts back. */
    return wanted <= pool->free.capacity
               ? SCREE_OK
               : scree_array_grow(memory, &pool->free.items, &pool->free.capacity,
                                  pool->free.capacity, wanted, sizeof *pool->free.items);
}

uint32_t scree_trait_pool_take(scree_trait_pool *pool, const scree_traits *traits)
{
    uint32_t index =
        pool->free.count > 0 ? pool->free.items[--pool->free.count] : (uint32_t)pool->all.count++;
    pool->all.items[index] = *traits;
    return SCREE_IN_TRAITS | index;
}

void scree_trait_pool_give_back(scree_trait_pool *pool, uint32_t shape)
{
    if (shape & SCREE_IN_TRAITS) {
        pool->free.items[pool->free.count++] = shape ^ SCREE_IN_TRAITS;
    }
}

void scree_trait_pool_free(scree_trait_pool *pool, scree_memory *memory)
{
    SCREE_FREE(memory, &pool->all);
    SCREE_FREE(memory, &pool->free);
}
