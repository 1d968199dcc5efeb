/* The section of bodies. Each is stored as a definition, from which its row is worked out again.
 * Their order is kept, since it breaks the ties of the next step's sort. */
#include "bodies/state.h"
#include "snapshot/sections.h"

typedef struct stored_body {
    uint32_t slot, birth;
    scree_body_def def;   /* but for its position */
    scree_point position; /* the row's: going through the shape's origin would round it */
    float still_time;
    bool pushed; /* a push follows */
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
    FIELD(u8, pushed)
SCREE_RECORD(body, stored_body, BODY_FIELDS)

#define PUSH_FIELDS(FIELD) FIELD(vec3, force) FIELD(vec3, torque)
SCREE_RECORD(push, scree_push, PUSH_FIELDS)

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
    *count = bodies_count(save->world.bodies);
    return SCREE_OK;
}

static void write_bodies(const scree_saving *save, scree_range items, scree_writer *out)
{
    const scree_bodies *bodies = save->world.bodies;
    const scree_rows *rows = &bodies->rows;
    for (uint32_t i = items.first; i < items.end; i++) {
        uint32_t row = numbered_row(bodies, i);
        uint32_t slot = rows->tag[row].slot;
        bool pushed = rows->tag[row].flags & SCREE_HAS_FORCE;
        if (out->bytes) {
            uint32_t ahead = index_min(i + PREFETCH_AHEAD, items.end - 1);
            prefetch_slot(bodies, rows->tag[numbered_row(bodies, ahead)].slot);
            put_body(out, (stored_body){slot, bodies->slots.items[slot].birth,
                                        scree_body_to_def(bodies, row), rows->position[row],
                                        rows->history[row].still_time, pushed});
        } else {
            out->size += SCREE_SIZE_body;
        }
        if (pushed) {
            put_push(out, bodies->pushes.items[slot]);
        }
    }
}

static scree_status open_bodies(scree_loading *load, uint32_t count)
{
    const scree_contents *world = &load->world;
    uint32_t awake = load->awake_count;
    uint32_t living = atomic_load(&load->living_slots);
    SCREE_EXPECT(count == living && awake <= count && count <= SCREE_MAX_BODIES,
                 "there are %u bodies, for %u handles and %u awake ones", count, living, awake);
    SCREE_TRY(scree_forest_reserve(&world->broadphase->edited, world->memory, awake));
    SCREE_TRY(
        scree_bodies_reserve_rows(world->bodies, &load->team, world->memory, awake, count - awake));
    (void)scree_forest_claim(&world->broadphase->edited, awake);
    world->bodies->awake_count = awake;
    world->bodies->resting_count = count - awake;
    world->bodies->stamp = 1;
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
    SCREE_EXPECT(type == SCREE_DYNAMIC || (resting == (type == SCREE_STATIC) && !body->pushed),
                 "the body in slot %u is not dynamic, yet is pushed or out of place", body->slot);
    const scree_bodies *bodies = world->bodies;
    SCREE_EXPECT(slot_holds_body(bodies, body->slot) &&
                     atomic_exchange(&bodies->slots.items[body->slot].stamp, bodies->stamp) == 0,
                 "slot %u is missing, empty or used twice", body->slot);
    return SCREE_OK;
}

static scree_status place_body(const scree_contents *world, const stored_body *body,
                               uint32_t location)
{
    scree_bodies *bodies = world->bodies;
    uint32_t shape = shape_store_lookup(world->shapes, body->def.shape, false);
    const scree_form *form = shape_store_form(world->shapes, shape);
    SCREE_TRY(check_position(body, form));
    scree_row row = scree_row_from_def(&body->def, body->slot, shape, form, false);
    row.position = body->position;
    row.rotation = body->def.rotation;
    row.history.still_time = body->still_time;
    row.tag.flags |= body->pushed ? SCREE_HAS_FORCE : 0U;
    rows_write(&bodies->rows, bodies_row_at(bodies, location), &row);

    scree_slot_from_def(&bodies->slots.items[body->slot], &body->def);
    bodies->slots.items[body->slot].birth = body->birth;
    bodies->slots.items[body->slot].still_motion = vec3_splat(0);
    bodies->locations.items[body->slot] = location;
    if (!(location & SCREE_RESTING)) {
        scree_forest_fill(&world->broadphase->edited, bodies, location, body->slot);
    }
    return SCREE_OK;
}

/* A world that nothing pushes has no room for pushes. */
static scree_status reserve_pushes(scree_loading *load)
{
    lock_acquire(&load->pushes_lock);
    scree_status status = scree_bodies_reserve_pushes(load->world.bodies, load->world.memory);
    lock_release(&load->pushes_lock);
    return status;
}

static scree_status read_bodies(scree_loading *load, scree_portion *portion)
{
    scree_bodies *bodies = load->world.bodies;
    bool has_pushes = false;
    for (uint32_t i = portion->items.first; i < portion->items.end; i++) {
        /* After a pushed body this is no slot, which costs only time. */
        scree_reader ahead = portion->in;
        ahead.position += PREFETCH_AHEAD * SCREE_SIZE_body;
        prefetch_slot(bodies, get_u32(&ahead));

        stored_body body = get_body(&portion->in);
        SCREE_TRY(check_body(&load->world, &body, i >= bodies->awake_count));
        SCREE_TRY(place_body(&load->world, &body, numbered_location(bodies, i)));
        if (body.pushed) {
            SCREE_TRY(has_pushes ? SCREE_OK : reserve_pushes(load));
            has_pushes = true;
            bodies->pushes.items[body.slot] = get_push(&portion->in);
        }
    }
    return SCREE_OK;
}

/* Counts each shape's users, and lists the static bodies. */
static scree_status close_bodies(scree_loading *load)
{
    const scree_contents *world = &load->world;
    scree_forest *statics = &world->broadphase->statics;
    for (uint32_t i = 0; i < bodies_count(world->bodies); i++) {
        const scree_tag *tag = &world->bodies->rows.tag[numbered_row(world->bodies, i)];
        scree_shape_store_retain(world->shapes, tag->shape, 1);
        if (tag->flags & SCREE_IS_STATIC) {
            SCREE_TRY(scree_forest_reserve(statics, world->memory, 1));
            scree_forest_add(statics, world->bodies, tag->slot);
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
                                            .close = close_bodies};
