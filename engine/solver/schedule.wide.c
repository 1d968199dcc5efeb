#include "solver/schedule.h"

#include "core/error.h"

#define KERNELS(COPY)                                                                              \
    {                                                                                              \
        &COPY(scree_sphere_kernels), &COPY(scree_one_point_kernels),                               \
            &COPY(scree_two_point_kernels), &COPY(scree_four_point_kernels),                       \
            &COPY(scree_pin_kernels), &COPY(scree_joint_kernels)                                   \
    }
#define SIXTEEN_LANES(name) name##_avx512

/* A run that one batch of eight holds is quicker in that than in one of sixteen. */
static const scree_kernels *kernels_for(const scree_run *run, scree_simd simd)
{
    static const scree_kernels *const kernels[][SCREE_CONTACT_KINDS + 2] = {
        KERNELS(SCREE_WIDE),
#if defined(SCREE_HAS_AVX512)
        KERNELS(SIXTEEN_LANES)
#endif
    };
    size_t widest = sizeof kernels / sizeof *kernels - 1;
    uint32_t kind = run->kind == SCREE_FIRST_JOINT_KIND + SCREE_KIND_ROUND_PIN
                        ? SCREE_FIRST_JOINT_KIND
                        : run->kind;
    return kernels[simd == SCREE_SIMD_AVX512 && run->count > SCREE_LANES ? widest : 0]
                  [index_min(kind - 1, SCREE_CONTACT_KINDS + 1)];
}

scree_run SCREE_WIDE(scree_run_of)(const scree_constraint **constraints, uint32_t count,
                                   uint32_t bin, scree_simd simd)
{
    bin %= SCREE_BINS;
    bool joints = bin >= SCREE_CONTACT_BINS;
    uint32_t kind = joints ? bin - SCREE_CONTACT_BINS + SCREE_FIRST_JOINT_KIND : bin / 2 + 1;
    scree_run run = {.constraints = constraints,
                     .count = count,
                     .kind = (uint8_t)kind,
                     .rolls = !joints && bin % 2};
    run.kernels = kernels_for(&run, simd);
    return run;
}

static size_t batches_in(const scree_run *run)
{
    return (run->count + run->kernels->lanes - 1) >> lowest_bit(run->kernels->lanes);
}

/* `count` items of `size` bytes, at `*used` bytes into `memory`, unless that is NULL. */
static void *place(char *memory, size_t *used, size_t count, size_t size)
{
    size_t start = *used;
    *used += round_up(count * size, SCREE_MOST_LANES * sizeof(float));
    return memory && size > 0 ? memory + start : NULL;
}

/* What every pass reads comes first, and in the order in which it is read. Returns its size. */
static size_t lay_out(scree_schedule *schedule, char *memory)
{
    scree_run *end = schedule->runs + schedule->run_count;
    bool has_materials = schedule->flags & SCREE_CONSTRAINT_MATERIAL;
    bool has_tensors = schedule->flags & SCREE_CONSTRAINT_ANISOTROPIC;
    size_t used = 0;
    for (scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = run->kernels;
        size_t count = batches_in(run);
        run->batches = place(memory, &used, count, kernels->batch_size);
        run->rolling = place(memory, &used, count, run->rolls ? kernels->rolling_size : 0);
        run->materials =
            place(memory, &used, count, run->rolls && has_materials ? kernels->material_size : 0);
        run->tensors = place(memory, &used, count, has_tensors ? kernels->tensors_size : 0);
    }
    schedule->bytes = used;
    for (scree_run *run = schedule->runs; run < end; run++) {
        const scree_kernels *kernels = run->kernels;
        size_t count = batches_in(run);
        run->states =
            place(memory, &used, count, kernels->blows_size > 0 ? sizeof *run->states : 0);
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
        for (uint32_t j = i - i % run->kernels->lanes; j < i; j++) {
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

scree_status SCREE_WIDE(scree_schedule_sort)(scree_schedule *schedule,
                                             scree_constraint *const *constraints, size_t count,
                                             uint32_t colour_count, scree_simd simd,
                                             scree_arena *store, scree_arena *scratch)
{
    *schedule = (scree_schedule){0};
    if (count == 0) {
        return SCREE_OK;
    }
    uint32_t bin_count = colour_count * SCREE_BINS;
    uint32_t *starts;
    const scree_constraint **sorted;
    struct {
        uint32_t bin, place;
    } * filed;
    SCREE_TAKE(scratch, starts, bin_count);
    SCREE_TAKE(scratch, sorted, count);
    SCREE_TAKE(scratch, filed, count);
    memset(starts, 0, bin_count * sizeof *starts);
    size_t run_count = 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bin = constraint_bin(constraints[i]);
        flags |= constraints[i]->flags;
        filed[i].bin = bin;
        filed[i].place = starts[bin]++;
    }
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        run_count += starts[bin] > 0;
    }
    schedule->flags = flags;
    SCREE_TAKE(store, schedule->runs, run_count);
    uint32_t start = 0;
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        uint32_t size = starts[bin];
        if (size > 0) {
            schedule->runs[schedule->run_count++] =
                SCREE_WIDE(scree_run_of)(sorted + start, size, bin, simd);
        }
        starts[bin] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[filed[i].bin] + filed[i].place] = constraints[i];
    }
    for (uint32_t i = 0; i < schedule->run_count; i++) {
        scree_run *run = &schedule->runs[i];
        run->anchored = run->constraints[0]->flags & SCREE_CONSTRAINT_ANCHORED;
    }
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_schedule_add_kept)(scree_schedule *schedule,
                                                 const scree_kept_contacts *kept, uint32_t level,
                                                 scree_simd simd, scree_arena *store)
{
    const scree_schedule fresh = *schedule;
    SCREE_TAKE(store, schedule->runs, (size_t)fresh.run_count + kept->run_count);
    scree_run *next = schedule->runs;
    uint32_t taken = 0;
    for (; taken < fresh.run_count && !fresh.runs[taken].anchored; taken++) {
        *next++ = fresh.runs[taken];
    }
    for (uint32_t i = 0, first = 0; i < kept->run_count; first = kept->run_ends[i++]) {
        const scree_constraint *one = kept->items[first];
        if (one->level == level) {
            *next = SCREE_WIDE(scree_run_of)(kept->items + first, kept->run_ends[i] - first,
                                             constraint_bin(one), simd);
            next++->anchored = one->flags & SCREE_CONSTRAINT_ANCHORED;
        }
    }
    for (; taken < fresh.run_count; taken++) {
        *next++ = fresh.runs[taken];
    }
    schedule->run_count = (uint32_t)(next - schedule->runs);
    schedule->flags |= kept->flags;
    return SCREE_OK;
}

