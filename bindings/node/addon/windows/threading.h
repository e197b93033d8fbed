/* The threads, mutexes and conditions that the pool needs. posix/ has the same. */
#ifndef GJC_NODE_THREADING_H
#define GJC_NODE_THREADING_H

#include <process.h>
#include <stdbool.h>
#include <windows.h>

typedef SRWLOCK mutex;
typedef CONDITION_VARIABLE condition;
typedef HANDLE thread;
typedef unsigned thread_result;

#define MUTEX_INITIALIZER SRWLOCK_INIT
#define CONDITION_INITIALIZER CONDITION_VARIABLE_INIT

#define mutex_lock AcquireSRWLockExclusive
#define mutex_unlock ReleaseSRWLockExclusive
#define mutex_destroy(unused) ((void)(unused))
#define condition_wait(woken, held) SleepConditionVariableSRW(woken, held, INFINITE, 0)
#define condition_signal WakeConditionVariable
#define condition_destroy(unused) ((void)(unused))

static inline bool thread_start(thread *made, size_t stack_size, thread_result (*run)(void *), void *argument)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number is a handle */
    *made = (HANDLE)_beginthreadex(NULL, (unsigned)stack_size, run, argument,
                                   STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *made != NULL;
}

static inline void thread_join(thread ended)
{
    WaitForSingleObject(ended, INFINITE);
    CloseHandle(ended);
}

#endif
