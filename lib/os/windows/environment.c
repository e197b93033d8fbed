/* The C library's copy of the environment is in the ANSI code page, and misses what a host with another C
 * library has set. So we convert the system's. Callers keep what they are given, so each different text is
 * kept for good, outside the seam's count. */
#include "os/fnv.h"
#include "os/memory.h"
#include "os/spawn.h"
#include "os/system.h"
#include "os/windows/text.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LONGEST_VALUE 32768 /* too long for a stack */

struct lasting {
    struct lasting *next;
    size_t size;
    _Alignas(void *) char bytes[];
};

static struct lasting *buckets[256];
static SRWLOCK guard = SRWLOCK_INIT;

static const void *lasting_copy(const void *bytes, size_t size)
{
    struct lasting **bucket = &buckets[gjc_fnv(GJC_FNV_START, bytes, size) % ARRAYSIZE(buckets)];
    AcquireSRWLockExclusive(&guard);
    struct lasting *found = *bucket;
    while (found && (found->size != size || memcmp(found->bytes, bytes, size) != 0))
        found = found->next;
    if (!found && (found = malloc(sizeof *found + size))) {
        found->next = *bucket;
        found->size = size;
        memcpy(found->bytes, bytes, size);
        *bucket = found;
    }
    ReleaseSRWLockExclusive(&guard);
    return found ? found->bytes : NULL;
}

static const char *lasting_text(const wchar_t *wide)
{
    char *text = gjc_win_narrow_copy(wide, wcslen(wide));
    const char *copy = text ? lasting_copy(text, strlen(text) + 1) : NULL;
    gjc_os_free(text);
    return copy;
}

const char *gjc_os_environment(const char *name)
{
    wchar_t wide_name[MAX_PATH];
    if (gjc_win_widen(name, strlen(name), wide_name, ARRAYSIZE(wide_name)) <= 0)
        return NULL;
    wchar_t *value = malloc(LONGEST_VALUE * sizeof *value);
    if (!value)
        return NULL;
    /* An empty value also gives 0. */
    SetLastError(ERROR_SUCCESS);
    const DWORD length = GetEnvironmentVariableW(wide_name, value, LONGEST_VALUE);
    const char *text = length == 0              ? (GetLastError() == ERROR_SUCCESS ? "" : NULL)
                       : length < LONGEST_VALUE ? lasting_text(value)
                                                : NULL;
    free(value);
    return text;
}

const char *const *gjc_os_all_variables(void)
{
    wchar_t *block = GetEnvironmentStringsW();
    if (!block)
        return NULL;
    size_t most = 0;
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1)
        most++;
    const char **entries = gjc_os_alloc((most + 1) * sizeof *entries);
    bool is_whole = entries != NULL;
    size_t count = 0;
    /* An entry that begins with "=" is cmd's note of a drive's directory. */
    for (const wchar_t *entry = block; is_whole && *entry; entry += wcslen(entry) + 1)
        if (*entry != L'=')
            is_whole = (entries[count++] = lasting_text(entry)) != NULL;
    const char *const *all = is_whole ? lasting_copy(entries, (count + 1) * sizeof *entries) : NULL;
    gjc_os_free(entries);
    FreeEnvironmentStringsW(block);
    return all;
}
