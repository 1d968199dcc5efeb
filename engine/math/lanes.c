#include "math/lanes.h"

#define BITS_IN(set)                                                                               \
    (((set)&1) + ((set) >> 1 & 1) + ((set) >> 2 & 1) + ((set) >> 3 & 1) + ((set) >> 4 & 1) +       \
     ((set) >> 5 & 1) + ((set) >> 6 & 1))

/* A member's number goes in the byte that counts the members below it. */
#define PLACED(set, lane)                                                                          \
    ((uint64_t)(((set) >> (lane)&1) * (lane)) << 8 * BITS_IN((set) & ((1 << (lane)) - 1)))

#define ORDER(set)                                                                                 \
    (PLACED(set, 1) | PLACED(set, 2) | PLACED(set, 3) | PLACED(set, 4) | PLACED(set, 5) |          \
     PLACED(set, 6) | PLACED(set, 7))

#define ORDERS_4(set) ORDER(set), ORDER((set) + 1), ORDER((set) + 2), ORDER((set) + 3)
#define ORDERS_16(set) ORDERS_4(set), ORDERS_4((set) + 4), ORDERS_4((set) + 8), ORDERS_4((set) + 12)
#define ORDERS_64(set)                                                                             \
    ORDERS_16(set), ORDERS_16((set) + 16), ORDERS_16((set) + 32), ORDERS_16((set) + 48)

const uint64_t scree_packing_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128),
                                            ORDERS_64(192)};
