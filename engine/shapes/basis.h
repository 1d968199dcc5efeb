/* A rotation as a matrix, for when it turns more than one vector. */
#ifndef SCREE_SHAPES_BASIS_H
#define SCREE_SHAPES_BASIS_H

#include "core/basics.h"
#include "math/quat.h"

/* The images of the three axes. */
typedef struct scree_basis {
    scree_vec3 x, y, z;
} scree_basis;

/* X, Y or Z, for 0, 1 or 2. */
SCREE_INLINE scree_vec3 unit_axis(int axis)
{
    static const scree_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return axes[axis];
}

SCREE_INLINE scree_basis basis_of(scree_quat q)
{
    scree_vec3 twice = vec3_scale(quat_axis_part(q), 2);
    scree_vec3 square = vec3_mul(quat_axis_part(q), twice);
    scree_vec3 mixed = {q.y * twice.z, q.x * twice.z, q.x * twice.y};
    scree_vec3 turn = vec3_scale(twice, q.w);
    return (scree_basis){{1 - square.y - square.z, mixed.z + turn.z, mixed.y - turn.y},
                         {mixed.z - turn.z, 1 - square.x - square.z, mixed.x + turn.x},
                         {mixed.y + turn.y, mixed.x - turn.x, 1 - square.x - square.y}};
}

SCREE_INLINE scree_vec3 basis_apply(const scree_basis *basis, scree_vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(basis->x, v.x), basis->y, v.y), basis->z,
                           v.z);
}

SCREE_INLINE scree_vec3 basis_unapply(const scree_basis *basis, scree_vec3 v)
{
    return vec3(vec3_dot(basis->x, v), vec3_dot(basis->y, v), vec3_dot(basis->z, v));
}

#endif
