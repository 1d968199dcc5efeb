/* What a pair remembers from step to step. The body that found the pair, its owner, has a link to a
 * record. A body's links are contiguous, as are its records, and each link holds the distance to
 * its record, so both can be copied or saved as they are. Next step the pair is looked up among the
 * links of its two bodies, which is five times quicker than a hash table.
 *
 * A is the pair's static or kinematic body; else the one of the later kind; else the lower slot,
 * or as part_order() says.
 * Forces act on B, and are forces rather than impulses so that they outlast a change of dt. */
#ifndef SCREE_NARROWPHASE_CONTACT_CACHE_H
#define SCREE_NARROWPHASE_CONTACT_CACHE_H

#include "bodies/rows.h"
#include "geometry/collide.h"
#include "geometry/wide_manifold.h"
#include "shapes/mesh.h"

typedef enum scree_contact_kind {
    SCREE_CONTACT_GAP,     /* no contact: the head of a manifold, to tell when to look again */
    SCREE_CONTACT_SPHERES, /* two dynamic spheres */
    SCREE_CONTACT_ONE_POINT,
    SCREE_CONTACT_TWO_POINTS,
    SCREE_CONTACT_FOUR_POINTS
} scree_contact_kind;

enum scree_link_code {
    SCREE_LINK_KIND_BITS = 7,
    SCREE_LINK_OWNER_IS_B = 1 << 3,
    SCREE_LINK_PIECES = 1 << 4,  /* a scree_pieces comes just before the record */
    SCREE_LINK_ROLLING = 1 << 5, /* a scree_rolling comes just after it, unless it is a gap */
    SCREE_LINK_OFFSET_SHIFT = 6,
    SCREE_LINK_FLAG_BITS = (1 << SCREE_LINK_OFFSET_SHIFT) - 1
};

/* Links to the same body, one for each pair of pieces, are adjacent and in rising order of piece.
 */
typedef struct scree_link {
    uint32_t other; /* a slot */
    uint32_t code;  /* the bits above, then the record's offset from this link, in links */
} scree_link;

/* A link's offset reaches this far. */
#define SCREE_MOST_LINK_BYTES (sizeof(scree_link) << (32 - SCREE_LINK_OFFSET_SHIFT))

/* Kernels read whole vectors, so this many bytes after the last record must be readable. */
enum { SCREE_CACHE_PADDING = 128 };

/* A ball pair's geometry is quicker found than fetched. Both vectors are in world axes. */
typedef struct scree_cached_spheres {
    scree_vec3 force;      /* in the last sub-step, less impacts: the warm start */
    scree_vec3 mean_force; /* over the step */
} scree_cached_spheres;

/* The `distance` of a manifold that is good for one step only. */
#define SCREE_ONE_STEP (-SCREE_HUGE)

typedef struct scree_cached_point {
    scree_vec3 arm; /* from B's position to its surface, in B's axes */
    /* The separation is base + normal . (B's position + arm - A's position), in world axes, or in a
     * one-step manifold `base` itself. SCREE_UNUSED: no point. */
    float base;
} scree_cached_point;

/* Only as many points are stored as the kind has. */
typedef struct scree_cached_manifold {
    /* B in A's frame, and their distance, when it was made. A one-step manifold's offset is instead
     * how far, in A's axes, B travels before the points meet. */
    scree_vec3 offset;
    float distance;
    scree_quat rotation; /* its w is negative if A was static or kinematic */

    scree_vec3 normal; /* in A's axes */
    float sag;         /* see solver/dents.h */

    scree_vec3 friction; /* in world axes, at the centre of the points */
    float twist;
    scree_vec3 mean_force;    /* of all the points, friction included, in world axes */
    float approach;           /* m/s, in a slice, or minus link_delay(). Any solve makes it 0 */
    float mean_twist, unused; /* see link_mean_twist() */
    float forces[SCREE_MAX_POINTS], mean_forces[SCREE_MAX_POINTS]; /* along the normal */
    scree_cached_point points[SCREE_MAX_POINTS];
} scree_cached_manifold;

static inline bool manifold_lasts(const scree_cached_manifold *manifold)
{
    return manifold->distance > SCREE_ONE_STEP;
}

