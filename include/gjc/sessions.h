/* Gajae Code's session index: which sessions there are, who occupies a worktree, and registering a session.
 *
 * gjc_sessions_read() replays the index as it was at one moment, without Gajae Code's lock, into one row for
 * each session. Several threads may use the rows at once. Only the calls that take a handle without `const`
 * change them: such a call needs the handle to itself, and ends the life of the strings and row numbers that
 * it gave. Whatever depends on a process or on another file is looked at when it is asked for. An index that
 * is damaged, unreadable or of a later version is an error, and never makes a worktree free. Gajae Code
 * records no machine or namespace, so in a container, or with an index on a network file system, a missing
 * pid proves no exit without GJC_SESSIONS_ALL_VISIBLE. An endpoint's token is a secret: no JSON or error has
 * it.
 */
#ifndef GJC_SESSIONS_H
#define GJC_SESSIONS_H

#include <gjc/base.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_sessions gjc_sessions;
typedef struct gjc_sessions_options gjc_sessions_options;
typedef struct gjc_endpoint gjc_endpoint;

#define GJC_SESSIONS_SALVAGE 1     /* of a corrupt index, give the rows from before the damage */
#define GJC_SESSIONS_ALL_VISIBLE 2 /* the caller vouches that it can see every Gajae Code with this index */
#define GJC_SESSIONS_SHARE 4       /* register even if another session occupies the worktree */

#define GJC_SESSIONS_ACTIVE 1     /* a heartbeat of a session that is working */
#define GJC_SESSIONS_IDLE 2       /* a heartbeat of one that is waiting */
#define GJC_SESSIONS_UNREGISTER 3 /* the session has ended */

#define GJC_SESSION_LIVE 1               /* none of the below; its process runs and was heard within 120 s */
#define GJC_SESSION_TERMINAL 2           /* it was unregistered or closed */
#define GJC_SESSION_TERMINAL_UNCERTAIN 4 /* Gajae Code tore it down, but could not prove that it ended */
#define GJC_SESSION_FORCED_RELEASE 8     /* with the former: it has given up its worktree even so */
#define GJC_SESSION_AMBIGUOUS 16 /* several state roots claim its id, so it has no endpoint to trust */

/* Makes options with the defaults. Free them with gjc_sessions_options_free(). */
GJC_API gjc_status gjc_sessions_options_new(gjc_sessions_options **options, gjc_error **error);

/* Sets the agent directory, which has the index in sdk/sessions. A relative path is resolved now. With NULL
 * it is found as Gajae Code finds it. */
GJC_API gjc_status gjc_sessions_options_set_agent_directory(gjc_sessions_options *options,
                                                            const char *directory, gjc_error **error);

/* Sets any of GJC_SESSIONS_SALVAGE and GJC_SESSIONS_ALL_VISIBLE. */
GJC_API gjc_status gjc_sessions_options_set_flags(gjc_sessions_options *options, uint32_t flags,
                                                  gjc_error **error);

/* Lets `cancel` end the waiting of gjc_sessions_read() and of the handle that it makes; NULL detaches it. */
GJC_API void gjc_sessions_options_set_cancel(gjc_sessions_options *options, gjc_cancel *cancel);

/* Frees options. */
GJC_API void gjc_sessions_options_free(gjc_sessions_options *options);

/* Replays the index; a missing one has no rows. It blocks, for up to `timeout_ms`, only if it meets a line
 * that Gajae Code is still writing; with GJC_SESSIONS_SALVAGE that line is damage once the time is up.
 * Returns GJC_ERR_NOT_FOUND if an agent directory that was set, or that a variable names, is missing, or the
 * index is behind a dangling symlink or at the wrong depth; GJC_ERR_CORRUPT, with {"indexSeq"} of the last
 * sound event in the details; GJC_ERR_UNSUPPORTED for another version; GJC_ERR_WRONG_TYPE; GJC_ERR_LIMIT past
 * 256 MiB in a file; GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED. Free *sessions with gjc_sessions_free(). */
GJC_API gjc_status gjc_sessions_read(const gjc_sessions_options *options, int64_t timeout_ms,
                                     gjc_sessions **sessions, gjc_error **error);

