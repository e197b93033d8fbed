/* What the library does with a caller's cancel object. Each function accepts a NULL one. */
#ifndef GJC_BASE_CANCEL_H
#define GJC_BASE_CANCEL_H

#include "base/scope.h"

/* Makes *slot a reference to `cancel`, and gives up the one that it held. */
void gjc_cancel_attach(gjc_cancel **slot, gjc_cancel *cancel);

bool gjc_cancel_is_triggered(const gjc_cancel *cancel);

/* Readable while triggered. It is -1 in a forked child, which shares its parent's descriptor. */
gjc_os_handle gjc_cancel_fd(const gjc_cancel *cancel);

#endif
