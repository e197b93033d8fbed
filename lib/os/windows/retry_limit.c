#include "os/retry_limit.h"

#include "os/system.h"
#include "os/windows/call.h"

/* The limits of one step's wait. Even past its deadline a call must outlast our own calls in other processes,
 * and clean up. Even without a deadline it must end, since a program may keep a file for good. */
#define SHORTEST_NS (250 * GJC_WIN_MILLISECOND)
#define LONGEST_NS (30000 * GJC_WIN_MILLISECOND)
#define WITHOUT_TIMEOUT_NS (2000 * GJC_WIN_MILLISECOND)

#define YIELDS 4
#define LONGEST_PAUSE_MS 25U

static BOOL CALLBACK make_slot(INIT_ONCE *once, void *slot, void **context)
{
    (void)once;
    (void)context;
    return (*(DWORD *)slot = TlsAlloc()) != TLS_OUT_OF_INDEXES;
}

/* Holds the thread's outermost limit. MinGW's _Thread_local would abort if memory ran out. Without a
 * slot the system's calls fail, and every call is taken to have no timeout. */
static DWORD thread_slot(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static DWORD slot;
    return InitOnceExecuteOnce(&once, make_slot, &slot, NULL) ? slot : TLS_OUT_OF_INDEXES;
}

void gjc_os_retry_limit_begin(gjc_os_retry_limit *retry_limit, int64_t timeout_ms, gjc_os_handle cancel)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    const bool is_endless = timeout_ms < 0 || timeout_ms >= (INT64_MAX - now_ns) / GJC_WIN_MILLISECOND;
    *retry_limit =
        (gjc_os_retry_limit){is_endless ? INT64_MAX : now_ns + timeout_ms * GJC_WIN_MILLISECOND, cancel};
    if (!TlsGetValue(thread_slot()))
        TlsSetValue(thread_slot(), retry_limit);
}

void gjc_os_retry_limit_end(const gjc_os_retry_limit *retry_limit)
{
    if (TlsGetValue(thread_slot()) == retry_limit)
        TlsSetValue(thread_slot(), NULL);
}

static bool may_go_on(int64_t waited_ns, int64_t now_ns)
{
    gjc_os_retry_limit *outermost = TlsGetValue(thread_slot());
    if (!outermost)
        return waited_ns < WITHOUT_TIMEOUT_NS;
    const bool is_cancelled = outermost->cancel >= 0 && gjc_win_is_signalled(outermost->cancel);
    /* A program that keeps one file for so long may keep hundreds, so later steps wait little. */
    if (waited_ns >= LONGEST_NS || is_cancelled)
        outermost->end_ns = now_ns;
    return waited_ns < SHORTEST_NS || now_ns < outermost->end_ns;
}

bool gjc_win_pause(gjc_win_retries *retries)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (retries->pauses == 0)
        retries->start_ns = now_ns;
    const int64_t waited_ns = now_ns - retries->start_ns;
    if (retries->limit_ns ? waited_ns >= retries->limit_ns : !may_go_on(waited_ns, now_ns))
        return false;
    /* Our own calls let go within microseconds, and the shortest sleep lasts a tick of the clock. */
    const DWORD pause = retries->pauses++;
    Sleep(pause < YIELDS ? 0 : pause - YIELDS < LONGEST_PAUSE_MS ? pause - YIELDS + 1 : LONGEST_PAUSE_MS);
    return true;
}
