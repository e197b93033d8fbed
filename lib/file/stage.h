/* Writing a file in steps, so that a caller can check its lock or deadline just before the commit:
 *
 *     GJC_AUTO_STAGE stage = {0};
 *     GJC_TRY(gjc_file_stage_write(&stage, directory, name, path, data, size, 0600, GJC_FILE_LOCKED, error));
 *     GJC_TRY(gjc_lock_verify(lock, error));
 *     return gjc_file_stage_commit(&stage, error);
 *
 * Leaving the scope without a commit aborts, and leaves no file. `name` is relative to `directory`, which may
 * be GJC_OS_CWD, and may have several components; `path` is what messages call it, and is borrowed.
 *
 * A regular file that is replaced passes on its owner, group, mode and extended attributes, which are read
 * through `path`. `mode` is for a new file, which gets its owner as base/ownership.h says.
 *
 * The flags: GJC_FILE_NO_REPLACE (GJC_ERR_EXISTS at the commit), GJC_FILE_NO_SYNC, GJC_FILE_EXACT_MODE,
 * GJC_FILE_LOCKED, GJC_FILE_FRESH and GJC_FILE_FOLLOW. With the last, `name` must be `path`, and if that is a
 * symlink the stage's `directory` and `name` are those of its target.
 *
 * The next writer of a name clears what a dead one left, with no listing. With GJC_FILE_LOCKED the caller's
 * lock is the proof, and the staged file is always ".NAME.gjc-staged". Otherwise a kernel lock on the staged
 * file is. Whoever lists the directory should skip names that start with a dot.
 */
#ifndef GJC_FILE_STAGE_H
#define GJC_FILE_STAGE_H

#include "file/flags.h"
#include "file/place.h"

/* All zeros is empty. */
typedef struct gjc_file_stage {
    bool is_open;
    bool is_named;    /* `staged_name` is ours to remove */
    bool is_remote;   /* or not known to be local; never set with GJC_FILE_LOCKED */
    bool is_readable; /* `directory` is open for reading, and not only pinned */
    uint32_t flags;
    gjc_os_handle directory;
    gjc_os_handle fd;
    uint64_t size;
    gjc_os_stat status;
    const char *path;
    char name[GJC_FILE_NAME_SIZE];
    char staged_name[GJC_FILE_NAME_SIZE];
} gjc_file_stage;

#define GJC_AUTO_STAGE __attribute__((cleanup(gjc_file_stage_clear))) gjc_file_stage

/* Begins, adds all of the data and syncs. */
gjc_status gjc_file_stage_write(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                                const char *path, const void *data, size_t size, uint32_t mode,
                                uint32_t flags, gjc_error **error);

/* The same piece by piece. */
gjc_status gjc_file_stage_begin(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                                const char *path, uint32_t mode, uint32_t flags, gjc_error **error);
gjc_status gjc_file_stage_add(gjc_file_stage *stage, const void *data, size_t size, gjc_error **error);
gjc_status gjc_file_stage_sync(gjc_file_stage *stage, gjc_error **error);

/* For a file that will replace another one than `name`: after a begin with mode 0600, passes on that file's
 * metadata. A `mode` other than 0 takes the place of its mode and access list. */
gjc_status gjc_file_stage_inherit(const gjc_file_stage *stage, const char *old_path, const gjc_os_stat *old,
                                  uint32_t mode, gjc_error **error);

/* Gives the file its name and syncs the directory. It replaces whatever is there but a directory, a symlink
 * too. Any failure but GJC_ERR_MAYBE_COMMITTED means that the name is as it was. */
gjc_status gjc_file_stage_commit(gjc_file_stage *stage, gjc_error **error);

void gjc_file_stage_clear(gjc_file_stage *stage);

/* All steps at once. */
gjc_status gjc_file_write(gjc_os_handle directory, const char *name, const char *path, const void *data,
                          size_t size, uint32_t mode, uint32_t flags, gjc_error **error);

/* Removes what a dead GJC_FILE_LOCKED writer of `name`, one component, left. For a caller that erases the
 * file under the same lock. */
void gjc_file_discard_staged(gjc_os_handle directory, const char *name);

/* Removes a staged file with a numbered name if its writer is proven dead. Gives one of these, or a failure.
 */
enum {
    GJC_FILE_WRITER_DEAD,
    GJC_FILE_WRITER_ALIVE,
    GJC_FILE_WRITER_UNKNOWN
};
gjc_os_result gjc_file_reclaim_staged(gjc_os_handle directory, const char *staged_name, bool is_dry);

/* Syncs a directory after a change to `path` in it, unless `flags` has GJC_FILE_NO_SYNC. Any descriptor will
 * do. A failure is GJC_ERR_MAYBE_COMMITTED. */
gjc_status gjc_file_sync_change(gjc_os_handle directory, const char *path, uint32_t flags, gjc_error **error);

#endif
