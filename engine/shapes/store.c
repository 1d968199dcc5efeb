#include "shapes/store.h"

#include "core/error.h"
#include "shapes/digest.h"

#include <inttypes.h>

scree_status scree_shape_store_find(const scree_shape_store *store, scree_shape shape,
                                    bool for_new_body, const char *field, uint32_t *index)
{
    *index = shape_store_lookup(store, shape, for_new_body);
    if (*index != SCREE_NONE) {
        return SCREE_OK;
    }
    if (shape.id == 0) {
        return scree_fail(SCREE_INVALID_HANDLE,
                          "%s is a null handle (id 0); it must be a shape of this world", field);
    }
    return scree_fail(SCREE_INVALID_HANDLE,
                      "%s (id 0x%" PRIx64 ") was destroyed or is not of this world; it must be a "
                      "live shape",
                      field, shape.id);
}

/* Gives the form a lasting home, and makes sure of slot `index`. */
static scree_form *adopt(scree_shape_store *store, scree_memory *memory, scree_form *form,
                         size_t index)
{
    scree_form *arena = scree_allocate(memory, sizeof *arena);
    if (!arena || SCREE_RESERVE(memory, &store->slots, index + 1) != SCREE_OK) {
        scree_release(memory, arena, sizeof *arena);
        scree_form_release(form, memory);
        return NULL;
    }
    *arena = *form;
    return arena;
}

scree_status scree_shape_store_add(scree_shape_store *store, scree_memory *memory, scree_form *form,
                                   scree_shape *shape)
{
    size_t index = store->first_free;
    while (index < store->slots.count && store->slots.items[index].form) {
        index++;
    }
    scree_form *arena = adopt(store, memory, form, index);
    if (!arena) {
        return SCREE_OUT_OF_MEMORY;
    }
    if (index == store->slots.count) {
        store->slots.items[store->slots.count++] = (scree_shape_slot){.generation = 1};
    }
    store->slots.items[index].form = arena;
    store->slots.items[index].digest = scree_form_digest(arena);
    store->first_free = index + 1;
    *shape = shape_store_handle(store, (uint32_t)index);
    return SCREE_OK;
}

scree_status scree_shape_store_restore(scree_shape_store *store, scree_memory *memory,
                                       scree_form *form, uint32_t generation, bool destroyed)
{
    scree_shape_slot slot = {.generation = generation};
    if (form) {
        slot.form = adopt(store, memory, form, store->slots.count);
        slot.destroyed = destroyed;
        if (!slot.form) {
            return SCREE_OUT_OF_MEMORY;
        }
        slot.digest = scree_form_digest(slot.form);
    }
    SCREE_TRY(SCREE_RESERVE_MORE(memory, &store->slots, 1));
    store->slots.items[store->slots.count++] = slot;
    return SCREE_OK;
}

scree_status scree_shape_store_as_compound(scree_shape_store *store, scree_memory *memory,
                                           uint32_t index, const scree_form **compound)
{
    scree_shape_slot *slot = &store->slots.items[index];
    if (!slot->as_compound) {
        scree_form form;
        scree_placement part = {slot->form, transform_identity(), 0};
        SCREE_TRY(scree_form_make_compound(&form, memory, &part, 1));
        slot->as_compound = adopt(store, memory, &form, index);
    }
    *compound = slot->as_compound;
    return *compound ? SCREE_OK : SCREE_OUT_OF_MEMORY;
}

static void release_form(scree_form *form, scree_memory *memory)
{
    if (form) {
        scree_form_release(form, memory);
        scree_release(memory, form, sizeof *form);
    }
}

static void vacate(scree_shape_store *store, scree_memory *memory, size_t index)
{
    scree_shape_slot *slot = &store->slots.items[index];
    release_form(slot->as_compound, memory);
    release_form(slot->form, memory);
    *slot = (scree_shape_slot){.generation = slot->generation + 1};
    store->first_free = size_min(store->first_free, index);
}

void scree_shape_store_retain(scree_shape_store *store, uint32_t index, size_t count)
{
    store->slots.items[index].users += count;
}

void scree_shape_store_release(scree_shape_store *store, scree_memory *memory, uint32_t index,
                               size_t count)
{
    scree_shape_slot *slot = &store->slots.items[index];
    slot->users -= count;
    if (slot->destroyed && slot->users == 0) {
        vacate(store, memory, index);
    }
}

void scree_shape_store_destroy(scree_shape_store *store, scree_memory *memory, uint32_t index)
{
    store->slots.items[index].destroyed = true;
    scree_shape_store_release(store, memory, index, 0);
}

size_t scree_shape_store_list(const scree_shape_store *store, scree_shape *out, size_t capacity)
{
    size_t count = 0;
    for (uint32_t index = 0; index < store->slots.count; index++) {
        const scree_shape_slot *slot = &store->slots.items[index];
        if (slot->form && !slot->destroyed) {
            if (count < capacity) {
                out[count] = shape_store_handle(store, index);
            }
            count++;
        }
    }
    return count;
}

void scree_shape_store_free(scree_shape_store *store, scree_memory *memory)
{
    for (size_t index = 0; index < store->slots.count; index++) {
        if (store->slots.items[index].form) {
            vacate(store, memory, index);
        }
    }
    SCREE_FREE(memory, &store->slots);
    store->first_free = 0;
}
