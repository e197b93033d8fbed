/* Walking a tree on disk and its snapshot together, to compare it or to remove what still matches. */
#include "base/json_reader.h"
#include "base/path.h"
#include "base/report.h"
#include "file/exact.h"
#include "file/lookup.h"
#include "file/stage.h"
#include "file/tree_body.h"
#include "file/walk.h"
#include "os/mount.h"

/* An SMB client keeps a file open for some seconds after its program has closed it. */
#define LINGER_PAUSES 60
#define LINGER_PAUSE_NS 100000000

enum purpose {
    COMPARE,
    PRECHECK, /* a quick pass, with no report, that stops at the first thing that would be kept */
    DRY_RUN,  /* a removal that changes nothing */
    REMOVE,
};

static const char *const compare_outcomes[] = {"intact", "changed", "added", "missing", "unknown", NULL};
static const char *const remove_outcomes[] = {"removed", "kept", "missing", NULL};

struct walk {
    gjc_file_walk disk; /* its error is for what ends the walk, which is only lack of memory */
    const gjc_tree *tree;
    uint32_t flags;
    enum purpose purpose;
    gjc_report *report;
    size_t kept;        /* how many entries have been found to stay */
    size_t removed;     /* and to go */
    size_t missing;     /* and to be gone, perhaps by a removal that died before it synced */
    gjc_error *failure; /* the first entry's that could not be judged or removed */
};

static bool is_directory(const gjc_tree_entry *entry)
{
    return entry->facts.status.type == GJC_OS_TYPE_DIRECTORY;
}

static gjc_file_target target_for(struct walk *walk, gjc_os_handle directory, const gjc_os_entry *entry,
                                  size_t index)
{
    gjc_file_target target = {directory,         entry->name, walk->disk.path.data,
                              entry->type,       entry->name, walk->tree->entries[index].facts,
                              &walk->disk.hasher};
    /* Removing one hard link changes the count of the next. */
    target.expected.known &= ~(uint32_t)(GJC_FIELD_LINKS | GJC_FIELD_PARENT);
    /* overlayfs gives a directory a new birth time when anything in it changes. */
    if (target.expected.status.type == GJC_OS_TYPE_DIRECTORY)
        target.expected.known &= ~(uint32_t)GJC_FIELD_BIRTH;
    /* A special file has no content to go by. */
    if ((walk->flags & GJC_FILE_BY_CONTENT) && target.expected.status.type != GJC_OS_TYPE_SPECIAL)
        target.expected.known &= GJC_FIELDS_OF_CONTENT | GJC_FIELD_CTIME;
    return target;
}

/* `finding` is an outcome of a comparison. */
static gjc_status note(struct walk *walk, size_t finding, const char *reason)
{
    const size_t outcome = finding == GJC_TREE_INTACT   ? GJC_TREE_REMOVED
                           : finding == GJC_TREE_ABSENT ? GJC_TREE_MISSING
                                                        : GJC_TREE_KEPT;
    walk->kept += outcome == GJC_TREE_KEPT;
    walk->removed += outcome == GJC_TREE_REMOVED;
    if (walk->purpose == PRECHECK)
        return GJC_OK;
    walk->missing += outcome == GJC_TREE_MISSING;
    return gjc_report_add(walk->report, walk->purpose == COMPARE ? finding : outcome, walk->disk.path.data,
                          reason, walk->disk.error);
}

static gjc_status note_absent(struct walk *walk, size_t index)
{
    GJC_TRY(note(walk, GJC_TREE_ABSENT, NULL));
    const gjc_tree_entry *entries = walk->tree->entries;
    const size_t length = walk->disk.path.length;
    const size_t skipped = index == 0 ? 0 : strlen(entries[index].path) + 1;
    for (size_t i = index + 1; i < entries[index].end; i++) {
        GJC_TRY(gjc_file_walk_step(&walk->disk, length, entries[i].path + skipped));
        GJC_TRY(note(walk, GJC_TREE_ABSENT, NULL));
    }
    return gjc_file_walk_step(&walk->disk, length, NULL);
}

