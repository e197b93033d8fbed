/* A message that a receiver holds. */
#ifndef GJC_MAILBOX_MESSAGE_H
#define GJC_MAILBOX_MESSAGE_H

#include "mailbox/holds.h"

struct gjc_message {
    gjc_log_record record;
    char *body;
    gjc_mail_hold hold;
    gjc_mail_file *segment;
    gjc_mail_file *state; /* set once the message has been delivered */
};

GJC_DEFINE_AUTO(gjc_message);

#endif
