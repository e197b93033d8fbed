/* Gajae Code's managed owners: a supervisor that records and runs one child, and the child's check that it is
 * the recorded one, or the replacement for one that aborted.
 *
 * A launcher describes the launch in Gajae Code's environment variables; options can stand in for any of
 * them. The supervisor calls gjc_supervisor_start(), which makes a binding durable and then spawns the child,
 * and gjc_supervisor_wait(), which writes a receipt if the child died of SIGABRT. The child first calls
 * gjc_owner_admit(), and gets a verdict. Nothing here restarts a process, deletes a file or handles a signal.
 * This guards against mix-ups, not against another process of the same user.
 *
 * Gajae Code runs managed owners only on Linux. Elsewhere, starting a supervisor and admitting a managed
 * launch return GJC_ERR_UNSUPPORTED.
 */
#ifndef GJC_OWNER_H
#define GJC_OWNER_H

#include <gjc/base.h>
#include <gjc/process.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_owner_options gjc_owner_options;
typedef struct gjc_supervisor gjc_supervisor;
typedef struct gjc_admission gjc_admission;

#define GJC_ADMISSION_BLOCKED 0    /* this process must not go on; Gajae Code exits with 75 */
#define GJC_ADMISSION_FRESH 1      /* it is not a managed launch */
#define GJC_ADMISSION_SUPERVISED 2 /* a supervisor recorded this launch */
#define GJC_ADMISSION_RECOVERY 3   /* its predecessor is proven to have aborted; the host decides what next */

/* Makes options with the defaults: the caller's environment, and bindings of schema 2, or of schema 3 if
 * the command is redacted. Free them with gjc_owner_options_free(). */
GJC_API gjc_status gjc_owner_options_new(gjc_owner_options **options, gjc_error **error);

/* Uses `value`, or nothing if it is NULL, in place of one of Gajae Code's variables for managed owners, such
 * as GJC_TMUX_OWNER_STATE_DIR. A supervised child gets the same. Any other name is GJC_ERR_INVALID. */
GJC_API gjc_status gjc_owner_options_set_variable(gjc_owner_options *options, const char *name,
                                                  const char *value, gjc_error **error);

/* Sets the schema of the binding that a supervisor writes, 2 or 3. Each release of Gajae Code reads only one.
 */
GJC_API gjc_status gjc_owner_options_set_schema(gjc_owner_options *options, int32_t schema,
                                                gjc_error **error);

/* Frees options. */
GJC_API void gjc_owner_options_free(gjc_owner_options *options);

/* Writes and syncs a binding, reads it back, and only then spawns the child with a new token. `arguments`
 * ends with NULL; if it is NULL itself, GJC_MANAGED_OWNER_COMMAND_JSON has them. `spawn` may be NULL;
 * otherwise the child's variables are added to it. No child runs after a failure, though a binding may stay.
 * Returns GJC_ERR_INVALID, with Gajae Code's code, for a missing or unsafe variable or an argument that the
 * schema cannot hold, and without a code if schema 2 was set for a redacted command; GJC_ERR_LIMIT if the
 * binding would pass 64 KiB; GJC_ERR_UNCERTAIN without /proc; GJC_ERR_REFUSED for a symlink beneath the state
 * directory; GJC_ERR_CORRUPT if the binding reads back wrong; or as gjc_file_publish() and
 * gjc_process_spawn(). Free *supervisor with gjc_supervisor_free(). */
GJC_API gjc_status gjc_supervisor_start(const char *const *arguments, const gjc_owner_options *options,
                                        gjc_spawn_options *spawn, gjc_supervisor **supervisor,
                                        gjc_error **error);

/* The child's token, by which a launcher names it as a predecessor. */
GJC_API const char *gjc_supervisor_token(const gjc_supervisor *supervisor);

/* The child, for its pid, its descriptor, stopping it, or gjc_process_set_cancel(), which lets a signal
 * handler end gjc_supervisor_wait(). The supervisor owns it: do not free it. */
GJC_API gjc_process *gjc_supervisor_child(gjc_supervisor *supervisor);

/* Forwards SIGTERM to the child, once however often it is called. Returns as gjc_process_signal(). */
GJC_API gjc_status gjc_supervisor_terminate(gjc_supervisor *supervisor, gjc_error **error);

/* Blocks for up to `timeout_ms` until the child has exited, and makes a receipt durable if SIGABRT killed it.
 * *exit_status, unless `exit_status` is NULL, becomes its exit code or 128 plus the signal. After any failure
 * it may be called again. Returns GJC_ERR_TIMEOUT; GJC_ERR_CANCELLED; GJC_ERR_UNCERTAIN if the host reaped
 * the child or ignores SIGCHLD; or, about the receipt, as gjc_supervisor_start() does about the binding. */
GJC_API gjc_status gjc_supervisor_wait(gjc_supervisor *supervisor, int64_t timeout_ms, int32_t *exit_status,
                                       gjc_error **error);

/* The path of the receipt that gjc_supervisor_wait() wrote, or NULL. Exit status 134 alone proves none. */
GJC_API const char *gjc_supervisor_receipt(const gjc_supervisor *supervisor);

/* Frees the handle as gjc_process_free() does: it signals nothing, and writes no receipt. */
GJC_API void gjc_supervisor_free(gjc_supervisor *supervisor);

/* Judges this process's launch. A block is a verdict and no failure; it also writes a durable handoff for the
 * operator. Returns GJC_ERR_INVALID, with Gajae Code's code, and writes nothing, if the variables are
 * incomplete or unsafe. A failure admits nothing. Free *admission with gjc_admission_free(). */
GJC_API gjc_status gjc_owner_admit(const gjc_owner_options *options, gjc_admission **admission,
                                   gjc_error **error);

/* A GJC_ADMISSION_ value. NULL is blocked. */
GJC_API int32_t gjc_admission_kind(const gjc_admission *admission);

/* Gajae Code's code for a block, such as "exact_child_binding_unavailable", or NULL. */
GJC_API const char *gjc_admission_reason(const gjc_admission *admission);

/* For a block, the line that Gajae Code prints, without its line feed. Otherwise NULL. */
GJC_API const char *gjc_admission_message(const gjc_admission *admission);

/* For a block, a sentence that names the variable, file or member at fault. Otherwise NULL. */
GJC_API const char *gjc_admission_cause(const gjc_admission *admission);

/* Why a block's handoff could not be made durable, or NULL. The admission owns it. */
GJC_API const gjc_error *gjc_admission_handoff_error(const gjc_admission *admission);

/* Turns an admission into a block, because the host has decided against it, and writes the handoff as
 * gjc_owner_admit() does. `reason` has 1 to 256 bytes of printable ASCII. Returns GJC_ERR_STATE unless the
 * kind is supervised or recovery. */
GJC_API gjc_status gjc_admission_block(gjc_admission *admission, const char *reason, gjc_error **error);

/* The admission as {"kind", "reason"?, "evidence"?, "cause"?, "handoff"?, "handoffError"?, "binding"?,
 * "receipt"?, "transcriptPath"?}. "evidence" is "unreadable" if a file was missing or could not be read or
 * parsed, and "wrong" if a token or a file's content did not fit. "handoff" is a path, and the two records
 * are there only if verified. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_admission_to_json(const gjc_admission *admission, char **json, gjc_error **error);

/* Frees an admission. */
GJC_API void gjc_admission_free(gjc_admission *admission);

#ifdef __cplusplus
}
#endif

#endif
