/* A key under its lock, for this area and those above it. */
#ifndef GJC_STORE_TRANSACTION_H
#define GJC_STORE_TRANSACTION_H

#include "store/gate.h"
#include "store/handle.h"

struct gjc_store_transaction {
    gjc_lock *lock; /* NULL after the commit */
    gjc_slot slot;
    gjc_buffer scope_path;
    char *key;
    gjc_buffer rules;
    gjc_cancel *cancel;
    gjc_deadline fence;
    gjc_buffer value; /* to be put, unless it is empty */
    bool erases;
};

GJC_DEFINE_AUTO(gjc_store_transaction);

/* As gjc_store_begin(), with no fence: the deadline is for the waiting alone. */
gjc_status gjc_store_enter(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error);

/* The counts of the next write. A key with no record starts a new lineage in any case. */
gjc_store_counts gjc_store_next_counts(const gjc_store_transaction *transaction, bool starts_lineage);

/* These change the record at once, check neither the value nor the rules, and keep the lock. */
gjc_status gjc_store_write_now(gjc_store_transaction *transaction, const char *value, size_t size,
                               bool starts_lineage, gjc_error **error);
gjc_status gjc_store_erase_now(gjc_store_transaction *transaction, gjc_error **error);

#endif
