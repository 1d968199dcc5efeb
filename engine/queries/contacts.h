/* The contacts that a shape would have with the bodies of a world. */
#ifndef SCREE_QUERIES_CONTACTS_H
#define SCREE_QUERIES_CONTACTS_H

#include "queries/posed_shape.h"

#include <scree/contact.h>

/* Returns the full count, and writes the first `capacity`: by slot, then part, then depth. */
size_t scree_search_contacts(const scree_search *search, const scree_posed_shape *posed_shape,
                             float margin, scree_contact *out, size_t capacity);

#endif
