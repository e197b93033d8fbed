/* The keys of recent sends, in a hash table of fixed size that outlives their messages. The caller holds the
 * log's lock. */
#ifndef GJC_MAILBOX_KEYS_H
#define GJC_MAILBOX_KEYS_H

#include "mailbox/handle.h"

gjc_log_key gjc_mail_key_of(const char *text);

/* Gives the sequence number of the message that had the key, or 0. */
gjc_status gjc_mail_keys_find(const gjc_mailbox *mailbox, gjc_log_key key, uint64_t *sequence,
                              gjc_error **error);

/* Records the key of a message that is on disk, durably. It may be repeated. */
gjc_status gjc_mail_keys_add(const gjc_mailbox *mailbox, gjc_log_key key, uint64_t sequence,
                             gjc_error **error);

#endif
