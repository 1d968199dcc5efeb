#include "count.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads 100000, 1e5, 100k or 0.1M. Anything else is NaN, and so is 100.000, which some write for
 * the same. */
static double read_count(const char *text)
{
    char *end = NULL;
    double count = strtod(text, &end);
    if (end == text || (strchr(text, '.') && !strpbrk(text, "eEkKmM"))) {
        return NAN;
    }
    if (*end && strchr("kKmM", *end)) {
        count *= strchr("kK", *end++) ? 1e3 : 1e6;
    }
    return !*end && fabs(count - round(count)) < 1e-6 ? round(count) : NAN;
}

int parse_count(struct argp_state *state, const char *option, const char *text, int least, int most)
{
    const double count = read_count(text);
    if (!(count >= least && count <= most)) {
        argp_error(state, "--%s is '%s': it takes a whole number from %d to %d", option, text,
                   least, most);
    }
    return (int)count;
}
