#include "support/vtk.h"

#include "support/basics.h"
#include "support/census.h"
#include "support/looks.h"
#include "support/vtp_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A .pvd file: the list of a series' frames. */
typedef struct collection {
    char *folder;
    const char *name;
    FILE *file;      /* NULL on all ranks but the first */
    int rank, ranks; /* each writes a piece of each frame; 0 ranks: it is whole */
} collection;

struct vtk_series {
    collection bodies, scenery;
    census all;
    int frame;
    scree_vec3 *corners; /* of the scenery, as last written */
    size_t corner_count;
    int scenery_frame;
};

/* ---- Collections ----------------------------------------------------------------------------- */

static void make_folders(char *path)
{
    for (char *end = path + 1; end[-1]; end++) {
        char kept = *end;
        if (kept == '/' || kept == '\0') {
            *end = '\0';
            if (mkdir(path, 0777) != 0 && errno != EEXIST) {
                fail("cannot make the folder %s: %s", path, strerror(errno));
            }
            *end = kept;
        }
    }
}

static collection open_collection(char *folder, const char *name, int rank, int ranks)
{
    make_folders(folder);
    if (rank > 0) {
        return (collection){folder, name, NULL, rank, ranks};
    }
    char *path = format_text("%s/%s.pvd", folder, name);
    FILE *file = fopen(path, "w");
    if (!file) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
    free(path);
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n",
          file);
    return (collection){folder, name, file, rank, ranks};
}

static char *piece_name(const collection *list, int frame, int rank)
{
    return list->ranks > 0 ? format_text("%s_%05d_%d.vtp", list->name, frame, rank)
                           : format_text("%s_%05d.vtp", list->name, frame);
}

static char *frame_path(const collection *list, int frame)
{
    char *name = piece_name(list, frame, list->rank);
    char *path = format_text("%s/%s", list->folder, name);
    free(name);
    return path;
}

/* Each entry overwrites the closing tags of the one before. */
static void list_frame(const collection *list, int frame, double time)
{
    static const char closing[] = "</Collection>\n</VTKFile>\n";
    for (int rank = 0; rank == 0 || rank < list->ranks; rank++) {
        char *name = piece_name(list, frame, rank);
        fprintf(list->file, "<DataSet timestep=\"%.9g\" part=\"%d\" file=\"%s\"/>\n", time, rank,
                name);
        free(name);
    }
    fputs(closing, list->file);
    if (fflush(list->file) != 0 || fseek(list->file, -(long)strlen(closing), SEEK_CUR) != 0) {
        fail("cannot write %s/%s.pvd: %s", list->folder, list->name, strerror(errno));
    }
}

static void close_collection(const collection *list)
{
    if (list->file) {
        fclose(list->file);
    }
    free(list->folder);
}

/* ---- Frames ---------------------------------------------------------------------------------- */

/* VTK puts a quaternion's scalar first. */
typedef struct vtk_quat {
    float w, x, y, z;
} vtk_quat;

typedef struct vtk_tensor {
    float terms[6]; /* xx yy zz xy yz zx, which is also the order of a virial */
} vtk_tensor;

/* The mean stress within the body itself. */
static vtk_tensor stress_of(const scree_load *load, float volume)
{
    vtk_tensor stress;
    for (size_t k = 0; k < COUNT_OF(stress.terms); k++) {
        stress.terms[k] = load->virial[k] / volume;
    }
    return stress;
}

