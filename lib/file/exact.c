#include "file/exact.h"

#include "base/path.h"
#include "file/identity.h"
#include "file/lookup.h"
#include "file/stage.h"
#include "os/caches.h"
#include "os/mount.h"

static bool looks_unchanged(const gjc_file_facts *expected, const gjc_file_facts *found)
{
    return (expected->known & GJC_FIELD_CTIME) && expected->status.changed_ns == found->status.changed_ns &&
           gjc_os_same_file(&expected->status, &found->status);
}

static gjc_status match(const gjc_file_target *target, const gjc_file_facts *found, gjc_error **error)
{
    if (found->status.links == 0 &&
        gjc_os_is(gjc_file_stat_name(target->directory, target->name, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return gjc_fail(error, GJC_ERR_NOT_FOUND, target->path, "%s has just been removed", target->path);
    return gjc_file_match(&target->expected, found, target->path, error);
}

gjc_status gjc_file_check(const gjc_file_target *target, bool thorough, gjc_os_handle *fd,
                          gjc_file_facts *found, gjc_error **error)
{
    const gjc_file_facts *expected = &target->expected;
    GJC_TRY(
        gjc_file_examine(target->directory, target->name, target->path, target->listed, fd, found, error));
    if (expected->known & GJC_FIELD_PARENT)
        GJC_TRY(gjc_file_add_parent(target->directory, target->path, found, error));
    GJC_TRY(match(target, found, error));
    if ((expected->known & GJC_FIELDS_OF_ORIGIN) && !(expected->known & found->known & GJC_FIELDS_OF_ORIGIN))
        return gjc_fail(
            error, GJC_ERR_UNCERTAIN, target->path,
            "cannot prove that %s is the file that was identified: the system no longer tells its "
            "birth time or generation",
            target->path);
    if (!(expected->known & GJC_FIELD_SHA256) || (!thorough && looks_unchanged(expected, found)))
        return GJC_OK;
    GJC_TRY(gjc_file_add_hash(target->hasher, *fd, target->path, found, error));
    return match(target, found, error);
}

/* Adds to an error where the file has stayed. */
static void note_retained(const gjc_file_target *target, const char *name, gjc_status status,
                          gjc_error **error)
{
    GJC_AUTO_FREE char *retained = error ? gjc_path_sibling(target->path, name) : NULL;
    if (!retained)
        return;
    GJC_AUTO(gjc_error) cause = GJC_TAKE(*error);
    gjc_error_make(error, status, 0, target->path, "%s; what was there could not be put back, and is now %s",
                   gjc_error_message(cause), retained);
    const char *details = gjc_error_details(cause);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_path(&writer, "retainedPath", retained);
    if (details)
        gjc_buffer_format(&writer.text, ",%s", details + 1);
    else
        gjc_json_end_object(&writer);
    gjc_error_set_details(error, &writer.text);
}

/* Moves `from` back to the target's name. If it cannot, *error, which has `status`, is made to say where the
 * file is. Returns the status. */
static gjc_status put_back(const gjc_file_target *target, const char *from, gjc_status status,
                           gjc_error **error)
{
    const gjc_os_result result =
        gjc_file_rename_new(target->directory, from, target->directory, target->name);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        note_retained(target, from, status, error);
    /* Otherwise a power cut could keep the first rename and lose this one. */
    if (result == 0)
        (void)gjc_file_sync_change(target->directory, target->path, 0, NULL);
    return status;
}

/* Sets the inode number to that which a listing gives for `name`. */
static gjc_os_result list_inode(gjc_os_handle directory, const char *name, uint64_t *inode)
{
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list(directory, name, SIZE_MAX, &names);
    if (names.count == 0 || strcmp(names.entries[0].name, name) != 0)
        return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_ABSENT);
    *inode = names.entries[0].inode;
    return 0;
}

/* Proves that `name` is the open file, and that its content is as expected now that no writer can open it by
 * its old name. The open descriptor stands for device, inode and origin, which overlayfs may change in a
 * rename. */
static gjc_status check_moved(const gjc_file_target *target, gjc_os_handle fd, const char *name,
                              gjc_error **error)
{
    gjc_file_facts held = {.known = GJC_FIELD_KIND | GJC_FIELDS_OF_INODE};
    gjc_file_facts moved = held;
    /* A server renames by name, so it may have moved another file than the one that our cache knew by that
     * name. The cache then shows the old file under the new name too. */
    const bool may_be_stale = gjc_os_lookups_are_current(target->directory) <= 0;
    const uint32_t flags = GJC_FILE_NO_SYMLINKS | (may_be_stale ? 0U : GJC_FILE_LOCAL);
    gjc_os_result result = gjc_file_stat_current(target->directory, name, flags, &moved.status);
    if (result == 0)
        result = gjc_os_stat_fd(fd, &held.status);
    if (result == 0 && may_be_stale && gjc_os_answers_from_open_files(target->directory))
        result = list_inode(target->directory, name, &moved.status.inode);
    /* The open file is gone from its server, so it is not the one that was moved. */
    if (gjc_os_is(result, GJC_OS_STALE))
        return gjc_fail(error, GJC_ERR_MISMATCH, target->path, "%s was replaced as it was being moved",
                        target->path);
    if (result < 0)
        return gjc_fail_os(error, result, target->path, "cannot examine %s after moving it", target->path);
    /* Wine tells no device for a file that was renamed through another handle. A rename cannot change it. */
    if (held.status.device == 0)
        held.status.device = moved.status.device;
    GJC_TRY(gjc_file_match(&held, &moved, target->path, error));
    if (may_be_stale) {
        const gjc_file_target reopened = gjc_file_target_aside(target, name);
        GJC_AUTO_FD gjc_os_handle again = -1;
        return gjc_file_check(&reopened, true, &again, &moved, error);
    }
    held.known = GJC_FIELD_LINKS | GJC_FIELD_SIZE | GJC_FIELD_MTIME | GJC_FIELD_MODE;
    if (target->expected.known & GJC_FIELD_SHA256)
        GJC_TRY(gjc_file_add_hash(target->hasher, fd, target->path, &held, error));
    return match(target, &held, error);
}

static gjc_status fail_move(const gjc_file_target *target, gjc_os_handle fd, gjc_os_result result,
                            bool is_unmoved, gjc_error **error)
{
    if (gjc_file_is_held_by_mount(result, target->directory, target->name))
        return gjc_file_fail_mount(error, target->path);
    gjc_os_stat held;
    if (is_unmoved || gjc_file_is_refusal(result) ||
        (gjc_os_stat_fd(fd, &held) == 0 && gjc_file_is_at(target->directory, target->name, &held)))
        return gjc_file_fail_os(error, result, target->path, "cannot move %s", target->path);
    return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, target->path,
                          "cannot tell whether %s was moved", target->path);
}

static gjc_status verify_or_put_back(const gjc_file_target *target, gjc_os_handle fd, const char *name,
                                     gjc_error **error)
{
    const gjc_status status = check_moved(target, fd, name, error);
    return status == GJC_OK ? GJC_OK : put_back(target, name, status, error);
}

gjc_status gjc_file_move_aside(const gjc_file_target *target, gjc_os_handle fd, char *private_name,
                               gjc_error **error)
{
    GJC_TRY(gjc_file_random_name(target->public_name, GJC_FILE_ASIDE, private_name, error));
    /* Nothing has that name, so this needs no rename flag. */
    const gjc_os_result result =
        gjc_os_rename(target->directory, target->name, target->directory, private_name, GJC_OS_REPLACE);
    /* A rename whose answer was lost has happened if that name exists. */
    const gjc_os_result found =
        result < 0 ? gjc_file_stat_name(target->directory, private_name, &(gjc_os_stat){0}) : 0;
    if (found < 0)
        return fail_move(target, fd, result, gjc_os_is(found, GJC_OS_ABSENT), error);
    return verify_or_put_back(target, fd, private_name, error);
}

gjc_status gjc_file_remove_checked(const gjc_file_target *target, gjc_os_handle *fd, gjc_error **error)
{
    char private_name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_move_aside(target, *fd, private_name, error));
    /* Close first: NFS and FUSE rename an open file to a hidden name instead of removing it. */
    gjc_os_close(gjc_take_fd(fd));
    const gjc_os_result result = gjc_os_unlink(target->directory, private_name);
    gjc_os_stat remaining;
    if (result == 0 ||
        (!gjc_file_is_refusal(result) &&
         gjc_os_is(gjc_file_stat_name(target->directory, private_name, &remaining), GJC_OS_ABSENT)))
        return GJC_OK;
    return put_back(target, private_name,
                    gjc_fail_os(error, result, target->path, "cannot remove %s", target->path), error);
}

