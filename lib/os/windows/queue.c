/* A queue is a table in named shared memory, which lasts while anyone waits. Each waiter has a row there and
 * a named event. All who have a row are at the front. The names belong to one logon session.
 *
 * A race over a row can cost a waiter its turn or its notice, and nothing else: the lock does not rely on the
 * queue. */
#include "os/system.h"
#include "os/waiting.h"
#include "os/windows/file.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#define ROWS 1024
#define EXPIRY_US 300000
#define SKIP_US 130000
#define MOST_TIES 16
#define NAME_SIZE 96

struct row {
    _Atomic int64_t arrival; /* 0 if the row is free */
    _Atomic int64_t renewed;
    atomic_int notice;
};

struct table {
    struct row rows[ROWS];
};

/* The monotonic clock is the same in every process. */
static int64_t now_us(void)
{
    return gjc_os_monotonic_ns() / 1000;
}

/* Gives NULL if there is no table, which nobody then waits in. */
static struct table *open_table(gjc_os_queue queue, bool creates, gjc_os_handle *section)
{
    gjc_os_stat directory;
    char name[NAME_SIZE];
    *section = -1;
    if (gjc_win_identify(queue.directory, &directory) < 0)
        return NULL;
    snprintf(name, sizeof name, "Local\\gjc-queue-%" PRIx64 "-%" PRIx64 "-%" PRIx64, directory.device,
             directory.inode, queue.name_hash);
    *section = GJC_WIN_MAKE("open_queue", NULL,
                            creates ? CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                                         sizeof(struct table), name)
                                    : OpenFileMappingA(FILE_MAP_WRITE, FALSE, name));
    struct table *table =
        *section < 0 ? NULL : MapViewOfFile(gjc_win_handle(*section), FILE_MAP_WRITE, 0, 0, sizeof *table);
    if (!table) {
        gjc_os_close(*section);
        *section = -1;
    }
    return table;
}

static void close_table(const struct table *table, gjc_os_handle section)
{
    if (table)
        UnmapViewOfFile(table);
    gjc_os_close(section);
}

/* The row of the earliest live waiter between two arrivals, or NULL. */
static struct row *first_between(struct table *table, int64_t after, int64_t before)
{
    const int64_t now = now_us();
    struct row *first = NULL;
    for (size_t i = 0; table && i < ROWS; i++) {
        struct row *row = &table->rows[i];
        const int64_t arrival = row->arrival;
        if (arrival > after && arrival < before && now - row->renewed < EXPIRY_US) {
            first = row;
            before = arrival;
        }
    }
    return first;
}

static void name_inbox(gjc_os_queue queue, int64_t arrival, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "Local\\gjc-waiter-%" PRIx64 "-%" PRIx64, queue.name_hash, (uint64_t)arrival);
}

static void notify(gjc_os_queue queue, struct row *row, enum gjc_os_notice notice)
{
    char name[NAME_SIZE];
    if (!row)
        return;
    if (row->notice != GJC_OS_YOUR_TURN)
        row->notice = (int)notice;
    name_inbox(queue, row->arrival, name);
    const gjc_os_handle inbox = GJC_WIN_MAKE("notify", NULL, OpenEventA(EVENT_MODIFY_STATE, FALSE, name));
    if (inbox >= 0)
        gjc_os_event_set(inbox);
    gjc_os_close(inbox);
}

/* The event's name makes the arrival unique. */
static void make_inbox(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    for (int ties = 0; ties < MOST_TIES; ties++, ticket->arrival++) {
        char name[NAME_SIZE];
        name_inbox(queue, ticket->arrival, name);
        const gjc_os_handle inbox = GJC_WIN_MAKE("inbox_new", NULL, CreateEventA(NULL, TRUE, FALSE, name));
        if (inbox < 0 || GetLastError() != ERROR_ALREADY_EXISTS) {
            ticket->inbox = (gjc_os_private_fd){.is_open = inbox >= 0, .fd = inbox};
            return;
        }
        gjc_os_close(inbox);
    }
}

