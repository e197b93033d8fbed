#include "receipt/others.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "receipt/format.h"
#include "receipt/ledger.h"
#include "receipt/overlap.h"

typedef gjc_status load_record(gjc_receipt_record *, gjc_os_handle, const char *, gjc_error **);

/* Leaves `other` empty if the file is the receipt's own, is gone, or has given its paths up. */
static gjc_status load_other(const gjc_receipt_others *others, load_record *load, gjc_os_handle ledger,
                             const char *file, gjc_receipt_record *other, gjc_error **error)
{
    gjc_receipt_record_clear(other);
    if (strcmp(gjc_path_name(file), gjc_path_name(others->own_file)) == 0)
        return GJC_OK;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = load(other, ledger, file, &caught);
    if (status == GJC_OK && other->is_uninstalling)
        gjc_receipt_record_clear(other);
    if (status == GJC_OK || status == GJC_ERR_NOT_FOUND)
        return GJC_OK;
    if (status == GJC_ERR_NO_MEMORY || gjc_error_errno(caught) != 0)
        return gjc_error_forward(error, &caught);
    return gjc_fail(error, status, file,
                    "%s; it may have paths of %s too, so mend it or move it out of the ledger first",
                    gjc_error_message(caught), others->own_name);
}

struct search {
    const gjc_receipt_others *others;
    gjc_overlap *overlap;
    gjc_multimap *paths;
};

/* Stops and sets *needs_snapshots at an owned path that may overlap, unless `needs_snapshots` is NULL. */
static gjc_status search_record(const struct search *search, const gjc_receipt_record *other,
                                bool *needs_snapshots, gjc_error **error)
{
    GJC_AUTO_FREE char *whose = NULL;
    for (size_t i = 0; i < other->count; i++) {
        const gjc_artifact *artifact = &other->artifacts[i];
        bool may_overlap;
        GJC_TRY(gjc_overlap_check(search->overlap, artifact, &may_overlap, error));
        if (!may_overlap)
            continue;
        if (needs_snapshots && artifact->kind == GJC_ARTIFACT_OWNED) {
            *needs_snapshots = true;
            break;
        }
        if (!whose && !(whose = gjc_text_format("it is on the receipt of %s", other->name)))
            return gjc_fail_memory(error);
        GJC_TRY(gjc_overlap_collect(search->overlap, artifact, search->paths, whose, error));
    }
    return GJC_OK;
}

static gjc_status search_receipt(gjc_os_handle ledger, const char *file, void *context, gjc_error **error)
{
    const struct search *search = context;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    bool needs_snapshots = false;
    GJC_TRY(load_other(search->others, gjc_receipt_record_load_paths, ledger, file, &other, error));
    GJC_TRY(search_record(search, &other, &needs_snapshots, error));
    if (!needs_snapshots)
        return GJC_OK;
    GJC_TRY(load_other(search->others, gjc_receipt_record_load, ledger, file, &other, error));
    return search_record(search, &other, NULL, error);
}

static gjc_status search_own_shared(gjc_overlap *overlap, gjc_multimap *paths, gjc_error **error)
{
    for (size_t i = 0; i < overlap->own->count; i++) {
        const gjc_artifact *artifact = &overlap->own->artifacts[i];
        if (artifact->kind != GJC_ARTIFACT_SHARED)
            continue;
        GJC_TRY(gjc_overlap_collect(overlap, artifact, paths, "it is shared, by another path", error));
        gjc_multimap_remove(paths, artifact->path);
    }
    return GJC_OK;
}

gjc_status gjc_others_find_paths(const gjc_receipt_others *others, const gjc_receipt_record *own,
                                 gjc_multimap *paths, gjc_error **error)
{
    GJC_AUTO_OVERLAP overlap = {.own = own};
    gjc_multimap_clear(paths);
    GJC_TRY(search_own_shared(&overlap, paths, error));
    return gjc_ledger_each(others->ledger, search_receipt, &(struct search){others, &overlap, paths}, error);
}

void gjc_others_clear_cache(gjc_receipt_others *others)
{
    others->is_listed = false;
    gjc_map_clear(&others->directories);
    gjc_multimap_clear(&others->owners);
    gjc_map_clear(&others->read);
    gjc_alias_index_clear(&others->aliases);
}

static gjc_status add_directory(const char *path, void *context, gjc_error **error)
{
    gjc_receipt_others *others = context;
    if (gjc_map_find(&others->directories, path))
        return GJC_OK;
    GJC_TRY(gjc_alias_index_add(path, &others->aliases, error));
    return gjc_map_put_copy(&others->directories, path) ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status list_receipt(gjc_os_handle ledger, const char *file, void *context, gjc_error **error)
{
    gjc_receipt_others *others = context;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    GJC_TRY(load_other(others, gjc_receipt_record_load_paths, ledger, file, &other, error));
    for (size_t i = 0; i < other.count; i++) {
        const gjc_artifact *artifact = &other.artifacts[i];
        GJC_TRY(gjc_artifact_each_path(artifact, true, add_directory, others, error));
        if (artifact->kind != GJC_ARTIFACT_OWNED)
            continue;
        if (!gjc_multimap_find(&others->owners, artifact->path))
            GJC_TRY(gjc_alias_index_add(artifact->path, &others->aliases, error));
        GJC_TRY(gjc_multimap_add(&others->owners, artifact->path, file, error));
    }
    return GJC_OK;
}

/* Adds the directories in the trees of each receipt that owns `root`. */
static gjc_status read_trees(const char *root, void *context, gjc_error **error)
{
    gjc_receipt_others *others = context;
    for (const gjc_text_list *owner = gjc_multimap_find(&others->owners, root); owner; owner = owner->next) {
        const char *file = owner->text;
        if (gjc_map_find(&others->read, file))
            continue;
        GJC_AUTO_RECEIPT_RECORD other = {0};
        GJC_TRY(load_other(others, gjc_receipt_record_load, GJC_OS_CWD, file, &other, error));
        for (size_t j = 0; j < other.count; j++)
            GJC_TRY(gjc_artifact_each_path(&other.artifacts[j], true, add_directory, others, error));
        if (!gjc_map_put_copy(&others->read, file))
            return gjc_fail_memory(error);
    }
    gjc_multimap_remove(&others->owners, root);
    return GJC_OK;
}

static gjc_status read_trees_of_aliases(const char *root, void *context, gjc_error **error)
{
    gjc_receipt_others *others = context;
    GJC_TRY(read_trees(root, others, error));
    return gjc_alias_index_find(&others->aliases, root, read_trees, others, error);
}

struct question {
    const gjc_map *directories;
    bool is_anothers;
};

static gjc_status check_directory(const char *path, void *context, gjc_error **error)
{
    (void)error;
    struct question *question = context;
    question->is_anothers = question->is_anothers || gjc_map_find(question->directories, path);
    return GJC_OK;
}

gjc_status gjc_others_have_directory(gjc_receipt_others *others, const char *path, bool *is_anothers,
                                     gjc_error **error)
{
    if (!others->is_listed) {
        /* An earlier attempt may have failed halfway. */
        gjc_others_clear_cache(others);
        GJC_TRY(gjc_ledger_each(others->ledger, list_receipt, others, error));
        others->is_listed = true;
    }
    GJC_TRY(gjc_receipt_each_prefix(path, read_trees_of_aliases, others, error));
    struct question question = {&others->directories, gjc_map_find(&others->directories, path) != NULL};
    GJC_TRY(gjc_alias_index_find(&others->aliases, path, check_directory, &question, error));
    *is_anothers = question.is_anothers;
    return GJC_OK;
}
