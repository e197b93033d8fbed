/* A failure or a kill at each call, and torn writes. tests/unit/whole cuts the power of a real file system.
 */
#include "mail.h"

/* Where the send under test puts its message. */
enum place {
    NEW_MAILBOX,
    SAME_SEGMENT,
    NEXT_SEGMENT,
    OWN_SEGMENT,
    PLACES
};

static const int sizes[PLACES] = {10, 10, 32700, 270000};

static const struct {
    int kind;
    enum place place;
    const char *key;
} sends[] = {
    {KERNEL, NEW_MAILBOX, "key"}, {KERNEL, SAME_SEGMENT, NULL}, {KERNEL, SAME_SEGMENT, "key"},
    {KERNEL, NEXT_SEGMENT, NULL}, {KERNEL, OWN_SEGMENT, "key"}, {LOCK_FILES, SAME_SEGMENT, "key"},
};

static void prepare(int kind, enum place place)
{
    remove_tree("mail");
    if (place == NEW_MAILBOX && kind == KERNEL)
        return;
    gjc_mailbox *mailbox = create_box(kind);
    if (place != NEW_MAILBOX)
        send_text(mailbox, "old", NULL);
    gjc_mailbox_free(mailbox);
}

/* A retry with the key must give the message exactly once. Gives whether it was there before the retry. */
static bool check_after_send(enum place place, const char *key)
{
    const int before = place != NEW_MAILBOX;
    const char *count = listed("messages");
    const bool is_there = count && strtol(count, NULL, 10) > before;
    gjc_mailbox *mailbox = open_box();
    if (key || !is_there)
        CHECK_INT(send_text(mailbox, "new", key), before + 1);
    CHECK_INT(send_text(mailbox, "later", NULL), before + 2);
    gjc_mailbox_free(mailbox);
    CHECK_STR(drain(), before ? "old new later" : "new later");
    CHECK_INT(segment_count(), 1);
    return is_there;
}

TEST_EACH(a_send_that_fails_at_any_call_says_whether_it_may_have_happened, COUNT(sends))
{
    work_in_memory();
    const enum place place = sends[each].place;
    const char *key = sends[each].key;
    const char *body = padded("new", sizes[place]);
    struct {
        fault_sweep sweep;
        gjc_status status;
    } *result = shared_memory(sizeof *result);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare(sends[each].kind, place);
        pid_t child;
        /* A lock file that could not be removed may last as long as its process. */
        IN_CHILD (child) {
            const long blocks = live_blocks();
            const long descriptors = open_descriptors();
            gjc_mailbox *mailbox = open_box();
            result->status =
                FAULTED(&sweep, gjc_mailbox_send(mailbox, body, strlen(body), key, 0, 0, NULL, &err));
            result->sweep = sweep;
            gjc_mailbox_free(mailbox);
            clear_error();
            CHECK(live_blocks() == blocks && open_descriptors() == descriptors);
        }
        CHECK_INT(finish_child(child), 0);
        sweep = result->sweep;
        const bool is_there = check_after_send(place, key);
        CHECK(result->status == GJC_ERR_MAYBE_COMMITTED || is_there == (result->status == GJC_OK));
    }
}

TEST_EACH(a_send_that_is_killed_at_any_call_can_be_repeated, COUNT(sends))
{
    work_in_memory();
    const enum place place = sends[each].place;
    const char *key = sends[each].key;
    const char *body = padded("new", sizes[place]);
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare(sends[each].kind, place);
        IN_KILLED_CHILD (&sweep) {
            gjc_mailbox *mailbox = open_box();
            kill_sweep_arm(&sweep);
            send_text(mailbox, body, key);
        }
        CHECK(check_after_send(place, key) || sweep.killed);
    }
}

/* Acknowledging "two" lets its segment go. */
static void prepare_receiving(int kind)
{
    remove_tree("mail");
    gjc_mailbox *mailbox = create_box(kind);
    send_text(mailbox, padded("two", 40000), NULL);
    send_text(mailbox, "three", NULL);
    gjc_mailbox_free(mailbox);
}

static gjc_status receive_and_acknowledge(int64_t timeout_ms, gjc_error **error)
{
    gjc_mailbox *mailbox = NULL;
    gjc_message *message = NULL;
    gjc_status status = gjc_mailbox_open("mail", "box", &mailbox, error);
    if (status == GJC_OK)
        status = gjc_mailbox_receive(mailbox, timeout_ms, &message, error);
    if (status == GJC_OK)
        status = gjc_message_acknowledge(message, error);
    gjc_message_free(message);
    gjc_mailbox_free(mailbox);
    return status;
}

TEST(a_receive_that_fails_at_any_call_loses_nothing)
{
    work_in_memory();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare_receiving(KERNEL);
        const gjc_status status = FAULTED(&sweep, receive_and_acknowledge(0, &err));
        const char *left = drain();
        if (status != GJC_ERR_MAYBE_COMMITTED || strcmp(left, "three") != 0)
            CHECK_STR(left, status == GJC_OK ? "three" : "two three");
    }
}

TEST(a_wait_that_fails_at_any_call_leaks_nothing)
{
    work_in_memory();
    gjc_mailbox *mailbox = create_box(KERNEL);
    expect_none(mailbox);
    gjc_mailbox_free(mailbox);
    for (fault_sweep sweep = {.expected = GJC_ERR_TIMEOUT}; fault_sweep_next(&sweep);)
        CHECK(FAULTED(&sweep, receive_and_acknowledge(2, &err)) != GJC_OK);
}

