#include "file/lookup.h"

#include "base/path.h"
#include "base/symlinks.h"
#include "base/text.h"
#include "os/caches.h"
#include "os/mount.h"

#define PAUSE_NS 100000000

/* Refreshes the names of `path` from the first to the last, cutting it short in place for each. */
static gjc_os_result refresh_names(gjc_os_handle directory, char *path, enum gjc_os_type *type)
{
    const size_t root_length = gjc_os_root_length(path);
    const char *rest = path + root_length;
    gjc_os_result result = root_length > 0 ? 0 : gjc_os_refresh_directory(directory, ".");
    *type = GJC_OS_TYPE_DIRECTORY;
    /* The directory itself has been removed. */
    if (gjc_os_is(result, GJC_OS_STALE) || gjc_os_is(result, GJC_OS_ABSENT))
        return 0;
    result = result < 0 ? result : 1;
    for (size_t length; result > 0 && (length = gjc_path_next_name(&rest)) > 0; rest += length) {
        char *end = path + (rest - path) + length;
        const char separator = *end;
        *end = '\0';
        result = gjc_os_refresh_name(directory, path, type);
        if (result > 0 && separator && *type == GJC_OS_TYPE_SYMLINK &&
            gjc_os_is(gjc_os_refresh_directory(directory, path), GJC_OS_ABSENT))
            result = 0;
        *end = separator;
    }
    return result;
}

gjc_os_result gjc_file_refresh_path(gjc_os_handle directory, const char *name, uint32_t flags)
{
    GJC_AUTO_FREE char *path = gjc_text_copy(name);
    if (!path)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (int links = 0; links <= GJC_OS_SYMLINKS_MAX; links++) {
        enum gjc_os_type type;
        gjc_os_result result = refresh_names(directory, path, &type);
        /* The system may resolve a symlink by other means than its text, as for an open descriptor. */
        if (result == 0 && links > 0)
            return !gjc_os_is(gjc_os_stat_path(directory, name, &(gjc_os_stat){0}), GJC_OS_ABSENT);
        if (result <= 0 || type != GJC_OS_TYPE_SYMLINK || (flags & GJC_FILE_NO_SYMLINKS))
            return result;
        /* If the symlink has just been replaced, the caller's own lookup tells by what. */
        if ((result = gjc_symlink_follow(directory, path, &path)) < 0)
            return gjc_os_is(result, GJC_OS_NO_MEMORY) ? result : 1;
    }
    return 1;
}

gjc_os_result gjc_file_refresh_content(gjc_os_handle fd, gjc_os_stat *status)
{
    const gjc_os_result result = gjc_os_stat_origin(fd, status, &(gjc_os_origin){0});
    if (result == 0 && status->type == GJC_OS_TYPE_FILE)
        gjc_os_drop_pages(fd);
    return result;
}

