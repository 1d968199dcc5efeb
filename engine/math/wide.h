/* A vector, quaternion or matrix in each lane, and moving them between lanes and rows. */
#ifndef SCREE_MATH_WIDE_H
#define SCREE_MATH_WIDE_H

#include "math/lanes.h"
#include "math/quat.h"

typedef struct scree_wide3 {
    scree_lanes x, y, z;
} scree_wide3;

/* A rotation, as the images of the three axes. */
typedef struct scree_wide_axes {
    scree_wide3 x, y, z;
} scree_wide_axes;

typedef struct scree_wide_symmetric {
    scree_lanes xx, xy, xz, yy, yz, zz;
} scree_wide_symmetric;

typedef struct scree_wide_transform {
    scree_wide3 position;
    scree_wide4 rotation;
} scree_wide_transform;

/* Added under a root or a division, so that a zero length gives zero rather than NaN. */
#define SCREE_TINY 1e-30F

/* ---- Rows of 16 bytes ------------------------------------------------------------------------ */

/* Lane i gets the row `offset` bytes into rows[i]. */
SCREE_INLINE scree_wide4 wide4_read(const void *const rows[SCREE_LANES], size_t offset)
{
    return transpose_groups((scree_wide4){load_groups(rows, offset), load_groups(rows + 1, offset),
                                          load_groups(rows + 2, offset),
                                          load_groups(rows + 3, offset)});
}

SCREE_INLINE void wide4_write(void *const rows[SCREE_LANES], size_t offset, scree_wide4 value)
{
    scree_wide4 groups = transpose_groups(value);
    store_groups(rows, offset, groups.x);
    store_groups(rows + 1, offset, groups.y);
    store_groups(rows + 2, offset, groups.z);
    store_groups(rows + 3, offset, groups.w);
}

/* Hides that a list was read before. A compiler would keep every address that it has made from it,
 * and moving those to the stack and back costs twice as much as making them again. */
SCREE_INLINE const uint32_t *afresh(const uint32_t *indices)
{
    __asm__ volatile("" : "+r"(indices));
    return indices;
}

/* The rows for lane `first` of each group, at the places where load_groups() looks for them. */
SCREE_INLINE void find_rows(void *rows[SCREE_LANES], const void *base, size_t stride,
                            const uint32_t *indices, int first)
{
    SCREE_UNROLL
    for (int i = 0; i < SCREE_LANES; i += 4) {
        rows[i] = (char *)base + indices[first + i] * stride;
    }
}

/* Lane i gets the row at base + indices[i] * stride. */
SCREE_INLINE scree_wide4 wide4_gather(const void *base, size_t stride, const uint32_t *indices)
{
    indices = afresh(indices);
    void *rows[SCREE_LANES];
    scree_lanes groups[4];
    SCREE_UNROLL
    for (int i = 0; i < 4; i++) {
        find_rows(rows, base, stride, indices, i);
        groups[i] = load_groups((const void *const *)rows, 0);
    }
    return transpose_groups((scree_wide4){groups[0], groups[1], groups[2], groups[3]});
}

SCREE_INLINE void wide4_scatter(void *base, size_t stride, const uint32_t *indices,
                                scree_wide4 value)
{
    indices = afresh(indices);
    void *rows[SCREE_LANES];
    value = transpose_groups(value);
    const scree_lanes groups[4] = {value.x, value.y, value.z, value.w};
    SCREE_UNROLL
    for (int i = 0; i < 4; i++) {
        find_rows(rows, base, stride, indices, i);
        store_groups(rows, 0, groups[i]);
    }
}

/* The same for an array whose items are two rows each. */
typedef struct scree_wide8 {
    scree_wide4 first, second;
} scree_wide8;

SCREE_INLINE scree_wide8 wide8_gather(const void *base, const uint32_t *indices)
{
    indices = afresh(indices);
    void *rows[SCREE_LANES];
    scree_lanes a[4];
    scree_lanes b[4];
    SCREE_UNROLL
    for (int i = 0; i < 4; i++) {
        find_rows(rows, base, sizeof(scree_eight), indices, i);
        load_double_groups((const void *const *)rows, &a[i], &b[i]);
    }
    return (scree_wide8){transpose_groups((scree_wide4){a[0], a[1], a[2], a[3]}),
                         transpose_groups((scree_wide4){b[0], b[1], b[2], b[3]})};
}

