/* Root works in a user's directory, and that user replaces a directory by a symlink meanwhile. */
#include "operations.h"
#include "shared_operations.h"

#include <ftw.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define SERVICE 65534
#define REFUSAL "another user's symlink"

static void visit(const char *top, int (*visitor)(const char *, const struct stat *, int, struct FTW *))
{
    CHECK(nftw(top, visitor, 16, FTW_PHYS) >= 0);
}

#define VISITOR(name)                                                                    \
    static int name(const char *path, __attribute__((unused)) const struct stat *status, \
                    __attribute__((unused)) int type, __attribute__((unused)) struct FTW *at)

VISITOR(give_to_service)
{
    return lchown(path, SERVICE, SERVICE);
}

/* The tests run in memory, since they sync thousands of times. */
static void enter_memory(void)
{
    if (!is_the_systems_root())
        SKIP("it needs root and another user");
    need_namespaces(0);
    enter_namespaces(0);
    make_directories("memory");
    CHECK(mount("none", "memory", "tmpfs", 0, "mode=755") == 0 && chdir("memory") == 0);
    make_directories("home");
    visit("home", give_to_service);
}

static void plant(const char *target, const char *link)
{
    CHECK(symlink(target, link) == 0 && lchown(link, SERVICE, SERVICE) == 0);
}

/* The copy is root's, and has the time 0 so that any write shows. */
VISITOR(copy_to_private)
{
    const char *copy = text("private%s", path + strlen("home/away"));
    if (S_ISDIR(status->st_mode))
        CHECK(mkdir(copy, 0700) == 0);
    else if (S_ISREG(status->st_mode))
        write_bytes(copy, read_file(path), (size_t)status->st_size);
    return exists(copy) ? chmod(copy, status->st_mode & 07777) : 0;
}

VISITOR(make_old)
{
    return utimensat(AT_FDCWD, path, (struct timespec[2]){0}, 0);
}

static char *description;

VISITOR(add_to_description)
{
    description = text("%s%s %o %d %d %lld\n", description, path, status->st_mode, (int)status->st_uid,
                       (int)status->st_nlink, (long long)status->st_mtime);
    return 0;
}

static char *describe_private(void)
{
    description = text("%s", "");
    visit("private", add_to_description);
    return description;
}

static void swap(const char *directory)
{
    CHECK(rename(directory, "home/away") == 0);
    visit("home/away", copy_to_private);
    visit("private", make_old);
    plant(absolute("private"), directory);
}

static struct {
    const char *in;
    long calls_left;
    const char *name;
    const char *swapped;
    const char *moment;
    const char *before;
} round_state;

VISITOR(find_by_name)
{
    if (!S_ISDIR(status->st_mode) || strcmp(path + at->base, round_state.name) != 0)
        return 0;
    round_state.swapped = text("%s", path);
    return 1;
}

/* A swap can mislead only a call that names the directory, so this takes the last one that each call names.
 */
static int swap_in_turn(const char *call, const char *path)
{
    if (!path || round_state.before)
        return 0;
    round_state.swapped = NULL;
    if (strncmp(path, round_state.in, strlen(round_state.in)) == 0) {
        char *directory = text("%s", path);
        for (struct stat status; directory[strlen(directory) - 1] == '/' || lstat(directory, &status) < 0 ||
                                 !S_ISDIR(status.st_mode);)
            *strrchr(directory, '/') = '\0';
        round_state.swapped = directory;
    } else {
        round_state.name = text("%.*s", (int)strcspn(path, "/"), path);
        visit(round_state.in, find_by_name);
    }
    if (round_state.swapped && --round_state.calls_left == 0) {
        swap(round_state.swapped);
        round_state.moment = text("%s of %s", call, path);
        round_state.before = describe_private();
    }
    return 0;
}

