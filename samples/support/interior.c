/* A grid of nodes covers the box, and neighbours are linked if the probe can move between them, so
 * no wall is too thin. Each level is flooded from its edge, and what stays dry is walled in. Of a
 * walled-in space, the inside is what grains reach from its top, down to its outlet. */
#include "support/interior.h"

#include "support/basics.h"
#include "support/looks.h"

#include <stdlib.h>

/* The outermost nodes lie outside the box. */
enum { SIDE = 48, LEVEL = SIDE * SIDE, NODES = SIDE * LEVEL };
enum { X, Z, Y, AXES };
static const int STRIDES[AXES] = {1, SIDE, LEVEL};

/* In cells: not a half, at which nodes would lie in the walls of a mesh with round measures. */
#define OVERHANG 0.43F

/* A node's space is one of these, or the number of a walled-in one. */
enum { WALLED_IN = 0, OUTSIDE = -1 };

struct interior {
    scree_vec3 origin, cell;
    bool linked[NODES][AXES]; /* to the next node along the axis */
    int spaces[NODES];
    bool exposed[NODES]; /* to the outside, at its own level */
    bool poured[NODES];  /* grains get here from the top of its space, without rising */
    int inside;          /* its space's number */
    int outlet;          /* the inside's lowest level */
};

typedef struct flood {
    interior *grid;
    int space;
    int nodes[NODES], count;
    bool is_open; /* above or below: the hollow of a thick wall is not */
} flood;

static int index_along(int node, int axis)
{
    return node / STRIDES[axis] % SIDE;
}

static scree_vec3 place_of(const interior *grid, int node)
{
    return add(grid->origin, vec3(grid->cell.x * (float)index_along(node, X),
                                  grid->cell.y * (float)index_along(node, Y),
                                  grid->cell.z * (float)index_along(node, Z)));
}

static scree_filter walls(void)
{
    scree_filter filter = scree_filter_default();
    filter.mask = CATEGORY_GLASS;
    return filter;
}

static void link_nodes(interior *grid, const scree_world *world, scree_shape probe, float scale)
{
    const scree_filter filter = walls();
    for (int node = 0; node < NODES; node++) {
        scree_vec3 from = place_of(grid, node);
        for (int axis = 0; axis < AXES; axis++) {
            scree_vec3 way = subtract(place_of(grid, node + STRIDES[axis]), from);
            grid->linked[node][axis] =
                index_along(node, axis) < SIDE - 1 &&
                !scree_cast_shape(world, probe, scale, (scree_pose){to_point(from), NO_TURN}, way,
                                  &filter)
                     .body.id;
        }
    }
}

/* The linked neighbour on the side `sign`, or -1. */
static int neighbour(const interior *grid, int node, int axis, int sign)
{
    int other = node + sign * STRIDES[axis];
    return other >= 0 && grid->linked[sign > 0 ? node : other][axis] ? other : -1;
}

static void reach(flood *water, int node)
{
    if (node >= 0 && water->grid->spaces[node] == WALLED_IN) {
        water->grid->spaces[node] = water->space;
        water->nodes[water->count++] = node;
    }
}

/* The space goes on past levels that are open at the side, as a window makes them. */
static void spread_upright(flood *water, int node, int sign)
{
    int *spaces = water->grid->spaces;
    int first = neighbour(water->grid, node, Y, sign);
    int end = first;
    while (end >= 0 && spaces[end] == OUTSIDE) {
        end = neighbour(water->grid, end, Y, sign);
    }
    water->is_open |= first >= 0 && end < 0;
    for (int between = first; end >= 0 && between != end; between += sign * LEVEL) {
        spaces[between] = water->space;
    }
    reach(water, end);
}

static void spread(flood *water)
{
    for (int i = 0; i < water->count; i++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            reach(water, neighbour(water->grid, water->nodes[i], X, sign));
            reach(water, neighbour(water->grid, water->nodes[i], Z, sign));
            if (water->space != OUTSIDE) {
                spread_upright(water, water->nodes[i], sign);
            }
        }
    }
}

/* What grains that are poured into a space meet at each level, in nodes. */
typedef struct profile {
    int area[SIDE];
    int throat[SIDE]; /* those from which they can fall further */
    bool walled[SIDE];
} profile;

static void pour_into(flood *grains, int node)
{
    interior *grid = grains->grid;
    if (node >= 0 && grid->spaces[node] == grains->space && !grid->poured[node]) {
        grid->poured[node] = true;
        grains->nodes[grains->count++] = node;
    }
}

