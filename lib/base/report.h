/* Building a gjc_report. */
#ifndef GJC_BASE_REPORT_H
#define GJC_BASE_REPORT_H

#include "base/json_writer.h"

/* `outcomes` is static and ends with NULL. */
gjc_status gjc_report_new(const char *const *outcomes, gjc_report **report, gjc_error **error);

/* `outcome` is an index into those. The strings are copied; `reason` may be NULL. */
gjc_status gjc_report_add(gjc_report *report, size_t outcome, const char *path, const char *reason,
                          gjc_error **error);

size_t gjc_report_count_of(const gjc_report *report, size_t outcome);

/* Writes the report's members into an object that is open. */
void gjc_report_write(const gjc_report *report, gjc_json_writer *writer);

/* Makes the report the details of the error that was just made. */
void gjc_error_set_report(gjc_error **error, const gjc_report *report);

#endif
