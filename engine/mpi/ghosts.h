/* Bodies between ranks. Before a step each owner sends its bodies to the ranks that may keep a pair
 * of them, which make or refresh their ghosts. A body that has entered another region is sent like
 * any other, and changes hands only when the step has succeeded. */
#ifndef SCREE_MPI_GHOSTS_H
#define SCREE_MPI_GHOSTS_H

#include "mpi/parcels.h"
#include "mpi/survey.h"

/* Puts the ghosts that are already here in the index. */
scree_status scree_index_ghosts(scree_domain *domain);

/* Gives each own body its rank and span, and notes where it must go. */
scree_status scree_route_bodies(scree_domain *domain, const scree_survey *survey,
                                scree_notes *notes);

/* Indexes and wakes the bodies that the notes send. */
scree_status scree_share_bodies(scree_domain *domain, const scree_notes *notes);

/* Makes or refreshes a ghost for each body in the mail that is not shared yet. */
scree_status scree_receive_bodies(scree_domain *domain, const scree_mail *mail);

/* Destroys the ghosts that no rank has sent. */
scree_status scree_drop_stale_ghosts(scree_domain *domain);

/* Clears the step's marks. After a success the foreign bodies are the ghosts. */
void scree_end_sharing(scree_domain *domain, bool has_succeeded);

#endif
