/* A container's limit on processor time, from Linux's control groups. */
#ifndef SCREE_PLATFORM_QUOTA_H
#define SCREE_PLATFORM_QUOTA_H

/* The whole processors, at least 1, that the quota keeps busy; INT_MAX if there is none. `root` is
 * the folder that holds proc/ and sys/, with no slash at its end: "" but in tests. */
int scree_processor_quota(const char *root);

#endif
