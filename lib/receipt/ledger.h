/* A ledger: the directory of receipts. */
#ifndef GJC_RECEIPT_LEDGER_H
#define GJC_RECEIPT_LEDGER_H

#include "receipt/record.h"

/* Calls `visit` with the open ledger and the path of each receipt's file. An absent ledger has none. */
typedef gjc_status gjc_ledger_visitor(gjc_os_handle ledger, const char *file, void *context,
                                      gjc_error **error);
gjc_status gjc_ledger_each(const char *ledger, gjc_ledger_visitor *visit, void *context, gjc_error **error);

/* Makes the ledger's own name durable, and those above it, before its first receipt is written. Whoever
 * created them may not have synced them. The path has no symlink. */
gjc_status gjc_ledger_sync_if_new(const char *ledger, gjc_error **error);

#endif
