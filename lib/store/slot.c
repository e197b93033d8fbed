#include "store/slot.h"

#include "base/json_reader.h"
#include "file/read.h"
#include "os/sync_data.h"

static void add_path(gjc_buffer *paths, const char *scope_path, const char *stem, const char *suffix)
{
    gjc_buffer_add_text(paths, scope_path);
    gjc_path_add(paths, stem);
    gjc_buffer_add(paths, suffix, strlen(suffix) + 1);
}

gjc_status gjc_slot_init(gjc_slot *slot, const char *scope_path, const char *stem, gjc_error **error)
{
    GJC_REQUIRE_THAT(strlen(stem) < sizeof slot->stem, error, "%s is too long for the name of a record",
                     stem);
    stpcpy(slot->stem, stem);
    gjc_buffer_reserve(&slot->paths, 2 * (strlen(scope_path) + strlen(stem) + 1 + sizeof GJC_STORE_MARK));
    add_path(&slot->paths, scope_path, stem, GJC_STORE_ROW);
    const size_t second = slot->paths.length;
    add_path(&slot->paths, scope_path, stem, GJC_STORE_MARK);
    if (slot->paths.failed)
        return gjc_fail_memory(error);
    slot->row_path = slot->paths.data;
    slot->mark_path = slot->paths.data + second;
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

void gjc_slot_clear(gjc_slot *slot)
{
    gjc_buffer_clear(&slot->paths);
    gjc_record_free(GJC_TAKE(slot->record));
}

/* Returns GJC_ERR_NOT_FOUND without making an error. */
static gjc_status read_file(const char *path, size_t limit, uint32_t flags, gjc_buffer *content,
                            gjc_error **error)
{
    const gjc_os_handle opened = gjc_os_open(GJC_OS_CWD, path, GJC_OS_NOFOLLOW, 0);
    if (gjc_os_is(opened, GJC_OS_ABSENT))
        return GJC_ERR_NOT_FOUND;
    GJC_AUTO(gjc_error) problem = NULL;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat found;
    gjc_status status = gjc_file_check_opened(opened, path, GJC_FILE_NO_SYMLINKS, &fd, &found, &problem);
    if (status == GJC_OK)
        status = gjc_file_read_fd(fd, path, limit, flags, content, &found, &problem);
    if (status == GJC_ERR_LIMIT)
        return gjc_store_fail_damaged(error, path, "it is too large");
    if (status == GJC_ERR_WRONG_TYPE && !gjc_os_is(opened, GJC_OS_NOT_DIRECTORY))
        return gjc_store_fail_damaged(
            error, path, gjc_os_is(opened, GJC_OS_SYMLINK) ? "it is a symlink" : "it is not a regular file");
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &problem);
}

gjc_status gjc_slot_read_row(gjc_slot *slot, gjc_error **error)
{
    GJC_AUTO(gjc_record) record = gjc_os_alloc(sizeof *record);
    if (!record)
        return gjc_fail_memory(error);
    const gjc_status status = read_file(slot->row_path, GJC_STORE_ROW_MAX, 0, &record->content, error);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : status;
    GJC_TRY(gjc_store_decode_row(record, slot->stem, slot->row_path, error));
    slot->record = GJC_TAKE(record);
    return GJC_OK;
}

gjc_status gjc_slot_read_mark(gjc_slot *slot, uint32_t flags, gjc_error **error)
{
    GJC_AUTO_BUFFER content = {0};
    const gjc_status status = read_file(slot->mark_path, GJC_STORE_MARK_MAX, flags, &content, error);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : status;
    return gjc_store_decode_mark(&content, slot->stem, slot->mark_path, &slot->mark, error);
}

gjc_status gjc_slot_load(gjc_slot *slot, const char *scope_path, const char *stem, gjc_error **error)
{
    GJC_TRY(gjc_slot_init(slot, scope_path, stem, error));
    GJC_TRY(gjc_slot_read_row(slot, error));
    return gjc_slot_read_mark(slot, 0, error);
}

gjc_status gjc_store_peek(const char *scope_path, const char *stem, gjc_record **record, gjc_error **error)
{
    GJC_AUTO_SLOT slot = {0};
    GJC_TRY(gjc_slot_init(&slot, scope_path, stem, error));
    GJC_TRY(gjc_slot_read_row(&slot, error));
    /* A damaged mark must not pass for "absent". A read can overlap an overwrite, so read again. */
    if (!slot.record && gjc_slot_read_mark(&slot, 0, NULL) != GJC_OK)
        GJC_TRY(gjc_slot_read_mark(&slot, GJC_FILE_STABLE, error));
    *record = GJC_TAKE(slot.record);
    return GJC_OK;
}

