#include "file/facts.h"

#include "file/lookup.h"
#include "file/place.h"
#include "file/read.h"
#include "os/caches.h"
#include "os/inode.h"
#include "os/mount.h"

/* Large enough to hide the system calls, and small enough to stay in the processor's cache. */
#define CHUNK_SIZE ((size_t)64 * 1024)

void gjc_file_hasher_clear(gjc_file_hasher *hasher)
{
    gjc_os_free(hasher->chunk);
    *hasher = (gjc_file_hasher){0};
}

/* Gives 1 if the file had exactly `size` bytes. Stops there, so that a growing file cannot make it run for
 * ever. */
static gjc_os_result hash_content(gjc_sha256 *hash, char *chunk, gjc_os_handle fd, uint64_t size)
{
    for (uint64_t done = 0;;) {
        const ptrdiff_t count = gjc_os_read_at(fd, chunk, CHUNK_SIZE, done);
        if (count < 0)
            return (gjc_os_result)count;
        gjc_sha256_add(hash, chunk, (size_t)count);
        done += (uint64_t)count;
        if (count == 0 || done >= size)
            return done == size;
    }
}

gjc_status gjc_file_hash_fd(gjc_file_hasher *hasher, gjc_os_handle fd, const char *path, gjc_os_stat *status,
                            char hex[GJC_SHA256_HEX_SIZE], gjc_error **error)
{
    GJC_AUTO_HASHER own = {0};
    hasher = hasher ? hasher : &own;
    if (!hasher->chunk && !(hasher->chunk = gjc_os_realloc(NULL, CHUNK_SIZE)))
        return gjc_fail_memory(error);
    for (int attempt = 0; attempt < GJC_FILE_ATTEMPTS; attempt++) {
        const gjc_os_stat before = *status;
        gjc_sha256 hash;
        gjc_sha256_begin(&hash);
        const gjc_os_result whole = hash_content(&hash, hasher->chunk, fd, before.size);
        gjc_sha256_finish(&hash, hex);
        const gjc_os_result result = whole < 0 ? whole : gjc_os_stat_fd(fd, status);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot read %s", path);
        if (whole && gjc_file_is_untouched(&before, status))
            return GJC_OK;
    }
    return gjc_file_fail_changing(error, path);
}

static gjc_status hash_link(gjc_os_handle fd, const char *path, char hex[GJC_SHA256_HEX_SIZE],
                            gjc_error **error)
{
    char target[GJC_OS_PATH_MAX];
    const gjc_os_result length = gjc_os_read_link(fd, "", target);
    if (length < 0)
        return gjc_fail_os(error, length, path, "cannot read the symlink %s", path);
    gjc_sha256_hex(target, (size_t)length, hex);
    return GJC_OK;
}

gjc_status gjc_file_add_hash(gjc_file_hasher *hasher, gjc_os_handle fd, const char *path,
                             gjc_file_facts *facts, gjc_error **error)
{
    if (facts->status.type == GJC_OS_TYPE_FILE)
        GJC_TRY(gjc_file_hash_fd(hasher, fd, path, &facts->status, facts->sha256, error));
    else if (facts->status.type == GJC_OS_TYPE_SYMLINK)
        GJC_TRY(hash_link(fd, path, facts->sha256, error));
    else
        return GJC_OK;
    facts->known |= GJC_FIELD_SHA256;
    return GJC_OK;
}

gjc_os_result gjc_file_describe(gjc_os_handle fd, gjc_file_facts *facts)
{
    gjc_os_origin origin;
    *facts = (gjc_file_facts){.known = GJC_FIELD_KIND | GJC_FIELDS_OF_INODE | GJC_FIELD_MODE};
    gjc_os_generation generation = {0};
    gjc_os_result result = gjc_os_stat_origin(fd, &facts->status, &origin);
    if (result == 0)
        result = gjc_os_get_generation(fd, facts->status.type, &generation);
    if (result < 0)
        return result;
    const enum gjc_os_type type = facts->status.type;
    facts->born_ns = origin.born_ns;
    facts->tells_mount_root = origin.tells_mount_root;
    facts->is_mount_root = origin.is_mount_root;
    facts->generation = generation.number;
    facts->known |= result > 0 ? GJC_FIELD_GENERATION : 0U;
    facts->known |= origin.has_birth && !generation.replaces_birth ? GJC_FIELD_BIRTH : 0U;
    /* A directory's size, links and times follow its content. */
    facts->known |= type != GJC_OS_TYPE_DIRECTORY ? GJC_FIELD_LINKS | GJC_FIELD_MTIME | GJC_FIELD_CTIME : 0U;
    facts->known |= type == GJC_OS_TYPE_FILE || type == GJC_OS_TYPE_SYMLINK ? GJC_FIELD_SIZE : 0U;
    return 0;
}

