/* A body on a border is never stepped again, and each rank puts back only its own. So two bodies
 * may pass through each other in spite of their contact: the solver may stop one at a wall before
 * the border has had its turn, or both may be put back at that wall. Such a pair is swept as two
 * bullets would be, by its keeper, which tells a ghost's owner where it has stopped it. */
#include "mpi/frontier.h"

enum { MOST_ROUNDS = 8 }; /* each takes a stop across one border */

typedef struct search {
    scree_sweeping scene;
    uint32_t row;
    scree_notes *notes;
    scree_arena *store;
    scree_status status;
} search;

/* Whether the centre of the smaller has entered the larger. */
static bool have_passed(const scree_sweeping *scene, uint32_t a, uint32_t b)
{
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t smaller = rows->surface[a].size <= rows->surface[b].size ? a : b;
    float travel = vec3_length(vec3_sub(scene->shifts[a].linear, scene->shifts[b].linear));
    if (travel <= 0.5F * rows->surface[smaller].size ||
        !scree_had_contact(rows, a, b, SCREE_NONE)) {
        return false;
    }
    scree_path mover = scree_sweep_settle_path(scene, smaller);
    scree_path obstacle = scree_sweep_settle_path(scene, a ^ b ^ smaller);
    return scree_paths_meet(scene->bodies, &mover, &obstacle, (scree_strictness){0}).time < 1;
}

static bool try_neighbour(void *context, uint32_t row)
{
    search *job = context;
    const scree_tag *tags = job->scene.bodies->rows.tag;
    if (!(tags[row].flags & (SCREE_IS_ANCHORED | SCREE_IS_UNSWEPT)) &&
        have_passed(&job->scene, job->row, row)) {
        job->status = notes_add(job->notes, (scree_note){.a = job->row}, job->store);
        job->status = job->status == SCREE_OK
                          ? notes_add(job->notes, (scree_note){.a = row}, job->store)
                          : job->status;
    }
    return job->status == SCREE_OK;
}

/* A note's `a` is the row of one of the two. */
static scree_status note_passages(scree_domain *domain, const void *context, scree_range range,
                                  scree_notes *notes)
{
    const scree_frontier *frontier = context;
    search job = {sweeping_of(frontier->run), 0, notes, domain_store(domain), SCREE_OK};
    const scree_rows *rows = &job.scene.bodies->rows;
    for (uint32_t i = range.first; i < range.end && job.status == SCREE_OK; i++) {
        job.row = bodies_row(job.scene.bodies, frontier->bordering.items[i].a);
        if (!(rows->tag[job.row].flags & (SCREE_IS_ANCHORED | SCREE_IS_UNSWEPT)) &&
            vec3_length(job.scene.shifts[job.row].linear) > 0.5F * rows->surface[job.row].size) {
            scree_sweep_visit(&job.scene, tree_item_box(&job.scene.broadphase->tree, job.row),
                              try_neighbour, &job);
        }
    }
    return job.status;
}

/* The bodies are bullets for the time of one sweep. A note's `b` says that it has made one so. */
static scree_status sweep_as_bullets(scree_stepping *run, scree_notes *notes)
{
    scree_sweeping scene = sweeping_of(run);
    scree_tag *tags = run->bodies->rows.tag;
    for (size_t i = 0; i < notes->count; i++) {
        uint32_t row = notes->items[i].a;
        notes->items[i].b = !(tags[row].flags & SCREE_IS_BULLET);
        tags[row].flags |= SCREE_IS_BULLET;
        /* A ghost is for its owner to count. */
        bool is_foreign = part_marks(run->bodies->part, tags[row].slot, SCREE_IS_FOREIGN);
        scene.watched[row] |= is_foreign ? SCREE_IS_PUT_BACK : SCREE_IS_FAST;
    }
    scree_status status = scree_sweep_bullets(&scene, &run->stats.put_back_count);
    for (size_t i = 0; i < notes->count; i++) {
        tags[notes->items[i].a].flags &= notes->items[i].b ? ~(uint32_t)SCREE_IS_BULLET : ~0U;
    }
    return status;
}

scree_status scree_undo_passages(scree_frontier *frontier)
{
    scree_stepping *run = frontier->run;
    scree_domain *domain = frontier->domain;
    for (int round = 0;; round++) {
        scree_notes notes = {0};
        scree_status status =
            scree_take_notes(domain, frontier->bordering.count, note_passages, frontier, &notes);
        /* True bullets have met the ghosts only where the solver left them. */
        bool sweeps = notes.count > 0 || (round > 0 && run->total.outcome.flags & SCREE_IS_BULLET);
        status = status == SCREE_OK && sweeps ? sweep_as_bullets(run, &notes) : status;
        scree_ballot ballot = {.most[0] = (sweeps || run->total.unsound_count > 0) &&
                                          scree_has_stale_endings(frontier)};
        SCREE_TRY(scree_vote(&domain->post, status, &ballot));
        if (!ballot.most[0] || round == MOST_ROUNDS) {
            return SCREE_OK;
        }
        scree_return_stops(frontier);
        scree_send_endings(frontier);
    }
}
