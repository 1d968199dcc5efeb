/* The section of bodies. Each is stored as a definition, from which its row is worked out again.
 * Their order is kept, since it breaks the ties of the next step's sort. */
#include "bodies/state.h"
#include "snapshot/sections.h"

#include <inttypes.h>

enum { PUSH = 1, GROUP = 2, TRAITS = 4, GRAIN = 8 };

typedef struct stored_body {
    uint32_t slot, birth;
    scree_body_def def;   /* but for its position */
    scree_point position; /* the row's: going through the shape's origin would round it */
    float still_time;
    uint8_t extras; /* what follows */
} stored_body;

#define BODY_FIELDS(FIELD)                                                                         \
    FIELD(u32, slot)                                                                               \
    FIELD(u32, birth)                                                                              \
    FIELD(choice, def.type)                                                                        \
    FIELD(u64, def.shape.id)                                                                       \
    FIELD(f32, def.scale)                                                                          \
    FIELD(point, position)                                                                         \
    FIELD(quat, def.rotation)                                                                      \
    FIELD(vec3, def.linear_velocity)                                                               \
    FIELD(vec3, def.angular_velocity)                                                              \
    FIELD(f32, def.material.density)                                                               \
    FIELD(f32, def.material.friction)                                                              \
    FIELD(f32, def.material.restitution)                                                           \
    FIELD(f32, def.material.rolling_resistance)                                                    \
    FIELD(f32, def.linear_damping)                                                                 \
    FIELD(f32, def.angular_damping)                                                                \
    FIELD(f32, def.gravity_scale)                                                                  \
    FIELD(choice, def.ccd)                                                                         \
    FIELD(u64, def.category)                                                                       \
    FIELD(u64, def.mask)                                                                           \
    FIELD(u8, def.sensor)                                                                          \
    FIELD(u8, def.contact_events)                                                                  \
    FIELD(u64, def.user_data)                                                                      \
    FIELD(f32, still_time)                                                                         \
    FIELD(u8, extras)
SCREE_RECORD(body, stored_body, BODY_FIELDS)

_Static_assert((int)SCREE_SIZE_body == (int)SCREE_LEAST_BODY_SIZE, "the format fixes it");

#define PUSH_FIELDS(FIELD) FIELD(vec3, force) FIELD(vec3, torque)
SCREE_RECORD(push, scree_push, PUSH_FIELDS)

/* Of scree_body_def. */
#define TRAIT_FIELDS(FIELD)                                                                        \
    FIELD(f32, mass_properties.mass)                                                               \
    FIELD(vec3, mass_properties.centre)                                                            \
    FIELD(vec3, mass_properties.inertia)                                                           \
    FIELD(quat, mass_properties.axes)                                                              \
    FIELD(choice, locks)                                                                           \
    FIELD(vec3, one_way)

/* Of scree_slot and of scree_body_def. */
#define GRAIN_FIELDS(FIELD)                                                                        \
    FIELD(u32, material.id)                                                                        \
    FIELD(f32, material.youngs_modulus)                                                            \
    FIELD(f32, material.poisson_ratio)                                                             \
    FIELD(f32, material.cohesion)                                                                  \
    FIELD(f32, material.cohesion_range)                                                            \
    FIELD(vec3, surface_velocity)

static void put_grain(scree_writer *out, const scree_slot *from)
{
    GRAIN_FIELDS(SCREE_PUT_FIELD)
}

/* Rows are in order of place, so each body's slot is a cache miss, unless it is asked for early. */
enum { PREFETCH_AHEAD = 12 };

SCREE_INLINE void prefetch_slot(const scree_bodies *bodies, uint32_t slot)
{
    if (slot < bodies->slots.count) {
        prefetch_bytes(&bodies->slots.items[slot], sizeof(scree_slot));
        __builtin_prefetch(&bodies->locations.items[slot]);
    }
}

static scree_status count_bodies(scree_saving *save, size_t *count)
{
    *count = numbered_count(&save->world);
    return SCREE_OK;
}

/* Counting visits the slot only of a body that may have a group or a grain's material. */
void scree_put_body(const scree_contents *world, uint32_t row, scree_writer *out)
{
    const scree_bodies *bodies = world->bodies;
    const scree_rows *rows = &bodies->rows;
    const scree_tag *tag = &rows->tag[row];
    const scree_slot *slot = bodies_slot_of(bodies, row);
    const scree_traits *from = tagged_traits(bodies, tag->shape);
    bool grain =
        tag->flags & SCREE_HAS_MATERIAL && is_granular(&slot->material, slot->surface_velocity);
    uint8_t extras = (grain ? GRAIN : 0) | (tag->flags & SCREE_HAS_FORCE ? PUSH : 0) |
                     (from ? TRAITS : 0) |
                     (tag->flags & SCREE_HAS_FILTER && slot->group != 0 ? GROUP : 0);
    if (out->bytes) {
        put_body(out, (stored_body){tag->slot, slot->birth, scree_body_to_def(bodies, row),
                                    rows->position[row], rows->history[row].still_time, extras});
    } else {
        out->size += SCREE_SIZE_body;
    }
    if (extras & PUSH) {
        put_push(out, bodies->pushes.items[tag->slot]);
    }
    if (extras & GROUP) {
        put_u32(out, slot->group);
    }
    if (from) {
        TRAIT_FIELDS(SCREE_PUT_FIELD)
    }
    if (grain) {
        put_grain(out, slot);
    }
    if (world->is_state) {
        put_u64(out, world->shapes->slots.items[from ? from->shape : tag->shape].digest);
    }
}

