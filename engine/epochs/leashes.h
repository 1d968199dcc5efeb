/* How far each body may move in an epoch, and has. */
#ifndef SCREE_EPOCHS_LEASHES_H
#define SCREE_EPOCHS_LEASHES_H

#include "epochs/epoch.h"

/* Whether a kept manifold follows it. Under a curved body, one is made anew at almost any turn. */
static inline bool has_flat_faces(uint32_t flags)
{
    scree_form_kind kind = flags_kind(flags);
    return kind == SCREE_FORM_BOX || kind == SCREE_FORM_HULL || kind == SCREE_FORM_PLANE;
}

static inline float leash_length(const scree_bodies *bodies, uint32_t row)
{
    float size = bodies->rows.surface[row].size;
    float length = SCREE_LEASH_MARGINS * margin_for(size);
    return has_flat_faces(bodies->rows.tag[row].flags)
               ? float_min(length, SCREE_LEASH_SLOPS * slop_for(size, bodies->fall))
               : length;
}

/* Whether a link is right for as long as both bodies are calm. Two balls have no geometry to go
 * stale, and a manifold is good while both leashes are within the smaller body's tolerance. */
static inline bool lasts_while_calm(const scree_pending_contact *contact,
                                    const scree_bodies *bodies)
{
    uint32_t own = bodies->rows.tag[contact->owner].flags;
    uint32_t other = bodies->rows.tag[contact->other].flags;
    if (code_kind(contact->link.code) == SCREE_CONTACT_SPHERES) {
        return true;
    }
    if (!has_flat_faces(own) || !has_flat_faces(other) || (own | other) & SCREE_IS_ONE_WAY ||
        !manifold_lasts(contact->record)) {
        return false;
    }
    float first = leash_length(bodies, contact->owner);
    float second = leash_length(bodies, contact->other);
    /* An anchored body does not move, but a small one still sets the pair's margin. */
    second = other & SCREE_IS_ANCHORED ? float_min(second, first) : second;
    return float_max(first, second) <= SCREE_UNEVEN_LEASHES * float_min(first, second);
}

/* Whether an epoch would pay, by a sample of the sorted bodies and their last links. */
bool scree_epoch_seems_worthwhile(const scree_bodies *bodies, float dt);

/* Once a block is sorted: gives its bodies new leashes, or those of the last step. Lets loose and
 * lists those that this step may take too far. */
void scree_tie_leashes(scree_epoch *epoch, const scree_colliding *scene, uint32_t block,
                       scree_epoch_part part);

/* After the solve, for dynamic bodies. */
void scree_pay_out_leashes(const scree_epoch *epoch, const scree_bodies *bodies,
                           const scree_velocity *shifts, scree_range rows);

#endif
