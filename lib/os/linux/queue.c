/* The front of a queue. Its tickets are byte locks on the lock's directory. Each waiter also binds a socket
 * named after its arrival, so that a release wakes only the next in line. */
#include "os/linux/queue.h"
#include "os/fd.h"
#include "os/posix/byte_locks.h"
#include "os/posix/seam.h"

int64_t gjc_os_queue_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    return gjc_tickets_first_ahead(queue, ticket);
}

static int new_socket(void)
{
    GJC_OS_RETURN("socket_new", NULL, socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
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
    int64_t waiters[GJC_QUEUE_FRONT];
    const int count = gjc_tickets_list(queue, waiters);
    /* It is enough that one of them will call the back when it leaves. */
    int prober = -1;
    bool is_reachable = count < GJC_QUEUE_FRONT / 2;
    for (int i = 0; i < count && !is_reachable; i++)
        is_reachable = can_reach(&prober, queue, waiters[i]);
    gjc_os_close(prober);
    return is_reachable ? GJC_QUEUE_FRONT - count : GJC_QUEUE_FRONT;
}

/* For a waiter that is not at the front: whether others should get there first. One of them is then called.
 */
static bool belongs_at_back(gjc_os_queue queue, const gjc_os_ticket *ticket)
{
    const int room = room_at_front(queue);
    gjc_queue_back back;
    /* With nobody left at the front, nobody would call again. */
    if (room == 0 || room == GJC_QUEUE_FRONT || !gjc_queue_back_open(queue, &back))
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
    if (room > 0 && gjc_queue_back_call(&back, 0) && room > GJC_QUEUE_FRONT / 2)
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

void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    if (gjc_ticket_is_from_future(ticket))
        gjc_os_queue_leave(queue, ticket, GJC_OS_YOU_ARE_NEXT);
    bool needs_inbox = ticket->arrival == 0;
    if (ticket->arrival == 0) {
        gjc_ticket_arrive(ticket);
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
    gjc_ticket_renew(queue, ticket);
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
    notify(sender, queue, gjc_tickets_next_after(queue, first), GJC_OS_YOU_ARE_NEXT);
    gjc_os_close(sender);
}

void gjc_os_ticket_forget(gjc_os_ticket *ticket)
{
    gjc_queue_back_leave(ticket);
    *ticket = (gjc_os_ticket){0};
}
