/* The front of a queue. A ticket there is a byte lock on the directory. Its offset encodes the name's hash
 * (22 bits), the current period of 131 ms (10 bits), and the ticket's age at the end of that period (30 bits;
 * waiters of over 17 minutes tie). Others search only this period and the last, so a ticket that is not
 * renewed expires.
 *
 * Each waiter also binds a socket named after its arrival, so that a release wakes only the next in line. An
 * arrival is in microseconds on the wall clock, which no time namespace shifts. */
#include "os/linux/queue.h"
#include "os/fd.h"
#include "os/linux/byte_locks.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#define PERIOD_US (INT64_C(1) << 17)
#define PERIODS (INT64_C(1) << 10)
#define AGES (INT64_C(1) << 30)

_Static_assert(PERIODS *AGES == GJC_QUEUE_OFFSETS, "the periods fill a queue's offsets");

/* How many waiters the front should have. */
#define FRONT 8

/* How far arrivals may run ahead of the clock, when many come at once. */
#define MOST_LEAD_US 10000

static int64_t now_us(void)
{
    return gjc_os_wall_clock_ns() / 1000;
}

int64_t gjc_queue_first_offset(uint64_t hash)
{
    /* FNV's high bits hardly depend on a name's last byte, so they are mixed first. */
    return (int64_t)(hash * UINT64_C(0x9E3779B97F4A7C15) >> 42) * GJC_QUEUE_OFFSETS;
}

static int64_t first_offset(gjc_os_queue queue)
{
    return gjc_queue_first_offset(queue.name_hash);
}

/* The offset of a ticket that would arrive at the very end of a period. Older ones lie before it. */
static int64_t last_offset(gjc_os_queue queue, int64_t period)
{
    return first_offset(queue) + (period & (PERIODS - 1)) * AGES + AGES - 1;
}

static int64_t offset_of(gjc_os_queue queue, int64_t period, int64_t arrival)
{
    const int64_t end = (period + 1) * PERIOD_US;
    const int64_t age = arrival < end ? end - arrival : 0;
    return last_offset(queue, period) - (age < AGES ? age : AGES - 1);
}

static int64_t arrival_at(gjc_os_queue queue, int64_t period, int64_t offset)
{
    return (period + 1) * PERIOD_US - (last_offset(queue, period) - offset);
}

/* The earliest arrival between two others, or 0. */
static int64_t first_between(gjc_os_queue queue, int64_t present, int64_t after, int64_t before)
{
    int64_t first = 0;
    for (int64_t period = present - 1; period <= present; period++) {
        const int64_t low = offset_of(queue, period, after + 1);
        int64_t high = offset_of(queue, period, first ? first : before);
        for (int64_t found; low < high && gjc_os_find_offset(queue.directory, low, high, &found) == 1;
             high = found)
            first = arrival_at(queue, period, found);
    }
    return first;
}

int64_t gjc_os_queue_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    int64_t any;
    if (gjc_os_find_offset(queue.directory, first_offset(queue), first_offset(queue) + PERIODS * AGES,
                           &any) != 1)
        return 0;
    const int64_t present = now_us() / PERIOD_US;
    const int64_t skipped = ticket->skipped_period == present ? ticket->skipped : 0;
    const int64_t first =
        first_between(queue, present, skipped, ticket->arrival ? ticket->arrival : INT64_MAX);
    return first > skipped ? first : 0;
}

void gjc_os_ticket_skip(gjc_os_ticket *ticket, int64_t waiter)
{
    ticket->skipped = waiter;
    ticket->skipped_period = now_us() / PERIOD_US;
}

