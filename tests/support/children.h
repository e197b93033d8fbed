/* Real processes for tests. */
#ifndef GJC_TESTS_CHILDREN_H
#define GJC_TESTS_CHILDREN_H

#include <gjc/process.h>

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define CHILD_FAILED 99

extern bool in_child;

/* `pid_t pid; IN_CHILD(pid) { ... }` runs the block in a new process, which then exits with 0. */
#define IN_CHILD(pid) for ((pid) = start_child(); (pid) == 0; (pid) = (end_child(), 1))
pid_t start_child(void);
_Noreturn void end_child(void);

/* Reaps a child. Gives its exit status, or 128 plus the signal that ended it. */
int finish_child(pid_t pid);

void kill_child(pid_t pid);     /* and reaps it */
void kill_to_zombie(pid_t pid); /* and waits until it is one */

/* Waits until a child has stopped, and gives true, or has ended, and gives false without reaping it. */
bool wait_for_stop(pid_t pid);

_Noreturn void sleep_for_ever(void);
pid_t start_sleeper(void);

/* One field of an observation of the process, which must have it. */
char *observed_text(pid_t pid, const char *(*field)(const gjc_observation *));

/* Each gate_open() lets one gate_wait() pass, in any process that was forked after gate_new(). */
typedef struct gate gate;
gate *gate_new(void);
void gate_open(gate *which);
void gate_wait(gate *which);

/* Zeroed memory that children share. */
void *shared_memory(size_t size);

/* Becomes the user "nobody" if this is root, so that permissions count. Gives false if it cannot. */
bool drop_root(void);

struct outcome {
    int status;
    char *out;
    char *err;
};

/* Runs a shell command, with the gjc-* programs on its PATH. */
__attribute__((format(printf, 1, 2))) struct outcome run(const char *format, ...);

#endif