scree_status SCREE_WIDE(scree_schedule_build)(scree_schedule *schedule,
                                              scree_constraint *constraints, size_t count,
                                              uint32_t colour_count, scree_simd simd,
                                              scree_arena *store, scree_arena *scratch)
{
    scree_constraint **list;
    SCREE_TAKE(scratch, list, count + 1);
    for (size_t i = 0; i < count; i++) {
        list[i] = &constraints[i];
    }
    SCREE_TRY(
        SCREE_WIDE(scree_schedule_sort)(schedule, list, count, colour_count, simd, store, scratch));
    return count > 0 ? SCREE_WIDE(scree_schedule_allocate)(schedule, store) : SCREE_OK;
}

scree_status SCREE_WIDE(scree_schedule_group_turning)(const scree_schedule *schedule,
                                                      const uint8_t *turning, size_t count,
                                                      scree_arena *scratch)
{
    const scree_constraint **later;
    SCREE_TAKE(scratch, later, count);
    for (uint32_t index = 0; index < schedule->run_count; index++) {
        const scree_run *run = &schedule->runs[index];
        if (!run->tensors || run->count <= run->kernels->lanes) {
            continue;
        }
        uint32_t moved = 0;
        for (uint32_t i = 0; i < run->count; i++) {
            const scree_constraint *one = later[moved] = run->constraints[i];
            run->constraints[i - moved] = one;
            moved += turning[one->b] | turning[run->anchored ? one->b : one->a];
        }
        memcpy(run->constraints + run->count - moved, later, moved * sizeof *later);
    }
    return SCREE_OK;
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
        if (run->kernels->passes[kind]) {
            uint32_t own = run->kernels->passes[kind](pass, run);
            result += kind == SCREE_PASS_IMPACT ? own : own != 0;
        }
    }
    return result;
}

static bool joins_faces(const scree_run *run)
{
    return run->kind == SCREE_CONTACT_FOUR_POINTS && !run->anchored;
}

/* Colours are stiffer in one order. So the first keeps its place, which leaves a column's two as
 * they are, and so do all at SCREE_DAMPED_SUBSTEPS or fewer, where a load that would flutter is
 * refined. */
uint32_t SCREE_WIDE(scree_schedule_relax)(const scree_schedule *schedule, const scree_pass *pass)
{
    uint32_t due = 0;
    uint32_t faces = 0;
    bool is_fine = pass->damping > 1;
    for (uint32_t i = 0, back = schedule->run_count; i < schedule->run_count; i++) {
        scree_run *run = &schedule->runs[i];
        if (is_fine && joins_faces(run) && faces++ > 0) {
            do {
                run = &schedule->runs[--back];
            } while (!joins_faces(run));
        }
        due += run->kernels->passes[SCREE_PASS_RELAX](pass, run) != 0;
    }
    return due;
}
