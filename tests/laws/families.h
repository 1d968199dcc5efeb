/* The families of random scenes. Each is built from a seed alone, and judged by laws that need no
 * reference. The scale family builds the others' scenes too. */
#ifndef SCREE_TESTS_LAWS_FAMILIES_H
#define SCREE_TESTS_LAWS_FAMILIES_H

#include "laws/room.h"
#include "laws/trial.h"

typedef struct family {
    const char *name;
    void (*run)(trial *scene);
} family;

enum { FAMILY_COUNT = 13 };
extern const family families[FAMILY_COUNT];

/* NULL if there is none of that name. */
const family *family_find(const char *name);

/* Whether it leaves its dynamic bodies alone, once they are built. */
bool family_can_be_hosted(const family *kind);

verdict family_judge(const family *kind, uint64_t seed, trial_options options);

void linkage_build(trial *scene);
void linkage_run(trial *scene);
room heap_build(trial *scene);
void heap_run(trial *scene);
/* Returns how many bricks the top row has. They are the last bodies. */
int masonry_build(trial *scene);
void masonry_run(trial *scene);
room tumbler_build(trial *scene);
void tumbler_run(trial *scene);
room elastic_room_build(trial *scene);
void elastic_room_run(trial *scene);
void scale_run(trial *scene);
void piston_run(trial *scene);
void vehicle_run(trial *scene);
void ring_run(trial *scene);
void bend_run(trial *scene);
void meddling_run(trial *scene);
void cell_run(trial *scene);
void grain_run(trial *scene);

#endif
