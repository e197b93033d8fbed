/* Damage is reported, and hides no other message. */
#include "mail.h"

#define RECORD 192 /* with a body of up to 64 bytes */

static void send_three(void)
{
    remove_tree("mail");
    gjc_mailbox *mailbox = open_box();
    send_text(mailbox, "one", NULL);
    send_text(mailbox, "two", NULL);
    send_text(mailbox, "six", NULL);
    gjc_mailbox_free(mailbox);
}

static int64_t send_one(const char *body)
{
    gjc_mailbox *mailbox = open_box();
    const int64_t sequence = send_text(mailbox, body, NULL);
    gjc_mailbox_free(mailbox);
    return sequence;
}

TEST(a_change_of_any_byte_is_reported_or_harmless)
{
    static const char *const outcomes[] = {"!1-1 two six new", "one !2-2 six new", "one two !3-3 new"};
    work_in_memory();
    for (int offset = 0; offset < 4 * RECORD; offset++) {
        send_three();
        flip_byte(segment_path(1), offset);
        const int within = offset % RECORD;
        const bool matters =
            offset < 3 * RECORD && (within < GJC_LOG_ACKNOWLEDGED_AT ||
                                    (within >= GJC_LOG_HEADER_SIZE && within < GJC_LOG_HEADER_SIZE + 3));
        CHECK_INT(send_one("new"), 4);
        CHECK_STR(drain(), matters ? outcomes[offset / RECORD] : "one two six new");
        CHECK_STR(drain(), "");
    }
}

TEST_EACH(the_damaged_bytes_are_saved, 2)
{
    send_three();
    flip_byte(segment_path(1), RECORD + (each ? GJC_LOG_HEADER_SIZE + 2 : 9));
    gjc_mailbox *mailbox = open_box();
    gjc_message *held = receive_now(mailbox);
    FAILS(GJC_ERR_CORRUPT, gjc_mailbox_receive(mailbox, 0, &(gjc_message *){NULL}, &err));
    CHECK_HAS(gjc_error_message(err), "message 2 cannot be read");
    CHECK_STR(json_at(gjc_error_details(err), "saved"), absolute(BOX "/2.damaged"));
    char saved[RECORD];
    read_at(BOX "/2.damaged", 0, saved, sizeof saved);
    CHECK(memcmp(saved + GJC_LOG_HEADER_SIZE, "tw", 2) == 0);
    CHECK_STR(drain(), "six");
    gjc_message_free(held);
    CHECK_STR(drain(), "one");
    gjc_mailbox_free(mailbox);
}

TEST(a_copy_of_the_log_inside_a_damaged_message_is_not_taken_for_messages)
{
    char copy[4 * RECORD];
    send_three();
    read_at(segment_path(1), 0, copy, sizeof copy);
    remove_tree("mail");
    gjc_mailbox *mailbox = open_box();
    OK(gjc_mailbox_send(mailbox, copy, sizeof copy, NULL, 0, 0, NULL, &err));
    send_text(mailbox, "real", NULL);
    gjc_mailbox_free(mailbox);
    flip_byte(segment_path(1), 0);
    CHECK_STR(drain(), "!1-1 real");
}

TEST_EACH(a_segment_that_is_missing_or_cut_short_is_reported, 6)
{
    static const char *const outcomes[] = {"!1-3 large last new", "one two six !4-4 last new",
                                           "one two six large !5-5 new"};
    static const int64_t segments[] = {1, 4, 5};
    skip_syncs();
    send_three();
    send_one(padded("large", 300000));
    send_one("last");
    const char *path = segment_path(segments[each / 2]);
    CHECK((each % 2 ? truncate(path, 20) : unlink(path)) == 0);
    CHECK_INT(send_one("new"), 6);
    CHECK_STR(drain(), outcomes[each / 2]);
    CHECK_INT(segment_count(), 1);
}

TEST_EACH(the_state_is_found_again_from_the_log, 3)
{
    skip_syncs();
    send_one(padded("large", 300000));
    CHECK_STR(drain(), "large");
    send_one("two");
    send_one(padded("large", 300000));
    send_one("four");
    if (each == 0)
        CHECK(unlink(STATE) == 0);
    else
        flip_byte(STATE, (each == 1 ? GJC_STATE_HEAD_AT : GJC_STATE_SYNCED_AT) + 10);
    CHECK_STR(listed("messages"), "3");
    CHECK_STR(drain(), "two large four");
    CHECK_INT(send_one("five"), 5);
    CHECK_STR(drain(), "five");
}

TEST_EACH(a_state_that_points_into_a_message_harms_none, 2)
{
    char of_another_log[GJC_LOG_POSITION_SIZE];
    send_one(padded("other", 100));
    read_at(STATE, GJC_STATE_SYNCED_AT, of_another_log, sizeof of_another_log);
    remove_tree("mail");
    send_one("one");
    send_one("two");
    write_at(STATE, GJC_STATE_SYNCED_AT, of_another_log, sizeof of_another_log);
    const bool receives_first = each;
    if (receives_first)
        CHECK_STR(drain(), "one two");
    CHECK_INT(send_one("new"), 3);
    CHECK_STR(drain(), receives_first ? "new" : "one two new");
}

