#include "bodies/materials.h"

#include "bodies/rows.h"
#include "core/error.h"

scree_status scree_materials_set_pair(scree_materials *materials, scree_memory *memory,
                                      uint32_t key, const scree_pair_material *pair)
{
    size_t place = materials_place(materials, key);
    size_t after = materials->pairs.count - place;
    bool listed = after > 0 && materials->pairs.items[place].key == key;
    if (pair && !listed) {
        SCREE_TRY(SCREE_RESERVE(memory, &materials->pairs, materials->pairs.count + 1));
        scree_pair_entry *entry = &materials->pairs.items[place];
        memmove(entry + 1, entry, after * sizeof *entry);
        materials->pairs.count++;
    }
    if (pair) {
        materials->pairs.items[place] = (scree_pair_entry){key, *pair};
    } else if (listed) {
        scree_pair_entry *entry = &materials->pairs.items[place];
        memmove(entry, entry + 1, (after - 1) * sizeof *entry);
        materials->pairs.count--;
    }
    scree_materials_survey(materials);
    return SCREE_OK;
}

void scree_materials_survey(scree_materials *materials)
{
    memset(materials->uses, 0, sizeof materials->uses);
    for (size_t i = 0; i < materials->pairs.count; i++) {
        const scree_pair_entry *entry = &materials->pairs.items[i];
        uint8_t use = entry->pair.restitution > 0 ? SCREE_ID_IS_LISTED | SCREE_ID_BOUNCES
                                                  : SCREE_ID_IS_LISTED;
        materials->uses[entry->key / SCREE_MATERIAL_IDS] |= use;
        materials->uses[entry->key % SCREE_MATERIAL_IDS] |= use;
    }
}

uint32_t scree_material_flags(const scree_materials *materials, const scree_material *material,
                              scree_vec3 surface_velocity, bool dynamic)
{
    uint32_t use = dynamic ? materials->uses[material->id] : 0U;
    bool special = use != 0 || is_granular(material, surface_velocity);
    return (special ? SCREE_HAS_MATERIAL : 0U) |
           (special || material->rolling_resistance > 0 ? SCREE_HAS_ROLLING : 0U) |
           (material->restitution > 0 || use & SCREE_ID_BOUNCES ? SCREE_HAS_BOUNCE : 0U);
}
