#include "helpers.h"

#include "os/fs.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static gjc_spawn_options *new_options(void)
{
    gjc_spawn_options *options;
    OK(gjc_spawn_options_new(&options, &err));
    return options;
}

/* Waits for a child, frees its handle and gives "<code> <signal>". */
static char *ending_of(gjc_process *process)
{
    int32_t code;
    int32_t signal_number;
    OK(gjc_process_wait(process, -1, &err));
    OK(gjc_process_exit_status(process, &code, &signal_number, &err));
    gjc_process_free(process);
    return text("%d %d", code, signal_number);
}

/* Frees the options. */
static char *output_of(const char *const *arguments, gjc_spawn_options *options)
{
    const int fd = open("output", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    gjc_process *process;
    OK(gjc_spawn_options_set_fd(options, STDOUT_FILENO, fd, &err));
    OK(gjc_process_spawn(arguments, options, &process, &err));
    CHECK_STR(ending_of(process), "0 0");
    close(fd);
    gjc_spawn_options_free(options);
    return read_file("output");
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

TEST_EACH(a_child_ends_with_a_code_or_a_signal, KERNELS)
{
    act_as_kernel(each);
    gjc_process *process;
    OK(gjc_process_spawn(ARGUMENTS("sh", "-c", "exit 134"), NULL, &process, &err));
    CHECK_STR(ending_of(process), "134 0");

    OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), NULL, &process, &err));
    CHECK_STR(gjc_process_identity(process), identity_of((pid_t)gjc_process_pid(process)));
    FAILS(GJC_ERR_STATE, gjc_process_exit_status(process, &(int32_t){0}, &(int32_t){0}, &err));
    OK(gjc_process_signal(process, SIGTERM, NULL, &err));
    CHECK_STR(ending_of(process), "-1 15");
    CHECK(!has_children());
}

static void wait_for_exit(void *options)
{
    (void)waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | *(int *)options);
}

TEST_EACH(a_child_that_is_gone_at_once_has_a_handle, KERNELS * 3)
{
    enum {
        LEFT_A_ZOMBIE,
        REAPED_BY_HOST,
        SIGCHLD_IGNORED
    };
    const int fate = each / KERNELS;
    act_as_kernel(each % KERNELS);
    if (fate == SIGCHLD_IGNORED)
        signal(SIGCHLD, SIG_IGN);
    observed(getpid());
    int options = fate == LEFT_A_ZOMBIE ? WNOWAIT : 0;
    fault_run_at("pidfd_open", 1, wait_for_exit, &options);

    gjc_spawn_options *settings = new_options();
    const int fd = open("stat", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    OK(gjc_spawn_options_set_fd(settings, STDOUT_FILENO, fd, &err));
    gjc_process *process;
    OK(gjc_process_spawn(ARGUMENTS("cut", "-d ", "-f22", "/proc/self/stat"), settings, &process, &err));
    gjc_spawn_options_free(settings);
    OK(gjc_process_wait(process, -1, &err));
    CHECK_STR(text("%s\n", gjc_process_incarnation(process)), text("linux:%s", read_file("stat")));
    CHECK_HAS(checked(gjc_process_identity(process)), "exited");
    forbid_signals();
    OK(gjc_process_signal(process, SIGKILL, NULL, &err));
    FAILS(fate == LEFT_A_ZOMBIE ? GJC_OK : GJC_ERR_UNCERTAIN,
          gjc_process_exit_status(process, &(int32_t){0}, &(int32_t){0}, &err));
    gjc_process_free(process);
}

TEST_EACH(a_later_child_with_the_same_pid_is_not_reaped, KERNELS)
{
    need_pid_steering();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gjc_process *process;
        OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), NULL, &process, &err));
        const pid_t pid = (pid_t)gjc_process_pid(process);
        reuse_pid(pid);
        kill_to_zombie(pid);
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_exit_status(process, &(int32_t){0}, &(int32_t){0}, &err));
        gjc_process_free(process);
        CHECK_INT(finish_child(pid), 128 + SIGKILL);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_failed_look_does_not_take_a_later_child_for_the_spawned_one)
{
    need_pid_steering();
    act_as_kernel(NO_PIDFDS);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gjc_process *process;
        OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), NULL, &process, &err));
        reuse_pid((pid_t)gjc_process_pid(process));
        fault_deny("open", NULL, EMFILE);
        forbid_signals();
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_signal(process, SIGKILL, NULL, &err));
        gjc_process_free(process);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_forked_copy_of_the_handle_sees_the_child_alive, KERNELS)
{
    act_as_kernel(each);
    gjc_process *process;
    OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), NULL, &process, &err));
    pid_t pid;
    IN_CHILD (pid) {
        FAILS(GJC_ERR_STATE, gjc_process_exit_status(process, &(int32_t){0}, &(int32_t){0}, &err));
        CHECK_INT(gjc_process_verdict(process, NULL), GJC_PROCESS_ALIVE);
    }
    CHECK_INT(finish_child(pid), 0);
    kill_to_zombie((pid_t)gjc_process_pid(process));
    gjc_process_free(process);
    CHECK(!has_children());
}

