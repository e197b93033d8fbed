/* Processes: who is there, whether it is still the same one, and signalling, stopping and spawning without
 * hitting a stranger.
 *
 * A pid is only a number that the kernel hands out again. An identity is a line of ASCII text that names one
 * process for ever; store it, and any process can check it later. Get one from gjc_process_observe(). To act
 * on a process, open a handle from its pid or identity, or spawn it. A handle's verdict is alive or uncertain
 * until it becomes exited, which is final. A zombie has exited; a process whose main thread left while others
 * run has not. Pids are those of the caller's pid namespace. Reasons are static strings, and more may come.
 *
 * The identity and handle of a process that was spawned with GJC_SPAWN_CONTAINED stand for its whole group:
 * the process and all its descendants. The group has exited only when all of them have. Verdicts, waits,
 * watches and stops are about the group. The pid, signals, the exit status and inspection are the process's.
 */
#ifndef GJC_PROCESS_H
#define GJC_PROCESS_H

#include <gjc/base.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_observation gjc_observation;
typedef struct gjc_process gjc_process;
typedef struct gjc_process_info gjc_process_info;
typedef struct gjc_process_table gjc_process_table;
typedef struct gjc_spawn_options gjc_spawn_options;

#define GJC_OBSERVED_UNKNOWN 0 /* neither of the others can be proven */
#define GJC_OBSERVED_PRESENT 1 /* a process has this pid */
#define GJC_OBSERVED_ABSENT 2  /* none has, or only a zombie */

#define GJC_PROCESS_UNCERTAIN 0 /* neither of the others can be proven */
#define GJC_PROCESS_ALIVE 1     /* that very process runs, or is suspended */
#define GJC_PROCESS_EXITED 2    /* it is gone, whoever has its pid now */

#define GJC_SIGNAL_GONE 0        /* the process had exited, and nothing was sent */
#define GJC_SIGNAL_SENT 1        /* sent through the descriptor that pins the process */
#define GJC_SIGNAL_SENT_BY_PID 2 /* the system gives no pidfds, so it was checked and then sent by pid */

#define GJC_STOP_TREE 1    /* also stop all descendants, and the sessions and groups that any of them lead */
#define GJC_STOP_NO_WAIT 2 /* do not block; call again for the result */

#define GJC_SPAWN_NAMED_VARIABLES_ONLY 1 /* pass only the variables that were set or kept */
#define GJC_SPAWN_NEW_SESSION 2          /* start a session and process group, with no terminal */
#define GJC_SPAWN_NEEDS_IDENTITY 4       /* run nothing if the child would have no identity */
#define GJC_SPAWN_CONTAINED 8 /* keep all its descendants in a group, through a small keeper process */
#define GJC_SPAWN_ENDS_WITH_CALLER 16 /* contain it, and kill the group when the calling process dies */
#define GJC_SPAWN_HELD 32             /* run the program only at gjc_process_release() */

/* Looks at whatever has `pid` now. A number that is no process id (0, negative, too large, a thread's) is
 * unknown, never absent. Free *observation with gjc_observation_free(). */
GJC_API gjc_status gjc_process_observe(int64_t pid, gjc_observation **observation, gjc_error **error);

/* GJC_OBSERVED_PRESENT, GJC_OBSERVED_ABSENT or GJC_OBSERVED_UNKNOWN, which is also the answer for NULL. */
GJC_API int32_t gjc_observation_status(const gjc_observation *observation);

/* Why the status is unknown, or NULL: "invalid_pid", "identity_unavailable" or "query_failed". */
GJC_API const char *gjc_observation_reason(const gjc_observation *observation);

/* Gajae Code's incarnation string, "linux:<start ticks>", or NULL unless present. It means something only
 * together with the pid, and within one boot and namespace. */
GJC_API const char *gjc_observation_incarnation(const gjc_observation *observation);

/* The process's identity, or NULL unless present. */
GJC_API const char *gjc_observation_identity(const gjc_observation *observation);

/* The observation as {"pid", "status", "incarnation"?, "identity"?, "reasonCode"?, "cause"?}, where "cause"
 * is finer than Gajae Code's "reasonCode". Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_observation_to_json(const gjc_observation *observation, char **json,
                                           gjc_error **error);

/* Frees an observation. */
GJC_API void gjc_observation_free(gjc_observation *observation);

/* Judges a stored identity. *verdict becomes GJC_PROCESS_ALIVE, GJC_PROCESS_EXITED or GJC_PROCESS_UNCERTAIN,
 * and *reason, unless `reason` is NULL, a code such as "pid_reused" or "other_pid_namespace". Returns
 * GJC_ERR_UNSUPPORTED for an identity of a later format. */
