/* Writes a picture with libpng. */
#include "support/basics.h"
#include "support/picture.h"

#include <errno.h>
#include <png.h>
#include <string.h>

FILE *picture_open(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
    return file;
}

void picture_write(const picture *image, FILE *file, const char *path)
{
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)image->width,
                        .height = (png_uint_32)image->height,
                        .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_stdio(&header, file, 0, image->pixels, 0, NULL)) {
        fail("cannot write %s: %s", path, ferror(file) ? strerror(errno) : header.message);
    }
    if (fclose(file) != 0) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
}
