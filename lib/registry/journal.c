#include "registry/journal.h"

#include "base/json_writer.h"
#include "base/ownership.h"
#include "base/path.h"
#include "file/lookup.h"
#include "file/project_links.h"
#include "file/read.h"
#include "file/tree.h"
#include "registry/disposal.h"
#include "registry/entry.h"

#define WORK_DIRECTORY ".transaction"
#define SLOT_IN_ROOT WORK_DIRECTORY "-"
#define JOURNAL_FILE "journal.json"
#define JOURNAL_VERSION 1
#define MOVE_DEPTH_MAX 64

/* A journal, with the two directories that its moves go between. */
struct work {
    const gjc_journal *journal;
    gjc_os_handle root;
    gjc_os_handle directory;
};

#define AUTO_WORK __attribute__((cleanup(close_work))) struct work

static void close_work(const struct work *work)
{
    gjc_os_close(work->root);
    gjc_os_close(work->directory);
}

static gjc_status open_work(struct work *work, gjc_error **error)
{
    const char *path = work->journal->path;
    work->directory = gjc_file_open_current(
        GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW | GJC_OS_TO_CHANGE, 0, &(gjc_os_stat){0});
    work->root = work->directory < 0 ? work->directory
                                     : gjc_os_open(GJC_OS_CWD, work->journal->root->directory,
                                                   GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    return work->root < 0 ? gjc_file_fail_os(error, work->root, path, "cannot open the directory %s", path)
                          : GJC_OK;
}

static gjc_status sync_work(const struct work *work, gjc_error **error)
{
    gjc_os_result result = gjc_path_sync_directory(work->directory, ".");
    if (result == 0)
        result = gjc_path_sync_directory(work->root, ".");
    const char *path = work->journal->root->directory;
    return result < 0 ? gjc_fail_os(error, result, path, "cannot sync %s", path) : GJC_OK;
}

/* Returns 1, 0 or a failure. */
static gjc_os_result is_there(gjc_os_handle directory, const char *name)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_file_stat_name(directory, name, &status);
    return result == 0 ? 1 : gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}

gjc_status gjc_journal_start(gjc_journal *journal, const gjc_plugin_root *root, gjc_error **error)
{
    *journal = (gjc_journal){.root = root,
                             .path = gjc_path_join(root->directory, WORK_DIRECTORY),
                             .arriving = json_object(),
                             .leaving = json_object()};
    return journal->path && journal->arriving && journal->leaving ? GJC_OK : gjc_fail_memory(error);
}

void gjc_journal_clear(gjc_journal *journal)
{
    gjc_os_free(journal->path);
    json_decref(journal->arriving);
    json_decref(journal->leaving);
    *journal = (gjc_journal){0};
}

static char *slot_path(const gjc_journal *journal, const char *slot)
{
    return gjc_path_join(slot[0] == '.' ? journal->root->directory : journal->path, slot);
}

