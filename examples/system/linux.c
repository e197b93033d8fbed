#include "posix.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

int posix_open_placeholder(void)
{
    return open("/", O_PATH | O_CLOEXEC);
}

int posix_open_nameless_file(void)
{
    return memfd_create("input", MFD_CLOEXEC);
}

bool posix_die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    return getppid() == parent;
}

/* A hangup goes only to the session's leader. */
bool posix_is_from_terminal(const siginfo_t *info)
{
    return info->si_code > 0 && (info->si_signo != SIGHUP || getsid(0) != getpid());
}
