#include "scenario.h"

#include <gjc/mailbox.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LARGE 300000 /* more than a segment */

static gjc_mailbox *mailbox;
static gjc_message *message;

static void reset(void)
{
    gjc_message_free(message);
    gjc_mailbox_free(mailbox);
    message = NULL;
    mailbox = NULL;
}

/* A party keeps its handle, and with it whatever its system has cached. */
static gjc_mailbox *box(void)
{
    if (!mailbox)
        (void)gjc_mailbox_open("mail", "box", &mailbox, NULL);
    return mailbox;
}

static gjc_status use_other(struct call *call)
{
    reset();
    return gjc_mailbox_open("mail", "other", &mailbox, &call->error);
}

/* MOST_MESSAGES [lock_files] */
static gjc_status configure(struct call *call)
{
    return gjc_mailbox_configure(box(), number(call->words[0]), 0,
                                 call->words[1] ? GJC_MAILBOX_LOCK_FILES : 0, PATIENCE_MS, &call->error);
}

/* TEXT SIZE [KEY]. Answers with the sequence number. */
static gjc_status send_text(struct call *call)
{
    const size_t size = (size_t)number(call->words[1]);
    char *data = calloc(1, size);
    if (!data)
        return plain_failure(call, "allocation");
    memcpy(data, call->words[0], strlen(call->words[0]) + 1);
    data[size - 1] = '.';
    int64_t sequence = 0;
    const gjc_status status =
        gjc_mailbox_send(box(), data, size, call->words[2], 0, PATIENCE_MS, &sequence, &call->error);
    free(data);
    answer(call, "%" PRId64, sequence);
    return status;
}

static gjc_status send_to_receiver(struct call *call)
{
    return gjc_mailbox_send(box(), "", 0, NULL, GJC_MAILBOX_NEED_RECEIVER, PATIENCE_MS, NULL, &call->error);
}

/* TIMEOUT. Keeps the message, and answers with TEXT/DELIVERIES. */
static gjc_status receive(struct call *call)
{
    const gjc_status status = gjc_mailbox_receive(box(), number(call->words[0]), &message, &call->error);
    int64_t deliveries;
    const char *text = gjc_message_read(message, NULL, NULL, &deliveries);
    answer(call, "%s/%" PRId64, text ? text : "", deliveries);
    return status;
}

static gjc_status give_back(struct call *call)
{
    (void)call;
    gjc_message_free(message);
    message = NULL;
    return GJC_OK;
}

static gjc_status acknowledge(struct call *call)
{
    const gjc_status status = gjc_message_acknowledge(message, &call->error);
    give_back(call);
    return status;
}

/* TIMEOUT */
static gjc_status consume(struct call *call)
{
    const gjc_status status = receive(call);
    return status == GJC_OK ? acknowledge(call) : status;
}

/* COUNT. Sends that many, and receives after each. Answers with the sum of the sequence numbers received. */
static gjc_status exchange(struct call *call)
{
    static const char data[7000];
    int64_t sum = 0;
    for (int64_t left = number(call->words[0]); left > 0; left--) {
        int64_t sequence;
        gjc_status status =
            gjc_mailbox_send(box(), data, sizeof data, NULL, 0, PATIENCE_MS, NULL, &call->error);
        if (status == GJC_OK)
            status = gjc_mailbox_receive(box(), PATIENCE_MS, &message, &call->error);
        gjc_message_read(message, NULL, &sequence, NULL);
        if (status != GJC_OK || (status = acknowledge(call)) != GJC_OK)
            return status;
        sum += sequence;
    }
    answer(call, "%" PRId64, sum);
    return GJC_OK;
}

static gjc_status retire(struct call *call)
{
    return gjc_mailbox_retire(box(), PATIENCE_MS, &call->error);
}

/* The mailbox takes the kind of lock that suits the first side. The second must refuse kernel locks unless
 * they reach it, and then both start again with lock files. */
static void create(const struct parties *parties)
{
    must(parties->first, "mailbox.configure 0");
    const struct reply reply = ask(parties->second, "mailbox.configure 0");
    if (!is(reply, "unsupported")) {
        require(reply);
        return;
    }
    must(parties->first, "mailbox.use_other");
    must(parties->second, "mailbox.use_other");
    must(parties->first, "mailbox.configure 0 lock_files");
}

static void require_none(struct party *party, const char *fault)
{
    require_failure(ask(party, "mailbox.consume 0"), "timeout", NULL, fault);
}

/* Each side has the log in its caches when the other overwrites a part of it, with no change of size. */
static void in_turn(const struct parties *parties)
{
    create(parties);
    for (int round = 0; round < 3; round++) {
        require_none(parties->first, "it got an acknowledged message");
        require_none(parties->second, "it got an acknowledged message");
        must(parties->first, "mailbox.send one 10");
        must(parties->second, "mailbox.send two 10");
        require_text(ask(parties->second, "mailbox.consume 0"), "one/1", "the first message");
        require_text(ask(parties->first, "mailbox.consume 0"), "two/1", "the second message");
    }
    require_text(ask(parties->first, "mailbox.send last 10"), "7", "the sequence number");
}

