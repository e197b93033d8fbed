/* The Darwin calls that the emulation provides, with Darwin's constants and layouts. layout.c holds them to
 * the real headers. What POSIX defines keeps Linux's values, but for the flags that would collide. */
#ifndef GJC_TESTS_DARWIN_EMULATION_CALLS_H
#define GJC_TESTS_DARWIN_EMULATION_CALLS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>

#include <pthread.h>

#define DARWIN_AT_FDCWD (-2)
#define DARWIN_O_NOFOLLOW 0x100
#define DARWIN_O_NOCTTY 0x20000
#define DARWIN_O_DIRECTORY 0x100000
#define O_EVTONLY 0x8000
#define O_SYMLINK 0x200000
#define O_NOFOLLOW_ANY 0x20000000
#define O_SEARCH (0x40000000 | DARWIN_O_DIRECTORY)
#define FWRITE 2
#define F_NOCACHE 48
#define F_GETPATH 50
#define F_FULLFSYNC 51
#define RENAME_SWAP 2
#define RENAME_EXCL 4
#define EFTYPE 79
#define ENOATTR 93
#define DARWIN_EOPNOTSUPP 102
#define _PC_CASE_SENSITIVE 11 /* NOLINT */
#define UF_NODUMP 1
#define UF_IMMUTABLE 2
#define UF_APPEND 4
#define UF_HIDDEN 0x8000
#define SF_IMMUTABLE 0x20000
#define SF_APPEND 0x40000
#define SF_NOUNLINK 0x100000
#define MNT_LOCAL 0x1000
#define XATTR_NOFOLLOW 1
#define ACL_TYPE_EXTENDED 0x100

/* These two have Darwin's members, but not its layout. */
struct darwin_stat {
    int32_t st_dev;
    uint16_t st_mode, st_nlink;
    uint64_t st_ino;
    uint32_t st_uid, st_gid, st_flags;
    struct timespec st_mtimespec, st_ctimespec, st_birthtimespec;
    int64_t st_size;
};

struct darwin_statfs {
    int32_t f_fsid[2];
    uint32_t f_flags;
    char f_fstypename[16];
    char f_mntonname[1024];
};

#define ATTR_BIT_MAP_COUNT 5
#define ATTR_VOL_INFO 0x80000000
#define ATTR_VOL_CAPABILITIES 0x20000
#define VOL_CAPABILITIES_INTERFACES 1
#define VOL_CAP_INT_RENAME_SWAP 0x40000
#define VOL_CAP_INT_RENAME_EXCL 0x80000

struct attrlist {
    uint16_t bitmapcount, reserved;
    uint32_t commonattr, volattr, dirattr, fileattr, forkattr;
};

typedef struct {
    uint32_t capabilities[4], valid[4];
} vol_capabilities_attr_t;

typedef struct darwin_acl *acl_t;

int darwin_openat(int directory, const char *path, int flags, mode_t mode);
int darwin_close(int fd);
int darwin_dup2(int fd, int number);
int darwin_fcntl(int fd, int command, ...);
int darwin_flock(int fd, int operation);
int darwin_fstat(int fd, struct darwin_stat *status);
int darwin_fstatat(int directory, const char *path, struct darwin_stat *status, int flags);
int darwin_fstatfs(int fd, struct darwin_statfs *volume);
int darwin_statfs(const char *path, struct darwin_statfs *volume);
long darwin_pathconf(const char *path, int name);
int darwin_fchmod(int fd, mode_t mode);
int darwin_mkdirat(int directory, const char *path, mode_t mode);
int darwin_unlinkat(int directory, const char *path, int flags);
int darwin_linkat(int from_directory, const char *from, int to_directory, const char *to, int flags);
ssize_t darwin_readlinkat(int directory, const char *path, char *target, size_t size);
char *darwin_realpath(const char *path, char *resolved);
int renameatx_np(int from_directory, const char *from, int to_directory, const char *to, unsigned flags);
ssize_t freadlink(int fd, char *target, size_t size);
int getattrlist(const char *path, void *wanted, void *answer, size_t size, unsigned options);
int darwin_fchflags(int fd, uint32_t flags);
ssize_t darwin_listxattr(const char *path, char *names, size_t size, int options);
ssize_t darwin_getxattr(const char *path, const char *name, void *value, size_t size, uint32_t position,
                        int options);
int darwin_fsetxattr(int fd, const char *name, const void *value, size_t size, uint32_t position,
                     int options);
acl_t acl_get_link_np(const char *path, int type);
acl_t acl_get_fd_np(int fd, int type);
acl_t acl_init(int count);
int acl_set_fd_np(int fd, acl_t list, int type);
int acl_free(void *list);

