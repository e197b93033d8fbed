#include "file/aside.h"

#include "os/fnv.h"
#include "os/locking.h"

#include <inttypes.h>
#include <stdio.h>

/* Each costs a lookup when a file is missing. */
#define DERIVED_NAMES 8

/* Two that ask for one name at the same moment may both be refused it. */
#define MOST_TRIES (4 * DERIVED_NAMES)

/* The tickets of lock waiters, which may be on the same directory, lie below this. */
#define FIRST_OFFSET (INT64_C(1) << 62)

/* The number of the first derived name. It depends on the public name, so that two spellings of that never
 * give one private name with two reservations, and on no device, which a reboot may renumber. */
static uint64_t first_number(const gjc_file_target *target, bool by_inode)
{
    const gjc_file_facts *facts = &target->expected;
    uint64_t hash = gjc_fnv(GJC_FNV_START, target->public_name, strlen(target->public_name));
    hash = by_inode ? gjc_fnv(hash, &facts->status.inode, sizeof facts->status.inode)
                    : gjc_fnv(hash, facts->sha256, strlen(facts->sha256));
    return hash * DERIVED_NAMES;
}

static void set_number(char name[GJC_FILE_NAME_SIZE], size_t prefix, uint64_t number)
{
    snprintf(name + prefix, GJC_FILE_NAME_SIZE - prefix, "-%016" PRIx64, number);
}

/* A directory takes only shared locks, so each holds its own before it looks for another's. Gives 0, -EAGAIN
 * if another has the name, -ENOTSUP if we cannot tell, or another -errno. Clear the aside even then. */
static int reserve(gjc_file_aside *aside, int directory, uint64_t number)
{
    const int local = gjc_os_is_local(directory);
    if (local <= 0)
        return local < 0 ? local : -ENOTSUP;
    const int fd = gjc_os_open(directory, ".", GJC_OS_DIRECTORY, 0);
    if (fd < 0)
        return fd == -EACCES ? -ENOTSUP : fd;
    aside->directory = fd;
    aside->offset = FIRST_OFFSET + (int64_t)(number % (uint64_t)(FIRST_OFFSET / 2));
    int result = gjc_os_hold_offset(fd, aside->offset);
    if (result == 0)
        result = gjc_os_find_offset(fd, aside->offset, aside->offset + 1, &(int64_t){0});
    return result == 1 ? -EAGAIN : result == -EBUSY ? -ENOTSUP : result;
}

/* Completes the name, whose fixed part is set. Gives what reserve() does. */
static int reserve_vacant(gjc_file_aside *aside, const gjc_file_target *target)
{
    const size_t prefix = strlen(aside->name);
    const uint64_t first = first_number(target, target->expected.known & GJC_FIELD_INODE);
    for (unsigned tries = 0; tries < MOST_TRIES; tries++) {
        const uint64_t number = first + tries % DERIVED_NAMES;
        set_number(aside->name, prefix, number);
        int result = reserve(aside, target->directory, number);
        if (result == 0) {
            result = gjc_os_stat_link(target->directory, aside->name, &(gjc_os_stat){0});
            if (result == -ENOENT)
                return 0;
        }
        gjc_file_aside_clear(aside);
        if (result != 0 && result != -EAGAIN)
            return result;
    }
    return -EAGAIN;
}

gjc_status gjc_file_aside_choose(gjc_file_aside *aside, const gjc_file_target *target,
                                 enum gjc_file_naming naming, gjc_error **error)
{
    int result = -ENOTSUP;
    if (naming == GJC_NAMING_DERIVED) {
        GJC_TRY(gjc_file_private_name(target->public_name, GJC_FILE_ASIDE, false, aside->name, error));
        result = reserve_vacant(aside, target);
    }
    if (result == -ENOTSUP)
        return gjc_file_private_name(target->public_name, GJC_FILE_ASIDE, true, aside->name, error);
    if (result == -EAGAIN)
        return gjc_fail(
            error, GJC_ERR_CONFLICT, target->path,
            "cannot move %s: %d other calls are moving it, or have left files at its private names",
            target->path, DERIVED_NAMES);
    return result < 0 ? gjc_fail_os(error, result, target->path, "cannot reserve a private name for %s",
                                    target->path)
                      : GJC_OK;
}

void gjc_file_aside_clear(gjc_file_aside *aside)
{
    if (aside->offset == 0)
        return;
    /* Closing alone would leave the lock to a child that was forked meanwhile. */
    (void)gjc_os_drop_offset(aside->directory, aside->offset);
    gjc_os_close(aside->directory);
    aside->offset = 0;
}

/* Gives 1 if removers take derived names here, 0 if they take random ones, or -errno. */
static int can_reserve(int directory)
{
    GJC_AUTO_ASIDE trial = {0};
    const int result = reserve(&trial, directory, 0);
    return result == 0 || result == -EAGAIN ? 1 : result == -ENOTSUP ? 0 : result;
}

/* A tree's removal may be begun by identity and finished by content, or the other way round. */
static int look_up(const gjc_file_target *target, char name[GJC_FILE_NAME_SIZE], gjc_buffer *names)
{
    const size_t prefix = strlen(name);
    for (unsigned i = 0; i < 2 * DERIVED_NAMES; i++) {
        set_number(name, prefix, first_number(target, i < DERIVED_NAMES) + i % DERIVED_NAMES);
        const int result = gjc_os_stat_link(target->directory, name, &(gjc_os_stat){0});
        if (result == 0)
            gjc_buffer_add(names, name, strlen(name) + 1);
        else if (result != -ENOENT)
            return result;
    }
    return 0;
}

static int list(int directory, const char *prefix, gjc_buffer *names)
{
    GJC_AUTO_NAMES listed = {0};
    const int result = gjc_file_list(directory, prefix, SIZE_MAX, &listed);
    for (size_t i = 0; i < listed.count; i++) {
        const char *name = listed.entries[i].name;
        if (gjc_file_private_prefix(name, GJC_FILE_ASIDE) == strlen(prefix))
            gjc_buffer_add(names, name, strlen(name) + 1);
    }
    return result;
}

gjc_status gjc_file_aside_find(const gjc_file_target *target, gjc_buffer *names, gjc_error **error)
{
    char prefix[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_private_name(target->public_name, GJC_FILE_ASIDE, false, prefix, error));
    int result = can_reserve(target->directory);
    if (result >= 0)
        result = result ? look_up(target, prefix, names) : list(target->directory, prefix, names);
    if (result < 0 && result != -EACCES && result != -ENOENT)
        return gjc_fail_os(error, result, target->path, "cannot search the directory of %s", target->path);
    return names->failed ? gjc_fail_memory(error) : GJC_OK;
}
