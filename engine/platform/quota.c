#include "platform/quota.h"

#include <limits.h>

#if defined(__linux__)

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LIST_CAPACITY = 4096, NUMBERS_CAPACITY = 64 };

/* A file that cannot be read is empty. */
static void read_text(const char *folder, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    int descriptor = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t length = 0;
    if (descriptor >= 0) {
        length = read(descriptor, text, capacity - 1);
        (void)close(descriptor);
    }
    text[length > 0 ? length : 0] = '\0';
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max" or -1.
 * It rounds down: a thread that runs out of time holds up the step until the next period. */
static int quota_of_group(const char *folder, bool version_2)
{
    char text[NUMBERS_CAPACITY];
    char *rest = text;
    read_text(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text);
    long long quota = strtoll(text, &rest, 10);
    if (quota > 0 && !version_2) {
        read_text(folder, "cpu.cfs_period_us", text, sizeof text);
        rest = text;
    }
    long long period = strtoll(rest, NULL, 10);
    if (quota <= 0 || period <= 0 || quota / period > INT_MAX) {
        return INT_MAX;
    }
    return quota > period ? (int)(quota / period) : 1;
}

/* Every group above this one limits it too. A container may see its own group as the topmost. */
static int least_quota_above(const char *root, const char *group, bool version_2)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, version_2 ? "" : "/cpu");
    char *top_end = folder + strlen(folder);
    (void)snprintf(top_end, sizeof folder - strlen(folder), "%s", group);
    int least = INT_MAX;
    for (char *end = top_end + strlen(top_end); end; end = strrchr(top_end, '/')) {
        *end = '\0';
        int quota = quota_of_group(folder, version_2);
        least = quota < least ? quota : least;
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* Each line is NUMBER:CONTROLLERS:GROUP, and version 2's names no controller. */
int scree_processor_quota(const char *root)
{
    char list[LIST_CAPACITY];
    read_text(root, "proc/self/cgroup", list, sizeof list);
    int least = INT_MAX;
    for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
        (void)strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool version_2 = line && controllers[0] == '\0';
        if (line && (version_2 || lists_cpu(controllers))) {
            int quota = least_quota_above(root, line, version_2);
            least = quota < least ? quota : least;
        }
    }
    return least;
}

#else

int scree_processor_quota(const char *root)
{
    (void)root;
    return INT_MAX;
}

#endif
