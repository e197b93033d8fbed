/* A queue has only a front, whose tickets are on the lock carrier. There is no address that ends with its
 * process, so a notice goes to every waiter in the directory: the kernel reports an unlock of it, also of
 * bytes that were never locked. */
#include "os/darwin/kqueue.h"
#include "os/darwin/lock_carrier.h"
#include "os/posix/byte_locks.h"
#include "os/posix/tickets.h"

static gjc_os_queue on_carrier(gjc_os_queue queue, gjc_os_private_fd *carrier)
{
    queue.directory = gjc_lock_carrier_open(carrier, queue.directory, &queue.name_hash);
    return queue;
}

int64_t gjc_os_queue_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    gjc_os_private_fd carrier = {.is_open = ticket->carrier.is_open, .fd = ticket->carrier.fd};
    const gjc_os_queue tickets = on_carrier(queue, &carrier);
    const int64_t first = tickets.directory < 0 ? 0 : gjc_tickets_first_ahead(tickets, ticket);
    if (!ticket->carrier.is_open)
        gjc_os_private_close(&carrier);
    return first;
}

void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    if (gjc_ticket_is_from_future(ticket))
        gjc_os_queue_leave(queue, ticket, GJC_OS_YOU_ARE_NEXT);
    if (ticket->arrival == 0) {
        gjc_ticket_arrive(ticket);
        if (gjc_os_private_make(&ticket->inbox, gjc_kqueue_new) >= 0 &&
            gjc_kqueue_watch_file(ticket->inbox.fd, queue.directory, NOTE_FUNLOCK) < 0)
            gjc_os_private_close(&ticket->inbox);
    }
    const gjc_os_queue tickets = on_carrier(queue, &ticket->carrier);
    if (tickets.directory >= 0)
        gjc_ticket_renew(tickets, ticket);
}

void gjc_os_queue_wake(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    (void)ticket;
    (void)gjc_os_drop_offset(queue.directory, 0);
}

void gjc_os_queue_leave(gjc_os_queue queue, gjc_os_ticket *ticket, enum gjc_os_notice notice)
{
    (void)notice;
    ticket->reserved = 0;
    if (ticket->arrival == 0)
        return;
    ticket->arrival = 0;
    gjc_os_private_close(&ticket->carrier);
    gjc_os_private_close(&ticket->inbox);
    gjc_os_queue_wake(queue, ticket);
}

enum gjc_os_notice gjc_os_ticket_take_notice(gjc_os_ticket *ticket)
{
    const bool has_notice =
        ticket->inbox.is_open && gjc_kqueue_take(ticket->inbox.fd, &(struct kevent){0}, 1) > 0;
    return has_notice ? GJC_OS_YOUR_TURN : GJC_OS_NO_NOTICE;
}

void gjc_os_ticket_forget(gjc_os_ticket *ticket)
{
    gjc_os_private_close(&ticket->carrier);
    gjc_os_private_close(&ticket->inbox);
    *ticket = (gjc_os_ticket){0};
}
