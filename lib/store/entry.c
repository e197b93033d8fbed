/* Reading a key without its lock, while a writer may be overwriting a slot or the note. */
#include "store/entry.h"

#include "base/ownership.h"
#include "file/lookup.h"
#include "file/read.h"
#include "os/caches.h"
#include "os/mount.h"
#include "os/sync_data.h"
#include "os/uncached.h"
#include "store/decisions.h"

/* A read is repeated only if the bytes have changed since the one before. */
#define READS 1000

static void add_path(gjc_buffer *paths, const char *scope_path, const char *stem, const char *suffix)
{
    gjc_buffer_add_text(paths, scope_path);
    gjc_path_add(paths, stem);
    gjc_buffer_add(paths, suffix, strlen(suffix) + 1);
}

gjc_status gjc_entry_init(gjc_entry *entry, const char *scope_path, const char *stem, gjc_error **error)
{
    GJC_REQUIRE_THAT(strlen(stem) < sizeof entry->stem, error, "%s is too long for the name of a record",
                     stem);
    stpcpy(entry->stem, stem);
    gjc_buffer *paths = &entry->paths;
    gjc_buffer_reserve(paths, 3 * (strlen(scope_path) + strlen(stem) + 1 + sizeof GJC_STORE_MARK));
    add_path(paths, scope_path, stem, GJC_STORE_ROW);
    const size_t second = paths->length;
    add_path(paths, scope_path, stem, GJC_STORE_MARK);
    const size_t third = paths->length;
    gjc_buffer_add_text(paths, scope_path);
    if (paths->failed)
        return gjc_fail_memory(error);
    entry->row_path = paths->data;
    entry->mark_path = paths->data + second;
    entry->scope_path = paths->data + third;
    entry->current = GJC_ENTRY_NO_SLOT;
    return GJC_OK;
}

char *gjc_store_record_path(const char *scope_path, const char *key)
{
    GJC_AUTO_BUFFER name = {0};
    if (gjc_path_add_key(&name, key, NULL) != GJC_OK)
        return NULL;
    gjc_buffer_add_text(&name, GJC_STORE_ROW);
    return name.failed ? NULL : gjc_path_join(scope_path, name.data);
}

void gjc_entry_close(gjc_entry *entry)
{
    if (entry->is_open)
        gjc_os_close(entry->fd);
    entry->is_open = entry->may_overwrite = false;
}

void gjc_entry_clear(gjc_entry *entry)
{
    gjc_entry_close(entry);
    gjc_buffer_clear(&entry->paths);
    gjc_buffer_clear(&entry->row.bytes);
    gjc_record_free(GJC_TAKE(entry->record));
}

/* Takes what gjc_file_open_current() gave, and closes it on failure. */
static gjc_status check_opened(gjc_os_handle opened, gjc_os_stat *found, const char *path, size_t limit,
                               gjc_os_handle *fd, gjc_error **error)
{
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_file_check_current(opened, path, GJC_FILE_NO_SYMLINKS, fd, found, &problem);
    if (status == GJC_ERR_WRONG_TYPE && !gjc_os_is(opened, GJC_OS_NOT_DIRECTORY))
        return gjc_store_fail_damaged(
            error, path, gjc_os_is(opened, GJC_OS_SYMLINK) ? "it is a symlink" : "it is not a regular file");
    if (status != GJC_OK)
        return gjc_error_forward(error, &problem);
    if (found->size <= limit)
        return GJC_OK;
    gjc_os_close(gjc_take_fd(fd));
    return gjc_store_fail_damaged(error, path, "it is too large");
}

bool gjc_entry_is_local(gjc_os_handle fd, const gjc_os_stat *found)
{
    return gjc_os_is_on_disk(found) || gjc_os_lookups_are_current(fd) > 0;
}

static gjc_os_handle open_current(gjc_entry *entry, unsigned access, gjc_os_stat *found)
{
    const unsigned how = access | GJC_OS_NOFOLLOW;
    const gjc_os_handle fd = gjc_file_open_current(GJC_OS_CWD, entry->row_path, how, GJC_FILE_LOCAL, found);
    entry->is_local = fd >= 0 && gjc_entry_is_local(fd, found);
    if (entry->is_local || (fd < 0 && !gjc_os_is(fd, GJC_OS_ABSENT)))
        return fd;
    gjc_os_close(fd);
    return gjc_file_open_current(GJC_OS_CWD, entry->row_path, how, 0, found);
}

