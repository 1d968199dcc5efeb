/* Groups that take the step again (continuous/group.h) across borders. Once any rank has a member
 * of which there are ghosts, all agree on the members, and take their slices together. Each slice
 * has a frontier of its own, with the members alone. */
#include "mpi/frontier.h"

enum {
    MOST_ROUNDS = 8, /* each takes a group across one border */
    SHARED_ROLES = SCREE_MEMBER | SCREE_HAS_ROOM
};

/* The bodies of which several ranks have a copy: first this rank's ghosts, and then its own. */
typedef struct sharing {
    scree_frontier *frontier;
    scree_group *group;
    scree_sweeping scene;
    size_t held_count, count;
    uint32_t *roles; /* as they were last sent or received */
    bool *is_new;    /* another rank has given it its role */
    scree_push *pushes;
    int round;
} sharing;

static uint32_t row_of(const sharing *job, size_t i)
{
    return i < job->held_count ? job->frontier->held.rows[i]
                               : job->frontier->claimed.rows[i - job->held_count];
}

static uint32_t role_of(const sharing *job, size_t i)
{
    uint32_t role = atomic_load_explicit(&job->group->roles[row_of(job, i)], memory_order_relaxed);
    return role & SCREE_MEMBER ? role & SHARED_ROLES : 0;
}

static bool has_news(const sharing *job)
{
    for (size_t i = 0; job->group->roles && i < job->count; i++) {
        if (role_of(job, i) != (job->roles ? job->roles[i] : 0)) {
            return true;
        }
    }
    return false;
}

static scree_status open_sharing(sharing *job)
{
    scree_arena *store = domain_store(job->frontier->domain);
    SCREE_TRY(job->group->roles ? SCREE_OK : scree_gather_group(job->group, &job->scene));
    job->group->is_shared = true;
    SCREE_TAKE(store, job->roles, job->count);
    SCREE_TAKE(store, job->is_new, job->count);
    SCREE_TAKE(store, job->pushes, job->count);
    SCREE_TAKE(store, job->group->foreign_pushes, job->scene.bodies->awake_count);
    return SCREE_OK;
}

/* From the ghosts to their owners, or back. */
static void send_roles(const sharing *job, bool to_owners)
{
    const scree_peers *peers[] = {&job->frontier->held.peers, &job->frontier->claimed.peers};
    const size_t starts[] = {0, job->held_count, job->count};
    int from = !to_owners;
    int to = to_owners;
    for (size_t i = starts[from]; i < starts[from + 1]; i++) {
        job->roles[i] = role_of(job, i);
    }
    scree_swap(&job->frontier->domain->post, sizeof *job->roles, peers[from],
               job->roles + starts[from], peers[to], job->roles + starts[to]);
    for (size_t i = starts[to]; i < starts[to + 1]; i++) {
        job->is_new[i] = job->roles[i] & ~role_of(job, i);
        atomic_fetch_or_explicit(&job->group->roles[row_of(job, i)], (uint8_t)job->roles[i],
                                 memory_order_relaxed);
    }
}

/* Only the first round takes bystanders, or theirs would follow, all along a border. */
static void extend(void *context, scree_range range)
{
    const sharing *job = context;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (job->is_new[i]) {
            bool grows = job->roles[i] & SCREE_HAS_ROOM && job->round < MOST_ROUNDS;
            scree_extend_group(job->group, &job->scene, row_of(job, i),
                               !grows            ? SCREE_BY_NONE
                               : job->round == 1 ? SCREE_BY_BYSTANDERS
                                                 : SCREE_BY_PARTNERS);
        }
    }
}

static scree_status agree_on_members(sharing *job)
{
    enum { MEMBERS_PER_JOB = 256 };
    scree_ballot ballot = {.most[0] = true};
    for (job->round = 1; ballot.most[0]; job->round++) {
        send_roles(job, true);
        send_roles(job, false);
        scree_parallel_ranges(job->scene.step->team, job->count, MEMBERS_PER_JOB, extend, job);
        ballot = (scree_ballot){.most[0] = has_news(job)};
        SCREE_TRY(scree_vote(&job->frontier->domain->post, SCREE_OK, &ballot));
    }
    return SCREE_OK;
}

