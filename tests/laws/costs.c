#include "laws/costs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define CLIFF 10.0

/* Each scene runs on one thread, so this leaves out the others and the rest of the machine. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A body in flight has a cost too, and counts as a contact. */
static double cost_of(const effort *spent)
{
    return spent->seconds / fmax(1, spent->contacts + spent->bodies);
}

static int compare_costs(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

bool costs_survey(const family *kind, int count, uint64_t first, trial_options options)
{
    verdict *results = calloc((size_t)count, sizeof *results);
    double *costs = calloc((size_t)count, sizeof *costs);
    if (!results || !costs)
        abort();
    options.clock = thread_seconds;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        results[i] = family_judge(kind, first + (uint64_t)i, options);
        costs[i] = cost_of(&results[i].spent);
    }
    qsort(costs, (size_t)count, sizeof *costs, compare_costs);
    double median = costs[count / 2];
    int cliffs = 0;
    for (int i = 0; i < count; i++) {
        const effort *spent = &results[i].spent;
        if (cost_of(spent) < CLIFF * median)
            continue;
        printf("%s %" PRIu64 ": %.0f times the median, with %.0f contacts, %.0f sub-steps and %.1f "
               "bodies put back a step; [%s]\n",
               kind->name, first + (uint64_t)i, cost_of(spent) / median,
               spent->contacts / spent->steps, spent->substeps / spent->steps,
               spent->put_back / spent->steps, results[i].scene);
        cliffs++;
    }
    printf("== %s: %d of %d cost under %.0f times the median, which is %.2g us a contact\n",
           kind->name, count - cliffs, count, CLIFF, 1e6 * median);
    fflush(stdout);
    free(results);
    free(costs);
    return cliffs == 0;
}
