#include "support/mesh_file.h"

#include "support/basics.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <endian.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

/* The later steps abort on a damaged scene, so they wait until it is checked. */
static const unsigned IMPORT_STEPS = aiProcess_ValidateDataStructure;
static const unsigned LATER_STEPS = aiProcess_Triangulate | aiProcess_PreTransformVertices;

/* In OBJ and STL text, assimp skips a line that is indented or follows a byte order mark, and knows
 * no keyword in capitals. Mends those in place, and returns the new size. */
static size_t tidy_text(char *text, size_t size)
{
    size_t kept = 0;
    bool at_line_start = true;
    for (size_t i = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < size; i++) {
        if (!at_line_start || !isblank((unsigned char)text[i])) {
            at_line_start = text[i] == '\n' || text[i] == '\r';
            text[kept++] = (char)tolower((unsigned char)text[i]);
        }
    }
    text[kept] = '\0';
    return kept;
}

static const struct aiScene *import_bytes(const char *path, const char *bytes, size_t size,
                                          const char *format)
{
    if (size > UINT_MAX) {
        fail("%s is too large: assimp reads at most 4 GB", path);
    }
    return aiImportFileFromMemory(bytes, (unsigned)size, IMPORT_STEPS, format);
}

/* assimp takes a binary STL file only under that extension, and at the exact length that its
 * header gives. */
static const struct aiScene *import_mended_stl(const char *path, char *bytes, size_t size)
{
    uint32_t count = 0;
    if (size >= STL_HEADER_BYTES) {
        memcpy(&count, bytes + STL_HEADER_BYTES - sizeof count, sizeof count);
    }
    uint64_t length = STL_HEADER_BYTES + (uint64_t)STL_TRIANGLE_BYTES * le32toh(count);
    if (length > size) {
        return import_bytes(path, bytes, tidy_text(bytes, size), "stl");
    }
    const struct aiScene *scene = import_bytes(path, bytes, length, "stl");
    if (scene && length < size) {
        fprintf(stderr, "Ignoring the %zu bytes after the %u triangles that %s counts.\n",
                size - (size_t)length, le32toh(count), path);
    }
    return scene;
}

/* assimp recognises the format. The rest is for the files that it would misread without a word, and
 * for those that it refuses over a trifle. */
static const struct aiScene *import(const char *path)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    const char *extension = strrchr(path, '.');
    bool is_obj = extension && strcasecmp(extension, ".obj") == 0;
    bool is_cut =
        strlen(bytes) == size && strcasestr(bytes, "outer loop") && !strcasestr(bytes, "endsolid");
    const struct aiScene *scene = is_obj ? import_bytes(path, bytes, tidy_text(bytes, size), "obj")
                                         : aiImportFile(path, IMPORT_STEPS);
    char *reason = format_text("%s", scene ? "" : aiGetErrorString());
    if (!scene && !is_obj) {
        scene = import_mended_stl(path, bytes, size);
    }
    if (!scene) {
        fail("assimp cannot read %s: %.*s", path, (int)strcspn(reason, "\r\n"), reason);
    }
    if (is_cut) {
        fail("%s is truncated: it has no 'endsolid' line", path);
    }
    free(reason);
    free(bytes);
    return scene;
}

/* assimp's validation lets a face without corners pass, and its triangulation does not. */
static const struct aiScene *triangulate(const char *path, const struct aiScene *scene)
{
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        for (unsigned f = 0; f < mesh->mNumFaces; f++) {
            if (mesh->mFaces[f].mNumIndices == 0) {
                fail("%s is truncated or damaged: it has a face without corners", path);
            }
        }
    }
    scene = aiApplyPostProcessing(scene, LATER_STEPS);
    if (!scene) {
        fail("assimp cannot make triangles of %s", path);
    }
    return scene;
}

scree_vec3 *mesh_file_read(const char *path, size_t *corner_count)
{
    const struct aiScene *scene = triangulate(path, import(path));
    scree_vec3 *corners = NULL;
    size_t capacity = 0;
    size_t count = 0;
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        corners = reserve(corners, &capacity, count + 3 * (size_t)mesh->mNumFaces, sizeof *corners);
        for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces;
             face++) {
            for (int k = 0; k < 3 && face->mNumIndices == 3; k++) {
                struct aiVector3D v = mesh->mVertices[face->mIndices[k]];
                if (!isfinite(v.x) || !isfinite(v.y) || !isfinite(v.z)) {
                    fail("%s has a corner at (%g, %g, %g), which is not finite", path, v.x, v.y,
                         v.z);
                }
                corners[count++] = (scree_vec3){v.x, v.y, v.z};
            }
        }
    }
    aiReleaseImport(scene);
    if (count == 0) {
        fail("%s has no triangles", path);
    }
    *corner_count = count;
    return corners;
}
