/* Lock files that name their holder, survive its death and exclude Gajae Code.
 * In kernel mode they are locks on a file that stays, which exclude flock(1) and can admit several holders.
 *
 * A handle is idle, waiting or held. gjc_lock_acquire() takes it from idle to held, and gjc_lock_release()
 * back. An event loop calls gjc_lock_start() in its place, and then gjc_lock_step() whenever gjc_lock_fd() is
 * readable. Two handles exclude each other even in one process. In a forked child every handle is idle,
 * unless it was handed over with gjc_lock_offer() and gjc_lock_accept().
 */
#ifndef GJC_LOCK_H
#define GJC_LOCK_H

#include <gjc/base.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_lock gjc_lock;
typedef struct gjc_lock_info gjc_lock_info;

#define GJC_LOCK_UNKNOWN 0 /* none of the others can be proven; only a break removes it */
#define GJC_LOCK_FREE 1    /* there is no lock file, or nobody holds the file of a kernel-mode lock */
#define GJC_LOCK_HELD 2    /* its holder lives */
#define GJC_LOCK_STALE 3   /* its holder is proven gone, or abandoned it; the next acquire recovers it */

/* Also break a lock that only a live pid holds, one whose holder may be alive on the other side of a shared
 * mount, or a file that is no lock. */
#define GJC_LOCK_BREAK_FORCE 1

#define GJC_LOCK_MODE_FILE 0   /* the default: the lock is held while its file exists */
#define GJC_LOCK_MODE_KERNEL 1 /* the lock is held while the kernel's lock on the file is */
#define GJC_LOCK_MODE_SHARED 2 /* implies the kernel mode */

#define GJC_LOCK_MAX_SLOTS 1024

/* Makes an idle handle for the lock file at `path`, and touches no file. A relative path is taken from the
 * working directory of this moment. Free it with gjc_lock_free(). */
GJC_API gjc_status gjc_lock_open(const char *path, gjc_lock **lock, gjc_error **error);

/* As gjc_lock_open(), for the lock that any text names within a directory. */
GJC_API gjc_status gjc_lock_open_key(const char *directory, const char *key, gjc_lock **lock,
                                     gjc_error **error);

/* The absolute path of the lock file. */
GJC_API const char *gjc_lock_path(const gjc_lock *lock);

/* Chooses the kind of lock that the handle takes. GJC_LOCK_MODE_KERNEL admits one holder, and excludes
 * flock(1) on the same path. GJC_LOCK_MODE_SHARED admits any number of readers, but none while a writer holds
 * the lock or waits for it. Either makes an acquire return GJC_ERR_UNSUPPORTED on a mount where kernel locks
 * are not known to reach everyone. It undoes gjc_lock_set_slots(). Returns GJC_ERR_STATE unless the handle is
 * idle. Since 1.1. */
GJC_API gjc_status gjc_lock_set_mode(gjc_lock *lock, uint32_t mode, gjc_error **error);

/* Chooses the kernel mode with up to `slots` holders at once, from 1 to GJC_LOCK_MAX_SLOTS. Give every handle
 * of the lock the same number. Towards other modes, each holder counts as a reader. If the path is a
 * symlink, an acquire returns GJC_ERR_WRONG_TYPE. Returns GJC_ERR_STATE unless the handle is idle.
 * Since 1.1. */
GJC_API gjc_status gjc_lock_set_slots(gjc_lock *lock, uint32_t slots, gjc_error **error);

/* Makes `watch` report `tag` when the lock may have become free, also by its holder's death. Then try an
 * acquire with a timeout of 0. Set the mode first. The handle may be freed before the watch. A watch takes no
 * place in the queue: to be served in turn, use gjc_lock_start(). Since 1.1. */
GJC_API gjc_status gjc_lock_watch(const gjc_lock *lock, gjc_watch *watch, int64_t tag, gjc_error **error);

/* Lets `cancel` end this handle's waits; NULL detaches it. */
GJC_API void gjc_lock_set_cancel(gjc_lock *lock, gjc_cancel *cancel);

/* Takes the lock, and blocks for up to `timeout_ms`. It creates missing directories, and recovers a lock
 * whose holder is proven gone. Returns GJC_ERR_TIMEOUT, with Gajae Code's code "install_conflict" and the
 * holder in the details as gjc_lock_info_to_json() gives it; GJC_ERR_CANCELLED; or GJC_ERR_STATE unless the
 * handle is idle. */
GJC_API gjc_status gjc_lock_acquire(gjc_lock *lock, int64_t timeout_ms, gjc_error **error);

/* Takes all of the locks or none, under one deadline, in an order that every process agrees on, so that two
 * such calls cannot deadlock. Blocks and returns as gjc_lock_acquire(); one lock given twice is
 * GJC_ERR_INVALID. Release each handle by itself. */
GJC_API gjc_status gjc_lock_acquire_all(gjc_lock *const *locks, size_t count, int64_t timeout_ms,
                                        gjc_error **error);

/* The handle's descriptor for an event loop. It is the same for as long as the handle lives, and is readable
 * when gjc_lock_step() is due. Do not read or close it. */
GJC_API gjc_status gjc_lock_fd(gjc_lock *lock, int32_t *fd, gjc_error **error);

