#include "os/machine_id.h"

#include "os/fs.h"

#include <string.h>

#define DIGITS 32

static gjc_os_result read_id(const char *path, char id[GJC_OS_MACHINE_ID_SIZE])
{
    char text[2 * DIGITS] = "";
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_READ, 0);
    const gjc_os_result result = fd < 0 ? fd : (gjc_os_result)gjc_os_read(fd, text, sizeof text - 1);
    gjc_os_close(fd);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_IS_DIRECTORY) ? 0 : result;
    /* An id of all zeros is a placeholder. */
    if (strspn(text, "0123456789abcdefABCDEF") != DIGITS || strspn(text, "0") == DIGITS)
        return 0;
    for (size_t i = 0; i < DIGITS; i++)
        id[i] = (char)(text[i] | ('a' - 'A'));
    id[DIGITS] = '\0';
    return DIGITS;
}

gjc_os_result gjc_os_machine_id(char id[GJC_OS_MACHINE_ID_SIZE])
{
    const gjc_os_result result = read_id("/etc/machine-id", id);
    return result != 0 ? result : read_id("/var/lib/dbus/machine-id", id);
}
