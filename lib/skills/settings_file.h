/* One file of gjc's settings, and the keys in it that discovery acts on. */
#ifndef GJC_SKILLS_SETTINGS_FILE_H
#define GJC_SKILLS_SETTINGS_FILE_H

#include "skills/plan.h"

enum gjc_setting {
    GJC_SETTING_SECTION,
    GJC_SETTING_ENABLED,
    GJC_SETTING_TRUST_PROJECT,
    GJC_SETTING_TRUST_USER,
    GJC_SETTING_OLD_TRUST_PROJECT,
    GJC_SETTING_OLD_TRUST_USER,
    GJC_SETTING_CUSTOM_DIRECTORIES,
    GJC_SETTING_IGNORED, /* from here on they list names */
    GJC_SETTING_INCLUDED,
    GJC_SETTING_DISABLED,
    GJC_SETTING_COUNT,
};

extern const char *const gjc_setting_names[GJC_SETTING_COUNT];

/* Reads it, as YAML if its name says so, and notes each key that stands twice or just misses a setting. *root
 * is NULL if there is no file. */
gjc_status gjc_settings_file_read(gjc_plan *plan, const char *path, json_t **root, gjc_error **error);

/* NULL if the file leaves it unset. */
json_t *gjc_settings_file_get(json_t *root, enum gjc_setting setting);

/* Whether two words, each up to a colon, differ at most in letter case, tense, number and punctuation. */
bool gjc_settings_resembles(const char *a, const char *b);

#endif
