#include "claim/witness.h"

#include "base/checksum.h"
#include "base/text.h"
#include "lock/handle.h"

#include <inttypes.h>

#define SUFFIX ".lock"
#define STAGED_LOCK ".gjc-"
#define CHAINS 1024

struct gjc_witness {
    gjc_lock *lock;
    gjc_witness *next;
};

/* A claim outlives its handle, so these belong to the process. The global lock guards them. Every
 * change of a name looks for its witnesses, so they are chained by the hash of their directory. */
static gjc_witness *kept[CHAINS];
static size_t keeps_until_review;

/* Gives the directory of a name's witnesses, which stays small however many claims there are. */
static char *home_of(const char *directory, const char *stem)
{
    return gjc_text_format("%s/%s/", directory, stem);
}

static char *path_in(const char *home, int64_t generation)
{
    return home ? gjc_text_format("%s%" PRId64 SUFFIX, home, generation) : NULL;
}

static gjc_status locate(const char *directory, const gjc_claim *claim, char **path, gjc_error **error)
{
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_path_add_key(&stem, claim->name, error));
    GJC_AUTO_FREE char *home = home_of(directory, stem.data);
    *path = path_in(home, claim->generation);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

/* It must also testify after a power cut, where a container's identity names no machine. */
static gjc_os_result sync_witness(const char *directory, gjc_os_handle fd)
{
    const gjc_os_result result = gjc_os_sync(fd);
    return result < 0 ? result : gjc_path_sync_directory(GJC_OS_CWD, directory);
}

gjc_status gjc_witness_acquire(const char *directory, gjc_claim *claim, gjc_witness **witness,
                               gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &path, error));
    GJC_AUTO(gjc_witness) made = gjc_os_alloc(sizeof *made);
    GJC_AUTO_FREE char *home = gjc_path_parent(path);
    if (!made || !home)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(home, 0700, true, error));
    GJC_TRY(gjc_lock_open(path, &made->lock, error));
    /* Whatever has this name is left from before our own exec. */
    (void)gjc_os_unlink(GJC_OS_CWD, path);
    GJC_TRY(gjc_lock_acquire(made->lock, 0, error));
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(gjc_file_examine(GJC_OS_CWD, path, path, GJC_OS_TYPE_FILE, &fd, &claim->witness, error));
    claim->witness.known &= GJC_FIELDS_OF_INODE | GJC_FIELDS_OF_ORIGIN;
    /* A copy may have replaced the file before it was examined. */
    GJC_TRY(gjc_lock_verify(made->lock, error));
    const gjc_os_result result = sync_witness(home, fd);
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

/* Takes a witness's path, or its directory's with the slash. */
static gjc_witness **chain_of(const char *path)
{
    return &kept[gjc_checksum(0, path, (size_t)(gjc_path_name(path) - path)) % CHAINS];
}

static void move_first(gjc_witness **from, gjc_witness **to)
{
    gjc_witness *witness = *from;
    *from = witness->next;
    witness->next = *to;
    *to = witness;
}

static void enlist(gjc_witness *witness)
{
    gjc_os_global_lock();
    move_first(&witness, chain_of(gjc_lock_path(witness->lock)));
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
 * lock, so all are taken out meanwhile. */
static void review_if_due(void)
{
    gjc_os_global_lock();
    const bool is_due = keeps_until_review == 0;
    keeps_until_review -= !is_due;
    gjc_witness *rest = NULL;
    for (size_t i = 0; is_due && i < CHAINS; i++)
        while (kept[i])
            move_first(&kept[i], &rest);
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

static gjc_witness *delist(const char *home, const char *needed)
{
    gjc_witness *taken = NULL;
    gjc_os_global_lock();
    for (gjc_witness **link = chain_of(home); *link;) {
        const char *path = gjc_lock_path((*link)->lock);
        if (gjc_text_starts_with(path, home) && strcmp(path, needed) != 0)
            move_first(link, &taken);
        else
            link = &(*link)->next;
    }
    gjc_os_global_unlock();
    return taken;
}

/* The path alone does not show that a witness is of these claims: its directory may have been renamed. */
static void let_go(gjc_witness *rest)
{
    while (rest) {
        gjc_witness *witness = rest;
        rest = rest->next;
        if (gjc_file_is_at(GJC_OS_CWD, gjc_lock_path(witness->lock), &witness->lock->own.identity))
            gjc_witness_free(witness);
        else
            keep_unless_lost(witness);
    }
}

void gjc_witness_prune(const char *directory, const char *stem, const gjc_claim *claim)
{
    const bool needs_one = claim && (claim->flags & GJC_CLAIM_KERNEL_LOCK);
    GJC_AUTO_FREE char *home = home_of(directory, stem);
    GJC_AUTO_FREE char *needed = path_in(home, needs_one ? claim->generation : 0);
    if (!needed)
        return;
    let_go(delist(home, needed));
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, home, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    GJC_AUTO_NAMES names = {0};
    if (fd < 0 || gjc_file_list(fd, "", SIZE_MAX, &names) < 0)
        return;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        const bool is_a_lock = gjc_text_ends_with(name, SUFFIX) || gjc_text_starts_with(name, STAGED_LOCK);
        if (is_a_lock && strcmp(name, gjc_path_name(needed)) != 0)
            (void)gjc_os_unlink(fd, name);
    }
    if (!needs_one)
        (void)gjc_os_remove_directory(GJC_OS_CWD, home);
}

/* Nobody holds a lock on a copy, such as a restored backup, however alive the owner is. */
static bool is_original(const char *path, const gjc_claim *claim)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_file_facts found;
    gjc_pid_view view;
    if (!claim->witness.known || gjc_pid_view_get(&view) < 0 ||
        gjc_file_examine(GJC_OS_CWD, path, path, GJC_OS_TYPE_FILE, &fd, &found, NULL) != GJC_OK)
        return false;
    /* A snapshot of the disk differs only in its device number, which a reboot may change too. */
    if (view.realm.boot[0] && strcmp(view.realm.boot, claim->owner.realm.boot) != 0)
        found.known &= ~(uint32_t)GJC_FIELD_DEVICE;
    return gjc_file_differences(&claim->witness, &found) == 0;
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
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_ALIVE, .reason = "kernel_lock_held"};
    else if (strcmp(reason, "kernel_lock_free") == 0 && is_original(path, claim))
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = "kernel_lock_free"};
    else
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = NULL};
    return GJC_OK;
}
