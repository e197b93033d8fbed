#include "mail.h"

#include <inttypes.h>

gjc_mailbox *open_box(void)
{
    gjc_mailbox *mailbox = NULL;
    OK(gjc_mailbox_open("mail", "box", &mailbox, &err));
    return mailbox;
}

gjc_mailbox *create_box(int kind)
{
    if (kind == KERNEL)
        need_local_file_system();
    gjc_mailbox *mailbox = open_box();
    OK(gjc_mailbox_configure(mailbox, 0, 0, kind == LOCK_FILES ? GJC_MAILBOX_LOCK_FILES : 0, PATIENT, &err));
    return mailbox;
}

int64_t send_text(gjc_mailbox *mailbox, const char *body, const char *key)
{
    int64_t sequence = 0;
    OK(gjc_mailbox_send(mailbox, body, strlen(body), key, 0, PATIENT, &sequence, &err));
    return sequence;
}

gjc_message *receive_now(gjc_mailbox *mailbox)
{
    gjc_message *message = NULL;
    OK(gjc_mailbox_receive(mailbox, 0, &message, &err));
    return message;
}

void expect_none(gjc_mailbox *mailbox)
{
    FAILS(GJC_ERR_TIMEOUT, gjc_mailbox_receive(mailbox, 0, &(gjc_message *){NULL}, &err));
}

void finish(gjc_message *message)
{
    OK(gjc_message_acknowledge(message, &err));
    gjc_message_free(message);
}

const char *body_of(const gjc_message *message)
{
    return gjc_message_read(message, NULL, NULL, NULL);
}

int64_t sequence_of(const gjc_message *message)
{
    int64_t sequence;
    gjc_message_read(message, NULL, &sequence, NULL);
    return sequence;
}

int64_t deliveries_of(const gjc_message *message)
{
    int64_t deliveries;
    gjc_message_read(message, NULL, NULL, &deliveries);
    return deliveries;
}

char *padded(const char *word, int size)
{
    return text("%-*s", size, word);
}

char *drain(void)
{
    gjc_mailbox *mailbox = open_box();
    char *words = text("%s", "");
    for (;;) {
        gjc_message *message = NULL;
        clear_error();
        const gjc_status status = gjc_mailbox_receive(mailbox, 0, &message, &err);
        if (status == GJC_ERR_TIMEOUT || status == GJC_ERR_REFUSED)
            break;
        if (status == GJC_ERR_CORRUPT && gjc_error_details(err)) {
            words = text("%s !%s-%s", words, json_at(gjc_error_details(err), "first"),
                         json_at(gjc_error_details(err), "last"));
            continue;
        }
        CHECK_MSG(status == GJC_OK, "%s", gjc_error_message(err));
        words = text("%s %.*s", words, (int)strcspn(body_of(message), " "), body_of(message));
        finish(message);
    }
    clear_error();
    gjc_mailbox_free(mailbox);
    return words + (words[0] == ' ');
}

char *listed(const char *member)
{
    gjc_value *list = NULL;
    char *json = NULL;
    OK(gjc_mailbox_list("mail", &list, &err));
    OK(gjc_value_to_json(list, &json, &err));
    gjc_value_free(list);
    return json_at(taken(json), text("0.%s", member));
}

char *segment_path(int64_t first_sequence)
{
    return text(BOX "/%020" PRId64 ".log", first_sequence);
}

size_t segment_count(void)
{
    size_t count = 0;
    for (const char *rest = list_directory(BOX); (rest = strstr(rest, ".log")) != NULL; rest++)
        count++;
    return count;
}

void read_at(const char *path, off_t offset, void *data, size_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    CHECK(fd >= 0 && pread(fd, data, size, offset) == (ssize_t)size && close(fd) == 0);
}

void write_at(const char *path, off_t offset, const void *data, size_t size)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    CHECK(fd >= 0 && pwrite(fd, data, size, offset) == (ssize_t)size && close(fd) == 0);
}

void flip_byte(const char *path, off_t offset)
{
    unsigned char byte;
    read_at(path, offset, &byte, 1);
    byte ^= 0x10;
    write_at(path, offset, &byte, 1);
}

pid_t start_holder(void)
{
    gate *has_message = gate_new();
    pid_t pid;
    IN_CHILD (pid) {
        receive_now(open_box());
        gate_open(has_message);
        sleep_for_ever();
    }
    gate_wait(has_message);
    return pid;
}
