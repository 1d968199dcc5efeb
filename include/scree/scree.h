#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

#include <scree/body.h>
#include <scree/contact.h>
#include <scree/joint.h>
#include <scree/query.h>
#include <scree/shape.h>
#include <scree/snapshot.h>
#include <scree/types.h>
#include <scree/world.h>

#endif