static gjc_status name_slot(gjc_journal *journal, const char *kind, char **slot, gjc_error **error)
{
    const unsigned number = journal->slots++;
    if (number == 0)
        journal->has_slots_in_root = gjc_os_forbids_moves_across(journal->root->directory);
    /* The root is not ours alone, so a number could name something that is there already. */
    char unique[9] = "";
    const gjc_os_result result = journal->has_slots_in_root ? gjc_hex_random(unique, sizeof unique - 1) : 0;
    if (result < 0)
        return gjc_fail_os_as(error, GJC_ERR_IO, result, NULL, "cannot get random bytes");
    *slot = *unique ? gjc_text_format(SLOT_IN_ROOT "%s-%s", kind, unique)
                    : gjc_text_format("%s-%u", kind, number);
    return *slot ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_journal_new_slot(gjc_journal *journal, char **path, gjc_error **error)
{
    GJC_AUTO_FREE char *slot = NULL;
    GJC_TRY(name_slot(journal, "new", &slot, error));
    /* Recovery looks for slots only if the work directory exists. */
    if (journal->has_slots_in_root)
        GJC_TRY(gjc_path_make_directories(journal->path, 0777, true, error));
    *path = slot_path(journal, slot);
    return *path ? gjc_path_make_directories(*path, 0777, false, error) : gjc_fail_memory(error);
}

gjc_status gjc_journal_arrive(gjc_journal *journal, const char *name, const char *copy, json_t *files,
                              gjc_error **error)
{
    return gjc_object_set(journal->arriving, name,
                          json_pack("{ss sO}", "slot", gjc_path_name(copy), "files", files), error);
}

gjc_status gjc_journal_find_copy(const gjc_journal *journal, const char *name, char **path, gjc_error **error)
{
    const char *slot = gjc_member_text(json_object_get(journal->arriving, name), "slot");
    return slot && !(*path = slot_path(journal, slot)) ? gjc_fail_memory(error) : GJC_OK;
}

gjc_status gjc_journal_leave(gjc_journal *journal, const char *name, const json_t *entry, gjc_error **error)
{
    GJC_AUTO_JSON files = entry ? gjc_plugin_files(entry) : json_array();
    GJC_AUTO_FREE char *slot = NULL;
    GJC_TRY(name_slot(journal, "old", &slot, error));
    return gjc_object_set(journal->leaving, name, json_pack("{ss sO}", "slot", slot, "files", files), error);
}

static const char *slot_of(void *pair)
{
    return gjc_member_text(json_object_iter_value(pair), "slot");
}

static gjc_os_handle holder_of(const struct work *work, const char *slot)
{
    return slot[0] == '.' ? work->root : work->directory;
}

static bool is_slot_of_kind(const char *slot, const char *prefix)
{
    return gjc_text_starts_with(slot + (gjc_text_starts_with(slot, SLOT_IN_ROOT) ? strlen(SLOT_IN_ROOT) : 0),
                                prefix);
}

/* A cloned project may bring a journal, so its names must not lead out of the two directories. */
static bool are_moves(json_t *map, const char *prefix)
{
    GJC_EACH_MEMBER (pair, map) {
        const char *name = json_object_iter_key(pair);
        const char *slot = slot_of(pair);
        if (!slot || !is_slot_of_kind(slot, prefix) || !gjc_file_is_name(slot, strlen(slot)) ||
            name[0] == '.' || !gjc_file_is_name(name, strlen(name)))
            return false;
    }
    return json_is_object(map);
}

/* Returns GJC_ERR_NOT_FOUND, with no error, if there is no journal. */
static gjc_status load(gjc_journal *journal, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(journal->path, JOURNAL_FILE);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO_JSON content = NULL;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        gjc_file_read(GJC_OS_CWD, path, path, 2 * GJC_DOCUMENT_MAX, 0, &text, NULL, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_ERR_NOT_FOUND : gjc_error_forward(error, &caught);
    GJC_TRY(gjc_json_parse(text.data, text.length, path, &content, error));
    json_t *arriving = json_object_get(content, "arriving");
    json_t *leaving = json_object_get(content, "leaving");
    const gjc_status version = gjc_shape_require_version(content, JOURNAL_VERSION, "journal", path, NULL);
    if (version == GJC_ERR_UNSUPPORTED)
        return gjc_fail_later_version(error, "journal", path);
    if (version != GJC_OK || !are_moves(arriving, "new-") || !are_moves(leaving, "old-"))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is no journal of a transaction; remove it to go on",
                        path);
    journal->is_linked = json_is_true(json_object_get(content, "linked"));
    return json_object_update(journal->arriving, arriving) == 0 &&
                   json_object_update(journal->leaving, leaving) == 0
               ? GJC_OK
               : gjc_fail_memory(error);
}

gjc_status gjc_journal_peek(const gjc_plugin_root *root, json_t **moving, gjc_error **error)
{
    GJC_AUTO_JOURNAL journal = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    GJC_TRY(gjc_journal_start(&journal, root, error));
    const gjc_status status = load(&journal, &caught);
    if (status == GJC_ERR_NO_MEMORY || status == GJC_ERR_IO)
        return gjc_error_forward(error, &caught);
    /* A journal that cannot be used stops changes, and no read. */
    if (status != GJC_OK)
        return GJC_OK;
    if (json_object_update(journal.arriving, journal.leaving) != 0)
        return gjc_fail_memory(error);
    *moving = GJC_TAKE(journal.arriving);
    return GJC_OK;
}

static gjc_os_result move_tree(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                               const char *to, bool merges, int depth);

static gjc_os_result move_children(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                                   const char *to, uint32_t mode, int depth)
{
    gjc_os_result result = gjc_ownership_make_directory(to_directory, to, mode | 0700);
    if (result < 0 && !gjc_os_is(result, GJC_OS_EXISTS))
        return result;
    GJC_AUTO_FD const gjc_os_handle source =
        gjc_os_open(from_directory, from, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    GJC_AUTO_FD const gjc_os_handle target =
        gjc_os_open(to_directory, to, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    GJC_AUTO_NAMES names = {0};
    result = source < 0 ? source : target < 0 ? target : gjc_file_list(source, "", SIZE_MAX, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = move_tree(source, names.entries[i].name, target, names.entries[i].name, true, depth + 1);
    if (result == 0)
        result = gjc_path_sync_directory(target, ".");
    return result < 0 ? result : gjc_os_remove_directory(from_directory, from);
}

/* A directory from a container's image cannot be renamed, so it is moved file by file. Undoing an interrupted
 * move of that kind has to merge two directories. No file is ever replaced. */
static gjc_os_result move_tree(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                               const char *to, bool merges, int depth)
{
    const gjc_os_result result = gjc_file_rename_new(from_directory, from, to_directory, to);
    if (depth > MOVE_DEPTH_MAX ||
        (!gjc_os_is(result, GJC_OS_OTHER_MOUNT) && (!gjc_os_is(result, GJC_OS_EXISTS) || !merges)))
        return result;
    gjc_os_stat status;
    const gjc_os_result looked = gjc_file_stat_name(from_directory, from, &status);
    if (looked < 0 || status.type != GJC_OS_TYPE_DIRECTORY)
        return looked < 0 ? looked : result;
    return move_children(from_directory, from, to_directory, to, status.mode, depth);
}

static gjc_status fail_move(const struct work *work, gjc_os_result result, const char *name,
                            const char *direction, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(work->journal->root->directory, name);
    return gjc_fail_os(error, result, path, "cannot move the directory %s %s %s", name, direction,
                       work->journal->root->directory);
}

/* Maps the name of each directory of the root to the "source" values of the entries installed there. With a
 * NULL `root`, any root counts: after a move, entries name the former place. */
static json_t *sources_by_directory(const gjc_plugin_root *root, const json_t *plugins)
{
    GJC_AUTO_JSON sources = json_object();
    GJC_EACH_ITEM (entry, plugins) {
        char child[GJC_FILE_NAME_SIZE];
        const char *name = !root ? gjc_plugin_root_any_child(gjc_member_text(entry, "pluginRoot"))
                           : gjc_plugin_locate(root, entry, child) == GJC_ROOT_CHILD ? child
                                                                                     : NULL;
        if (name && gjc_object_append(sources, name, json_object_get(entry, "source"), NULL) != GJC_OK)
            return NULL;
    }
    return GJC_TAKE(sources);
}

static gjc_status note_sources(const gjc_journal *journal, const json_t *stored, gjc_error **error)
{
    GJC_AUTO_JSON sources = sources_by_directory(journal->root, stored);
    json_t *const maps[] = {journal->arriving, journal->leaving};
    for (size_t i = 0; sources && i < GJC_COUNT(maps); i++) {
        GJC_EACH_MEMBER (pair, maps[i]) {
            json_t *found = json_object_get(sources, json_object_iter_key(pair));
            if (found)
                GJC_TRY(gjc_object_set(json_object_iter_value(pair), "sources", json_incref(found), error));
        }
    }
    return sources ? GJC_OK : gjc_fail_memory(error);
}

/* Whether the registry lists the same sources for a move's directory as before the transaction. */
static bool is_as_before(void *pair, const json_t *sources, const json_t *former_sources)
{
    const char *name = json_object_iter_key(pair);
    const json_t *before = json_object_get(json_object_iter_value(pair), "sources");
    const json_t *now = json_object_get(sources, name);
    return before == now || json_equal(before, now ? now : json_object_get(former_sources, name));
}

static gjc_status undo(const struct work *work, const json_t *plugins, gjc_error **error)
{
    const gjc_journal *journal = work->journal;
    GJC_AUTO_JSON sources = sources_by_directory(journal->root, plugins);
    GJC_AUTO_JSON former_sources = sources_by_directory(NULL, plugins);
    if (!sources || !former_sources)
        return gjc_fail_memory(error);
    GJC_EACH_MEMBER (pair, journal->arriving) {
        const char *name = json_object_iter_key(pair);
        gjc_os_result result = is_there(holder_of(work, slot_of(pair)), slot_of(pair));
        if (result == 0 && is_as_before(pair, sources, former_sources))
            result = move_tree(work->root, name, holder_of(work, slot_of(pair)), slot_of(pair), false, 0);
        if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
            return fail_move(work, result, name, "back out of", error);
    }
    GJC_EACH_MEMBER (pair, journal->leaving) {
        const char *name = json_object_iter_key(pair);
        gjc_os_result result = is_there(holder_of(work, slot_of(pair)), slot_of(pair));
        if (result > 0 && is_as_before(pair, sources, former_sources))
            result = move_tree(holder_of(work, slot_of(pair)), slot_of(pair), work->root, name, true, 0);
        /* The removal was never committed, so a bundle that cannot go back is kept whole. */
        if (result > 0 || gjc_os_is(result, GJC_OS_EXISTS) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ||
            gjc_os_is(result, GJC_OS_SYMLINK))
            GJC_TRY(gjc_bundle_dispose(journal->root, holder_of(work, slot_of(pair)), slot_of(pair), name,
                                       NULL, NULL, error));
        else if (result < 0)
            return fail_move(work, result, name, "back into", error);
    }
    return sync_work(work, error);
}

static gjc_status remove_whole(const char *path, gjc_error **error)
{
    GJC_AUTO(gjc_tree) tree = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    GJC_TRY(path ? gjc_tree_snapshot(path, GJC_FILE_ANY_TYPE, &tree, error) : gjc_fail_memory(error));
    const gjc_status status = gjc_tree_remove_in_place(path, tree, &report, error);
    return status == GJC_ERR_INCOMPLETE || status == GJC_ERR_MAYBE_COMMITTED
               ? gjc_error_restate(error, GJC_ERR_IO)
               : status;
}

/* Removes copies that never reached the root. A bundle that came from the root is kept if its journal is
 * lost. `prefix` is "" for the slots in the work directory. */
static gjc_status clear_slots(const struct work *work, const char *prefix, gjc_error **error)
{
    const gjc_journal *journal = work->journal;
    const gjc_os_handle holder = holder_of(work, prefix);
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list(holder, prefix, SIZE_MAX, &names);
    if (result < 0)
        return gjc_fail_os(error, result, journal->path, "cannot list %s",
                           *prefix ? journal->root->directory : journal->path);
    for (size_t i = 0; i < names.count; i++) {
        const char *slot = names.entries[i].name;
        GJC_AUTO_FREE char *path = slot_path(journal, slot);
        if (gjc_text_starts_with(slot + strlen(prefix), "old-"))
            GJC_TRY(
                gjc_bundle_dispose(journal->root, holder, slot, slot + strlen(prefix), NULL, NULL, error));
        else if (*prefix && is_slot_of_kind(slot, "new-"))
            GJC_TRY(remove_whole(path, error));
    }
    return GJC_OK;
}

static gjc_status dispose_of_moves(const struct work *work, json_t *moves, gjc_report *report,
                                   gjc_error **error)
{
    GJC_EACH_MEMBER (pair, moves)
        GJC_TRY(gjc_bundle_dispose(work->journal->root, holder_of(work, slot_of(pair)), slot_of(pair),
                                   json_object_iter_key(pair),
                                   json_object_get(json_object_iter_value(pair), "files"), report, error));
    return GJC_OK;
}

static gjc_status finish(const struct work *work, gjc_report *report, gjc_error **error)
{
    const gjc_journal *journal = work->journal;
    GJC_TRY(dispose_of_moves(work, journal->leaving, report, error));
    if (journal->has_slots_in_root)
        GJC_TRY(clear_slots(work, SLOT_IN_ROOT, error));
    gjc_os_result result = gjc_os_unlink(work->directory, JOURNAL_FILE);
    if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT))
        result = gjc_os_remove_directory(work->root, WORK_DIRECTORY);
    if (gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS)) {
        GJC_TRY(clear_slots(work, "", error));
        return remove_whole(journal->path, error);
    }
    return result < 0 ? gjc_fail_os(error, result, journal->path, "cannot remove %s", journal->path) : GJC_OK;
}

/* Tells whether the next registry has reached registry.json or its target, and if so makes that durable. */
static gjc_status check_linked_commit(const gjc_journal *journal, bool *is_committed, gjc_error **error)
{
    GJC_AUTO_FREE char *next_path = gjc_path_join(journal->path, GJC_ROOT_FILE);
    if (!next_path)
        return gjc_fail_memory(error);
    GJC_AUTO_DOCUMENT next = {0};
    GJC_AUTO_DOCUMENT present = {0};
    GJC_TRY(gjc_document_load(&(gjc_plugin_root){.scope = journal->root->scope, .file = next_path}, &next,
                              error));
    GJC_TRY(gjc_document_load(journal->root, &present, error));
    *is_committed = json_equal(next.plugins, present.plugins);

    GJC_AUTO_FREE char *target = NULL;
    if (*is_committed)
        GJC_TRY(gjc_links_find_target(journal->root->file, &target, error));
    const char *file = target ? target : journal->root->file;
    const gjc_os_result result = *is_committed ? gjc_path_sync_parent(file) : 0;
    return result < 0 ? gjc_fail_os(error, result, file, "cannot sync %s", file) : GJC_OK;
}

gjc_status gjc_journal_recover(const gjc_plugin_root *root, const json_t *plugins, gjc_error **error)
{
    GJC_AUTO_JOURNAL journal = {0};
    GJC_TRY(gjc_journal_start(&journal, root, error));
    if (is_there(GJC_OS_CWD, journal.path) == 0)
        return GJC_OK;
    journal.has_slots_in_root = true; /* it may have, and a journal that says so may not exist yet */
    AUTO_WORK work = {&journal, -1, -1};
    GJC_TRY(open_work(&work, error));
    const gjc_status status = load(&journal, error);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND)
        return status;
    gjc_os_result result = is_there(work.directory, GJC_ROOT_FILE);
    if (result > 0) {
        bool is_committed = false;
        if (journal.is_linked)
            GJC_TRY(check_linked_commit(&journal, &is_committed, error));
        if (!is_committed)
            GJC_TRY(undo(&work, plugins, error));
        result = gjc_os_unlink(work.directory, GJC_ROOT_FILE);
    }
    if (result < 0)
        return gjc_fail_os(error, result, journal.path, "cannot clear %s", journal.path);
    /* The dead process may not have synced its commit, and nothing may be deleted until that is durable. */
    GJC_TRY(sync_work(&work, error));
    GJC_TRY(dispose_of_moves(&work, journal.arriving, NULL, error));
    return finish(&work, NULL, error);
}

