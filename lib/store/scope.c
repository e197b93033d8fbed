/* Erasing and moving a whole scope: check every key; raise the floor of each scope; for a move, copy every
 * record; then remove every row. Each phase is on disk before the next. A record is therefore always in at
 * least one scope. If both have it with the same value, it is not copied again. */
#include "base/text.h"
#include "store/commits.h"
#include "store/floor.h"
#include "store/locking.h"
#include "store/rules.h"

/* Copies wait for the disk together. Each takes two of the host's descriptors. */
#define MOST_COPIES 32

struct copies {
    gjc_entry entries[MOST_COPIES];
    gjc_write writes[MOST_COPIES];
    size_t count;
};

struct job {
    gjc_buffer from;
    gjc_buffer to; /* empty for an erase */
    gjc_closed_scopes closed;
    gjc_store_stems stems;
    gjc_store_counts floor;   /* of the source, before the job */
    gjc_store_counts highest; /* of all the source's keys */
    struct copies *copies;
    gjc_store_violations violations;
    gjc_json_writer conflicts;
    char *first_conflict;
    size_t conflict_count;
    size_t records;
    size_t removed;
};

static void drop_copies(struct copies *copies)
{
    while (copies && copies->count > 0) {
        gjc_write_clear(&copies->writes[--copies->count]);
        gjc_entry_clear(&copies->entries[copies->count]);
        copies->entries[copies->count] = (gjc_entry){0};
    }
}

static void clear_job(struct job *job)
{
    drop_copies(job->copies);
    gjc_os_free(job->copies);
    gjc_store_reopen(&job->closed);
    gjc_buffer_clear(&job->from);
    gjc_buffer_clear(&job->to);
    gjc_store_stems_clear(&job->stems);
    gjc_store_violations_clear(&job->violations);
    gjc_json_writer_clear(&job->conflicts);
    gjc_os_free(job->first_conflict);
}

