#include "batch/apply.h"

#include "base/path.h"
#include "base/text.h"
#include "batch/marker.h"

static gjc_status check_change(gjc_os_result result, const gjc_batch_entry *entry, gjc_error **error)
{
    return result < 0 ? gjc_fail_os(error, result, entry->path, "cannot change %s", entry->path) : GJC_OK;
}

static gjc_os_result move(const gjc_batch_entry *entry, const char *from, const char *to)
{
    return gjc_os_rename(entry->parent, from, entry->parent, to, GJC_OS_REPLACE);
}

/* The caller has just seen that the name is free, which is all that some file systems allow. */
static gjc_os_result move_to_free_name(const gjc_batch_entry *entry)
{
    const gjc_os_result result =
        gjc_file_rename_new(entry->parent, entry->staged, entry->parent, entry->name);
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) ? move(entry, entry->staged, entry->name) : result;
}

/* Leaves the entry's file alone. What is at the staged name gets a name that no clean-up removes. */
static gjc_status keep(const gjc_batch_entry *entry, const char *id, bool is_staged, gjc_batch_change *change,
                       gjc_error **error)
{
    char copy[GJC_FILE_NAME_SIZE];
    gjc_batch_private_name(entry->name, GJC_BATCH_COPY, id, copy);
    GJC_TRY(check_change(is_staged ? move(entry, entry->staged, copy) : 0, entry, error));
    const bool has_copy = entry->parent >= 0 && gjc_os_stat_link(entry->parent, copy, &(gjc_os_stat){0}) == 0;
    change->outcome = is_staged || has_copy ? GJC_BATCH_KEPT_WITH_COPY : GJC_BATCH_KEPT;
    return GJC_OK;
}

static gjc_status put(const gjc_batch_entry *entry, const char *id, gjc_batch_change *change,
                      gjc_error **error)
{
    enum gjc_batch_likeness staged;
    enum gjc_batch_likeness present;
    GJC_TRY(gjc_batch_compare(entry, entry->staged, &change->after, false, &staged, error));
    GJC_TRY(gjc_batch_compare(entry, entry->name, &change->before, false, &present, error));
    const bool is_as_before = gjc_batch_agrees(present, &change->before);
    if (staged == GJC_BATCH_SAME && is_as_before) {
        GJC_TRY(check_change(change->before.known ? move(entry, entry->staged, entry->name)
                                                  : move_to_free_name(entry),
                             entry, error));
        change->outcome = GJC_BATCH_APPLIED;
        return GJC_OK;
    }
    GJC_TRY(gjc_batch_compare(entry, entry->name, &change->after, false, &present, error));
    if (present == GJC_BATCH_SAME) {
        /* A rename by way of a link was interrupted, or someone else wrote the same content. */
        GJC_TRY(check_change(staged == GJC_BATCH_NONE ? 0 : gjc_os_unlink(entry->parent, entry->staged),
                             entry, error));
        change->outcome = GJC_BATCH_APPLIED;
        return GJC_OK;
    }
    GJC_TRY(keep(entry, id, staged != GJC_BATCH_NONE, change, error));
    if (is_as_before &&
        (staged == GJC_BATCH_OTHER || (change->before.known && change->outcome == GJC_BATCH_KEPT)))
        change->outcome = GJC_BATCH_CONTENT_LOST;
    return GJC_OK;
}

