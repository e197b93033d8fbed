/* Installers keep one copy of each skill in a depot, and fill a root with symlinks into it. Resolving each
 * link by itself costs more than reading its skill, so a depot is resolved once for all the links that lead
 * there. */
#ifndef GJC_SKILLS_LINKS_H
#define GJC_SKILLS_LINKS_H

#include "skills/shelf.h"

/* A shelf's depots as they are now. All zeros is none. */
typedef struct gjc_depots {
    struct gjc_depot {
        gjc_os_handle fd; /* negative if it cannot be used */
        size_t path;      /* in the shelf's depot_states; resolved, and with a slash at its end */
        size_t length;    /* of that */
    } each[GJC_DEPOTS_MAX];
    size_t count;
    bool are_settled;
} gjc_depots;

#define GJC_AUTO_DEPOTS __attribute__((cleanup(gjc_depots_close))) gjc_depots
void gjc_depots_close(gjc_depots *depots);

/* Reads the links among the children of the directory `fd`, and gives each its depot and target if it can.
 * Gives 0, GJC_OS_NO_MEMORY or GJC_OS_CANCELLED. */
gjc_os_result gjc_links_read(gjc_shelf *shelf, gjc_os_handle fd, const gjc_cancel *cancel);

/* Opens the shelf's depots and notes their states on it. `boundary` may be NULL. Gives 0 or GJC_OS_NO_MEMORY.
 */
gjc_os_result gjc_depots_open(gjc_depots *depots, gjc_shelf *shelf, const char *boundary, int64_t started_ns);

#endif
