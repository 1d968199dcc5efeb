#include "support/vessel.h"

#include "support/mesh_file.h"
#include "support/sample.h"

#include <ctype.h>
#include <string.h>

enum { SECTORS = 48, CORNERS_PER_SECTOR = 12 };

/* m: grains of millimetres would not even cover the floor of a larger mesh. */
#define LARGEST_MESH 5.0F

static vessel add_mesh(scree_world *world, scree_vec3 foot, const scree_vec3 *corners, size_t count)
{
    uint32_t *indices = allocate(count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = i; /* Scree welds the triangles by itself */
    }
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.shape = scree_shape_create_mesh(world, corners, count, indices, count / 3);
    check_last_call();
    free(indices);
    def.position = to_point(foot);
    def.category = CATEGORY_GLASS;
    def.user_data = STEEL;
    bounds box = bounds_of(corners, count);
    return (vessel){add_body(world, &def), foot, subtract(box.upper, box.lower)};
}

vessel vessel_add_cylinder(scree_world *world, scree_vec3 foot, float width, float height,
                           float outlet)
{
    const scree_vec3 outline[] = {{outlet / 2, 0, 0}, {width / 2, 0, 0}, {width / 2, height, 0}};
    scree_vec3 corners[SECTORS * CORNERS_PER_SECTOR];
    size_t count = 0;
    for (int sector = 0; sector < SECTORS; sector++) {
        scree_quat from = turn_about(Y_AXIS, 2 * PI * (float)sector / SECTORS);
        scree_quat to = turn_about(Y_AXIS, 2 * PI * (float)((sector + 1) % SECTORS) / SECTORS);
        for (size_t i = 0; i + 1 < COUNT_OF(outline); i++) {
            corners[count++] = rotate(from, outline[i]);
            corners[count++] = rotate(to, outline[i]);
            corners[count++] = rotate(to, outline[i + 1]);
            corners[count++] = rotate(from, outline[i]);
            corners[count++] = rotate(to, outline[i + 1]);
            corners[count++] = rotate(from, outline[i + 1]);
        }
    }
    return add_mesh(world, foot, corners, count);
}

static scree_vec3 stand_up(scree_vec3 corner, char up)
{
    switch (tolower((unsigned char)up)) {
    case 'x':
        return vec3(-corner.y, corner.x, corner.z);
    case 'z':
        return vec3(corner.x, corner.z, -corner.y);
    default:
        return corner;
    }
}

vessel vessel_add_file(scree_world *world, const char *path, float scale, const char *up)
{
    if (strlen(up) != 1 || !strchr("xyzXYZ", *up)) {
        fail("--up is '%s': it takes x, y or z", up);
    }
    size_t count = 0;
    scree_vec3 *corners = mesh_file_read(path, &count);
    for (size_t i = 0; i < count; i++) {
        corners[i] = stand_up(corners[i], *up);
    }
    bounds box = bounds_of(corners, count);
    scree_vec3 size = scaled(subtract(box.upper, box.lower), scale);
    if (fmaxf(size.x, fmaxf(size.y, size.z)) > LARGEST_MESH) {
        fail("%s measures %g by %g by %g m, over the limit of %g m. If it is in millimetres, give "
             "--scale 0.001",
             path, (double)size.x, (double)size.y, (double)size.z, (double)LARGEST_MESH);
    }
    scree_vec3 foot = mix(box.lower, box.upper, 0.5F);
    foot.y = box.lower.y;
    for (size_t i = 0; i < count; i++) {
        corners[i] = scaled(subtract(corners[i], foot), scale);
    }
    vessel container = add_mesh(world, vec3(0, 0, 0), corners, count);
    free(corners);
    return container;
}

interior *vessel_find_inside(const scree_world *world, const vessel *container, scree_shape ball,
                             float scale)
{
    scree_vec3 size = container->size;
    scree_vec3 lower = subtract(container->foot, vec3(size.x / 2, 0, size.z / 2));
    return interior_find(world, (bounds){lower, add(lower, size)}, ball, scale);
}

bool vessel_has_room(const scree_world *world, const interior *inside, scree_shape ball,
                     scree_vec3 place)
{
    scree_pose pose = {to_point(place), NO_TURN};
    return interior_holds(inside, world, place) &&
           scree_overlap_shape(world, ball, 1, pose, NULL, NULL, 0) == 0;
}

/* The cells of a cubic grid whose indices have an even sum form that lattice. */
size_t vessel_list_places(const scree_world *world, const vessel *container, const interior *inside,
                          scree_shape ball, float spacing, scree_vec3 *out, size_t capacity)
{
    float cell = spacing / sqrtf(2);
    int columns = (int)(container->size.x / 2 / cell);
    int rows = (int)(container->size.z / 2 / cell);
    size_t count = 0;
    for (int layer = 1; (float)layer * cell < container->size.y && count < capacity; layer++) {
        for (int row = -rows; row <= rows; row++) {
            for (int column = -columns; column <= columns && count < capacity; column++) {
                scree_vec3 offset = vec3((float)column, (float)layer, (float)row);
                out[count] = add_scaled(container->foot, offset, cell);
                count += (column + layer + row) % 2 == 0 &&
                         vessel_has_room(world, inside, ball, out[count]);
            }
        }
    }
    return count;
}
