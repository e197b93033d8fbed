/* Whether another program is at work in a tree that is being installed, and may write files of its own there.
 */
#ifndef GJC_RECEIPT_ACTIVITY_H
#define GJC_RECEIPT_ACTIVITY_H

#include "receipt/record.h"

/* Looks at the running processes once, and adds what it finds to `is_in_use` and `open_files` of each tree
 * that the install in progress writes, unless it is an upgrade with a model. */
gjc_status gjc_receipt_note_activity(gjc_receipt_record *record, bool is_commit, gjc_error **error);

#endif