static void end_tracer(void *tracer)
{
    kill_child(*(pid_t *)tracer);
}

TEST_EACH(a_wait_lasts_until_a_tracer_gives_up_the_status, KERNELS)
{
    act_as_kernel(each);
    gjc_process *process;
    OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), NULL, &process, &err));
    const pid_t pid = (pid_t)gjc_process_pid(process);
    bool *is_traced = shared_memory(sizeof *is_traced);
    gate *tried = gate_new();
    pid_t tracer;
    IN_CHILD (tracer) {
        *is_traced = ptrace(PTRACE_SEIZE, pid, NULL, NULL) == 0;
        gate_open(tried);
        sleep_for_ever();
    }
    gate_wait(tried);
    if (!*is_traced)
        SKIP("it needs to trace a sibling");
    OK(gjc_process_signal(process, SIGKILL, NULL, &err));
    EVENTUALLY(gjc_process_verdict(process, NULL) == GJC_PROCESS_EXITED);
    FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(process, 0, &err));
    fault_run_at("poll", 1, end_tracer, &tracer);
    CHECK_STR(ending_of(process), "-1 9");
}

TEST(what_cannot_run_is_an_error_and_no_child)
{
    gjc_process *process = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("no-such-program"), NULL, &process, &err));
    CHECK_STR(gjc_error_path(err), "no-such-program");
    write_file("plain", "touch ran\n");
    FAILS(GJC_ERR_PERMISSION, gjc_process_spawn(ARGUMENTS("./plain"), NULL, &process, &err));
    CHECK(chmod("plain", 0755) == 0);
    FAILS(GJC_ERR_IO, gjc_process_spawn(ARGUMENTS("./plain"), NULL, &process, &err));
    CHECK_INT(gjc_error_errno(err), ENOEXEC);
    FAILS(GJC_ERR_INVALID, gjc_process_spawn(ARGUMENTS(""), NULL, &process, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_spawn((const char *const[]){NULL}, NULL, &process, &err));

    gjc_spawn_options *options = new_options();
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_set_flags(options, 1024, &err));
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_set_variable(options, "A=B", "c", &err));
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_keep_variable(options, "", &err));
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_set_fd(options, 256, 0, &err));
    OK(gjc_spawn_options_set_directory(options, "missing", &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("true"), options, &process, &err));
    CHECK_STR(gjc_error_path(err), absolute("missing"));

    /* Among these are the numbers that the library's own descriptors get. */
    OK(gjc_spawn_options_set_directory(options, ".", &err));
    OK(gjc_spawn_options_set_fd(options, 0, -1, &err));
    for (int closed = 3; closed < 30; closed++) {
        if (fcntl(closed, F_GETFD) >= 0)
            continue;
        OK(gjc_spawn_options_set_fd(options, 1, closed, &err));
        FAILS(GJC_ERR_IO, gjc_process_spawn(ARGUMENTS("true"), options, &process, &err));
        CHECK_INT(gjc_error_errno(err), EBADF);
    }
    gjc_spawn_options_free(options);
    CHECK(!process && !exists("ran") && !has_children());
}

TEST(the_directory_is_resolved_when_it_is_set)
{
    make_directories("work/work");
    const char *expected = text("%s\n", absolute("work"));
    gjc_spawn_options *options = new_options();
    OK(gjc_spawn_options_set_directory(options, "work", &err));
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_set_directory(options, "", &err));
    CHECK_HAS(gjc_error_message(err), "working directory is empty");
    FAILS(GJC_ERR_INVALID, gjc_spawn_options_set_program(options, "", &err));
    CHECK(chdir("work") == 0);
    CHECK_STR(output_of(ARGUMENTS("sh", "-c", "pwd -P"), options), expected);
}

