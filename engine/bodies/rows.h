/* What the step reads of a body: one array a field, each item one or two 16-byte rows, so that a
 * kernel gathers eight bodies with a transpose. */
#ifndef SCREE_BODIES_ROWS_H
#define SCREE_BODIES_ROWS_H

#include "bodies/cell.h"
#include "math/wide.h"
#include "shapes/form.h"

#include <scree/body.h>

typedef struct scree_velocity {
    _Alignas(32) scree_vec3 linear;
    float inverse_mass;
    scree_vec3 angular;
    float radius; /* of the sphere about the position that holds the body */
} scree_velocity;

/* The box about the position that, grown by `rounding`, is the body or holds it. */
typedef struct scree_extent {
    scree_vec3 core;
    float rounding;
} scree_extent;

typedef struct scree_surface {
    float friction_root; /* the product of two is the pair's friction */
    float restitution;
    float size;   /* the inner radius, which tolerances scale with */
    float travel; /* how far the position may move in this step, and its cohesion reach */
} scree_surface;

enum scree_body_flags {
    SCREE_KIND_BITS = 7, /* the scree_form_kind */
    SCREE_IS_KINEMATIC = 1 << 3,
    SCREE_IS_STATIC = 1 << 4,
    SCREE_IS_ANCHORED = SCREE_IS_KINEMATIC | SCREE_IS_STATIC,
    SCREE_IS_BULLET = 1 << 5,
    SCREE_IS_UNSWEPT = 1 << 6, /* speculative or discrete */
    SCREE_IS_DISCRETE = 1 << 7,
    SCREE_IS_SENSOR = 1 << 8,
    SCREE_IS_ANISOTROPIC = 1 << 9, /* its principal moments differ, and it may tumble */
    SCREE_IS_FROZEN = 1 << 10,     /* only within the step that finds it so */
    /* Each of these sends the step to the body's slot. Without them it never goes there. */
    SCREE_HAS_EVENTS = 1 << 11,
    SCREE_HAS_FILTER = 1 << 12, /* a category, mask or group other than the default */
    SCREE_IS_DAMPED = 1 << 13,  /* damping, a gravity scale other than 1, or a locked axis */
    SCREE_HAS_FORCE = 1 << 14,
    SCREE_HAS_ROLLING = 1 << 15, /* or SCREE_HAS_MATERIAL */
    SCREE_HAS_JOINTS = 1 << 16,
    SCREE_HAS_BOUNCE = 1 << 17,
    /* These send it to the body's traits; see traits.h. */
    SCREE_HAS_INERTIA = 1 << 18, /* other than its shape's */
    SCREE_HAS_LOCKS = 1 << 19,   /* and is dynamic */
    SCREE_IS_ONE_WAY = 1 << 20,
    SCREE_IS_OFF_CENTRE = 1 << 21, /* dynamic, with a centre of mass that was given */
    /* A sphere with any of these is more than the kernel for two spheres knows of. */
    SCREE_IS_NO_PLAIN_BALL = SCREE_KIND_BITS | SCREE_IS_ANCHORED | SCREE_HAS_INERTIA |
                             SCREE_HAS_LOCKS | SCREE_IS_ONE_WAY,
    SCREE_HAS_MOVED = 1 << 22, /* in the last step */
    /* A dynamic body's refinement; see islands/refinement.h. */
    SCREE_LEVEL_SHIFT = 23,
    SCREE_LEVELS = 16,
    SCREE_LEVEL_BITS = (SCREE_LEVELS - 1) << SCREE_LEVEL_SHIFT,
    SCREE_TREND_SHIFT = 27,
    SCREE_TREND_BITS = 7 << SCREE_TREND_SHIFT,
    SCREE_IS_UNRESOLVED = 1 << 30,
    SCREE_REFINEMENT_BITS = SCREE_LEVEL_BITS | SCREE_TREND_BITS | SCREE_IS_UNRESOLVED
};

/* It has more than its row and its rolling resistance tell; see solver/materials.h. */
#define SCREE_HAS_MATERIAL 0x80000000U

