/* There is no fork, and no handle of ours is inheritable. */
#include "os/fork.h"

#include "os/deferral.h"
#include "os/fs.h"
#include "os/windows/call.h"

static SRWLOCK global = SRWLOCK_INIT;

static gjc_os_result adopt(gjc_os_private_fd *file, gjc_os_handle fd)
{
    *file = (gjc_os_private_fd){.is_open = fd >= 0, .fd = fd};
    return fd;
}

gjc_os_result gjc_os_private_open(gjc_os_private_fd *file, gjc_os_handle directory, const char *path,
                                  unsigned flags, uint32_t mode)
{
    return adopt(file, gjc_os_open(directory, path, flags, mode));
}

gjc_os_result gjc_os_private_make(gjc_os_private_fd *file, gjc_os_handle (*make)(void))
{
    return adopt(file, make());
}

void gjc_os_private_pass_to_child(gjc_os_private_fd *file)
{
    (void)file;
}

gjc_os_result gjc_os_private_keep_across_exec(gjc_os_private_fd *file)
{
    return gjc_os_keep_across_exec(file->fd);
}

void gjc_os_private_close(gjc_os_private_fd *file)
{
    if (file->is_open)
        gjc_os_close(file->fd);
    (void)adopt(file, -1);
}

uint64_t gjc_os_fork_epoch(void)
{
    return 1;
}

void gjc_os_global_lock(void)
{
    AcquireSRWLockExclusive(&global);
}

void gjc_os_global_unlock(void)
{
    ReleaseSRWLockExclusive(&global);
}

/* Nothing can put off the end of a process here. Ctrl+C is handled on a thread of its own. */
void gjc_os_deferral_begin(gjc_os_deferral *deferral)
{
    (void)deferral;
}

bool gjc_os_deferral_has_pending_signal(const gjc_os_deferral *deferral)
{
    (void)deferral;
    return false;
}

void gjc_os_deferral_end(gjc_os_deferral *deferral)
{
    (void)deferral;
}