static int new_socket(void)
{
    GJC_OS_RETURN("socket_new", NULL, socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

/* A leading NUL puts the name in the abstract namespace, where it vanishes with its socket. */
socklen_t gjc_queue_address(gjc_os_queue queue, int64_t arrival, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                                "gjc-lock-%016" PRIx64 "-%" PRId64, queue.name_hash, arrival);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int bind_inbox(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    struct sockaddr_un address;
    const socklen_t size = gjc_queue_address(queue, ticket->arrival, &address);
    GJC_OS_RETURN("socket_bind", NULL, bind(ticket->inbox.fd, (const struct sockaddr *)&address, size));
}

int gjc_queue_bind(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    int result = bind_inbox(queue, ticket);
    for (int ties = 0; result == -EADDRINUSE && ties < GJC_QUEUE_MOST_TIES; ties++) {
        ticket->arrival++;
        result = bind_inbox(queue, ticket);
    }
    return result;
}

/* It wakes nobody. A waiter in another network namespace cannot be reached, and could not call us. */
static bool can_reach(int *prober, gjc_os_queue queue, int64_t waiter)
{
    if (*prober < 0)
        *prober = gjc_os_above_stdio(new_socket());
    struct sockaddr_un address;
    const socklen_t size = gjc_queue_address(queue, waiter, &address);
    int result;
    GJC_OS_CALL(result, "socket_connect", NULL, connect(*prober, (const struct sockaddr *)&address, size));
    return result == 0;
}

/* How many more waiters the front has room for. */
static int room_at_front(gjc_os_queue queue)
{
    const int64_t present = now_us() / PERIOD_US;
    /* Each ticket that is found splits its range in two. */
    struct {
        int64_t period, low, high;
    } ranges[FRONT + 2];
    size_t pending = 0;
    for (int64_t period = present - 1; period <= present; period++, pending++) {
        ranges[pending].period = period;
        ranges[pending].high = last_offset(queue, period) + 1;
        ranges[pending].low = ranges[pending].high - AGES;
    }
    int64_t waiters[FRONT];
    int count = 0;
    for (int64_t found; pending > 0 && count < FRONT;) {
        const size_t last = --pending;
        if (ranges[last].low >= ranges[last].high ||
            gjc_os_find_offset(queue.directory, ranges[last].low, ranges[last].high, &found) != 1)
            continue;
        waiters[count++] = arrival_at(queue, ranges[last].period, found);
        ranges[last + 1] = ranges[last];
        ranges[last].high = found;
        ranges[last + 1].low = found + 1;
        pending += 2;
    }
    /* It is enough that one of them will call the back when it leaves. */
    int prober = -1;
    bool is_reachable = count < FRONT / 2;
    for (int i = 0; i < count && !is_reachable; i++)
        is_reachable = can_reach(&prober, queue, waiters[i]);
    gjc_os_close(prober);
    return is_reachable ? FRONT - count : FRONT;
}

/* For a waiter that is not at the front: whether others should get there first. One of them is then called.
 */
static bool belongs_at_back(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    const int room = room_at_front(queue);
    gjc_queue_back back;
    /* With nobody left at the front, nobody would call again. */
    if (room == 0 || room == FRONT || !gjc_queue_back_open(queue, &back))
        return room == 0;
    const bool has_called = gjc_queue_back_call(&back, ticket->arrival);
    gjc_queue_back_close(&back);
    return has_called;
}

/* Calling two makes up for a waiter that died at the front. */
static void refill_front(gjc_os_queue queue)
{
    gjc_queue_back back;
    if (!gjc_queue_back_open(queue, &back))
        return;
    const int room = room_at_front(queue);
    if (room > 0 && gjc_queue_back_call(&back, 0) && room > FRONT / 2)
        (void)gjc_queue_back_call(&back, 0);
    gjc_queue_back_close(&back);
}

static void notify(int sender, gjc_os_queue queue, int64_t waiter, enum gjc_os_notice notice)
{
    if (sender < 0 || waiter == 0)
        return;
    struct sockaddr_un address;
    const socklen_t size = gjc_queue_address(queue, waiter, &address);
    ptrdiff_t ignored;
    GJC_OS_CALL(
        ignored, "socket_send", NULL,
        sendto(sender, &(char){(char)notice}, 1, MSG_NOSIGNAL, (const struct sockaddr *)&address, size));
}

enum gjc_os_notice gjc_os_ticket_take_notice(gjc_os_ticket *ticket)
{
    char notice = GJC_OS_NO_NOTICE;
    ptrdiff_t ignored;
    if (ticket->inbox.is_open && !gjc_os_ticket_is_at_back(ticket))
        GJC_OS_CALL(ignored, "socket_receive", NULL, recv(ticket->inbox.fd, &notice, 1, 0));
    return (enum gjc_os_notice)notice;
}

/* Arrivals in one process never tie, unless the clock is set back. */
void gjc_os_ticket_reserve(gjc_os_ticket *ticket)
{
    static _Atomic uint32_t latest; /* its low bits */
    const int64_t now = now_us();
    uint32_t before = latest;
    do {
        const uint32_t lead = before - (uint32_t)now;
        ticket->reserved = lead < MOST_LEAD_US ? now + lead + 1 : now;
    } while (!atomic_compare_exchange_weak(&latest, &before, (uint32_t)ticket->reserved));
}

void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    const int64_t now = now_us();
    /* After the clock is set back, every later waiter would go first until the clock had caught up. */
    if (ticket->arrival > now + PERIOD_US)
        gjc_os_queue_leave(queue, ticket, GJC_OS_YOU_ARE_NEXT);
    bool needs_inbox = ticket->arrival == 0;
    if (ticket->arrival == 0) {
        if (ticket->reserved == 0 || ticket->reserved > now + MOST_LEAD_US)
            gjc_os_ticket_reserve(ticket);
        ticket->arrival = ticket->reserved;
        ticket->offset = -1;
        if (belongs_at_back(queue, ticket) && gjc_queue_back_join(queue, ticket))
            return;
    } else if (gjc_os_ticket_is_at_back(ticket)) {
        if (!gjc_queue_back_is_called(ticket) && belongs_at_back(queue, ticket))
            return;
        gjc_queue_back_leave(ticket);
        needs_inbox = true;
    }
    if (needs_inbox && gjc_os_private_make(&ticket->inbox, new_socket) >= 0)
        (void)gjc_queue_bind(queue, ticket);
    const int64_t offset = offset_of(queue, now / PERIOD_US, ticket->arrival);
    if (offset == ticket->offset || gjc_os_hold_offset(queue.directory, offset) < 0)
        return;
    if (ticket->offset >= 0)
        (void)gjc_os_drop_offset(queue.directory, ticket->offset);
    ticket->offset = offset;
}

void gjc_os_queue_leave(gjc_os_queue queue, gjc_os_ticket *ticket, enum gjc_os_notice notice)
{
    ticket->reserved = 0;
    if (ticket->arrival == 0)
        return;
    if (gjc_os_ticket_is_at_back(ticket)) {
        ticket->arrival = 0;
        gjc_queue_back_leave(ticket);
        refill_front(queue); /* we may have been called just now */
        return;
    }
    if (ticket->offset >= 0)
        (void)gjc_os_drop_offset(queue.directory, ticket->offset);
    ticket->arrival = 0;
    if (ticket->inbox.is_open)
        notify(ticket->inbox.fd, queue, gjc_os_queue_first_ahead(queue, ticket), notice);
    gjc_os_private_close(&ticket->inbox);
    refill_front(queue);
}

void gjc_os_queue_wake(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    const int64_t first = gjc_os_queue_first_ahead(queue, ticket);
    if (first == 0)
        return;
    const int sender = gjc_os_above_stdio(new_socket());
    notify(sender, queue, first, GJC_OS_YOUR_TURN);
    notify(sender, queue, first_between(queue, now_us() / PERIOD_US, first, INT64_MAX), GJC_OS_YOU_ARE_NEXT);
    gjc_os_close(sender);
}

void gjc_os_ticket_forget(gjc_os_ticket *ticket)
{
    gjc_queue_back_leave(ticket);
    *ticket = (gjc_os_ticket){0};
}
