/* Finding the files to validate. Unlike discovery, this enters hidden directories and applies no rule. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "base/value.h"
#include "os/system.h"
#include "paths/paths.h"
#include "skills/fence.h"
#include "skills/options.h"
#include "skills/record.h"
#include "skills/validation.h"

#include <stdlib.h>

struct search {
    gjc_validation validation;
    size_t skills;
    char **pending; /* a stack of paths */
    size_t pending_count;
    size_t pending_capacity;
    size_t directories;
};

static void drop_pending(struct search *search, size_t kept)
{
    while (search->pending_count > kept)
        gjc_os_free(search->pending[--search->pending_count]);
}

static void clear_search(struct search *search)
{
    drop_pending(search, 0);
    gjc_os_free(search->pending);
    gjc_json_writer_clear(&search->validation.problems);
}

static gjc_status report_unreadable(struct search *search, const char *path, gjc_os_result result,
                                    gjc_error **error)
{
    char space[128];
    if (gjc_os_is(result, GJC_OS_NO_MEMORY))
        return gjc_fail_memory(error);
    search->validation.path = path;
    gjc_validation_report(&search->validation, GJC_SEVERITY_ERROR, 0, "unreadable", "it cannot be read: %s",
                          gjc_os_error_text(gjc_os_native_code(result), space, sizeof space));
    return GJC_OK;
}

static gjc_status check_file(struct search *search, const char *path, gjc_error **error)
{
    gjc_validation *validation = &search->validation;
    search->skills++;
    validation->path = path;
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (result == 0 && status.type != GJC_OS_TYPE_FILE) {
        gjc_validation_report(validation, GJC_SEVERITY_ERROR, 0, "file", "it is not a regular file");
        return GJC_OK;
    }
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_FD const gjc_os_handle fd = result < 0 ? result : gjc_os_open(GJC_OS_CWD, path, GJC_OS_READ, 0);
    if ((result = fd < 0 ? fd : gjc_fence_read(fd, &content)) < 0)
        return report_unreadable(search, path, result, error);
    if (strcmp(gjc_path_name(path), GJC_SKILL_FILE) != 0)
        gjc_validation_report(validation, GJC_SEVERITY_ERROR, 0, "file", "it must be named " GJC_SKILL_FILE);
    GJC_AUTO_FREE char *directory = NULL;
    GJC_TRY(gjc_paths_resolve(path, &directory, error));
    (void)gjc_path_ascend(directory);
    gjc_validation_check(validation, content.data, content.length, content.length <= GJC_FENCE_MAX,
                         gjc_path_name(directory));
    return GJC_OK;
}

static bool push(struct search *search, char *path)
{
    if (!path || !GJC_GROW(search->pending, search->pending_capacity, search->pending_count + 1)) {
        gjc_os_free(path);
        return false;
    }
    search->pending[search->pending_count++] = path;
    return true;
}

static int compare_descending(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static bool is_meant_as_skill(const char *name)
{
    return gjc_text_equals_any_case(name, GJC_SKILL_FILE) ||
           gjc_text_equals_any_case(name, GJC_SKILL_FILE ".txt") ||
           gjc_text_equals_any_case(name, GJC_SKILL_FILE ".md");
}

/* Checks a directory's skill, or else leaves its subdirectories pending. */
static gjc_status enter(struct search *search, const char *directory, gjc_error **error)
{
    const size_t first = search->pending_count;
    char file[sizeof GJC_SKILL_FILE ".txt"] = "";
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, directory, 0, &listing);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (is_meant_as_skill(entry.name)) {
            if (strcmp(entry.name, GJC_SKILL_FILE) == 0 || !file[0] ||
                (strcmp(file, GJC_SKILL_FILE) != 0 && strcmp(entry.name, file) < 0))
                memcpy(file, entry.name, strlen(entry.name) + 1);
        } else if (entry.type != GJC_OS_TYPE_FILE && strcmp(entry.name, ".git") != 0 &&
                   strcmp(entry.name, "node_modules") != 0 &&
                   !push(search, gjc_path_join(directory, entry.name))) {
            return gjc_fail_memory(error);
        }
    }
    if (result < 0 || file[0])
        drop_pending(search, first);
    else if (search->pending_count > first)
        qsort(search->pending + first, search->pending_count - first, sizeof *search->pending,
              compare_descending);
    if (result < 0)
        return report_unreadable(search, directory, result, error);
    if (!file[0])
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_path_join(directory, file);
    return path ? check_file(search, path, error) : gjc_fail_memory(error);
}

