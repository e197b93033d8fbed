/* Making a damaged key usable again, without letting it repeat a revision. */
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "os/system.h"
#include "store/floor.h"
#include "store/locking.h"
#include "store/rules.h"
#include "store/upgrade.h"
#include "store/writing.h"

#define ASIDE_DIGITS 16

enum outcome {
    SET_ASIDE,
    REBUILT,
};

struct repair {
    gjc_store *store;
    gjc_buffer scope_path;
    bool may_loosen;
    gjc_deadline deadline;
    gjc_report *report;
    bool has_set_aside;
};

struct damage {
    gjc_entry entry;
    gjc_error *row;
    gjc_error *mark;
};

static void clear_damage(struct damage *damage)
{
    gjc_entry_clear(&damage->entry);
    gjc_error_free(damage->row);
    gjc_error_free(damage->mark);
}

#define AUTO_DAMAGE __attribute__((cleanup(clear_damage))) struct damage

/* What could not be read, or is of a later format, is not proven damaged. */
static gjc_status find_damage(const char *scope_path, const char *stem, struct damage *damage,
                              gjc_error **error)
{
    GJC_TRY(gjc_entry_init(&damage->entry, scope_path, stem, error));
    gjc_status status = gjc_entry_read_row(&damage->entry, GJC_OS_READ, &damage->row);
    gjc_entry_close(&damage->entry);
    if (status != GJC_OK && status != GJC_ERR_CORRUPT)
        return gjc_error_forward(error, &damage->row);
    status =
        gjc_entry_needs_mark(&damage->entry) ? gjc_entry_read_mark(&damage->entry, &damage->mark) : GJC_OK;
    return status != GJC_OK && status != GJC_ERR_CORRUPT ? gjc_error_forward(error, &damage->mark) : GJC_OK;
}

/* When no file tells the counts, the clock gives higher ones: no scope is written a million times a second.
 */
static gjc_store_counts counts_by_clock(void)
{
    const int64_t least = INT64_C(1000000000000000);
    const int64_t now = gjc_os_wall_clock_ns() / 1000;
    const int64_t count = now > least && now < GJC_JSON_SAFE_INTEGER ? now : least;
    return (gjc_store_counts){count, count};
}

/* A mark beside a damaged row may be older than the row, so it is only a lower bound. */
static gjc_status write_mark(const gjc_entry *entry, gjc_error **error)
{
    GJC_AUTO_BUFFER content = {0};
    gjc_store_encode_mark(&content, entry->stem,
                          entry->record ? entry->highest
                                        : gjc_store_higher(entry->highest, counts_by_clock()));
    if (content.failed)
        return gjc_fail_memory(error);
    const gjc_status status = gjc_file_write(GJC_OS_CWD, entry->mark_path, entry->mark_path, content.data,
                                             content.length, GJC_STORE_FILE_MODE, GJC_STORE_WRITING, error);
    return gjc_store_as_plain_failure(status, error);
}

static gjc_status set_row_aside(struct repair *repair, const char *path, gjc_error **error)
{
    char digits[ASIDE_DIGITS + 1];
    gjc_os_result result = gjc_hex_random(digits, ASIDE_DIGITS);
    GJC_AUTO_FREE char *aside = result < 0 ? NULL : gjc_text_format("%s.damaged-%s", path, digits);
    if (result >= 0)
        result = aside ? gjc_os_rename(GJC_OS_CWD, path, GJC_OS_CWD, aside, GJC_OS_REPLACE)
                       : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot set %s aside", path);
    repair->has_set_aside = true;
    GJC_TRY(gjc_report_add(repair->report, SET_ASIDE, aside, NULL, error));
    return gjc_store_sync_scope(repair->scope_path.data, error);
}

/* A new mark would replace the link, whose target may hold the key's highest counts. */
static gjc_status refuse_linked_mark(const char *path, gjc_error **error)
{
    gjc_os_stat found;
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &found);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_OK
                                                : gjc_fail_os(error, result, path, "cannot look at %s", path);
    if (found.type == GJC_OS_TYPE_SYMLINK)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path,
                        "%s is a symlink; put the file that it points to in its place", path);
    return GJC_OK;
}