GJC_API gjc_status gjc_process_check(const char *identity, int32_t *verdict, const char **reason,
                                     gjc_error **error);

/* As gjc_process_check(), for what Gajae Code records: a pid and its incarnation string, or NULL if there is
 * none. These name no boot or namespace, so the caller vouches that they are from its own. */
GJC_API gjc_status gjc_process_check_pid(int64_t pid, const char *incarnation, int32_t *verdict,
                                         const char **reason, gjc_error **error);

/* A verdict's name: "alive", "exited" or "uncertain". The string is static. */
GJC_API const char *gjc_process_verdict_name(int32_t verdict);

/* Opens the process that has `pid` now. Returns GJC_ERR_NOT_FOUND if none has, and GJC_ERR_UNCERTAIN if it
 * could not be told from a later one. Free *process with gjc_process_free(). */
GJC_API gjc_status gjc_process_open(int64_t pid, gjc_process **process, gjc_error **error);

/* Opens the process that an identity names, whatever the verdict on it. Returns GJC_ERR_UNSUPPORTED for an
 * identity of a later format. Free *process with gjc_process_free(). */
GJC_API gjc_status gjc_process_open_identity(const char *identity, gjc_process **process, gjc_error **error);

/* The pid that the process has or had. */
GJC_API int64_t gjc_process_pid(const gjc_process *process);

/* The process's identity, also after its exit, or NULL if /proc did not give one. */
GJC_API const char *gjc_process_identity(const gjc_process *process);

/* The process's incarnation string, also after its exit, or NULL if /proc did not give one. */
GJC_API const char *gjc_process_incarnation(const gjc_process *process);

/* Lets `cancel` end this handle's waits; NULL detaches it. */
GJC_API void gjc_process_set_cancel(gjc_process *process, gjc_cancel *cancel);

/* The verdict of this moment, and its reason, as gjc_process_check() gives them. NULL is uncertain. */
GJC_API int32_t gjc_process_verdict(gjc_process *process, const char **reason);

/* Sends a signal to this process and no other. *delivery, unless `delivery` is NULL, becomes GJC_SIGNAL_SENT,
 * GJC_SIGNAL_SENT_BY_PID or GJC_SIGNAL_GONE. Returns GJC_ERR_UNCERTAIN, with {"reason"} in the details, and
 * sends nothing, if the verdict is uncertain. */
GJC_API gjc_status gjc_process_signal(gjc_process *process, int32_t signal_number, int32_t *delivery,
                                      gjc_error **error);

/* Blocks for up to `timeout_ms` until the process has exited and, if this handle spawned it, is reaped.
 * Returns GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED, or at once GJC_ERR_UNCERTAIN as gjc_process_signal() does. */
GJC_API gjc_status gjc_process_wait(gjc_process *process, int64_t timeout_ms, gjc_error **error);

/* A descriptor for an event loop, which is readable once the process has exited. The handle owns it: do not
 * read or close it. Returns GJC_ERR_UNCERTAIN as gjc_process_signal() does, and GJC_ERR_UNSUPPORTED where the
 * system gives no pidfds. */
GJC_API gjc_status gjc_process_fd(gjc_process *process, int32_t *fd, gjc_error **error);

/* Adds the process to a watch, which gives `tag` once it has exited, and when a stop with GJC_STOP_NO_WAIT
 * that has this handle first has ended. The handle may be freed before the watch. Returns GJC_ERR_UNCERTAIN
 * as gjc_process_signal() does. */
GJC_API gjc_status gjc_process_watch(gjc_process *process, gjc_watch *watch, int64_t tag, gjc_error **error);

/* Stops processes: SIGTERM to all, one wait of up to `grace_ms` (-1: for ever), then SIGKILL. It blocks for
 * up to `timeout_ms` beyond the grace period, and heeds the first handle's cancel object. `flags` is any of
 * GJC_STOP_TREE and GJC_STOP_NO_WAIT. The report names each process by its pid as "gone" (unsignalled),
 * "terminated", "killed", "spared" (the caller, within a tree), "survived" or "unsearched" (it may have
 * children that were not found); free it with gjc_report_free(), or pass NULL. What may belong to a tree but
 * cannot be proven to gets no signal, and has "survived". Returns GJC_ERR_INCOMPLETE if any has survived or
 * is unsearched, or GJC_ERR_CANCELLED, both with the report in the details; and GJC_ERR_REFUSED, before any
 * signal, if given the caller or pid 1. While a tree is frozen, the calling thread blocks the signals that
 * would end or suspend the caller.
 *
 * A contained group is stopped whole, and can share a stop with other processes only under GJC_STOP_TREE.
 *
 * With GJC_STOP_NO_WAIT the stop runs on a thread, and the call returns GJC_ERR_TIMEOUT while it does. Repeat
 * the same call when gjc_process_watch() of the first handle says so, until it returns something else. Each
 * call heeds the cancel object, and freeing the first handle cancels the stop. */