gjc_store_counts gjc_store_higher(gjc_store_counts a, gjc_store_counts b)
{
    return (gjc_store_counts){a.revision > b.revision ? a.revision : b.revision,
                              a.lineage > b.lineage ? a.lineage : b.lineage};
}

gjc_store_counts gjc_slot_highest(const gjc_slot *slot)
{
    return slot->record ? gjc_store_higher(slot->mark, slot->record->counts) : slot->mark;
}

/* Overwriting is safe, since a disk writes a sector whole or not at all. It needs one sync fewer than a
 * rename. */
static gjc_os_result overwrite_mark(const gjc_slot *slot, const gjc_buffer *content)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, slot->mark_path, GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    gjc_os_result result = fd < 0 ? fd : gjc_os_write_at(fd, content->data, content->length, 0);
    if (result == 0)
        result = gjc_os_sync_data(fd);
    if (result < 0 || slot->record)
        return result;
    /* Without a row, nothing shows that the mark's name was ever synced: its writer may have died first. */
    return gjc_path_sync_parent(slot->mark_path);
}

bool gjc_slot_mark_covers(const gjc_slot *slot, gjc_store_counts counts)
{
    return slot->mark.revision >= counts.revision && slot->mark.lineage >= counts.lineage;
}

gjc_status gjc_slot_raise_mark(gjc_slot *slot, gjc_store_counts counts, gjc_error **error)
{
    if (gjc_slot_mark_covers(slot, counts))
        return GJC_OK;
    counts = gjc_store_higher(counts, slot->mark);
    GJC_AUTO_BUFFER content = {0};
    gjc_store_encode_mark(&content, slot->stem, counts);
    if (content.failed)
        return gjc_fail_memory(error);
    const char *path = slot->mark_path;
    if (slot->mark.revision > 0) {
        const gjc_os_result result = overwrite_mark(slot, &content);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot write %s", path);
    } else {
        const gjc_status status = gjc_file_write(GJC_OS_CWD, path, path, content.data, content.length,
                                                 GJC_STORE_FILE_MODE, GJC_STORE_WRITING, error);
        /* A mark alone changes no record. */
        if (status != GJC_OK)
            return status == GJC_ERR_MAYBE_COMMITTED ? gjc_error_restate(error, GJC_ERR_IO) : status;
    }
    slot->mark = counts;
    return GJC_OK;
}

gjc_status gjc_slot_check_counts(const gjc_slot *slot, gjc_store_counts counts, gjc_error **error)
{
    if (counts.revision > GJC_JSON_SAFE_INTEGER || counts.lineage > GJC_JSON_SAFE_INTEGER)
        return gjc_fail(error, GJC_ERR_LIMIT, slot->row_path, "%s has used up its revisions", slot->row_path);
    return GJC_OK;
}

gjc_status gjc_slot_draft_row(const gjc_slot *slot, gjc_store_counts counts, const char *key,
                              const char *value, size_t size, gjc_slot_draft *draft, gjc_error **error)
{
    const char *path = slot->row_path;
    GJC_TRY(gjc_slot_check_counts(slot, counts, error));
    if (!(draft->record = gjc_os_alloc(sizeof *draft->record)))
        return gjc_fail_memory(error);
    gjc_buffer *content = &draft->record->content;
    gjc_store_encode_row(content, slot->stem, counts, key, value, size);
    if (content->failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_file_stage_write(&draft->stage, GJC_OS_CWD, path, path, content->data, content->length,
                                 GJC_STORE_FILE_MODE, GJC_STORE_WRITING, error));
    (void)gjc_store_split_row(draft->record);
    return GJC_OK;
}

gjc_status gjc_slot_publish(gjc_slot *slot, gjc_slot_draft *draft, gjc_error **error)
{
    GJC_TRY(gjc_file_stage_commit(&draft->stage, error));
    gjc_record_free(slot->record);
    slot->record = GJC_TAKE(draft->record);
    return GJC_OK;
}

void gjc_slot_draft_clear(gjc_slot_draft *draft)
{
    gjc_file_stage_clear(&draft->stage);
    gjc_record_free(draft->record);
}

gjc_status gjc_slot_remove_row(gjc_slot *slot, gjc_error **error)
{
    const char *path = slot->row_path;
    const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, path);
    if (result < 0)
        return gjc_fail_os_as(error,
                              gjc_file_is_refusal(result) ? gjc_status_of(result) : GJC_ERR_MAYBE_COMMITTED,
                              result, path, "cannot remove %s", path);
    gjc_record_free(GJC_TAKE(slot->record));
    return GJC_OK;
}

gjc_status gjc_store_sync_scope(const char *scope_path, gjc_error **error)
{
    const gjc_os_result result = gjc_path_sync_directory(GJC_OS_CWD, scope_path);
    return result < 0
               ? gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, scope_path,
                                "a change in %s may not survive a power cut: cannot sync it", scope_path)
               : GJC_OK;
}
