/* What the keeper's program and the library agree on. */
#ifndef GJC_OS_WINDOWS_KEEPER_H
#define GJC_OS_WINDOWS_KEEPER_H

#include <stdint.h>

/* A process that the library ends gets this exit code, plus the number of the signal. */
#define GJC_WIN_SIGNALLED 0xE0676A00U
#define GJC_WIN_KILL 9

/* The keeper's command line ends with these, each as a space and a decimal number. */
enum gjc_win_keeper_argument {
    GJC_KEEPER_CALLER,   /* a handle of that process */
    GJC_KEEPER_READY,    /* an event, which the keeper sets once its job exists */
    GJC_KEEPER_DETACHED, /* an event, which the caller sets once the group may outlive it */
    GJC_KEEPER_ARGUMENTS
};

#define GJC_WIN_GROUP_NAME_SIZE 64

/* Any process can find a group's job by its keeper's pid and start. It calls no C library. */
static inline void gjc_win_group_name(uint64_t keeper, uint64_t ticks, char name[GJC_WIN_GROUP_NAME_SIZE])
{
    for (const char *prefix = "Global\\gjc-group-"; *prefix; prefix++)
        *name++ = *prefix;
    for (int digit = 0; digit < 32; digit++)
        *name++ = "0123456789abcdef"[(digit < 16 ? keeper : ticks) >> (60 - 4 * (digit % 16)) & 15];
    *name = '\0';
}

#endif
