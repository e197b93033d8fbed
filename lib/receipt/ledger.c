#include "receipt/ledger.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "file/directory.h"
#include "receipt/format.h"

static bool is_receipt_name(const char *name)
{
    return name[0] != '.' && gjc_text_ends_with(name, GJC_RECEIPT_SUFFIX);
}

gjc_status gjc_ledger_each(const char *ledger, gjc_ledger_visitor *visit, void *context, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_file_list_directory(ledger, &names, error));
    if (names.count == 0)
        return GJC_OK;
    GJC_AUTO_FD const gjc_os_handle directory =
        gjc_os_open(GJC_OS_CWD, ledger, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    if (directory < 0)
        return gjc_fail_os(error, directory, ledger, "cannot open %s", ledger);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (!is_receipt_name(name))
            continue;
        GJC_AUTO_FREE char *file = gjc_path_join(ledger, name);
        GJC_TRY(file ? visit(directory, file, context, error) : gjc_fail_memory(error));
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

gjc_status gjc_ledger_sync_if_new(const char *ledger, gjc_error **error)
{
    return is_known_to_have_a_receipt(ledger) ? GJC_OK : gjc_path_sync_ancestors(ledger, SIZE_MAX, error);
}
