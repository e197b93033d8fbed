/* Order, acknowledgement, keys, limits and retiring. */
#include "mail.h"
#include "support/stack.h"

TEST_EACH(messages_come_in_order_and_once, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    expect_none(mailbox);
    CHECK_INT(send_text(mailbox, "one", NULL), 1);
    CHECK_INT(send_text(mailbox, "two", NULL), 2);
    CHECK_STR(listed("locks"), each == KERNEL ? "kernel" : "file");
    CHECK_STR(drain(), "one two");
    CHECK_INT(send_text(mailbox, "three", NULL), 3);
    CHECK_STR(drain(), "three");
    gjc_mailbox_free(mailbox);
}

TEST(any_bytes_of_any_size_arrive_whole)
{
    static const size_t sizes[] = {0, 1, 63, 64, 65, 3968, 3969, 32512, 261888, 261889, GJC_MESSAGE_MAX, 5};
    skip_syncs();
    gjc_mailbox *mailbox = open_box();
    unsigned char *bytes = keep(malloc(GJC_MESSAGE_MAX + 1));
    for (size_t i = 0; i <= GJC_MESSAGE_MAX; i++)
        bytes[i] = (unsigned char)(i * 7 + (i >> 12));
    for (size_t i = 0; i < COUNT(sizes); i++)
        OK(gjc_mailbox_send(mailbox, sizes[i] ? bytes : NULL, sizes[i], NULL, 0, 0, NULL, &err));
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, bytes, GJC_MESSAGE_MAX + 1, NULL, 0, 0, NULL, &err));
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t size;
        gjc_message *message = receive_now(mailbox);
        const char *body = gjc_message_read(message, &size, NULL, NULL);
        CHECK_INT(size, sizes[i]);
        CHECK(memcmp(body, bytes, size) == 0 && body[size] == '\0');
        finish(message);
    }
    expect_none(mailbox);
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_freed_message_goes_back_to_its_place_and_is_counted, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "one", NULL);
    send_text(mailbox, "two", NULL);
    send_text(mailbox, "three", NULL);
    gjc_message *first = receive_now(mailbox);
    gjc_message *second = receive_now(mailbox);
    CHECK_STR(body_of(second), "two");
    CHECK_STR(listed("held"), "2");
    CHECK_INT(deliveries_of(first), 1);
    gjc_message_free(first);
    first = receive_now(mailbox);
    CHECK_INT(sequence_of(first), 1);
    CHECK_INT(deliveries_of(first), 2);

    gjc_mailbox_free(mailbox);
    CHECK_STR(listed("hasReceiver"), "false");
    CHECK_STR(drain(), "three");
    OK(gjc_message_acknowledge(second, &err));
    finish(second);
    CHECK_STR(listed("messages"), "1");
    CHECK_STR(listed("bytes"), "3");
    gjc_message_free(first);
    CHECK_STR(drain(), "one");
}

TEST_EACH(a_key_is_sent_once_even_after_its_segment_is_gone, KINDS)
{
    skip_syncs();
    gjc_mailbox *mailbox = create_box(each);
    CHECK_INT(send_text(mailbox, "one", "key"), 1);
    CHECK_INT(send_text(mailbox, "again", "key"), 1);
    CHECK_INT(send_text(mailbox, padded("large", 300000), "other"), 2);
    CHECK_STR(drain(), "one large");
    CHECK(!exists(segment_path(1)));
    OK(gjc_mailbox_retire(mailbox, 0, &err));
    CHECK_INT(send_text(mailbox, "again", "key"), 1);
    CHECK_STR(drain(), "");
    gjc_mailbox_free(mailbox);
}