static gjc_status write_plan(const struct work *work, const gjc_document *document, gjc_error **error)
{
    const gjc_journal *journal = work->journal;
    GJC_AUTO_FREE char *next_path = gjc_path_join(journal->path, GJC_ROOT_FILE);
    GJC_AUTO_FREE char *path = gjc_path_join(journal->path, JOURNAL_FILE);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "version", JOURNAL_VERSION);
    gjc_json_value(&writer, "arriving", journal->arriving);
    gjc_json_value(&writer, "leaving", journal->leaving);
    if (journal->is_linked)
        gjc_json_boolean(&writer, "linked", true);
    gjc_json_end_object(&writer);
    if (!next_path || !path || writer.text.failed)
        return gjc_fail_memory(error);

    GJC_AUTO_STAGE next = {0};
    GJC_AUTO_STAGE plan = {0};
    GJC_TRY(gjc_document_stage(journal->root, document, next_path, GJC_FILE_LOCKED, &next, error));
    GJC_TRY(gjc_file_stage_write(&plan, work->directory, JOURNAL_FILE, path, writer.text.data,
                                 writer.text.length, 0666, GJC_FILE_LOCKED, error));
    /* One sync makes both names durable before anything moves. */
    next.flags |= GJC_FILE_NO_SYNC;
    plan.flags |= GJC_FILE_NO_SYNC;
    GJC_TRY(gjc_file_stage_commit(&next, error));
    GJC_TRY(gjc_file_stage_commit(&plan, error));
    return sync_work(work, error);
}

