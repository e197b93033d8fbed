/* The transaction handle, for the files that make its changes. */
#ifndef GJC_REGISTRY_TRANSACTION_H
#define GJC_REGISTRY_TRANSACTION_H

#include "registry/disposal.h"
#include "registry/journal.h"
#include "registry/roster.h"

struct gjc_registry_transaction {
    gjc_plugin_root root;
    gjc_plugin_root other; /* all zeros if there is no other scope */
    gjc_lock *lock;        /* NULL once the transaction is finished */
    gjc_lock *user_lock;
    bool excludes_installers;
    bool is_changed;
    bool has_moved; /* the entries got new paths, which the first change saves */
    json_t *stored; /* the entries as the file has them */
    gjc_document document;
    gjc_roster roster;
    gjc_journal journal;
    json_t *notes; /* for the report: by path, [outcome, reason or null] */
};

gjc_status gjc_transaction_check_open(const gjc_registry_transaction *transaction, gjc_error **error);

#define gjc_transaction_fail_not_installed(transaction, name, error)                                       \
    gjc_fail_coded(error, GJC_ERR_NOT_FOUND, "not_installed", NULL, "the %s scope has no plugin named %s", \
                   (transaction)->root.scope, name)

/* Makes sure that nobody adds a bundle to either scope. It does not wait. */
gjc_status gjc_transaction_exclude_installers(gjc_registry_transaction *transaction, gjc_error **error);

/* Takes the status of the steps that carry out a change, which can no longer be refused. If they failed, the
 * transaction is rolled back. Returns the status. */
gjc_status gjc_transaction_applied(gjc_registry_transaction *transaction, gjc_status status);

#endif
