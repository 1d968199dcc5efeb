/* The table of pairs of materials. */
#include "world/checks.h"

typedef struct reflagging {
    scree_world *world;
    uint32_t ids[2];
} reflagging;

static void reflag(void *context, scree_range range)
{
    const reflagging *job = context;
    scree_bodies *bodies = &job->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row =
            i < bodies->awake_count ? i : bodies->rows.first_resting + i - bodies->awake_count;
        scree_tag *tag = &bodies->rows.tag[row];
        const scree_slot *slot = bodies_slot_of(bodies, row);
        uint32_t id = slot->material.id;
        if (!(tag->flags & SCREE_IS_ANCHORED) && (id == job->ids[0] || id == job->ids[1])) {
            tag->flags &= ~(SCREE_HAS_MATERIAL | SCREE_HAS_ROLLING | SCREE_HAS_BOUNCE);
            tag->flags |= scree_material_flags(&bodies->materials, &slot->material,
                                               slot->surface_velocity, true);
            scree_request_wake(&job->world->sleep, bodies, tag->slot);
        }
    }
}

scree_status scree_world_set_pair_material(scree_world *world, uint32_t id_a, uint32_t id_b,
                                           const scree_pair_material *pair)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_world(world));
    SCREE_TRY(scree_check_range("id_a", (float)id_a, 0, SCREE_MATERIAL_IDS - 1));
    SCREE_TRY(scree_check_range("id_b", (float)id_b, 0, SCREE_MATERIAL_IDS - 1));
    SCREE_TRY(pair ? scree_check_pair_material(pair) : SCREE_OK);
    scree_status status = scree_materials_set_pair(&world->bodies.materials, &world->memory,
                                                   pair_key(id_a, id_b), pair);
    SCREE_TRY(scree_explain(&world->memory, status));
    scree_team team = scree_world_team(world);
    reflagging job = {world, {id_a, id_b}};
    scree_parallel_ranges(&team, bodies_count(&world->bodies), SCREE_ITEMS_PER_JOB, reflag, &job);
    epoch_end(&world->epoch);
    return SCREE_OK;
}
