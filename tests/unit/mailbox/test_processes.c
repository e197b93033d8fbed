/* Receivers that die or are stopped, waiting, and many processes at once. */
#include "mail.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

TEST_EACH(a_stopped_receiver_keeps_its_message_and_a_dead_one_loses_it, KINDS)
{
    need_local_file_system();
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "one", NULL);
    send_text(mailbox, "two", NULL);
    const pid_t holder = start_holder();
    CHECK(kill(holder, SIGSTOP) == 0 && wait_for_stop(holder));
    CHECK_STR(drain(), "two");
    FAILS(GJC_ERR_TIMEOUT, gjc_mailbox_receive(mailbox, 100, &(gjc_message *){NULL}, &err));
    kill_to_zombie(holder);
    gjc_message *message = receive_now(mailbox);
    CHECK_STR(body_of(message), "one");
    CHECK_INT(deliveries_of(message), 2);
    finish(message);
    gjc_mailbox_free(mailbox);
    CHECK_STR(drain(), "");
    CHECK(each == KERNEL || !strstr(list_directory(BOX "/locks"), ".lock"));
}

TEST_EACH(a_receiver_that_is_stopped_at_any_call_holds_up_only_its_own_message, KINDS)
{
    work_in_memory();
    for (long nth = 1;; nth++) {
        remove_tree("mail");
        gjc_mailbox *mailbox = create_box(each);
        send_text(mailbox, padded("old", 32000), NULL);
        gjc_message *old = receive_now(mailbox);
        send_text(mailbox, padded("one", 1000), NULL);
        finish(old);
        pid_t child;
        bool *got_one = shared_memory(sizeof *got_one);
        IN_CHILD (child) {
            gjc_message *message = NULL;
            fault_signal_at(NULL, nth, SIGSTOP);
            const gjc_status status = gjc_mailbox_receive(open_box(), 0, &message, NULL);
            CHECK(status == GJC_OK || status == GJC_ERR_TIMEOUT);
            if ((*got_one = status == GJC_OK))
                finish(message);
        }
        const bool is_stopped = wait_for_stop(child);
        OK(gjc_mailbox_send(mailbox, "two", 3, NULL, 0, 0, NULL, &err));
        const char *others = drain();
        CHECK(kill(child, SIGCONT) == 0 && finish_child(child) == 0);
        CHECK_STR(others, *got_one ? "two" : "one two");
        CHECK_STR(drain(), "");
        gjc_mailbox_free(mailbox);
        if (!is_stopped)
            break;
    }
}

TEST_EACH(a_sender_can_require_a_live_receiver, KINDS)
{
    need_local_file_system();
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "one", NULL);
    FAILS(GJC_ERR_NOT_FOUND,
          gjc_mailbox_send(mailbox, "no", 2, NULL, GJC_MAILBOX_NEED_RECEIVER, 0, NULL, &err));
    const pid_t holder = start_holder();
    CHECK_STR(listed("hasReceiver"), "true");
    OK(gjc_mailbox_send(mailbox, "two", 3, NULL, GJC_MAILBOX_NEED_RECEIVER, 0, NULL, &err));
    kill_child(holder);
    FAILS(GJC_ERR_NOT_FOUND,
          gjc_mailbox_send(mailbox, "no", 2, NULL, GJC_MAILBOX_NEED_RECEIVER, 0, NULL, &err));
    if (each == LOCK_FILES) {
        write_file(BOX "/locks/receiver-0.lock", "of unknown origin");
        FAILS(GJC_ERR_UNCERTAIN,
              gjc_mailbox_send(mailbox, "no", 2, NULL, GJC_MAILBOX_NEED_RECEIVER, 0, NULL, &err));
    }
    CHECK_STR(drain(), "one two");
    gjc_mailbox_free(mailbox);
}