typedef struct scree_tag {
    uint32_t slot; /* the body's lasting identity */
    uint32_t flags;
    uint32_t shape; /* an index in the shape store, or SCREE_IN_TRAITS and one among those */
    float reach;    /* radius + travel + half the margin: bodies further apart cannot meet */
} scree_tag;

/* The still_time of a body that was put to sleep by hand. */
#define SCREE_NEVER_STILL (-1.0F)

/* What a body remembers from step to step. */
typedef struct scree_history {
    struct scree_link *links; /* the pairs that it found; see narrowphase/contact_cache.h */
    uint32_t link_count;
    float still_time; /* s */
} scree_history;

/* A dynamic body's position is its centre of mass. Any other's is its shape's origin. */
#define SCREE_BODY_FIELDS(FIELD)                                                                   \
    FIELD(scree_velocity, velocity)                                                                \
    FIELD(scree_point, position)                                                                   \
    FIELD(scree_quat, rotation)                                                                    \
    FIELD(scree_extent, extent)                                                                    \
    FIELD(scree_surface, surface)                                                                  \
    FIELD(scree_tag, tag)                                                                          \
    FIELD(scree_history, history)

/* Awake bodies are the rows from 0, and resting ones (static or asleep) those from first_resting.
 */
typedef struct scree_rows {
#define FIELD(type, name) type *name; /* NOLINT(bugprone-macro-parentheses) */
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
    uint32_t first_resting;
    const scree_cell *cell; /* NULL unless space is periodic */
} scree_rows;

/* One body, taken out of the arrays. */
typedef struct scree_row {
#define FIELD(type, name) type name;
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
} scree_row;

SCREE_INLINE void rows_copy(const scree_rows *to, size_t at, const scree_rows *from, size_t row)
{
#define FIELD(type, name) to->name[at] = from->name[row];
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
}

static inline scree_row rows_read(const scree_rows *from, size_t at)
{
    scree_row row;
#define FIELD(type, name) row.name = from->name[at];
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
    return row;
}

static inline void rows_write(const scree_rows *to, size_t at, const scree_row *row)
{
#define FIELD(type, name) to->name[at] = row->name;
    SCREE_BODY_FIELDS(FIELD)
#undef FIELD
}

static inline scree_form_kind flags_kind(uint32_t flags)
{
    return (scree_form_kind)(flags & SCREE_KIND_BITS);
}

static inline uint32_t flags_level(uint32_t flags)
{
    return (flags & SCREE_LEVEL_BITS) >> SCREE_LEVEL_SHIFT;
}

_Static_assert(sizeof(scree_velocity) == 32 && sizeof(scree_extent) == 16 &&
                   sizeof(scree_surface) == 16 && sizeof(scree_tag) == 16,
               "kernels gather these as whole rows");

/* From a's position to b's, or in a periodic cell to that of the image of b that a may meet. */
static inline scree_vec3 rows_offset(const scree_rows *rows, uint32_t a, uint32_t b)
{
    if (SCREE_RARELY(rows->cell)) {
        return point_sub(scree_cell_offset(rows, a, b), (scree_point){0, 0, 0});
    }
    return point_sub(rows->position[b], rows->position[a]);
}

/* `at_b`, a place of b, moved to the image that a may meet from `at_a`. */
static inline scree_point rows_beside(const scree_rows *rows, uint32_t a, scree_point at_a,
                                      uint32_t b, scree_point at_b)
{
    if (SCREE_RARELY(rows->cell)) {
        scree_point shift = scree_cell_shift(rows, a, at_a, b, at_b);
        return (scree_point){at_b.x + shift.x, at_b.y + shift.y, at_b.z + shift.z};
    }
    return at_b;
}

/* Brings a body that has been placed into the periodic cell, if there is one. */
static inline void rows_admit(const scree_rows *rows, uint32_t row)
{
    if (rows->cell) {
        scree_cell_admit(rows, row);
    }
}

/* One body's whole velocity as a vector. Its lanes are the fields, and not eight bodies. */
typedef scree_eight scree_velocity_row;

