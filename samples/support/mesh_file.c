#include "support/mesh_file.h"

#include "support/basics.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <endian.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

/* assimp skips a line that is indented or follows a byte order mark, and knows no keyword in
 * capitals. Mends those in place, and returns the new size. */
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

/* assimp tells a binary STL file by its exact length, and takes a text one that stops half way.
 * Returns the size to give it. */
static size_t check_stl(const char *path, char *bytes, size_t size)
{
    if (size < STL_HEADER_BYTES || !memchr(bytes, '\0', size)) {
        size = tidy_text(bytes, size);
        if (strncmp(bytes + strspn(bytes, "\r\n"), "solid", 5) != 0) {
            fail("%s is no STL file, and its name does not end in .obj", path);
        }
        if (!strstr(bytes, "endsolid")) {
            fail("%s is truncated: it has no 'endsolid' line", path);
        }
        return size;
    }
    uint32_t promised = 0;
    memcpy(&promised, bytes + STL_HEADER_BYTES - sizeof promised, sizeof promised);
    size_t held = (size - STL_HEADER_BYTES) / STL_TRIANGLE_BYTES;
    if (held != le32toh(promised)) {
        fail("%s is truncated, or no STL file: its header counts %u triangles, but it holds %zu",
             path, le32toh(promised), held);
    }
    return STL_HEADER_BYTES + held * STL_TRIANGLE_BYTES;
}

static const struct aiScene *import(const char *path)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    const char *extension = strrchr(path, '.');
    bool is_obj = extension && strcasecmp(extension, ".obj") == 0;
    size = is_obj ? tidy_text(bytes, size) : check_stl(path, bytes, size);
    if (size > UINT_MAX) {
        fail("%s is too large: assimp reads at most 4 GB", path);
    }
    const struct aiScene *scene = aiImportFileFromMemory(
        bytes, (unsigned)size, aiProcess_Triangulate | aiProcess_ValidateDataStructure,
        is_obj ? "obj" : "stl");
    if (!scene) {
        const char *cause = aiGetErrorString();
        fail("%s is a broken %s file, or has no triangles: %.*s", path, is_obj ? "OBJ" : "STL",
             (int)strcspn(cause, "?\r\n"), cause);
    }
    free(bytes);
    return scene;
}

scree_vec3 *mesh_file_read(const char *path, size_t *corner_count)
{
    const struct aiScene *scene = import(path);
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
