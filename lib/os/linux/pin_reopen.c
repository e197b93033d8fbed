/* From Linux 6.14 a pidfd has a file handle, which can be opened for as long as the pid is in use. */
#include "os/linux/procfs.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <sys/prctl.h>

union serial_handle {
    struct file_handle header;
    unsigned char bytes[sizeof(struct file_handle) + sizeof(uint64_t)];
};

/* A handle is opaque. So our own is the pattern, and is used only if it holds nothing but our serial. */
static gjc_os_result make_handle(gjc_os_handle own_pin, uint64_t serial, union serial_handle *handle)
{
    uint64_t own_serial;
    gjc_os_result result = gjc_os_pin_serial(own_pin, &own_serial);
    if (result < 0)
        return result;
    handle->header.handle_bytes = sizeof serial;
    GJC_OS_CALL(result, "pidfd_handle", NULL,
                name_to_handle_at(own_pin, "", &handle->header, &(int){0}, AT_EMPTY_PATH));
    unsigned char *content = handle->bytes + offsetof(struct file_handle, f_handle);
    if (result < 0 || handle->header.handle_bytes != sizeof serial ||
        memcmp(content, &own_serial, sizeof serial) != 0)
        return -ENOTSUP;
    memcpy(content, &serial, sizeof serial);
    return 0;
}

gjc_os_result gjc_os_pin_reopen(uint64_t serial)
{
    /* Common filters count open_by_handle_at() as privileged, and systemd's kill the caller for it. */
    if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0)
        return -ENOTSUP;
    GJC_PROC_FD own_pin = gjc_os_pin_open(gjc_os_pid());
    union serial_handle handle = {0};
    gjc_os_result result = own_pin < 0 ? own_pin : make_handle(own_pin, serial, &handle);
    if (result < 0)
        return result;
    int pin;
    GJC_OS_CALL(pin, "pidfd_reopen", NULL, open_by_handle_at(own_pin, &handle.header, O_RDONLY | O_CLOEXEC));
    if ((pin = gjc_os_above_stdio(pin)) < 0)
        return pin;
    uint64_t found;
    if ((result = gjc_os_pin_serial(pin, &found)) == 0 && found == serial)
        return pin;
    gjc_os_close(pin);
    return result < 0 ? result : -ENOTSUP;
}
