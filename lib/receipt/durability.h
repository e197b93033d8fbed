/* Putting the installer's files on the disk before a commit. Otherwise a power cut could leave empty files
 * under a finished receipt, and every later upgrade or uninstall would keep them as the user's edits. */
#ifndef GJC_RECEIPT_DURABILITY_H
#define GJC_RECEIPT_DURABILITY_H

#include "receipt/record.h"

/* Syncs each artifact that has `needs_sync`, and its parent. */
gjc_status gjc_receipt_sync_added(gjc_receipt_record *record, gjc_error **error);

#endif
