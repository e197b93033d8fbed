/* The top-level keys of frontmatter that discovery acts on. */
#ifndef GJC_SKILLS_FIELDS_H
#define GJC_SKILLS_FIELDS_H

#include "skills/yaml.h"

enum gjc_skill_key {
    GJC_KEY_NAME,
    GJC_KEY_DESCRIPTION,
    GJC_KEY_ENABLED,
    GJC_KEY_HIDE,
    GJC_KEY_USER_ONLY,
    GJC_KEY_GLOBS, /* from here on they are conditions, in this order */
    GJC_KEY_USE_WHEN_SNAKE,
    GJC_KEY_USE_WHEN,
    GJC_KEY_CONDITIONS,
    GJC_KEY_COUNT,
};

typedef struct gjc_fields {
    const gjc_node *values[GJC_KEY_COUNT]; /* NULL where a key is absent */
    const char *repeated;                  /* one of the keys that stands twice, or NULL */
    bool has_invisible_key; /* one starts with a character that looks like indentation, or like nothing */
} gjc_fields;

/* A key in another letter case counts, unless the right one is there too. Its text in the tree is then
 * corrected, so that the tree converts as the clean file's would. */
gjc_fields gjc_fields_find(gjc_yaml *tree);

#endif
