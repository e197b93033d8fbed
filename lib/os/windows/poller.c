#include "os/windows/poller.h"

#include "os/fd.h"
#include "os/memory.h"

#include <stdatomic.h>

struct state {
    HANDLE event;
    PTP_TIMER timer;
    PTP_WAIT waits[GJC_OS_POLLER_MAX];
    atomic_bool has_fired;
    atomic_int signals;
};

static void fire(struct state *state)
{
    state->has_fired = true;
    SetEvent(state->event);
}

static void CALLBACK on_timer(PTP_CALLBACK_INSTANCE instance, void *state, PTP_TIMER timer)
{
    (void)instance;
    (void)timer;
    fire(state);
}

static void CALLBACK on_wait(PTP_CALLBACK_INSTANCE instance, void *state, PTP_WAIT wait,
                             TP_WAIT_RESULT result)
{
    (void)instance;
    (void)wait;
    (void)result;
    fire(state);
}

/* Whoever sets the event records the reason first, so resetting before the check loses none. */
static void reset_unless_due(struct state *state)
{
    ResetEvent(state->event);
    if (state->has_fired || state->signals > 0)
        SetEvent(state->event);
}

PTP_WAIT gjc_win_wait_new(const gjc_os_poller *poller)
{
    return gjc_win_may_call("wait_new", NULL) ? CreateThreadpoolWait(on_wait, poller->state, NULL) : NULL;
}

void gjc_win_wait_free(PTP_WAIT wait)
{
    if (!wait)
        return;
    SetThreadpoolWait(wait, NULL, NULL);
    WaitForThreadpoolWaitCallbacks(wait, TRUE);
    CloseThreadpoolWait(wait);
}

void gjc_win_poller_set_timer(const gjc_os_poller *poller, int64_t delay_ns)
{
    struct state *state = poller->state;
    SetThreadpoolTimer(state->timer, NULL, 0, 0);
    WaitForThreadpoolTimerCallbacks(state->timer, TRUE);
    /* A negative time, in units of 100 ns, is relative. */
    const uint64_t due = (uint64_t)(-1 - delay_ns / 100);
    if (delay_ns == 0)
        fire(state);
    else if (delay_ns > 0)
        SetThreadpoolTimer(state->timer, &(FILETIME){(DWORD)due, (DWORD)(due >> 32)}, 0, 0);
}

gjc_os_result gjc_os_poller_open(gjc_os_poller *poller)
{
    if (poller->set.is_open)
        return poller->set.fd;
    struct state *state = gjc_os_alloc(sizeof *state);
    gjc_os_result result =
        state ? gjc_os_private_make(&poller->set, gjc_os_event_new) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (result >= 0 &&
        (result = GJC_WIN_CALL("timer_new", NULL,
                               state->timer = CreateThreadpoolTimer(on_timer, state, NULL))) == 0) {
        gjc_win_stay_loaded();
        state->event = gjc_win_handle(poller->set.fd);
        poller->state = state;
        return poller->set.fd;
    }
    gjc_os_private_close(&poller->set);
    gjc_os_free(state);
    return result;
}

gjc_os_result gjc_os_poller_handle(gjc_os_poller *poller)
{
    return gjc_os_poller_open(poller);
}

gjc_os_result gjc_os_poller_signal(const gjc_os_poller *poller, gjc_os_handle event)
{
    struct state *state = poller->state;
    (void)event;
    state->signals++;
    SetEvent(state->event);
    return 0;
}

void gjc_os_poller_unsignal(const gjc_os_poller *poller, gjc_os_handle event)
{
    struct state *state = poller->state;
    (void)event;
    state->signals--;
    reset_unless_due(state);
}

gjc_os_result gjc_os_poller_arm(gjc_os_poller *poller, const gjc_os_handle handles[GJC_OS_POLLER_MAX],
                                int64_t delay_ns)
{
    const gjc_os_result result = gjc_os_poller_open(poller);
    if (result < 0)
        return result;
    struct state *state = poller->state;
    poller->is_armed = true;
    /* If a handle cannot be added, the timer still wakes the host. */
    for (size_t i = 0; i < GJC_OS_POLLER_MAX; i++)
        if (handles[i] >= 0 && (state->waits[i] = gjc_win_wait_new(poller)))
            SetThreadpoolWait(state->waits[i], gjc_win_handle(handles[i]), NULL);
    gjc_win_poller_set_timer(poller, delay_ns > 0 ? delay_ns : 0);
    return 0;
}

void gjc_os_poller_disarm(gjc_os_poller *poller)
{
    struct state *state = poller->state;
    if (!poller->is_armed)
        return;
    for (size_t i = 0; i < GJC_OS_POLLER_MAX; i++) {
        gjc_win_wait_free(state->waits[i]);
        state->waits[i] = NULL;
    }
    gjc_win_poller_set_timer(poller, -1);
    state->has_fired = false;
    reset_unless_due(state);
    poller->is_armed = false;
}

void gjc_os_poller_trim(gjc_os_poller *poller)
{
    gjc_os_poller_disarm(poller);
}

void gjc_os_poller_close(gjc_os_poller *poller)
{
    struct state *state = poller->state;
    if (!state)
        return;
    gjc_os_poller_disarm(poller);
    gjc_win_poller_set_timer(poller, -1);
    CloseThreadpoolTimer(state->timer);
    gjc_os_private_close(&poller->set);
    gjc_os_free(state);
    poller->state = NULL;
}
