/* Each lane operation against its scalar definition, bit for bit. lanes_avx2_test.c runs the same
 * on the other instruction set, so the two give the same bits. */
#include "math/lanes_checks.h"

int main(void)
{
    return run_lane_checks();
}