static gjc_status note_conflict(struct job *job, const char *key, gjc_error **error)
{
    if (job->conflict_count++ == 0) {
        gjc_json_begin_object(&job->conflicts, NULL);
        gjc_json_begin_array(&job->conflicts, "keys");
        job->first_conflict = gjc_text_copy(key);
    }
    gjc_json_text(&job->conflicts, NULL, key);
    return job->first_conflict ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status refuse_conflicts(struct job *job, gjc_error **error)
{
    if (job->conflict_count == 0)
        return GJC_OK;
    gjc_json_end_array(&job->conflicts);
    gjc_json_end_object(&job->conflicts);
    gjc_error_make(error, GJC_ERR_CONFLICT, 0, job->to.data,
                   "nothing was moved: %s has other values under %zu of the keys, first '%s'", job->to.data,
                   job->conflict_count, job->first_conflict);
    gjc_error_set_details(error, &job->conflicts.text);
    return GJC_ERR_CONFLICT;
}

static gjc_status check_still_closed(const void *closed, gjc_error **error)
{
    return gjc_store_verify_closed(closed, error);
}

static gjc_status load(const struct job *job, gjc_entry *entry, const gjc_buffer *scope_path,
                       const char *stem, gjc_error **error)
{
    GJC_TRY(gjc_store_verify_closed(&job->closed, error));
    return gjc_entry_load(entry, scope_path->data, stem, error);
}

static gjc_store_counts counts_of_copy(const gjc_entry *source, const gjc_entry *target)
{
    const gjc_store_counts merged = gjc_store_higher(source->highest, target->highest);
    return (gjc_store_counts){merged.revision + 1, merged.lineage + 1};
}

static gjc_status check_key(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_ENTRY source = {0};
    GJC_AUTO_ENTRY target = {0};
    GJC_TRY(load(job, &source, &job->from, stem, error));
    job->highest = gjc_store_higher(job->highest, source.highest);
    if (!source.record) {
        job->floor = gjc_store_higher(job->floor, source.highest);
        return GJC_OK;
    }
    job->records++;
    if (job->to.data) {
        GJC_TRY(load(job, &target, &job->to, stem, error));
        GJC_TRY(gjc_entry_check_counts(&target, counts_of_copy(&source, &target), error));
    }
    if (target.record && strcmp(source.record->value, target.record->value) != 0)
        GJC_TRY(note_conflict(job, source.record->key, error));
    return gjc_store_find_violations(&job->violations, source.record->key, source.record, NULL, 0, error);
}

static gjc_status finish_copies(struct job *job, gjc_error **error)
{
    struct copies *copies = job->copies;
    GJC_TRY(gjc_write_all(copies->writes, copies->count, (gjc_write_guard){check_still_closed, &job->closed},
                          error));
    const bool is_still_closed = check_still_closed(&job->closed, NULL) == GJC_OK;
    for (size_t i = 0; i < copies->count; i++)
        gjc_write_finish(&copies->writes[i], is_still_closed);
    drop_copies(copies);
    return GJC_OK;
}

/* Takes over the target. */
static gjc_status add_copy(struct job *job, gjc_entry *target, const gjc_slot *slot, gjc_error **error)
{
    struct copies *copies = job->copies;
    const size_t index = copies->count++;
    copies->entries[index] = *target;
    *target = (gjc_entry){0};
    GJC_TRY(gjc_write_prepare(&copies->writes[index], &copies->entries[index], slot, error));
    return copies->count == MOST_COPIES || slot->size > GJC_STORE_VALUE_MAX / MOST_COPIES
               ? finish_copies(job, error)
               : GJC_OK;
}

/* A record that the target has already stays, but its next revision must be above the source's. */
static gjc_status raise_highest(struct job *job, gjc_entry *target, gjc_store_counts counts,
                                gjc_error **error)
{
    if (!target->record || gjc_store_covers(target->highest, counts))
        return GJC_OK;
    const gjc_slot slot = gjc_record_to_slot(target->record, gjc_store_higher(target->highest, counts));
    return add_copy(job, target, &slot, error);
}

static gjc_status copy_key(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_ENTRY source = {0};
    GJC_AUTO_ENTRY target = {0};
    GJC_TRY(load(job, &source, &job->from, stem, error));
    if (!source.record)
        return GJC_OK;
    GJC_TRY(load(job, &target, &job->to, stem, error));
    if (target.record)
        return raise_highest(job, &target, source.highest, error);
    gjc_slot slot = gjc_record_to_slot(source.record, counts_of_copy(&source, &target));
    slot.counts = slot.highest;
    return add_copy(job, &target, &slot, error);
}

/* Any key of the target may be one that was erased from the source. A repair puts a damaged one high enough.
 */
static gjc_status raise_to_source_floor(const char *stem, void *context, gjc_error **error)
{
    struct job *job = context;
    GJC_AUTO_ENTRY target = {0};
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = load(job, &target, &job->to, stem, &problem);
    if (status != GJC_OK)
        return status == GJC_ERR_CORRUPT ? GJC_OK : gjc_error_forward(error, &problem);
    return raise_highest(job, &target, job->floor, error);
}

static gjc_status remove_key(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_ENTRY entry = {0};
    GJC_TRY(load(job, &entry, &job->from, stem, error));
    const bool has_record = entry.record != NULL;
    GJC_TRY(gjc_entry_remove(&entry, error));
    job->removed += has_record;
    return GJC_OK;
}

typedef gjc_status key_step(struct job *job, const char *stem, gjc_error **error);

static gjc_status for_each_key(struct job *job, key_step *step, gjc_error **error)
{
    for (size_t i = 0; i < job->stems.count; i++)
        GJC_TRY(step(job, job->stems.items[i].text, error));
    return GJC_OK;
}

/* Removes the values that dead writers staged, so that none stays readable. */
static void discard_staged(const struct job *job)
{
    for (size_t i = 0; i < job->stems.names.count; i++) {
        const char *name = job->stems.names.entries[i].name;
        if (name[0] != '.' || !gjc_text_ends_with(name, GJC_FILE_STAGED))
            continue;
        GJC_AUTO_FREE char *path = gjc_path_join(job->from.data, name);
        if (path)
            (void)gjc_os_unlink(GJC_OS_CWD, path);
    }
}

static gjc_status copy_all(struct job *job, gjc_error **error)
{
    if (!(job->copies = gjc_os_alloc(sizeof *job->copies)))
        return gjc_fail_memory(error);
    if (job->floor.revision > 0) {
        GJC_TRY(gjc_store_each_stem(job->to.data, raise_to_source_floor, job, error));
        GJC_TRY(finish_copies(job, error));
    }
    GJC_TRY(for_each_key(job, copy_key, error));
    GJC_TRY(finish_copies(job, error));
    GJC_TRY(gjc_floor_raise(job->to.data, job->floor, error));
    /* Sync even with nothing copied, since an earlier run may have died before that. */
    return gjc_store_sync_scope(job->to.data, error);
}

static gjc_status carry_out(struct job *job, gjc_error **error)
{
    if (job->to.data)
        GJC_TRY(copy_all(job, error));
    GJC_TRY(gjc_floor_raise(job->from.data, job->highest, error));
    GJC_TRY(for_each_key(job, remove_key, error));
    GJC_TRY(gjc_store_verify_closed(&job->closed, error));
    discard_staged(job);
    return gjc_store_sync_scope(job->from.data, error);
}

static gjc_status fail_midway(const struct job *job, const gjc_error *cause, gjc_error **error)
{
    gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, gjc_error_path(cause),
                   "%s was %s only in part, and repeating that will finish it: %s", job->from.data,
                   job->to.data ? "moved" : "erased", gjc_error_message(cause));
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"remaining\":%zu,\"cause\":\"%s\"}", job->records - job->removed,
                      gjc_status_name(gjc_error_status(cause)));
    gjc_error_set_details(error, &details);
    return GJC_ERR_INCOMPLETE;
}