SCREE_INLINE void wide8_scatter(void *base, const uint32_t *indices, scree_wide4 first,
                                scree_wide4 second)
{
    indices = afresh(indices);
    void *rows[SCREE_LANES];
    first = transpose_groups(first);
    second = transpose_groups(second);
    const scree_lanes a[4] = {first.x, first.y, first.z, first.w};
    const scree_lanes b[4] = {second.x, second.y, second.z, second.w};
    SCREE_UNROLL
    for (int i = 0; i < 4; i++) {
        find_rows(rows, base, sizeof(scree_eight), indices, i);
        store_double_groups(rows, a[i], b[i]);
    }
}

/* Gather and scatter for an array whose items are one row each. */
#define SCREE_GATHER(array, indices) wide4_gather(array, sizeof *(array), indices)
#define SCREE_SCATTER(array, indices, value) wide4_scatter(array, sizeof *(array), indices, value)

/* first, first + 1, ..., repeating end - 1 once the range runs out. Lanes that repeat another
 * compute and store the same values, so a short last group needs no masks. */
SCREE_INLINE void lane_indices(uint32_t indices[SCREE_LANES], uint32_t first, uint32_t end)
{
    scree_ints rising = ints_from(first);
    ints_store(indices,
               ints_select(ints_less(rising, ints_splat(end)), rising, ints_splat(end - 1)));
}

/* ---- Vectors --------------------------------------------------------------------------------- */

SCREE_INLINE scree_wide3 wide3_of(scree_wide4 row)
{
    return (scree_wide3){row.x, row.y, row.z};
}

SCREE_INLINE scree_wide4 wide4_of(scree_wide3 v, scree_lanes w)
{
    return (scree_wide4){v.x, v.y, v.z, w};
}

/* to[a[i]] - from[b[i]]. Both arrays must be readable for one item past those named. */
SCREE_INLINE scree_wide3 wide3_between(const scree_point *to, const uint32_t *a,
                                       const scree_point *from, const uint32_t *b)
{
    a = afresh(a);
    b = afresh(b);
#define GROUPS(i) subtract_point_groups(to, a + (i), from, b + (i))
    return wide3_of(transpose_groups((scree_wide4){GROUPS(0), GROUPS(1), GROUPS(2), GROUPS(3)}));
#undef GROUPS
}

/* points[at[i]] - origin */
SCREE_INLINE scree_wide3 wide3_from_origin(const scree_point *points, const uint32_t *at,
                                           scree_point origin)
{
    /* It is stored as one vector, since it is loaded as one and would wait for any smaller stores.
     */
    const union {
        double whole __attribute__((vector_size(4 * sizeof(double))));
        scree_point point;
    } padded = {{origin.x, origin.y, origin.z, 0}};
    static const uint32_t first[SCREE_LANES] = {0};
    return wide3_between(points, at, &padded.point, first);
}

SCREE_INLINE scree_wide3 wide3_splat(scree_vec3 v)
{
    return (scree_wide3){lanes_splat(v.x), lanes_splat(v.y), lanes_splat(v.z)};
}

SCREE_INLINE scree_wide3 wide3_zero(void)
{
    return wide3_splat(vec3_splat(0));
}

SCREE_INLINE scree_vec3 wide3_lane(const scree_wide3 *v, uint32_t lane)
{
    return vec3(v->x[lane], v->y[lane], v->z[lane]);
}

SCREE_INLINE void wide3_set_lane(scree_wide3 *v, uint32_t lane, scree_vec3 value)
{
    v->x[lane] = value.x;
    v->y[lane] = value.y;
    v->z[lane] = value.z;
}

