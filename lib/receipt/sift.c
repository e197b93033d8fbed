#include "receipt/sift.h"

#include "base/error.h"
#include "file/read.h"

#include <stdlib.h>

gjc_status gjc_receipt_snapshot(const char *path, gjc_tree **tree, gjc_error **error)
{
    GJC_TRY(gjc_tree_snapshot(path, GJC_FILE_ANY_TYPE, tree, error));
    /* Only a special file is compared by identity, since a reboot or a restore changes every other's. */
    for (size_t i = 0; i < (*tree)->count; i++)
        if ((*tree)->entries[i].facts.status.type != GJC_OS_TYPE_SPECIAL)
            (*tree)->entries[i].facts.known &= ~(uint32_t)(GJC_FIELD_LINKS | GJC_FIELDS_OF_ORIGIN);
    return GJC_OK;
}

gjc_status gjc_receipt_look(const char *path, gjc_tree **tree, gjc_error **error)
{
    const int result = gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0});
    *tree = NULL;
    return result == -ENOENT || result == -ENOTDIR ? GJC_OK : gjc_receipt_snapshot(path, tree, error);
}

static int compare_to_entry(const void *path, const void *entry)
{
    return gjc_receipt_compare_paths(path, ((const gjc_tree_entry *)entry)->path);
}

static const gjc_file_facts *find(const gjc_tree *tree, const char *path)
{
    const gjc_tree_entry *entry =
        tree ? bsearch(path, tree->entries, tree->count, sizeof *tree->entries, compare_to_entry) : NULL;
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

static bool passes(const gjc_artifact *artifact, const gjc_tree_entry *entry, enum gjc_sieve sieve)
{
    /* An installer may set the modes of all that it finds, so a mode says nothing of whose a file is. */
    const uint32_t content = GJC_FIELD_KIND | GJC_FIELD_SHA256;
    if (has(artifact->installed, entry, content) || has(artifact->expected, entry, content))
        return sieve <= GJC_SIEVE_FORCED;
    if (sieve == GJC_SIEVE_UNPROVEN)
        return true;
    const bool is_users_content = has(artifact->foreign, entry, content);
    if (is_directory(&entry->facts))
        return sieve <= GJC_SIEVE_FORCED && !is_users_content;
    const bool is_users_path = find(artifact->foreign, entry->path) != NULL;
    switch (sieve) {
    case GJC_SIEVE_WRITTEN:
        return !is_users_content && !is_untouched(artifact->doubtful, entry);
    case GJC_SIEVE_FORCED:
    case GJC_SIEVE_DOUBTFUL:
        return !is_users_path;
    case GJC_SIEVE_LEFT:
        return !is_users_path && is_untouched(artifact->doubtful, entry);
    default:
        return false;
    }
}

/* What a new `installed` says of an entry, or NULL. One that is not ours now keeps what it was installed as,
 * and so stays changed. So does the mode of one that no install has just vouched for. */
static const gjc_file_facts *facts_to_install(const gjc_artifact *artifact, const gjc_tree_entry *entry,
                                              enum gjc_sieve sieve)
{
    const gjc_file_facts *before = find(artifact->installed, entry->path);
    if (!passes(artifact, entry, sieve))
        return before && !is_directory(before) && !is_directory(&entry->facts) ? before : NULL;
    const uint32_t content = GJC_FIELD_KIND | GJC_FIELD_SHA256;
    const bool is_as_before = sieve != GJC_SIEVE_WRITTEN && has(artifact->installed, entry, content) &&
                              !has(artifact->expected, entry, content);
    return is_as_before ? before : &entry->facts;
}

struct sifting {
    const gjc_artifact *artifact;
    const gjc_tree *now;
    enum gjc_sieve sieve;
    gjc_tree *passed;
};

static gjc_status sift_entry(const struct sifting *sifting, size_t index, gjc_error **error)
{
    const gjc_tree_entry *entries = sifting->now->entries;
    const gjc_tree_entry *entry = &entries[index];
    const gjc_file_facts *facts = NULL;
    if (sifting->sieve <= GJC_SIEVE_FORCED)
        facts = facts_to_install(sifting->artifact, entry, sifting->sieve);
    else if (passes(sifting->artifact, entry, sifting->sieve))
        facts = &entry->facts;

    gjc_tree *passed = sifting->passed;
    const size_t place = passed->count;
    GJC_TRY(gjc_tree_add(passed, entry->path, strlen(entry->path), facts ? facts : &entry->facts, error));
    for (size_t child = index + 1; child < entry->end; child = entries[child].end)
        GJC_TRY(sift_entry(sifting, child, error));
    passed->entries[place].end = passed->count;
    if (!facts && passed->count == place + 1)
        gjc_os_free(passed->entries[--passed->count].path);
    return GJC_OK;
}

gjc_status gjc_artifact_sift(const gjc_artifact *artifact, const gjc_tree *now, enum gjc_sieve sieve,
                             gjc_tree **passed, gjc_error **error)
{
    *passed = NULL;
    if (!now)
        return GJC_OK;
    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(sift_entry(&(struct sifting){artifact, now, sieve, made}, 0, error));
    if (made->count > 0)
        *passed = GJC_TAKE(made);
    return GJC_OK;
}
