#include "os/fd.h"
#include "os/memory.h"
#include "os/windows/call.h"

struct entry {
    struct entry *next;
    int64_t key;
    gjc_os_handle kept;
};

/* It is nearly always empty. */
static struct entry *_Atomic first;
static SRWLOCK guard = SRWLOCK_INIT;

gjc_os_result gjc_win_keep(int64_t key, gjc_os_handle kept)
{
    struct entry *entry = gjc_os_alloc(sizeof *entry);
    if (!entry) {
        gjc_os_close(kept);
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    AcquireSRWLockExclusive(&guard);
    *entry = (struct entry){first, key, kept};
    first = entry;
    ReleaseSRWLockExclusive(&guard);
    return 0;
}

gjc_os_handle gjc_win_take_kept(int64_t key)
{
    if (!first)
        return -1;
    AcquireSRWLockExclusive(&guard);
    struct entry *previous = NULL;
    struct entry *entry = first;
    for (; entry && entry->key != key; entry = entry->next)
        previous = entry;
    if (entry && previous)
        previous->next = entry->next;
    else if (entry)
        first = entry->next;
    ReleaseSRWLockExclusive(&guard);
    const gjc_os_handle kept = entry ? entry->kept : -1;
    gjc_os_free(entry);
    return kept;
}
