/* The executable that a fact is about, recorded so that every later change to it will show.
 *
 * No user can set a ctime, so an unchanged ctime normally proves unchanged content. It does not while the
 * clock is still in the ctime's tick, or where the file system copies it from the mtime. In those cases the
 * content is hashed. */
#ifndef GJC_PROBE_EXECUTABLE_H
#define GJC_PROBE_EXECUTABLE_H

#include "file/facts.h"

typedef struct gjc_probe_executable {
    char *path;        /* absolute; a program's behaviour may depend on this name */
    char *target;      /* without symlinks; a script may depend on the files beside it */
    gjc_os_handle pin; /* or -1 */
    gjc_file_facts facts;
    int64_t seen_ms;
    bool is_ctime_reliable;
} gjc_probe_executable;

#define GJC_PROBE_NO_EXECUTABLE ((gjc_probe_executable){.pin = -1})
#define GJC_AUTO_EXECUTABLE __attribute__((cleanup(gjc_probe_executable_clear))) gjc_probe_executable
void gjc_probe_executable_clear(gjc_probe_executable *executable);

/* Fills an empty struct. It hashes a readable file whose ctime is not reliable. */
gjc_status gjc_probe_executable_examine(gjc_probe_executable *executable, const char *path,
                                        gjc_error **error);

/* Whether it is proven to be the file that had that target and those facts. If the facts have a hash, the
 * file is hashed too. */
gjc_status gjc_probe_executable_matches(gjc_probe_executable *executable, const char *target,
                                        const gjc_file_facts *earlier, bool *is_same, gjc_error **error);

#endif
