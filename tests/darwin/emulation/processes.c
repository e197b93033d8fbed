/* sysctl() and libproc, on /proc. A rule that names no source is assumed. */
#include "inside.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define BOOT_TIME 1700000000
#define NOT_EXECUTED 0x40 /* Linux's PF_FORKNOEXEC */
#define FLAVOUR_VERSION 17
#define FLAVOUR_COALITION 20
#define WAS_FLOCKED 0x4000
#define MOST_NUMBERS 16384
#define ARGUMENTS_SIZE (1 << 20)

/* The tests run the library on small stacks. The analyser does not know this attribute.
 * NOLINTBEGIN(clang-analyzer-unix.Malloc) */
#define ALLOCATED __attribute__((cleanup(free_at)))
static void free_at(void *block)
{
    free(*(void **)block);
}

/* A coalition is inherited and cannot be left, as is this limit, which Linux ignores. */
__attribute__((constructor)) static void join_coalition(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY)
        setrlimit(RLIMIT_LOCKS, &(struct rlimit){(rlim_t)getpid() + 1, (rlim_t)getpid() + 1});
}

/* A field of the stat file, numbered as in proc(5). */
static unsigned long long field(const char *line, int number)
{
    const char *at = strrchr(line, ')');
    for (int i = 2; at && i < number; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

/* Writes the numbers that are the names in a directory, and gives how many fit; or -1. */
static int list_numbers(const char *directory, int *numbers, int room)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return -1;
    int count = 0;
    for (const struct dirent *entry; count < room && (entry = readdir(listing));)
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            numbers[count++] = (int)strtol(entry->d_name, NULL, 10);
    closedir(listing);
    return count;
}

/* The first thread may have left while others run, which Darwin does not show. */
static char state_of(int pid, const char *line)
{
    const char state = strrchr(line, ')')[2];
    char text[1024];
    int threads[2];
    (void)snprintf(text, sizeof text, "/proc/%d/task", pid);
    if (!strchr("ZX", state) || field(line, 20) == 1)
        return state;
    const bool is_read =
        list_numbers(text, threads, 2) == 2 && read_text(text, sizeof text, "/proc/%d/stat", threads[1]) > 0;
    return is_read && strrchr(text, ')')[2] == 'T' ? 'T' : 'R';
}

static bool describe(int pid, struct kinfo_proc *process)
{
    char line[1024];
    char status[1024];
    if (read_text(line, sizeof line, "/proc/%d/stat", pid) <= 0 || field(line, 20) == 0 ||
        read_text(status, sizeof status, "/proc/%d/status", pid) <= 0 ||
        strtol(strstr(status, "\nTgid:") + 6, NULL, 10) != pid)
        return false;
    const char *name = strchr(line, '(') + 1;
    const char *end = strrchr(line, ')');
    const char state = state_of(pid, line);
    const unsigned long long ticks = field(line, 22);
    *process = (struct kinfo_proc){
        .kp_proc = {.p_starttime = {BOOT_TIME + (time_t)(ticks / 100), (suseconds_t)(ticks % 100 * 10000)},
                    .p_flag = (field(line, 9) & NOT_EXECUTED ? 0 : P_EXEC) | (state == 't' ? P_TRACED : 0),
                    .p_stat = (char)(strchr("ZX", state)   ? SZOMB
                                     : strchr("Tt", state) ? SSTOP
                                                           : SRUN),
                    .p_pid = pid},
        .kp_eproc = {.e_ucred.cr_uid = (uid_t)strtoul(strchr(strstr(status, "\nUid:") + 6, '\t'), NULL, 10),
                     .e_ppid = (pid_t)field(line, 4),
                     .e_pgid = (pid_t)field(line, 5)}};
    /* mach_process.c: a debugger becomes the parent of what it attaches to. */
    const pid_t debugger = (pid_t)strtol(strstr(status, "\nTracerPid:") + 11, NULL, 10);
    if (debugger) {
        process->kp_proc.p_flag |= P_TRACED;
        process->kp_proc.p_oppid = process->kp_eproc.e_ppid;
        process->kp_eproc.e_ppid = debugger;
    }
    (void)snprintf(process->kp_proc.p_comm, sizeof process->kp_proc.p_comm, "%.*s", (int)(end - name), name);
    return true;
}

int proc_listallpids(void *pids, int size)
{
    return list_numbers("/proc", pids, size / (int)sizeof(int));
}

static int describe_all(struct kinfo_proc *processes, size_t *size)
{
    ALLOCATED int *pids = malloc(MOST_NUMBERS * sizeof *pids);
    const int count = pids ? proc_listallpids(pids, MOST_NUMBERS * sizeof *pids) : -1;
    if (count < 0)
        return -1;
    size_t used = 0;
    /* The newest comes first. */
    for (int i = count; processes && i-- > 0;) {
        if ((used + 1) * sizeof *processes > *size)
            return fail(ENOMEM);
        used += describe(pids[i], &processes[used]);
    }
    *size = (processes ? used : (size_t)count) * sizeof *processes;
    return 0;
}

static int give(const void *data, size_t length, void *value, size_t *size)
{
    if (value && length > *size)
        return fail(ENOMEM);
    if (value)
        memcpy(value, data, length);
    *size = length;
    return 0;
}

static int give_arguments(int pid, void *value, size_t *size)
{
    ALLOCATED char *block = calloc(1, ARGUMENTS_SIZE);
    if (!block)
        return -1;
    char *path = block + sizeof(int);
    if (proc_pidpath(pid, path, PROC_PIDPATHINFO_MAXSIZE) <= 0)
        return fail(EINVAL);
    /* kern_exec.c: the path is padded to the size of a pointer. */
    char *arguments = path + (strlen(path) / 8 + 1) * 8;
    const ssize_t length = read_text(arguments, ARGUMENTS_SIZE / 2, "/proc/%d/cmdline", pid);
    if (length <= 0)
        return fail(EINVAL);
    int count = 0;
    for (ssize_t i = 0; i < length; i++)
        count += !arguments[i];
    memcpy(block, &count, sizeof count);
    const char *end = stpcpy(arguments + length, "VARIABLE=value") + 1;
    return give(block, (size_t)(end - block), value, size);
}

int darwin_sysctl(int *name, unsigned length, void *value, size_t *size, void *new_value,
                  size_t new_size) /* NOLINT */
{
    struct kinfo_proc process;
    if (new_value || new_size || length < 3 || name[0] != CTL_KERN)
        return fail(EINVAL);
    if (name[1] == KERN_PROCARGS2)
        return give_arguments(name[2], value, size);
    if (name[2] == KERN_PROC_ALL)
        return describe_all(value, size);
    /* A pid that nobody has gives an empty answer. */
    errno = 0;
    const bool is_found = describe(name[3], &process);
    return !is_found && errno == EMFILE ? -1 : give(&process, is_found ? sizeof process : 0, value, size);
}

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size)
{
    char boot[37];
    if (new_value || new_size)
        return fail(EPERM);
    if (strcmp(name, "kern.hv_vmm_present") == 0)
        return give(&(int){is_switched("virtual")}, sizeof(int), value, size);
    if (strcmp(name, "kern.boottime") == 0)
        return give(&(struct timeval){BOOT_TIME, 0}, sizeof(struct timeval), value, size);
    if (strcmp(name, "kern.bootsessionuuid") != 0 ||
        read_text(boot, sizeof boot, "/proc/sys/kernel/random/boot_id") < 0)
        return fail(ENOENT);
    for (char *digit = boot; *digit; digit++)
        *digit = (char)(*digit >= 'a' ? *digit - ('a' - 'A') : *digit);
    return give(boot, sizeof boot, value, size);
}

