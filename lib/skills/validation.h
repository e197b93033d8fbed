/* Checking skills against the Agent Skills specification. */
#ifndef GJC_SKILLS_VALIDATION_H
#define GJC_SKILLS_VALIDATION_H

#include "base/json_writer.h"

/* All zeros is ready. Running out of memory is remembered in the writer's text. */
typedef struct gjc_validation {
    bool is_strict;
    const char *path; /* of what is being checked */
    size_t errors;
    size_t warnings;
    gjc_json_writer problems; /* inside an open array */
} gjc_validation;

enum gjc_severity {
    GJC_SEVERITY_WARNING,
    GJC_SEVERITY_ERROR,
};

/* Line 0 is the whole file. */
__attribute__((format(printf, 5, 6))) void gjc_validation_report(gjc_validation *validation,
                                                                 enum gjc_severity severity, size_t line,
                                                                 const char *rule, const char *format, ...);

/* Checks the start of a SKILL.md, which is all of it if `is_whole`. `directory` is its directory's name. */
void gjc_validation_check(gjc_validation *validation, const char *content, size_t length, bool is_whole,
                          const char *directory);

#endif