TEST(a_closed_directory_on_the_path_is_passed_over)
{
    write_file("open/plain", "");
    CHECK(mkdir("closed", 0) == 0 && chmod(".", 0755) == 0 && chmod("open", 0755) == 0);
    pid_t pid;
    IN_CHILD (pid) {
        gjc_process *process;
        CHECK(setenv("PATH", "closed:open", 1) == 0);
        const bool is_unprivileged = drop_root();
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("missing"), NULL, &process, &err));
        FAILS(GJC_ERR_PERMISSION, gjc_process_spawn(ARGUMENTS("plain"), NULL, &process, &err));
        if (is_unprivileged)
            FAILS(GJC_ERR_PERMISSION, gjc_process_spawn(ARGUMENTS("closed/x"), NULL, &process, &err));
    }
    CHECK_INT(finish_child(pid), 0);
    CHECK(rmdir("closed") == 0);
}

TEST(a_missing_interpreter_is_not_called_a_missing_program)
{
    write_file("work/bin/tool", "#!/bin/sh\r\necho saved on Windows\r\n");
    CHECK(chmod("work/bin/tool", 0755) == 0);
    gjc_process *process;
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("work/bin/tool"), NULL, &process, &err));
    CHECK_HAS(gjc_error_message(err), "interpreter");

    gjc_spawn_options *options = new_options();
    OK(gjc_spawn_options_set_directory(options, "work", &err));
    OK(gjc_spawn_options_set_variable(options, "PATH", "missing:bin:missing", &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("tool"), options, &process, &err));
    CHECK_HAS(gjc_error_message(err), "interpreter that bin/tool names");
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(ARGUMENTS("other"), options, &process, &err));
    CHECK(!strstr(gjc_error_message(err), "interpreter"));
    gjc_spawn_options_free(options);
}

TEST(a_closed_working_directory_is_not_blamed_on_the_program)
{
    CHECK(mkdir("closed", 0) == 0 && chmod(".", 0755) == 0);
    pid_t pid;
    IN_CHILD (pid) {
        if (drop_root()) {
            gjc_spawn_options *options = new_options();
            gjc_process *process;
            OK(gjc_spawn_options_set_directory(options, "closed", &err));
            FAILS(GJC_ERR_PERMISSION, gjc_process_spawn(ARGUMENTS("true"), options, &process, &err));
            CHECK_STR(gjc_error_path(err), absolute("closed"));
            gjc_spawn_options_free(options);
        }
    }
    CHECK_INT(finish_child(pid), 0);
    CHECK(rmdir("closed") == 0);
}

/* The child's calls do not pass the seam. */
static bool fail_execve(int number)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)number),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}) == 0;
}

TEST_EACH(a_program_on_a_broken_mount_is_not_called_missing, 3)
{
    static const int numbers[] = {ESTALE, ENODEV, ETIMEDOUT};
    if (!fail_execve(numbers[each]))
        SKIP("it needs seccomp");
    gjc_process *process;
    FAILS(GJC_ERR_IO, gjc_process_spawn(ARGUMENTS("true"), NULL, &process, &err));
    CHECK_INT(gjc_error_errno(err), numbers[each]);
}

TEST(arguments_meet_no_shell)
{
    CHECK_STR(output_of(ARGUMENTS("printf", "[%s]", "a b", "", "$HOME;*", "\xff"), new_options()),
              "[a b][][$HOME;*][\xff]");
}

TEST(variables_are_set_removed_and_given_once)
{
    static char entries[][24] = {"TWICE=first", "GONE=1", "PATH=/usr/bin:/bin", "GONE=2", "TWICE=second",
                                 "GONE2=x",     "SET=old"};
    char *list[COUNT(entries) + 1] = {NULL};
    for (size_t i = 0; i < COUNT(entries); i++)
        list[i] = entries[i];
    char **saved = environ;
    environ = list;

    gjc_spawn_options *options = new_options();
    OK(gjc_spawn_options_set_variable(options, "GONE", NULL, &err));
    OK(gjc_spawn_options_set_variable(options, "SET", NULL, &err));
    OK(gjc_spawn_options_set_variable(options, "SET", "a=b", &err));
    OK(gjc_spawn_options_set_variable(options, "EMPTY", "", &err));
    CHECK_STR(output_of(ARGUMENTS("env"), options),
              "TWICE=first\nPATH=/usr/bin:/bin\nGONE2=x\nSET=a=b\nEMPTY=\n");

    options = new_options();
    OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_NAMED_VARIABLES_ONLY, &err));
    OK(gjc_spawn_options_keep_variable(options, "TWICE", &err));
    OK(gjc_spawn_options_keep_variable(options, "NEVER_SET", &err));
    OK(gjc_spawn_options_set_variable(options, "NEW", "1", &err));
    CHECK_STR(output_of(ARGUMENTS("env"), options), "TWICE=first\nNEW=1\n");

    environ = NULL;
    CHECK_STR(output_of(ARGUMENTS("env"), new_options()), "");
    environ = saved;
}

