#include "store/commits.h"

#include "base/path.h"
#include "base/text.h"
#include "file/lookup.h"
#include "file/read.h"
#include "store/floor.h"
#include "store/handle.h"

#include <stdio.h>
#include <stdlib.h>

#define LARGEST_LIST ((size_t)GJC_STORE_KEYS_MAX * 2 * (GJC_KEY_NAME_MAX + 1))

gjc_status gjc_commit_new_number(int64_t *commit, gjc_error **error)
{
    char digits[13];
    const gjc_os_result result = gjc_hex_random(digits, sizeof digits - 1);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot get a random number for the commit");
    *commit = strtoll(digits, NULL, 16) + 1;
    return GJC_OK;
}

/* The directory's own name must be durable, whoever made it, and the file "ready" says that it is. */
static gjc_status make_directory(const char *directory, gjc_error **error)
{
    GJC_AUTO_FREE char *ready = gjc_path_join(directory, ".ready");
    if (!ready)
        return gjc_fail_memory(error);
    if (gjc_os_stat_link(GJC_OS_CWD, ready, &(gjc_os_stat){0}) == 0)
        return GJC_OK;
    GJC_TRY(gjc_path_make_directories(directory, GJC_STORE_DIRECTORY_MODE, false, error));
    GJC_TRY(gjc_path_sync_ancestors(directory, 1, error));
    return gjc_store_create_empty(directory, gjc_path_name(ready), error);
}

/* Every commit stages under one name, so that the next one clears what a dead one left. */
static gjc_status write_list(const char *path, const gjc_write *writes, size_t count, gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_path_parent(path);
    GJC_AUTO_FREE char *next = gjc_path_sibling(path, "next");
    GJC_AUTO_BUFFER list = {0};
    for (size_t i = 0; i < count; i++) {
        const gjc_entry *entry = writes[i].entry;
        gjc_buffer_format(&list, "%s %s\n", gjc_path_name(entry->scope_path), entry->stem);
    }
    if (!directory || !next || list.failed)
        return gjc_fail_memory(error);
    GJC_TRY(make_directory(directory, error));
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_write(&stage, GJC_OS_CWD, next, path, list.data, list.length, GJC_STORE_FILE_MODE,
                                 GJC_FILE_EXACT_MODE | GJC_FILE_FRESH, error));
    snprintf(stage.name, sizeof stage.name, "%s", gjc_path_name(path));
    return gjc_file_stage_commit(&stage, error);
}

static gjc_status decide(const char *undecided, const char *decided, gjc_error **error)
{
    gjc_os_result result = gjc_os_rename(GJC_OS_CWD, undecided, GJC_OS_CWD, decided, GJC_OS_REPLACE);
    /* NFS repeats a request whose answer was lost, and the repeat finds no source. */
    if (result < 0 && gjc_file_is_refusal(result) && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, decided, "cannot record the commit in %s", decided);
    if (result == 0)
        result = gjc_path_sync_parent(decided);
    return result < 0 ? gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, decided,
                                       "cannot tell whether the commit %s is on disk", decided)
                      : GJC_OK;
}

static bool remove_erased(gjc_write *writes, size_t count)
{
    bool is_done = true;
    /* The writes of one scope are neighbours. */
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *scope_path = writes[first].entry->scope_path;
        gjc_store_counts highest = {0};
        for (; end < count && strcmp(writes[end].entry->scope_path, scope_path) == 0; end++)
            if (!writes[end].entry->record)
                highest = gjc_store_higher(highest, writes[end].entry->highest);
        if (highest.revision == 0)
            continue;
        is_done = is_done && gjc_floor_raise(scope_path, highest, NULL) == GJC_OK;
        for (size_t i = first; is_done && i < end; i++)
            is_done = writes[i].entry->record || gjc_entry_remove(writes[i].entry, NULL) == GJC_OK;
        is_done = is_done && gjc_store_sync_scope(scope_path, NULL) == GJC_OK;
    }
    return is_done;
}

