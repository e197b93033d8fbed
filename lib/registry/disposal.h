/* Deleting a bundle that is no longer registered, while keeping anything that was not recorded. */
#ifndef GJC_REGISTRY_DISPOSAL_H
#define GJC_REGISTRY_DISPOSAL_H

#include "registry/root.h"

/* The outcomes of a commit's report. */
enum gjc_commit_outcome {
    GJC_COMMIT_ADDED,
    GJC_COMMIT_DEFERRED,
    GJC_COMMIT_REMOVED,
    GJC_COMMIT_KEPT,
    GJC_COMMIT_MISSING,
};

/* The bundle was <root>/<name>. It is now `slot` in `directory`, or is gone. Deletes the files that still
 * match `files`, and moves the rest into <root>/.kept. After a crash, the same call finishes the job. `files`
 * and `report` may be NULL. A slot that starts with a dot could not be moved out of the root, so it is
 * renamed to ".kept-<name>-<digits>" in the root instead. */
gjc_status gjc_bundle_dispose(const gjc_plugin_root *root, gjc_os_handle directory, const char *slot,
                              const char *name, const json_t *files, gjc_report *report, gjc_error **error);

#endif
