#include "narrowphase/candidates.h"

const scree_manifold scree_blank_manifold = {0};
