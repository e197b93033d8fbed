#include "os/posix/descriptors.h"

#include "os/posix/seam.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* The tag is the signal for asynchronous I/O. It is never sent, and no program would choose this one. */
#define CLOSING_TAG SIGCONT

void gjc_posix_close(int fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    close(fd);
}

int gjc_posix_finish_copy(int original, int copy)
{
    (void)original;
    return copy;
}

int gjc_posix_pipe(int ends[2])
{
    GJC_OS_RETURN("pipe", NULL, pipe2(ends, O_CLOEXEC));
}

/* Only a descriptor that pins a file takes no tag, and closing that cannot stall. */
bool gjc_posix_tag(int fd)
{
    return fcntl(fd, F_SETSIG, CLOSING_TAG) == 0;
}

bool gjc_posix_is_tagged(int fd)
{
    return fcntl(fd, F_GETSIG) == CLOSING_TAG;
}

_Atomic uint32_t *gjc_posix_new_uninherited_word(void)
{
    void *page = mmap(NULL, sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    if (madvise(page, sizeof(uint32_t), MADV_WIPEONFORK) == 0)
        return page;
    munmap(page, sizeof(uint32_t));
    return NULL;
}
