#include "receipt/selection.h"

#include "base/error.h"
#include "base/path.h"
#include "file/read.h"
#include "receipt/multimap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define KEY_SIZE (GJC_SHA256_HEX_SIZE + 1)

gjc_status gjc_receipt_snapshot(const char *path, gjc_tree **tree, gjc_error **error)
{
    GJC_TRY(gjc_tree_snapshot(path, GJC_FILE_ANY_TYPE, tree, error));
    /* Only a special file is compared by identity, since a reboot or a restore changes every other's. */
    for (size_t i = 0; i < gjc_tree_size(*tree); i++)
        if (gjc_tree_facts(*tree, i)->status.type != GJC_OS_TYPE_SPECIAL)
            gjc_tree_facts(*tree, i)->known &= ~(uint32_t)(GJC_FIELD_LINKS | GJC_FIELDS_OF_ORIGIN);
    return GJC_OK;
}

gjc_status gjc_receipt_snapshot_if_any(const char *path, gjc_tree **tree, gjc_error **error)
{
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0});
    *tree = NULL;
    return gjc_os_is_missing(result) ? GJC_OK : gjc_receipt_snapshot(path, tree, error);
}

static int compare_to_entry(const void *path, const void *entry)
{
    return gjc_path_compare(path, ((const gjc_tree_entry *)entry)->path);
}

static const gjc_file_facts *find(const gjc_tree *tree, const char *path)
{
    const gjc_tree_entry *entry = tree ? bsearch(path, gjc_tree_entries(tree), gjc_tree_size(tree),
                                                 sizeof(gjc_tree_entry), compare_to_entry)
                                       : NULL;
    return entry ? &entry->facts : NULL;
}

static bool is_directory(const gjc_file_facts *facts)
{
    return facts->status.type == GJC_OS_TYPE_DIRECTORY;
}

/* Whether the tree has this entry, going by the given fields. */
static bool has(const gjc_tree *tree, const gjc_tree_entry *entry, uint32_t fields)
{
    const gjc_file_facts *facts = find(tree, entry->path);
    if (entry->facts.status.type == GJC_OS_TYPE_SPECIAL)
        fields |= GJC_FIELD_INODE | GJC_FIELD_MTIME;
    return facts && (gjc_file_differences(facts, &entry->facts) & fields) == 0;
}

static bool is_untouched(const gjc_tree *tree, const gjc_tree_entry *entry)
{
    return has(tree, entry, GJC_FIELDS_OF_CONTENT | GJC_FIELD_INODE) &&
           gjc_file_is_untouched(&find(tree, entry->path)->status, &entry->facts.status);
}

/* An installer may set the modes of all that it finds, so a mode says nothing of whose a file is. */
static bool has_content(const gjc_tree *tree, const gjc_tree_entry *entry)
{
    return has(tree, entry, GJC_FIELD_KIND | GJC_FIELD_SHA256);
}

/* A key that finds an entry after a rename: its content or, if it has none, its inode and mtime. */
static const char *content_key(const gjc_file_facts *facts, char key[KEY_SIZE])
{
    const gjc_os_stat *status = &facts->status;
    if ((facts->known & GJC_FIELD_SHA256) && status->size > 0)
        snprintf(key, KEY_SIZE, "%c%s", status->type == GJC_OS_TYPE_FILE ? 'f' : 'l', facts->sha256);
    else
        snprintf(key, KEY_SIZE, "%" PRIu64 " %" PRId64, status->inode, status->modified_ns);
    return key;
}

/* A key that finds a file that has been both renamed and changed, as a rotated log is. The birth time and
 * generation keep a reused inode number from matching. A stored snapshot has neither. */
static const char *origin_key(const gjc_file_facts *facts, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "o%" PRIx64 " %" PRIx64 " %" PRIx64, facts->status.inode,
             (uint64_t)facts->born_ns, facts->generation);
    return key;
}

/* Whether the path held a file or directory of the user's when the install began. A change there may be
 * anyone's, so only a model can make it ours. */