GJC_API gjc_status gjc_process_stop(gjc_process *const *processes, size_t count, uint32_t flags,
                                    int64_t grace_ms, int64_t timeout_ms, gjc_report **report,
                                    gjc_error **error);

/* Frees the handle, and reaps a child that it spawned if that has exited. It signals nothing: a child that
 * still runs is the caller's to reap, unless it is contained. A child that is still held is ended, and never
 * runs its program. */
GJC_API void gjc_process_free(gjc_process *process);

/* Makes options with the defaults: the caller's environment, working directory and descriptors 0 to 2. Free
 * them with gjc_spawn_options_free(). */
GJC_API gjc_status gjc_spawn_options_new(gjc_spawn_options **options, gjc_error **error);

/* Sets any of the GJC_SPAWN_ flags. */
GJC_API gjc_status gjc_spawn_options_set_flags(gjc_spawn_options *options, uint32_t flags, gjc_error **error);

/* Runs this program in place of the one that the first argument names; NULL undoes that. */
GJC_API gjc_status gjc_spawn_options_set_program(gjc_spawn_options *options, const char *program,
                                                 gjc_error **error);

/* Sets the child's working directory, from which a relative program is found too; NULL undoes that. A
 * relative directory is resolved now, and an empty one is GJC_ERR_INVALID. */
GJC_API gjc_status gjc_spawn_options_set_directory(gjc_spawn_options *options, const char *directory,
                                                   gjc_error **error);

/* Sets an environment variable for the child, or removes it if `value` is NULL. The last word on a name
 * counts. */
GJC_API gjc_status gjc_spawn_options_set_variable(gjc_spawn_options *options, const char *name,
                                                  const char *value, gjc_error **error);

/* Passes on the caller's variable, if it has one, in spite of GJC_SPAWN_NAMED_VARIABLES_ONLY. */
GJC_API gjc_status gjc_spawn_options_keep_variable(gjc_spawn_options *options, const char *name,
                                                   gjc_error **error);

/* Gives the child the caller's descriptor `fd`, or /dev/null for -1, under the number `child_fd`, which is
 * below 256. The caller keeps `fd` open until the spawn, and closes it. */
GJC_API gjc_status gjc_spawn_options_set_fd(gjc_spawn_options *options, int32_t child_fd, int32_t fd,
                                            gjc_error **error);

/* Frees options. */
GJC_API void gjc_spawn_options_free(gjc_spawn_options *options);

/* Starts a program without a shell. `arguments` ends with NULL, and a program named without a slash is sought
 * in the child's PATH, or else the caller's. The child has no descriptor but 0 to 2 and those that were set,
 * and no signal blocked or ignored, except that within the caller's session SIGHUP, SIGINT and SIGQUIT stay
 * ignored if they are, as under nohup. The handle is valid even if the child exits at once; free it with
 * gjc_process_free(). Returns GJC_ERR_NOT_FOUND if there is no such program, interpreter or directory, and
 * GJC_ERR_UNSUPPORTED if the system cannot contain or hold a child. */
GJC_API gjc_status gjc_process_spawn(const char *const *arguments, const gjc_spawn_options *options,
                                     gjc_process **process, gjc_error **error);

/* Lets a child that was spawned with GJC_SPAWN_HELD run its program, and returns once it does. Until then the
 * child has its identity, and exits if the caller dies. Returns GJC_ERR_NOT_FOUND if there is no such program
 * or interpreter, and GJC_ERR_STATE if this handle holds no child or the child was ended. */
GJC_API gjc_status gjc_process_release(gjc_process *process, gjc_error **error);

/* Reads a table of the processes in a contained group, each after its parent; it is empty once the group has
 * exited. Returns GJC_ERR_INVALID if the process is not contained, and GJC_ERR_UNCERTAIN, with {"reason"} in
 * the details, if its keeper was killed or processes cannot be listed. Free *members with
 * gjc_process_table_free(). */
GJC_API gjc_status gjc_process_members(gjc_process *process, gjc_process_table **members, gjc_error **error);

/* How a spawned child ended, and reaps it: its exit code and signal 0, or code -1 and the signal that killed
 * it. It does not wait for the child. Returns GJC_ERR_STATE if the child still runs or this handle did not
 * spawn it, and GJC_ERR_UNCERTAIN if the host reaped it or ignores SIGCHLD, or its keeper was killed. */
GJC_API gjc_status gjc_process_exit_status(gjc_process *process, int32_t *code, int32_t *signal_number,
                                           gjc_error **error);