TEST(the_last_ten_thousand_keys_are_kept_in_a_file_that_stops_growing)
{
    work_in_memory();
    gjc_mailbox *mailbox = open_box();
    char key[16];
    for (int i = 1; i <= 45000; i++) {
        snprintf(key, sizeof key, "%d", i);
        CHECK(gjc_mailbox_send(mailbox, "", 0, key, 0, 0, NULL, NULL) == GJC_OK);
    }
    for (int i = 35001; i <= 45000; i++) {
        int64_t sequence = 0;
        snprintf(key, sizeof key, "%d", i);
        CHECK(gjc_mailbox_send(mailbox, "", 0, key, 0, 0, &sequence, NULL) == GJC_OK && sequence == i);
    }
    struct stat status;
    CHECK(stat(BOX "/keys", &status) == 0 && status.st_size <= 1 << 20);
    CHECK_INT(send_text(mailbox, "", "1"), 45001);
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_full_mailbox_refuses_until_any_message_is_acknowledged, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    gjc_mailbox *other = open_box();
    send_text(mailbox, "1", NULL);
    OK(gjc_mailbox_configure(other, 3, 10, 0, 0, &err));
    send_text(mailbox, "2", NULL);
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, "123456789", 9, NULL, 0, 0, NULL, &err));
    send_text(mailbox, "12345678", NULL);
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, "", 0, "key", 0, 0, NULL, &err));
    CHECK_STR(gjc_error_details(err),
              "{\"messages\":\"3\",\"bytes\":\"10\",\"mostMessages\":\"3\",\"mostBytes\":\"10\"}");
    gjc_message *held = receive_now(other);
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    finish(receive_now(other));
    CHECK_INT(send_text(mailbox, "4", "key"), 4);
    OK(gjc_mailbox_configure(other, 4, 0, 0, 0, &err));
    CHECK_STR(listed("mostBytes"), "10");
    gjc_message_free(held);
    gjc_mailbox_free(other);
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_retired_mailbox_refuses_sends_and_gives_what_it_has, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    gjc_mailbox *other = open_box();
    send_text(mailbox, "last", NULL);
    OK(gjc_mailbox_retire(other, 0, &err));
    OK(gjc_mailbox_retire(other, 0, &err));
    OK(gjc_mailbox_configure(other, 5, 0, 0, 0, &err));
    FAILS(GJC_ERR_REFUSED, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    gjc_message *message = receive_now(mailbox);
    expect_none(other);
    finish(message);
    FAILS(GJC_ERR_REFUSED, gjc_mailbox_receive(other, -1, &message, &err));
    CHECK_STR(listed("retired"), "true");
    gjc_mailbox_free(other);
    gjc_mailbox_free(mailbox);
}

TEST_EACH(disk_use_follows_the_unacknowledged_messages, KINDS)
{
    skip_syncs();
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "kept", NULL);
    gjc_message *kept = receive_now(mailbox);
    const char *body = padded("passing", 20000);
    for (int i = 0; i < 200; i++) {
        send_text(mailbox, body, NULL);
        finish(receive_now(mailbox));
        CHECK(segment_count() <= 3);
    }
    gjc_message_free(kept);
    CHECK_STR(drain(), "kept");
    CHECK_INT(segment_count(), 1);

    send_text(mailbox, padded("large", 1000000), NULL);
    finish(receive_now(mailbox));
    CHECK_INT(segment_count(), 1);
    CHECK(exists(segment_path(203)));
    gjc_mailbox_free(mailbox);
}

static long calls;

static int count_call(const char *call, const char *path)
{
    (void)path;
    calls += !strstr(call, "alloc");
    return 0;
}

static long calls_on_a_new_handle(void)
{
    calls = 0;
    fault_watch(count_call);
    gjc_mailbox *mailbox = open_box();
    send_text(mailbox, "x", NULL);
    finish(receive_now(mailbox));
    gjc_mailbox_free(mailbox);
    fault_clear();
    return calls;
}

