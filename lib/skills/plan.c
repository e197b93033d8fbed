/* A plan's parts, and the helpers for the files that fill it. */
#include "skills/plan.h"

#include "base/error.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "file/read.h"
#include "skills/fold.h"

#define RULES_MAX 1000    /* globs and custom directories together */
#define SWITCHES_MAX 1000 /* in each file, so that a project's cannot displace the user's */
#define SWITCH_GLOB_BYTES_MAX 8192
#define GLOB_BYTES_MAX 65536 /* all together, since matching takes their length times the name's */
#define DIAGNOSTICS_MAX 100  /* of one code */
#define MESSAGE_END_MAX \
    ((size_t)4096) /* a longer message keeps this many bytes at each end, since its path comes last */
#define JSON_COLLECTIONS_MAX 100000 /* jansson takes over 200 bytes for "{}" */

void gjc_plan_clear(gjc_plan *plan)
{
    for (size_t i = 0; i < plan->rule_count; i++)
        gjc_os_free(plan->rules[i].glob);
    for (size_t i = 0; i < plan->string_count; i++)
        gjc_os_free(plan->strings[i]);
    for (size_t i = 0; i < plan->switch_count; i++)
        gjc_os_free(plan->switches[i].glob);
    gjc_os_free(plan->switches);
    gjc_os_free(plan->roots);
    gjc_os_free(plan->rules);
    gjc_os_free(plan->strings);
    gjc_map_clear(&plan->missing);
    gjc_map_clear(&plan->disabled);
    gjc_report_free(plan->diagnostics);
    gjc_report_free(plan->watched);
    gjc_buffer_clear(&plan->signature);
    *plan = (gjc_plan){0};
}

gjc_status gjc_plan_start(gjc_plan *plan, const gjc_catalog_options *options, gjc_error **error)
{
    static const char *const root_outcomes[] = {"scanned", "missing", "skipped", "settings", NULL};
    plan->options = options;
    GJC_TRY(gjc_report_new(gjc_skill_code_names, &plan->diagnostics, error));
    return gjc_report_new(root_outcomes, &plan->watched, error);
}

gjc_status gjc_plan_keep(gjc_plan *plan, char *string, const char **kept, gjc_error **error)
{
    if (!string || !GJC_GROW(plan->strings, plan->string_capacity, plan->string_count + 1)) {
        gjc_os_free(string);
        return gjc_fail_memory(error);
    }
    *kept = plan->strings[plan->string_count++] = string;
    return GJC_OK;
}

gjc_status gjc_plan_keep_real(gjc_plan *plan, const char *path, const char **kept, gjc_error **error)
{
    char real[GJC_OS_PATH_MAX];
    const gjc_os_result result = gjc_os_real_path(path, real);
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, path, "cannot resolve %s", path);
    return gjc_plan_keep(plan, gjc_text_copy(result < 0 ? path : real), kept, error);
}

gjc_status gjc_plan_leads_into_project(gjc_plan *plan, const char *path, bool *is_inside, gjc_error **error)
{
    const char *project = NULL;
    GJC_TRY(gjc_plan_keep_real(plan, plan->project, &project, error));
    GJC_TRY(gjc_plan_keep_real(plan, path, &path, error));
    *is_inside = gjc_path_is_within(path, project) || gjc_plan_is_in_project(plan, path);
    return GJC_OK;
}

static void add_to_signature(gjc_plan *plan, int number, const char *text)
{
    gjc_buffer_add(&plan->signature, &number, sizeof number);
    gjc_buffer_add_text(&plan->signature, text ? text : "");
    gjc_buffer_add_char(&plan->signature, '\0');
}

gjc_status gjc_plan_add_root(gjc_plan *plan, gjc_plan_root root, gjc_error **error)
{
    if (!GJC_GROW(plan->roots, plan->root_capacity, plan->root_count + 1))
        return gjc_fail_memory(error);
    plan->roots[plan->root_count++] = root;
    add_to_signature(plan, 'R', root.path);
    add_to_signature(plan, root.depth, root.label);
    add_to_signature(plan, root.source, root.host);
    add_to_signature(plan, (int)root.layout, root.package);
    return GJC_OK;
}

