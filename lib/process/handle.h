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
    gjc_target keeper; /* if it is contained */
    bool is_group_gone;
    uint64_t launcher; /* the fork epoch of the process that began `launch`, or 0 if there is none */
    gjc_os_launch launch;
    char *program;                    /* of the launch, for messages */
    struct gjc_background_stop *stop; /* or NULL */
    struct gjc_stop_counter *stops;   /* or NULL */
    gjc_process *next_unreaped;
    gjc_cancel *cancel;
    int32_t first_group;      /* in which it was spawned, or 0 */
    gjc_os_handle exit_event; /* replaces the pin if the process exited before it was opened; or -1 */
    enum {
        GJC_CHILD_UNREAPED,
        GJC_CHILD_REAPED,
        GJC_CHILD_LOST
    } child; /* of the keeper, if there is one */
    gjc_os_ending ending;
    char incarnation[GJC_INCARNATION_SIZE];
    char identity[GJC_PROCESS_ID_SIZE];
};

static inline bool gjc_process_is_contained(const gjc_process *process)
{
    return process->target.id.group.keeper != 0;
}

/* The process that outlasts all others that the handle stands for, and that a spawner has to reap. */
static inline gjc_target *gjc_process_outermost(gjc_process *process)
{
    return gjc_process_is_contained(process) ? &process->keeper : &process->target;
}

static inline bool gjc_process_has_launched(const gjc_process *process)
{
    return process->launcher && process->launcher == gjc_os_fork_epoch();
}

/* On the whole group, if the process is contained. */
gjc_judgement gjc_process_judge(gjc_process *process);

/* Reaps the keepers that have exited since their handles were freed. */
void gjc_process_reap_keepers(void);

/* How long a keeper may take over something that it does at once, unless it is suspended. */
#define GJC_KEEPER_WAIT_NS (1000 * GJC_MILLISECOND)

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

/* Makes a second handle, which reaps nothing and has no launch, cancel object or stop. */
gjc_status gjc_process_copy(const gjc_process *process, gjc_process **copy, gjc_error **error);

/* Frees a handle that has no background stop and no counter of them, such as a copy. Accepts NULL. */
void gjc_process_free_without_stop(gjc_process *process);

/* Makes a handle for a process that was looked up, and takes its pin. */
gjc_status gjc_process_adopt(gjc_os_pid_lookup *lookup, gjc_process **process, gjc_error **error);

/* Reaps a process that has exited, if it is this handle's child. It may wait, because a traced child cannot
 * be reaped until its tracer has seen the exit. Gives false if the deadline ended first. */
bool gjc_process_reap(gjc_process *process, const gjc_deadline *deadline);

#endif
