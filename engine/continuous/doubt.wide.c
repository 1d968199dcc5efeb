#include "continuous/doubt.h"

#include "bodies/state.h"
#include "continuous/bends.h"
#include "continuous/strays.h"

/* ---- A body that has bounced out of its box, or is whipped round ----------------------------- */

typedef struct straying {
    const scree_sweeping *scene;
    uint32_t row;
    bool nears_anchored;
    /* It turns fast on a joint, so its contacts are no proof. Pushed out of a dent, it would lever
     * its whole linkage. */
    bool whips;
} straying;

/* Returns false if the two have run into each other with no contact to answer for it. */
static bool misses_row(void *context, uint32_t row)
{
    straying *job = context;
    const scree_sweeping *scene = job->scene;
    const scree_rows *rows = &scene->bodies->rows;
    uint32_t own = job->row;
    if (row == own) {
        return true;
    }
    if (rows->tag[row].flags & SCREE_IS_KINEMATIC) {
        job->nears_anchored = true;
        return true;
    }
    float depth =
        struck_depth(scene->step) * float_min(rows->surface[own].size, rows->surface[row].size);
    float radii = rows->velocity[own].radius + rows->velocity[row].radius - depth;
    scree_vec3 offset = rows_offset(rows, own, row);
    uint32_t either = rows->tag[own].flags | rows->tag[row].flags;
    if (vec3_dot(offset, offset) > radii * radii ||
        (!job->whips && scree_had_contact(rows, own, row, SCREE_NONE)) ||
        !scree_sweep_may_meet(scene, own, row)) {
        return true;
    }
    if (!(either & SCREE_KIND_BITS)) {
        return false;
    }
    scree_path path = scree_sweep_settle_path(scene, own);
    scree_path other = scree_sweep_settle_path(scene, row);
    scree_strictness rule = {.end_depth = depth};
    return scree_paths_meet(scene->bodies, &path, &other, rule).time >= 1;
}

/* Of two that have both left their boxes, the one that is further out finds the other. */
static bool met_a_stranger(straying *job)
{
    const scree_broadphase *broadphase = job->scene->broadphase;
    const scree_rows *rows = &job->scene->bodies->rows;
    scree_box box = box_around(point_sub(rows->position[job->row], broadphase->order.centre),
                               vec3_splat(rows->velocity[job->row].radius));
    scree_box predicted = tree_item_box(&broadphase->tree, job->row);
    float out = vec3_largest(
        vec3_max(vec3_sub(box.upper, predicted.upper), vec3_sub(predicted.lower, box.lower)));
    return !scree_sweep_visit(job->scene, box_pad(box, float_max(out, 0)), misses_row, job);
}

/* ---- Any body -------------------------------------------------------------------------------- */

/* Most bodies are in the open, where no more than this is asked of them. */
static bool nears_static(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    scree_box box = box_around(vec3_splat(0), vec3_splat(rows->velocity[row].radius));
    box = scree_box_shift(box_sweep(box, vec3_negate(scene->shifts[row].linear)),
                          point_sub(rows->position[row], (scree_point){0, 0, 0}));
    return scree_sweep_nears_static(scene, box);
}

/* Bodies that are shoved out of their boxes are many, and slow. So they are checked only against
 * what cannot give way, and are trusted to the contacts that they have. */
static bool has_bounced_out(const scree_sweeping *scene, uint32_t row)
{
    return scene->watched[row] & SCREE_HAS_LEFT_BOX &&
           scene->bodies->rows.tag[row].flags & SCREE_HAS_BOUNCE;
}

static bool met_anchored(const scree_sweeping *scene, uint32_t row)
{
    uint32_t reasons = scene->watched[row];
    scree_path path = scree_sweep_settle_path(scene, row);
    float depth =
        sunk_depth(scene->step, scene->bodies->rows.surface[row].size, scene->bodies->fall);
    bool strayed =
        reasons & (SCREE_IS_FAST | SCREE_HAS_LEFT_BOX) && scree_sweep_has_strayed(scene, &path);
    bool may_sink = (strayed && (reasons & SCREE_IS_FAST || has_bounced_out(scene, row))) ||
                    scree_sweep_swing(scene, &path) > depth;
    scree_strictness rule = {strayed, may_sink ? depth : 0};
    return (reasons & SCREE_IS_FAST && scree_met_a_bend(scene, row)) ||
           scree_sweep_meets_anchored(scene, &path, rule);
}

static bool is_unsound(const scree_sweeping *scene, uint32_t row)
{
    uint32_t reasons = scene->watched[row];
    uint32_t flags = scene->bodies->rows.tag[row].flags;
    straying job = {scene, row,
                    .whips =
                        reasons & SCREE_CURVES && flags & SCREE_HAS_JOINTS && scene->depth == 0};
    bool has_bounced = has_bounced_out(scene, row);
    if (reasons & SCREE_WAS_TOO_COARSE || ((has_bounced || job.whips) && met_a_stranger(&job))) {
        return true;
    }
    if (reasons != SCREE_HAS_LEFT_BOX || !has_bounced) {
        job.nears_anchored = scene->broadphase->awake_flags & SCREE_IS_KINEMATIC;
    }
    return ((job.nears_anchored || nears_static(scene, row)) && met_anchored(scene, row)) ||
           (flags & SCREE_IS_BULLET && scree_bullet_meets(scene, row));
}

static uint32_t judge(const scree_sweeping *scene, uint32_t row)
{
    bool unsound = is_unsound(scene, row);
    if (unsound) {
        scene->watched[row] |= SCREE_IS_UNSOUND;
    }
    return unsound;
}

/* The strays wait in `strays` until there are eight. A bullet is never one, as it counts as fast.
 */
uint32_t SCREE_WIDE(scree_find_unsound)(const scree_sweeping *scene, scree_range block)
{
    uint32_t strays[SCREE_LANES];
    uint32_t waiting = 0;
    uint32_t count = 0;
    for (uint32_t row = block.first; row < block.end; row++) {
        uint8_t reasons = scene->watched[row];
        strays[waiting] = row;
        if (reasons == SCREE_HAS_LEFT_BOX && has_bounced_out(scene, row)) {
            waiting++;
        } else if (reasons != 0) {
            count += judge(scene, row);
        }
        if (waiting == SCREE_LANES) {
            uint32_t left = SCREE_ALL_LANES & ~SCREE_WIDE(scree_clear_strays)(scene, strays);
            for (waiting = 0; left != 0; left &= left - 1) {
                count += judge(scene, strays[lowest_bit(left)]);
            }
        }
    }
    for (uint32_t i = 0; i < waiting; i++) {
        count += judge(scene, strays[i]);
    }
    return count;
}
