/* Claims: a name, such as a worktree or a conversation, that one process owns.
 *
 * A claim is on disk and outlives the call, the handle and the caller. A name is free, or held by an owner
 * under a generation that it never had before. gjc_claims_take() makes it held; gjc_claims_release() and,
 * once the owner is proven gone, gjc_claims_sweep() make it free. A claim that is taken with
 * GJC_CLAIM_UNCONFIRMED waits for gjc_claims_confirm(). Owners are identities from <gjc/process.h>.
 *
 * A gjc_claim is a snapshot, with the verdict on its owner at that moment. Any call that reads may return
 * GJC_ERR_CORRUPT, with the damaged file as the error's path, until gjc_claims_repair(); and
 * GJC_ERR_UNSUPPORTED for a later format. Any call that takes `timeout_ms` blocks for up to that long while
 * another changes the same name, and for an owner only with GJC_CLAIM_WAIT. It may return GJC_ERR_TIMEOUT,
 * GJC_ERR_CANCELLED, GJC_ERR_LOCK_LOST and GJC_ERR_MAYBE_COMMITTED. With GJC_ERR_CONFLICT and
 * GJC_ERR_UNCERTAIN about a name, the details are its claim, without the payload.
 */
#ifndef GJC_CLAIM_H
#define GJC_CLAIM_H

#include <gjc/process.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_claims gjc_claims;
typedef struct gjc_claim gjc_claim;
typedef struct gjc_claim_list gjc_claim_list;

#define GJC_CLAIM_PAYLOAD_MAX 16777216 /* bytes in a payload */

#define GJC_CLAIM_UNCONFIRMED 1 /* recorded before its resource exists */
#define GJC_CLAIM_KERNEL_LOCK 2 /* the owner keeps a kernel lock, which proves its death in any container */
#define GJC_CLAIM_RELEASED 4    /* the name is free, and this was its last claim */
#define GJC_CLAIM_FORCED 8      /* released on someone's word, in place of proof */
#define GJC_CLAIM_SALVAGE 16    /* a list passes over claims that cannot be read, and names them */
#define GJC_CLAIM_WAIT 32       /* a take waits until the owner releases the name or is proven gone */
#define GJC_CLAIM_EXCLUSIVE 64  /* never resumed, so that the tasks of one owner exclude each other */
#define GJC_CLAIM_PASS_LOCK 128 /* children get the kernel lock, and keep the claim if the owner dies */

#define GJC_CLAIM_NEW 1         /* the name was free */
#define GJC_CLAIM_RESUMED 2     /* this owner had it already, and keeps its generation */
#define GJC_CLAIM_RECOVERED 3   /* it replaces a dead owner's claim, or an abandoned unconfirmed one */
#define GJC_CLAIM_TRANSFERRED 4 /* its last owner handed it on */

/* Makes a handle for the claims in `directory`, and touches no file. A relative path is taken from the
 * working directory of this moment, and an empty one is GJC_ERR_INVALID. A missing directory has no claims
 * until the first take creates it. Free it with gjc_claims_free(). */
GJC_API gjc_status gjc_claims_open(const char *directory, gjc_claims **claims, gjc_error **error);

/* Lets `cancel` end this handle's waits; NULL detaches it. */
GJC_API void gjc_claims_set_cancel(gjc_claims *claims, gjc_cancel *cancel);

