/* Checkpoints, on the ranks that saved them and on others. */
#include <stdio.h>
#include <unistd.h>

#include "faults/ledger.h"
#include "mpi/yard.h"
#include "support/refusal.h"

static char path[64];

static int name_file(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "checkpoint_on_%d.scree", cluster_size());
    return 0;
}

static int remove_file(void **state)
{
    (void)state;
    MPI_Barrier(MPI_COMM_WORLD);
    return cluster_rank() == 0 ? remove(path) : 0;
}

/* MPI_COMM_NULL on the others. */
static MPI_Comm first_ranks(int count)
{
    MPI_Comm ranks;
    MPI_Comm_split(MPI_COMM_WORLD, cluster_rank() < count ? 0 : MPI_UNDEFINED, 0, &ranks);
    return ranks;
}

static void assert_same_grains(int count, const grain *a, const grain *b)
{
    for (int i = 0; i < count; i++) {
        assert_near(vector_distance(a[i].state.position, b[i].state.position), 0, 0);
        assert_near(vector_distance(a[i].state.velocity, b[i].state.velocity), 0, 0);
        double force = vector_length(vector_from(a[i].load.force)) + a[i].mass * GRAVITY;
        assert_near(vector_distance(vector_from(a[i].load.force), vector_from(b[i].load.force)), 0,
                    1e-4 * force);
    }
}

static void the_same_ranks_go_on_bit_for_bit(void **state)
{
    (void)state;
    cluster all = cluster_create(scree_world_def_default());
    yard_build(&all, 8);
    for (int steps = 0; steps < 30; steps += 10) {
        test_context("after %d steps", steps);
        assert_ok(scree_domain_save_file(all.domain, path));
        cluster resumed = cluster_load(path, all.count, MPI_COMM_WORLD);
        grain *saved = cluster_read(&all);
        grain *loaded = cluster_read(&resumed);
        assert_same_grains(all.count, saved, loaded);
        cluster_step(&all, 10);
        cluster_step(&resumed, 10);
        assert_that(cluster_hash(&all) == cluster_hash(&resumed));
        assert_that(yard_count(&all).events == yard_count(&resumed).events);
        free(saved);
        free(loaded);
        scree_domain_destroy(resumed.domain);
    }
    scree_domain_destroy(all.domain);
}

enum { STACKS = 9, TALL = 4, CUBES = STACKS * TALL };

/* Stacks of cubes that bear on their neighbours, with a welded pair on top. If a load were lost a
 * stack would drop, and if a touch were, it would begin again. They stand in a block, which regions
 * cut along all three axes. */
static void build_stacks(cluster *all)
{
    scene_add_ground(all->world);
    scree_body_def cube = scene_cube(all->world, 0.5);
    cube.contact_events = true;
    scree_joint_def weld = scree_joint_def_default();
    weld.type = SCREE_JOINT_WELD;
    weld.frame_a.position = (scree_point){0.2, 1, 0};
    for (int stack = 0; stack < STACKS; stack++) {
        for (int level = 0; level < TALL; level++) {
            const int cell[] = {stack % 3, level, stack / 3};
            weld.a = weld.b;
            weld.b = cluster_add_together(
                all, cube,
                (vector){1.01 * cell[0] + 0.2 * (level % 2), level + 0.5, 1.01 * cell[2]});
        }
        assert_that(weld.b.id == 0 || scree_joint_create(all->world, &weld).id != 0);
    }
}

/* Rest does not depend on who solves a contact, or in what order. So no body gains the speed that
 * one step would give it if its load were 1% off its weight. */
static void assert_stacks_stand(MPI_Comm ranks, const grain *saved)
{
    cluster all = cluster_load(path, CUBES, ranks);
    grain *grains = cluster_read(&all);
    assert_same_grains(CUBES, saved, grains);
    for (int step = 0; step < 3; step++) {
        cluster_step(&all, 1);
        free(grains);
        grains = cluster_read(&all);
        for (int i = 0; i < CUBES; i++)
            assert_below(grains[i].state.speed, 0.01 * GRAVITY * TIME_STEP);
        yard_counts counts = yard_count(&all);
        assert_that(counts.joints == STACKS && counts.events == 0);
    }
    free(grains);
    scree_domain_destroy(all.domain);
}

