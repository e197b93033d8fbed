/* Telling a path that is gone from one whose file system is not mounted. */
#ifndef GJC_RECEIPT_MOUNTS_H
#define GJC_RECEIPT_MOUNTS_H

#include "receipt/record.h"

/* Sets `mount` of each path that lacks it. The ledger's own device needs none, since it is there whenever the
 * receipt is. */
gjc_status gjc_receipt_note_mounts(gjc_receipt_record *record, uint64_t ledger_device, gjc_error **error);

/* Returns GJC_ERR_IO if nothing is at the path, and nothing is mounted where its file system was. */
gjc_status gjc_artifact_require_mounted(const gjc_artifact *artifact, gjc_error **error);

#endif
