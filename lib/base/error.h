/* Making errors. Each gjc_fail function sets *error, if the caller wants one, and returns the status. */
#ifndef GJC_BASE_ERROR_H
#define GJC_BASE_ERROR_H

#include "base/buffer.h"

__attribute__((format(printf, 5, 6))) void gjc_error_make(gjc_error **error, gjc_status status,
                                                          gjc_os_result failure, const char *path,
                                                          const char *format, ...);

/* The status for a failure of the os layer. */
static inline gjc_status gjc_status_of(gjc_os_result result)
{
    if (gjc_os_is(result, GJC_OS_NO_MEMORY))
        return GJC_ERR_NO_MEMORY;
    if (gjc_os_is(result, GJC_OS_DENIED) || gjc_os_is(result, GJC_OS_NOT_PERMITTED) ||
        gjc_os_is(result, GJC_OS_READ_ONLY))
        return GJC_ERR_PERMISSION;
    if (gjc_os_is(result, GJC_OS_UNTRUSTED))
        return GJC_ERR_REFUSED;
    return gjc_os_is(result, GJC_OS_ABSENT)   ? GJC_ERR_NOT_FOUND
           : gjc_os_is(result, GJC_OS_EXISTS) ? GJC_ERR_EXISTS
                                              : GJC_ERR_IO;
}

/* These are macros so that the compiler and the analyser see that they never give GJC_OK. They evaluate
 * `status` and `result` more than once. The message names the path itself; `path` may be NULL. */
#define gjc_fail(error, status, path, ...) (gjc_error_make(error, status, 0, path, __VA_ARGS__), (status))

/* For a failure of the os layer: the system's sentence is added, as in "cannot open /a/b: Permission denied".
 */
#define gjc_fail_os(error, result, path, ...) \
    gjc_fail_os_as(error, gjc_status_of(result), result, path, __VA_ARGS__)
#define gjc_fail_os_as(error, status, result, path, ...) \
    (gjc_error_make(error, status, result, path, __VA_ARGS__), (status))

/* With one of gjc's codes, which must be static. */
#define gjc_fail_coded(error, status, code, path, ...) \
    (gjc_error_make(error, status, 0, path, __VA_ARGS__), gjc_error_set_code(error, code), (status))

#define gjc_fail_memory(error) gjc_fail(error, GJC_ERR_NO_MEMORY, NULL, "out of memory")

/* Refuses a public call whose arguments break `condition`. The message is for the caller, so it names the
 * argument as the public header does and shows no C source. */
#define GJC_REQUIRE_THAT(condition, error, ...)                         \
    do {                                                                \
        if (!(condition))                                               \
            return gjc_fail(error, GJC_ERR_INVALID, NULL, __VA_ARGS__); \
    } while (0)

/* Only for pointers that must not be NULL. */
#define GJC_REQUIRE(pointers, error) GJC_REQUIRE_THAT(pointers, error, "a required argument is NULL")

#define GJC_REQUIRE_TIMEOUT(timeout_ms, error) \
    GJC_REQUIRE_THAT((timeout_ms) >= -1, error, "a timeout must be milliseconds, or -1 to wait for ever")

#define GJC_REQUIRE_FLAGS(flags, allowed, error)                                                  \
    GJC_REQUIRE_THAT(((flags) & ~(uint32_t)(allowed)) == 0, error, "this call has no flag 0x%lx", \
                     (unsigned long)((flags) & ~(uint32_t)(allowed)))

/* The failure of the os layer that the error came from, or 0. */
gjc_os_result gjc_error_failure(const gjc_error *error);

/* These add to the error that was just made. `code` must be static. */
void gjc_error_set_code(gjc_error **error, const char *code);
void gjc_error_set_details(gjc_error **error, gjc_buffer *json); /* empties the buffer */

/* Where gjc_error_value() caches its result, which the error frees. Only for an error with details. */
struct json_t **gjc_error_parsed_details(const gjc_error *error);

/* Changes the status of an error from a lower layer, and returns it. */
gjc_status gjc_error_restate(gjc_error **error, gjc_status status);

/* Passes on an error that was caught to be looked at, and returns its status. *caught becomes NULL. */
gjc_status gjc_error_forward(gjc_error **error, gjc_error **caught);

#endif
