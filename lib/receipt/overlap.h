/* Which of a record's paths another artifact has too, under any spelling. */
#ifndef GJC_RECEIPT_OVERLAP_H
#define GJC_RECEIPT_OVERLAP_H

#include "receipt/aliases.h"

/* Set `own` and leave the rest zero. The disk is first looked at when there is something to compare. */
typedef struct gjc_overlap {
    const gjc_receipt_record *own;
    gjc_alias_index removable; /* all that an uninstall of `own` could remove */
    gjc_alias_index above;     /* its directories and those above its paths */
    gjc_map seen_above;        /* the paths in `above` */
    struct gjc_overlap_mount {
        const char *path; /* a key of `seen_above` */
        uint64_t device;
    } * mounts; /* the mount points among those */
    size_t mount_count;
    size_t mount_capacity;
    bool is_indexed;
} gjc_overlap;

#define GJC_AUTO_OVERLAP __attribute__((cleanup(gjc_overlap_clear))) gjc_overlap
void gjc_overlap_clear(gjc_overlap *overlap);

/* Whether the artifact may have one of the record's paths. It needs none of the artifact's snapshots. */
gjc_status gjc_overlap_check(gjc_overlap *overlap, const gjc_artifact *other, bool *may_overlap,
                             gjc_error **error);

/* Sets `whose` in `paths` for each of the record's paths that leads to one of the artifact's. */
gjc_status gjc_overlap_collect(gjc_overlap *overlap, const gjc_artifact *other, gjc_multimap *paths,
                               const char *whose, gjc_error **error);

#endif
