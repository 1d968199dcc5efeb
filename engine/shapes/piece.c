/* The sizes and bounds of pieces and forms. */
#include "shapes/piece.h"

#include "shapes/basis.h"

/* Up to this many pieces are bounded one by one. */
enum { TIGHT_PIECES = 16 };

scree_vec3 scree_piece_centre(const scree_piece *piece)
{
    if (piece->kind == SCREE_PIECE_TRIANGLE) {
        const scree_vec3 *corners = piece->triangle.corners;
        return vec3_scale(vec3_add(vec3_add(corners[0], corners[1]), corners[2]), 1.0F / 3);
    }
    if (piece->kind == SCREE_PIECE_HULL) {
        return transform_apply(piece->transform, vec3_scale(piece->hull->centre, piece->scale));
    }
    return piece->transform.position;
}

float scree_piece_inner_radius(const scree_piece *piece)
{
    switch (piece->kind) {
    case SCREE_PIECE_TRIANGLE:
        return 0;
    case SCREE_PIECE_PLANE:
        return SCREE_HUGE;
    case SCREE_PIECE_HULL:
        return piece->hull->inner_radius * piece->scale;
    default:
        return vec3_smallest(piece->core) + piece->radius;
    }
}

static float furthest_distance(const scree_vec3 *points, uint32_t count, float scale,
                               scree_vec3 from)
{
    float square = 0;
    for (uint32_t i = 0; i < count; i++) {
        scree_vec3 offset = vec3_sub(vec3_scale(points[i], scale), from);
        square = float_max(square, vec3_dot(offset, offset));
    }
    return sqrtf(square);
}

float scree_piece_outer_radius(const scree_piece *piece, scree_vec3 point)
{
    scree_vec3 local = transform_unapply(piece->transform, point);
    switch (piece->kind) {
    case SCREE_PIECE_TRIANGLE:
        return furthest_distance(piece->triangle.corners, 3, 1, local);
    case SCREE_PIECE_PLANE:
        return SCREE_HUGE;
    case SCREE_PIECE_HULL:
        return furthest_distance(piece->hull->vertices, piece->hull->vertex_count, piece->scale,
                                 local);
    case SCREE_PIECE_CYLINDER:
        return vec3_length(vec3(vec3_length(vec3(local.x, 0, local.z)) + piece->core.x,
                                fabsf(local.y) + piece->core.y, 0));
    default:
        return vec3_length(vec3_add(vec3_abs(local), piece->core)) + piece->radius;
    }
}

static scree_box hull_bounds(const scree_hull *hull, float scale, const scree_basis *basis)
{
    scree_wide_axes axes = {wide3_splat(basis->x), wide3_splat(basis->y), wide3_splat(basis->z)};
    scree_wide3 lower = axes_apply(&axes, hull->groups[0]);
    scree_wide3 upper = lower;
    for (uint32_t group = 1; group < hull->group_count; group++) {
        scree_wide3 turned = axes_apply(&axes, hull->groups[group]);
        lower = wide3_min(lower, turned);
        upper = wide3_max(upper, turned);
    }
    scree_vec3 low = {lanes_smallest(lower.x), lanes_smallest(lower.y), lanes_smallest(lower.z)};
    scree_vec3 high = {lanes_largest(upper.x), lanes_largest(upper.y), lanes_largest(upper.z)};
    return (scree_box){vec3_scale(low, scale), vec3_scale(high, scale)};
}

static scree_vec3 cylinder_half_extents(scree_vec3 core, const scree_basis *basis)
{
    scree_vec3 square = vec3_add(vec3_mul(basis->x, basis->x), vec3_mul(basis->z, basis->z));
    scree_vec3 rim = {sqrtf(square.x), sqrtf(square.y), sqrtf(square.z)};
    return vec3_add_scaled(vec3_scale(rim, core.x), vec3_abs(basis->y), core.y);
}

static float open_end(float outward)
{
    return outward > 0 ? 0 : SCREE_HUGE;
}

/* A half-space has a side only where its normal is exactly an axis. */
static scree_box plane_bounds(scree_vec3 n)
{
    scree_vec3 along = {n.y == 0 && n.z == 0 ? n.x : 0, n.x == 0 && n.z == 0 ? n.y : 0,
                        n.x == 0 && n.y == 0 ? n.z : 0};
    return (scree_box){
        vec3_negate(vec3(open_end(-along.x), open_end(-along.y), open_end(-along.z))),
        vec3(open_end(along.x), open_end(along.y), open_end(along.z))};
}

static scree_box turned_bounds(const scree_piece *piece, const scree_basis *basis)
{
    switch (piece->kind) {
    case SCREE_PIECE_TRIANGLE: {
        const scree_vec3 *corners = piece->triangle.corners;
        const scree_vec3 turned[3] = {basis_apply(basis, corners[0]),
                                      basis_apply(basis, corners[1]),
                                      basis_apply(basis, corners[2])};
        return triangle_bounds(turned);
    }
    case SCREE_PIECE_PLANE:
        return plane_bounds(basis->y);
    case SCREE_PIECE_HULL:
        return hull_bounds(piece->hull, piece->scale, basis);
    case SCREE_PIECE_CYLINDER:
        return box_around(vec3_splat(0), cylinder_half_extents(piece->core, basis));
    default: {
        scree_basis sizes = {vec3_abs(basis->x), vec3_abs(basis->y), vec3_abs(basis->z)};
        return box_pad(box_around(vec3_splat(0), basis_apply(&sizes, piece->core)), piece->radius);
    }
    }
}

scree_box scree_piece_bounds(const scree_piece *piece, scree_transform pose)
{
    if (piece->placed) {
        pose = transform_mul(pose, piece->transform);
    }
    scree_basis basis = basis_of(pose.rotation);
    scree_box box = turned_bounds(piece, &basis);
    return (scree_box){vec3_add(box.lower, pose.position), vec3_add(box.upper, pose.position)};
}

static scree_box tree_bounds(const scree_piece_tree *tree, float scale, scree_transform pose)
{
    scree_box bounds = box_empty();
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        scree_box box = node_lane_box(&tree->nodes[0], lane);
        if (box.lower.x <= box.upper.x) {
            box = (scree_box){vec3_scale(box.lower, scale), vec3_scale(box.upper, scale)};
            bounds = box_union(bounds, box_transform(pose, box));
        }
    }
    return bounds;
}

scree_box scree_form_bounds(const scree_form *form, float scale, scree_quat rotation)
{
    scree_transform pose = {vec3_splat(0), rotation};
    uint32_t count = scree_form_piece_count(form);
    if (count > TIGHT_PIECES) {
        return tree_bounds(form->mesh ? &form->mesh->tree : &form->compound->tree, scale, pose);
    }
    scree_box bounds = box_empty();
    for (uint32_t i = 0; i < count; i++) {
        scree_piece piece = scree_form_piece(form, scale, i);
        bounds = box_union(bounds, scree_piece_bounds(&piece, pose));
    }
    return bounds;
}
