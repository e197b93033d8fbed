#include "mailbox_operations.h"

#include "base/scope.h"

GJC_DEFINE_AUTO(gjc_mailbox);
GJC_DEFINE_AUTO(gjc_message);
GJC_DEFINE_AUTO(gjc_value);

#define SIZE 9000         /* several blocks, so that a torn write would show */
#define LARGE_SIZE 263000 /* it needs a segment of its own */

static gjc_status open_box(const char *in, gjc_mailbox **mailbox, gjc_error **error)
{
    return gjc_mailbox_open(text("%s/mail", in), "box", mailbox, error);
}

static gjc_status send_to(const char *in, int size, const char *key, int64_t *sequence, gjc_error **error)
{
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    GJC_TRY(open_box(in, &mailbox, error));
    return gjc_mailbox_send(mailbox, text("%*s", size, "mail"), (size_t)size, key, 0, PATIENT, sequence,
                            error);
}

void prepare_no_mail(const char *in)
{
    (void)in;
}

void prepare_mail(const char *in)
{
    MUST(send_mail(in, NULL));
}

gjc_status send_mail(const char *in, gjc_error **error)
{
    return send_to(in, SIZE, NULL, NULL, error);
}

gjc_status send_large_mail_once(const char *in, gjc_error **error)
{
    return send_to(in, LARGE_SIZE, "key", NULL, error);
}

gjc_status acknowledge_mail(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    GJC_AUTO(gjc_message) message = NULL;
    GJC_TRY(open_box(in, &mailbox, error));
    GJC_TRY(gjc_mailbox_receive(mailbox, 0, &message, error));
    return gjc_message_acknowledge(message, error);
}

gjc_status retire_mailbox(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    GJC_TRY(open_box(in, &mailbox, error));
    return gjc_mailbox_retire(mailbox, PATIENT, error);
}

/* Receives every message, which must be whole, and lets them all go back. */
static int count_mail(const char *in)
{
    if (!exists(text("%s/mail/box.mailbox/settings.json", in)))
        return 0;
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    gjc_message *messages[3] = {0};
    MUST(open_box(in, &mailbox, NULL));
    int count = 0;
    for (gjc_status status;
         (status = gjc_mailbox_receive(mailbox, 0, &messages[count], NULL)) != GJC_ERR_TIMEOUT;) {
        size_t size;
        MUST(status);
        const char *body = gjc_message_read(messages[count], &size, NULL, NULL);
        CHECK(++count < 3 && size >= SIZE && strcmp(body, text("%*s", (int)size, "mail")) == 0);
    }
    for (int i = 0; i < count; i++)
        gjc_message_free(messages[i]);
    return count;
}

enum progress look_first_mail(const char *in)
{
    const int count = count_mail(in);
    CHECK(count <= 1);
    return count == 1 ? NEW : OLD;
}

enum progress look_second_mail(const char *in)
{
    const int count = count_mail(in);
    CHECK(count >= 1);
    return count == 2 ? NEW : OLD;
}

enum progress look_mail_sent_once(const char *in)
{
    if (look_second_mail(in) == OLD)
        return OLD;
    int64_t sequence = 0;
    MUST(send_to(in, SIZE, "key", &sequence, NULL));
    CHECK_INT(sequence, 2);
    return NEW;
}

enum progress look_acknowledged(const char *in)
{
    return look_first_mail(in) == NEW ? OLD : NEW;
}

enum progress look_retired(const char *in)
{
    GJC_AUTO(gjc_value) list = NULL;
    CHECK_INT(count_mail(in), 1);
    MUST(gjc_mailbox_list(text("%s/mail", in), &list, NULL));
    return gjc_value_type(gjc_value_member(gjc_value_item(list, 0), "retired")) == GJC_VALUE_TRUE ? NEW : OLD;
}
