/* Removing what a record says is ours, and reporting the rest. The caller saves the receipt. */
#ifndef GJC_RECEIPT_REMOVAL_H
#define GJC_RECEIPT_REMOVAL_H

#include "receipt/findings.h"

typedef struct gjc_removal {
    gjc_receipt_record record;
    gjc_receipt_findings findings;
    bool is_dry;
    bool is_forced;
    int64_t timeout_ms; /* for the lock on each file with a block */
    gjc_cancel *cancel;
    gjc_map gone;         /* in a dry run, the artifacts' paths that would be removed */
    gjc_error *failure;   /* the first failure; a retry may still remove that artifact */
    const char *unproven; /* an unfinished path where something remains that force would remove */
} gjc_removal;

#define GJC_AUTO_REMOVAL __attribute__((cleanup(gjc_removal_clear))) gjc_removal
void gjc_removal_clear(gjc_removal *removal);

/* Makes the empty report. */
gjc_status gjc_removal_start(gjc_removal *removal, gjc_error **error);

/* Fails only when memory runs out. Owned paths that are done leave the record. */
gjc_status gjc_removal_run(gjc_removal *removal, gjc_error **error);

#endif
