/* Judging a pid that gjc recorded. gjc stores the pid and start time that it sees itself and no namespace, so
 * the process may be in a sandbox where pids mean something else. */
#ifndef GJC_PROCESS_RECORDED_PID_H
#define GJC_PROCESS_RECORDED_PID_H

#include "process/identity.h"

/* Where the process that made the record may have run. */
enum gjc_pid_origin {
    GJC_PID_FROM_VISIBLE_PROCESS,
    GJC_PID_FROM_THIS_MACHINE,
    GJC_PID_FROM_ANY_MACHINE,
};

/* A cache of every pid that a process has, in our namespace or a nested one. Start with all zeros. */
typedef struct gjc_pid_index {
    struct gjc_pid_index_entry *entries; /* in order of pid */
    size_t count;
    size_t capacity;
    const char *gap; /* why some of the machine's processes may be missing, or NULL */
    bool is_filled;
} gjc_pid_index;

#define GJC_AUTO_PID_INDEX __attribute__((cleanup(gjc_pid_index_clear))) gjc_pid_index
void gjc_pid_index_clear(gjc_pid_index *index);

/* As gjc_pid_judge(), but "exited" also requires that no process anywhere in `origin` can be the recorded
 * one. Pass the same index to a run of calls, so that the processes are listed once at most. */
gjc_status gjc_recorded_pid_judge(int64_t pid, const char *incarnation, enum gjc_pid_origin origin,
                                  gjc_pid_index *index, gjc_judgement *judgement, gjc_error **error);

#endif