/* libproc gives 0 for a failure. */
static int refuse(void)
{
    errno = errno == ENOENT ? ESRCH : errno == EACCES ? EPERM : errno;
    return 0;
}

static int read_vnode(int pid, const char *entry, struct vnode_info_path *vnode)
{
    char link[FD_PATH_SIZE];
    struct darwin_stat status;
    (void)snprintf(link, sizeof link, "/proc/%d/%s", pid, entry);
    const int fd = open(link, O_PATH | O_CLOEXEC);
    const int result = fd < 0 ? -1 : darwin_fstat(fd, &status);
    if (fd >= 0)
        close(fd);
    *vnode = (struct vnode_info_path){0};
    if (result < 0 || readlink(link, vnode->vip_path, sizeof vnode->vip_path - 1) < 0)
        return -1;
    char *suffix = strstr(vnode->vip_path, " (deleted)");
    if (suffix && status.st_nlink == 0)
        *suffix = '\0';
    vnode->vip_vi.vi_stat = (struct vinfo_stat){(uint32_t)status.st_dev,
                                                status.st_mode,
                                                status.st_nlink,
                                                status.st_ino,
                                                status.st_uid,
                                                status.st_gid,
                                                {0},
                                                status.st_mtimespec.tv_sec,
                                                status.st_mtimespec.tv_nsec,
                                                status.st_ctimespec.tv_sec,
                                                status.st_ctimespec.tv_nsec,
                                                status.st_birthtimespec.tv_sec,
                                                status.st_birthtimespec.tv_nsec,
                                                status.st_size,
                                                {0}};
    return 0;
}

/* A program that was deleted has no path. */
int proc_pidpath(int pid, void *path, uint32_t size)
{
    struct vnode_info_path program;
    if (read_vnode(pid, "exe", &program) < 0)
        return refuse();
    errno = ENOENT;
    return program.vip_vi.vi_stat.vst_nlink == 0 ? 0 : snprintf(path, size, "%s", program.vip_path);
}

