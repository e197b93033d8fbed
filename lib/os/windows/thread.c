#include "os/thread.h"

#include "os/fd.h"
#include "os/memory.h"
#include "os/waiting.h"
#include "os/windows/call.h"

#include <stdatomic.h>

#define STACK_SIZE ((size_t)1024 * 1024)

struct gjc_os_thread {
    gjc_os_handle handle;
    void (*work)(void *);
    void *argument;
    atomic_int users; /* the starter, and the thread until it has read its work */
};

void gjc_win_stay_loaded(void)
{
    static const wchar_t anchor;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &anchor,
                       &module);
}

static void release(gjc_os_thread *thread)
{
    if (atomic_fetch_sub(&thread->users, 1) == 1)
        gjc_os_free(thread);
}

static DWORD WINAPI run(void *handle)
{
    gjc_os_thread *thread = handle;
    void (*const work)(void *) = thread->work;
    void *const argument = thread->argument;
    release(thread);
    work(argument);
    return 0;
}

gjc_os_result gjc_os_thread_start(void (*work)(void *), void *argument, gjc_os_thread **thread)
{
    gjc_os_thread *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    made->work = work;
    made->argument = argument;
    atomic_init(&made->users, 2);
    gjc_win_stay_loaded();
    const gjc_os_handle handle =
        GJC_WIN_MAKE("thread_start", NULL,
                     CreateThread(NULL, STACK_SIZE, run, made, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL));
    if (handle < 0) {
        gjc_os_free(made);
        return handle;
    }
    made->handle = handle;
    *thread = made;
    return 0;
}

void gjc_os_thread_join(gjc_os_thread *thread)
{
    WaitForSingleObject(gjc_win_handle(thread->handle), INFINITE);
    gjc_os_thread_detach(thread);
}

void gjc_os_thread_detach(gjc_os_thread *thread)
{
    gjc_os_close(thread->handle);
    release(thread);
}

void gjc_os_thread_forget(gjc_os_thread *thread)
{
    gjc_os_thread_detach(thread);
}

size_t gjc_os_processor_count(void)
{
    DWORD_PTR allowed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0});
    return allowed ? (size_t)__builtin_popcountll(allowed) : 1;
}

void gjc_os_flag_set(gjc_os_flag *flag)
{
    *flag = 1;
    WakeByAddressSingle((void *)(uintptr_t)flag);
}

gjc_os_result gjc_os_flag_wait(gjc_os_flag *flag, int64_t timeout_ns)
{
    if (!gjc_win_may_call("poll", NULL))
        return gjc_win_last_failure();
    if (timeout_ns > 0)
        WaitOnAddress((void *)(uintptr_t)flag, &(uint32_t){0}, sizeof(uint32_t),
                      gjc_win_milliseconds(timeout_ns));
    return 0;
}
