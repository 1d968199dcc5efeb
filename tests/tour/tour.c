/* The tour's script: steps, with edits between them, and a look at the world after each. */
#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long steps, so that few of them see the stacks fall asleep, and wake. */
enum { STEPS = 26, STEPS_PER_SECOND = 16, LOW_CAP = 6 };

/* ---- Calls and the digest ---- */

static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15u;
    return digest ^ digest >> 29;
}

static void note(tour_stage *stage, uint64_t word)
{
    stage->result.digest = mix(stage->result.digest, word);
}

/* For values with no padding. */
static void note_bytes(tour_stage *stage, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)bytes + done, sizeof word);
        note(stage, word);
    }
}

#define NOTE(stage, value) note_bytes(stage, &(value), sizeof(value))

void tour_expect(tour_stage *stage, bool condition, const char *complaint)
{
    if (!condition) {
        snprintf(stage->result.message, sizeof stage->result.message, "%s", complaint);
        longjmp(stage->early_end, 1);
    }
}

static uint64_t fingerprint(const scree_world *world)
{
    if (!world)
        return 0;
    uint64_t print = scree_world_hash(world);
    print = mix(print, (uint64_t)(scree_world_time(world) * STEPS_PER_SECOND));
    print = mix(print, scree_world_list_shapes(world, NULL, 0));
    print = mix(print, scree_world_list_bodies(world, NULL, 0));
    print = mix(print, scree_world_list_joints(world, NULL, 0));
    return mix(print, scree_world_read_events(world, NULL, 0));
}

void tour_before_call(tour_stage *stage)
{
    if (stage->plan.before_retry)
        stage->fingerprint = fingerprint(stage->world);
}

bool tour_must_retry(tour_stage *stage)
{
    scree_error error = scree_last_error();
    if (error.status == SCREE_OUT_OF_MEMORY && stage->plan.before_retry) {
        char message[sizeof stage->result.message];
        snprintf(message, sizeof message, "the world was changed by %s", error.message);
        tour_expect(stage, fingerprint(stage->world) == stage->fingerprint, message);
        stage->plan.before_retry(stage->plan.runtime.context);
        return true;
    }
    stage->result.status = error.status;
    tour_expect(stage, error.status == SCREE_OK, error.message);
    return false;
}

static void *buffer_of(tour_stage *stage, size_t size)
{
    if (size >= stage->buffer_size) {
        free(stage->buffer);
        stage->buffer_size = 2 * size + 1;
        stage->buffer = malloc(stage->buffer_size);
        tour_expect(stage, stage->buffer != NULL, "the tour itself is out of memory");
    }
    return stage->buffer;
}

/* ---- Looking ---- */

static void note_events(tour_stage *stage)
{
    size_t count;
    TOUR_CALL(stage, count = scree_world_read_events(stage->world, NULL, 0));
    scree_event *events = buffer_of(stage, count * sizeof *events);
    TOUR_CALL(stage, scree_world_read_events(stage->world, events, count));
    for (const scree_event *event = events; event < events + count; event++) {
        stage->event_types |= 1u << event->type;
        note(stage, mix(mix(mix(event->type, event->a.id), event->b.id), event->joint.id));
        NOTE(stage, event->point);
        NOTE(stage, event->normal);
        NOTE(stage, event->approach_speed);
    }
}

static void note_moves(tour_stage *stage)
{
    size_t count;
    TOUR_CALL(stage, count = scree_world_list_moved_bodies(stage->world, NULL, 0));
    scree_body *moved = buffer_of(stage, count * sizeof *moved);
    TOUR_CALL(stage, scree_world_list_moved_bodies(stage->world, moved, count));
    note_bytes(stage, moved, count * sizeof *moved);
}

static void note_accuracy(tour_stage *stage)
{
    TOUR_CALL(stage, stage->stats = scree_world_stats(stage->world));
    const scree_stats *stats = &stage->stats;
    note(stage,
         mix(mix((uint64_t)stats->most_substeps, stats->refined_count), stats->unresolved_count));
}

static void note_contact_list(tour_stage *stage, const scree_contact *contacts, size_t count)
{
    for (const scree_contact *contact = contacts; contact < contacts + count; contact++) {
        note(stage, mix(mix(mix(contact->a.id, contact->b.id), contact->part_a), contact->part_b));
        NOTE(stage, contact->point);
        NOTE(stage, contact->normal);
        NOTE(stage, contact->separation);
        NOTE(stage, contact->force);
    }
}

