#include "skills/options.h"

#include "base/cancel.h"
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "paths/paths.h"
#include "skills/record.h"

#define ALL_LAYOUTS (GJC_LAYOUT_ALL | GJC_LAYOUT_NESTED)
#define ALL_POLICY \
    (GJC_POLICY_NO_SETTINGS | GJC_POLICY_DISABLED | GJC_POLICY_DISTRUST_PROJECT | GJC_POLICY_DISTRUST_USER)

gjc_status gjc_catalog_options_new(gjc_catalog_options **options, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    gjc_catalog_options *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *made =
        (gjc_catalog_options){.layouts = GJC_LAYOUT_GJC, .threads = 1, .most_skills = GJC_CATALOG_SKILLS_MAX};
    *options = made;
    return GJC_OK;
}

static gjc_status set_path(char **field, const char *path, const char *what, gjc_error **error)
{
    GJC_REQUIRE_THAT(!path || *path, error, "the path of the %s is empty", what);
    char *resolved = NULL;
    if (path)
        GJC_TRY(gjc_paths_resolve(path, &resolved, error));
    gjc_os_free(*field);
    *field = resolved;
    return GJC_OK;
}

gjc_status gjc_catalog_options_set_directory(gjc_catalog_options *options, const char *path,
                                             gjc_error **error)
{
    GJC_REQUIRE(options, error);
    return set_path(&options->directory, path, "directory to scan", error);
}

gjc_status gjc_catalog_options_set_home(gjc_catalog_options *options, const char *path, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    return set_path(&options->home, path, "home directory", error);
}

gjc_status gjc_catalog_options_set_agent_directory(gjc_catalog_options *options, const char *path,
                                                   gjc_error **error)
{
    GJC_REQUIRE(options, error);
    return set_path(&options->agent, path, "agent directory", error);
}

gjc_status gjc_catalog_options_set_profile(gjc_catalog_options *options, int32_t profile, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(profile >= GJC_PROFILE_DETECT && profile <= GJC_PROFILE_CUSTOM, error,
                     "there is no profile %d", (int)profile);
    options->profile = profile;
    return GJC_OK;
}

gjc_status gjc_catalog_options_set_layouts(gjc_catalog_options *options, uint32_t layouts, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_FLAGS(layouts, ALL_LAYOUTS, error);
    options->layouts = layouts;
    options->has_layouts = true;
    return GJC_OK;
}

gjc_status gjc_catalog_options_set_source(gjc_catalog_options *options, int32_t source, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(source >= GJC_SOURCE_ALL && source <= GJC_SOURCE_USER, error, "there is no source %d",
                     (int)source);
    options->source = source;
    return GJC_OK;
}

gjc_status gjc_catalog_options_set_policy(gjc_catalog_options *options, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_FLAGS(flags, ALL_POLICY, error);
    options->policy = flags;
    return GJC_OK;
}

gjc_status gjc_catalog_options_set_threads(gjc_catalog_options *options, int32_t count, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    if (count < 1 || count > GJC_CATALOG_THREADS_MAX)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the number of threads must be from 1 to %d",
                        GJC_CATALOG_THREADS_MAX);
    options->threads = (size_t)count;
    return GJC_OK;
}

void gjc_catalog_options_set_cancel(gjc_catalog_options *options, gjc_cancel *cancel)
{
    if (options)
        gjc_cancel_attach(&options->cancel, cancel);
}

static void clear_item(const gjc_option_item *item)
{
    gjc_os_free(item->text);
    gjc_os_free(item->description);
    gjc_os_free(item->body);
}

static gjc_status add_item(gjc_catalog_options *options, gjc_option_item item, const char *text,
                           const char *description, const char *body, gjc_error **error)
{
    item.text = item.description = item.body = NULL;
    if (gjc_text_set(&item.text, text, NULL) != GJC_OK || gjc_text_set(&item.body, body, NULL) != GJC_OK ||
        gjc_text_set(&item.description, description, NULL) != GJC_OK ||
        !GJC_GROW(options->items, options->item_capacity, options->item_count + 1)) {
        clear_item(&item);
        return gjc_fail_memory(error);
    }
    options->items[options->item_count++] = item;
    return GJC_OK;
}

