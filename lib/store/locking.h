/* Who may write in a scope: any number of writers with a key's lock each, or one process that has closed the
 * scope.
 *
 * A writer takes its key's lock and then checks that the scope's flag file is absent. To close the scope, a
 * process takes the scope's lock, creates the flag file and then waits for each key lock that exists. One of
 * the two therefore always sees the other, and an open scope costs a writer one stat. */
#ifndef GJC_STORE_LOCKING_H
#define GJC_STORE_LOCKING_H

#include "store/lock_files.h"

typedef struct gjc_store_place {
    const char *scope_path;
    const char *stem;
} gjc_store_place;

/* Takes the locks of several keys, in the order that every process uses. The caller frees `locks`, also after
 * a failure. */
gjc_status gjc_store_lock_keys(const gjc_store_place *keys, size_t count, int64_t timeout_ms,
                               gjc_cancel *cancel, gjc_lock **locks, gjc_error **error);

#define GJC_STORE_CLOSED_MAX 2

/* Scopes that we have closed. All zeros is none. */
typedef struct gjc_closed_scopes {
    gjc_lock *locks[GJC_STORE_CLOSED_MAX];
    char *flag_files[GJC_STORE_CLOSED_MAX];
} gjc_closed_scopes;

gjc_status gjc_store_close(gjc_closed_scopes *closed, const char *const *scope_paths, size_t count,
                           int64_t timeout_ms, gjc_cancel *cancel, gjc_error **error);
gjc_status gjc_store_verify_closed(const gjc_closed_scopes *closed, gjc_error **error);
void gjc_store_reopen(gjc_closed_scopes *closed);

#endif
