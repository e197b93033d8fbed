#include "receipt/ledger.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "receipt/overlap.h"

static bool is_receipt_name(const char *name)
{
    return name[0] != '.' && gjc_text_ends_with(name, GJC_RECEIPT_SUFFIX);
}

gjc_status gjc_ledger_each(const char *ledger, gjc_path_visitor *visit, void *context, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    GJC_AUTO_FD const gjc_os_handle directory = gjc_os_open(GJC_OS_CWD, ledger, GJC_OS_DIRECTORY, 0);
    const gjc_os_result result = directory < 0 ? directory : gjc_file_list(directory, "", SIZE_MAX, &names);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, ledger, "cannot list the ledger %s", ledger);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (!is_receipt_name(name))
            continue;
        GJC_AUTO_FREE char *file = gjc_path_join(ledger, name);
        GJC_TRY(file ? visit(file, context, error) : gjc_fail_memory(error));
    }
    return GJC_OK;
}

static bool is_known_to_have_a_receipt(const char *ledger)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_entry entry;
    if (gjc_os_listing_open(GJC_OS_CWD, ledger, 0, &listing) < 0)
        return false;
    while (gjc_os_listing_next(listing, &entry) > 0)
        if (is_receipt_name(entry.name))
            return true;
    return false;
}

static gjc_status sync_parent(const char *path, void *unused, gjc_error **error)
{
    (void)unused;
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    const gjc_os_result result =
        parent ? gjc_path_sync_directory(GJC_OS_CWD, parent) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    /* One that we may not read cannot be synced, and a read-only one needs nothing. */
    if (result < 0 && !gjc_os_is(result, GJC_OS_DENIED) && !gjc_os_is(result, GJC_OS_READ_ONLY))
        return gjc_fail_os(error, result, path, "cannot sync the directory that holds %s", path);
    return GJC_OK;
}

gjc_status gjc_ledger_sync_if_new(const char *ledger, gjc_error **error)
{
    return is_known_to_have_a_receipt(ledger) ? GJC_OK
                                              : gjc_receipt_each_prefix(ledger, sync_parent, NULL, error);
}

typedef gjc_status load_record(gjc_receipt_record *, const char *, gjc_error **);

/* Leaves `other` empty if the file is the receipt's own, is gone, or has given its paths up. */
static gjc_status load_other(const gjc_receipt *receipt, load_record *load, const char *file,
                             gjc_receipt_record *other, gjc_error **error)
{
    gjc_receipt_record_clear(other);
    if (strcmp(gjc_path_name(file), gjc_path_name(receipt->file)) == 0)
        return GJC_OK;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = load(other, file, &caught);
    if (status == GJC_OK && other->is_uninstalling)
        gjc_receipt_record_clear(other);
    if (status == GJC_OK || status == GJC_ERR_NOT_FOUND)
        return GJC_OK;
    if (status == GJC_ERR_NO_MEMORY || gjc_error_errno(caught) != 0)
        return gjc_error_forward(error, &caught);
    return gjc_fail(error, status, file,
                    "%s; it may have paths of %s too, so mend it or move it out of the ledger first",
                    gjc_error_message(caught), receipt->name);
}

struct search {
    const gjc_receipt *receipt;
    gjc_overlap *overlap;
    json_t *paths;
};

/* Stops and sets *needs_snapshots at an owned path that may overlap, unless `needs_snapshots` is NULL. */
static gjc_status search_record(const struct search *search, const gjc_receipt_record *other,
                                bool *needs_snapshots, gjc_error **error)
{
    GJC_AUTO_JSON whose = NULL;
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
        whose = whose ? whose : json_sprintf("it is on the receipt of %s", other->name);
        GJC_TRY(gjc_overlap_collect(search->overlap, artifact, search->paths, whose, error));
    }
    return GJC_OK;
}

static gjc_status search_receipt(const char *file, void *context, gjc_error **error)
{
    const struct search *search = context;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    bool needs_snapshots = false;
    GJC_TRY(load_other(search->receipt, gjc_receipt_record_load_paths, file, &other, error));
    GJC_TRY(search_record(search, &other, &needs_snapshots, error));
    if (!needs_snapshots)
        return GJC_OK;
    GJC_TRY(load_other(search->receipt, gjc_receipt_record_load, file, &other, error));
    return search_record(search, &other, NULL, error);
}

static gjc_status search_own_shared(gjc_overlap *overlap, json_t *paths, gjc_error **error)
{
    GJC_AUTO_JSON whose = NULL;
    for (size_t i = 0; i < overlap->own->count; i++) {
        const gjc_artifact *artifact = &overlap->own->artifacts[i];
        if (artifact->kind != GJC_ARTIFACT_SHARED)
            continue;
        whose = whose ? whose : json_string("it is shared, by another path");
        GJC_TRY(gjc_overlap_collect(overlap, artifact, paths, whose, error));
        (void)json_object_del(paths, artifact->path);
    }
    return GJC_OK;
}

