/* Whether a commit of several keys has been decided; see store/commits.h. Each function takes the path of any
 * of the store's scopes. */
#ifndef GJC_STORE_DECISIONS_H
#define GJC_STORE_DECISIONS_H

#include "base/scope.h"

/* Each gives a new string, or NULL when memory runs out. */
char *gjc_commit_directory(const char *scope_path);
char *gjc_commit_path(const char *scope_path, int64_t commit, bool is_decided);

gjc_status gjc_commit_is_undecided(const char *scope_path, int64_t commit, bool *is_undecided,
                                   gjc_error **error);
gjc_os_result gjc_commit_sync_decisions(const char *scope_path);

#endif
