#include "receipt/activity.h"

#include "base/error.h"
#include "base/path.h"
#include "os/pid_lookup.h"
#include "os/system.h"
#include "os/used_paths.h"
#include "receipt/multimap.h"

#define MOST_ANCESTORS 1024

struct search {
    gjc_artifact **trees;
    size_t count;
    bool is_commit;
};

/* Whether to search for processes that use the tree. Before a first install there is no tree to use. */
static bool needs_search(const gjc_artifact *artifact, bool is_commit)
{
    gjc_os_stat status;
    return artifact->is_added && artifact->is_unfinished && (is_commit || artifact->installed) &&
           !(artifact->expected && artifact->installed) &&
           gjc_os_stat_link(GJC_OS_CWD, artifact->path, &status) == 0 && status.type == GJC_OS_TYPE_DIRECTORY;
}

static bool is_callers_ancestor(int32_t pid)
{
    gjc_os_process_facts facts = {.parent = gjc_os_pid()};
    for (int steps = 0; facts.parent > 0 && facts.parent != pid && steps < MOST_ANCESTORS; steps++)
        if (gjc_os_process_facts_of(facts.parent, &facts) < 0)
            return false;
    return facts.parent == pid;
}

static gjc_os_result note_use(void *context, int32_t pid, const char *path, enum gjc_os_use use)
{
    const struct search *search = context;
    for (size_t i = 0; i < search->count; i++) {
        gjc_artifact *tree = search->trees[i];
        if (!gjc_path_is_within(path, tree->path))
            continue;
        /* The shell that started the installer may stand in the tree, or read its script from there. */
        tree->is_in_use = tree->is_in_use || use == GJC_OS_USE_WRITING || !is_callers_ancestor(pid);
        const char *inside = path + strlen(tree->path);
        if (search->is_commit && use == GJC_OS_USE_WRITING && gjc_path_next_name(&inside) > 0 &&
            !gjc_map_put_copy(&tree->open_files, inside))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    return 0;
}

gjc_status gjc_receipt_note_activity(gjc_receipt_record *record, bool is_commit, gjc_error **error)
{
    GJC_AUTO_FREE gjc_artifact **trees = gjc_os_alloc((record->count + 1) * sizeof(gjc_artifact *));
    if (!trees)
        return gjc_fail_memory(error);
    struct search search = {.trees = trees, .is_commit = is_commit};
    for (size_t i = 0; i < record->count; i++)
        if (needs_search(&record->artifacts[i], is_commit))
            trees[search.count++] = &record->artifacts[i];
    const gjc_os_result result = search.count > 0 ? gjc_os_each_used_path(note_use, &search) : 0;
    if (result >= 0 || gjc_os_is(result, GJC_OS_UNSUPPORTED) || gjc_os_is_unlisted(result))
        return GJC_OK;
    return gjc_fail_os(error, result, trees[0]->path, "cannot find out which processes use %s",
                       trees[0]->path);
}
