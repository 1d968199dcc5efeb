#include "continuous/bends.h"

#include "bodies/state.h"

/* Normals that are nearer than this, about half a degree, are of one plane. */
#define FLAT_COSINE 0.99996F

/* A body is in a crowd if so many others are within this many of its radii of its surface. One that
 * is lighter counts for its share. A single file of balls is none. */
#define CROWD_COUNT 6.0F
#define CROWD_RADII 3.0F

/* A body that tumbles fast in a drum meets a bend in every slice, however short. So only a ball's
 * are followed past a sixteenth of a step. */
enum { TUMBLING_DEPTH = 2 };

uint32_t scree_count_bends(const scree_history *history, bool is_ball)
{
    scree_vec3 first = vec3_splat(0);
    uint32_t count = 0;
    bool bends = false;
    bool pushed = false;
    for (uint32_t i = 0; i < history->link_count; i++) {
        const scree_link *link = &history->links[i];
        const scree_cached_manifold *manifold = link_record(link);
        if (code_kind(link->code) <= SCREE_CONTACT_SPHERES || !signbit(manifold->rotation.w) ||
            !(link_bore_load(link) || (is_ball && link_lay_ahead(link)))) {
            continue;
        }
        scree_vec3 normal = quat_unrotate(manifold->rotation, manifold->normal);
        first = vec3_is_zero(first) ? normal : first;
        bends |= vec3_dot(first, normal) < FLAT_COSINE;
        pushed |= link_bore_load(link);
        count += link_lay_ahead(link);
    }
    return bends && pushed ? count : 0;
}

typedef struct census {
    const scree_sweeping *scene;
    uint32_t row;
    float reach; /* from its position */
    float count;
} census;

/* Returns false once there is a crowd. */
static bool count_neighbour(void *context, uint32_t row)
{
    census *job = context;
    const scree_rows *rows = &job->scene->bodies->rows;
    if (!(rows->tag[row].flags & SCREE_IS_ANCHORED) &&
        vec3_length(rows_offset(rows, job->row, row)) < job->reach + rows->velocity[row].radius &&
        scree_sweep_may_meet(job->scene, job->row, row)) {
        float own = rows->velocity[job->row].inverse_mass;
        float other = rows->velocity[row].inverse_mass;
        job->count += own < other ? own / other : 1;
    }
    return job->count < CROWD_COUNT;
}

/* There its neighbours turn it more than a corner does, and every body at the wall would bring its
 * part of the pile into the slices. */
static bool is_in_a_crowd(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    census job = {scene, row, (1 + CROWD_RADII) * rows->velocity[row].radius, 0};
    scree_box box = box_around(point_sub(rows->position[row], scene->broadphase->order.centre),
                               vec3_splat(job.reach));
    return !scree_sweep_visit(scene, box, count_neighbour, &job);
}

bool scree_met_a_bend(const scree_sweeping *scene, uint32_t row)
{
    const scree_rows *rows = &scene->bodies->rows;
    bool is_ball = flags_kind(rows->tag[row].flags) == SCREE_FORM_SPHERE;
    return scene->depth < (is_ball ? (uint32_t)SCREE_SLICE_DEPTH : TUMBLING_DEPTH) &&
           scree_count_bends(&rows->history[row], is_ball) > 0 && !is_in_a_crowd(scene, row);
}
