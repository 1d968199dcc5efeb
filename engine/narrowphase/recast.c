#include "narrowphase/recast.h"

#include "core/error.h"
#include "core/sort.h"
#include "narrowphase/candidates.h"

enum { SLOTS_PER_JOB = 2048 };

typedef struct casting {
    scree_recasting *all;
    uint32_t *places; /* by slot: its index in `changed`, or SCREE_NONE */
    /* Only a dynamic body has links. Key: one that inherits some; value: their owner so far. */
    scree_sort_items bequests;
} casting;

static scree_recast_body future_of(const casting *job, uint32_t slot)
{
    if (job->places[slot] != SCREE_NONE) {
        return job->all->changed[job->places[slot]];
    }
    const scree_bodies *bodies = job->all->bodies;
    return (scree_recast_body){slot, bodies->rows.tag[bodies_row(bodies, slot)].flags,
                               .keeps_pieces = true};
}

static const scree_history *history_of(const casting *job, uint32_t slot)
{
    return &job->all->bodies->rows.history[bodies_row(job->all->bodies, slot)];
}

static bool is_changed(const casting *job, uint32_t owner, const scree_link *link)
{
    return job->places[owner] != SCREE_NONE || job->places[link->other] != SCREE_NONE;
}

/* ---- One contact ----------------------------------------------------------------------------- */

/* Any contact's load, as a manifold's. The normal and the arms are in world axes too. */
typedef struct load {
    scree_cached_manifold manifold;
    scree_pieces pieces;
    scree_rolling rolling;
    scree_contact_kind kind;
    uint32_t a, b; /* rows */
} load;

static load read_load(const scree_bodies *bodies, uint32_t owner, const scree_link *link)
{
    const scree_rows *rows = &bodies->rows;
    const void *record = link_record(link);
    load read = {.kind = code_kind(link->code)};
    read.a = bodies_row(bodies, link->code & SCREE_LINK_OWNER_IS_B ? link->other : owner);
    read.b = bodies_row(bodies, link->code & SCREE_LINK_OWNER_IS_B ? owner : link->other);
    if (link->code & SCREE_LINK_PIECES) {
        read.pieces = pieces_of(pieces_key(record_pieces(record)), record_pieces(record)->b);
    }
    if (link->code & SCREE_LINK_ROLLING) {
        read.rolling = *record_rolling(record, read.kind);
    }
    scree_cached_manifold *to = &read.manifold;
    if (read.kind == SCREE_CONTACT_SPHERES) {
        const scree_cached_spheres *balls = record;
        read.kind = SCREE_CONTACT_ONE_POINT;
        to->normal = vec3_unit_or(rows_offset(rows, read.a, read.b), vec3(0, 1, 0));
        to->points[0].arm = vec3_scale(to->normal, -rows->velocity[read.b].radius);
        to->forces[0] = float_max(vec3_dot(balls->force, to->normal), 0);
        to->mean_forces[0] = float_max(vec3_dot(balls->mean_force, to->normal), 0);
        to->friction = vec3_add_scaled(balls->force, to->normal, -to->forces[0]);
        to->mean_force = balls->mean_force;
        return read;
    }
    memcpy(to, record, code_record_size(link->code));
    to->normal = quat_rotate(rows->rotation[read.a], to->normal);
    for (int k = 0; k < kind_points(read.kind); k++) {
        to->points[k].arm = quat_rotate(rows->rotation[read.b], to->points[k].arm);
    }
    return read;
}

/* The twist is about the normal, and so stays. */
static void swap_sides(load *own, const scree_rows *rows)
{
    scree_cached_manifold *manifold = &own->manifold;
    manifold->normal = vec3_negate(manifold->normal);
    manifold->friction = vec3_negate(manifold->friction);
    manifold->mean_force = vec3_negate(manifold->mean_force);
    own->rolling.torque = vec3_negate(own->rolling.torque);
    for (int k = 0; k < kind_points(own->kind); k++) {
        manifold->points[k].arm =
            vec3_add(manifold->points[k].arm, rows_offset(rows, own->a, own->b));
    }
    own->pieces = pieces_of(own->pieces.b, own->pieces.a);
    uint32_t a = own->a;
    own->a = own->b;
    own->b = a;
}

