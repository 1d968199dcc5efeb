/* Looks for cost cliffs: scenes whose steps take ten times the usual processor time a contact. */
#ifndef SCREE_TESTS_LAWS_COSTS_H
#define SCREE_TESTS_LAWS_COSTS_H

#include <stdint.h>

#include "laws/families.h"

/* Lists the scenes that cost that many times the family's median, and returns whether none does. */
bool costs_survey(const family *kind, int count, uint64_t first, trial_options options);

#endif
