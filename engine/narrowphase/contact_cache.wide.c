/* Turns a block's pending contacts into its links and cached contacts, and back. */
#include "core/error.h"
#include "narrowphase/bonds.h"

static void copy_rolling(scree_rolling *to, const scree_link *old)
{
    bool known = old && code_suffix_size(old->code) > 0;
    *to = known ? *record_rolling(link_record(old), code_kind(old->code)) : (scree_rolling){0};
}

static void hand_out_links(const scree_rows *rows, scree_range block, const uint32_t *ends,
                           scree_link *links)
{
    uint32_t first = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        uint32_t end = index_max(first, ends[row - block.first]);
        rows->history[row].links = links + first;
        rows->history[row].link_count = end - first;
        first = end;
    }
}

scree_status SCREE_WIDE(scree_cache_contacts)(const scree_pending_contacts *contacts,
                                              const scree_bodies *bodies, scree_range block,
                                              scree_arena *store, scree_arena *scratch,
                                              size_t *stored_bytes)
{
    scree_pending_contact *all = contacts->items;
    size_t count = contacts->count;
    uint8_t sizes[SCREE_LINK_FLAG_BITS + 1];
    for (uint32_t code = 0; code <= SCREE_LINK_FLAG_BITS; code++) {
        sizes[code] = (uint8_t)code_size(code);
    }
    size_t size = count * sizeof(scree_link);
    uint32_t codes = 0;
    for (size_t i = 0; i < count; i++) {
        codes |= all[i].link.code;
        size += sizes[all[i].link.code];
    }
    if (size >= SCREE_MOST_LINK_BYTES) {
        return SCREE_TOO_DENSE;
    }
    *stored_bytes = size;
    char *bytes;
    uint32_t *ends;
    SCREE_TAKE(store, bytes, size + SCREE_CACHE_PADDING);
    SCREE_TAKE(scratch, ends, block.end - block.first);
    memset(ends, 0, (block.end - block.first) * sizeof *ends);

    scree_link *links = (void *)bytes;
    char *next = (char *)(links + count);
    for (size_t i = 0; i < count; i++) {
        scree_pending_contact *pending = &all[i];
        uint32_t code = pending->link.code;
        size_t prefix = code_prefix_size(code);
        char *record = next + prefix;
        size_t own_size = sizes[code];
        links[i].other = pending->link.other;
        link_point_to(&links[i], code, record);
        ends[pending->owner - block.first] = (uint32_t)i + 1;
        if (SCREE_RARELY(code & SCREE_LINK_ROLLING) && code_suffix_size(code) > 0) {
            copy_records(next, (const char *)pending->record - prefix,
                         own_size - sizeof(scree_rolling));
            copy_rolling((scree_rolling *)(next + own_size) - 1, pending->old);
        } else {
            copy_records(next, (const char *)pending->record - prefix, own_size);
        }
        pending->record = record;
        next += own_size;
    }
    memset(next, 0, SCREE_CACHE_PADDING);
    hand_out_links(&bodies->rows, block, ends, links);
    if (codes & SCREE_LINK_ROLLING && codes & SCREE_LINK_PIECES) {
        scree_share_bonds(contacts, bodies);
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_recover_pending)(scree_pending_contacts *contacts,
                                               const scree_bodies *bodies, scree_range block,
                                               scree_arena *scratch)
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
