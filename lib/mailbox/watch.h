/* The watch on which a receive sleeps. */
#ifndef GJC_MAILBOX_WATCH_H
#define GJC_MAILBOX_WATCH_H

#include "base/watch.h"

#include <gjc/mailbox.h>

/* As gjc_mailbox_watch(), but the mailbox's files stay open, so that it wakes sooner. */
gjc_status gjc_mailbox_watch_for_receive(const gjc_mailbox *mailbox, gjc_watch *watch, gjc_error **error);

#endif
