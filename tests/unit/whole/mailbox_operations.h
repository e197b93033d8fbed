/* The mailbox's rows for the table of operations. */
#ifndef GJC_TESTS_MAILBOX_OPERATIONS_H
#define GJC_TESTS_MAILBOX_OPERATIONS_H

#include "operations.h"

void prepare_no_mail(const char *in);
void prepare_mail(const char *in);
gjc_status send_mail(const char *in, gjc_error **error);
gjc_status send_large_mail_once(const char *in, gjc_error **error);
gjc_status acknowledge_mail(const char *in, gjc_error **error);
gjc_status retire_mailbox(const char *in, gjc_error **error);
enum progress look_first_mail(const char *in);
enum progress look_second_mail(const char *in);
enum progress look_mail_sent_once(const char *in);
enum progress look_acknowledged(const char *in);
enum progress look_retired(const char *in);

#define MAILBOX_OPERATIONS                                                                                  \
    {"send to a new mailbox", prepare_no_mail, send_mail, look_first_mail, true},                           \
        {"send a message", prepare_mail, send_mail, look_second_mail, true},                                \
        {"send a large message with a key", prepare_mail, send_large_mail_once, look_mail_sent_once, true}, \
        {"acknowledge a message", prepare_mail, acknowledge_mail, look_acknowledged, true},                 \
    {                                                                                                       \
        "retire a mailbox", prepare_mail, retire_mailbox, look_retired, true                                \
    }

#endif
