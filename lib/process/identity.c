/* An identity's text: gjc1:<pid>:<ticks>:<serial>:<pid namespace>:<clock>:<machine>:<boot>. The boot has a
 * fixed length and comes last, so a text that was cut short is never taken for another process's.
 *
 * A contained group's begins with gjc2, and has <keeper's pid>:<ticks>:<serial>:<token>:<place> before the
 * boot. */
#include "process/identity.h"

#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"
#include "os/system.h"

#include <inttypes.h>

#define PREFIX "gjc1:"
#define GROUP_PREFIX "gjc2:"
#define PROCESS_NUMBERS 6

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
    if (!id->has_ticks || !id->context.boot[0])
        return;
    const gjc_os_pid_context *context = &id->context;
    const uint64_t numbers[] = {(uint64_t)id->pid,          id->ticks,           id->serial,
                                context->pid_namespace,     context->clock,      context->machine,
                                (uint64_t)id->group.keeper, id->group.ticks,     id->group.serial,
                                id->group.name.token,       id->group.name.place};
    char *end = stpcpy(text, id->group.keeper ? GROUP_PREFIX : PREFIX);
    for (size_t i = 0; i < (id->group.keeper ? GJC_COUNT(numbers) : PROCESS_NUMBERS); i++) {
        end = put_number(end, numbers[i]);
        *end++ = ':';
    }
    memcpy(end, context->boot, GJC_OS_BOOT_SIZE);
}

void gjc_process_id_incarnation(const gjc_process_id *id, char text[GJC_INCARNATION_SIZE])
{
    text[0] = '\0';
    if (id->has_ticks)
        gjc_os_start_format(id->ticks, stpcpy(stpcpy(text, gjc_os_process_terms.system), ":"));
}

static bool parse_fields(const char *cursor, const char *end, bool is_group, gjc_process_id *id)
{
    *id = (gjc_process_id){0};
    uint64_t pid;
    uint64_t keeper = 0;
    gjc_os_pid_context *context = &id->context;
    uint64_t *const numbers[] = {&pid,
                                 &id->ticks,
                                 &id->serial,
                                 &context->pid_namespace,
                                 &context->clock,
                                 &context->machine,
                                 &keeper,
                                 &id->group.ticks,
                                 &id->group.serial,
                                 &id->group.name.token,
                                 &id->group.name.place};
    for (size_t i = 0; i < (is_group ? GJC_COUNT(numbers) : PROCESS_NUMBERS); i++) {
        const char *colon = memchr(cursor, ':', (size_t)(end - cursor));
        if (!colon || !gjc_text_to_uint64(cursor, (size_t)(colon - cursor), numbers[i]))
            return false;
        cursor = colon + 1;
    }
    uint8_t boot[GJC_OS_BOOT_SIZE / 2];
    if (pid == 0 || pid > INT32_MAX || (is_group && keeper == 0) || keeper > INT32_MAX ||
        end - cursor != GJC_OS_BOOT_SIZE - 1 || !gjc_hex_decode(cursor, sizeof boot, boot))
        return false;
    gjc_hex_encode(boot, sizeof boot, context->boot);
    id->pid = (int32_t)pid;
    id->group.keeper = (int32_t)keeper;
    id->has_ticks = true;
    return true;
}

gjc_status gjc_process_id_parse(const char *text, gjc_process_id *id, gjc_error **error)
{
    size_t length = strlen(text);
    gjc_text_trim(&text, &length);
    const bool is_group = gjc_text_starts_with(text, GROUP_PREFIX);
    if (is_group || gjc_text_starts_with(text, PREFIX)) {
        if (parse_fields(text + strlen(PREFIX), text + length, is_group, id))
            return GJC_OK;
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the process identity is damaged or cut short");
    }
    if (gjc_text_has_version_prefix(text, "gjc", ':'))
        return gjc_fail_later_version(error, "process identity", NULL);
    return gjc_fail(error, GJC_ERR_INVALID, NULL,
                    "\"%.*s\" is not a process identity: one begins with \"" PREFIX
                    "\" and comes from observing a pid",
                    length < 40 ? (int)length : 40, text);
}

gjc_process_id gjc_process_id_from_lookup(const gjc_os_pid_lookup *lookup)
{
    return (gjc_process_id){.pid = lookup->pid,
                            .has_ticks = lookup->has_facts,
                            .ticks = lookup->has_facts ? lookup->facts.ticks : 0,
                            .serial = lookup->serial,
                            .context = lookup->view.context};
}

gjc_status gjc_pid_require(int64_t pid, gjc_error **error)
{
    if (gjc_os_pid_is_valid(pid))
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_INVALID, NULL, "%" PRId64 " is not a pid: give 1 to %" PRId32, pid,
                    INT32_MAX);
}

gjc_status gjc_lookup_require_process(const gjc_os_pid_lookup *lookup, int64_t pid, gjc_error **error)
{
    if (lookup->found == GJC_OS_FOUND_PROCESS)
        return GJC_OK;
    if (lookup->found == GJC_OS_FOUND_NOTHING)
        return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "no running process has pid %" PRId64, pid);
    if (lookup->found == GJC_OS_FOUND_THREAD)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "%" PRId64 " is the id of a thread, not of a process",
                        pid);
    GJC_TRY(gjc_pid_require(pid, error));
    return gjc_fail_os(error, lookup->failure, NULL, "cannot look at process %" PRId64, pid);
}

gjc_status gjc_process_id_of(int64_t pid, gjc_process_id *id, gjc_error **error)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    GJC_TRY(gjc_lookup_require_process(&lookup, pid, error));
    if (!lookup.has_facts || !lookup.view.context.boot[0])
        return gjc_fail_uncertain(error, "identify", pid, lookup.has_facts ? "no_boot_id" : lookup.reason);
    *id = gjc_process_id_from_lookup(&lookup);
    return GJC_OK;
}

gjc_status gjc_process_id_self(gjc_process_id *id, gjc_error **error)
{
    return gjc_process_id_of(gjc_os_pid(), id, error);
}

gjc_process_id gjc_process_id_keeper(const gjc_process_id *id)
{
    if (!id->group.keeper)
        return *id;
    return (gjc_process_id){.pid = id->group.keeper,
                            .has_ticks = id->has_ticks,
                            .ticks = id->group.ticks,
                            .serial = id->group.serial,
                            .context = id->context};
}
