/* A part's image is a snapshot of its world, ghosts and all, and then a table of who each slot's
 * body is to the other ranks. A checkpoint holds one for each rank that saved it. */
#ifndef SCREE_MPI_IMAGES_H
#define SCREE_MPI_IMAGES_H

#include "mpi/domain.h"

/* Both pieces are padded to whole words of eight bytes. */
typedef struct scree_image_head {
    uint64_t snapshot_size, slot_count, table_checksum;
} scree_image_head;

typedef struct scree_image {
    scree_image_head head;
    uint8_t *bytes;
    scree_memory *memory;
} scree_image;

uint64_t scree_image_size(scree_image_head head);

/* These three record their errors. */

/* Gives an image that has its head and `memory` room for its bytes. */
scree_status scree_image_allocate(scree_image *image);
/* The image must have its `memory`. */
scree_status scree_image_take(scree_image *image, const scree_domain *domain);
scree_status scree_image_open(const scree_image *image, const scree_runtime *runtime,
                              const scree_post *post, scree_domain **out);

void scree_image_free(scree_image *image);

/* What fits parts that were saved by one count of ranks to another. */

/* Leaves the scenery alone. */
scree_status scree_strip_part(scree_domain *domain);

/* Moves in the bodies and pairs of the part that rank `rank` saved, and leaves that fit only to be
 * freed. */
scree_status scree_merge_part(scree_domain *domain, scree_domain *other, int rank);

/* Collective: tells the owners of the ghosts who holds them, and their loads here. */
scree_status scree_renew_claims(scree_domain *domain);

#endif