/* What is left out of the group goes on pushing, on whichever rank has the contact. */
static void send_pushes(const sharing *job)
{
    const scree_frontier *frontier = job->frontier;
    scree_group *group = job->group;
    for (size_t i = 0; i < job->held_count; i++) {
        job->pushes[i] = (scree_push){0};
        if (job->roles[i] != 0) {
            (void)scree_push_from_outside(group, &job->scene, row_of(job, i), &job->pushes[i]);
        }
    }
    scree_swap(&frontier->domain->post, sizeof *job->pushes, &frontier->held.peers, job->pushes,
               &frontier->claimed.peers, job->pushes + job->held_count);
    for (size_t i = job->held_count; i < job->count; i++) {
        scree_push more = job->pushes[i];
        scree_push *sum = &group->foreign_pushes[row_of(job, i)];
        if (!vec3_is_zero(more.force) || !vec3_is_zero(more.torque)) {
            uint8_t role = atomic_fetch_or_explicit(&group->roles[row_of(job, i)], SCREE_IS_PUSHED,
                                                    memory_order_relaxed);
            *sum = role & SCREE_IS_PUSHED ? (scree_push){vec3_add(sum->force, more.force),
                                                         vec3_add(sum->torque, more.torque)}
                                          : more;
        }
    }
}

/* The slices count the bodies' users anew. */
static scree_status open_slices(const sharing *job)
{
    scree_frontier *whole = job->frontier;
    scree_domain *domain = whole->domain;
    scree_arena *store = domain_store(domain);
    SCREE_TAKE(store, whole->slice, 1);
    *whole->slice = scree_frontier_like(whole);
    for (size_t i = 0; i < job->count; i++) {
        bool is_ghost = i < job->held_count;
        if (job->roles[i] != 0) {
            SCREE_TRY(notes_add(is_ghost ? &whole->slice->holdings : &whole->slice->claims,
                                is_ghost ? whole->holdings.items[i]
                                         : whole->claims.items[i - job->held_count],
                                store));
        }
    }
    SCREE_TAKE(store, whole->suspended, whole->bordering.count);
    for (size_t i = 0; i < whole->bordering.count; i++) {
        whole->suspended[i] = domain->residents.items[whole->bordering.items[i].a];
    }
    frontier_release(whole);
    return SCREE_OK;
}

scree_status scree_gather_across(scree_frontier *frontier, scree_group *group)
{
    scree_post *post = &frontier->domain->post;
    sharing job = {frontier, group, sweeping_of(frontier->run),
                   .held_count = frontier->holdings.count,
                   .count = frontier->holdings.count + frontier->claims.count};
    scree_status status =
        frontier->run->total.unsound_count > 0 ? scree_gather_group(group, &job.scene) : SCREE_OK;
    scree_ballot ballot = {.most[0] = has_news(&job)};
    SCREE_TRY(scree_vote(post, status, &ballot));
    if (!ballot.most[0]) {
        return group->roles ? scree_list_group(group, &job.scene) : SCREE_OK;
    }
    SCREE_TRY(scree_vote(post, open_sharing(&job), NULL));
    SCREE_TRY(agree_on_members(&job));
    send_pushes(&job);
    SCREE_TRY(scree_list_group(group, &job.scene));
    SCREE_TRY(scree_touch_members(frontier, group));
    return open_slices(&job);
}

/* A ghost is for its owner to count. */
void scree_rejoin_group(scree_frontier *frontier, const scree_group *group)
{
    scree_stepping *run = frontier->run;
    for (size_t i = 0; i < frontier->bordering.count; i++) {
        frontier->domain->residents.items[frontier->bordering.items[i].a] = frontier->suspended[i];
    }
    for (size_t i = 0; i < frontier->holdings.count; i++) {
        uint32_t row = frontier->held.rows[i];
        if (group_has_member(group, run->bodies, row)) {
            run->stats.restepped_count--;
            run->solver->watched.items[row] |= SCREE_IS_PUT_BACK;
        }
    }
    scree_accept_endings(frontier);
}
