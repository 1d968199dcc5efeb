#include "narrowphase/coplanar.h"

#include "bodies/state.h"
#include "narrowphase/landings.h"

/* Rough ground has no end of planes, and those past this many keep all their manifolds. */
enum { MOST_PLANES = 4 };

/* By how much a manifold must be deeper than the outermost ones. */
#define DEEPER_SLOPS 0.05F

/* In B's axes, each with its opposite. They are askew, so that no edge of a box ties along one. */
enum { DIRECTIONS = 7, DEEPEST = 2 * DIRECTIONS, HOLDERS };

static const scree_vec3 directions[DIRECTIONS] = {
    {1, 0.9F, 0.8F},   {0.8F, -1, 0.9F},  {0.9F, 0.8F, -1}, {-0.9F, 1, 0.8F},
    {1, 0.05F, 0.07F}, {0.07F, 1, 0.05F}, {0.05F, 0.07F, 1}};

typedef struct plane {
    scree_vec3 normal;       /* in A's axes */
    float height;            /* along that, from A's position */
    uint32_t piece_b, count; /* the latter of manifolds */
    /* The manifold with the furthest point in each direction, and last that with the deepest. */
    const scree_pending_contact *holders[HOLDERS];
    float scores[HOLDERS];
} plane;

typedef struct merging {
    plane planes[MOST_PLANES];
    int count;
    float slop, tilt; /* by which planes may differ; the latter in rad */
} merging;

/* One that lies ahead has a plane of its own making; see landings.h. */
static bool is_lasting(const scree_pending_contact *pending)
{
    const scree_cached_manifold *manifold = pending->record;
    return code_kind(pending->link.code) != SCREE_CONTACT_GAP &&
           manifold->distance > SCREE_ONE_STEP;
}

/* NULL if it is none of those so far, and there is no room for it. */
static plane *plane_of(merging *job, const scree_pending_contact *pending)
{
    const scree_cached_manifold *manifold = pending->record;
    uint32_t piece_b = record_pieces(manifold)->b;
    float height = -manifold->points[0].base;
    for (plane *one = job->planes; one < job->planes + job->count; one++) {
        scree_vec3 turn = vec3_sub(manifold->normal, one->normal);
        /* The planes are compared where the body is. */
        float rise = height - one->height - vec3_dot(turn, manifold->offset);
        if (one->piece_b == piece_b && fabsf(rise) <= job->slop &&
            vec3_dot(turn, turn) <= job->tilt * job->tilt) {
            return one;
        }
    }
    if (job->count == MOST_PLANES) {
        return NULL;
    }
    plane *fresh = &job->planes[job->count++];
    fresh->normal = manifold->normal;
    fresh->height = height;
    fresh->piece_b = piece_b;
    fresh->count = 0;
    return fresh;
}

/* Returns whether any has more than a few manifolds. */
static bool find_planes(merging *job, const scree_pending_contact *first,
                        const scree_pending_contact *end)
{
    bool any = false;
    for (; first < end; first++) {
        plane *own = is_lasting(first) ? plane_of(job, first) : NULL;
        if (own && ++own->count == SCREE_FEW_COPLANAR + 1) {
            memset((void *)own->holders, 0, sizeof own->holders);
            any = true;
        }
    }
    return any;
}

static plane *crowded_plane_of(merging *job, const scree_pending_contact *pending)
{
    plane *own = is_lasting(pending) ? plane_of(job, pending) : NULL;
    return own && own->count > SCREE_FEW_COPLANAR ? own : NULL;
}

static float depth_of(const scree_pending_contact *pending)
{
    return -((const scree_cached_manifold *)pending->record)->distance;
}

static void contend(plane *own, int prize, float score, const scree_pending_contact *pending)
{
    if (!own->holders[prize] || score > own->scores[prize]) {
        own->holders[prize] = pending;
        own->scores[prize] = score;
    }
}

static void add_points(plane *own, const scree_pending_contact *pending)
{
    const scree_cached_manifold *manifold = pending->record;
    for (int k = 0; k < kind_points(code_kind(pending->link.code)); k++) {
        for (int i = 0; manifold->points[k].base < SCREE_UNUSED && i < DIRECTIONS; i++) {
            float along = vec3_dot(manifold->points[k].arm, directions[i]);
            contend(own, 2 * i, along, pending);
            contend(own, 2 * i + 1, -along, pending);
        }
    }
    contend(own, DEEPEST, depth_of(pending), pending);
}

/* Under a face that lies flat, rounding alone says which is the deepest. */
static bool holds_any(const plane *own, const scree_pending_contact *pending, float slop)
{
    bool is_deepest = own->holders[DEEPEST] == pending;
    for (int prize = 0; prize < DEEPEST; prize++) {
        if (own->holders[prize] == pending) {
            return true;
        }
        is_deepest =
            is_deepest && depth_of(pending) > depth_of(own->holders[prize]) + DEEPER_SLOPS * slop;
    }
    return is_deepest;
}

static void merge_pair(scree_pending_contact *first, scree_pending_contact *end,
                       const scree_bodies *bodies)
{
    merging job;
    job.count = 0;
    job.slop = slop_for(bodies->rows.surface[first->owner].size, bodies->fall);
    job.tilt = job.slop / bodies->rows.velocity[first->owner].radius;
    if (!find_planes(&job, first, end)) {
        return;
    }
    for (const scree_pending_contact *pending = first; pending < end; pending++) {
        plane *own = crowded_plane_of(&job, pending);
        if (own) {
            add_points(own, pending);
        }
    }
    for (scree_pending_contact *pending = first; pending < end; pending++) {
        const plane *own = crowded_plane_of(&job, pending);
        if (own && !holds_any(own, pending, job.slop)) {
            pending_set_kind(pending, SCREE_CONTACT_GAP);
        }
    }
}

void scree_merge_coplanar(scree_pending_contact *first, scree_pending_contact *end,
                          const scree_bodies *bodies)
{
    size_t count = 0;
    for (const scree_pending_contact *pending = first; pending < end; pending++) {
        count += code_kind(pending->link.code) != SCREE_CONTACT_GAP;
    }
    if (count > SCREE_FEW_COPLANAR) {
        merge_pair(first, end, bodies);
    }
}
