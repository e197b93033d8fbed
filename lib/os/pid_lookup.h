/* Who has this pid, and which processes are there? */
#ifndef GJC_OS_PID_LOOKUP_H
#define GJC_OS_PID_LOOKUP_H

#include "os/fs.h"
#include "os/pid_view.h"

#define GJC_OS_PROCESS_NAME_SIZE 64
#define GJC_OS_START_SIZE 24
#define GJC_OS_NAMESPACE_DEPTH 33

typedef struct gjc_os_process_facts {
    uint64_t ticks; /* its start, in the system's own unit and by the reader's clock */
    int32_t parent;
    int32_t group; /* like the session, 0 if it has no number in this pid namespace */
    int32_t session;
    int32_t threads;
    bool is_zombie;
    char state; /* the system's own code, for this layer only */
    char name[GJC_OS_PROCESS_NAME_SIZE];
} gjc_os_process_facts;

enum gjc_os_found {
    GJC_OS_FOUND_NOTHING, /* proven: no process, or a zombie */
    GJC_OS_FOUND_PROCESS,
    GJC_OS_FOUND_THREAD,
    GJC_OS_FOUND_FAILURE,
};

/* If it has a pin, every field describes the pinned process. */
typedef struct gjc_os_pid_lookup {
    enum gjc_os_found found;
    const char *reason; /* the code for why it is no process, or has no facts */
    gjc_os_result failure;
    int32_t pid;
    int32_t listed_pid; /* its number in the view's list, if it has facts */
    gjc_os_handle pin;  /* or -1; see os/process.h */
    uint64_t serial;    /* or 0 */
    bool has_facts;
    gjc_os_process_facts facts;
    gjc_os_pid_view view;
} gjc_os_pid_lookup;

#define GJC_AUTO_LOOKUP __attribute__((cleanup(gjc_os_pid_lookup_clear))) gjc_os_pid_lookup

gjc_os_pid_lookup gjc_os_pid_look_up(int64_t pid);
void gjc_os_pid_lookup_clear(gjc_os_pid_lookup *lookup);

static inline bool gjc_os_pid_is_valid(int64_t pid)
{
    return pid >= 1 && pid <= INT32_MAX;
}

enum gjc_os_pid_life {
    GJC_OS_PID_LIVE,
    GJC_OS_PID_GONE,
    GJC_OS_PID_UNKNOWN
};

/* For a pid of our own namespace. It is live if it exists and is no zombie, even if it is another user's or
 * hidden. It is unknown if it is not valid or a call failed. */
enum gjc_os_pid_life gjc_os_pid_life(int64_t pid);

/* For a pid of any namespace nested in ours. It is gone only if a complete list shows none but zombies with
 * that number there. If it is live, *outer, unless `outer` is NULL, becomes our own number for one such
 * process. It reads the whole list. */
enum gjc_os_pid_life gjc_os_pid_life_nested(int64_t pid, int32_t *outer);

/* Visits each process but the zombies, in order of pid, until a visit gives a failure. The view must be fresh
 * and have no defect. Sets *gap to a reason code if some may be missing. */
typedef gjc_os_result gjc_os_process_visit(void *context, int32_t pid, const gjc_os_process_facts *facts);
gjc_os_result gjc_os_list_processes(const gjc_os_pid_view *view, gjc_os_process_visit *visit, void *context,
                                    const char **gap);

/* The next three pin nothing, and need a view without a defect. This tells whether a failure of theirs only
 * means that the process is not listed: it is gone or hidden. */
static inline bool gjc_os_is_unlisted(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NO_PROCESS) ||
           gjc_os_is(result, GJC_OS_DENIED) || gjc_os_is(result, GJC_OS_NOT_PERMITTED) ||
           gjc_os_is(result, GJC_OS_NOT_DIRECTORY);
}

/* Reads the facts of the process, zombie or thread with this pid. */
gjc_os_result gjc_os_process_facts_of(int32_t pid, gjc_os_process_facts *facts);

/* Lists a process's pid in each namespace from ours inward, and gives the count. */
gjc_os_result gjc_os_process_pids(int32_t pid, int64_t pids[GJC_OS_NAMESPACE_DEPTH]);

/* Gives 1 if the process reads start times by a shifted clock, else 0. */
gjc_os_result gjc_os_process_has_shifted_clock(int32_t pid);

/* Compares two starts that were read by one clock. */
bool gjc_os_started_no_later(uint64_t first_ticks, uint64_t second_ticks);

/* A start as gjc writes it on this system, after the "<system>:" of an incarnation. */
void gjc_os_start_format(uint64_t ticks, char text[GJC_OS_START_SIZE]);
bool gjc_os_start_parse(const char *text, uint64_t *ticks);

/* What a process runs. Each part that we may not read stays empty. */
typedef struct gjc_os_process_details {
    char *command_line; /* the arguments, each followed by a NUL */
    size_t command_line_length;
    char *executable;
    bool has_image;
    gjc_os_stat image; /* the executable file */
    char *directory;
    int64_t user; /* or -1 */
} gjc_os_process_details;

/* The lookup must have facts. Clear the details after a failure too. The pid may be reused meanwhile, so look
 * it up again before trusting them. */
gjc_os_result gjc_os_process_details_read(const gjc_os_pid_lookup *lookup, gjc_os_process_details *details);
void gjc_os_process_details_clear(gjc_os_process_details *details);

/* In rising order. A process has the highest value of any of its threads. */
enum gjc_os_activity {
    GJC_OS_SUSPENDED,
    GJC_OS_BLOCKED, /* in a sleep that no signal interrupts */
    GJC_OS_RUNNING, /* or unknown */
};

/* The lookup must have facts. A debugger may resume a process that it holds, so such a process counts as
 * suspended only with `was_signalled`: the caller has sent it the signal to suspend. */
enum gjc_os_activity gjc_os_process_activity(const gjc_os_pid_lookup *lookup, bool was_signalled);

/* Gives the pid of a process, other than `except`, that has a descriptor with the write lock on `file`. Gives
 * 0 if none was found, which proves nothing: other users' processes are closed to us. It reads every
 * descriptor of every process, so keep it off busy paths. */
int32_t gjc_os_find_lock_holder(const gjc_os_stat *file, int32_t except);

#endif
