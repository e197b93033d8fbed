/* Putting off the signals that would end or suspend this process, as far as the calling thread can. */
#ifndef GJC_OS_DEFERRAL_H
#define GJC_OS_DEFERRAL_H

#include <stdbool.h>

/* All zeros defers nothing. */
typedef struct gjc_os_deferral {
    bool is_deferred[129]; /* by signal number */
} gjc_os_deferral;

/* Those that the host handles, ignores or blocks are left as they are. */
void gjc_os_deferral_begin(gjc_os_deferral *deferral);

bool gjc_os_deferral_has_pending_signal(const gjc_os_deferral *deferral);
void gjc_os_deferral_end(gjc_os_deferral *deferral);

#endif