static gjc_status repair_damage(struct repair *repair, const gjc_lock *lock, struct damage *damage,
                                gjc_error **error)
{
    const gjc_entry *entry = &damage->entry;
    if (!damage->row && !damage->mark)
        return GJC_OK;
    if (damage->row && !repair->may_loosen)
        return gjc_fail(error, GJC_ERR_REFUSED, entry->row_path,
                        "only an operator may set %s aside, since it may hold restrictions", entry->row_path);
    GJC_TRY(refuse_linked_mark(entry->mark_path, error));
    GJC_TRY(gjc_lock_verify(lock, error));
    GJC_TRY(write_mark(entry, error));
    if (damage->mark)
        GJC_TRY(gjc_report_add(repair->report, REBUILT, entry->mark_path, NULL, error));
    if (!damage->row)
        return GJC_OK;
    GJC_TRY(gjc_lock_verify(lock, error));
    return set_row_aside(repair, entry->row_path, error);
}

static gjc_status repair_floor(const struct repair *repair, gjc_error **error)
{
    const char *scope_path = repair->scope_path.data;
    if (!gjc_store_is_prepared(scope_path, &(gjc_os_stat){0}))
        return GJC_OK;
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_floor_read(scope_path, &(gjc_store_counts){0}, &problem);
    if (status != GJC_ERR_CORRUPT)
        return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &problem);
    GJC_TRY(gjc_floor_create(scope_path, counts_by_clock(), error));
    GJC_TRY(gjc_path_sync_or_fail(scope_path, error));
    return gjc_report_add(repair->report, REBUILT, gjc_error_path(problem), NULL, error);
}

static gjc_status repair_key(const char *stem, void *context, gjc_error **error)
{
    struct repair *repair = context;
    const char *scope_path = repair->scope_path.data;
    AUTO_DAMAGE without_lock = {0};
    GJC_TRY(find_damage(scope_path, stem, &without_lock, error));
    if (!without_lock.row && !without_lock.mark)
        return GJC_OK;
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(gjc_store_lock_key(scope_path, stem, gjc_deadline_remaining_ms(&repair->deadline),
                               repair->store->cancel, &lock, error));
    AUTO_DAMAGE damage = {0};
    GJC_TRY(find_damage(scope_path, stem, &damage, error));
    return repair_damage(repair, lock, &damage, error);
}

static gjc_status repair_keys(struct repair *repair, const char *key, gjc_error **error)
{
    GJC_TRY(repair_floor(repair, error));
    if (!key)
        return gjc_store_each_stem(repair->scope_path.data, repair_key, repair, error);
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_store_stem(key, "key", &stem, error));
    GJC_TRY(gjc_file_find_directory(repair->scope_path.data, NULL, error));
    return repair_key(stem.data, repair, error);
}

/* A failed call gives no report, but the caller must still learn which records were set aside. */
static gjc_status fail_midway(const struct repair *repair, const gjc_error *cause, gjc_error **error)
{
    gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, gjc_error_path(cause),
                   "the repair of %s set records aside, and then stopped: %s", repair->scope_path.data,
                   gjc_error_message(cause));
    gjc_json_writer details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_report_write(repair->report, &details);
    gjc_json_text(&details, "cause", gjc_status_name(gjc_error_status(cause)));
    gjc_json_end_object(&details);
    gjc_error_set_details(error, &details.text);
    return GJC_ERR_INCOMPLETE;
}

static void clear_repair(struct repair *repair)
{
    gjc_buffer_clear(&repair->scope_path);
    gjc_report_free(repair->report);
}

gjc_status gjc_store_repair(gjc_store *store, const char *scope, const char *key, uint32_t flags,
                            int64_t timeout_ms, gjc_report **report, gjc_error **error)
{
    static const char *const outcomes[] = {[SET_ASIDE] = "set_aside", [REBUILT] = "rebuilt", NULL};
    GJC_REQUIRE(store && scope, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    __attribute__((cleanup(clear_repair))) struct repair repair = {
        .store = store, .may_loosen = !gjc_store_rules_for(&store->rules, flags)};
    GJC_TRY(gjc_deadline_start(&repair.deadline, timeout_ms, NULL, error));
    GJC_TRY(gjc_store_scope_path(store, scope, &repair.scope_path, error));
    GJC_TRY(gjc_report_new(outcomes, &repair.report, error));
    GJC_AUTO(gjc_error) cause = NULL;
    if (repair_keys(&repair, key, &cause) != GJC_OK)
        return repair.has_set_aside ? fail_midway(&repair, cause, error) : gjc_error_forward(error, &cause);
    if (report)
        *report = GJC_TAKE(repair.report);
    return GJC_OK;
}
