#include "narrowphase/candidates.h"

const scree_cached_manifold scree_blank_manifold = {0};