enum { SCREE_PIECE_BITS = 26 };
_Static_assert(SCREE_MAX_TRIANGLES <= 1 << SCREE_PIECE_BITS, "a link names any triangle");

typedef struct scree_pieces {
    uint32_t a : SCREE_PIECE_BITS;
    uint32_t image : 32 - SCREE_PIECE_BITS; /* in which B meets it; see cell_image_shift() */
    uint32_t b;
    scree_manifold_hint hint;
} scree_pieces;

/* A's piece and its image as one number, by which links are ordered. */
static inline uint32_t pieces_key(const scree_pieces *pieces)
{
    return (uint32_t)pieces->image << SCREE_PIECE_BITS | pieces->a;
}

/* Leaves the hint alone. */
static inline void pieces_name(scree_pieces *pieces, uint32_t key, uint32_t b)
{
    pieces->a = key & ((1U << SCREE_PIECE_BITS) - 1);
    uint32_t image_index = key >> SCREE_PIECE_BITS;
    pieces->image = image_index & 63U;
    pieces->b = b;
}

static inline scree_pieces pieces_of(uint32_t key, uint32_t b)
{
    scree_pieces pieces = {0};
    pieces_name(&pieces, key, b);
    return pieces;
}

/* For a pair that resists rolling, or has any of solver/materials.h. */
typedef struct scree_rolling {
    scree_vec3 torque;      /* in world axes */
    float bonded;           /* 1 while its cohesion pulls, and else 0 */
    scree_vec3 mean_torque; /* over the step */
    float sharers;          /* until it is solved: the others that share its pull; see bonds.h */
} scree_rolling;

static inline scree_contact_kind code_kind(uint32_t code)
{
    return (scree_contact_kind)(code & SCREE_LINK_KIND_BITS);
}

static inline int kind_points(scree_contact_kind kind)
{
    return kind == SCREE_CONTACT_FOUR_POINTS ? 4 : (int)kind - SCREE_CONTACT_SPHERES;
}

static inline size_t code_prefix_size(uint32_t code)
{
    return code & SCREE_LINK_PIECES ? sizeof(scree_pieces) : 0;
}

/* A gap between pieces keeps its normal, to start the next search from. */
static inline size_t code_record_size(uint32_t code)
{
    static const uint8_t sizes[SCREE_LINK_KIND_BITS + 1] = {
        offsetof(scree_cached_manifold, normal), sizeof(scree_cached_spheres),
        offsetof(scree_cached_manifold, points[1]), offsetof(scree_cached_manifold, points[2]),
        sizeof(scree_cached_manifold)};
    bool gap_with_normal = (code & (SCREE_LINK_KIND_BITS | SCREE_LINK_PIECES)) == SCREE_LINK_PIECES;
    return gap_with_normal ? offsetof(scree_cached_manifold, friction) : sizes[code_kind(code)];
}

static inline size_t code_suffix_size(uint32_t code)
{
    return code & SCREE_LINK_ROLLING && code_kind(code) != SCREE_CONTACT_GAP ? sizeof(scree_rolling)
                                                                             : 0;
}

static inline size_t code_size(uint32_t code)
{
    return code_prefix_size(code) + code_record_size(code) + code_suffix_size(code);
}

static inline void *link_record(const scree_link *link)
{
    return (void *)(link + (link->code >> SCREE_LINK_OFFSET_SHIFT));
}

static inline scree_pieces *record_pieces(const void *record)
{
    return (scree_pieces *)record - 1;
}

static inline scree_rolling *record_rolling(const void *record, scree_contact_kind kind)
{
    return (scree_rolling *)((char *)record + code_record_size(kind));
}

static inline float total_force(const float forces[SCREE_MAX_POINTS])
{
    return (forces[0] + forces[1]) + (forces[2] + forces[3]);
}

/* How hard the bodies pushed each other in the last step that moved them, in newtons. */
static inline float link_load(const scree_link *link)
{
    if (code_kind(link->code) == SCREE_CONTACT_SPHERES) {
        const scree_cached_spheres *record = link_record(link);
        return vec3_largest(vec3_abs(record->mean_force));
    }
    return total_force(((const scree_cached_manifold *)link_record(link))->mean_forces);
}