/* Reads what the process runs, where and as whom. What the system keeps from the caller is left out. Returns
 * GJC_ERR_NOT_FOUND if it has exited, and GJC_ERR_UNCERTAIN if the verdict is uncertain or /proc does not
 * show it. It waits briefly for an exec that is under way. Free *info with gjc_process_info_free(). */
GJC_API gjc_status gjc_process_inspect(gjc_process *process, gjc_process_info **info, gjc_error **error);

/* How many arguments the command line has, the program's name among them. */
GJC_API size_t gjc_process_info_argument_count(const gjc_process_info *info);

/* One argument, as bytes. A process may rewrite its own. */
GJC_API const char *gjc_process_info_argument(const gjc_process_info *info, size_t index);

/* The path that the executable has or, if it was deleted, had; or NULL. */
GJC_API const char *gjc_process_info_executable(const gjc_process_info *info);

/* The path that the working directory has or, if it was deleted, had; or NULL. */
GJC_API const char *gjc_process_info_directory(const gjc_process_info *info);

/* The effective user id, or -1. */
GJC_API int64_t gjc_process_info_user(const gjc_process_info *info);

/* The facts as {"pid", "parent", "name", "identity", "arguments", "executable", "directory", "user"}, with
 * null for what is not known. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_process_info_to_json(const gjc_process_info *info, char **json, gjc_error **error);

/* Frees what gjc_process_inspect() gave. */
GJC_API void gjc_process_info_free(gjc_process_info *info);

/* Reads a snapshot of all processes but zombies, in order of pid. Returns GJC_ERR_UNCERTAIN, with {"reason"}
 * in the details, where /proc is missing or another namespace's. Free *table with gjc_process_table_free().
 */
GJC_API gjc_status gjc_process_table_read(gjc_process_table **table, gjc_error **error);

/* Makes a table of the children of `pid` in a snapshot. Returns GJC_ERR_NOT_FOUND if the snapshot lacks that
 * pid, or GJC_ERR_UNCERTAIN if it may be hidden. Free *children with gjc_process_table_free(). */
GJC_API gjc_status gjc_process_table_children(const gjc_process_table *table, int64_t pid,
                                              gjc_process_table **children, gjc_error **error);

/* As gjc_process_table_children(), for all descendants, each once and after its parent. */
GJC_API gjc_status gjc_process_table_descendants(const gjc_process_table *table, int64_t pid,
                                                 gjc_process_table **descendants, gjc_error **error);

/* Reads a table of the ancestors of `pid`, its parent first, as far as they can be proven and are in the
 * caller's pid namespace. Returns as gjc_process_open() and gjc_process_table_read(). Free *ancestors with
 * gjc_process_table_free(). */
GJC_API gjc_status gjc_process_ancestors(int64_t pid, gjc_process_table **ancestors, gjc_error **error);

/* Opens the nearest ancestor of `pid` that runs `program`: a name of any length or, with a slash, the path of
 * an executable. Returns GJC_ERR_NOT_FOUND if none does, and GJC_ERR_UNCERTAIN if the walk stopped early,
 * ancestors lie outside the caller's pid namespace, or a nearer ancestor might match, both with {"reason"} in
 * the details. Free *ancestor with gjc_process_free().
 */
GJC_API gjc_status gjc_process_find_ancestor(int64_t pid, const char *program, gjc_process **ancestor,
                                             gjc_error **error);

/* How many processes a table has. */
GJC_API size_t gjc_process_table_count(const gjc_process_table *table);

/* An entry's pid. */
GJC_API int64_t gjc_process_table_pid(const gjc_process_table *table, size_t index);

/* The pid of an entry's parent, or 0 if it has none in this pid namespace. */
GJC_API int64_t gjc_process_table_parent(const gjc_process_table *table, size_t index);

/* The name that the kernel has for an entry: bytes, which it cuts at 15. */
GJC_API const char *gjc_process_table_name(const gjc_process_table *table, size_t index);

/* An entry's identity. Returns GJC_ERR_UNCERTAIN if /proc does not name the boot. Free *identity with
 * gjc_string_free(). */
GJC_API gjc_status gjc_process_table_identity(const gjc_process_table *table, size_t index, char **identity,
                                              gjc_error **error);

/* NULL if the table is complete; otherwise why processes may be missing, or why the walk stopped early:
 * "hidden", "parent_changed" or "too_deep". */
GJC_API const char *gjc_process_table_reason(const gjc_process_table *table);

/* The table as {"complete", "reason"?, "processes": [{"pid", "parent", "name", "incarnation", "identity"}]}.
 * Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_process_table_to_json(const gjc_process_table *table, char **json, gjc_error **error);

/* Frees a table. */
GJC_API void gjc_process_table_free(gjc_process_table *table);

#ifdef __cplusplus
}
#endif

#endif
