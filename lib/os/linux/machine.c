/* What tells an earlier boot of this machine from a kernel that runs beside ours.
 *
 * A cloned image, a container and a sandbox with its own kernel all keep the machine id and the host name. So
 * the stamp also covers the network hardware, and holds the time of the boot. */
#include "os/fnv.h"
#include "os/linux/procfs.h"
#include "os/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MACHINE_ID_DIGITS 32
#define SECOND_NS 1000000000
#define TIME_BITS 32 /* the stamp's low bits are the boot's time in seconds; the others are a hash */

/* An id of all zeros is a placeholder. */
static bool parse_machine_id(const char *text, uint8_t id[MACHINE_ID_DIGITS / 2])
{
    static const char blanks[] = " \t\n\v\f\r\xEF\xBB\xBF"; /* with a byte order mark */
    text += strspn(text, blanks);
    if (strspn(text, "0123456789abcdefABCDEF") != MACHINE_ID_DIGITS || strspn(text, "0") == MACHINE_ID_DIGITS)
        return false;
    for (size_t i = 0; i < MACHINE_ID_DIGITS / 2; i++, text += 2)
        id[i] = (uint8_t)strtoul((const char[]){text[0], text[1], '\0'}, NULL, 16);
    return !text[strspn(text, blanks)];
}

/* Leaves *hash as 0 without a machine id. Identities are shown to others, and machine-id(5) asks that the id
 * stay private. */
static gjc_os_result hash_names(uint64_t *hash, gjc_proc_text *content)
{
    gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/etc/machine-id", content);
    /* Container images put all sorts of things there. */
    if (result < 0)
        return gjc_os_is(result, GJC_OS_IS_DIRECTORY) || gjc_os_is(result, GJC_OS_SYMLINK) || result == -EFBIG
                   ? 0
                   : gjc_proc_unless_unlisted(result);
    uint8_t id[MACHINE_ID_DIGITS / 2];
    if (!parse_machine_id(content->data, id))
        return 0;

    char host[GJC_OS_HOST_MAX];
    result = gjc_os_host_name(host);
    if (result == 0)
        *hash = gjc_fnv(gjc_fnv(GJC_FNV_START, id, sizeof id), host, strlen(host));
    return result;
}

/* Gives 1 after reading the address of a built-in adapter, and 0 for one that is virtual or plugged in. */
static gjc_os_result read_address(gjc_os_handle adapters, const char *name, gjc_proc_text *content)
{
    char path[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_read_link(adapters, name, path);
    if (result < 0 || strstr(path, "/virtual/") || strstr(path, "/usb"))
        return result >= 0 || gjc_os_is(result, GJC_OS_INVALID) ? 0 : gjc_proc_unless_unlisted(result);
    /* A wireless adapter is often given a random address, and keeps its own here. */
    snprintf(path, sizeof path, "%s/phy80211/macaddress", name);
    result = gjc_proc_read(adapters, path, content);
    if (gjc_os_is_unlisted(result)) {
        snprintf(path, sizeof path, "%s/address", name);
        result = gjc_proc_read(adapters, path, content);
    }
    if (result < 0)
        return gjc_os_is(result, GJC_OS_INVALID) ? 0 : gjc_proc_unless_unlisted(result);
    return content->data[strspn(content->data, "0:\n")] != '\0';
}

/* Leaves *hash as 0 if there is no adapter. The order of the adapters does not matter. */
static gjc_os_result hash_adapters(uint64_t *hash, gjc_proc_text *content)
{
    GJC_PROC_LISTING adapters = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, "/sys/class/net", 0, &adapters);
    if (result < 0)
        return gjc_proc_unless_unlisted(result);
    gjc_os_entry entry;
    while (result >= 0 && (result = gjc_os_listing_next(adapters, &entry)) > 0)
        if ((result = read_address(gjc_os_listing_fd(adapters), entry.name, content)) > 0)
            *hash += gjc_fnv(GJC_FNV_START, content->data, content->length);
    return result;
}

gjc_os_result gjc_machine_stamp(int64_t boot_ns, uint64_t *stamp)
{
    GJC_PROC_TEXT content = {0};
    uint64_t parts[2] = {0, 0};
    gjc_os_result result = hash_names(&parts[0], &content);
    if (result == 0 && parts[0])
        result = hash_adapters(&parts[1], &content);
    const int64_t seconds = boot_ns / SECOND_NS;
    if (result == 0 && parts[1] && seconds > 0 && seconds <= UINT32_MAX) {
        const uint64_t hash = gjc_fnv(GJC_FNV_START, parts, sizeof parts);
        *stamp = (hash ^ hash >> TIME_BITS) << TIME_BITS | (uint64_t)seconds;
    }
    return result;
}

bool gjc_os_started_before_reboot(const gjc_os_pid_context *its, uint64_t ticks,
                                  const gjc_os_pid_context *ours)
{
    if (!its->machine || !ours->machine || its->machine >> TIME_BITS != ours->machine >> TIME_BITS ||
        its->clock == GJC_OS_CLOCK_UNKNOWN)
        return false;
    const uint64_t since_boot = (ticks * GJC_TICK_NS - its->clock + GJC_TICK_NS) / SECOND_NS;
    return (uint32_t)its->machine + since_boot < (uint32_t)ours->machine;
}
