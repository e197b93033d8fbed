/* The open files of a mailbox, which its handle shares with the messages that it gave. */
#ifndef GJC_MAILBOX_FILES_H
#define GJC_MAILBOX_FILES_H

#include "base/error.h"
#include "file/stage.h"
#include "mailbox/format.h"
#include "os/fork.h"

/* Only the count changes after the open, so threads may share it. A forked child finds it closed. */
typedef struct gjc_mail_file {
    _Atomic size_t references;
    gjc_os_private_fd handle;
    bool is_local;
    char path[];
} gjc_mail_file;

/* `how` is GJC_OS_READ or GJC_OS_WRITE. *file becomes NULL if the file is proven absent. */
gjc_status gjc_mail_file_open(const char *directory, const char *name, unsigned how, bool is_local,
                              gjc_mail_file **file, gjc_error **error);

/* Opens a file for writing. If it is absent, first creates it with `size` zeros, and does not sync that. */
gjc_status gjc_mail_file_provide(const char *directory, const char *name, size_t size, bool is_local,
                                 gjc_mail_file **file, gjc_error **error);

gjc_mail_file *gjc_mail_file_share(gjc_mail_file *file);
void gjc_mail_file_free(gjc_mail_file *file);
GJC_DEFINE_AUTO(gjc_mail_file);

/* These go past the caches of a shared mount. What lies beyond the file's end is read as zeros. */
gjc_status gjc_mail_file_read(const gjc_mail_file *file, uint64_t offset, char *data, size_t size,
                              gjc_error **error);
gjc_status gjc_mail_file_write(const gjc_mail_file *file, uint64_t offset, const char *data, size_t size,
                               gjc_error **error);
gjc_status gjc_mail_file_write_word(const gjc_mail_file *file, uint64_t offset, uint64_t word,
                                    gjc_error **error);
gjc_status gjc_mail_file_write_position(const gjc_mail_file *file, uint64_t offset, gjc_log_position position,
                                        gjc_error **error);
gjc_status gjc_mail_file_sync(const gjc_mail_file *file, gjc_error **error);

/* Syncs and commits a stage that has GJC_FILE_NO_REPLACE. If the file exists, it stays and the call succeeds.
 * Creating a file only prepares for the caller's change, so no failure is GJC_ERR_MAYBE_COMMITTED. */
gjc_status gjc_mail_file_commit_new(gjc_file_stage *stage, gjc_error **error);

/* The same for content that is in memory. `flags` are those of file/stage.h. */
gjc_status gjc_mail_file_create(const char *directory, const char *name, const void *data, size_t size,
                                uint32_t flags, gjc_error **error);

/* Gives the sorted names, past stale caches. A directory that is absent has none. */
gjc_status gjc_mail_list_directory(const char *directory, gjc_file_names *names, gjc_error **error);

#endif
