/* Comes first in each source that is to see Darwin. It redirects the calls that differ, and forbids what only
 * Linux has. */
#ifndef GJC_TESTS_DARWIN_EMULATION_DARWIN_H
#define GJC_TESTS_DARWIN_EMULATION_DARWIN_H

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"

#undef AT_FDCWD
#undef EOPNOTSUPP
#undef ENOTSUP
#undef O_DIRECTORY
#undef O_NOCTTY
#undef O_NOFOLLOW
#undef PATH_MAX
#define AT_FDCWD DARWIN_AT_FDCWD
#define EOPNOTSUPP DARWIN_EOPNOTSUPP
#define ENOTSUP 95 /* Linux has one number for the two */
#define O_DIRECTORY DARWIN_O_DIRECTORY
#define O_NOCTTY DARWIN_O_NOCTTY
#define O_NOFOLLOW DARWIN_O_NOFOLLOW
#define PATH_MAX 1024

#define stat darwin_stat
#define statfs darwin_statfs
#define close darwin_close
#define dlsym darwin_dlsym
#define dup2 darwin_dup2
#define fchflags darwin_fchflags
#define fchmod darwin_fchmod
#define fcntl darwin_fcntl
#define flock(fd, operation) darwin_flock(fd, operation)
#define fsetxattr darwin_fsetxattr
#define fstat darwin_fstat
#define fstatat darwin_fstatat
#define fstatfs darwin_fstatfs
#define getxattr darwin_getxattr
#define linkat darwin_linkat
#define listxattr darwin_listxattr
#define mkdirat darwin_mkdirat
#define openat darwin_openat
#define pathconf darwin_pathconf
#define pthread_atfork darwin_atfork
#define readlinkat darwin_readlinkat
#define realpath darwin_realpath
#define renameat(...) renameatx_np(__VA_ARGS__, 0)
#define sysctl darwin_sysctl
#define unlinkat darwin_unlinkat
#define vfork darwin_vfork

#undef AT_EMPTY_PATH
#undef F_GETSIG
#undef F_SETSIG
#undef MADV_WIPEONFORK
#undef O_DIRECT
#undef O_NOATIME
#undef O_PATH
#undef O_TMPFILE
#undef P_PIDFD
#pragma GCC poison AT_EMPTY_PATH F_GETSIG F_SETSIG MADV_WIPEONFORK O_DIRECT O_NOATIME O_PATH O_TMPFILE P_PIDFD
#pragma GCC poison syscall pipe2 ppoll dup3 renameat2 statx syncfs fdatasync memrchr sigtimedwait

#endif
