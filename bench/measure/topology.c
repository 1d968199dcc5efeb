#include "measure/topology.h"

#include "measure/machine.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 128 };

/* Each file lists the processors that share the domain. A node is a link instead. */
static const struct {
    const char *name, *file;
} domains[DOMAIN_COUNT] = {
    [DOMAIN_SOCKET] = {"sockets", "topology/core_siblings_list"},
    [DOMAIN_NODE] = {"NUMA nodes", "node[0-9]*/cpulist"},
    [DOMAIN_CACHE] = {"L3 caches", "cache/index3/shared_cpu_list"},
    [DOMAIN_CORE] = {"cores", "topology/thread_siblings_list"},
    [DOMAIN_PROCESSOR] = {"processors", NULL},
};

const char *domain_name(bench_domain domain)
{
    return domains[domain].name;
}

/* The number that starts one of a processor's files, or -1. */
static long read_number(size_t processor, const char *file)
{
    char pattern[PATH_SIZE];
    snprintf(pattern, sizeof pattern, "/sys/devices/system/cpu/cpu%zu/%s", processor, file);
    glob_t found;
    char line[NAME_SIZE];
    const bool read = glob(pattern, 0, NULL, &found) == 0 && read_line(found.gl_pathv[0], line);
    globfree(&found);
    return read ? strtol(line, NULL, 10) : -1;
}

int count_domains(const cpu_set_t *processors, bench_domain domain)
{
    if (domain == DOMAIN_PROCESSOR) {
        return CPU_COUNT(processors);
    }
    cpu_set_t firsts;
    CPU_ZERO(&firsts);
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        const long first = CPU_ISSET(i, processors) ? read_number(i, domains[domain].file) : -1;
        if (first >= 0) {
            CPU_SET((size_t)first, &firsts);
        }
    }
    return CPU_COUNT(&firsts);
}

cpu_set_t all_processors(void)
{
    cpu_set_t online;
    CPU_ZERO(&online);
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        if (read_number(i, domains[DOMAIN_CORE].file) >= 0) {
            CPU_SET(i, &online);
        }
    }
    return online;
}

double cache_bytes(int level)
{
    const long kibibytes = read_number(0, level == 2 ? "cache/index2/size" : "cache/index3/size");
    return kibibytes > 0 ? 1024.0 * (double)kibibytes : 0;
}
