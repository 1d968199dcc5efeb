/* The section of what pairs remember: for each body, its links and their records. */
#include "narrowphase/candidates.h"
#include "snapshot/contact_records.h"
#include "snapshot/sections.h"

/* A piece's number depends on how its shape's tree was built, so the caller's number goes with it.
 */
typedef struct part_pair {
    uint32_t a, b;
} part_pair;

#define PARTS_FIELDS(FIELD) FIELD(u32, a) FIELD(u32, b)
SCREE_RECORD(parts, part_pair, PARTS_FIELDS)

typedef struct form_pair {
    const scree_form *a, *b;
} form_pair;

static form_pair forms_of(const scree_bodies *bodies, uint32_t owner_row, scree_link link)
{
    const scree_form *own = bodies_form(bodies, owner_row);
    const scree_form *other = bodies_form(bodies, bodies_row(bodies, link.other));
    return link.code & SCREE_LINK_OWNER_IS_B ? (form_pair){other, own} : (form_pair){own, other};
}

static uint32_t part_of(const scree_form *form, uint32_t piece)
{
    return piece < scree_form_piece_count(form) ? scree_form_part(form, piece) : SCREE_NONE;
}

/* What follows the head of a link with each set of flags. */
typedef struct size_table {
    uint8_t stored[2 * SCREE_STORED_TWIST];
} size_table;

static size_t stored_size(uint32_t code)
{
    struct {
        scree_cached_manifold manifold;
        scree_rolling rolling;
    } blank = {0};
    scree_writer counter = {0};
    put_record(&counter, code, &blank);
    return counter.size + (code & SCREE_LINK_PIECES ? SCREE_SIZE_pieces + SCREE_SIZE_parts : 0);
}

static size_table tabulate_sizes(void)
{
    size_table sizes = {{0}};
    for (uint32_t code = 0; code < 2 * SCREE_STORED_TWIST; code++) {
        if (code_kind(code) <= SCREE_CONTACT_FOUR_POINTS) {
            sizes.stored[code] = (uint8_t)stored_size(code);
        }
    }
    return sizes;
}

/* ---- Writing --------------------------------------------------------------------------------- */

static scree_status count_contacts(scree_saving *save, size_t *count)
{
    *count = numbered_count(&save->world);
    return SCREE_OK;
}

/* A link to a destroyed body is left out. */
static bool is_worth_saving(const scree_bodies *bodies, const scree_link *link)
{
    return bodies_count(bodies) == bodies->slots.count || bodies_slot_lives(bodies, link->other);
}

SCREE_INLINE void put_link(scree_writer *out, const scree_bodies *bodies, uint32_t row,
                           const scree_link *link, const size_table *sizes)
{
    uint32_t code = link->code & SCREE_LINK_FLAG_BITS;
    if (code_suffix_size(code) > 0) {
        const scree_rolling *rolling = link_rolling(link);
        bool plain =
            rolling->bonded == 0 && vec3_is_zero(vec3_sub(rolling->mean_torque, rolling->torque));
        code |= plain ? 0U : SCREE_STORED_BOND;
    }
    if (kind_points(code_kind(code)) > 1) {
        const scree_cached_manifold *manifold = link_record(link);
        code |= manifold->mean_twist == manifold->twist ? 0U : SCREE_STORED_TWIST;
    }
    put_u32(out, link->other);
    put_u8(out, (uint8_t)code);
    if (!out->bytes) {
        out->size += sizes->stored[code];
        return;
    }
    if (code & SCREE_LINK_PIECES) {
        const scree_pieces *pieces = record_pieces(link_record(link));
        form_pair forms = forms_of(bodies, row, *link);
        put_pieces(out, (scree_stored_pieces){pieces_key(pieces), pieces->b, pieces->hint});
        put_parts(out, (part_pair){part_of(forms.a, pieces->a), part_of(forms.b, pieces->b)});
    }
    put_record(out, code, link_record(link));
}

static void write_contacts(const scree_saving *save, scree_range items, scree_writer *writer)
{
    const scree_bodies *bodies = save->world.bodies;
    const size_table sizes = tabulate_sizes();
    scree_writer out = *writer; /* a copy that no stored byte can alias */
    for (uint32_t i = items.first; i < items.end; i++) {
        uint32_t row = numbered_row(&save->world, i);
        const scree_history *history = &bodies->rows.history[row];
        scree_writer head = out;
        uint32_t count = 0;
        out.size += SCREE_SIZE_u32;
        for (uint32_t k = 0; k < history->link_count; k++) {
            if (is_worth_saving(bodies, &history->links[k])) {
                put_link(&out, bodies, row, &history->links[k], &sizes);
                count++;
            }
        }
        put_u32(&head, count);
    }
    *writer = out;
}

/* ---- Reading --------------------------------------------------------------------------------- */

static scree_status open_contacts(scree_loading *load, uint32_t count)
{
    const scree_contents *world = &load->world;
    SCREE_EXPECT(count == numbered_count(world), "there are %u lists for %zu bodies", count,
                 numbered_count(world));
    return scree_arenas_open_step(world->links, world->memory, load->team.threads,
                                  divide_up(count, SCREE_LARGE_ITEMS_PER_BLOCK));
}

