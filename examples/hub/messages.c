/* Messages between conversations. Each is stored as "SENDER/TEXT". */
#include "hub.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int send_message(char *const *operands)
{
    const char *sender = operands[1];
    if (cli_is_blank(operands[3], strlen(operands[3])))
        cli_misuse("the message is empty");
    gjc_claim_free(require_own_session(operands[0], sender));
    require_known(operands[0], operands[2]);
    char *message = cli_format("%s/%s", sender, operands[3]);
    char *key = cli_flag("once") ? cli_format("%s/%s", sender, cli_value("once")) : NULL;
    int64_t sequence = 0;
    cli_check(gjc_mailbox_send(open_mailbox(operands[0], operands[2]), message, strlen(message), key, 0,
                               TIMEOUT_MS, &sequence, &cli_error));
    cli_mark_changed();
    fprintf(cli_output(), cli_flag("json") ? "{\"sequence\":%" PRId64 "}\n" : "sent message %" PRId64 "\n",
            sequence);
    free(key);
    free(message);
    return CLI_DONE;
}

/* A message is acknowledged only once it is printed. After a kill in between it comes again, with its number.
 */
static void deliver(gjc_message *message)
{
    int64_t sequence = 0;
    const char *stored = gjc_message_read(message, NULL, &sequence, NULL);
    const size_t sender_length = strcspn(stored, "/");
    cli_line("%" PRId64 " from %.*s: %s", sequence, (int)sender_length, stored,
             stored + sender_length + (stored[sender_length] == '/'));
    if (!cli_flush())
        cli_exit(CLI_FAILED, cli_cause(), "cannot print a message: %s", strerror(errno));
    cli_check(gjc_message_acknowledge(message, &cli_error));
    gjc_message_free(message);
}

int receive_messages(char *const *operands)
{
    gjc_claim_free(require_own_session(operands[0], operands[1]));
    gjc_mailbox *mailbox = open_mailbox(operands[0], operands[1]);
    gjc_message *message = NULL;
    gjc_status status;
    for (int64_t timeout_ms = cli_timeout(0);
         (status = gjc_mailbox_receive(mailbox, timeout_ms, &message, &cli_error)) == GJC_OK; timeout_ms = 0)
        deliver(message);
    /* The mailbox is empty, for now or for good. */
    check_unless(status == GJC_ERR_REFUSED ? GJC_ERR_REFUSED : GJC_ERR_TIMEOUT, status);
    return CLI_DONE;
}
