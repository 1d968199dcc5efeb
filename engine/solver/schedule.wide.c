#include "solver/schedule.h"

#include "core/error.h"
#include "solver/materials.h"

const scree_kernels *SCREE_WIDE(scree_kernels_of)(uint32_t kind)
{
    static const scree_kernels *const kernels[SCREE_CONTACT_KINDS + 2] = {
        &SCREE_WIDE(scree_sphere_kernels),    &SCREE_WIDE(scree_one_point_kernels),
        &SCREE_WIDE(scree_two_point_kernels), &SCREE_WIDE(scree_four_point_kernels),
        &SCREE_WIDE(scree_pin_kernels),       &SCREE_WIDE(scree_joint_kernels)};
    kind = kind == SCREE_FIRST_JOINT_KIND + SCREE_KIND_ROUND_PIN ? SCREE_FIRST_JOINT_KIND : kind;
    return kernels[index_min(kind - 1, SCREE_CONTACT_KINDS + 1)];
}

scree_run SCREE_WIDE(scree_run_of)(const scree_constraint **constraints, uint32_t count,
                                   uint32_t bin)
{
    bin %= SCREE_BINS;
    if (bin >= SCREE_CONTACT_BINS) {
        return (scree_run){.constraints = constraints,
                           .count = count,
                           .kind = (uint8_t)(bin - SCREE_CONTACT_BINS + SCREE_FIRST_JOINT_KIND)};
    }
    return (scree_run){.constraints = constraints,
                       .count = count,
                       .kind = (uint8_t)(bin / 2 + 1),
                       .rolls = bin % 2};
}

/* `count` items of `size` bytes, at `*used` bytes into `memory`, unless that is NULL. */
static void *place(char *memory, size_t *used, size_t count, size_t size)
{
    size_t start = *used;
    *used += round_up(count * size, sizeof(scree_lanes));
    return memory && size > 0 ? memory + start : NULL;
}

/* What every pass reads comes first, and in the order in which it is read. Returns its size. */
static size_t lay_out(scree_schedule *schedule, char *memory)
{
    scree_run *end = schedule->runs + schedule->run_count;
    size_t used = 0;
    for (scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        size_t count = run_batch_count(run);
        run->batches = place(memory, &used, count, kernels->batch_size);
        run->rolling = place(memory, &used, count, run->rolls ? sizeof *run->rolling : 0);
        run->materials = place(memory, &used, count,
                               run->rolls && !schedule->plain ? sizeof *run->materials : 0);
        run->tensors = place(memory, &used, count, schedule->isotropic ? 0 : kernels->tensors_size);
    }
    schedule->bytes = used;
    for (scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        size_t count = run_batch_count(run);
        run->states = place(memory, &used, count, kernels->strike ? sizeof *run->states : 0);
        run->blows = place(memory, &used, count, kernels->blows_size);
    }
    return used;
}

scree_status SCREE_WIDE(scree_schedule_allocate)(scree_schedule *schedule, scree_arena *store)
{
    char *memory;
    SCREE_TAKE(store, memory, lay_out(schedule, NULL));
    (void)lay_out(schedule, memory);
    return SCREE_OK;
}

#if defined(SCREE_CHECKED)
/* No dynamic body is twice in a batch, and a run is of one sort. */
static void check_run(const scree_run *run)
{
    for (uint32_t i = 0; i < run->count; i++) {
        const scree_constraint *one = run->constraints[i];
        SCREE_ASSERT(one->kind == run->kind && one->level == run->constraints[0]->level);
        SCREE_ASSERT(run->anchored == !!(one->flags & SCREE_CONSTRAINT_ANCHORED));
        for (uint32_t j = i - i % SCREE_LANES; j < i; j++) {
            const scree_constraint *other = run->constraints[j];
            SCREE_ASSERT(one->b != other->b);
            SCREE_ASSERT(run->anchored ||
                         (one->a != other->a && one->a != other->b && one->b != other->a));
        }
    }
}
#else
#define check_run(run) ((void)(run))
#endif

scree_status SCREE_WIDE(scree_schedule_build)(scree_schedule *schedule,
                                              const scree_constraint *constraints, size_t count,
                                              uint32_t colour_count, scree_arena *store,
                                              scree_arena *scratch)
{
    *schedule = (scree_schedule){0};
    if (count == 0) {
        return SCREE_OK;
    }
    uint32_t bin_count = colour_count * SCREE_BINS;
    uint32_t *places;
    const scree_constraint **sorted;
    SCREE_TAKE(scratch, places, bin_count);
    SCREE_TAKE(scratch, sorted, count);
    memset(places, 0, bin_count * sizeof *places);
    size_t run_count = 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < count; i++) {
        run_count += places[constraint_bin(&constraints[i])]++ == 0;
        flags |= constraints[i].flags;
    }
    schedule->isotropic = !(flags & SCREE_CONSTRAINT_ANISOTROPIC);
    schedule->plain = !(flags & SCREE_CONSTRAINT_MATERIAL);
    SCREE_TAKE(store, schedule->runs, run_count);
    uint32_t start = 0;
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        uint32_t size = places[bin];
        if (size > 0) {
            schedule->runs[schedule->run_count++] =
                SCREE_WIDE(scree_run_of)(sorted + start, size, bin);
        }
        places[bin] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[places[constraint_bin(&constraints[i])]++] = &constraints[i];
    }
    for (uint32_t i = 0; i < schedule->run_count; i++) {
        scree_run *run = &schedule->runs[i];
        run->anchored = run->constraints[0]->flags & SCREE_CONSTRAINT_ANCHORED;
    }
    return SCREE_WIDE(scree_schedule_allocate)(schedule, store);
}

void SCREE_WIDE(scree_schedule_repack)(const scree_schedule *schedule, uint32_t offset)
{
    for (uint32_t turn = 0; turn < offset; turn++) {
        for (uint32_t i = 0; i < schedule->run_count; i++) {
            const scree_run *run = &schedule->runs[i];
            const scree_constraint *first = run->constraints[0];
            memmove(run->constraints, run->constraints + 1,
                    (run->count - 1) * sizeof *run->constraints);
            run->constraints[run->count - 1] = first;
        }
    }
}

uint32_t SCREE_WIDE(scree_schedule_run)(const scree_schedule *schedule, const scree_pass *pass,
                                        scree_pass_kind kind)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < schedule->run_count; i++) {
        scree_run *run = &schedule->runs[i];
        if (kind == SCREE_PASS_PREPARE) {
            check_run(run);
        }
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        if (kind == SCREE_PASS_IMPACT) {
            result += SCREE_WIDE(scree_strike_run)(pass, run);
        } else if (kernels->passes[kind]) {
            result += kernels->passes[kind](pass, run) != 0;
        }
    }
    return result;
}
