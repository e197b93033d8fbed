/* Telling the installer's files from the user's, among what is at an artifact's path now. */
#ifndef GJC_RECEIPT_SELECTION_H
#define GJC_RECEIPT_SELECTION_H

#include "receipt/record.h"

/* An entry is proven ours if the artifact's `installed` or `expected` has the same content there. The
 * selections up to GJC_SELECT_FORCED give a new `installed`. */
enum gjc_selection {
    GJC_SELECT_PROVEN,   /* ours by proof, and directories that were not the user's */
    GJC_SELECT_WRITTEN,  /* those, and what the install in progress has written outside the user's paths */
    GJC_SELECT_FORCED,   /* those, and all at any path that was not the user's */
    GJC_SELECT_UNPROVEN, /* all that is not ours by proof */
    GJC_SELECT_DOUBTFUL, /* what only force would take */
    GJC_SELECT_LEFT,     /* of that, what the install in progress has not written */
};

/* Snapshots whatever is at `path`, with only the facts that a receipt needs. */
gjc_status gjc_receipt_snapshot(const char *path, gjc_tree **tree, gjc_error **error);

/* The same, but NULL if nothing is there. */
gjc_status gjc_receipt_snapshot_if_any(const char *path, gjc_tree **tree, gjc_error **error);

/* The entries of `now`, which may be NULL, that the selection includes, with the directories above them; NULL
 * if there are none. */
gjc_status gjc_artifact_select(const gjc_artifact *artifact, const gjc_tree *now,
                               enum gjc_selection selection, gjc_tree **selected, gjc_error **error);

#endif