static gjc_status note_changed(struct walk *walk, uint32_t fields)
{
    GJC_AUTO_BUFFER reason = {0};
    gjc_buffer_add_text(&reason, "it differs in ");
    gjc_file_add_field_names(&reason, fields, "");
    return reason.failed ? gjc_fail_memory(walk->disk.error) : note(walk, GJC_TREE_CHANGED, reason.data);
}

/* Notes an entry that could not be judged or removed, and takes the error. */
static gjc_status note_failure(struct walk *walk, gjc_error **caught)
{
    const gjc_status status = gjc_error_status(*caught);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_error_forward(walk->disk.error, caught);
    const bool has_changed = status == GJC_ERR_MISMATCH || status == GJC_ERR_CONFLICT;
    GJC_TRY(note(walk, has_changed ? GJC_TREE_CHANGED : GJC_TREE_UNKNOWN, gjc_error_message(*caught)));
    if (!has_changed && !walk->failure && walk->purpose != PRECHECK)
        walk->failure = GJC_TAKE(*caught);
    return GJC_OK;
}

static gjc_status note_os_failure(struct walk *walk, gjc_os_result result, const char *action)
{
    GJC_AUTO(gjc_error) caught = NULL;
    (void)gjc_fail_os(&caught, result, walk->disk.path.data, "cannot %s %s", action, walk->disk.path.data);
    return note_failure(walk, &caught);
}

static gjc_status visit_entry(struct walk *walk, gjc_file_target target, size_t index);

/* Maps the fixed part of a private name to the child of the entry at `index` that would be moved to it, or to
 * 0 if that is a directory. */
static gjc_status map_aside_names(struct walk *walk, size_t index, gjc_map *by_aside_name)
{
    const gjc_tree_entry *entries = walk->tree->entries;
    by_aside_name->copies_keys = true;
    for (size_t child = index + 1; child < entries[index].end; child = entries[child].end) {
        char prefix[GJC_FILE_NAME_SIZE];
        gjc_file_private_name(gjc_path_name(entries[child].path), GJC_FILE_ASIDE, prefix);
        gjc_map_entry *found = gjc_map_put(by_aside_name, prefix);
        if (!found)
            return gjc_fail_memory(walk->disk.error);
        found->number = is_directory(&entries[child]) ? 0 : child;
    }
    return GJC_OK;
}

/* Whether a listed name is only that of a deleted file which somebody still has open. On Samba such a file
 * comes back if a directory above it is renamed, so it makes the precheck choose a removal in place. */
static bool check_lingering(struct walk *walk, gjc_os_handle directory, const char *name)
{
    const bool lingers = gjc_os_deleted_names_linger(directory) > 0 &&
                         gjc_os_is(gjc_file_stat_name(directory, name, &(gjc_os_stat){0}), GJC_OS_ABSENT);
    walk->kept += lingers && walk->purpose == PRECHECK;
    return lingers;
}

/* What the snapshot lacks was added, unless an interrupted removal moved it there. */
static gjc_status visit_unlisted(struct walk *walk, gjc_file_level *level, const gjc_os_entry *entry)
{
    if (check_lingering(walk, level->fd, entry->name))
        return GJC_OK;
    const size_t length = walk->purpose >= DRY_RUN ? gjc_file_private_prefix(entry->name, GJC_FILE_ASIDE) : 0;
    if (length > 0 && level->by_aside_name.count == 0)
        GJC_TRY(map_aside_names(walk, level->index, &level->by_aside_name));
    char prefix[GJC_FILE_NAME_SIZE] = "";
    if (length < sizeof prefix)
        memcpy(prefix, entry->name, length);
    const size_t original = gjc_map_number(&level->by_aside_name, prefix);
    if (original == 0)
        return note(walk, GJC_TREE_ADDED, walk->purpose == COMPARE ? NULL : "it was added");
    gjc_file_target target = target_for(walk, level->fd, entry, original);
    target.public_name = gjc_path_name(walk->tree->entries[original].path);
    target.expected.status.mode &= ~GJC_TREE_SPARED;
    return visit_entry(walk, gjc_file_target_aside(&target, entry->name), original);
}

