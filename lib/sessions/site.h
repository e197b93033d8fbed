/* Whether two paths mean one directory. */
#ifndef GJC_SESSIONS_SITE_H
#define GJC_SESSIONS_SITE_H

#include "base/scope.h"

typedef struct gjc_site {
    char *spelling; /* absolute and normalised */
    bool exists;
    gjc_os_stat status;
} gjc_site;

#define GJC_AUTO_SITE __attribute__((cleanup(gjc_site_clear))) gjc_site

/* The path need not exist, but must be proven either way. */
gjc_status gjc_site_locate(gjc_site *site, const char *path, gjc_error **error);

/* Compares the directories themselves where both exist, which sees through symlinks and bind mounts, and
 * always their spellings. */
gjc_status gjc_site_matches(const gjc_site *site, const char *path, bool *matches, gjc_error **error);

/* Sets *root to the nearest directory, from `path` upwards, that has a .git; or to NULL. */
gjc_status gjc_site_find_worktree(const char *path, char **root, gjc_error **error);

void gjc_site_clear(gjc_site *site);

#endif
