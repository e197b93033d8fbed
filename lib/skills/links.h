/* Installers keep one copy of each skill in a central directory, and fill a root with symlinks into it.
 * Resolving each link costs about as much as reading its skill, so such a target directory is resolved once
 * for all its links. */
#ifndef GJC_SKILLS_LINKS_H
#define GJC_SKILLS_LINKS_H

#include "skills/scanned_directory.h"

/* The target directories of one scanned directory, opened. All zeros is none. */
typedef struct gjc_target_directories {
    struct gjc_target_directory {
        gjc_os_handle fd; /* negative if it cannot be used */
        size_t path;      /* offset in target_states; resolved, and ends with a separator */
        size_t length;    /* of that path */
    } each[GJC_TARGET_DIRECTORIES_MAX];
    size_t count;
    bool are_settled;
} gjc_target_directories;

#define GJC_AUTO_TARGET_DIRECTORIES \
    __attribute__((cleanup(gjc_target_directories_close))) gjc_target_directories
void gjc_target_directories_close(gjc_target_directories *target_directories);

/* Reads the links among the children of the directory `fd`, and gives each its target directory and target if
 * it can. Stops early if cancelled. Fails only if memory runs out. */
gjc_os_result gjc_links_read(gjc_scanned_directory *scanned, gjc_os_handle fd, const gjc_cancel *cancel);

/* Opens the scanned directory's target directories and stores their paths and stamps in it. `boundary` may be
 * NULL. Fails only if memory runs out. */
gjc_os_result gjc_target_directories_open(gjc_target_directories *target_directories,
                                          gjc_scanned_directory *scanned, const char *boundary,
                                          int64_t started_ns);

#endif