/* Whether a link leads to a skill. No other link is followed, since it could lead to the whole disk or in a
 * circle. */
static gjc_os_result leads_to_skill(const char *link)
{
    GJC_AUTO_FREE char *file = gjc_path_join(link, GJC_SKILL_FILE);
    gjc_os_stat status;
    const gjc_os_result result =
        file ? gjc_os_stat_link(GJC_OS_CWD, file, &status) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    return result == 0 ? 1 : gjc_os_is_unresolved(result) ? 0 : result;
}

/* It may be a skill that was moved, or have nothing to do with skills. */
static void warn_if_dangling(struct search *search, const char *link)
{
    if (!gjc_os_is_unresolved(gjc_os_stat_path(GJC_OS_CWD, link, &(gjc_os_stat){0})))
        return;
    search->validation.path = link;
    gjc_validation_report(&search->validation, GJC_SEVERITY_WARNING, 0, "unreadable",
                          "it is a symlink to something that is missing");
}

static gjc_status visit(struct search *search, const char *path, gjc_error **error)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &status);
    if (result == 0 && status.type == GJC_OS_TYPE_SYMLINK && (result = leads_to_skill(path)) > 0)
        result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (result < 0)
        return report_unreadable(search, path, result, error);
    if (status.type == GJC_OS_TYPE_SYMLINK)
        warn_if_dangling(search, path);
    if (status.type != GJC_OS_TYPE_DIRECTORY)
        return GJC_OK;
    if (search->directories++ == GJC_CATALOG_SKILLS_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, path, "the search is past the limit of %d directories at %s",
                        GJC_CATALOG_SKILLS_MAX, path);
    return enter(search, path, error);
}

gjc_status gjc_skills_validate(const char *path, uint32_t flags, gjc_value **result, gjc_error **error)
{
    GJC_REQUIRE(path && result, error);
    GJC_REQUIRE_THAT(*path, error, "the path to validate is empty");
    GJC_REQUIRE_FLAGS(flags, GJC_VALIDATE_STRICT, error);
    gjc_os_stat status;
    const gjc_os_result found = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (found < 0)
        return gjc_fail_os(error, found, path, "cannot validate %s", path);

    __attribute__((cleanup(clear_search))) struct search search = {
        .validation = {.is_strict = flags & GJC_VALIDATE_STRICT}};
    gjc_validation *validation = &search.validation;
    gjc_json_writer *writer = &validation->problems;
    gjc_json_begin_object(writer, NULL);
    gjc_json_begin_array(writer, "problems");
    GJC_TRY(status.type == GJC_OS_TYPE_DIRECTORY ? enter(&search, path, error)
                                                 : check_file(&search, path, error));
    while (search.pending_count > 0) {
        GJC_AUTO_FREE char *next = search.pending[--search.pending_count];
        GJC_TRY(visit(&search, next, error));
    }
    validation->path = path;
    if (search.skills == 0 && validation->errors == 0)
        gjc_validation_report(validation, GJC_SEVERITY_ERROR, 0, "file", "it holds no " GJC_SKILL_FILE);
    gjc_json_end_array(writer);
    gjc_json_boolean(writer, "valid", validation->errors == 0);
    gjc_json_integer(writer, "skills", (int64_t)search.skills);
    gjc_json_integer(writer, "errors", (int64_t)validation->errors);
    gjc_json_integer(writer, "warnings", (int64_t)validation->warnings);
    gjc_json_end_object(writer);
    return gjc_value_from_writer(writer, result, error);
}