TEST(neither_a_long_queue_nor_a_long_history_costs_calls)
{
    work_in_memory();
    gjc_mailbox *mailbox = create_box(KERNEL);
    calls_on_a_new_handle();
    const long most = calls_on_a_new_handle() + 12;
    for (int i = 0; i < 10000; i++)
        CHECK(gjc_mailbox_send(mailbox, "x", 1, NULL, 0, 0, NULL, NULL) == GJC_OK);
    CHECK(calls_on_a_new_handle() <= most);
    gjc_message *kept = receive_now(mailbox);
    for (int i = 1; i < 10000; i++)
        finish(receive_now(mailbox));
    CHECK(calls_on_a_new_handle() <= most);
    gjc_message_free(kept);
    gjc_mailbox_free(mailbox);
}

TEST(the_kind_of_lock_is_fixed_when_the_mailbox_is_made)
{
    gjc_mailbox *mailbox = create_box(KERNEL);
    FAILS(GJC_ERR_CONFLICT, gjc_mailbox_configure(mailbox, 0, 0, GJC_MAILBOX_LOCK_FILES, 0, &err));
    gjc_mailbox_free(mailbox);

    fault_deny("is_local", NULL, ENOSYS);
    mailbox = open_box();
    FAILS(GJC_ERR_UNSUPPORTED, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    FAILS(GJC_ERR_UNSUPPORTED, gjc_mailbox_receive(mailbox, 0, &(gjc_message *){NULL}, &err));
    CHECK_HAS(gjc_error_message(err), "kernel locks");
    gjc_mailbox_free(mailbox);

    remove_tree("mail");
    mailbox = open_box();
    send_text(mailbox, "one", "key");
    CHECK_STR(listed("locks"), "file");
    CHECK_STR(drain(), "one");
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_send_never_goes_into_a_deleted_mailbox, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "old", NULL);
    remove_tree("mail");
    FAILS(GJC_ERR_NOT_FOUND, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    CHECK(!exists("mail"));
    send_text(mailbox, "new", NULL);
    remove_tree("mail");
    gjc_mailbox_free(create_box(each));
    send_text(mailbox, "newer", NULL);
    CHECK_STR(drain(), "newer");
    gjc_mailbox_free(mailbox);
}

TEST(names_are_any_text_and_are_listed_in_order)
{
    const char *const names[] = {"../up", "A", "a", padded("long", 1024), "é"};
    skip_syncs();
    CHECK(!listed("name"));
    for (size_t i = COUNT(names); i-- > 0;) {
        gjc_mailbox *mailbox = NULL;
        OK(gjc_mailbox_open("mail", names[i], &mailbox, &err));
        CHECK_INT(send_text(mailbox, "x", NULL), 1);
        gjc_mailbox_free(mailbox);
    }
    write_file("mail/unrelated", "");
    make_directories("mail/unfinished.mailbox");
    gjc_value *list = NULL;
    OK(gjc_mailbox_list("mail", &list, &err));
    CHECK_INT(gjc_value_count(list), COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++)
        CHECK_STR(gjc_value_text(gjc_value_member(gjc_value_item(list, i), "name")), names[i]);
    gjc_value_free(list);
}

TEST(mistakes_are_refused_and_touch_nothing)
{
    gjc_mailbox *mailbox = NULL;
    gjc_message *message = NULL;
    FAILS(GJC_ERR_INVALID, gjc_mailbox_open("", "box", &mailbox, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_open("mail", "", &mailbox, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_open("mail", "\xff", &mailbox, &err));
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_open("mail", padded("", 1025), &mailbox, &err));
    mailbox = open_box();
    FAILS(GJC_ERR_INVALID, gjc_mailbox_send(mailbox, NULL, 1, NULL, 0, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_send(mailbox, "", 0, "", 0, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_send(mailbox, "", 0, NULL, GJC_MAILBOX_LOCK_FILES, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_send(mailbox, "", 0, NULL, 0, -2, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_receive(mailbox, -2, &message, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_receive(mailbox, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_configure(mailbox, -1, 0, 0, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_retire(NULL, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_mailbox_watch(mailbox, NULL, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_message_acknowledge(NULL, &err));
    FAILS(GJC_ERR_NOT_FOUND,
          gjc_mailbox_send(mailbox, "", 0, NULL, GJC_MAILBOX_NEED_RECEIVER, 0, NULL, &err));
    CHECK(!body_of(NULL) && sequence_of(NULL) == 0 && !exists("mail"));
    gjc_mailbox_free(mailbox);
    gjc_mailbox_free(NULL);
    gjc_message_free(NULL);
}

static void use_everything(void *kind)
{
    gjc_mailbox *mailbox = create_box(*(int *)kind);
    FAILS(GJC_ERR_TIMEOUT, gjc_mailbox_receive(mailbox, 5, &(gjc_message *){NULL}, &err));
    OK(gjc_mailbox_configure(mailbox, 2, 0, 0, 0, &err));
    send_text(mailbox, "one", "key");
    send_text(mailbox, padded("large", 300000), NULL);
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    flip_byte(segment_path(1), 0);
    CHECK_HAS(listed("error"), "message 1 cannot be read");
    CHECK_STR(drain(), "!1-1 large");
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_small_stack_is_enough, KINDS)
{
    need_local_file_system();
    on_small_stack(use_everything, &each);
}

#define MODEL_SIZE 1500

struct model {
    uint64_t seed;
    int64_t sent;
    gjc_message *held[MODEL_SIZE + 1];
    int64_t deliveries[MODEL_SIZE + 1];
    bool is_gone[MODEL_SIZE + 1];
};

static void receive_as_modelled(struct model *model, gjc_mailbox *mailbox)
{
    int64_t oldest = 1;
    while (oldest <= model->sent && (model->is_gone[oldest] || model->held[oldest]))
        oldest++;
    if (oldest > model->sent) {
        expect_none(mailbox);
        return;
    }
    gjc_message *message = model->held[oldest] = receive_now(mailbox);
    CHECK_INT(sequence_of(message), oldest);
    CHECK_INT(strtol(body_of(message), NULL, 10), oldest);
    CHECK_INT(deliveries_of(message), ++model->deliveries[oldest]);
}

/* Mostly a recent message, so that a few old ones stay held for long. */
static void let_one_go(struct model *model, bool acknowledges)
{
    int64_t chosen = random_below(&model->seed, 8) ? model->sent : random_below(&model->seed, MODEL_SIZE);
    while (chosen > 0 && !model->held[chosen])
        chosen--;
    if (chosen == 0)
        return;
    (acknowledges ? finish : gjc_message_free)(model->held[chosen]);
    model->is_gone[chosen] = acknowledges;
    model->held[chosen] = NULL;
}

TEST_EACH(random_calls_agree_with_a_model, 4)
{
    work_in_memory();
    struct model *model = keep(calloc(1, sizeof *model));
    model->seed = (uint64_t)each + 1;
    gjc_mailbox *handles[] = {create_box(each == 3 ? LOCK_FILES : KERNEL), open_box()};
    while (model->sent < (each == 3 ? MODEL_SIZE / 5 : MODEL_SIZE)) {
        gjc_mailbox **mailbox = &handles[random_below(&model->seed, 2)];
        const uint32_t choice = random_below(&model->seed, 100);
        if (choice < 27) {
            const int size = (int)random_below(&model->seed, choice == 0 ? 400000 : 9000);
            model->sent++;
            CHECK_INT(send_text(*mailbox, padded(text("%d", (int)model->sent), size), NULL), model->sent);
        } else if (choice < 61) {
            receive_as_modelled(model, *mailbox);
        } else if (choice < 98) {
            let_one_go(model, choice < 93);
        } else {
            gjc_mailbox_free(*mailbox);
            *mailbox = open_box();
        }
    }
    int left = 0;
    for (int64_t i = 1; i <= model->sent; i++) {
        left += !model->is_gone[i];
        gjc_message_free(model->held[i]);
    }
    CHECK_STR(listed("messages"), text("%d", left));
    CHECK(!strchr(drain(), '!'));
    CHECK_INT(segment_count(), 1);
    gjc_mailbox_free(handles[0]);
    gjc_mailbox_free(handles[1]);
}
