/* Summing the moments of a solid's parts, and finding its principal axes. */
#ifndef SCREE_SHAPES_MASS_H
#define SCREE_SHAPES_MASS_H

#include "shapes/form.h"
#include "shapes/precise.h"

/* The integrals of 1, p and p p^T over the solid, with p measured from `origin`. That should lie in
 * or near the solid, or the centroid's share cancels the digits. */
typedef struct scree_moments {
    scree_vec3 origin;
    double volume;
    scree_precise first;
    double second[3][3];
} scree_moments;

/* The tetrahedron between the origin and a surface triangle, anticlockwise from outside. */
void scree_moments_add_cone(scree_moments *moments, scree_vec3 a, scree_vec3 b, scree_vec3 c);
void scree_moments_add_solid(scree_moments *moments, const scree_form_mass *solid,
                             scree_transform transform);

scree_form_mass scree_moments_finish(const scree_moments *moments);

#endif
