/* Inside a gjc_process. Private to this area. */
#ifndef GJC_PROCESS_HANDLE_H
#define GJC_PROCESS_HANDLE_H

#include "base/deadline.h"
#include "process/identity.h"

/* One process to act on. Each check pins it if that is possible and has not happened yet. */
typedef struct gjc_target {
    gjc_process_id id;
    bool is_local;           /* known to be of our boot and pid namespace */
    gjc_os_handle pin;       /* verified to be this process, or -1 */
    const char *exit_reason; /* set once it is proven to have exited */
    uint64_t spawner;        /* the fork epoch of the process whose child it is, or 0 */
} gjc_target;

struct gjc_process {
    gjc_target target;
    gjc_cancel *cancel;
    int32_t first_group;      /* in which it was spawned, or 0 */
    gjc_os_handle exit_event; /* replaces the pin if the process exited before it was opened; or -1 */
    enum {
        GJC_CHILD_UNREAPED,
        GJC_CHILD_REAPED,
        GJC_CHILD_LOST
    } child;
    gjc_os_ending ending;
    char incarnation[GJC_INCARNATION_SIZE];
    char identity[GJC_PROCESS_ID_SIZE];
};

/* Pauses between checks where there is no handle to wait on. They start short and double. */
#define GJC_FIRST_PAUSE_NS (GJC_MILLISECOND / 10)
static inline int64_t gjc_next_pause(int64_t pause_ns)
{
    const int64_t longest = 5 * GJC_MILLISECOND;
    return pause_ns < longest / 2 ? pause_ns * 2 : longest;
}

gjc_judgement gjc_target_judge(gjc_target *target);

/* For callers that will use the pid: "alive" also requires that the process is in our pid namespace. */
gjc_judgement gjc_target_judge_here(gjc_target *target);

/* Gives a GJC_SIGNAL_ value or a failure. If *judgement becomes uncertain, nothing was sent and the result is
 * to be ignored. */
gjc_os_result gjc_target_signal(gjc_target *target, int signal_number, gjc_judgement *judgement);

/* Gives the verdict when it is no longer alive, or when the deadline ends or is cancelled. */
gjc_judgement gjc_target_wait(gjc_target *target, const gjc_deadline *deadline);

/* Closes the pin, which a later check opens and verifies anew. */
void gjc_target_unpin(gjc_target *target);

/* Gives a handle with no process yet, or NULL. */
gjc_process *gjc_process_new(void);
void gjc_process_set_id(gjc_process *process, const gjc_process_id *id);

/* Makes a handle for a process that was looked up, and takes its pin. */
gjc_status gjc_process_adopt(gjc_os_pid_lookup *lookup, gjc_process **process, gjc_error **error);

/* Reaps a process that has exited, if it is this handle's child. It may wait, because a traced child cannot
 * be reaped until its tracer has seen the exit. Gives false if the deadline ended first. */
bool gjc_process_reap(gjc_process *process, const gjc_deadline *deadline);

#endif
