#include "receipt/handle.h"

#include "base/cancel.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "file/directory.h"
#include "lock/held.h"
#include "receipt/ledger.h"

#define NAME_MAX_BYTES 4096

GJC_DEFINE_AUTO(gjc_receipt);

enum state {
    INSTALLED,
    UNFINISHED,
    UNINSTALLING,
    UNREADABLE
};

static const char *const states[] = {"installed", "unfinished", "uninstalling", "unreadable", NULL};

/* A path such as "../ledger" must not lead through the working directory, which an uninstall may remove. That
 * directory's own path has no symlink, so each leading ".." only drops a name. */
static gjc_status locate_ledger(const char *ledger, char **absolute, gjc_error **error)
{
    size_t steps = 0;
    const char *rest = ledger;
    for (; !gjc_os_is_absolute(ledger) && gjc_path_next_name(&rest) == 2 && memcmp(rest, "..", 2) == 0;
         rest += 2)
        steps++;
    if (steps == 0)
        return gjc_path_absolute(ledger, absolute, error);
    GJC_AUTO_FREE char *base = NULL;
    GJC_TRY(gjc_path_absolute(".", &base, error));
    gjc_path_normalize(base);
    while (steps > 0 && gjc_path_ascend(base))
        steps--;
    *absolute = gjc_path_join(base, rest);
    return *absolute ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_receipt_open(const char *ledger, const char *name, gjc_receipt **receipt, gjc_error **error)
{
    GJC_REQUIRE(ledger && name && receipt, error);
    const size_t length = strnlen(name, NAME_MAX_BYTES + 1);
    GJC_REQUIRE_THAT(*ledger, error, "the ledger's path is empty");
    if (length == 0 || length > NAME_MAX_BYTES || !gjc_utf8_is_valid(name, length))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "a receipt's name must be 1 to %d bytes of UTF-8",
                        NAME_MAX_BYTES);
    GJC_AUTO(gjc_receipt) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(locate_ledger(ledger, &made->ledger, error));
    GJC_TRY(gjc_text_set(&made->name, name, error));
    GJC_AUTO_BUFFER file = {0};
    gjc_buffer_add(&file, made->ledger, gjc_path_trimmed_length(made->ledger));
    gjc_path_add(&file, "");
    GJC_TRY(gjc_path_add_key(&file, name, error));
    gjc_buffer_add_text(&file, GJC_RECEIPT_SUFFIX);
    GJC_TRY(gjc_buffer_give(&file, &made->file, error));
    made->others =
        (gjc_receipt_others){.ledger = made->ledger, .own_name = made->name, .own_file = made->file};
    *receipt = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_receipt_set_cancel(gjc_receipt *receipt, gjc_cancel *cancel)
{
    if (receipt)
        gjc_cancel_attach(&receipt->cancel, cancel);
}

void gjc_receipt_free(gjc_receipt *receipt)
{
    if (!receipt)
        return;
    gjc_receipt_unlock(receipt);
    gjc_cancel_free(receipt->cancel);
    gjc_os_free(receipt->ledger);
    gjc_os_free(receipt->name);
    gjc_os_free(receipt->file);
    gjc_os_free(receipt);
}

gjc_status gjc_receipt_check_idle(const gjc_receipt *receipt, gjc_error **error)
{
    if (receipt->lock)
        return gjc_fail(error, GJC_ERR_STATE, receipt->file, "this handle is still installing %s",
                        receipt->name);
    return GJC_OK;
}

gjc_status gjc_receipt_lock(gjc_receipt *receipt, int64_t timeout_ms, gjc_error **error)
{
    GJC_TRY(gjc_lock_open_key(receipt->ledger, receipt->name, &receipt->lock, error));
    gjc_lock_set_cancel(receipt->lock, receipt->cancel);
    return gjc_lock_acquire(receipt->lock, timeout_ms, error);
}

void gjc_receipt_unlock(gjc_receipt *receipt)
{
    /* Freeing would leave a shared lock to a service that the installer has started. */
    if (receipt->shares_lock)
        (void)gjc_lock_release(receipt->lock, NULL);
    receipt->shares_lock = false;
    gjc_lock_free(GJC_TAKE(receipt->lock));
    gjc_receipt_record_clear(&receipt->record);
    gjc_os_free(GJC_TAKE(receipt->real_ledger));
    gjc_map_clear(&receipt->index);
    gjc_others_clear_cache(&receipt->others);
    receipt->has_undeclared = false;
    receipt->has_unreadable_other = false;
}

gjc_status gjc_receipt_load_if_any(const gjc_receipt *receipt, gjc_receipt_record *record, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_receipt_record_load(record, GJC_OS_CWD, receipt->file, &caught);
    return status == GJC_OK || status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
}

gjc_status gjc_receipt_load(const gjc_receipt *receipt, gjc_receipt_record *record, gjc_error **error)
{
    GJC_TRY(gjc_receipt_load_if_any(receipt, record, error));
    if (record->name)
        return GJC_OK;
    GJC_TRY(gjc_file_find_directory(receipt->ledger, NULL, error));
    return gjc_fail(error, GJC_ERR_NOT_FOUND, receipt->file, "%s has no receipt for %s", receipt->ledger,
                    receipt->name);
}

gjc_status gjc_receipt_save(const gjc_receipt *receipt, const gjc_receipt_record *record, gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    GJC_TRY(gjc_receipt_record_encode(record, &writer, error));
    return gjc_lock_write_file(receipt->lock, receipt->file, writer.text.data, writer.text.length, 0600,
                               GJC_FILE_EXACT_MODE, error);
}

gjc_status gjc_receipt_erase(const gjc_receipt *receipt, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    const char *file = receipt->file;
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, file, file, GJC_OS_PIN, &directory, name, error));
    GJC_TRY(gjc_lock_verify(receipt->lock, error));
    gjc_file_discard_staged(directory, name);
    const gjc_os_result result = gjc_os_unlink(directory, name);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, file, "cannot remove %s", file);
    return gjc_file_sync_change(directory, file, 0, error);
}