static void sweep_swaps(const struct operation *operation)
{
    long refusals = 0;
    for (long nth = 1;; nth++) {
        const struct kept *mark = kept_so_far();
        round_state.in = prepared(operation, "home");
        round_state.calls_left = nth;
        round_state.before = NULL;
        visit("home", give_to_service);
        fault_watch(swap_in_turn);
        const gjc_status status = operation->run(round_state.in, &err);
        fault_clear();
        if (!round_state.before) {
            CHECK_MSG(status == GJC_OK, "cannot %s: %s", operation->name, gjc_error_message(err));
            break;
        }
        CHECK_MSG(strcmp(describe_private(), round_state.before) == 0,
                  "to %s, with %s swapped before the %s, changed\n%sinto\n%s", operation->name,
                  round_state.swapped, round_state.moment, round_state.before, description);
        refusals += status == GJC_ERR_REFUSED && strstr(gjc_error_message(err), REFUSAL);
        clear_error();
        remove_tree("private");
        remove_tree("home/away");
        remove_tree(round_state.in);
        free_kept_since(mark);
    }
    CHECK_MSG(refusals > 0, "to %s was never refused", operation->name);
}

TEST_EACH(a_swap_during_a_call_changes_nothing_of_roots, OPERATION_COUNT)
{
    enter_memory();
    sweep_swaps(&operations[each]);
}

static void refuse_openat2(int number)
{
#ifdef SYS_openat2
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat2, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)number),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(filter), filter}) < 0)
        SKIP("it needs seccomp");
#else
    (void)number;
#endif
}

TEST_EACH(nor_does_one_between_the_steps_of_a_lookup_without_openat2, 2)
{
    enter_memory();
    refuse_openat2(each ? ENOSYS : EPERM);
    size_t i = 0;
    while (strcmp(operations[i].name, each ? "update a record" : "replace a file") != 0)
        i++;
    sweep_swaps(&operations[i]);
}

