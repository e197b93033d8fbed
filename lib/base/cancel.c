#include "base/cancel.h"

#include "base/error.h"
#include "os/fork.h"

#include <stdatomic.h>

struct gjc_cancel {
    atomic_bool triggered;
    atomic_size_t references;
    uint64_t creator;
    gjc_os_handle event;
};

gjc_status gjc_cancel_new(gjc_cancel **cancel, gjc_error **error)
{
    GJC_REQUIRE(cancel, error);
    GJC_AUTO_FREE gjc_cancel *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->event = gjc_os_event_new();
    if (made->event < 0)
        return gjc_fail_os(error, made->event, NULL, "cannot create a cancel object");
    atomic_init(&made->triggered, false);
    atomic_init(&made->references, 1);
    made->creator = gjc_os_fork_epoch();
    *cancel = GJC_TAKE(made);
    return GJC_OK;
}

gjc_os_handle gjc_cancel_fd(const gjc_cancel *cancel)
{
    return cancel && cancel->creator == gjc_os_fork_epoch() ? cancel->event : -1;
}

bool gjc_cancel_is_triggered(const gjc_cancel *cancel)
{
    return cancel && atomic_load(&cancel->triggered);
}

void gjc_cancel_trigger(gjc_cancel *cancel)
{
    if (cancel && !atomic_exchange(&cancel->triggered, true) && gjc_cancel_fd(cancel) >= 0)
        gjc_os_event_set(cancel->event);
}

void gjc_cancel_attach(gjc_cancel **slot, gjc_cancel *cancel)
{
    if (cancel)
        atomic_fetch_add(&cancel->references, 1);
    gjc_cancel_free(*slot);
    *slot = cancel;
}

void gjc_cancel_free(gjc_cancel *cancel)
{
    if (!cancel || atomic_fetch_sub(&cancel->references, 1) > 1)
        return;
    gjc_os_close(cancel->event);
    gjc_os_free(cancel);
}
