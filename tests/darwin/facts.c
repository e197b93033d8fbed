#include "facts.h"

int watch(uintptr_t ident, int16_t filter, uint32_t notes)
{
    const int queue = kqueue();
    const struct kevent event = {.ident = ident,
                                 .filter = filter,
                                 .flags = filter == EVFILT_VNODE ? EV_ADD | EV_CLEAR : EV_ADD,
                                 .fflags = notes};
    EXPECT(kevent(queue, &event, 1, NULL, 0, NULL) == 0);
    return queue;
}

bool is_readable(int fd, int timeout_ms)
{
    struct pollfd polled = {.fd = fd, .events = POLLIN};
    return poll(&polled, 1, timeout_ms) == 1 && (polled.revents & POLLIN);
}

int main(void)
{
    const int failed = run_checks(file_facts);
    return failed + run_checks(process_facts) > 0;
}