static gjc_status run(struct job *job, const char *to, gjc_cancel *cancel, int64_t timeout_ms,
                      gjc_error **error)
{
    bool may_exist;
    GJC_TRY(gjc_file_find_directory(job->from.data, &may_exist, error));
    if (!may_exist)
        return GJC_OK;
    const char *const paths[] = {job->from.data, job->to.data};
    GJC_TRY(gjc_store_close(&job->closed, paths, job->to.data ? 2 : 1, timeout_ms, cancel, error));
    if (to)
        GJC_TRY(gjc_store_record_scope_name(job->to.data, to, error));
    GJC_TRY(gjc_floor_read(job->from.data, &job->floor, error));
    GJC_TRY(gjc_store_list_stems(job->from.data, &job->stems, error));
    GJC_TRY(for_each_key(job, check_key, error));
    GJC_TRY(gjc_store_refuse(&job->violations, error));
    GJC_TRY(refuse_conflicts(job, error));
    GJC_AUTO(gjc_error) cause = NULL;
    return carry_out(job, &cause) == GJC_OK ? GJC_OK : fail_midway(job, cause, error);
}

static gjc_status empty_scope(gjc_store *store, const char *from, const char *to, uint32_t flags,
                              int64_t timeout_ms, size_t *count, gjc_error **error)
{
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    __attribute__((cleanup(clear_job))) struct job job = {
        .violations = {.rules = gjc_store_rules_for(&store->rules, flags)}};
    GJC_TRY(gjc_store_scope_path(store, from, &job.from, error));
    if (to)
        GJC_TRY(gjc_store_scope_path(store, to, &job.to, error));
    GJC_TRY(run(&job, to, store->cancel, timeout_ms, error));
    gjc_store_reopen(&job.closed);
    gjc_commit_finish_interrupted(job.from.data);
    if (count)
        *count = job.removed;
    return GJC_OK;
}

gjc_status gjc_store_erase_scope(gjc_store *store, const char *scope, uint32_t flags, int64_t timeout_ms,
                                 size_t *count, gjc_error **error)
{
    GJC_REQUIRE(store && scope, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    return empty_scope(store, scope, NULL, flags, timeout_ms, count, error);
}

gjc_status gjc_store_move_scope(gjc_store *store, const char *from, const char *to, uint32_t flags,
                                int64_t timeout_ms, size_t *count, gjc_error **error)
{
    GJC_REQUIRE(store && from && to, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    if (strcmp(from, to) == 0)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the scope '%s' cannot be moved to itself", from);
    return empty_scope(store, from, to, flags, timeout_ms, count, error);
}
