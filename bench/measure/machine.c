#include "measure/machine.h"

#include "support/support.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* Copies the value of the first "key: value" line of a file of the kernel's. */
static bool read_field(const char *path, const char *key, char value[NAME_SIZE])
{
    FILE *file = fopen(path, "r");
    if (!file) {
        return false;
    }
    bool found = false;
    char line[256];
    while (!found && fgets(line, sizeof line, file)) {
        const char *text = strchr(line, ':');
        found = text && strncmp(line, key, strlen(key)) == 0;
        if (found) {
            text += strspn(text, ": \t");
            snprintf(value, NAME_SIZE, "%.*s", (int)strcspn(text, "\n"), text);
        }
    }
    fclose(file);
    return found;
}

void read_cpu_name(char name[NAME_SIZE])
{
    struct utsname system;
    if (!read_field("/proc/cpuinfo", "model name", name)) {
        snprintf(name, NAME_SIZE, "%s", uname(&system) == 0 ? system.machine : "unknown");
    }
}

int count_processors(void)
{
    return omp_get_num_procs();
}

double physical_memory_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static double status_bytes(const char *key)
{
    char kibibytes[NAME_SIZE];
    return read_field("/proc/self/status", key, kibibytes) ? 1024 * strtod(kibibytes, NULL) : NAN;
}

double resident_bytes(void)
{
    return status_bytes("VmRSS");
}

double peak_resident_bytes(void)
{
    return status_bytes("VmHWM");
}

static void run_triad(const void *thread_count, void *bandwidth)
{
    /* 256 MB an array is beyond any cache. The first pass only maps the pages. */
    enum { COUNT = 1 << 25, PASSES = 4 };
    double *a = allocate(COUNT, sizeof *a);
    double *b = allocate(COUNT, sizeof *b);
    double *c = allocate(COUNT, sizeof *c);
    omp_set_num_threads(*(const int *)thread_count);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < COUNT; i++) {
        b[i] = c[i] = i;
    }
    double best_ms = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        const double start = now_ms();
#pragma omp parallel for schedule(static)
        for (int i = 0; i < COUNT; i++) {
            a[i] = b[i] + 3 * c[i];
        }
        best_ms = fmin(best_ms, now_ms() - start);
    }
    *(double *)bandwidth = 3.0 * COUNT * sizeof(double) / best_ms * 1e3;
    free(a);
    free(b);
    free(c);
}

double measure_bandwidth(int threads)
{
    double bandwidth = 0;
    return run_isolated(run_triad, &threads, &bandwidth, sizeof bandwidth) ? bandwidth : NAN;
}

bool run_isolated(void (*task)(const void *input, void *result), const void *input, void *result,
                  size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    const pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a trial must not outlive the program */
        task(input, shared);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        die("cannot run a trial: %s", strerror(errno));
    }
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "bench: a trial was ended by a signal: %s\n", strsignal(WTERMSIG(status)));
    }
    memcpy(result, shared, size);
    munmap(shared, size);
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
}
