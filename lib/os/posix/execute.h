/* Trying the paths of a program in turn. It calls nothing itself, so code without a C library can use it. */
#ifndef GJC_OS_POSIX_EXECUTE_H
#define GJC_OS_POSIX_EXECUTE_H

#include <errno.h>
#include <stdbool.h>

/* Searches as execvp() does, but never hands a file to the shell. It gives an errno, as `execute` does. */
static inline int gjc_execute_first(const char *const *programs,
                                    int (*execute)(const void *context, const char *program),
                                    bool (*exists)(const char *program), const void *context)
{
    int failure = ENOENT;
    for (const char *const *program = programs; *program; program++) {
        const int number = execute(context, *program);
        /* A directory that we may not search does not prove that the program is there. */
        if (number == EACCES && (!programs[1] || exists(*program)))
            failure = EACCES;
        /* A broken mount does not prove that the program is absent. */
        const bool is_broken = number == ESTALE || number == ENODEV || number == ETIMEDOUT;
        if (is_broken && failure == ENOENT)
            failure = number;
        if (!is_broken && number != EACCES && number != ENOENT && number != ENOTDIR)
            return number;
    }
    return failure;
}

#endif
