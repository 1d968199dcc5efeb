/* Planes and huge boxes are cut down to a box around the other body. */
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
    unrotate_precisely(rows->rotation[a], rows->position[a], rows->position[pair->b[lane]], place);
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