gjc_status gjc_ledger_others_paths(const gjc_receipt *receipt, const gjc_receipt_record *own, json_t **paths,
                                   gjc_error **error)
{
    GJC_AUTO_OVERLAP overlap = {.own = own};
    GJC_AUTO_JSON found = json_object();
    if (!found)
        return gjc_fail_memory(error);
    GJC_TRY(search_own_shared(&overlap, found, error));
    GJC_TRY(
        gjc_ledger_each(receipt->ledger, search_receipt, &(struct search){receipt, &overlap, found}, error));
    json_decref(*paths);
    *paths = GJC_TAKE(found);
    return GJC_OK;
}

/* Nearly every path has one owner, and an array for each would take most of the memory. */
static bool add_owner(json_t *owners, const char *root, json_t *file)
{
    json_t *earlier = json_object_get(owners, root);
    if (!earlier)
        return json_object_set_nocheck(owners, root, file) == 0;
    if (json_is_array(earlier))
        return json_array_append(earlier, file) == 0;
    return json_object_set_new_nocheck(owners, root, json_pack("[OO]", earlier, file)) == 0;
}

static gjc_status add_directory(const char *path, void *context, gjc_error **error)
{
    gjc_receipt_others *others = context;
    if (json_object_get(others->directories, path))
        return GJC_OK;
    GJC_TRY(gjc_alias_index_add(path, &others->aliases, error));
    return json_object_set_nocheck(others->directories, path, json_true()) == 0 ? GJC_OK
                                                                                : gjc_fail_memory(error);
}

static gjc_status survey_receipt(const char *file, void *context, gjc_error **error)
{
    gjc_receipt *receipt = context;
    gjc_receipt_others *others = &receipt->others;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    GJC_TRY(load_other(receipt, gjc_receipt_record_load_paths, file, &other, error));
    GJC_AUTO_JSON unread = json_string_nocheck(file);
    for (size_t i = 0; i < other.count; i++) {
        const gjc_artifact *artifact = &other.artifacts[i];
        GJC_TRY(gjc_artifact_each_path(artifact, true, add_directory, others, error));
        if (artifact->kind != GJC_ARTIFACT_OWNED)
            continue;
        if (!json_object_get(others->owners, artifact->path))
            GJC_TRY(gjc_alias_index_add(artifact->path, &others->aliases, error));
        if (!add_owner(others->owners, artifact->path, unread))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

static gjc_status survey(gjc_receipt *receipt, gjc_error **error)
{
    gjc_receipt_others *others = &receipt->others;
    *others =
        (gjc_receipt_others){.directories = json_object(), .owners = json_object(), .read = json_object()};
    const gjc_status status = others->directories && others->owners && others->read
                                  ? gjc_ledger_each(receipt->ledger, survey_receipt, receipt, error)
                                  : gjc_fail_memory(error);
    if (status != GJC_OK)
        gjc_receipt_others_clear(others);
    return status;
}

/* Adds the directories in the trees of each receipt that owns `root`. */
static gjc_status look_into(const char *root, void *context, gjc_error **error)
{
    gjc_receipt *receipt = context;
    gjc_receipt_others *others = &receipt->others;
    const json_t *files = json_object_get(others->owners, root);
    const bool is_one = json_is_string(files);
    for (size_t i = 0; i < (is_one ? 1 : json_array_size(files)); i++) {
        const char *file = json_string_value(is_one ? files : json_array_get(files, i));
        if (json_object_get(others->read, file))
            continue;
        GJC_AUTO_RECEIPT_RECORD other = {0};
        GJC_TRY(load_other(receipt, gjc_receipt_record_load, file, &other, error));
        for (size_t j = 0; j < other.count; j++)
            GJC_TRY(gjc_artifact_each_path(&other.artifacts[j], true, add_directory, others, error));
        if (json_object_set_nocheck(others->read, file, json_true()) != 0)
            return gjc_fail_memory(error);
    }
    (void)json_object_del(others->owners, root);
    return GJC_OK;
}

static gjc_status look_into_aliases(const char *root, void *context, gjc_error **error)
{
    gjc_receipt *receipt = context;
    GJC_TRY(look_into(root, receipt, error));
    return gjc_alias_index_find(&receipt->others.aliases, root, look_into, receipt, error);
}

struct question {
    const json_t *directories;
    bool is_anothers;
};

static gjc_status check_directory(const char *path, void *context, gjc_error **error)
{
    (void)error;
    struct question *question = context;
    question->is_anothers = question->is_anothers || json_object_get(question->directories, path);
    return GJC_OK;
}

gjc_status gjc_ledger_has_directory(gjc_receipt *receipt, const char *path, bool *is_anothers,
                                    gjc_error **error)
{
    if (!receipt->others.directories)
        GJC_TRY(survey(receipt, error));
    GJC_TRY(gjc_receipt_each_prefix(path, look_into_aliases, receipt, error));
    const json_t *directories = receipt->others.directories;
    struct question question = {directories, json_object_get(directories, path) != NULL};
    GJC_TRY(gjc_alias_index_find(&receipt->others.aliases, path, check_directory, &question, error));
    *is_anothers = question.is_anothers;
    return GJC_OK;
}
