#include "paths/repository.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "base/value.h"
#include "paths/paths.h"

#include <gjc/paths.h>

#define GIT_FILE_MAX ((size_t)1 << 20)
#define BLANKS " \t"

/* A file that is absent or no regular file is read as empty. */
static gjc_status read_git_file(const char *directory, const char *name, gjc_buffer *content,
                                gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path || !gjc_buffer_reserve(content, 0))
        return gjc_fail_memory(error);
    const gjc_os_result result = gjc_paths_read_regular_file(path, GIT_FILE_MAX, content);
    if (result > 0)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is larger than 1 MiB", path);
    if (result < 0 && !gjc_os_is_missing(result))
        return gjc_fail_os(error, result, path, "cannot read %s", path);
    return GJC_OK;
}

/* Resolves `path` from `directory`. *real stays NULL if it leads nowhere. */
static gjc_status resolve(const char *directory, const char *path, char **real, gjc_error **error)
{
    GJC_AUTO_FREE char *joined =
        gjc_os_is_absolute(path) ? gjc_text_copy(path) : gjc_path_join(directory, path);
    if (!joined)
        return gjc_fail_memory(error);
    char resolved[GJC_OS_PATH_MAX];
    const gjc_os_result result = gjc_os_real_path(joined, resolved);
    if (result >= 0)
        return gjc_text_set(real, resolved, error);
    return gjc_paths_is_unreachable(result) ? GJC_OK
                                            : gjc_fail_os(error, result, joined, "cannot resolve %s", joined);
}

/* Resolves the path that follows `prefix` in a file of one line. *real stays NULL if there is none. */
static gjc_status follow(const char *directory, const char *name, const char *prefix, char **real,
                         gjc_error **error)
{
    GJC_AUTO_BUFFER content = {0};
    GJC_TRY(read_git_file(directory, name, &content, error));
    while (content.length > 0 && strchr("\r\n", content.data[content.length - 1]))
        gjc_buffer_set_length(&content, content.length - 1);
    return content.length > strlen(prefix) && gjc_text_starts_with(content.data, prefix)
               ? resolve(directory, content.data + strlen(prefix), real, error)
               : GJC_OK;
}

/* The last value of a key in [core], in the form that git writes, or NULL. It cuts the text in place. */
static const char *core_value(char *config, const char *key)
{
    char *found = NULL;
    bool is_core = false;
    for (char *line = config; *line; line += strcspn(line, "\n")) {
        line += strspn(line, BLANKS "\r\n");
        if (*line == '[')
            is_core = gjc_text_starts_with(line, "[core]");
        if (!is_core || !gjc_text_starts_with(line, key))
            continue;
        char *equals = line + strlen(key) + strspn(line + strlen(key), BLANKS);
        if (*equals == '=')
            found = equals + 1 + strspn(equals + 1, BLANKS);
    }
    if (found && *found == '"')
        found++;
    if (found)
        found[strcspn(found, "\"\r\n")] = '\0';
    return found;
}

static gjc_status find_checkout_of(const char *common, char **checkout, gjc_error **error)
{
    GJC_AUTO_BUFFER config = {0};
    GJC_TRY(read_git_file(common, "config", &config, error));
    if (strcmp(gjc_path_name(common), ".git") == 0) {
        const char *bare = core_value(config.data, "bare");
        return bare && gjc_text_starts_with(bare, "true") ? GJC_OK : resolve(common, "..", checkout, error);
    }
    /* A submodule's git directory names its checkout. That counts only if the checkout names it in turn. */
    const char *named = core_value(config.data, "worktree");
    GJC_AUTO_FREE char *candidate = NULL;
    GJC_AUTO_FREE char *back = NULL;
    if (named)
        GJC_TRY(resolve(common, named, &candidate, error));
    if (candidate)
        GJC_TRY(follow(candidate, ".git", "gitdir: ", &back, error));
    if (back && strcmp(back, common) == 0)
        *checkout = GJC_TAKE(candidate);
    return GJC_OK;
}

