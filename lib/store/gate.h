/* Who may write in a scope: any number of writers with a key's lock each, or one that has closed the scope.
 *
 * A writer takes its key's lock and then looks for the scope's sign. A closer takes the scope's lock, puts up
 * the sign and then waits for each key lock that exists. So one always sees the other, and an open scope
 * costs a writer one stat. */
#ifndef GJC_STORE_GATE_H
#define GJC_STORE_GATE_H

#include "base/deadline.h"
#include "lock/handle.h"

#define GJC_STORE_GATE_MAX 2

/* Takes a key's lock in an open scope, and makes the scope's directory if it is missing. */
gjc_status gjc_store_lock_key(const char *scope_path, const char *stem, int64_t timeout_ms,
                              gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);

/* Scopes that we have closed. All zeros is none. */
typedef struct gjc_store_closure {
    gjc_lock *locks[GJC_STORE_GATE_MAX];
    char *signs[GJC_STORE_GATE_MAX];
} gjc_store_closure;

gjc_status gjc_store_close(gjc_store_closure *closure, const char *const *scope_paths, size_t count,
                           int64_t timeout_ms, gjc_cancel *cancel, gjc_error **error);
gjc_status gjc_store_verify_closed(const gjc_store_closure *closure, gjc_error **error);
void gjc_store_reopen(gjc_store_closure *closure);

#endif
