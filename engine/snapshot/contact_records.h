/* How the records of narrowphase/contact_cache.h are stored. The stored fields and their order are
 * fixed by the format; the members that they map to are not. */
#ifndef SCREE_SNAPSHOT_CONTACT_RECORDS_H
#define SCREE_SNAPSHOT_CONTACT_RECORDS_H

#include "narrowphase/contact_cache.h"
#include "snapshot/bytes.h"

_Static_assert(SCREE_CONTACT_GAP == 0 && SCREE_CONTACT_SPHERES == 1 &&
                   SCREE_CONTACT_ONE_POINT == 2 && SCREE_CONTACT_TWO_POINTS == 3 &&
                   SCREE_CONTACT_FOUR_POINTS == 4 && SCREE_LINK_OWNER_IS_B == 8 &&
                   SCREE_LINK_PIECES == 16 && SCREE_LINK_ROLLING == 32 &&
                   SCREE_LINK_FLAG_BITS == 63,
               "A link's flags are stored as they are. If they change, translate them here.");

/* A scree_pieces. */
typedef struct scree_stored_pieces {
    uint32_t a, b; /* pieces_key(), and B's piece */
    scree_manifold_hint hint;
} scree_stored_pieces;

#define SCREE_PIECES_FIELDS(FIELD)                                                                 \
    FIELD(u32, a)                                                                                  \
    FIELD(u32, b)                                                                                  \
    FIELD(u8, hint.count)                                                                          \
    FIELD(u8, hint.a[0])                                                                           \
    FIELD(u8, hint.a[1])                                                                           \
    FIELD(u8, hint.a[2])                                                                           \
    FIELD(u8, hint.b[0])                                                                           \
    FIELD(u8, hint.b[1])                                                                           \
    FIELD(u8, hint.b[2])

/* Of scree_cached_spheres. */
#define SCREE_BALL_FIELDS(FIELD) FIELD(vec3, force) FIELD(vec3, mean_force)

/* Of scree_cached_manifold: what a gap has, what one between pieces adds, and the rest of a
 * contact. */
#define SCREE_GAP_FIELDS(FIELD) FIELD(vec3, offset) FIELD(f32, distance) FIELD(quat, rotation)
#define SCREE_NORMAL_FIELDS(FIELD) FIELD(vec3, normal)
#define SCREE_LOAD_FIELDS(FIELD)                                                                   \
    FIELD(f32, sag) FIELD(vec3, friction) FIELD(f32, twist) FIELD(vec3, mean_force)
#define SCREE_POINT_K_FIELDS(FIELD)                                                                \
    FIELD(vec3, points[k].arm)                                                                     \
    FIELD(f32, points[k].base)                                                                     \
    FIELD(f32, forces[k])                                                                          \
    FIELD(f32, mean_forces[k])

/* Of scree_rolling. */
#define SCREE_ROLLING_FIELDS(FIELD) FIELD(vec3, torque)

#define SCREE_BOND_FIELDS(FIELD) FIELD(f32, bonded) FIELD(vec3, mean_torque)

/* In a stored code: the bond's fields follow the record. Without them there is no bond, and the
 * mean torque is the last. */
enum { SCREE_STORED_BOND = SCREE_LINK_FLAG_BITS + 1 };

/* The same for a manifold's mean twist, which follows its points. */
enum { SCREE_STORED_TWIST = 2 * SCREE_STORED_BOND };

SCREE_RECORD(bond, scree_rolling, SCREE_BOND_FIELDS)
SCREE_RECORD(pieces, scree_stored_pieces, SCREE_PIECES_FIELDS)
SCREE_RECORD(ball, scree_cached_spheres, SCREE_BALL_FIELDS)
SCREE_RECORD(rolling, scree_rolling, SCREE_ROLLING_FIELDS)

/* The one walk over a manifold's fields, with FIELD as one of the verbs of bytes.h. */
#define SCREE_VISIT_MANIFOLD(FIELD, code)                                                          \
    SCREE_GAP_FIELDS(FIELD)                                                                        \
    if (code_kind(code) != SCREE_CONTACT_GAP || (code)&SCREE_LINK_PIECES) {                        \
        SCREE_NORMAL_FIELDS(FIELD)                                                                 \
    }                                                                                              \
    if (code_kind(code) != SCREE_CONTACT_GAP) {                                                    \
        SCREE_LOAD_FIELDS(FIELD)                                                                   \
        for (int k = 0; k < kind_points(code_kind(code)); k++) {                                   \
            SCREE_POINT_K_FIELDS(FIELD)                                                            \
        }                                                                                          \
        if ((code)&SCREE_STORED_TWIST) {                                                           \
            FIELD(f32, mean_twist)                                                                 \
        }                                                                                          \
    }

/* The record itself and its rolling torque, but not its pieces. */
SCREE_INLINE void put_record(scree_writer *out, uint32_t code, const void *record)
{
    if (code_kind(code) == SCREE_CONTACT_SPHERES) {
        put_ball(out, *(const scree_cached_spheres *)record);
    } else {
        const scree_cached_manifold *from = record;
        SCREE_VISIT_MANIFOLD(SCREE_PUT_FIELD, code)
    }
    if (code_suffix_size(code) > 0) {
        put_rolling(out, *record_rolling(record, code_kind(code)));
    }
    if (code_suffix_size(code) > 0 && code & SCREE_STORED_BOND) {
        put_bond(out, *record_rolling(record, code_kind(code)));
    }
}

/* Members that are not stored must be zero already. */
SCREE_INLINE void get_record(scree_reader *in, uint32_t code, void *record)
{
    if (code_kind(code) == SCREE_CONTACT_SPHERES) {
        *(scree_cached_spheres *)record = get_ball(in);
    } else {
        scree_cached_manifold *to = record;
        SCREE_VISIT_MANIFOLD(SCREE_GET_FIELD, code)
        if (code_kind(code) != SCREE_CONTACT_GAP && !(code & SCREE_STORED_TWIST)) {
            to->mean_twist = to->twist;
        }
    }
    if (code_suffix_size(code) > 0) {
        scree_vec3 torque = get_rolling(in).torque;
        scree_rolling *rolling = record_rolling(record, code_kind(code));
        *rolling = code & SCREE_STORED_BOND ? get_bond(in) : (scree_rolling){.mean_torque = torque};
        rolling->torque = torque;
    }
}

#endif
