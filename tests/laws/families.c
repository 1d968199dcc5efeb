#include "laws/families.h"

#include <string.h>

const family families[FAMILY_COUNT] = {
    {"linkages", linkage_run}, {"heaps", heap_run},           {"masonry", masonry_run},
    {"tumblers", tumbler_run}, {"elastic", elastic_room_run}, {"scale", scale_run},
    {"pistons", piston_run},   {"vehicles", vehicle_run},     {"rings", ring_run},
    {"bends", bend_run},       {"meddling", meddling_run},    {"cells", cell_run},
    {"grains", grain_run},
};

const family *family_find(const char *name)
{
    for (int i = 0; i < FAMILY_COUNT; i++)
        if (strcmp(families[i].name, name) == 0)
            return &families[i];
    return NULL;
}

bool family_can_be_hosted(const family *kind)
{
    return kind->run != meddling_run;
}

verdict family_judge(const family *kind, uint64_t seed, trial_options options)
{
    verdict result = {0};
    /* So that one seed does not give every family the same step and sizes. */
    uint64_t salt = (uint64_t)(kind - families) << 56;
    trial *scene = trial_create(seed ^ salt, options, &result);
    kind->run(scene);
    trial_destroy(scene);
    return result;
}
