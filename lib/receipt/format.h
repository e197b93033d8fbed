/* A receipt's file. docs/internals/receipts.md has the format. */
#ifndef GJC_RECEIPT_FORMAT_H
#define GJC_RECEIPT_FORMAT_H

#include "receipt/record.h"

#define GJC_RECEIPT_SUFFIX ".receipt"

/* Fills an empty record from `file`, which must be the one for its name. `ledger` is the open directory of
 * `file`, which saves looking it up, or else GJC_OS_CWD. */
gjc_status gjc_receipt_record_load(gjc_receipt_record *record, gjc_os_handle ledger, const char *file,
                                   gjc_error **error);

/* The same, but fast: it may skip the snapshots and the note, and then does not notice damage to them. */
gjc_status gjc_receipt_record_load_paths(gjc_receipt_record *record, gjc_os_handle ledger, const char *file,
                                         gjc_error **error);

gjc_status gjc_receipt_record_encode(const gjc_receipt_record *record, gjc_json_writer *writer,
                                     gjc_error **error);

/* Each kind's name in JSON, and then NULL. */
extern const char *const gjc_artifact_kinds[];

#endif
