#include "support/replaying.h"

#include "support/test.h"

#include <dirent.h>
#include <limits.h>
#include <sys/syscall.h>

static bool skips_syncs;

void skip_syncs(void)
{
    skips_syncs = true;
}

int fsync(int fd)
{
    return skips_syncs ? 0 : (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return skips_syncs ? 0 : (int)syscall(SYS_fdatasync, fildes);
}

static char memory[] = "/dev/shm/gjc-test-XXXXXX";
static pid_t memory_owner;

static void leave_memory(void)
{
    if (getpid() == memory_owner)
        remove_tree(memory);
}

void work_in_memory(void)
{
    if (!mkdtemp(memory))
        return;
    memory_owner = getpid();
    CHECK(atexit(leave_memory) == 0 && chdir(memory) == 0);
}

static void copy_entry(int from_directory, const char *from, int to_directory, const char *to)
{
    struct stat status;
    const int source = openat(from_directory, from, O_RDONLY | O_CLOEXEC);
    CHECK(source >= 0 && fstat(source, &status) == 0);
    const bool is_directory = S_ISDIR(status.st_mode);
    CHECK(!is_directory || mkdirat(to_directory, to, 0700) == 0);
    const int copy =
        openat(to_directory, to, O_CLOEXEC | (is_directory ? O_RDONLY : O_WRONLY | O_CREAT), 0600);
    CHECK(copy >= 0 && fchmod(copy, status.st_mode & 07777) == 0);
    if (is_directory) {
        DIR *listing = fdopendir(source);
        CHECK(listing);
        for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                copy_entry(source, entry->d_name, copy, entry->d_name);
        closedir(listing);
    } else {
        char content[PIPE_BUF];
        CHECK(read(source, content, sizeof content) == status.st_size);
        CHECK(write(copy, content, (size_t)status.st_size) == status.st_size);
        close(source);
    }
    close(copy);
}

void copy_tree(const char *from, const char *to)
{
    remove_tree(to);
    copy_entry(AT_FDCWD, from, AT_FDCWD, to);
}