/* Brings the rows up to date. If the log has only grown, it reads just the new lines. It blocks and returns
 * as gjc_sessions_read(). After a failure the rows may be out of date, and a later refresh may succeed. */
GJC_API gjc_status gjc_sessions_refresh(gjc_sessions *sessions, int64_t timeout_ms, gjc_error **error);

/* Makes `watch` report `tag` when the index may have changed, also one that does not exist yet. Refresh once
 * after this call, and again after each report. A host's exit changes no file, and is not reported. The watch
 * does not need the handle afterwards. */
GJC_API gjc_status gjc_sessions_watch(const gjc_sessions *sessions, gjc_watch *watch, int64_t tag,
                                      gjc_error **error);

/* Where and how a salvaged index is damaged, as a sentence, or NULL if it is sound. */
GJC_API const char *gjc_sessions_damage(const gjc_sessions *sessions);

/* How many rows there are. They come in the order in which the sessions appeared. */
GJC_API size_t gjc_sessions_count(const gjc_sessions *sessions);

/* Finds a session's row. Returns GJC_ERR_NOT_FOUND, or GJC_ERR_CORRUPT if a salvaged index lacks it. */
GJC_API gjc_status gjc_sessions_find(const gjc_sessions *sessions, const char *session_id, size_t *index,
                                     gjc_error **error);

/* A row's session id. */
GJC_API const char *gjc_sessions_id(const gjc_sessions *sessions, size_t index);

/* The pid that a row records, or 0. */
GJC_API int64_t gjc_sessions_pid(const gjc_sessions *sessions, size_t index);

/* A row's working directory. */
GJC_API const char *gjc_sessions_directory(const gjc_sessions *sessions, size_t index);

/* The root of a row's worktree, or NULL if it is in none or an older Gajae Code did not record it. */
GJC_API const char *gjc_sessions_worktree(const gjc_sessions *sessions, size_t index);

/* A row's GJC_SESSION_ bits. That a session is not live does not prove it dead. */
GJC_API uint32_t gjc_sessions_flags(const gjc_sessions *sessions, size_t index);

/* One row in Gajae Code's shape, with "endpointIncarnation" if it has one. Free *json with gjc_string_free().
 */
GJC_API gjc_status gjc_sessions_row_to_json(const gjc_sessions *sessions, size_t index, char **json,
                                            gjc_error **error);

/* The index as {"indexSeq", "sessions", "warnings", "damage"?}. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_sessions_to_json(const gjc_sessions *sessions, char **json, gjc_error **error);

/* Sets *session_id to the first session that occupies `worktree`, lent by the handle, or to NULL if it is
 * free. Any existing directory inside a worktree stands for it. A session occupies its worktree until it is
 * terminal, released by force, or its process is proven gone. Unless `reason` is NULL, *reason becomes
 * "same_process", a static code for why its exit is unproven, or NULL. Returns GJC_ERR_CORRUPT for a salvaged
 * index, and GJC_ERR_UNSUPPORTED if an event names no directory. */
GJC_API gjc_status gjc_sessions_occupant(const gjc_sessions *sessions, const char *worktree,
                                         const char **session_id, const char **reason, gjc_error **error);

/* Registers a session that works in `directory` and is hosted by the process `pid`, or by the caller for 0.
 * It then occupies the worktree around that directory, for Gajae Code too. The id has 1 to 128 letters,
 * digits, dots, dashes and underscores, and starts with a letter or digit. Unless `endpoint` is NULL, it is a
 * JSON object with "url", "token" and any other members, and is published as the session's endpoint file
 * first. `flags` is 0 or GJC_SESSIONS_SHARE. The same host may register again. Returns GJC_ERR_CONFLICT if
 * another host may have the id or another session occupies the worktree, and GJC_ERR_UNCERTAIN for an
 * ambiguous session.
 *
 * This call and the next two wait up to `timeout_ms` for Gajae Code's lock. Under it they refresh the rows,
 * compact a log of 4 MiB or more, check the rows and append. The event is on disk when they succeed, and the
 * next refresh shows it. They return GJC_ERR_CORRUPT for a damaged index and GJC_ERR_UNSUPPORTED for one that
 * is not of version 4, and leave it as it is. They also return GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED,
 * GJC_ERR_LIMIT, GJC_ERR_LOCK_LOST and GJC_ERR_MAYBE_COMMITTED. With the last, the lock may still be held
 * until the next such call or the free. */
