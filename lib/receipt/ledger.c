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

struct search {
    const gjc_receipt *receipt;
    const gjc_receipt_record *own; /* NULL in a search for directories */
    json_t *paths;
};

static bool add_tree(const struct search *search, const char *root, const gjc_tree *tree, json_t *whose)
{
    for (size_t i = 0; tree && i < tree->count; i++) {
        if (!search->own && tree->entries[i].facts.status.type != GJC_OS_TYPE_DIRECTORY)
            continue;
        GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, &tree->entries[i]);
        if (json_object_set_nocheck(search->paths, path, whose) != 0)
            return false;
    }
    return true;
}

static bool add_artifact(const struct search *search, const gjc_artifact *artifact, json_t *whose)
{
    if (search->own && !gjc_receipt_record_meets(search->own, artifact->path))
        return true;
    if ((search->own || artifact->kind == GJC_ARTIFACT_DIRECTORY) &&
        json_object_set_nocheck(search->paths, artifact->path, whose) != 0)
        return false;
    return add_tree(search, artifact->path, artifact->installed, whose) &&
           add_tree(search, artifact->path, artifact->expected, whose);
}

static gjc_status search_receipt(const char *file, void *context, gjc_error **error)
{
    const struct search *search = context;
    if (strcmp(gjc_path_name(file), gjc_path_name(search->receipt->file)) == 0)
        return GJC_OK;
    GJC_AUTO_RECEIPT_RECORD other = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_receipt_record_load(&other, file, &caught);
    if (status == GJC_ERR_NOT_FOUND || (status == GJC_OK && other.is_uninstalling))
        return GJC_OK;
    if (status == GJC_ERR_NO_MEMORY || gjc_error_errno(caught) != 0)
        return gjc_error_forward(error, &caught);
    if (status != GJC_OK)
        return gjc_fail(error, status, file,
                        "%s; it may have paths of %s too, so mend it or move it out of the ledger first",
                        gjc_error_message(caught), search->receipt->name);
    GJC_AUTO_JSON whose = json_sprintf("it is on the receipt of %s", other.name);
    for (size_t i = 0; i < other.count; i++)
        if (!add_artifact(search, &other.artifacts[i], whose))
            return gjc_fail_memory(error);
    return GJC_OK;
}

static gjc_status search_others(struct search search, json_t **paths, gjc_error **error)
{
    GJC_AUTO_JSON found = search.paths = json_object();
    if (!found)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_ledger_each(search.receipt->ledger, search_receipt, &search, error));
    json_decref(*paths);
    *paths = GJC_TAKE(found);
    return GJC_OK;
}

gjc_status gjc_ledger_others_paths(const gjc_receipt *receipt, const gjc_receipt_record *own, json_t **paths,
                                   gjc_error **error)
{
    return search_others((struct search){.receipt = receipt, .own = own}, paths, error);
}

gjc_status gjc_ledger_others_directories(const gjc_receipt *receipt, json_t **paths, gjc_error **error)
{
    return search_others((struct search){.receipt = receipt}, paths, error);
}