static bool is_users_place(const gjc_artifact *artifact, const char *path)
{
    const gjc_file_facts *before = find(artifact->foreign, path);
    if (!before || !is_directory(before))
        return before != NULL;
    /* `foreign` also has our own directories above the user's files. A retry's `installed` lacks those that
     * the earlier attempt removed. */
    const gjc_file_facts *installed = find(artifact->installed, path);
    return !(installed && is_directory(installed)) && (!artifact->is_retry || find(artifact->doubtful, path));
}

struct selector {
    const gjc_artifact *artifact;
    const gjc_tree *now;
    enum gjc_selection selection;
    bool is_upgrade;
    const gjc_map
        *users_keys; /* finds what is the user's even where the installer has renamed or touched it */
    gjc_tree *selected;
};

/* Whether a doubtful entry is not known to have been written by the install in progress. */
static bool is_left(const struct selector *selector, const gjc_tree_entry *entry)
{
    const gjc_artifact *artifact = selector->artifact;
    /* The running program may have created this file, and may be what has changed it. */
    if (selector->is_upgrade && !find(artifact->installed, entry->path) &&
        find(artifact->doubtful, entry->path) && !has_content(artifact->doubtful, entry))
        return true;
    /* New timestamps may come from a mere chmod, so they count only where there is no model to go by. */
    return artifact->expected ? has_content(artifact->doubtful, entry)
                              : is_untouched(artifact->doubtful, entry);
}

/* Whether a file of the user's in this directory, which was never ours, has changed during the install. */
static bool has_changed_users_file(const struct selector *selector, size_t directory)
{
    const gjc_artifact *artifact = selector->artifact;
    const gjc_tree_entry *entries = gjc_tree_entries(selector->now);
    for (size_t child = directory + 1; child < entries[directory].end; child = entries[child].end) {
        const gjc_tree_entry *entry = &entries[child];
        if (!is_directory(&entry->facts) && find(artifact->foreign, entry->path) &&
            !find(artifact->installed, entry->path) && !has_content(artifact->foreign, entry))
            return true;
    }
    return false;
}

/* Whether another program may have written the entry during the install. Nothing tells who created a file, so
 * where one is at work, no new name is taken for the installer's. */
static bool may_be_anothers(const struct selector *selector, const gjc_tree_entry *entry,
                            bool is_beside_changed_file)
{
    const gjc_artifact *artifact = selector->artifact;
    if (gjc_map_find(&artifact->open_files, entry->path))
        return true;
    return selector->is_upgrade && !is_directory(&entry->facts) && !find(artifact->installed, entry->path) &&
           (artifact->is_in_use || is_beside_changed_file);
}

static bool is_selected(const struct selector *selector, const gjc_tree_entry *entry, bool is_in_users_place)
{
    const gjc_artifact *artifact = selector->artifact;
    const enum gjc_selection selection = selector->selection;
    if (has_content(artifact->installed, entry) || has_content(artifact->expected, entry))
        return selection <= GJC_SELECT_FORCED;
    if (selection == GJC_SELECT_UNPROVEN)
        return true;
    char key[KEY_SIZE];
    if (is_in_users_place || has_content(artifact->foreign, entry) ||
        gjc_map_find(selector->users_keys, content_key(&entry->facts, key)) ||
        gjc_map_find(selector->users_keys, origin_key(&entry->facts, key)))
        return false;
    if (is_directory(&entry->facts))
        return selection <= GJC_SELECT_FORCED;
    /* In an upgrade the program may be running, so a model is taken to have all that the installer wrote. */
    if (selection == GJC_SELECT_WRITTEN)
        return !(artifact->expected && selector->is_upgrade) && !is_left(selector, entry);
    if (selection == GJC_SELECT_PROVEN || find(artifact->foreign, entry->path))
        return false;
    return selection != GJC_SELECT_LEFT || is_left(selector, entry);
}

/* The facts to store in the new `installed`, or NULL to leave the entry out. An entry that is not ours now
 * keeps its old facts, so it still counts as changed. An entry that this install did not write keeps its old
 * mode. */
