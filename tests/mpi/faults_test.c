/* What goes wrong on one rank is told to all, and changes nothing. */
#include "faults/ledger.h"
#include "mpi/yard.h"
#include "support/refusal.h"

static bool is_last_rank(void)
{
    return cluster_rank() == cluster_size() - 1;
}

static void assert_same_error_everywhere(void)
{
    char first[512] = {0};
    strncpy(first, scree_last_error().message, sizeof first - 1);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    assert_string_equal(first, scree_last_error().message);
}

static void assert_step_refused(const cluster *all, float dt, scree_status status,
                                const char *words)
{
    uint64_t before = cluster_hash(all);
    assert_refused(scree_domain_step(all->domain, dt), status, words);
    assert_same_error_everywhere();
    assert_that(cluster_hash(all) == before);
}

/* Shots drive its bodies into the floor, so that groups on its borders are stepped again. */
static void build_yard_under_fire(cluster *all, int rows)
{
    yard_build(all, rows);
    scree_body_def shot = scene_ball(all->world, 0.1);
    shot.ccd = SCREE_CCD_BULLET;
    shot.linear_velocity.y = -60;
    for (int i = 0; i < 2; i++)
        cluster_add(all, shot, (vector){0.3 * i - 0.2, 3 + i, 0.4});
}

static uint64_t run_yard(int threads, int rows, int steps)
{
    scree_world_def def = scene_def();
    def.runtime.threads = threads;
    cluster all = cluster_create(def);
    build_yard_under_fire(&all, rows);
    cluster_step(&all, steps);
    uint64_t hash = cluster_hash(&all);
    scree_domain_destroy(all.domain);
    return hash;
}

/* A rank needs about 800 bodies before a step uses a second thread. */
static void threads_change_no_bit(void **state)
{
    (void)state;
    int rows = 150 * cluster_size();
    assert_that(run_yard(1, rows, 4) == run_yard(2 + cluster_rank() % 2, rows, 4));
}

/* In each step, one rank is allowed no allocation, then one, and so on until it has enough.
 */
static void a_step_without_memory_changes_nothing(void **state)
{
    (void)state;
    enum { ROWS = 8, STEPS = 24 };
    ledger book = {0};
    scree_world_def def = scene_def();
    def.runtime = ledger_runtime(&book, 1);
    cluster all = cluster_create(def);
    build_yard_under_fire(&all, ROWS);
    int failures = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t hash = cluster_hash(&all);
        yard_counts counts = yard_count(&all);
        for (size_t allowed = 0;; allowed++) {
            test_context("step %d, after %d failures", step, failures);
            book.first_refused = book.requests + allowed;
            book.refused_in_turn = cluster_rank() == step % cluster_size() ? SIZE_MAX : 0;
            scree_status status = scree_domain_step(all.domain, (float)TIME_STEP);
            book.refused_in_turn = 0;
            if (status == SCREE_OK)
                break;
            failures++;
            assert_last_error(SCREE_OUT_OF_MEMORY, "scree_domain_step: on rank");
            assert_same_error_everywhere();
            yard_counts after = yard_count(&all);
            assert_that(cluster_hash(&all) == hash && after.joints == counts.joints &&
                        after.events == counts.events);
            free(cluster_read(&all));
        }
    }
    assert_above(failures, STEPS);
    assert_that(cluster_hash(&all) == run_yard(1, ROWS, STEPS));
    scree_domain_destroy(all.domain);
    assert_balanced(book);
}

static void ranks_that_differ_are_told(void **state)
{
    (void)state;
    if (cluster_size() == 1)
        skip();
    scree_world_def def = scene_def();
    def.substeps += is_last_rank();
    assert_null(scree_domain_create(&def, MPI_COMM_WORLD));
    assert_last_error(SCREE_INVALID_ARGUMENT, "def differs");

    const float dt = (float)TIME_STEP;
    cluster all = cluster_create(scene_def());
    scree_body floor = yard_build(&all, 4);
    cluster_step(&all, 2);
    assert_step_refused(&all, is_last_rank() ? 2 * dt : dt, SCREE_INVALID_ARGUMENT, "dt is");

    scree_pose pose = scree_body_pose(all.world, floor);
    scree_pose moved = pose;
    moved.position.x += is_last_rank();
    assert_ok(scree_body_set_pose(all.world, floor, moved));
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "static or kinematic bodies");
    (void)scree_domain_load_on(all.domain, floor);
    assert_last_error(SCREE_INVALID_ARGUMENT, "body differs");
    assert_ok(scree_body_set_pose(all.world, floor, pose));

    assert_ok(scree_world_set_gravity(all.world, (scree_vec3){0, -1, is_last_rank()}));
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "settings");
    assert_ok(scree_world_set_gravity(all.world, (scree_vec3){0, -1, 0}));

    scree_body_def post = scene_ball(all.world, 1 + is_last_rank());
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "shapes");
    assert_ok(scree_shape_destroy(all.world, post.shape));

    post = scene_ball(all.world, 1);
    if (is_last_rank())
        scene_add_static(all.world, post, (vector){9, 9, 9});
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "one has 3 static");
    if (!is_last_rank())
        scene_add_static(all.world, post, (vector){9, 9, 9});
    cluster_step(&all, 1);
    scree_domain_destroy(all.domain);
}

