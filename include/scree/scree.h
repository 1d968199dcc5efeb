/** @file
 * The whole public API of Scree. */

/** @mainpage Scree reference
 *
 * Include `<scree/scree.h>`. It gathers one header a topic: types.h, world.h, shape.h, body.h,
 * contact.h, query.h, joint.h, character.h and snapshot.h. These rules hold for all of them.
 *
 * @section units Units
 * Metres, kilograms, seconds and radians. Axes are right-handed, and +Y is up by default. Every
 * number must be finite, and every coordinate within 1e9 m of the origin.
 *
 * @section definitions Definitions
 * Start each `*_def` from its `*_default()` function. Compatibility is at source level: any struct
 * may grow at its end, and in one without a default function a zero there keeps the old behaviour.
 *
 * @section failures Failures
 * - Creators return the object: NULL or a null handle (id 0) on failure.
 * - Getters return the value, zeroed on failure.
 * - Everything else returns a ::scree_status.
 *
 * A failed call changes nothing: bulk calls are all or nothing, and a failed step can be retried.
 * scree_last_error() gives the cause. Besides the failures that its own entry lists, any call gives
 * ::SCREE_INVALID_ARGUMENT for a NULL world, a NULL pointer that it needs or a number that is not
 * finite; ::SCREE_INVALID_HANDLE for a null or destroyed handle; and, if it changes the world,
 * ::SCREE_OUT_OF_MEMORY.
 *
 * @section lists Lists
 * A call with `(out, capacity)` returns the full count and writes at most `capacity` items. `out`
 * may be NULL when `capacity` is 0, which asks for the count alone.
 *
 * @section threads Threads
 * The signature gives the rule. Calls that take a `const scree_world *` may run from many threads
 * at once; a call that takes a `scree_world *` needs that world to itself. Calls that take no world
 * are always safe. Worlds share nothing, so different worlds may step at the same time.
 *
 * @section determinism Determinism
 * Within one version of the library, the same calls give the same bits, ids and orders on any
 * thread count, SIMD path, compiler and CPU. */
#ifndef SCREE_SCREE_H
#define SCREE_SCREE_H

#include <scree/body.h>
#include <scree/character.h>
#include <scree/contact.h>
#include <scree/joint.h>
#include <scree/query.h>
#include <scree/shape.h>
#include <scree/snapshot.h>
#include <scree/types.h>
#include <scree/world.h>

#endif
