/* The names of the waiters' sockets. */
#include "os/linux/queue.h"
#include "os/posix/seam.h"

#include <inttypes.h>
#include <stdio.h>

/* Waiters that arrive in the same microsecond take the following ones. */
#define MOST_TIES 8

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
    for (int ties = 0; result == -EADDRINUSE && ties < MOST_TIES; ties++) {
        ticket->arrival++;
        result = bind_inbox(queue, ticket);
    }
    return result;
}