static void other_counts_of_ranks_take_over_every_load(void **state)
{
    (void)state;
    const int counts[] = {cluster_size(), (cluster_size() + 2) / 3};
    for (int from = 0; from < 2; from++) {
        grain *saved = calloc(CUBES + 1, sizeof *saved);
        MPI_Comm ranks = first_ranks(counts[from]);
        if (ranks != MPI_COMM_NULL) {
            cluster all = cluster_create_on(scene_def(), ranks);
            build_stacks(&all);
            cluster_step(&all, 90);
            assert_ok(scree_domain_save_file(all.domain, path));
            free(saved);
            saved = cluster_read(&all);
            scree_domain_destroy(all.domain);
            MPI_Comm_free(&ranks);
        }
        MPI_Bcast(saved, CUBES * sizeof *saved, MPI_BYTE, 0, MPI_COMM_WORLD);
        test_context("from %d ranks to %d", counts[from], counts[!from]);
        ranks = first_ranks(counts[!from]);
        if (ranks != MPI_COMM_NULL) {
            assert_stacks_stand(ranks, saved);
            MPI_Comm_free(&ranks);
        }
        free(saved);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void bodies_that_no_step_has_seen_are_merged_too(void **state)
{
    (void)state;
    cluster all = cluster_create(scene_def());
    yard_build(&all, 8);
    assert_ok(scree_domain_save_file(all.domain, path));
    if (cluster_rank() == 0) {
        cluster alone = cluster_load(path, all.count, MPI_COMM_SELF);
        cluster_step(&alone, 2);
        free(cluster_read(&alone));
        assert_that(yard_count(&alone).joints == YARD_JOINTS);
        scree_domain_destroy(alone.domain);
    }
    scree_domain_destroy(all.domain);
}

static void a_snapshot_of_one_machine_opens(void **state)
{
    (void)state;
    grain *saved = calloc(CUBES, sizeof *saved);
    if (cluster_rank() == 0) {
        cluster whole = {.world = scene_create(), .ranks = MPI_COMM_SELF};
        build_stacks(&whole);
        scene_step(whole.world, 90);
        assert_ok(scree_world_save_file(whole.world, path));
        free(saved);
        saved = cluster_read(&whole);
        scree_world_destroy(whole.world);
    }
    MPI_Bcast(saved, CUBES * sizeof *saved, MPI_BYTE, 0, MPI_COMM_WORLD);
    assert_stacks_stand(MPI_COMM_WORLD, saved);
    free(saved);
}

/* Returns the file's size. */
static long flip_byte(long place)
{
    long size = 0;
    if (cluster_rank() == 0) {
        FILE *file = fopen(path, "r+b");
        assert_non_null(file);
        fseek(file, place, SEEK_SET);
        int byte = fgetc(file);
        fseek(file, place, SEEK_SET);
        fputc(byte ^ 1, file);
        fseek(file, 0, SEEK_END);
        size = ftell(file);
        fclose(file);
    }
    return (long)cluster_sum((double)size);
}

static void damage_is_found_and_a_failed_save_loses_nothing(void **state)
{
    (void)state;
    ledger book = {0};
    scree_runtime runtime = ledger_runtime(&book, 1);
    scree_world_def def = scene_def();
    def.runtime = runtime;
    cluster all = cluster_create(def);
    yard_build(&all, 4);
    cluster_step(&all, 2);
    assert_ok(scree_domain_save_file(all.domain, path));
    uint64_t hash = cluster_hash(&all);
    cluster_step(&all, 1);
    assert_refused(scree_domain_save_file(all.domain, "no/such/folder"), SCREE_IO_ERROR, "no/such");
    book.refused_in_turn = cluster_rank() == cluster_size() - 1 ? SIZE_MAX : 0;
    assert_refused(scree_domain_save_file(all.domain, path), SCREE_OUT_OF_MEMORY, "on rank");
    assert_null(scree_domain_load_file(path, &runtime, MPI_COMM_WORLD));
    assert_last_error(SCREE_OUT_OF_MEMORY, "on rank");
    book.refused_in_turn = 0;
    assert_null(scree_domain_load_file("no/such/file", &runtime, MPI_COMM_WORLD));
    assert_last_error(SCREE_IO_ERROR, "no/such/file");

    long size = flip_byte(0);
    flip_byte(0);
    const long places[] = {0, 9, 17, 60, size / 2, size - 1};
    for (int i = 0; i < 6; i++) {
        test_context("byte %ld", places[i]);
        flip_byte(places[i]);
        assert_null(scree_domain_load_file(path, &runtime, MPI_COMM_WORLD));
        assert_last_error(SCREE_BAD_DATA, "scree_domain_load_file");
        flip_byte(places[i]);
    }
    cluster resumed = cluster_load(path, all.count, MPI_COMM_WORLD);
    assert_that(cluster_hash(&resumed) == hash);
    assert_that(cluster_sum(cluster_rank() == 0 ? truncate(path, size - 8) : 0) == 0);
    assert_null(scree_domain_load_file(path, &runtime, MPI_COMM_WORLD));
    assert_last_error(SCREE_BAD_DATA, "truncated");
    scree_domain_destroy(resumed.domain);
    scree_domain_destroy(all.domain);
    assert_balanced(book);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_ranks_go_on_bit_for_bit),
        cmocka_unit_test(other_counts_of_ranks_take_over_every_load),
        cmocka_unit_test(bodies_that_no_step_has_seen_are_merged_too),
        cmocka_unit_test(a_snapshot_of_one_machine_opens),
        cmocka_unit_test(damage_is_found_and_a_failed_save_loses_nothing),
    };
    cluster_start();
    return cluster_finish(cmocka_run_group_tests(tests, name_file, remove_file));
}
