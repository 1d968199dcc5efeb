#include "shapes/mass.h"

#include "shapes/basis.h"

/* Jacobi's method converges quadratically: three or four sweeps are usual. */
enum { MOST_SWEEPS = 16 };

/* A product of inertia this small beside its two moments is rounding. Leaving it keeps the axes of
 * a symmetric solid. */
#define NEGLIGIBLE_PRODUCT 1e-7

/* matrix += weight v v^T */
static void add_square(double matrix[3][3], scree_precise v, double weight)
{
    const double parts[3] = {v.x, v.y, v.z};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            matrix[row][column] += parts[row] * parts[column] * weight;
        }
    }
}

void scree_moments_add_cone(scree_moments *moments, scree_vec3 a, scree_vec3 b, scree_vec3 c)
{
    scree_precise p = precise_between(a, moments->origin);
    scree_precise q = precise_between(b, moments->origin);
    scree_precise r = precise_between(c, moments->origin);
    scree_precise sum = precise_add(precise_add(p, q), r);
    double volume = precise_dot(p, precise_cross(q, r)) / 6;
    moments->volume += volume;
    moments->first = precise_add_scaled(moments->first, sum, volume / 4);
    add_square(moments->second, p, volume / 20);
    add_square(moments->second, q, volume / 20);
    add_square(moments->second, r, volume / 20);
    add_square(moments->second, sum, volume / 20);
}

void scree_moments_add_solid(scree_moments *moments, const scree_form_mass *solid,
                             scree_transform transform)
{
    double volume = (double)solid->volume;
    scree_precise centre = precise_add(precise_between(transform.position, moments->origin),
                                       precise(quat_rotate(transform.rotation, solid->centroid)));
    moments->volume += volume;
    moments->first = precise_add_scaled(moments->first, centre, volume);
    add_square(moments->second, centre, volume);

    /* The spread along a principal axis is half the sum of the moments, less its own. */
    scree_quat axes = quat_mul(transform.rotation, solid->principal);
    scree_precise inertia = precise(solid->inertia);
    double half = (inertia.x + inertia.y + inertia.z) / 2;
    const double spreads[3] = {half - inertia.x, half - inertia.y, half - inertia.z};
    for (int k = 0; k < 3; k++) {
        scree_vec3 axis = quat_rotate(axes, unit_axis(k));
        add_square(moments->second, precise(axis), spreads[k] > 0 ? volume * spreads[k] : 0);
    }
}

/* Turns the axes about axis k so that the product of the other two vanishes. Returns whether there
 * was anything to do. */
static bool cancel_product(double m[3][3], int k, scree_quat *axes)
{
    int p = (k + 1) % 3;
    int q = (k + 2) % 3;
    double product = m[p][q];
    if (fabs(product) <= NEGLIGIBLE_PRODUCT * fabs(m[p][p] + m[q][q])) {
        return false;
    }
    double cotangent = (m[p][p] - m[q][q]) / (2 * product); /* of twice the angle */
    double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    double sine = tangent * cosine;
    double with_p = cosine * m[k][p] + sine * m[k][q];
    double with_q = cosine * m[k][q] - sine * m[k][p];
    m[p][p] += tangent * product;
    m[q][q] -= tangent * product;
    m[p][q] = m[q][p] = 0;
    m[k][p] = m[p][k] = with_p;
    m[k][q] = m[q][k] = with_q;
    scree_vec3 part = vec3_scale(unit_axis(k), (float)(sine / (1 + cosine)));
    *axes = quat_normalise(quat_mul(*axes, (scree_quat){part.x, part.y, part.z, 1}));
    return true;
}

scree_form_mass scree_moments_finish(const scree_moments *moments)
{
    scree_precise centre = precise_scale(moments->first, 1 / moments->volume);
    double spread[3][3];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            spread[row][column] = moments->second[row][column] / moments->volume;
        }
    }
    add_square(spread, centre, -1);

    scree_quat axes = quat_identity();
    bool turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && turned; sweep++) {
        turned = false;
        for (int k = 0; k < 3; k++) {
            turned |= cancel_product(spread, k, &axes);
        }
    }
    scree_precise along = {fabs(spread[0][0]), fabs(spread[1][1]), fabs(spread[2][2])};
    scree_precise inertia = {along.y + along.z, along.x + along.z, along.x + along.y};
    return (scree_form_mass){.volume = (float)moments->volume,
                             .centroid =
                                 precise_round(precise_add(centre, precise(moments->origin))),
                             .inertia = precise_round(inertia),
                             .principal = axes};
}
