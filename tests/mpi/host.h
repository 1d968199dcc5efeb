/* Steps the scenes of tests/laws across all ranks. Each rank builds the whole scene and judges it,
 * so all take the same steps. */
#ifndef SCREE_TESTS_MPI_HOST_H
#define SCREE_TESTS_MPI_HOST_H

#include "laws/trial.h"

/* Islands near a border stay awake, so on several ranks a body counts as asleep once it has been
 * still for as long as docs/events.md asks. */
extern const trial_host host_of_ranks;

#endif