static gjc_status open_row(gjc_entry *entry, unsigned access, size_t *size, gjc_error **error)
{
    gjc_entry_close(entry);
    gjc_os_stat found;
    gjc_os_handle opened = open_current(entry, access, &found);
    /* A row that may not be written can still be replaced. */
    if (access != GJC_OS_READ && opened < 0 && gjc_status_of(opened) == GJC_ERR_PERMISSION)
        opened = open_current(entry, access = GJC_OS_READ, &found);
    entry->has_row = !gjc_os_is(opened, GJC_OS_ABSENT);
    if (!entry->has_row)
        return GJC_OK;
    GJC_TRY(check_opened(opened, &found, entry->row_path, GJC_STORE_ROW_MAX, &entry->fd, error));
    entry->is_open = true;
    /* Another link is a snapshot, such as `cp -l` makes, and must not change with the store. */
    entry->may_overwrite = access != GJC_OS_READ && found.links == 1;
    *size = (size_t)found.size;
    return GJC_OK;
}

/* A row never changes its size. */
static gjc_os_result read_bytes(gjc_entry *entry, size_t size)
{
    gjc_buffer *bytes = &entry->row.bytes;
    if (!gjc_buffer_reserve(bytes, size))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    ptrdiff_t count = 1;
    while (bytes->length < size && count > 0) {
        count = (entry->is_local ? gjc_os_read_at : gjc_os_read_uncached)(
            entry->fd, bytes->data + bytes->length, size - bytes->length, bytes->length);
        gjc_buffer_set_length(bytes, bytes->length + (count > 0 ? (size_t)count : 0));
    }
    return count < 0 ? (gjc_os_result)count : 0;
}

enum reading {
    INCONSISTENT, /* damaged, or read while it was being written */
    CONSISTENT,
    OUTDATED, /* a commit has ended, perhaps by taking back a slot that these bytes still have */
};

/* Chooses the newest slot that is sound and committed. `entry->decided` is a commit that had ended before
 * these bytes were read. One that fails ends only after its slots are gone, so a slot that is still there
 * counts. */
static gjc_status choose_slot(gjc_entry *entry, gjc_slot *slot, enum reading *reading, gjc_error **error)
{
    gjc_row *row = &entry->row;
    const int64_t known_ended = entry->decided;
    entry->undecided = entry->decided = 0;
    entry->current = GJC_ENTRY_NO_SLOT;
    *reading = INCONSISTENT;
    if (!gjc_row_read_header(row, entry->stem))
        return GJC_OK;
    bool has_broken = false;
    for (size_t i = 0, index = gjc_row_newest(row); i < row->slot_count; i++, index ^= 1) {
        gjc_slot found;
        const enum gjc_slot_state state = gjc_row_read_slot(row, index, entry->stem, &found);
        has_broken |= state == GJC_SLOT_BROKEN;
        if (state != GJC_SLOT_SOUND || entry->current != GJC_ENTRY_NO_SLOT)
            continue;
        if (found.commit && found.counts.revision > row->noted) {
            bool is_undecided = false;
            if (found.commit != known_ended)
                GJC_TRY(gjc_commit_is_undecided(entry->scope_path, found.commit, &is_undecided, error));
            *(is_undecided ? &entry->undecided : &entry->decided) = found.commit;
            if (is_undecided)
                continue;
            if (found.commit != known_ended) {
                *reading = OUTDATED;
                return GJC_OK;
            }
        }
        *slot = found;
        entry->current = (int)index;
        if (row->noted != GJC_ROW_NO_NOTE)
            break;
    }
    if (entry->current == GJC_ENTRY_NO_SLOT) {
        *reading = entry->undecided && !has_broken && row->noted == 0 ? CONSISTENT : INCONSISTENT;
        return GJC_OK;
    }
    entry->is_noted = slot->counts.revision == row->noted;
    const bool is_certain = row->noted == GJC_ROW_NO_NOTE ? !has_broken && !entry->undecided
                                                          : slot->counts.revision >= row->noted;
    *reading = is_certain ? CONSISTENT : INCONSISTENT;
    return GJC_OK;
}

static bool are_equal(const gjc_buffer *a, const gjc_buffer *b)
{
    return a->data && a->length == b->length && memcmp(a->data, b->data, a->length) == 0;
}

