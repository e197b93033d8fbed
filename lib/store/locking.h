/* Who may write in a scope: any number of writers with a key's lock each, or one process that has closed the
 * scope.
 *
 * A writer takes its key's lock and then checks that the scope's flag file is absent. To close the scope, a
 * process takes the scope's lock, creates the flag file and then waits for each key lock that exists. One of
 * the two therefore always sees the other, and an open scope costs a writer one stat. */
#ifndef GJC_STORE_LOCKING_H
#define GJC_STORE_LOCKING_H

#include "base/deadline.h"
#include "store/internal.h"

/* Locks have a small directory of their own, so that finding them does not cost the size of the scope. */
#define GJC_STORE_LOCKS ".locks"

void gjc_store_add_lock_path(gjc_buffer *path, const char *scope_path, const char *name);

/* Each takes one lock of the scope, and neither prepares the scope nor heeds its flag. */
gjc_status gjc_store_acquire(const char *scope_path, const char *name, const gjc_deadline *deadline,
                             gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);
gjc_status gjc_store_acquire_key(const char *scope_path, const char *stem, const gjc_deadline *deadline,
                                 gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);

typedef struct gjc_store_place {
    const char *scope_path;
    const char *stem;
} gjc_store_place;

/* Takes the locks of several keys, in the order that every process uses. The caller frees `locks`, also after
 * a failure. */
gjc_status gjc_store_lock_keys(const gjc_store_place *keys, size_t count, int64_t timeout_ms,
                               gjc_cancel *cancel, gjc_lock **locks, gjc_error **error);

/* Syncs a directory, with a failure that says that no record has changed. */
gjc_status gjc_store_sync_before_change(const char *directory, gjc_error **error);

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
