/* When a file's timestamp can be trusted to reveal the next change. Two changes within one tick of the file
 * system's clock get the same time. */
#ifndef GJC_BASE_TIMESTAMP_H
#define GJC_BASE_TIMESTAMP_H

#include <stdint.h>

#define GJC_TIMESTAMP_COARSEST_TICK_NS INT64_C(2000000000) /* FAT's */

/* No call tells a file system's resolution, so this is the coarsest one that could have produced the time. */
static inline int64_t gjc_timestamp_tick(int64_t time_ns)
{
    const int64_t second = 1000000000;
    int64_t tick = 1;
    while (tick < second && time_ns % (tick * 10) == 0)
        tick *= 10;
    return tick == second ? GJC_TIMESTAMP_COARSEST_TICK_NS : tick;
}

/* Once gjc_os_file_clock() has reached the result, any change to the file gets a time other than `time_ns`.
 * Read that clock before the file's times. `tick_ns` is gjc_timestamp_tick(), or more as a margin for another
 * machine's clock. */
static inline int64_t gjc_timestamp_settles_at(int64_t time_ns, int64_t tick_ns)
{
    return time_ns < INT64_MAX - tick_ns ? time_ns + tick_ns : INT64_MAX;
}

#endif
