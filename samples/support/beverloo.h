/* Beverloo's law for grains that drain through a round outlet: W = C rho sqrt(g) (D - k d)^2.5. */
#ifndef SAMPLES_BEVERLOO_H
#define SAMPLES_BEVERLOO_H

#include <stddef.h>

/* What was measured at one outlet. */
typedef struct discharge {
    double outlet;                /* m: D */
    double early_rate, late_rate; /* kg/s, over two spans of the same length */
    double level_fall;            /* the share of the grains that left meanwhile */
} discharge;

typedef struct bulk {
    double grain;   /* m: d */
    double density; /* kg/m^3: rho, of the packing */
    double gravity; /* m/s^2: g */
} bulk;

/* Fits C and k, and prints them and the rates beside the law. */
void beverloo_report(const discharge *flows, size_t count, bulk grains);

#endif