/* An unpacked archive can hold any .git file. The proof is in the main repository, which it cannot write to:
 * the git directory is <common>/worktrees/ID, and names this worktree. */
static gjc_status is_registered(const char *root, const char *own, const char *common, bool *is_proven,
                                gjc_error **error)
{
    GJC_AUTO_FREE char *back = NULL;
    GJC_TRY(follow(own, "gitdir", "", &back, error));
    GJC_AUTO_FREE char *file = gjc_path_join(root, ".git");
    GJC_AUTO_FREE char *worktrees = gjc_path_join(common, "worktrees");
    GJC_AUTO_FREE char *parent = gjc_path_parent(own);
    if (!file || !worktrees || !parent)
        return gjc_fail_memory(error);
    *is_proven = back && strcmp(back, file) == 0 && strcmp(parent, worktrees) == 0;
    return GJC_OK;
}

gjc_status gjc_repository_main_checkout(const char *root, char **checkout, gjc_error **error)
{
    GJC_AUTO_FREE char *real_root = NULL;
    GJC_AUTO_FREE char *own = NULL;
    GJC_AUTO_FREE char *common = NULL;
    GJC_AUTO_BUFFER head = {0};
    *checkout = NULL;
    GJC_TRY(resolve(root, ".", &real_root, error));
    GJC_TRY(follow(root, ".git", "gitdir: ", &own, error));
    if (own)
        GJC_TRY(read_git_file(own, "HEAD", &head, error));
    if (!real_root || !own || head.length == 0)
        return gjc_fail(error, GJC_ERR_CORRUPT, root, "the .git file in %s names no git directory", root);
    GJC_TRY(follow(own, "commondir", "", &common, error));
    if (!common) {
        *checkout = GJC_TAKE(real_root);
        return GJC_OK;
    }
    bool is_proven = false;
    GJC_TRY(is_registered(real_root, own, common, &is_proven, error));
    return is_proven ? find_checkout_of(common, checkout, error) : GJC_OK;
}

/* The type of <directory>/<name>, or GJC_OS_TYPE_UNKNOWN if it is absent. */
static gjc_status type_of(const char *directory, const char *name, enum gjc_os_type *type, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path)
        return gjc_fail_memory(error);
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, directory, "%s is not a directory", directory);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    *type = result == 0 ? status.type : GJC_OS_TYPE_UNKNOWN;
    return GJC_OK;
}

gjc_status gjc_repository_find(const char *directory, gjc_value **repository, gjc_error **error)
{
    GJC_REQUIRE(repository, error);
    GJC_REQUIRE_THAT(!directory || *directory, error, "the path of the directory is empty");
    directory = directory ? directory : ".";
    char root[GJC_OS_PATH_MAX];
    const gjc_os_result result = gjc_os_real_path(directory, root);
    if (result < 0)
        return gjc_fail_os(error, result, directory, "cannot resolve %s", directory);

    /* As git does, pass over a .git directory that has no HEAD. */
    enum gjc_os_type type = GJC_OS_TYPE_UNKNOWN;
    for (enum gjc_os_type head = GJC_OS_TYPE_UNKNOWN;;) {
        GJC_TRY(type_of(root, ".git", &type, error));
        if (type == GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(type_of(root, ".git/HEAD", &head, error));
        if (type == GJC_OS_TYPE_FILE || head == GJC_OS_TYPE_FILE)
            break;
        if (!gjc_path_ascend(root))
            return gjc_fail(error, GJC_ERR_NOT_FOUND, directory, "%s is in no git checkout", directory);
    }
    GJC_AUTO_FREE char *checkout = NULL;
    if (type == GJC_OS_TYPE_FILE)
        GJC_TRY(gjc_repository_main_checkout(root, &checkout, error));
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_path(&writer, "root", root);
    gjc_json_path(&writer, "mainCheckout", type == GJC_OS_TYPE_FILE ? checkout : root);
    gjc_json_end_object(&writer);
    return gjc_value_from_writer(&writer, repository, error);
}
