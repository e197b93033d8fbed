/* Holds, guards and slots are locks on single bytes. Nobody else may read a locked range, so they lie far
 * beyond any content. The only way to test a lock is to take it for a moment. */
#include "os/holders.h"

#include "os/slots.h"
#include "os/windows/file.h"

#include <inttypes.h>
#include <stdio.h>

#define HOLD (UINT64_C(1) << 61)
#define GUARD (HOLD + 2)
#define SLOT_MUTEX (HOLD + 4)
#define FIRST_SLOT (UINT64_C(1) << 62)

#define HOLD_TRIES 3
#define SLOT_MUTEX_WAIT_NS (100 * GJC_WIN_MILLISECOND)
#define OBJECT_NAME_SIZE 80

static gjc_os_result lock_byte(const char *call, gjc_os_handle file, uint64_t offset, bool is_shared)
{
    OVERLAPPED start = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (is_shared ? 0U : LOCKFILE_EXCLUSIVE_LOCK);
    const gjc_os_result result =
        GJC_WIN_CALL(call, NULL, LockFileEx(gjc_win_handle(file), flags, 0, 1, 0, &start));
    return gjc_win_is_missing(result) ? GJC_OS_FAILURE(GJC_OS_UNSUPPORTED) : result;
}

/* The seam cannot fail it, since a test's lock would then stay. */
static gjc_os_result unlock_byte(const char *call, gjc_os_handle file, uint64_t offset)
{
    (void)gjc_win_may_call(call, NULL);
    const bool is_unlocked = UnlockFile(gjc_win_handle(file), (DWORD)offset, (DWORD)(offset >> 32), 1, 0);
    return is_unlocked || GetLastError() == ERROR_NOT_LOCKED ? 0 : gjc_win_last_failure();
}

/* Gives 1 if a lock of that kind would be refused, else 0. */
static gjc_os_result test_byte(const char *call, gjc_os_handle file, uint64_t offset, bool is_shared)
{
    const gjc_os_result result = lock_byte(call, file, offset, is_shared);
    return result == 0                            ? unlock_byte("end_test", file, offset)
           : gjc_os_is(result, GJC_OS_WOULD_WAIT) ? 1
                                                  : result;
}

gjc_os_result gjc_os_hold_file(gjc_os_handle file)
{
    /* Somebody may be testing it. */
    for (int tries = 1;; tries++) {
        const gjc_os_result result = lock_byte("lock_file", file, HOLD, false);
        if (!gjc_os_is(result, GJC_OS_WOULD_WAIT) || tries == HOLD_TRIES)
            return result;
        SwitchToThread();
    }
}

/* Testers share the byte, so none takes another for the holder. */
gjc_os_result gjc_os_file_is_held(gjc_os_handle file)
{
    return test_byte("file_is_locked", file, HOLD, true);
}

gjc_os_result gjc_os_set_holder_mark(gjc_os_handle file, bool is_marked)
{
    return gjc_win_change_attributes(file, FILE_ATTRIBUTE_SYSTEM, is_marked ? FILE_ATTRIBUTE_SYSTEM : 0);
}

bool gjc_os_has_holder_mark(const gjc_os_stat *status)
{
    return status->mode & GJC_WIN_MARK;
}

static void name_object(const gjc_os_stat *directory, enum gjc_os_file_lock kind, char name[OBJECT_NAME_SIZE])
{
    snprintf(name, OBJECT_NAME_SIZE, "Global\\gjc-directory-%" PRIx64 "-%" PRIx64 "-%s", directory->device,
             directory->inode, kind == GJC_OS_SHARED ? "shared" : "exclusive");
}

/* A directory has no bytes to lock. Its lock is a named event, which exists while anyone has a handle to it.
 * Each taker makes the event of its own kind, and gives way if the other kind's exists. */
