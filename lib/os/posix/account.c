#include "os/account.h"

#include "os/memory.h"
#include "os/posix/seam.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_SPACE = 4096,
    MOST_SPACE = 1 << 20
};

static int look_up(char *space, size_t size, char home[GJC_OS_PATH_MAX])
{
    GJC_POSIX_DEFER_CANCELLATION();
    struct passwd entry;
    struct passwd *found = NULL;
    int number = gjc_os_injected("account", NULL);
    if (number == 0)
        number = getpwuid_r(geteuid(), &entry, space, size, &found);
    /* getpwuid_r(3) allows each of these for a user who has no entry. */
    if (number == ESRCH || number == EBADF || number == EPERM)
        return -ENOENT;
    if (number != 0)
        return -number;
    if (!found || !found->pw_dir)
        return -ENOENT;
    return snprintf(home, GJC_OS_PATH_MAX, "%s", found->pw_dir) < GJC_OS_PATH_MAX ? 0 : -ENAMETOOLONG;
}

gjc_os_result gjc_os_account_home(char home[GJC_OS_PATH_MAX])
{
    for (size_t size = FIRST_SPACE;;) {
        char *space = gjc_os_realloc(NULL, size);
        const int result = space ? look_up(space, size, home) : -ENOMEM;
        gjc_os_free(space);
        if (result == -ERANGE && size < MOST_SPACE)
            size *= 4;
        else if (result != -EINTR)
            return result;
    }
}
