/* The plain run: each workload of a benchmark on each engine, with gates and targets. */
#include "modes/modes.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIALS = MOST_WORKLOADS * ENGINE_COUNT };

typedef struct comparison {
    bench_study *study;
    const bench_entry *benchmark;
    bench_trial trials[MOST_TRIALS];
    bench_outcome outcomes[MOST_TRIALS];
    bench_verdict verdicts[MOST_TRIALS]; /* the worst of each trial's gates */
    size_t count;
    bench_verdict screes; /* the worst of Scree's gates */
} comparison;

static const char *const verdict_names[] = {"holds", "needs --vs jolt", "FAILS"};

/* NULL if that trial did not run to its end. */
static const bench_outcome *outcome_of(const comparison *self, const bench_workload *workload,
                                       engine_id engine)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->trials[i].workload == workload && self->trials[i].engine == engine &&
            self->outcomes[i].finished) {
            return &self->outcomes[i];
        }
    }
    return NULL;
}

static bench_row *add_trial_row(const comparison *self, const char *table, const bench_trial *trial)
{
    bench_row *row = add_row(&self->study->report, table);
    set_text(row, "scene", self->benchmark->name);
    set_text(row, "case", trial->workload->label);
    set_text(row, "engine", engine_name(trial->engine));
    return row;
}

static void set_limit(bench_row *row, bench_gate gate, double slop)
{
    char text[CELL_SIZE] = "";
    if (gate.rule == AT_MOST) {
        snprintf(text, sizeof text, "<= %g", gate.limit);
    } else if (gate.rule == NEAR_JOLTS) {
        snprintf(text, sizeof text, "Jolt's +- %g%%", 100 * gate.limit);
    } else {
        snprintf(text, sizeof text, "%s Jolt's", gate.rule == AT_MOST_JOLTS ? "<=" : ">=");
    }
    if (slop_allowance(gate.quantity, slop) > 0) {
        const size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, " + %g of slop", slop);
    }
    set_text(row, "limit", text);
}

static bench_verdict report_gate(const comparison *self, size_t index, bench_gate gate)
{
    const bench_trial *trial = &self->trials[index];
    const bench_outcome *jolts = outcome_of(self, trial->workload, ENGINE_JOLT);
    const double *values = self->outcomes[index].quality;
    const double slop = engine_slop(trial->engine);
    const bench_verdict verdict = judge_gate(gate, values, jolts ? jolts->quality : NULL, slop);
    bench_row *row = add_trial_row(self, "gates", trial);
    set_text(row, "quantity", quantity_name(gate.quantity));
    set_number(row, "value", values[gate.quantity], gate.quantity == ESCAPED ? 0 : 4);
    if (gate.rule != SHOWN) {
        set_limit(row, gate, slop);
        set_text(row, "verdict", verdict_names[verdict]);
    }
    return verdict;
}

static bench_verdict report_gates(const comparison *self, size_t index)
{
    const bench_gate *gates = self->benchmark->gates;
    bench_verdict worst = report_gate(self, index, (bench_gate){ESCAPED, AT_MOST, 0});
    for (size_t i = 0; i < MOST_GATES && gates[i].rule != NO_RULE; i++) {
        const bench_verdict verdict = report_gate(self, index, gates[i]);
        worst = verdict > worst ? verdict : worst;
    }
    return worst;
}

static void report_time(comparison *self, size_t index)
{
    static const char *const timing_names[TIMING_COUNT] = {
        "ms a step",  "of it edits", "ms to create", "ms for the rays",
        "ms to save", "ms to load",  "ms to spawn"};
    const bench_trial *trial = &self->trials[index];
    const bench_outcome *outcome = &self->outcomes[index];
    bench_row *row = add_trial_row(self, "times", trial);
    if (!outcome->finished) {
        set_text(row, "gate", "DID NOT FINISH");
        return;
    }
    set_number(row, "bodies", (double)outcome->bodies, 0);
    set_number(row, "threads", engine_threads(trial->engine, trial->threads), 0);
    set_number(row, "steps", trial->steps, 0);
    for (int kind = 0; kind < TIMING_COUNT; kind++) {
        if (outcome->ms[kind] > 0) {
            set_number(row, timing_names[kind], outcome->ms[kind], kind <= TIME_EDITS ? 4 : 1);
        }
    }
    set_number(row, "spread %", 100 * outcome->spread[headline_timing(self->benchmark)], 1);
    set_number(row, "peak MB", outcome->peak_bytes / 1e6, 1);
    set_number(row, "bytes a body", outcome->peak_bytes / (double)outcome->bodies, 0);

    const size_t place = self->study->report.row_count - 1;
    const bench_verdict verdict = report_gates(self, index);
    self->verdicts[index] = verdict;
    set_text(&self->study->report.rows[place], "gate", verdict_names[verdict]);
    if (trial->engine == ENGINE_SCREE && verdict > self->screes) {
        self->screes = verdict;
    }
}

