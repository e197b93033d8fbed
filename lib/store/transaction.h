/* The state of a gjc_store_transaction. */
#ifndef GJC_STORE_TRANSACTION_H
#define GJC_STORE_TRANSACTION_H

#include "base/deadline.h"
#include "store/writing.h"

typedef struct gjc_store_member {
    char *key;
    gjc_buffer scope_path;
    gjc_buffer stem;
    gjc_entry entry;
    gjc_buffer value; /* to be put, unless it is empty */
    bool erases;
    size_t position; /* among the caller's keys */
} gjc_store_member;

struct gjc_store_transaction {
    gjc_store_member *members; /* sorted by scope, and then by key */
    gjc_lock **locks;
    size_t count;
    gjc_store_member *selected;
    bool is_open;
    bool follows_interruption; /* a commit of several keys may need tidying up */
    gjc_buffer rules;
    gjc_cancel *cancel;
    gjc_deadline commit_deadline;
};

/* As gjc_store_begin_all(), but the timeout limits only the wait for the locks. */
gjc_status gjc_store_enter_all(gjc_store *store, const char *const *scopes, const char *const *keys,
                               size_t count, int64_t timeout_ms, gjc_store_transaction **transaction,
                               gjc_error **error);

/* Returns GJC_ERR_CONFLICT unless the revision that was found is the expected one. */
gjc_status gjc_store_check_expected(const char *key, int64_t found, int64_t expected, gjc_error **error);

#endif
