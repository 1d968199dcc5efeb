/* A hash of what a form was made from, by which a saved state knows its shapes again. */
#ifndef SCREE_SHAPES_DIGEST_H
#define SCREE_SHAPES_DIGEST_H

#include "shapes/form.h"

uint64_t scree_form_digest(const scree_form *form);

#endif
