/* Reading directories of skills, with several threads if one is large. */
#ifndef GJC_SKILLS_SCANNER_H
#define GJC_SKILLS_SCANNER_H

#include "skills/scanned_directory.h"

/* The limits and workers of one scan. */
typedef struct gjc_scanner gjc_scanner;

gjc_status gjc_scanner_new(size_t threads, size_t most_children, const gjc_cancel *cancel,
                           gjc_scanner **scanner);
void gjc_scanner_free(gjc_scanner *scanner);

/* A directory to read. If `failure` or `is_outside` is set, that is recorded as its problem instead. */
typedef struct gjc_scan_target {
    const char *path;
    gjc_os_result failure; /* from resolving the path, or 0 */
    bool is_outside;       /* it resolves to a place beyond the origin's boundary */
} gjc_scan_target;

/* `old` is the result with the same key from an earlier scan, or NULL. If nothing changed, *scanned is
 * another reference to it. Fails only with GJC_ERR_NO_MEMORY or GJC_ERR_CANCELLED. */
gjc_status gjc_scanner_read(gjc_scanner *scanner, const gjc_origin *origin, gjc_scan_target target,
                            gjc_scanned_directory *old, gjc_scanned_directory **scanned);

#endif
