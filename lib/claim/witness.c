#include "claim/witness.h"

#include "base/text.h"
#include "lock/handle.h"

#include <inttypes.h>

struct gjc_witness {
    gjc_lock *lock;
    gjc_witness *next;
};

/* A claim outlives its handle, so these belong to the process. The global lock guards them. */
static gjc_witness *kept;
static size_t keeps_until_review;

static char *path_for(const char *directory, const char *stem, int64_t generation)
{
    return gjc_text_format("%s/%s.%" PRId64 GJC_WITNESS_SUFFIX, directory, stem, generation);
}

static gjc_status locate(const char *directory, const gjc_claim *claim, char **path, gjc_error **error)
{
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_path_add_key(&stem, claim->name, error));
    *path = path_for(directory, stem.data, claim->generation);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

/* It must also testify after a power cut, where a container's identity names no machine. */
static int sync_witness(const char *directory, const char *path)
{
    GJC_AUTO_FD const int fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_NOFOLLOW, 0);
    const int result = fd < 0 ? fd : gjc_os_sync(fd);
    return result < 0 ? result : gjc_path_sync_directory(GJC_OS_CWD, directory);
}

gjc_status gjc_witness_acquire(const char *directory, const gjc_claim *claim, gjc_witness **witness,
                               gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &path, error));
    GJC_AUTO(gjc_witness) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(directory, 0700, true, error));
    GJC_TRY(gjc_lock_open(path, &made->lock, error));
    /* Whatever has this name is left from a take that failed, or from before our own exec. */
    (void)gjc_os_unlink(GJC_OS_CWD, path);
    GJC_TRY(gjc_lock_acquire(made->lock, 0, error));
    const int result = sync_witness(directory, path);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot sync %s", path);
    *witness = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_witness_free(gjc_witness *witness)
{
    if (witness)
        gjc_lock_free(witness->lock);
    gjc_os_free(witness);
}

static void enlist(gjc_witness *witness)
{
    gjc_os_global_lock();
    witness->next = kept;
    kept = witness;
    gjc_os_global_unlock();
}

/* A file with no name left can testify to nobody. One whose directory was only renamed still can. */
static bool is_lost(const gjc_witness *witness)
{
    const gjc_os_private_fd *file = &witness->lock->own.file;
    gjc_os_stat status;
    return !file->is_open || (gjc_os_stat_fd(file->fd, &status) == 0 && status.links == 0);
}

/* Gives 1 if it stays. */
static size_t keep_unless_lost(gjc_witness *witness)
{
    if (is_lost(witness)) {
        gjc_witness_free(witness);
        return 0;
    }
    enlist(witness);
    return 1;
}

/* Lets go of those that another process released, and of a parent's. Each review waits for as many keeps as
 * it left witnesses, so that a keep's cost does not grow with them. Locks may not be touched under the global
 * lock, so the list is taken out meanwhile. */
static void review_if_due(void)
{
    gjc_os_global_lock();
    const bool is_due = keeps_until_review == 0;
    keeps_until_review -= !is_due;
    gjc_witness *rest = is_due ? GJC_TAKE(kept) : NULL;
    gjc_os_global_unlock();
    size_t count = 0;
    while (rest) {
        gjc_witness *witness = rest;
        rest = rest->next;
        count += keep_unless_lost(witness);
    }
    gjc_os_global_lock();
    keeps_until_review += count;
    gjc_os_global_unlock();
}

void gjc_witness_keep(gjc_witness *witness)
{
    review_if_due();
    enlist(witness);
}

static gjc_witness *delist(const char *path)
{
    gjc_os_global_lock();
    gjc_witness **link = &kept;
    while (*link && strcmp(gjc_lock_path((*link)->lock), path) != 0)
        link = &(*link)->next;
    gjc_witness *witness = *link;
    if (witness)
        *link = witness->next;
    gjc_os_global_unlock();
    return witness;
}

void gjc_witness_remove(const char *directory, const char *stem, int64_t generation)
{
    GJC_AUTO_FREE char *path = path_for(directory, stem, generation);
    if (!path)
        return;
    (void)gjc_os_unlink(GJC_OS_CWD, path);
    for (gjc_witness *witness; (witness = delist(path)) != NULL;)
        gjc_witness_free(witness);
}

gjc_status gjc_witness_ask(const char *directory, const gjc_claim *claim, gjc_judgement *judgement,
                           gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &path, error));
    GJC_AUTO(gjc_lock_info) info = NULL;
    GJC_TRY(gjc_lock_inspect(path, &info, error));
    /* The lock's other verdicts rest on a bare pid, which says less than the owner's identity did. */
    const char *reason = gjc_lock_info_reason(info);
    if (strcmp(reason, "kernel_lock_held") == 0)
        *judgement = (gjc_judgement){GJC_PROCESS_ALIVE, "kernel_lock_held"};
    else if (strcmp(reason, "kernel_lock_free") == 0)
        *judgement = (gjc_judgement){GJC_PROCESS_EXITED, "kernel_lock_free"};
    else
        *judgement = (gjc_judgement){GJC_PROCESS_UNCERTAIN, NULL};
    return GJC_OK;
}
