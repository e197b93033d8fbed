/* One file of gjc's settings, and the keys in it that discovery acts on. */
#ifndef GJC_SKILLS_SETTINGS_FILE_H
#define GJC_SKILLS_SETTINGS_FILE_H

#include "skills/plan.h"
#include "skills/yaml.h"

enum gjc_setting {
    GJC_SETTING_SECTION,
    GJC_SETTING_ENABLED,
    GJC_SETTING_TRUST_PROJECT,
    GJC_SETTING_TRUST_USER,
    GJC_SETTING_OLD_TRUST_PROJECT,
    GJC_SETTING_OLD_TRUST_USER,
    GJC_SETTING_CUSTOM_DIRECTORIES,
    GJC_SETTING_IGNORED,
    GJC_SETTING_INCLUDED,
    GJC_SETTING_DISABLED,
    GJC_SETTING_COUNT,
};

extern const char *const gjc_setting_names[GJC_SETTING_COUNT];

/* Reads it into an unused tree, as YAML if its name says so and otherwise as JSON with comments. It reports
 * each key that is repeated or resembles a setting. The tree has no nodes if there is no file. */
gjc_status gjc_settings_file_read(gjc_plan *plan, const char *path, int32_t source, gjc_yaml *tree,
                                  gjc_error **error);

/* NULL if the file leaves it unset. An empty value does too, but for skills.enabled, which gjc takes for off.
 */
const gjc_node *gjc_settings_file_get(const gjc_yaml *tree, enum gjc_setting setting);

/* Whether two words, each up to a colon, differ at most in letter case, tense, number and punctuation. */
bool gjc_settings_resembles(const char *a, const char *b);

#endif
