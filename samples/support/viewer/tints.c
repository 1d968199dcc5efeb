#include "support/viewer/tints.h"

#include "support/basics.h"
#include "support/looks.h"

#include <float.h>
#include <stdlib.h>

enum { AWAKE_COLOUR = 0xF2A541, ASLEEP_COLOUR = 0x24507A };

/* A handle's id comes first, so that either may be compared as one. */
typedef struct entry {
    uint64_t id;
    size_t index;
} entry;

static int by_id(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void add_loads(const census *all, const scree_world *world, float *loads)
{
    entry *entries = allocate(all->count, sizeof *entries);
    for (size_t i = 0; i < all->count; i++) {
        entries[i] = (entry){all->bodies[i].id, i};
    }
    qsort(entries, all->count, sizeof *entries, by_id);
    size_t count = scree_world_read_contacts(world, NULL, 0);
    scree_contact *contacts = allocate(count, sizeof *contacts);
    scree_world_read_contacts(world, contacts, count);
    for (size_t i = 0; i < 2 * count; i++) {
        const scree_contact *contact = &contacts[i / 2];
        const entry *found = bsearch(i % 2 ? &contact->b.id : &contact->a.id, entries, all->count,
                                     sizeof *entries, by_id);
        if (found) {
            loads[found->index] += length(contact->force);
        }
    }
    free(contacts);
    free(entries);
}

float tint_bodies(const census *all, const scree_world *world, colouring colours, float least_speed,
                  uint32_t *tints)
{
    float *values = allocate(all->count, sizeof *values);
    if (colours == COLOUR_LOAD) {
        add_loads(all, world, values);
    }
    double sum = 0;
    size_t dynamic_count = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->defs[i].type == SCREE_DYNAMIC) {
            values[i] = colours == COLOUR_SPEED ? length(all->defs[i].linear_velocity) : values[i];
            sum += values[i];
            dynamic_count++;
        }
    }
    /* Three times the mean, so that one bullet does not turn all else blue. */
    float red = fmaxf(3 * (float)sum / fmaxf((float)dynamic_count, 1),
                      colours == COLOUR_SPEED ? least_speed : 0);
    for (size_t i = 0; i < all->count; i++) {
        if (all->defs[i].type != SCREE_DYNAMIC || colours == COLOUR_OWN) {
            tints[i] = (uint32_t)all->defs[i].user_data;
        } else if (colours == COLOUR_SLEEP) {
            tints[i] = scree_body_is_awake(world, all->bodies[i]) ? AWAKE_COLOUR : ASLEEP_COLOUR;
        } else {
            tints[i] = palette(values[i] / fmaxf(red, FLT_MIN));
        }
    }
    free(values);
    return red;
}
