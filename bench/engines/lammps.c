#include "engines/lammps.h"

#include "support/support.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Coarse, which favours LAMMPS: 50 is usual. */
#define STEPS_PER_COLLISION 20.0
#define SKIN 0.25 /* diameters */

enum { LINE_SIZE = 256 };

static const char listing[] = "ITEM: ATOMS";

static FILE *open_scratch(void)
{
    FILE *file = tmpfile();
    if (!file) {
        die("cannot make a temporary file for LAMMPS");
    }
    return file;
}

/* A spring and dashpot that swing for half a period give e = exp(-damping * time / 2). */
static double collision_time(const bench_pour *scene, double stiffness)
{
    const double pair_mass = scene->density * M_PI / 12 * pow(scene->diameter, 3);
    return hypot(M_PI, log(scene->restitution)) * sqrt(pair_mass / stiffness);
}

static void write_script(FILE *script, const bench_pour *scene, double stiffness, double dt,
                         long steps)
{
    fprintf(script,
            "units si\natom_style sphere\nboundary f f f\nnewton off\ncomm_modify vel yes\n"
            "region bin block 0 %.9g 0 %.9g 0 %.9g\ncreate_box 1 bin\n",
            scene->width, scene->height, scene->width);
    for (const scree_point *at = scene->start; at < scene->start + scene->count; at++) {
        fprintf(script, "create_atoms 1 single %.12g %.12g %.12g units box\n", at->x, at->y, at->z);
    }
    const double damping = -2 * log(scene->restitution) / collision_time(scene, stiffness);
    fprintf(script,
            "set type 1 diameter %.9g\nset type 1 density %.9g\nneighbor %.9g bin\n"
            "neigh_modify delay 0 every 5\ntimestep %.9g\n"
            "variable law string '%.9g NULL %.9g NULL %.9g 1'\n"
            "pair_style gran/hooke/history ${law}\npair_coeff * *\n"
            "fix move all nve/sphere\nfix fall all gravity %.9g vector 0 -1 0\n"
            "fix floor all wall/gran hooke/history ${law} yplane 0 NULL\n"
            "fix sides all wall/gran hooke/history ${law} xplane 0 %.9g\n"
            "fix ends all wall/gran hooke/history ${law} zplane 0 %.9g\nrun %ld\n"
            "write_dump all custom /dev/stdout x y z modify format float %%.12g\n",
            scene->diameter, scene->density, SKIN * scene->diameter, dt, stiffness, damping,
            scene->friction, scene->gravity, scene->width, scene->width, steps);
    rewind(script);
}

/* Its output goes through a pipe, since the dump opens that anew and would truncate a file. */
static FILE *start_lammps(FILE *script, pid_t *child)
{
    int ends[2];
    if (pipe(ends) != 0) {
        die("cannot make a pipe for LAMMPS");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char words[][8] = {"lmp", "-log", "none", "-nocite"};
    char *const arguments[] = {words[0], words[1], words[2], words[3], NULL};
    const int error = posix_spawnp(child, words[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = error == 0 ? fdopen(ends[0], "r") : NULL;
    if (!output) {
        die("cannot run lmp (Debian: lammps): %s", strerror(error));
    }
    return output;
}

static void read_places(FILE *output, size_t count, scree_point *places)
{
    char line[LINE_SIZE];
    bool listed = false;
    size_t done = 0;
    while (fgets(line, sizeof line, output)) {
        if (strncmp(line, "ERROR", strlen("ERROR")) == 0) {
            die("LAMMPS failed: %s", line);
        }
        if (listed && done < count) {
            char *at = line;
            places[done].x = strtod(at, &at);
            places[done].y = strtod(at, &at);
            places[done++].z = strtod(at, &at);
        }
        listed = listed || strncmp(line, listing, strlen(listing)) == 0;
    }
    if (done < count) {
        die("LAMMPS listed %zu of %zu beads", done, count);
    }
}

/* Returns the processor's seconds. */
static double run_steps(const bench_pour *scene, double stiffness, long steps, pour_result *result)
{
    FILE *script = open_scratch();
    write_script(script, scene, stiffness, result->dt, steps);
    pid_t child = 0;
    FILE *output = start_lammps(script, &child);
    read_places(output, scene->count, result->end);
    fclose(output);
    fclose(script);
    int status = 0;
    struct rusage used;
    if (wait4(child, &status, 0, &used) != child || status != 0) {
        die("LAMMPS failed");
    }
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

void pour_in_lammps(const bench_pour *scene, double stiffness, pour_result *result)
{
    const double steps =
        ceil(STEPS_PER_COLLISION * scene->duration / collision_time(scene, stiffness));
    result->dt = scene->duration / steps;
    const double setting_up = run_steps(scene, stiffness, 0, result);
    result->seconds = run_steps(scene, stiffness, (long)steps, result) - setting_up;
}
