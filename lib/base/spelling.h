/* One spelling for all those that a file system takes for one name. */
#ifndef GJC_BASE_SPELLING_H
#define GJC_BASE_SPELLING_H

#include "os/fs.h"
#include "os/spelling.h"

/* Folding can make a name three times as long. */
#define GJC_SPELLING_SIZE (3 * GJC_OS_NAME_MAX + 1)

/* `ignored` is from gjc_os_ignored_in_names(). Gives a text in `space`, or `name` itself if nothing is
 * ignored or it cannot be a name there. */
const char *gjc_spelling_fold(const char *name, unsigned ignored, char space[GJC_SPELLING_SIZE]);

#endif
