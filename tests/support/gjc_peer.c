#include "support/gjc_peer.h"

#include "support/test.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <sys/random.h>
#include <sys/syscall.h>

static uint64_t random_bits(void)
{
    uint64_t bits = 0;
    CHECK(getentropy(&bits, sizeof bits) == 0);
    return bits;
}

static char *host_name(void)
{
    char name[256];
    CHECK(gethostname(name, sizeof name) == 0);
    return text("%s", name);
}

char *peer_token(pid_t pid)
{
    return text("%d-%s-%016" PRIx64, pid, host_name(), random_bits());
}

static bool publish(const char *path, const char *token)
{
    const char *staged = text("%s.tmp-%d-%08" PRIx32, path, getpid(), (uint32_t)random_bits());
    const int fd = open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    CHECK_MSG(fd >= 0, "cannot create %s: %s", staged, strerror(errno));
    CHECK(write(fd, token, strlen(token)) == (ssize_t)strlen(token) && close(fd) == 0);
    if (syscall(SYS_renameat2, AT_FDCWD, staged, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
    const bool linked = errno != EEXIST && link(staged, path) == 0;
    unlink(staged);
    return linked;
}

static void evict_if_dead(const char *path)
{
    struct stat before;
    const char *token = lstat(path, &before) == 0 && before.st_nlink == 1 ? read_file(path) : NULL;
    const char *first = token ? strchr(token, '-') : NULL;
    const char *last = token ? strrchr(token, '-') : NULL;
    if (first == last || strcmp(text("%.*s", (int)(last - first - 1), first + 1), host_name()) != 0)
        return;
    const pid_t pid = (pid_t)strtol(token, NULL, 10);
    if (pid <= 0 || kill(pid, 0) == 0 || errno != ESRCH)
        return;
    const char *again = read_file(path);
    if (again && strcmp(again, token) == 0)
        unlink(path);
}

static char *acquire(const char *path, int64_t timeout_ms, bool evicts)
{
    char *token = peer_token(getpid());
    for (const int64_t end = now_ms() + timeout_ms;; sleep_ms(1)) {
        if (publish(path, token))
            return token;
        if (evicts)
            evict_if_dead(path);
        if (now_ms() >= end)
            return publish(path, token) ? token : NULL;
    }
}

char *peer_acquire(const char *path, int64_t timeout_ms)
{
    return acquire(path, timeout_ms, true);
}

char *peer_acquire_patiently(const char *path, int64_t timeout_ms)
{
    return acquire(path, timeout_ms, false);
}

bool peer_release(const char *path, const char *token)
{
    const char *content = read_file(path);
    return content && strcmp(content, token) == 0 && unlink(path) == 0;
}