static gjc_status make_moves(const struct work *work, gjc_error **error)
{
    GJC_EACH_MEMBER (pair, work->journal->leaving) {
        const char *name = json_object_iter_key(pair);
        const gjc_os_result result =
            move_tree(work->root, name, holder_of(work, slot_of(pair)), slot_of(pair), false, 0);
        if (result < 0 && (!gjc_os_is(result, GJC_OS_ABSENT) || is_there(work->root, name) != 0))
            return fail_move(work, result, name, "out of", error);
    }
    GJC_EACH_MEMBER (pair, work->journal->arriving) {
        const gjc_os_result result = gjc_file_rename_new(holder_of(work, slot_of(pair)), slot_of(pair),
                                                         work->root, json_object_iter_key(pair));
        if (result < 0)
            return fail_move(work, result, json_object_iter_key(pair), "into", error);
    }
    return sync_work(work, error);
}

static gjc_status prepare(struct work *work, const gjc_document *document, const gjc_lock *lock,
                          gjc_error **error)
{
    GJC_TRY(gjc_lock_verify(lock, error));
    GJC_TRY(gjc_path_make_directories(work->journal->path, 0777, false, error));
    GJC_TRY(open_work(work, error));
    GJC_TRY(write_plan(work, document, error));
    GJC_TRY(gjc_lock_verify(lock, error));
    GJC_TRY(make_moves(work, error));
    GJC_TRY(gjc_document_check_current(work->journal->root, document, error));
    return gjc_lock_verify(lock, error);
}