SCREE_INLINE scree_wide3 wide3_add(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

SCREE_INLINE scree_wide3 wide3_sub(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

SCREE_INLINE scree_wide3 wide3_negate(scree_wide3 v)
{
    return (scree_wide3){-v.x, -v.y, -v.z};
}

SCREE_INLINE scree_wide3 wide3_mul(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){a.x * b.x, a.y * b.y, a.z * b.z};
}

SCREE_INLINE scree_wide3 wide3_scale(scree_wide3 v, scree_lanes factor)
{
    return (scree_wide3){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
SCREE_INLINE scree_wide3 wide3_add_scaled(scree_wide3 a, scree_wide3 b, scree_lanes factor)
{
    return wide3_add(a, wide3_scale(b, factor));
}

/* a - b * factor */
SCREE_INLINE scree_wide3 wide3_sub_scaled(scree_wide3 a, scree_wide3 b, scree_lanes factor)
{
    return wide3_sub(a, wide3_scale(b, factor));
}

SCREE_INLINE scree_wide3 wide3_abs(scree_wide3 v)
{
    return (scree_wide3){lanes_abs(v.x), lanes_abs(v.y), lanes_abs(v.z)};
}

SCREE_INLINE scree_wide3 wide3_min(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){lanes_min(a.x, b.x), lanes_min(a.y, b.y), lanes_min(a.z, b.z)};
}

SCREE_INLINE scree_wide3 wide3_max(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){lanes_max(a.x, b.x), lanes_max(a.y, b.y), lanes_max(a.z, b.z)};
}

SCREE_INLINE scree_lanes wide3_dot(scree_wide3 a, scree_wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SCREE_INLINE scree_wide3 wide3_cross(scree_wide3 a, scree_wide3 b)
{
    return (scree_wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SCREE_INLINE scree_lanes wide3_length(scree_wide3 v)
{
    return lanes_sqrt(wide3_dot(v, v));
}

SCREE_INLINE scree_wide3 wide3_select(scree_mask mask, scree_wide3 yes, scree_wide3 no)
{
    return (scree_wide3){lanes_select(mask, yes.x, no.x), lanes_select(mask, yes.y, no.y),
                         lanes_select(mask, yes.z, no.z)};
}

SCREE_INLINE scree_wide3 wide3_keep(scree_mask mask, scree_wide3 v)
{
    return (scree_wide3){lanes_keep(mask, v.x), lanes_keep(mask, v.y), lanes_keep(mask, v.z)};
}

/* v / length, or `fallback` where v is too short to have a direction. */
SCREE_INLINE scree_wide3 wide3_unit_or(scree_wide3 v, scree_lanes length, scree_wide3 fallback)
{
    scree_mask usable = lanes_greater(length, lanes_splat(1e-15F));
    return wide3_select(usable, wide3_scale(v, 1.0F / (length + SCREE_TINY)), fallback);
}

/* What is left of v across the unit vector `normal`. */
SCREE_INLINE scree_wide3 wide3_across(scree_wide3 v, scree_wide3 normal)
{
    return wide3_sub_scaled(v, normal, wide3_dot(v, normal));
}

/* A unit vector at right angles to a unit one. It lies in the XY plane if `normal` does. */
SCREE_INLINE scree_wide3 wide3_perpendicular(scree_wide3 normal)
{
    scree_mask steep = lanes_greater(lanes_abs(normal.z), lanes_splat(0.7F));
    scree_wide3 side = wide3_select(steep, (scree_wide3){lanes_zero(), -normal.z, normal.y},
                                    (scree_wide3){-normal.y, normal.x, lanes_zero()});
    return wide3_scale(side, 1.0F / wide3_length(side));
}

SCREE_INLINE scree_wide3 symmetric_apply(const scree_wide_symmetric *m, scree_wide3 v)
{
    return (scree_wide3){m->xx * v.x + m->xy * v.y + m->xz * v.z,
                         m->xy * v.x + m->yy * v.y + m->yz * v.z,
                         m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

/* ---- Rotations ------------------------------------------------------------------------------- */

SCREE_INLINE scree_wide4 wide4_select(scree_mask mask, scree_wide4 yes, scree_wide4 no)
{
    return wide4_of(wide3_select(mask, wide3_of(yes), wide3_of(no)),
                    lanes_select(mask, yes.w, no.w));
}

SCREE_INLINE scree_quat wide_quat_lane(const scree_wide4 *q, uint32_t lane)
{
    return (scree_quat){q->x[lane], q->y[lane], q->z[lane], q->w[lane]};
}

SCREE_INLINE scree_wide4 wide_quat_conjugate(scree_wide4 q)
{
    return (scree_wide4){-q.x, -q.y, -q.z, q.w};
}

/* First b, then a. */
SCREE_INLINE scree_wide4 wide_quat_mul(scree_wide4 a, scree_wide4 b)
{
    scree_wide3 u = wide3_of(a);
    scree_wide3 v = wide3_of(b);
    scree_wide3 axis = wide3_add(wide3_add_scaled(wide3_scale(v, a.w), u, b.w), wide3_cross(u, v));
    return wide4_of(axis, a.w * b.w - wide3_dot(u, v));
}

SCREE_INLINE scree_wide4 wide_quat_normalise(scree_wide4 q)
{
    scree_lanes factor = 1.0F / lanes_sqrt(wide3_dot(wide3_of(q), wide3_of(q)) + q.w * q.w);
    return wide4_of(wide3_scale(wide3_of(q), factor), q.w * factor);
}

SCREE_INLINE scree_wide3 wide_rotate(scree_wide4 q, scree_wide3 v)
{
    scree_wide3 half = wide3_cross(wide3_of(q), v);
    scree_wide3 twice = wide3_add(half, half);
    return wide3_add(wide3_add_scaled(v, twice, q.w), wide3_cross(wide3_of(q), twice));
}

SCREE_INLINE scree_wide3 wide_unrotate(scree_wide4 q, scree_wide3 v)
{
    return wide_rotate((scree_wide4){q.x, q.y, q.z, -q.w}, v);
}

/* As quat_from_turn. */
SCREE_INLINE scree_wide4 wide_quat_from_turn(scree_wide3 turn)
{
    scree_lanes square = 0.25F * wide3_dot(turn, turn);
    scree_ints halvings = ints_splat(0);
    int most = 0;
    for (scree_mask large; mask_any(large = lanes_greater(square, lanes_splat(0.25F))) && most < 32;
         most++) {
        square = lanes_select(large, square * 0.25F, square);
        halvings -= large;
    }
    scree_lanes sinc = 1 - square * (1.0F / 6 - square * (1.0F / 120 - square * (1.0F / 5040)));
    scree_lanes cosine =
        1 - square * (0.5F - square * (1.0F / 24 - square * (1.0F / 720 - square / 40320)));
    for (int done = 0; done < most; done++) {
        scree_mask more = ints_less(ints_splat((uint32_t)done), halvings);
        scree_lanes doubled = cosine * cosine - square * sinc * sinc;
        sinc = lanes_select(more, sinc * cosine, sinc);
        cosine = lanes_select(more, doubled, cosine);
        square *= 4;
    }
    return wide4_of(wide3_scale(turn, 0.5F * sinc), cosine);
}

SCREE_INLINE scree_wide_axes wide_axes_of(scree_wide4 q)
{
    scree_wide3 twice = wide3_add(wide3_of(q), wide3_of(q));
    scree_wide3 square = wide3_mul(wide3_of(q), twice);
    scree_wide3 mixed = {q.y * twice.z, q.x * twice.z, q.x * twice.y};
    scree_wide3 turn = wide3_scale(twice, q.w);
    return (scree_wide_axes){{1 - square.y - square.z, mixed.z + turn.z, mixed.y - turn.y},
                             {mixed.z - turn.z, 1 - square.x - square.z, mixed.x + turn.x},
                             {mixed.y + turn.y, mixed.x - turn.x, 1 - square.x - square.y}};
}

SCREE_INLINE scree_wide3 axes_apply(const scree_wide_axes *axes, scree_wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(wide3_scale(axes->x, v.x), axes->y, v.y), axes->z,
                            v.z);
}

SCREE_INLINE scree_wide3 axes_unapply(const scree_wide_axes *axes, scree_wide3 v)
{
    return (scree_wide3){wide3_dot(axes->x, v), wide3_dot(axes->y, v), wide3_dot(axes->z, v)};
}

SCREE_INLINE scree_wide_axes axes_abs(const scree_wide_axes *axes)
{
    return (scree_wide_axes){wide3_abs(axes->x), wide3_abs(axes->y), wide3_abs(axes->z)};
}

SCREE_INLINE scree_wide_transform wide_transform_invert(scree_wide_transform t)
{
    return (scree_wide_transform){wide_unrotate(t.rotation, wide3_negate(t.position)),
                                  wide_quat_conjugate(t.rotation)};
}

#endif