/* Of a manifold that bore a load: from B's position to the centre of that, in B's axes. */
static inline scree_vec3 link_load_arm(const scree_link *link)
{
    const scree_cached_manifold *manifold = link_record(link);
    scree_vec3 arm = vec3_splat(0);
    for (int k = 0; k < kind_points(code_kind(link->code)); k++) {
        arm = vec3_add_scaled(arm, manifold->points[k].arm,
                              manifold->mean_forces[k] / link_load(link));
    }
    return arm;
}

/* The share of the step at which a lasting manifold's arms held, on average. It is zero unless the
 * step was taken in slices; see continuous/splice.c. */
static inline float link_delay(const scree_link *link)
{
    if (code_kind(link->code) == SCREE_CONTACT_SPHERES) {
        return 0;
    }
    return float_max(-((const scree_cached_manifold *)link_record(link))->approach, 0);
}

/* On B. */
static inline scree_vec3 *link_mean_force(const scree_link *link)
{
    void *record = link_record(link);
    return code_kind(link->code) == SCREE_CONTACT_SPHERES
               ? &((scree_cached_spheres *)record)->mean_force
               : &((scree_cached_manifold *)record)->mean_force;
}

/* N m about the normal, over the step. A lone point has none, and does not store it. */
static inline float link_mean_twist(const scree_link *link)
{
    const scree_cached_manifold *manifold = link_record(link);
    return kind_points(code_kind(link->code)) > 1 ? manifold->mean_twist : 0;
}

static inline bool link_bore_load(const scree_link *link)
{
    return code_kind(link->code) != SCREE_CONTACT_GAP && link_load(link) > 0;
}

/* Whether its manifold was made further along the pair's path. */
static inline bool link_lay_ahead(const scree_link *link)
{
    const scree_cached_manifold *manifold = link_record(link);
    return code_kind(link->code) > SCREE_CONTACT_SPHERES && !manifold_lasts(manifold) &&
           !vec3_is_zero(manifold->offset);
}

/* A look ahead that has lost sight of the other body leaves a gap, which proves nothing: it may
 * have ended behind that body. */
static inline bool record_lost_sight(uint32_t code, const scree_cached_manifold *record)
{
    return code_kind(code) == SCREE_CONTACT_GAP && !manifold_lasts(record);
}

static inline scree_rolling *link_rolling(const scree_link *link)
{
    return record_rolling(link_record(link), code_kind(link->code));
}

static inline void link_point_to(scree_link *link, uint32_t code, const void *record)
{
    uint32_t offset = (uint32_t)((const scree_link *)record - link);
    link->code = (code & SCREE_LINK_FLAG_BITS) | offset << SCREE_LINK_OFFSET_SHIFT;
}

/* These two are for a body that has links. */
SCREE_INLINE const char *history_records(const scree_history *history)
{
    return (const char *)link_record(history->links) - code_prefix_size(history->links->code);
}

SCREE_INLINE size_t history_record_bytes(const scree_history *history)
{
    const scree_link *last = history->links + history->link_count - 1;
    const char *start = (const char *)link_record(last) - code_prefix_size(last->code);
    return (size_t)(start - history_records(history)) + code_size(last->code);
}

static inline size_t history_bytes(const scree_history *history)
{
    return history->link_count > 0
               ? history->link_count * sizeof(scree_link) + history_record_bytes(history)
               : 0;
}

/* It may write a little past them, where the next ones or the padding go. */
SCREE_INLINE void copy_records(char *to, const char *from, size_t size)
{
    enum { AHEAD = 1024 }; /* bytes */
    size_t done = 0;
    do {
        __builtin_prefetch(to + done + AHEAD);
        lanes_store(to + done, lanes_load(from + done));
        done += sizeof(scree_lanes);
    } while (done < size);
}

/* Returns the end of the copy, which begins at `place`. */
static inline char *link_copy(scree_link *to, char *place, const scree_link *from)
{
    size_t prefix = code_prefix_size(from->code);
    memcpy(place, (const char *)link_record(from) - prefix, code_size(from->code));
    to->other = from->other;
    link_point_to(to, from->code, place + prefix);
    return place + code_size(from->code);
}

#endif
