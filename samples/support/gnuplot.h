/* Has gnuplot draw a script. The benchmark shares it. */
#ifndef SAMPLES_GNUPLOT_H
#define SAMPLES_GNUPLOT_H

#include <stdbool.h>
#include <stdio.h>

/* gnuplot's terminal for the format that the name's extension asks for: SVG if it has none, and
 * NULL if it is unknown. */
const char *gnuplot_terminal(const char *path);

/* Reads `script` from its start. False if that fails, having said why. */
bool gnuplot_draw(FILE *script, FILE *picture);

#endif