static void report_profile(const comparison *self, const bench_trial *trial,
                           const bench_outcome *outcome)
{
    const bench_profile *profile = &outcome->profile;
    for (bench_phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (profile->phase_ms[phase] > 0) {
            bench_row *row = add_trial_row(self, "phases", trial);
            set_text(row, "phase", phase_name(phase));
            set_number(row, "ms a step", profile->phase_ms[phase], 4);
            set_number(row, "share %", 100 * profile->phase_ms[phase] / outcome->ms[TIME_STEP], 1);
        }
    }
    bench_row *row = add_trial_row(self, "last step", trial);
    set_number(row, "pairs", (double)profile->pairs, 0);
    set_number(row, "contacts", (double)profile->contacts, 0);
    set_number(row, "cross-block", (double)profile->cross_contacts, 0);
    set_number(row, "kept", (double)profile->kept_contacts, 0);
    set_number(row, "blocks", (double)profile->blocks, 0);
    set_number(row, "sync points", profile->sync_points, 0);
    set_number(row, "peak MB allocated", (double)profile->peak_bytes / 1e6, 1);
}

static const char *why_not_judged(const comparison *self)
{
    const bench_entry *standard = self->benchmark;
    const bench_trial *trial = &self->trials[0];
    if (trial->bodies != standard->bodies || trial->threads != standard->threads ||
        trial->warmup != standard->warmup || trial->steps != standard->steps) {
        return "not the standard setting";
    }
    return self->screes == VERDICT_FAILS ? "VOID: THE GATE FAILS" : NULL;
}

static bench_target speed_over(const comparison *self, const bench_outcome *theirs,
                               const bench_outcome *screes, const char *label)
{
    const bench_timing headline = headline_timing(self->benchmark);
    return (bench_target){self->benchmark->name, label,
                          theirs ? theirs->ms[headline] / screes->ms[headline] : NAN,
                          .not_judged = theirs ? why_not_judged(self) : "needs --vs jolt"};
}

/* The trial of the fastest rival whose gates are no worse than that; `count` if there is none. */
static size_t fastest_rival(const comparison *self, bench_verdict worst)
{
    const bench_timing headline = headline_timing(self->benchmark);
    size_t best = self->count;
    for (size_t i = 0; i < self->count; i++) {
        const bool competes =
            self->trials[i].engine != ENGINE_SCREE && self->outcomes[i].finished &&
            self->trials[i].workload == self->benchmark->workloads && self->verdicts[i] <= worst;
        if (competes && (best == self->count ||
                         self->outcomes[i].ms[headline] < self->outcomes[best].ms[headline])) {
            best = i;
        }
    }
    return best;
}

/* The note names the rival, and whatever weakens the comparison. */
static void report_against(const comparison *self, size_t rival, const bench_outcome *screes,
                           bench_target bounds)
{
    const bool found = rival < self->count;
    bench_target speed =
        speed_over(self, found ? &self->outcomes[rival] : NULL, screes, bounds.label);
    speed.floor = bounds.floor;
    speed.goal = bounds.goal;
    char note[CELL_SIZE];
    if (found) {
        const bool *asked = self->study->options.engines;
        const bool none_holds = fastest_rival(self, VERDICT_NEEDS_JOLT) == self->count;
        const char *fault = self->verdicts[rival] == VERDICT_FAILS ? ", which fails its gate" : "";
        snprintf(note, sizeof note, "%s%s%s%s", engine_name(self->trials[rival].engine),
                 none_holds ? "; no rival holds its gate" : fault,
                 asked[ENGINE_JOLT] ? "" : "; jolt was not run",
                 asked[ENGINE_BOX3D] ? "" : "; box3d was not run");
        speed.note = note;
    }
    report_target(self->study, speed);
}

