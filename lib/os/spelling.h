/* Which spellings of a name lead to one file. */
#ifndef GJC_OS_SPELLING_H
#define GJC_OS_SPELLING_H

enum gjc_os_ignored {
    GJC_OS_IGNORES_CASE = 1 << 0,
    GJC_OS_IGNORES_COMPOSITION = 1 << 1, /* whether an accent is part of its letter, or follows it */
};

/* What the system is known to ignore in the names of a directory, which has an absolute path and need not
 * exist yet. For NULL, what it may ignore anywhere. */
unsigned gjc_os_ignored_in_names(const char *directory);

#endif
