/* Batches: create, replace and remove several files beneath one directory, all or none. Also writing one file
 * piece by piece, and moving a finished file over another. Since 1.1.
 *
 * Begin a batch, put and remove files, and commit. Freeing a batch that was not committed changes nothing. A
 * commit first decides, durably, and then makes the changes one by one. If the process dies or the power
 * fails after the decision, the next gjc_batch_begin() makes the rest. To read the files as they were at one
 * moment, begin a batch, read them by any means, and free it.
 *
 * A name is a path relative to the batch's directory. One that is absolute, has "..", passes through a
 * symlink or contains ".gjc-batch" is GJC_ERR_REFUSED. A batch can change each name once. After any failed
 * call, after the commit, and in a forked child, a batch can only be freed; other calls give GJC_ERR_STATE.
 */
#ifndef GJC_BATCH_H
#define GJC_BATCH_H

#include <gjc/file.h>
#include <gjc/value.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_batch gjc_batch;

#define GJC_BATCH_ABSENT 4096 /* require that nothing has the name yet */
#define GJC_BATCH_FOLLOW 8192 /* if the path is a symlink, keep it and replace the file that it leads to */

/* Takes the lock of an existing directory, and blocks for up to `timeout_ms`. The commit also fails once this
 * timeout has passed, unless `timeout_ms` is 0 or -1. `cancel`, which may be NULL, ends the wait and prevents
 * the commit.
 *
 * An interrupted batch is dealt with first. Unless `recovered` is NULL, *recovered is NULL if none left any
 * work, and otherwise {"state", "applied", "kept", "remaining", "reasons"}. "state" is "finished", or
 * "discarded" if it had not been decided. The next three are arrays of names. "kept" has the files that
 * someone changed meanwhile and that were left alone; "reasons" has a {"path", "reason", "copy"?} for each,
 * where "copy" names a file beside it with the content that was not applied. Free *recovered with
 * gjc_value_free(), and *batch with gjc_batch_free().
 *
 * Returns GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE, GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED. For the interrupted
 * batch it returns GJC_ERR_INCOMPLETE, with that object as the details and the state "incomplete";
 * GJC_ERR_CORRUPT; GJC_ERR_UNSUPPORTED for a later format; or GJC_ERR_REFUSED if it is another user's, in a
 * shared sticky directory. */
GJC_API gjc_status gjc_batch_begin(const char *directory, int64_t timeout_ms, gjc_cancel *cancel,
                                   gjc_batch **batch, gjc_value **recovered, gjc_error **error);

/* Begins a batch of the one file `path`, which needs no lock and no recovery. Give the content with
 * gjc_batch_append(). The commit then acts as gjc_file_replace() with this `mode` does, or with
 * GJC_BATCH_ABSENT as gjc_file_publish(), and both calls return as those do. `flags` may also have
 * GJC_BATCH_FOLLOW and GJC_FILE_NO_SYNC. Root follows another user's symlink only to a file or into a
 * directory of that user; anything else is GJC_ERR_REFUSED. Free *batch with gjc_batch_free(). */
GJC_API gjc_status gjc_batch_begin_file(const char *path, uint32_t mode, uint32_t flags, gjc_batch **batch,
                                        gjc_error **error);

/* Adds the creation or replacement of a regular file, and writes `data` to a hidden file beside it. Missing
 * directories are made now, and removed again if the batch is not committed. The mode, owner and attributes
 * are as with gjc_file_replace(), but `mode` must let the owner read. The caller must be able to read the old
 * file.
 *
 * Unless `expected` is NULL, the file must be that one: GJC_ERR_NOT_FOUND, GJC_ERR_MISMATCH or
 * GJC_ERR_UNCERTAIN as from gjc_file_verify(). `flags` is 0 or GJC_BATCH_ABSENT, which gives GJC_ERR_EXISTS.
 * Also returns GJC_ERR_WRONG_TYPE for a symlink, directory or special file; GJC_ERR_CONFLICT if the file
 * keeps changing; and GJC_ERR_LIMIT past 100,000 changes, 4,095 bytes in a name or 16 MiB of names. */
GJC_API gjc_status gjc_batch_put(gjc_batch *batch, const char *name, const void *data, size_t size,
                                 uint32_t mode, const gjc_file_identity *expected, uint32_t flags,
                                 gjc_error **error);

/* Adds more content to the file of the last gjc_batch_put(), or of gjc_batch_begin_file(). The content is not
 * kept in memory. Returns GJC_ERR_STATE if the last change was not a put. */
GJC_API gjc_status gjc_batch_append(gjc_batch *batch, const void *data, size_t size, gjc_error **error);

/* Adds the removal of a regular file, or of a symlink itself. Without `expected`, the file may be absent
 * already. With GJC_BATCH_ABSENT it must be, which makes the batch depend on that and removes nothing.
 * Returns as gjc_batch_put(). */
GJC_API gjc_status gjc_batch_remove(gjc_batch *batch, const char *name, const gjc_file_identity *expected,
                                    uint32_t flags, gjc_error **error);

/* Makes all of the changes durably, and releases the lock. Nothing has changed after GJC_ERR_TIMEOUT,
 * GJC_ERR_CANCELLED, GJC_ERR_LOCK_LOST, GJC_ERR_CONFLICT (someone without the lock changed one of the files
 * since it was added), or any other failure but these two:
 *
 * GJC_ERR_MAYBE_COMMITTED: the next gjc_batch_begin() makes all of the changes or none.
 *
 * GJC_ERR_INCOMPLETE: the batch was decided, and the details are as gjc_batch_begin() describes. The next
 * gjc_batch_begin() makes the "remaining" changes. */
GJC_API gjc_status gjc_batch_commit(gjc_batch *batch, gjc_error **error);

/* Discards a batch that was not committed, releases the lock and frees the handle. */
GJC_API void gjc_batch_free(gjc_batch *batch);

/* Renames the caller's own finished regular file or symlink `source` over `path`, on the same file system,
 * and syncs both. Over a regular file, it first gets that file's metadata as in gjc_file_replace(), unless it
 * has another hard link. Only a symlink may replace a symlink. `flags` may have GJC_BATCH_FOLLOW and
 * GJC_FILE_NO_SYNC. Returns GJC_ERR_NOT_FOUND; GJC_ERR_WRONG_TYPE; GJC_ERR_INVALID if both are one file;
 * GJC_ERR_UNSUPPORTED across mounts; GJC_ERR_REFUSED as gjc_batch_begin_file(); or GJC_ERR_MAYBE_COMMITTED.
 */
GJC_API gjc_status gjc_file_replace_from(const char *path, const char *source, uint32_t flags,
                                         gjc_error **error);

#ifdef __cplusplus
}
#endif

#endif
