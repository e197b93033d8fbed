#include "facts.h"

#include "os/darwin/keeper.h"
#include "os/darwin/private.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <libproc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <sys/wait.h>

#define PATIENCE_MS 10000

static pid_t start_sleeper(void)
{
    const pid_t pid = fork();
    if (pid == 0)
        for (;;)
            pause();
    EXPECT(pid > 0);
    return pid;
}

static bool describe(pid_t pid, struct kinfo_proc *process)
{
    size_t size = sizeof *process;
    EXPECT(sysctl((int[]){CTL_KERN, KERN_PROC, KERN_PROC_PID, pid}, 4, process, &size, NULL, 0) == 0);
    return size == sizeof *process;
}

static void a_process_is_described_until_it_is_reaped(void)
{
    struct kinfo_proc before;
    struct kinfo_proc after;
    siginfo_t info;
    const pid_t pid = start_sleeper();
    EXPECT(describe(1, &before) && getsid(1) >= 0);
    EXPECT(describe(pid, &before) && before.kp_eproc.e_ppid == getpid() && !(before.kp_proc.p_flag & P_EXEC));
    EXPECT(kill(pid, SIGSTOP) == 0 && waitpid(pid, NULL, WUNTRACED) == pid && describe(pid, &after) &&
           after.kp_proc.p_stat == SSTOP);
    EXPECT(kill(pid, SIGKILL) == 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT) == 0 &&
           info.si_code == CLD_KILLED && info.si_status == SIGKILL);
    EXPECT(describe(pid, &after) && after.kp_proc.p_stat == SZOMB &&
           after.kp_proc.p_starttime.tv_usec == before.kp_proc.p_starttime.tv_usec);
    EXPECT(waitpid(pid, NULL, 0) == pid && !describe(pid, &after));
}

static void an_exec_keeps_the_start_and_the_watch(void)
{
    int gate[2];
    EXPECT(pipe(gate) == 0);
    const pid_t pid = fork();
    if (pid == 0 && read(gate[0], &(char){0}, 1) == 1)
        _exit(execl("/bin/sleep", "sleep", "60", (char *)NULL));
    struct kinfo_proc before;
    struct kinfo_proc after;
    const int queue = watch((uintptr_t)pid, EVFILT_PROC, NOTE_EXIT);
    EXPECT(describe(pid, &before) && write(gate[1], "", 1) == 1);
    while (describe(pid, &after) && !(after.kp_proc.p_flag & P_EXEC))
        poll(NULL, 0, 1);
    EXPECT(before.kp_proc.p_starttime.tv_sec == after.kp_proc.p_starttime.tv_sec &&
           before.kp_proc.p_starttime.tv_usec == after.kp_proc.p_starttime.tv_usec);
    EXPECT(!is_readable(queue, 100) && kill(pid, SIGKILL) == 0 && is_readable(queue, PATIENCE_MS));
}

static void a_kqueue_stays_readable_and_nests(void)
{
    const pid_t pid = start_sleeper();
    const int inner = fcntl(watch((uintptr_t)pid, EVFILT_PROC, NOTE_EXIT), F_DUPFD_CLOEXEC, 0);
    const int outer = watch((uintptr_t)inner, EVFILT_READ, 0);
    EXPECT(!is_readable(outer, 0) && kill(pid, SIGKILL) == 0 && is_readable(outer, PATIENCE_MS));
    EXPECT(waitpid(pid, NULL, 0) == pid && is_readable(inner, 0) && is_readable(inner, 0) &&
           is_readable(outer, 0));
    EXPECT(is_readable(watch(0, EVFILT_USER, NOTE_TRIGGER), 0));
    const int timed = kqueue();
    const struct kevent timer = {.filter = EVFILT_TIMER,
                                 .flags = EV_ADD | EV_ONESHOT,
                                 .fflags = NOTE_NSECONDS | NOTE_MACH_CONTINUOUS_TIME,
                                 .data = 1000};
    EXPECT(kevent(timed, &timer, 1, NULL, 0, NULL) == 0 && is_readable(timed, PATIENCE_MS) &&
           is_readable(timed, 0));
}

static int handler_runs;

static void count_run(void)
{
    handler_runs++;
}

static void vfork_is_a_fork_without_handlers_or_kqueues(void)
{
    static volatile int shared;
    const int queue = kqueue();
    EXPECT(pthread_atfork(count_run, count_run, count_run) == 0);
    const pid_t pid = gjc_keeper_fork();
    if (pid == 0) {
        shared = 1;
        _exit(handler_runs != 0 || fcntl(queue, F_GETFD) >= 0);
    }
    int status;
    EXPECT(waitpid(pid, &status, 0) == pid && status == 0 && shared == 0 && handler_runs == 0);
}