/* Whether lookups are proven to be current in the deepest directory that exists on the way to `name`. */
static bool has_current_parent(gjc_os_handle directory, const char *name)
{
    GJC_AUTO_FREE char *path = gjc_text_copy(name);
    if (!path)
        return false;
    GJC_AUTO_FD gjc_os_handle parent = GJC_OS_FAILURE(GJC_OS_ABSENT);
    while (gjc_os_is(parent, GJC_OS_ABSENT) && gjc_path_ascend(path))
        parent = gjc_os_open(directory, path, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    if (gjc_os_is(parent, GJC_OS_ABSENT) && directory != GJC_OS_CWD)
        return gjc_os_lookups_are_current(directory) > 0;
    if (gjc_os_is(parent, GJC_OS_ABSENT))
        parent = gjc_os_open(directory, ".", GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    return parent >= 0 && gjc_os_lookups_are_current(parent) > 0;
}

gjc_os_result gjc_file_with_stat(gjc_os_handle opened, gjc_os_stat *status)
{
    GJC_AUTO_FD gjc_os_handle fd = opened;
    const gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, status);
    return result < 0 ? result : gjc_take_fd(&fd);
}

struct lookup {
    gjc_file_opener *opener; /* NULL for a stat */
    gjc_os_handle directory;
    const char *name;
    unsigned how;
    uint32_t flags;
    gjc_os_stat *status;
};

static gjc_os_result look_once(const struct lookup *lookup)
{
    const bool follows = !(lookup->flags & GJC_FILE_NO_SYMLINKS);
    if (!lookup->opener)
        return (follows ? gjc_os_stat_path : gjc_os_stat_link)(lookup->directory, lookup->name,
                                                               lookup->status);
    const unsigned how = lookup->how | (follows ? 0U : GJC_OS_NOFOLLOW);
    return gjc_file_with_stat(lookup->opener(lookup->directory, lookup->name, how), lookup->status);
}

static bool is_final(const struct lookup *lookup, gjc_os_result result)
{
    if (gjc_os_is(result, GJC_OS_STALE))
        return false;
    if ((lookup->flags & GJC_FILE_LOCAL) || !*lookup->name)
        return true;
    if (result < 0)
        return !(gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_INVALID)) ||
               has_current_parent(lookup->directory, lookup->name);
    if (gjc_os_is_on_disk(lookup->status))
        return true;
    return lookup->opener ? gjc_os_lookups_are_current(result) > 0
                          : has_current_parent(lookup->directory, lookup->name);
}

static gjc_os_result look_after_refresh(const struct lookup *lookup)
{
    const gjc_os_result exists = gjc_file_refresh_path(lookup->directory, lookup->name, lookup->flags);
    if (exists <= 0)
        return exists < 0 ? exists : GJC_OS_FAILURE(GJC_OS_ABSENT);
    const gjc_os_result result = look_once(lookup);
    if (result >= 0 && lookup->opener) {
        GJC_AUTO_FD gjc_os_handle fd = result;
        const gjc_os_result refreshed = gjc_file_refresh_content(fd, lookup->status);
        return refreshed < 0 ? refreshed : gjc_take_fd(&fd);
    }
    /* The name was there a moment ago. It may have been replaced, so only another refresh can tell. */
    return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_OS_FAILURE(GJC_OS_STALE) : result;
}

static gjc_os_result look(struct lookup lookup)
{
    lookup.flags |= lookup.how & GJC_OS_NOFOLLOW ? GJC_FILE_NO_SYMLINKS : 0U;
    gjc_os_result result = look_once(&lookup);
    if (is_final(&lookup, result))
        return result;
    if (lookup.opener && result >= 0) {
        gjc_os_drop_pages(result);
        gjc_os_close(result);
    }
    for (int attempt = 1;; attempt++) {
        result = look_after_refresh(&lookup);
        /* An SMB server rejects the open while this machine still has the name's former file open, which it
         * does for a few seconds after another program has closed it. */
        const bool is_rejected = lookup.opener && gjc_os_is(result, GJC_OS_INVALID);
        if (attempt == GJC_FILE_LOOKUPS || !(is_rejected || gjc_os_is(result, GJC_OS_STALE)))
            return result;
        if (is_rejected)
            (void)gjc_os_poll(NULL, 0, PAUSE_NS);
    }
}

gjc_os_result gjc_file_open_current_with(gjc_file_opener *opener, gjc_os_handle directory, const char *name,
                                         unsigned how, uint32_t flags, gjc_os_stat *status)
{
    return look((struct lookup){opener, directory, name, how, flags, status});
}

static gjc_os_result open_existing(gjc_os_handle directory, const char *name, unsigned how)
{
    return gjc_os_open(directory, name, how, 0);
}

gjc_os_result gjc_file_open_current(gjc_os_handle directory, const char *name, unsigned how, uint32_t flags,
                                    gjc_os_stat *status)
{
    return gjc_file_open_current_with(open_existing, directory, name, how, flags, status);
}

gjc_os_result gjc_file_stat_current(gjc_os_handle directory, const char *name, uint32_t flags,
                                    gjc_os_stat *status)
{
    return look((struct lookup){NULL, directory, name, 0, flags, status});
}
