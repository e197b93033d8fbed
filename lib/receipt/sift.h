/* Telling the installer's files from the user's, among what is at an artifact's path now. */
#ifndef GJC_RECEIPT_SIFT_H
#define GJC_RECEIPT_SIFT_H

#include "receipt/record.h"

/* An entry is proven ours if the artifact's `installed` or `expected` has the same content there. The
 * sieves up to GJC_SIEVE_FORCED give a new `installed`. */
enum gjc_sieve {
    GJC_SIEVE_PROVEN,   /* ours by proof, and directories that were not the user's */
    GJC_SIEVE_WRITTEN,  /* those, and what the install in progress has written outside the user's paths */
    GJC_SIEVE_FORCED,   /* those, and all at any path that was not the user's */
    GJC_SIEVE_UNPROVEN, /* all that is not ours by proof */
    GJC_SIEVE_DOUBTFUL, /* what only force would take */
    GJC_SIEVE_LEFT,     /* of that, what the install in progress has not written */
};

/* Snapshots whatever is at `path`, with only the facts that a receipt needs. */
gjc_status gjc_receipt_snapshot(const char *path, gjc_tree **tree, gjc_error **error);

/* The same, but NULL if nothing is there. */
gjc_status gjc_receipt_look(const char *path, gjc_tree **tree, gjc_error **error);

/* The entries of `now`, which may be NULL, that pass the sieve, with the directories above them; NULL if
 * there are none. */
gjc_status gjc_artifact_sift(const gjc_artifact *artifact, const gjc_tree *now, enum gjc_sieve sieve,
                             gjc_tree **passed, gjc_error **error);

#endif