gjc_status gjc_receipt_read_note(const gjc_receipt *receipt, char **json, gjc_error **error)
{
    GJC_REQUIRE(receipt && json, error);
    GJC_AUTO_RECEIPT_RECORD record = {0};
    GJC_TRY(gjc_receipt_load(receipt, &record, error));
    if (!record.note)
        GJC_TRY(gjc_text_set(&record.note, "null", error));
    *json = GJC_TAKE(record.note);
    return GJC_OK;
}

static enum state state_of(const gjc_receipt_record *record)
{
    if (record->is_uninstalling)
        return UNINSTALLING;
    for (size_t i = 0; i < record->count; i++)
        if (record->artifacts[i].is_unfinished)
            return UNFINISHED;
    return INSTALLED;
}

gjc_status gjc_receipt_to_json(const gjc_receipt *receipt, char **json, gjc_error **error)
{
    GJC_REQUIRE(receipt && json, error);
    GJC_AUTO_RECEIPT_RECORD record = {0};
    GJC_TRY(gjc_receipt_load(receipt, &record, error));
    const char *note = record.note ? record.note : "null";
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "name", record.name);
    gjc_json_text(&writer, "state", states[state_of(&record)]);
    gjc_json_raw(&writer, "note", note, strlen(note));
    gjc_json_begin_array(&writer, "paths");
    for (size_t i = 0; i < record.count; i++) {
        gjc_json_begin_object(&writer, NULL);
        gjc_json_path(&writer, "path", record.artifacts[i].path);
        gjc_json_text(&writer, "kind",
                      record.artifacts[i].block ? "block" : gjc_artifact_kinds[record.artifacts[i].kind]);
        gjc_json_boolean(&writer, "unfinished", record.artifacts[i].is_unfinished);
        gjc_json_end_object(&writer);
    }
    gjc_json_end_array(&writer);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

static gjc_status list_one(gjc_os_handle ledger, const char *file, void *report, gjc_error **error)
{
    GJC_AUTO_RECEIPT_RECORD record = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_receipt_record_load(&record, ledger, file, &caught);
    if (status == GJC_OK)
        return gjc_report_add(report, state_of(&record), record.name, NULL, error);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_error_forward(error, &caught);
    return status == GJC_ERR_NOT_FOUND
               ? GJC_OK
               : gjc_report_add(report, UNREADABLE, file, gjc_error_message(caught), error);
}

gjc_status gjc_receipt_list(const char *ledger, gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(ledger && report, error);
    GJC_REQUIRE_THAT(*ledger, error, "the ledger's path is empty");
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(states, &made, error));
    GJC_TRY(gjc_ledger_each(ledger, list_one, made, error));
    *report = GJC_TAKE(made);
    return GJC_OK;
}
