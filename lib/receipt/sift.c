#include "receipt/sift.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/path.h"
#include "file/read.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TRAIT_SIZE (GJC_SHA256_HEX_SIZE + 1)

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
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0});
    *tree = NULL;
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY)
               ? GJC_OK
               : gjc_receipt_snapshot(path, tree, error);
}

static int compare_to_entry(const void *path, const void *entry)
{
    return gjc_path_compare(path, ((const gjc_tree_entry *)entry)->path);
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

/* An installer may set the modes of all that it finds, so a mode says nothing of whose a file is. */
static bool has_content(const gjc_tree *tree, const gjc_tree_entry *entry)
{
    return has(tree, entry, GJC_FIELD_KIND | GJC_FIELD_SHA256);
}

/* What an entry is known by under another name: its content or, if it has none, its inode and mtime. */
static const char *trait_of(const gjc_file_facts *facts, char trait[TRAIT_SIZE])
{
    const gjc_os_stat *status = &facts->status;
    if ((facts->known & GJC_FIELD_SHA256) && status->size > 0)
        snprintf(trait, TRAIT_SIZE, "%c%s", status->type == GJC_OS_TYPE_FILE ? 'f' : 'l', facts->sha256);
    else
        snprintf(trait, TRAIT_SIZE, "%" PRIu64 " %" PRId64, status->inode, status->modified_ns);
    return trait;
}

/* What a file is known by when it has been both renamed and changed, as a rotated log is. The birth time and
 * generation keep a reused inode number from matching. A stored snapshot has neither. */
static const char *origin_of(const gjc_file_facts *facts, char trait[TRAIT_SIZE])
{
    snprintf(trait, TRAIT_SIZE, "o%" PRIx64 " %" PRIx64 " %" PRIx64, facts->status.inode,
             (uint64_t)facts->born_ns, facts->generation);
    return trait;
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

struct sifting {
    const gjc_artifact *artifact;
    const gjc_tree *now;
    enum gjc_sieve sieve;
    bool is_upgrade;
    json_t *users_traits; /* finds what is the user's even where the installer has renamed or touched it */
    gjc_tree *passed;
};

/* Whether a doubtful entry is not known to have been written by the install in progress. */
static bool is_left(const struct sifting *sifting, const gjc_tree_entry *entry)
{
    const gjc_artifact *artifact = sifting->artifact;
    /* The running program may have created this file, and may be what has changed it. */
    if (sifting->is_upgrade && !find(artifact->installed, entry->path) &&
        find(artifact->doubtful, entry->path) && !has_content(artifact->doubtful, entry))
        return true;
    /* New timestamps may come from a mere chmod, so they count only where there is no model to go by. */
    return artifact->expected ? has_content(artifact->doubtful, entry)
                              : is_untouched(artifact->doubtful, entry);
}

static bool passes(const struct sifting *sifting, const gjc_tree_entry *entry, bool is_in_users_place)
{
    const gjc_artifact *artifact = sifting->artifact;
    const enum gjc_sieve sieve = sifting->sieve;
    if (has_content(artifact->installed, entry) || has_content(artifact->expected, entry))
        return sieve <= GJC_SIEVE_FORCED;
    if (sieve == GJC_SIEVE_UNPROVEN)
        return true;
    char trait[TRAIT_SIZE];
    if (is_in_users_place || has_content(artifact->foreign, entry) ||
        json_object_get(sifting->users_traits, trait_of(&entry->facts, trait)) ||
        json_object_get(sifting->users_traits, origin_of(&entry->facts, trait)))
        return false;
    if (is_directory(&entry->facts))
        return sieve <= GJC_SIEVE_FORCED;
    /* In an upgrade the program may be running, so a model is taken to have all that the installer wrote. */
    if (sieve == GJC_SIEVE_WRITTEN)
        return !(artifact->expected && sifting->is_upgrade) && !is_left(sifting, entry);
    if (sieve == GJC_SIEVE_PROVEN || find(artifact->foreign, entry->path))
        return false;
    return sieve != GJC_SIEVE_LEFT || is_left(sifting, entry);
}

/* What a new `installed` says of an entry, or NULL. One that is not ours now keeps what it was installed as,
 * and so stays changed. So does the mode of one that no install has just vouched for. */
static const gjc_file_facts *facts_to_install(const struct sifting *sifting, const gjc_tree_entry *entry,
                                              bool is_in_users_place)
{
    const gjc_artifact *artifact = sifting->artifact;
    const gjc_file_facts *before = find(artifact->installed, entry->path);
    if (!passes(sifting, entry, is_in_users_place))
        return before && !is_directory(before) && !is_directory(&entry->facts) ? before : NULL;
    const bool is_as_before = sifting->sieve != GJC_SIEVE_WRITTEN &&
                              has_content(artifact->installed, entry) &&
                              !has_content(artifact->expected, entry);
    return is_as_before ? before : &entry->facts;
}

static gjc_status sift_entry(const struct sifting *sifting, size_t index, bool is_in_users_place,
                             gjc_error **error)
{
    const gjc_tree_entry *entries = sifting->now->entries;
    const gjc_tree_entry *entry = &entries[index];
    const gjc_file_facts *facts = NULL;
    if (sifting->sieve == GJC_SIEVE_WRITTEN && is_users_place(sifting->artifact, entry->path))
        is_in_users_place = true;
    if (sifting->sieve <= GJC_SIEVE_FORCED)
        facts = facts_to_install(sifting, entry, is_in_users_place);
    else if (passes(sifting, entry, is_in_users_place))
        facts = &entry->facts;

    gjc_tree *passed = sifting->passed;
    const size_t place = passed->count;
    GJC_TRY(gjc_tree_add(passed, entry->path, strlen(entry->path), facts ? facts : &entry->facts, error));
    for (size_t child = index + 1; child < entry->end; child = entries[child].end)
        GJC_TRY(sift_entry(sifting, child, is_in_users_place, error));
    passed->entries[place].end = passed->count;
    if (!facts && passed->count == place + 1)
        gjc_os_free(passed->entries[--passed->count].path);
    return GJC_OK;
}

/* Adds those of the tree's entries that are at one of the user's paths. */
static bool collect_traits(const gjc_tree *tree, const gjc_tree *foreign, json_t *traits)
{
    for (size_t i = 0; tree && i < tree->count; i++) {
        const gjc_tree_entry *entry = &tree->entries[i];
        char trait[TRAIT_SIZE];
        if (!find(foreign, entry->path))
            continue;
        /* A further hard link may be to a file of ours. */
        const bool is_only_link = !is_directory(&entry->facts) && entry->facts.status.links == 1;
        if (json_object_set_new_nocheck(traits, trait_of(&entry->facts, trait), json_true()) != 0 ||
            (is_only_link &&
             json_object_set_new_nocheck(traits, origin_of(&entry->facts, trait), json_true()) != 0))
            return false;
    }
    return true;
}

static bool has_files(const gjc_tree *tree)
{
    for (size_t i = 0; tree && i < tree->count; i++)
        if (!is_directory(&tree->entries[i].facts))
            return true;
    return false;
}

gjc_status gjc_artifact_sift(const gjc_artifact *artifact, const gjc_tree *now, enum gjc_sieve sieve,
                             gjc_tree **passed, gjc_error **error)
{
    *passed = NULL;
    if (!now)
        return GJC_OK;
    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    GJC_AUTO_JSON traits = json_object();
    if (!made || !traits || !collect_traits(artifact->foreign, artifact->foreign, traits) ||
        !collect_traits(artifact->doubtful, artifact->foreign, traits))
        return gjc_fail_memory(error);
    GJC_TRY(sift_entry(&(struct sifting){artifact, now, sieve, has_files(artifact->installed), traits, made},
                       0, false, error));
    if (made->count > 0)
        *passed = GJC_TAKE(made);
    return GJC_OK;
}