/* Begins an acquire and never blocks. Returns as gjc_lock_acquire(), or GJC_ERR_PENDING, which sets no error
 * and leaves the handle waiting. */
GJC_API gjc_status gjc_lock_start(gjc_lock *lock, int64_t timeout_ms, gjc_error **error);

/* Goes on with an acquire and never blocks. Returns as gjc_lock_start(), or GJC_ERR_STATE unless the handle
 * is waiting. */
GJC_API gjc_status gjc_lock_step(gjc_lock *lock, gjc_error **error);

/* The stale lock that the last acquire replaced, or NULL if there was none. Its holder died or abandoned it.
 * What the lock guards may then need repair. It is lent until the handle's next acquire. */
GJC_API const gjc_lock_info *gjc_lock_recovered(const gjc_lock *lock);

/* Checks that the handle still holds the lock. Returns GJC_ERR_LOCK_LOST if the file was removed or replaced,
 * and GJC_ERR_STATE if the handle is not held. */
GJC_API gjc_status gjc_lock_verify(const gjc_lock *lock, gjc_error **error);

/* Lets the child of the calling thread's next fork() keep this held lock, which then lasts while either of
 * them lives. Either may release it; freeing the handle only gives up that process's share. Reap the child
 * only after the release, since Gajae Code goes by its pid. Returns GJC_ERR_STATE if the handle is not held.
 */
GJC_API gjc_status gjc_lock_offer(gjc_lock *lock, gjc_error **error);

/* In that child, makes the lock name the child and last across exec. Returns GJC_ERR_STATE if the lock was
 * not offered to this process. */
GJC_API gjc_status gjc_lock_accept(gjc_lock *lock, gjc_error **error);

/* Gives up the lock, or the wait for it. The handle is idle afterwards, whatever is returned. Returns
 * GJC_ERR_LOCK_LOST if the file was removed or replaced meanwhile, and GJC_ERR_STATE if it was idle already.
 * It blocks only for a lock that was handed over, while the other process is letting go of it too, and
 * returns GJC_ERR_TIMEOUT if that takes half a second. */
GJC_API gjc_status gjc_lock_release(gjc_lock *lock, gjc_error **error);

/* Gives up a held lock but leaves it stale, so that gjc_lock_recovered() tells the next holder to repair what
 * it guards. Use it in place of a release when the work failed halfway. A lock that was handed over stays
 * held until every process that shares it has let go. The handle is idle afterwards. Returns
 * GJC_ERR_LOCK_LOST if the file was removed or replaced meanwhile, and GJC_ERR_STATE, changing nothing, if
 * the handle is not held. Since 1.1. */
GJC_API gjc_status gjc_lock_abandon(gjc_lock *lock, gjc_error **error);

/* Releases the lock if it is held, and frees the handle. Blocks as gjc_lock_release(). */
GJC_API void gjc_lock_free(gjc_lock *lock);

/* Judges the lock file at `path` and changes nothing. Free *info with gjc_lock_info_free(). */
GJC_API gjc_status gjc_lock_inspect(const char *path, gjc_lock_info **info, gjc_error **error);

/* Removes exactly the lock file that was inspected, without proof that it is stale. A lock that was
 * free needs nothing. It deletes only a token, or a file that is empty or all NULs. Anything else may be
 * data: it is GJC_ERR_REFUSED, or with force is renamed to the path that gjc_lock_info_to_json() gives as
 * "aside" (GJC_ERR_EXISTS if that was taken meanwhile). Returns GJC_ERR_CONFLICT if the lock is or may be
 * held, GJC_ERR_MISMATCH if another file has taken its place, and GJC_ERR_TIMEOUT if others that are removing
 * it block this call for `timeout_ms`. `flags` is 0 or GJC_LOCK_BREAK_FORCE; no flag breaks a lock whose
 * kernel lock is held. */
GJC_API gjc_status gjc_lock_break(const gjc_lock_info *info, uint32_t flags, int64_t timeout_ms,
                                  gjc_error **error);

/* GJC_LOCK_FREE, GJC_LOCK_HELD, GJC_LOCK_STALE or GJC_LOCK_UNKNOWN, which is also the answer for NULL. */
GJC_API int32_t gjc_lock_info_state(const gjc_lock_info *info);

/* Why, as a code such as "kernel_lock_held". */
GJC_API const char *gjc_lock_info_reason(const gjc_lock_info *info);

/* The state, the holder and the reason, as a sentence for a person. */
GJC_API const char *gjc_lock_info_message(const gjc_lock_info *info);

/* The pid in the lock's token, or 0. */
GJC_API int64_t gjc_lock_info_pid(const gjc_lock_info *info);

/* The host in the lock's token, or NULL. */
GJC_API const char *gjc_lock_info_host(const gjc_lock_info *info);

/* The verdict as {"path", "state", "reason", "message", "pid"?, "host"?, "holderPid"?, "aside"?}. "holderPid"
 * is a live process that inherited the lock, if the token's own has exited. Free *json with
 * gjc_string_free(). */
GJC_API gjc_status gjc_lock_info_to_json(const gjc_lock_info *info, char **json, gjc_error **error);

/* Frees what gjc_lock_inspect() gave. */
GJC_API void gjc_lock_info_free(gjc_lock_info *info);

#ifdef __cplusplus
}
#endif

#endif