static gjc_os_result lock_directory(gjc_os_handle directory, enum gjc_os_file_lock kind)
{
    gjc_os_stat status;
    SECURITY_DESCRIPTOR open_to_all;
    char name[OBJECT_NAME_SIZE];
    const gjc_os_result result = gjc_win_identify(directory, &status);
    if (result < 0)
        return result;
    InitializeSecurityDescriptor(&open_to_all, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(&open_to_all, TRUE, NULL, FALSE);
    SECURITY_ATTRIBUTES security = {sizeof security, &open_to_all, FALSE};
    name_object(&status, kind, name);
    const gjc_os_handle own =
        GJC_WIN_MAKE("lock_directory", NULL, CreateEventA(&security, TRUE, FALSE, name));
    if (own < 0)
        return own;
    const bool is_second = kind == GJC_OS_EXCLUSIVE && GetLastError() == ERROR_ALREADY_EXISTS;
    name_object(&status, kind == GJC_OS_SHARED ? GJC_OS_EXCLUSIVE : GJC_OS_SHARED, name);
    const gjc_os_handle other = GJC_WIN_MAKE("lock_directory", NULL, OpenEventA(SYNCHRONIZE, FALSE, name));
    gjc_os_close(other);
    if (!is_second && gjc_os_is(other, GJC_OS_ABSENT))
        return gjc_win_keep(directory, own);
    gjc_os_close(own);
    return is_second || other >= 0 ? GJC_OS_FAILURE(GJC_OS_WOULD_WAIT) : other;
}

gjc_os_result gjc_os_lock_file(gjc_os_handle file, enum gjc_os_file_lock kind)
{
    const gjc_os_result type = gjc_win_type_of(file, &(DWORD){0});
    if (kind != GJC_OS_UNLOCKED)
        return type < 0 ? type
               : type == GJC_OS_TYPE_DIRECTORY
                   ? lock_directory(file, kind)
                   : lock_byte("lock_whole_file", file, GUARD, kind == GJC_OS_SHARED);
    gjc_os_close(gjc_win_take_kept(file));
    return type == GJC_OS_TYPE_DIRECTORY ? 0 : unlock_byte("unlock_whole_file", file, GUARD);
}

gjc_os_result gjc_os_guard_file(gjc_os_handle file)
{
    return gjc_os_lock_file(file, GJC_OS_EXCLUSIVE);
}

void gjc_os_unguard_file(gjc_os_handle file)
{
    (void)gjc_os_lock_file(file, GJC_OS_UNLOCKED);
}

/* No other process shares a lock, so none needs to be told. */
gjc_os_result gjc_os_flag_as_released(gjc_os_handle file)
{
    (void)file;
    return 0;
}

gjc_os_result gjc_os_is_flagged_as_released(gjc_os_handle file)
{
    (void)file;
    return 0;
}

/* gjc takes no guard, but it removes a file through a handle that does not share writing. So a handle that
 * may write keeps it out, and cannot be had while gjc is at work. */
gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const unsigned flags = GJC_OS_WRITE | GJC_OS_NOFOLLOW | GJC_OS_AT_ONCE;
    const gjc_os_handle writer = gjc_os_private_open(extra, removal->directory, removal->name, flags, 0);
    if (gjc_os_is(writer, GJC_OS_WOULD_WAIT) || gjc_os_is(writer, GJC_OS_ABSENT))
        return writer;
    if (removal->file < 0)
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    return writer < 0 && !gjc_os_is(writer, GJC_OS_DENIED) ? writer : gjc_os_guard_file(removal->file);
}

/* Takers and testers of slots go one at a time, so that none mistakes a test for a holder. Behind a process
 * that is suspended while it has this mutex they go on without it, and a free slot may then seem taken. */
static bool take_slot_mutex(gjc_os_handle file)
{
    for (gjc_win_retries retries = {.limit_ns = SLOT_MUTEX_WAIT_NS};;) {
        const gjc_os_result result = lock_byte("take_slot_mutex", file, SLOT_MUTEX, false);
        if (!gjc_os_is(result, GJC_OS_WOULD_WAIT) || !gjc_win_pause(&retries))
            return result == 0;
    }
}

static gjc_os_result release_slot_mutex(gjc_os_handle file, bool has_mutex, gjc_os_result result)
{
    if (has_mutex)
        (void)unlock_byte("release_slot_mutex", file, SLOT_MUTEX);
    return result;
}

gjc_os_result gjc_os_slot_take(gjc_os_handle file, uint64_t slot, bool is_shared)
{
    gjc_os_result result = lock_byte("take_slot", file, FIRST_SLOT + slot, is_shared);
    if (gjc_os_is(result, GJC_OS_WOULD_WAIT)) {
        const bool has_mutex = take_slot_mutex(file);
        result =
            release_slot_mutex(file, has_mutex, lock_byte("take_slot", file, FIRST_SLOT + slot, is_shared));
    }
    return result == 0 ? 1 : gjc_os_is(result, GJC_OS_WOULD_WAIT) ? 0 : result;
}

void gjc_os_slot_release(gjc_os_handle file, uint64_t slot)
{
    (void)unlock_byte("release_slot", file, FIRST_SLOT + slot);
}

gjc_os_result gjc_os_slot_is_taken(gjc_os_handle file, uint64_t slot, uint64_t *end)
{
    const bool has_mutex = take_slot_mutex(file);
    const gjc_os_result result =
        release_slot_mutex(file, has_mutex, test_byte("test_slot", file, FIRST_SLOT + slot, false));
    if (result == 1)
        *end = slot + 1;
    return result;
}