/* Takes a name for the identity `owner` or, if that is NULL, the calling process. `payload` is `size` bytes
 * of JSON, refused as gjc_store_put() would; NULL keeps a resumed claim's, and gives a new one null. `flags`
 * may have GJC_CLAIM_UNCONFIRMED and, if the caller is the owner, GJC_CLAIM_KERNEL_LOCK: the process then
 * keeps two descriptors until the release, and must neither close them nor call exec. Returns
 * GJC_ERR_CONFLICT while another owner is alive, GJC_ERR_UNCERTAIN while one is not proven gone, and
 * GJC_ERR_NOT_FOUND if `owner` has exited. Free *claim with gjc_claim_free(). Keep an unconfirmed one while
 * you make its resource: until it is confirmed or freed, another take of the name in this process returns
 * GJC_ERR_CONFLICT. Another process's take for the same owner is refused until this one exits or the claim is
 * confirmed or released.
 *
 * With GJC_CLAIM_EXCLUSIVE, in this take or in the one that made the claim, the same owner gets
 * GJC_ERR_CONFLICT like any other. With GJC_CLAIM_WAIT the call sleeps in place of returning GJC_ERR_CONFLICT
 * or GJC_ERR_UNCERTAIN for a held name. If the name is still held after `timeout_ms`, it returns
 * GJC_ERR_TIMEOUT with the claim in the details. An event loop uses gjc_claims_watch() instead.
 *
 * GJC_CLAIM_PASS_LOCK needs GJC_CLAIM_KERNEL_LOCK and GJC_CLAIM_EXCLUSIVE. The lock's descriptor then stays
 * open across exec, and in the next child that the calling thread forks. The owner counts as alive while any
 * process has that descriptor. */
GJC_API gjc_status gjc_claims_take(gjc_claims *claims, const char *name, const char *owner,
                                   const char *payload, size_t size, uint32_t flags, int64_t timeout_ms,
                                   gjc_claim **claim, gjc_error **error);

/* Hands a claim to the identity `owner` or, if that is NULL, the calling process. The name is never free in
 * between. The claim gets a higher generation and keeps its payload, GJC_CLAIM_UNCONFIRMED and
 * GJC_CLAIM_EXCLUSIVE. `flags` is 0 or, as for gjc_claims_take(), GJC_CLAIM_KERNEL_LOCK. Returns as
 * gjc_claims_check(); also GJC_ERR_UNCERTAIN if the present owner is uncertain, and GJC_ERR_NOT_FOUND if
 * `owner` has exited. Free *claim with gjc_claim_free(). */
GJC_API gjc_status gjc_claims_transfer(gjc_claims *claims, const char *name, int64_t generation,
                                       const char *owner, uint32_t flags, int64_t timeout_ms,
                                       gjc_claim **claim, gjc_error **error);

/* Adds one name to a watch, or all names if `name` is NULL. `tag` is reported when a claim may have changed
 * or its owner may have died; then read it or, if you gave a name, take it with GJC_CLAIM_WAIT and a timeout
 * of 0. The directory need not exist yet, and the handle may be freed before the watch. */
GJC_API gjc_status gjc_claims_watch(const gjc_claims *claims, const char *name, gjc_watch *watch, int64_t tag,
                                    gjc_error **error);

/* Reads a name's claim, a released one too, and never blocks. Returns GJC_ERR_NOT_FOUND if it has none. Free
 * *claim with gjc_claim_free(). */
GJC_API gjc_status gjc_claims_get(const gjc_claims *claims, const char *name, gjc_claim **claim,
                                  gjc_error **error);

/* As gjc_claims_get(), but returns GJC_ERR_CONFLICT unless this generation holds the name and its owner is
 * not proven gone. `claim` may be NULL. */
GJC_API gjc_status gjc_claims_check(const gjc_claims *claims, const char *name, int64_t generation,
                                    gjc_claim **claim, gjc_error **error);

/* Records that the claim's resource exists now. It may be repeated, and returns as gjc_claims_check(). */
GJC_API gjc_status gjc_claims_confirm(gjc_claims *claims, const char *name, int64_t generation,
                                      int64_t timeout_ms, gjc_error **error);

/* Replaces the payload. Refuses one as gjc_claims_take() does, and returns as gjc_claims_check(). */
GJC_API gjc_status gjc_claims_update(gjc_claims *claims, const char *name, int64_t generation,
                                     const char *payload, size_t size, int64_t timeout_ms, gjc_error **error);

