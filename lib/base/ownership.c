#include "base/ownership.h"

#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "os/system.h"

#define STICKY 01000U
#define WRITABLE_BY_ALL 0002U
#define WRITABLE_BY_GROUP 0020U
#define SET_ID 06000U
#define UNFINISHED_DIRECTORY ".gjc-directory-"
#define RANDOM_DIGITS 16
#define MOST_ATTEMPTS 8

static bool belongs_to_one_user(const gjc_os_stat *directory)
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

static gjc_os_result transfer(gjc_os_handle fd, gjc_os_stat *status, const gjc_os_stat *parent)
{
    const gjc_os_result result = gjc_os_try_set_owner(fd, parent->owner, parent->group);
    if (result > 0) {
        status->owner = parent->owner;
        status->group = parent->group;
    }
    return result < 0 ? result : 0;
}

gjc_os_result gjc_ownership_adopt(gjc_os_handle fd, gjc_os_stat *status, gjc_os_handle directory,
                                  const char *parent)
{
    if (status->owner != GJC_ROOT_USER || (status->mode & SET_ID))
        return 0;
    gjc_os_stat parent_status;
    const gjc_os_result result = gjc_os_stat_path(directory, parent, &parent_status);
    return result == 0 && belongs_to_one_user(&parent_status) ? transfer(fd, status, &parent_status) : result;
}

/* The parent stays open, so that the new name is made in the same directory whose owner was checked. */
static gjc_os_result open_parent(gjc_os_handle directory, const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_os_open(directory, parent, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0)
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

/* The parent's owner can rename another of root's directories to `name`, so only an empty one changes owner.
 */
static gjc_os_result transfer_directory(gjc_os_handle parent, const char *name,
                                        const gjc_os_stat *parent_status)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(parent, name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    gjc_os_stat status;
    const gjc_os_result result = fd < 0 ? fd : gjc_os_has_entries(fd);
    return result == 0 ? transfer(fd, &status, parent_status) : result < 0 ? result : 0;
}

/* Uses a temporary name first, so that a crash cannot leave a directory of root's at the final name. */
static gjc_os_result make_transferred_directory(gjc_os_handle parent, const char *name, uint32_t mode,
                                                const gjc_os_stat *parent_status)
{
    char unfinished[sizeof UNFINISHED_DIRECTORY + RANDOM_DIGITS] = UNFINISHED_DIRECTORY;
    gjc_os_result result = gjc_hex_random(unfinished + strlen(UNFINISHED_DIRECTORY), RANDOM_DIGITS);
    if (result >= 0)
        result = gjc_os_make_directory(parent, unfinished, mode);
    if (result < 0)
        return result;
    result = transfer_directory(parent, unfinished, parent_status);
    if (result == 0)
        result = gjc_os_rename(parent, unfinished, parent, name, GJC_OS_NO_REPLACE);
    if (result < 0)
        (void)gjc_os_remove_directory(parent, unfinished);
    if (!gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return result;
    result = gjc_os_make_directory(parent, name, mode);
    return result < 0 ? result : transfer_directory(parent, name, parent_status);
}

gjc_os_result gjc_ownership_make_directory(gjc_os_handle directory, const char *path, uint32_t mode)
{
    if (gjc_os_user() != GJC_ROOT_USER)
        return gjc_os_make_directory(directory, path, mode);
    gjc_os_stat parent_status;
    GJC_AUTO_FD const gjc_os_handle parent = open_parent(directory, path);
    const gjc_os_result result = parent < 0 ? parent : gjc_os_stat_fd(parent, &parent_status);
    if (result < 0)
        return result;
    if (!belongs_to_one_user(&parent_status))
        return gjc_os_make_directory(directory, path, mode);
    const char *name = path + gjc_path_name_start(path, gjc_path_trimmed_length(path));
    /* A sweep may remove the unfinished directory. */
    gjc_os_result made = GJC_OS_FAILURE(GJC_OS_ABSENT);
    for (int attempt = 0; gjc_os_is(made, GJC_OS_ABSENT) && attempt < MOST_ATTEMPTS; attempt++)
        made = make_transferred_directory(parent, name, mode, &parent_status);
    return made;
}
