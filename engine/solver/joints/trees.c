/* Finds a block's trees of joints, orders them from their leaves up, and tells which are
 * overloaded. */
#include "core/error.h"
#include "solver/joints/branch.h"

/* A body of the block, in a union-find. */
typedef struct member {
    uint32_t above;
    /* Of a root. */
    bool is_anchored;
    bool is_bound; /* by something that is no edge of the tree */
    bool has_contact;
    uint32_t edge_count;
    scree_joint_tree *tree;
    uint32_t joint_count; /* in the block's interior */
    /* Its edges that are still to be ordered: their count, and the XOR of their numbers. */
    uint32_t degree, edges;
    scree_tree_body *body;
} member;

typedef struct search {
    const scree_pass *pass;
    scree_range rows;
    member *members;
    const scree_constraint **edges; /* the joints that are in trees */
    uint32_t edge_count, tree_count;
    scree_tree_body *next_body;
} search;

static member *member_at(const search *job, uint32_t row)
{
    return &job->members[row - job->rows.first];
}

static member *root_of(const search *job, uint32_t row)
{
    member *one = member_at(job, row);
    while (&job->members[one->above] != one) {
        one->above = job->members[one->above].above;
        one = &job->members[one->above];
    }
    return one;
}

static bool is_anchored(const scree_constraint *edge)
{
    return edge->flags & SCREE_CONSTRAINT_ANCHORED;
}

static scree_joint_record *record_of(const scree_constraint *edge)
{
    return edge->record;
}

static bool is_joint(const scree_constraint *constraint)
{
    return constraint->kind >= SCREE_FIRST_JOINT_KIND;
}

/* Whether the direct solve can answer for all that the joint does. */
static bool is_plain(const scree_constraint *edge, const scree_pass *pass)
{
    const scree_joint_def *def = &record_of(edge)->joint->def;
    const scree_tag *tags = pass->bodies->rows.tag;
    return def->break_force == 0 && def->break_torque == 0 && !def->motor.enabled &&
           (def->type != SCREE_JOINT_BALL || def->friction == 0) &&
           !((tags[edge->a].flags | tags[edge->b].flags) & SCREE_HAS_LOCKS);
}

static bool is_loaded(const scree_constraint *contact)
{
    if (contact->kind == SCREE_CONTACT_SPHERES) {
        return !vec3_is_zero(((const scree_cached_spheres *)contact->record)->force);
    }
    return total_force(((const scree_cached_manifold *)contact->record)->forces) > 0;
}

static void note_contact(member *root, const scree_constraint *contact)
{
    root->has_contact = true;
    root->is_bound |= is_loaded(contact);
}

/* Such a joint is among the crossings, which another block may own. */
static bool is_joined_across(const search *job, uint32_t row)
{
    const scree_bodies *bodies = job->pass->bodies;
    const scree_joints *joints = job->pass->joints;
    uint32_t count = 0;
    for (uint32_t end = bodies_slot_of(bodies, row)->first_joint; end != SCREE_NONE;
         end = joints_next_end(joints, end)) {
        count++;
    }
    return count > member_at(job, row)->joint_count;
}

/* A second anchor would close a loop too. */
static void span(search *job, scree_constraint *const *constraints, size_t count)
{
    for (uint32_t i = 0; i < job->rows.end - job->rows.first; i++) {
        job->members[i] = (member){.above = i};
    }
    for (size_t i = 0; i < count; i++) {
        const scree_constraint *edge = constraints[i];
        if (!is_joint(edge)) {
            continue;
        }
        member_at(job, edge->b)->joint_count++;
        if (!is_anchored(edge)) {
            member_at(job, edge->a)->joint_count++;
        }
        member *root = root_of(job, edge->b);
        member *other = is_anchored(edge) ? NULL : root_of(job, edge->a);
        if (other ? other == root : root->is_anchored) {
            root->is_bound = true;
            continue;
        }
        if (other) {
            other->above = root->above;
            root->is_bound |= other->is_bound;
        }
        root->is_anchored = !other;
        job->edges[job->edge_count++] = edge;
    }
}

static void drop_bound_trees(search *job, scree_constraint *const *constraints, size_t count)
{
    for (size_t i = 0; job->edge_count > 0 && i < count; i++) {
        const scree_constraint *one = constraints[i];
        if (!is_joint(one)) {
            note_contact(root_of(job, one->b), one);
            note_contact(root_of(job, is_anchored(one) ? one->b : one->a), one);
        }
    }
    for (uint32_t i = 0; i < job->edge_count; i++) {
        const scree_constraint *edge = job->edges[i];
        member *root = root_of(job, edge->b);
        root->is_bound = root->is_bound || !is_plain(edge, job->pass) ||
                         is_joined_across(job, edge->b) ||
                         (!is_anchored(edge) && is_joined_across(job, edge->a));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < job->edge_count; i++) {
        member *root = root_of(job, job->edges[i]->b);
        if (!root->is_bound) {
            job->edges[kept++] = job->edges[i];
            job->tree_count += root->edge_count++ == 0;
        }
    }
    job->edge_count = kept;
}

