/* Flags that only the library passes, beside the public GJC_FILE_ ones. */
#ifndef GJC_FILE_FLAGS_H
#define GJC_FILE_FLAGS_H

#include <gjc/file.h>

enum {
    GJC_FILE_STABLE = 1 << 16,     /* read until two passes agree */
    GJC_FILE_LOCKED = 1 << 17,     /* the caller's lock keeps other writers of this name away */
    GJC_FILE_EXACT_MODE = 1 << 18, /* whatever the umask */
    GJC_FILE_NO_REPLACE = 1 << 19,
    GJC_FILE_IN_PLACE = 1 << 20, /* never move a whole tree aside */
    GJC_FILE_FOLLOW = 1 << 21,   /* write through a symlink, as gjc_file_follow() finds its target */
    GJC_FILE_FRESH = 1 << 22,    /* take nothing over from the file that is replaced, and do not look at it */
    GJC_FILE_LOCAL = 1 << 23,    /* the caller knows that lookups on this mount are current */
};

#endif
