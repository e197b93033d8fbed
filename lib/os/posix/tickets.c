/* A ticket's offset encodes the name's hash (22 bits), the current period of 131 ms (10 bits), and the
 * ticket's age at the end of that period (30 bits; waiters of over 17 minutes tie). Others search only this
 * period and the last, so a ticket that is not renewed expires.
 *
 * An arrival is in microseconds on the wall clock, which no time namespace shifts. */
#include "os/posix/tickets.h"

#include "os/posix/byte_locks.h"
#include "os/system.h"

#include <stdatomic.h>

#define PERIOD_US (INT64_C(1) << 17)
#define PERIODS (INT64_C(1) << 10)
#define AGES (INT64_C(1) << 30)
_Static_assert(PERIODS *AGES == GJC_QUEUE_OFFSETS, "the periods fill a queue's offsets");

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

int64_t gjc_tickets_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket)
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

int64_t gjc_tickets_next_after(gjc_os_queue queue, int64_t waiter)
{
    return first_between(queue, now_us() / PERIOD_US, waiter, INT64_MAX);
}

int gjc_tickets_list(gjc_os_queue queue, int64_t waiters[GJC_QUEUE_FRONT])
{
    const int64_t present = now_us() / PERIOD_US;
    /* Each ticket that is found splits its range in two. */
    struct {
        int64_t period, low, high;
    } ranges[GJC_QUEUE_FRONT + 2];
    size_t pending = 0;
    for (int64_t period = present - 1; period <= present; period++, pending++) {
        ranges[pending].period = period;
        ranges[pending].high = last_offset(queue, period) + 1;
        ranges[pending].low = ranges[pending].high - AGES;
    }
    int count = 0;
    for (int64_t found; pending > 0 && count < GJC_QUEUE_FRONT;) {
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
    return count;
}

bool gjc_ticket_is_from_future(const gjc_os_ticket *ticket)
{
    return ticket->arrival > now_us() + PERIOD_US;
}

void gjc_ticket_arrive(gjc_os_ticket *ticket)
{
    if (ticket->reserved == 0 || ticket->reserved > now_us() + MOST_LEAD_US)
        gjc_os_ticket_reserve(ticket);
    ticket->arrival = ticket->reserved;
    ticket->offset = -1;
}

void gjc_ticket_renew(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    const int64_t offset = offset_of(queue, now_us() / PERIOD_US, ticket->arrival);
    if (offset == ticket->offset || gjc_os_hold_offset(queue.directory, offset) < 0)
        return;
    if (ticket->offset >= 0)
        (void)gjc_os_drop_offset(queue.directory, ticket->offset);
    ticket->offset = offset;
}
