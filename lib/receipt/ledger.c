#include "receipt/ledger.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"

gjc_status gjc_ledger_each(const char *ledger, gjc_status (*visit)(const char *, void *, gjc_error **),
                           void *context, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    GJC_AUTO_FD const int directory = gjc_os_open(GJC_OS_CWD, ledger, GJC_OS_DIRECTORY, 0);
    const int result = directory < 0 ? directory : gjc_file_list(directory, "", SIZE_MAX, &names);
    if (result < 0 && result != -ENOENT)
        return gjc_file_fail_os(error, result, ledger, "cannot list the ledger %s", ledger);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (name[0] == '.' || !gjc_text_ends_with(name, GJC_RECEIPT_SUFFIX))
            continue;
        GJC_AUTO_FREE char *file = gjc_path_join(ledger, name);
        GJC_TRY(file ? visit(file, context, error) : gjc_fail_memory(error));
    }
    return GJC_OK;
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

static bool add_tree(json_t *paths, const char *root, const gjc_tree *tree, bool only_directories,
                     json_t *value)
{
    for (size_t i = 0; tree && i < tree->count; i++) {
        if (only_directories && tree->entries[i].facts.status.type != GJC_OS_TYPE_DIRECTORY)
            continue;
        GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, &tree->entries[i]);
        if (json_object_set_nocheck(paths, path, value) != 0)
            return false;
    }
    return true;
}

static bool add_artifact(json_t *paths, const gjc_artifact *artifact, bool only_directories, json_t *value)
{
    if ((!only_directories || artifact->kind == GJC_ARTIFACT_DIRECTORY) &&
        json_object_set_nocheck(paths, artifact->path, value) != 0)
        return false;
    return add_tree(paths, artifact->path, artifact->installed, only_directories, value) &&
           add_tree(paths, artifact->path, artifact->expected, only_directories, value);
}

struct search {
    const gjc_receipt *receipt;
    const gjc_receipt_record *own;
    json_t *paths;
};

static bool has_tree_that_meets(const gjc_receipt_record *other, const gjc_receipt_record *own)
{
    for (size_t i = 0; i < other->count; i++)
        if (other->artifacts[i].kind == GJC_ARTIFACT_OWNED &&
            gjc_receipt_record_meets(own, other->artifacts[i].path))
            return true;
    return false;
}

static gjc_status search_receipt(const char *file, void *context, gjc_error **error)
{
    const struct search *search = context;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    GJC_TRY(load_other(search->receipt, gjc_receipt_record_load_paths, file, &other, error));
    if (has_tree_that_meets(&other, search->own))
        GJC_TRY(load_other(search->receipt, gjc_receipt_record_load, file, &other, error));
    GJC_AUTO_JSON whose = NULL;
    for (size_t i = 0; i < other.count; i++) {
        if (!gjc_receipt_record_meets(search->own, other.artifacts[i].path))
            continue;
        whose = whose ? whose : json_sprintf("it is on the receipt of %s", other.name);
        if (!add_artifact(search->paths, &other.artifacts[i], false, whose))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

gjc_status gjc_ledger_others_paths(const gjc_receipt *receipt, const gjc_receipt_record *own, json_t **paths,
                                   gjc_error **error)
{
    GJC_AUTO_JSON found = json_object();
    if (!found)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_ledger_each(receipt->ledger, search_receipt, &(struct search){receipt, own, found}, error));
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

static gjc_status survey_receipt(const char *file, void *context, gjc_error **error)
{
    const gjc_receipt *receipt = context;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    GJC_TRY(load_other(receipt, gjc_receipt_record_load_paths, file, &other, error));
    GJC_AUTO_JSON unread = json_string_nocheck(file);
    for (size_t i = 0; i < other.count; i++) {
        const gjc_artifact *artifact = &other.artifacts[i];
        if (artifact->kind == GJC_ARTIFACT_OWNED
                ? !add_owner(receipt->others.owners, artifact->path, unread)
                : !add_artifact(receipt->others.directories, artifact, true, json_true()))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

static gjc_status survey(gjc_receipt *receipt, gjc_error **error)
{
    gjc_receipt_others *others = &receipt->others;
    *others = (gjc_receipt_others){json_object(), json_object(), json_object()};
    const gjc_status status = others->directories && others->owners && others->read
                                  ? gjc_ledger_each(receipt->ledger, survey_receipt, receipt, error)
                                  : gjc_fail_memory(error);
    if (status != GJC_OK)
        gjc_receipt_others_clear(others);
    return status;
}

/* Adds the directories in the trees of each receipt that owns `root`. */
static gjc_status look_into(gjc_receipt *receipt, const char *root, size_t length, gjc_error **error)
{
    const gjc_receipt_others *others = &receipt->others;
    const json_t *files = json_object_getn(others->owners, root, length);
    const bool is_one = json_is_string(files);
    for (size_t i = 0; i < (is_one ? 1 : json_array_size(files)); i++) {
        const char *file = json_string_value(is_one ? files : json_array_get(files, i));
        if (json_object_get(others->read, file))
            continue;
        GJC_AUTO_RECEIPT_RECORD other = {0};
        GJC_TRY(load_other(receipt, gjc_receipt_record_load, file, &other, error));
        for (size_t j = 0; j < other.count; j++)
            if (!add_artifact(others->directories, &other.artifacts[j], true, json_true()))
                return gjc_fail_memory(error);
        if (json_object_set_nocheck(others->read, file, json_true()) != 0)
            return gjc_fail_memory(error);
    }
    (void)json_object_deln(others->owners, root, length);
    return GJC_OK;
}

gjc_status gjc_ledger_has_directory(gjc_receipt *receipt, const char *path, bool *is_anothers,
                                    gjc_error **error)
{
    if (!receipt->others.directories)
        GJC_TRY(survey(receipt, error));
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        GJC_TRY(look_into(receipt, path, (size_t)(end - path), error));
    }
    *is_anothers = json_object_get(receipt->others.directories, path) != NULL;
    return GJC_OK;
}
