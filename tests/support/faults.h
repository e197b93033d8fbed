/* Failing, stopping and killing at the library's seam. A `call` is a name from lib/os, such as "rename",
 * "create" or "alloc"; NULL stands for any. Rules are counted from when they are set, and a child inherits
 * them. */
#ifndef GJC_TESTS_FAULTS_H
#define GJC_TESTS_FAULTS_H

#include <gjc/base.h>

#include <stdbool.h>

/* Fails every such call; with a `path_part`, only where the call's path contains it. */
void fault_deny(const char *call, const char *path_part, int number);

/* These act on the nth such call, counting from 1, before it is made. */
void fault_fail_at(const char *call, long nth, int number);
void fault_signal_at(const char *call, long nth, int signal_number); /* SIGKILL or SIGSTOP, to itself */
void fault_run_at(const char *call, long nth, void (*action)(void *), void *argument);

/* Shows each call to `watcher`, which may give an errno to fail it with. */
void fault_watch(int (*watcher)(const char *call, const char *path));

bool fault_fired(void);
void fault_clear(void);

long live_blocks(void); /* the library's and jansson's */
long open_descriptors(void);

/* Fails each call of an operation in turn, first once and then from that call on, and checks after each round
 * that no memory or descriptor leaked:
 *
 *     for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
 *         ...set up...
 *         const gjc_status status = FAULTED(&sweep, operation(..., &err));
 *         ...check what is on disk, and free...
 *     }
 *
 * FAULTED checks that a failure comes with a matching error, and that the round with no fault succeeds.
 */
typedef struct fault_sweep {
    long nth;
    bool persistent;
    bool fired;
    long rounds;
    long blocks;
    long descriptors;
    gjc_status expected; /* of the round with no fault */
} fault_sweep;

bool fault_sweep_next(fault_sweep *sweep);
#define FAULTED(sweep, call) (fault_sweep_arm(sweep), fault_sweep_disarm(sweep, (call)))
void fault_sweep_arm(fault_sweep *sweep);
gjc_status fault_sweep_disarm(fault_sweep *sweep, gjc_status status);

/* Kills a child before each system call of an operation in turn, and at last lets one finish:
 *
 *     for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
 *         ...set up...
 *         IN_KILLED_CHILD(&sweep) { ...prepare...; kill_sweep_arm(&sweep); OK(operation(..., &err)); }
 *         ...check; sweep.killed tells whether it was...
 *     }
 */
typedef struct kill_sweep {
    long nth;
    bool killed;
} kill_sweep;

bool kill_sweep_next(kill_sweep *sweep);
#define IN_KILLED_CHILD(sweep) for (; kill_sweep_fork(sweep); end_child())
bool kill_sweep_fork(kill_sweep *sweep);
void kill_sweep_arm(const kill_sweep *sweep);

/* `IN_CHILD_KILLED_AT("unlink", 1) { ... }` runs the block in a child that is killed before the nth such
 * call, and checks that it was. */
#define IN_CHILD_KILLED_AT(call, nth) for (; fork_to_kill_at(call, nth); end_child())
bool fork_to_kill_at(const char *call, long nth);

void faults_install(void);

#endif