/* The file is compared again at the staged name, where no writer can open it, and only then unlinked. */
static gjc_status remove_file(const gjc_batch_entry *entry, const char *id, gjc_batch_change *change,
                              gjc_error **error)
{
    enum gjc_batch_likeness moved;
    enum gjc_batch_likeness present;
    GJC_TRY(gjc_batch_compare(entry, entry->staged, &change->before, true, &moved, error));
    GJC_TRY(gjc_batch_compare(entry, entry->name, &change->before, false, &present, error));
    if (moved == GJC_BATCH_NONE && present == GJC_BATCH_SAME) {
        GJC_TRY(check_change(move(entry, entry->name, entry->staged), entry, error));
        GJC_TRY(gjc_batch_compare(entry, entry->staged, &change->before, true, &moved, error));
        present = GJC_BATCH_NONE;
    }
    if (moved == GJC_BATCH_SAME)
        GJC_TRY(check_change(gjc_os_unlink(entry->parent, entry->staged), entry, error));
    if (moved == GJC_BATCH_OTHER && present == GJC_BATCH_NONE)
        GJC_TRY(check_change(move_to_free_name(entry), entry, error));
    if (moved == GJC_BATCH_OTHER || present != GJC_BATCH_NONE)
        return keep(entry, id, moved == GJC_BATCH_OTHER && present != GJC_BATCH_NONE, change, error);
    change->outcome = GJC_BATCH_APPLIED;
    return GJC_OK;
}

static gjc_status apply_change(gjc_batch_directory *directory, const char *id, gjc_batch_change *change,
                               gjc_error **error)
{
    gjc_batch_entry entry;
    GJC_TRY(gjc_batch_locate(directory, id, change->name, &entry, error));
    return (change->after.known ? put : remove_file)(&entry, id, change, error);
}

gjc_status gjc_batch_apply(gjc_batch_directory *directory, gjc_batch_plan *plan, gjc_error **error)
{
    /* The second try is for a name that was taken at the last moment, and for a server's lost reply. */
    for (size_t i = 0; i < plan->count; i++)
        if (apply_change(directory, plan->id, &plan->changes[i], NULL) != GJC_OK)
            GJC_TRY(apply_change(directory, plan->id, &plan->changes[i], error));
    return gjc_batch_sync_parents(directory, plan, error);
}

static void write_names(const gjc_batch_plan *plan, const char *key, enum gjc_batch_outcome first,
                        enum gjc_batch_outcome last, gjc_json_writer *writer)
{
    gjc_json_begin_array(writer, key);
    for (size_t i = 0; i < plan->count; i++)
        if (plan->changes[i].outcome >= first && plan->changes[i].outcome <= last)
            gjc_json_path(writer, NULL, plan->changes[i].name);
    gjc_json_end_array(writer);
}

static void write_reason(const gjc_batch_change *change, const char *id, gjc_json_writer *writer)
{
    char copy[GJC_FILE_NAME_SIZE];
    gjc_batch_private_name(gjc_path_name(change->name), GJC_BATCH_COPY, id, copy);
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", change->name);
    gjc_json_text(writer, "reason",
                  change->outcome == GJC_BATCH_CONTENT_LOST ? "its new content was removed or damaged"
                                                            : "someone else changed it");
    if (change->outcome == GJC_BATCH_KEPT_WITH_COPY)
        gjc_json_path(writer, "copy", copy);
    gjc_json_end_object(writer);
}

static void write_outcomes(const gjc_batch_plan *plan, const char *state, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_text(writer, "state", state);
    write_names(plan, "applied", GJC_BATCH_APPLIED, GJC_BATCH_APPLIED, writer);
    write_names(plan, "kept", GJC_BATCH_KEPT, GJC_BATCH_CONTENT_LOST, writer);
    write_names(plan, "remaining", GJC_BATCH_REMAINING, GJC_BATCH_REMAINING, writer);
    gjc_json_begin_array(writer, "reasons");
    for (size_t i = 0; i < plan->count; i++)
        if (plan->changes[i].outcome >= GJC_BATCH_KEPT)
            write_reason(&plan->changes[i], plan->id, writer);
    gjc_json_end_array(writer);
    gjc_json_end_object(writer);
}

