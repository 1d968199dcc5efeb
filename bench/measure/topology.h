/* How the machine's processors are grouped, as Linux tells it. */
#ifndef BENCH_TOPOLOGY_H
#define BENCH_TOPOLOGY_H

#include <sched.h>

typedef enum bench_domain {
    DOMAIN_SOCKET,
    DOMAIN_NODE,
    DOMAIN_CACHE,
    DOMAIN_CORE,
    DOMAIN_PROCESSOR,
    DOMAIN_COUNT
} bench_domain;

/* In the plural. */
const char *domain_name(bench_domain domain);

/* Over how many of that kind the processors are spread; 0 if the system does not say. */
int count_domains(const cpu_set_t *processors, bench_domain domain);

/* Those that are online, whether or not this process may use them. */
cpu_set_t all_processors(void);

/* Of one cache of level 2 or 3; 0 if the system does not say. */
double cache_bytes(int level);

#endif
