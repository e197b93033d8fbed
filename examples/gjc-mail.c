/* gjc-mail: durable messages between processes. */
#include "cli.h"

#include <gjc/mailbox.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SEND_TIMEOUT_MS 10000

static gjc_mailbox *mailbox;
static gjc_message *message;

/* This also runs when a failure ends the program. */
static void free_handles(void)
{
    gjc_message_free(message);
    gjc_mailbox_free(mailbox);
}

static void open_mailbox(char *const *operands)
{
    cli_check(gjc_mailbox_open(operands[0], operands[1], &mailbox, &cli_error));
    atexit(free_handles);
}

static int send_input(char *const *operands)
{
    const int64_t timeout_ms = cli_timeout(SEND_TIMEOUT_MS);
    const uint32_t flags = cli_flag("need-receiver") ? GJC_MAILBOX_NEED_RECEIVER : 0;
    open_mailbox(operands);
    size_t size;
    char *data = cli_read("-", GJC_MESSAGE_MAX, &size);
    /* Such a message would use up its once key, and the repeat with the real content would be dropped. */
    if (cli_is_blank(data, size) && !cli_flag("allow-empty")) {
        free(data);
        cli_exit(CLI_FAILED, GJC_ERR_REFUSED,
                 "the input is empty, so nothing was sent; --allow-empty sends it");
    }
    int64_t sequence = 0;
    const gjc_status status =
        gjc_mailbox_send(mailbox, data, size, cli_value("once"), flags, timeout_ms, &sequence, &cli_error);
    free(data);
    cli_check(status);
    cli_mark_changed();
    cli_line(cli_flag("json") ? "{\"sequence\":\"%" PRId64 "\"}" : "%" PRId64, sequence);
    return CLI_DONE;
}

static void set_number(const char *name, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    cli_set_variable(name, text);
}

static int receive(char *const *operands)
{
    char *const *command = cli_after_dashes();
    if (command == operands)
        command = NULL; /* the dashes only protect the operands */
    if (command ? command != operands + 2 || !command[0] : operands[2] != NULL)
        cli_misuse("receive takes DIR and NAME, and then a command after --");
    open_mailbox(operands);
    cli_check(gjc_mailbox_receive(mailbox, cli_timeout(-1), &message, &cli_error));
    size_t size;
    int64_t sequence;
    int64_t deliveries;
    const void *data = gjc_message_read(message, &size, &sequence, &deliveries);
    if (command) {
        set_number("GJC_MAIL_SEQUENCE", sequence);
        set_number("GJC_MAIL_DELIVERIES", deliveries);
        const int status = cli_run_to_success(&(struct cli_run){
            .command = command, .input_data = data, .input_size = size, .dies_with_us = true});
        if (status != 0)
            return status;
    } else if (fwrite(data, 1, size, stdout) != size || !cli_flush()) {
        cli_exit(CLI_FAILED, cli_cause(), "cannot print the message, so it stays in the mailbox: %s",
                 strerror(errno));
    }
    cli_check(gjc_message_acknowledge(message, &cli_error));
    cli_mark_changed();
    return CLI_DONE;
}

static int64_t number(const gjc_value *entry, const char *name)
{
    return gjc_value_integer(gjc_value_member(entry, name), 0);
}

static bool is_true(const gjc_value *entry, const char *name)
{
    return gjc_value_type(gjc_value_member(entry, name)) == GJC_VALUE_TRUE;
}

static int list(char *const *operands)
{
    cli_require_directory(operands[0]);
    gjc_value *entries = NULL;
    cli_check(gjc_mailbox_list(operands[0], &entries, &cli_error));
    int status = CLI_DONE;
    for (size_t i = 0; i < gjc_value_count(entries); i++) {
        const gjc_value *entry = gjc_value_item(entries, i);
        const char *problem = gjc_value_text(gjc_value_member(entry, "error"));
        if (problem)
            status = CLI_FAILED;
        if (cli_flag("json"))
            continue;
        if (problem)
            cli_note("%s", problem);
        else
            cli_line("%s: %" PRId64 " unacknowledged, %" PRId64 " held, %" PRId64 " bytes%s%s",
                     gjc_value_text(gjc_value_member(entry, "name")), number(entry, "messages"),
                     number(entry, "held"), number(entry, "bytes"),
                     is_true(entry, "hasReceiver") ? ", has a receiver" : "",
                     is_true(entry, "retired") ? ", retired" : "");
    }
    char *json = NULL;
    const gjc_status converted = cli_flag("json") ? gjc_value_to_json(entries, &json, &cli_error) : GJC_OK;
    gjc_value_free(entries);
    cli_check(converted);
    if (json)
        cli_print_json(json);
    return status;
}

