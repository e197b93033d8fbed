#include "receipt/findings.h"

#include "base/error.h"
#include "base/path.h"

void gjc_receipt_findings_clear(gjc_receipt_findings *findings)
{
    gjc_report_free(findings->report);
    gjc_receipt_parents_clear(&findings->parents);
    gjc_multimap_clear(&findings->others_paths);
}

gjc_status gjc_receipt_findings_add(gjc_receipt_findings *findings, size_t outcome, const char *path,
                                    const char *reason, gjc_error **error)
{
    const gjc_text_list *whose =
        outcome == GJC_TREE_KEPT ? gjc_multimap_find(&findings->others_paths, path) : NULL;
    return gjc_report_add(findings->report, outcome, path, whose ? whose->text : reason, error);
}

gjc_status gjc_receipt_findings_merge(gjc_receipt_findings *findings, const gjc_report *part,
                                      gjc_error **error)
{
    for (size_t i = 0; i < gjc_report_count(part); i++) {
        size_t outcome = 0;
        while (findings->outcomes[outcome + 1] &&
               strcmp(findings->outcomes[outcome], gjc_report_outcome(part, i)) != 0)
            outcome++;
        GJC_TRY(gjc_receipt_findings_add(findings, outcome, gjc_report_path(part, i),
                                         gjc_report_reason(part, i), error));
    }
    return GJC_OK;
}

gjc_status gjc_receipt_findings_add_all(gjc_receipt_findings *findings, size_t outcome,
                                        const gjc_artifact *artifact, gjc_error **error)
{
    GJC_TRY(gjc_report_add(findings->report, outcome, artifact->path, NULL, error));
    for (size_t i = 1; i < gjc_tree_size(artifact->installed); i++) {
        GJC_AUTO_FREE char *path =
            gjc_path_join(artifact->path, gjc_tree_entries(artifact->installed)[i].path);
        GJC_TRY(path ? gjc_report_add(findings->report, outcome, path, NULL, error) : gjc_fail_memory(error));
    }
    return GJC_OK;
}

gjc_status gjc_receipt_findings_add_failure(gjc_receipt_findings *findings, size_t outcome, const char *path,
                                            const gjc_error *failure, gjc_error **error)
{
    if (gjc_error_status(failure) == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    return gjc_report_add(findings->report, outcome, path, gjc_error_message(failure), error);
}
