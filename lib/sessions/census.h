/* Every pid that a process goes by, in our namespace or one nested in it. gjc records the pid and the start
 * time that it sees itself, and no namespace. */
#ifndef GJC_SESSIONS_CENSUS_H
#define GJC_SESSIONS_CENSUS_H

#include "base/scope.h"

/* All zeros is a census that has not been taken. */
typedef struct gjc_census {
    struct gjc_census_entry *entries; /* in order of pid */
    size_t count;
    size_t capacity;
    const char *gap; /* why some of the machine's processes may be missing, or NULL */
    bool is_taken;
} gjc_census;

#define GJC_AUTO_CENSUS __attribute__((cleanup(gjc_census_clear))) gjc_census

/* Does nothing the second time. */
gjc_status gjc_census_take(gjc_census *census, gjc_error **error);

/* Sets *doubt to why a running process may be the one that recorded this pid and start, or to NULL. `ticks`
 * may be NULL. It may find a gap. */
gjc_status gjc_census_match(gjc_census *census, int64_t pid, const uint64_t *ticks, const char **doubt,
                            gjc_error **error);

void gjc_census_clear(gjc_census *census);

#endif
