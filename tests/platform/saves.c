/* Atomic saves on any platform, in standard C. `saves begin` dies while it replaces a file, and
 * `saves end` goes on from there. */
#include <scree/scree.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH "saves.scree"
#define PARTIAL PATH ".scree-partial"

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "saves: %s is false. %s\n", condition, scree_last_error().message);
        exit(EXIT_FAILURE);
    }
}

static bool exists(const char *path)
{
    FILE *file = fopen(path, "rb");
    return file && fclose(file) == 0;
}

/* Enough balls for a save to use threads. */
enum { FEW = 3, MANY = 9000 };

static scree_world *create_row(int count, scree_runtime runtime)
{
    scree_world_def def = scree_world_def_default();
    def.runtime = runtime;
    scree_world *world = scree_world_create(&def);
    scree_body_def ball = scree_body_def_default();
    ball.shape = scree_shape_create_sphere(world, 0.25f);
    for (int i = 0; i < count; i++) {
        ball.position.x = i;
        CHECK(scree_body_create(world, &ball).id != 0);
    }
    return world;
}

static bool holds(const char *path, const scree_world *world)
{
    scree_world *loaded = scree_world_load_file(path, &(scree_runtime){.threads = 2});
    bool same = loaded && scree_world_hash(loaded) == scree_world_hash(world);
    scree_world_destroy(loaded);
    return same;
}

static void die_once_writing(int count, void (*work)(int, void *), void *job, void *context)
{
    (void)context;
    FILE *partial = fopen(PARTIAL, "rb");
    bool locked = !partial && rename(PARTIAL, PARTIAL) == 0; /* Windows lets nobody read it */
    if (partial || locked)
        _Exit(EXIT_SUCCESS);
    for (int worker = 0; worker < count; worker++)
        work(worker, job);
}

static int begin(const scree_world *small)
{
    CHECK(scree_world_save_file(small, PATH) == SCREE_OK && !exists(PARTIAL));
    scree_runtime doomed = {.threads = 2, .run_workers = die_once_writing};
    scree_world_save_file(create_row(MANY, doomed), PATH);
    fputs("saves: the save was not cut short\n", stderr);
    return EXIT_FAILURE;
}

static int end(const scree_world *small)
{
    CHECK(exists(PARTIAL) && holds(PATH, small));
    scree_world *large = create_row(MANY, (scree_runtime){.threads = 2});
    CHECK(scree_world_save_file(large, PATH) == SCREE_OK);
    CHECK(!exists(PARTIAL) && holds(PATH, large) && !holds(PATH, small));
    CHECK(scree_world_save_file(small, PATH) == SCREE_OK && holds(PATH, small));
    CHECK(remove(PATH) == 0);

    const char *gravel = "Ger\xC3\xB6ll \xE7\xA0\x82.scree";
    CHECK(scree_world_save_file(large, gravel) == SCREE_OK && holds(gravel, large));

    const char *refused[] = {".", "", "no folder/saves.scree"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        CHECK(scree_world_save_file(small, refused[i]) == SCREE_IO_ERROR);
        CHECK(!scree_world_load_file(refused[i], NULL));
        CHECK(scree_last_error().status == SCREE_IO_ERROR);
    }
    scree_world_destroy(large);
    return EXIT_SUCCESS;
}

int main(int argument_count, char **arguments)
{
    CHECK(argument_count == 2);
    scree_world *small = create_row(FEW, (scree_runtime){0});
    int status = strcmp(arguments[1], "begin") == 0 ? begin(small) : end(small);
    scree_world_destroy(small);
    return status;
}