static gjc_status find_slot(gjc_entry *entry, unsigned access, gjc_slot *slot, gjc_error **error)
{
    const char *path = entry->row_path;
    GJC_AUTO_BUFFER before = {0};
    for (int reads = 0; reads < READS; reads++) {
        *slot = (gjc_slot){0};
        entry->row.slot_count = 0;
        size_t size = 0;
        GJC_TRY(open_row(entry, access, &size, error));
        if (!entry->has_row)
            return GJC_OK;
        const gjc_os_result result = read_bytes(entry, size);
        if (result < 0 && !gjc_os_is(result, GJC_OS_STALE))
            return gjc_fail_os(error, result, path, "cannot read %s", path);
        if (result == 0 && !gjc_row_is_second_version(&entry->row))
            return gjc_store_decode_first_version(&entry->row.bytes, entry->stem, path, slot, error);
        enum reading reading = OUTDATED;
        if (result == 0)
            GJC_TRY(choose_slot(entry, slot, &reading, error));
        if (reading == CONSISTENT)
            return GJC_OK;
        if (reading == INCONSISTENT && are_equal(&before, &entry->row.bytes))
            return gjc_store_fail_damaged(error, path, GJC_STORE_WRONG_SUM);
        gjc_buffer_clear(&before);
        before = entry->row.bytes;
        entry->row.bytes = (gjc_buffer){0};
    }
    return gjc_fail(error, GJC_ERR_IO, path, "%s keeps changing while it is being read", path);
}

gjc_status gjc_entry_read_row(gjc_entry *entry, unsigned access, gjc_error **error)
{
    gjc_slot slot;
    GJC_TRY(find_slot(entry, access, &slot, error));
    if (entry->row.slot_count == 0) {
        entry->current = GJC_ENTRY_NO_SLOT;
        entry->undecided = entry->decided = 0;
    }
    entry->highest = slot.highest;
    return slot.size == 0 || (entry->record = gjc_record_from_slot(&slot)) ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_entry_read_mark(gjc_entry *entry, gjc_error **error)
{
    const char *path = entry->mark_path;
    gjc_os_stat found;
    const gjc_os_handle opened = gjc_file_open_current(GJC_OS_CWD, path, GJC_OS_NOFOLLOW, 0, &found);
    entry->has_mark = !gjc_os_is(opened, GJC_OS_ABSENT);
    if (!entry->has_mark)
        return GJC_OK;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(check_opened(opened, &found, path, GJC_STORE_MARK_MAX, &fd, error));
    /* A writer of format 1 overwrites its mark in place. */
    GJC_AUTO_BUFFER content = {0};
    GJC_TRY(gjc_file_read_fd(fd, path, GJC_STORE_MARK_MAX, GJC_FILE_STABLE, &content, &found, error));
    gjc_store_counts counts;
    GJC_TRY(gjc_store_decode_mark(&content, entry->stem, path, &counts, error));
    entry->highest = gjc_store_higher(entry->highest, counts);
    return GJC_OK;
}

/* A read-only file system has nothing to sync, and says so in several ways. */
static gjc_os_result unless_read_only(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_READ_ONLY) || gjc_os_is(result, GJC_OS_INVALID) ? 0 : result;
}

gjc_status gjc_entry_make_durable(const gjc_entry *entry, gjc_error **error)
{
    gjc_os_result result = unless_read_only(gjc_os_sync_data(entry->fd));
    /* Only a file that was replaced goes stale, and its successor was synced first. */
    if (gjc_os_is(result, GJC_OS_STALE) && !entry->may_overwrite)
        result = 0;
    if (result == 0 && entry->row.noted <= 0)
        result = unless_read_only(gjc_path_sync_directory(GJC_OS_CWD, entry->scope_path));
    if (result == 0 && entry->decided)
        result = unless_read_only(gjc_commit_sync_decisions(entry->scope_path));
    return result < 0 ? gjc_fail_os(error, result, entry->row_path,
                                    "cannot sync the last change to %s, which may not be on disk yet",
                                    entry->row_path)
                      : GJC_OK;
}

gjc_status gjc_store_peek(const char *scope_path, const char *stem, gjc_record **record, gjc_error **error)
{
    GJC_AUTO_ENTRY entry = {0};
    GJC_TRY(gjc_entry_init(&entry, scope_path, stem, error));
    GJC_TRY(gjc_entry_read_row(&entry, GJC_OS_READ, error));
    if (entry.current != GJC_ENTRY_NO_SLOT && !entry.is_noted)
        GJC_TRY(gjc_entry_make_durable(&entry, error));
    /* A damaged mark must not pass for "absent". */
    if (!entry.record)
        GJC_TRY(gjc_entry_read_mark(&entry, error));
    *record = GJC_TAKE(entry.record);
    return GJC_OK;
}

gjc_status gjc_store_create_empty(const char *directory, const char *name, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_FD const gjc_os_handle fd = gjc_ownership_create_file(GJC_OS_CWD, path, GJC_STORE_FILE_MODE);
    return fd < 0 && !gjc_os_is(fd, GJC_OS_EXISTS) ? gjc_fail_os(error, fd, path, "cannot create %s", path)
                                                   : GJC_OK;
}
