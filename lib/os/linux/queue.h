/* What the front of a queue (queue.c) and its back (queue_back.c) share. */
#ifndef GJC_OS_LINUX_QUEUE_H
#define GJC_OS_LINUX_QUEUE_H

#include "os/posix/tickets.h"

#include <sys/socket.h>
#include <sys/un.h>

/* The name of a waiter's socket. Sockets of different types have separate names. */
socklen_t gjc_queue_address(gjc_os_queue queue, int64_t arrival, struct sockaddr_un *address);

/* Binds the ticket's socket, and may put its arrival a little later. Gives 0 or a failure. */
int gjc_queue_bind(gjc_os_queue queue, gjc_os_ticket *ticket);

/* Puts a ticket that has only its arrival at the back. Gives false if that cannot be done here. */
bool gjc_queue_back_join(gjc_os_queue queue, gjc_os_ticket *ticket);
void gjc_queue_back_leave(gjc_os_ticket *ticket);
bool gjc_queue_back_is_called(const gjc_os_ticket *ticket);

/* A look at the back by anyone. The first gives whether a waiter is there, and otherwise needs no close. The
 * second calls the first waiter that was not called yet, of those before `arrival`, and gives whether it did.
 */
typedef struct gjc_queue_back {
    gjc_os_queue queue;
    int parent;
    int64_t first_offset;
    int64_t found;  /* the offset of some waiter, or -1 */
    int64_t passed; /* the offset before which all were called */
} gjc_queue_back;

bool gjc_queue_back_open(gjc_os_queue queue, gjc_queue_back *back);
bool gjc_queue_back_call(gjc_queue_back *back, int64_t arrival);
void gjc_queue_back_close(const gjc_queue_back *back);

#endif