/* Notes as absent the directory's next recorded entries that sort before `name`, or all if that is NULL. */
static gjc_status note_absent_before(struct walk *walk, gjc_file_level *level, const char *name)
{
    const gjc_tree_entry *entries = walk->tree->entries;
    for (; level->next_child < entries[level->index].end;
         level->next_child = entries[level->next_child].end) {
        const char *recorded = gjc_path_name(entries[level->next_child].path);
        if (name && strcmp(recorded, name) >= 0)
            break;
        GJC_TRY(gjc_file_walk_step(&walk->disk, level->path_length, recorded));
        GJC_TRY(note_absent(walk, level->next_child));
    }
    return gjc_file_walk_step(&walk->disk, level->path_length, name);
}

static gjc_status visit_listed(void *visitor, gjc_file_level *level, const gjc_os_entry *listed)
{
    struct walk *walk = visitor;
    const gjc_tree_entry *entries = walk->tree->entries;
    if (walk->purpose == PRECHECK && walk->kept > 0)
        return GJC_OK;
    GJC_TRY(note_absent_before(walk, level, listed->name));
    const size_t child = level->next_child;
    if (child == entries[level->index].end || strcmp(gjc_path_name(entries[child].path), listed->name) != 0)
        return visit_unlisted(walk, level, listed);
    level->next_child = entries[child].end;
    return visit_entry(walk, target_for(walk, level->fd, listed, child), child);
}

static gjc_os_result remove_once_empty(const gjc_file_level *level)
{
    for (int pauses = 0;; pauses++) {
        const gjc_os_result result = gjc_os_remove_directory(level->parent, level->name);
        if (!gjc_os_is(result, GJC_OS_NOT_EMPTY) || pauses == LINGER_PAUSES ||
            gjc_os_deleted_names_linger(level->fd) <= 0)
            return result;
        (void)gjc_os_poll(NULL, 0, LINGER_PAUSE_NS);
    }
}

/* rmdir(2) refuses a directory with content, so at worst it removes an empty one that was just created. */
static gjc_status remove_directory(struct walk *walk, const gjc_file_level *level)
{
    gjc_os_stat held;
    gjc_os_stat named;
    gjc_os_result result = gjc_file_stat_name(level->parent, level->name, &named);
    if (result == 0)
        result = gjc_os_stat_fd(level->fd, &held);
    if (result == 0 && !gjc_os_same_file(&held, &named))
        return note_changed(walk, GJC_FIELD_INODE);
    if (result == 0)
        result = remove_once_empty(level);
    if (gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS))
        return note(walk, GJC_TREE_CHANGED, "something was added to it");
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return note(walk, GJC_TREE_ABSENT, NULL);
    return result < 0 ? note_os_failure(walk, result, "remove") : note(walk, GJC_TREE_INTACT, NULL);
}

static void sync_removals(struct walk *walk, gjc_os_handle directory)
{
    GJC_AUTO(gjc_error) caught = NULL;
    if (gjc_file_sync_change(directory, walk->disk.path.data, walk->flags, &caught) == GJC_OK ||
        walk->failure)
        return;
    /* Finding things gone from a place that is not ours to read or change is no failure. */
    if (walk->removed > 0 || gjc_status_of(gjc_error_failure(caught)) != GJC_ERR_PERMISSION)
        walk->failure = GJC_TAKE(caught);
}

