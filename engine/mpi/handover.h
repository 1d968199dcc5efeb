/* Pairs between ranks. When a pair's keeper changes, the old one sends the new one its contacts
 * with their loads, its joints, and what events it is owed. All of it can be undone until the step
 * has succeeded. */
#ifndef SCREE_MPI_HANDOVER_H
#define SCREE_MPI_HANDOVER_H

#include "mpi/parcels.h"

typedef struct scree_old_links {
    uint32_t slot, count;
    scree_link *links;
} scree_old_links;

/* All zero is empty. */
typedef struct scree_handover {
    scree_notes notes; /* of what goes */
    SCREE_ARRAY(scree_joint) sent_joints, received_joints;
    SCREE_ARRAY(scree_old_links) old_links;
    /* The touches, and the overlaps. */
    scree_pair_set old_sets[2];
    bool has_old_set[2];
} scree_handover;

/* Notes all that this rank has and does not keep. Joints and events take their bodies along. */
scree_status scree_note_departures(scree_handover *handover, scree_domain *domain);

/* Adds the pairs in the mail, whose bodies have been received. */
scree_status scree_receive_pairs(scree_handover *handover, scree_domain *domain,
                                 const scree_mail *mail);

/* Lets go of what was sent, or after a failure of what was received. */
void scree_end_handover(scree_handover *handover, scree_domain *domain, bool has_succeeded);

#endif
