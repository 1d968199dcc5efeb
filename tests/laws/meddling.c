/* A heap or a linkage is meddled with as it runs, in ways that give it no energy: its bodies are
 * locked, weighted, grouped and made one-way, its joints get friction or a strength, its bodies are
 * put to sleep, and it is taken back to a state. Its energy never rises by 2% of its fall through
 * one body, or of what it began with, no locked axis moves, and a state comes back to the same
 * bits. */
#include <stdlib.h>

#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

typedef struct meddler {
    bool in_heap;
    uint32_t locks[TRIAL_MAX_BODIES];
    vector locked_at[TRIAL_MAX_BODIES];
} meddler;

/* Locks are drawn with care. A body with one turn locked does not tumble, and so does not keep the
 * energy of its spin. And locks would fight a linkage's joints. */
static uint32_t draw_locks(trial *scene)
{
    const uint32_t turns = SCREE_LOCK_TURN_X | SCREE_LOCK_TURN_Y | SCREE_LOCK_TURN_Z;
    uint32_t free_turn = (uint32_t)SCREE_LOCK_TURN_X << draw_integer(scene, 0, 3);
    uint32_t along = (uint32_t)draw_integer(scene, 0, 7);
    return along | (draw_chance(scene, 0.7) ? turns & ~free_turn : 0);
}

static void change_body(trial *scene, meddler *own, int index)
{
    scree_body handle = scene->bodies[index].handle;
    scree_body_def def;
    scree_bodies_read_defs(scene->world, &handle, 1, &def);
    switch (draw_integer(scene, 0, 4)) {
    case 0:
        def.locks = own->locks[index] = own->in_heap ? draw_locks(scene) : 0;
        break;
    case 1:
        /* They are its own, so the judge's figures stay true, and only the engine's path changes.
         */
        def.mass_properties = def.mass_properties.mass > 0
                                  ? (scree_mass_properties){0}
                                  : scree_body_mass_properties(scene->world, handle);
        break;
    case 2:
        def.group = def.group != 0 ? def.group : (uint32_t)draw_integer(scene, 1, 2);
        break;
    case 3:
        def.one_way =
            def.one_way.x != 0 || own->in_heap ? def.one_way : vector_round(draw_direction(scene));
        break;
    default:
        def.material.friction = (float)draw_uniform(scene, 0.2, 0.9);
    }
    scree_bodies_update(scene->world, &handle, 1, &def);
    own->locked_at[index] = trial_state(scene, index).centre;
}

/* A wheel on a short strut can do all that a hinge can. */
static void change_joint(trial *scene)
{
    scree_joint joints[TRIAL_MAX_JOINTS];
    int count = (int)scree_world_list_joints(scene->world, joints, TRIAL_MAX_JOINTS);
    if (count == 0)
        return;
    scree_joint joint = joints[draw_integer(scene, 0, count - 1)];
    scree_joint_def def = scree_joint_read_def(scene->world, joint);
    double length = scene->bodies[0].solid.length * scene->options.scale;
    double torque = scree_body_mass(scene->world, def.b) * GRAVITY * length;
    def.friction = (float)(draw_uniform(scene, 0, 0.3) * torque);
    def.break_torque = (float)(1e6 * torque);
    if (def.type == SCREE_JOINT_HINGE) {
        def.type = SCREE_JOINT_WHEEL;
        def.limit = (scree_joint_limit){true, (float)(-0.1 * length), (float)(0.1 * length)};
    }
    scree_joint_update(scene->world, joint, &def);
}

static void stray_and_return(trial *scene)
{
    size_t size = scree_world_save_state(scene->world, NULL, 0);
    void *state = malloc(size);
    scree_world_save_state(scene->world, state, size);
    uint64_t hashes[2];
    for (int pass = 0; pass < 2; pass++) {
        for (int step = 0; step < 3; step++)
            scree_world_step(scene->world, (float)(scene->dt * sqrt(scene->options.scale)));
        hashes[pass] = scree_world_hash(scene->world);
        bool restored = scree_world_restore_state(scene->world, state, size) == SCREE_OK;
        trial_observe(scene, "restore-failed", !restored, 0);
    }
    trial_observe(scene, "replay-differs", hashes[0] != hashes[1], 0);
    free(state);
}

static void meddle(trial *scene, meddler *own)
{
    int index = draw_integer(scene, 0, scene->body_count - 1);
    int deed = draw_integer(scene, 0, 19);
    if (deed == 0)
        stray_and_return(scene);
    else if (deed < 3)
        scree_bodies_set_awake(scene->world, &scene->bodies[index].handle, 1, deed == 1);
    else if (deed < 10)
        change_joint(scene);
    else
        change_body(scene, own, index);
    trial_observe(scene, "call-refused", scree_last_error().status != SCREE_OK, 0);
}

static double locked_motion(const trial *scene, const meddler *own)
{
    double most = 0;
    for (int i = 0; i < scene->body_count; i++) {
        body_state now = trial_state(scene, i);
        vector moved = vector_scale(vector_subtract(now.centre, own->locked_at[i]),
                                    1 / scene->bodies[i].solid.length);
        const double parts[] = {moved.x, moved.y, moved.z, now.spin.x, now.spin.y, now.spin.z};
        for (int axis = 0; axis < 6; axis++)
            most = fmax(most, own->locks[i] >> axis & 1 ? fabs(parts[axis]) : 0);
    }
    return most;
}

void meddling_run(trial *scene)
{
    meddler own = {.in_heap = draw_chance(scene, 0.5)};
    if (own.in_heap)
        heap_build(scene);
    else
        linkage_build(scene);
    double fall = 0;
    for (int i = 0; i < scene->body_count; i++)
        fall += scene->bodies[i].solid.volume * scene->bodies[i].density * GRAVITY *
                scene->bodies[i].solid.length;
    energy_watch watch = energy_watch_start(scene, fmax(fall, measure_energy(scene)));
    while (trial_step(scene, 5)) {
        energy_watch_observe(&watch, scene, 0.02);
        /* The judge's own centre of a hull is good to single precision. */
        trial_observe(scene, "locked-motion", locked_motion(scene, &own), 1e-4);
        if (draw_chance(scene, 20 * scene->dt))
            meddle(scene, &own);
    }
}