_Static_assert(sizeof(scree_velocity_row) == sizeof(scree_velocity),
               "a velocity is loaded and stored as one vector");

SCREE_INLINE scree_velocity_row velocity_load(const scree_velocity *velocity)
{
    return *(const scree_velocity_row *)velocity;
}

SCREE_INLINE void velocity_store(scree_velocity *velocity, scree_velocity_row row)
{
    *(scree_velocity_row *)velocity = row;
}

/* The same fields, eight bodies at a time. */

typedef struct scree_wide_velocity {
    scree_wide3 linear;
    scree_lanes inverse_mass;
    scree_wide3 angular;
    scree_lanes radius;
} scree_wide_velocity;

typedef struct scree_wide_extent {
    scree_wide3 core;
    scree_lanes rounding;
} scree_wide_extent;

typedef struct scree_wide_surface {
    scree_lanes friction_root, restitution, size, travel;
} scree_wide_surface;

typedef struct scree_wide_tag {
    scree_ints slot, flags, shape;
    scree_lanes reach;
} scree_wide_tag;

/* gather_offset() for rows that have a cell. */
void SCREE_WIDE(scree_gather_cell_offset)(scree_wide3 *offset, const scree_rows *rows,
                                          const uint32_t *a, const uint32_t *b);

/* rows_offset() for each a and its b. */
SCREE_INLINE scree_wide3 gather_offset(const scree_rows *rows, const uint32_t *a, const uint32_t *b)
{
    if (SCREE_RARELY(rows->cell)) {
        scree_wide3 offset;
        SCREE_WIDE(scree_gather_cell_offset)(&offset, rows, a, b);
        return offset;
    }
    return wide3_between(rows->position, b, rows->position, a);
}

/* The linear velocity and the inverse mass. */
SCREE_INLINE scree_wide4 gather_linear(const scree_velocity *velocities, const uint32_t *at)
{
    return wide4_gather(&velocities->linear, sizeof *velocities, at);
}

/* The angular velocity and the radius. */
SCREE_INLINE scree_wide4 gather_angular(const scree_velocity *velocities, const uint32_t *at)
{
    return wide4_gather(&velocities->angular, sizeof *velocities, at);
}

SCREE_INLINE scree_wide_velocity gather_velocity(const scree_velocity *velocities,
                                                 const uint32_t *at)
{
    scree_wide8 rows = wide8_gather(velocities, at);
    return (scree_wide_velocity){wide3_of(rows.first), rows.first.w, wide3_of(rows.second),
                                 rows.second.w};
}

SCREE_INLINE void scatter_linear(scree_velocity *velocities, const uint32_t *at, scree_wide4 linear)
{
    wide4_scatter(&velocities->linear, sizeof *velocities, at, linear);
}

SCREE_INLINE void scatter_angular(scree_velocity *velocities, const uint32_t *at,
                                  scree_wide4 angular)
{
    wide4_scatter(&velocities->angular, sizeof *velocities, at, angular);
}

SCREE_INLINE void scatter_velocity(scree_velocity *velocities, const uint32_t *at,
                                   const scree_wide_velocity *value)
{
    wide8_scatter(velocities, at, wide4_of(value->linear, value->inverse_mass),
                  wide4_of(value->angular, value->radius));
}

SCREE_INLINE scree_wide_extent gather_extent(const scree_rows *rows, const uint32_t *at)
{
    scree_wide4 row = SCREE_GATHER(rows->extent, at);
    return (scree_wide_extent){wide3_of(row), row.w};
}

SCREE_INLINE scree_wide_surface gather_surface(const scree_rows *rows, const uint32_t *at)
{
    scree_wide4 row = SCREE_GATHER(rows->surface, at);
    return (scree_wide_surface){row.x, row.y, row.z, row.w};
}

SCREE_INLINE scree_wide_tag gather_tag(const scree_rows *rows, const uint32_t *at)
{
    scree_wide4 row = SCREE_GATHER(rows->tag, at);
    return (scree_wide_tag){(scree_ints)row.x, (scree_ints)row.y, (scree_ints)row.z, row.w};
}

#endif
