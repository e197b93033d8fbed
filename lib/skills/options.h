#ifndef GJC_SKILLS_OPTIONS_H
#define GJC_SKILLS_OPTIONS_H

#include "base/scope.h"
#include "os/path.h"

#include <gjc/skills.h>

#define GJC_CATALOG_DEPTH_MAX 16
#define GJC_CATALOG_THREADS_MAX 16
#define GJC_CATALOG_SKILLS_MAX 1000000

/* Kinds of item beside the GJC_RULE_ ones. */
enum {
    GJC_ITEM_ROOT = -1,
    GJC_ITEM_BUNDLED = -2
};

typedef struct gjc_option_item {
    int32_t kind;
    int32_t source; /* of a root, as its depth is */
    int32_t depth;
    char *text; /* a rule, an absolute path or a name */
    char *description;
    char *body;
} gjc_option_item;

struct gjc_catalog_options {
    char *directory;
    char *home;
    char *agent;
    int32_t profile;
    int32_t source;
    uint32_t layouts;
    bool has_layouts;
    uint32_t policy;
    size_t threads;
    size_t most_skills;
    gjc_cancel *cancel;
    gjc_option_item *items;
    size_t item_count;
    size_t item_capacity;
};

GJC_DEFINE_AUTO(gjc_catalog_options);

/* A copy with no cancel object. `options` may be NULL. */
gjc_status gjc_catalog_options_copy(const gjc_catalog_options *options, gjc_catalog_options **copy,
                                    gjc_error **error);

/* Turns "//a" into "/a", so that a directory has one spelling. */
static inline const char *gjc_skip_extra_root_separators(const char *path)
{
    while (gjc_os_root_length(path) == 1 && gjc_os_is_separator(path[1]))
        path++;
    return path;
}

#endif
