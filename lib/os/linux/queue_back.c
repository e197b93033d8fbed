/* The back of a queue. A waiter there has a byte lock that it never renews, at an offset that gives its
 * arrival. The kernel searches an inode's locks one by one, so these are on the directory's parent, where
 * they do not slow the front. They hold nobody up: they only say whom to call next.
 *
 * The waiter listens on a stream socket with room for one connection, and a call is that connection. So each
 * waiter takes exactly one call, and the next call passes over one that is slow or stopped. */
#include "os/fs.h"
#include "os/linux/queue.h"
#include "os/posix/byte_locks.h"
#include "os/posix/seam.h"
#include "os/system.h"

/* How many waiters a call passes over before it leaves the rest to their timers. */
#define MOST_PASSED 256

static int new_stream(void)
{
    GJC_OS_RETURN("socket_new", NULL, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

/* The locks of one name in sibling directories must not share offsets. */
static int64_t first_offset(gjc_os_queue queue)
{
    gjc_os_stat directory;
    return gjc_os_identify(queue.directory, "", &directory) < 0
               ? -1
               : gjc_queue_first_offset(queue.name_hash + directory.inode);
}

static int start_listening(int fd)
{
    GJC_OS_RETURN("socket_listen", NULL, listen(fd, 0));
}

/* Offsets wrap every 12 days, which puts those who arrive then out of order once. */
bool gjc_queue_back_join(gjc_os_queue queue, gjc_os_ticket *ticket)
{
    const int64_t first = first_offset(queue);
    if (first >= 0 && gjc_os_private_open(&ticket->back, queue.directory, "..", GJC_OS_DIRECTORY, 0) >= 0 &&
        gjc_os_private_make(&ticket->inbox, new_stream) >= 0 && gjc_queue_bind(queue, ticket) == 0 &&
        start_listening(ticket->inbox.fd) == 0 &&
        gjc_os_hold_offset(ticket->back.fd, first + ticket->arrival % GJC_QUEUE_OFFSETS) == 0)
        return true;
    gjc_queue_back_leave(ticket);
    return false;
}

void gjc_queue_back_leave(gjc_os_ticket *ticket)
{
    gjc_os_private_close(&ticket->back);
    gjc_os_private_close(&ticket->inbox);
}

bool gjc_queue_back_is_called(const gjc_os_ticket *ticket)
{
    return gjc_os_poll(&ticket->inbox.fd, 1, 0) != 0;
}

static int64_t find_any(const gjc_queue_back *back, int64_t end)
{
    int64_t found;
    return back->passed < end && gjc_os_find_offset(back->parent, back->passed, end, &found) == 1 ? found
                                                                                                  : -1;
}

bool gjc_queue_back_open(gjc_os_queue queue, gjc_queue_back *back)
{
    const int64_t first = first_offset(queue);
    *back = (gjc_queue_back){queue, -1, first, -1, first};
    if (first >= 0 && (back->parent = gjc_os_open(queue.directory, "..", GJC_OS_DIRECTORY, 0)) >= 0)
        back->found = find_any(back, first + GJC_QUEUE_OFFSETS);
    if (back->found < 0)
        gjc_queue_back_close(back);
    return back->found >= 0;
}

void gjc_queue_back_close(const gjc_queue_back *back)
{
    gjc_os_close(back->parent);
}

/* The latest time up to now that the offset can stand for. */
static int64_t arrival_at(const gjc_queue_back *back, int64_t offset)
{
    const int64_t latest = gjc_os_wall_clock_ns() / 1000 + 1000000;
    return latest - ((latest - (offset - back->first_offset)) & (GJC_QUEUE_OFFSETS - 1));
}

static int connect_to(int caller, gjc_os_queue queue, int64_t arrival)
{
    struct sockaddr_un address;
    const socklen_t size = gjc_queue_address(queue, arrival, &address);
    GJC_OS_RETURN("socket_connect", NULL, connect(caller, (const struct sockaddr *)&address, size));
}

bool gjc_queue_back_call(gjc_queue_back *back, int64_t arrival)
{
    const int64_t end = back->first_offset + (arrival ? arrival % GJC_QUEUE_OFFSETS : GJC_QUEUE_OFFSETS);
    const int caller = gjc_os_above_stdio(new_stream());
    bool is_called = false;
    for (int passed = 0; caller >= 0 && !is_called && passed < MOST_PASSED; passed++) {
        int64_t first = back->found >= back->passed && back->found < end ? back->found : find_any(back, end);
        if (first < 0)
            break;
        for (int64_t earlier; (earlier = find_any(back, first)) >= 0;)
            first = earlier;
        is_called = connect_to(caller, back->queue, arrival_at(back, first)) == 0;
        back->passed = first + 1;
    }
    gjc_os_close(caller);
    return is_called;
}
