#include "base/error.h"
#include "receipt/block.h"
#include "receipt/handle.h"
#include "receipt/mounts.h"

enum {
    UNFINISHED = GJC_TREE_UNKNOWN + 1,
    SHARED
};

static const char *const outcomes[] = {"intact",  "changed",    "added",  "missing",
                                       "unknown", "unfinished", "shared", NULL};

static gjc_status verify_directory(gjc_report *report, const char *path, gjc_error **error)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &status);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    return status.type == GJC_OS_TYPE_DIRECTORY
               ? gjc_report_add(report, GJC_TREE_INTACT, path, NULL, error)
               : gjc_report_add(report, GJC_TREE_CHANGED, path, "it is no longer a directory", error);
}

static gjc_status verify_artifact(gjc_receipt_findings *findings, const char *name,
                                  const gjc_artifact *artifact, gjc_error **error)
{
    const char *path = artifact->path;
    if (artifact->kind == GJC_ARTIFACT_SHARED && !artifact->block)
        return gjc_report_add(findings->report, SHARED, path, NULL, error);
    GJC_TRY(gjc_artifact_require_mounted(artifact, error));
    if (artifact->block)
        return gjc_block_verify(name, artifact, findings->report, error);
    if (artifact->is_unfinished)
        return gjc_report_add(findings->report, UNFINISHED, path, "its install is not complete", error);
    enum gjc_receipt_reach reach;
    GJC_TRY(gjc_receipt_reach(&findings->parents, path, &reach, error));
    if (reach == GJC_REACH_ABSENT)
        return gjc_receipt_findings_add_all(findings, GJC_TREE_ABSENT, artifact, error);
    if (reach == GJC_REACH_REDIRECTED)
        return gjc_report_add(findings->report, GJC_TREE_CHANGED, path, GJC_RECEIPT_REDIRECTED, error);
    if (artifact->kind == GJC_ARTIFACT_DIRECTORY)
        return verify_directory(findings->report, path, error);
    GJC_AUTO(gjc_report) part = NULL;
    GJC_TRY(gjc_tree_compare(path, artifact->installed, GJC_FILE_BY_CONTENT, &part, error));
    return gjc_receipt_findings_merge(findings, part, error);
}

gjc_status gjc_receipt_verify(const gjc_receipt *receipt, gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(receipt && report, error);
    GJC_AUTO_RECEIPT_RECORD record = {0};
    GJC_AUTO_FINDINGS findings = {.outcomes = outcomes};
    GJC_TRY(gjc_receipt_load(receipt, &record, error));
    GJC_TRY(gjc_report_new(outcomes, &findings.report, error));
    for (size_t i = 0; i < record.count; i++) {
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_artifact *artifact = &record.artifacts[i];
        if (verify_artifact(&findings, record.name, artifact, &caught) != GJC_OK)
            GJC_TRY(
                gjc_receipt_findings_add_failure(&findings, GJC_TREE_UNKNOWN, artifact->path, caught, error));
    }
    *report = GJC_TAKE(findings.report);
    return GJC_OK;
}