gjc_status gjc_file_remove(const gjc_file_target *target, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_file_facts found;
    GJC_TRY(gjc_file_check(target, false, &fd, &found, error));
    return gjc_file_remove_checked(target, &fd, error);
}

gjc_file_target gjc_file_target_aside(const gjc_file_target *target, const char *private_name)
{
    gjc_file_target aside = *target;
    aside.name = private_name;
    aside.listed = GJC_OS_TYPE_UNKNOWN;
    /* Whoever moved it compared the origin first, and overlayfs may have changed the birth time since. */
    aside.expected.known &= ~(uint32_t)GJC_FIELD_BIRTH;
    return aside;
}

static gjc_status fail_destination(const gjc_file_target *target, const char *to, gjc_os_result result,
                                   gjc_error **error)
{
    return gjc_file_fail_os(error, result, target->path, "cannot rename %s to %s", target->path, to);
}

/* Links the new name and then removes the old one exactly, since a plain unlink could remove a file that has
 * just taken that name. */
static gjc_status rename_by_link(const gjc_file_target *target, gjc_os_handle *fd, const gjc_os_stat *found,
                                 const char *to, gjc_error **error)
{
    const gjc_os_result result = gjc_file_link(target->directory, target->name, found, target->directory, to);
    if (result < 0)
        return fail_destination(target, to, result, error);
    gjc_file_target linked = *target;
    linked.expected.status.links++;
    gjc_status status = check_moved(&linked, *fd, to, error);
    if (status == GJC_OK)
        status = gjc_file_remove_checked(&linked, fd, error);
    if (status == GJC_OK)
        return GJC_OK;
    /* The link may be all that is left of a file that its owner has unlinked or replaced since. */
    linked.name = to;
    linked.expected.known = GJC_FIELDS_OF_INODE;
    if (gjc_file_stat_name(target->directory, to, &linked.expected.status) < 0 ||
        !gjc_file_is_at(target->directory, target->name, &linked.expected.status) ||
        gjc_file_remove(&linked, NULL) != GJC_OK)
        note_retained(target, to, status, error);
    return status;
}