TEST_EACH(damage_is_not_taken_for_a_torn_write_when_the_state_is_lost, 2)
{
    send_three();
    CHECK(unlink(STATE) == 0);
    write_at(segment_path(1), RECORD, (const char[RECORD]){0}, RECORD);
    if (each)
        CHECK_INT(send_one("new"), 4);
    CHECK_STR(drain(), each ? "one !2-2 six new" : "one !2-2 six");
}

TEST(damaged_keys_refuse_only_sends_with_a_key)
{
    gjc_mailbox *mailbox = open_box();
    send_text(mailbox, "one", "key");
    struct stat status;
    CHECK(stat(BOX "/keys", &status) == 0);
    flip_byte(BOX "/keys", status.st_size - 30);
    FAILS(GJC_ERR_CORRUPT, gjc_mailbox_send(mailbox, "again", 5, "key", 0, 0, NULL, &err));
    send_text(mailbox, "two", NULL);
    CHECK(unlink(BOX "/keys") == 0);
    send_text(mailbox, "three", "other");
    CHECK_STR(drain(), "one two three");
    gjc_mailbox_free(mailbox);
}

TEST(damaged_settings_are_left_alone_and_newer_ones_are_refused)
{
    send_three();
    gjc_mailbox *mailbox = open_box();
    const char *sound = read_file(BOX "/settings.json");
    for (size_t offset = 0; offset < strlen(sound); offset++) {
        flip_byte(BOX "/settings.json", (off_t)offset);
        FAILS(GJC_ERR_CORRUPT, gjc_mailbox_retire(mailbox, 0, &err));
        flip_byte(BOX "/settings.json", (off_t)offset);
    }
    CHECK_STR(read_file(BOX "/settings.json"), sound);
    write_file(BOX "/settings.json", "{\"version\":2}");
    FAILS(GJC_ERR_UNSUPPORTED, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    CHECK_HAS(listed("error"), "later version");
    CHECK(unlink(BOX "/settings.json") == 0);
    CHECK_STR(drain(), "one two six");
    gjc_mailbox_free(mailbox);
}

static const char *hidden;

/* As the cache of a shared mount can, until the directory changes again. */
static int hide_until_a_creation(const char *call, const char *path)
{
    if (strncmp(call, "create", strlen("create")) == 0)
        hidden = NULL;
    return hidden && strcmp(call, "open") == 0 && strstr(path, hidden) ? ENOENT : 0;
}

TEST(a_file_that_a_lookup_misses_is_not_taken_for_lost)
{
    gjc_mailbox *mailbox = open_box();
    send_text(mailbox, "one", "key");
    IN_CHILD_KILLED_AT ("sync_data", 1)
        send_text(mailbox, "two", NULL);
    fault_watch(hide_until_a_creation);
    hidden = "/keys";
    CHECK_INT(send_text(mailbox, "again", "key"), 1);
    hidden = "1.log";
    CHECK_INT(send_one("three"), 3);
    hidden = "1.log";
    CHECK_STR(drain(), "one two three");
    gjc_mailbox_free(mailbox);
}

TEST_EACH(damage_that_a_full_disk_cannot_take_holds_up_no_other_message, 2)
{
    send_three();
    flip_byte(segment_path(1), each ? GJC_LOG_HEADER_SIZE + 2 : 9);
    gjc_mailbox *mailbox = open_box();
    fault_deny("create", NULL, ENOSPC);
    for (int64_t sequence = 2; sequence <= 3; sequence++) {
        gjc_message *message = receive_now(mailbox);
        CHECK_INT(sequence_of(message), sequence);
        finish(message);
    }
    FAILS(GJC_ERR_IO, gjc_mailbox_receive(mailbox, 0, &(gjc_message *){NULL}, &err));
    CHECK_INT(gjc_error_errno(err), ENOSPC);
    gjc_mailbox_free(mailbox);
    fault_clear();
    CHECK_STR(drain(), "!1-1");
    CHECK(exists(BOX "/1.damaged"));
}

TEST(a_state_that_gives_a_message_another_number_harms_none)
{
    char of_another_log[GJC_LOG_POSITION_SIZE];
    send_one("one");
    send_one("two");
    read_at(STATE, GJC_STATE_SYNCED_AT, of_another_log, sizeof of_another_log);
    remove_tree("mail");
    send_one(padded("long", 2 * RECORD - GJC_LOG_HEADER_SIZE));
    send_one("two");
    write_at(STATE, GJC_STATE_SYNCED_AT, of_another_log, sizeof of_another_log);
    CHECK_INT(send_one("new"), 3);
    CHECK_STR(drain(), "long two new");
}

TEST_EACH(a_mailbox_whose_messages_cannot_be_read_is_not_listed_as_empty, 4)
{
    static const char *const problems[] = {"is damaged", "is damaged", "settings.json", "is a symlink"};
    send_three();
    if (each == 3)
        CHECK(rename(BOX, "moved") == 0 && symlink("missing", BOX) == 0);
    else if (each == 1)
        CHECK(truncate(segment_path(1), 0) == 0);
    else
        CHECK(unlink(each ? BOX "/settings.json" : segment_path(1)) == 0);
    CHECK_HAS(listed("error"), problems[each]);
}
