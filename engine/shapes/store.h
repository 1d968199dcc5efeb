/* A world's shapes: forms behind checked handles, each kept until its last body is gone. */
#ifndef SCREE_SHAPES_STORE_H
#define SCREE_SHAPES_STORE_H

#include "shapes/form.h"

typedef struct scree_shape_slot {
    scree_form *form;        /* NULL in a free slot; it never moves */
    scree_form *as_compound; /* NULL until a body needs it */
    uint64_t digest;         /* of what the form was made from */
    size_t users;            /* bodies */
    uint32_t generation;
    bool destroyed; /* by the caller, while bodies still use it */
} scree_shape_slot;

/* All zero is empty. A new shape takes the lowest free slot, so the slots are the whole state. */
typedef struct scree_shape_store {
    SCREE_ARRAY(scree_shape_slot) slots;
    size_t first_free; /* no slot before this one is free */
} scree_shape_store;

static inline const scree_form *shape_store_form(const scree_shape_store *store, uint32_t index)
{
    return store->slots.items[index].form;
}

static inline scree_shape shape_store_handle(const scree_shape_store *store, uint32_t index)
{
    return (scree_shape){(uint64_t)store->slots.items[index].generation << 32 | (index + 1)};
}

/* The handle's index, or SCREE_NONE. It records no error, so jobs may call it. */
static inline uint32_t shape_store_lookup(const scree_shape_store *store, scree_shape shape,
                                          bool for_new_body)
{
    uint32_t index = (uint32_t)shape.id - 1;
    if (index >= store->slots.count) {
        return SCREE_NONE;
    }
    const scree_shape_slot *slot = &store->slots.items[index];
    bool usable = slot->form && !(for_new_body && slot->destroyed);
    return usable && slot->generation == shape.id >> 32 ? index : SCREE_NONE;
}

/* The same, with an error that names `field`. */
scree_status scree_shape_store_find(const scree_shape_store *store, scree_shape shape,
                                    bool for_new_body, const char *field, uint32_t *index);

/* Takes the form over, and releases it on failure. */
scree_status scree_shape_store_add(scree_shape_store *store, scree_memory *memory, scree_form *form,
                                   scree_shape *shape);

/* Appends a slot as a snapshot holds it, with no users. It takes `form` over as above; NULL makes a
 * free slot. */
scree_status scree_shape_store_restore(scree_shape_store *store, scree_memory *memory,
                                       scree_form *form, uint32_t generation, bool destroyed);

/* A convex shape's form as the one part of a compound, which lasts as long as the shape. */
scree_status scree_shape_store_as_compound(scree_shape_store *store, scree_memory *memory,
                                           uint32_t index, const scree_form **compound);

void scree_shape_store_retain(scree_shape_store *store, uint32_t index, size_t count);
void scree_shape_store_release(scree_shape_store *store, scree_memory *memory, uint32_t index,
                               size_t count);
void scree_shape_store_destroy(scree_shape_store *store, scree_memory *memory, uint32_t index);

/* The shapes that have not been destroyed. Returns their number and writes at most `capacity`. */
size_t scree_shape_store_list(const scree_shape_store *store, scree_shape *out, size_t capacity);

void scree_shape_store_free(scree_shape_store *store, scree_memory *memory);

#endif
