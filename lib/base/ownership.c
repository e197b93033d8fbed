#include "base/ownership.h"

#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "os/inode.h"
#include "os/system.h"

#define STICKY 01000U
#define WRITABLE_BY_ALL 0002U
#define WRITABLE_BY_GROUP 0020U
#define SET_ID 06000U
#define UNFINISHED_DIRECTORY ".gjc-directory-"
#define RANDOM_DIGITS 16
#define MOST_ATTEMPTS 8

static bool is_one_users(const gjc_os_stat *directory)
{
    return directory->owner != GJC_ROOT_USER && !(directory->mode & (STICKY | WRITABLE_BY_ALL));
}

bool gjc_ownership_may_be_planted(const gjc_os_stat *file, const gjc_os_stat *directory)
{
    return (directory->mode & STICKY) && (directory->mode & (WRITABLE_BY_ALL | WRITABLE_BY_GROUP)) &&
           file->owner != directory->owner && file->owner != GJC_ROOT_USER;
}

bool gjc_ownership_is_unfinished(const char *name)
{
    if (!gjc_text_starts_with(name, UNFINISHED_DIRECTORY))
        return false;
    const char *digits = name + strlen(UNFINISHED_DIRECTORY);
    return strspn(digits, "0123456789abcdef") == RANDOM_DIGITS && !digits[RANDOM_DIGITS];
}

static gjc_os_result give(gjc_os_handle fd, gjc_os_stat *status, const gjc_os_stat *parent)
{
    const gjc_os_result result = gjc_os_set_owner(fd, parent->owner, parent->group);
    if (result == 0) {
        status->owner = parent->owner;
        status->group = parent->group;
    }
    return gjc_ownership_is_refused(result) ? 0 : result;
}

gjc_os_result gjc_ownership_adopt(gjc_os_handle fd, gjc_os_stat *status, gjc_os_handle directory,
                                  const char *parent)
{
    if (status->owner != GJC_ROOT_USER || (status->mode & SET_ID))
        return 0;
    gjc_os_stat holder;
    const gjc_os_result result = gjc_os_stat_path(directory, parent, &holder);
    return result == 0 && is_one_users(&holder) ? give(fd, status, &holder) : result;
}

/* Held open, so that the directory that is judged is the one in which the new name is made. */
static gjc_os_result open_parent(gjc_os_handle directory, const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_os_open(directory, parent, GJC_OS_DIRECTORY | GJC_OS_PIN, 0)
                  : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

gjc_os_result gjc_ownership_create_file(gjc_os_handle directory, const char *path, uint32_t mode)
{
    if (gjc_os_user() != GJC_ROOT_USER)
        return gjc_os_open(directory, path, GJC_OS_CREATE, mode);
    GJC_AUTO_FD const gjc_os_handle parent = open_parent(directory, path);
    GJC_AUTO_FD gjc_os_handle fd =
        parent < 0 ? parent : gjc_os_open(parent, gjc_path_name(path), GJC_OS_CREATE, mode);
    if (fd < 0)
        return fd;
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(fd, &status);
    if (result == 0)
        result = gjc_ownership_adopt(fd, &status, parent, ".");
    if (result == 0)
        return gjc_take_fd(&fd);
    (void)gjc_os_unlink(parent, gjc_path_name(path));
    return result;
}

/* The parent's owner can rename another of root's directories to `name`, so only an empty one is given. */
static gjc_os_result give_directory(gjc_os_handle parent, const char *name, const gjc_os_stat *holder)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(parent, name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_entry entry;
    gjc_os_stat status;
    gjc_os_result result = fd < 0 ? fd : gjc_os_listing_open(fd, ".", 0, &listing);
    if (result >= 0)
        result = gjc_os_listing_next(listing, &entry);
    return result == 0 ? give(fd, &status, holder) : result < 0 ? result : 0;
}

/* Under a private name first: a crash must not leave the user a directory of root's at the public one. */
static gjc_os_result make_given_directory(gjc_os_handle parent, const char *name, uint32_t mode,
                                          const gjc_os_stat *holder)
{
    char unfinished[sizeof UNFINISHED_DIRECTORY + RANDOM_DIGITS] = UNFINISHED_DIRECTORY;
    gjc_os_result result = gjc_hex_random(unfinished + strlen(UNFINISHED_DIRECTORY), RANDOM_DIGITS);
    if (result >= 0)
        result = gjc_os_make_directory(parent, unfinished, mode);
    if (result < 0)
        return result;
    result = give_directory(parent, unfinished, holder);
    if (result == 0)
        result = gjc_os_rename(parent, unfinished, parent, name, GJC_OS_NO_REPLACE);
    if (result < 0)
        (void)gjc_os_remove_directory(parent, unfinished);
    if (!gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return result;
    result = gjc_os_make_directory(parent, name, mode);
    return result < 0 ? result : give_directory(parent, name, holder);
}

gjc_os_result gjc_ownership_make_directory(gjc_os_handle directory, const char *path, uint32_t mode)
{
    if (gjc_os_user() != GJC_ROOT_USER)
        return gjc_os_make_directory(directory, path, mode);
    gjc_os_stat holder;
    GJC_AUTO_FD const gjc_os_handle parent = open_parent(directory, path);
    const gjc_os_result result = parent < 0 ? parent : gjc_os_stat_fd(parent, &holder);
    if (result < 0)
        return result;
    if (!is_one_users(&holder))
        return gjc_os_make_directory(directory, path, mode);
    size_t end = strlen(path);
    while (end > 0 && path[end - 1] == '/')
        end--;
    /* A sweep may remove the unfinished directory. */
    gjc_os_result made = GJC_OS_FAILURE(GJC_OS_ABSENT);
    for (int attempt = 0; gjc_os_is(made, GJC_OS_ABSENT) && attempt < MOST_ATTEMPTS; attempt++)
        made = make_given_directory(parent, path + gjc_path_name_start(path, end), mode, &holder);
    return made;
}
