/* The materials of pairs: the table that replaces the mixing rules, and those rules. */
#ifndef SCREE_BODIES_MATERIALS_H
#define SCREE_BODIES_MATERIALS_H

#include "core/array.h"
#include "math/vec3.h"

#include <scree/body.h>

enum { SCREE_MATERIAL_IDS = 256 };

typedef struct scree_pair_entry {
    uint32_t key; /* see pair_key() */
    scree_pair_material pair;
} scree_pair_entry;

/* All zero is empty. */
typedef struct scree_materials {
    SCREE_ARRAY(scree_pair_entry) pairs; /* in rising order of key */
    uint8_t uses[SCREE_MATERIAL_IDS];    /* by id; see below */
} scree_materials;

enum { SCREE_ID_IS_LISTED = 1, SCREE_ID_BOUNCES = 2 };

static inline uint32_t pair_key(uint32_t id_a, uint32_t id_b)
{
    return index_min(id_a, id_b) * SCREE_MATERIAL_IDS + index_max(id_a, id_b);
}

/* The place of the first entry whose key is not below this one. */
static inline size_t materials_place(const scree_materials *materials, uint32_t key)
{
    size_t first = 0;
    for (size_t end = materials->pairs.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (materials->pairs.items[middle].key < key) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

/* NULL if the mixing rules hold. */
static inline const scree_pair_material *materials_find(const scree_materials *materials,
                                                        uint32_t id_a, uint32_t id_b)
{
    if (!(materials->uses[id_a] & materials->uses[id_b] & SCREE_ID_IS_LISTED)) {
        return NULL;
    }
    uint32_t key = pair_key(id_a, id_b);
    size_t place = materials_place(materials, key);
    bool found = place < materials->pairs.count && materials->pairs.items[place].key == key;
    return found ? &materials->pairs.items[place].pair : NULL;
}

/* Sets an entry, or with NULL removes it. On failure nothing changes. */
scree_status scree_materials_set_pair(scree_materials *materials, scree_memory *memory,
                                      uint32_t key, const scree_pair_material *pair);

/* Finds `uses` again, from `pairs`. */
void scree_materials_survey(scree_materials *materials);

/* Whether it has any of the fields that only grains use. */
static inline bool is_granular(const scree_material *material, scree_vec3 surface_velocity)
{
    return material->id != 0 || material->youngs_modulus != 0 || material->poisson_ratio != 0 ||
           material->cohesion != 0 || material->cohesion_range != 0 ||
           !vec3_is_zero(surface_velocity);
}

/* Those of a body's flags that follow from its material. An anchored body's do not depend on the
 * table, since its partners' do. */
uint32_t scree_material_flags(const scree_materials *materials, const scree_material *material,
                              scree_vec3 surface_velocity, bool dynamic);

#endif
