/* Which of a record's paths another artifact has too, under any spelling. */
#ifndef GJC_RECEIPT_OVERLAP_H
#define GJC_RECEIPT_OVERLAP_H

#include "receipt/aliases.h"

/* Set `own` and leave the rest zero. The disk is first looked at when there is something to compare. */
typedef struct gjc_overlap {
    const gjc_receipt_record *own;
    gjc_alias_index removable; /* all that an uninstall of `own` could remove */
    gjc_alias_index above;     /* its directories and those above its paths */
    json_t *seen_above;        /* the paths in `above` */
    json_t *mounts;            /* from each mount point among those to its device */
} gjc_overlap;

#define GJC_AUTO_OVERLAP __attribute__((cleanup(gjc_overlap_clear))) gjc_overlap
void gjc_overlap_clear(gjc_overlap *overlap);

/* Whether the artifact may have one of the record's paths. It needs none of the artifact's snapshots. */
gjc_status gjc_overlap_check(gjc_overlap *overlap, const gjc_artifact *other, bool *may_overlap,
                             gjc_error **error);

/* Sets `whose` in the object `paths` for each of the record's paths that leads to one of the artifact's. */
gjc_status gjc_overlap_collect(gjc_overlap *overlap, const gjc_artifact *other, json_t *paths, json_t *whose,
                               gjc_error **error);

#endif