/* Sets *was_replaced if the entry is no longer of that type, or is gone from its server. */
static gjc_os_result open_as(gjc_os_handle directory, const char *name, enum gjc_os_type type,
                             bool may_be_stale, gjc_file_facts *facts, bool *was_replaced)
{
    const unsigned access = type == GJC_OS_TYPE_FILE        ? GJC_OS_READ
                            : type == GJC_OS_TYPE_DIRECTORY ? GJC_OS_DIRECTORY
                                                            : GJC_OS_PIN;
    GJC_AUTO_FD gjc_os_handle fd =
        may_be_stale ? gjc_file_open_current(directory, name, access | GJC_OS_NOFOLLOW, 0, &facts->status)
                     : gjc_os_open(directory, name, access | GJC_OS_NOFOLLOW, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_file_describe(fd, facts);
    *was_replaced = gjc_os_is(result, GJC_OS_STALE) || gjc_os_is(result, GJC_OS_SYMLINK) ||
                    gjc_os_is(result, GJC_OS_NOT_DIRECTORY) || gjc_os_is(result, GJC_OS_NO_DEVICE) ||
                    (result == 0 && facts->status.type != type);
    if (*was_replaced)
        return -1;
    if (result == 0 && type == GJC_OS_TYPE_DIRECTORY && !facts->tells_mount_root)
        facts->is_mount_root = gjc_os_are_on_different_mounts(directory, fd);
    return result < 0 ? result : gjc_take_fd(&fd);
}

/* open_as() for an entry whose type is not known, past stale caches. */
static gjc_os_result look_and_open(gjc_os_handle directory, const char *name, gjc_file_facts *facts,
                                   bool *was_replaced)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(directory, name, &status);
    const bool may_be_stale =
        !(result == 0 && gjc_os_is_on_disk(&status)) && gjc_os_lookups_are_current(directory) <= 0;
    if (may_be_stale && result < 0)
        result = gjc_file_stat_name(directory, name, &status);
    *was_replaced = gjc_os_is(result, GJC_OS_STALE);
    return result < 0 ? result : open_as(directory, name, status.type, may_be_stale, facts, was_replaced);
}

gjc_status gjc_file_examine(gjc_os_handle directory, const char *name, const char *path,
                            enum gjc_os_type listed, gjc_os_handle *fd, gjc_file_facts *facts,
                            gjc_error **error)
{
    bool needs_type = listed == GJC_OS_TYPE_UNKNOWN;
    gjc_os_result result = needs_type ? -1 : open_as(directory, name, listed, false, facts, &needs_type);
    for (int attempt = 0; needs_type && attempt < GJC_FILE_ATTEMPTS; attempt++)
        result = look_and_open(directory, name, facts, &needs_type);
    /* Everything that was learnt about the entry was out of date by the time it was used. */
    if (needs_type)
        result = GJC_OS_FAILURE(GJC_OS_STALE);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot open %s", path);
    *fd = result;
    return GJC_OK;
}

uint32_t gjc_file_differences(const gjc_file_facts *a, const gjc_file_facts *b)
{
    const bool same_parent = a->parent_device == b->parent_device && a->parent_inode == b->parent_inode;
    const uint32_t differing = (a->status.type != b->status.type ? GJC_FIELD_KIND : 0U) |
                               (a->status.device != b->status.device ? GJC_FIELD_DEVICE : 0U) |
                               (a->status.inode != b->status.inode ? GJC_FIELD_INODE : 0U) |
                               (a->status.links != b->status.links ? GJC_FIELD_LINKS : 0U) |
                               (a->status.size != b->status.size ? GJC_FIELD_SIZE : 0U) |
                               (a->status.modified_ns != b->status.modified_ns ? GJC_FIELD_MTIME : 0U) |
                               (a->status.mode != b->status.mode ? GJC_FIELD_MODE : 0U) |
                               (strcmp(a->sha256, b->sha256) != 0 ? GJC_FIELD_SHA256 : 0U) |
                               (!same_parent ? GJC_FIELD_PARENT : 0U) |
                               (a->born_ns != b->born_ns ? GJC_FIELD_BIRTH : 0U) |
                               (a->generation != b->generation ? GJC_FIELD_GENERATION : 0U);
    return differing & a->known & b->known;
}

gjc_status gjc_file_match(const gjc_file_facts *expected, const gjc_file_facts *found, const char *path,
                          gjc_error **error)
{
    const uint32_t fields = gjc_file_differences(expected, found);
    if (fields == 0)
        return GJC_OK;
    GJC_AUTO_BUFFER text = {0};
    gjc_file_add_field_names(&text, fields, "");
    gjc_error_make(error, GJC_ERR_MISMATCH, 0, path,
                   "%s is not the file that was identified: it differs in %s", path,
                   text.failed ? "some field" : text.data);
    gjc_buffer_clear(&text);
    gjc_buffer_add_text(&text, "{\"differs\":[");
    gjc_file_add_field_names(&text, fields, "\"");
    gjc_buffer_add_text(&text, "]}");
    gjc_error_set_details(error, &text);
    return GJC_ERR_MISMATCH;
}