TEST(the_program_is_sought_where_the_child_would_seek_it)
{
    write_file("work/closed/tool", "#!/bin/sh\necho wrong\n");
    write_file("work/bin/tool", "#!/bin/sh\npwd -P\n");
    CHECK(chmod("work/bin/tool", 0755) == 0);
    gjc_spawn_options *options = new_options();
    OK(gjc_spawn_options_set_directory(options, "work", &err));
    OK(gjc_spawn_options_set_variable(options, "PATH", "missing:closed:bin", &err));
    CHECK_STR(output_of(ARGUMENTS("tool"), options), text("%s\n", absolute("work")));

    options = new_options();
    OK(gjc_spawn_options_set_program(options, "sh", &err));
    CHECK_STR(output_of(ARGUMENTS("another name", "-c", "echo $0"), options), "another name\n");
}

TEST_EACH(only_the_given_descriptors_are_passed, 3)
{
    enum {
        BY_RANGE,
        BY_LISTING,
        BY_TRYING_ALL
    };
    if (each == BY_TRYING_ALL)
        need_namespaces(0);
    pid_t pid;
    IN_CHILD (pid) {
        if (each != BY_RANGE)
            fault_deny("close_range", NULL, ENOSYS);
        const int procfs = open("/proc", O_PATH | O_CLOEXEC);
        if (each == BY_TRYING_ALL) {
            enter_namespaces(0);
            cover_procfs();
        }
        write_file("a", "a");
        write_file("b", "b");
        CHECK(dup2(open("a", O_RDONLY), 20) == 20 && dup2(open("b", O_RDONLY), 21) == 21);
        CHECK(dup2(20, 22) == 22 && dup2(20, 900) == 900);
        gjc_spawn_options *options = new_options();
        OK(gjc_spawn_options_set_fd(options, 20, 21, &err));
        OK(gjc_spawn_options_set_fd(options, 21, 20, &err));
        OK(gjc_spawn_options_set_fd(options, 0, -1, &err));
        gjc_process *process;
        OK(gjc_process_spawn(ARGUMENTS("sleep", "1000"), options, &process, &err));

        const char *expected[] = {absolute("b"), absolute("a")};
        CHECK(fchdir(procfs) == 0 && chdir(text("%d/fd", (int)gjc_process_pid(process))) == 0);
        EVENTUALLY(strcmp(list_directory("."), "0 1 2 20 21") == 0);
        for (int i = 0; i < 2; i++) {
            char target[4096] = "";
            CHECK(readlink(text("2%d", i), target, sizeof target - 1) > 0);
            CHECK_STR(target, expected[i]);
        }
    }
    CHECK_INT(finish_child(pid), 0);
}

TEST(a_host_without_standard_streams_can_spawn)
{
    pid_t pid;
    IN_CHILD (pid) {
        close(0);
        close(1);
        CHECK_STR(output_of(ARGUMENTS("echo", "hello"), new_options()), "hello\n");
    }
    CHECK_INT(finish_child(pid), 0);
}

static void spawn_a_talker(void *unused)
{
    (void)unused;
    gjc_process *process;
    CHECK(gjc_process_spawn(ARGUMENTS("sh", "-c", "echo noise 2>&-"), NULL, &process, NULL) == GJC_OK);
    CHECK(gjc_process_wait(process, -1, NULL) == GJC_OK);
    gjc_process_free(process);
}

/* As another thread could, this spawns while a new file has the number of a closed stream. */
TEST(a_file_of_the_librarys_is_not_passed_as_a_stream)
{
    pid_t pid;
    IN_CHILD (pid) {
        close(STDOUT_FILENO);
        fault_run_at("duplicate", 1, spawn_a_talker, NULL);
        const int fd = gjc_os_open(GJC_OS_CWD, "ours", GJC_OS_CREATE, 0600);
        CHECK(fd > STDERR_FILENO && fault_fired());
        CHECK_STR(read_file("ours"), "");

        /* Node marks its streams like this. */
        CHECK(open("stream", O_WRONLY | O_CREAT | O_CLOEXEC, 0600) == STDOUT_FILENO);
        spawn_a_talker(NULL);
        CHECK_STR(read_file("stream"), "noise\n");
    }
    CHECK_INT(finish_child(pid), 0);
}

