/* Commits of several keys. Such a commit first makes the file "<number>.undecided", which lists its keys, in
 * the store's directory of commits. Each slot that it writes carries the number, and counts for nothing while
 * that file exists. One rename takes the name away and so decides all of the keys, for readers too. A crash
 * therefore leaves nothing that a reader must wait for or repair, and each row is synced only once. The
 * renamed file stays until the erased rows are removed. */
#ifndef GJC_STORE_COMMITS_H
#define GJC_STORE_COMMITS_H

#include "store/decisions.h"
#include "store/writing.h"

gjc_status gjc_commit_new_number(int64_t *commit, gjc_error **error);

/* Makes prepared writes, whose slots carry `commit`, all or none. */
gjc_status gjc_commit_writes(int64_t commit, gjc_write *writes, size_t count, gjc_write_guard guard,
                             gjc_error **error);

/* Tidies up after commits whose processes are gone, as far as their keys are free. It changes no record. */
void gjc_commit_finish_interrupted(const char *scope_path);

/* Whether a commit is under way or was interrupted. Only then can a row be without a record. */
gjc_status gjc_commit_any_unfinished(const char *scope_path, bool *has_any, gjc_error **error);

#endif
