/* What the mailbox's tests share. They use the mailbox "box" in the directory "mail". */
#ifndef GJC_TESTS_MAIL_H
#define GJC_TESTS_MAIL_H

#include "mailbox/format.h"
#include "support/replaying.h"
#include "support/test.h"

#include <gjc/mailbox.h>

#define PATIENT 60000
#define BOX "mail/box.mailbox"
#define STATE BOX "/state"

/* The values of `each` in a test that runs with both kinds of lock. */
enum {
    KERNEL,
    LOCK_FILES,
    KINDS
};

gjc_mailbox *open_box(void);
gjc_mailbox *create_box(int kind);

int64_t send_text(gjc_mailbox *mailbox, const char *body, const char *key);
gjc_message *receive_now(gjc_mailbox *mailbox);
void expect_none(gjc_mailbox *mailbox);
void finish(gjc_message *message); /* acknowledges and frees it */

const char *body_of(const gjc_message *message);
int64_t sequence_of(const gjc_message *message);
int64_t deliveries_of(const gjc_message *message);

/* `word`, padded with spaces. */
char *padded(const char *word, int size);

/* Receives and acknowledges all that can be had, on a new handle. Gives the first word of each message, and
 * "!FIRST-LAST" for each report of damage, with spaces between. */
char *drain(void);

/* A member of the mailbox's entry in the list, as json_at() gives it. */
char *listed(const char *member);

char *segment_path(int64_t first_sequence);
size_t segment_count(void);

void read_at(const char *path, off_t offset, void *data, size_t size);
void write_at(const char *path, off_t offset, const void *data, size_t size);
void flip_byte(const char *path, off_t offset);

/* Starts a child that receives one message, and keeps it for ever. */
pid_t start_holder(void);

#endif