gjc_status gjc_plan_note(gjc_plan *plan, enum gjc_root_outcome outcome, const char *path, gjc_error **error)
{
    add_to_signature(plan, 'F' + (int)outcome, path);
    return gjc_report_add(plan->watched, outcome, path, NULL, error);
}

gjc_status gjc_plan_add_user_root(gjc_plan *plan, gjc_plan_root root, gjc_error **error)
{
    if (gjc_map_find(&plan->missing, root.path))
        return GJC_OK;
    gjc_os_stat status;
    if (gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, root.path, &status), GJC_OS_ABSENT))
        return gjc_map_put(&plan->missing, root.path)
                   ? gjc_plan_note(plan, GJC_ROOT_MISSING, root.path, error)
                   : gjc_fail_memory(error);
    GJC_TRY(gjc_plan_keep(plan, gjc_text_format("user %s", root.path), &root.label, error));
    return gjc_plan_add_root(plan, root, error);
}

gjc_status gjc_plan_add_switch(gjc_plan *plan, uint32_t layout, const char *text, bool is_off,
                               gjc_error **error)
{
    const bool is_path = gjc_os_is_absolute(text);
    size_t length = strlen(text);
    const size_t glob_bytes = strchr(text, '*') ? length : 0;
    if (plan->file_switches == SWITCHES_MAX || length > GJC_GLOB_LENGTH_MAX ||
        plan->file_glob_bytes + glob_bytes > SWITCH_GLOB_BYTES_MAX)
        return gjc_plan_report(plan, error, GJC_CODE_BAD_SETTING, "",
                               "a setting about \"%s\" is ignored, past the limit of %d names, %d bytes in "
                               "one, or %d bytes of globs",
                               text, SWITCHES_MAX, GJC_GLOB_LENGTH_MAX, SWITCH_GLOB_BYTES_MAX);
    plan->file_switches++;
    plan->file_glob_bytes += glob_bytes;
    if (!is_path)
        gjc_text_trim(&text, &length);
    gjc_buffer copy = {0};
    if (is_path)
        gjc_buffer_add_text(&copy, text);
    else
        gjc_fold_identity(&copy, text, length);
    /* To a glob, a backslash is an escape. */
    if (is_path)
        gjc_path_set_separators(copy.data, copy.length, GJC_FORMAT_SLASH);
    gjc_plan_switch added = {.layout = layout, .is_path = is_path, .is_off = is_off};
    GJC_TRY(gjc_plan_keep(plan, gjc_buffer_take(&copy), &added.text, error));
    if (!GJC_GROW(plan->switches, plan->switch_capacity, plan->switch_count + 1) ||
        (glob_bytes > 0 && gjc_glob_compile(added.text, &added.glob, NULL) == GJC_ERR_NO_MEMORY))
        return gjc_fail_memory(error);
    plan->switches[plan->switch_count++] = added;
    add_to_signature(plan, (int)(2 * layout + is_off), added.text);
    return GJC_OK;
}

gjc_status gjc_plan_add_rule(gjc_plan *plan, int32_t kind, enum gjc_author author, const char *text,
                             gjc_error **error)
{
    GJC_AUTO_BUFFER copy = {0};
    if (kind == GJC_RULE_CUSTOM_DIRECTORY)
        gjc_buffer_add_text(&copy, text);
    else
        gjc_fold_compose(&copy, text, strlen(text));
    if (!gjc_buffer_reserve(&copy, 0))
        return gjc_fail_memory(error);
    if (kind == GJC_RULE_DISABLE && gjc_map_find(&plan->disabled, copy.data))
        return GJC_OK;
    gjc_plan_rule rule = {.kind = kind, .author = author};
    GJC_TRY(gjc_plan_keep(plan, gjc_text_copy_n(copy.data, copy.length), &rule.text, error));
    add_to_signature(plan, kind + 8 * (int)author, rule.text);
    if (kind == GJC_RULE_DISABLE)
        return gjc_map_put(&plan->disabled, rule.text) ? GJC_OK : gjc_fail_memory(error);
    if (plan->rule_count == RULES_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                        "there are more globs and custom directories than the limit of %d", RULES_MAX);
    plan->glob_bytes += kind == GJC_RULE_CUSTOM_DIRECTORY ? 0 : strnlen(rule.text, GJC_GLOB_LENGTH_MAX);
    if (plan->glob_bytes > GLOB_BYTES_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                        "the globs together are longer than the limit of %d bytes", GLOB_BYTES_MAX);
    if (!GJC_GROW(plan->rules, plan->rule_capacity, plan->rule_count + 1))
        return gjc_fail_memory(error);
    if (kind != GJC_RULE_CUSTOM_DIRECTORY)
        GJC_TRY(gjc_glob_compile(rule.text, &rule.glob, error));
    plan->rules[plan->rule_count++] = rule;
    return GJC_OK;
}

