#include "support/viewer/caption.h"

#ifdef SAMPLES_HAVE_FONT

#include "support/viewer/opengl.h"

#include <stb/stb_easy_font.h>

enum { MOST_STROKES = 4096, MARGIN = 5, PIXELS_PER_ZOOM = 360 };

/* A rectangle, as the font writes it. */
typedef struct stroke {
    struct {
        float x, y, z;
        unsigned char colour[4];
    } corners[4];
} stroke;

/* Letters are made of upright rectangles, so clearing each one draws them without a shader. */
static void fill(float left, float top, float right, float bottom, int window_height)
{
    int zoom = window_height > PIXELS_PER_ZOOM ? window_height / PIXELS_PER_ZOOM : 1;
    glScissor(zoom * (int)left, window_height - zoom * (int)bottom, zoom * (int)(right - left),
              zoom * (int)(bottom - top));
    glClear(GL_COLOR_BUFFER_BIT);
}

void caption_draw(char *text, int window_height)
{
    static stroke strokes[MOST_STROKES];
    int count = stb_easy_font_print(MARGIN, MARGIN, text, NULL, strokes, sizeof strokes);
    glEnable(GL_SCISSOR_TEST);
    glClearColor(0.13F, 0.16F, 0.2F, 1);
    fill(0, 0, (float)(stb_easy_font_width(text) + 2 * MARGIN),
         (float)(stb_easy_font_height(text) + MARGIN), window_height);
    glClearColor(0.95F, 0.95F, 0.95F, 1);
    for (const stroke *at = strokes; at < strokes + count; at++) {
        fill(at->corners[0].x, at->corners[0].y, at->corners[2].x, at->corners[2].y, window_height);
    }
    glDisable(GL_SCISSOR_TEST);
}

#else

void caption_draw(char *text, int window_height) /* NOLINT(readability-non-const-parameter) */
{
    (void)text, (void)window_height;
}

#endif
