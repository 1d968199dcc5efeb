#include "support/beverloo.h"

#include <math.h>
#include <stdio.h>

typedef struct law {
    double c, k;
} law;

static double mean_rate(const discharge *flow)
{
    return (flow->early_rate + flow->late_rate) / 2;
}

static double predict(law fitted, bulk grains, double outlet)
{
    return fitted.c * grains.density * sqrt(grains.gravity) *
           pow(fmax(0, outlet - fitted.k * grains.grain), 2.5);
}

/* y = (W / (rho sqrt(g)))^0.4 is a straight line in D, with slope C^0.4 and a zero at k d. */
static law fit(const discharge *flows, size_t count, bulk grains)
{
    double x = 0, y = 0, xx = 0, xy = 0; /* means */
    for (const discharge *flow = flows; flow < flows + count; flow++) {
        double value = pow(mean_rate(flow) / (grains.density * sqrt(grains.gravity)), 0.4);
        x += flow->outlet / (double)count;
        y += value / (double)count;
        xx += flow->outlet * flow->outlet / (double)count;
        xy += flow->outlet * value / (double)count;
    }
    double slope = (xy - x * y) / (xx - x * x);
    return (law){pow(slope, 2.5), (x - y / slope) / grains.grain};
}

void beverloo_report(const discharge *flows, size_t count, bulk grains)
{
    law fitted = fit(flows, count, grains);
    double worst_miss = 0;
    double worst_drift = 0;
    printf("\n  outlet  in grains  level fell  early g/s  late g/s  mean g/s  Beverloo\n");
    for (const discharge *flow = flows; flow < flows + count; flow++) {
        double predicted = predict(fitted, grains, flow->outlet);
        printf("  %3.0f mm  %9.0f  %9.0f%%  %9.1f  %8.1f  %8.1f  %8.1f\n", 1e3 * flow->outlet,
               flow->outlet / grains.grain, 100 * flow->level_fall, 1e3 * flow->early_rate,
               1e3 * flow->late_rate, 1e3 * mean_rate(flow), 1e3 * predicted);
        worst_miss = fmax(worst_miss, fabs(mean_rate(flow) / predicted - 1));
        worst_drift = fmax(worst_drift, fabs(flow->late_rate - flow->early_rate) / mean_rate(flow));
    }
    printf("\nBeverloo's law, W = C rho sqrt(g) (D - k d)^2.5, fits with C = %.3f and k = %.2f,\n"
           "for d = %.0f mm and a bulk density of %.0f kg/m^3.\n",
           fitted.c, fitted.k, 1e3 * grains.grain, grains.density);
    printf("The rates follow it within %.1f%%, and are steady within %.1f%% as the level falls.\n",
           100 * worst_miss, 100 * worst_drift);
}
