/* The codes of diagnostics. */
#ifndef GJC_SKILLS_CODES_H
#define GJC_SKILLS_CODES_H

#define GJC_SKILL_CODES(X)                  \
    X(LEVEL_CLOSED, "level_closed")         \
    X(BAD_SETTING, "bad_setting")           \
    X(BAD_PLUGIN, "bad_plugin")             \
    X(MISSING_ROOT, "missing_root")         \
    X(UNREADABLE, "unreadable")             \
    X(DANGLING_LINK, "dangling_link")       \
    X(OUTSIDE_PROJECT, "outside_project")   \
    X(HARD_LINK, "hard_link")               \
    X(WRONG_TYPE, "wrong_type")             \
    X(MISPLACED, "misplaced")               \
    X(LIMIT, "limit")                       \
    X(ENCODING, "encoding")                 \
    X(NO_FRONTMATTER, "no_frontmatter")     \
    X(INVALID_YAML, "invalid_yaml")         \
    X(NO_DESCRIPTION, "no_description")     \
    X(DISABLED, "disabled")                 \
    X(RESERVED_NAME, "reserved_name")       \
    X(IGNORED, "ignored")                   \
    X(NOT_INCLUDED, "not_included")         \
    X(SHADOWED, "shadowed")                 \
    X(TOO_DEEP, "too_deep")                 \
    X(IMPORT_CANDIDATE, "import_candidate") \
    X(RECOVERED_YAML, "recovered_yaml")     \
    X(REPEATED_KEY, "repeated_key")         \
    X(IGNORED_VALUE, "ignored_value")       \
    X(CUT_DESCRIPTION, "cut_description")   \
    X(LONG_DESCRIPTION, "long_description") \
    X(CUT_NAME, "cut_name")                 \
    X(NAME_SYNTAX, "name_syntax")           \
    X(NAME_MISMATCH, "name_mismatch")

#define GJC_CODE_CONSTANT(constant, text) GJC_CODE_##constant,
enum gjc_skill_code {
    GJC_SKILL_CODES(GJC_CODE_CONSTANT) GJC_CODE_COUNT
};

/* The diagnostic that stands for those past a limit. It takes their number, their code and the limit. */
#define GJC_OMITTED_FORMAT "%zu more with the code %s are not listed, past the limit of %d"

/* The outcomes of a report of diagnostics. */
extern const char *const gjc_skill_code_names[];

#endif