/* `shift` is that of B's position. */
static void write_load(load *own, const scree_rows *rows, scree_vec3 shift, uint32_t code,
                       void *record)
{
    scree_cached_manifold *manifold = &own->manifold;
    if (code_kind(code) == SCREE_CONTACT_SPHERES) {
        float force = total_force(manifold->forces);
        *(scree_cached_spheres *)record = (scree_cached_spheres){
            vec3_add_scaled(manifold->friction, manifold->normal, force), manifold->mean_force};
    } else {
        manifold->offset = vec3_splat(0);
        manifold->distance = SCREE_ONE_STEP;
        manifold->rotation = quat_identity();
        manifold->normal = quat_unrotate(rows->rotation[own->a], manifold->normal);
        for (int k = 0; k < kind_points(own->kind); k++) {
            scree_vec3 *arm = &manifold->points[k].arm;
            *arm = vec3_sub(quat_unrotate(rows->rotation[own->b], *arm), shift);
        }
        memcpy(record, manifold, code_record_size(code));
    }
    if (code & SCREE_LINK_PIECES) {
        *record_pieces(record) = own->pieces;
    }
    if (code & SCREE_LINK_ROLLING) {
        *record_rolling(record, code_kind(code)) = own->rolling;
    }
}

/* By the rule in contact_cache.h. */
static bool is_b(const scree_part *part, const scree_recast_body *own,
                 const scree_recast_body *other)
{
    scree_form_kind kind = flags_kind(own->flags);
    scree_form_kind other_kind = flags_kind(other->flags);
    return other->flags & SCREE_IS_ANCHORED ||
           (kind == other_kind ? part_order(part, other->slot) < part_order(part, own->slot)
                               : kind < other_kind);
}

/* The code that the next step will give the pair, but for the number of its points. */
static uint32_t future_code(const scree_part *part, const scree_recast_body *own,
                            const scree_recast_body *other, uint32_t old)
{
    uint32_t code =
        (old & SCREE_LINK_ROLLING) | (is_b(part, own, other) ? SCREE_LINK_OWNER_IS_B : 0U);
    if (!((own->flags | other->flags) & SCREE_IS_NO_PLAIN_BALL)) {
        return code | SCREE_CONTACT_SPHERES;
    }
    bool has_pieces = is_b(part, own, other)
                          ? needs_pieces(flags_kind(other->flags), flags_kind(own->flags))
                          : needs_pieces(flags_kind(own->flags), flags_kind(other->flags));
    return code | index_max(code_kind(old), SCREE_CONTACT_ONE_POINT) |
           (has_pieces ? SCREE_LINK_PIECES : 0U);
}

/* ---- One body's links ------------------------------------------------------------------------ */

/* They are measured first, with no `links`, and then written. */
typedef struct list {
    uint32_t slot, count;
    size_t record_bytes;
    scree_link *links;
    char *records;
} list;

/* NULL while they are measured. */
static void *append(list *out, uint32_t other, uint32_t code)
{
    char *record = NULL;
    if (out->links) {
        record = out->records + out->record_bytes + code_prefix_size(code);
        out->links[out->count].other = other;
        link_point_to(&out->links[out->count], code, record);
    }
    out->count++;
    out->record_bytes += code_size(code);
    return record;
}

static void keep_link(list *out, const scree_link *link)
{
    char *record = append(out, link->other, link->code);
    size_t prefix = code_prefix_size(link->code);
    if (record) {
        memcpy(record - prefix, (const char *)link_record(link) - prefix, code_size(link->code));
    }
}

/* The link is `owner`'s, and the list is that of either of its bodies. */
static void recast_link(const casting *job, list *out, uint32_t owner, const scree_link *link)
{
    const scree_bodies *bodies = job->all->bodies;
    if (code_kind(link->code) == SCREE_CONTACT_GAP || !bodies_slot_lives(bodies, link->other)) {
        return;
    }
    scree_recast_body own = future_of(job, out->slot);
    scree_recast_body other = future_of(job, owner ^ link->other ^ out->slot);
    if (own.flags & SCREE_IS_ANCHORED || !own.keeps_pieces || !other.keeps_pieces) {
        return;
    }
    uint32_t code = future_code(bodies->part, &own, &other, link->code);
    void *record = append(out, other.slot, code);
    if (record) {
        const scree_recast_body *b = code & SCREE_LINK_OWNER_IS_B ? &own : &other;
        load carried = read_load(bodies, owner, link);
        if (bodies->rows.tag[carried.b].slot != b->slot) {
            swap_sides(&carried, &bodies->rows);
        }
        write_load(&carried, &bodies->rows, b->shift, code, record);
    }
}

