#include "process/spawn_options.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "process/names.h"

#include <stdlib.h>

gjc_status gjc_spawn_options_new(gjc_spawn_options **options, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    gjc_spawn_options *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *options = made;
    return GJC_OK;
}

gjc_status gjc_spawn_options_set_flags(gjc_spawn_options *options, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_FLAGS(flags,
                      GJC_SPAWN_NAMED_VARIABLES_ONLY | GJC_SPAWN_NEW_SESSION | GJC_SPAWN_NEEDS_IDENTITY |
                          GJC_SPAWN_CONTAINED | GJC_SPAWN_ENDS_WITH_CALLER | GJC_SPAWN_HELD,
                      error);
    options->flags = flags;
    return GJC_OK;
}

gjc_status gjc_spawn_options_set_program(gjc_spawn_options *options, const char *program, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(!program || *program, error, "the name of the program to run is empty");
    return gjc_text_set(&options->program, program, error);
}

gjc_status gjc_spawn_options_set_directory(gjc_spawn_options *options, const char *directory,
                                           gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(!directory || *directory, error, "the path of the working directory is empty");
    GJC_AUTO_FREE char *absolute = NULL;
    if (directory)
        GJC_TRY(gjc_path_absolute(directory, &absolute, error));
    return gjc_text_set(&options->directory, absolute, error);
}

static gjc_status add_rule(gjc_spawn_options *options, enum gjc_variable_action action, const char *name,
                           const char *value, gjc_error **error)
{
    if (!*name || strchr(name, '='))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "a variable's name cannot be empty or contain \"=\"");
    if (!GJC_GROW(options->rules, options->rule_capacity, options->rule_count + 1))
        return gjc_fail_memory(error);
    char *entry = gjc_text_format("%s=%s", name, value ? value : "");
    if (!entry)
        return gjc_fail_memory(error);
    options->rules[options->rule_count++] = (gjc_variable_rule){entry, action};
    return GJC_OK;
}

gjc_status gjc_spawn_options_set_variable(gjc_spawn_options *options, const char *name, const char *value,
                                          gjc_error **error)
{
    GJC_REQUIRE(options && name, error);
    return add_rule(options, value ? GJC_VARIABLE_SET : GJC_VARIABLE_REMOVE, name, value, error);
}

gjc_status gjc_spawn_options_keep_variable(gjc_spawn_options *options, const char *name, gjc_error **error)
{
    GJC_REQUIRE(options && name, error);
    return add_rule(options, GJC_VARIABLE_KEEP, name, NULL, error);
}

gjc_status gjc_spawn_options_set_fd(gjc_spawn_options *options, int32_t child_fd, int32_t fd,
                                    gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(child_fd >= 0 && child_fd < GJC_OS_SPAWN_FDS, error,
                     "a child's descriptor must have a number from 0 to %d", GJC_OS_SPAWN_FDS - 1);
    GJC_REQUIRE_THAT(fd >= -1, error, "the descriptor to pass must be an open one, or -1 for %s",
                     gjc_os_null_device);
    size_t index = 0;
    while (index < options->fd_count && options->fds[index].number != child_fd)
        index++;
    if (!GJC_GROW(options->fds, options->fd_capacity, index + 1))
        return gjc_fail_memory(error);
    options->fds[index] = (gjc_os_spawn_fd){.number = child_fd, .source = fd};
    if (index == options->fd_count)
        options->fd_count++;
    return GJC_OK;
}

void gjc_spawn_options_free(gjc_spawn_options *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->rule_count; i++)
        gjc_os_free(options->rules[i].entry);
    gjc_os_free(options->rules);
    gjc_os_free(options->fds);
    gjc_os_free(options->program);
    gjc_os_free(options->directory);
    gjc_os_free(options);
}

/* One mention of a name. The caller's entries have the first positions, and the rules follow. */
struct mention {
    const char *entry;
    size_t name_length;
    size_t position;
};

static int compare_names(const struct mention *a, const struct mention *b)
{
    if (a->name_length != b->name_length)
        return a->name_length < b->name_length ? -1 : 1;
    return gjc_compare_system_names(a->entry, b->entry, a->name_length);
}

static int compare_mentions(const void *first, const void *second)
{
    const struct mention *a = first;
    const struct mention *b = second;
    const int order = compare_names(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The child's entry for one name, or NULL. Among inherited duplicates the first wins, as in getenv(). */
static const char *resolve_mentions(const gjc_spawn_options *options, size_t inherited,
                                    const struct mention *first, const struct mention *last)
{
    const char *ours = first->position < inherited ? first->entry : NULL;
    if (last->position < inherited)
        return options->flags & GJC_SPAWN_NAMED_VARIABLES_ONLY ? NULL : ours;
    const enum gjc_variable_action action = options->rules[last->position - inherited].action;
    return action == GJC_VARIABLE_SET ? last->entry : action == GJC_VARIABLE_KEEP ? ours : NULL;
}

const char **gjc_spawn_environment(const gjc_spawn_options *options)
{
    const char *const *ours = gjc_os_all_variables();
    if (!ours)
        return NULL;
    size_t inherited = 0;
    while (ours[inherited])
        inherited++;
    const size_t total = inherited + options->rule_count;
    GJC_AUTO_FREE struct mention *mentions = gjc_os_alloc((total + 1) * sizeof *mentions);
    const char **entries = mentions ? gjc_os_alloc((total + 1) * sizeof *entries) : NULL;
    if (!entries)
        return NULL;

    for (size_t i = 0; i < total; i++) {
        const char *entry = i < inherited ? ours[i] : options->rules[i - inherited].entry;
        mentions[i] = (struct mention){entry, strcspn(entry, "="), i};
    }
    qsort(mentions, total, sizeof *mentions, compare_mentions);
    for (size_t first = 0, last = 0; first < total; first = ++last) {
        while (last + 1 < total && compare_names(&mentions[first], &mentions[last + 1]) == 0)
            last++;
        entries[mentions[first].position] =
            resolve_mentions(options, inherited, &mentions[first], &mentions[last]);
    }

    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (entries[i])
            entries[count++] = entries[i];
    entries[count] = NULL;
    return entries;
}