static void what_cannot_work_is_refused(void **state)
{
    (void)state;
    const float dt = (float)TIME_STEP;
    cluster all = cluster_create(scene_def());
    yard_build(&all, 4);
    cluster_step(&all, 2);
    assert_refused(scree_world_step(all.world, dt), SCREE_INVALID_ARGUMENT, "scree_domain_step()");
    assert_that(scree_world_save(all.world, NULL, 0) == 0);
    assert_last_error(SCREE_INVALID_ARGUMENT, "scree_domain_save_file()");
    assert_refused(scree_world_restore_state(all.world, "", 1), SCREE_INVALID_ARGUMENT, "domain");
    scree_world_destroy(all.world);
    assert_last_error(SCREE_INVALID_ARGUMENT, "scree_domain_destroy()");
    assert_step_refused(&all, is_last_rank() ? NAN : dt, SCREE_INVALID_ARGUMENT, "dt is");

    scree_body body = cluster_find(&all, 7);
    if (body.id != 0)
        assert_ok(scree_body_set_type(all.world, body, SCREE_STATIC));
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "user_data 7 has changed");
    if (body.id != 0)
        assert_ok(scree_body_set_type(all.world, body, SCREE_DYNAMIC));

    scree_body_def stray = scene_ball(all.world, 0.5);
    stray.linear_velocity.x = 1e3F;
    body = cluster_add(&all, stray, (vector){1e9 - 1, 0, 0});
    assert_step_refused(&all, dt, SCREE_LIMIT_EXCEEDED, "would leave the range");
    assert_ok(scree_shape_destroy(all.world, stray.shape));
    assert_step_refused(&all, dt, SCREE_INVALID_ARGUMENT, "shape that was destroyed");
    assert_ok(scree_bodies_destroy(all.world, &body, body.id != 0));
    all.count--;
    cluster_step(&all, 2);
    free(cluster_read(&all));
    scree_domain_destroy(all.domain);
}

static void run_in_turn(int count, void (*work)(int worker, void *job), void *job, void *context)
{
    (void)context;
    for (int worker = 0; worker < count; worker++)
        work(worker, job);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    scree_world_def def = scene_def();
    assert_null(scree_domain_create(&def, MPI_COMM_NULL));
    assert_last_error(SCREE_INVALID_ARGUMENT, "MPI_COMM_NULL");
    assert_null(scree_domain_create(is_last_rank() ? NULL : &def, MPI_COMM_WORLD));
    assert_last_error(SCREE_INVALID_ARGUMENT, "def is NULL");
    def.runtime.run_workers = is_last_rank() ? run_in_turn : NULL;
    assert_null(scree_domain_create(&def, MPI_COMM_WORLD));
    assert_last_error(SCREE_INVALID_ARGUMENT, "MPI_THREAD_SERIALIZED");
    assert_refused(scree_domain_step(NULL, 1), SCREE_INVALID_ARGUMENT, "domain is NULL");
    scree_domain_destroy(NULL);
}

/* In its contacts. None of them can be changed. */
static double count_named_ghosts(cluster all)
{
    scree_contact contacts[512];
    size_t count = scree_world_read_contacts(all.world, contacts, 512);
    double named = 0;
    for (size_t i = 0; i < count && i < 512; i++) {
        scree_body body =
            scree_body_exists(all.world, contacts[i].a) ? contacts[i].b : contacts[i].a;
        if (!scree_body_exists(all.world, body)) {
            named++;
            assert_refused(scree_body_destroy(all.world, body), SCREE_INVALID_HANDLE,
                           "another rank owns");
        }
    }
    return named;
}

static void ghosts_are_not_seen(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_def());
    yard_build(&all, 8);
    cluster_step(&all, 20);
    scree_aabb everywhere = {{-40, 0.01, -40}, {40, 40, 40}};
    size_t own = scree_world_list_bodies(all.world, NULL, 0);
    assert_that(cluster_sum((double)own) == all.count + YARD_SCENERY * cluster_size());
    assert_that(scree_overlap_aabb(all.world, everywhere, NULL, NULL, 0) == own - 2);
    assert_that(scree_world_list_moved_bodies(all.world, NULL, 0) == own - 2);

    double named = 0;
    for (int step = 0; step < 40; step++) {
        cluster_step(&all, 1);
        named += count_named_ghosts(all);
    }
    assert_that((cluster_sum(named) > 0) == (cluster_size() > 1));
    scree_domain_destroy(all.domain);
}

/* Fewer bodies than ranks, in one place, and then none. */
static void bodies_may_come_and_go(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_weightless_def());
    scree_body_def ball = scene_ball(all.world, 0.5);
    cluster_step(&all, 1);
    for (int i = 0; i < 12; i++) {
        cluster_add(&all, ball, (vector){0, 0, 0});
        cluster_step(&all, 3);
        free(cluster_read(&all));
    }
    while (all.count > 0) {
        scree_body body = cluster_find(&all, (uint64_t)--all.count);
        assert_ok(scree_bodies_destroy(all.world, &body, body.id != 0));
        cluster_step(&all, 1);
        free(cluster_read(&all));
    }
    assert_that(scree_domain_traffic(all.domain).ghost_count == 0);
    scree_domain_destroy(all.domain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(a_step_without_memory_changes_nothing),
        cmocka_unit_test(ranks_that_differ_are_told),
        cmocka_unit_test(what_cannot_work_is_refused),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(ghosts_are_not_seen),
        cmocka_unit_test(bodies_may_come_and_go),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
