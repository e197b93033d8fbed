/* A ledger as a whole: its receipts, and the paths that the others have beside one of them.
 *
 * The others are read without their locks, since each is replaced whole. One that is being uninstalled has
 * given its paths up. One that cannot be read may have any path, so that is an error. Snapshots are read only
 * of one whose paths meet those in question.
 */
#ifndef GJC_RECEIPT_LEDGER_H
#define GJC_RECEIPT_LEDGER_H

#include "receipt/handle.h"

/* Calls `visit` with the path of each receipt's file. An absent ledger has none. */
gjc_status gjc_ledger_each(const char *ledger, gjc_path_visitor *visit, void *context, gjc_error **error);

/* Makes the ledger's own name durable, and those above it, before its first receipt is written. Whoever
 * created them may not have synced them. The path has no symlink. */
gjc_status gjc_ledger_sync_if_new(const char *ledger, gjc_error **error);

/* Replaces *paths by an object of the others' paths, which has at least those that `own` covers, as `own`
 * spells them. What `own` shares by another path is among them. Each value is a sentence that says whose it
 * is. */
gjc_status gjc_ledger_others_paths(const gjc_receipt *receipt, const gjc_receipt_record *own, json_t **paths,
                                   gjc_error **error);

/* Whether another receipt would remove the directory. No receipt is read more than twice in one install. */
gjc_status gjc_ledger_has_directory(gjc_receipt *receipt, const char *path, bool *is_anothers,
                                    gjc_error **error);

#endif
