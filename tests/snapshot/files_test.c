/* Saving a file never damages the one before it. Each test works in an empty folder of its own. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image.h"
#include "support/refusal.h"

#define PATH "world.scree"
#define PARTIAL PATH ".scree-partial"

enum { NOBODY = 65534 };

static char folder[32];
static scree_world *small, *large;

static scree_world *create_row(int count)
{
    scree_world_def def = scene_def();
    def.runtime.threads = 1;
    scree_world *world = scene_create_from(def);
    scree_body_def ball = scene_ball(world, 0.5);
    for (int i = 0; i < count; i++)
        scene_add(world, ball, (vector){i, 0, 0});
    scene_step(world, 1);
    return world;
}

static int enter_folder(void **state)
{
    (void)state;
    test_context("a row of balls");
    small = create_row(3);
    large = create_row(2500);
    snprintf(folder, sizeof folder, "files_test.XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

/* It fails if a test has left anything else behind. */
static int leave_folder(void **state)
{
    (void)state;
    scree_world_destroy(small);
    scree_world_destroy(large);
    unlink(PATH);
    return chdir("..") || rmdir(folder);
}

static void assert_file_holds(const scree_world *world)
{
    scree_world *loaded = scree_world_load_file(PATH, &(scree_runtime){.threads = 1});
    assert_ok(scree_last_error().status);
    assert_same_image(world, loaded);
    scree_world_destroy(loaded);
}

static void wait_for_success(pid_t child)
{
    int status = -1;
    assert_that(waitpid(child, &status, 0) == child && status == 0);
}

static void full_disk_keeps_the_old_file(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    struct rlimit old;
    assert_that(getrlimit(RLIMIT_FSIZE, &old) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_that(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, old.rlim_max}) == 0);
    scree_status status = scree_world_save_file(large, PATH);
    assert_that(setrlimit(RLIMIT_FSIZE, &old) == 0);
    assert_refused(status, SCREE_IO_ERROR, "File too large: cannot write \"" PATH "\"");
    assert_file_holds(small);
}

static void die(int number)
{
    (void)number;
    raise(SIGKILL);
}

static void killed_save_keeps_the_old_file_and_the_next_one_tidies_up(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, die);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000});
        _exit((int)scree_world_save_file(large, PATH));
    }
    int status = 0;
    assert_that(waitpid(child, &status, 0) == child);
    assert_that(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_file_holds(small);
    assert_ok(scree_world_save_file(small, PATH));
    assert_file_holds(small);
}

static void saves_at_the_same_time_take_turns(void **state)
{
    (void)state;
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        children[i] = fork();
        for (int round = 1; children[i] == 0; round++) {
            scree_status status = scree_world_save_file(i == 0 ? small : large, PATH);
            scree_world *loaded = scree_world_load_file(PATH, &(scree_runtime){.threads = 1});
            if (status != SCREE_OK || !loaded || round == 8)
                _exit(status != SCREE_OK || !loaded);
        }
    }
    wait_for_success(children[0]);
    wait_for_success(children[1]);
}