static void note_contacts(tour_stage *stage)
{
    size_t count;
    TOUR_CALL(stage, count = scree_world_read_contacts(stage->world, NULL, 0));
    scree_contact *contacts = buffer_of(stage, count * sizeof *contacts);
    TOUR_CALL(stage, scree_world_read_contacts(stage->world, contacts, count));
    note_contact_list(stage, contacts, count);
    size_t own;
    TOUR_CALL(stage, own = scree_body_read_contacts(stage->world, stage->ground, contacts, count));
    tour_expect(stage, own > 0 && own < count, "the ground must have some of the contacts");
    note_contact_list(stage, contacts, own);
}

static void note_hit(tour_stage *stage, scree_hit hit)
{
    tour_expect(stage, hit.body.id != 0, "a cast toward the ground must hit something");
    note(stage, mix(hit.body.id, hit.part));
    NOTE(stage, hit.point);
    NOTE(stage, hit.normal);
    NOTE(stage, hit.fraction);
}

static void note_queries(tour_stage *stage)
{
    enum { RAYS = 16, MOST_FOUND = 256 };
    const scree_world *world = stage->world;
    const scree_vec3 down = {0.125f, -20, 0.25f};
    scree_ray rays[RAYS];
    scree_hit hits[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = (scree_ray){{i - 11, 16, 0}, down};
    TOUR_CALL(stage, scree_cast_rays(world, rays, RAYS, NULL, hits));
    for (int i = 0; i < RAYS; i++)
        note_hit(stage, hits[i]);
    TOUR_CALL(stage, hits[0] = scree_cast_ray(world, (scree_ray){{0.5, 16, 0}, down}, NULL));
    note_hit(stage, hits[0]);
    scree_pose pose = {{1, 16, 0}, {1, 2, 3, 4}};
    TOUR_CALL(stage, hits[0] = scree_cast_shape(world, stage->solids[HULL], 1, pose, down, NULL));
    note_hit(stage, hits[0]);

    scree_body found[MOST_FOUND];
    size_t count;
    scree_aabb box = {{-11, 0, -1}, {2, 1, 1}};
    TOUR_CALL(stage, count = scree_overlap_aabb(world, box, NULL, found, MOST_FOUND));
    note_bytes(stage, found, (count < MOST_FOUND ? count : MOST_FOUND) * sizeof *found);
    pose.position.y = 1;
    TOUR_CALL(stage, count = scree_overlap_shape(world, stage->solids[CAPSULE], 3, pose, NULL,
                                                 found, MOST_FOUND));
    note_bytes(stage, found, (count < MOST_FOUND ? count : MOST_FOUND) * sizeof *found);
}

static void note_lists(tour_stage *stage)
{
    enum { MOST = 8 };
    scree_hit hits[MOST];
    size_t count;
    scree_ray ray = {{1.125, 16, 0}, {0, -20, 0.125f}};
    TOUR_CALL(stage, count = scree_cast_ray_all(stage->world, ray, NULL, hits, MOST));
    tour_expect(stage, count > 1, "a ray must pass through several bodies");
    for (size_t i = 0; i < count && i < MOST; i++)
        note_hit(stage, hits[i]);
    scree_contact contacts[MOST];
    scree_pose pose = {{1, 0.5, 0}, {1, 2, 3, 4}};
    TOUR_CALL(stage, count = scree_collide_shape(stage->world, stage->solids[COMPOUND], 2, pose,
                                                 0.25f, NULL, contacts, MOST));
    tour_expect(stage, count > 0, "a shape in the ground must have contacts");
    note_contact_list(stage, contacts, count < MOST ? count : MOST);
}

/* ---- Edits ---- */

/* A new character finds its feet, and pushes a drum. */
static void walk(tour_stage *stage)
{
    scree_body_def def = tour_body(stage, CAPSULE, (scree_point){-20, 1, 0});
    def.type = SCREE_KINEMATIC;
    def.scale = 2;
    scree_body walker = tour_add(stage, def);
    tour_add(stage, tour_body(stage, CYLINDER, (scree_point){-19, 0.375, 0}));
    scree_footing footing;
    TOUR_CALL(stage, footing = scree_body_walk(stage->world, walker, (scree_vec3){4, -1, 0},
                                               1.0f / STEPS_PER_SECOND, NULL));
    tour_expect(stage, footing.ground.id == stage->ground.id, "the character must stand");
    NOTE(stage, footing.normal);
}

static void push_heap(tour_stage *stage)
{
    scree_world *world = stage->world;
    scree_vec3 *pushes = buffer_of(stage, stage->heap_count * sizeof *pushes);
    for (size_t i = 0; i < stage->heap_count; i++)
        pushes[i] = (scree_vec3){(float)(i % 8) * 16, 0, 64};
    TOUR_CALL(stage,
              scree_bodies_apply_forces(world, stage->heap, stage->heap_count, pushes, pushes));
    const scree_point point = {0.25, 1, 0};
    TOUR_CALL(stage, scree_body_apply_force(world, stage->heap[0], pushes[1], point));
    TOUR_CALL(stage, scree_body_apply_impulse(world, stage->heap[1], pushes[1], point));
}

/* Half of the heap is destroyed, and made again higher up. */
static void renew_heap(tour_stage *stage)
{
    scree_world *world = stage->world;
    size_t count = stage->heap_count / 2;
    TOUR_CALL(stage, scree_bodies_read_defs(world, stage->heap, count, stage->defs));
    TOUR_CALL(stage, scree_bodies_destroy(world, stage->heap, count));
    for (size_t i = 0; i < count; i++)
        stage->defs[i].position.y += stage->plan.side;
    TOUR_CALL(stage, scree_bodies_create(world, stage->defs, count, stage->heap));
    note_bytes(stage, stage->heap, count * sizeof *stage->heap);
}

static void rearrange(tour_stage *stage)
{
    scree_world *world = stage->world;
    TOUR_CALL(stage,
              scree_body_set_pose(world, stage->wall, (scree_pose){{79, 8, 0}, {0, 0, 1, 16}}));
    TOUR_CALL(stage,
              scree_body_set_pose(world, stage->heap[2], (scree_pose){{-3, 2, 0}, {0, 0, 0, 1}}));
    TOUR_CALL(stage, scree_body_set_type(world, stage->heap[3], SCREE_STATIC));
    TOUR_CALL(stage, scree_body_set_type(world, stage->heap[4], SCREE_KINEMATIC));
    const scree_vec3 rising = {0, 1, 0};
    TOUR_CALL(stage, scree_body_set_velocity(world, stage->heap[4], rising, rising));
    TOUR_CALL(stage, scree_joint_set_motor(world, stage->motor, (scree_joint_motor){true, -4, 50}));
}

/* Every body of the heap gets another shape, size or mass. */
static void reshape_heap(tour_stage *stage)
{
    scree_world *world = stage->world;
    TOUR_CALL(stage, scree_bodies_read_defs(world, stage->heap, stage->heap_count, stage->defs));
    for (size_t i = 0; i < stage->heap_count; i++) {
        scree_body_def *def = &stage->defs[i];
        def->shape = i % 4 == 0 ? stage->solids[BALL] : def->shape;
        def->scale -= i % 4 == 1 ? 0.125f : 0;
        def->mass_properties =
            (scree_mass_properties){i % 4 == 2 ? 256 : 0, .centre = {0.125f, 0, 0}};
        def->type = i == 7 ? SCREE_STATIC : def->type;
    }
    TOUR_CALL(stage, scree_bodies_update(world, stage->heap, stage->heap_count, stage->defs));
    scree_mass_properties mass;
    TOUR_CALL(stage, mass = scree_body_mass_properties(world, stage->heap[2]));
    NOTE(stage, mass);
    TOUR_CALL(stage,
              scree_body_move_to(world, stage->heap[4], (scree_pose){{0, 8, 0}, {1, 0, 0, 4}}, 4));
}

static void make_a_wheel(tour_stage *stage)
{
    scree_joint_def def;
    TOUR_CALL(stage, def = scree_joint_read_def(stage->world, stage->motor));
    def.type = SCREE_JOINT_WHEEL;
    def.limit = (scree_joint_limit){true, -0.125f, 0.125f};
    TOUR_CALL(stage, scree_joint_update(stage->world, stage->motor, &def));
}

/* The jumper is put to sleep in the air, and a step is taken. Then all that is undone. */
static void stray_and_return(tour_stage *stage)
{
    scree_world *world = stage->world;
    uint64_t before = fingerprint(world);
    size_t size;
    TOUR_CALL(stage, size = scree_world_save_state(world, NULL, 0));
    void *state = buffer_of(stage, size);
    TOUR_CALL(stage, scree_world_save_state(world, state, size));
    TOUR_CALL(stage, scree_bodies_set_awake(world, &stage->jumper, 1, false));
    tour_expect(stage, !scree_body_is_awake(world, stage->jumper), "the jumper must sleep");
    TOUR_CALL(stage, scree_world_step(world, 1.0f / STEPS_PER_SECOND));
    note(stage, scree_world_hash(world));
    TOUR_CALL(stage, scree_world_restore_state(world, state, size));
    tour_expect(stage, fingerprint(world) == before, "the state must come back");
}

static void strike_sleeper(tour_stage *stage)
{
    tour_expect(stage, !scree_body_is_awake(stage->world, stage->sleeper), "the stack must sleep");
    scree_body_def ball = tour_body(stage, BALL, (scree_point){-8, 0.625, 0});
    ball.linear_velocity.x = -20;
    tour_add(stage, ball);
}

static void tilt_and_unhinge(tour_stage *stage)
{
    tour_expect(stage, scree_body_is_awake(stage->world, stage->sleeper), "the stack must wake");
    scree_vec3 force;
    TOUR_CALL(stage, force = scree_joint_force(stage->world, stage->motor));
    NOTE(stage, force);
    scree_joint_state state;
    TOUR_CALL(stage, state = scree_joint_read_state(stage->world, stage->motor));
    NOTE(stage, state);
    TOUR_CALL(stage, scree_joint_destroy(stage->world, stage->motor));
    TOUR_CALL(stage, scree_body_set_type(stage->world, stage->heap[3], SCREE_DYNAMIC));
    TOUR_CALL(stage, scree_world_set_gravity(stage->world, (scree_vec3){1, -8, 0}));
    const scree_pair_material slick = {0.125f, 0.25f, 0, 16};
    TOUR_CALL(stage, scree_world_set_pair_material(stage->world, 0, 1, &slick));
}

static void lower_the_cap(tour_stage *stage)
{
    tour_expect(stage, stage->stats.most_substeps > LOW_CAP, "an island must be refined");
    TOUR_CALL(stage, scree_world_set_accuracy(stage->world, 3, LOW_CAP, 1.0f / 128));
}

/* The tour goes on in the loaded world. */
static void save_and_load(tour_stage *stage)
{
    size_t size;
    TOUR_CALL(stage, size = scree_world_save(stage->world, NULL, 0));
    void *snapshot = buffer_of(stage, size);
    TOUR_CALL(stage, scree_world_save(stage->world, snapshot, size));
    scree_world_destroy(stage->world);
    stage->world = NULL;
    scree_world *loaded;
    TOUR_CALL(stage, loaded = scree_world_load(snapshot, size, &stage->plan.runtime));
    stage->world = loaded;
}

static void note_loads(tour_stage *stage, const scree_body *bodies, size_t count)
{
    scree_load *loads = buffer_of(stage, count * sizeof *loads);
    TOUR_CALL(stage, scree_bodies_read_loads(stage->world, bodies, count, loads));
    note_bytes(stage, loads, count * sizeof *loads);
}

static void replace_world(tour_stage *stage, scree_world_def settings)
{
    scree_world_destroy(stage->world);
    stage->world = NULL;
    settings.planar = stage->plan.planar;
    settings.runtime = stage->plan.runtime;
    TOUR_CALL(stage, stage->world = scree_world_create(&settings));
}

/* The tour goes on in a second world: a periodic cell, filled, pressed and sheared over a mesh. */
static void play_in_a_cell(tour_stage *stage)
{
    enum { COUNT = 24 };
    scree_world_def settings = scree_world_def_default();
    settings.periodic[0] = settings.periodic[2] = true;
    settings.cell = (scree_aabb){{-2, 0, -2}, {2, 4, 2}};
    replace_world(stage, settings);
    const scree_vec3 corners[] = {{-2, 0, -2}, {2, 0, -2}, {2, 0, 2}, {-2, 0, 2}};
    const uint32_t indices[] = {0, 2, 1, 0, 3, 2};
    scree_body_def floor = scree_body_def_default();
    floor.type = SCREE_STATIC;
    TOUR_CALL(stage, floor.shape = scree_shape_create_mesh(stage->world, corners, 4, indices, 2));
    stage->ground = tour_add(stage, floor);
    TOUR_CALL(stage, stage->solids[BALL] = scree_shape_create_sphere(stage->world, 0.25f));
    TOUR_CALL(stage, stage->solids[BOX] =
                         scree_shape_create_box(stage->world, (scree_vec3){0.25f, 0.125f, 0.375f}));
    scree_body_def defs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        defs[i] = tour_body(stage, i % 2 ? BALL : BOX, (scree_point){0, 0, 0});
        defs[i].linear_velocity = (scree_vec3){(float)(i % 8), -4, (float)(i % 3)};
    }
    scree_body grains[COUNT];
    size_t count;
    TOUR_CALL(stage,
              count = scree_bodies_fill(stage->world, defs, COUNT, settings.cell, 5, grains));
    tour_expect(stage, count == COUNT, "the cell must have room");
    for (int step = 0; step < 6; step++) {
        settings.cell.upper.x -= 0.0625;
        TOUR_CALL(stage, scree_world_set_cell(stage->world, settings.cell));
        TOUR_CALL(stage, scree_world_step(stage->world, 1.0f / STEPS_PER_SECOND));
        note(stage, scree_world_hash(stage->world));
        if (step == 3)
            save_and_load(stage);
    }
    note_loads(stage, grains, COUNT);
    note_loads(stage, &stage->ground, 1);
    scree_hit hit;
    TOUR_CALL(stage,
              hit = scree_cast_ray(stage->world, (scree_ray){{0, 9, 0}, {40, -10, 0}}, NULL));
    note_hit(stage, hit);
}