/* Commits by taking the next registry out of the work directory: renames it into place, or deletes it if
 * `is_needed` is false. */
static gjc_status commit_registry(const struct work *work, bool is_needed, gjc_error **error)
{
    const char *path = work->journal->root->file;
    const gjc_os_result result =
        is_needed ? gjc_os_rename(work->directory, GJC_ROOT_FILE, work->root, GJC_ROOT_FILE, GJC_OS_REPLACE)
                  : gjc_os_unlink(work->directory, GJC_ROOT_FILE);
    if (result < 0 && (gjc_file_is_refusal(result) || is_there(work->directory, GJC_ROOT_FILE) > 0))
        return gjc_fail_os(error, result, path, "cannot put %s in place", path);
    if (result < 0)
        return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path,
                              "cannot tell whether %s was put in place", path);
    return gjc_file_sync_change(is_needed ? work->root : work->directory, path, 0, error);
}

static gjc_status fail_incomplete(const struct work *work, const gjc_error *cause, gjc_error **error)
{
    const gjc_journal *journal = work->journal;
    gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, journal->path,
                   "the change was made, but old files remain in %s: %s", journal->path,
                   gjc_error_message(cause));
    gjc_json_writer details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_json_begin_array(&details, "remaining");
    GJC_EACH_MEMBER (pair, journal->leaving) {
        GJC_AUTO_FREE char *path = slot_path(journal, slot_of(pair));
        if (path && is_there(holder_of(work, slot_of(pair)), slot_of(pair)) != 0)
            gjc_json_path(&details, NULL, path);
    }
    gjc_json_path(&details, NULL, journal->path);
    gjc_json_end_array(&details);
    gjc_json_text(&details, "cause", gjc_status_name(gjc_error_status(cause)));
    gjc_json_end_object(&details);
    gjc_error_set_details(error, &details.text);
    return GJC_ERR_INCOMPLETE;
}

