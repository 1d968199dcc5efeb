#include "mpi/digests.h"

#include "bodies/state.h"

/* Field by field, since the padding between them holds anything. */
#define MAKE_FIELDS(FIELD)                                                                         \
    FIELD(type)                                                                                    \
    FIELD(shape)                                                                                   \
    FIELD(scale)                                                                                   \
    FIELD(material)                                                                                \
    FIELD(linear_damping)                                                                          \
    FIELD(angular_damping)                                                                         \
    FIELD(gravity_scale)                                                                           \
    FIELD(ccd)                                                                                     \
    FIELD(category)                                                                                \
    FIELD(mask)                                                                                    \
    FIELD(sensor)                                                                                  \
    FIELD(contact_events)                                                                          \
    FIELD(user_data)                                                                               \
    FIELD(mass_properties) FIELD(locks) FIELD(group) FIELD(one_way) FIELD(surface_velocity)

_Static_assert(sizeof(scree_body_def) == 256, "a new field belongs in MAKE_FIELDS");

static uint64_t absorb(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, size_min(sizeof word, size - done));
        digest = scramble(digest ^ word) + 1;
    }
    return digest;
}

#define ABSORB(value) digest = absorb(digest, &(value), sizeof(value));

uint64_t scree_settings_digest(const scree_world *world)
{
    const scree_settings *settings = &world->settings;
    const scree_materials *materials = &world->bodies.materials;
    uint64_t digest = 0;
    ABSORB(settings->gravity)
    ABSORB(settings->substeps)
    ABSORB(settings->max_substeps)
    ABSORB(settings->tolerance)
    ABSORB(settings->restitution_threshold)
    ABSORB(settings->sleeping)
    ABSORB(settings->planar)
    ABSORB(settings->sleep_speed)
    ABSORB(world->bodies.cell.lower)
    ABSORB(world->bodies.cell.upper)
    return absorb(digest, materials->pairs.items,
                  materials->pairs.count * sizeof *materials->pairs.items);
}

uint64_t scree_shapes_digest(const scree_shape_store *shapes)
{
    uint64_t digest = 0;
    for (uint32_t i = 0; i < shapes->slots.count; i++) {
        const scree_shape_slot *slot = &shapes->slots.items[i];
        if (slot->form && !slot->destroyed) {
            scree_shape handle = shape_store_handle(shapes, i);
            ABSORB(handle)
            ABSORB(slot->digest)
        }
    }
    return digest;
}

uint64_t scree_body_digest(const scree_bodies *bodies, uint32_t row)
{
    scree_body_def def = scree_body_to_def(bodies, row);
    uint64_t digest = 0;
#define FIELD(name) ABSORB(def.name)
    MAKE_FIELDS(FIELD)
    FIELD(position)
    FIELD(rotation)
    FIELD(linear_velocity)
    FIELD(angular_velocity)
#undef FIELD
    return digest;
}

bool scree_same_make(const scree_body_def *a, const scree_body_def *b)
{
    bool same = true;
#define FIELD(name) same &= memcmp(&a->name, &b->name, sizeof a->name) == 0;
    MAKE_FIELDS(FIELD)
#undef FIELD
    return same;
}
