#include "laws/room.h"

#include <assert.h>

#include "laws/draw.h"

/* Turns Y to the inward normal of a face: each side, then the floor and the ceiling. */
static scree_quat face_rotation(const room *space, int face)
{
    if (face >= space->sides)
        return face == space->sides ? (scree_quat){0, 0, 0, 1} : (scree_quat){1, 0, 0, 0};
    return rotation_after(rotation_about(Y_AXIS, -2 * M_PI * face / space->sides),
                          rotation_about(Z_AXIS, M_PI / 2));
}

static double face_distance(const room *space, int face)
{
    return face < space->sides ? space->radius : space->half_height;
}

static double corner_radius(const room *space)
{
    return space->radius / cos(M_PI / space->sides);
}

/* How far inside the nearest face a point is. */
static double clearance(const room *space, vector point)
{
    vector local = pose_unapply(space->pose, point);
    double sector = 2 * M_PI / space->sides;
    double off_normal = remainder(atan2(local.z, local.x), sector);
    return fmin(space->half_height - fabs(local.y),
                space->radius - hypot(local.x, local.z) * cos(off_normal));
}

room room_draw(trial *scene, double radius, double height)
{
    room space = {.sides = 4, .radius = radius, .half_height = height / 2};
    space.pose = (scree_pose){{0, height / 2, 0}, {0, 0, 0, 1}};
    space.walls = (room_walls)draw_integer(scene, ROOM_PLANES, ROOM_MESH);
    if (space.walls == ROOM_MESH && !scene->planar && draw_chance(scene, 0.5))
        space.sides = draw_integer(scene, 3, ROOM_MAX_SIDES);
    return space;
}

static scree_shape create_mesh(const trial *scene, const room *space)
{
    scree_vec3 vertices[2 * ROOM_MAX_SIDES + 2];
    uint32_t indices[4 * ROOM_MAX_SIDES][3];
    uint32_t ring = 2 * (uint32_t)space->sides, count = 0;
    assert(ring >= 6 && ring <= 2 * ROOM_MAX_SIDES);
    double scale = scene->options.scale, radius = corner_radius(space) * scale;
    /* Even vertices lie on the floor and odd ones on the ceiling. The last two are on the axis. */
    for (uint32_t i = 0; i < ring + 2; i++) {
        uint32_t level = i % 2;
        double angle = 2 * M_PI * (i - level + 1) / ring, out = i < ring ? radius : 0;
        double y = (level ? scale : -scale) * space->half_height;
        vertices[i] = vector_round((vector){out * cos(angle), y, out * sin(angle)});
        const uint32_t apexes[] = {i + 1 < ring ? i + 1 : 0, ring + level};
        for (int k = 0; k < 2 && i < ring; k++, count++) {
            indices[count][0] = i;
            indices[count][1] = i + 2 < ring ? i + 2 : level;
            indices[count][2] = apexes[k];
        }
    }
    return scree_shape_create_mesh(scene->world, vertices, ring + 2, (const uint32_t *)indices,
                                   count);
}

scree_body room_build(trial *scene, const room *space, scree_body_def def)
{
    static const char *const names[] = {"planes", "boxes", "mesh"};
    verdict_describe(scene->result, "%d-sided room of %s %.2g x %.2g m", space->sides,
                     names[space->walls], 2 * space->radius, 2 * space->half_height);
    if (space->walls == ROOM_MESH) {
        def.shape = create_mesh(scene, space);
        def.position = space->pose.position;
        def.rotation = space->pose.rotation;
        return trial_add(scene, def);
    }
    scree_body wall = {0};
    double half_thickness = space->walls == ROOM_BOXES ? space->radius / 10 : 0;
    for (int face = 0; face < space->sides + 2; face++) {
        double width = 1.2 * corner_radius(space);
        double height = face < space->sides ? space->half_height + 2 * half_thickness : width;
        vector half = vector_scale((vector){height, half_thickness, width}, scene->options.scale);
        def.shape = space->walls == ROOM_BOXES
                        ? scree_shape_create_box(scene->world, vector_round(half))
                        : scree_shape_create_plane(scene->world);
        scree_quat rotation = face_rotation(space, face);
        vector behind = {0, -face_distance(space, face) - half_thickness, 0};
        def.position = pose_apply(space->pose, vector_rotate(rotation, behind));
        def.rotation = rotation_after(space->pose.rotation, rotation);
        wall = trial_add(scene, def);
    }
    return wall;
}

static bool is_clear_of_bodies(const trial *scene, vector centre, double reach)
{
    for (int i = 0; i < scene->body_count; i++)
        if (vector_distance(centre, trial_state(scene, i).centre) <
            reach + scene->bodies[i].solid.reach)
            return false;
    return true;
}

bool room_find_place(trial *scene, const room *space, double reach, vector *centre)
{
    double across = space->radius - reach, along = space->half_height - reach;
    for (int attempt = 0; attempt < 50; attempt++) {
        vector p = vector_from(random_in_cube(&scene->random, 1));
        *centre = pose_apply(space->pose, (vector){p.x * across, p.y * along, p.z * across});
        if (scene->planar)
            centre->z = 0;
        if (clearance(space, *centre) > reach && is_clear_of_bodies(scene, *centre, reach))
            return true;
    }
    return false;
}

void room_observe(trial *scene, const room *space)
{
    double farthest = -INFINITY;
    for (int i = 0; i < scene->body_count; i++) {
        double beyond = -clearance(space, trial_state(scene, i).centre);
        farthest = fmax(farthest, beyond / scene->bodies[i].solid.reach);
    }
    trial_observe(scene, "escape", farthest, 1);
}