gjc_status gjc_batch_fail_incomplete(const gjc_batch_directory *directory, const gjc_batch_plan *plan,
                                     const char *cause, gjc_error **error)
{
    gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, directory->path,
                   "a batch in %s was decided but not completed: %s", directory->path, cause);
    gjc_json_writer writer = {0};
    write_outcomes(plan, "incomplete", &writer);
    gjc_error_set_details(error, &writer.text);
    return GJC_ERR_INCOMPLETE;
}

static gjc_status describe(const gjc_batch_plan *plan, const char *state, gjc_value **recovered,
                           gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    write_outcomes(plan, state, &writer);
    gjc_value_free(GJC_TAKE(*recovered));
    return gjc_value_from_writer(&writer, recovered, error);
}

/* Leaves the plan empty unless the intent is decided. */
static gjc_status recover_intent(gjc_batch_directory *directory, const char *name, gjc_batch_plan *plan,
                                 gjc_value **recovered, gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_AUTO_BUFFER payload = {0};
    gjc_intent intent;
    enum gjc_intent_state state;
    GJC_TRY(gjc_batch_own_file(directory, name, &path, &intent, error));
    GJC_TRY(gjc_intent_find(&intent, GJC_BATCH_PAYLOAD_MAX, &state, &payload, error));
    if (state == GJC_INTENT_ABSENT)
        return gjc_fail(error, GJC_ERR_UNCERTAIN, path, "%s is listed, but cannot be opened yet", path);
    if (state == GJC_INTENT_DECIDED) {
        GJC_AUTO_PLAN decoded = {0};
        GJC_TRY(gjc_batch_plan_decode(&decoded, &payload, path, error));
        gjc_batch_plan_clear(plan);
        *plan = decoded;
        decoded = (gjc_batch_plan){0};
        GJC_TRY(gjc_batch_apply(directory, plan, error));
        GJC_TRY(describe(plan, "finished", recovered, error));
    }
    return gjc_intent_retire(&intent, GJC_FILE_NO_SYNC, error);
}

static gjc_status recover_listed(gjc_batch_directory *directory, const gjc_file_names *names,
                                 gjc_batch_plan *plan, gjc_value **recovered, gjc_error **error)
{
    for (size_t i = 0; i < names->count; i++)
        if (gjc_text_starts_with(names->entries[i].name, GJC_BATCH_INTENT))
            GJC_TRY(recover_intent(directory, names->entries[i].name, plan, recovered, error));
    /* Also with no intent in sight: its writer may have removed it and died before the sync. */
    GJC_TRY(gjc_batch_sync_top(directory, error));
    /* A marker alone may also be all that is left of a batch that was completed. */
    bool has_removed = false;
    GJC_TRY(gjc_batch_clear_leftovers(directory, &has_removed, error));
    return has_removed && !*recovered ? describe(plan, "discarded", recovered, error) : GJC_OK;
}

gjc_status gjc_batch_recover(gjc_batch_directory *directory, gjc_value **recovered, gjc_error **error)
{
    /* On a shared mount a lookup can be stale, so only the listing counts there. */
    if (directory->is_local &&
        gjc_os_is(gjc_os_stat_link(directory->fd, GJC_BATCH_MARKER, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return GJC_OK;
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list(directory->fd, GJC_BATCH_PREFIX ".", SIZE_MAX, &names);
    if (result < 0)
        return gjc_fail_os(error, result, directory->path, "cannot list %s", directory->path);
    bool was_interrupted = false;
    for (size_t i = 0; i < names.count; i++)
        was_interrupted |= strcmp(names.entries[i].name, GJC_BATCH_MARKER) == 0 ||
                           gjc_text_starts_with(names.entries[i].name, GJC_BATCH_INTENT);
    if (!was_interrupted)
        return GJC_OK;
    GJC_AUTO_PLAN plan = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    if (recover_listed(directory, &names, &plan, recovered, &caught) == GJC_OK)
        return GJC_OK;
    return plan.count > 0 ? gjc_batch_fail_incomplete(directory, &plan, gjc_error_message(caught), error)
                          : gjc_error_forward(error, &caught);
}
