#include "solver/schedule.h"

#include "core/error.h"

const scree_kernels *SCREE_WIDE(scree_kernels_of)(uint32_t kind)
{
    static const scree_kernels *const kernels[SCREE_CONTACT_KINDS + 2] = {
        &SCREE_WIDE(scree_sphere_kernels),    &SCREE_WIDE(scree_one_point_kernels),
        &SCREE_WIDE(scree_two_point_kernels), &SCREE_WIDE(scree_four_point_kernels),
        &SCREE_WIDE(scree_pin_kernels),       &SCREE_WIDE(scree_joint_kernels)};
    return kernels[index_min(kind - 1, SCREE_CONTACT_KINDS + 1)];
}

scree_run SCREE_WIDE(scree_run_of)(const scree_constraint *const *constraints, uint32_t count,
                                   uint32_t bin)
{
    bin %= SCREE_BINS;
    if (bin >= SCREE_CONTACT_BINS) {
        return (scree_run){.constraints = constraints,
                           .count = count,
                           .kind = (uint8_t)(bin - SCREE_CONTACT_BINS + SCREE_FIRST_JOINT_KIND)};
    }
    /* Until it is allocated, any pointer says that the run needs extras. */
    return (scree_run){.extras = bin % 2 ? (void *)constraints : NULL,
                       .constraints = constraints,
                       .count = count,
                       .kind = (uint8_t)(bin / 2 + 1)};
}

scree_status SCREE_WIDE(scree_schedule_allocate)(scree_schedule *schedule, scree_arena *store)
{
    scree_run *end = schedule->runs + schedule->run_count;
    schedule->bytes = 0;
    for (const scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        schedule->bytes +=
            run_batch_count(run) * (kernels->batch_size + (run->extras ? kernels->extras_size : 0) +
                                    (schedule->isotropic ? 0 : kernels->tensors_size));
    }
    char *next;
    SCREE_TAKE(store, next, schedule->bytes);
    for (scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        run->batches = next;
        next += run_batch_count(run) * kernels->batch_size;
        if (run->extras) {
            run->extras = next;
            next += run_batch_count(run) * kernels->extras_size;
        }
        if (!schedule->isotropic) {
            run->tensors = next;
            next += run_batch_count(run) * kernels->tensors_size;
        }
    }
    return SCREE_OK;
}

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
    SCREE_TAKE(store, schedule->runs, run_count);
    uint32_t place = 0;
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        uint32_t size = places[bin];
        if (size > 0) {
            schedule->runs[schedule->run_count++] =
                SCREE_WIDE(scree_run_of)(sorted + place, size, bin);
        }
        places[bin] = place;
        place += size;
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

bool SCREE_WIDE(scree_schedule_run)(const scree_schedule *schedule, const scree_pass *pass,
                                    int kind)
{
    bool needs_extras = kind == SCREE_PASS_UNDO || kind == SCREE_PASS_BOUNCE;
    bool any = false;
    for (uint32_t i = 0; i < schedule->run_count; i++) {
        const scree_run *run = &schedule->runs[i];
        const scree_kernels *kernels = SCREE_WIDE(scree_kernels_of)(run->kind);
        if (kind == SCREE_PASS_PREPARE) {
            kernels->prepare(pass, run);
        } else if (run->extras || !needs_extras) {
            any |= kernels->passes[kind](pass, run);
        }
    }
    return any;
}
