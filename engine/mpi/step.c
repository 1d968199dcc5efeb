/* A step across ranks. Start at advance(), which names the stages in order. Each that takes a
 * status is collective, and takes a failure of this rank to the others. */
#include "mpi/frontier.h"
#include "mpi/ghosts.h"
#include "mpi/handover.h"
#include "world/checks.h"

/* The regions are cut again, at most this often, when a rank has this much more than its share. */
enum { STEPS_PER_CUT = 8 };
#define MOST_IMBALANCE 1.05

typedef struct domain_step {
    scree_domain *domain;
    float dt;
    scree_survey survey;
    scree_handover handover;
    scree_frontier frontier;
} domain_step;

static scree_status rebalance(const domain_step *job)
{
    scree_domain *domain = job->domain;
    const scree_bodies *bodies = &domain->world->bodies;
    const scree_survey *survey = &job->survey;
    uint64_t now = 1 + (uint64_t)bodies->steps;
    double share = (double)survey->total / domain->post.size;
    /* A step that is tried again keeps the cut that it made. */
    bool is_due = domain->cut_time == 0 || (now >= domain->cut_time + STEPS_PER_CUT &&
                                            (double)survey->busiest > MOST_IMBALANCE * share + 1);
    if (!is_due || survey->total == 0 || domain->post.size == 1) {
        return SCREE_OK;
    }
    SCREE_TRY(scree_regions_cut(domain->regions, &domain->post, bodies, survey->total,
                                domain_store(domain)));
    domain->turn_distance = 0;
    domain->cut_time = now;
    return SCREE_OK;
}

static scree_status note_bodies(const domain_step *job, scree_notes *notes)
{
    scree_domain *domain = job->domain;
    uint64_t stride = job->survey.identity_stride;
    if (stride > 0) {
        scree_name_bodies(domain, domain->next_identity + (uint64_t)domain->post.rank * stride);
        domain->next_identity += (uint64_t)domain->post.size * stride;
    }
    SCREE_TRY(job->survey.has_new_scenery ? scree_name_scenery(domain) : SCREE_OK);
    SCREE_TRY(scree_index_ghosts(domain));
    SCREE_TRY(scree_route_bodies(domain, &job->survey, notes));
    return scree_share_bodies(domain, notes);
}

static scree_status note_pairs(domain_step *job, const scree_mail *bodies)
{
    SCREE_TRY(scree_receive_bodies(job->domain, bodies));
    SCREE_TRY(scree_note_departures(&job->handover, job->domain));
    return scree_share_bodies(job->domain, &job->handover.notes);
}

static scree_status step_world(domain_step *job, const scree_mail *pairs)
{
    scree_domain *domain = job->domain;
    SCREE_TRY(scree_receive_bodies(domain, pairs));
    SCREE_TRY(scree_receive_pairs(&job->handover, domain, pairs));
    SCREE_TRY(scree_drop_stale_ghosts(domain));
    return scree_run_step(domain->world, job->dt, &scree_frontier_stages);
}

static scree_status advance(domain_step *job)
{
    scree_domain *domain = job->domain;
    scree_notes notes = {0};
    scree_mail bodies;
    scree_mail pairs;
    SCREE_TRY(scree_take_survey(&job->survey, domain, job->dt));
    job->frontier.has_bullets = job->survey.bullet_reach > 0;
    job->frontier.has_fast_bodies = job->survey.has_fast_body;
    SCREE_TRY(rebalance(job));
    scree_renew_turns(domain, job->survey.usual_reach);
    SCREE_TRY(scree_send(domain, note_bodies(job, &notes), &notes, &bodies));
    SCREE_TRY(scree_send(domain, note_pairs(job, &bodies), &job->handover.notes, &pairs));
    scree_status status = step_world(job, &pairs);
    return status == SCREE_OK ? SCREE_OK : scree_abandon_frontier(&job->frontier, status);
}

/* Scenery comes first, as it does in most whole worlds. */
static uint64_t place_in_touch(const scree_domain *domain, scree_body body)
{
    return part_order(&domain->part, handle_slot(body)) ^ SCREE_SCENERY_BIT;
}

/* The engine names a touch's bodies in the order of their slots, which differs between ranks. So
 * they are put in that of their identities, and an END names them as its BEGIN did. */
static void order_touches(void *context, scree_range range)
{
    const scree_domain *domain = context;
    scree_event *events = domain->world->events.listed.items;
    for (scree_event *event = events + range.first; event < events + range.end; event++) {
        if ((event->type == SCREE_CONTACT_BEGIN || event->type == SCREE_CONTACT_END) &&
            place_in_touch(domain, event->a) > place_in_touch(domain, event->b)) {
            scree_body first = event->b;
            event->b = event->a;
            event->a = first;
            event->normal = vec3_sub(vec3_splat(0), event->normal);
        }
    }
}

scree_status scree_domain_step(scree_domain *domain, float dt)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_pointer("domain", domain));
    double start = scree_clock_ms();
    scree_world *world = domain->world;
    domain->post = scree_post_begin(&domain->post);
    domain->team = scree_domain_team(domain);
    domain_step job = {.domain = domain, .dt = dt};
    scree_open_frontier(&job.frontier, domain);
    domain->frontier = &job.frontier;
    scree_status status = advance(&job);
    world->solver.border = NULL;
    domain->frontier = NULL;
    scree_end_handover(&job.handover, domain, status == SCREE_OK);
    scree_end_sharing(domain, status == SCREE_OK);
    SCREE_TRY(status);

    scree_close_frontier(&job.frontier);
    scree_parallel_ranges(&domain->team, world->events.listed.count, SCREE_ITEMS_PER_JOB,
                          order_touches, domain);
    domain->traffic = domain->post.traffic;
    world->stats.awake_count -= domain->part.ghost_count;
    world->stats.step_ms = scree_clock_ms() - start;
    return SCREE_OK;
}
