/* Planes and huge boxes are cut down to a box around the other body. That, like a move to another
 * image of a periodic cell, leaves a frame that is good for one step only. */
#include "geometry/triangle.h"
#include "narrowphase/pair_frame.h"

static void unrotate_precisely(scree_quat q, scree_point from, scree_point to, double out[3])
{
    const double v[3] = {to.x - from.x, to.y - from.y, to.z - from.z};
    const double axis[3] = {-q.x, -q.y, -q.z};
    double w = q.w;
    double per_length = 2 / (axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2] + w * w);
    double twice[3];
    for (int i = 0; i < 3; i++) {
        twice[i] =
            per_length * (axis[(i + 1) % 3] * v[(i + 2) % 3] - axis[(i + 2) % 3] * v[(i + 1) % 3]);
    }
    for (int i = 0; i < 3; i++) {
        out[i] = v[i] + w * twice[i] +
                 (axis[(i + 1) % 3] * twice[(i + 2) % 3] - axis[(i + 2) % 3] * twice[(i + 1) % 3]);
    }
}

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

void scree_pair_frame_crop(scree_pair_frame *pair, uint32_t lane, const scree_rows *rows)
{
    uint32_t a = pair->a[lane];
    double place[3];
    uint32_t b = pair->b[lane];
    unrotate_precisely(rows->rotation[a], rows->position[a],
                       rows_beside(rows, a, rows->position[a], b, rows->position[b]), place);
    bool plane = flags_kind(rows->tag[a].flags) == SCREE_FORM_PLANE;
    scree_vec3 core = rows->extent[a].core;
    const double upper[3] = {core.x, plane ? 0 : core.y, core.z};
    const double lower[3] = {-core.x, -core.y, -core.z};

    /* The cut faces must be out of B's reach, and further from it than a true face if it is inside.
     */
    double depth = SCREE_HUGE;
    for (int i = 0; i < 3; i++) {
        depth = smaller(depth, smaller(upper[i] - place[i], place[i] - lower[i]));
    }
    double room = 2 * (pair->radius_b[lane] + SCREE_LOOK_AHEAD_STEPS * pair->shapes.reach[lane]) +
                  (depth > 0 ? 2 * depth : 0);
    float half[3];
    float offset[3];
    float shift[3];
    for (int i = 0; i < 3; i++) {
        half[i] = (float)smaller(room, 0.5 * (upper[i] - lower[i]));
        double centre = smaller(-smaller(-place[i], -(lower[i] + half[i])), upper[i] - half[i]);
        offset[i] = (float)(place[i] - centre);
        shift[i] = (float)centre;
    }
    wide3_set_lane(&pair->shapes.core_a, lane, vec3(half[0], half[1], half[2]));
    wide3_set_lane(&pair->shapes.b_in_a.position, lane, vec3(offset[0], offset[1], offset[2]));
    scree_vec3 carried =
        vec3_cross(wide3_lane(&pair->spin_a, lane), vec3(shift[0], shift[1], shift[2]));
    wide3_set_lane(&pair->velocity, lane, vec3_sub(wide3_lane(&pair->velocity, lane), carried));
    pair->cropped[lane] = -1;
}

void scree_pair_frame_cross(scree_pair_frame *pair, uint32_t lane, const scree_rows *rows,
                            uint32_t image)
{
    if (image != 0) {
        scree_vec3 shift =
            quat_unrotate(rows->rotation[pair->a[lane]], cell_image_shift(rows->cell, image));
        scree_wide3 *position = &pair->shapes.b_in_a.position;
        wide3_set_lane(position, lane, vec3_add(wide3_lane(position, lane), shift));
        pair->cropped[lane] = -1;
    }
}

bool scree_pair_frame_meets_seam(const scree_pair_frame *pair, uint32_t lane,
                                 const scree_bodies *bodies, uint32_t triangle,
                                 const scree_wide_manifold *manifold)
{
    const scree_rows *rows = &bodies->rows;
    uint32_t a = pair->a[lane];
    if (flags_kind(rows->tag[a].flags) != SCREE_FORM_MESH ||
        manifold->distance[lane] > pair->shapes.reach[lane]) {
        return false;
    }
    const scree_triangle *own = &bodies_form(bodies, a)->mesh->triangles[triangle];
    scree_vec3 normal = wide3_lane(&manifold->normal, lane);
    if (fabsf(vec3_dot(normal, own->normal)) >= SCREE_FACE_COSINE) {
        return false;
    }
    scree_vec3 point = vec3_add(wide3_lane(&pair->shapes.b_in_a.position, lane),
                                wide3_lane(&manifold->arms[0], lane));
    point = vec3_add_scaled(point, normal, -manifold->separations[0][lane]);
    scree_point place = point_add(rows->position[a], quat_rotate(rows->rotation[a], point));
    scree_vec3 lean = quat_rotate(
        rows->rotation[a], vec3_add_scaled(normal, own->normal, -vec3_dot(normal, own->normal)));
    scree_aabb bounds = scree_cell_bounds(rows, a);
    double room = pair->shapes.slop[lane];
    for (int axis = 0; axis < 3; axis++) {
        double lower = point_along(bounds.lower, axis);
        double upper = point_along(bounds.upper, axis);
        double along = point_along(place, axis);
        float outward = vec3_component(lean, axis);
        if (rows->cell->length[axis] > 0 && upper - lower + room >= rows->cell->length[axis] &&
            fabsf(outward) > 0.5F * vec3_length(lean) &&
            (outward > 0 ? along >= upper - room : along <= lower + room)) {
            return true;
        }
    }
    return false;
}
