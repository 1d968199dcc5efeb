/* Most pairs in a periodic cell are two dynamic bodies on one side of every edge, and need nothing.
 */
#include "bodies/rows.h"

void SCREE_WIDE(scree_gather_cell_offset)(scree_wide3 *offset, const scree_rows *rows,
                                          const uint32_t *a, const uint32_t *b)
{
    *offset = wide3_between(rows->position, b, rows->position, a);
    const scree_lanes along[3] = {offset->x, offset->y, offset->z};
    scree_mask odd =
        ints_have(gather_tag(rows, a).flags | gather_tag(rows, b).flags, SCREE_IS_ANCHORED);
    for (int axis = 0; axis < 3; axis++) {
        /* Short of a half, so that rounding has no say. */
        float near = 0.49F * (float)rows->cell->length[axis];
        if (near > 0) {
            odd |= lanes_greater(lanes_abs(along[axis]), lanes_splat(near));
        }
    }
    for (uint32_t lanes = mask_bits(odd); lanes != 0; lanes &= lanes - 1) {
        uint32_t lane = lowest_bit(lanes);
        wide3_set_lane(offset, lane, rows_offset(rows, a[lane], b[lane]));
    }
}