static const gjc_file_facts *facts_to_install(const struct selector *selector, const gjc_tree_entry *entry,
                                              bool is_in_users_place)
{
    const gjc_artifact *artifact = selector->artifact;
    const gjc_file_facts *before = find(artifact->installed, entry->path);
    if (!is_selected(selector, entry, is_in_users_place))
        return before && !is_directory(before) && !is_directory(&entry->facts) ? before : NULL;
    const bool is_as_before = selector->selection != GJC_SELECT_WRITTEN &&
                              has_content(artifact->installed, entry) &&
                              !has_content(artifact->expected, entry);
    return is_as_before ? before : &entry->facts;
}

static gjc_status select_entry(const struct selector *selector, size_t index, bool is_in_users_place,
                               gjc_error **error)
{
    const gjc_tree_entry *entries = gjc_tree_entries(selector->now);
    const gjc_tree_entry *entry = &entries[index];
    const gjc_file_facts *facts = NULL;
    if (selector->selection == GJC_SELECT_WRITTEN && is_users_place(selector->artifact, entry->path))
        is_in_users_place = true;
    if (selector->selection <= GJC_SELECT_FORCED)
        facts = facts_to_install(selector, entry, is_in_users_place);
    else if (is_selected(selector, entry, is_in_users_place))
        facts = &entry->facts;

    gjc_tree *selected = selector->selected;
    const size_t place = gjc_tree_size(selected);
    GJC_TRY(gjc_tree_add(selected, entry->path, strlen(entry->path), facts ? facts : &entry->facts, error));
    const bool is_commit = selector->selection == GJC_SELECT_WRITTEN;
    const bool has_changed_file = is_commit && has_changed_users_file(selector, index);
    for (size_t child = index + 1; child < entry->end; child = entries[child].end) {
        const bool is_anothers = is_commit && may_be_anothers(selector, &entries[child], has_changed_file);
        GJC_TRY(select_entry(selector, child, is_in_users_place || is_anothers, error));
    }
    gjc_tree_end_entry(selected, place, facts != NULL);
    return GJC_OK;
}

/* Adds those of the tree's entries that are at one of the user's paths. */
static bool collect_keys(const gjc_tree *tree, const gjc_tree *foreign, gjc_map *keys)
{
    for (size_t i = 0; i < gjc_tree_size(tree); i++) {
        const gjc_tree_entry *entry = &gjc_tree_entries(tree)[i];
        char key[KEY_SIZE];
        if (!find(foreign, entry->path))
            continue;
        /* A further hard link may be to a file of ours. */
        const bool is_only_link = !is_directory(&entry->facts) && entry->facts.status.links == 1;
        if (!gjc_map_put_copy(keys, content_key(&entry->facts, key)) ||
            (is_only_link && !gjc_map_put_copy(keys, origin_key(&entry->facts, key))))
            return false;
    }
    return true;
}

static bool has_files(const gjc_tree *tree)
{
    for (size_t i = 0; i < gjc_tree_size(tree); i++)
        if (!is_directory(&gjc_tree_entries(tree)[i].facts))
            return true;
    return false;
}

gjc_status gjc_artifact_select(const gjc_artifact *artifact, const gjc_tree *now,
                               enum gjc_selection selection, gjc_tree **selected, gjc_error **error)
{
    *selected = NULL;
    if (!now)
        return GJC_OK;
    GJC_AUTO(gjc_tree) made = gjc_tree_new();
    GJC_AUTO_MAP keys = {0};
    if (!made || !collect_keys(artifact->foreign, artifact->foreign, &keys) ||
        !collect_keys(artifact->doubtful, artifact->foreign, &keys))
        return gjc_fail_memory(error);
    GJC_TRY(select_entry(
        &(struct selector){artifact, now, selection, has_files(artifact->installed), &keys, made}, 0, false,
        error));
    if (gjc_tree_size(made) > 0)
        *selected = GJC_TAKE(made);
    return GJC_OK;
}
