/* Naming and taking a scope's lock files. store/locking.h says who needs which. */
#ifndef GJC_STORE_LOCK_FILES_H
#define GJC_STORE_LOCK_FILES_H

#include "base/deadline.h"
#include "store/internal.h"

/* Locks have a small directory of their own, so that finding them does not cost the size of the scope. */
#define GJC_STORE_LOCKS ".locks"
#define GJC_STORE_KEY_LOCK ".lock"

void gjc_store_add_lock_path(gjc_buffer *path, const char *scope_path, const char *name);

/* Gives a new string, or NULL when memory runs out. */
char *gjc_store_lock_path(const char *scope_path, const char *name, const char *suffix);

gjc_status gjc_store_open_lock(const char *scope_path, const char *name, const char *suffix,
                               gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);
gjc_status gjc_store_acquire_all(gjc_lock *const *locks, size_t count, const gjc_deadline *deadline,
                                 gjc_error **error);

/* A dead holder may not have synced its change. Only the next holder learns of the death, so it always syncs.
 */
gjc_status gjc_store_sync_after_recovery(const char *scope_path, const gjc_lock *lock, gjc_error **error);

/* Each takes one lock of the scope, and neither prepares the scope nor heeds its flag. */
gjc_status gjc_store_acquire(const char *scope_path, const char *name, const gjc_deadline *deadline,
                             gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);
gjc_status gjc_store_acquire_key(const char *scope_path, const char *stem, const gjc_deadline *deadline,
                                 gjc_cancel *cancel, gjc_lock **lock, gjc_error **error);

#endif
