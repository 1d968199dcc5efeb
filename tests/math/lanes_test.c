/* Each lane operation against its scalar definition, bit for bit. The two tests beside this one run
 * the same on the other instruction sets, so all give the same bits. */
#include "math/lanes_checks.h"

int main(void)
{
    return run_lane_checks();
}
