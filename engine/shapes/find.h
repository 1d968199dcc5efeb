/* Finding a form's pieces by place. Boxes are in the scaled form's frame, and pieces come in rising
 * number. Call these as SCREE_WIDE(name), or through SCREE_PICK. */
#ifndef SCREE_SHAPES_FIND_H
#define SCREE_SHAPES_FIND_H

#include "core/simd.h"
#include "shapes/piece.h"

/* Appends the pieces whose bounds meet the box. It fails only for want of memory. */
SCREE_WIDE_ENTRY(scree_status, scree_form_list_pieces,
                 (const scree_form *form, float scale, scree_box box, scree_memory *memory,
                  scree_indices *list));

/* Returns false to end the search. */
typedef bool (*scree_piece_visitor)(void *context, uint32_t piece);

/* Returns false if the visitor ended the search. */
SCREE_WIDE_ENTRY(bool, scree_form_visit_pieces,
                 (const scree_form *form, float scale, scree_box box, scree_piece_visitor visit,
                  void *context));

/* Returns the share of the travel that is still of interest: 1 for all, below 0 for none. */
typedef float (*scree_sweep_visitor)(void *context, uint32_t piece);

/* Visits the pieces whose bounds the box meets as it moves by `travel`, and perhaps a few beside
 * its path. */
SCREE_WIDE_ENTRY(void, scree_form_sweep_pieces,
                 (const scree_form *form, float scale, scree_box box, scree_vec3 travel,
                  scree_sweep_visitor visit, void *context));

/* The same in a different order, near pieces first, for a visitor that wants only the first hit. */
SCREE_WIDE_ENTRY(void, scree_form_sweep_nearest,
                 (const scree_form *form, float scale, scree_box box, scree_vec3 travel,
                  scree_sweep_visitor visit, void *context));

#endif
