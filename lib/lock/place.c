#include "lock/place.h"

#include "base/error.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "file/lookup.h"
#include "os/fnv.h"
#include "os/mount.h"

gjc_status gjc_lock_absolute_path(const char *path, char **absolute, gjc_error **error)
{
    GJC_REQUIRE_THAT(path[0], error, "the lock's path is empty");
    const char *name = gjc_path_name(path);
    if (name[0] == '\0' || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return gjc_fail(error, GJC_ERR_INVALID, path,
                        "'%s' cannot be a lock: the path must end in a file name", path);
    GJC_TRY(gjc_path_absolute(path, absolute, error));
    /* Such a lock could be taken through its directory, but never verified or inspected. */
    if (strlen(*absolute) >= GJC_OS_PATH_MAX)
        return gjc_fail(error, GJC_ERR_INVALID, path, "a lock's absolute path must be shorter than %d bytes",
                        GJC_OS_PATH_MAX);
    return GJC_OK;
}

gjc_status gjc_lock_place_init(gjc_lock_place *place, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_lock_absolute_path(path, &place->path, error));
    place->name = gjc_path_name(place->path);
    place->directory_path = gjc_path_parent(place->path);
    if (!place->directory_path)
        return gjc_fail_memory(error);
    place->ignored = gjc_os_ignored_in_names(place->directory_path);
    char space[GJC_SPELLING_SIZE];
    const char *folded = gjc_spelling_fold(place->name, place->ignored, space);
    /* Private names are made from a hash, so that a lock's own name may have any length. */
    place->name_hash = gjc_fnv(GJC_FNV_START, folded, strlen(folded));
    place->path_hash = gjc_fnv(place->name_hash, place->path, (size_t)(place->name - place->path));

    /* A name under 32 bytes is cheaper to rename. */
    char spare[] = ".gjc-0123456789abcdef.spare";
    for (size_t i = 0; i < 16; i++)
        spare[GJC_LOCK_PREFIX_LENGTH - 2 - i] = "0123456789abcdef"[place->name_hash >> 4 * i & 15];
    place->spare_path = gjc_path_join(place->directory_path, spare);
    if (!place->spare_path)
        return gjc_fail_memory(error);
    place->spare_name = gjc_path_name(place->spare_path);
    return GJC_OK;
}

void gjc_lock_place_clear(gjc_lock_place *place)
{
    gjc_os_private_close(&place->directory);
    gjc_os_free(place->path);
    gjc_os_free(place->directory_path);
    gjc_os_free(place->spare_path);
}

void gjc_lock_private_name(const gjc_lock_place *place, const char *ending,
                           char name[GJC_LOCK_PRIVATE_NAME_SIZE])
{
    memcpy(name, place->spare_name, GJC_LOCK_PREFIX_LENGTH);
    memcpy(name + GJC_LOCK_PREFIX_LENGTH, ending, strlen(ending) + 1);
}

gjc_os_result gjc_lock_random_name(const gjc_lock_place *place, char name[GJC_LOCK_PRIVATE_NAME_SIZE])
{
    gjc_lock_private_name(place, "", name);
    return gjc_hex_random(name + GJC_LOCK_PREFIX_LENGTH, GJC_TOKEN_NONCE_DIGITS);
}

static gjc_os_result open_directory(gjc_lock_place *place)
{
    const gjc_os_handle fd = gjc_os_private_open(&place->directory, GJC_OS_CWD, place->directory_path,
                                                 GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    /* A directory that we may search but not read still works, but has no queue. */
    return !gjc_os_is(fd, GJC_OS_DENIED)
               ? fd
               : gjc_os_private_open(&place->directory, GJC_OS_CWD, place->directory_path,
                                     GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0);
}

static gjc_status fail_to_open(gjc_lock_place *place, gjc_os_result result, gjc_error **error)
{
    gjc_os_private_close(&place->directory);
    return gjc_fail_os(error, result, place->path, "cannot open the directory of the lock %s", place->path);
}

gjc_status gjc_lock_place_open_directory(gjc_lock_place *place, bool create, gjc_error **error)
{
    gjc_os_private_close(&place->directory);
    gjc_os_handle fd = open_directory(place);
    /* Someone may be removing empty directories while we make them. */
    for (int tries = 0; gjc_os_is(fd, GJC_OS_ABSENT) && create && tries < 8; tries++) {
        GJC_AUTO(gjc_error) problem = NULL;
        const gjc_status made = gjc_path_make_directories(place->directory_path, 0777, false, &problem);
        if (made != GJC_OK && made != GJC_ERR_NOT_FOUND)
            return gjc_error_forward(error, &problem);
        fd = open_directory(place);
    }
    return fd < 0 ? fail_to_open(place, fd, error) : GJC_OK;
}

gjc_os_result gjc_lock_place_classify(gjc_lock_place *place)
{
    const gjc_os_result local = gjc_os_is_local(place->directory.fd);
    place->is_local = local == 1;
    return local < 0 ? local : 0;
}

gjc_status gjc_lock_place_open(gjc_lock_place *place, bool create, gjc_error **error)
{
    GJC_TRY(gjc_lock_place_open_directory(place, create, error));
    const gjc_os_result result = gjc_lock_place_classify(place);
    return result < 0 ? fail_to_open(place, result, error) : GJC_OK;
}

gjc_os_result gjc_lock_place_refresh(const gjc_lock_place *place, gjc_os_handle directory, const char *name)
{
    const gjc_os_result result =
        place->is_local ? 0 : gjc_file_refresh_path(directory, name, GJC_FILE_NO_SYMLINKS);
    /* The caller examines the name next, and then sees for itself that it is absent or has changed. */
    return result > 0 || gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_STALE) ? 0 : result;
}

gjc_os_result gjc_lock_place_unlink(const gjc_lock_place *place)
{
    const gjc_os_handle directory = place->directory.fd;
    if (place->is_local || gjc_os_deleted_names_linger(directory) <= 0)
        return gjc_os_unlink(directory, place->name);
    /* Otherwise anyone who has the file open would keep the next holder out. */
    char name[GJC_LOCK_PRIVATE_NAME_SIZE];
    gjc_os_result result = gjc_lock_random_name(place, name);
    if (result < 0)
        return result;
    if ((result = gjc_os_rename(directory, place->name, directory, name, GJC_OS_REPLACE)) == 0)
        (void)gjc_os_unlink(directory, name);
    return result;
}

bool gjc_lock_place_is_current(const gjc_lock_place *place)
{
    gjc_os_stat opened;
    gjc_os_stat named;
    return place->directory.is_open && gjc_os_stat_fd(place->directory.fd, &opened) == 0 &&
           gjc_os_stat_path(GJC_OS_CWD, place->directory_path, &named) == 0 &&
           gjc_os_same_file(&opened, &named);
}
