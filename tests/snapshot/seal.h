/* Makes a changed snapshot's header true again, so that the change reaches the sections. */
#ifndef SCREE_TESTS_SNAPSHOT_SEAL_H
#define SCREE_TESTS_SNAPSHOT_SEAL_H

#include "snapshot/format.h"

/* There must be room for a header. A version that exists is kept. */
static inline void seal_snapshot(uint8_t *bytes, size_t size)
{
    uint64_t checksum =
        checksum_share(bytes + SCREE_SIZE_header, size - SCREE_SIZE_header, SCREE_SIZE_header);
    uint64_t version = get_header(&(scree_reader){bytes, size, 0}).version;
    if (version < 1 || version > SCREE_SNAPSHOT_VERSION)
        version = SCREE_SNAPSHOT_VERSION;
    scree_writer out = {0};
    out.bytes = bytes;
    put_header(&out, (scree_snapshot_header){SCREE_SNAPSHOT_MAGIC, version, size, checksum});
}

#endif