TEST(a_message_whose_lock_file_is_gone_cannot_be_acknowledged)
{
    gjc_mailbox *mailbox = create_box(LOCK_FILES);
    send_text(mailbox, "one", NULL);
    gjc_message *message = receive_now(mailbox);
    CHECK(unlink(BOX "/locks/1.lock") == 0);
    FAILS(GJC_ERR_LOCK_LOST, gjc_message_acknowledge(message, &err));
    gjc_message_free(message);
    CHECK_STR(drain(), "one");
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_forked_child_has_the_handle_but_not_the_messages, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "one", NULL);
    gjc_message *message = receive_now(mailbox);
    pid_t child;
    IN_CHILD (child) {
        FAILS(GJC_ERR_STATE, gjc_message_acknowledge(message, &err));
        gjc_message_free(message);
        send_text(mailbox, "two", NULL);
        finish(receive_now(mailbox));
        expect_none(mailbox);
        gjc_mailbox_free(mailbox);
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_STR(listed("held"), "1");
    CHECK_STR(listed("hasReceiver"), "true");
    finish(message);
    gjc_mailbox_free(mailbox);
}

static void open_gate(void *which)
{
    gate_open(which);
}

/* Returns once a child is about to sleep in a receive. It exits with 0 if that gives `status`. */
static pid_t start_waiter(gjc_status status)
{
    gate *sleeps = gate_new();
    pid_t pid;
    IN_CHILD (pid) {
        gjc_message *message = NULL;
        fault_run_at("poll", 1, open_gate, sleeps);
        const int64_t start = now_ms();
        FAILS(status, gjc_mailbox_receive(open_box(), 20000, &message, &err));
        CHECK_MSG(now_ms() - start < 20000, "only the timeout woke it");
    }
    gate_wait(sleeps);
    return pid;
}

TEST_EACH(a_waiter_wakes_for_a_send_a_return_a_death_and_the_end, KINDS)
{
    need_local_file_system();
    gjc_mailbox *mailbox = create_box(each);
    pid_t waiter = start_waiter(GJC_OK);
    send_text(mailbox, "one", NULL);
    CHECK_INT(finish_child(waiter), 0);

    gjc_message *message = receive_now(mailbox);
    waiter = start_waiter(GJC_OK);
    gjc_message_free(message);
    CHECK_INT(finish_child(waiter), 0);

    const pid_t holder = start_holder();
    waiter = start_waiter(GJC_OK);
    kill_child(holder);
    CHECK_INT(finish_child(waiter), 0);

    CHECK_STR(drain(), "one");
    waiter = start_waiter(GJC_ERR_REFUSED);
    OK(gjc_mailbox_retire(mailbox, PATIENT, &err));
    CHECK_INT(finish_child(waiter), 0);
    gjc_mailbox_free(mailbox);
}

static void trigger(void *cancel)
{
    gjc_cancel_trigger(cancel);
}

/* Returns once a child is stopped with the log's lock. With a key that was used, it writes nothing. */
static pid_t start_stopped_sender(const char *key)
{
    pid_t pid;
    IN_CHILD (pid) {
        gjc_mailbox *mailbox = open_box();
        fault_signal_at(key ? "release_slot" : "sync_data", 1, SIGSTOP);
        send_text(mailbox, "slow", key ? key : "new");
        sleep_for_ever();
    }
    CHECK(wait_for_stop(pid));
    return pid;
}

TEST_EACH(a_cancel_ends_both_waits, KINDS)
{
    gjc_mailbox *mailbox = create_box(each);
    send_text(mailbox, "one", NULL);
    CHECK_STR(drain(), "one");
    for (int is_sending = 0; is_sending < 2; is_sending++) {
        gjc_cancel *cancel = NULL;
        OK(gjc_cancel_new(&cancel, &err));
        gjc_mailbox_set_cancel(mailbox, cancel);
        if (is_sending)
            start_stopped_sender(NULL);
        fault_run_at("poll", 1, trigger, cancel);
        FAILS(GJC_ERR_CANCELLED, is_sending ? gjc_mailbox_send(mailbox, "", 0, NULL, 0, -1, NULL, &err)
                                            : gjc_mailbox_receive(mailbox, -1, &(gjc_message *){NULL}, &err));
        fault_clear();
        gjc_cancel_free(cancel);
    }
    gjc_mailbox_free(mailbox);
}

static gjc_watch *watch_box(void)
{
    gjc_watch *watch = NULL;
    gjc_mailbox *mailbox = open_box();
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_mailbox_watch(mailbox, watch, 7, &err));
    gjc_mailbox_free(mailbox);
    return watch;
}

