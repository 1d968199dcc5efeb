#include "epochs/leashes.h"

#include "bodies/state.h"

/* How far a turn, or a spin, takes any of its surface. */
SCREE_INLINE float swing_of(const scree_rows *rows, uint32_t row, scree_vec3 turn)
{
    return rows->tag[row].flags & (SCREE_KIND_BITS | SCREE_IS_OFF_CENTRE)
               ? vec3_length(turn) * (rows->velocity[row].radius - rows->extent[row].rounding)
               : 0;
}

/* Its pairs may change although it does not move: a force turns its box, a joint parts two bodies,
 * and neither a discrete pair nor one of compounds has a link for all of a margin. */
SCREE_INLINE bool is_never_calm(uint32_t flags)
{
    return flags & (SCREE_HAS_FORCE | SCREE_HAS_JOINTS | SCREE_IS_DISCRETE | SCREE_IS_FROZEN) ||
           flags_kind(flags) == SCREE_FORM_COMPOUND;
}

static bool seems_calm(const scree_bodies *bodies, uint32_t row, float dt)
{
    const scree_rows *rows = &bodies->rows;
    const scree_velocity *velocity = &rows->velocity[row];
    if (rows->tag[row].flags & SCREE_IS_KINEMATIC) {
        return velocity_is_zero(velocity);
    }
    float speed = vec3_length(velocity->linear) + swing_of(rows, row, velocity->angular);
    return !is_never_calm(rows->tag[row].flags) &&
           SCREE_SHORTEST_EPOCH * speed * dt <= leash_length(bodies, row);
}

static bool seems_kept(const scree_bodies *bodies, uint32_t row)
{
    const scree_history *history = &bodies->rows.history[row];
    for (uint32_t i = 0; i < history->link_count; i++) {
        if (bodies_slot_lives(bodies, history->links[i].other)) {
            scree_pending_contact contact = link_as_pending(bodies, row, &history->links[i]);
            if (!lasts_while_calm(&contact, bodies)) {
                return false;
            }
        }
    }
    return true;
}

bool scree_epoch_seems_worthwhile(const scree_bodies *bodies, float dt)
{
    uint32_t size = sample_size(bodies->awake_count);
    uint32_t loose = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < size && loose * SCREE_BODIES_PER_LOOSE <= size; i++) {
        uint32_t row = sample_index(i, size, bodies->awake_count);
        loose += !seems_calm(bodies, row, dt);
        kept += seems_kept(bodies, row);
    }
    return loose * SCREE_BODIES_PER_LOOSE <= size &&
           (float)kept > SCREE_LEAST_KEPT_SHARE * (float)size;
}

static scree_leash new_leash(const scree_bodies *bodies, uint32_t row)
{
    uint32_t flags = bodies->rows.tag[row].flags;
    return (scree_leash){.slack = flags & SCREE_IS_KINEMATIC ? 0 : leash_length(bodies, row),
                         .home = row,
                         .level = (uint8_t)flags_level(flags)};
}

/* Its links were made for a travel of `fall`, so any other is taken from its slack. */
SCREE_INLINE bool stays_calm(const scree_leash *leash, const scree_rows *rows, uint32_t row,
                             float fall, float dt)
{
    uint32_t flags = rows->tag[row].flags;
    if (SCREE_RARELY(flags & SCREE_IS_KINEMATIC)) {
        return velocity_is_zero(&rows->velocity[row]);
    }
    float reach = fabsf(rows->surface[row].travel - fall) +
                  swing_of(rows, row, rows->velocity[row].angular) * dt;
    return reach <= leash->slack && !is_never_calm(flags) && flags_level(flags) == leash->level;
}

void scree_tie_leashes(scree_epoch *epoch, const scree_colliding *scene, uint32_t block,
                       scree_epoch_part part)
{
    const scree_rows rows = scene->bodies->rows;
    const scree_sort_item *sorted = scene->broadphase->order.sorted;
    const scree_leash *before = epoch->leashes[epoch->side].items;
    scree_range range = scene->broadphase->tree.blocks.items[block].items;
    scree_leash *leashes = epoch_leashes(epoch);
    uint32_t *loose = epoch->loose.items + range.first;
    uint32_t loose_count = 0;
    for (uint32_t row = range.first; row < range.end; row++) {
        scree_leash *leash = &leashes[row];
        *leash =
            part == SCREE_OPENS_EPOCH ? new_leash(scene->bodies, row) : before[sorted[row].value];
        epoch->rows.items[leash->home] = row;
        if (leash->is_loose || !stays_calm(leash, &rows, row, epoch->fall, scene->step->dt)) {
            leash_let_loose(leash);
            loose[loose_count++] = row;
        }
    }
    epoch->blocks.items[block].loose_count = loose_count;
}

void scree_pay_out_leashes(const scree_epoch *epoch, const scree_bodies *bodies,
                           const scree_velocity *shifts, scree_range rows)
{
    scree_leash *leashes = epoch_leashes(epoch);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        leashes[row].slack -=
            vec3_length(shifts[row].linear) + swing_of(&bodies->rows, row, shifts[row].angular);
    }
}