gjc_status gjc_commit_writes(int64_t commit, gjc_write *writes, size_t count, gjc_write_guard guard,
                             gjc_error **error)
{
    const char *scope_path = writes[0].entry->scope_path;
    GJC_AUTO_FREE char *undecided = gjc_commit_path(scope_path, commit, false);
    GJC_AUTO_FREE char *decided = gjc_commit_path(scope_path, commit, true);
    if (!undecided || !decided)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_error) cause = NULL;
    gjc_status status = write_list(undecided, writes, count, &cause);
    if (status == GJC_OK)
        status = gjc_write_all(writes, count, guard, &cause);
    if (status == GJC_ERR_MAYBE_COMMITTED)
        return gjc_fail_os_as(error, GJC_ERR_IO, gjc_error_failure(cause), gjc_error_path(cause),
                              "nothing was committed: cannot write %s", gjc_error_path(cause));
    if (status != GJC_OK)
        return gjc_error_forward(error, &cause);
    GJC_TRY(guard.check(guard.context, error));
    GJC_TRY(decide(undecided, decided, error));
    const bool is_still_held = gjc_write_guard_is_held(guard);
    for (size_t i = 0; i < count; i++)
        gjc_write_finish(&writes[i], is_still_held);
    if (is_still_held && remove_erased(writes, count))
        (void)gjc_os_unlink(GJC_OS_CWD, decided);
    return GJC_OK;
}

/* A commit's process holds all of its locks to the end, so getting one proves that it is over. An undecided
 * slot must be gone from the disk before its commit's file is, or a power cut would bring it back as decided.
 */
static gjc_status settle_key(const char *scope_path, const char *stem)
{
    bool may_exist;
    GJC_TRY(gjc_file_find_directory(scope_path, &may_exist, NULL));
    if (!may_exist)
        return GJC_OK;
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(gjc_store_lock_key(scope_path, stem, 0, NULL, &lock, NULL));
    GJC_AUTO_ENTRY entry = {0};
    GJC_TRY(gjc_entry_load(&entry, scope_path, stem, NULL));
    gjc_entry_discard_staged(&entry);
    if (gjc_entry_sync_row(&entry) < 0)
        return GJC_ERR_IO;
    return gjc_store_sync_scope(scope_path, NULL);
}

static gjc_status settle_keys(const char *any_scope_path, const char *path)
{
    GJC_AUTO_BUFFER list = {0};
    GJC_TRY(gjc_file_read(GJC_OS_CWD, path, path, LARGEST_LIST, GJC_FILE_NO_SYMLINKS, &list, NULL, NULL));
    if (list.length == 0)
        return GJC_ERR_CORRUPT;
    for (char *scope = list.data, *end; scope < list.data + list.length; scope = end + 1) {
        char *space = strchr(scope, ' ');
        if (!space || !(end = strchr(space, '\n')))
            return GJC_ERR_CORRUPT;
        *space = *end = '\0';
        if (!gjc_store_is_stem(scope) || !gjc_store_is_stem(space + 1))
            return GJC_ERR_CORRUPT;
        GJC_AUTO_FREE char *scope_path = gjc_path_sibling(any_scope_path, scope);
        GJC_TRY(scope_path ? settle_key(scope_path, space + 1) : GJC_ERR_NO_MEMORY);
    }
    return GJC_OK;
}

static bool is_commit(const char *name)
{
    return name[0] >= '1' && name[0] <= '9';
}

void gjc_commit_finish_interrupted(const char *scope_path)
{
    GJC_AUTO_FREE char *directory = gjc_commit_directory(scope_path);
    GJC_AUTO_NAMES names = {0};
    if (!directory || gjc_file_list_directory(directory, &names, NULL) != GJC_OK)
        return;
    for (size_t i = 0; i < names.count; i++) {
        GJC_AUTO_FREE char *path = gjc_path_join(directory, names.entries[i].name);
        if (path && is_commit(names.entries[i].name) && settle_keys(scope_path, path) == GJC_OK)
            (void)gjc_os_unlink(GJC_OS_CWD, path);
    }
}

gjc_status gjc_commit_any_unfinished(const char *scope_path, bool *has_any, gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_commit_directory(scope_path);
    if (!directory)
        return gjc_fail_memory(error);
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_file_list_directory(directory, &names, error));
    *has_any = false;
    for (size_t i = 0; i < names.count; i++)
        *has_any |= is_commit(names.entries[i].name);
    return GJC_OK;
}
