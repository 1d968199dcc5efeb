#include "narrowphase/candidates.h"

#include "core/error.h"

const scree_cached_manifold scree_blank_manifold = {0};

scree_status scree_recover_pending(scree_pending_contacts *contacts, const scree_bodies *bodies,
                                   scree_range block, scree_arena *scratch)
{
    *contacts = (scree_pending_contacts){0};
    for (uint32_t row = block.first; row < block.end; row++) {
        const scree_history *history = &bodies->rows.history[row];
        SCREE_TRY(SCREE_EXTEND(scratch, contacts, history->link_count));
        for (uint32_t i = 0; i < history->link_count; i++) {
            contacts->items[contacts->count++] = link_as_pending(bodies, row, &history->links[i]);
        }
    }
    return SCREE_OK;
}
