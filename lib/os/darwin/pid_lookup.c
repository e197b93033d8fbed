#include "os/pid_lookup.h"

#include "os/posix/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECOND_US 1000000

static void conclude_nothing(gjc_os_pid_lookup *lookup, const char *reason)
{
    lookup->found = GJC_OS_FOUND_NOTHING;
    lookup->reason = reason;
}

static gjc_os_result look_up(gjc_os_pid_lookup *lookup)
{
    const gjc_os_handle pin = gjc_os_pin_open(lookup->pid);
    if (gjc_os_is(pin, GJC_OS_NO_PROCESS)) {
        conclude_nothing(lookup, "no_such_process");
        return 0;
    }
    if (pin < 0 && !gjc_os_is(pin, GJC_OS_UNSUPPORTED))
        return pin;
    lookup->pin = pin < 0 ? -1 : pin;
    gjc_os_result result = gjc_os_pid_view_get(&lookup->view);
    if (result < 0 ||
        ((result = gjc_os_process_facts_of(lookup->pid, &lookup->facts)) < 0 && !gjc_os_is_unlisted(result)))
        return result;
    lookup->has_facts = result == 0;
    /* Check this last: if the process is still alive, it had its pid during the read above. Only the kernel's
     * ESRCH proves that one is absent and not hidden. */
    if (lookup->has_facts && lookup->facts.is_zombie)
        result = 1;
    else if (pin >= 0)
        result = gjc_os_pin_has_exited(pin);
    else if (!lookup->has_facts && (result = gjc_pid_exists(lookup->pid)) >= 0)
        result = !result;
    if (result > 0)
        conclude_nothing(lookup, "ended");
    else if (!lookup->has_facts)
        lookup->reason = "hidden";
    return result < 0 ? result : 0;
}

gjc_os_pid_lookup gjc_os_pid_look_up(int64_t pid)
{
    const bool is_valid = gjc_os_pid_is_valid(pid);
    gjc_os_pid_lookup lookup = {.found = GJC_OS_FOUND_PROCESS, .pin = -1};
    lookup.pid = lookup.listed_pid = is_valid ? (int32_t)pid : 0;
    lookup.failure = is_valid ? look_up(&lookup) : GJC_OS_FAILURE(GJC_OS_INVALID);
    if (lookup.failure < 0) {
        lookup.found = GJC_OS_FOUND_FAILURE;
        lookup.reason = is_valid ? "query_failed" : "invalid_pid";
    }
    lookup.has_facts = lookup.has_facts && lookup.found == GJC_OS_FOUND_PROCESS;
    return lookup;
}

enum gjc_os_pid_life gjc_os_pid_life(int64_t pid)
{
    if (!gjc_os_pid_is_valid(pid))
        return GJC_OS_PID_UNKNOWN;
    gjc_os_process_facts facts;
    if (gjc_os_process_facts_of((int32_t)pid, &facts) == 0)
        return facts.is_zombie ? GJC_OS_PID_GONE : GJC_OS_PID_LIVE;
    const gjc_os_result exists = gjc_pid_exists((int32_t)pid);
    return exists < 0 ? GJC_OS_PID_UNKNOWN : exists ? GJC_OS_PID_LIVE : GJC_OS_PID_GONE;
}

void gjc_os_start_format(uint64_t ticks, char text[GJC_OS_START_SIZE])
{
    snprintf(text, GJC_OS_START_SIZE, "%" PRIu64 ":%" PRIu64, ticks / SECOND_US, ticks % SECOND_US);
}

bool gjc_os_start_parse(const char *text, uint64_t *ticks)
{
    static const char digits[] = "0123456789";
    const size_t length = strspn(text, digits);
    if (length < 1 || length > 13 || text[length] != ':')
        return false;
    const char *fraction = text + length + 1;
    const size_t fraction_length = strspn(fraction, digits);
    if (fraction_length < 1 || fraction_length > 6 || fraction[fraction_length])
        return false;
    *ticks = strtoull(text, NULL, 10) * SECOND_US + strtoull(fraction, NULL, 10);
    return true;
}

/* The kernel suspends all threads together, whatever they wait for. */
enum gjc_os_activity gjc_os_process_activity(const gjc_os_pid_lookup *lookup, bool was_signalled)
{
    const char state = lookup->facts.state;
    return state == 'T' || (state == 't' && was_signalled) ? GJC_OS_SUSPENDED : GJC_OS_RUNNING;
}
