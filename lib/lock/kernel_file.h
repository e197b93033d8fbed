/* One file of a kernel-mode lock: opening it, locking it, and keeping the holder's record in it.
 *
 * The file stays, but a break or a user may replace it. A lock therefore counts only if the path still leads
 * to the file once it is locked. Only a file that is empty or holds a record is ever written. */
#ifndef GJC_LOCK_KERNEL_FILE_H
#define GJC_LOCK_KERNEL_FILE_H

#include "lock/verdict.h"

typedef struct gjc_kernel_file {
    gjc_os_private_fd file;
    gjc_os_stat identity;
    bool is_behind_symlink;
    bool is_writable;
    bool is_locked;
    bool has_our_record;
    bool was_empty; /* before our record, so it is emptied again */
    char nonce[GJC_TOKEN_NONCE_DIGITS + 1];
    char record[GJC_LOCK_RECORD_SIZE]; /* ours, once `nonce` is set */
} gjc_kernel_file;

enum gjc_kernel_outcome {
    GJC_KERNEL_DONE,
    GJC_KERNEL_BUSY,
    GJC_KERNEL_MISSING,     /* the path leads to no file */
    GJC_KERNEL_REPLACED,    /* it leads to another file now; ours has been closed */
    GJC_KERNEL_NOT_A_FILE,  /* it is neither a regular file nor a directory */
    GJC_KERNEL_UNSUPPORTED, /* kernel locks on it may not reach everyone */
};

/* These three give a gjc_kernel_outcome or a failure. The first does nothing if the file is open. */
gjc_os_result gjc_kernel_file_open(gjc_kernel_file *file, const char *path);
gjc_os_result gjc_kernel_file_read(gjc_kernel_file *file, const char *path, gjc_lock_snapshot *snapshot);

/* Tries the lock, and then reads the file, also if it is busy. */
gjc_os_result gjc_kernel_file_lock(gjc_kernel_file *file, const char *path, enum gjc_os_file_lock kind,
                                   gjc_lock_snapshot *snapshot);

/* As gjc_lock_judge_kernel_mode(), for a directory or a symlink, which a view does not really open. */
void gjc_kernel_file_judge_special(gjc_lock_snapshot *snapshot, const char *path);

/* Gives 1 if the path leads to the file, 0 if it does not, or a failure. */
gjc_os_result gjc_kernel_file_is_at(const gjc_kernel_file *file, const char *path, gjc_os_stat *status);

/* For the only holder, with what it read under the lock: writes its record, if the file may be written. */
gjc_os_result gjc_kernel_file_sign(gjc_kernel_file *file, const gjc_lock_snapshot *found);

/* These change our record, if it is still there: to another pid, to another record, or to "free". */
gjc_os_result gjc_kernel_file_set_pid(gjc_kernel_file *file, int64_t pid);
gjc_os_result gjc_kernel_file_rewrite(const gjc_kernel_file *file, const char record[GJC_LOCK_RECORD_SIZE]);
gjc_os_result gjc_kernel_file_clear(const gjc_kernel_file *file);

/* Closes the file if it cannot be unlocked. */
void gjc_kernel_file_unlock(gjc_kernel_file *file);

/* The lock ends unless another process shares it. */
void gjc_kernel_file_close(gjc_kernel_file *file);

#endif
