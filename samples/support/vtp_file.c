/* The file is XML that describes the arrays, followed by their raw bytes, each after its length. */
#include "support/vtp_file.h"

#include "support/basics.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [VTP_FLOAT] = {"Float32", 4}, [VTP_DOUBLE] = {"Float64", 8}, [VTP_UINT64] = {"UInt64", 8}};

static uint64_t byte_count(const vtp_array *array, size_t count)
{
    return count * array->components * types[array->type].size;
}

static void describe(FILE *file, const vtp_array *array, size_t count, size_t *offset)
{
    fprintf(file,
            "<DataArray Name=\"%s\" type=\"%s\" NumberOfComponents=\"%zu\" format=\"appended\" "
            "offset=\"%zu\"/>\n",
            array->name, types[array->type].name, array->components, *offset);
    *offset += sizeof(uint64_t) + byte_count(array, count);
}

static void append(FILE *file, const vtp_array *array, size_t count)
{
    uint64_t bytes = byte_count(array, count);
    fwrite(&bytes, sizeof bytes, 1, file);
    fwrite(array->values, 1, bytes, file);
}

static uint64_t *sequence(size_t count, size_t first, size_t stride)
{
    uint64_t *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = first + i * stride;
    }
    return values;
}

void vtp_write(const char *path, size_t point_count, size_t points_per_cell,
               const vtp_array *arrays, size_t array_count)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
    size_t cell_count = point_count / points_per_cell;
    const char *cells = points_per_cell == 1 ? "Verts" : "Polys";
    uint64_t *points = sequence(point_count, 0, 1);
    uint64_t *ends = sequence(cell_count, points_per_cell, points_per_cell);
    const vtp_array cell_points = {"connectivity", VTP_UINT64, 1, points};
    const vtp_array cell_ends = {"offsets", VTP_UINT64, 1, ends};

    size_t offset = 0;
    fprintf(file,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
            "<PolyData>\n<Piece NumberOfPoints=\"%zu\" NumberOf%s=\"%zu\">\n<Points>\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian", point_count,
            cells, cell_count);
    describe(file, &arrays[0], point_count, &offset);
    fputs("</Points>\n<PointData>\n", file);
    for (size_t i = 1; i < array_count; i++) {
        describe(file, &arrays[i], point_count, &offset);
    }
    fprintf(file, "</PointData>\n<%s>\n", cells);
    describe(file, &cell_points, point_count, &offset);
    describe(file, &cell_ends, cell_count, &offset);
    fprintf(file, "</%s>\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_", cells);

    for (size_t i = 0; i < array_count; i++) {
        append(file, &arrays[i], point_count);
    }
    append(file, &cell_points, point_count);
    append(file, &cell_ends, cell_count);
    fputs("\n</AppendedData>\n</VTKFile>\n", file);
    if (ferror(file) || fclose(file) != 0) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
    free(points);
    free(ends);
}