gjc_status gjc_journal_commit(gjc_journal *journal, const json_t *stored, const gjc_document *document,
                              const gjc_lock *lock, gjc_report *report, gjc_error **error)
{
    AUTO_WORK work = {journal, -1, -1};
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(gjc_links_find_target(journal->root->file, &target, error));
    /* If no entry changes, the target cannot show whether the commit happened, and it is left alone. */
    const bool is_renamed = !target && !journal->has_slots_in_root;
    journal->is_linked = !is_renamed && !json_equal(stored, document->plugins);
    GJC_TRY(note_sources(journal, stored, error));
    const gjc_status prepared = prepare(&work, document, lock, error);
    if (prepared != GJC_OK)
        return prepared == GJC_ERR_MAYBE_COMMITTED ? gjc_error_restate(error, GJC_ERR_IO) : prepared;
    GJC_TRY(journal->is_linked ? gjc_document_save(journal->root, document, lock, error)
                               : commit_registry(&work, is_renamed, error));

    GJC_AUTO(gjc_error) caught = NULL;
    gjc_status status = journal->is_linked ? commit_registry(&work, false, &caught) : GJC_OK;
    if (status == GJC_OK)
        status = finish(&work, report, &caught);
    return status == GJC_OK ? GJC_OK : fail_incomplete(&work, caught, error);
}