/* Takes a finished flood, whose list of nodes it uses up. */
static profile pour(flood *grains)
{
    const interior *grid = grains->grid;
    const int flooded = grains->count;
    int top = 0;
    for (int i = 0; i < flooded; i++) {
        int level = index_along(grains->nodes[i], Y);
        top = level > top ? level : top;
    }
    grains->count = 0;
    for (int i = 0; i < flooded; i++) {
        pour_into(grains, index_along(grains->nodes[i], Y) == top ? grains->nodes[i] : -1);
    }
    profile levels = {0};
    for (int i = 0; i < grains->count; i++) {
        int node = grains->nodes[i];
        int below = neighbour(grid, node, Y, -1);
        int level = index_along(node, Y);
        levels.area[level]++;
        levels.throat[level] += below >= 0;
        levels.walled[level] |= !grid->exposed[node];
        pour_into(grains, below);
        for (int sign = -1; sign <= 1; sign += 2) {
            pour_into(grains, neighbour(grid, node, X, sign));
            pour_into(grains, neighbour(grid, node, Z, sign));
        }
    }
    return levels;
}

/* The outlet is the throat that holds back the most, counting what lies above it and is wider. Of
 * equal ones, as in a spout, it is the lowest. A skirt below it holds back nothing. */
static int find_outlet(const profile *levels, int *most_held)
{
    int outlet = 0;
    *most_held = 0;
    for (int level = SIDE - 1; level > 0; level--) {
        int held = 0;
        for (int above = level; above < SIDE; above++) {
            int excess = levels->area[above] - levels->throat[level];
            held += excess > 0 ? excess : 0;
        }
        if (levels->walled[level] && held >= *most_held) {
            *most_held = held;
            outlet = level;
        }
    }
    return outlet;
}

static bool is_outermost(int node)
{
    bool outermost = false;
    for (int axis = 0; axis < AXES; axis++) {
        outermost |= index_along(node, axis) % (SIDE - 1) == 0;
    }
    return outermost;
}

interior *interior_find(const scree_world *world, bounds box, scree_shape probe, float scale)
{
    interior *grid = allocate(1, sizeof *grid);
    grid->cell = scaled(subtract(box.upper, box.lower), 1.0F / (SIDE - 2));
    grid->origin = add_scaled(box.lower, grid->cell, -OVERHANG);
    link_nodes(grid, world, probe, scale);

    flood *water = allocate(1, sizeof *water);
    water->grid = grid;
    water->space = OUTSIDE;
    for (int node = 0; node < NODES; node++) {
        reach(water, is_outermost(node) ? node : -1);
    }
    spread(water);
    for (int node = 0; node < NODES; node++) {
        grid->exposed[node] = grid->spaces[node] == OUTSIDE;
    }

    /* An open space comes first, then the one that holds back the most, then the largest. */
    int64_t best_rank = 0;
    for (int node = 0; node < NODES; node++) {
        water->space = node;
        water->count = 0;
        water->is_open = false;
        reach(water, node);
        spread(water);
        if (water->count <= 1) {
            continue; /* A node that stands alone is stuck in a wall. */
        }
        const profile levels = pour(water);
        int held = 0;
        int outlet = find_outlet(&levels, &held);
        int64_t rank = (int64_t)(held + (water->is_open ? NODES : 0)) * NODES + water->count;
        if (rank > best_rank) {
            best_rank = rank;
            grid->inside = node;
            grid->outlet = outlet;
        }
    }
    free(water);
    return grid;
}

/* It does if it can see a corner of its cell that is inside. */
bool interior_holds(const interior *inside, const scree_world *world, scree_vec3 place)
{
    scree_vec3 offset = subtract(place, inside->origin);
    const float cells[AXES] = {offset.x / inside->cell.x, offset.z / inside->cell.z,
                               offset.y / inside->cell.y};
    int first = 0;
    for (int axis = 0; axis < AXES; axis++) {
        if (!(cells[axis] >= 0 && cells[axis] < SIDE - 1)) {
            return false;
        }
        first += (int)cells[axis] * STRIDES[axis];
    }
    const scree_filter filter = walls();
    for (int corner = 0; corner < 8; corner++) {
        int node = first + (corner & 1) + (corner >> 1 & 1) * SIDE + (corner >> 2) * LEVEL;
        scree_ray sight = {to_point(place), subtract(place_of(inside, node), place)};
        if (inside->spaces[node] == inside->inside && inside->poured[node] &&
            index_along(node, Y) >= inside->outlet &&
            !scree_cast_ray(world, sight, &filter).body.id) {
            return true;
        }
    }
    return false;
}

float interior_clearance(const interior *inside)
{
    return inside->outlet > 1 ? ((float)inside->outlet - OVERHANG) * inside->cell.y : 0;
}
