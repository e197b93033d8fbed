#include "../host.h"

int32_t host_descriptor(int32_t fd)
{
    return fd;
}