static int list_fds(int pid, struct proc_fdinfo *fds, int room)
{
    char path[FD_PATH_SIZE];
    ALLOCATED int *numbers = malloc(MOST_NUMBERS * sizeof *numbers);
    (void)snprintf(path, sizeof path, "/proc/%d/fd", pid);
    const int count = numbers ? list_numbers(path, numbers, MOST_NUMBERS) : -1;
    int used = 0;
    for (int i = 0; i < count && used < room; i++) {
        char target[8] = "";
        (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, numbers[i]);
        if (readlink(path, target, sizeof target - 1) > 0)
            fds[used++] = (struct proc_fdinfo){numbers[i], target[0] == '/'   ? PROX_FDTYPE_VNODE
                                                           : target[0] == 'p' ? PROX_FDTYPE_PIPE
                                                                              : PROX_FDTYPE_SOCKET};
    }
    errno = count < 0 ? errno : 0;
    return count < 0 ? refuse() : used * (int)sizeof *fds;
}

/* kern_exec.c: the version changes at an exec, as does the start of the stack. Gives 0 for no process. */
static uint32_t version_of(int pid)
{
    char line[1024];
    return read_text(line, sizeof line, "/proc/%d/stat", pid) <= 0
               ? 0
               : (uint32_t)(field(line, 22) + field(line, 28)) | 1;
}

static int read_private(int pid, int flavour, char *answer, int size)
{
    char limits[2048];
    if (is_switched("no-private-flavours") || size != (flavour == FLAVOUR_VERSION ? 56 : 40))
        return !fail(EINVAL);
    if (read_text(limits, sizeof limits, "/proc/%d/limits", pid) <= 0)
        return !fail(ESRCH);
    memset(answer, 0, (size_t)size);
    const uint64_t limit = strtoull(strstr(limits, "Max file locks") + strlen("Max file locks"), NULL, 10);
    if (flavour == FLAVOUR_VERSION)
        memcpy(answer + 32, &(uint32_t){version_of(pid)}, sizeof(uint32_t));
    else
        memcpy(answer, &(uint64_t){limit ? limit : 1}, sizeof(uint64_t));
    return size;
}

int proc_pidinfo(int pid, int flavour, uint64_t argument, void *answer, int size)
{
    (void)argument;
    if (flavour == PROC_PIDLISTFDS)
        return list_fds(pid, answer, size / (int)sizeof(struct proc_fdinfo));
    if (flavour == PROC_PIDREGIONPATHINFO && size == sizeof(struct proc_regionwithpathinfo))
        return read_vnode(pid, "exe", &((struct proc_regionwithpathinfo *)answer)->prp_vip) < 0 ? refuse()
                                                                                                : size;
    if (flavour == PROC_PIDVNODEPATHINFO && size == sizeof(struct proc_vnodepathinfo))
        return read_vnode(pid, "cwd", &((struct proc_vnodepathinfo *)answer)->pvi_cdir) < 0 ? refuse() : size;
    return flavour == FLAVOUR_VERSION || flavour == FLAVOUR_COALITION
               ? read_private(pid, flavour, answer, size)
               : !fail(EINVAL);
}

int proc_pidfdinfo(int pid, int fd, int flavour, void *answer, int size)
{
    char entry[24];
    char details[1024];
    struct vnode_fdinfowithpath opened = {0};
    (void)snprintf(entry, sizeof entry, "fd/%d", fd);
    if (read_vnode(pid, entry, &opened.pvip) < 0 ||
        read_text(details, sizeof details, "/proc/%d/fdinfo/%d", pid, fd) <= 0)
        return refuse();
    const bool is_written = strtoul(strstr(details, "flags:") + strlen("flags:"), NULL, 8) & O_ACCMODE;
    opened.pfi.fi_openflags = (is_written ? FWRITE : 0U) | (strstr(details, "FLOCK ") ? WAS_FLOCKED : 0U);
    if (flavour == PROC_PIDFDVNODEPATHINFO && size == sizeof opened)
        memcpy(answer, &opened, sizeof opened);
    else if (flavour == PROC_PIDFDPIPEINFO && size == sizeof(struct pipe_fdinfo))
        /* sys_pipe.c: each end has a handle of its own. */
        *(struct pipe_fdinfo *)answer =
            (struct pipe_fdinfo){.pipeinfo.pipe_handle = 2 * opened.pvip.vip_vi.vi_stat.vst_ino + is_written};
    else
        return !fail(EINVAL);
    return size;
}

/* It gives the errno itself, and refuses signal 0. */
static int signal_with_token(audit_token_t *token, int signal_number)
{
    const pid_t pid = (pid_t)token->val[5];
    if (signal_number <= 0)
        return EINVAL;
    return version_of(pid) != token->val[7] ? ESRCH : kill(pid, signal_number) == 0 ? 0 : errno;
}

void *darwin_dlsym(void *library, const char *name)
{
    (void)library;
    void *found = NULL;
    if (strcmp(name, "proc_signal_with_audittoken") == 0 && !is_switched("no-exact-signals"))
        memcpy(&found, &(int (*)(audit_token_t *, int)){signal_with_token}, sizeof found);
    return found;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
