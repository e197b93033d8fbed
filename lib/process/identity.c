/* An identity's text: gjc1:<pid>:<ticks>:<inode>:<pid namespace>:<clock>:<machine>:<boot>. The boot has a
 * fixed length and comes last, so a text that was cut short is never taken for another process's. */
#include "process/identity.h"

#include "base/error.h"
#include "base/text.h"
#include "os/system.h"

#include <inttypes.h>

#define PREFIX "gjc1:"

static char *put_number(char *text, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while ((number /= 10) != 0);
    while (count > 0)
        *text++ = digits[--count];
    *text = '\0';
    return text;
}

void gjc_process_id_format(const gjc_process_id *id, char text[GJC_PROCESS_ID_SIZE])
{
    text[0] = '\0';
    if (!id->has_ticks || !id->realm.boot[0])
        return;
    const gjc_pid_realm *realm = &id->realm;
    const uint64_t numbers[] = {(uint64_t)id->pid,    id->ticks,    id->inode,
                                realm->pid_namespace, realm->clock, realm->machine};
    char *end = stpcpy(text, PREFIX);
    for (size_t i = 0; i < GJC_COUNT(numbers); i++) {
        end = put_number(end, numbers[i]);
        *end++ = ':';
    }
    memcpy(end, realm->boot, GJC_BOOT_SIZE);
}

void gjc_process_id_incarnation(const gjc_process_id *id, char text[GJC_INCARNATION_SIZE])
{
    text[0] = '\0';
    if (id->has_ticks)
        put_number(stpcpy(text, "linux:"), id->ticks);
}

static bool parse_fields(const char *cursor, const char *end, gjc_process_id *id)
{
    uint64_t pid;
    gjc_pid_realm *realm = &id->realm;
    uint64_t *const numbers[] = {&pid,          &id->ticks,     &id->inode, &realm->pid_namespace,
                                 &realm->clock, &realm->machine};
    for (size_t i = 0; i < GJC_COUNT(numbers); i++) {
        const char *colon = memchr(cursor, ':', (size_t)(end - cursor));
        if (!colon || !gjc_text_to_uint64(cursor, (size_t)(colon - cursor), numbers[i]))
            return false;
        cursor = colon + 1;
    }
    uint8_t boot[GJC_BOOT_SIZE / 2];
    if (pid == 0 || pid > INT32_MAX || end - cursor != GJC_BOOT_SIZE - 1 ||
        !gjc_hex_decode(cursor, sizeof boot, boot))
        return false;
    gjc_hex_encode(boot, sizeof boot, realm->boot);
    id->pid = (int32_t)pid;
    id->has_ticks = true;
    return true;
}

gjc_status gjc_process_id_parse(const char *text, gjc_process_id *id, gjc_error **error)
{
    size_t length = strlen(text);
    gjc_text_trim(&text, &length);
    if (gjc_text_starts_with(text, PREFIX)) {
        if (parse_fields(text + strlen(PREFIX), text + length, id))
            return GJC_OK;
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the process identity is damaged or cut short");
    }
    const char *version = gjc_text_starts_with(text, "gjc") ? text + strlen("gjc") : "";
    if (*version >= '1' && *version <= '9' && version[strspn(version, "0123456789")] == ':')
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL,
                        "the process identity was written by a later release of libgjc");
    return gjc_fail(error, GJC_ERR_INVALID, NULL,
                    "\"%.*s\" is not a process identity: one begins with \"" PREFIX
                    "\" and comes from observing a pid",
                    length < 40 ? (int)length : 40, text);
}

gjc_process_id gjc_process_id_sighted(const gjc_sighting *sighting)
{
    return (gjc_process_id){.pid = sighting->pid,
                            .has_ticks = sighting->has_stat,
                            .ticks = sighting->has_stat ? sighting->stat.ticks : 0,
                            .inode = sighting->inode,
                            .realm = sighting->view.realm};
}

gjc_status gjc_pid_require(int64_t pid, gjc_error **error)
{
    if (gjc_pid_is_valid(pid))
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_INVALID, NULL, "%" PRId64 " is not a pid: give 1 to %" PRId32, pid,
                    INT32_MAX);
}

gjc_status gjc_sighting_require_process(const gjc_sighting *sighting, int64_t pid, gjc_error **error)
{
    if (sighting->what == GJC_SIGHTED_PROCESS)
        return GJC_OK;
    if (sighting->what == GJC_SIGHTED_NOTHING)
        return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "no running process has pid %" PRId64, pid);
    if (sighting->what == GJC_SIGHTED_THREAD)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "%" PRId64 " is the id of a thread, not of a process",
                        pid);
    GJC_TRY(gjc_pid_require(pid, error));
    return gjc_fail_os(error, sighting->failure, NULL, "cannot look at process %" PRId64, pid);
}

gjc_status gjc_process_id_of(int64_t pid, gjc_process_id *id, gjc_error **error)
{
    GJC_AUTO_SIGHTING sighting = gjc_sight(pid);
    GJC_TRY(gjc_sighting_require_process(&sighting, pid, error));
    if (!sighting.has_stat || !sighting.view.realm.boot[0])
        return gjc_fail_uncertain(error, "identify", pid, sighting.has_stat ? "no_boot_id" : sighting.reason);
    *id = gjc_process_id_sighted(&sighting);
    return GJC_OK;
}

gjc_status gjc_process_id_self(gjc_process_id *id, gjc_error **error)
{
    return gjc_process_id_of(gjc_os_pid(), id, error);
}
