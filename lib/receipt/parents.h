/* What a verify or an uninstall finds out once about each directory that holds recorded paths. */
#ifndef GJC_RECEIPT_PARENTS_H
#define GJC_RECEIPT_PARENTS_H

#include "receipt/multimap.h"

#define GJC_RECEIPT_REDIRECTED "a symlink has taken the place of a directory above it"

enum gjc_receipt_reach {
    GJC_REACH_DIRECT,     /* something is there, or an interrupted removal has moved it aside */
    GJC_REACH_ABSENT,     /* nothing is */
    GJC_REACH_REDIRECTED, /* something is, but it is not the place that was recorded */
};

/* All zeros is empty. */
typedef struct gjc_receipt_parents {
    bool may_have_asides;
    gjc_map is_direct;   /* by a parent's path */
    gjc_multimap asides; /* the private names that were seen, by the fixed start of their paths */
} gjc_receipt_parents;

void gjc_receipt_parents_clear(gjc_receipt_parents *parents);

gjc_status gjc_receipt_reach(gjc_receipt_parents *parents, const char *path, enum gjc_receipt_reach *reach,
                             gjc_error **error);

/* Lends the names to which an interrupted removal moved a path that was reached, or NULL. */
gjc_status gjc_receipt_asides(const gjc_receipt_parents *parents, const char *path,
                              const gjc_text_list **names, gjc_error **error);

/* Adds a directory inside a tree that was reached, only to have it synced. */
gjc_status gjc_receipt_parents_add(gjc_receipt_parents *parents, const char *tree, const char *relative,
                                   gjc_error **error);

/* Syncs each of them that is still there. */
gjc_status gjc_receipt_parents_sync(const gjc_receipt_parents *parents, gjc_error **error);

#endif
