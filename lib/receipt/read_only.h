/* Directories that were installed read-only, which only root can empty as they are. */
#ifndef GJC_RECEIPT_READ_ONLY_H
#define GJC_RECEIPT_READ_ONLY_H

#include "receipt/record.h"

bool gjc_artifact_has_read_only(const gjc_artifact *artifact);

/* Lets the owner write each of them that still has its mode. `expected`, a copy of the artifact's
 * `installed`, gets the modes that a removal will then find, also those that an interrupted call has set.
 * *changed lists the indexes of the entries that this call changed, as size_t. */
gjc_status gjc_artifact_make_writable(const gjc_artifact *artifact, gjc_tree *expected, gjc_buffer *changed,
                                      gjc_error **error);

/* Gives their modes back to those that are still there. */
void gjc_artifact_restore_modes(const gjc_artifact *artifact, const gjc_buffer *changed);

#endif
