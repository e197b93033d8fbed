#include "system.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

struct filtered_call {
    void (*action)(void *);
    void *argument;
    bool made;
};

static void *call_filtered(void *argument)
{
    struct filtered_call *call = argument;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_unlink
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unlink, 1, 0),
#endif
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unlinkat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EIO),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {.len = sizeof rules / sizeof *rules, .filter = rules};
    call->made = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                 prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
    if (call->made)
        call->action(call->argument);
    return NULL;
}

/* A seccomp filter cannot be removed, but it ends with its thread. */
bool system_without_removal(void (*action)(void *), void *argument)
{
    struct filtered_call call = {.action = action, .argument = argument};
    pthread_t thread;
    return pthread_create(&thread, NULL, call_filtered, &call) == 0 && pthread_join(thread, NULL) == 0 &&
           call.made;
}
