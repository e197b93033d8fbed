/* Finding which entries of a directory changed. A kqueue tells only that some did. */
#ifndef GJC_OS_DARWIN_ENTRIES_H
#define GJC_OS_DARWIN_ENTRIES_H

#include "os/result.h"

#include <stddef.h>

/* All zeros is empty. */
typedef struct gjc_entries {
    struct gjc_entry **sorted;
    size_t count;
} gjc_entries;

/* Lists the directory again. Unless `visit` is NULL, it is told each name that has come, has gone, or is
 * another file's now. A failure leaves the entries as they were. */
gjc_os_result gjc_entries_update(gjc_entries *entries, gjc_os_handle directory,
                                 void (*visit)(void *context, const char *name), void *context);

void gjc_entries_clear(gjc_entries *entries);

#endif