/* `bequest` is the first that may be this body's. */
static void list_links(const casting *job, list *out, uint32_t bequest)
{
    const scree_history *own = history_of(job, out->slot);
    for (uint32_t i = 0; i < own->link_count; i++) {
        if (is_changed(job, out->slot, &own->links[i])) {
            recast_link(job, out, out->slot, &own->links[i]);
        } else {
            keep_link(out, &own->links[i]);
        }
    }
    for (; bequest < job->bequests.count && job->bequests.items[bequest].key == out->slot;
         bequest++) {
        uint32_t owner = job->bequests.items[bequest].value;
        const scree_history *theirs = history_of(job, owner);
        for (uint32_t i = 0; i < theirs->link_count; i++) {
            if (theirs->links[i].other == out->slot) {
                recast_link(job, out, owner, &theirs->links[i]);
            }
        }
    }
}

static scree_status recast_body(const casting *job, uint32_t slot, scree_arena *store)
{
    const scree_sort_items *bequests = &job->bequests;
    uint32_t bequest = first_with_key(bequests->items, 0, (uint32_t)bequests->count, slot);
    bool changes = bequest < bequests->count && bequests->items[bequest].key == slot;
    const scree_history *own = history_of(job, slot);
    for (uint32_t i = 0; i < own->link_count; i++) {
        changes |= is_changed(job, slot, &own->links[i]);
    }
    if (!changes) {
        return SCREE_OK;
    }
    list measured = {.slot = slot};
    list_links(job, &measured, bequest);
    size_t size = measured.count * sizeof(scree_link) + measured.record_bytes + SCREE_CACHE_PADDING;
    char *bytes;
    SCREE_TAKE(store, bytes, size);
    memset(bytes, 0, size);
    list out = {slot, .links = (void *)bytes,
                .records = bytes + measured.count * sizeof(scree_link)};
    list_links(job, &out, bequest);
    job->all->histories[slot] = (scree_history){.links = out.links, .link_count = out.count};
    return SCREE_OK;
}

/* ---- All of them ----------------------------------------------------------------------------- */

static scree_status recast_slots(void *context, size_t index, int worker)
{
    (void)worker;
    const casting *job = context;
    size_t count = job->all->bodies->slots.count;
    scree_range slots = chunk_range(index, SLOTS_PER_JOB, count);
    scree_arena *store = arenas_for_block(job->all->links, index, divide_up(count, SLOTS_PER_JOB));
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        job->all->histories[slot].links = NULL;
        SCREE_TRY(bodies_slot_lives(job->all->bodies, slot) ? recast_body(job, slot, store)
                                                            : SCREE_OK);
    }
    return SCREE_OK;
}

static scree_status list_bequests(casting *job, uint32_t owner)
{
    const scree_history *own = history_of(job, owner);
    SCREE_TRY(SCREE_EXTEND(job->all->work, &job->bequests, own->link_count));
    for (uint32_t i = 0; i < own->link_count; i++) {
        if (i == 0 || own->links[i].other != own->links[i - 1].other) {
            job->bequests.items[job->bequests.count++] =
                (scree_sort_item){owner, own->links[i].other};
        }
    }
    return SCREE_OK;
}

scree_status scree_recast_contacts(scree_recasting *recasting)
{
    size_t slot_count = recasting->bodies->slots.count;
    casting job = {.all = recasting};
    SCREE_TAKE(recasting->work, recasting->histories, slot_count);
    SCREE_TAKE(recasting->work, job.places, slot_count);
    memset(job.places, 0xff, slot_count * sizeof *job.places);
    for (uint32_t i = 0; i < recasting->changed_count; i++) {
        const scree_recast_body *body = &recasting->changed[i];
        job.places[body->slot] = i;
        SCREE_TRY(body->flags & SCREE_IS_ANCHORED ? list_bequests(&job, body->slot) : SCREE_OK);
    }
    if (job.bequests.count > 1) {
        scree_sort_item *spare;
        SCREE_TAKE(recasting->work, spare, job.bequests.count);
        scree_sort_here(job.bequests.items, spare, job.bequests.count);
    }
    return scree_parallel_for(recasting->team, divide_up(slot_count, SLOTS_PER_JOB), recast_slots,
                              &job);
}