static int report_change(gjc_status status, const char *change, const char *name)
{
    cli_check(status);
    cli_mark_changed();
    if (cli_flag("json"))
        cli_line("{\"%s\":true}", change);
    else
        cli_line("%s %s", change, name);
    return CLI_DONE;
}

/* The library would create a mistyped mailbox, and the one that was meant would stay open. */
static void require_mailbox(const char *directory, const char *name)
{
    gjc_value *entries = NULL;
    cli_require_directory(directory);
    cli_check(gjc_mailbox_list(directory, &entries, &cli_error));
    bool may_exist = false;
    for (size_t i = 0; i < gjc_value_count(entries); i++) {
        /* A mailbox that cannot be read has no name. */
        const char *found = gjc_value_text(gjc_value_member(gjc_value_item(entries, i), "name"));
        may_exist |= !found || strcmp(found, name) == 0;
    }
    gjc_value_free(entries);
    if (!may_exist)
        cli_exit(CLI_FAILED, GJC_ERR_NOT_FOUND, "there is no mailbox '%s' in %s", name, directory);
}

static int retire(char *const *operands)
{
    open_mailbox(operands);
    require_mailbox(operands[0], operands[1]);
    return report_change(gjc_mailbox_retire(mailbox, cli_timeout(SEND_TIMEOUT_MS), &cli_error), "retired",
                         operands[1]);
}

static int configure(char *const *operands)
{
    const int64_t messages = cli_integer("messages", 0);
    const int64_t bytes = cli_integer("bytes", 0);
    if ((cli_value("messages") && messages < 1) || (cli_value("bytes") && bytes < 1))
        cli_misuse("a limit must be at least 1");
    const uint32_t flags = cli_flag("lock-files") ? GJC_MAILBOX_LOCK_FILES : 0;
    open_mailbox(operands);
    return report_change(
        gjc_mailbox_configure(mailbox, messages, bytes, flags, cli_timeout(SEND_TIMEOUT_MS), &cli_error),
        "configured", operands[1]);
}

static const struct cli_command commands[] = {
    {"send", "DIR NAME", 2, 2, "once need-receiver allow-empty timeout",
     "Send standard input as one message, and print its sequence number.", send_input},
    {"receive", "DIR NAME [-- CMD...]", 2, CLI_MANY, "timeout",
     "Wait for the oldest message, print its bytes as they are, also with --json, and acknowledge it. With "
     "CMD, give them to its standard "
     "input, and acknowledge only if it exits with 0. CMD sees GJC_MAIL_SEQUENCE and GJC_MAIL_DELIVERIES.",
     receive},
    {"list", "DIR", 1, 1, "", "List the mailboxes with their counts. Exit 1 if one cannot be read.", list},
    {"retire", "DIR NAME", 2, 2, "timeout", "Refuse all further sends. What was sent can still be received.",
     retire},
    {"configure", "DIR NAME", 2, 2, "messages bytes lock-files timeout",
     "Set a mailbox's limits, or create it with lock files.", configure},
    {0},
};

static const struct cli_option options[] = {
    {"once", "KEY", "Send nothing if this key was used recently, and print the first message's number."},
    {"need-receiver", NULL, "Fail unless a live receiver is attached."},
    {"allow-empty", NULL, "Send the input even if it is empty or only white space."},
    {"timeout", "TIME", "Give up after this long. The default is never for receive, and otherwise 10s."},
    {"messages", "N", "Take at most this many unacknowledged messages."},
    {"bytes", "N", "Take at most this many bytes of unacknowledged messages."},
    {"lock-files", NULL, "Create it so that other machines can use it through a shared mount."},
    {0},
};

int main(int argc, char **argv)
{
    return cli_main(&(struct cli_program){"gjc-mail",
                                          "Durable messages between processes that share a directory.",
                                          commands, options},
                    argc, argv);
}