/* Records the time, for people and hosts to read; no verdict depends on it. Returns as gjc_claims_check(). */
GJC_API gjc_status gjc_claims_heartbeat(gjc_claims *claims, const char *name, int64_t generation,
                                        int64_t timeout_ms, gjc_error **error);

/* Frees the name and records `reason`: up to 1024 bytes of text such as "detached_idle", or NULL. A repeat
 * changes nothing. `flags` is 0 or GJC_CLAIM_FORCED. Returns GJC_ERR_NOT_FOUND if the name has no such claim;
 * GJC_ERR_CONFLICT if it has another generation, or a live owner when forced; GJC_ERR_UNCERTAIN for an
 * uncertain owner unless forced; and GJC_ERR_IO, even when forced, if the look at the owner failed. */
GJC_API gjc_status gjc_claims_release(gjc_claims *claims, const char *name, int64_t generation,
                                      const char *reason, uint32_t flags, int64_t timeout_ms,
                                      gjc_error **error);

/* Reads the claims of the identity `owner`, or of everyone if that is NULL, in the order of their names'
 * bytes, and never blocks. With GJC_CLAIM_RELEASED in `flags` it includes released ones. With
 * GJC_CLAIM_SALVAGE, a claim that is damaged, of a later format or not readable is left out, whoever's it may
 * be, and gjc_claim_list_to_json() names it. Free *list with gjc_claim_list_free(). */
GJC_API gjc_status gjc_claims_list(const gjc_claims *claims, const char *owner, uint32_t flags,
                                   gjc_claim_list **list, gjc_error **error);

/* Finds the claim that the process `pid`, or for 0 the caller, runs under: that of its nearest ancestor that
 * holds one whose name starts with `prefix` (NULL: any). It never blocks. Returns GJC_ERR_NOT_FOUND if none
 * does, GJC_ERR_CONFLICT with {"names"} in the details if that ancestor holds several, and GJC_ERR_UNCERTAIN
 * if the ancestors cannot be proven or an owner in another pid namespace may be one of them. Free *claim with
 * gjc_claim_free(). */
GJC_API gjc_status gjc_claims_find_inherited(const gjc_claims *claims, int64_t pid, const char *prefix,
                                             gjc_claim **claim, gjc_error **error);

/* Releases each claim whose owner is proven gone, with the reason "owner_exited". With GJC_CLAIM_RELEASED in
 * `flags` it also forgets released claims; their generations stay used. The report has names as "released",
 * "forgotten" or "kept", the last with the reason: for one that is uncertain or busy and, by its path, for
 * one that is damaged, of a later format or not ours to read. Free *report with gjc_report_free(), or pass
 * NULL. */
GJC_API gjc_status gjc_claims_sweep(gjc_claims *claims, uint32_t flags, int64_t timeout_ms,
                                    gjc_report **report, gjc_error **error);

/* As gjc_store_repair(), for one name or, if that is NULL, all. A name whose claim is set aside becomes free
 * on the caller's word, though its owner may live. */
GJC_API gjc_status gjc_claims_repair(gjc_claims *claims, const char *name, int64_t timeout_ms,
                                     gjc_report **report, gjc_error **error);

/* Frees the handle. It releases no claim and no kernel lock. */
GJC_API void gjc_claims_free(gjc_claims *claims);

/* The claim's name. */
GJC_API const char *gjc_claim_name(const gjc_claim *claim);

/* The generation, from 1 to 2^53 - 1. */
GJC_API int64_t gjc_claim_generation(const gjc_claim *claim);

/* The claim's flags: any of GJC_CLAIM_UNCONFIRMED, GJC_CLAIM_KERNEL_LOCK, GJC_CLAIM_EXCLUSIVE,
 * GJC_CLAIM_PASS_LOCK, GJC_CLAIM_RELEASED and GJC_CLAIM_FORCED. */
GJC_API uint32_t gjc_claim_flags(const gjc_claim *claim);

/* The owner's identity. */
GJC_API const char *gjc_claim_owner(const gjc_claim *claim);

