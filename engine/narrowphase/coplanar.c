#include "narrowphase/coplanar.h"

#include "core/error.h"

/* In slops: how far a triangle may be from the plane, and a point from the face. */
#define FLAT_SLOPS 0.1F
/* A face that rocks by less than this keeps its points, and the order in which they are solved. */
#define LEAN_SLOPS SCREE_REUSE_SLOPS

/* A body with no more triangles near it than this keeps all its manifolds. */
enum { FEW_TRIANGLES = 4 };

bool scree_is_flat_patch(const scree_pending_work *work, scree_range patch)
{
    if (patch.end - patch.first <= FEW_TRIANGLES) {
        return false;
    }
    const scree_candidate *candidates = work->candidates.items;
    if (work->contacts.items[candidates[patch.first].pending].link.code & SCREE_LINK_ROLLING) {
        return false;
    }
    const scree_mesh *mesh = bodies_form(work->scene->bodies, candidates[patch.first].a)->mesh;
    for (uint32_t i = patch.first; i < patch.end; i++) {
        scree_pieces pieces = pieces_of(candidates[i].piece_a, 0);
        const int16_t *bends = mesh->triangles[pieces.a].bends;
        if ((bends[0] | bends[1] | bends[2]) != 0 || pieces.image != 0) {
            return false;
        }
    }
    return true;
}

static bool bore_load(const scree_pending_contact *pending)
{
    if (!pending->old || code_kind(pending->old->code) == SCREE_CONTACT_GAP) {
        return false;
    }
    const scree_cached_manifold *old = link_record(pending->old);
    return total_force(old->forces) > 0;
}

static void reopen_patch(const scree_pending_work *work, scree_range patch)
{
    scree_candidate *candidates = work->candidates.items;
    bool loaded = false;
    for (uint32_t i = patch.first; i < patch.end; i++) {
        scree_pending_contact *pending = &work->contacts.items[candidates[i].pending];
        pending_set_kind(pending, SCREE_CONTACT_GAP);
        loaded = loaded || (bore_load(pending) && manifold_lasts(pending->record));
    }
    for (uint32_t i = patch.first; i < patch.end; i++) {
        candidates[i].shares_load = loaded;
    }
}

size_t scree_widen_to_patches(const scree_pending_work *work, const uint32_t *changed, size_t count,
                              uint32_t *widened)
{
    const scree_range *patch = work->patches.items;
    const scree_range *last = patch + work->patches.count - 1;
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        while (patch < last && patch->end <= changed[i]) {
            patch++;
        }
        if (changed[i] < patch->first || changed[i] >= patch->end) {
            widened[length++] = changed[i];
        } else if (i == 0 || changed[i - 1] < patch->first) {
            reopen_patch(work, *patch);
            for (uint32_t next = patch->first; next < patch->end; next++) {
                widened[length++] = next;
            }
        }
    }
    return length;
}

/* ---- Merging --------------------------------------------------------------------------------- */

typedef struct merging {
    scree_pending_contact *first, *end;
    scree_transform b_in_a;
    scree_plane_points plane;
    scree_vec3 normal; /* the plane's, in A's axes */
} merging;

static bool is_contact(const scree_pending_contact *pending)
{
    return code_kind(pending->link.code) != SCREE_CONTACT_GAP;
}

/* A manifold that bears a load, if there is another contact beside it and all of them last. */
static const scree_pending_contact *find_seed(const merging *job)
{
    const scree_pending_contact *seed = NULL;
    size_t count = 0;
    for (const scree_pending_contact *next = job->first; next < job->end; next++) {
        if (is_contact(next)) {
            const scree_cached_manifold *manifold = next->record;
            if (!manifold_lasts(manifold)) {
                return NULL;
            }
            seed = total_force(manifold->forces) > 0 ? next : seed;
            count++;
        }
    }
    return count > 1 ? seed : NULL;
}

static const scree_triangle *triangle_of(const scree_mesh *mesh,
                                         const scree_pending_contact *pending)
{
    return &mesh->triangles[record_pieces(pending->record)->a];
}

/* Opens the plane of the seed's triangle, and returns whether all the triangles lie in it. */
static bool find_plane(merging *job, const scree_pending_contact *seed, const scree_bodies *bodies)
{
    const scree_rows *rows = &bodies->rows;
    const scree_mesh *mesh = bodies_form(bodies, seed->other)->mesh;
    float scale = bodies_slot_of(bodies, seed->other)->scale;
    scree_quat to_a = quat_conjugate(rows->rotation[seed->other]);
    job->b_in_a = (scree_transform){quat_rotate(to_a, rows_offset(rows, seed->other, seed->owner)),
                                    quat_mul(to_a, rows->rotation[seed->owner])};
    const scree_triangle *own = triangle_of(mesh, seed);
    job->normal = vec3_scale(
        own->normal,
        copysignf(1, vec3_dot(own->normal, ((const scree_cached_manifold *)seed->record)->normal)));
    float height =
        vec3_dot(job->normal, vec3_add_scaled(job->b_in_a.position, own->corners[0], -scale));
    plane_open(&job->plane, bodies, seed->owner, quat_unrotate(job->b_in_a.rotation, job->normal),
               height);
    for (const scree_pending_contact *next = job->first; next < job->end; next++) {
        const scree_vec3 *corners = triangle_of(mesh, next)->corners;
        float most = 0;
        for (int k = 0; k < 3; k++) {
            most = float_max(most,
                             fabsf(vec3_dot(job->normal, vec3_sub(corners[k], own->corners[0]))));
        }
        if (most * scale > FLAT_SLOPS * job->plane.slop ||
            (is_contact(next) &&
             vec3_dot(job->normal, ((const scree_cached_manifold *)next->record)->normal) <= 0)) {
            return false;
        }
    }
    return true;
}