static int take_reports(gjc_watch *watch, int64_t quiet_ms)
{
    int count = 0;
    for (int64_t tag; gjc_watch_next(watch, quiet_ms, &tag, NULL) == GJC_OK; count++)
        CHECK(tag == 7 && count < 100);
    return count;
}

static void wait_for_report(gjc_watch *watch)
{
    int64_t fd;
    OK(gjc_watch_fd(watch, &fd, &err));
    do
        CHECK_INT(poll(&(struct pollfd){.fd = (int)fd, .events = POLLIN}, 1, 20000), 1);
    while (take_reports(watch, 0) == 0);
}

TEST_EACH(an_event_loop_sees_a_mailbox_appear_and_does_not_wake_itself, KINDS)
{
    gjc_watch *watch = watch_box();
    CHECK(!exists("mail"));
    gjc_mailbox *mailbox = create_box(each);
    OK(gjc_mailbox_configure(mailbox, 1, 0, 0, 0, &err));
    send_text(mailbox, "one", NULL);
    wait_for_report(watch);
    gjc_message *message = receive_now(mailbox);
    take_reports(watch, 120);
    expect_none(mailbox);
    FAILS(GJC_ERR_LIMIT, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    if (on_local_file_system())
        CHECK_INT(take_reports(watch, 120), 0);
    finish(message);
    wait_for_report(watch);
    OK(gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    gjc_watch_free(watch);
    gjc_mailbox_free(mailbox);
}

TEST(an_event_loop_learns_when_a_sender_that_wrote_nothing_is_out_of_the_way)
{
    gjc_mailbox *mailbox = create_box(KERNEL);
    send_text(mailbox, "one", "used");
    gjc_watch *watch = watch_box();
    const pid_t sender = start_stopped_sender("used");
    FAILS(GJC_ERR_TIMEOUT, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    take_reports(watch, 50);
    FAILS(GJC_ERR_TIMEOUT, gjc_mailbox_send(mailbox, "", 0, NULL, 0, 20, NULL, &err));
    CHECK_INT(take_reports(watch, 50), 0);
    CHECK(kill(sender, SIGCONT) == 0);
    wait_for_report(watch);
    OK(gjc_mailbox_send(mailbox, "", 0, NULL, 0, 0, NULL, &err));
    gjc_watch_free(watch);
    gjc_mailbox_free(mailbox);
}

TEST_EACH(a_sender_that_is_killed_at_any_call_leaves_no_message_unannounced, KINDS)
{
    work_in_memory();
    gjc_mailbox *mailbox = create_box(each);
    gjc_watch *watch = watch_box();
    send_text(mailbox, "first", NULL);
    CHECK_STR(drain(), "first");
    gate *is_ready = gate_new();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        pid_t child;
        IN_CHILD (child) {
            gjc_mailbox *own = open_box();
            gate_wait(is_ready);
            kill_sweep_arm(&sweep);
            send_text(own, "one", NULL);
        }
        take_reports(watch, 0);
        gate_open(is_ready);
        sweep.killed = finish_child(child) != 0;
        if (strcmp(listed("messages"), "1") == 0)
            wait_for_report(watch);
        CHECK_HAS("one", drain());
    }
    gjc_watch_free(watch);
    gjc_mailbox_free(mailbox);
}

#define SENDERS 4
#define EACH_SENDS 150
#define RECEIVERS 3

struct tally {
    _Atomic pid_t owner[SENDERS * EACH_SENDS + 1]; /* by sequence number */
    _Atomic int body[SENDERS * EACH_SENDS + 1];
    _Atomic bool is_acknowledged[SENDERS * EACH_SENDS + 1];
    _Atomic int sent[SENDERS];
};

static pid_t start_party(struct tally *tally, int party, long fatal_call)
{
    pid_t pid;
    IN_CHILD (pid) {
        gjc_mailbox *mailbox = open_box();
        fault_signal_at(NULL, fatal_call, SIGKILL);
        for (; party < SENDERS && tally->sent[party] < EACH_SENDS; tally->sent[party]++) {
            const char *number = text("%d", 1 + party * EACH_SENDS + tally->sent[party]);
            send_text(mailbox, padded(number, 5000), number);
        }
        for (gjc_message *message; party >= SENDERS;) {
            const gjc_status status = gjc_mailbox_receive(mailbox, PATIENT, &message, &err);
            if (status == GJC_ERR_REFUSED)
                break;
            CHECK_MSG(status == GJC_OK, "%s", gjc_error_message(err));
            const int64_t sequence = sequence_of(message);
            CHECK(sequence <= (int64_t)SENDERS * EACH_SENDS && !tally->is_acknowledged[sequence]);
            tally->owner[sequence] = getpid();
            tally->body[sequence] = (int)strtol(body_of(message), NULL, 10);
            OK(gjc_message_acknowledge(message, &err));
            CHECK_INT(tally->owner[sequence], getpid());
            tally->is_acknowledged[sequence] = true;
            gjc_message_free(message);
        }
    }
    return pid;
}

TEST_EACH(under_random_kills_every_keyed_message_arrives_under_one_number, KINDS)
{
    work_in_memory();
    need_local_file_system();
    gjc_mailbox *mailbox = create_box(each);
    struct tally *tally = shared_memory(sizeof *tally);
    uint64_t seed = 5;
    pid_t pids[SENDERS + RECEIVERS];
    for (int party = 0; party < SENDERS + RECEIVERS; party++)
        pids[party] = start_party(tally, party, 1 + random_below(&seed, 1500));
    for (int left = SENDERS + RECEIVERS; left > 0;) {
        int status;
        const pid_t ended = wait(&status);
        int party = 0;
        while (party < SENDERS + RECEIVERS - 1 && pids[party] != ended)
            party++;
        CHECK(pids[party] == ended && (status == 0 || WIFSIGNALED(status)));
        if (status != 0)
            pids[party] = start_party(tally, party, 1 + random_below(&seed, 1500));
        else if (--left == RECEIVERS)
            OK(gjc_mailbox_retire(mailbox, PATIENT, &err));
    }
    int last[SENDERS] = {0};
    for (int sequence = 1; sequence <= SENDERS * EACH_SENDS; sequence++) {
        const int index = tally->body[sequence] - 1;
        CHECK(index >= 0);
        CHECK_INT(index % EACH_SENDS, last[index / EACH_SENDS]++);
    }
    gjc_mailbox_free(mailbox);
}

TEST_EACH(senders_that_start_together_make_one_mailbox_and_share_no_number, KINDS)
{
    work_in_memory();
    _Atomic int *uses = shared_memory((SENDERS * EACH_SENDS + 1) * sizeof *uses);
    pid_t pids[SENDERS];
    for (int sender = 0; sender < SENDERS; sender++) {
        IN_CHILD (pids[sender]) {
            gjc_mailbox *mailbox = each == KERNEL ? open_box() : create_box(each);
            for (int i = 0; i < EACH_SENDS; i++)
                CHECK_INT(++uses[send_text(mailbox, padded("x", 3000), NULL)], 1);
        }
    }
    for (int sender = 0; sender < SENDERS; sender++)
        CHECK_INT(finish_child(pids[sender]), 0);
    CHECK_INT(strlen(drain()), 2 * SENDERS * EACH_SENDS - 1);
}

static void *acknowledge(void *message)
{
    const gjc_status status = gjc_message_acknowledge(message, NULL);
    gjc_message_free(message);
    return status == GJC_OK ? NULL : &err;
}

TEST(messages_can_be_acknowledged_on_other_threads)
{
    work_in_memory();
    gjc_mailbox *mailbox = open_box();
    pthread_t threads[60];
    for (size_t i = 0; i < COUNT(threads); i++) {
        send_text(mailbox, padded("x", 50000), NULL);
        CHECK(pthread_create(&threads[i], NULL, acknowledge, receive_now(mailbox)) == 0);
    }
    gjc_mailbox_free(mailbox);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *failure;
        CHECK(pthread_join(threads[i], &failure) == 0 && !failure);
    }
    CHECK_STR(drain(), "");
}
