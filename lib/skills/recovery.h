/* Reading frontmatter as people write it, which is not always valid YAML. */
#ifndef GJC_SKILLS_RECOVERY_H
#define GJC_SKILLS_RECOVERY_H

#include "skills/yaml.h"

#define GJC_RECOVERY_KEY_MAX 40

/* The first thing that was wrong. All zeros if the text was valid. */
typedef struct gjc_recovery {
    const char *problem;                    /* static */
    size_t line;                            /* counted from 1 */
    char raw_key[GJC_RECOVERY_KEY_MAX + 1]; /* the first key that was read as raw text, if any */
    bool has_stray_line;                    /* which was left out */
} gjc_recovery;

/* Makes `tree` the mapping that the UTF-8 text means. What is not valid is repaired, or else only the
 * top-level key that holds it is read as raw text. Returns GJC_ERR_LIMIT, with the tree's problem, or
 * GJC_ERR_NO_MEMORY. */
gjc_status gjc_recovery_read(gjc_yaml *tree, const char *yaml, size_t length, gjc_recovery *recovery);

#endif