static void write_bodies(const scree_saving *save, scree_range items, scree_writer *out)
{
    const scree_contents *world = &save->world;
    for (uint32_t i = items.first; i < items.end; i++) {
        if (out->bytes) {
            uint32_t ahead = numbered_row(world, index_min(i + PREFETCH_AHEAD, items.end - 1));
            prefetch_slot(world->bodies, world->bodies->rows.tag[ahead].slot);
        }
        scree_put_body(world, numbered_row(world, i), out);
    }
}

static scree_status open_bodies(scree_loading *load, uint32_t count)
{
    const scree_contents *world = &load->world;
    uint32_t awake = load->awake_count;
    uint32_t living = atomic_load(&load->living_slots);
    SCREE_EXPECT(count == living && awake <= count &&
                     count <= SCREE_MAX_BODIES - world->level_count,
                 "there are %u bodies, for %u handles and %u awake ones", count, living, awake);
    SCREE_TRY(scree_forest_reserve(&world->broadphase->edited, world->memory, awake));
    SCREE_TRY(
        scree_bodies_reserve_rows(world->bodies, &load->team, world->memory, awake, count - awake));
    (void)scree_forest_claim(&world->broadphase->edited, awake);
    world->bodies->awake_count = awake;
    world->bodies->resting_count += count - awake;
    world->bodies->first_moved = world->level_count;
    world->bodies->stamp = index_max(world->bodies->stamp, 1);
    return SCREE_OK;
}

/* A step freezes a body that leaves the coordinate range, but its centre of mass may start outside.
 */
static scree_status check_position(const stored_body *body, const scree_form *form)
{
    double limit = 2 * (SCREE_MAX_COORDINATE +
                        (double)vec3_length(form->mass.centroid) * (double)body->def.scale);
    scree_point p = body->position;
    SCREE_EXPECT(fabs(p.x) <= limit && fabs(p.y) <= limit && fabs(p.z) <= limit,
                 "position is (%g, %g, %g), which is out of range", p.x, p.y, p.z);
    return SCREE_OK;
}

/* Velocities and pushes may be anything, as in a live world: the next step freezes a wild body. */
static scree_status check_body(const scree_contents *world, const stored_body *body, bool resting)
{
    scree_body_def still = body->def;
    still.linear_velocity = still.angular_velocity = vec3_splat(0);
    SCREE_TRY(world->check_body(world->world, &still));
    SCREE_TRY(expect_unit_rotation(body->def.rotation));
    scree_body_type type = body->def.type;
    SCREE_EXPECT(type == SCREE_DYNAMIC ||
                     (resting == (type == SCREE_STATIC) && !(body->extras & PUSH)),
                 "the body in slot %u is not dynamic, yet is pushed or out of place", body->slot);
    const scree_bodies *bodies = world->bodies;
    SCREE_EXPECT(slot_holds_body(bodies, body->slot) &&
                     atomic_exchange(&bodies->slots.items[body->slot].stamp, bodies->stamp) == 0 &&
                     bodies->slots.items[body->slot].listing == SCREE_UNCLAIMED,
                 "slot %u is missing, empty or used twice", body->slot);
    return SCREE_OK;
}

static scree_status check_shape(scree_loading *load, const stored_body *body, uint64_t digest)
{
    const scree_shape_store *shapes = load->world.shapes;
    uint32_t shape = shape_store_lookup(shapes, body->def.shape, false);
    if (shape != SCREE_NONE && shapes->slots.items[shape].digest == digest) {
        return SCREE_OK;
    }
    atomic_store(&load->has_other_shapes, true);
    return scree_fail(
        SCREE_BAD_DATA,
        "the state is of other shapes: a body in it has the shape with the id %#" PRIx64
        ", which %s",
        body->def.shape.id,
        shape == SCREE_NONE ? "was destroyed or is not of this world"
                            : "is another shape in this world");
}

