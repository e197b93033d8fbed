/* Erasing and moving a whole scope: check every key; for a move, copy every mark and then every row; then
 * remove every row. Each phase is on disk before the next. A record is therefore always in at least one
 * scope. If both have it with the same value, it is not copied again. */
#include "base/text.h"
#include "store/batch.h"
#include "store/locking.h"
#include "store/rules.h"

struct job {
    gjc_buffer from;
    gjc_buffer to; /* empty for an erase */
    gjc_closed_scopes closed;
    gjc_store_stems stems;
    gjc_store_batch batch;
    gjc_store_violations violations;
    gjc_json_writer conflicts;
    char *first_conflict;
    size_t conflict_count;
    size_t records;
    size_t removed;
};

static void clear_job(struct job *job)
{
    gjc_store_batch_clear(&job->batch);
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

static gjc_status load_both(const struct job *job, const char *stem, gjc_slot *source, gjc_slot *target,
                            gjc_error **error)
{
    GJC_TRY(gjc_slot_load(source, job->from.data, stem, error));
    return job->to.data ? gjc_slot_load(target, job->to.data, stem, error) : GJC_OK;
}

static bool needs_copy(const gjc_slot *source, const gjc_slot *target)
{
    return source->record && !target->record;
}

/* The target's mark after the move, which is also what a copied row gets. */
static gjc_store_counts merged_counts(const gjc_slot *source, const gjc_slot *target)
{
    const gjc_store_counts merged = gjc_store_higher(gjc_slot_highest(source), gjc_slot_highest(target));
    const int step = needs_copy(source, target);
    return (gjc_store_counts){merged.revision + step, merged.lineage + step};
}

static gjc_status check_key(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_SLOT source = {0};
    GJC_AUTO_SLOT target = {0};
    GJC_TRY(load_both(job, stem, &source, &target, error));
    if (!source.record)
        return GJC_OK;
    job->records++;
    if (job->to.data)
        GJC_TRY(gjc_slot_check_counts(&target, merged_counts(&source, &target), error));
    if (target.record && strcmp(source.record->value, target.record->value) != 0)
        GJC_TRY(note_conflict(job, source.record->key, error));
    return gjc_store_find_violations(&job->violations, source.record->key, source.record, NULL, 0, error);
}

static gjc_status copy_mark(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_SLOT source = {0};
    GJC_AUTO_SLOT target = {0};
    GJC_TRY(load_both(job, stem, &source, &target, error));
    const gjc_store_counts counts = merged_counts(&source, &target);
    const gjc_store_counts moved = gjc_slot_highest(&source);
    /* A mark no higher than the source's may come from an earlier run that died before its sync. */
    if (gjc_slot_mark_covers(&target, counts) &&
        (moved.revision == 0 || (moved.revision < counts.revision && moved.lineage < counts.lineage)))
        return GJC_OK;
    GJC_TRY(gjc_store_verify_closed(&job->closed, error));
    GJC_AUTO_BUFFER content = {0};
    gjc_store_encode_mark(&content, stem, counts);
    return gjc_store_batch_add(&job->batch, target.mark_path, &content, target.mark.revision > 0, error);
}

static gjc_status copy_row(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_SLOT source = {0};
    GJC_AUTO_SLOT target = {0};
    GJC_TRY(load_both(job, stem, &source, &target, error));
    if (!needs_copy(&source, &target))
        return GJC_OK;
    GJC_TRY(gjc_store_verify_closed(&job->closed, error));
    const gjc_record *record = source.record;
    GJC_AUTO_BUFFER content = {0};
    gjc_store_encode_row(&content, stem, target.mark, record->key, record->value, record->size);
    return gjc_store_batch_add(&job->batch, target.row_path, &content, false, error);
}

static gjc_status remove_key(struct job *job, const char *stem, gjc_error **error)
{
    GJC_AUTO_SLOT slot = {0};
    GJC_TRY(gjc_slot_load(&slot, job->from.data, stem, error));
    if (!slot.record)
        return GJC_OK;
    if (!gjc_slot_mark_covers(&slot, slot.record->counts)) {
        GJC_TRY(gjc_store_verify_closed(&job->closed, error));
        GJC_TRY(gjc_slot_raise_mark(&slot, slot.record->counts, error));
    }
    GJC_TRY(gjc_store_verify_closed(&job->closed, error));
    GJC_TRY(gjc_slot_remove_row(&slot, error));
    job->removed++;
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

/* It syncs the directory even with nothing to do, since an earlier run may have died before that. */
static gjc_status copy_all(struct job *job, key_step *step, gjc_error **error)
{
    GJC_TRY(for_each_key(job, step, error));
    GJC_TRY(gjc_store_batch_finish(&job->batch, error));
    return gjc_store_sync_scope(job->to.data, error);
}

static gjc_status carry_out(struct job *job, gjc_error **error)
{
    if (job->to.data) {
        GJC_TRY(copy_all(job, copy_mark, error));
        GJC_TRY(copy_all(job, copy_row, error));
    }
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

static gjc_status run(struct job *job, gjc_cancel *cancel, int64_t timeout_ms, gjc_error **error)
{
    bool may_exist;
    GJC_TRY(gjc_store_find_directory(job->from.data, &may_exist, error));
    if (!may_exist)
        return GJC_OK;
    const char *const paths[] = {job->from.data, job->to.data};
    GJC_TRY(gjc_store_close(&job->closed, paths, job->to.data ? 2 : 1, timeout_ms, cancel, error));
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
    __attribute__((cleanup(clear_job))) struct job job = {
        .violations = {.rules = gjc_store_rules_for(&store->rules, flags)}};
    GJC_TRY(gjc_store_scope_path(store, from, &job.from, error));
    if (to)
        GJC_TRY(gjc_store_scope_path(store, to, &job.to, error));
    GJC_TRY(run(&job, store->cancel, timeout_ms, error));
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