GJC_API gjc_status gjc_sessions_register(gjc_sessions *sessions, const char *session_id, int64_t pid,
                                         const char *directory, const char *endpoint, uint32_t flags,
                                         int64_t timeout_ms, gjc_error **error);

/* Appends GJC_SESSIONS_ACTIVE, GJC_SESSIONS_IDLE or GJC_SESSIONS_UNREGISTER for the running process `pid`, or
 * for the caller for 0. A session is live for 120 s after a heartbeat. Unregistering also removes the
 * endpoint file, and may be repeated. Returns GJC_ERR_NOT_FOUND; GJC_ERR_CONFLICT if that process is not the
 * session's host, or for a heartbeat after the session was closed or released; and otherwise as
 * gjc_sessions_register(). */
GJC_API gjc_status gjc_sessions_report(gjc_sessions *sessions, const char *session_id, int64_t pid,
                                       uint32_t event, int64_t timeout_ms, gjc_error **error);

/* Frees by force the worktree of a session whose process is not proven alive, although it may still run. A
 * session that is closed or released already stays as it is. Returns GJC_ERR_NOT_FOUND; GJC_ERR_CONFLICT if
 * the process runs, or the session has got another host since the handle's rows were read; and otherwise as
 * gjc_sessions_register(). */
GJC_API gjc_status gjc_sessions_release(gjc_sessions *sessions, const char *session_id, int64_t timeout_ms,
                                        gjc_error **error);

/* Frees the rows. It does not unregister a session. */
GJC_API void gjc_sessions_free(gjc_sessions *sessions);

/* Reads a session's endpoint file, and checks that it is the one that its row records. Returns
 * GJC_ERR_NOT_FOUND (code "resource_gone" if there is a row but no file); GJC_ERR_MISMATCH (code
 * "endpoint_stale"); GJC_ERR_UNCERTAIN for an ambiguous session; GJC_ERR_REFUSED for an unsafe id, a relative
 * state root or a second hard link; GJC_ERR_CORRUPT, also for a salvaged index; GJC_ERR_UNSUPPORTED;
 * GJC_ERR_WRONG_TYPE; GJC_ERR_LIMIT past 4,096 bytes; or GJC_ERR_CONFLICT if the file keeps changing. Free
 * *endpoint with gjc_endpoint_free(). */
GJC_API gjc_status gjc_endpoint_read(const gjc_sessions *sessions, const char *session_id,
                                     gjc_endpoint **endpoint, gjc_error **error);

/* The URL to connect to, which may have the token in it, or NULL if the file has none. */
GJC_API const char *gjc_endpoint_url(const gjc_endpoint *endpoint);

/* The secret token, or NULL if the file has none. */
GJC_API const char *gjc_endpoint_token(const gjc_endpoint *endpoint);

/* The endpoint as {"sessionId", "path", "pid", "endpointGeneration", "endpointIncarnation"?, "host"?,
 * "port"?, "url"?}, less any of the last three that may quote the token. Free *json with gjc_string_free().
 */
GJC_API gjc_status gjc_endpoint_to_json(const gjc_endpoint *endpoint, char **json, gjc_error **error);

/* Frees an endpoint. */
GJC_API void gjc_endpoint_free(gjc_endpoint *endpoint);

/* Removes the endpoint file of a session whose process is proven gone, and only the very file that its row
 * records. The report has the file's path as "removed" or "missing"; free it with gjc_report_free(), or pass
 * NULL. After a crash the same call finishes the job. Returns GJC_ERR_CONFLICT if the process runs,
 * GJC_ERR_UNCERTAIN if it may, GJC_ERR_MAYBE_COMMITTED, and otherwise as gjc_endpoint_read(). */
GJC_API gjc_status gjc_endpoint_remove(const gjc_sessions *sessions, const char *session_id,
                                       gjc_report **report, gjc_error **error);

#ifdef __cplusplus
}
#endif

#endif
