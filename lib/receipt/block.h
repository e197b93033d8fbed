/* Verifying and removing a receipt's marked block. */
#ifndef GJC_RECEIPT_BLOCK_H
#define GJC_RECEIPT_BLOCK_H

#include "receipt/removal.h"

/* Each adds one finding for the artifact, which has a block. */
gjc_status gjc_block_verify(const char *name, const gjc_artifact *artifact, gjc_report *report,
                            gjc_error **error);
gjc_status gjc_block_remove(gjc_removal *removal, const gjc_artifact *artifact, gjc_error **error);

#endif
