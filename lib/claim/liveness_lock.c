#include "claim/liveness_lock.h"

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "lock/verdict.h"
#include "os/caches.h"
#include "os/fork.h"

#include <inttypes.h>
#include <stdio.h>

#define SUFFIX ".lock"
#define STAGED_LOCK ".gjc-"

struct gjc_liveness_lock {
    gjc_lock *lock;
    char *name_directory; /* holds all the locks of the claim's name */
    gjc_liveness_lock *next;
};

/* A claim outlives its handle, so these belong to the process. The global lock guards them. */
static gjc_map kept;      /* from a `name_directory` to the list of its locks; the key belongs to the first */
static size_t lock_count; /* kept or not; the map has room for all, so that keeping one cannot fail */
static size_t keeps_until_review;

static char *path_in(const char *name_directory, int64_t generation)
{
    char name[32];
    snprintf(name, sizeof name, "%" PRId64 SUFFIX, generation);
    return name_directory ? gjc_path_join(name_directory, name) : NULL;
}

/* Each name has a directory of its own, which stays small however many claims there are. */
static gjc_status locate(const char *directory, const gjc_claim *claim, char **name_directory, char **path,
                         gjc_error **error)
{
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_path_add_key(&stem, claim->name, error));
    *name_directory = gjc_path_join(directory, stem.data);
    *path = path_in(*name_directory, claim->generation);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

/* The file must survive a power cut. In a container, the owner's identity cannot show that the machine
 * rebooted. */
static gjc_os_result sync_lock_file(const char *directory, gjc_os_handle fd)
{
    const gjc_os_result result = gjc_os_sync(fd);
    return result < 0 ? result : gjc_path_sync_directory(GJC_OS_CWD, directory);
}

gjc_status gjc_liveness_lock_acquire(const char *directory, gjc_claim *claim, gjc_liveness_lock **liveness,
                                     gjc_error **error)
{
    GJC_AUTO(gjc_liveness_lock) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    gjc_os_global_lock();
    const bool has_room = gjc_map_reserve(&kept, ++lock_count);
    gjc_os_global_unlock();
    if (!has_room)
        return gjc_fail_memory(error);
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &made->name_directory, &path, error));
    GJC_TRY(gjc_path_make_directories(made->name_directory, 0700, true, error));
    GJC_TRY(gjc_lock_open(path, &made->lock, error));
    /* Whatever has this name is left from before our own exec. */
    (void)gjc_os_unlink(GJC_OS_CWD, path);
    GJC_TRY(gjc_lock_acquire(made->lock, 0, error));
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(gjc_file_examine(GJC_OS_CWD, path, path, GJC_OS_TYPE_FILE, &fd, &claim->lock_file, error));
    claim->lock_file.known &= GJC_FIELDS_OF_INODE | GJC_FIELDS_OF_ORIGIN;
    /* A copy may have replaced the file before it was examined. */
    GJC_TRY(gjc_lock_verify(made->lock, error));
    const gjc_os_result result = sync_lock_file(made->name_directory, fd);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot sync %s", path);
    if (claim->flags & GJC_CLAIM_PASS_LOCK)
        GJC_TRY(gjc_lock_pass_to_programs(made->lock, error));
    *liveness = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_liveness_lock_free(gjc_liveness_lock *liveness)
{
    if (!liveness)
        return;
    gjc_lock_free(liveness->lock);
    gjc_os_free(liveness->name_directory);
    gjc_os_free(liveness);
    gjc_os_global_lock();
    if (--lock_count == 0)
        gjc_map_clear(&kept);
    gjc_os_global_unlock();
}

static gjc_liveness_lock *pop(gjc_liveness_lock **list)
{
    gjc_liveness_lock *first = *list;
    if (first)
        *list = first->next;
    return first;
}

static void push(gjc_liveness_lock **list, gjc_liveness_lock *liveness)
{
    liveness->next = *list;
    *list = liveness;
}

/* The caller of these two holds the global lock. */
static gjc_liveness_lock *take_list(const char *name_directory)
{
    const gjc_map_entry *entry = gjc_map_find(&kept, name_directory);
    gjc_liveness_lock *list = entry ? entry->pointer : NULL;
    gjc_map_remove(&kept, name_directory);
    return list;
}

static void insert(gjc_liveness_lock *liveness)
{
    liveness->next = take_list(liveness->name_directory);
    gjc_map_put(&kept, liveness->name_directory)->pointer = liveness;
}

static void keep(gjc_liveness_lock *liveness)
{
    gjc_os_global_lock();
    insert(liveness);
    gjc_os_global_unlock();
}

/* Nobody can inspect a file that has no name left. One whose directory was only renamed is still of use. */
static bool keep_unless_gone(gjc_liveness_lock *liveness)
{
    const bool is_gone = gjc_lock_file_is_gone(liveness->lock);
    if (is_gone)
        gjc_liveness_lock_free(liveness);
    else
        keep(liveness);
    return !is_gone;
}

/* Frees the locks that another process has released, and those inherited by a fork. The next review comes
 * after as many keeps as there are locks left, so the average cost of a keep is constant. A gjc_lock may not
 * be touched under the global lock, so all are taken out of the table first. */
