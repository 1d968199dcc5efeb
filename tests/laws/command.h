/* The command line: judges many random scenes, a seed to a thread, or replays one with a trace. */
#ifndef SCREE_TESTS_LAWS_COMMAND_H
#define SCREE_TESTS_LAWS_COMMAND_H

#include "laws/trial.h"

/* Returns the exit status. `host` may be NULL; with one, the seeds take turns on one thread. */
int command_run(int argc, char **argv, const trial_host *host);

#endif
