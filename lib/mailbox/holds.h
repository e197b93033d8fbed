/* The locks of a mailbox. They are all kernel locks or all lock files, as its settings say. */
#ifndef GJC_MAILBOX_HOLDS_H
#define GJC_MAILBOX_HOLDS_H

#include "base/deadline.h"
#include "mailbox/files.h"

#include <gjc/lock.h>
#include <gjc/mailbox.h>

/* What a lock is for. A message's lock is GJC_HOLD_MESSAGES plus its sequence number. */
enum {
    GJC_HOLD_LOG = 0,       /* appending, and changing the settings */
    GJC_HOLD_TIDYING = 2,   /* moving the head, linking records and removing segments */
    GJC_HOLD_RECEIVERS = 4, /* shared by all that are attached */
    GJC_HOLD_MESSAGES = 8,
};

/* All zeros holds nothing. It does not need the handle that it came from. */
typedef struct gjc_mail_hold {
    gjc_mail_file *file;
    uint64_t slot;
    gjc_lock *lock;
} gjc_mail_hold;

#define GJC_AUTO_HOLD __attribute__((cleanup(gjc_mail_hold_release))) gjc_mail_hold

static inline bool gjc_mail_hold_is_set(const gjc_mail_hold *hold)
{
    return hold->file || hold->lock;
}

/* Leaves `hold` empty if somebody else has the lock. A handle must not try a lock that it has already. */
gjc_status gjc_mail_hold_try(const gjc_mailbox *mailbox, uint64_t slot, gjc_mail_hold *hold,
                             gjc_error **error);

/* Gives GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED instead. */
gjc_status gjc_mail_hold_wait(const gjc_mailbox *mailbox, uint64_t slot, const gjc_deadline *deadline,
                              gjc_mail_hold *hold, gjc_error **error);

/* Gives GJC_ERR_STATE in a forked child, and GJC_ERR_LOCK_LOST for a lock file that was broken. */
gjc_status gjc_mail_hold_verify(const gjc_mail_hold *hold, gjc_error **error);
void gjc_mail_hold_release(gjc_mail_hold *hold);

/* Sets *end above `slot` if trying the lock would be in vain. All the locks up to there are then taken too.
 */
gjc_status gjc_mail_hold_probe(const gjc_mailbox *mailbox, uint64_t slot, uint64_t *end, gjc_error **error);

/* Makes the handle count as a receiver, if it does not yet. */
gjc_status gjc_mailbox_attach(gjc_mailbox *mailbox, gjc_error **error);

/* Gives GJC_LOCK_HELD if a receiver is proven alive, GJC_LOCK_FREE if there is none, or GJC_LOCK_UNKNOWN. */
gjc_status gjc_mailbox_find_receiver(const gjc_mailbox *mailbox, int32_t *verdict, gjc_error **error);

#endif
