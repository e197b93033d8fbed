/* Removing what gjc's exact unlink, and our own dead writers, leave in a directory. */
#include "base/ownership.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "file/exact.h"
#include "file/stage.h"

#include <inttypes.h>
#include <stdio.h>

#define PLACEHOLDER ".gjc-exact-unlink-placeholder-"
#define LOCK "registry.lock"
#define EVICTED_LOCK LOCK ".evict-"
#define EVICTED_LOCK_DIGITS 8

enum {
    REMOVED,
    KEPT
};
static const char *const outcomes[] = {"removed", "kept", NULL};

/* gjc empties a file under one of these names in place of unlinking it. */
static const char *const gjc_prefixes[] = {
    PLACEHOLDER,
    ".gjc-dead-endpoint-",
    ".gjc-delete-",
    ".gjc-exact-replace-destination-",
    ".gjc-remove-",
    ".gjc-receipt-placeholder-remove-",
    ".gjc-receipt-remove-",
    ".gjc-replace-retry-",
};

/* If the name starts with "registry.lock.evict-<pid>-<8 hex>", gives what follows. Else NULL. */
static const char *after_evicted_lock(const char *name)
{
    if (!gjc_text_starts_with(name, EVICTED_LOCK))
        return NULL;
    const char *pid = name + strlen(EVICTED_LOCK);
    const char *dash = pid + strspn(pid, "0123456789");
    const bool matches =
        dash > pid && *dash == '-' && strspn(dash + 1, "0123456789abcdef") == EVICTED_LOCK_DIGITS;
    return matches ? dash + 1 + EVICTED_LOCK_DIGITS : NULL;
}

/* Also recognises a leftover that a killed sweep had moved to a private name. */
static bool is_gjc_leftover(const char *name)
{
    const bool is_aside = gjc_file_private_prefix(name, GJC_FILE_ASIDE) > 0;
    const char *rest = after_evicted_lock(is_aside ? name + strspn(name, ".") : name);
    if (rest)
        return is_aside ? gjc_text_starts_with(rest, GJC_FILE_ASIDE) : *rest == '\0';
    while (name[1] == '.' && gjc_file_private_prefix(name, GJC_FILE_ASIDE))
        name++;
    for (size_t i = 0; i < GJC_COUNT(gjc_prefixes); i++)
        if (gjc_text_starts_with(name, gjc_prefixes[i]))
            return true;
    return false;
}

/* A placeholder's name ends in its own inode number. Its device is not compared: a reboot may renumber it. */
static bool is_false_placeholder(const char *name, const gjc_os_stat *status)
{
    char ending[24];
    snprintf(ending, sizeof ending, "-%" PRIx64, status->inode);
    return gjc_text_starts_with(name, PLACEHOLDER) && !gjc_text_ends_with(name, ending);
}

/* While gjc evicts its lock, an empty file has the lock's name. If the eviction failed because we took the
 * evicted file away, that empty file would stay and block everyone. */
static bool may_be_evicting(gjc_os_handle directory)
{
    gjc_os_stat lock;
    const gjc_os_result result = gjc_os_stat_link(directory, LOCK, &lock);
    return result == 0 ? lock.size == 0 : !gjc_os_is(result, GJC_OS_ABSENT);
}

static gjc_status refuse(const char *reason, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_REFUSED, NULL, "%s", reason);
}

static gjc_status sweep_directory(const gjc_file_target *target, gjc_os_handle fd, bool is_dry,
                                  gjc_error **error)
{
    const gjc_os_result result =
        is_dry ? gjc_os_has_entries(fd) : gjc_os_remove_directory(target->directory, target->name);
    if (result > 0 || gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS))
        return refuse("it is not empty", error);
    return result < 0 ? gjc_fail_os(error, result, target->path, "cannot remove %s", target->path) : GJC_OK;
}

static gjc_status sweep_gjc_leftover(gjc_file_target *target, bool is_dry, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    const gjc_os_stat *status = &target->expected.status;
    GJC_TRY(gjc_file_examine(target->directory, target->name, target->path, target->listed, &fd,
                             &target->expected, error));
    if (is_false_placeholder(target->name, status))
        return refuse("it is not the placeholder that its name describes", error);
    if (status->type == GJC_OS_TYPE_DIRECTORY)
        return sweep_directory(target, fd, is_dry, error);
    if (status->type != GJC_OS_TYPE_FILE || status->links > 1)
        return refuse("it is not a regular file with one link", error);
    if (status->size > 0)
        return refuse("it is not empty", error);
    if (after_evicted_lock(target->name) && may_be_evicting(target->directory))
        return refuse("Gajae Code may still be evicting this lock", error);
    return is_dry ? GJC_OK : gjc_file_remove_checked(target, &fd, error);
}

/* It may still be root's, and the user can then remove it but not open it for reading. */
static gjc_status sweep_unfinished(const gjc_file_target *target, bool is_dry, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(target->directory, target->name, GJC_OS_PIN | GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    return fd < 0 ? gjc_file_fail_os(error, fd, target->path, "cannot remove %s", target->path)
                  : sweep_directory(target, fd, is_dry, error);
}

static gjc_status sweep_entry(gjc_file_target *target, bool is_dry, gjc_error **error)
{
    if (gjc_ownership_is_unfinished(target->name))
        return sweep_unfinished(target, is_dry, error);
    if (!gjc_file_private_prefix(target->name, GJC_FILE_STAGED))
        return is_gjc_leftover(target->name)
                   ? sweep_gjc_leftover(target, is_dry, error)
                   : refuse("an interrupted call moved it here; repeat that call, or look at it", error);
    const gjc_os_result result = gjc_file_reclaim_staged(target->directory, target->name, is_dry);
    if (result == GJC_FILE_WRITER_ALIVE)
        return refuse("its writer is still at work", error);
    if (result == GJC_FILE_WRITER_UNKNOWN)
        return refuse("its writer cannot be proven dead", error);
    return result < 0 ? gjc_fail_os(error, result, target->path, "cannot remove %s", target->path) : GJC_OK;
}

gjc_status gjc_file_sweep(const char *directory, uint32_t flags, gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(directory && report, error);
    GJC_REQUIRE_THAT(directory[0], error, "the path of the directory to sweep is empty");
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_DRY_RUN, error);
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, directory, GJC_OS_PIN | GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = fd < 0 ? fd : gjc_file_list(fd, "", SIZE_MAX, &names);
    if (result < 0)
        return gjc_file_fail_os(error, result, directory, "cannot list %s", directory);
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(outcomes, &made, error));

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (!is_gjc_leftover(name) && !gjc_file_private_prefix(name, GJC_FILE_ASIDE) &&
            !gjc_file_private_prefix(name, GJC_FILE_STAGED) && !gjc_ownership_is_unfinished(name))
            continue;
        GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
        if (!path)
            return gjc_fail_memory(error);
        gjc_file_target target = {.directory = fd,
                                  .name = name,
                                  .path = path,
                                  .listed = names.entries[i].type,
                                  .public_name = name};
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = sweep_entry(&target, flags & GJC_FILE_DRY_RUN, &caught);
        if (status == GJC_ERR_NO_MEMORY)
            return gjc_error_forward(error, &caught);
        if (status != GJC_ERR_NOT_FOUND)
            GJC_TRY(gjc_report_add(made, status == GJC_OK ? REMOVED : KEPT, path, gjc_error_message(caught),
                                   error));
    }
    *report = GJC_TAKE(made);
    return GJC_OK;
}