static void link_and_permissions_outlast_a_save(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    assert_that(chmod(PATH, 0640) == 0 && symlink(PATH, "latest") == 0);
    assert_ok(scree_world_save_file(large, "latest"));
    assert_file_holds(large);
    struct stat facts;
    assert_that(stat(PATH, &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_that(lstat("latest", &facts) == 0 && S_ISLNK(facts.st_mode) && unlink("latest") == 0);
}

static void link_to_an_absent_file_is_followed_from_its_own_folder(void **state)
{
    (void)state;
    assert_that(mkdir("runs", 0700) == 0 && symlink("../" PATH, "runs/last") == 0);
    assert_that(symlink("runs/last", "latest") == 0 && symlink("loop", "loop") == 0);
    assert_ok(scree_world_save_file(small, "latest"));
    assert_file_holds(small);
    assert_refused(scree_world_save_file(small, "loop"), SCREE_IO_ERROR, "symbolic links");
    const char *links[] = {"latest", "runs/last", "loop"};
    for (int i = 0; i < 3; i++) {
        struct stat facts;
        assert_that(lstat(links[i], &facts) == 0 && S_ISLNK(facts.st_mode));
        assert_that(unlink(links[i]) == 0);
    }
    assert_that(rmdir("runs") == 0);
}

/* The child gives up being root, whom no mode stops. */
static void read_only_file_stays_so_even_after_a_killed_save(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    assert_ok(scree_world_save_file(small, PARTIAL));
    assert_that(chmod(PATH, 0444) == 0 && chmod(PARTIAL, 0444) == 0);
    assert_that(chmod(".", 0777) == 0);
    pid_t child = fork();
    if (child == 0) {
        _exit((getuid() == 0 && setuid(NOBODY) != 0) || scree_world_save_file(large, PATH));
    }
    wait_for_success(child);
    assert_file_holds(large);
    struct stat facts;
    assert_that(stat(PATH, &facts) == 0 && (facts.st_mode & 0777) == 0444);
}

static void leftover_partial_file_lends_neither_its_bytes_nor_its_mode(void **state)
{
    (void)state;
    struct stat before;
    struct stat after;
    assert_ok(scree_world_save_file(small, "other"));
    assert_that(stat("other", &before) == 0);
    assert_that(link("other", PARTIAL) == 0 && chmod(PARTIAL, 0777) == 0);
    assert_ok(scree_world_save_file(large, PATH));
    assert_file_holds(large);
    assert_that(stat(PATH, &after) == 0 && after.st_mode == before.st_mode);
    assert_that(rename("other", PATH) == 0);
    assert_file_holds(small);
}

static void what_is_in_the_partial_files_way_is_named_and_stays(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    assert_that(mkfifo(PARTIAL, 0600) == 0);
    assert_refused(scree_world_save_file(large, PATH), SCREE_IO_ERROR, PARTIAL);
    assert_that(unlink(PARTIAL) == 0 && symlink(PATH, PARTIAL) == 0);
    assert_refused(scree_world_save_file(large, PATH), SCREE_IO_ERROR, PARTIAL);
    assert_that(unlink(PARTIAL) == 0 && mkdir(PARTIAL, 0700) == 0);
    assert_refused(scree_world_save_file(large, PATH), SCREE_IO_ERROR, PARTIAL);
    assert_that(rmdir(PARTIAL) == 0);
    assert_file_holds(small);
}

static void owner_and_group_outlast_a_save_by_root(void **state)
{
    (void)state;
    assert_ok(scree_world_save_file(small, PATH));
    if (chown(PATH, NOBODY, NOBODY - 1) != 0)
        skip(); /* Only root gives a file away. */
    assert_ok(scree_world_save_file(large, PATH));
    struct stat facts;
    assert_that(stat(PATH, &facts) == 0 && facts.st_uid == NOBODY && facts.st_gid == NOBODY - 1);
}

static void bad_paths_and_files_are_refused_with_the_cause(void **state)
{
    (void)state;
    assert_refused(scree_world_save_file(small, NULL), SCREE_INVALID_ARGUMENT, "path is NULL");
    assert_refused(scree_world_save_file(NULL, PATH), SCREE_INVALID_ARGUMENT, "world is NULL");
    assert_that(mkfifo("pipe", 0600) == 0);
    const char *cases[][2] = {{"none/" PATH, "No such file"},
                              {"", "No such file"},
                              {".", "directory"},
                              {"pipe", "regular"}};
    for (int i = 0; i < 4; i++) {
        test_context("\"%s\"", cases[i][0]);
        assert_refused(scree_world_save_file(small, cases[i][0]), SCREE_IO_ERROR, cases[i][1]);
        assert_null(scree_world_load_file(cases[i][0], NULL));
        assert_last_error(SCREE_IO_ERROR, cases[i][1]);
    }
    assert_that(unlink("pipe") == 0);

    assert_ok(scree_world_save_file(large, PATH));
    FILE *file = fopen(PATH, "r+");
    assert_that(file && fseek(file, 100000, SEEK_SET) == 0);
    assert_that(fputs("scribble", file) >= 0 && fclose(file) == 0);
    scree_world *empty = scene_create();
    scree_runtime frugal = {.memory_limit = scree_world_stats(empty).memory_bytes};
    scree_world_destroy(empty);
    assert_null(scree_world_load_file(PATH, &frugal));
    assert_last_error(SCREE_BAD_DATA, "checksum");
    assert_that(truncate(PATH, 1000) == 0);
    assert_null(scree_world_load_file(PATH, NULL));
    assert_last_error(SCREE_BAD_DATA, "truncated");
}

static void file_has_the_bytes_of_a_snapshot_in_memory(void **state)
{
    (void)state;
    assert_ok(scree_world_set_threads(large, 3));
    assert_ok(scree_world_save_file(large, PATH));
    image saved = image_of(large);
    uint8_t *bytes = malloc(saved.size + 1);
    FILE *file = fopen(PATH, "r");
    assert_that(file && fread(bytes, 1, saved.size + 1, file) == saved.size && fclose(file) == 0);
    assert_memory_equal(bytes, saved.bytes, saved.size);
    scree_world *loaded = scree_world_load_file(PATH, &(scree_runtime){.threads = 3});
    assert_same_image(large, loaded);
    scree_world_destroy(loaded);
    free(bytes);
    free(saved.bytes);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(full_disk_keeps_the_old_file),
        IN_FOLDER(killed_save_keeps_the_old_file_and_the_next_one_tidies_up),
        IN_FOLDER(saves_at_the_same_time_take_turns),
        IN_FOLDER(link_and_permissions_outlast_a_save),
        IN_FOLDER(link_to_an_absent_file_is_followed_from_its_own_folder),
        IN_FOLDER(read_only_file_stays_so_even_after_a_killed_save),
        IN_FOLDER(leftover_partial_file_lends_neither_its_bytes_nor_its_mode),
        IN_FOLDER(what_is_in_the_partial_files_way_is_named_and_stays),
        IN_FOLDER(owner_and_group_outlast_a_save_by_root),
        IN_FOLDER(bad_paths_and_files_are_refused_with_the_cause),
        IN_FOLDER(file_has_the_bytes_of_a_snapshot_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
