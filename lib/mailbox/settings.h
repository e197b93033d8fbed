/* The settings file of a mailbox. It is replaced as a whole, so one stat shows whether it has changed. */
#ifndef GJC_MAILBOX_SETTINGS_H
#define GJC_MAILBOX_SETTINGS_H

#include "mailbox/files.h"
#include "os/fs.h"

#define GJC_MAILBOX_SETTINGS "settings.json"

typedef struct gjc_mail_settings {
    int64_t id; /* tells the mailbox from an earlier one of its name; 0 if there is no mailbox */
    char *name;
    bool has_lock_files;
    bool is_retired;
    int64_t most_messages;
    int64_t most_bytes;

    /* About the file that they were read from. */
    char *path;
    bool is_local;
    bool is_open; /* a local file stays open, so that no other file gets its inode number */
    gjc_os_handle fd;
    gjc_os_stat status;
} gjc_mail_settings;

/* Reads the settings, unless they are proven to be unchanged. A failure leaves them as they were. */
gjc_status gjc_mail_settings_refresh(const char *directory, gjc_mail_settings *settings, gjc_error **error);

/* Creates the directory and the default settings, unless another process does so first. */
gjc_status gjc_mail_settings_create(const char *directory, const char *name, bool wants_lock_files,
                                    gjc_error **error);

/* The caller holds the log's lock. */
gjc_status gjc_mail_settings_replace(const gjc_mail_settings *settings, gjc_error **error);

void gjc_mail_settings_clear(gjc_mail_settings *settings);

#endif