static void cut_middle(gjc_buffer *message)
{
    static const char gap[] = "...";
    if (message->length <= 2 * MESSAGE_END_MAX + sizeof gap)
        return;
    const size_t head = gjc_utf8_prefix(message->data, MESSAGE_END_MAX);
    const char *tail = message->data + message->length - MESSAGE_END_MAX;
    while ((*tail & 0xC0) == 0x80)
        tail++;
    const size_t tail_length = (size_t)(message->data + message->length - tail);
    memcpy(message->data + head, gap, sizeof gap - 1);
    memmove(message->data + head + sizeof gap - 1, tail, tail_length);
    gjc_buffer_set_length(message, head + sizeof gap - 1 + tail_length);
}

static gjc_status add_diagnostic(gjc_plan *plan, enum gjc_skill_code code, const char *path,
                                 gjc_buffer *message, gjc_error **error)
{
    if (message->failed)
        return gjc_fail_memory(error);
    cut_middle(message);
    add_to_signature(plan, 'N', message->data);
    return gjc_report_add(plan->diagnostics, code, path, message->data, error);
}

gjc_status gjc_plan_report(gjc_plan *plan, gjc_error **error, enum gjc_skill_code code, const char *path,
                           const char *format, ...)
{
    if (++plan->diagnostic_counts[code] > DIAGNOSTICS_MAX)
        return GJC_OK;
    GJC_AUTO_BUFFER message = {0};
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&message, format, arguments);
    va_end(arguments);
    return add_diagnostic(plan, code, path, &message, error);
}

gjc_status gjc_plan_count_omitted_diagnostics(gjc_plan *plan, gjc_error **error)
{
    for (enum gjc_skill_code code = 0; code < GJC_CODE_COUNT; code++) {
        if (plan->diagnostic_counts[code] <= DIAGNOSTICS_MAX)
            continue;
        GJC_AUTO_BUFFER message = {0};
        gjc_buffer_format(&message, GJC_OMITTED_FORMAT, plan->diagnostic_counts[code] - DIAGNOSTICS_MAX,
                          gjc_skill_code_names[code], DIAGNOSTICS_MAX);
        GJC_TRY(add_diagnostic(plan, code, "", &message, error));
    }
    return GJC_OK;
}

void gjc_plan_close(gjc_plan *plan, int32_t source, const char *by, const char *in)
{
    if (plan->closed_by[source])
        return;
    plan->closed_by[source] = by;
    plan->closed_in[source] = in;
}

bool gjc_plan_wants(const gjc_plan *plan, int32_t source)
{
    return !plan->closed_by[GJC_SOURCE_ALL] &&
           (plan->options->source == GJC_SOURCE_ALL || plan->options->source == source);
}

bool gjc_plan_is_open(const gjc_plan *plan, int32_t source)
{
    return gjc_plan_wants(plan, source) && !plan->closed_by[source];
}

gjc_status gjc_plan_names_project(const gjc_plan *plan, const char *text, const char *resolved,
                                  bool *is_projects, gjc_error **error)
{
    bool is_home = false;
    *is_projects = text[0] != '~' && !gjc_os_is_absolute(text) && gjc_plan_is_in_project(plan, resolved);
    if (*is_projects)
        GJC_TRY(gjc_plan_is_same_directory(plan->directory, plan->home, &is_home, error));
    *is_projects = *is_projects && !is_home;
    return GJC_OK;
}

