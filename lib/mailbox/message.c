#include "mailbox/message.h"

#include "base/path.h"
#include "mailbox/tidy.h"

const void *gjc_message_read(const gjc_message *message, size_t *size, int64_t *sequence, int64_t *deliveries)
{
    if (size)
        *size = message ? message->record.size : 0;
    if (sequence)
        *sequence = message ? (int64_t)message->record.at.sequence : 0;
    if (deliveries)
        *deliveries = message ? message->record.deliveries : 0;
    return message ? message->body : NULL;
}

/* The handle that gave the message may be gone or in use on another thread, so this opens its own. */
static void tidy_after(const gjc_message *message)
{
    GJC_AUTO_FREE char *path = gjc_path_parent(message->segment->path);
    GJC_AUTO(gjc_mailbox) mailbox = NULL;
    if (path && gjc_mailbox_open_existing(path, false, &mailbox, NULL) == GJC_OK &&
        gjc_mailbox_connect(mailbox, NULL) == GJC_OK)
        (void)gjc_log_tidy(mailbox, false, NULL);
}

gjc_status gjc_message_acknowledge(gjc_message *message, gjc_error **error)
{
    GJC_REQUIRE(message, error);
    gjc_log_record *record = &message->record;
    if (record->is_acknowledged)
        return GJC_OK;
    GJC_TRY(gjc_mail_hold_verify(&message->hold, error));
    if (gjc_mail_file_write_word(message->segment, record->at.offset + GJC_LOG_ACKNOWLEDGED_AT,
                                 record->acknowledgement, error) != GJC_OK ||
        gjc_mail_file_sync(message->segment, error) != GJC_OK)
        return gjc_error_restate(error, GJC_ERR_MAYBE_COMMITTED);
    record->is_acknowledged = true;
    gjc_mail_hold_release(&message->hold);
    /* Space comes back even if no receive follows: that of a large message, or of the segments before. */
    if (record->at.offset == 0)
        tidy_after(message);
    gjc_mail_file_free(GJC_TAKE(message->segment));
    return GJC_OK;
}

void gjc_message_free(gjc_message *message)
{
    if (!message)
        return;
    const bool goes_back =
        gjc_mail_hold_is_set(&message->hold) && message->state && message->state->handle.is_open;
    gjc_mail_hold_release(&message->hold);
    /* Releasing a lock wakes nobody, but a write does. If we die before it, closing the file does. */
    if (goes_back)
        (void)gjc_mail_file_write_word(message->state, GJC_STATE_RETURNED_AT, message->record.at.sequence,
                                       NULL);
    gjc_mail_file_free(message->segment);
    gjc_mail_file_free(message->state);
    gjc_os_free(message->body);
    gjc_os_free(message);
}
