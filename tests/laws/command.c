#include "laws/command.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "laws/costs.h"

_Noreturn static void usage(void)
{
    fputs("Usage: laws [OPTION...] [FAMILY] [COUNT] [FIRST_SEED]\n"
          "       laws [OPTION...] --replay FAMILY SEED\n"
          "  FAMILY       all (the default)",
          stderr);
    for (int i = 0; i < FAMILY_COUNT; i++)
        fprintf(stderr, ", %s", families[i].name);
    fputs("\n"
          "  COUNT        seeds a family: 1000\n"
          "  FIRST_SEED   1\n"
          "  --replay     prints one scene's bodies, and its figures over time\n"
          "  --costs      lists the scenes that take ten times the median time a contact\n"
          "  --every N    steps between the lines of a replay: 6\n"
          "  --divide N   cuts each step into N\n"
          "OMP_NUM_THREADS limits the cores. Across ranks there is no meddling, and no --costs.\n",
          stderr);
    exit(2);
}

static int parse_number(const char *text, long least)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > INT32_MAX)
        usage();
    return (int)number;
}

static bool report(const family *kind, uint64_t seed, const verdict *result)
{
    if (verdict_severity(result) <= 1)
        return true;
#pragma omp critical
    {
        printf("%s %" PRIu64 ": ", kind->name, seed);
        verdict_print(result, stdout);
        putchar('\n');
        fflush(stdout);
    }
    return false;
}

static bool replay(const family *kind, uint64_t seed, trial_options options)
{
    options.trace = stdout;
    verdict result = family_judge(kind, seed, options);
    printf("%s\n", result.scene);
    for (const law *each = result.laws; each < result.laws + result.law_count; each++)
        printf("%s: at worst %.3g, at %.2f s; the bound is %.3g\n", each->name, each->worst,
               each->time, each->bound);
    return report(kind, seed, &result);
}

static bool survey(const family *kind, int count, uint64_t first, trial_options options)
{
    int held = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : held) if (!options.host)
    for (int i = 0; i < count; i++) {
        uint64_t seed = first + (uint64_t)i;
        verdict result = family_judge(kind, seed, options);
        held += report(kind, seed, &result);
    }
    printf("== %s: %d of %d hold\n", kind->name, held, count);
    fflush(stdout);
    return held == count;
}

/* All of them, if none is `chosen`. */
static bool survey_families(const family *chosen, bool costing, int count, uint64_t first,
                            trial_options options)
{
    bool held = true;
    for (const family *kind = families; kind < families + FAMILY_COUNT; kind++)
        if (chosen ? kind == chosen : !options.host || family_can_be_hosted(kind))
            held &= (costing ? costs_survey : survey)(kind, count, first, options);
    return held;
}

int command_run(int argc, char **argv, const trial_host *host)
{
    static const struct option known[] = {{"replay", no_argument, NULL, 'r'},
                                          {"costs", no_argument, NULL, 'c'},
                                          {"every", required_argument, NULL, 'e'},
                                          {"divide", required_argument, NULL, 'd'},
                                          {0}};
    trial_options options = {.scale = 1, .divisions = 1, .trace_interval = 6, .host = host};
    bool replaying = false, costing = false;
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'r')
            replaying = true;
        else if (option == 'c')
            costing = true;
        else if (option == 'e')
            options.trace_interval = parse_number(optarg, 1);
        else if (option == 'd')
            options.divisions = parse_number(optarg, 1);
        else
            usage();
    }
    const family *chosen = optind < argc ? family_find(argv[optind]) : NULL;
    if (chosen || (optind < argc && strcmp(argv[optind], "all") == 0))
        optind++;
    if (host && (costing || (chosen && !family_can_be_hosted(chosen))))
        usage();
    if (replaying) {
        if (!chosen || argc - optind != 1)
            usage();
        return !replay(chosen, (uint64_t)parse_number(argv[optind], 0), options);
    }
    int count = optind < argc ? parse_number(argv[optind++], 1) : 1000;
    int first = optind < argc ? parse_number(argv[optind++], 0) : 1;
    if (optind < argc)
        usage();
    return !survey_families(chosen, costing, count, (uint64_t)first, options);
}