static void an_orphan_goes_to_launchd_and_shows_its_pipe(void)
{
    int ends[2];
    pid_t orphan;
    EXPECT(pipe(ends) == 0);
    const pid_t parent = fork();
    if (parent == 0) {
        orphan = start_sleeper();
        _exit(write(ends[1], &orphan, sizeof orphan) < 0);
    }
    EXPECT(read(ends[0], &orphan, sizeof orphan) == sizeof orphan && waitpid(parent, NULL, 0) == parent);
    struct pipe_fdinfo ours;
    struct pipe_fdinfo its;
    EXPECT(proc_pidfdinfo(getpid(), ends[1], PROC_PIDFDPIPEINFO, &ours, sizeof ours) == sizeof ours);
    EXPECT(proc_pidfdinfo(orphan, ends[1], PROC_PIDFDPIPEINFO, &its, sizeof its) == sizeof its);
    EXPECT(ours.pipeinfo.pipe_handle != 0 && ours.pipeinfo.pipe_handle == its.pipeinfo.pipe_handle);
    struct kinfo_proc process;
    EXPECT(describe(orphan, &process) && process.kp_eproc.e_ppid == 1);
}

static uint64_t coalition_of(pid_t pid)
{
    gjc_proc_coalition coalition;
    EXPECT(proc_pidinfo(pid, GJC_PROC_COALITION, 0, &coalition, sizeof coalition) == sizeof coalition);
    return coalition.id;
}

static void a_coalition_is_inherited(void)
{
    EXPECT(coalition_of(start_sleeper()) == coalition_of(getpid()) &&
           coalition_of(1) != coalition_of(getpid()));
}

static void a_signal_can_depend_on_the_pids_version(void)
{
    int (*send)(audit_token_t *, int);
    memcpy(&send, &(void *){dlsym(RTLD_DEFAULT, "proc_signal_with_audittoken")}, sizeof send);
    const pid_t pid = start_sleeper();
    gjc_proc_version version = {0};
    EXPECT(send && proc_pidinfo(pid, GJC_PROC_VERSION, 0, &version, sizeof version) == sizeof version);
    audit_token_t token = {.val = {[5] = (unsigned)pid, [7] = version.version + 1}};
    EXPECT(send(&token, SIGKILL) != 0);
    token.val[7]--;
    EXPECT(send(&token, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
}

static void open_files_and_the_program_are_described(void)
{
    const int fd = openat(AT_FDCWD, "a", O_RDWR | O_CREAT, 0644);
    struct stat status = {0};
    struct vnode_fdinfowithpath opened;
    EXPECT(flock(fd, LOCK_EX) == 0 && fstat(fd, &status) == 0);
    EXPECT(proc_pidfdinfo(getpid(), fd, PROC_PIDFDVNODEPATHINFO, &opened, sizeof opened) == sizeof opened);
    EXPECT(opened.pvip.vip_vi.vi_stat.vst_ino == status.st_ino &&
           (int32_t)opened.pvip.vip_vi.vi_stat.vst_dev == status.st_dev);
    EXPECT((opened.pfi.fi_openflags & FWRITE) && (opened.pfi.fi_openflags & GJC_WAS_FLOCKED));
    struct proc_regionwithpathinfo region;
    EXPECT(proc_pidinfo(getpid(), PROC_PIDREGIONPATHINFO, (uintptr_t)_NSGetMachExecuteHeader(), &region,
                        sizeof region) == sizeof region);
    EXPECT(strstr(region.prp_vip.vip_path, "/darwin_facts") &&
           fstatat(AT_FDCWD, region.prp_vip.vip_path, &status, 0) == 0);
    EXPECT(region.prp_vip.vip_vi.vi_stat.vst_ino == status.st_ino &&
           (int32_t)region.prp_vip.vip_vi.vi_stat.vst_dev == status.st_dev);
}

static void the_boot_and_the_machine_have_names(void)
{
    char boot[37];
    unsigned char machine[16];
    EXPECT(sysctlbyname("kern.bootsessionuuid", boot, &(size_t){sizeof boot}, NULL, 0) == 0 &&
           strlen(boot) == 36);
    EXPECT(sysctlbyname("kern.hv_vmm_present", &(int){0}, &(size_t){sizeof(int)}, NULL, 0) == 0);
    EXPECT(gethostuuid(machine, &(struct timespec){.tv_sec = 1}) == 0 && access("/var/tmp", W_OK) == 0);
}

const struct check process_facts[] = {NAMED(a_process_is_described_until_it_is_reaped),
                                      NAMED(an_exec_keeps_the_start_and_the_watch),
                                      NAMED(a_kqueue_stays_readable_and_nests),
                                      NAMED(vfork_is_a_fork_without_handlers_or_kqueues),
                                      NAMED(an_orphan_goes_to_launchd_and_shows_its_pipe),
                                      NAMED(a_coalition_is_inherited),
                                      NAMED(a_signal_can_depend_on_the_pids_version),
                                      NAMED(open_files_and_the_program_are_described),
                                      NAMED(the_boot_and_the_machine_have_names),
                                      {0}};