/* Its gaps will not show its load, so its bodies are told of that, to find their level by. */
static void judge(scree_joint_tree *tree, const scree_pass *pass)
{
    const scree_branch *end = tree->branches + tree->count;
    float need = 0;
    for (const scree_branch *branch = tree->branches; branch < end; branch++) {
        float sags[SCREE_MAX_LOCKS];
        need = float_max(scree_find_sags(sags, &branch->joint, pass), need);
    }
    tree->is_overloaded = need > 1;
    for (const scree_branch *branch = tree->branches; tree->is_overloaded && branch < end;
         branch++) {
        pass->motions.needs[branch->bodies[branch->parent]->row].swing = need;
    }
}

static scree_tree_body *add_body(search *job, uint32_t row)
{
    job->next_body->row = row;
    return job->next_body++;
}

static scree_tree_body *body_at(search *job, uint32_t row)
{
    member *one = member_at(job, row);
    if (!one->body) {
        const scree_velocity *own = &job->pass->bodies->rows.velocity[row];
        scree_joint_tree *tree = root_of(job, row)->tree;
        tree->mass += 1 / own->inverse_mass;
        tree->radius = float_max(tree->radius, own->radius);
        one->body = add_body(job, row);
    }
    return one->body;
}

static void add_branch(search *job, const scree_constraint *edge, uint32_t parent_row)
{
    scree_joint_tree *tree = root_of(job, edge->b)->tree;
    scree_branch *branch = &tree->branches[tree->count++];
    uint32_t of_b = record_of(edge)->swapped ? 0 : 1;
    record_of(edge)->in_tree = &branch->joint;
    branch->joint.tree = tree;
    branch->bodies[of_b] = body_at(job, edge->b);
    branch->bodies[1 - of_b] =
        is_anchored(edge) ? add_body(job, SCREE_NONE) : body_at(job, edge->a);
    branch->parent = parent_row == edge->b ? of_b : 1 - of_b;
}

static void toggle(const search *job, uint32_t number, int change)
{
    const uint32_t rows[2] = {job->edges[number]->a, job->edges[number]->b};
    for (int side = 0; side < 2; side++) {
        member_at(job, rows[side])->degree += (uint32_t)change;
        member_at(job, rows[side])->edges ^= number;
    }
}

/* An anchor is a leaf that cannot move. Any other leaf's one edge is what its XOR has left. */
static void order_branches(search *job)
{
    for (uint32_t i = 0; i < job->edge_count; i++) {
        if (is_anchored(job->edges[i])) {
            add_branch(job, job->edges[i], job->edges[i]->b);
        } else {
            toggle(job, i, 1);
        }
    }
    for (uint32_t first = job->rows.first; first < job->rows.end; first++) {
        for (uint32_t row = first; member_at(job, row)->degree == 1;) {
            uint32_t number = member_at(job, row)->edges;
            toggle(job, number, -1);
            row ^= job->edges[number]->a ^ job->edges[number]->b;
            add_branch(job, job->edges[number], row);
        }
    }
}

scree_status scree_find_joint_trees(scree_joint_trees *trees, const scree_pass *pass,
                                    const scree_schedule *interior,
                                    scree_constraint *const *constraints, size_t count,
                                    scree_range rows, scree_arena *store, scree_arena *scratch)
{
    search job = {.pass = pass, .rows = rows};
    SCREE_TAKE(scratch, job.members, rows.end - rows.first);
    SCREE_TAKE(scratch, job.edges, rows.end - rows.first);
    span(&job, constraints, count);
    drop_bound_trees(&job, constraints, count);
    if (job.edge_count == 0) {
        return SCREE_OK;
    }
    scree_branch *branches;
    SCREE_TAKE(store, branches, job.edge_count);
    SCREE_TAKE(store, trees->items, job.tree_count);
    SCREE_TAKE(store, job.next_body, (size_t)job.edge_count + job.tree_count);
    for (member *root = job.members; trees->count < job.tree_count; root++) {
        if (root->edge_count > 0) {
            root->tree = &trees->items[trees->count++];
            /* Only those that are overloaded are read. */
            *root->tree = (scree_joint_tree){branches, .has_contact = root->has_contact,
                                             .is_overloaded = true};
            branches += root->edge_count;
        }
    }
    order_branches(&job);
    (void)SCREE_WIDE(scree_schedule_run)(interior, pass, SCREE_PASS_READ_LOCKS);
    for (uint32_t i = 0; i < trees->count; i++) {
        judge(&trees->items[i], pass);
    }
    return SCREE_OK;
}
