/* Early return and clean-up at the end of a scope. */
#ifndef GJC_BASE_SCOPE_H
#define GJC_BASE_SCOPE_H

#include "os/fd.h"
#include "os/listing.h"
#include "os/memory.h"

#include <gjc/base.h>

#include <string.h>

#define GJC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns the status unless it is GJC_OK. */
#define GJC_TRY(call)                           \
    do {                                        \
        const gjc_status tried_status = (call); \
        if (tried_status != GJC_OK)             \
            return tried_status;                \
    } while (0)

/* `GJC_DEFINE_AUTO(gjc_lock)` allows `GJC_AUTO(gjc_lock) lock = NULL;`, a pointer that is freed with
 * gjc_lock_free() when it goes out of scope. */
#define GJC_DEFINE_AUTO(type)                                 \
    static inline void type##_auto(__typeof__(type) **handle) \
    {                                                         \
        type##_free(*handle);                                 \
    }                                                         \
    struct gjc_takes_a_semicolon
#define GJC_AUTO(type) __attribute__((cleanup(type##_auto))) __typeof__(type) *

#define GJC_AUTO_FD __attribute__((cleanup(gjc_fd_auto)))
#define GJC_AUTO_FREE __attribute__((cleanup(gjc_block_auto)))

/* Moves a pointer out of a variable, leaving NULL. */
#define GJC_TAKE(variable) ((__typeof__(variable))gjc_take_pointer(&(variable)))

static inline void *gjc_take_pointer(void *variable)
{
    void *pointer;
    void *const none = NULL;
    memcpy(&pointer, variable, sizeof pointer);
    memcpy(variable, &none, sizeof none);
    return pointer;
}

static inline gjc_os_handle gjc_take_fd(gjc_os_handle *variable)
{
    const gjc_os_handle fd = *variable;
    *variable = -1;
    return fd;
}

static inline void gjc_fd_auto(const gjc_os_handle *fd)
{
    gjc_os_close(*fd);
}

static inline void gjc_block_auto(const void *variable)
{
    void *block;
    memcpy(&block, variable, sizeof block);
    gjc_os_free(block);
}

GJC_DEFINE_AUTO(gjc_os_listing);
GJC_DEFINE_AUTO(gjc_error);
GJC_DEFINE_AUTO(gjc_report);

#endif
