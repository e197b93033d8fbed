/* Processes and places for the process tests. */
#ifndef GJC_TESTS_PROCESS_HELPERS_H
#define GJC_TESTS_PROCESS_HELPERS_H

#include "support/test.h"

#include <gjc/process.h>

/* The kernels that a TEST_EACH(name, KERNELS) stands in for, through act_as_kernel(each). */
enum {
    THIS_KERNEL,
    NO_PIDFDS,
    SHARED_PIDFD_INODE,
    KERNELS
};
void act_as_kernel(int kernel);
bool has_pidfds(void);
bool has_unique_pidfds(void);

/* Fields of an identity, counted from its "gjc1". */
enum {
    ID_PID = 1,
    ID_TICKS,
    ID_INODE,
    ID_PID_NAMESPACE,
    ID_CLOCK,
    ID_MACHINE,
    ID_BOOT
};
char *field_of(const char *identity, int field);
char *with_field(const char *identity, int field, const char *value);

pid_t start_stubborn(void);    /* it ignores SIGTERM */
pid_t start_headless(void);    /* its main thread has left */
pid_t start_thread(void);      /* in this process; gives its id */
pid_t *start_line(int length); /* each the child of the one before */

char *observed(int64_t pid); /* as JSON */
char *identity_of(pid_t pid);

gjc_process *opened(pid_t pid);
gjc_process *opened_identity(const char *identity);

void trigger_at(void *cancel); /* for fault_run_at() */

/* Fails the test before the library sends any signal. */
void forbid_signals(void);

/* Each gives "<verdict> <reason>". */
char *checked(const char *identity);
char *checked_pid(int64_t pid, const char *incarnation);

/* Read past the library: a field of /proc/PID/stat from the third on, or NULL; and what the state says. */
char *stat_field(pid_t pid, int field);
bool is_running(pid_t pid);
bool is_suspended(pid_t pid);

/* In a container, how many processes run beside its first. */
int others_running(void);

/* In a container: reaps `pid`, and starts a sleeper that has it, in a later clock tick. */
void reuse_pid(pid_t pid);
void reuse_pid_at(void *pid); /* the same, for fault_run_at() */
void need_pid_steering(void);

/* In a container of root's: hides other users' processes, and makes the caller such a user. */
void need_other_users(void);
void hide_others(int level);

/* In a mount namespace of the test's. */
void cover_procfs(void);

#endif
