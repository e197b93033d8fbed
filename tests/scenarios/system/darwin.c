#include "system.h"

/* Darwin has no filter of system calls for one thread. */
bool system_without_removal(void (*action)(void *), void *argument)
{
    (void)action;
    (void)argument;
    return false;
}