/* Reports or removes a directory whose content has been visited. */
static gjc_status finish_directory(void *visitor, gjc_file_level *level)
{
    struct walk *walk = visitor;
    GJC_TRY(note_absent_before(walk, level, NULL));
    if (walk->purpose <= PRECHECK)
        return GJC_OK;
    if (level->differences)
        GJC_TRY(note_changed(walk, level->differences));
    else if (walk->kept > level->kept_before)
        GJC_TRY(note(walk, GJC_TREE_CHANGED, "something in it is kept"));
    else
        GJC_TRY(walk->purpose == REMOVE ? remove_directory(walk, level) : note(walk, GJC_TREE_INTACT, NULL));
    /* A directory that is gone takes its content with it when its parent is synced. */
    if (walk->purpose == REMOVE && walk->kept > level->kept_before &&
        walk->removed + walk->missing > level->gone_before)
        sync_removals(walk, level->fd);
    return GJC_OK;
}

static gjc_status enter_directory(struct walk *walk, const gjc_file_target *target, gjc_os_handle *fd,
                                  size_t index, const gjc_file_facts *facts)
{
    const uint32_t differences = gjc_file_differences(&target->expected, facts);
    if (walk->purpose <= PRECHECK)
        GJC_TRY(differences ? note_changed(walk, differences) : note(walk, GJC_TREE_INTACT, NULL));
    gjc_file_level level = {.parent = target->directory,
                            .name = target->name,
                            .facts = *facts,
                            .index = index,
                            .next_child = index + 1,
                            .kept_before = walk->kept,
                            .gone_before = walk->removed + walk->missing,
                            .differences = differences};
    const gjc_os_result result = gjc_file_walk_enter(&walk->disk, &level, fd, SIZE_MAX);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)) {
        level.next_child = walk->tree->entries[index].end;
        GJC_TRY(note_os_failure(walk, result, "list"));
    }
    return result < 0 ? finish_directory(walk, &level) : GJC_OK;
}

/* Judges one entry. A directory is only entered. */
static gjc_status visit_entry(struct walk *walk, gjc_file_target target, size_t index)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_file_facts found = {0};
    /* A removal hashes each file once it is out of reach, so the check before that can be quick. */
    const bool thorough = walk->purpose == COMPARE || walk->purpose == DRY_RUN;
    gjc_status status = gjc_file_check(&target, thorough, &fd, &found, &caught);
    if (status == GJC_ERR_NOT_FOUND && walk->purpose == PRECHECK)
        (void)check_lingering(walk, target.directory, target.name);
    if (status != GJC_OK && status != GJC_ERR_MISMATCH)
        return status == GJC_ERR_NOT_FOUND ? note_absent(walk, index) : note_failure(walk, &caught);
    /* The root may be a mount point. */
    if (walk->disk.depth > 0 && gjc_tree_is_mount(&found, &walk->disk.levels[walk->disk.depth - 1].facts))
        return note(walk, GJC_TREE_CHANGED, "it is a mount point");

    const uint32_t differences = gjc_file_differences(&target.expected, &found);
    if (is_directory(&walk->tree->entries[index]) && (differences & ~(uint32_t)GJC_FIELD_MODE) == 0)
        return enter_directory(walk, &target, &fd, index, &found);
    if (differences)
        return note_changed(walk, differences);
    if (walk->purpose == REMOVE && (status = gjc_file_remove_checked(&target, &fd, &caught)) != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? note_absent(walk, index) : note_failure(walk, &caught);
    return note(walk, GJC_TREE_INTACT, NULL);
}

static gjc_status visit_tree(struct walk *walk, gjc_file_target root)
{
    return gjc_file_walk_run(&walk->disk, visit_entry(walk, root, 0));
}

/* Whether all that is there would be removed. */
static gjc_status precheck(struct walk *walk, gjc_file_target root, bool *is_intact)
{
    const struct walk before = *walk;
    walk->purpose = PRECHECK;
    walk->kept = walk->removed = 0;
    const gjc_status status = visit_tree(walk, root);
    *is_intact = walk->kept == 0 && walk->removed > 0;
    walk->purpose = before.purpose;
    walk->kept = before.kept;
    walk->removed = before.removed;
    return status;
}

