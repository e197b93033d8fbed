#include "os/system.h"
#include "os/file_clock.h"
#include "os/machine_id.h"
#include "os/posix/launch.h"
#include "os/posix/seam.h"
#include "os/thread.h"

#include <crt_externs.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* The system deletes old files from /tmp, and a group's file that is missing says that the group is empty. */
const char *const gjc_group_places[GJC_GROUP_PLACES] = {"/var/tmp", "/Users/Shared"};

/* The kernel stamps files with the wall clock itself. */
gjc_os_result gjc_os_file_clock(int64_t *now_ns)
{
    *now_ns = gjc_os_wall_clock_ns();
    return 0;
}

size_t gjc_os_processor_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (size_t)count : 1;
}

const char *const *gjc_os_all_variables(void)
{
    static const char *const none[] = {NULL};
    char **variables = *_NSGetEnviron();
    return variables ? (const char *const *)variables : none;
}

/* This is the hardware's IOPlatformUUID. */
gjc_os_result gjc_os_machine_id(char id[GJC_OS_MACHINE_ID_SIZE])
{
    unsigned char bytes[16] = {0};
    int result;
    GJC_OS_CALL(result, "machine_id", NULL, gethostuuid(bytes, &(struct timespec){.tv_sec = 1}));
    if (result < 0)
        return gjc_os_is_unavailable(result) ? 0 : result;
    int length = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        length += snprintf(id + length, (size_t)(GJC_OS_MACHINE_ID_SIZE - length), "%s%02x",
                           i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return length;
}
