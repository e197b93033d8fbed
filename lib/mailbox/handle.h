/* A mailbox's handle, and its connection to the files. */
#ifndef GJC_MAILBOX_HANDLE_H
#define GJC_MAILBOX_HANDLE_H

#include "mailbox/holds.h"
#include "mailbox/settings.h"

#define GJC_MAILBOX_SUFFIX ".mailbox"
#define GJC_MAILBOX_LOCKS "locks"
#define GJC_MAILBOX_STATE "state"
#define GJC_MAILBOX_TEXT_MAX 1024

/* A segment that stays open between calls. */
typedef struct gjc_open_segment {
    uint64_t number;
    gjc_mail_file *file;
} gjc_open_segment;

struct gjc_mailbox {
    char *path;
    char *name; /* NULL in a handle that never creates the mailbox */
    bool is_read_only;
    bool wants_lock_files;
    gjc_cancel *cancel;
    gjc_watch *watch; /* made by the first receive that has to wait */

    /* The rest is set while connected. */
    gjc_mail_settings settings;
    gjc_mail_file *state;
    gjc_mail_file
        *holder; /* the state file again: a kernel lock can be seen only through another open file */
    gjc_open_segment last_segment;
    gjc_open_segment walked_segment;
    gjc_mail_hold attachment;
};

GJC_DEFINE_AUTO(gjc_mailbox);

/* The state file is rarely synced, so after a power cut both positions may be older than the log. */
typedef struct gjc_mail_state {
    gjc_log_position head;   /* every message before it is acknowledged */
    gjc_log_position synced; /* every record before it is on disk, and so is its key */
    bool is_wanted;          /* a sender timed out on the log's lock since that was last taken */
    bool is_removing;        /* segments that no link leads to may be left */
} gjc_mail_state;

/* A handle for the mailbox at an absolute path, which never creates it. */
gjc_status gjc_mailbox_open_existing(const char *path, bool is_read_only, gjc_mailbox **mailbox,
                                     gjc_error **error);

/* Brings the settings up to date and opens the files. Gives GJC_ERR_NOT_FOUND for a mailbox that does not
 * exist and may not be created. Only a read-only handle can be left with no state file. */
gjc_status gjc_mailbox_connect(gjc_mailbox *mailbox, gjc_error **error);

static inline bool gjc_mailbox_is_connected(const gjc_mailbox *mailbox)
{
    return mailbox->state && mailbox->state->handle.is_open;
}

/* Ends a call. On a shared mount it closes the segments, which other machines may want to remove. */
void gjc_mailbox_end_call(gjc_mailbox *mailbox);

gjc_status gjc_mailbox_read_state(const gjc_mailbox *mailbox, gjc_mail_state *state, gjc_error **error);

/* Refuses a name or key that is empty, too long or not UTF-8. */
gjc_status gjc_mailbox_check_text(const char *text, const char *what, gjc_error **error);

/* Starts a public call's deadline, and fails if the handle's cancel object is already triggered. */
gjc_status gjc_mailbox_start_call(const gjc_mailbox *mailbox, int64_t timeout_ms, gjc_deadline *deadline,
                                  gjc_error **error);

#endif
