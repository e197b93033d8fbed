/* Gathering each artifact's findings into the one report of a verify or an uninstall. */
#ifndef GJC_RECEIPT_FINDINGS_H
#define GJC_RECEIPT_FINDINGS_H

#include "base/report.h"
#include "receipt/parents.h"
#include "receipt/record.h"

typedef struct gjc_receipt_findings {
    const char *const *outcomes; /* start with those of the tree's report, in its order */
    gjc_report *report;
    gjc_receipt_parents parents;
    gjc_multimap others_paths; /* in an uninstall, as others.h gives them */
} gjc_receipt_findings;

#define GJC_AUTO_FINDINGS __attribute__((cleanup(gjc_receipt_findings_clear))) gjc_receipt_findings
void gjc_receipt_findings_clear(gjc_receipt_findings *findings);

/* If the path is kept because another receipt has it, that replaces `reason`. */
gjc_status gjc_receipt_findings_add(gjc_receipt_findings *findings, size_t outcome, const char *path,
                                    const char *reason, gjc_error **error);

/* Adds the entries of a tree's report. */
gjc_status gjc_receipt_findings_merge(gjc_receipt_findings *findings, const gjc_report *part,
                                      gjc_error **error);

/* Adds the artifact's path and all that was installed beneath it. */
gjc_status gjc_receipt_findings_add_all(gjc_receipt_findings *findings, size_t outcome,
                                        const gjc_artifact *artifact, gjc_error **error);

/* Adds the path with the failure's message. Lack of memory fails the call instead. */
gjc_status gjc_receipt_findings_add_failure(gjc_receipt_findings *findings, size_t outcome, const char *path,
                                            const gjc_error *failure, gjc_error **error);

#endif
