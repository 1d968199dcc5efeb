/* The nearest place lies on one, two or three planes, of which the newest is one. There are few
 * enough to try them all. */
#include "character/barriers.h"

/* Planes closer to parallel than this, as a sine or a volume of normals, do not cross. */
#define LEAST_CROSSING 1e-7

typedef struct candidate {
    scree_precise place;
    double square; /* of its distance */
} candidate;

static scree_precise stretch(const scree_barriers *set, scree_precise v)
{
    scree_precise easy = precise(set->easy);
    return precise_add_scaled(v, easy, (SCREE_RISE_EASE - 1) * precise_dot(v, easy));
}

static void consider(const scree_barriers *set, scree_precise place, candidate *best)
{
    double square = precise_dot(place, place);
    for (int k = 0; k < set->count; k++) {
        if (precise_dot(set->normals[k], place) < set->levels[k] - (double)set->tolerance) {
            return;
        }
    }
    if (square < best->square) {
        *best = (candidate){place, square};
    }
}

/* Where the newest plane and plane `j` cross a third. */
static void consider_corner(const scree_barriers *set, int j, scree_precise third, double level,
                            candidate *best)
{
    scree_precise a = set->normals[set->count - 1];
    scree_precise b = set->normals[j];
    double volume = precise_dot(precise_cross(a, b), third);
    if (fabs(volume) > LEAST_CROSSING * precise_length(third)) {
        scree_precise sum = precise_scale(precise_cross(b, third), set->levels[set->count - 1]);
        sum = precise_add_scaled(sum, precise_cross(third, a), set->levels[j]);
        sum = precise_add_scaled(sum, precise_cross(a, b), level);
        consider(set, precise_scale(sum, 1 / volume), best);
    }
}

bool scree_barriers_add(scree_barriers *set, scree_vec3 normal, scree_vec3 point,
                        scree_vec3 *nearest)
{
    scree_precise added = stretch(set, precise(normal));
    double square = precise_dot(added, added);
    if (set->count == SCREE_MOST_BARRIERS || square < LEAST_CROSSING) {
        return false;
    }
    int newest = set->count++;
    set->normals[newest] = added;
    set->levels[newest] = precise_dot(precise(normal), precise_between(point, set->goal));

    candidate best = {.square = HUGE_VAL};
    consider(set, precise_scale(added, set->levels[newest] / square), &best);
    for (int j = 0; j < newest; j++) {
        /* The nearest place on a crease is where it crosses the plane across it through zero. */
        consider_corner(set, j, precise_cross(added, set->normals[j]), 0, &best);
        for (int k = 0; k < j; k++) {
            consider_corner(set, j, set->normals[k], set->levels[k], &best);
        }
    }
    if (best.square == HUGE_VAL) {
        return false;
    }
    *nearest = precise_round(precise_add(precise(set->goal), stretch(set, best.place)));
    return true;
}