static bool is_utf8(const char *text)
{
    return gjc_utf8_is_valid(text, strlen(text));
}

gjc_status gjc_catalog_options_add_rule(gjc_catalog_options *options, int32_t kind, const char *text,
                                        gjc_error **error)
{
    GJC_REQUIRE(options && text, error);
    GJC_REQUIRE_THAT(kind >= GJC_RULE_INCLUDE && kind <= GJC_RULE_CUSTOM_DIRECTORY, error,
                     "there is no kind of rule %d", (int)kind);
    GJC_AUTO_FREE char *resolved = NULL;
    if (kind != GJC_RULE_CUSTOM_DIRECTORY) {
        GJC_REQUIRE_THAT(*text, error, "a name or glob is empty");
        GJC_REQUIRE_THAT(is_utf8(text), error, "a name or glob is not valid UTF-8");
    } else if (text[0] != '~') {
        GJC_TRY(set_path(&resolved, text, "custom directory", error));
    }
    return add_item(options, (gjc_option_item){.kind = kind}, resolved ? resolved : text, NULL, NULL, error);
}

gjc_status gjc_catalog_options_add_root(gjc_catalog_options *options, const char *path, int32_t source,
                                        int32_t depth, gjc_error **error)
{
    GJC_REQUIRE(options && path, error);
    GJC_REQUIRE_THAT(source == GJC_SOURCE_PROJECT || source == GJC_SOURCE_USER, error,
                     "the source of a root must be project or user");
    if (!*path)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the path of a root is empty");
    if (depth < 1 || depth > GJC_CATALOG_DEPTH_MAX)
        return gjc_fail(error, GJC_ERR_INVALID, path, "the depth of a root must be from 1 to %d",
                        GJC_CATALOG_DEPTH_MAX);
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_path_absolute(path, &absolute, error));
    const gjc_option_item root = {.kind = GJC_ITEM_ROOT, .source = source, .depth = depth};
    GJC_TRY(add_item(options, root, gjc_skip_extra_root_separators(absolute), NULL, NULL, error));
    if (!options->has_layouts)
        options->layouts = 0;
    return GJC_OK;
}

gjc_status gjc_catalog_options_add_bundled(gjc_catalog_options *options, const char *name,
                                           const char *description, const char *body, gjc_error **error)
{
    GJC_REQUIRE(options && name && description, error);
    GJC_REQUIRE_THAT(*name, error, "the name of a bundled skill is empty");
    GJC_REQUIRE_THAT(is_utf8(name) && is_utf8(description), error,
                     "the name or description of a bundled skill is not valid UTF-8");
    if ((uint64_t)strlen(name) + strlen(description) + strlen(body ? body : "") > GJC_SKILL_FILE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a bundled skill is larger than the limit of %zu bytes",
                        GJC_SKILL_FILE_MAX);
    return add_item(options, (gjc_option_item){.kind = GJC_ITEM_BUNDLED}, name, description, body ? body : "",
                    error);
}

gjc_status gjc_catalog_options_copy(const gjc_catalog_options *options, gjc_catalog_options **copy,
                                    gjc_error **error)
{
    GJC_AUTO(gjc_catalog_options) made = NULL;
    GJC_TRY(gjc_catalog_options_new(&made, error));
    if (options) {
        made->profile = options->profile;
        made->source = options->source;
        made->layouts = options->layouts;
        made->policy = options->policy;
        made->threads = options->threads;
        made->most_skills = options->most_skills;
        GJC_TRY(gjc_text_set(&made->directory, options->directory, error));
        GJC_TRY(gjc_text_set(&made->home, options->home, error));
        GJC_TRY(gjc_text_set(&made->agent, options->agent, error));
    }
    for (size_t i = 0; options && i < options->item_count; i++) {
        const gjc_option_item *item = &options->items[i];
        GJC_TRY(add_item(made, *item, item->text, item->description, item->body, error));
    }
    *copy = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_catalog_options_free(gjc_catalog_options *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->item_count; i++)
        clear_item(&options->items[i]);
    gjc_os_free(options->items);
    gjc_os_free(options->directory);
    gjc_os_free(options->home);
    gjc_os_free(options->agent);
    gjc_cancel_free(options->cancel);
    gjc_os_free(options);
}