/* A segment grows, appears and is removed after the other side has looked at it or for it. */
static void segments(const struct parties *parties)
{
    create(parties);
    require_none(parties->second, "it got a message that nobody sent");
    must(parties->first, "mailbox.send large %d", LARGE);
    require_text(ask(parties->second, "mailbox.consume 0"), "large/1",
                 "the message that made a segment grow");
    must(parties->first, "mailbox.send small 10");
    must(parties->second, "mailbox.send larger %d", LARGE);
    require_text(ask(parties->first, "mailbox.consume 0"), "small/1", "the message before a seal");
    require_text(ask(parties->first, "mailbox.consume 0"), "larger/1", "the message in a new segment");
    require_none(parties->second, "it got an acknowledged message");
    require_text(ask(parties->second, "mailbox.send last 10"), "4", "the sequence number");
}

/* The file of keys appears and grows after the other side has used it. */
static void keys(const struct parties *parties)
{
    create(parties);
    for (int key = 1; key <= 6; key++) {
        struct party *one = key % 2 ? parties->first : parties->second;
        struct party *other = key % 2 ? parties->second : parties->first;
        const struct reply sent = must(one, "mailbox.send text 10 key%d", key);
        require_text(ask(other, "mailbox.send text 10 key%d", key), sent.text, "the repeated send's number");
    }
}

static void settings(const struct parties *parties)
{
    create(parties);
    must(parties->second, "mailbox.send one 10");
    must(parties->first, "mailbox.configure 1");
    require_failure(ask(parties->second, "mailbox.send two 10"), "limit", NULL, "it sent to a full mailbox");
    must(parties->first, "mailbox.consume 0");
    must(parties->second, "mailbox.send two 10");
    must(parties->first, "mailbox.consume 0");
    must(parties->first, "mailbox.retire");
    require_failure(ask(parties->second, "mailbox.send three 10"), "refused", NULL,
                    "it sent to a retired mailbox");
}

static void held(const struct parties *parties)
{
    create(parties);
    require_failure(ask(parties->second, "mailbox.send_to_receiver"), "not_found", NULL, "it saw a receiver");
    must(parties->second, "mailbox.send one 10");
    must(parties->first, "mailbox.receive 0");
    require_none(parties->second, "it took a live receiver's message");
    must(parties->first, "mailbox.give_back");
    require_text(ask(parties->second, "mailbox.receive 0"), "one/2", "the message that went back");
    require_none(parties->first, "it took a live receiver's message");
    must(parties->second, "mailbox.acknowledge");
    require_none(parties->first, "it got an acknowledged message");
}

static void waking(const struct parties *parties)
{
    create(parties);
    require_failure(ask(parties->second, "mailbox.consume 100"), "timeout", NULL, "it got a message");
    /* With no timeout, only the message can end the wait. */
    begin(parties->second, "mailbox.consume -1");
    must(parties->first, "mailbox.send one 10");
    require_text(finish(parties->second), "one/1", "the awaited message");
}

static void at_once(const struct parties *parties)
{
    create(parties);
    begin(parties->first, "mailbox.exchange 5");
    const struct reply second = ask(parties->second, "mailbox.exchange 5");
    const struct reply first = require(finish(parties->first));
    if (number(first.text) + number(require(second).text) != 10 * 11 / 2)
        conclude(WRONG, "a message was lost, or acknowledged twice");
    require_none(parties->first, "a message was left over");
}

static void killed(const struct parties *parties)
{
    create(parties);
    must(parties->second, "mailbox.send one 10");
    must(parties->first, "mailbox.receive 0");
    kill_party(parties->first);
    require_failure(ask(parties->second, "mailbox.send_to_receiver"), "not_found", "uncertain",
                    "it took a dead receiver for alive");
    require_text(must_take_over(parties->second, "mailbox.consume", "/locks/1.lock"), "one/2",
                 "the dead receiver's message");
    conclude_takeover();
}

static void program(const struct parties *parties)
{
    must(parties->first, "run - gjc-mail configure --messages 2 mail box");
    must(parties->first, "run one gjc-mail send mail box --once key");
    must(parties->first, "run two gjc-mail send mail box");
    must(parties->first, "run - gjc-mail receive mail box --timeout 0");
    must(parties->first, "run - gjc-mail retire mail box");
    must(parties->first, "run - gjc-mail list mail");
    require_text(ask(parties->first, "mailbox.consume 0"), "two/1", "the message that was left");
}

const struct area mailbox_area = {
    (const struct operation[]){{"mailbox.configure", configure},
                               {"mailbox.use_other", use_other},
                               {"mailbox.send", send_text},
                               {"mailbox.send_to_receiver", send_to_receiver},
                               {"mailbox.receive", receive},
                               {"mailbox.give_back", give_back},
                               {"mailbox.acknowledge", acknowledge},
                               {"mailbox.consume", consume},
                               {"mailbox.exchange", exchange},
                               {"mailbox.retire", retire},
                               {0}},
    (const struct scenario[]){
        {"mailbox.in_turn", in_turn, PAIRS},
        {"mailbox.segments", segments, PAIRS},
        {"mailbox.keys", keys, PAIRS},
        {"mailbox.settings", settings, PAIRS},
        {"mailbox.held", held, PAIRS},
        {"mailbox.waking", waking, PAIRS},
        {"mailbox.at_once", at_once, PAIRS},
        {"mailbox.killed", killed, PAIRS},
        {"mailbox.program", program, ALONE},
        {0},
    },
    reset,
};