TEST_EACH(nor_does_one_between_two_calls_on_a_handle, 2)
{
    enter_memory();
    gjc_store *store = NULL;
    gjc_lock *lock = NULL;
    OK(gjc_store_open("home/d", &store, &err));
    OK(gjc_lock_open("home/d/a.lock", &lock, &err));
    OK(gjc_store_put(store, "s", "k", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_release(lock, &err));
    swap("home/d");
    const char *before = describe_private();
    FAILS(GJC_ERR_REFUSED, each ? gjc_lock_acquire(lock, 0, &err)
                                : gjc_store_put(store, "s", "k", "2", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
    gjc_lock_free(lock);
    gjc_store_free(store);
    CHECK_STR(describe_private(), before);
}

static gjc_status write_at(const char *path)
{
    return gjc_file_replace(path, "new", 3, 0, 0, &err);
}

TEST(a_symlink_is_judged_by_the_directory_that_the_path_ends_in)
{
    enter_memory();
    make_directories("home/own/roots");
    make_directories("private");
    plant("own/roots/", "home/in");
    plant("..", "home/up");
    plant("loop", "home/loop");
    CHECK(symlink("../../private", "home/own/out") == 0 && symlink("home/in", "ours") == 0);
    OK(write_at("ours//./f"));
    OK(write_at("home/up/home/in/../g"));
    CHECK_STR(list_directory("home/own"), "g out roots");
    CHECK_STR(list_directory("home/own/roots"), "f");
    OK(write_at("home/own/out/f"));
    FAILS(GJC_ERR_REFUSED, write_at("home/up/f"));
    FAILS(GJC_ERR_REFUSED, write_at("home/in/../out/g"));
    FAILS(GJC_ERR_REFUSED, write_at("home/in/../../../private/g"));
    CHECK_HAS(gjc_error_message(err), REFUSAL);
    FAILS(GJC_ERR_IO, gjc_file_publish("home/loop/f", "", 0, 0, 0, &err));
    CHECK_INT(gjc_error_errno(err), ELOOP);

    /* A hard link to root's symlink is the user's work. */
    CHECK(symlink(absolute("private"), "roots") == 0 &&
          linkat(AT_FDCWD, "roots", AT_FDCWD, "home/copy", 0) == 0);
    FAILS(GJC_ERR_REFUSED, write_at("home/copy/g"));
    OK(write_at("roots/f"));
    CHECK_STR(list_directory("private"), "f");
}

TEST(reading_and_other_users_are_not_restricted)
{
    enter_memory();
    write_file("common/f", "old");
    CHECK(chmod("common", 0777) == 0 && chmod("common/f", 0644) == 0 && chmod("home", 0755) == 0);
    prepare_reading(absolute("common"));
    plant("../common", "home/link");
    OK(read_everything(absolute("home/link"), &err));
    gjc_file_identity *identity = NULL;
    gjc_tree *tree = NULL;
    OK(gjc_file_identify("home/link/f", 0, &identity, &err));
    OK(gjc_tree_snapshot("home/link/skills", 0, &tree, &err));
    FAILS(GJC_ERR_REFUSED, gjc_file_unlink("home/link/f", identity, 0, &err));
    CHECK(seteuid(1234) == 0);
    OK(write_at("home/link/g"));
    CHECK(seteuid(0) == 0);
    FAILS(GJC_ERR_REFUSED, write_at("home/link/g"));
    gjc_tree_free(tree);
    gjc_file_identity_free(identity);
}

TEST(a_link_of_procfs_leads_to_the_open_directory_and_not_to_its_text)
{
    enter_memory();
    make_directories("covered");
    const int fd = open("covered", O_RDONLY | O_CLOEXEC);
    CHECK(mount("none", "covered", "tmpfs", 0, NULL) == 0);
    OK(write_at(text("/proc/self/fd/%d/f", fd)));
    CHECK(!exists("covered/f") && faccessat(fd, "f", F_OK, 0) == 0);
    close(fd);
}

/* There the links of /proc's top directory belong to a user who has no number. */
TEST(root_of_a_user_namespace_writes_through_proc_self)
{
    if (!is_the_systems_root())
        SKIP("it needs root and another user");
    CHECK_INT(run("chmod 755 . && mkdir -p jail/proc && chown -R 1234 jail").status, 0);
    pid_t child;
    IN_CHILD (child) {
        CHECK(setresgid(1234, 1234, 1234) == 0 && setresuid(1234, 1234, 1234) == 0);
        CHECK(prctl(PR_SET_DUMPABLE, 1) == 0);
        if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
            _exit(1);
        write_file("/proc/self/uid_map", "0 1234 1");
        write_file("/proc/self/setgroups", "deny");
        write_file("/proc/self/gid_map", "0 1234 1");
        if (mount("/proc", "jail/proc", NULL, MS_BIND | MS_REC, NULL) != 0)
            _exit(1);
        CHECK(chroot("jail") == 0 && chdir("/") == 0);
        OK(write_at("/proc/self/cwd/f"));
    }
    const int status = finish_child(child);
    if (status == 1)
        SKIP("it needs a user namespace that any user may create");
    CHECK_INT(status, 0);
    CHECK_STR(read_file("jail/f"), "new");
}

TEST_EACH(a_dry_run_is_refused_as_the_real_one_would_be, 2)
{
    enter_memory();
    make_directories("private");
    plant("../private", "home/link");
    const struct outcome outcome =
        run(each ? "gjc-file sweep --dry-run home/link" : "gjc-receipt uninstall --dry-run home/link name");
    CHECK_HAS(outcome.err, REFUSAL);
}

static int unlink_once_open(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "check_links") == 0 && !exists("home/removed"))
        CHECK(unlink("home/a.lock") == 0 && mkdir("home/removed", 0700) == 0);
    return 0;
}

TEST_EACH(root_does_not_write_its_own_file_through_a_hard_link_in_a_users_directory, 2)
{
    enter_memory();
    write_file("private/empty", "");
    CHECK(link("private/empty", "home/a.lock") == 0);
    visit("private", make_old);
    fault_watch(each ? unlink_once_open : NULL);
    gjc_lock *lock = NULL;
    OK(gjc_lock_open("home/a.lock", &lock, &err));
    OK(gjc_lock_set_mode(lock, GJC_LOCK_MODE_KERNEL, &err));
    OK(gjc_lock_acquire(lock, PATIENT, &err));
    struct stat status;
    CHECK(stat("private/empty", &status) == 0 && status.st_mtime == 0);
    gjc_lock_free(lock);
}

TEST(nor_does_it_append_to_one)
{
    enter_memory();
    const char *in = absolute("home");
    prepare_agent(in);
    const char *log = "home/agent/sdk/sessions/index.jsonl";
    write_file("private/empty", "");
    write_file(log, "");
    visit("home", give_to_service);
    CHECK(unlink(log) == 0 && link("private/empty", log) == 0);
    FAILS(GJC_ERR_PERMISSION, register_session(in, &err));
    CHECK_INT(gjc_error_errno(err), EMLINK);
    CHECK_STR(read_file("private/empty"), "");
    CHECK(unlink("private/empty") == 0);
    OK(register_session(in, &err));
}