TEST(a_list_that_fails_at_any_call_gives_no_wrong_count)
{
    prepare_receiving(KERNEL);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_value *list = NULL;
        if (FAULTED(&sweep, gjc_mailbox_list("mail", &list, &err)) == GJC_OK) {
            const gjc_value *entry = gjc_value_item(list, 0);
            CHECK(gjc_value_member(entry, "error") ||
                  gjc_value_integer(gjc_value_member(entry, "messages"), 0) == 2);
        }
        gjc_value_free(list);
    }
}

TEST_EACH(a_receiver_that_is_killed_at_any_call_loses_nothing, KINDS)
{
    work_in_memory();
    bool *has_received = shared_memory(sizeof *has_received);
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare_receiving(each);
        *has_received = false;
        IN_KILLED_CHILD (&sweep) {
            gjc_mailbox *mailbox = open_box();
            kill_sweep_arm(&sweep);
            gjc_message *message = receive_now(mailbox);
            *has_received = true;
            finish(message);
        }
        gjc_mailbox *mailbox = open_box();
        gjc_message *message = receive_now(mailbox);
        if (sequence_of(message) == 1)
            CHECK(sweep.killed && (!*has_received || deliveries_of(message) == 2));
        else
            CHECK(*has_received);
        gjc_message_free(message);
        CHECK_HAS("two three", drain());
        CHECK_INT(segment_count(), 1);
        gjc_mailbox_free(mailbox);
    }
}

TEST(a_message_whose_sender_died_is_synced_before_it_is_delivered)
{
    gjc_mailbox *mailbox = create_box(KERNEL);
    send_text(mailbox, "one", NULL);
    IN_CHILD_KILLED_AT ("sync_data", 1)
        send_text(mailbox, "two", NULL);
    fault_deny("sync_data", NULL, EIO);
    gjc_message *first = receive_now(mailbox);
    FAILS(GJC_ERR_IO, gjc_mailbox_receive(mailbox, 0, &(gjc_message *){NULL}, &err));
    fault_clear();
    finish(first);
    CHECK_STR(drain(), "two");
    gjc_mailbox_free(mailbox);
}

TEST(a_write_that_fails_uses_up_no_number_and_no_key)
{
    gjc_mailbox *mailbox = create_box(KERNEL);
    expect_none(mailbox);
    fault_fail_at("write", 1, ENOSPC);
    FAILS(GJC_ERR_IO, gjc_mailbox_send(mailbox, padded("no", 100000), 100000, "key", 0, 0, NULL, &err));
    CHECK_INT(gjc_error_errno(err), ENOSPC);
    CHECK_INT(send_text(mailbox, "one", "key"), 1);
    CHECK_STR(drain(), "one");
    gjc_mailbox_free(mailbox);
}

#define SECTOR 512
#define SECTORS 7

/* Three senders had written and not yet synced. Any of their sectors may have reached the disk, and the state
 * may be from any time since the segment was made. */
TEST_EACH(a_power_cut_tears_only_sends_that_had_not_returned, 2)
{
    work_in_memory();
    char state[GJC_STATE_SIZE];
    char before[SECTORS][SECTOR];
    gjc_mailbox *mailbox = create_box(KERNEL);
    expect_none(mailbox);
    read_at(STATE, 0, state, sizeof state);
    send_text(mailbox, "gone", NULL);
    finish(receive_now(mailbox));
    send_text(mailbox, "kept", "key");
    gjc_mailbox_free(mailbox);
    read_at(segment_path(1), 0, before, sizeof before);
    for (char name[] = "a"; name[0] <= 'c'; name[0]++)
        IN_CHILD_KILLED_AT ("sync_data", 1)
            send_text(open_box(), padded(name, 832), NULL);
    if (!each)
        read_at(STATE, 0, state, sizeof state);
    static char whole[GJC_LOG_SEGMENT_SIZE / 8];
    read_at(segment_path(1), 0, whole, sizeof whole);

    for (unsigned lost = 0; lost < 1U << SECTORS; lost++) {
        write_at(STATE, 0, state, sizeof state);
        write_at(segment_path(1), 0, whole, sizeof whole);
        for (unsigned sector = 0; sector < SECTORS; sector++)
            if (lost >> sector & 1)
                write_at(segment_path(1), (off_t)sector * SECTOR, before[sector], SECTOR);
        const char *early = lost % 3 == 0 ? drain() : "";
        mailbox = open_box();
        CHECK_INT(send_text(mailbox, "again", "key"), 2);
        const int64_t sequence = send_text(mailbox, padded("new", 832), NULL);
        gjc_mailbox_free(mailbox);
        CHECK(sequence >= 3 && (lost != 0 || sequence == 6));
        CHECK_STR(text("%s%s%s", early, *early ? " " : "", drain()),
                  text("kept %.*snew", (int)(2 * (sequence - 3)), "a b c "));
    }
}

/* A power cut tore a message and spared the next, which had a key. Its sender retries, and a second cut takes
 * the end marker that would have overwritten the first attempt. */
TEST(a_send_that_was_dropped_after_a_power_cut_never_comes_back)
{
    enum {
        RECORD = 192
    };
    gjc_mailbox *mailbox = create_box(KERNEL);
    expect_none(mailbox);
    IN_CHILD_KILLED_AT ("sync_data", 1)
        send_text(open_box(), "torn", NULL);
    IN_CHILD_KILLED_AT ("sync_data", 1)
        send_text(open_box(), "job", "key");
    flip_byte(segment_path(1), GJC_LOG_HEADER_SIZE);
    expect_none(mailbox);
    gjc_mailbox_free(mailbox);

    char before[RECORD];
    read_at(segment_path(1), RECORD, before, sizeof before);
    IN_CHILD_KILLED_AT ("sync_data", 1)
        send_text(open_box(), "job", "key");
    write_at(segment_path(1), RECORD, before, sizeof before);
    CHECK_STR(drain(), "job");
}