#define EVFILT_READ (-1)
#define EVFILT_VNODE (-4)
#define EVFILT_PROC (-5)
#define EVFILT_TIMER (-7)
#define EVFILT_USER (-10)
#define EV_ADD 1
#define EV_DELETE 2
#define EV_ONESHOT 0x10
#define EV_CLEAR 0x20
#define NOTE_DELETE 1
#define NOTE_WRITE 2
#define NOTE_EXTEND 4
#define NOTE_ATTRIB 8
#define NOTE_LINK 0x10
#define NOTE_RENAME 0x20
#define NOTE_REVOKE 0x40
#define NOTE_FUNLOCK 0x100
#define NOTE_EXIT 0x80000000
#define NOTE_FORK 0x40000000
#define NOTE_TRIGGER 0x1000000
#define NOTE_NSECONDS 4
#define NOTE_MACH_CONTINUOUS_TIME 0x80

struct kevent {
    uintptr_t ident;
    int16_t filter;
    uint16_t flags;
    uint32_t fflags;
    intptr_t data;
    void *udata;
};

int kqueue(void);
int kevent(int fd, const struct kevent *changes, int change_count, struct kevent *events, int room,
           const struct timespec *timeout);

#define CTL_KERN 1
#define KERN_PROC 14
#define KERN_PROC_ALL 0
#define KERN_PROC_PID 1
#define KERN_PROCARGS2 49
#define MAXCOMLEN 16
#define SRUN 2
#define SSTOP 4
#define SZOMB 5
#define P_TRACED 0x800
#define P_EXEC 0x4000

struct extern_proc {
    struct timeval p_starttime;
    char unused_1[16];
    int p_flag;
    char p_stat;
    pid_t p_pid;
    pid_t p_oppid;
    char unused_2[195];
    char p_comm[MAXCOMLEN + 1];
    char unused_3[36];
};

struct kinfo_proc {
    struct extern_proc kp_proc;
    struct {
        char unused_1[120];
        struct {
            int32_t cr_ref;
            uid_t cr_uid;
        } e_ucred;
        char unused_2[136];
        pid_t e_ppid, e_pgid;
        char unused_3[80];
    } kp_eproc;
};

#define PROC_PIDLISTFDS 1
#define PROC_PIDREGIONPATHINFO 8
#define PROC_PIDVNODEPATHINFO 9
#define PROC_PIDFDVNODEPATHINFO 2
#define PROC_PIDFDPIPEINFO 6
#define PROC_PIDPATHINFO_MAXSIZE 4096
#define PROX_FDTYPE_VNODE 1
#define PROX_FDTYPE_SOCKET 2
#define PROX_FDTYPE_PIPE 6

struct proc_fdinfo {
    int32_t proc_fd;
    uint32_t proc_fdtype;
};

struct proc_fileinfo {
    uint32_t fi_openflags;
    char unused[20];
};

struct vinfo_stat {
    uint32_t vst_dev;
    uint16_t vst_mode, vst_nlink;
    uint64_t vst_ino;
    uint32_t vst_uid, vst_gid;
    int64_t unused_1[2];
    int64_t vst_mtime, vst_mtimensec, vst_ctime, vst_ctimensec, vst_birthtime, vst_birthtimensec, vst_size;
    int64_t unused_2[5];
};

struct vnode_info_path {
    struct {
        struct vinfo_stat vi_stat;
        char unused[16];
    } vip_vi;
    char vip_path[1024];
};

struct vnode_fdinfowithpath {
    struct proc_fileinfo pfi;
    struct vnode_info_path pvip;
};

struct pipe_fdinfo {
    struct proc_fileinfo pfi;
    struct {
        struct vinfo_stat pipe_stat;
        uint64_t pipe_handle;
        char unused[16];
    } pipeinfo;
};

struct proc_regionwithpathinfo {
    char unused[96];
    struct vnode_info_path prp_vip;
};

struct proc_vnodepathinfo {
    struct vnode_info_path pvi_cdir, pvi_rdir;
};

typedef struct {
    unsigned val[8];
} audit_token_t;

int darwin_sysctl(int *name, unsigned length, void *value, size_t *size, void *new_value, size_t new_size);
int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size);
int proc_pidinfo(int pid, int flavour, uint64_t argument, void *answer, int size);
int proc_pidfdinfo(int pid, int fd, int flavour, void *answer, int size);
int proc_pidpath(int pid, void *path, uint32_t size);
int proc_listallpids(void *pids, int size);
int gethostuuid(unsigned char id[16], const struct timespec *timeout);
char ***_NSGetEnviron(void);         /* NOLINT */
void *_NSGetMachExecuteHeader(void); /* NOLINT */
void *darwin_dlsym(void *library, const char *name);
pid_t darwin_vfork(void);
int darwin_atfork(void (*prepare)(void), void (*in_parent)(void), void (*in_child)(void));
int pthread_cond_timedwait_relative_np(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                       const struct timespec *timeout);

#endif
