/* Where a lock lives: its directory, its name, and the private names beside it. */
#ifndef GJC_LOCK_PLACE_H
#define GJC_LOCK_PLACE_H

#include "base/scope.h"
#include "lock/token.h"
#include "os/waiting.h"

#define GJC_LOCK_PREFIX_LENGTH (sizeof ".gjc-0123456789abcdef." - 1)
#define GJC_LOCK_PRIVATE_NAME_SIZE (GJC_LOCK_PREFIX_LENGTH + GJC_TOKEN_NONCE_DIGITS + 1)

/* The ending of the name at which an evictor stages its file. If that name is taken, it uses its nonce. */
#define GJC_LOCK_EVICTION "evict"

typedef struct gjc_lock_place {
    char *path;
    char *directory_path;
    char *spare_path;
    const char *name;       /* the end of `path` */
    const char *spare_name; /* the end of `spare_path`; every private name begins as it does */
    unsigned ignored;       /* in names there */
    uint64_t name_hash;     /* the same for each spelling of the name */
    uint64_t path_hash;
    gjc_os_private_fd directory;
    bool is_local;
} gjc_lock_place;

static inline gjc_os_queue gjc_lock_queue(const gjc_lock_place *place)
{
    return (gjc_os_queue){place->directory.fd, place->name_hash};
}

/* Refuses a path that cannot name a file. Free *absolute even then. */
gjc_status gjc_lock_absolute_path(const char *path, char **absolute, gjc_error **error);

gjc_status gjc_lock_place_init(gjc_lock_place *place, const char *path, gjc_error **error);
void gjc_lock_place_clear(gjc_lock_place *place);

/* `ending` is a nonce or GJC_LOCK_EVICTION. */
void gjc_lock_private_name(const gjc_lock_place *place, const char *ending,
                           char name[GJC_LOCK_PRIVATE_NAME_SIZE]);

/* A private name with a new nonce. Gives 0 or a failure. */
gjc_os_result gjc_lock_random_name(const gjc_lock_place *place, char name[GJC_LOCK_PRIVATE_NAME_SIZE]);

/* Opens the directory that the path leads to now, and creates it if asked. */
gjc_status gjc_lock_place_open(gjc_lock_place *place, bool create, gjc_error **error);

/* The two halves of that. `is_local` is not set until the second has given 0. */
gjc_status gjc_lock_place_open_directory(gjc_lock_place *place, bool create, gjc_error **error);
gjc_os_result gjc_lock_place_classify(gjc_lock_place *place);

/* Off a local file system, drops what is cached about a name, so that the next look at it is current. Gives 0
 * or a failure. */
gjc_os_result gjc_lock_place_refresh(const gjc_lock_place *place, gjc_os_handle directory, const char *name);

/* Deletes whatever has the lock's name, and frees that name at once. Gives 0 or a failure. */
gjc_os_result gjc_lock_place_unlink(const gjc_lock_place *place);

/* Whether the directory is open, and the path still leads to it. */
bool gjc_lock_place_is_current(const gjc_lock_place *place);

#endif
