#include "gnuplot.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *gnuplot_terminal(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension || strchr(extension, '/') || strcasecmp(extension, ".svg") == 0) {
        return "svg size 900,480";
    }
    if (strcasecmp(extension, ".png") == 0) {
        return "pngcairo size 900,480";
    }
    return strcasecmp(extension, ".pdf") == 0 ? "pdfcairo size 9,4.8" : NULL;
}

bool gnuplot_draw(FILE *script, FILE *picture)
{
    rewind(script);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    char program[] = "gnuplot";
    char *const arguments[] = {program, NULL};
    pid_t child = 0;
    const int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        fprintf(stderr, "cannot run gnuplot (Debian: gnuplot-nox): %s\n", strerror(error));
        return false;
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}
