/* Lines of text in the window's corner. Without stb's font it draws nothing. */
#ifndef SAMPLES_CAPTION_H
#define SAMPLES_CAPTION_H

void caption_draw(char *text, int window_height);

#endif