/* And in a third: stacks at rest, whose contacts are kept while one ball flies into them. */
static void play_in_an_epoch(tour_stage *stage)
{
    enum { COUNT = 48 };
    replace_world(stage, scree_world_def_default());
    TOUR_CALL(stage, stage->solids[BALL] = scree_shape_create_sphere(stage->world, 0.5f));
    TOUR_CALL(stage, stage->solids[BOX] =
                         scree_shape_create_box(stage->world, (scree_vec3){0.5f, 0.5f, 0.5f}));
    scree_body_def floor = tour_body(stage, BOX, (scree_point){0, -64, 0});
    floor.type = SCREE_STATIC;
    floor.scale = 128;
    stage->ground = tour_add(stage, floor);
    scree_body_def defs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int stack = i / 3;
        defs[i] =
            tour_body(stage, stack % 4 ? BOX : BALL, (scree_point){2 * stack, 0.5 + i % 3, 0});
    }
    defs[2].position = (scree_point){0.875, 2.5, 0};
    defs[2].linear_velocity.x = 4;
    TOUR_CALL(stage, scree_bodies_create(stage->world, defs, COUNT, NULL));
    size_t kept_count = 0;
    for (int step = 0; step < 6; step++) {
        TOUR_CALL(stage, scree_world_step(stage->world, 1.0f / 64));
        note_accuracy(stage);
        kept_count += stage->stats.kept_contact_count;
        note(stage, mix(scree_world_hash(stage->world), kept_count));
        if (step == 1)
            save_and_load(stage);
    }
    tour_expect(stage, kept_count > COUNT, "contacts must be kept");
    note_contacts(stage);
}

