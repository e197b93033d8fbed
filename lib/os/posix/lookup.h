/* Reaching the directory in which a call changes something, under the rule for root that os/fs.h states. The
 * call then acts on the descriptor, so a symlink that appears later cannot redirect it. */
#ifndef GJC_OS_POSIX_LOOKUP_H
#define GJC_OS_POSIX_LOOKUP_H

#include "os/fs.h"

/* What to pass to the system for `path`. */
typedef struct gjc_posix_place {
    int failure; /* or 0 */
    int directory;
    const char *name;
    const char *path;
    bool owns_directory;
} gjc_posix_place;

#define GJC_POSIX_PLACE __attribute__((cleanup(gjc_posix_place_close))) const gjc_posix_place

/* For root, opens the directory of the path's last name. Any other user gets the arguments back. */
gjc_posix_place gjc_posix_reach(int directory, const char *path);
void gjc_posix_place_close(const gjc_posix_place *place);

/* These two are for a caller that is known to be root. `flags` may have GJC_OS_PIN. */
gjc_posix_place gjc_posix_reach_as_root(int directory, const char *path);
int gjc_posix_open_directory_as_root(const char *call, int directory, const char *path, unsigned flags);

#endif