/* Their separations are taken from the one plane, so that the deepest is an outermost one. */
static void add_points(scree_plane_points *plane, scree_pending_contact *source)
{
    const scree_cached_manifold *manifold = source->record;
    for (int k = 0; k < kind_points(code_kind(source->link.code)); k++) {
        scree_vec3 arm = manifold->points[k].arm;
        plane->points[plane->count] =
            (scree_cached_point){arm, plane->height + vec3_dot(plane->normal, arm)};
        plane->sources[plane->count] = source;
        plane->count += manifold->points[k].base < SCREE_UNUSED;
    }
}

/* Whether the first `count` points all lie in the polygon of those that are kept. Where the body
 * bulges below it or beyond it, those would not hold it as all of them do. */
static bool kept_points_cover(const scree_plane_points *plane, int count)
{
    if (plane->count < 3) {
        return false;
    }
    const scree_cached_point *points = plane->points;
    const scree_vec3 corners[SCREE_MAX_POINTS] = {points[0].arm, points[2].arm, points[1].arm,
                                                  points[plane->count - 1].arm};
    scree_vec3 normal =
        vec3_unit_or(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])),
                     plane->normal);
    for (int side = 0; side < plane->count; side++) {
        scree_vec3 edge = vec3_sub(corners[(side + 1) % plane->count], corners[side]);
        scree_vec3 outward = vec3_unit_or(vec3_cross(edge, normal), vec3_splat(0));
        for (int k = 3; k < count; k++) {
            scree_vec3 offset = vec3_sub(points[k].arm, corners[side]);
            if (vec3_dot(outward, offset) > plane->slop ||
                fabsf(vec3_dot(normal, offset)) > FLAT_SLOPS * plane->slop) {
                return false;
            }
        }
    }
    return true;
}

static int nearest_point(const scree_plane_points *plane, scree_vec3 arm)
{
    int nearest = 0;
    float least = SCREE_HUGE;
    for (int k = 0; k < plane->count; k++) {
        scree_vec3 between = vec3_sub(plane->points[k].arm, arm);
        nearest = vec3_dot(between, between) < least ? k : nearest;
        least = float_min(vec3_dot(between, between), least);
    }
    return nearest;
}

/* Each point's force goes to the nearest that is kept. */
static void add_load(scree_cached_manifold *sum, const scree_plane_points *plane,
                     const scree_cached_manifold *member)
{
    for (int k = 0; k < SCREE_MAX_POINTS; k++) {
        if (member->forces[k] > 0) {
            sum->forces[nearest_point(plane, member->points[k].arm)] += member->forces[k];
        }
    }
    sum->friction = vec3_add(sum->friction, member->friction);
    sum->twist += member->twist;
    sum->sag = float_max(member->sag, sum->sag);
}

/* Makes gaps of all, and gives the sources of the outermost points fresh records. */
static scree_status renew_records(merging *job, scree_arena *scratch)
{
    scree_plane_points *plane = &job->plane;
    scree_fresh_record *fresh;
    SCREE_TAKE(scratch, fresh, SCREE_MAX_POINTS + 1);
    for (int k = 0; k < plane->count; k++) {
        const scree_cached_manifold *old = plane->sources[k]->record;
        fresh[k] = (scree_fresh_record){*record_pieces(old),
                                        {.offset = old->offset,
                                         .distance = old->distance,
                                         .rotation = old->rotation,
                                         .normal = job->normal}};
        plane->points[k].base = plane->height - vec3_dot(job->normal, job->b_in_a.position);
    }
    for (scree_pending_contact *next = job->first; next < job->end; next++) {
        /* From last step's record: a corner that has slid off its triangle takes its load along. */
        if (bore_load(next)) {
            add_load(&fresh->manifold, plane, link_record(next->old));
        }
        pending_set_kind(next, SCREE_CONTACT_GAP);
    }
    for (int k = plane->count - 1; k >= 0; k--) {
        plane->sources[k]->record = &fresh[k].manifold;
    }
    return SCREE_OK;
}

scree_status scree_merge_coplanar(scree_loans *loans, const scree_pending_work *work,
                                  scree_range patch)
{
    scree_arena *scratch = work->scratch;
    merging job = {.first = work->contacts.items + work->candidates.items[patch.first].pending};
    job.end = job.first + (patch.end - patch.first);
    const scree_pending_contact *seed = find_seed(&job);
    if (!seed || !find_plane(&job, seed, work->scene->bodies)) {
        return SCREE_OK;
    }
    size_t room = SCREE_MAX_POINTS * (size_t)(patch.end - patch.first);
    SCREE_TAKE(scratch, job.plane.points, room);
    SCREE_TAKE(scratch, job.plane.sources, room);
    SCREE_TRY(SCREE_EXTEND(loans->store, &loans->all, 1));
    for (scree_pending_contact *next = job.first; next < job.end; next++) {
        if (is_contact(next)) {
            add_points(&job.plane, next);
        }
    }
    int count = job.plane.count;
    scree_keep_outermost(&job.plane, LEAN_SLOPS);
    if (!kept_points_cover(&job.plane, count)) {
        return SCREE_OK;
    }
    SCREE_TRY(renew_records(&job, scratch));
    loans->all.items[loans->all.count++] = scree_lend_points(&job.plane, work->contacts.items);
    return SCREE_OK;
}
