/* A project's symlinks may have come with a clone, so nothing is written through one that leads out of it. */
#ifndef GJC_FILE_PROJECT_LINKS_H
#define GJC_FILE_PROJECT_LINKS_H

#include "base/error.h"

/* Returns GJC_ERR_REFUSED if `path`, or one of the `levels` directories above it, is a symlink that leads out
 * of the project. */
gjc_status gjc_links_check_inside(const char *project, const char *path, size_t levels, gjc_error **error);

/* Sets *target to the real path only if `path` is a symlink. A dangling one is GJC_ERR_WRONG_TYPE and never
 * absent, because its volume may not be mounted. */
gjc_status gjc_links_find_target(const char *path, char **target, gjc_error **error);

#endif