/* Verifies the file before it reaches `to`. After that, a file that legitimately replaced it would look like
 * a wrong one. */
static gjc_status rename_by_private_name(const gjc_file_target *target, gjc_os_handle *fd, const char *to,
                                         gjc_error **error)
{
    char private_name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_move_aside(target, *fd, private_name, error));
    gjc_os_stat held = {0};
    (void)gjc_os_stat_fd(*fd, &held);
    /* The next step may be a link and an unlink, which a shared mount does badly with an open file. */
    gjc_os_close(gjc_take_fd(fd));
    const gjc_os_result result = gjc_file_rename_new(target->directory, private_name, target->directory, to);
    if (result == 0)
        return GJC_OK;
    /* The answer to a rename that happened may have been lost. */
    if (gjc_os_is(gjc_file_stat_name(target->directory, private_name, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return gjc_file_is_at(target->directory, to, &held) ? GJC_OK
                                                            : fail_move(target, -1, result, false, error);
    return put_back(target, private_name, fail_destination(target, to, result, error), error);
}

static gjc_status rename_exactly(const gjc_file_target *target, const char *to, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_file_facts found;
    GJC_TRY(gjc_file_check(target, false, &fd, &found, error));
    if (strcmp(to, target->public_name) == 0 && strcmp(to, target->name) != 0)
        return rename_by_private_name(target, &fd, to, error);
    const gjc_os_result result =
        gjc_file_rename_by_flag(target->directory, target->name, target->directory, to);
    /* A directory cannot be linked, and an SMB client cannot have a file open by two names. */
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED) &&
        (found.status.type == GJC_OS_TYPE_DIRECTORY || gjc_os_answers_from_open_files(fd)))
        return rename_by_private_name(target, &fd, to, error);
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return rename_by_link(target, &fd, &found.status, to, error);
    if (gjc_os_is(result, GJC_OS_EXISTS))
        return fail_destination(target, to, result, error);
    return result < 0 ? fail_move(target, fd, result, false, error)
                      : verify_or_put_back(target, fd, to, error);
}

/* Unlinks the target or, given `to`, renames it. */
static gjc_status act(const gjc_file_target *target, const char *to, gjc_error **error)
{
    return to ? rename_exactly(target, to, error) : gjc_file_remove(target, error);
}

static bool is_not_there(gjc_status status)
{
    return status == GJC_ERR_NOT_FOUND || status == GJC_ERR_MISMATCH;
}