static void report_best_rivals(const comparison *self, const bench_outcome *screes)
{
    const bench_entry *benchmark = self->benchmark;
    const size_t fastest = fastest_rival(self, VERDICT_FAILS);
    const size_t holding = fastest_rival(self, VERDICT_NEEDS_JOLT);
    if (benchmark->floor > 0) {
        report_against(
            self, holding < self->count ? holding : fastest, screes,
            (bench_target){.label = "best rival's time / Scree's", .floor = benchmark->floor});
    }
    if (benchmark->goal > 0 && fastest < self->count) {
        report_against(
            self, fastest, screes,
            (bench_target){.label = "fastest rival's time / Scree's", .goal = benchmark->goal});
    }
}

static void report_speeds(const comparison *self, const bench_outcome *screes)
{
    static const char *const labels[ENGINE_COUNT] = {[ENGINE_JOLT] = "Jolt's time / Scree's",
                                                     [ENGINE_BOX3D] = "Box3D's time / Scree's",
                                                     [ENGINE_BULLET] = "Bullet's time / Scree's"};
    for (engine_id rival = ENGINE_JOLT; rival < ENGINE_COUNT; rival++) {
        const bench_outcome *theirs = outcome_of(self, self->benchmark->workloads, rival);
        bench_target speed = speed_over(self, theirs, screes, labels[rival]);
        speed.floor = rival == ENGINE_JOLT ? self->benchmark->jolt_floor : 0;
        if (theirs || speed.floor > 0) {
            report_target(self->study, speed);
        }
    }
    report_best_rivals(self, screes);
}

static void report_costs(const comparison *self, const bench_outcome *screes)
{
    const bench_entry *benchmark = self->benchmark;
    bench_target bound = {.scene = benchmark->name, .lower_is_better = true};
    bound.not_judged = why_not_judged(self);
    for (size_t i = 0; i < MOST_COSTS && benchmark->costs[i].label; i++) {
        const bench_cost *cost = &benchmark->costs[i];
        const bench_outcome *control =
            outcome_of(self, &benchmark->workloads[cost->control], ENGINE_SCREE);
        if (control) {
            bound.label = cost->label;
            const double against = cost->control_timing == A_FRAME
                                       ? 1000.0 * SCENE_DT
                                       : control->ms[cost->control_timing];
            bound.measured = screes->ms[cost->timing] / against;
            bound.floor = cost->limit;
            report_target(self->study, bound);
        }
    }
    if (benchmark->bytes_per_body > 0) {
        bound.label = "peak bytes a body";
        bound.measured = screes->peak_bytes / (double)screes->bodies;
        bound.floor = benchmark->bytes_per_body;
        bound.not_judged = self->trials[0].bodies < benchmark->bodies ? "too few bodies" : NULL;
        report_target(self->study, bound);
    }
}

static void plan_trials(comparison *self)
{
    bench_trial trial = plan_trial(self->study, self->benchmark, self->benchmark->bodies);
    for (size_t i = 0; i < MOST_WORKLOADS && self->benchmark->workloads[i].describe; i++) {
        trial.workload = &self->benchmark->workloads[i];
        for (trial.engine = 0; trial.engine < ENGINE_COUNT; trial.engine++) {
            if (self->study->options.engines[trial.engine] &&
                (trial.engine == ENGINE_SCREE || trial.workload->activity < SAVE_AND_LOAD)) {
                self->trials[self->count++] = trial;
            }
        }
    }
}

void compare_engines(bench_study *study, const bench_entry *benchmark)
{
    comparison self = {.study = study, .benchmark = benchmark};
    plan_trials(&self);
    measure(study, self.trials, self.count, self.outcomes);
    for (size_t i = 0; i < self.count; i++) {
        report_time(&self, i);
        if (self.trials[i].engine == ENGINE_SCREE && self.outcomes[i].finished) {
            report_profile(&self, &self.trials[i], &self.outcomes[i]);
        }
    }
    study->missed = study->missed || self.screes == VERDICT_FAILS;
    const bench_outcome *screes = outcome_of(&self, benchmark->workloads, ENGINE_SCREE);
    if (screes) {
        report_speeds(&self, screes);
        report_costs(&self, screes);
    }

    const bool alone = study->options.benchmark != NULL;
    study->plot = (bench_plot){
        .table = "times",
        .x = alone && benchmark->workloads[0].label ? "case" : "scene",
        .y = alone && headline_timing(benchmark) == TIME_RAYS ? "ms for the rays" : "ms a step",
        .series = "engine",
        .bars = true,
        .logarithmic_y = !alone,
    };
}
