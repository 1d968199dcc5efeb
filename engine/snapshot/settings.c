/* The section of a world's settings, clock and counts. */
#include "snapshot/sections.h"

#include <float.h>

typedef struct stored_world {
    scree_settings settings;
    double time;
    uint32_t steps, awake_rows;
    scree_stats stats;
    scree_pace pace;
} stored_world;

#define WORLD_FIELDS(FIELD)                                                                        \
    FIELD(vec3, settings.gravity)                                                                  \
    FIELD(i32, settings.substeps)                                                                  \
    FIELD(f32, settings.restitution_threshold)                                                     \
    FIELD(u8, settings.sleeping)                                                                   \
    FIELD(u8, settings.planar)                                                                     \
    FIELD(f64, time)                                                                               \
    FIELD(u32, steps)                                                                              \
    FIELD(u32, awake_rows)                                                                         \
    FIELD(count, stats.awake_count)                                                                \
    FIELD(count, stats.pair_count)                                                                 \
    FIELD(count, stats.contact_count)                                                              \
    FIELD(f32, pace.last_dt)                                                                       \
    FIELD(f32, pace.long_dt)
SCREE_RECORD(world, stored_world, WORLD_FIELDS)

/* What version 2 adds. */
typedef struct stored_accuracy {
    int max_substeps;
    float tolerance, fall;
} stored_accuracy;

#define ACCURACY_FIELDS(FIELD) FIELD(i32, max_substeps) FIELD(f32, tolerance) FIELD(f32, fall)
SCREE_RECORD(accuracy, stored_accuracy, ACCURACY_FIELDS)

#define PAIR_FIELDS(FIELD)                                                                         \
    FIELD(u32, key)                                                                                \
    FIELD(f32, pair.friction)                                                                      \
    FIELD(f32, pair.restitution)                                                                   \
    FIELD(f32, pair.rolling_resistance)                                                            \
    FIELD(f32, pair.cohesion)
SCREE_RECORD(pair_entry, scree_pair_entry, PAIR_FIELDS)

/* They fill the rest of the block. */
static scree_status read_pairs(const scree_contents *world, scree_reader *in)
{
    scree_materials *materials = &world->bodies->materials;
    size_t count = reader_remaining(in) / SCREE_SIZE_pair_entry;
    SCREE_TRY(SCREE_RESERVE(world->memory, &materials->pairs, count));
    for (size_t i = 0; i < count; i++) {
        scree_pair_entry entry = get_pair_entry(in);
        SCREE_EXPECT(entry.key / SCREE_MATERIAL_IDS <= entry.key % SCREE_MATERIAL_IDS &&
                         (i == 0 || materials->pairs.items[i - 1].key < entry.key),
                     "the pair of materials %u is unknown or out of order", entry.key);
        SCREE_TRY(world->check_pair(&entry.pair));
        materials->pairs.items[i] = entry;
    }
    materials->pairs.count = count;
    scree_materials_survey(materials);
    return SCREE_OK;
}

static stored_accuracy default_accuracy(const stored_world *stored)
{
    float dt = stored->pace.last_dt;
    return (stored_accuracy){SCREE_DEFAULT_MAX_SUBSTEPS, SCREE_DEFAULT_TOLERANCE,
                             unit_gravity(&stored->settings) * dt * dt};
}

static void write_settings(const scree_saving *save, scree_range items, scree_writer *out)
{
    (void)items;
    const scree_contents *world = &save->world;
    put_world(out, (stored_world){*world->settings, *world->time, world->bodies->steps,
                                  world->bodies->awake_count, *world->stats, *world->pace});
    put_accuracy(out, (stored_accuracy){world->settings->max_substeps, world->settings->tolerance,
                                        world->bodies->fall});
    const scree_materials *materials = &world->bodies->materials;
    if (world->settings->sleep_speed > 0 || materials->pairs.count > 0) {
        put_f32(out, world->settings->sleep_speed);
    }
    for (size_t i = 0; i < materials->pairs.count; i++) {
        put_pair_entry(out, materials->pairs.items[i]);
    }
}

static scree_status read_settings(scree_loading *load, scree_portion *portion)
{
    const scree_contents *world = &load->world;
    stored_world stored = get_world(&portion->in);
    stored_accuracy accuracy =
        load->version > 1 ? get_accuracy(&portion->in) : default_accuracy(&stored);
    stored.settings.max_substeps = accuracy.max_substeps;
    stored.settings.tolerance = accuracy.tolerance;
    stored.settings.sleep_speed = reader_remaining(&portion->in) > 0 ? get_f32(&portion->in) : 0;
    SCREE_TRY(world->check_settings(&stored.settings));
    SCREE_EXPECT(stored.time >= 0 && stored.time <= DBL_MAX,
                 "time is %g; it must be finite and at least 0", stored.time);
    scree_pace pace = stored.pace;
    SCREE_EXPECT(pace.last_dt >= 0 && pace.last_dt <= SCREE_MAX_DT && pace.long_dt >= 0 &&
                     pace.long_dt <= SCREE_LONGEST_PACE,
                 "the last dt is %g and the longest of late is %g; no steps leave those",
                 (double)pace.last_dt, (double)pace.long_dt);
    SCREE_EXPECT(accuracy.fall >= 0 && accuracy.fall < SCREE_HUGE,
                 "the last step's fall is %g; no step leaves that", (double)accuracy.fall);
    world->bodies->fall = accuracy.fall;
    *world->pace = pace;
    *world->settings = stored.settings;
    *world->time = stored.time;
    *world->stats = stored.stats;
    world->bodies->steps = stored.steps;
    load->awake_count = stored.awake_rows;
    return read_pairs(world, &portion->in);
}

const scree_section scree_settings_section = {.tag = SCREE_TAG('W', 'R', 'L', 'D'),
                                              .items_per_block = 1,
                                              .least_item_size = SCREE_SIZE_world,
                                              .write = write_settings,
                                              .read = read_settings};