TEST(only_the_terminals_signals_stay_ignored_in_the_child)
{
    CHECK(signal(SIGHUP, SIG_DFL) != SIG_ERR && signal(SIGINT, SIG_DFL) != SIG_ERR);
    CHECK(signal(SIGQUIT, SIG_DFL) != SIG_ERR);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    CHECK(sigprocmask(SIG_SETMASK, &mask, NULL) == 0 && signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    const char *status = output_of(ARGUMENTS("cat", "/proc/self/status"), new_options());
    CHECK_HAS(status, "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
    CHECK(sigprocmask(SIG_SETMASK, NULL, &mask) == 0);
    CHECK(sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGTERM));

    CHECK(signal(SIGHUP, SIG_IGN) != SIG_ERR && signal(SIGINT, SIG_IGN) != SIG_ERR);
    CHECK(signal(SIGQUIT, SIG_IGN) != SIG_ERR);
    CHECK_HAS(output_of(ARGUMENTS("cat", "/proc/self/status"), new_options()), "SigIgn:\t0000000000000007\n");
    gjc_spawn_options *options = new_options();
    OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_NEW_SESSION, &err));
    CHECK_HAS(output_of(ARGUMENTS("cat", "/proc/self/status"), options), "SigIgn:\t0000000000000000\n");
}

TEST(a_new_session_is_given_on_request)
{
    for (uint32_t flags = 0; flags <= GJC_SPAWN_NEW_SESSION; flags += GJC_SPAWN_NEW_SESSION) {
        gjc_spawn_options *options = new_options();
        OK(gjc_spawn_options_set_flags(options, flags, &err));
        const char *ids = output_of(ARGUMENTS("cut", "-d ", "-f1,6", "/proc/self/stat"), options);
        char *session;
        const long pid = strtol(ids, &session, 10);
        CHECK_INT(strtol(session, NULL, 10), flags ? pid : getsid(0));
    }
}

static void *spawn_many(void *script)
{
    for (int round = 0; round < 25; round++) {
        gjc_process *process;
        int32_t code;
        CHECK(gjc_process_spawn(ARGUMENTS("sh", "-c", script), NULL, &process, NULL) == GJC_OK);
        CHECK(gjc_process_identity(process) && gjc_process_wait(process, -1, NULL) == GJC_OK);
        CHECK(gjc_process_exit_status(process, &code, &(int32_t){0}, NULL) == GJC_OK);
        CHECK(code == ((const char *)script)[strlen("exit ")] - '0');
        gjc_process_free(process);
    }
    return NULL;
}

TEST_EACH(threads_reap_only_their_own_children, KERNELS)
{
    act_as_kernel(each);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, spawn_many, text("exit %zu", i)) == 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(!has_children());
}

static gjc_status spawn_with_everything(gjc_spawn_options **options, gjc_process **process, int32_t *code)
{
    return gjc_spawn_options_new(options, &err)
               ?: gjc_spawn_options_set_program(*options, "sh", &err)
               ?: gjc_spawn_options_set_directory(*options, "/", &err)
               ?: gjc_spawn_options_set_variable(*options, "CODE", "7", &err)
               ?: gjc_spawn_options_keep_variable(*options, "PATH", &err)
               ?: gjc_spawn_options_set_fd(*options, 0, -1, &err)
               ?: gjc_process_spawn(ARGUMENTS("sh", "-c", "exit $CODE"), *options, process, &err)
               ?: gjc_process_wait(*process, -1, &err)
               ?: gjc_process_exit_status(*process, code, &(int32_t){0}, &err);
}

TEST_EACH(faults_leave_no_child_without_a_handle, KERNELS)
{
    act_as_kernel(each);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_spawn_options *options = NULL;
        gjc_process *process = NULL;
        int32_t code = 0;
        if (FAULTED(&sweep, spawn_with_everything(&options, &process, &code)) == GJC_OK)
            CHECK_INT(code, 7);
        if (process)
            CHECK_STR(ending_of(process), "7 0");
        gjc_spawn_options_free(options);
        CHECK(!has_children());
    }
}
