/* The transaction handle, for the files that make its changes. */
#ifndef GJC_REGISTRY_TRANSACTION_H
#define GJC_REGISTRY_TRANSACTION_H

#include "registry/disposal.h"
#include "registry/entry_list.h"
#include "registry/journal.h"

struct gjc_registry_transaction {
    gjc_plugin_root root;
    gjc_plugin_root other; /* all zeros if there is no other scope */
    gjc_lock *lock;        /* NULL once the transaction is finished */
    gjc_lock *user_lock;
    int64_t timeout_ms; /* the commit has it afresh, for files that other programs hold */
    bool excludes_installers;
    bool is_changed;
    bool has_moved; /* the entries got new paths, which the first change saves */
    json_t *stored; /* the entries as the file has them */
    gjc_document document;
    gjc_entry_list list;
    gjc_journal journal;
    json_t *notes; /* for the report: by path, [outcome, reason or null] */
};

gjc_status gjc_transaction_check_open(const gjc_registry_transaction *transaction, gjc_error **error);

#define gjc_transaction_fail_not_installed(transaction, name, error)                                       \
    gjc_fail_coded(error, GJC_ERR_NOT_FOUND, "not_installed", NULL, "the %s scope has no plugin named %s", \
                   (transaction)->root.scope, name)

/* Makes sure that nobody adds a bundle to either scope. It does not wait. */
gjc_status gjc_transaction_exclude_installers(gjc_registry_transaction *transaction, gjc_error **error);

/* Call with the status of the steps that apply a change after its checks have passed. Rolls the transaction
 * back if they failed. Returns the status. */
gjc_status gjc_transaction_applied(gjc_registry_transaction *transaction, gjc_status status);

#endif
