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

bool read_line(const char *path, char line[NAME_SIZE])
{
    FILE *file = fopen(path, "r");
    if (!file) {
        return false;
    }
    const bool found = fgets(line, NAME_SIZE, file) != NULL;
    line[found ? strcspn(line, "\n") : 0] = '\0';
    fclose(file);
    return found;
}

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

static void run_triad(const void *thread_count, void *result)
{
    /* The arrays must be far larger than all the caches together. */
    enum { PASSES = 4 };
    const double least_bytes = 128e6;
    const cpu_set_t all = all_processors();
    const double bytes = fmax(least_bytes, 4 * cache_bytes(3) * count_domains(&all, DOMAIN_CACHE));
    const size_t count = (size_t)fmin(bytes, physical_memory_bytes() / 12) / sizeof(double);
    double *a = allocate(count, sizeof *a);
    double *b = allocate(count, sizeof *b);
    double *c = allocate(count, sizeof *c);
    omp_set_num_threads(*(const int *)thread_count);
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++) {
        a[i] = b[i] = c[i] = (double)i;
    }
    double best_ms = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        const double start = now_ms();
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < count; i++) {
            a[i] = b[i] + 3 * c[i];
        }
        best_ms = fmin(best_ms, now_ms() - start);
    }
    bench_probe *probe = result;
    probe->bandwidth = 3.0 * (double)count * sizeof(double) / best_ms * 1e3;
    probe->bound = omp_get_proc_bind() != omp_proc_bind_false;
#pragma omp parallel
    {
        const size_t processor = (size_t)sched_getcpu();
#pragma omp critical
        CPU_SET(processor, &probe->processors);
    }
    free(a);
    free(b);
    free(c);
}

bench_probe probe_threads(int threads)
{
    bench_probe probe;
    return run_isolated(run_triad, &threads, &probe, sizeof probe)
               ? probe
               : (bench_probe){.bandwidth = NAN};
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