/* Acts on the file if an interrupted call left it at a private name. Others' files there are left alone. */
static gjc_status resume(const gjc_file_target *target, const char *to, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list_asides(target->directory, target->public_name, &names);
    if (result < 0 && !gjc_os_is(result, GJC_OS_DENIED) && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, target->path, "cannot list the directory of %s", target->path);
    for (size_t i = 0; i < names.count; i++) {
        const gjc_file_target aside = gjc_file_target_aside(target, names.entries[i].name);
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = act(&aside, to, &caught);
        if (!is_not_there(status))
            return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &caught);
    }
    return gjc_fail(error, GJC_ERR_NOT_FOUND, target->path, "no interrupted call has left %s", target->path);
}

static gjc_status act_or_resume(const gjc_file_target *target, const char *to, bool may_resume,
                                gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    GJC_AUTO(gjc_error) resuming = NULL;
    gjc_status status = act(target, to, &caught);
    if (status == GJC_OK)
        return GJC_OK;
    if (!may_resume || !is_not_there(status) || (status = resume(target, to, &resuming)) == GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &caught);
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &resuming);
}

enum action {
    VERIFY,
    UNLINK,
    DETACH,
    RESTORE
};

static gjc_status run(enum action action, const char *path, const gjc_file_identity *identity,
                      const char *aside, uint32_t flags, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle directory = -1;
    GJC_AUTO_HASHER hasher = {0};
    char name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, &directory, name, error));
    gjc_file_target target = {
        directory, name, path, GJC_OS_TYPE_UNKNOWN, name, *gjc_file_identity_facts(identity), &hasher};
    const bool is_pinned = gjc_file_identity_is_pinned(identity);
    /* While the identity pins its file, no other can have its inode number. */
    if (is_pinned)
        target.expected.known &= ~(uint32_t)GJC_FIELDS_OF_ORIGIN;
    if (action == VERIFY) {
        GJC_AUTO_FD gjc_os_handle fd = -1;
        return gjc_file_check(&target, true, &fd, &(gjc_file_facts){0}, error);
    }
    /* NFS and FUSE keep the old name of a pinned file that was moved by a link, hidden, and count it. */
    if (is_pinned && gjc_os_is_local(directory) == 0)
        target.expected.known &= ~(uint32_t)GJC_FIELD_LINKS;
    GJC_AUTO_FREE char *aside_path = NULL;
    if (action == RESTORE) {
        target = gjc_file_target_aside(&target, aside);
        /* A detach by a link that was interrupted has left a second name. */
        target.expected.known &= ~(uint32_t)GJC_FIELD_LINKS;
        aside_path = gjc_path_sibling(path, aside);
        if (!aside_path)
            return gjc_fail_memory(error);
        target.path = aside_path;
    }
    const bool may_resume = !is_pinned && !(flags & GJC_FILE_NO_RESUME);
    GJC_TRY(act_or_resume(&target, action == RESTORE ? name : aside, may_resume, error));
    return gjc_file_sync_change(directory, path, flags, error);
}

gjc_status gjc_file_verify(const char *path, const gjc_file_identity *identity, gjc_error **error)
{
    GJC_REQUIRE(path && identity, error);
    return run(VERIFY, path, identity, NULL, 0, error);
}

gjc_status gjc_file_unlink(const char *path, const gjc_file_identity *identity, uint32_t flags,
                           gjc_error **error)
{
    GJC_REQUIRE(path && identity, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYNC | GJC_FILE_NO_RESUME, error);
    if (gjc_file_identity_facts(identity)->status.type == GJC_OS_TYPE_DIRECTORY)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path,
                        "the identity for %s is a directory's; remove that against a snapshot", path);
    return run(UNLINK, path, identity, NULL, flags, error);
}

static gjc_status run_rename(enum action action, const char *path, const gjc_file_identity *identity,
                             const char *aside, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE_THAT(aside[0], error, "the name to move the file to or from is empty");
    if (!gjc_file_is_name(aside, strlen(aside)))
        return gjc_fail(error, GJC_ERR_INVALID, path,
                        "'%s' must be a name in the directory of %s, with no slash", aside, path);
    return run(action, path, identity, aside, flags, error);
}

gjc_status gjc_file_detach(const char *path, const gjc_file_identity *identity, const char *aside,
                           uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(path && identity && aside, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYNC | GJC_FILE_NO_RESUME, error);
    return run_rename(DETACH, path, identity, aside, flags, error);
}

gjc_status gjc_file_restore(const char *path, const gjc_file_identity *identity, const char *aside,
                            uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(path && identity && aside, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYNC | GJC_FILE_NO_RESUME, error);
    return run_rename(RESTORE, path, identity, aside, flags, error);
}
