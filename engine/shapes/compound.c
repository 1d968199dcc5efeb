#include "shapes/compound.h"

#include "shapes/checks.h"
#include "shapes/mass.h"
#include "shapes/piece.h"

static size_t compound_size(uint32_t count)
{
    return sizeof(scree_compound) + count * (sizeof(scree_compound_piece) + sizeof(uint32_t));
}

static scree_status count_pieces(const scree_placement *parts, size_t count, uint32_t *total)
{
    size_t pieces = 0;
    for (size_t i = 0; i < count; i++) {
        scree_form_kind kind = parts[i].form->kind;
        if (kind == SCREE_FORM_PLANE || kind == SCREE_FORM_MESH) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "parts[%zu].shape is a %s; it must be a sphere, box, capsule, "
                              "cylinder, hull or compound",
                              i, kind == SCREE_FORM_PLANE ? "plane" : "mesh or height field");
        }
        pieces += scree_form_piece_count(parts[i].form);
    }
    *total = (uint32_t)pieces;
    return check_item_count("the number of parts, nested ones included,", pieces, 1,
                            SCREE_MAX_COMPOUND_PIECES);
}

static void flatten(scree_compound *compound, const scree_placement *parts, size_t count)
{
    scree_compound_piece *next = compound->pieces;
    for (const scree_placement *part = parts; part < parts + count; part++) {
        const scree_compound *nested = part->form->compound;
        if (!nested) {
            *next++ = (scree_compound_piece){*part->form, part->transform, part->part};
            continue;
        }
        for (uint32_t i = 0; i < nested->count; i++) {
            scree_transform place = transform_mul(part->transform, nested->pieces[i].transform);
            place.rotation = quat_normalise(place.rotation);
            *next++ = (scree_compound_piece){nested->pieces[i].form, place, part->part};
        }
    }
    for (uint32_t i = 0; i < compound->count; i++) {
        compound->order[i] = i;
        if (compound->pieces[i].form.hull) {
            compound->pieces[i].form.hull->users++;
        }
    }
}

static scree_status check_places(const scree_compound *compound)
{
    for (uint32_t i = 0; i < compound->count; i++) {
        scree_vec3 p = compound->pieces[i].transform.position;
        if (!is_local_point(p)) {
            return scree_fail(SCREE_INVALID_ARGUMENT,
                              "parts[%u].pose.position puts a part at (%g, %g, %g); it must be "
                              "finite and within %g m of the origin",
                              compound->pieces[i].part, (double)p.x, (double)p.y, (double)p.z,
                              (double)SCREE_MAX_SIZE);
        }
    }
    return SCREE_OK;
}

/* Where parts overlap, the volume counts twice. */
static scree_form_mass weigh(const scree_compound *compound)
{
    scree_moments moments = {.origin = compound->pieces[0].transform.position};
    for (uint32_t i = 0; i < compound->count; i++) {
        const scree_compound_piece *piece = &compound->pieces[i];
        scree_moments_add_solid(&moments, &piece->form.mass, piece->transform);
    }
    return scree_moments_finish(&moments);
}

static scree_status measure(scree_form *form, scree_memory *memory)
{
    scree_compound *compound = form->compound;
    SCREE_TRY(check_places(compound));
    scree_box *boxes = scree_allocate(memory, compound->count * sizeof *boxes);
    if (!boxes) {
        return SCREE_OUT_OF_MEMORY;
    }
    form->mass = weigh(compound);
    for (uint32_t i = 0; i < compound->count; i++) {
        scree_piece piece = scree_form_piece(form, 1, i);
        boxes[i] = scree_piece_bounds(&piece, transform_identity());
        form->bounds = box_union(form->bounds, boxes[i]);
        form->inner_radius = float_min(form->inner_radius, scree_piece_inner_radius(&piece));
        form->outer_radius =
            float_max(form->outer_radius, scree_piece_outer_radius(&piece, form->mass.centroid));
    }
    scree_status status =
        scree_piece_tree_build(&compound->tree, memory, &(scree_team){.threads = 1}, boxes,
                               compound->count, compound->order);
    scree_release(memory, boxes, compound->count * sizeof *boxes);
    return status;
}

scree_status scree_form_make_compound(scree_form *form, scree_memory *memory,
                                      const scree_placement *parts, size_t count)
{
    uint32_t total = 0;
    SCREE_TRY(count_pieces(parts, count, &total));
    scree_compound *compound = scree_allocate(memory, compound_size(total));
    if (!compound) {
        return SCREE_OUT_OF_MEMORY;
    }
    *compound = (scree_compound){.pieces = (scree_compound_piece *)(compound + 1), .count = total};
    compound->order = (uint32_t *)(compound->pieces + total);
    flatten(compound, parts, count);
    *form = (scree_form){.kind = SCREE_FORM_COMPOUND,
                         .bounds = box_empty(),
                         .inner_radius = SCREE_HUGE,
                         .compound = compound};
    scree_status status = measure(form, memory);
    if (status != SCREE_OK) {
        scree_form_release(form, memory);
    }
    return status;
}

void scree_compound_free(scree_compound *compound, scree_memory *memory)
{
    for (uint32_t i = 0; i < compound->count; i++) {
        scree_form_release(&compound->pieces[i].form, memory);
    }
    scree_piece_tree_free(&compound->tree, memory);
    scree_release(memory, compound, compound_size(compound->count));
}
