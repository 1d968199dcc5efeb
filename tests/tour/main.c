/* Checks the tour's digest against the recorded one, which every compiler, build type and CPU must
 * give. With --record it writes that instead. */
#include "tour.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void complain(const char *message)
{
    fprintf(stderr, "tour: %s\n", message);
    exit(EXIT_FAILURE);
}

static uint64_t digest_of(tour_plan plan)
{
    tour_result result = tour_run(plan);
    if (result.message[0])
        complain(result.message);
    return result.digest;
}

int main(int argument_count, char **arguments)
{
    bool record = argument_count == 2 && strcmp(arguments[1], "--record") == 0;
    if (argument_count > 1 && !record)
        complain("the only option is --record");
    uint64_t digest = digest_of((tour_plan){.side = 8, .dust = 600, .runtime.threads = 2}) ^
                      digest_of((tour_plan){.side = 3, .planar = true});
    char line[32];
    snprintf(line, sizeof line, "%016" PRIx64 "\n", digest);
    fputs(line, stdout);

    FILE *file = fopen(TOUR_HASH_FILE, record ? "w" : "r");
    if (!file)
        complain("cannot open " TOUR_HASH_FILE);
    char recorded[sizeof line];
    bool done = record ? fputs(line, file) >= 0
                       : fgets(recorded, sizeof recorded, file) && strcmp(recorded, line) == 0;
    if (fclose(file) != 0 || (record && !done))
        complain("cannot write " TOUR_HASH_FILE);
    if (!done)
        complain("that is not the hash in " TOUR_HASH_FILE ". If results were meant to change:\n"
                 "    cmake --build build --target record_hash");
    return EXIT_SUCCESS;
}
