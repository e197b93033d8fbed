/* Putting off the signals that would end or suspend this process, as far as the calling thread can. */
#ifndef GJC_OS_DEFERRAL_H
#define GJC_OS_DEFERRAL_H

#include <signal.h>
#include <stdbool.h>

/* All zeros defers nothing. */
typedef struct gjc_os_deferral {
    sigset_t signals;
} gjc_os_deferral;

/* Those that the host handles, ignores or blocks are left as they are. */
void gjc_os_deferral_begin(gjc_os_deferral *deferral);

bool gjc_os_deferral_is_pressed(const gjc_os_deferral *deferral); /* whether one of them waits */
void gjc_os_deferral_end(gjc_os_deferral *deferral);

#endif
