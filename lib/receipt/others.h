/* The paths that a ledger's other receipts have.
 *
 * They are read without their locks, since each is replaced whole. One that is being uninstalled has given up
 * its paths. One that cannot be read may have any path, so that is an error. A receipt's snapshots are read
 * only if its paths overlap those in question. */
#ifndef GJC_RECEIPT_OTHERS_H
#define GJC_RECEIPT_OTHERS_H

#include "receipt/aliases.h"

/* Set the three strings, which are borrowed, and leave the rest zero. */
typedef struct gjc_receipt_others {
    const char *ledger;
    const char *own_name;
    const char *own_file;

    /* A cache for gjc_others_have_directory(). */
    bool is_listed;
    gjc_map directories;     /* those that they would remove, as far as their trees have been read */
    gjc_multimap owners;     /* from an owned path to its receipts' files, until their trees have been read */
    gjc_map read;            /* the files whose trees have been read */
    gjc_alias_index aliases; /* of the paths in `directories` and `owners` */
} gjc_receipt_others;

void gjc_others_clear_cache(gjc_receipt_others *others);

/* Refills `paths` with the others' paths: at least those that `own` covers, as `own` spells them. They
 * include what `own` itself shares by another path. Each has one text, a sentence that says whose it is. */
gjc_status gjc_others_find_paths(const gjc_receipt_others *others, const gjc_receipt_record *own,
                                 gjc_multimap *paths, gjc_error **error);

/* Whether another receipt would remove the directory. No receipt is read more than twice in one install. */
gjc_status gjc_others_have_directory(gjc_receipt_others *others, const char *path, bool *is_anothers,
                                     gjc_error **error);

#endif
