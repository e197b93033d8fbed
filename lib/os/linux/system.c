#include "os/file_clock.h"
#include "os/posix/launch.h"
#include "os/posix/seam.h"
#include "os/spelling.h"
#include "os/thread.h"

#include <sched.h>
#include <time.h>

const char *const gjc_group_places[GJC_GROUP_PLACES] = {"/dev/shm", "/tmp"};

gjc_os_result gjc_os_file_clock(int64_t *now_ns)
{
    struct timespec now = {0};
    int result;
    GJC_OS_CALL(result, "file_clock", NULL, clock_gettime(CLOCK_REALTIME_COARSE, &now));
    *now_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    return result;
}

size_t gjc_os_processor_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (size_t)CPU_COUNT(&allowed);
}

unsigned gjc_os_ignored_in_names(const char *directory)
{
    (void)directory;
    return 0;
}
