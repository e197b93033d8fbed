#include "facts.h"

#include <stdio.h>
#include <sys/attr.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>

static int open_file(const char *path, int flags)
{
    const int fd = openat(AT_FDCWD, path, flags, 0644);
    EXPECT(fd >= 0);
    return fd;
}

static int create(const char *path)
{
    return open_file(path, O_RDWR | O_CREAT | O_EXCL);
}

static int set_lock(int fd, short type, off_t start)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = 1});
}

static struct flock find_lock(int fd, off_t start)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = start, .l_len = 1};
    EXPECT(fcntl(fd, F_OFD_GETLK, &range) == 0);
    return range;
}

static uint64_t inode_at(const char *path)
{
    struct stat status;
    return fstatat(AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_ino : 0;
}

static bool takes_note(int queue, uint32_t note)
{
    struct kevent event;
    return kevent(queue, NULL, 0, &event, 1, &(struct timespec){.tv_sec = 1}) == 1 && (event.fflags & note);
}

static void the_volume_is_local(void)
{
    struct statfs volume;
    EXPECT(statfs(".", &volume) == 0 && (volume.f_flags & MNT_LOCAL));
    EXPECT(strcmp(volume.f_fstypename, "apfs") == 0 || strcmp(volume.f_fstypename, "hfs") == 0);
}

static void the_mark_sticks(void)
{
    const int fd = create("a");
    struct stat status;
    EXPECT(fchmod(fd, 01644) == 0 && write(fd, "x", 1) == 1 && fstat(fd, &status) == 0 &&
           (status.st_mode & 07777) == 01644);
}

static void a_byte_lock_shows_until_the_last_close(void)
{
    const int holder = create("a");
    const int copy = fcntl(holder, F_DUPFD, 0);
    const int other = open_file("a", O_RDONLY);
    EXPECT(set_lock(holder, F_WRLCK, 7) == 0 && close(holder) == 0);
    EXPECT(find_lock(other, 7).l_type == F_WRLCK && find_lock(other, 7).l_len == 1);
    EXPECT(close(copy) == 0 && find_lock(other, 7).l_type == F_UNLCK);
}

static void flock_and_byte_locks_conflict(void)
{
    const int holder = create("a");
    const int reader = open_file("a", O_RDONLY);
    EXPECT(set_lock(holder, F_WRLCK, 7) == 0);
    EXPECT(flock(reader, LOCK_EX | LOCK_NB) < 0 && flock(reader, LOCK_SH | LOCK_NB) < 0 &&
           flock(holder, LOCK_EX | LOCK_NB) < 0);
    EXPECT(set_lock(holder, F_UNLCK, 7) == 0 && flock(reader, LOCK_EX | LOCK_NB) == 0);
    EXPECT(set_lock(holder, F_RDLCK, 7) < 0 && errno == EAGAIN);
    const struct flock found = find_lock(holder, 7);
    EXPECT(found.l_type == F_WRLCK && found.l_len == 0 && found.l_pid == -1);
}

static void directories_take_byte_locks(void)
{
    struct statfs volume;
    EXPECT(statfs(".", &volume) == 0);
    const char *const directories[] = {"/usr/bin", volume.f_mntonname};
    const off_t offset = (INT64_C(1) << 62) + getpid();
    for (size_t i = 0; i < 2; i++) {
        EXPECT(set_lock(open_file(directories[i], O_RDONLY), F_RDLCK, offset) == 0);
        EXPECT(find_lock(open_file(directories[i], O_RDONLY), offset).l_type == F_RDLCK);
    }
}

static void unlocks_are_posted(void)
{
    const int directory = watch((uintptr_t)open_file(".", O_RDONLY), EVFILT_VNODE, NOTE_FUNLOCK);
    EXPECT(!is_readable(directory, 0) && set_lock(open_file(".", O_RDONLY), F_UNLCK, 0) == 0 &&
           takes_note(directory, NOTE_FUNLOCK));
    const int holder = create("a");
    const int file = watch((uintptr_t)open_file("a", O_EVTONLY), EVFILT_VNODE, NOTE_FUNLOCK);
    EXPECT(set_lock(holder, F_WRLCK, 7) == 0 && close(holder) == 0 && takes_note(file, NOTE_FUNLOCK));
}

static void changes_are_posted(void)
{
    const int directory = watch((uintptr_t)open_file(".", O_EVTONLY), EVFILT_VNODE, NOTE_WRITE);
    const int fd = create("a");
    EXPECT(takes_note(directory, NOTE_WRITE));
    const int file =
        watch((uintptr_t)open_file("a", O_EVTONLY), EVFILT_VNODE, NOTE_WRITE | NOTE_RENAME | NOTE_DELETE);
    EXPECT(write(fd, "x", 1) == 1 && takes_note(file, NOTE_WRITE));
    EXPECT(renameat(AT_FDCWD, "a", AT_FDCWD, "b") == 0 && takes_note(file, NOTE_RENAME) &&
           takes_note(directory, NOTE_WRITE));
    create("c");
    EXPECT(renameat(AT_FDCWD, "c", AT_FDCWD, "b") == 0 && takes_note(file, NOTE_DELETE));
}

static bool volume_claims(uint32_t capability)
{
    struct statfs volume;
    struct attrlist wanted = {.bitmapcount = ATTR_BIT_MAP_COUNT,
                              .volattr = ATTR_VOL_INFO | ATTR_VOL_CAPABILITIES};
    struct {
        uint32_t length;
        vol_capabilities_attr_t has;
    } answer = {0};
    EXPECT(statfs(".", &volume) == 0 &&
           getattrlist(volume.f_mntonname, &wanted, &answer, sizeof answer, 0) == 0);
    return answer.has.capabilities[VOL_CAPABILITIES_INTERFACES] &
           answer.has.valid[VOL_CAPABILITIES_INTERFACES] & capability;
}

static void names_can_be_swapped(void)
{
    create("a");
    create("b");
    const uint64_t a = inode_at("a");
    const uint64_t b = inode_at("b");
    EXPECT(renameatx_np(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_SWAP) == 0 && inode_at("a") == b &&
           inode_at("b") == a);
    EXPECT(volume_claims(VOL_CAP_INT_RENAME_SWAP));
}

static void a_rename_can_refuse_to_replace(void)
{
    create("a");
    create("b");
    EXPECT(renameatx_np(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_EXCL) < 0 && errno == EEXIST);
    EXPECT(renameatx_np(AT_FDCWD, "a", AT_FDCWD, "c", RENAME_EXCL) == 0 &&
           volume_claims(VOL_CAP_INT_RENAME_EXCL));
}

static void files_and_directories_sync_fully(void)
{
    EXPECT(fcntl(create("a"), F_FULLFSYNC) == 0 && fcntl(open_file(".", O_RDONLY), F_FULLFSYNC) == 0);
}

static void the_volume_tells_whether_it_ignores_case(void)
{
    create("caf\xc3\xa9");
    const bool ignores_case = pathconf(".", _PC_CASE_SENSITIVE) == 0;
    EXPECT((inode_at("CAF\xc3\x89") != 0) == ignores_case);
    EXPECT(!ignores_case || inode_at("cafe\xcc\x81") != 0);
}

static void symlinks_and_unreadable_directories_can_be_opened(void)
{
    char target[8];
    EXPECT(mkdirat(AT_FDCWD, "d", 0300) == 0 && symlink("d", "link") == 0);
    EXPECT(freadlink(open_file("link", O_EVTONLY | O_SYMLINK), target, sizeof target) == 1);
    EXPECT(openat(open_file("d", O_SEARCH), "a", O_RDWR | O_CREAT, 0644) >= 0 && chmod("d", 0700) == 0);
    EXPECT(openat(AT_FDCWD, "link/a", O_RDONLY | O_NOFOLLOW_ANY, 0) < 0 && errno == ELOOP);
}

const struct check file_facts[] = {NAMED(the_volume_is_local),
                                   NAMED(the_mark_sticks),
                                   NAMED(a_byte_lock_shows_until_the_last_close),
                                   NAMED(flock_and_byte_locks_conflict),
                                   NAMED(directories_take_byte_locks),
                                   NAMED(unlocks_are_posted),
                                   NAMED(changes_are_posted),
                                   NAMED(names_can_be_swapped),
                                   NAMED(a_rename_can_refuse_to_replace),
                                   NAMED(files_and_directories_sync_fully),
                                   NAMED(the_volume_tells_whether_it_ignores_case),
                                   NAMED(symlinks_and_unreadable_directories_can_be_opened),
                                   {0}};
