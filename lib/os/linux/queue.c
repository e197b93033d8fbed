/* A ticket is a byte lock on the directory. Its offset encodes the name's hash (22 bits), the current period
 * of 131 ms (10 bits), and the ticket's age at the end of that period (30 bits; waiters of over 17 minutes
 * tie). Others search only this period and the last, so a ticket that is not renewed expires.
 *
 * Each waiter also binds a socket named after its arrival, so that a release wakes only the next in line. An
 * arrival is in microseconds on the wall clock, which no time namespace shifts. */
#include "os/fd.h"
#include "os/linux/byte_locks.h"
#include "os/posix/seam.h"
#include "os/system.h"
#include "os/waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PERIOD_US (INT64_C(1) << 17)
#define PERIODS (INT64_C(1) << 10)
#define AGES (INT64_C(1) << 30)

/* Waiters that arrive in the same microsecond take the following ones. */
#define MOST_TIES 8

static int64_t now_us(void)
{
    return gjc_os_wall_clock_ns() / 1000;
}

static int64_t first_offset(gjc_os_queue queue)
{
    /* FNV's high bits hardly depend on a name's last byte, so they are mixed first. */
    return (int64_t)(queue.name_hash * UINT64_C(0x9E3779B97F4A7C15) >> 42) * PERIODS * AGES;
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

/* The earliest arrival between two others, or 0. */
static int64_t first_between(gjc_os_queue queue, int64_t present, int64_t after, int64_t before)
{
    int64_t first = 0;
    for (int64_t period = present - 1; period <= present; period++) {
        const int64_t low = offset_of(queue, period, after + 1);
        int64_t high = offset_of(queue, period, first ? first : before);
        for (int64_t found; low < high && gjc_os_find_offset(queue.directory, low, high, &found) == 1;
             high = found)
            first = (period + 1) * PERIOD_US - (last_offset(queue, period) - found);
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
static socklen_t address_of(gjc_os_queue queue, int64_t arrival, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                                "gjc-lock-%016" PRIx64 "-%" PRId64, queue.name_hash, arrival);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int bind_inbox(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    struct sockaddr_un address;
    const socklen_t size = address_of(queue, ticket->arrival, &address);
    GJC_OS_RETURN("socket_bind", NULL, bind(ticket->inbox.fd, (const struct sockaddr *)&address, size));
}

static void notify(int sender, gjc_os_queue queue, int64_t waiter, enum gjc_os_notice notice)
{
    if (sender < 0 || waiter == 0)
        return;
    struct sockaddr_un address;
    const socklen_t size = address_of(queue, waiter, &address);
    ptrdiff_t ignored;
    GJC_OS_CALL(
        ignored, "socket_send", NULL,
        sendto(sender, &(char){(char)notice}, 1, MSG_NOSIGNAL, (const struct sockaddr *)&address, size));
}

enum gjc_os_notice gjc_os_ticket_take_notice(gjc_os_ticket *ticket)
{
    char notice = GJC_OS_NO_NOTICE;
    ptrdiff_t ignored;
    if (ticket->inbox.is_open)
        GJC_OS_CALL(ignored, "socket_receive", NULL, recv(ticket->inbox.fd, &notice, 1, 0));
    return (enum gjc_os_notice)notice;
}

void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    const int64_t now = now_us();
    /* After the clock is set back, every later waiter would go first until the clock had caught up. */
    if (ticket->arrival > now + MOST_TIES)
        gjc_os_queue_leave(queue, ticket, GJC_OS_YOU_ARE_NEXT);
    if (ticket->arrival == 0) {
        ticket->arrival = now;
        ticket->offset = -1;
        if (gjc_os_private_make(&ticket->inbox, new_socket) >= 0)
            while (bind_inbox(queue, ticket) == -EADDRINUSE && ticket->arrival < now + MOST_TIES)
                ticket->arrival++;
    }
    const int64_t offset = offset_of(queue, now / PERIOD_US, ticket->arrival);
    if (offset == ticket->offset || gjc_os_hold_offset(queue.directory, offset) < 0)
        return;
    if (ticket->offset >= 0)
        (void)gjc_os_drop_offset(queue.directory, ticket->offset);
    ticket->offset = offset;
}

void gjc_os_queue_leave(gjc_os_queue queue, gjc_os_ticket *ticket, enum gjc_os_notice notice)
{
    if (ticket->arrival == 0)
        return;
    if (ticket->offset >= 0)
        (void)gjc_os_drop_offset(queue.directory, ticket->offset);
    ticket->arrival = 0;
    if (ticket->inbox.is_open)
        notify(ticket->inbox.fd, queue, gjc_os_queue_first_ahead(queue, ticket), notice);
    gjc_os_private_close(&ticket->inbox);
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
    gjc_os_private_close(&ticket->inbox);
    *ticket = (gjc_os_ticket){0};
}