/* The walk's path buffer is reallocated as it grows, so the root's target uses the caller's path. */
static gjc_file_target root_target(struct walk *walk, gjc_os_handle directory, const char *name,
                                   const char *path)
{
    gjc_file_target root = target_for(walk, directory, &(gjc_os_entry){.name = name}, 0);
    root.path = path;
    return root;
}

/* Removes a root that is at a private name, and renames it back if anything in it is kept. */
static gjc_status remove_aside(struct walk *walk, const gjc_file_target *root, const char *private_name)
{
    const size_t kept = walk->kept;
    const gjc_status status = visit_tree(walk, gjc_file_target_aside(root, private_name));
    if (walk->purpose != REMOVE || !is_directory(walk->tree->entries) ||
        (status == GJC_OK && walk->kept == kept))
        return status;
    const gjc_os_result result =
        gjc_file_rename_new(root->directory, private_name, root->directory, root->name);
    if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT) || status != GJC_OK)
        return status;
    GJC_AUTO_FREE char *retained = gjc_path_sibling(root->path, private_name);
    if (!retained)
        return gjc_fail_memory(walk->disk.error);
    gjc_error_free(GJC_TAKE(walk->failure));
    (void)gjc_fail_os(&walk->failure, result, retained, "what is kept of %s is now in %s, and cannot go back",
                      root->path, retained);
    return GJC_OK;
}

/* Finishes the removals that interrupted calls left at private names, and counts those of this snapshot. */
static gjc_status resume(struct walk *walk, const gjc_file_target *root, size_t *resumed)
{
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list_asides(root->directory, root->name, &names);
    if (result < 0 && !gjc_os_is(result, GJC_OS_DENIED) && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(walk->disk.error, result, root->path, "cannot list the directory of %s",
                           root->path);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        gjc_file_target aside = gjc_file_target_aside(root, name);
        aside.expected.known &= ~(uint32_t)GJC_FIELD_MODE;
        GJC_AUTO_FD gjc_os_handle fd = -1;
        const gjc_status status = gjc_file_check(&aside, false, &fd, &(gjc_file_facts){0}, NULL);
        if (status == GJC_ERR_MISMATCH || status == GJC_ERR_NOT_FOUND)
            continue;
        ++*resumed;
        GJC_TRY(remove_aside(walk, root, name));
    }
    return GJC_OK;
}

/* A directory that will go entirely is moved aside first, so that nobody finds half of it under its name. */
static gjc_status remove_root(struct walk *walk, const gjc_file_target *root)
{
    bool is_intact = false;
    if (walk->purpose == REMOVE && !(walk->flags & GJC_FILE_IN_PLACE) && is_directory(walk->tree->entries))
        GJC_TRY(precheck(walk, *root, &is_intact));
    GJC_AUTO_FD gjc_os_handle fd = -1;
    if (!is_intact || gjc_file_check(root, false, &fd, &(gjc_file_facts){0}, NULL) != GJC_OK)
        return visit_tree(walk, *root);
    char private_name[GJC_FILE_NAME_SIZE];
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_move_aside(root, fd, private_name, &caught);
    if (status == GJC_OK)
        return remove_aside(walk, root, private_name);
    /* A mount point and a directory in a lower layer of overlayfs cannot be renamed. */
    return gjc_file_is_refusal(gjc_error_failure(caught)) ? visit_tree(walk, *root)
                                                          : note_failure(walk, &caught);
}

