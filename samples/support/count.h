/* A count on the command line. The benchmark reads its counts with this too. */
#ifndef SAMPLES_COUNT_H
#define SAMPLES_COUNT_H

#include <argp.h>

/* The value of `--option`. Ends the process if it is no whole number from `least` to `most`. */
int parse_count(struct argp_state *state, const char *option, const char *text, int least,
                int most);

#endif
