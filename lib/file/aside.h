/* The private name that a file or tree has on its way out, and finding that name again after a crash.
 *
 * A remover verifies what is at its private name and then unlinks it, so nobody else may move anything there
 * meanwhile. A random name ensures that, but only a listing finds it again. A name that is derived from the
 * identity can be looked up, but other removers derive it too. So each reserves one of a few such names, by a
 * kernel lock on the directory. Anybody may take a file away from one.
 */
#ifndef GJC_FILE_ASIDE_H
#define GJC_FILE_ASIDE_H

#include "file/facts.h"
#include "file/place.h"

typedef struct gjc_file_target {
    int directory;
    const char *name;
    const char *path;        /* for messages */
    enum gjc_os_type listed; /* its type, if a listing gave one */
    const char *public_name; /* what private names are made from */
    gjc_file_facts expected;
    gjc_file_hasher *hasher;
} gjc_file_target;

enum gjc_file_naming {
    GJC_NAMING_RANDOM,  /* for a caller that lists the directory anyway */
    GJC_NAMING_DERIVED, /* for gjc_file_aside_find(); random too where no name can be reserved */
};

/* All zeros is empty. The name is ours until this is cleared. */
typedef struct gjc_file_aside {
    char name[GJC_FILE_NAME_SIZE];
    int64_t offset; /* of the lock that reserves it, or 0 */
    int directory;  /* carries that lock */
} gjc_file_aside;

#define GJC_AUTO_ASIDE __attribute__((cleanup(gjc_file_aside_clear))) gjc_file_aside
void gjc_file_aside_clear(gjc_file_aside *aside);

/* Chooses a vacant name. GJC_ERR_CONFLICT if other removers of this file have all that can be derived. */
gjc_status gjc_file_aside_choose(gjc_file_aside *aside, const gjc_file_target *target,
                                 enum gjc_file_naming naming, gjc_error **error);

/* Adds the names at which a call with GJC_NAMING_DERIVED may have left the target, each with its NUL. What is
 * there must still be verified. */
gjc_status gjc_file_aside_find(const gjc_file_target *target, gjc_buffer *names, gjc_error **error);

#endif