/* The owner's pid, in the owner's own pid namespace. */
GJC_API int64_t gjc_claim_pid(const gjc_claim *claim);

/* GJC_PROCESS_ALIVE, GJC_PROCESS_EXITED or GJC_PROCESS_UNCERTAIN, which is also the answer for NULL. *reason,
 * unless `reason` is NULL, becomes a static code: one of gjc_process_check(), "kernel_lock_held",
 * "kernel_lock_free", "kernel_lock_passed_on" or "kernel_lock_lost". */
GJC_API int32_t gjc_claim_verdict(const gjc_claim *claim, const char **reason);

/* The payload, byte for byte but for a leading byte order mark. */
GJC_API const char *gjc_claim_payload(const gjc_claim *claim);

/* When the claim was last taken, confirmed, updated or given a heartbeat, in milliseconds since 1970. */
GJC_API int64_t gjc_claim_heartbeat_ms(const gjc_claim *claim);

/* Why the claim was released, or NULL. */
GJC_API const char *gjc_claim_release_reason(const gjc_claim *claim);

/* GJC_CLAIM_NEW, GJC_CLAIM_RESUMED or GJC_CLAIM_RECOVERED if gjc_claims_take() gave the claim,
 * GJC_CLAIM_TRANSFERRED if gjc_claims_transfer() did, else 0. */
GJC_API int32_t gjc_claim_outcome(const gjc_claim *claim);

/* The earlier generation that a take or transfer replaced, which the claim lends, or NULL. Its resource may
 * need cleaning up. */
GJC_API const gjc_claim *gjc_claim_previous(const gjc_claim *claim);

/* Name and generation as one word of letters, digits, ".", "_" and "-", to hand to a client. */
GJC_API const char *gjc_claim_token(const gjc_claim *claim);

/* Reads a token back, with any white space around it. Returns GJC_ERR_INVALID for one that was cut short or
 * changed, and GJC_ERR_UNSUPPORTED for a later format. Free *name with gjc_string_free(). */
GJC_API gjc_status gjc_claim_parse_token(const char *token, char **name, int64_t *generation,
                                         gjc_error **error);

/* Returns GJC_OK if two claims, from any directories, were held by one live process when they were read.
 * Otherwise it returns GJC_ERR_MISMATCH or GJC_ERR_UNCERTAIN, with {"reason"} in the details: "released",
 * "owner_exited", "different_owners" or "owner_uncertain". */
GJC_API gjc_status gjc_claim_same_owner(const gjc_claim *first, const gjc_claim *second, gjc_error **error);

/* The claim as {"name", "generation", "token", "state", "confirmed", "kernelLock", "exclusive"?, "owner",
 * "pid", "verdict", "reason", "takenAtMs", "heartbeatAtMs", "releasedAtMs"?, "releaseReason"?, "forced"?,
 * "payload", "outcome"?, "previous"?}, where "state" is "held" or "released". Free *json with
 * gjc_string_free(). */
GJC_API gjc_status gjc_claim_to_json(const gjc_claim *claim, char **json, gjc_error **error);

/* Frees a snapshot, and leaves the claim on disk as it is. If the take of an unconfirmed claim gave it, the
 * same owner can now recover that claim. */
GJC_API void gjc_claim_free(gjc_claim *claim);

/* How many claims a list has. */
GJC_API size_t gjc_claim_list_count(const gjc_claim_list *list);

/* One claim, which the list lends. */
GJC_API const gjc_claim *gjc_claim_list_claim(const gjc_claim_list *list, size_t index);

/* The list as {"claims", "damaged"?}. The last comes with GJC_CLAIM_SALVAGE, and is as
 * gjc_store_page_damaged() says, with each name as "key". Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_claim_list_to_json(const gjc_claim_list *list, char **json, gjc_error **error);

/* Frees a list. */
GJC_API void gjc_claim_list_free(gjc_claim_list *list);

#ifdef __cplusplus
}
#endif

#endif