/* A body that changes rank changes its handle, so its user_data must name it. */
static void write_bodies(const scree_world *world, const census *all, const char *path,
                         bool has_ranks)
{
    scree_load *loads = allocate(all->count, sizeof *loads);
    scree_bodies_read_loads(world, all->bodies, all->count, loads);
    check_last_call();
    scree_point *positions = allocate(all->count, sizeof *positions);
    vtk_quat *orientations = allocate(all->count, sizeof *orientations);
    scree_vec3 *sizes = allocate(all->count, sizeof *sizes);
    scree_vec3 *velocities = allocate(all->count, sizeof *velocities);
    scree_vec3 *spins = allocate(all->count, sizeof *spins);
    vtk_tensor *stresses = allocate(all->count, sizeof *stresses);
    uint64_t *coordinations = allocate(all->count, sizeof *coordinations);
    uint64_t *shapes = allocate(all->count, sizeof *shapes);
    uint64_t *ids = allocate(all->count, sizeof *ids);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const scree_body_def *def = &all->defs[i];
        if (def->type == SCREE_DYNAMIC) {
            scree_quat turn = def->rotation;
            positions[count] = def->position;
            orientations[count] = (vtk_quat){turn.w, turn.x, turn.y, turn.z};
            sizes[count] = scaled(all->shapes[all->shape_indices[i]].size, def->scale);
            velocities[count] = def->linear_velocity;
            spins[count] = def->angular_velocity;
            stresses[count] = stress_of(&loads[i], scree_body_mass(world, all->bodies[i]) /
                                                       def->material.density);
            coordinations[count] = loads[i].contact_count;
            shapes[count] = all->shape_indices[i];
            ids[count++] = has_ranks ? def->user_data : all->bodies[i].id;
        }
    }
    free(loads);
    const vtp_array arrays[] = {{"position", VTP_DOUBLE, 3, positions},
                                {"orientation", VTP_FLOAT, 4, orientations},
                                {"size", VTP_FLOAT, 3, sizes},
                                {"velocity", VTP_FLOAT, 3, velocities},
                                {"angular_velocity", VTP_FLOAT, 3, spins},
                                {"stress", VTP_FLOAT, 6, stresses},
                                {"coordination", VTP_UINT64, 1, coordinations},
                                {"shape", VTP_UINT64, 1, shapes},
                                {"id", VTP_UINT64, 1, ids}};
    vtp_write(path, count, 1, arrays, COUNT_OF(arrays));
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        free((void *)arrays[i].values);
    }
}

static scree_vec3 *scenery_corners(const census *all, size_t *count)
{
    size_t capacity = 0;
    scree_vec3 *corners = allocate(0, sizeof *corners);
    *count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const scree_body_def *def = &all->defs[i];
        if (def->type == SCREE_DYNAMIC || def->sensor || def->category == CATEGORY_GROUND) {
            continue;
        }
        const census_shape *shape = &all->shapes[all->shape_indices[i]];
        const scree_pose pose = {def->position, def->rotation};
        corners = reserve(corners, &capacity, *count + shape->corner_count, sizeof *corners);
        for (size_t k = 0; k < shape->corner_count; k++) {
            corners[(*count)++] = transform(pose, scaled(shape->corners[k], def->scale));
        }
    }
    return corners;
}

/* Frames share a file for as long as nothing in it moves. */
static void write_scenery_if_changed(vtk_series *series)
{
    size_t count = 0;
    scree_vec3 *corners = scenery_corners(&series->all, &count);
    if (!series->corners || count != series->corner_count ||
        memcmp(corners, series->corners, count * sizeof *corners) != 0) {
        series->scenery_frame = series->frame;
        char *path = frame_path(&series->scenery, series->frame);
        vtp_write(path, count, 3, &(vtp_array){"position", VTP_FLOAT, 3, corners}, 1);
        free(path);
    }
    free(series->corners);
    series->corners = corners;
    series->corner_count = count;
}

vtk_series *vtk_open(const char *folder, const char *name)
{
    return vtk_open_part(folder, name, 0, 0);
}

vtk_series *vtk_open_part(const char *folder, const char *name, int rank, int ranks)
{
    vtk_series *series = allocate(1, sizeof *series);
    series->bodies = open_collection(format_text("%s", folder), name, rank, ranks);
    series->scenery = open_collection(format_text("%s/scenery", folder), "scenery", rank, 0);
    return series;
}

void vtk_write_frame(vtk_series *series, const scree_world *world)
{
    census_take(&series->all, world);
    char *path = frame_path(&series->bodies, series->frame);
    write_bodies(world, &series->all, path, series->bodies.ranks > 0);
    free(path);
    if (series->bodies.file) {
        write_scenery_if_changed(series);
        list_frame(&series->bodies, series->frame, scree_world_time(world));
        list_frame(&series->scenery, series->scenery_frame, scree_world_time(world));
    }
    series->frame++;
}

void vtk_close(vtk_series *series)
{
    close_collection(&series->bodies);
    close_collection(&series->scenery);
    census_free(&series->all);
    free(series->corners);
    free(series);
}