/* A world has no room for pushes or traits until it needs some. Other jobs may move both. */
static scree_status store_extras(const scree_contents *world, const stored_body *body,
                                 scree_push push, scree_traits *traits, uint32_t *shape)
{
    scree_bodies *bodies = world->bodies;
    if (body->extras & PUSH) {
        SCREE_TRY(scree_bodies_reserve_pushes(bodies, world->memory));
        bodies->pushes.items[body->slot] = push;
    }
    if (def_has_traits(&body->def)) {
        SCREE_TRY(scree_traits_from_def(traits, &body->def, world->shapes, world->memory));
        SCREE_TRY(scree_trait_pool_reserve(&bodies->traits, world->memory, 1));
        *shape = scree_trait_pool_take(&bodies->traits, traits);
    }
    return SCREE_OK;
}

static scree_status place_body(scree_loading *load, const stored_body *body, scree_push push,
                               uint32_t location)
{
    const scree_contents *world = &load->world;
    scree_bodies *bodies = world->bodies;
    uint32_t shape = shape_store_lookup(world->shapes, body->def.shape, false);
    const scree_form *form = shape_store_form(world->shapes, shape);
    scree_traits traits;
    if (body->extras & (PUSH | TRAITS)) {
        lock_acquire(&load->lock);
        scree_status status = store_extras(world, body, push, &traits, &shape);
        lock_release(&load->lock);
        SCREE_TRY(status);
        form = shape & SCREE_IN_TRAITS ? &traits.form : form;
    }
    SCREE_TRY(check_position(body, form));
    scree_row row =
        scree_row_from_def(&bodies->materials, &body->def, body->slot, shape, form, false);
    row.position = body->position;
    row.rotation = body->def.rotation;
    row.history.still_time = body->still_time;
    row.tag.flags |= body->extras & PUSH ? SCREE_HAS_FORCE : 0U;
    rows_write(&bodies->rows, bodies_row_at(bodies, location), &row);

    scree_slot_from_def(&bodies->slots.items[body->slot], &body->def);
    bodies->slots.items[body->slot].birth = body->birth;
    bodies->locations.items[body->slot] = location;
    if (!(location & SCREE_RESTING)) {
        scree_forest_fill(&world->broadphase->edited, bodies, location, body->slot);
    }
    return SCREE_OK;
}

scree_status scree_get_body(scree_loading *load, scree_reader *in, uint32_t location)
{
    stored_body body = get_body(in);
    SCREE_EXPECT(body.extras <= (PUSH | GROUP | TRAITS | GRAIN), "a body has the unknown extras %d",
                 body.extras);
    scree_push push = body.extras & PUSH ? get_push(in) : (scree_push){0};
    body.def.group = body.extras & GROUP ? get_u32(in) : 0;
    if (body.extras & TRAITS) {
        scree_body_def *to = &body.def;
        TRAIT_FIELDS(SCREE_GET_FIELD)
    }
    if (body.extras & GRAIN) {
        scree_body_def *to = &body.def;
        GRAIN_FIELDS(SCREE_GET_FIELD)
    }
    SCREE_TRY(load->world.is_state ? check_shape(load, &body, get_u64(in)) : SCREE_OK);
    SCREE_TRY(check_body(&load->world, &body, location & SCREE_RESTING));
    return place_body(load, &body, push, location);
}

static scree_status read_bodies(scree_loading *load, scree_portion *portion)
{
    size_t plain_size = SCREE_SIZE_body + (load->world.is_state ? SCREE_SIZE_u64 : 0U);
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        /* After a body with extras this is no slot, which costs only time. */
        scree_reader ahead = portion->in;
        ahead.position += PREFETCH_AHEAD * plain_size;
        prefetch_slot(load->world.bodies, get_u32(&ahead));
        SCREE_TRY(scree_get_body(load, &portion->in, numbered_location(&load->world, i)));
    }
    return SCREE_OK;
}

static scree_status list_static_bodies(scree_loading *load)
{
    const scree_contents *world = &load->world;
    scree_bodies *bodies = world->bodies;
    scree_forest *statics = &world->broadphase->statics;
    for (uint32_t i = load->keeps_level ? world->level_count : 0; i < bodies->resting_count; i++) {
        const scree_tag *tag = &bodies->rows.tag[bodies->rows.first_resting + i];
        SCREE_EXPECT(tag->flags & SCREE_IS_STATIC || i >= world->level_count,
                     "the body in slot %u is of the level, yet is not static", tag->slot);
        if (tag->flags & SCREE_IS_STATIC) {
            SCREE_TRY(scree_forest_reserve(statics, world->memory, 1));
            scree_forest_add(statics, bodies, tag->slot);
        }
    }
    return SCREE_OK;
}

const scree_section scree_bodies_section = {.tag = SCREE_TAG('B', 'O', 'D', 'Y'),
                                            .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                            .least_item_size = SCREE_SIZE_body,
                                            .count = count_bodies,
                                            .write = write_bodies,
                                            .open = open_bodies,
                                            .read = read_bodies,
                                            .close = list_static_bodies};
