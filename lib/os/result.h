/* What the functions of this layer give: a handle, a count or an answer, or a failure that has a name. */
#ifndef GJC_OS_RESULT_H
#define GJC_OS_RESULT_H

#include <stdbool.h>
#include <stdint.h>

/* The build sets this where the system's handles are wider. Code above this layer must compile either way. */
#ifndef GJC_OS_WORD
#define GJC_OS_WORD int
#endif

/* Negative for a failure, which holds an outcome and the system's own code for it. Never compare two
 * failures: ask gjc_os_is(). */
typedef GJC_OS_WORD gjc_os_result;

/* An open file, directory, process or anything else that can be closed. A function that makes one gives it as
 * its result, so a negative value is no handle. */
typedef GJC_OS_WORD gjc_os_handle;

/* An outcome has a name only if code above this layer acts on it or reports it. */
enum gjc_os_outcome {
    GJC_OS_DONE,       /* not a failure */
    GJC_OS_FAILED,     /* for a reason that has no name here */
    GJC_OS_INVALID,    /* the system rejects an argument */
    GJC_OS_BAD_HANDLE, /* the handle is not open */
    GJC_OS_WOULD_WAIT, /* the call cannot succeed now, and does not wait */

    GJC_OS_UNSUPPORTED,   /* the system or the file system lacks the operation */
    GJC_OS_NO_SUCH_CALL,  /* the kernel lacks the call, or a sandbox pretends that it does */
    GJC_OS_DENIED,        /* permissions or a sandbox forbid it */
    GJC_OS_NOT_PERMITTED, /* it needs ownership or a privilege */
    GJC_OS_READ_ONLY,     /* the file system is mounted read-only */

    GJC_OS_NO_MEMORY,
    GJC_OS_NO_SPACE,       /* the disk or the user's quota is full */
    GJC_OS_NO_HANDLES,     /* this process or the system has too many open */
    GJC_OS_TOO_MANY_LINKS, /* the file cannot get another name */

    GJC_OS_ABSENT, /* the name does not exist */
    GJC_OS_EXISTS, /* the name is taken */
    GJC_OS_NAME_TOO_LONG,
    GJC_OS_NOT_DIRECTORY,
    GJC_OS_IS_DIRECTORY,
    GJC_OS_NOT_EMPTY,   /* the directory has entries */
    GJC_OS_SYMLINK,     /* the path has a symlink that may not be followed, or too many symlinks */
    GJC_OS_UNTRUSTED,   /* the path has a symlink that root may not write through; see os/fs.h */
    GJC_OS_NO_DEVICE,   /* the file is a socket, or a device without a driver */
    GJC_OS_OTHER_MOUNT, /* a rename or link would cross mounts */
    GJC_OS_OUTSIDE,     /* the path leaves the directory that it must stay beneath */
    GJC_OS_IN_USE,      /* the system is using the name, for example as a mount point */
    GJC_OS_STALE,       /* the file was removed or replaced, and can no longer be reached */

    GJC_OS_NO_PROCESS, /* no process has the pid */
    GJC_OS_NO_CHILD,   /* the process is not our child, or has been reaped */
};

/* A failure keeps the system's code in its low bits. Above them is its outcome, or 0 if the code implies it.
 */
#define GJC_OS_CODE_BITS 16

/* A failure that the library found itself. */
#define GJC_OS_FAILURE(outcome) (-((gjc_os_result)(outcome) << GJC_OS_CODE_BITS))

enum gjc_os_outcome gjc_os_outcome_of(gjc_os_result result);

static inline bool gjc_os_is(gjc_os_result result, enum gjc_os_outcome outcome)
{
    return result < 0 && gjc_os_outcome_of(result) == outcome;
}

/* A name on the path is absent, or is not a directory where one is needed. */
static inline bool gjc_os_is_missing(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY);
}

/* The path is missing, or it ends in a loop of symlinks or at a symlink that may not be followed. */
static inline bool gjc_os_is_unresolved(gjc_os_result result)
{
    return gjc_os_is_missing(result) || gjc_os_is(result, GJC_OS_SYMLINK);
}

/* The system's code for a failure, for messages and gjc_error_errno(). One that the library found gets the
 * code that the system uses for that outcome. */
int32_t gjc_os_native_code(gjc_os_result result);

#endif