static void review_if_due(void)
{
    gjc_os_global_lock();
    const bool is_due = keeps_until_review == 0;
    keeps_until_review -= !is_due;
    gjc_liveness_lock *rest = NULL;
    for (const gjc_map_entry *entry = NULL; is_due && (entry = gjc_map_next(&kept, entry));)
        for (gjc_liveness_lock *list = entry->pointer; list;)
            push(&rest, pop(&list));
    for (const gjc_liveness_lock *each = rest; each; each = each->next)
        gjc_map_remove(&kept, each->name_directory);
    gjc_os_global_unlock();
    size_t count = 0;
    while (rest)
        count += keep_unless_gone(pop(&rest));
    gjc_os_global_lock();
    keeps_until_review += count;
    gjc_os_global_unlock();
}

void gjc_liveness_lock_keep(gjc_liveness_lock *liveness)
{
    review_if_due();
    keep(liveness);
}

/* Frees this process's locks in `name_directory`, except the one at the path `needed`. */
static void free_unneeded(const char *name_directory, const char *needed)
{
    gjc_liveness_lock *unneeded = NULL;
    gjc_os_global_lock();
    for (gjc_liveness_lock *list = take_list(name_directory), *each; (each = pop(&list));) {
        if (strcmp(gjc_lock_path(each->lock), needed) == 0)
            insert(each);
        else
            push(&unneeded, each);
    }
    gjc_os_global_unlock();
    /* A lock with this path may belong to other claims, whose directory has been renamed since. */
    for (gjc_liveness_lock *each; (each = pop(&unneeded));) {
        if (gjc_lock_file_is_at_path(each->lock))
            gjc_liveness_lock_free(each);
        else
            (void)keep_unless_gone(each);
    }
}

void gjc_liveness_lock_prune(const char *directory, const char *stem, const gjc_claim *claim)
{
    const bool needs_one = claim && (claim->flags & GJC_CLAIM_KERNEL_LOCK);
    GJC_AUTO_FREE char *name_directory = gjc_path_join(directory, stem);
    GJC_AUTO_FREE char *needed = path_in(name_directory, needs_one ? claim->generation : 0);
    if (!needed)
        return;
    free_unneeded(name_directory, needed);
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, name_directory, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0);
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
        (void)gjc_os_remove_directory(GJC_OS_CWD, name_directory);
}

/* Nobody holds a lock on a copy, such as a restored backup, however alive the owner is. */
static gjc_status check_original(const char *path, const gjc_claim *claim, bool *is_original,
                                 gjc_error **error)
{
    if (!claim->lock_file.known)
        return GJC_OK;
    const gjc_os_result is_other_boot = gjc_process_id_is_from_other_boot(&claim->owner);
    if (is_other_boot < 0)
        return gjc_fail_os(error, is_other_boot, NULL, "cannot identify this boot");
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) problem = NULL;
    gjc_file_facts found;
    const gjc_status status =
        gjc_file_examine(GJC_OS_CWD, path, path, GJC_OS_TYPE_FILE, &fd, &found, &problem);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &problem);
    /* A snapshot of the disk differs only in its device number, which a reboot may change too. */
    if (is_other_boot)
        found.known &= ~(uint32_t)GJC_FIELD_DEVICE;
    *is_original = gjc_file_differences(&claim->lock_file, &found) == 0;
    return GJC_OK;
}

/* Whether the lock is free on the very mount, or the removable disk, through which it was taken. */
static bool is_free_on_own_mount(const gjc_lock_snapshot *snapshot)
{
    return snapshot->token.mount[0]
               ? snapshot->reason == GJC_REASON_PID_GONE
               : snapshot->reason == GJC_REASON_REMOTE_FILE_SYSTEM && gjc_os_is_on_disk(&snapshot->status);
}

gjc_status gjc_liveness_lock_judge(const char *directory, const gjc_claim *claim, bool has_owner_exited,
                                   gjc_judgement *judgement, gjc_error **error)
{
    GJC_AUTO_FREE char *name_directory = NULL;
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &name_directory, &path, error));
    GJC_AUTO_VIEW view = {0};
    GJC_TRY(gjc_lock_judge_path(&view, path, error));
    /* The lock's other verdicts rest on a bare pid, which says less than the owner's identity did. */
    bool proves_death = false;
    if (view.snapshot.reason == GJC_REASON_KERNEL_LOCK_FREE ||
        (has_owner_exited && is_free_on_own_mount(&view.snapshot)))
        GJC_TRY(check_original(path, claim, &proves_death, error));
    if (view.snapshot.reason == GJC_REASON_KERNEL_LOCK_HELD)
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_ALIVE, .reason = "kernel_lock_held"};
    else if (proves_death)
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = "kernel_lock_free"};
    else
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = NULL};
    return GJC_OK;
}

gjc_status gjc_liveness_lock_plan_watch(const char *directory, const gjc_claim *claim, gjc_watch_plan *plan,
                                        gjc_error **error)
{
    GJC_AUTO_FREE char *name_directory = NULL;
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(directory, claim, &name_directory, &path, error));
    gjc_watch_plan_tree(plan, path, 0, GJC_WATCH_CLOSES);
    return GJC_OK;
}