static gjc_status remove_all(struct walk *walk, const gjc_file_target *root)
{
    size_t resumed = 0;
    gjc_os_stat status = {0};
    const bool is_vacant = gjc_os_is(gjc_file_stat_name(root->directory, root->name, &status), GJC_OS_ABSENT);
    /* A root that has its name was not moved aside. Listing for each of many siblings would be quadratic. */
    if (!(walk->flags & GJC_FILE_NO_RESUME) && (is_vacant || status.inode != root->expected.status.inode))
        GJC_TRY(resume(walk, root, &resumed));
    if (!is_vacant || resumed == 0)
        GJC_TRY(remove_root(walk, root));
    if (walk->purpose == REMOVE && walk->removed + walk->missing > 0)
        sync_removals(walk, root->directory);
    return GJC_OK;
}

static gjc_status fail_incomplete(const struct walk *walk, const char *path)
{
    gjc_error_make(walk->disk.error, GJC_ERR_INCOMPLETE, 0, path, "the removal of %s is not complete: %s",
                   path, gjc_error_message(walk->failure));
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_report_write(walk->report, &writer);
    gjc_json_end_object(&writer);
    gjc_error_set_details(walk->disk.error, &writer.text);
    return GJC_ERR_INCOMPLETE;
}

static gjc_status walk_root(struct walk *walk, const char *path)
{
    GJC_TRY(gjc_report_new(walk->purpose == COMPARE ? compare_outcomes : remove_outcomes, &walk->report,
                           walk->disk.error));
    gjc_buffer_add(&walk->disk.path, path, gjc_path_trimmed_length(path));
    if (walk->disk.path.failed)
        return gjc_fail_memory(walk->disk.error);
    GJC_AUTO_FD gjc_os_handle directory = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    char name[GJC_FILE_NAME_SIZE];
    const gjc_status status =
        walk->purpose == COMPARE
            ? gjc_file_open_parent_or_self(path, &directory, name, &caught)
            : gjc_file_open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, &directory, name, &caught);
    if (status == GJC_ERR_NOT_FOUND || status == GJC_ERR_WRONG_TYPE)
        return note_absent(walk, 0);
    if (status != GJC_OK)
        return gjc_error_forward(walk->disk.error, &caught);
    const gjc_file_target root = root_target(walk, directory, name, path);
    if (walk->purpose == COMPARE)
        return visit_tree(walk, root);
    GJC_TRY(remove_all(walk, &root));
    return walk->failure ? fail_incomplete(walk, path) : GJC_OK;
}

static gjc_status run(struct walk walk, const char *path, gjc_report **report, gjc_error **error)
{
    walk.disk =
        (gjc_file_walk){.visitor = &walk, .visit = visit_listed, .leave = finish_directory, .error = error};
    const gjc_status status = walk_root(&walk, path);
    if (status == GJC_OK)
        *report = GJC_TAKE(walk.report);
    gjc_report_free(walk.report);
    gjc_error_free(walk.failure);
    gjc_file_walk_clear(&walk.disk);
    return status;
}

gjc_status gjc_tree_compare(const char *path, const gjc_tree *tree, uint32_t flags, gjc_report **report,
                            gjc_error **error)
{
    GJC_REQUIRE(path && tree && report, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_BY_CONTENT, error);
    return run((struct walk){.tree = tree, .flags = flags, .purpose = COMPARE}, path, report, error);
}

gjc_status gjc_tree_remove(const char *path, const gjc_tree *tree, uint32_t flags, gjc_report **report,
                           gjc_error **error)
{
    GJC_REQUIRE(path && tree && report, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_BY_CONTENT | GJC_FILE_DRY_RUN | GJC_FILE_NO_SYNC | GJC_FILE_NO_RESUME,
                      error);
    const enum purpose purpose = flags & GJC_FILE_DRY_RUN ? DRY_RUN : REMOVE;
    return run((struct walk){.tree = tree, .flags = flags, .purpose = purpose}, path, report, error);
}

gjc_status gjc_tree_remove_in_place(const char *path, const gjc_tree *tree, gjc_report **report,
                                    gjc_error **error)
{
    return run((struct walk){.tree = tree, .flags = GJC_FILE_IN_PLACE, .purpose = REMOVE}, path, report,
               error);
}