/* `offset` is the index of the ticket's row, which another may have taken once it had expired. */
static struct row *own_row(const gjc_os_ticket *ticket)
{
    struct table *table = ticket->table;
    return table && table->rows[ticket->offset].arrival == ticket->arrival ? &table->rows[ticket->offset]
                                                                           : NULL;
}

static void take_row(gjc_os_ticket *ticket, int64_t now)
{
    struct table *table = ticket->table;
    for (int64_t i = 0; table && i < ROWS; i++) {
        struct row *row = &table->rows[i];
        int64_t renewed = row->renewed;
        if (now - renewed >= EXPIRY_US && atomic_compare_exchange_strong(&row->renewed, &renewed, now)) {
            row->notice = GJC_OS_NO_NOTICE;
            row->arrival = ticket->arrival;
            ticket->offset = i;
            return;
        }
    }
}

void gjc_os_ticket_reserve(gjc_os_ticket *ticket)
{
    static _Atomic int64_t latest;
    const int64_t now = now_us();
    int64_t before = latest;
    do
        ticket->reserved = now > before ? now : before + 1;
    while (!atomic_compare_exchange_weak(&latest, &before, ticket->reserved));
}

void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    if (ticket->arrival == 0) {
        if (ticket->reserved == 0)
            gjc_os_ticket_reserve(ticket);
        ticket->arrival = ticket->reserved;
        ticket->offset = 0;
        ticket->table = open_table(queue, true, &ticket->carrier.fd);
        make_inbox(queue, ticket);
    }
    struct row *row = own_row(ticket);
    if (row)
        row->renewed = now_us();
    else
        take_row(ticket, now_us());
}

int64_t gjc_os_queue_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    gjc_os_handle section = -1;
    struct table *opened = ticket->table ? NULL : open_table(queue, false, &section);
    const int64_t skipped = ticket->skipped_period == now_us() / SKIP_US ? ticket->skipped : 0;
    const struct row *first = first_between(opened ? opened : ticket->table, skipped,
                                            ticket->arrival ? ticket->arrival : INT64_MAX);
    const int64_t arrival = first ? first->arrival : 0;
    close_table(opened, section);
    return arrival;
}

void gjc_os_queue_leave(gjc_os_queue queue, gjc_os_ticket *ticket, enum gjc_os_notice notice)
{
    ticket->reserved = 0;
    if (ticket->arrival == 0)
        return;
    struct row *row = own_row(ticket);
    if (row) {
        row->arrival = 0;
        row->renewed = 0;
    }
    notify(queue, first_between(ticket->table, 0, INT64_MAX), notice);
    gjc_os_ticket_forget(ticket);
}

void gjc_os_queue_wake(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    (void)ticket;
    gjc_os_handle section;
    struct table *table = open_table(queue, false, &section);
    struct row *first = first_between(table, 0, INT64_MAX);
    struct row *second = first ? first_between(table, first->arrival, INT64_MAX) : NULL;
    notify(queue, first, GJC_OS_YOUR_TURN);
    notify(queue, second != first ? second : NULL, GJC_OS_YOU_ARE_NEXT);
    close_table(table, section);
}

enum gjc_os_notice gjc_os_ticket_take_notice(gjc_os_ticket *ticket)
{
    if (ticket->inbox.is_open)
        ResetEvent(gjc_win_handle(ticket->inbox.fd));
    struct row *row = own_row(ticket);
    return row ? (enum gjc_os_notice)atomic_exchange(&row->notice, GJC_OS_NO_NOTICE) : GJC_OS_NO_NOTICE;
}

void gjc_os_ticket_skip(gjc_os_ticket *ticket, int64_t waiter)
{
    ticket->skipped = waiter;
    ticket->skipped_period = now_us() / SKIP_US;
}

void gjc_os_ticket_forget(gjc_os_ticket *ticket)
{
    if (ticket->table)
        close_table(ticket->table, ticket->carrier.fd);
    gjc_os_private_close(&ticket->inbox);
    *ticket = (gjc_os_ticket){0};
}