/* Checks one body's links, and adds the memory that they need to `total`. */
static scree_status survey_links(scree_reader *in, const scree_bodies *bodies, uint32_t row,
                                 const size_table *sizes, size_t *total)
{
    const scree_tag *tag = &bodies->rows.tag[row];
    uint32_t count = get_u32(in);
    size_t size = 0;
    SCREE_EXPECT(count == 0 || !(tag->flags & SCREE_IS_ANCHORED),
                 "the body in slot %u has contacts of its own, yet is not dynamic", tag->slot);
    for (uint32_t k = 0; k < count; k++) {
        uint32_t other = get_u32(in);
        uint32_t code = get_u8(in);
        SCREE_EXPECT(sizes->stored[code] > 0 && other < bodies->slots.count && other != tag->slot,
                     "slot %u cannot have a contact of kind %u with slot %u", tag->slot, code,
                     other);
        in->position += sizes->stored[code];
        size += sizeof(scree_link) + code_size(code);
        SCREE_EXPECT(in->position <= in->size && size < SCREE_MOST_LINK_BYTES,
                     "slot %u claims %u contacts, which do not fit", tag->slot, count);
    }
    *total += size;
    return SCREE_OK;
}

/* Whether the step would give these shapes such a record. */
static bool suits_forms(uint32_t code, form_pair forms)
{
    bool has_pieces = code & SCREE_LINK_PIECES;
    if (code_kind(code) == SCREE_CONTACT_SPHERES) {
        return forms.a->kind == SCREE_FORM_SPHERE && forms.b->kind == SCREE_FORM_SPHERE &&
               !has_pieces;
    }
    return forms.b->kind != SCREE_FORM_PLANE && forms.b->kind != SCREE_FORM_MESH &&
           has_pieces == needs_pieces(forms.a->kind, forms.b->kind);
}

static bool suits_pieces(const scree_pieces *pieces, part_pair parts, form_pair forms)
{
    return pieces->a < scree_form_piece_count(forms.a) && parts.a == part_of(forms.a, pieces->a) &&
           pieces->b < scree_form_piece_count(forms.b) && parts.b == part_of(forms.b, pieces->b);
}

/* Only pairs of pieces have several links to one body. */
static bool may_follow(const scree_link *before, scree_link link)
{
    const uint32_t sides = SCREE_LINK_PIECES | SCREE_LINK_OWNER_IS_B;
    return before->other != link.other ||
           (link.code & SCREE_LINK_PIECES && (link.code & sides) == (before->code & sides));
}

/* Reads a link's record to `place`, and returns whether the world can use it. One that it cannot,
 * as after a release that numbers pieces anew, is forgotten: the next step finds the contact again.
 */
SCREE_INLINE bool get_link(scree_reader *in, const scree_bodies *bodies, uint32_t row,
                           scree_link *link, char *place)
{
    link->other = get_u32(in);
    link->code = get_u8(in);
    bool usable = bodies_slot_lives(bodies, link->other);
    form_pair forms = usable ? forms_of(bodies, row, *link) : (form_pair){0};
    usable = usable && suits_forms(link->code, forms);
    char *record = place + code_prefix_size(link->code);
    if (link->code & SCREE_LINK_PIECES) {
        scree_stored_pieces stored = get_pieces(in);
        *record_pieces(record) = pieces_of(stored.a, stored.b);
        record_pieces(record)->hint = stored.hint;
        usable = usable && (bodies->rows.cell || record_pieces(record)->image == 0);
        part_pair parts = get_parts(in);
        usable = usable && suits_pieces(record_pieces(record), parts, forms);
    }
    get_record(in, link->code, record);
    link_point_to(link, link->code, record);
    return usable;
}

/* Lays one body's links and then its records out from `place`, and returns their end. */
SCREE_INLINE char *get_links(scree_reader *in, const scree_bodies *bodies, uint32_t row,
                             char *place)
{
    uint32_t count = get_u32(in);
    scree_link *links = (void *)place;
    uint32_t kept = 0;
    place += count * sizeof *links;
    for (uint32_t k = 0; k < count; k++) {
        bool usable = get_link(in, bodies, row, &links[kept], place);
        place += code_size(links[kept].code);
        kept += usable && (kept == 0 || may_follow(&links[kept - 1], links[kept]));
    }
    bodies->rows.history[row].links = links;
    bodies->rows.history[row].link_count = kept;
    return place;
}

static scree_status read_contacts(scree_loading *load, scree_portion *portion)
{
    const scree_bodies *bodies = load->world.bodies;
    const size_table sizes = tabulate_sizes();
    scree_range items = portion->items;
    scree_reader in = portion->in;
    size_t size = SCREE_CACHE_PADDING;
    for (uint32_t i = items.first; i < items.end; i++) {
        SCREE_TRY(survey_links(&portion->in, bodies, numbered_row(&load->world, i), &sizes, &size));
    }
    char *place;
    SCREE_TAKE(arenas_for_block(load->world.links, items.first, numbered_count(&load->world)),
               place, size);
    memset(place, 0, size);
    for (uint32_t i = items.first; i < items.end; i++) {
        place = get_links(&in, bodies, numbered_row(&load->world, i), place);
    }
    return SCREE_OK;
}

const scree_section scree_contacts_section = {.tag = SCREE_TAG('C', 'O', 'N', 'T'),
                                              .items_per_block = SCREE_LARGE_ITEMS_PER_BLOCK,
                                              .least_item_size = SCREE_SIZE_u32,
                                              .count = count_contacts,
                                              .write = write_contacts,
                                              .open = open_contacts,
                                              .read = read_contacts};