/* Where home is the project, these are the user's own files, whose links lead anywhere. */
static gjc_status may_read(gjc_plan *plan, const char *path, bool *is_allowed, gjc_error **error)
{
    GJC_TRY(gjc_plan_leads_into_project(plan, path, is_allowed, error));
    return *is_allowed ? GJC_OK : gjc_plan_is_same_directory(plan->project, plan->home, is_allowed, error);
}

gjc_status gjc_plan_read(gjc_plan *plan, const char *path, int32_t source, size_t limit, gjc_buffer *content,
                         bool *exists, gjc_error **error)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &status);
    *exists = !gjc_os_is_missing(result);
    bool is_allowed = true;
    if (*exists && source == GJC_SOURCE_PROJECT && gjc_plan_is_in_project(plan, path))
        GJC_TRY(may_read(plan, path, &is_allowed, error));
    GJC_TRY(gjc_plan_note(plan, is_allowed ? GJC_ROOT_SETTINGS : GJC_ROOT_SKIPPED, path, error));
    *exists = *exists && is_allowed;
    if (!is_allowed)
        return gjc_plan_report(plan, error, GJC_CODE_OUTSIDE_PROJECT, path,
                               "a file of the project's settings is ignored, as it leads outside %s: %s",
                               plan->project, path);
    if (!*exists)
        return GJC_OK;
    if (result == 0 && status.type == GJC_OS_TYPE_SYMLINK)
        result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot read %s", path);
    /* Opening it would tell too, but a repository's link must not make us open a device. */
    if (status.type != GJC_OS_TYPE_FILE)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path, "%s is not a regular file", path);
    return gjc_file_read(GJC_OS_CWD, path, path, limit, 0, content, NULL, error);
}

gjc_status gjc_plan_parse_json(const gjc_buffer *content, const char *path, json_t **value, gjc_error **error)
{
    size_t collections = 0;
    for (size_t i = 0; i < content->length; i++)
        collections += content->data[i] == '{' || content->data[i] == '[';
    if (collections > JSON_COLLECTIONS_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, path, "%s has more opening brackets than the limit of %d", path,
                        JSON_COLLECTIONS_MAX);
    return gjc_json_parse(content->data, content->length, path, value, error);
}

static gjc_status look_at(const char *path, bool follows, gjc_os_stat *status, bool *exists,
                          gjc_error **error)
{
    const gjc_os_result result =
        follows ? gjc_os_stat_path(GJC_OS_CWD, path, status) : gjc_os_stat_link(GJC_OS_CWD, path, status);
    *exists = result == 0;
    if (result == 0 || gjc_paths_is_unreachable(result))
        return GJC_OK;
    return gjc_fail_os(error, result, path, "cannot examine %s", path);
}

gjc_status gjc_plan_exists(const char *directory, const char *name, bool as_directory, bool *exists,
                           gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path)
        return gjc_fail_memory(error);
    gjc_os_stat status;
    GJC_TRY(look_at(path, as_directory, &status, exists, error));
    *exists = *exists && (!as_directory || status.type == GJC_OS_TYPE_DIRECTORY);
    return GJC_OK;
}

gjc_status gjc_plan_is_same_directory(const char *a, const char *b, bool *is_same, gjc_error **error)
{
    gjc_os_stat first;
    gjc_os_stat second;
    bool exists = false;
    *is_same = strcmp(a, b) == 0;
    if (!*is_same)
        GJC_TRY(look_at(b, true, &second, &exists, error));
    if (exists)
        GJC_TRY(look_at(a, true, &first, &exists, error));
    *is_same = *is_same || (exists && gjc_os_same_file(&first, &second));
    return GJC_OK;
}

gjc_os_result gjc_plan_check_directory(const char *path)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    return result == 0 && status.type != GJC_OS_TYPE_DIRECTORY ? GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY)
                                                               : result;
}

gjc_status gjc_plan_report_if_missing(gjc_plan *plan, const char *path, const char *what, gjc_error **error)
{
    const gjc_os_result result = gjc_plan_check_directory(path);
    if (gjc_os_is_missing(result))
        return gjc_plan_report(plan, error, GJC_CODE_MISSING_ROOT, path, "the %s does not exist: %s", what,
                               path);
    return GJC_OK;
}
