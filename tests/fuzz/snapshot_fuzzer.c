/* Whatever a snapshot with a true checksum holds, it is refused with a cause, or gives a world that
 * can be stepped, asked, edited and saved. */
#include <float.h>

#include "fuzz/input.h"
#include "snapshot/seal.h"
#include "support/random.h"

enum { MEMORY_LIMIT = 64 << 20, MOST = 64 };

static const scree_runtime runtime = {.threads = 1, .memory_limit = MEMORY_LIMIT};

static void require_done_or_too_large(scree_status status)
{
    require(status == SCREE_OK || status == SCREE_OUT_OF_MEMORY || status == SCREE_LIMIT_EXCEEDED);
}

static size_t list_bodies(const scree_world *world, scree_body bodies[MOST])
{
    return size_min(MOST, scree_world_list_bodies(world, bodies, MOST));
}

static void ask(const scree_world *world)
{
    scree_contact contacts[MOST];
    scree_event events[MOST];
    scree_body bodies[MOST];
    scree_body found[MOST];
    scree_body_def defs[MOST];
    scree_world_read_contacts(world, contacts, MOST);
    scree_world_read_events(world, events, MOST);
    scree_overlap_aabb(world, (scree_aabb){{-5, -1, -5}, {15, 2, 5}}, NULL, found, MOST);
    size_t count = list_bodies(world, bodies);
    require(scree_bodies_read_defs(world, bodies, count, defs) == SCREE_OK);
    for (size_t i = 0; i < count; i++) {
        scree_pose above = {defs[i].position, defs[i].rotation};
        above.position.y += 2;
        scree_cast_ray(world, (scree_ray){above.position, {0, -4, 0}}, NULL);
        scree_body_read_contacts(world, bodies[i], contacts, MOST);
        if (i % 8 == 7)
            scree_cast_shape(world, defs[i].shape, 1, above, (scree_vec3){0, -4, 0}, NULL);
    }
}

/* Wakes all, and walks the chains of slots and of joints. */
static void edit(scree_world *world)
{
    scree_body bodies[MOST];
    size_t count = list_bodies(world, bodies);
    for (size_t i = 2; i < count; i += 5)
        require(scree_body_destroy(world, bodies[i]) == SCREE_OK);
    scree_body_def def = scree_body_def_default();
    scree_joint_def joint = scree_joint_def_default();
    def.shape = scree_shape_create_sphere(world, 0.5f);
    for (int i = 0; i < 4; i++) {
        def.position.x = 4 * i;
        joint.b = scree_body_create(world, &def);
        scree_joint_create(world, &joint);
    }
    require(scree_world_set_gravity(world, (scree_vec3){1, -8, 0}) == SCREE_OK);
}

/* What the engine saves, it must load. */
static void save_and_load(const scree_world *world)
{
    size_t size = scree_world_save(world, NULL, 0);
    uint8_t *bytes = malloc(size + 1);
    if (size > 0 && scree_world_save(world, bytes, size) == size) {
        scree_world *twin = scree_world_load(bytes, size, &runtime);
        require_done_or_too_large(scree_last_error().status);
        require(!twin || scree_world_hash(twin) == scree_world_hash(world));
        scree_world_destroy(twin);
    }
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = memcpy(malloc(size + 1), data, size);
    if (size >= SCREE_SIZE_header)
        seal_snapshot(bytes, size);
    scree_world *world = scree_world_load(bytes, size, &runtime);
    free(bytes);
    if (!world) {
        scree_error error = scree_last_error();
        require(error.status == SCREE_BAD_DATA || error.status == SCREE_OUT_OF_MEMORY);
        return 0;
    }
    ask(world);
    require_done_or_too_large(scree_world_step(world, 1.0f / 60));
    edit(world);
    require_done_or_too_large(scree_world_step(world, 1.0f / 60));
    ask(world);
    save_and_load(world);
    scree_world_destroy(world);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Fields are not aligned, so a real number is known by its looks. */
static uint8_t *find_number(uint8_t *data, size_t size, test_random *random)
{
    uint8_t *place = data;
    float value = 0;
    for (int i = 0; i < 16 && !(fabsf(value) > 1e-4f && fabsf(value) < 1e4f); i++) {
        place = data + random_index(random, (uint32_t)size - 3);
        memcpy(&value, place, sizeof value);
    }
    return place;
}

/* Most of libFuzzer's own changes shift the bytes, and get no further than the first block. So most
 * here leave the layout alone, and put an extreme number or a small index in a field. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const float extremes[] = {NAN,  INFINITY, FLT_MAX, 1e30f, 1e19f,  1e9f,    9e6f,
                                     1e5f, 300,      1,       1e-5f, 1e-19f, FLT_MIN, 0};
    test_random random = {seed};
    if (size <= SCREE_SIZE_header || random_index(&random, 4) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    do {
        float value = extremes[random_index(&random, sizeof extremes / sizeof *extremes)];
        value = random_index(&random, 4) == 0 ? -value : value;
        uint8_t *place = find_number(data, size, &random);
        if (random_index(&random, 3) > 0) {
            memcpy(place, &value, sizeof value);
        } else {
            place = data + random_index(&random, (uint32_t)size);
            *place = (uint8_t)random_index(&random, 64);
        }
    } while (random_index(&random, 2) == 0);
    return size;
}
