#include "solver/shocks.h"

#include "solver/contact_rules.h"

enum {
    MOST_STRUCK = 4,  /* batches: with more it is an avalanche */
    MOST_SHAKEN = 12, /* batches: a blow that spreads further is lost in a heap */
    MOST_WORK = 4096  /* batches relaxed; a mass ratio r takes about 12 r */
};

typedef struct shaken_batch {
    const scree_run *run;
    uint32_t index;
    uint32_t lanes;
} shaken_batch;

typedef struct shock {
    const scree_schedule *schedule;
    uint32_t *marks; /* by row: not zero once the blow has reached the body */
    shaken_batch batches[MOST_SHAKEN];
    uint32_t count;
} shock;

static const scree_contact_head *head_of(const scree_run *run, const scree_kernels *kernels,
                                         uint32_t index)
{
    return (const void *)((const char *)run->batches + index * kernels->batch_size);
}

/* An anchored body stops the blow, and its row is not this block's to read or write. */
static uint32_t marked_lanes(const shock *blow, const scree_run *run,
                             const scree_contact_head *head)
{
    scree_ints marks = ints_gather(blow->marks, head->b);
    return mask_bits(run->anchored ? marks : marks | ints_gather(blow->marks, head->a));
}

/* Returns whether any body was not marked before. */
static bool mark_bodies(const shock *blow, const shaken_batch *batch, uint32_t lanes)
{
    const scree_run *run = batch->run;
    const scree_contact_head *head =
        head_of(run, SCREE_WIDE(scree_kernels_of)(run->kind), batch->index);
    bool spread = false;
    for (; lanes != 0; lanes &= lanes - 1) {
        uint32_t b = head->b[lowest_bit(lanes)];
        uint32_t a = run->anchored ? b : head->a[lowest_bit(lanes)];
        spread |= !blow->marks[a] || !blow->marks[b];
        blow->marks[a] = blow->marks[b] = UINT32_MAX;
    }
    return spread;
}

/* Lists the batches that are struck, or else those with a marked body. Returns false if they are
 * too many. */
static bool list_batches(shock *blow, bool struck)
{
    blow->count = 0;
    for (uint32_t i = 0; i < blow->schedule->run_count; i++) {
        const scree_run *run = &blow->schedule->runs[i];
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        for (uint32_t index = 0; kernels->absorb && index < run_batch_count(run); index++) {
            const scree_contact_head *head = head_of(run, kernels, index);
            uint32_t lanes =
                struck ? mask_bits(in_impact(head->ceiling)) : marked_lanes(blow, run, head);
            if (lanes == 0) {
                continue;
            }
            if (blow->count == (struck ? MOST_STRUCK : MOST_SHAKEN)) {
                return false;
            }
            blow->batches[blow->count++] = (shaken_batch){run, index, lanes};
        }
    }
    return true;
}

void SCREE_WIDE(scree_absorb_shocks)(const scree_schedule *interior, const scree_pass *pass,
                                     scree_range rows, uint32_t *marks)
{
    shock blow = {.schedule = interior, .marks = marks};
    if (!list_batches(&blow, true) || blow.count == 0) {
        return;
    }
    memset(marks + rows.first, 0, (rows.end - rows.first) * sizeof *marks);
    for (uint32_t i = 0; i < blow.count; i++) {
        (void)mark_bodies(&blow, &blow.batches[i], blow.batches[i].lanes);
    }
    bool spread = true;
    bool changed = true;
    for (uint32_t work = 0; changed && work < MOST_WORK; work += blow.count) {
        if (spread && !list_batches(&blow, false)) {
            return;
        }
        spread = changed = false;
        for (const shaken_batch *batch = blow.batches; batch < blow.batches + blow.count; batch++) {
            uint32_t lanes =
                SCREE_WIDE(scree_kernels_of)(batch->run->kind)
                    ->absorb(pass, batch->run, batch->index, mask_from_bits(batch->lanes));
            changed |= lanes != 0;
            spread |= mark_bodies(&blow, batch, lanes);
        }
    }
}
