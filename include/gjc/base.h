/* Statuses, errors, cancelling and reports: what every area of libgjc shares.
 *
 * Conventions of the whole interface:
 *  - A call that can fail returns a gjc_status and ends with `gjc_error **error`. Pass NULL to ignore the
 *    error. Otherwise *error is set on failure, and only then; free it with gjc_error_free().
 *  - Results are set only on success. What a failure must still tell is in gjc_error_details().
 *  - Any such call may return GJC_ERR_INVALID, GJC_ERR_NO_MEMORY and, if it reaches the system,
 *    GJC_ERR_PERMISSION or GJC_ERR_IO. Each function names what else it returns.
 *  - Each handle has one _free function, which accepts NULL. A getter lends its string for as long as the
 *    handle lives, and answers NULL, 0 or its stated "none" for a NULL handle or an index out of range.
 *    A string returned through `char **` is the caller's, to be freed with gjc_string_free().
 *  - Unless it says otherwise, only a call that takes `timeout_ms` waits for another process: 0 tries once,
 *    -1 waits for ever.
 *  - Different handles may be used from different threads at once; one handle from any thread, one at a time.
 *    pthread_cancel() takes effect only after a call has returned. To end a wait, attach a gjc_cancel.
 *  - A relative path is taken from the working directory at the moment of the call that receives it, also
 *    when that call is a setter. An empty path is GJC_ERR_INVALID.
 *  - A directory that the first write creates, such as a store or a ledger, is read as empty until then. A
 *    dangling symlink on the way to it is GJC_ERR_IO. To insist that it exists, call gjc_root_open() on it.
 *  - Root changes nothing through another user's symlink, unless the link leads into a directory or to a
 *    file of that user's. The call returns GJC_ERR_REFUSED instead.
 *  - Paths are bytes; other text is UTF-8. In JSON, 64-bit values are decimal strings, and a path's byte that
 *    is not UTF-8 is written as U+0000 followed by two hex digits.
 */
#ifndef GJC_BASE_H
#define GJC_BASE_H

#include <stddef.h>
#include <stdint.h>

#define GJC_VERSION_MAJOR 1
#define GJC_VERSION_MINOR 1
#define GJC_VERSION_PATCH 0
#define GJC_VERSION "1.1.0"

#if !defined(GJC_API) && defined(_WIN32)
#define GJC_API
#elif !defined(GJC_API)
#define GJC_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t gjc_status;

#define GJC_OK 0
#define GJC_ERR_INVALID 1          /* an argument or the caller's input is not valid */
#define GJC_ERR_NO_MEMORY 2        /* out of memory */
#define GJC_ERR_IO 3               /* a system call failed; see gjc_error_errno() */
#define GJC_ERR_PERMISSION 4       /* the system denied access, or the file system is read-only */
#define GJC_ERR_NOT_FOUND 5        /* the thing is proven absent */
#define GJC_ERR_EXISTS 6           /* the name is taken */
#define GJC_ERR_WRONG_TYPE 7       /* a directory, link or special file stands where another kind must */
#define GJC_ERR_TIMEOUT 8          /* the deadline passed, and the change did not happen */
#define GJC_ERR_CANCELLED 9        /* the attached gjc_cancel was triggered */
#define GJC_ERR_PENDING 10         /* not finished yet; call again when the descriptor is readable */
#define GJC_ERR_STATE 11           /* the handle is not in a state that allows this call */
#define GJC_ERR_LOCK_LOST 12       /* the lock's name no longer refers to our file */
#define GJC_ERR_MISMATCH 13        /* the object is not the one that was identified */
#define GJC_ERR_CONFLICT 14        /* someone else holds, owns or has changed it */
#define GJC_ERR_UNCERTAIN 15       /* refused, because what it needs could not be proven */
#define GJC_ERR_REFUSED 16         /* refused by a rule, such as confinement to a directory */
#define GJC_ERR_CORRUPT 17         /* stored data is damaged; it was left as it is */
#define GJC_ERR_UNSUPPORTED 18     /* the system or the format version is beyond this library */
#define GJC_ERR_LIMIT 19           /* input is past a documented limit */
#define GJC_ERR_INCOMPLETE 20      /* part was done; the details say what remains */
#define GJC_ERR_MAYBE_COMMITTED 21 /* the change may have happened, or may not survive a power cut */

typedef struct gjc_error gjc_error;
typedef struct gjc_cancel gjc_cancel;
typedef struct gjc_report gjc_report;

/* The version of the library that is running, in the form of GJC_VERSION. The string is static. */
GJC_API const char *gjc_version(void);

/* A status's name: "ok", "timeout", "lock_lost" and so on, or "unknown". The string is static. */
GJC_API const char *gjc_status_name(gjc_status status);

/* Frees a string that a call gave away. */
GJC_API void gjc_string_free(char *string);

/* The status that the failed call returned. */
GJC_API gjc_status gjc_error_status(const gjc_error *error);

/* One sentence for a person. It may quote paths and file content, so escape it for a terminal. */
GJC_API const char *gjc_error_message(const gjc_error *error);

/* The path that the failure is about, or NULL. */
GJC_API const char *gjc_error_path(const gjc_error *error);

/* The system's error number, or 0. */
GJC_API int32_t gjc_error_errno(const gjc_error *error);

/* Gajae Code's own code for this failure, such as "install_conflict", or NULL. */
GJC_API const char *gjc_error_code(const gjc_error *error);

/* A JSON object with what the failed call documents, or NULL. gjc_error_value() gives it parsed. */
GJC_API const char *gjc_error_details(const gjc_error *error);

/* The error as {"status", "message", "path"?, "errno"?, "code"?, "details"?}. Free *json with
 * gjc_string_free(). */
GJC_API gjc_status gjc_error_to_json(const gjc_error *source, char **json, gjc_error **error);

/* Frees an error. */
GJC_API void gjc_error_free(gjc_error *error);

/* Makes a cancel object, to attach to whatever waits through that handle's _set_cancel function. One may be
 * attached to many handles. Free it with gjc_cancel_free(). */
GJC_API gjc_status gjc_cancel_new(gjc_cancel **cancel, gjc_error **error);

/* Ends every wait that it is attached to with GJC_ERR_CANCELLED, now and from now on. Safe from
 * any thread and from a signal handler. It affects the calling process only. */
GJC_API void gjc_cancel_trigger(gjc_cancel *cancel);

/* Gives up the caller's reference. Handles that it is attached to keep theirs. */
GJC_API void gjc_cancel_free(gjc_cancel *cancel);

/* How many entries a report has. A report says what a call did or found, path by path; the call that makes
 * one names its outcomes. */
GJC_API size_t gjc_report_count(const gjc_report *report);

/* An entry's outcome, such as "removed" or "kept". */
GJC_API const char *gjc_report_outcome(const gjc_report *report, size_t index);

/* The path or name that an entry is about. */
GJC_API const char *gjc_report_path(const gjc_report *report, size_t index);

/* Why an entry has its outcome, or NULL. */
GJC_API const char *gjc_report_reason(const gjc_report *report, size_t index);

/* The report as one array of paths for each outcome, then "reasons": an array of {"path", "reason"}. Free
 * *json with gjc_string_free(). */
GJC_API gjc_status gjc_report_to_json(const gjc_report *report, char **json, gjc_error **error);

/* Frees a report. */
GJC_API void gjc_report_free(gjc_report *report);

#ifdef __cplusplus
}
#endif

#endif
