/* Runs a command under a restriction.
 *
 *   confine seccomp COMMAND...                  calls that are newer than Linux 3.14 give EPERM
 *   confine landlock RIGHT PROGRAMS COMMAND...  the right is withheld, except that the system's files and
 *                                               those beneath PROGRAMS can still be read and run
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* In the order of their bits. */
static const char *const rights[] = {"execute",    "write-file",  "read-file", "read-dir",
                                     "remove-dir", "remove-file", "make-char", "make-dir",
                                     "make-reg",   "make-sock",   "make-fifo", "make-block",
                                     "make-sym",   "refer",       "truncate",  "ioctl-dev"};

static bool refuse_newer_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        /* glibc starts no thread or process unless clone3 works or gives ENOSYS, so profiles make this
           exception. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, SYS_renameat2, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {.len = COUNT(rules), .filter = rules};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static bool allow(int ruleset, const char *path, __u64 access)
{
    if (access == 0)
        return true;
    const struct landlock_path_beneath_attr rule = {.allowed_access = access,
                                                    .parent_fd = open(path, O_PATH | O_CLOEXEC)};
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

static bool withhold(const char *name, const char *programs)
{
    size_t bit = 0;
    while (bit < COUNT(rights) && strcmp(rights[bit], name) != 0)
        bit++;
    if (bit == COUNT(rights)) {
        errno = EINVAL;
        return false;
    }
    /* Every ruleset withholds "refer" unless a rule grants it. */
    const __u64 right = 1ULL << bit;
    const struct landlock_ruleset_attr handled = {.handled_access_fs = right | LANDLOCK_ACCESS_FS_REFER};
    const int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    const __u64 to_run = right & (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE);
    char libraries[4096];
    (void)snprintf(libraries, sizeof libraries, "%s/../lib", programs);
    return ruleset >= 0 && allow(ruleset, "/", LANDLOCK_ACCESS_FS_REFER & ~right) &&
           allow(ruleset, "/usr", to_run) && allow(ruleset, "/etc", to_run) &&
           allow(ruleset, programs, to_run) && allow(ruleset, libraries, to_run) &&
           syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

int main(int count, char **arguments)
{
    const bool is_seccomp = count > 2 && strcmp(arguments[1], "seccomp") == 0;
    if (!is_seccomp && (count < 5 || strcmp(arguments[1], "landlock") != 0)) {
        (void)fputs("Usage: confine seccomp COMMAND... | confine landlock RIGHT PROGRAMS COMMAND...\n",
                    stderr);
        return 2;
    }
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        !(is_seccomp ? refuse_newer_calls() : withhold(arguments[2], arguments[3]))) {
        perror(arguments[1]);
        return 1;
    }
    char **command = arguments + (is_seccomp ? 2 : 4);
    execvp(command[0], command);
    perror(command[0]);
    return 1;
}
