/* Before the step proper, the narrowphase runs on awake bodies against sleepers alone. Whatever
 * would have a contact wakes, and so takes part in the same step. */
#include "bodies/state.h"
#include "core/error.h"
#include "sleep/sleep.h"

typedef struct touching {
    scree_sleep *sleep;
    const scree_colliding *scene;
} touching;

/* A kinematic body at rest disturbs nothing. */
static void drop_idle_owners(scree_pairs *pairs, const scree_rows *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < pairs->others.count; i++) {
        pairs->others.items[count] = pairs->others.items[i];
        pairs->owners.items[count] = pairs->owners.items[i];
        count += !velocity_is_zero(&rows->velocity[pairs->owners.items[i]]);
    }
    pairs->owners.count = pairs->others.count = count;
}

static scree_status request_in_block(void *context, size_t index, int worker)
{
    const touching *job = context;
    const scree_colliding *scene = job->scene;
    scree_arena *scratch = scree_arenas_scratch(scene->step->scratch, worker);
    scree_range block = scene->broadphase->tree.blocks.items[index].items;
    scree_pairs pairs;
    SCREE_TRY(SCREE_WIDE(scree_find_pairs)(&pairs, scene->broadphase, scene->bodies, scene->step,
                                           block, SCREE_SLEEPERS, scratch));
    bool is_kinematic = index >= broadphase_dynamic_blocks(scene->broadphase);
    if (is_kinematic) {
        drop_idle_owners(&pairs, &scene->bodies->rows);
    }
    scree_pending_contacts contacts;
    SCREE_TRY(SCREE_WIDE(scree_collide_pairs)(&contacts, scene, &pairs, block, scratch, NULL));
    for (size_t i = 0; i < contacts.count; i++) {
        const scree_pending_contact *one = &contacts.items[i];
        if (code_kind(one->link.code) != SCREE_CONTACT_GAP ||
            (is_kinematic && record_lost_sight(one->link.code, one->record))) {
            scree_request_wake(job->sleep, scene->bodies, one->link.other);
        }
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_request_wake_touched)(scree_sleep *sleep,
                                                    const scree_colliding *scene)
{
    touching job = {sleep, scene};
    return scree_parallel_for(scene->step->team, scene->broadphase->tree.blocks.count,
                              request_in_block, &job);
}
