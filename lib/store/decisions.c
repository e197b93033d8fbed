#include "store/decisions.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "file/lookup.h"

#include <inttypes.h>

#define COMMITS ".commits"
#define UNDECIDED ".undecided"

char *gjc_commit_directory(const char *scope_path)
{
    return gjc_path_sibling(scope_path, COMMITS);
}

char *gjc_commit_path(const char *scope_path, int64_t commit, bool is_decided)
{
    GJC_AUTO_FREE char *directory = gjc_commit_directory(scope_path);
    GJC_AUTO_FREE char *name = gjc_text_format("%" PRId64 "%s", commit, is_decided ? "" : UNDECIDED);
    return directory && name ? gjc_path_join(directory, name) : NULL;
}

gjc_status gjc_commit_is_undecided(const char *scope_path, int64_t commit, bool *is_undecided,
                                   gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_commit_path(scope_path, commit, false);
    if (!path)
        return gjc_fail_memory(error);
    const gjc_os_result result =
        gjc_file_stat_current(GJC_OS_CWD, path, GJC_FILE_NO_SYMLINKS, &(gjc_os_stat){0});
    *is_undecided = result == 0;
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, path, "cannot look for %s", path)
               : GJC_OK;
}

gjc_os_result gjc_commit_sync_decisions(const char *scope_path)
{
    GJC_AUTO_FREE char *directory = gjc_commit_directory(scope_path);
    const gjc_os_result result =
        directory ? gjc_path_sync_directory(GJC_OS_CWD, directory) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    /* A scope may have been copied by itself. */
    return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}