/* ---- The script ---- */

static void play(tour_stage *stage)
{
    static void (*const before_step[STEPS])(tour_stage *) = {
        [1] = push_heap,         [3] = note_queries,  [4] = note_lists,        [6] = note_contacts,
        [7] = renew_heap,        [9] = rearrange,     [11] = reshape_heap,     [12] = make_a_wheel,
        [13] = stray_and_return, [18] = note_queries, [19] = strike_sleeper,   [20] = save_and_load,
        [21] = note_contacts,    [22] = walk,         [23] = tilt_and_unhinge, [24] = lower_the_cap,
        [25] = note_queries};
    tour_build(stage);
    for (int step = 0; step < STEPS; step++) {
        if (before_step[step])
            before_step[step](stage);
        TOUR_CALL(stage, scree_world_step(stage->world, 1.0f / STEPS_PER_SECOND));
        note(stage, scree_world_hash(stage->world));
        note_events(stage);
        note_moves(stage);
        note_accuracy(stage);
    }
    tour_expect(stage, scree_body_pose(stage->world, stage->jumper).position.y > 2,
                "the shelf must hold");
    tour_expect(stage, stage->stats.most_substeps == LOW_CAP, "the new cap must be reached");
    tour_expect(stage, stage->event_types == (2u << SCREE_BODY_FROZEN) - 1,
                "every type of event must happen");
}

static void play_until_it_ends(tour_stage *stage)
{
    if (setjmp(stage->early_end) == 0) {
        tour_expect(stage, stage->heap && stage->defs, "the tour itself is out of memory");
        play(stage);
        play_in_a_cell(stage);
        play_in_an_epoch(stage);
    }
}

tour_result tour_run(tour_plan plan)
{
    tour_stage stage = {.plan = plan,
                        .heap_count = (size_t)plan.side * (size_t)(plan.side * plan.side)};
    stage.heap = calloc(stage.heap_count, sizeof *stage.heap);
    stage.defs = calloc(stage.heap_count + (size_t)plan.dust, sizeof *stage.defs);
    play_until_it_ends(&stage);
    scree_world_destroy(stage.world);
    free(stage.heap);
    free(stage.defs);
    free(stage.buffer);
    return stage.result;
}
