#include "os/sync_data.h"

#include "os/seam.h"

#include <fcntl.h>
#include <unistd.h>

gjc_os_result gjc_os_sync_data(gjc_os_handle fd)
{
    GJC_OS_RETURN("sync_data", NULL, fdatasync(fd));
}

void gjc_os_start_sync(int fd)
{
    if (gjc_os_injected("start_sync", NULL) == 0)
        (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}
