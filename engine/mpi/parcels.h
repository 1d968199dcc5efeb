/* What ranks send each other before a step. Jobs take notes of what must go where; the notes are
 * packed into parcels, which name bodies by their identities. */
#ifndef SCREE_MPI_PARCELS_H
#define SCREE_MPI_PARCELS_H

#include "mpi/domain.h"

/* With what a note's `a`, `b` and `data` are. */
enum scree_parcel_kind {
    SCREE_PARCEL_BODY,    /* a slot, and whether it is leaving the receiver's reach */
    SCREE_PARCEL_CONTACT, /* the slots of A and B, and a link */
    SCREE_PARCEL_JOINT,   /* those of its bodies, and its scree_joint_slot */
    SCREE_PARCEL_TOUCH,   /* those of a pair that is owed an END */
    SCREE_PARCEL_OVERLAP, /* those of a sensor and a body that are owed an EXIT */
    SCREE_PARCEL_CLAIM    /* a ghost's slot, its use (claims.c), and NULL or its scree_load */
};

typedef struct scree_parcel {
    uint32_t kind, size; /* with what follows */
    uint64_t a, b;       /* identities, where the note has slots */
} scree_parcel;

typedef struct scree_body_parcel {
    scree_parcel head;
    scree_body_def def;
    scree_point position; /* as in its row, which the definition's would round */
    scree_push push;
    uint32_t flags;
    int32_t rank;
    float span;
} scree_body_parcel;

typedef struct scree_contact_parcel {
    scree_parcel head;
    uint64_t code;
    char contents[]; /* code_size() bytes */
} scree_contact_parcel;

typedef struct scree_joint_parcel {
    scree_parcel head;
    scree_joint_slot joint;
} scree_joint_parcel;

typedef struct scree_load_parcel {
    scree_parcel head;
    scree_load load;
} scree_load_parcel;

static inline scree_status notes_add(scree_notes *notes, scree_note note, scree_arena *store)
{
    SCREE_TRY(SCREE_EXTEND(store, notes, 1));
    notes->items[notes->count++] = note;
    return SCREE_OK;
}

typedef scree_status (*scree_note_taker)(scree_domain *domain, const void *context,
                                         scree_range items, scree_notes *notes);

/* Runs `take` over `count` items in parallel, and appends its notes in their order. */
scree_status scree_take_notes(scree_domain *domain, size_t count, scree_note_taker take,
                              const void *context, scree_notes *notes);

/* Appends a note, whose `a` is the slot, for each body whose marks in `mask` are `wanted`. */
scree_status scree_note_marked(scree_domain *domain, uint32_t mask, uint32_t wanted,
                               scree_notes *notes);

/* Sorts the notes by rank, and makes their parcels. */
scree_status scree_pack(scree_domain *domain, scree_notes *notes, scree_mail *mail);

/* Collective: packs and delivers them, unless `status` is a failure. */
scree_status scree_send(scree_domain *domain, scree_status status, scree_notes *notes,
                        scree_mail *received);

/* The parcel at `*place` bytes into the mail, which it moves on; or NULL at the end. */
static inline const scree_parcel *mail_next(const scree_mail *mail, size_t *place)
{
    if (*place >= peers_total(&mail->peers)) {
        return NULL;
    }
    const scree_parcel *parcel = (const void *)(mail->bytes + *place);
    *place += parcel->size;
    return parcel;
}

#endif
