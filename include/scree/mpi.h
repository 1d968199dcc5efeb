/** @file
 * One world across the ranks of an MPI job. It is in a library of its own, `scree::mpi`, and
 * `<scree/scree.h>` does not include it.
 *
 * All calls but scree_domain_world() are collective: every rank makes them, in the same order, and
 * every rank gets the same status and message. Start MPI with `MPI_THREAD_FUNNELED`, or with
 * `MPI_THREAD_SERIALIZED` to use scree_runtime::run_workers. */
#ifndef SCREE_MPI_H
#define SCREE_MPI_H

#include <scree/scree.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One rank's part of a world. */
typedef struct scree_domain scree_domain;

/** Makes an empty world across `ranks`. Only scree_world_def::runtime may differ between them.
 * @return NULL, as scree_world_create() fails, and with ::SCREE_INVALID_ARGUMENT if the ranks'
 * definitions differ or MPI is not running. */
scree_domain *scree_domain_create(const scree_world_def *def, MPI_Comm ranks);

/** Frees this rank's part, and its world. Call it before `MPI_Finalize`. Does nothing with NULL. */
void scree_domain_destroy(scree_domain *domain);

/** This rank's world, for every call but those that step, save, restore or destroy one.
 *
 * Every rank makes the same shapes, and the same static and kinematic bodies, in the same order,
 * and changes them and the settings alike. Any one rank makes a dynamic body, anywhere. Steps move
 * it to the rank that owns its place, where it has a new handle and the same `user_data`. Joints
 * move in the same way.
 *
 * Lists, reads and queries show a rank the dynamic bodies that it owns. A contact, joint or event
 * belongs to one rank, and may name another rank's body: until the next step, its handle serves
 * for scree_body_user_data() alone. So scree_body_read_contacts() gives only this rank's contacts
 * of a body; scree_bodies_read_loads() counts them all. */
scree_world *scree_domain_world(scree_domain *domain);

/** Advances the whole world, as scree_world_step() does.
 * @return ::SCREE_INVALID_ARGUMENT if the ranks differ in `dt`, settings, shapes, or static and
 * kinematic bodies, or if a body has changed to or from being dynamic, or is dynamic with a
 * destroyed shape. ::SCREE_LIMIT_EXCEEDED if a body would be frozen. After a failure on any rank,
 * all are as they were. */
scree_status scree_domain_step(scree_domain *domain, float dt);

/** The statistics of the last step: counts are summed, and times are the longest. A static or
 * kinematic body counts once. */
scree_stats scree_domain_stats(const scree_domain *domain);

/** What the last step cost in messages, and how evenly it was shared. Each is the greatest over
 * the ranks. */
typedef struct scree_traffic {
    size_t owned_count;      /**< Dynamic bodies that a rank owns. */
    size_t ghost_count;      /**< Its copies of other ranks' bodies. */
    size_t neighbour_count;  /**< The most ranks that it sent to at once. */
    size_t message_count;    /**< Messages that it sent to them. */
    size_t byte_count;       /**< The bytes in those. */
    size_t round_count;      /**< How often it waited for its neighbours. */
    size_t collective_count; /**< How often it waited for all ranks, not counting a new cut. */
    size_t memory_bytes;     /**< What it holds now. */
} scree_traffic;

/** The traffic of the last step. */
scree_traffic scree_domain_traffic(const scree_domain *domain);

/** The load on a static or kinematic body, summed over the ranks. Each gives its own handle of it.
 * @return Zero, with ::SCREE_INVALID_ARGUMENT, if it is dynamic or the ranks name different ones.
 */
scree_load scree_domain_load_on(const scree_domain *domain, scree_body body);

/** Writes a checkpoint: one file, which every rank must see at `path`. It is replaced atomically,
 * so an earlier one survives a full disk or a killed rank.
 * @return ::SCREE_IO_ERROR, with the reason, if it cannot be written. */
scree_status scree_domain_save_file(const scree_domain *domain, const char *path);

/** Opens a checkpoint, or a file of scree_world_save_file(), on any number of ranks. On as many as
 * saved it, it goes on bit for bit with the same handles. On others, the next step shares the
 * bodies out. `runtime` is this rank's, or NULL for the default.
 * @return NULL, as scree_world_load_file() fails. */
scree_domain *scree_domain_load_file(const char *path, const scree_runtime *runtime,
                                     MPI_Comm ranks);

#ifdef __cplusplus
}
#endif
#endif
