#include "lock/queue.h"

#include "os/locking.h"
#include "os/system.h"
#include "os/wake.h"

#include <inttypes.h>
#include <stdio.h>

/* An offset has 22 bits of the name's hash, 10 of the period, and 30 for the ticket's age at the period's
 * end. Waiters of over 17 minutes share the first place. */
#define PERIOD_US (INT64_C(1) << 17)
#define PERIODS (INT64_C(1) << 10)
#define AGES (INT64_C(1) << 30)
#define BELL_NAME_SIZE 48

/* Those who arrive in the same microsecond take the following ones. */
#define MOST_TIES 8

static int64_t now_us(void)
{
    return gjc_os_wall_clock_ns() / 1000;
}

static int64_t region_of(const gjc_lock_place *place)
{
    /* FNV's high bits hardly depend on a name's last byte, so they are mixed first. */
    return (int64_t)(place->name_hash * UINT64_C(0x9E3779B97F4A7C15) >> 42) * PERIODS * AGES;
}

/* The offset of a ticket that would arrive at the very end of a period. Older ones lie before it. */
static int64_t last_offset(const gjc_lock_place *place, int64_t period)
{
    return region_of(place) + (period & (PERIODS - 1)) * AGES + AGES - 1;
}

static int64_t offset_of(const gjc_lock_place *place, int64_t period, int64_t arrival)
{
    const int64_t end = (period + 1) * PERIOD_US;
    const int64_t age = arrival < end ? end - arrival : 0;
    return last_offset(place, period) - (age < AGES ? age : AGES - 1);
}

/* The earliest arrival between two others, or 0. */
static int64_t first_between(const gjc_lock_place *place, int64_t present, int64_t after, int64_t before)
{
    int64_t first = 0;
    for (int64_t period = present - 1; period <= present; period++) {
        const int64_t low = offset_of(place, period, after + 1);
        int64_t high = offset_of(place, period, first ? first : before);
        for (int64_t found; low < high && gjc_os_find_offset(place->directory.fd, low, high, &found) == 1;
             high = found)
            first = (period + 1) * PERIOD_US - (last_offset(place, period) - found);
    }
    return first;
}

int64_t gjc_queue_first_ahead(const gjc_lock_queue *queue, const gjc_lock_place *place)
{
    int64_t any;
    if (gjc_os_find_offset(place->directory.fd, region_of(place), region_of(place) + PERIODS * AGES, &any) !=
        1)
        return 0;
    const int64_t present = now_us() / PERIOD_US;
    const int64_t passed = queue->passed_period == present ? queue->passed : 0;
    const int64_t first = first_between(place, present, passed, queue->arrival ? queue->arrival : INT64_MAX);
    return first > passed ? first : 0;
}

void gjc_queue_pass(gjc_lock_queue *queue, int64_t arrival)
{
    queue->passed = arrival;
    queue->passed_period = now_us() / PERIOD_US;
}

static const char *bell_name(char name[BELL_NAME_SIZE], const gjc_lock_place *place, int64_t arrival)
{
    snprintf(name, BELL_NAME_SIZE, "gjc-lock-%016" PRIx64 "-%" PRId64, place->name_hash, arrival);
    return name;
}

static void arrive(gjc_lock_queue *queue, const gjc_lock_place *place, int64_t now)
{
    *queue = (gjc_lock_queue){
        .arrival = now, .offset = -1, .passed = queue->passed, .passed_period = queue->passed_period};
    if (gjc_os_private_make(&queue->bell, gjc_os_bell_new) < 0)
        return;
    char name[BELL_NAME_SIZE];
    while (gjc_os_is(gjc_os_bell_name(queue->bell.fd, bell_name(name, place, queue->arrival)),
                     GJC_OS_ADDRESS_IN_USE) &&
           queue->arrival < now + MOST_TIES)
        queue->arrival++;
}

void gjc_queue_attend(gjc_lock_queue *queue, const gjc_lock_place *place)
{
    const int64_t now = now_us();
    /* After the clock is set back, everybody who comes later would go first until it had caught up. */
    if (queue->arrival > now + MOST_TIES)
        gjc_queue_leave(queue, place, GJC_BELL_SOON);
    if (queue->arrival == 0)
        arrive(queue, place, now);
    const int64_t offset = offset_of(place, now / PERIOD_US, queue->arrival);
    if (offset == queue->offset || gjc_os_hold_offset(place->directory.fd, offset) < 0)
        return;
    if (queue->offset >= 0)
        (void)gjc_os_drop_offset(place->directory.fd, queue->offset);
    queue->offset = offset;
}

static void ring(gjc_os_handle bell, const gjc_lock_place *place, int64_t arrival, char message)
{
    char name[BELL_NAME_SIZE];
    if (bell >= 0 && arrival != 0)
        gjc_os_bell_ring(bell, bell_name(name, place, arrival), message);
}

void gjc_queue_leave(gjc_lock_queue *queue, const gjc_lock_place *place, char message)
{
    if (queue->arrival == 0)
        return;
    if (queue->offset >= 0)
        (void)gjc_os_drop_offset(place->directory.fd, queue->offset);
    queue->arrival = 0;
    if (queue->bell.is_open)
        ring(queue->bell.fd, place, gjc_queue_first_ahead(queue, place), message);
    gjc_os_private_close(&queue->bell);
}

void gjc_queue_announce(const gjc_lock_queue *queue, const gjc_lock_place *place)
{
    const int64_t first = gjc_queue_first_ahead(queue, place);
    if (first == 0)
        return;
    GJC_AUTO_FD const gjc_os_handle bell = gjc_os_bell_new();
    ring(bell, place, first, GJC_BELL_NOW);
    ring(bell, place, first_between(place, now_us() / PERIOD_US, first, INT64_MAX), GJC_BELL_SOON);
}
