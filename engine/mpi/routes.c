/* Which ranks need each body. */
#include "mpi/ghosts.h"

typedef struct routing {
    const scree_survey *survey;
    scree_region interior; /* of this rank's region */
    scree_indices nearby;  /* the ranks that may need any of its bodies, itself included */
} routing;

typedef struct traveller {
    scree_region place; /* a point */
    float reach;
    int rank;
} traveller;

/* A rank needs a body if it may own another that meets it, and would keep their pair: by
 * domain_keeper(), one whose span is no greater. A bullet's rank needs all that it may be swept
 * against. */
static bool is_needed(const scree_domain *domain, const scree_survey *survey, const traveller *body,
                      int rank)
{
    float partner = body->reach > survey->usual_reach ? body->reach
                    : rank < body->rank               ? survey->usual_reach
                                                      : 0;
    partner = float_max(partner, survey->bullet_reach);
    return rank == body->rank ||
           (partner > 0 && scree_region_nears(&domain->regions[rank], &domain->world->bodies.cell,
                                              &body->place, (double)body->reach + partner));
}

static double widest_halo(const scree_survey *survey, float reach)
{
    return (double)reach + float_max(reach, float_max(survey->usual_reach, survey->bullet_reach));
}

static bool lies_deep(const scree_region *region, scree_point at, double depth)
{
    return at.x - depth > region->lower[0] && at.x + depth < region->upper[0] &&
           at.y - depth > region->lower[1] && at.y + depth < region->upper[1] &&
           at.z - depth > region->lower[2] && at.z + depth < region->upper[2];
}

static scree_region point_region(scree_point at)
{
    return (scree_region){{at.x, at.y, at.z}, {at.x, at.y, at.z}};
}

static scree_status route_body(scree_domain *domain, const routing *job, uint32_t slot,
                               scree_point at, float reach, scree_notes *notes)
{
    traveller body = {point_region(at), reach, domain->post.rank};
    for (size_t i = 0; i < job->nearby.count; i++) {
        int rank = (int)job->nearby.items[i];
        body.rank = region_holds(&domain->regions[rank], at) ? rank : body.rank;
    }
    domain->residents.items[slot].rank = body.rank;
    if (body.rank != domain->post.rank) {
        bool stays = is_needed(domain, job->survey, &body, domain->post.rank);
        domain->part.marks.items[slot] |= SCREE_IS_FOREIGN | (stays ? 0 : SCREE_IS_LEAVING);
    }
    for (size_t i = 0; i < job->nearby.count; i++) {
        int rank = (int)job->nearby.items[i];
        if (rank != domain->post.rank && is_needed(domain, job->survey, &body, rank)) {
            scree_note note = {rank, SCREE_PARCEL_BODY, .a = slot};
            SCREE_TRY(notes_add(notes, note, domain_store(domain)));
        }
    }
    return SCREE_OK;
}

static scree_status route_rows(scree_domain *domain, const void *context, scree_range range,
                               scree_notes *notes)
{
    const routing *job = context;
    const scree_bodies *bodies = &domain->world->bodies;
    for (uint32_t i = range.first; i < range.end; i++) {
        uint32_t row = bodies_nth_row(bodies, i);
        uint32_t slot = bodies->rows.tag[row].slot;
        if (domain->part.marks.items[slot] & (SCREE_IS_GHOST | SCREE_IS_SCENERY)) {
            continue;
        }
        scree_resident *resident = &domain->residents.items[slot];
        float reach = resident->span;
        resident->span = float_max(reach, job->survey->usual_reach);
        resident->rank = domain->post.rank;
        resident->user_count = resident->use = 0;
        scree_point at = bodies->rows.position[row];
        if (!lies_deep(&job->interior, at, widest_halo(job->survey, reach))) {
            SCREE_TRY(route_body(domain, job, slot, at, reach, notes));
        }
    }
    return SCREE_OK;
}

/* A rank that has a ghost is sent its body once more, so that it can hand over the ghost's pairs.
 */
static scree_status route_claimed(scree_domain *domain, scree_notes *notes)
{
    scree_arena *store = domain_store(domain);
    const uint64_t ranks = (uint64_t)domain->post.size;
    scree_index sent = {0};
    SCREE_TRY(scree_index_reserve(&sent, notes->count, store));
    for (size_t i = 0; i < notes->count; i++) {
        scree_index_set(&sent, 1 + notes->items[i].a * ranks + (uint64_t)notes->items[i].rank, 0);
    }
    for (size_t i = 0; i < domain->claims.count; i++) {
        scree_note claim = domain->claims.items[i];
        if (bodies_slot_lives(&domain->world->bodies, claim.a) &&
            scree_index_find(&sent, 1 + claim.a * ranks + (uint64_t)claim.rank) == SCREE_NONE) {
            scree_note note = {claim.rank, SCREE_PARCEL_BODY, claim.a, .b = true};
            SCREE_TRY(notes_add(notes, note, store));
        }
    }
    return SCREE_OK;
}

scree_status scree_route_bodies(scree_domain *domain, const scree_survey *survey,
                                scree_notes *notes)
{
    const scree_bodies *bodies = &domain->world->bodies;
    routing job = {
        survey, scree_region_interior(&domain->regions[domain->post.rank], &bodies->cell), {0}};
    for (int rank = 0; rank < domain->post.size; rank++) {
        if (scree_region_nears(&domain->regions[rank], &bodies->cell, &survey->bounds,
                               widest_halo(survey, survey->longest_reach))) {
            SCREE_TRY(SCREE_EXTEND(domain_store(domain), &job.nearby, 1));
            job.nearby.items[job.nearby.count++] = (uint32_t)rank;
        }
    }
    SCREE_TRY(scree_take_notes(domain, bodies_count(bodies), route_rows, &job, notes));
    return route_claimed(domain, notes);
}
