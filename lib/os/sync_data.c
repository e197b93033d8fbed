#include "os/sync_data.h"

#include "os/seam.h"

#include <unistd.h>

int gjc_os_sync_data(int fd)
{
    GJC_OS_RETURN("sync_data", NULL, fdatasync(fd));
}
